"""Answering what was asked for one scene, and putting the yes or no in front."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from edge_agent.weather.answers import advice, atmosphere, caveats, overview, precipitation, sun, temperature
from edge_agent.weather.answers.asked import SUN, UNAVAILABLE, WARMTH, Asked
from edge_agent.weather.answers.scene import Finding, Scene
from edge_agent.weather.answers.voice import Voice

Topic = Callable[[Scene, Asked], Finding | None]
"""Returns None if the data lacks the figure that it needs."""

TOPICS: dict[str, Topic] = {
    "general": overview.general,
    "temperature": temperature.temperature,
    "high": temperature.high,
    "low": temperature.low,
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
    "watering": advice.watering,
    **dict.fromkeys((*advice.NEEDS, "bad"), advice.suits),
}
# One wet or frosty hour settles these, however little of the period is known.
_SETTLED_BY_ONE_HOUR = frozenset(
    {"rain", "umbrella", "snow", "sleet", "storm", "fog", "frost", "hot", "warm", "wind"}
)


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
    answers = [(topic, _answer(scene, replace(asked, topics=(topic,)))) for topic in topics]
    findings = [found or Finding(_lacking(scene, topic)) for topic, found in answers]
    if not any(found for _, found in answers):
        return findings[0], False
    found = merge(findings, scene.voice, any_is_enough=asked.either)
    if caveats.is_cut_short(scene) and not (
        found.holds and asked.topic in _SETTLED_BY_ONE_HOUR and not asked.limit
    ):
        found = Finding(found.text)
    return found, True


def _answer(scene: Scene, asked: Asked) -> Finding | None:
    if asked.limit:
        return temperature.threshold(scene, asked)
    if scene.spans_days and asked.trend and asked.topic in ("general", "temperature"):
        return overview.trend(scene, asked)
    if asked.form == "open" and asked.topic in ("nice", "bad"):
        return overview.general(scene, asked)
    return TOPICS[asked.topic](scene, asked)


def _lacking(scene: Scene, topic: str) -> str:
    key = f"measure.{'air' if topic == 'smog' else topic}"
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
    text = voice.sentences(list(dict.fromkeys(found.text for found in findings)))
    # The first letter is left as it was, since a yes or no may come before it.
    return Finding(findings[0].text[0] + text[1:], holds, "plain" if len(verdicts) == 1 else "mixed")


def with_verdict(found: Finding, asked: Asked, voice: Voice) -> tuple[str, bool | None]:
    if asked.form != "yes_no" or found.holds is None:
        return found.text, None
    verdict = found.holds != asked.negated
    table = "yes" if verdict else "no"
    lead = "mixed" if found.lead == "mixed" else "negated" if asked.negated else found.lead or asked.topic
    key = f"{table}.{lead}" if voice.knows(f"{table}.{lead}") else f"{table}.plain"
    return voice.say(key, text=found.text), verdict
