"""Sunrise and sunset. They are computed, so they need no forecast."""

from datetime import timedelta

from edge_agent.language.times import day_period
from edge_agent.weather.answers.scene import Finding, Scene
from edge_agent.weather.answers.spell import is_sun_up_at_noon, sun_event
from edge_agent.weather.query import Query


def sun(scene: Scene, query: Query) -> Finding:
    """As a yes or no, `sunset` asks whether it is dark and the others whether it is light."""
    period, now = scene.period, scene.now
    day = max(period.start, min(now, period.end - timedelta(seconds=1))).date()
    day = day if period.kind == "days" else period.start.date()
    day += timedelta(period.kind == "part" and period.start.hour >= 17 and query.subject == "sunrise")
    moment = None
    if query.ask == "whether" and period.kind in ("hour", "now"):
        moment = period.start if period.kind == "hour" else now
    scene = scene.over(day_period(now, (day - now.date()).days))
    is_one = query.subject != "daylight" and not moment and not query.has("both")
    events = (str(query.subject),) if is_one else ("sunrise", "sunset")
    times = {event: at for event in events if (at := sun_event(scene.place, day, event))}
    if len(times) < len(events):
        return Finding(scene.say("sun.up" if is_sun_up_at_noon(scene.place, day) else "sun.down"))
    clocks = {event: scene.voice.clock(at) for event, at in times.items()}
    if is_one:
        return Finding(scene.say(f"sun.{events[0]}", None, **clocks))
    rise, fall = times["sunrise"], times["sunset"]
    if moment:
        is_up = rise <= moment and not rise < fall <= moment
        text = scene.say(
            "sun.is_up" if is_up else "sun.is_down", None, clock=scene.voice.clock(moment), **clocks
        )
        return Finding(text, is_up != (query.subject == "sunset"))
    hours, minutes = divmod((fall - rise).seconds // 60, 60)
    return Finding(scene.say("sun.both", None, hours=hours, minutes=minutes, **clocks))
