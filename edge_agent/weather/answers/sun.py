"""Sunrise and sunset. They are computed, so they need no forecast."""

from datetime import date, datetime, timedelta

from edge_agent.language.times import day_period
from edge_agent.weather.answers.asked import Asked
from edge_agent.weather.answers.scene import Finding, Scene
from edge_agent.weather.places import Place


def sun_event(place: Place, day: date, event: str) -> datetime | None:
    """The local time of `sunrise` or `sunset`; None if there is none that day."""
    from astral import Observer, sun

    try:
        moment: datetime = getattr(sun, event)(Observer(place.lat, place.lon), day, place.timezone)
    except ValueError:
        return None
    return (moment + timedelta(seconds=30)).replace(second=0, microsecond=0)


def sun_times(scene: Scene, asked: Asked) -> Finding:
    day = max(scene.period.start, min(scene.now, scene.period.end - timedelta(seconds=1))).date()
    if not scene.spans_days:
        day = scene.period.start.date()
    is_overnight = scene.period.kind == "part" and scene.period.start.hour >= 17
    day += timedelta(days=is_overnight and asked.topics == ("sunrise",))
    moment = scene.period.start if scene.is_moment else scene.now
    is_one_moment = scene.is_moment or (scene.period.kind == "day" and day == scene.now.date())
    scene = scene.over(day_period(scene.now, (day - scene.now.date()).days))
    asks_if = asked.detail in ("dark", "light") and asked.form == "yes_no" and is_one_moment
    events = ("sunrise", "sunset") if asks_if or "daylight" in asked.topics else asked.topics
    moments = {event: sun_event(scene.place, day, event) for event in events}
    times = {event: moment for event, moment in moments.items() if moment}
    if len(times) < len(events):
        return Finding(scene.say("sun.up" if _is_up_at_noon(scene.place, day) else "sun.down"))
    clocks = {event: scene.voice.clock(moment) for event, moment in times.items()}
    if asks_if:
        is_up = times["sunrise"] <= moment and not times["sunrise"] < times["sunset"] <= moment
        text = scene.say("sun.is_up" if is_up else "sun.is_down", clock=scene.voice.clock(moment), **clocks)
        return Finding(text, is_up == (asked.detail == "light"))
    if len(times) == 1:
        return Finding(scene.say(f"sun.{events[0]}", **clocks))
    hours, minutes = divmod((times["sunset"] - times["sunrise"]).seconds // 60, 60)
    return Finding(scene.say("sun.both", hours=hours, minutes=minutes, **clocks))


def _is_up_at_noon(place: Place, day: date) -> bool:
    from astral import Observer, sun

    observer = Observer(place.lat, place.lon)
    return sun.elevation(observer, sun.noon(observer, day)) > 0
