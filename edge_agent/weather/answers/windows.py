"""Answers to `when`, `when_ends` and `how_long`, and to a wish for so many hours or days in a row."""

from collections.abc import Sequence
from dataclasses import replace

from edge_agent.weather.answers.inquiry import WeatherInquiry, joined
from edge_agent.weather.answers.scene import Finding
from edge_agent.weather.answers.spell import Spell
from edge_agent.weather.answers.thresholds import Length
from edge_agent.weather.forecast import DAY, HOUR

_A_DAY_LEFT_H = 12
_ONE_OUTING_H = 12


def timing(inquiry: WeatherInquiry) -> Finding | None:
    """The three asks share one answer, so that it costs little if the reader mixed them up."""
    spell, voice = inquiry.spell, inquiry.voice
    if _is_by_days(inquiry):
        return _days(inquiry)
    if all(inquiry.criterion.holds(hour) is None for hour in spell.hours):
        return None
    if not (found := inquiry.hour_runs(spell)):
        return _never(inquiry)
    found = found[-1:] if inquiry.query.has("past") else found
    first, *others = [*found[:-1], _to_its_end(inquiry, found[-1])]
    text = _run(inquiry, first)
    if inquiry.query.ask == "when_ends" and first.start > spell.start == spell.site.this_hour:
        if inquiry.scene.period.kind != "days" or first.start - spell.start < 12 * HOUR:
            text = voice.passage(voice.say("say.not_yet"), text)
        else:
            now = spell.hours[0]
            text = voice.passage(inquiry.statement(False, now), _run(inquiry.again(), first))
    return Finding(voice.passage(text, _further(inquiry, first, others), _whole_days(inquiry)), focus=first)


def stretch(inquiry: WeatherInquiry, length: Length) -> Finding | None:
    """The first run that is long enough, or else the longest that there is."""
    spell, scene, voice = inquiry.spell, inquiry.scene, inquiry.voice
    unit = "day" if length.in_days else "hour"
    if length.in_days:
        days = spell.days
        spell = joined(days[1:]) if len(days) > length.steps and days[0].length_h < _A_DAY_LEFT_H else spell
        if all(inquiry.holds(day) is None for day in days):
            return None
        sizes = {joined(run): len(run) for run in inquiry.day_runs(spell)}
    elif all(inquiry.criterion.holds(hour) is None for hour in spell.hours):
        return None
    else:
        sizes = {
            run: round(run.length_h)
            for run in _waking(inquiry, length).hour_runs(spell, any_time=length.steps > _ONE_OUTING_H)
        }
    if run := next((run for run, size in sizes.items() if size >= length.steps), None):
        text = inquiry.statement(True, run)
        if sizes[run] > 1:
            text = voice.say("say.lasting", text=text, length=voice.lasting(sizes[run], unit))
        return Finding(text, True, run)
    text = scene.say("say.no_run", length=voice.lasting(length.steps, unit))
    if (longest := max(sizes, key=sizes.__getitem__, default=None)) is None:
        return Finding(voice.passage(text, inquiry.again().statement(False, basis=spell)), False)
    best = voice.say(
        "say.longest",
        length=voice.lasting(sizes[longest], unit),
        text=inquiry.again().statement(True, longest),
    )
    # A run that lasts to the end of the forecast may well go on.
    is_open = longest.end + _A_DAY_LEFT_H * HOUR >= spell.site.forecast.end
    return Finding(voice.passage(text, best), None if is_open else False, longest)


def alternative(inquiry: WeatherInquiry) -> str | None:
    """The good time that is nearest to one that will not do."""
    spell, scene = inquiry.spell, inquiry.again().scene
    if spell.is_past or not inquiry.is_a_job or inquiry.criterion.time == "any":
        return None
    ahead = spell.site.ahead()
    found = [run for run in inquiry.hour_runs(ahead) if run.end <= spell.start or run.start >= spell.end]
    found += [run for run in inquiry.hour_runs(spell) if run.length_h < spell.length_h]
    nearest = min(found, key=lambda run: max(run.start - spell.end, spell.start - run.end, 0), default=None)
    if nearest is None:
        return scene.say("say.no_alternative") if ahead.length_h > 48 and spell.end < ahead.end else None
    return scene.say("say.alternative", nearest)


def _is_by_days(inquiry: WeatherInquiry) -> bool:
    query, criterion = inquiry.query, inquiry.criterion
    if not inquiry.spell.hours:
        return True
    if query.has("hour") or not inquiry.spell.spans_days:
        return False
    if query.has("day") or (query.ask == "how_long" and query.when):
        return True
    return not (criterion.is_timed or (inquiry.is_a_job and criterion.time != "any"))


