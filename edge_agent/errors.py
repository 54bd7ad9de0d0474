"""Errors meant for the owner."""


class EdgeAgentError(Exception):
    """A wrong call, a bad file or a broken set-up. The message names the cause and the remedy."""
