"""Answers to `whether`, and to a request for the figures."""

from dataclasses import replace

from edge_agent.weather.answers import facts, windows
from edge_agent.weather.answers.engine import settle
from edge_agent.weather.answers.inquiry import WeatherInquiry
from edge_agent.weather.answers.limits import EVENTS, Limit, is_wet
from edge_agent.weather.answers.scene import Finding
from edge_agent.weather.answers.spell import Spell

_THROUGHOUT = 0.8
_SOAKING_MM = 2
_TOTALS = ("rain", "snow")


def whether(inquiry: WeatherInquiry) -> Finding | None:
    """None if the data has no figure to judge by."""
    spell, criterion = inquiry.spell, inquiry.criterion
    is_total = criterion.threshold is not None and criterion.threshold.what in _TOTALS
    if spell.spans_days and len(spell.days) > 1 and not is_total:
        return _over_days(inquiry)
    if (holds := inquiry.holds(spell)) is None:
        return None
    part, usable = inquiry.part_of(spell), inquiry.usable(spell)
    text = inquiry.statement(holds, basis=usable)
    if usable and usable != part:
        text = inquiry.voice.say("say.but_only", text=text, hours=_hours(inquiry, usable))
    text = inquiry.voice.clauses(text, _timing(inquiry, part))
    must_last = criterion.name in ("rain", "snow", "sunny") and inquiry.query.has("throughout")
    if holds and must_last and _share(inquiry, part) < _THROUGHOUT:
        return Finding(inquiry.voice.say("say.not_throughout", text=text), False)
    afterwards = _aftermath(inquiry) if holds == criterion.unless else None
    other = windows.alternative(inquiry) if not holds and criterion.unless else None
    return Finding(inquiry.voice.passage(text, afterwards, other), holds, usable)


def figures(inquiry: WeatherInquiry) -> Finding | None:
    """The figures over the whole period, with the day of the extreme or the hours of the event."""
    scene, criterion = inquiry.scene, inquiry.criterion
    is_total = inquiry.query.ask == "amount" and not inquiry.query.has("past")
    spell = scene.spell if is_total else inquiry.spell
    if not (shown := facts.facts(inquiry.voice, spell, criterion.shows)):
        return None
    text = scene.say("say.plain", facts=shown)
    if not spell.spans_days:
        text = inquiry.voice.clauses(
            text, _timing(inquiry, spell) if criterion.rank in (None, "wet") else None
        )
        return Finding(inquiry.voice.passage(text, _aftermath(inquiry)))
    day = inquiry.best(spell.days)
    if day is None or len({inquiry.score(one) for one in spell.days}) == 1:
        return Finding(text)
    is_same = facts.facts(inquiry.voice, day, criterion.shows) == shown
    if is_same:
        return Finding(inquiry.voice.clauses(text, scene.on_days([day])), focus=day)
    peak = scene.say("say.peak", most=inquiry.degree("most"), day=scene.on_days([day]))
    if criterion.rank in (None, "wet"):  # Of a total, the day's share is news.
        peak = inquiry.because(peak, day)
    return Finding(inquiry.voice.passage(text, peak), focus=day)


def _over_days(inquiry: WeatherInquiry) -> Finding | None:
    scene, criterion, voice = inquiry.scene, inquiry.criterion, inquiry.voice
    verdicts = {day: held for day in inquiry.spell.days if (held := inquiry.holds(day)) is not None}
    is_every_day = inquiry.query.has("throughout", "both") and not inquiry.query.has("some_day")
    usual = "any" if inquiry.query.has("some_day") and not inquiry.query.negated else criterion.over_days
    holds = settle(list(verdicts.values()), "all" if is_every_day else usual)
    if holds is None:
        return None
    good = [day for day, held in verdicts.items() if held]
    deciding = [day for day, held in verdicts.items() if held == holds]
    focus = inquiry.best(good) if holds else None
    # The figures of the whole period would belie what holds only on some of its days.
    is_partial = len(good) < len(verdicts) and (criterion.unless or criterion.threshold)
    basis = inquiry.usable(focus) if focus and (criterion.rank is None or is_partial) else inquiry.spell
    if len(deciding) == len(verdicts):
        if inquiry.is_a_job and not holds and (nearest := inquiry.best(deciding)):
            basis = inquiry.part_of(nearest)
        other = windows.alternative(inquiry) if not holds and criterion.unless else None
        return Finding(voice.passage(inquiry.statement(holds, basis=basis), other), holds, focus)
    if not holds and is_every_day:
        text = scene.say("say.only_on", state=inquiry.state(True), days=scene.on_days(good))
        return Finding(text, False)
    state = scene.say("say.on_days", state=inquiry.state(holds), days=scene.on_days(deciding))
    return Finding(inquiry.because(state, basis or inquiry.spell), holds, focus)


def _hours(inquiry: WeatherInquiry, spell: Spell, key: str = "timing.between") -> str:
    scene = inquiry.scene
    start = scene.moment(spell.opens, scene.period.start.date())
    end = scene.ending(spell.closes, spell.opens.date())
    return inquiry.voice.say(key, start=start, end=end)


def _share(inquiry: WeatherInquiry, spell: Spell) -> float:
    return sum(run.length_h for run in inquiry.hour_runs(spell)) / len(spell.hours) if spell.hours else 1


def _timing(inquiry: WeatherInquiry, spell: Spell) -> str | None:
    """When within the spell a limit is met, unless that is never or always."""
    criterion = replace(inquiry.criterion, unless=False)
    if not criterion.is_timed or not criterion.holds(spell):
        return None
    found = replace(inquiry, criterion=criterion).hour_runs(spell)
    if not found or sum(run.length_h for run in found) >= len(spell.hours):
        return None
    if (extent := spell.over(found[0].start, found[-1].end)) == spell:
        return None
    text = _hours(inquiry, extent, "timing.between" if len(found) == 1 else "timing.at_times")
    if not inquiry.criterion.threshold:
        return text
    return inquiry.voice.say("timing.beyond" if inquiry.criterion.unless else "timing.so", hours=text)


def _aftermath(inquiry: WeatherInquiry) -> str | None:
    """Dry hours may still have wet or white ground, which is often why they were asked about."""
    spell, voice = inquiry.spell, inquiry.voice
    if inquiry.criterion.name not in ("rain", "dry", "snow") or spell.length_h > 6 or is_wet(spell):
        return None
    if EVENTS["lying_snow"](spell):
        return voice.say("say.lying")
    before = spell.over(spell.start - 12 * 3600, spell.start)
    if not Limit("rain", above=_SOAKING_MM).is_met(before):
        return None
    return voice.say("say.wet_ground", amount=voice.depth(before.given("precip_mm") or 0))
