"""Advice for house and garden. The limits are rules of thumb."""

from edge_agent.language.times import day_period
from edge_agent.weather.answers.asked import Asked
from edge_agent.weather.answers.atmosphere import is_sunny, sky
from edge_agent.weather.answers.precipitation import on_days, prospect
from edge_agent.weather.answers.scene import Finding, Scene
from edge_agent.weather.answers.temperature import degrees, low

GROUND_FROST_MARGIN_C = 3
"""Forecasts are for two metres up, and on a still night the ground is colder."""
VENTS_FROM_C, VENTS_IN_SUN_FROM_C = 20, 12
WATERS_FROM_MM = 3
HEATING_BELOW_C = 14
COOLING_FROM_C = 25
"""Both are for the middle of the range, since a house evens out the day."""


def cover(scene: Scene, asked: Asked) -> Finding | None:
    """Whether tender plants need cover or, for the topic `uncovered`, can do without."""
    if (found := low(scene, asked)) is None or scene.summary.temp_min_c is None:
        return None
    is_needed = scene.summary.temp_min_c <= scene.options.frost_c + GROUND_FROST_MARGIN_C
    text = scene.say(f"garden.cover_{'yes' if is_needed else 'no'}", reason=found.text)
    return Finding(text, is_needed == (asked.topic == "cover"))


def vents(scene: Scene, asked: Asked) -> Finding | None:
    if scene.summary.temp_max_c is None:
        return None
    days = [day for day in scene.days if _heats_up(day)] if scene.spans_days else []
    holds = bool(days) or _heats_up(scene)
    reason = _reason(scene)
    if not scene.spans_days and (above := sky(scene)):
        reason = scene.voice.clauses(reason, scene.say("sky.with", cover=above))
    advice = scene.say(f"garden.vents_{'yes' if holds else 'no'}", reason=reason)
    warm_days = scene.say("garden.warm_days", days=on_days(scene, days)) if days else None
    return Finding(scene.voice.clauses(advice, warm_days), holds)


def _heats_up(scene: Scene) -> bool:
    high = scene.summary.temp_max_c
    return high is not None and high >= (VENTS_IN_SUN_FROM_C if is_sunny(scene) else VENTS_FROM_C)


def shade(scene: Scene, asked: Asked) -> Finding | None:
    high = scene.summary.temp_max_c
    return None if high is None else _advise(scene, "shade", high >= scene.options.hot_c)


def watering(scene: Scene, asked: Asked) -> Finding | None:
    """Rain at any hour of the day, or on the day after, does the job."""
    offset = (scene.period.start.date() - scene.now.date()).days
    scene = scene if scene.spans_days else scene.over(day_period(scene.now, offset))
    if scene.summary.precip_mm is None:
        return None
    next_day = scene.over(day_period(scene.now, offset + 1))
    soaked = (one for one in (scene, next_day) if (one.summary.precip_mm or 0) >= WATERS_FROM_MM)
    wet = next((one for one in soaked if one.summary.basis == "forecast"), None)
    shown = wet or scene
    reason = shown.say("rain.yes", prospect=prospect(shown)) if prospect(shown) else shown.say("rain.none")
    return Finding(scene.say(f"garden.watering_{'no' if wet else 'yes'}", reason=reason), not wet)


def heating(scene: Scene, asked: Asked) -> Finding | None:
    middle = _middle_c(scene)
    return None if middle is None else _advise(scene, "heating", middle < HEATING_BELOW_C)


def cooling(scene: Scene, asked: Asked) -> Finding | None:
    if (middle := _middle_c(scene)) is None:
        return None
    is_hot = (scene.summary.temp_max_c or 0) >= scene.options.hot_c
    return _advise(scene, "cooling", is_hot or middle >= COOLING_FROM_C)


def ice(scene: Scene, asked: Asked) -> Finding | None:
    """It gives no verdict: ice outlasts a thaw, and somebody may walk on a yes."""
    low, high = scene.summary.temp_min_c, scene.summary.temp_max_c
    if low is None or high is None:
        return None
    state = "grows" if high < 0 else "thin" if low <= 0 else "none"
    text = scene.say(f"garden.ice_{state}", reason=_reason(scene))
    return Finding(scene.voice.passage(text, scene.say("garden.ice_warning")))


def _middle_c(scene: Scene) -> float | None:
    low, high = scene.summary.temp_min_c, scene.summary.temp_max_c
    return None if low is None or high is None else (low + high) / 2


def _reason(scene: Scene) -> str:
    return scene.say("temperature.plain", degrees=degrees(scene))


def _advise(scene: Scene, topic: str, holds: bool) -> Finding:
    return Finding(scene.say(f"garden.{topic}_{'yes' if holds else 'no'}", reason=_reason(scene)), holds)
