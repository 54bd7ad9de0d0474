"""Temperatures: the figures, and whether they count as hot, cold or frosty."""

from edge_agent.weather.answers.asked import Asked
from edge_agent.weather.answers.precipitation import on_days
from edge_agent.weather.answers.scene import Finding, Scene

WARM_C = 20.0
COOL_C = 18.0
WIDE_SWING_C = 10.0


def degrees(scene: Scene) -> str | None:
    """One figure for a moment, a range for longer."""
    low, high = scene.summary.temp_min_c, scene.summary.temp_max_c
    if high is None:
        return None if low is None else scene.say("temperature.down_to", degrees=scene.voice.degrees(low))
    return (
        scene.say("temperature.up_to", degrees=scene.voice.degrees(high))
        if low is None
        else scene.voice.degree_range(low, high)
    )


def _felt(scene: Scene) -> str | None:
    """What it feels like, where that differs enough to mention."""
    summary = scene.summary
    figures = summary.feels_min_c, summary.feels_max_c, summary.temp_min_c, summary.temp_max_c
    low, high, air_low, air_high = figures
    if low is None or high is None or air_low is None or air_high is None:
        return None
    is_notable = max(abs(low - air_low), abs(high - air_high)) >= 4
    return scene.say("temperature.felt", degrees=scene.voice.degree_range(low, high)) if is_notable else None


def temperature(scene: Scene, asked: Asked) -> Finding | None:
    if (figures := degrees(scene)) is None:
        return None
    if asked.detail == "mean" and (mean := scene.summary.temp_mean_c) is not None:
        return Finding(scene.say("temperature.mean", mean=scene.voice.degrees(mean), degrees=figures))
    return Finding(scene.voice.clauses(scene.say("temperature.plain", degrees=figures), _felt(scene)))


def high(scene: Scene, asked: Asked) -> Finding | None:
    return _extreme(scene, "high", "temp_max_c")


def low(scene: Scene, asked: Asked) -> Finding | None:
    return _extreme(scene, "low", "temp_min_c")


def _extreme(scene: Scene, topic: str, field: str) -> Finding | None:
    if (celsius := getattr(scene.summary, field)) is None:
        return None
    days = [day for day in scene.days if getattr(day.summary, field) == celsius] if scene.spans_days else []
    text = scene.say(f"temperature.{topic}", degrees=scene.voice.degrees(celsius))
    return Finding(
        scene.voice.clauses(text, scene.say("temperature.on", day=days[0].on_day()) if days else None)
    )


def _peak(scene: Scene, topic: str) -> Finding:
    """The end of the range that "How hot?" or "How cold?" asks for, then the other."""
    low, high = (scene.voice.degrees(c or 0) for c in (scene.summary.temp_min_c, scene.summary.temp_max_c))
    return Finding(
        scene.voice.clauses(scene.say(f"temperature.{topic}_first", low=low, high=high), _felt(scene))
    )


def swing(scene: Scene, asked: Asked) -> Finding | None:
    low, high, units = scene.summary.temp_min_c, scene.summary.temp_max_c, scene.voice.units
    if low is None or high is None:
        return None
    difference = round(units.degrees(high)) - round(units.degrees(low))
    return Finding(
        scene.say("temperature.swing", difference=difference, degrees=degrees(scene)),
        difference >= units.degrees(WIDE_SWING_C) - units.degrees(0),
    )


def feels(scene: Scene, asked: Asked) -> Finding | None:
    low, high, air = scene.summary.feels_min_c, scene.summary.feels_max_c, degrees(scene)
    if air is None:
        return None
    if low is None or high is None:
        return Finding(scene.say("temperature.no_feels", degrees=air))
    return Finding(scene.say("temperature.feels", felt=scene.voice.degree_range(low, high), degrees=air))


def _is(scene: Scene, topic: str) -> bool | None:
    low, high, options = scene.summary.temp_min_c, scene.summary.temp_max_c, scene.options
    if topic == "frost":
        return None if low is None else low <= options.frost_c
    if high is None:
        return None
    return {
        "hot": high >= options.hot_c,
        "warm": high >= WARM_C,
        "cool": high < COOL_C if scene.voice.language == "en" else high < options.hot_c - 4,
        "cold": high < options.cold_c,
    }[topic]


def warmth(scene: Scene, asked: Asked) -> Finding | None:
    """Hot, warm, cool, cold or frosty."""
    topic = asked.topic
    if (holds := _is(scene, topic)) is None:
        return None
    if asked.form in ("open", "amount") and topic != "frost":
        return (
            temperature(scene, asked)
            if scene.is_moment or scene.summary.temp_min_c is None
            else _peak(scene, "high" if topic in ("hot", "warm") else "low")
        )
    days = [day for day in scene.days if _is(day, topic)] if scene.spans_days else []
    holds = holds or bool(days)
    if topic == "frost" and not scene.is_moment:
        low = scene.voice.degrees(scene.summary.temp_min_c or 0)
        text = scene.say("temperature.frost" if holds else "temperature.no_frost", degrees=low)
    else:
        key = "temperature.is" if holds else "temperature.is_not"
        text = scene.say(key, adjective=scene.say(f"adjective.{topic}"), degrees=degrees(scene))
    named = on_days(scene, days)
    which = named and scene.say("join.days_that_are", days=named, adjective=scene.say(f"adjective.{topic}"))
    return Finding(scene.voice.clauses(text, which, _felt(scene)), holds)
