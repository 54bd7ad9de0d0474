"""Typed arguments, conditions and timing, from a clause and the marks in it."""
