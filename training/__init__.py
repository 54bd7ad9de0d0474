"""The recipes and data from which the shipped adapters were made. None of it is installed."""
