"""How well a tool's words match a request's."""

import re
from functools import lru_cache

from edge_agent.language.text import terms
from edge_agent.tools.glossary import known_words, with_english
from edge_agent.tools.tool import Tool
from edge_agent.tools.vocabulary import any_of, blanked, listed, without

ONE_WORD = 0.33
"""The relevance of one word of a tool's name."""
NAMED = 0.36
"""The relevance of more than that."""
ORDER_FRAME = (
    "changing_verbs", "on", "off", "rising", "falling", "targets", "wishes", "courtesies", "fillers",
    "list_joiners", "order_particles",
)  # fmt: skip
"""The lists of the words in an order that name no thing."""
_NAME, _DESCRIPTION, _ARGUMENT = 1.0, 0.6, 0.3
_HALF_WAY = 2.0
"""The matched weight at which relevance is one half."""


def relevance(tool: Tool, text: str) -> float:
    """From 0, for no shared word, towards 1."""
    weights = _weights(tool)
    matched = sum(weights.get(term, 0.0) for term in _terms(text))
    # A Chinese keyword is matched whole, since pairs of characters would miss one of a single character.
    matched += sum(_NAME for keyword in tool.keywords if not keyword.isascii() and keyword in text)
    return matched / (matched + _HALF_WAY)


def explains(tool: Tool, order: str) -> bool:
    """Whether an order names nothing but what the tool's own words do, in English or by the glossary."""
    found = (*known_words(order), *re.finditer(r"[A-Za-z]+", order), *any_of(_keywords(tool)).finditer(order))
    rest = blanked(order, (word.span() for word in found if relevance(tool, word[0])))
    return not terms(without(rest, *ORDER_FRAME))


def _keywords(tool: Tool) -> frozenset[str]:
    return frozenset(filter(None, tool.keywords))


@lru_cache(maxsize=16)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(with_english(text)))


@lru_cache(maxsize=256)
def _weights(tool: Tool) -> dict[str, float]:
    properties = tool.parameters.get("properties", {})
    arguments = " ".join(
        f"{name} {item.get('description', '')} {item.get('enum', '')}" for name, item in properties.items()
    )
    names = " ".join([tool.name, *(keyword for keyword in tool.keywords if keyword.isascii())])
    # What follows the first sentence is advice and examples, but for the words that it quotes as cues.
    summary, _, advice = tool.description.partition(". ")
    cues = " ".join(re.findall(r"(?<!\w)'(\w+)'", advice))
    layers = ((f"{arguments} {advice}", _ARGUMENT), (summary, _DESCRIPTION), (f"{names} {cues}", _NAME))
    bland = terms(" ".join(listed("bland_words")))
    return {term: weight / (4 if term in bland else 1) for text, weight in layers for term in terms(text)}
