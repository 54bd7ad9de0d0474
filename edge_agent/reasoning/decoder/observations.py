"""The observation processor: what of a tool's result the model gets to see."""

from collections.abc import Iterator
from typing import Any

from edge_agent.language.text import as_words, clean, shorten
from edge_agent.language.units import convert
from edge_agent.tools.ledger import Done
from edge_agent.tools.wording import plain

MAX_OBSERVATION_CHARS = 600
_MAX_VALUE_CHARS = 240
_ITEMS_SHOWN = 4
_NOISE = frozenset({"generationtime_ms", "request_id", "trace_id", "etag", "headers", "debug", "raw"})
_TRUST = ("source", "basis", "age", "lead")
"""Keys that begin with these say how far a figure can be trusted, and survive the diff."""
_METRIC = {
    "f": ("c", "fahrenheit", "celsius"),
    "fahrenheit": ("c", "fahrenheit", "celsius"),
    "kelvin": ("c", "kelvin", "celsius"),
    "mph": ("kmh", "mph", "kmh"),
    "inches": ("mm", "inch", "millimetre"),
    "miles": ("km", "mile", "kilometre"),
}
"""By a key's last word: the word that replaces it, and the units to convert between."""


class Observer:
    """Remembers one run's observations, so that a second look at the same thing shows only what changed."""

    def __init__(self, diff: bool) -> None:
        self._diff = diff
        self._seen: dict[str, dict[str, str]] = {}

    def show(self, done: Done) -> str:
        if done.error:
            return shorten(clean(f"error: {done.result.text}"), MAX_OBSERVATION_CHARS)
        facts = dict(_flatten(done.result.data if done.result.data is not None else done.result.text))
        subject = repr(done.call)
        before, self._seen[subject] = self._seen.get(subject), facts
        if self._diff and before is not None:
            changed = {key: value for key, value in facts.items() if before.get(key) != value}
            trust = {key: value for key, value in facts.items() if key.startswith(_TRUST)}
            facts = changed | trust | {"the rest" if changed else "result": "unchanged"}
        if done.cached:
            facts = facts | {"source": "cached"}
        return shorten(
            clean(", ".join(f"{key}: {value}" for key, value in facts.items())), MAX_OBSERVATION_CHARS
        )


def _flatten(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Names and values in metric units, without noise, and with long ones folded."""
    if isinstance(value, dict):
        for name, item in value.items():
            if name not in _NOISE and not name.startswith("_"):
                yield from _flatten(item, f"{key} {as_words(name)}".strip())
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for number, item in enumerate(value[:_ITEMS_SHOWN], 1):
            yield from _flatten(item, f"{key} {number}".strip() if value[1:] else key)
        if value[_ITEMS_SHOWN:]:
            yield f"{key} more".strip(), str(len(value) - _ITEMS_SHOWN)
    elif value not in (None, "", []):
        quantity, _, unit = key.rpartition(" ")
        if quantity and unit in _METRIC and type(value) in (int, float):
            metric, given, wanted = _METRIC[unit]
            key, value = f"{quantity} {metric}", round(convert(value, given, wanted) or 0.0, 1)
        yield key or "result", shorten(plain(value), _MAX_VALUE_CHARS)
