"""What the words of a request stand for, and the words of an answer."""

from edge_agent.language.data import LANGUAGES, all_words, phrases, words

__all__ = ["LANGUAGES", "all_words", "phrases", "words"]
