"""From a query and its scenes to the text and the verdict."""

from collections.abc import Sequence
from dataclasses import replace

from edge_agent.language.times import day_period
from edge_agent.language.times.period import DAY
from edge_agent.weather.answers import caveats, choices, overview, verdicts, windows
from edge_agent.weather.answers.criteria import WeatherCriterion, of_threshold
from edge_agent.weather.answers.engine import Quantifier, settle
from edge_agent.weather.answers.facts import COMPASS, bearing
from edge_agent.weather.answers.hazards import hazards
from edge_agent.weather.answers.inquiry import WeatherInquiry
from edge_agent.weather.answers.limits import Limit
from edge_agent.weather.answers.meaning import TIMINGS
from edge_agent.weather.answers.scene import Finding, Scene
from edge_agent.weather.answers.sun import sun
from edge_agent.weather.answers.thresholds import Length, Threshold
from edge_agent.weather.answers.voice import Voice
from edge_agent.weather.query import SUN, Query

_MAX_TOLD = 3
"""Of more places and periods than this, only those that decide the verdict are told."""
_A_GAP = Length(2, in_days=False)


def find_all(
    scenes: Sequence[Scene], query: Query, criteria: Sequence[WeatherCriterion], length: Length | None
) -> tuple[Finding, bool]:
    """What was found, and whether any of it is an answer and not an excuse."""
    if query.ask == "which":  # "Which morning this week?" is a choice within the week.
        several = next((scene for scene in scenes if scene.period.kind == "days"), scenes[0])
        scenes = [scene for scene in scenes if not _narrows(scene, several)]
    if criteria and len(scenes) > 1 and query.ask in ("which", "compare"):
        if compared := choices.compare([WeatherInquiry(scene, criteria[0], query) for scene in scenes]):
            return compared if query.ask == "compare" else compared._replace(holds=None), True
        query = query._replace(ask="amount")  # With nothing to compare, the figures are given.

    asked: Sequence[WeatherCriterion | None] = criteria or (None,)
    pairs = [(scene, criterion) for scene in scenes for criterion in asked]
    found = [_find(scene, query, criterion, length) for scene, criterion in pairs]
    holds = settle([one.holds if one else None for one in found], _quantifier(scenes, query, criteria))
    # What decides the answer comes straight after the yes or no, and a town is named once.
    order = sorted(
        zip(pairs, found, strict=True), key=lambda one: holds not in (None, one[1] and one[1].holds)
    )
    if holds is not None and len(order) > _MAX_TOLD:
        order = [(pair, finding) for pair, finding in order if finding and finding.holds == holds]
    texts, named = [], None
    for (scene, criterion), finding in order:
        if finding and scene.place == named:
            finding = _find(replace(scene, names_place=False), query, criterion, length)
        texts.append(finding.text if finding else _excuse(scene, query))
        named = scene.place
    focus = order[0][1].focus if order[0][1] else None
    return Finding(scenes[0].voice.passage(*dict.fromkeys(texts)), holds, focus), any(found)


def with_verdict(finding: Finding, query: Query, voice: Voice) -> tuple[str, bool | None]:
    """The verdict answers the question as it was put, and the opening word is the verdict's."""
    if finding.holds is None or query.has("unsure") or query.ask not in ("whether", "compare"):
        return finding.text, None
    verdict = finding.holds != query.negated
    opening = "negated" if query.negated else "sure" if verdict and _is_sure(finding, query) else "plain"
    return voice.say(f"{'yes' if verdict else 'no'}.{opening}", text=finding.text), verdict


def _find(
    scene: Scene, query: Query, criterion: WeatherCriterion | None, length: Length | None
) -> Finding | None:
    if query.subject in SUN:
        return sun(scene, query)
    if query.subject == "other" or scene.summary.basis == "none":
        return None
    if scene.summary.basis == "normals":
        return overview.typical(scene)
    if query.has("hourly"):
        return overview.hour_by_hour(scene)
    if criterion is None:
        return overview.wear(scene) if query.subject == "wear" else overview.general(scene)
    inquiry = WeatherInquiry(
        scene, _as_a_ceiling(scene, query, _as_a_change(scene, query, criterion)), query, length
    )
    finding = _ask(inquiry)
    is_unproved = finding and finding.holds == criterion.unless and not (length or inquiry.is_a_job)
    return (
        finding._replace(holds=None) if finding and is_unproved and caveats.is_cut_short(scene) else finding
    )


def _as_a_change(scene: Scene, query: Query, criterion: WeatherCriterion) -> WeatherCriterion:
    """ "When will it get warmer?" is about today's high, and not about a hot day."""
    is_search = query.ask == "when" or (query.ask == "whether" and scene.spell.spans_days)
    if not (is_search and query.has("change") and query.subject in ("hot", "cold") and not query.threshold):
        return criterion
    if (high := scene.over(day_period(scene.now)).spell.given("temp_max_c")) is None:
        return criterion
    if query.subject == "hot":
        return of_threshold(Threshold("high", round(high + overview.NOTABLE_CHANGE_C), "above", None))
    return of_threshold(Threshold("high", round(high - overview.NOTABLE_CHANGE_C), "below", None))


