"""`edge-agent weather`: keep, sync, import, export and draw forecasts."""

import argparse
import sys
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from edge_agent.base import notices
from edge_agent.base.files import write_atomically
from edge_agent.base.paths import offline
from edge_agent.base.settings import Settings
from edge_agent.errors import EdgeAgentError
from edge_agent.weather.forecast import Forecast
from edge_agent.weather.places import Place, Unknown
from edge_agent.weather.station import Station
from edge_agent.weather.store import SAME_TOWN_KM, checked_name


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    parsers = {}
    for name, run in ACTIONS.items():
        parsers[name] = actions.add_parser(name, help=run.__doc__, description=run.__doc__)
        parsers[name].set_defaults(run=lambda arguments, run=run: run(Station.of(Settings.load()), arguments))
    parsers["add"].add_argument("place", metavar="PLACE", help="a town, or latitude, longitude")
    parsers["add"].add_argument("--name", help='your own name for it, such as "the cabin"')
    parsers["remove"].add_argument("place", metavar="PLACE")
    parsers["sync"].add_argument("place", metavar="PLACE", nargs="?", help="only this place")
    parsers["export"].add_argument(
        "file", metavar="FILE", nargs="?", default="-", help="default: standard output"
    )
    parsers["import"].add_argument("file", metavar="FILE", type=Path)
    parsers["import"].add_argument("--place", help="needed if the file has no coordinates")
    parsers["import"].add_argument("--fetched-at", metavar="ISO", help="when the file was downloaded")
    parsers["import"].add_argument(
        "--units", type=str.lower, choices=("standard", "metric", "imperial"), help="of OpenWeather JSON"
    )
    parsers["show"].add_argument("place", metavar="PLACE", nargs="?", help="default: home")
    parsers["show"].add_argument("--days", type=int, choices=range(1, 17), default=7, metavar="1-16")
    parsers["sample"].add_argument("--place", help="default: home")
    for name in ("show", "sample"):
        parsers[name].add_argument("--now", metavar="ISO", help="act as if it were this time")


def add(station: Station, arguments: argparse.Namespace) -> None:
    """Save a place, so that its forecast is kept up to date"""
    place = _place(station, arguments.place)
    name = checked_name(place.label("en") if arguments.name is None else arguments.name)
    taken = station.saved().get(name)
    if arguments.name is None and taken and taken.key != place.key:
        raise EdgeAgentError(f"Another place is saved as {name!r}. Give this one a name with --name.")
    station.store.save(name, place)
    print(f"Saved {_described(place)}" + (f" as {name!r}." if arguments.name else "."))
    if not station.store.forecast(place):
        print("It has no forecast yet. Run `edge-agent weather sync`, or import one.")


def remove(station: Station, arguments: argparse.Namespace) -> None:
    """Forget a place and what is stored for it"""
    saved = station.saved()
    names = [name for name in saved if name.casefold() == arguments.place.strip().casefold()]
    place = saved[names[0]] if names else _place(station, arguments.place)
    names = names or [name for name, other in saved.items() if other.key == place.key]
    if not (names or station.store.forecast(place) or place.key in {p.key for p in station.followed()}):
        raise EdgeAgentError(f"Nothing is kept for {_described(place)}. See `edge-agent weather list`.")
    others = [other for name, other in saved.items() if name not in names]
    if names and (home := station.home()):
        others.append(home)
    is_shared = any(other.distance_km(place.lat, place.lon) <= SAME_TOWN_KM for other in others)
    station.store.remove(names, None if is_shared else place)
    station.unfollow(place)
    kept = " Its forecast stays, for your home or another saved place." if is_shared else ""
    print(f"Removed {', '.join(names) or place.label('en')}.{kept}")


def list_places(station: Station, arguments: argparse.Namespace) -> None:
    """List the places that are followed or stored, and how far their data reaches"""
    home = station.home()
    places = {place.key: place for place in (*station.followed(), *station.store.places())}
    for key, place in places.items():
        roles = ["home"] if home and home.key == key else []
        roles += [f"saved as {name!r}" for name, other in station.saved().items() if other.key == key]
        normals = station.store.normals(place)
        print(_described(place) + (f": {', '.join(roles)}" if roles else ""))
        held = _holding(place, station.store.forecast(place))
        print(f"  {held}" + (f"; normals from {normals.years} years" if normals else ""))
    if not places:
        print("No places yet. Run `edge-agent weather add PLACE`, or set a home.")


