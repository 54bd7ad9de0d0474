"""Procedures over tools, written as Markdown."""