def _as_a_ceiling(scene: Scene, query: Query, criterion: WeatherCriterion) -> WeatherCriterion:
    """A day that is "under 30" is so at its warmest. A night is "under 5" if it gets that cold."""
    threshold = criterion.threshold
    if not (threshold and threshold.bound == "below" and query.ask == "whether" and query.has("ceiling")):
        return criterion
    is_of_cold = query.subject in ("cold", "frost") or threshold.value <= 0 or scene.period.kind != "day"
    if threshold.what not in ("temperature", "wind", "gust") or (
        threshold.what == "temperature" and is_of_cold
    ):
        return criterion
    return of_threshold(threshold._replace(bound="always_below"))


def _ask(inquiry: WeatherInquiry) -> Finding | None:
    query, criterion, scene = inquiry.query, inquiry.criterion, inquiry.scene
    if criterion.name == "hazards" and query.ask != "which":
        return hazards(scene, inquiry.spell)
    if query.ask in ("which", "compare") and inquiry.spell.length_h > 1 and not inquiry.length:
        return choices.pick(inquiry)
    if not criterion.limits:
        is_peak = query.ask in TIMINGS and inquiry.spell.length_h > 1
        return (choices.pick(inquiry) if is_peak else None) or _temperature(inquiry)
    is_gap = criterion.name == "dry" and query.has("gap") and query.ask == "whether" and not query.negated
    if length := inquiry.length or (_A_GAP if is_gap and inquiry.spell.length_h > _A_GAP.steps else None):
        return windows.stretch(inquiry, length)
    if query.ask in TIMINGS and (finding := windows.timing(inquiry)):
        return finding
    if criterion.name == "wind" and query.has("direction", *COMPASS):
        return _direction(inquiry)
    return _judged(inquiry)


def _judged(inquiry: WeatherInquiry) -> Finding | None:
    """A yes or no where one was asked for or says more than the figures, and the data bears it out."""
    query, criterion, scene = inquiry.query, inquiry.criterion, inquiry.scene
    is_told = criterion.activity or criterion.threshold or criterion.name in ("nice", "bad", "hail")
    is_told = is_told or (query.ask == "chance" and criterion.name != "rain")
    if criterion.name in ("snow", "storm", "fog", "ice"):  # "No snow" says more than the sky does.
        is_told = is_told or criterion.holds(inquiry.spell) is False
    if query.ask != "whether" and not is_told:
        return verdicts.figures(inquiry)
    if (finding := verdicts.whether(inquiry)) is None:
        shown = overview.general(scene) if criterion.activity else verdicts.figures(inquiry)
        return shown and Finding(scene.voice.passage(shown.text, scene.voice.say("note.unjudged")))
    if query.has("on_water") and criterion.name in ("ice", "frost"):
        return Finding(scene.voice.passage(finding.text, scene.voice.say("note.on_water")))
    if criterion.name == "ice" and not finding.holds and Limit("temperature", below=0).is_met(inquiry.spell):
        return Finding(scene.voice.passage(finding.text, scene.voice.say("note.dry_frost")))
    if criterion.name == "hail" and finding.holds:
        return finding._replace(holds=None)  # No provider says that hail will fall.
    return finding


def _temperature(inquiry: WeatherInquiry) -> Finding | None:
    finding = verdicts.figures(inquiry)
    present = overview.at_present(inquiry.scene) if inquiry.query.subject == "temperature" else None
    return finding and finding._replace(text=inquiry.voice.passage(finding.text, present))


def _direction(inquiry: WeatherInquiry) -> Finding | None:
    finding, point = verdicts.figures(inquiry), bearing(inquiry.spell)
    if finding is None or point is None:
        return finding and Finding(inquiry.voice.passage(finding.text, inquiry.voice.say("say.no_direction")))
    return finding._replace(holds=inquiry.query.has(point) if inquiry.query.has(*COMPASS) else None)


def _narrows(scene: Scene, first: Scene) -> bool:
    """Whether it only says which part of several days is meant."""
    inner, outer = scene.period, first.period
    is_near = inner.start < outer.end and outer.start - DAY * (inner.kind == "part") < inner.end
    is_near &= inner.kind in ("part", "days")
    return scene is not first and scene.place == first.place and outer.kind == "days" and is_near


def _excuse(scene: Scene, query: Query) -> str:
    if query.subject == "other":
        return scene.say("gap.other")
    return caveats.no_data(scene) if scene.summary.basis == "none" else scene.say("gap.figures")


def _quantifier(scenes: Sequence[Scene], query: Query, criteria: Sequence[WeatherCriterion]) -> Quantifier:
    """Rain on either of two days is rain, but dry must hold for both."""
    if query.has("either"):
        return "any"
    is_one_place = all(scene.place == scenes[0].place for scene in scenes)
    is_trouble = bool(criteria) and not any(criterion.unless for criterion in criteria)
    return "any" if is_trouble and is_one_place and not query.has("both", "throughout") else "all"


def _is_sure(finding: Finding, query: Query) -> bool:
    if query.activity != "umbrella" or (spell := finding.focus) is None:
        return False
    chance, amount = spell.given("precip_chance_pct"), spell.given("precip_mm")
    return (chance or 0) > spell.site.options.rain_sure_pct or (amount or 0) >= 10
