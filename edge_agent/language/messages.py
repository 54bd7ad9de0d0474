"""The agent's own sentences."""

from edge_agent.language.data import words
from edge_agent.types import Language


def message(name: str, language: Language, /, **values: object) -> str:
    sentence: str = words(language, "replies")[name]
    return sentence.format(**values)
