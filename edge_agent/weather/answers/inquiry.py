"""One criterion in one scene: where it holds, and the words for that. The answers are built from this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from edge_agent.tools.tool import in_language
from edge_agent.weather.answers import facts
from edge_agent.weather.answers.criteria import WeatherCriterion
from edge_agent.weather.answers.engine import runs
from edge_agent.weather.answers.limits import Limit
from edge_agent.weather.answers.scene import Scene
from edge_agent.weather.answers.spell import Spell
from edge_agent.weather.answers.thresholds import Length
from edge_agent.weather.answers.voice import Voice
from edge_agent.weather.query import Query

MAX_REASONS = 3
_MOST_OF_IT = 0.6
_NIGHT_FROM_HOUR = 17


@dataclass(frozen=True)
class WeatherInquiry:
    scene: Scene
    criterion: WeatherCriterion
    query: Query
    length: Length | None = None

    @property
    def voice(self) -> Voice:
        return self.scene.voice

    @cached_property
    def spell(self) -> Spell:
        """What is judged. The hours that have gone count only for a day's extremes, or if asked about."""
        spell, site = self.scene.spell, self.scene.spell.site
        if self.query.has("past") and spell.start < site.this_hour < spell.end:
            return spell.over(spell.start, site.this_hour)
        is_of_the_day = not (self.criterion.is_timed or self.criterion.activity) and not spell.spans_days
        return spell if is_of_the_day else spell.still_ahead()

    @property
    def is_a_job(self) -> bool:
        return self.criterion.activity is not None and self.criterion.unless

    def part_of(self, spell: Spell) -> Spell:
        """The hours of a day that matter. A time that was spelt out is taken as it stands."""
        time, kind = self.criterion.time, self.scene.period.kind
        if kind not in ("day", "days"):
            return spell
        part = spell.cut_to(time)
        # Plants that need cover "tomorrow" need it at tomorrow's dawn as well.
        return spell.over(spell.start, part.end) if time == "night" and not self.is_a_job else part

    def usable(self, spell: Spell) -> Spell | None:
        """The spell if the criterion holds in it; for a job, most of it will do."""
        part = self.part_of(spell)
        if self.criterion.holds(part):
            return part
        if not self.is_a_job or self.criterion.time == "any" or self.scene.period.kind in ("hour", "now"):
            return None
        if self.criterion.time == "day" and part.opens.hour >= _NIGHT_FROM_HOUR:
            return None  # What is left out overnight is out for all of it.
        longest = max(self.hour_runs(part, any_time=True), key=lambda run: run.length_h, default=None)
        return longest if longest and longest.length_h >= _MOST_OF_IT * part.length_h else None

    def holds(self, spell: Spell) -> bool | None:
        return True if self.usable(spell) else self.criterion.holds(self.part_of(spell))

    def score(self, spell: Spell) -> float | None:
        return self.criterion.score(self.part_of(spell))

    def best(self, spells: Sequence[Spell]) -> Spell | None:
        """The earliest of those with most of it."""
        scores = {spell: score for spell in spells if (score := self.score(spell)) is not None}
        return max(scores, key=scores.__getitem__, default=None)

    def hour_runs(self, spell: Spell, *, any_time: bool = False) -> list[Spell]:
        """Where it holds hour after hour, for as long as the job needs."""
        criterion = self.criterion
        time = "any" if any_time or (criterion.activity and not self.is_a_job) else criterion.time
        found = runs(spell.hours, lambda hour: hour.is_in(time) and criterion.holds(hour))
        if criterion.limits[:1] == (Limit("wet"),) and not criterion.unless:
            found = [_where_it_falls(run) for run in found]
        needed = criterion.activity.hours if criterion.activity and self.is_a_job and not self.length else 1
        return [joined(run) for run in found if len(run) >= min(needed, len(spell.hours))]

    def day_runs(self, spell: Spell) -> list[list[Spell]]:
        whole = replace(self, scene=self.scene.over(self.scene.period._replace(kind="days")))
        return runs(spell.days, whole.holds)

    def state(self, holds: bool, spell: Spell | None = None) -> str:
        """The criterion as a clause: "it will be hot", "you will not need sunscreen"."""
        criterion, side = self.criterion, "yes" if holds else "no"
        if criterion.activity and (own := getattr(criterion.activity, side)):
            return in_language(own, self.voice.language)
        spell = spell or (self.spell if self.spell.is_past else None)
        falls = facts.falls(self.voice, spell or self.spell)
        return self.scene.say(f"{criterion.name}.{side}", spell, falls=falls, **self.names)

    def degree(self, form: str) -> str:
        """`form` is more or most: "windier", "best for mowing"."""
        name = "figure" if self.criterion.threshold else self.criterion.name
        if name == "cold" and (self.spell.given("temp_min_c") or 0) >= self.spell.site.options.cold_c:
            name = "cool"
        name = f"{name}_low" if name == "figure" and (self.criterion.rank or "").startswith("-") else name
        return self.voice.say(f"{name}.{form}", **self.names)

    @cached_property
    def names(self) -> dict[str, str]:
        activity, threshold, voice = self.criterion.activity, self.criterion.threshold, self.voice
        if threshold:
            limit = facts.figure(voice, threshold.what, threshold.value)
            return {"measure": voice.say(f"measure.{threshold.what}"), "limit": limit}
        return {"activity": in_language(activity.name, voice.language)} if activity else {}

    def facts(self, spell: Spell) -> str:
        """The deciding figures: for an activity, those of the limits that are met."""
        criterion, voice = self.criterion, self.voice
        if criterion.rank is None and (criterion.activity or criterion.name in ("nice", "bad")):
            # Rain in the spell, before it and after it is one reason.
            met = {_family(limit.what): limit for limit in reversed(criterion.met(spell))}
            worst = sorted(met.values(), key=lambda limit: -limit.weight(spell))[:MAX_REASONS]
            if reasons := voice.clauses(*(facts.reason(voice, spell, limit) for limit in worst)):
                return reasons
        shown = facts.facts(voice, spell, criterion.shows)
        # "It will be dry: no rain" and "Fog is forecast: fog" say one thing twice.
        if shown == voice.say("condition.fog"):
            return facts.facts(voice, spell, ("temperature", "humidity"))
        is_idle = shown == voice.say("fact.dry") and not criterion.activity
        return (is_idle and facts.facts(voice, spell, ("sky", "temperature"))) or shown

    def statement(self, holds: bool, spell: Spell | None = None, *, basis: Spell | None = None) -> str:
        """ "It will be hot in Oslo tomorrow: 18 to 31°C", for the period or for a spell."""
        basis = basis or spell or self.part_of(self.spell)
        # A run of good days may hold nights that would not do.
        shown = (
            facts.facts(self.voice, basis, self.criterion.shows)
            if holds and self.is_a_job
            else self.facts(basis)
        )
        state = self.scene.say("say.state", spell, state=self.state(holds, spell))
        return self.voice.say("say.because", state=state, facts=shown) if shown else state

    def because(self, state: str, spell: Spell) -> str:
        shown = self.facts(spell)
        return self.voice.say("say.because", state=state, facts=shown) if shown else state

    def again(self) -> "WeatherInquiry":
        """For a further sentence, which does not name the place again."""
        return replace(self, scene=replace(self.scene, names_place=False))


def joined(run: Sequence[Spell]) -> Spell:
    return run[0].over(run[0].start, run[-1].end)


def _where_it_falls(hours: list[Spell]) -> list[Spell]:
    """The chance is raised for hours around the rain itself, so the amounts time it where there are any."""
    falling = [index for index, hour in enumerate(hours) if hour.given("precip_mm")]
    return hours[falling[0] : falling[-1] + 1] if falling else hours


def _family(what: str) -> str:
    families = {"rain": "wet", "downpour": "wet", "snowfall": "wet", "lying_snow": "ice"}
    return families.get(what) or ("temperature" if what in ("high", "low", "mean", "feels") else what)
