"""Weather in English and Chinese, plugged into the agent as a pack."""
