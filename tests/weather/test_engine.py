"""The searches against brute force, alone and through the tool, on seeded random weather."""

import random
from datetime import datetime
from itertools import product

import pytest
from weather.asking import Asker
from weather.replies import at, load, open_meteo

from edge_agent.weather.answers.engine import best_window, runs, settle

DAYS = 6
FIRST_HOUR = 9


def every_run(flags):
    """Each (first, stop) that is all true and cannot be extended."""
    count = len(flags)
    return [
        (first, stop)
        for first in range(count)
        for stop in range(first + 1, count + 1)
        if all(flags[first:stop]) and not (first and flags[first - 1]) and not (stop < count and flags[stop])
    ]


def test_runs_and_best_windows():
    for seed in range(300):
        dice = random.Random(seed)
        flags = dice.choices([True, False, None], [6, 2, 1], k=dice.randrange(20))
        scores, length = [dice.randrange(5) for _ in flags], dice.randint(1, 4)
        found = runs(range(len(flags)), flags.__getitem__)
        assert [(run[0], run[-1] + 1) for run in found] == every_run(flags)
        starts = [n for n in range(len(flags) - length + 1) if all(flags[n : n + length])]
        best = max(starts, key=lambda n: sum(scores[n : n + length]), default=None)
        wanted = [] if best is None else list(range(best, best + length))
        assert list(best_window(found, length, scores.__getitem__)) == wanted


@pytest.mark.parametrize(
    ("quantifier", "rule"), [("any", any), ("all", all), ("most", lambda ones: 2 * sum(ones) >= len(ones))]
)
def test_a_verdict_is_given_only_if_the_unknown_cannot_change_it(quantifier, rule):
    for count in range(1, 5):
        for verdicts in product([True, False, None], repeat=count):
            fillings = product(*([True, False] if one is None else [one] for one in verdicts))
            outcomes = set(map(rule, fillings))
            assert settle(verdicts, quantifier) == (outcomes.pop() if len(outcomes) == 1 else None)


@pytest.fixture(params=range(8))
def weather(request, settings):
    """An asker, and each hour's temperature and rain from the first midnight."""
    dice, temps, rain = random.Random(request.param), [], []
    for _ in range(DAYS):
        base, wetness = dice.uniform(-2, 14), dice.choice([0, 0, 0.1, 0.5])
        temps += [round(base + dice.uniform(-4, 4), 1) for _ in range(24)]
        rain += [dice.choice([0.5, 2]) if dice.random() < wetness else 0 for _ in range(24)]
    ask = Asker(settings.paths)
    # Open-Meteo stamps rain with the end of its hour.
    load(ask.station, open_meteo(temperature_2m=[*temps, temps[-1]], precipitation=[0, *rain]))
    return ask, temps, rain


def hour_of(result):
    focus = result.report["weather"][0]["focus"]
    return focus and round((datetime.fromisoformat(focus) - at(0)).total_seconds() / 3600)


def by_day(values):
    return [values[24 * day : 24 * day + 24] for day in range(DAYS)]


def test_dry_windows(weather):
    ask, _, rain = weather
    dry_hours = every_run([hour >= FIRST_HOUR and not mm for hour, mm in enumerate(rain)])
    for count in (14, 30, 60):
        first = next((first for first, stop in dry_hours if stop - first >= count), None)
        result = ask.query(subject="dry", ask="whether", length=f"{count} hours")
        assert bool(result.verdict) == (first is not None)
        assert first is None or hour_of(result) == first
    dry_days = every_run([not any(day) for day in by_day(rain)[1:]])
    for count in (1, 2, 3):
        first = next((first for first, stop in dry_days if stop - first >= count), None)
        result = ask.query(subject="dry", ask="whether", length=f"{count} days", when=["Tuesday to Saturday"])
        assert bool(result.verdict) == (first is not None)
        assert first is None or hour_of(result) == 24 * (first + 1)


def test_starts_extremes_and_thresholds(weather):
    ask, temps, rain = weather
    first_wet = next((hour for hour, mm in enumerate(rain) if mm and hour >= FIRST_HOUR), None)
    assert hour_of(ask.query(subject="rain", ask="when")) == first_wet
    days, when = by_day(temps)[1:], ["Tuesday to Saturday"]
    assert hour_of(ask.query(subject="cold", ask="which", when=when)) == 24 * (
        1 + days.index(min(days, key=min))
    )
    assert hour_of(ask.query(subject="hot", ask="which", when=when)) == 24 * (
        1 + days.index(max(days, key=max))
    )
    rules = {
        "above": lambda limit: max(days[1]) > limit,
        "below": lambda limit: min(days[1]) < limit,
        "always_above": lambda limit: min(days[1]) >= limit,
        "always_below": lambda limit: max(days[1]) <= limit,
    }
    for (bound, rule), limit, negated in product(rules.items(), (1, 7, 13), (False, True)):
        result = ask.query(threshold=f"{limit} degrees", bound=bound, negated=negated, when=["Wednesday"])
        assert result.verdict == (rule(limit) != negated)
