"""Answers to `which` and `compare`."""

from collections.abc import Sequence
from dataclasses import replace
from operator import sub

from edge_agent.weather.answers.engine import best_window, runs
from edge_agent.weather.answers.inquiry import WeatherInquiry, joined
from edge_agent.weather.answers.limits import TEMPERATURES
from edge_agent.weather.answers.scene import Finding
from edge_agent.weather.answers.spell import Spell

_ALIKE = {"high": 0.5, "low": 0.5, "wet": 0.05, "wind": 1, "cloud": 3, "humidity": 2}
"""Scores that are this close are the same to a person."""


def pick(inquiry: WeatherInquiry) -> Finding | None:
    """The day, or within one day the hours, with most of the criterion."""
    spell, scene, voice, criterion = inquiry.spell, inquiry.scene, inquiry.voice, inquiry.criterion
    by_day = len(spell.days) > 1 and (not spell.hours or (spell.spans_days and not inquiry.query.has("hour")))
    chosen = inquiry.best(_whole(spell.days)) if by_day else _best_hours(inquiry)
    if chosen is None:
        return None
    is_event = criterion.is_timed and not criterion.unless and criterion.rank in (None, "wet")
    if is_event and not criterion.holds(chosen) and not (criterion.rank and chosen.given("precip_mm")):
        return Finding(inquiry.statement(False))
    part = (inquiry.usable(chosen) or inquiry.part_of(chosen)) if by_day else chosen
    when = scene.on_days([chosen]) if by_day else _clock_range(inquiry, chosen)
    text = inquiry.because(scene.say("say.pick", most=inquiry.degree("most"), choice=when), part)
    if not criterion.unless or criterion.threshold:
        return Finding(text, focus=chosen)
    if not (inquiry.holds(chosen) if by_day else criterion.holds(chosen)):
        return Finding(voice.passage(text, voice.say("say.even_so")), focus=chosen)
    others = [day for day in _whole(spell.days) if day != chosen and inquiry.holds(day)] if by_day else []
    also = voice.say("say.also_good", days=scene.day_list(others)) if others else None
    return Finding(voice.passage(text, also), focus=chosen)


def compare(inquiries: Sequence[WeatherInquiry]) -> Finding | None:
    """The one with most of the criterion against the rest. It holds if that is the first named."""
    inquiries = [_by_day_or_night(inquiry) for inquiry in inquiries]
    scores = [
        one.score(_compared(one, inquiries)) if one.scene.summary.basis != "none" else None
        for one in inquiries
    ]
    ranked = sorted(
        ((score, -index) for index, score in enumerate(scores) if score is not None), reverse=True
    )
    if len(ranked) < len(inquiries):
        return None
    winner, *others = (inquiries[-index] for _, index in ranked)
    voice, gap = winner.voice, ranked[0][0] - ranked[1][0]
    what = (winner.criterion.rank or "").lstrip("-")
    is_tie = gap < _ALIKE.get(what, 0.01)
    places, periods = ({getattr(one.scene, part) for one in inquiries} for part in ("place", "period"))
    kind = (
        "times" if len(places) == 1 else "places" if len(periods) == 1 or _is_one_day(inquiries) else "both"
    )
    shown = [one.facts(one.part_of(_compared(one, inquiries))) for one in (winner, *others)]
    text = winner.scene.say(
        f"compare.{'tie_' * is_tie}{kind}",
        more=winner.degree("more"),
        others=voice.listing([one.scene.say(f"compare.label_{kind}") for one in others]),
        facts=shown[0],
        against=voice.listing(shown[1:]),
    )
    if what in TEMPERATURES and not is_tie and len(others) == 1:
        # Of the figures as they are said, so that the sentence adds up.
        sign = -1 if winner.criterion.rank == f"-{what}" else 1
        apart = abs(sub(*(voice.units.whole_degrees(sign * score) for score, _ in ranked)))
        text = voice.clauses(text, voice.say("compare.gap", difference=apart) if apart else None)
    if is_tie:
        return Finding(text, inquiries[0].query.has("equal"))
    return Finding(text, winner is inquiries[0], winner.scene.spell)


def _compared(inquiry: WeatherInquiry, among: Sequence[WeatherInquiry]) -> Spell:
    """Several days are colder than one day if one of them is."""
    spell = inquiry.scene.spell
    is_uneven = spell.spans_days and not all(one.scene.spell.spans_days for one in among)
    return (inquiry.best(spell.days) if is_uneven else None) or spell


def _by_day_or_night(inquiry: WeatherInquiry) -> WeatherInquiry:
    """Days compare by their highs and nights by their lows, unless one of these was named."""
    criterion, period = inquiry.criterion, inquiry.scene.period
    if (
        (rank := criterion.rank) is None
        or rank.lstrip("-") not in ("high", "low")
        or criterion.name == "frost"
    ):
        return inquiry
    is_night = period.kind == "part" and (period.start.hour >= 17 or period.start.hour < 5)
    what = (
        "low" if inquiry.query.subject == "low" or (is_night and inquiry.query.subject != "high") else "high"
    )
    sign = "-" if rank.startswith("-") else ""
    return replace(
        inquiry,
        criterion=replace(
            criterion,
            rank=sign + what,
            shows=(what if period.kind not in ("hour", "now") else "temperature",),
        ),
    )


def _is_one_day(inquiries: Sequence[WeatherInquiry]) -> bool:
    """The same words in two time zones."""
    return len({(one.scene.period.start.date(), one.scene.period.kind) for one in inquiries}) == 1


def _whole(days: Sequence[Spell]) -> Sequence[Spell]:
    """The last hours of today, or the first of the last day, cannot be held against whole days."""
    return [day for day in days if day.length_h >= 8] if len(days) > 2 else days


def _best_hours(inquiry: WeatherInquiry) -> Spell | None:
    criterion, spell = inquiry.criterion, inquiry.spell.still_ahead()
    time = criterion.time if inquiry.scene.period.kind in ("day", "days") else "any"
    if criterion.name in ("dry", "calm") and time == "any" and spell.length_h > 12:
        time = "day"
    found = runs(spell.hours, lambda hour: hour.is_in(time)) or [spell.hours]
    wanted = criterion.activity.hours if criterion.activity and inquiry.is_a_job else 1
    window = best_window(found, min(wanted, max(1, *map(len, found))), criterion.score)
    return joined(window) if window else None


def _clock_range(inquiry: WeatherInquiry, spell: Spell) -> str:
    scene = inquiry.scene
    start = scene.moment(spell.opens, None if scene.spell.spans_days else scene.period.start.date())
    if spell.length_h <= 1:
        return scene.voice.say("timing.around", start=start)
    return scene.voice.say("timing.until", start=start, end=scene.ending(spell.closes, spell.opens.date()))
