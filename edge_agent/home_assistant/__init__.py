"""All that is particular to Home Assistant: its prompt, its tools and their results."""
