"""The sentences and the lists of words in `language/*/schedule.toml`."""

import re
from functools import cache

from edge_agent.language import all_words, phrases, words
from edge_agent.tools.vocabulary import PUNCTUATION, any_of
from edge_agent.types import Language

KINDS = ("timer", "reminder", "watch", "briefing", "forecast", "job")


@cache
def any_word(kind: str) -> re.Pattern[str]:
    """Finds the words of one list, in any language."""
    listed = {phrase for table in all_words("schedule") for phrase in phrases(table["words"].get(kind, ""))}
    return any_of(frozenset(listed))


def without_opening(text: str, kind: str) -> str:
    """Less all the words of one list with which it starts."""
    while found := any_word(kind).match(text := text.lstrip(PUNCTUATION)):
        text = text[found.end() :]
    return text


def say(name: str, language: Language, /, **values: object) -> str:
    sentence: str = words(language, "schedule")["say"][name]
    return sentence.format(**values)
