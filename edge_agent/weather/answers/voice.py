"""Sentences and figures in the user's language and units."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

from edge_agent.base.files import read_toml
from edge_agent.language import LANGUAGES, phrases
from edge_agent.types import JsonObject, Language
from edge_agent.weather.answers.units import KMH_PER, MM_PER, Units, beaufort

DATA = Path(__file__).parent / "data"


@cache
def sentences_of(language: Language) -> JsonObject:
    return read_toml(DATA / f"sentences.{language}.toml")


def heard(name: str, text: str) -> str | None:
    """The longest phrase of a list under `heard` that the text holds, in any language."""
    listed = (phrase for language in LANGUAGES for phrase in phrases(sentences_of(language)["heard"][name]))
    return max((phrase for phrase in listed if phrase in text.lower()), key=len, default=None)


class Voice(NamedTuple):
    language: Language
    units: Units
    edge_c: float = 0
    """A temperature that decides the answer. Those that would round to it are given to a tenth."""

    def say(self, key: str, **values: object) -> str:
        """The sentence `table.name` of `data/sentences.*.toml`, filled in."""
        table, name = key.split(".")
        return str(sentences_of(self.language)[table][name]).format(**values)

    def sentences(self, parts: Sequence[str | None]) -> str:
        text = self.passage(*parts)
        return text[:1].upper() + text[1:]

    def passage(self, *parts: str | None) -> str:
        """Whole sentences, but for the first letter, since a yes or no may still come before it."""
        stop = self.say("join.stop")
        closed = [part if part.endswith(("?", "？", stop)) else part + stop for part in parts if part]
        return self.say("join.gap").join(closed[:1] + [part[0].upper() + part[1:] for part in closed[1:]])

    def clauses(self, *parts: str | None) -> str:
        """What two parts both say is said once."""
        comma = self.say("join.comma")
        return comma.join(dict.fromkeys(piece for part in parts if part for piece in part.split(comma)))

    def listing(self, items: Sequence[str], last: str = "and") -> str:
        head = self.say("join.list").join(items[:-1])
        return head + self.say(f"join.{last}") + items[-1] if head else items[-1]

    def degrees(self, celsius: float) -> str:
        return f"{self._reading(celsius)}°{self.units.temperature}"

    def degree_range(self, low_c: float, high_c: float) -> str:
        low, high = self._reading(low_c), self.degrees(high_c)
        return high if low == self._reading(high_c) else self.say("join.range", low=low, high=high)

    def _reading(self, celsius: float) -> str:
        whole = self.units.whole_degrees(celsius)
        is_close = whole == self.units.whole_degrees(self.edge_c)
        return f"{round(self.units.degrees(celsius), 1) + 0:g}" if is_close else str(whole)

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
        """Those who use Fahrenheit mostly use the twelve-hour clock."""
        return self.say(
            "join.twelve_hours" if self.units.temperature == "F" else "join.clock",
            moment=moment,
            hour=f"{(moment.hour - 1) % 12 + 1}" + (f":{moment:%M}" if moment.minute else ""),
            half=self.say("join.am" if moment.hour < 12 else "join.pm"),
        )

    def article(self, number: int) -> str:
        """The one that goes before a number: "an 80% chance"."""
        articles = sentences_of(self.language)["article"]
        return str(articles["vowel" if number in articles["vowel_before"] else "usual"])

    def lasting(self, number: int, unit: str) -> str:
        """`unit` is hour or day."""
        return self.say(f"unit.{unit}" if number == 1 else f"unit.{unit}s", count=number)

    def age(self, age: timedelta) -> str:
        hours = int(age / timedelta(hours=1))
        return self.lasting(hours, "hour") if hours < 48 else self.lasting(hours // 24, "day")
