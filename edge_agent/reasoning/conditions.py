"""Settling a comparison from a tool's result. Whatever is not plain stays unsettled: None, never a guess."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from edge_agent.language import all_words, phrases
from edge_agent.language.text import as_words, terms
from edge_agent.language.units import convert, dimension, implied_unit
from edge_agent.reasoning.reading import Comparison
from edge_agent.reasoning.values import codes_in
from edge_agent.tools.glossary import with_english
from edge_agent.tools.ledger import Done
from edge_agent.tools.tool import Tool
from edge_agent.tools.vocabulary import any_of, blanked, find, is_named, opening, without
from edge_agent.types import JsonObject

_MAX_STATUS_BYTES = 32
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_IMPLIED = {"delivered": "shipped"}


def settle(comparisons: Sequence[Comparison], done: Done, tool: Tool) -> bool | None:
    """Whether all the comparisons hold of this result."""
    if comparisons and isinstance(comparisons[0].value, bool):
        return comparisons[0].value == (not done.error and done.result.verdict is not False)
    if done.error or done.result.status != "answered":
        return None
    if not comparisons:
        return done.result.verdict
    facts = facts_of(done, tool)
    found = {_holds(comparison, facts, done, tool) for comparison in comparisons}
    if None in found and False not in found:
        return None
    return (False not in found) != comparisons[0].is_denied


def has_judged(done: Done, tool: Tool) -> bool:
    """Only a tool that is given the question can have judged its very words."""
    return (
        bool(tool.context_parameters)
        and done.result.verdict is not None
        and not isinstance(done.result.data, bool)
    )


def facts_of(done: Done, tool: Tool) -> JsonObject:
    """The result's figures and labels. A bare one is named by its tool."""
    facts = {k: v for k, v in scalars(done.result.data) if k not in map(as_words, done.call.args)}
    if done.result.verdict is not None:
        facts.setdefault("", done.result.verdict)
    return {key or as_words(tool.name): value for key, value in facts.items()}


