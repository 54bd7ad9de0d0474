"""What an answer rests on, and why there is none."""

from datetime import timedelta

from edge_agent.language.times.period import HOUR
from edge_agent.weather.answers.scene import Scene
from edge_agent.weather.places import Found

OLD_AFTER = timedelta(hours=12)
HALF_A_DAY = timedelta(hours=12)  # Data that ends at two in the morning does not reach that day.
LONGEST_FORECAST = timedelta(days=16)


def about_place(scene: Scene, found: Found, text: str | None) -> str:
    if found.via in ("region", "country"):
        return scene.say("note.area", area=found.asked_name(scene.voice.language) or text)
    return scene.say("note.typo", text=text) if found.via == "typo" else ""


def age_of(scene: Scene) -> timedelta | None:
    """None if unknown, as when the clock is earlier than the data."""
    fetched_at = scene.summary.fetched_at
    return scene.now - fetched_at if fetched_at and fetched_at <= scene.now else None


def is_cut_short(scene: Scene) -> bool:
    """Whether a good part of the period lies beyond the figures, and could change the verdict."""
    end, period = scene.summary.covered_end, scene.period
    return scene.summary.partial and end is not None and period.end - end > (period.end - period.start) / 3


def about_data(scene: Scene, *, names_place: bool, is_named: bool, looks_ahead: bool) -> list[str]:
    """`is_named`: the user chose the period. `looks_ahead`: the hours that have gone do not matter."""
    whose = scene.say("note.whose") if names_place else ""
    summary, notes = scene.summary, []
    if summary.sample:
        notes.append(scene.say("note.sample"))
    if summary.basis == "sensor":
        notes += [scene.say("note.sensor"), _outlook(scene)]
    elif summary.basis == "forecast":
        age = age_of(scene)
        if scene.spell.is_past and not summary.archive:
            notes.append(scene.say("note.was_forecast"))
        elif age and age >= OLD_AFTER and not (summary.archive or summary.sample):
            notes.append(scene.say("note.old", age=scene.voice.age(age), whose=whose))
        notes.append(
            _cover(scene, whose, looks_ahead=looks_ahead) if is_named or not scene.spell.spans_days else ""
        )
    if summary.clock_suspect and summary.gap != "clock":
        notes.append(scene.say("note.clock", date=f"{scene.now:%Y-%m-%d}"))
    return notes


def _cover(scene: Scene, whose: str, *, looks_ahead: bool) -> str:
    summary, period = scene.summary, scene.period
    if not summary.partial or summary.covered_start is None or summary.covered_end is None:
        return ""
    start, end = (
        moment.astimezone(scene.now.tzinfo) for moment in (summary.covered_start, summary.covered_end)
    )
    if end < period.end:
        last = (
            scene.day_name((end - HALF_A_DAY).date())
            if scene.spell.spans_days
            else scene.moment(end, period.start.date())
        )
        return scene.say("note.until", end=last, whose=whose)
    if start > period.start:
        first = (
            scene.day_name(start.date())
            if scene.spell.spans_days
            else scene.moment(start, period.start.date())
        )
        is_obvious = start <= scene.now + HOUR and (
            looks_ahead or scene.spell.spans_days or summary.coverage >= 0.7
        )
        return "" if is_obvious else scene.say("note.since", start=first, whose=whose)
    return scene.say("note.holes", whose=whose)


def _outlook(scene: Scene) -> str:
    reading = scene.station.reading(scene.context.now)
    if reading is None or reading.outlook is None:
        return ""
    return scene.say(
        "note.outlook", trend=scene.say(f"trend.{reading.outlook.trend}"), percent=reading.outlook.rain_pct
    )


def no_data(scene: Scene) -> str:
    """The reason and the remedy, without a figure."""
    summary = scene.summary
    gap: str = summary.gap or "hole"
    last = ""
    if gap == "past_horizon" and summary.data_end:
        last = scene.day_name((summary.data_end - HALF_A_DAY).astimezone(scene.now.tzinfo).date())
        gap = "expired" if summary.data_end <= scene.now else gap
    if scene.period.start - scene.now > LONGEST_FORECAST and gap != "clock":
        gap = "too_far"
    text = scene.say(f"gap.{gap}", end=last, date=f"{scene.now:%Y-%m-%d}")
    return scene.voice.passage(text, _outlook(scene) if _is_soon_at_home(scene) else None)


def _is_soon_at_home(scene: Scene) -> bool:
    station = scene.station
    is_soon = scene.period.start < scene.now + timedelta(hours=6) and not scene.spell.is_past
    return (
        bool(station.options.sensor)
        and is_soon
        and (home := station.home()) is not None
        and home.key == scene.place.key
    )
