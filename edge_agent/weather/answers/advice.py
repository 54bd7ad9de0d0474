"""What to wear, and whether the weather suits an activity. The limits are rules of thumb."""

from bisect import bisect_right
from datetime import timedelta
from typing import NamedTuple

from edge_agent.language.times import Period
from edge_agent.language.times.period import at
from edge_agent.weather.answers import atmosphere
from edge_agent.weather.answers.asked import Asked
from edge_agent.weather.answers.precipitation import is_snowy, is_wet, on_days, prospect
from edge_agent.weather.answers.scene import Finding, Scene
from edge_agent.weather.answers.temperature import WIDE_SWING_C, degrees
from edge_agent.weather.conditions import RAINY, STORMY

_OUTFITS_FROM_C = (0, 8, 15, 21, 27)
_NEEDED_BELOW_C = {"gloves": 5, "coat": 12, "jacket": 18}
SHORTS_FROM_C = 22


class Needs(NamedTuple):
    """What an activity asks of the weather, besides being dry. Temperatures are the period's high."""

    from_c: float = -100
    up_to_c: float = 100
    wind_from_kmh: float = 0
    wind_up_to_kmh: float = 39
    humidity_up_to_pct: int = 100
    clear_sky: bool = False
    clean_air: bool = True
    dry_for: timedelta = timedelta()
    """How long after the period it must stay dry."""


NEEDS = {
    "nice": Needs(from_c=12, up_to_c=32),
    "outing": Needs(from_c=3, up_to_c=34),
    "exercise": Needs(from_c=-5, up_to_c=31),
    "laundry": Needs(from_c=3, wind_up_to_kmh=45, humidity_up_to_pct=85),
    "carwash": Needs(from_c=2, wind_up_to_kmh=50, clean_air=False, dry_for=timedelta(days=1)),
    "stars": Needs(clear_sky=True, wind_up_to_kmh=50),
    "swim": Needs(from_c=24),
    "kite": Needs(wind_from_kmh=10),
    "drone": Needs(wind_up_to_kmh=28, clean_air=False),
    "paint": Needs(from_c=10, humidity_up_to_pct=85, clean_air=False, dry_for=timedelta(hours=12)),
    "spray": Needs(from_c=5, up_to_c=30, wind_up_to_kmh=16, clean_air=False),
    "ski": Needs(up_to_c=3, wind_up_to_kmh=50),
}


def _felt_c(scene: Scene) -> float | None:
    """What to dress for: the middle of the range, as it feels."""
    summary = scene.summary
    for low, high in ((summary.feels_min_c, summary.feels_max_c), (summary.temp_min_c, summary.temp_max_c)):
        if low is not None and high is not None:
            return (low + high) / 2
    return None


def wear(scene: Scene, asked: Asked) -> Finding | None:
    if (felt := _felt_c(scene)) is None or degrees(scene) is None:
        return None
    outfit = scene.say(f"wear.outfit_{bisect_right(_OUTFITS_FROM_C, felt)}")
    text = scene.say(
        "wear.plain", outfit=outfit, reason=scene.say("temperature.plain", degrees=degrees(scene))
    )
    return Finding(scene.voice.passage(text, _waterproof(scene)))


def _waterproof(scene: Scene) -> str | None:
    return scene.say("wear.wet", prospect=prospect(scene)) if is_wet(scene) else None


def garment(scene: Scene, asked: Asked) -> Finding | None:
    felt, high, topic = _felt_c(scene), scene.summary.temp_max_c, asked.topic
    if felt is None or high is None:
        return None
    if asked.form != "yes_no" or asked.either:
        return wear(scene, asked)
    holds = high >= SHORTS_FROM_C if topic == "shorts" else felt < _NEEDED_BELOW_C[topic]
    if asked.detail in ("too_cold", "too_warm", "enough"):
        is_too_thin = {"shorts": not holds, "jacket": felt < _NEEDED_BELOW_C["coat"]}.get(topic)
        verdicts = {
            "too_cold": is_too_thin,
            "too_warm": None if topic == "shorts" else not holds,
            "enough": not is_too_thin,
        }
        outfit = wear(scene, asked)
        return outfit and Finding(outfit.text, verdicts[asked.detail], "plain")
    reason = scene.say("temperature.plain", degrees=degrees(scene))
    text = scene.say(f"wear.{topic}_{'yes' if holds else 'no'}", reason=reason)
    return Finding(scene.voice.passage(text, _waterproof(scene)), holds, "advice")


