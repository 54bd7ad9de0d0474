"""Comparing places or days, and picking the best, hottest or wettest."""

from collections.abc import Sequence
from datetime import timedelta

from edge_agent.language.times import day_period
from edge_agent.weather.answers import advice, atmosphere
from edge_agent.weather.answers.asked import Asked
from edge_agent.weather.answers.precipitation import prospect
from edge_agent.weather.answers.scene import Finding, Scene
from edge_agent.weather.answers.temperature import degrees
from edge_agent.weather.answers.topics import ACTIVITIES
from edge_agent.weather.conditions import CONDITIONS

IDEAL_C = 22
WAKING_HOURS = range(6, 22)
_HOURS_FOR = {"stars": range(24), "laundry": range(8, 15)}
_SYNONYMS = {"warm": "hot", "cool": "cold", "frost": "cold", "general": "nice", "high": "hot"}
_OPPOSITES = {
    "hot": "cold",
    "rain": "dry",
    "wind": "calm",
    "humidity": "arid",
    "sunny": "cloudy",
    "nice": "bad",
    "air": "smog",
}
_OPPOSITES |= {other: one for one, other in _OPPOSITES.items()}
# The figure that ranks each topic, and whether more of it wins.
_RANKED_BY = {
    "hot": ("temp_max_c", 1),
    "cold": ("temp_max_c", -1),
    "low": ("temp_min_c", -1),
    "rain": ("precip_mm", 1),
    "dry": ("precip_mm", -1),
    "snow": ("snow_cm", 1),
    "wind": ("wind_kmh", 1),
    "calm": ("wind_kmh", -1),
    "humidity": ("humidity_pct", 1),
    "arid": ("humidity_pct", -1),
    "cloudy": ("cloud_pct", 1),
    "sunny": ("cloud_pct", -1),
    "uv": ("uv_index", 1),
    "smog": ("us_aqi", 1),
    "air": ("us_aqi", -1),
}


def compare(scenes: Sequence[Scene], asked: Asked) -> Finding | None:
    """None where there is nothing to compare, so that each scene is answered by itself."""
    topic = "bad" if asked.detail == "bad" else _SYNONYMS.get(asked.topic, asked.topic)
    if topic not in _RANKED_BY and topic not in advice.NEEDS and topic != "bad":
        return None
    scene = scenes[0]
    if len(scenes) > 1:
        return _between(scenes, topic, asked)
    if scene.spans_days:
        return _pick_day(scene, topic) if asked.rank == "most" else _change_within(scene, topic, asked)
    if asked.form == "when" or asked.detail == "time":
        return _pick_hour(scene, topic)
    if asked.rank == "most":
        return None
    shift = timedelta(days=max(1, (scene.period.start.date() - scene.now.date()).days))
    before = scene.over(scene.period._replace(start=scene.period.start - shift, end=scene.period.end - shift))
    return _between([scene, before], topic, asked) if before.summary.coverage >= 0.5 else None


def _field(scene: Scene, topic: str) -> str:
    """Nights are compared by their lows."""
    field = _RANKED_BY[topic][0] if topic in _RANKED_BY else ""
    is_night = scene.period.kind == "part" and scene.period.end.hour == 6
    return "temp_min_c" if is_night and field == "temp_max_c" else field


def _score(scene: Scene, topic: str) -> float | None:
    summary = scene.summary
    if summary.basis not in ("forecast", "sensor"):
        return None
    if topic in _RANKED_BY:
        field, sign = _field(scene, topic), _RANKED_BY[topic][1]
        figure: float | None = getattr(summary, field)
        tie_break = (summary.precip_chance_pct or 0) / 1000 if field == "precip_mm" else 0
        return None if figure is None else sign * (figure + tie_break)
    activity = topic if topic in ACTIVITIES else "nice"
    scene = advice.hours_for(scene, activity)
    if (against := advice.obstacles(scene, activity)) is None:
        return None
    summary = scene.summary
    discomfort = (
        20 * len(against)
        + abs((summary.temp_max_c or 0) - (28 if topic == "swim" else IDEAL_C))
        + min(summary.precip_mm or 0, 15)
        + 2 * min(CONDITIONS.index(summary.condition or "partly_cloudy"), 4)
        + ((summary.precip_chance_pct or 0) + (summary.cloud_pct or 0) + (summary.wind_kmh or 0)) / 15
    )
    return discomfort if topic == "bad" else -discomfort


def _figure(scene: Scene, topic: str) -> str:
    summary, voice = scene.summary, scene.voice
    match _field(scene, topic):
        case "temp_max_c":
            shown = voice.degrees(summary.temp_max_c or 0)
            return shown if scene.is_moment else scene.say("compare.high", degrees=shown)
        case "temp_min_c":
            shown = voice.degrees(summary.temp_min_c or 0)
            return shown if scene.is_moment else scene.say("compare.low", degrees=shown)
        case "precip_mm":
            return prospect(scene) or scene.say("compare.no_rain")
        case "snow_cm":
            return voice.depth((summary.snow_cm or 0) * 10, "cm")
        case "wind_kmh":
            return voice.speed(summary.wind_kmh or 0)
        case "humidity_pct":
            return f"{summary.humidity_pct}%"
        case "cloud_pct":
            return scene.say("sky.cover", cloud=summary.cloud_pct)
        case "uv_index":
            return f"UV {summary.uv_index:.0f}"
        case "us_aqi":
            return scene.say("air.us", figure=summary.us_aqi)
    return voice.clauses(atmosphere.sky(scene), degrees(scene))


