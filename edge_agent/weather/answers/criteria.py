"""What a query wants to be true of the weather. Subjects, thresholds and activities all come to this."""

from dataclasses import dataclass, replace

from edge_agent.weather.answers.activities import Activity
from edge_agent.weather.answers.engine import Quantifier
from edge_agent.weather.answers.limits import EVENTS, MEASURES, TEMPERATURES, Limit
from edge_agent.weather.answers.spell import Spell, TimeOfDay
from edge_agent.weather.answers.thresholds import Threshold
from edge_agent.weather.options import WeatherSettings

WARM_C, COOL_C, PLEASANT_C = 20, 18, 20
WINDY = (Limit.reaching("wind", "above", 29), Limit.reaching("gust", "above", 50))
_GALE = (Limit.reaching("wind", "above", 39), Limit.reaching("gust", "above", 62))
_UNPLEASANT = (
    Limit("wet"),
    Limit("storm"),
    Limit("high", below=10),
    Limit("temperature", above=32),
    *WINDY,
    Limit("air", above=100),
)


@dataclass(frozen=True)
class WeatherCriterion:
    name: str
    """Its table in the sentences."""
    limits: tuple[Limit, ...]
    shows: tuple[str, ...]
    """The facts to give, by their names in `facts`."""
    rank: str | None = None
    """The measure of which more is more of it, or less after a minus. None: by its limits and comfort."""
    unless: bool = False
    """It holds when no limit is met, and otherwise when one is."""
    time: TimeOfDay = "any"
    over_days: Quantifier = "any"
    is_timed: bool = False
    """It comes and goes by the hour, as rain does and a hot day does not."""
    activity: Activity | None = None
    threshold: Threshold | None = None

    def holds(self, spell: Spell) -> bool | None:
        """The first limit is the one that it cannot be judged without. Others may lack their figure."""
        met = (limit.is_met(spell) for limit in self.limits)
        first = next(met, None)
        if first or any(met):
            return not self.unless
        return None if first is None else self.unless

    def met(self, spell: Spell) -> list[Limit]:
        """The limits that are met, the worst first."""
        met = (limit for limit in self.limits if limit.is_met(spell))
        return sorted(met, key=lambda limit: -limit.weight(spell))

    def score(self, spell: Spell) -> float | None:
        """Higher is more of it."""
        if self.rank is None:
            if self.holds(spell) is None:
                return None
            against = sum(limit.weight(spell) for limit in self.limits) + self._unease(spell)
            return -against if self.unless else against
        sign, what = (-1, self.rank[1:]) if self.rank[0] == "-" else (1, self.rank)
        value = _wetness(spell) if what == "wet" else spell.figure(MEASURES[what].highest)
        if value is None and self.limits and self.limits[0].what in EVENTS:
            return None if (held := self.holds(spell)) is None else float(held)
        return None if value is None else sign * value

    def severity(self, spell: Spell) -> float | None:
        """A figure that grows as it gets worse, for a watch to compare with the last one."""
        if self.limits[0].what in MEASURES and (excess := self.limits[0].excess(spell)) is not None:
            return round(excess, 1)
        return spell.given("precip_mm")

    def _unease(self, spell: Spell) -> float:
        """Under 1, so that it only chooses between spells that meet the same limits."""
        if self.activity and self.activity.when:
            excesses = (limit.excess(spell) for limit in self.limits if limit.what in MEASURES)
            return max((excess for excess in excesses if excess is not None), default=0) / 100
        mean = spell.figure("temp_mean_c")
        chill = 0 if mean is None else abs(mean - PLEASANT_C) / 60
        shares = {"precip_chance_pct": 250, "wind_kmh": 250, "cloud_pct": 800}
        return min(0.99, chill + sum((spell.figure(name) or 0) / share for name, share in shares.items()))

    def opposite(self, name: str) -> "WeatherCriterion":
        rank = self.rank and (self.rank[1:] if self.rank[0] == "-" else f"-{self.rank}")
        over_days: Quantifier = "all" if self.over_days == "any" else "most"
        return replace(self, name=name, unless=not self.unless, rank=rank, over_days=over_days)


def _wetness(spell: Spell) -> float | None:
    amount, chance = spell.given("precip_mm"), spell.given("precip_chance_pct")
    return None if amount is None and chance is None else (amount or 0) + (chance or 0) / 100


