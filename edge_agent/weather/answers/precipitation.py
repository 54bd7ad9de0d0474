"""Rain, snow and storms: whether, how much and when."""

import re
from datetime import date, datetime, timedelta

from edge_agent.weather.answers.asked import Asked
from edge_agent.weather.answers.scene import Finding, Scene
from edge_agent.weather.conditions import RAINY, SNOWY, STORMY, WET

SOAKING_MM = 10.0
# China's grades of 大雨, for half a day and for a whole one; 暴雨 is twice as much.
HEAVY_FROM_MM = (15, 25)
MAX_NAMED_DAYS = 4
RESUMES_WITHIN = timedelta(hours=12)
_DRY_DAYS = r"(?i)(?:which|what) day|dry (?:day|spell)|哪.?天"


def is_wet(scene: Scene) -> bool | None:
    summary, options = scene.summary, scene.options
    if summary.precip_chance_pct is not None and not (scene.is_past and summary.archive):
        return summary.precip_chance_pct > options.rain_chance_pct
    if summary.precip_mm is not None:
        return summary.precip_mm >= options.rain_mm
    return not WET.isdisjoint(summary.conditions) if summary.conditions else None


def is_snowy(scene: Scene) -> bool | None:
    summary = scene.summary
    if summary.snow_cm or not SNOWY.isdisjoint(summary.conditions):
        return True
    is_ruled_out = summary.precip_mm == 0 or (summary.temp_min_c is not None and summary.temp_min_c > 4)
    return False if summary.snow_cm is not None or summary.conditions or is_ruled_out else None


def what_falls(scene: Scene) -> str:
    kind = "rain" if not is_snowy(scene) else "snow" if RAINY.isdisjoint(scene.summary.conditions) else "both"
    return scene.say(f"falls.{kind}")


def _measured(scene: Scene) -> str:
    """What an amount is of. Two millimetres of melted snow are about two centimetres on the ground."""
    return scene.say("falls.melted", falls=what_falls(scene)) if is_snowy(scene) else what_falls(scene)


def prospect(scene: Scene) -> str | None:
    """As much as is known of "a 94% chance of rain (25 mm)"."""
    chance, mm = scene.summary.precip_chance_pct, scene.summary.precip_mm
    amount = scene.voice.depth(mm or 0)
    figures = {"falls": what_falls(scene), "amount": amount, "chance": chance}
    if chance:
        article = "an" if chance in (8, 11, 18) or 80 <= chance <= 89 else "a"
        return scene.say("rain.chance_and_amount" if mm else "rain.chance", a=article, **figures)
    if mm:
        return scene.say("rain.amount", **figures | {"falls": _measured(scene)})
    return scene.say("rain.some", **figures) if is_wet(scene) else None


def rain(scene: Scene, asked: Asked) -> Finding | None:
    if (wet := is_wet(scene)) is None:
        return None
    if (asked.form == "when" or asked.stops) and (timed := _timing(scene, asked)):
        return timed
    chance, mm, falls = scene.summary.precip_chance_pct, scene.summary.precip_mm, what_falls(scene)
    if mm and (asked.form == "amount" or not chance):
        text = scene.say(
            "rain.total" if wet or chance else "rain.trace",
            amount=scene.voice.depth(mm),
            falls=_measured(scene),
        )
        text = scene.voice.clauses(text, scene.say("snow.chance", chance=chance) if chance else None)
    elif wet:
        text = scene.say("rain.yes", prospect=prospect(scene))
    else:
        text = scene.say("rain.unlikely" if chance else "rain.none", chance=chance, falls=falls)
    lead = "as_snow" if wet and falls == scene.say("falls.snow") else None
    text = scene.voice.clauses(text, wet_times(scene) if wet else None)
    if wet and not lead and (narrowed := _narrowed(scene, asked, text)):
        return narrowed
    return Finding(text, None if asked.stops else wet, lead)


def _narrowed(scene: Scene, asked: Asked, text: str) -> Finding | None:
    """Given that it rains, whether it is as heavy or as long as was asked."""
    if asked.detail in ("heavy", "torrential"):
        grade = 1 + (asked.detail == "torrential")
        holds = any(_is_heavy(day, grade) for day in (scene.days if scene.spans_days else [scene]))
    elif asked.detail == "throughout" and scene.summary.wet_spells and not asked.negated:
        holds = _is_wet_throughout(scene)
    else:
        return None
    key = f"extent.{asked.detail}_{'yes' if holds else 'no'}"
    return Finding(scene.say(key, text=text), holds, "plain")