def scalars(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Numbers, booleans and short labels, by their own names. A tool's prose is never among them."""
    if isinstance(value, dict):
        for name, item in value.items():
            if len(name) <= _MAX_STATUS_BYTES:
                yield from scalars(item, as_words(name))
    elif isinstance(value, list):
        if len(value) == 1:
            yield from scalars(value[0], key)
    elif isinstance(value, str):
        if 0 < len(value.encode()) <= _MAX_STATUS_BYTES and len(value.split()) <= 3 and "," not in value:
            yield key, value
    elif value is not None:
        yield key, value


def figures_of(facts: JsonObject, tool: Tool) -> dict[str, tuple[float, str | None]]:
    """The numbers among the facts, each with its unit if that is known."""
    numbers = {key: value for key, value in facts.items() if type(value) in (int, float)}
    about = tool.description if len(numbers) == 1 else ""
    return {key: (value, implied_unit(key, about)) for key, value in numbers.items()}


def figure_meant(comparison: Comparison, facts: JsonObject, tool: Tool) -> float | None:
    """The one number that the comparison is about, in its unit."""
    said, wanted = set(terms(with_english(comparison.figure or ""))), comparison.unit
    for name, words in _table("figures").items():
        if any_of(words).search(comparison.figure or "") or (wanted and dimension(wanted) == name):
            said.update(terms(" ".join(words)))
    scored: dict[int, list[float]] = {}
    for key, (number, unit) in figures_of(facts, tool).items():
        if (value := convert(number, unit, wanted) if unit and wanted else number) is not None:
            scored.setdefault(_fit(key, said) + bool(unit and wanted), []).append(value)
    best = scored[max(scored)] if scored else []
    is_unknown = wanted == "percent" and len(best) == 1 and best[0] > 100
    return best[0] if len(best) == 1 and not is_unknown else None


def _fit(key: str, said: set[str]) -> int:
    """What is measured beats what is set, unless the words say so."""
    return 4 * len(said.intersection(terms(key))) + 2 * (not is_named(key, "setting_names"))


def names_nothing(words: str) -> bool:
    """Whether a condition is all test, as "it is still dry" is."""
    codes = codes_in(words, (0, len(words))) if opening(words, "pronouns") else ()  # As in "it's E42".
    return not terms(subject_of(blanked(words, codes)))


def names_only_figure(words: str) -> bool:
    """As "it costs less" does, which can only be about the result before it."""
    return names_nothing(any_of(frozenset().union(*_table("figures").values())).sub(" ", words))


def subject_of(words: str) -> str:
    states = frozenset(word for scale in _scales() for state in scale.values() for word in state)
    rest = without(any_of(states).sub(" ", words), "denials")
    return without(rest, "padding", "pronouns", "none", "some", "failure", "success")


def _holds(comparison: Comparison, facts: JsonObject, done: Done, tool: Tool) -> bool | None:
    if isinstance(comparison.value, str):
        text = comparison.value.lower()
        for value in done.call.args.values():
            text = (
                text.replace(value.lower(), " ")
                if isinstance(value, str) and codes_in(value, (0, 99))
                else text
            )
        verdicts = set(_by_scale(text, facts, tool)) or set(_by_own_words(text, facts, done.result.data))
        return verdicts.pop() if len(verdicts) == 1 else None
    number = figure_meant(comparison, facts, tool)
    return None if number is None else bool(_OPERATORS[comparison.relation](number, comparison.value))


def _by_scale(text: str, facts: JsonObject, tool: Tool) -> Iterator[bool]:
    for scale in _scales():
        if not (asked := _state_in(text, scale)):
            continue
        for key, value in facts.items():
            if isinstance(value, str):
                label, is_denied = _affirmed(value)
                if (state := _state_in(label, scale)) and (not is_denied or state == asked):
                    yield (asked in (state, _IMPLIED.get(state))) != is_denied
            elif isinstance(value, bool):
                # A bare True may be named only by the description: "Tell whether a server is reachable".
                about = tool.description.split(" or ")[0] if len(facts) == 1 else ""
                state = _state_in(key, scale) or _state_in(about, scale)
                state = state or ("on" if "on" in scale and is_named(key, "switch_names") else None)
                if state and (state == asked or value or len(scale) == 2):
                    yield (state == asked) == value


def _by_own_words(text: str, facts: JsonObject, data: Any) -> Iterator[bool]:
    """For words that no scale has: the condition repeats a flag's name or a label, or asks for "any"."""
    said = set(terms(with_english(text)))
    codes = [as_words(text[start:end]) for start, end in codes_in(text, (0, len(text)))]
    for key, value in facts.items():
        if isinstance(value, bool) and said.intersection(terms(key)[-1:]):
            yield value
        elif isinstance(value, str) and any(map(str.isdigit, value)):
            yield from (code == as_words(value) for code in codes if _shape(code) == _shape(as_words(value)))
        elif isinstance(value, str) and (is_named(key, "switch_names") or len(facts) == 1):
            label, is_denied = _affirmed(value)
            if label and any_of(frozenset({label})).search(text):
                yield not is_denied
    if isinstance(data, list) and any(
        isinstance(item, str) and said >= set(terms(item)) != set() for item in data
    ):
        yield True
    elif not any(isinstance(value, bool | str) for value in facts.values()) and find(text, "none", "some"):
        counts = [len(data)] if isinstance(data, list) else [*facts.values()]
        yield from ((count > 0) != bool(find(text, "none")) for count in counts if len(counts) == 1)


def _affirmed(label: str) -> tuple[str, bool]:
    words = as_words(label)
    return " ".join(without(words, "denials").split()), bool(find(words, "denials"))


def _state_in(text: str, scale: dict[str, frozenset[str]]) -> str | None:
    """The longest match wins, so that "out of stock" is not "in stock"; then the last."""
    matches = [
        (len(m[0]), m.start(), state) for state, said in scale.items() for m in any_of(said).finditer(text)
    ]
    matches = [found for found in matches if not find(text, "on_masks", within=(found[1], found[1] + 7))]
    return max(matches)[2] if matches else None


def _shape(code: str) -> str:
    return re.sub(r"\d+", "0", code)


@cache
def _table(name: str, scale: str | None = None) -> dict[str, frozenset[str]]:
    merged: dict[str, frozenset[str]] = {}
    for words in all_words("requests"):
        for key, said in (words[name][scale] if scale else words[name]).items():
            merged[key] = merged.get(key, frozenset()).union(phrases(said))
    return merged


def _scales() -> list[dict[str, frozenset[str]]]:
    return [_table("states", scale) for scale in all_words("requests")[0]["states"]]
