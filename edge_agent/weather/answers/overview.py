"""The general forecast, trends, and what is typical."""

from edge_agent.language.times import now_period
from edge_agent.weather.answers import atmosphere
from edge_agent.weather.answers.asked import Asked
from edge_agent.weather.answers.precipitation import is_wet, on_days, prospect, what_falls
from edge_agent.weather.answers.scene import Finding, Scene
from edge_agent.weather.answers.temperature import degrees
from edge_agent.weather.conditions import WET

MAX_LISTED_DAYS = 5
NOTABLE_CHANGE_C = 2


def general(scene: Scene, asked: Asked) -> Finding | None:
    if scene.spans_days and len(scene.days) > 1:
        return Finding(_day_by_day(scene) if len(scene.days) <= MAX_LISTED_DAYS else _in_all(scene))
    sky, figures = atmosphere.sky(scene), degrees(scene)
    if not (sky or figures):
        return None
    text = scene.say("general.sky", sky=sky) if sky else scene.say("temperature.plain", degrees=figures)
    is_worth_saying = is_wet(scene) or scene.summary.condition in WET
    wet = scene.say("general.wet", prospect=prospect(scene)) if is_worth_saying and prospect(scene) else None
    gust = scene.summary.gust_kmh
    wind = scene.voice.speed(gust or scene.summary.wind_kmh or 0)
    windy = (
        scene.say("general.gusty" if gust else "general.windy", speed=wind)
        if atmosphere.is_windy(scene)
        else None
    )
    return Finding(
        scene.voice.passage(
            scene.voice.clauses(text, figures if sky else None, wet, windy), _at_present(scene)
        )
    )


def _at_present(scene: Scene) -> str:
    if scene.period.kind != "day" or scene.period.start.date() != scene.now.date():
        return ""
    present = scene.over(now_period(scene.now))
    key = "general.measured" if present.summary.basis == "sensor" else "general.now"
    is_known = present.summary.basis in ("forecast", "sensor") and degrees(present)
    return scene.say(key, degrees=degrees(present)) if is_known else ""


def in_brief(scene: Scene) -> str:
    """The sky, the temperature and a chance of rain that is worth saying, for one line of a list."""
    chance = scene.summary.precip_chance_pct if is_wet(scene) else None
    odds = scene.say("general.odds", chance=chance, falls=what_falls(scene)) if chance else None
    return scene.voice.clauses(atmosphere.sky(scene), degrees(scene), odds)


def _day_by_day(scene: Scene) -> str:
    lines = [day.say("general.day", day=day.day_name(), facts=in_brief(day)) for day in scene.days]
    return scene.say("general.days", days=scene.voice.sentences(lines))


def _in_all(scene: Scene) -> str:
    highs = [day.summary.temp_max_c for day in scene.days if day.summary.temp_max_c is not None]
    lows = [day.summary.temp_min_c for day in scene.days if day.summary.temp_min_c is not None]
    if not highs or not lows:
        return _day_by_day(scene)
    ranges = {
        name: scene.voice.degree_range(min(all_), max(all_))
        for name, all_ in (("highs", highs), ("lows", lows))
    }
    wet = on_days(scene, [day for day in scene.days if is_wet(day)])
    rain = scene.say("general.wet_days", falls=what_falls(scene), days=wet) if wet else None
    dry = scene.say("general.dry") if is_wet(scene) is False else None
    return scene.voice.passage(
        scene.voice.clauses(scene.say("general.span", **ranges), rain or dry), _drift(scene, highs)
    )


def _drift(scene: Scene, highs: list[float]) -> str | None:
    """How the highs of the last third compare with those of the first."""
    third = max(1, len(highs) // 3)
    first, last = sum(highs[:third]) / third, sum(highs[-third:]) / third
    if abs(last - first) < NOTABLE_CHANGE_C:
        return None
    key = "general.warming" if last > first else "general.cooling"
    return scene.say(key, first=scene.voice.degrees(first), last=scene.voice.degrees(last))


def trend(scene: Scene, asked: Asked) -> Finding | None:
    highs = [day.summary.temp_max_c for day in scene.days if day.summary.temp_max_c is not None]
    if len(highs) < 2:
        return general(scene, asked)
    steady = "" if _drift(scene, highs) else scene.say("general.steady")
    return Finding(scene.voice.passage(_in_all(scene), steady))


def typical(scene: Scene) -> Finding | None:
    """Normals settle no question, and are never worded as a forecast."""
    summary = scene.summary
    if degrees(scene) is None:
        return None
    wet = scene.say("typical.wet", percent=summary.wet_days_pct) if summary.wet_days_pct is not None else None
    text = scene.voice.clauses(scene.say("typical.plain", degrees=degrees(scene)), wet)
    years = scene.say("typical.years", years=summary.normal_years) if summary.normal_years else ""
    return Finding(text + years)