def _is_heavy(scene: Scene, grade: int) -> bool:
    is_long = scene.period.end - scene.period.start > timedelta(hours=12)
    is_named = grade == 1 and not {"heavy_rain", "severe_storm"}.isdisjoint(scene.summary.conditions)
    return is_named or (scene.summary.precip_mm or 0) >= grade * HEAVY_FROM_MM[is_long]


def _is_wet_throughout(scene: Scene) -> bool:
    wet_time = sum((end - start for start, end in scene.summary.wet_spells or ()), timedelta())
    return wet_time >= 0.8 * (scene.period.end - scene.period.start)


def dry(scene: Scene, asked: Asked) -> Finding | None:
    if scene.spans_days and re.search(_DRY_DAYS, scene.context.question) and (days := _dry_days(scene)):
        return days
    found = rain(scene, Asked(form=asked.form, stops=asked.form == "when"))
    return found and Finding(found.text, not is_wet(scene))


def _dry_days(scene: Scene) -> Finding | None:
    wet, dry = ([day for day in scene.days if is_wet(day) is state] for state in (True, False))
    if not dry:
        return None
    holds = None if "in a row" in scene.context.question else True
    if not wet:
        return Finding(scene.say("rain.none"), holds)
    key, days = ("rain.dry_days", dry) if len(dry) <= len(wet) else ("rain.dry_except", wet)
    return Finding(scene.say(key, days=on_days(scene, days)), holds)


def umbrella(scene: Scene, asked: Asked) -> Finding | None:
    if (found := rain(scene, Asked())) is None:
        return None
    chance, mm = scene.summary.precip_chance_pct, scene.summary.precip_mm
    is_sure = chance > scene.options.rain_sure_pct if chance is not None else (mm or 0) >= SOAKING_MM
    advice = "no" if not found.holds else "sure" if is_sure else "yes"
    gear = scene.say("umbrella.gear" if asked.detail == "gear" else "umbrella.itself")
    return Finding(scene.say(f"umbrella.{advice}", gear=gear, reason=found.text), found.holds, "advice")


def wet_times(scene: Scene) -> str | None:
    """The days or hours in which it falls."""
    if scene.spans_days:
        return _days_with(scene, "rain", [day for day in scene.days if is_wet(day)])
    spells = scene.summary.wet_spells
    if scene.is_moment or not spells:
        return None
    end = spells[-1][1]
    if end <= scene.now < scene.period.end:
        return scene.say("rain.over", end=scene.moment(end))
    if _is_wet_throughout(scene):
        return scene.say("rain.throughout")
    ahead = [spell for spell in spells if scene.is_past or spell[1] > scene.now]
    key = "rain.between" if len(ahead) == 1 else "rain.at_times"
    finish = scene.say("rain.midnight") if end.astimezone(scene.now.tzinfo).hour == 0 else scene.moment(end)
    hours = scene.say(key, start=scene.moment(ahead[0][0]), end=finish)
    return hours if len(ahead) == len(spells) else scene.say("rain.again", hours=hours)


def on_days(scene: Scene, days: list[Scene]) -> str | None:
    if not days:
        return None
    if len(days) > MAX_NAMED_DAYS:
        key = "rain.all_days" if len(days) == len(scene.days) else "rain.many_days"
        return scene.say(key, count=len(days), total=len(scene.days))
    names = [days[0].on_day(), *(day.day_name() for day in days[1:])]
    return scene.voice.listing(names)


def _days_with(scene: Scene, topic: str, days: list[Scene]) -> str | None:
    named = on_days(scene, days)
    return named and scene.say("join.days_with", days=named, event=scene.say(f"noun.{topic}"))


