"""Testing a figure against the limit in a question."""

import re
from typing import NamedTuple

from edge_agent.weather.answers.asked import Asked
from edge_agent.weather.answers.limits import Limit
from edge_agent.weather.answers.scene import Finding, Scene
from edge_agent.weather.answers.units import KMH_PER, MM_PER, beaufort

# No air is this hot in Celsius, so "above 80" means Fahrenheit whatever the settings say.
MAX_AIR_C = 56
_THROUGHOUT = r"(?i)stay|remain|all day|all night|一直|都在|全天|在.{1,6}以[上下]|(?<!到)不到"
_INDEXES = {"humidity": "humidity_pct", "uv": "uv_index", "air": "us_aqi", "smog": "us_aqi"}


class _Figure(NamedTuple):
    value: float
    """In the unit of the limit."""
    measure: str
    shown: str


def threshold(scene: Scene, asked: Asked) -> Finding | None:
    assert asked.limit is not None
    limit = asked.limit
    if limit.unit == "freezing":
        limit = limit._replace(value=scene.voice.units.degrees(0))
    if (figure := _figure(scene, limit, asked)) is None:
        return None
    text = scene.say(
        "temperature.figure", measure=scene.say(f"measure.{figure.measure}"), figure=figure.shown
    )
    if asked.form == "when" and scene.spans_days:
        figures = ((day, _figure(day, limit, asked)) for day in scene.days)
        days = [day for day, one in figures if one and limit.is_met(round(one.value, 2))]
        first = scene.say("temperature.first_met", day=days[0].on_day()) if days else None
        text = scene.voice.passage(first or scene.say("temperature.never_met"), text)
    return Finding(text, limit.is_met(round(figure.value, 2)), "threshold")


def _figure(scene: Scene, limit: Limit, asked: Asked) -> _Figure | None:
    """The unit says which figure is meant, or failing that the topic."""
    unit, topic = limit.unit, asked.topic
    if unit in ("C", "F", "degrees", "freezing"):
        return _temperature(scene, limit, topic)
    if topic in ("wind", "calm") or unit in KMH_PER or unit == "force":
        return _wind(scene, unit, "gust" if asked.detail == "gusts" else "wind")
    if topic in _INDEXES:
        index = getattr(scene.summary, _INDEXES[topic])
        return None if index is None else _Figure(index, topic, f"{index:g}{'%' * (topic == 'humidity')}")
    if unit == "%":
        chance = scene.summary.precip_chance_pct
        return None if chance is None else _Figure(chance, "chance", f"{chance}%")
    if topic in ("rain", "snow") or unit in MM_PER:
        return _depth(scene, unit, is_snow=topic == "snow")
    return _temperature(scene, limit, topic)


def _wind(scene: Scene, unit: str | None, measure: str) -> _Figure | None:
    if (kmh := getattr(scene.summary, f"{measure}_kmh")) is None:
        return None
    per = KMH_PER[unit if unit in KMH_PER else scene.voice.units.speed]
    return _Figure(beaufort(kmh) if unit == "force" else kmh / per, measure, scene.voice.speed(kmh))


def _depth(scene: Scene, unit: str | None, *, is_snow: bool) -> _Figure | None:
    metric, stored = ("cm", scene.summary.snow_cm) if is_snow else ("mm", scene.summary.precip_mm)
    if stored is None:
        return None
    mm = stored * MM_PER[metric]
    per = MM_PER[unit if unit in MM_PER else "in" if scene.voice.units.depth == "in" else metric]
    return _Figure(mm / per, "snow" if is_snow else "rain", scene.voice.depth(mm, metric))


def _temperature(scene: Scene, limit: Limit, topic: str) -> _Figure | None:
    """Going above a limit is up to the high, and staying above it up to the low."""
    stays = re.search(_THROUGHOUT, scene.context.question) is not None
    uses_high = topic == "high" or (topic != "low" and limit.above != stays)
    field = f"{'feels' if topic == 'feels' else 'temp'}_{'max' if uses_high else 'min'}_c"
    if (celsius := getattr(scene.summary, field)) is None:
        return None
    scale = "F" if limit.unit != "C" and limit.value > MAX_AIR_C else scene.voice.units.temperature
    degrees = round(celsius * 1.8 + 32 if scale == "F" else celsius, 1)
    # A rounded figure must not seem to contradict the verdict: 25.3 is above 25.
    shown = f"{(degrees if round(degrees) == limit.value else round(degrees)) + 0.0:g}°{scale}"
    extreme = "temperature" if scene.is_moment else "high" if uses_high else "low"
    return _Figure(degrees, "feels" if topic == "feels" else extreme, shown)