def _quality(scene: Scene, topic: str, degree: str, noun: str = "day") -> str:
    if topic in ACTIVITIES:
        return scene.say(f"{degree}.activity", activity=scene.say(f"activity.{topic}"), day=noun)
    return scene.say(f"{degree}.{topic}", day=noun)


def _between(scenes: Sequence[Scene], topic: str, asked: Asked) -> Finding | None:
    scores = [score for scene in scenes if (score := _score(scene, topic)) is not None]
    if len(scores) < len(scenes):
        return None
    ranked = [scene for _, scene in sorted(zip(scores, scenes, strict=True), key=lambda pair: -pair[0])]
    first_wins = ranked[0] is scenes[0]
    is_about_warmth = topic in ("hot", "cold")
    if not first_wins and len(scenes) == 2 and asked.form == "yes_no" and topic in _OPPOSITES:
        # The subject of the question stays the subject of the answer.
        ranked, topic = list(scenes), _OPPOSITES[topic]
    winner, rest = ranked[0], ranked[1:]
    same_place = all(scene.place == winner.place for scene in rest)
    same_time = all(scene.when == winner.when for scene in rest)
    kind = "times" if same_place else "places" if same_time else "both"
    is_tie = all(_figure(scene, topic) == _figure(winner, topic) for scene in rest)
    text = winner.say(
        f"compare.{'tie_' if is_tie else ''}{kind}",
        quality=_quality(winner, topic, "more"),
        others=winner.voice.listing([scene.say(f"compare.label_{kind}") for scene in rest]),
        figure=_figure(winner, topic),
        figures=winner.voice.listing([_figure(scene, topic) for scene in rest]),
    )
    if is_about_warmth and asked.form == "amount" and len(scenes) == 2 and not is_tie:
        figures = (getattr(scene.summary, _field(scene, topic)) for scene in scenes)
        one, other = (round(winner.voice.units.degrees(celsius)) for celsius in figures)
        text = winner.voice.clauses(text, winner.say("compare.gap", difference=abs(one - other)))
    holds = asked.detail == "equal" if is_tie else first_wins
    return Finding(text, None if asked.either else holds, "comparison")


def _best(days: Sequence[Scene], topic: str) -> Scene | None:
    scored = [
        (score, day)
        for day in days
        if day.summary.coverage >= 0.5 and (score := _score(day, topic)) is not None
    ]
    return max(scored, key=lambda pair: pair[0])[1] if scored else None


def _pick_day(scene: Scene, topic: str) -> Finding | None:
    if scene.summary.basis != "forecast" or (day := _best(scene.days, topic)) is None:
        return None
    if topic in ("rain", "snow") and not getattr(day.summary, _RANKED_BY[topic][0]):
        return None
    text = scene.say(
        "compare.pick",
        quality=_quality(scene, topic, "most"),
        day=day.when.removeprefix("on "),
        figure=_figure(day, topic),
    )
    return Finding(scene.voice.clauses(text, _drawback(day, topic)))


def _pick_hour(scene: Scene, topic: str) -> Finding | None:
    """An activity is looked for in the waking hours still to come, and an extreme in all of them."""
    if topic in advice.NEEDS:
        hours = advice.hours_for(scene, topic).still_ahead().parts()
        hours = [hour for hour in hours if hour.period.start.hour in _HOURS_FOR.get(topic, WAKING_HOURS)]
    else:
        hours = scene.parts()
    if len(hours) < 2 or (hour := _best(hours, topic)) is None:
        return None
    if topic in ("rain", "snow") and not getattr(hour.summary, _RANKED_BY[topic][0]):
        return None
    quality = _quality(scene, "cold" if topic == "low" else topic, "most", "time")
    clock = scene.voice.clock(hour.period.start)
    text = scene.say("compare.pick_hour", quality=quality, clock=clock, figure=_figure(hour, topic))
    return Finding(scene.voice.clauses(text, _drawback(hour, topic)))


def _drawback(scene: Scene, topic: str) -> str | None:
    against = advice.obstacles(advice.hours_for(scene, topic), topic) if topic in advice.NEEDS else None
    return scene.say("compare.still", reason=against[0]) if against else None


def _change_within(scene: Scene, topic: str, asked: Asked) -> Finding | None:
    """The period's most telling day against today, for "Will it get warmer this week?"."""
    near = (scene.over(day_period(scene.now, offset)) for offset in (0, 1))
    # A few evening hours do not show today's high, so tomorrow stands in.
    base = next((day for day in near if day.summary.coverage >= 0.5), None)
    day = base and _best([day for day in scene.days if day.period.start > base.period.start], topic)
    found = _between([day, base], topic, Asked(form="yes_no")) if base and day else None
    if found and not found.holds and asked.form == "when":
        return Finding(scene.voice.passage(scene.say("compare.no_change"), found.text))
    return found