def _timing(scene: Scene, asked: Asked) -> Finding | None:
    """The next spell, or the last one of a past period."""
    looks_back = scene.period.end <= scene.now + timedelta(
        days=1
    ) and scene.period.start < scene.now - timedelta(days=1)
    looks_back = looks_back or scene.is_past
    spells = [
        (start, end)
        for start, end in scene.summary.wet_spells or ()
        if (start < scene.now if looks_back else end > scene.now)
    ]
    if not spells:
        return None
    start, end = spells[-1] if looks_back else spells[0]
    runs_on = end >= (scene.summary.covered_end or scene.period.end)
    has_begun = start <= scene.now < end
    stage = "falling" if has_begun or (asked.stops and start <= scene.period.start) else "starts"
    key = f"timing.{'past' if end <= scene.now else stage}{'_on' if runs_on else ''}"
    is_brief = stage == "starts" and _local_day(scene, start) == _local_day(scene, end)
    finish = scene.voice.clock(end.astimezone(scene.now.tzinfo)) if is_brief else scene.dated(end)
    text = scene.say(key, falls=what_falls(scene), start=scene.dated(start), end=finish)
    is_dry_now = asked.stops and scene.period.start <= scene.now < start
    resumes = next((again for again, _ in spells if end < again <= end + RESUMES_WITHIN), None)
    text = scene.voice.passage(
        scene.say("timing.dry_now") if is_dry_now else None,
        text,
        scene.say("timing.more", start=scene.dated(resumes)) if resumes and not looks_back else None,
    )
    return Finding(text, not runs_on if asked.stops else True, "plain")


def _local_day(scene: Scene, moment: datetime) -> date:
    return moment.astimezone(scene.now.tzinfo).date()


def snow(scene: Scene, asked: Asked) -> Finding | None:
    if (snowy := is_snowy(scene)) is None:
        return None
    if not snowy:
        instead = prospect(scene) if is_wet(scene) else None
        return Finding(scene.say("snow.rain_instead" if instead else "snow.none", prospect=instead), False)
    wants_timing = (asked.form == "when" or asked.stops) and RAINY.isdisjoint(scene.summary.conditions)
    if wants_timing and (timed := _timing(scene, asked)):
        return timed
    cm = scene.summary.snow_cm
    text = scene.say("snow.amount", amount=scene.voice.depth(cm * 10, "cm")) if cm else scene.say("snow.some")
    if not cm and asked.form == "amount" and (mm := scene.summary.precip_mm):
        text = scene.say("rain.total", amount=scene.voice.depth(mm), falls=_measured(scene))
    if scene.spans_days:
        return Finding(
            scene.voice.clauses(
                text, _days_with(scene, "snow", [day for day in scene.days if is_snowy(day)])
            ),
            True,
        )
    chance = scene.summary.precip_chance_pct
    odds = scene.say("snow.chance", chance=chance) if chance else None
    return Finding(scene.voice.clauses(text, odds, wet_times(scene)), True)


def _occurs(scene: Scene, topic: str, classes: frozenset[str]) -> Finding | None:
    if not scene.summary.conditions:
        return None
    if classes.isdisjoint(scene.summary.conditions):
        return Finding(scene.say("event.no", event=scene.say(f"noun.{topic}")), False)
    days = (
        [day for day in scene.days if not classes.isdisjoint(day.summary.conditions)]
        if scene.spans_days
        else []
    )
    return Finding(
        scene.voice.clauses(
            scene.say("event.yes", event=scene.say(f"noun.{topic}")), _days_with(scene, topic, days)
        ),
        True,
    )


def storm(scene: Scene, asked: Asked) -> Finding | None:
    found = _occurs(scene, "storm", STORMY)
    if found and not found.holds and is_wet(scene):
        return Finding(scene.say("event.but", text=found.text, prospect=prospect(scene)), False)
    return found


def sleet(scene: Scene, asked: Asked) -> Finding | None:
    return _occurs(scene, "sleet", frozenset({"sleet", "freezing_rain"}))


def hail(scene: Scene, asked: Asked) -> Finding | None:
    """No provider forecasts hail by itself, so only the absence of thunderstorms settles it."""
    found = _occurs(scene, "hail", STORMY)
    return Finding(scene.say("event.hail")) if found and found.holds else found


def fog(scene: Scene, asked: Asked) -> Finding | None:
    found, km = _occurs(scene, "fog", frozenset({"fog"})), scene.summary.visibility_km
    if km is None:
        return found
    sight = scene.say("event.visibility", distance=scene.voice.distance(km))
    if found is None:
        found = Finding(scene.say("event.yes" if km < 1 else "event.no", event=scene.say("noun.fog")), km < 1)
    return Finding(scene.voice.clauses(found.text, sight), found.holds)
