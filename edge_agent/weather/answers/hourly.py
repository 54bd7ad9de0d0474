"""Answers that go through a period hour by hour."""

from datetime import timedelta
from itertools import dropwhile

from edge_agent.language.times.period import HOUR
from edge_agent.weather.answers.atmosphere import is_windy
from edge_agent.weather.answers.overview import in_brief
from edge_agent.weather.answers.scene import Finding, Scene
from edge_agent.weather.answers.sun import sun_event

MAX_LINES = 8
_CLOUD_PCT = {"clear": 0, "mostly_clear": 25, "partly_cloudy": 60}


def hour_by_hour(scene: Scene) -> Finding | None:
    ahead = scene.still_ahead()
    is_short = ahead.period.end - ahead.period.start <= MAX_LINES * HOUR
    lines = [
        part.say("general.day", day=part.voice.clock(part.period.start), facts=in_brief(part))
        for part in ahead.parts(HOUR if is_short else 3 * HOUR)
    ]
    return Finding(scene.say("general.days", days=scene.voice.sentences(lines))) if lines else None


def hours_of_sun(scene: Scene) -> Finding | None:
    """No provider's figure is stored, so it is judged from the sky in each hour of daylight."""
    rise, fall = (sun_event(scene.place, scene.period.start.date(), one) for one in ("sunrise", "sunset"))
    if not (rise and fall) or scene.summary.partial:
        return None
    hours = [hour for hour in scene.parts() if rise <= hour.period.start + timedelta(minutes=30) < fall]
    clouds = [_cloud_pct(hour) for hour in hours]
    if not clouds or None in clouds:
        return None
    sunny = round(sum(1 - (cloud or 0) / 100 for cloud in clouds))
    return Finding(scene.say("sky.hours" if sunny else "sky.no_hours", sunny=sunny, total=len(hours)))


def _cloud_pct(hour: Scene) -> int | None:
    cloud, condition = hour.summary.cloud_pct, hour.summary.condition
    return _CLOUD_PCT.get(condition, 100) if cloud is None and condition else cloud


def wind_eases(scene: Scene) -> Finding | None:
    hours = scene.still_ahead().parts()
    if scene.spans_days and hours and is_windy(hours[0]) is False:
        speed = scene.voice.speed(hours[0].summary.wind_kmh or 0)
        return Finding(scene.say("wind.light_already", speed=speed))
    windy_on = dropwhile(lambda hour: not is_windy(hour), hours)
    if (calm := next((hour for hour in windy_on if is_windy(hour) is False), None)) is None:
        return None
    speed = scene.voice.speed(calm.summary.wind_kmh or 0)
    return Finding(scene.say("wind.eases", time=scene.dated(calm.period.start), speed=speed))
