"""Dangerous weather in a period, the worst first."""

from edge_agent.weather.answers.criteria import WeatherCriterion
from edge_agent.weather.answers.facts import fact, reason
from edge_agent.weather.answers.limits import Limit
from edge_agent.weather.answers.scene import Finding, Scene
from edge_agent.weather.answers.spell import Spell
from edge_agent.weather.answers.voice import Voice

MAX_HAZARDS = 4
_HAZARDS = {
    "gales": (3, (Limit("gust", above=62), Limit("wind", above=50))),
    "heavy_rain": (2, (Limit("downpour"),)),
    "storms": (3, (Limit("storm"),)),
    "heat": (3, (Limit.reaching("temperature", "above", 35),)),
    "ice": (1.4, (Limit("ice"),)),
    "snow": (1.3, (Limit("snowfall"),)),
    "frost": (0.3, (Limit.reaching("temperature", "below", 0),)),
}
"""How much each counts against the others, and its limits."""

ANY_HAZARD = WeatherCriterion(
    "hazards",
    tuple(limit for _, limits in _HAZARDS.values() for limit in limits),
    ("sky", "temperature", "wind"),
)


def hazards(scene: Scene, spell: Spell) -> Finding | None:
    voice, days = scene.voice, spell.days if spell.spans_days else [spell]
    if not spell.has_data:
        return None
    found: list[tuple[float, str, Spell]] = []
    for name, (gravity, limits) in _HAZARDS.items():
        met = [(limit.weight(day), day, limit) for day in days for limit in limits if limit.is_met(day)]
        if not met:
            continue
        weight, worst, limit = max(met, key=lambda one: one[0])
        when = scene.on_days([day for _, day, _ in met]) if spell.spans_days else ""

        is_glaze = name == "ice" and "freezing_rain" in worst.conditions
        noun = voice.say("condition.freezing_rain" if is_glaze else f"hazard.{name}")
        text = voice.say("hazard.on_days", hazard=noun, days=when) if when else noun
        if shown := _extent(voice, worst, limit):
            text = voice.say("fact.banded", fact=text, band=shown)
        found.append((gravity * min(weight, 3), text, worst))
    found.sort(key=lambda one: -one[0])
    listed = voice.say("join.items").join(text for _, text, _ in found[:MAX_HAZARDS])
    text = scene.say("hazard.some", hazards=listed) if found else scene.say("hazard.none")
    focus = found[0][2] if found else None
    return Finding(voice.passage(text, voice.say("hazard.unofficial")), bool(found), focus)


def _extent(voice: Voice, spell: Spell, limit: Limit) -> str | None:
    if limit.what == "downpour":
        return voice.depth(amount) if (amount := spell.given("precip_mm")) else None
    if limit.what == "snowfall":
        return voice.depth(10 * depth, "cm") if (depth := spell.given("snow_cm")) else None
    if limit.what == "ice":
        return fact(voice, spell, "low")
    return None if limit.what == "storm" else reason(voice, spell, limit)