def chills(scene: Scene, asked: Asked) -> Finding | None:
    """The Chinese 感冒指数, which rests on cold and on the day's swing."""
    low, high = scene.summary.temp_min_c, scene.summary.temp_max_c
    if low is None or high is None:
        return None
    holds = high - low >= WIDE_SWING_C or high < scene.options.cold_c
    reason = scene.say("temperature.plain", degrees=degrees(scene))
    return Finding(scene.say(f"wear.chills_{'yes' if holds else 'no'}", reason=reason), holds, "plain")


def obstacles(scene: Scene, activity: str) -> list[str] | None:
    """What speaks against an activity, in words; None if the data cannot tell."""
    needs, summary, voice = NEEDS[activity], scene.summary, scene.voice
    wet, high, wind = is_wet(scene), summary.temp_max_c, summary.wind_kmh
    if wet is None or high is None or (needs.wind_from_kmh and wind is None):
        return None
    if needs.clear_sky and atmosphere.is_sunny(scene) is None:
        return None
    later = scene.over(
        Period(scene.period.end, scene.period.end + needs.dry_for, "day", scene.period.valid_until)
    )
    checks = {
        "storm": not STORMY.isdisjoint(summary.conditions),
        "wet": wet and not (activity == "ski" and is_snowy(scene)),
        "wet_later": not wet and bool(needs.dry_for) and is_wet(later),
        "cold": round(high) < needs.from_c,
        "hot": round(high) > needs.up_to_c,
        "windy": wind is not None and wind > needs.wind_up_to_kmh,
        "still": wind is not None and wind < needs.wind_from_kmh,
        "humid": not wet and (summary.humidity_pct or 0) > needs.humidity_up_to_pct,
        "cloud": not wet and needs.clear_sky and not atmosphere.is_sunny(scene),
        "smog": needs.clean_air and (atmosphere.air_band(scene) or 0) >= 2,
    }
    figures = {"prospect": prospect(scene), "high": voice.degrees(high), "speed": voice.speed(wind or 0)}
    return [scene.say(f"obstacle.{name}", **figures) for name, applies in checks.items() if applies]


def suits(scene: Scene, asked: Asked) -> Finding | None:
    """Whether it suits an activity, or is nice or bad weather."""
    activity = "nice" if asked.topic == "bad" else asked.topic
    name, asks_if_bad = scene.say(f"activity.{activity}"), "bad" in (asked.topic, asked.detail)
    if scene.spans_days and (
        days := [day for day in scene.days if obstacles(hours_for(day, activity), activity) == []]
    ):
        holds = not asks_if_bad or len(days) < len(scene.days)
        return Finding(scene.say("suits.days", activity=name, days=on_days(scene, days)), holds, "plain")
    scene = hours_for(scene, activity)
    if (against := obstacles(scene, activity)) is None:
        return None
    if against:
        text = scene.say("suits.no", activity=name, reasons=scene.voice.listing(against[:2], "also"))
    else:
        # "Good for a picnic: drizzle" would contradict itself, where the drizzle is only just possible.
        sky = scene.say("suits.mostly_dry") if scene.summary.condition in RAINY else atmosphere.sky(scene)
        text = scene.say("suits.yes", activity=name, reasons=scene.voice.clauses(sky, degrees(scene)))
    return Finding(text, bool(against) == asks_if_bad, "plain")


def hours_for(scene: Scene, activity: str) -> Scene:
    """Stars are judged by a day's night, not its noon."""
    if activity != "stars" or scene.period.kind != "day":
        return scene
    day, zone = scene.period.start.date(), scene.now.tzinfo
    night = scene.over(Period(at(day, 21, zone), at(day, 26, zone), "part", scene.period.valid_until))
    return night if night.summary.basis == "forecast" else scene
