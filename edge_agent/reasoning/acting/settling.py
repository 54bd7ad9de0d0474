"""Settling a comparison from a tool's result. Whatever is not plain stays unsettled: None, never a guess."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from edge_agent.language.names import codes_in
from edge_agent.language.text import as_words, terms
from edge_agent.language.units import convert, dimension
from edge_agent.reasoning.facts import facts_of, figures_of
from edge_agent.reasoning.reading import Comparison
from edge_agent.reasoning.states import figure_words, scales, state_in
from edge_agent.tools.glossary import with_english
from edge_agent.tools.ledger import Done
from edge_agent.tools.skills.skill import COMPARISONS
from edge_agent.tools.tool import Tool
from edge_agent.tools.vocabulary import any_of, find, is_named, listed, without
from edge_agent.types import JsonObject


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


def figure_meant(comparison: Comparison, facts: JsonObject, tool: Tool) -> float | None:
    """The one number that the comparison is about, in its unit."""
    said, wanted = set(terms(with_english(comparison.figure or ""))), comparison.unit
    for name, words in figure_words().items():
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
    return None if number is None else bool(COMPARISONS[comparison.relation](number, comparison.value))


def _by_scale(text: str, facts: JsonObject, tool: Tool) -> Iterator[bool]:
    for scale in scales():
        if not (asked := state_in(text, scale)):
            continue
        for key, value in facts.items():
            if isinstance(value, str):
                label, is_denied = _affirmed(value)
                if (state := state_in(label, scale)) and (not is_denied or state == asked):
                    yield (asked == state or f"{state} {asked}" in listed("implied_states")) != is_denied
            elif isinstance(value, bool):
                # A bare True may be named only by the description: "Tell whether a server is reachable".
                about = tool.description.split(" or ")[0] if len(facts) == 1 else ""
                state = state_in(key, scale) or state_in(about, scale)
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


def _shape(code: str) -> str:
    return re.sub(r"\d+", "0", code)
