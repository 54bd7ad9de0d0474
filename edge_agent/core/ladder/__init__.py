"""The levels, their switch, and the rungs that need no model."""