def subjects(options: WeatherSettings) -> dict[str, WeatherCriterion]:
    """Those of the query, and the narrower ones that its hints lead to."""

    def event(name: str, what: str, *shows: str, rank: str | None = "wet") -> WeatherCriterion:
        return WeatherCriterion(name, (Limit(what),), shows, rank, is_timed=True)

    hot, frost = Limit.reaching("temperature", "above", options.hot_c), options.frost_c
    soaked = (Limit("rain", above=3, before=24), Limit("rain", above=15, before=72), Limit("wet", before=3))
    table = [
        WeatherCriterion("hot", (hot,), ("temperature",), "high"),
        WeatherCriterion("warm", (Limit.reaching("temperature", "above", WARM_C),), ("temperature",), "high"),
        WeatherCriterion("cool", (Limit("high", below=COOL_C),), ("temperature",), "-high"),
        WeatherCriterion("cold", (Limit("high", below=options.cold_c),), ("temperature",), "-low"),
        WeatherCriterion(
            "frost", (Limit.reaching("temperature", "below", frost),), ("low",), "-low", is_timed=True
        ),
        event("ice", "ice", "ice", rank=None),
        rain := event("rain", "wet", "wet"),
        event("downpour", "downpour", "wet"),
        event("torrent", "torrent", "wet"),
        event("snow", "snowfall", "snowfall", rank=None),
        event("lying_snow", "lying_snow", "lying_snow", rank=None),
        event("storm", "storm", "storm", "wet", rank=None),
        event("hail", "storm", "storm", rank=None),
        event("fog", "fog", "fog", rank="-visibility"),
        mud := WeatherCriterion("mud", soaked, ("soaked",)),
        wind := WeatherCriterion("wind", WINDY, ("wind", "gust"), "wind", is_timed=True),
        WeatherCriterion("gale", _GALE, ("wind", "gust"), "wind", is_timed=True),
        cloudy := WeatherCriterion(
            "cloudy", (Limit("cloud", above=55),), ("sky", "cloud"), "cloud", over_days="most"
        ),
        humid := WeatherCriterion(
            "humidity", (Limit.reaching("humidity", "above", 70),), ("humidity",), "humidity"
        ),
        WeatherCriterion("uv", (Limit.reaching("uv", "above", 3),), ("uv",), "uv", is_timed=True),
        smog := WeatherCriterion("smog", (Limit("air", above=100),), ("air",), "air"),
        WeatherCriterion(
            "pressure", (Limit("pressure", above=1013),), ("pressure",), "pressure", over_days="most"
        ),
        bad := WeatherCriterion(
            "bad", _UNPLEASANT, ("sky", "temperature", "wet"), time="day", over_days="most"
        ),
        rain.opposite("dry"),
        mud.opposite("firm"),
        wind.opposite("calm"),
        replace(cloudy.opposite("sunny"), time="daylight"),
        humid.opposite("arid"),
        smog.opposite("air"),
        bad.opposite("nice"),
    ]
    return {criterion.name: criterion for criterion in table}


def of_figure(what: str, *, with_mean: bool) -> WeatherCriterion:
    """A temperature that is asked for and not judged. It has no limits, so nothing holds of it."""
    shows = ("mean", what) if with_mean and what == "temperature" else (what,)
    return (
        WeatherCriterion("cold", (), shows, "-low")
        if what == "low"
        else WeatherCriterion("hot", (), shows, "high")
    )


def of_activity(activity: Activity) -> WeatherCriterion:
    limits = tuple(activity.unless or activity.when)
    shown = ("temperature" if limit.what in TEMPERATURES else limit.what for limit in limits)
    shows = tuple(
        dict.fromkeys(what for what in shown if what in ("wet", "temperature", "wind", "uv", "cloud"))
    )
    return WeatherCriterion(
        "need" if activity.when else "job",
        limits,
        shows or ("temperature",),
        unless=bool(activity.unless),
        time=activity.time,
        is_timed=bool(activity.when) and limits[0].what == "wet",
        activity=activity,
    )


def of_threshold(threshold: Threshold) -> WeatherCriterion:
    """Always above a figure is never at or below it."""
    what, value = threshold.what, threshold.value
    is_always, is_above = threshold.bound.startswith("always"), threshold.bound.endswith("above")
    is_total = what in ("rain", "snow")
    limit = Limit(what, above=value) if is_above != is_always else Limit(what, below=value)
    return WeatherCriterion(
        threshold.bound,
        (replace(limit, by_hour=not is_total and what not in TEMPERATURES),),
        ("wind", "gust") if what == "wind" else (what,),
        what if is_above else f"-{'low' if what == 'temperature' else what}",
        unless=is_always,
        over_days="all" if is_always else "any",
        is_timed=not is_total and what not in ("high", "low"),
        threshold=threshold,
    )
