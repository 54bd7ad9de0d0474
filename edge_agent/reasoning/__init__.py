"""The loop: prompts, the tag protocol, orchestration, observations and plans."""
