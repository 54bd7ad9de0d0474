"""Scoring an agent, and teaching its reader. Only the command line imports this."""
