"""The weather pack's part in marking, reading without a model, and binding."""
