"""Sentences and figures in the user's language and units."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from edge_agent.base.prepared import tables
from edge_agent.types import JsonObject, Language
from edge_agent.weather.answers.units import KMH_PER, MM_PER, Units, beaufort
from edge_agent.weather.answers.vocabulary import DATA


@cache
def _sentences(language: Language) -> JsonObject:
    return tables(DATA / f"sentences.{language}.toml")


class Voice(NamedTuple):
    language: Language
    units: Units

    def say(self, key: str, **values: object) -> str:
        """The sentence `table.name` of `data/sentences.*.toml`, filled in."""
        table, name = key.split(".")
        return str(_sentences(self.language)[table][name]).format(**values)

    def knows(self, key: str) -> bool:
        table, name = key.split(".")
        return name in _sentences(self.language)[table]

    def sentences(self, parts: Sequence[str]) -> str:
        text = self.passage(*parts)
        return text[:1].upper() + text[1:]

    def passage(self, *parts: str | None) -> str:
        """Whole sentences, but for the first letter, since a yes or no may still come before it."""
        stop, gap = ("。", "") if self.language == "zh" else (".", " ")
        closed = [part if part.endswith(("?", "？", stop)) else part + stop for part in parts if part]
        return gap.join(closed[:1] + [part[0].upper() + part[1:] for part in closed[1:]])

    def clauses(self, *parts: str | None) -> str:
        return self.say("join.comma").join(part for part in parts if part)

    def listing(self, items: Sequence[str], last: str = "and") -> str:
        head = self.say("join.list").join(items[:-1])
        return head + self.say(f"join.{last}") + items[-1] if head else items[-1]

    def degrees(self, celsius: float) -> str:
        return f"{round(self.units.degrees(celsius))}°{self.units.temperature}"

    def degree_range(self, low_c: float, high_c: float) -> str:
        low, high = round(self.units.degrees(low_c)), round(self.units.degrees(high_c))
        return (
            self.degrees(high_c)
            if low == high
            else self.say("join.range", low=low, high=self.degrees(high_c))
        )

    def speed(self, kmh: float) -> str:
        unit = self.units.speed
        return self.say(
            "unit.wind", speed=round(kmh / KMH_PER[unit]), unit=self.say(f"unit.{unit}"), force=beaufort(kmh)
        )

    def depth(self, mm: float, metric_unit: str = "mm") -> str:
        unit = "in" if self.units.depth == "in" else metric_unit
        amount = mm / MM_PER[unit]
        digits = 0 if amount >= 10 else 2 if unit == "in" and amount < 1 else 1
        figure = f"{max(round(amount, digits), 10**-digits if mm else 0):g}"
        return self.say("unit.amount", figure=figure, unit=self.say(f"unit.{unit}"))

    def distance(self, km: float) -> str:
        unit, amount = ("miles", km / KMH_PER["mph"]) if self.units.speed == "mph" else ("km", km)
        return self.say(
            "unit.amount", figure=f"{round(amount, 1 if amount < 10 else 0):g}", unit=self.say(f"unit.{unit}")
        )

    def clock(self, moment: datetime) -> str:
        if self.language == "en" and self.units.temperature == "F":
            minutes = f":{moment:%M}" if moment.minute else ""
            return f"{(moment.hour - 1) % 12 + 1}{minutes} {'am' if moment.hour < 12 else 'pm'}"
        return f"{moment:%H:%M}"

    def age(self, age: timedelta) -> str:
        hours = int(age / timedelta(hours=1))
        return self.say("unit.hours", count=hours) if hours < 48 else self.say("unit.days", count=hours // 24)
