"""The general forecast, what to wear, and what is typical."""

from bisect import bisect_right
from dataclasses import replace

from edge_agent.language.times import now_period
from edge_agent.language.times.period import DAY, days_period
from edge_agent.weather.answers.criteria import WINDY
from edge_agent.weather.answers.facts import fact, facts, falls
from edge_agent.weather.answers.inquiry import joined
from edge_agent.weather.answers.limits import is_wet
from edge_agent.weather.answers.scene import Finding, Scene
from edge_agent.weather.answers.spell import Spell
from edge_agent.weather.conditions import WET

MAX_LISTED_DAYS = 5
MAX_LISTED_HOURS = 8
NOTABLE_CHANGE_C = 2
_OUTFIT_FROM_C = (0, 8, 14, 19, 26)


def general(scene: Scene) -> Finding | None:
    spell, voice = scene.spell, scene.voice
    if spell.spans_days and len(spell.days) > MAX_LISTED_DAYS and (text := _in_all(scene)):
        return Finding(text)
    if spell.spans_days and len(spell.days) > 1:
        return _listed(scene, [(scene.day_name(day.opens.date()), day) for day in spell.days])
    if not (shown := _in_brief(scene, spell)):
        return None
    return Finding(voice.passage(scene.say("say.plain", facts=shown), at_present(scene)))


def week_to_come(sunday: Scene) -> str:
    today = sunday.now.date()
    week = replace(sunday, period=days_period(today + DAY, today + 7 * DAY, sunday.now), names_place=False)
    found = general(week) if week.summary.basis == "forecast" else None
    return week.voice.passage(week.say("note.week_ends"), found.text) if found else ""


def hour_by_hour(scene: Scene) -> Finding | None:
    hours = scene.spell.still_ahead().hours[: 3 * MAX_LISTED_HOURS]
    step = 1 if len(hours) <= MAX_LISTED_HOURS else 3
    parts = [joined(hours[first : first + step]) for first in range(0, len(hours), step)]
    return _listed(scene, [(scene.voice.clock(part.opens), part) for part in parts]) or general(scene)


def wear(scene: Scene) -> Finding | None:
    """By the middle of what the day's light feels like."""
    spell, voice = scene.spell, scene.voice
    spell = spell.still_ahead().cut_to("day") if scene.period.kind == "day" else spell
    low, high = spell.figure("feels_min_c"), spell.figure("feels_max_c")
    if low is None or high is None:
        return None
    outfit = voice.say(f"outfit.{bisect_right(_OUTFIT_FROM_C, (low + high) / 2)}")
    text = scene.say("general.wear", outfit=outfit, facts=fact(voice, spell, "dress"))
    wet = voice.say("general.waterproof", prospect=fact(voice, spell, "wet")) if is_wet(spell) else None
    return Finding(voice.passage(text, wet))


def typical(scene: Scene) -> Finding | None:
    """Normals settle no question, and are never worded as a forecast."""
    summary = scene.summary
    if (degrees := fact(scene.voice, scene.spell, "temperature")) is None:
        return None
    wet = scene.say("typical.wet", percent=summary.wet_days_pct) if summary.wet_days_pct is not None else None
    text = scene.voice.clauses(scene.say("typical.plain", degrees=degrees), wet)
    years = scene.say("typical.years", years=summary.normal_years) if summary.normal_years else ""
    return Finding(text + years)


def at_present(scene: Scene) -> str | None:
    """Whoever asks about today may have meant this moment."""
    if scene.period.kind != "day" or scene.period.start.date() != scene.now.date():
        return None
    present = scene.over(now_period(scene.now))
    key = {"sensor": "general.measured", "forecast": "general.now"}.get(present.summary.basis)
    degrees = key and fact(scene.voice, present.spell, "temperature")
    return scene.say(key, degrees=degrees) if key and degrees else None


def _in_brief(scene: Scene, spell: Spell) -> str:
    """The sky and the temperature, with the rain and the wind if they are worth a word."""
    has_figure = spell.given("precip_mm") or spell.given("precip_chance_pct")
    wet = ["wet"] if is_wet(spell) or spell.sky in (*WET, None) else []
    wind = [limit.what for limit in WINDY if limit.is_met(spell)][-1:]
    return facts(
        scene.voice, spell, ["sky", "temperature", *(wet if has_figure or not spell.sky else ()), *wind]
    )


def _listed(scene: Scene, parts: list[tuple[str, Spell]]) -> Finding | None:
    briefs = ((name, _in_brief(scene, part)) for name, part in parts)
    lines = [scene.say("general.line", name=name, facts=brief) for name, brief in briefs if brief]
    return Finding(scene.say("general.lines", lines=scene.voice.sentences(lines))) if lines else None


def _in_all(scene: Scene) -> str | None:
    days, voice = scene.spell.days, scene.voice
    highs, lows = (
        [value for day in days if (value := day.given(name)) is not None]
        for name in ("temp_max_c", "temp_min_c")
    )
    if not highs or not lows:
        return None
    span = scene.say(
        "general.span",
        highs=voice.degree_range(min(highs), max(highs)),
        lows=voice.degree_range(min(lows), max(lows)),
    )
    rain = voice.say("general.dry") if is_wet(scene.spell) is False else None
    if wet := [day for day in days if is_wet(day)]:
        rain = voice.say("general.wet_days", falls=falls(voice, scene.spell), days=scene.on_days(wet))
    return voice.passage(voice.clauses(span, rain), _drift(scene, highs))


def _drift(scene: Scene, highs: list[float]) -> str | None:
    """How the highs of the last third compare with those of the first."""
    third = max(1, len(highs) // 3)
    first, last = sum(highs[:third]) / third, sum(highs[-third:]) / third
    if abs(last - first) < NOTABLE_CHANGE_C:
        return None
    key = "general.warming" if last > first else "general.cooling"
    return scene.say(key, first=scene.voice.degrees(first), last=scene.voice.degrees(last))