def sync(station: Station, arguments: argparse.Namespace) -> int:
    """Fetch forecasts for home, saved and recently asked places"""
    if offline():
        raise EdgeAgentError("EDGE_AGENT_OFFLINE is set, so no service is asked. Unset it, or import a file.")
    places = [_place(station, arguments.place)] if arguments.place else station.followed()
    if not places:
        raise EdgeAgentError("There is no place to sync. Run `edge-agent weather add PLACE`, or set a home.")
    if terms := station.terms_notice():
        notices.report(terms)
    failures = 0
    for place, outcome in station.sync(places, insist=True):
        state = "not updated" if outcome.gap else "updated" if outcome.source else "up to date"
        print(f"{place.label('en')}: {state}; {_holding(place, station.store.forecast(place))}", flush=True)
        for fault in outcome.faults or (["weather.providers is empty"] if outcome.gap else []):
            print(f"  {fault}", file=sys.stderr)
        failures += bool(outcome.gap)
    if failures:
        print(
            "What was stored is intact. Check the network and the clock, or import a file.", file=sys.stderr
        )
    return 1 if failures else 0


def export(station: Station, arguments: argparse.Namespace) -> None:
    """Write everything stored to a bundle, for a box that is never online"""
    from edge_agent.weather.bundle import Bundle

    if not (bundle := Bundle.of(station.store)).records:
        raise EdgeAgentError("No real forecast is stored. Run `edge-agent weather sync` first.")
    if arguments.file == "-":
        sys.stdout.write(bundle.dumps())
    elif (file := Path(arguments.file).resolve()).exists() and not file.is_file():
        raise EdgeAgentError(f"{arguments.file} is not a plain file. Name one, or - for standard output.")
    else:
        write_atomically(file, bundle.dumps())
        print(f"Wrote {', '.join(record.place.name for record in bundle.records)} to {arguments.file}.")


def import_(station: Station, arguments: argparse.Namespace) -> None:
    """Store a saved reply from any provider, or a bundle"""
    from edge_agent.weather.importing import import_file

    place = None if arguments.place is None else _place(station, arguments.place)
    fetched_at = int(_moment(arguments.fetched_at, place).timestamp()) if arguments.fetched_at else None
    for record in import_file(station, arguments.file, place, fetched_at, arguments.units):
        normals = f"; normals from {record.normals.years} years" if record.normals else ""
        print(f"Imported {_described(record.place)}: {_holding(record.place, record.forecast)}{normals}")


def show(station: Station, arguments: argparse.Namespace) -> None:
    """Draw the week"""
    from edge_agent.cli.week import draw

    place = _place(station, arguments.place)
    draw(station, place, _moment(arguments.now, place), arguments.days)


def sample(station: Station, arguments: argparse.Namespace) -> None:
    """Store a made-up forecast to try things out; every answer from it says so"""
    from edge_agent.weather.sample import store_sample

    place = _place(station, arguments.place)
    store_sample(station.store, place, int(_moment(arguments.now, place).timestamp()))
    print(f"Stored a sample for {_described(place)}. It is not real weather; real data will replace it.")


ACTIONS = {
    "add": add,
    "remove": remove,
    "list": list_places,
    "sync": sync,
    "export": export,
    "import": import_,
    "show": show,
    "sample": sample,
}


def _place(station: Station, text: str | None) -> Place:
    if text is None:
        if home := station.home():
            return home
        raise EdgeAgentError("Name a place, or set a home: edge-agent config set home PLACE")
    if isinstance(found := station.locate(text), Unknown):
        similar = " or ".join(place.label("en") for place in found.suggestions)
        advice = f"Did you mean {similar}?" if similar else 'Add its country, or give "latitude, longitude".'
        raise EdgeAgentError(f"There is no place called {text[:80]!r}. {advice}")
    return found.place


def _moment(text: str | None, place: Place | None) -> datetime:
    """A time without an offset is the place's own, or else this box's."""
    if text is None:
        return datetime.now(UTC)
    try:
        parsed = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        parsed = None
    if parsed is None or not 1970 < parsed.year < 2200:
        raise EdgeAgentError(
            f"{text!r} is not a time that can be used. Write it like 2026-07-26T09:00+02:00."
        )
    return (
        parsed.replace(tzinfo=ZoneInfo(place.timezone))
        if place and not parsed.tzinfo
        else parsed.astimezone()
    )


def _described(place: Place) -> str:
    return f"{place.label('en')} ({f'{place.country} {place.lat:.2f}, {place.lon:.2f}'.strip()})"


def _holding(place: Place, forecast: Forecast) -> str:
    if not forecast:
        return "no forecast"
    origin = forecast.newest
    start, end, fetched = (
        datetime.fromtimestamp(moment, ZoneInfo(place.timezone))
        for moment in (forecast.start, forecast.end - 1, origin.fetched_at)
    )
    about = "about " if origin.guessed else ""
    return f"{origin.source}, {start:%Y-%m-%d} to {end:%Y-%m-%d}, fetched {about}{fetched:%Y-%m-%d %H:%M}"
