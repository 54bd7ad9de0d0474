"""Answering what was asked for one scene, and putting the yes or no in front."""

from collections.abc import Callable, Sequence

from edge_agent.weather.answers import (
    advice,
    atmosphere,
    caveats,
    garden,
    overview,
    precipitation,
    sun,
    temperature,
)
from edge_agent.weather.answers.asked import Asked
from edge_agent.weather.answers.scene import Finding, Scene
from edge_agent.weather.answers.thresholds import threshold
from edge_agent.weather.answers.topics import SUN, UNAVAILABLE, WARMTH
from edge_agent.weather.answers.voice import Voice

Topic = Callable[[Scene, Asked], Finding | None]
"""Returns None if the data lacks the figure that it needs."""

TOPICS: dict[str, Topic] = {
    "general": overview.general,
    "temperature": temperature.temperature,
    "high": temperature.high,
    "low": temperature.low,
    "swing": temperature.swing,
    "feels": temperature.feels,
    **dict.fromkeys(WARMTH, temperature.warmth),
    "rain": precipitation.rain,
    "dry": precipitation.dry,
    "umbrella": precipitation.umbrella,
    "snow": precipitation.snow,
    "sleet": precipitation.sleet,
    "storm": precipitation.storm,
    "hail": precipitation.hail,
    "fog": precipitation.fog,
    **dict.fromkeys(("sunny", "cloudy"), atmosphere.sunshine),
    **dict.fromkeys(("wind", "calm"), atmosphere.wind),
    **dict.fromkeys(("humidity", "arid"), atmosphere.humidity),
    **dict.fromkeys(("air", "smog"), atmosphere.air),
    "uv": atmosphere.uv,
    "pressure": atmosphere.pressure,
    "sunglasses": atmosphere.sunglasses,
    "wear": advice.wear,
    **dict.fromkeys(("coat", "jacket", "gloves", "shorts"), advice.garment),
    "chills": advice.chills,
    "watering": garden.watering,
    **dict.fromkeys(("cover", "uncovered"), garden.cover),
    "vents": garden.vents,
    "shade": garden.shade,
    "heating": garden.heating,
    "cooling": garden.cooling,
    "ice": garden.ice,
    **dict.fromkeys((*advice.NEEDS, "bad"), advice.suits),
}


def find(scene: Scene, asked: Asked) -> tuple[Finding, bool]:
    """What there is to say, and whether the data could answer the question."""
    if asked.topic in SUN:
        return sun.sun_times(scene, asked), True
    basis = scene.summary.basis
    if asked.topic in UNAVAILABLE:
        return Finding(scene.say(f"unavailable.{asked.topic}")), False
    if basis == "none":
        return Finding(caveats.no_data(scene)), False
    if basis == "normals":
        found = overview.typical(scene)
        return (found, True) if found else (Finding(caveats.no_data(scene)), False)
    topics = (asked.topic,) if asked.limit or not asked.topics else asked.topics
    answers = [(topic, _answer(scene, asked._replace(topics=(topic,)))) for topic in topics]
    lacks_gusts = asked.limit and asked.detail == "gusts"
    findings = [
        found or Finding(_lacking(scene, "gust" if lacks_gusts else topic)) for topic, found in answers
    ]
    if not any(found for _, found in answers):
        return findings[0], False
    found = merge(findings, scene.voice, any_is_enough=asked.either)
    if caveats.is_cut_short(scene) and not (
        found.holds and asked.topic in caveats.SETTLED_BY_ONE_HOUR and not asked.limit
    ):
        found = Finding(found.text)
    return found, True


def _answer(scene: Scene, asked: Asked) -> Finding | None:
    if (asked.detail or asked.topic == "calm") and (found := _in_detail(scene, asked)):
        return found
    if asked.limit:
        return threshold(scene, asked)
    if scene.spans_days and asked.trend and asked.topic in ("general", "temperature"):
        return overview.trend(scene, asked)
    if asked.form == "open" and asked.topic in ("nice", "bad"):
        return overview.general(scene, asked)
    found = TOPICS[asked.topic](scene, asked)
    if found and found.holds and asked.every_day and scene.spans_days and not asked.negated:
        days = (TOPICS[asked.topic](day, asked) for day in scene.days)
        if any(day and day.holds is False for day in days):
            return Finding(scene.say("join.not_every_day", text=found.text), False, "comparison")
    return found


def _in_detail(scene: Scene, asked: Asked) -> Finding | None:
    """None where the topic's plain answer has to do."""
    from edge_agent.weather.answers import hourly

    if asked.topic == "calm" and asked.form == "when":
        return hourly.wind_eases(scene)
    if scene.spans_days:
        return _count_days(scene, asked) if asked.detail == "days" else None
    if asked.detail not in ("hourly", "hours"):
        return None
    if found := (hourly.hour_by_hour if asked.detail == "hourly" else hourly.hours_of_sun)(scene):
        return found
    whole = TOPICS[asked.topic](scene, asked)
    return whole and Finding(scene.voice.passage(scene.say("note.no_hours"), whole.text))


def _count_days(scene: Scene, asked: Asked) -> Finding | None:
    plain = asked._replace(detail=None, form="yes_no")
    if (whole := _answer(scene, plain)) is None or whole.holds is None:
        return None
    verdicts = [found.holds for day in scene.days if (found := _answer(day, plain))]
    count = verdicts.count(not asked.negated)
    tally = scene.say("join.count" if count else "join.count_none", count=count, total=len(verdicts))
    return Finding(scene.voice.passage(tally, whole.text))


def _lacking(scene: Scene, topic: str) -> str:
    key = f"measure.{topic}"
    return (
        scene.say("gap.figure", measure=scene.say(key))
        if scene.voice.knows(key)
        else scene.say("gap.figures")
    )


def merge(findings: Sequence[Finding], voice: Voice, *, any_is_enough: bool) -> Finding:
    if len(findings) == 1:
        return findings[0]
    verdicts = {found.holds for found in findings}
    holds = any_is_enough if any_is_enough in verdicts else None if None in verdicts else not any_is_enough
    text = voice.passage(*dict.fromkeys(found.text for found in findings))
    return Finding(text, holds, "plain" if findings[0].holds == holds and len(verdicts) == 1 else "mixed")


def with_verdict(found: Finding, asked: Asked, voice: Voice) -> tuple[str, bool | None]:
    if asked.form != "yes_no" or found.holds is None:
        return found.text, None
    verdict = found.holds != asked.negated
    table, lead = "yes" if verdict else "no", found.lead or asked.topic
    if asked.negated and lead != "mixed":
        lead = "negated" if asked.seeks_assent else "plain"
    key = f"{table}.{lead}"
    return voice.say(key if voice.knows(key) else f"{table}.plain", text=found.text), verdict
