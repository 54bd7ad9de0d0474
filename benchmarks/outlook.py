"""Score the barometer outlook against persistence: does rain fall in the next six hours?

Usage: python benchmarks/outlook.py WEATHER.csv

The file is data-raw/weather.csv of tidyverse/nycflights13 (CC0): hourly reports from three New York
airports in 2013. Rates are counted on odd months and scored on even ones, and the other way round.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Callable, Hashable
from datetime import datetime
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, get_args

from edge_agent.weather.outlook import LOOKS_BACK_S, Outlook, Trend

HOUR = 3600
AHEAD_HOURS = 6


class Case(NamedTuple):
    month: int
    trend: Trend | None
    is_raining: bool
    rain_follows: bool


def read_cases(file: Path) -> list[Case]:
    with file.open(encoding="utf-8-sig", newline="") as lines:
        rows = {
            (row["origin"], int(datetime.fromisoformat(row["time_hour"]).timestamp())): row
            for row in csv.DictReader(lines)
        }
    # Pressure is missing from half of the wet hours, so outcomes are taken from all rows.
    wet = {key: float(row["precip"]) > 0 for key, row in rows.items() if row["precip"] != "NA"}
    pressure = {key: float(row["pressure"]) for key, row in rows.items() if row["pressure"] != "NA"}
    cases = []
    for (airport, at), is_raining in wet.items():
        ahead = [wet.get((airport, at + hours * HOUR)) for hours in range(1, AHEAD_HOURS + 1)]
        if None not in ahead:
            now, before = pressure.get((airport, at)), pressure.get((airport, at - LOOKS_BACK_S))
            trend = Outlook.of(now - before).trend if now and before else None
            cases.append(Case(int(rows[airport, at]["month"]), trend, is_raining, any(ahead)))
    return cases


def brier(cases: list[Case], signal: Callable[[Case], Hashable]) -> float:
    outcomes = defaultdict(list)
    for case in cases:
        outcomes[case.month % 2, signal(case)].append(case.rain_follows)
    rates = {key: fmean(listed) for key, listed in outcomes.items()}
    return fmean((rates[1 - case.month % 2, signal(case)] - case.rain_follows) ** 2 for case in cases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    everything = read_cases(parser.parse_args().file)
    cases = [case for case in everything if case.trend]
    for name, listed in (("hours", everything), ("of them with a pressure trend", cases)):
        print(f"{len(listed):,} {name}; rain followed {fmean(case.rain_follows for case in listed):.1%}")
    for trend in get_args(Trend):
        followed = [case.rain_follows for case in cases if case.trend == trend]
        print(f"  {trend:<13} {len(followed):>6,} hours, rain followed {fmean(followed):.0%}")
    methods: dict[str, tuple[Callable[[Case], Hashable], Callable[[Case], bool]]] = {
        "always dry": (lambda case: None, lambda case: False),
        "persistence": (lambda case: case.is_raining, lambda case: case.is_raining),
        "pressure trend": (lambda case: case.trend, lambda case: case.trend in ("falling", "falling_fast")),
    }
    print(f"{'':<15}{'Brier':>7}{'right':>8}{'rain foreseen':>15}{'false alarms':>14}")
    for name, (signal, says_rain) in methods.items():
        right = fmean(says_rain(case) == case.rain_follows for case in cases)
        foreseen = fmean(says_rain(case) for case in cases if case.rain_follows)
        alarms = [not case.rain_follows for case in cases if says_rain(case)]
        false_alarms = f"{fmean(alarms):.0%}" if alarms else "-"
        print(f"{name:<15}{brier(cases, signal):>7.4f}{right:>8.1%}{foreseen:>15.0%}{false_alarms:>14}")


if __name__ == "__main__":
    main()
