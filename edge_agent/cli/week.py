"""The days ahead as a table, with each day's temperatures as a bar on one scale."""

import sys
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from rich.console import Console
from rich.table import Table
from rich.text import Text

from edge_agent.cli.terminal import printable, unfiltered
from edge_agent.errors import EdgeAgentError
from edge_agent.weather.answers.units import KMH_PER, MM_PER, Units, choose_units
from edge_agent.weather.places import Place
from edge_agent.weather.station import Station
from edge_agent.weather.summary import Summary

_BAR_CELLS = 14
_COLOURS_BELOW_C = ((0, "blue"), (10, "cyan"), (20, "green"), (30, "yellow"))


def draw(station: Station, place: Place, now: datetime, days: int) -> None:
    zone = ZoneInfo(place.timezone)
    now = now.astimezone(zone)
    midnights = [datetime.combine(now.date() + timedelta(day), time(), zone) for day in range(days + 1)]
    week = {start.date(): station.summarize(place, start, end, now) for start, end in pairwise(midnights)}
    if all(day.basis == "none" for day in week.values()):
        raise EdgeAgentError(_why_nothing(place, week[now.date()]))
    home = station.home() or place
    units = choose_units((), station.settings.general.units, home.country)
    console = Console(file=unfiltered(sys.stdout), highlight=False, markup=False, emoji=False)
    console.print(printable(place.label("en")), style="bold")
    console.print(_table(week, units, "=" if console.options.ascii_only else "━"))
    if home.key == place.key and (reading := station.reading(now)):
        measured = [] if reading.temp_c is None else [_degrees(reading.temp_c, units)]
        measured += [] if reading.pressure_hpa is None else [f"{reading.pressure_hpa:.0f} hPa"]
        measured += [reading.outlook.trend.replace("_", " ")] if reading.outlook else []
        console.print(f"Measured now: {', '.join(measured)}")
    for line in _footnotes(list(week.values())):
        console.print(printable(line), style="dim", soft_wrap=True)


def _table(week: dict[date, Summary], units: Units, stroke: str) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for title in ("Day", "Sky", "Low", "", "High", "Chance", "Amount", "Wind"):
        table.add_column(title, justify="left" if title in ("Day", "Sky", "") else "right", no_wrap=True)
    known = [t for day in week.values() for t in (day.temp_min_c, day.temp_max_c) if t is not None]
    for when, day in week.items():
        sky = {"none": "no data", "normals": "typical"}.get(day.basis, day.condition or "")
        digits = 2 if units.depth == "in" else 1
        table.add_row(
            f"{when:%a} {when.day} {when:%b}{'*' if day.partial else ''}",
            sky.replace("_", " "),
            _degrees(day.temp_min_c, units),
            _bar(day, min(known, default=0), max(known, default=0), stroke),
            _degrees(day.temp_max_c, units),
            "" if day.precip_chance_pct is None else f"{day.precip_chance_pct}%",
            ""
            if day.precip_mm is None
            else f"{day.precip_mm / MM_PER[units.depth]:.{digits}f} {units.depth}",
            "" if day.wind_kmh is None else f"{day.wind_kmh / KMH_PER[units.speed]:.0f} {units.speed}",
            style="" if day.basis == "forecast" else "dim",
        )
    return table


def _degrees(celsius: float | None, units: Units) -> str:
    return "" if celsius is None else f"{units.whole_degrees(celsius)}°{units.temperature}"


def _bar(day: Summary, lowest_c: float, highest_c: float, stroke: str) -> Text:
    bar = Text()
    if day.temp_min_c is None or day.temp_max_c is None:
        return bar
    cell_c = (highest_c - lowest_c) / (_BAR_CELLS - 1) or 1
    first, last = (round((temp_c - lowest_c) / cell_c) for temp_c in (day.temp_min_c, day.temp_max_c))
    bar.append(" " * first)
    for cell in range(first, last + 1):
        temp_c = lowest_c + cell * cell_c
        bar.append(stroke, next((colour for below, colour in _COLOURS_BELOW_C if temp_c < below), "red"))
    return bar


def _footnotes(week: list[Summary]) -> list[str]:
    notes = []
    if any(day.partial for day in week):
        notes.append("* The forecast covers only part of this day.")
    if years := next((day.normal_years for day in week if day.normal_years), None):
        notes.append(f"Typical days are averages of {years} years, not a forecast.")
    if any(day.clock_suspect for day in week):
        notes.append("This box's clock looks wrong. Check the date.")
    for day in {day.source: day for day in reversed(week) if day.source}.values():
        is_fetched = day.basis == "forecast" and not day.sample
        notes.append(
            f"{day.attribution}." + (f" Fetched {day.fetched_at:%Y-%m-%d %H:%M}." if is_fetched else "")
        )
    return notes


def _why_nothing(place: Place, today: Summary) -> str:
    name, remedy = place.label("en"), "Run `edge-agent weather sync`, or import a forecast."
    if today.gap == "clock":
        return f"There is no forecast for {name} at this time, and the clock looks wrong. Set the date."
    if today.data_end:
        return f"What is stored for {name} ends on {today.data_end - timedelta(seconds=1):%Y-%m-%d}. {remedy}"
    return f"No forecast is stored for {name}. {remedy}"