def _days(inquiry: WeatherInquiry) -> Finding | None:
    spell, scene, voice = inquiry.spell, inquiry.scene, inquiry.voice
    if not (known := [day for day in spell.days if inquiry.holds(day) is not None]):
        return None
    if not (found := inquiry.day_runs(spell)):
        return _never(inquiry)
    run, *others = found[-1:] if inquiry.query.has("past") else found
    first, rest = joined(run), [day for other in others for day in other]
    basis = inquiry.usable(inquiry.best(run) or run[0]) if inquiry.criterion.rank is None else first
    text = inquiry.statement(True, first, basis=basis)
    ending = None
    if inquiry.query.ask in ("when_ends", "how_long"):
        after = next((day for day in known if day.start >= first.end), None)
        ending = inquiry.again().statement(False, after) if after else voice.say("say.to_the_end")
    if inquiry.query.ask == "how_long":
        count = voice.say("say.count", count=sum(map(len, found)), total=len(known))
        ending = count if inquiry.query.when or inquiry.query.has("day") else ending
    also = voice.say("say.also", times=scene.on_days(rest)) if rest else None
    return Finding(voice.passage(text, also, ending), focus=first)


def _never(inquiry: WeatherInquiry) -> Finding:
    """Not in the period; so the next time after it, or how near it comes."""
    spell, voice = inquiry.spell, inquiry.voice
    ahead, nearest = spell.site.ahead(), inquiry.best(spell.days) if inquiry.is_a_job else None
    text = inquiry.statement(False, basis=inquiry.part_of(nearest) if nearest else spell)
    if inquiry.query.has("past") or ahead.end <= spell.end + HOUR:
        return Finding(text)
    later = next(iter(inquiry.hour_runs(spell.over(max(spell.end, ahead.start), ahead.end))), None)
    following = voice.say("say.next", text=inquiry.again().statement(True, later)) if later else None
    return Finding(voice.passage(text, following), focus=later)


def _to_its_end(inquiry: WeatherInquiry, run: Spell) -> Spell:
    """A run that the period cuts off, as far as it really goes."""
    if run.end < inquiry.spell.end or inquiry.criterion.unless or inquiry.query.has("past"):
        return run
    rest = inquiry.hour_runs(run.over(run.start, max(run.end, run.site.forecast.end)))
    return rest[0] if rest else run


def _run(inquiry: WeatherInquiry, run: Spell) -> str:
    scene, voice, site = inquiry.scene, inquiry.voice, run.site
    is_open = run.end >= site.forecast.end - HOUR
    is_under_way = run.start <= site.this_hour < run.end and not inquiry.query.has("past")
    start = voice.say("timing.now") if is_under_way else scene.dated(run.opens)
    end = scene.dated(run.closes) if is_under_way else scene.ending(run.closes, run.opens.date())
    hours = voice.say("timing.at_least" if is_open else "timing.until", start=start, end=end)
    where = voice.say("join.scene", place=scene.name, when=hours) if scene.names_place else hours
    state = voice.say("say.state", state=inquiry.state(True, run), scene=where)
    text = inquiry.because(state, run)
    if inquiry.query.ask != "how_long":
        return text
    return voice.say("say.lasting", text=text, length=voice.lasting(max(1, round(run.length_h)), "hour"))


def _further(inquiry: WeatherInquiry, first: Spell, others: Sequence[Spell]) -> str | None:
    """The runs that follow within a day, as one; or else when the next begins."""
    scene, voice = inquiry.scene, inquiry.voice
    if not others:
        return None
    soon = [run for run in others if run.start < first.end + DAY / 2]
    if not soon or inquiry.criterion.unless:
        key = "timing.until"
        soon = list(others[:1])
    else:
        key = "timing.until" if len(soon) == 1 else "timing.at_times"
    start = scene.moment(soon[0].opens, first.closes.date())
    hours = voice.say(key, start=start, end=scene.ending(soon[-1].closes, soon[0].opens.date()))
    return voice.say("say.also", times=hours)


def _whole_days(inquiry: WeatherInquiry) -> str | None:
    """Dry hours were found, but whole dry days are as likely to be what was wanted."""
    if inquiry.criterion.name not in ("dry", "calm") or not inquiry.spell.spans_days:
        return None
    days = [day for run in inquiry.day_runs(inquiry.spell) for day in run]
    return inquiry.voice.say("say.all_day", days=inquiry.scene.on_days(days)) if days else None


def _waking(inquiry: WeatherInquiry, length: Length) -> WeatherInquiry:
    """Nobody wants their two dry hours at three in the morning, unless they say so."""
    criterion = inquiry.criterion
    is_free = criterion.unless and criterion.time == "any" and inquiry.scene.period.kind in ("day", "days")
    return (
        replace(inquiry, criterion=replace(criterion, time="day"))
        if is_free and length.steps <= 8
        else inquiry
    )
