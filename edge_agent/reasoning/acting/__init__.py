"""Carrying out a reading."""
