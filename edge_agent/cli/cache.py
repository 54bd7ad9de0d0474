"""`edge-agent cache stats|clear`."""

import argparse
import json
from contextlib import closing
from dataclasses import asdict

from edge_agent.base.settings import Settings
from edge_agent.cache import Caches


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    stats = actions.add_parser("stats", help="show the size of each cache")
    stats.add_argument("--json", action="store_true", help="print JSON")
    stats.set_defaults(run=_stats)
    actions.add_parser("clear", help="empty the caches, for running processes too").set_defaults(run=_clear)


def _stats(options: argparse.Namespace) -> None:
    settings = Settings.load()
    with closing(Caches(settings)) as caches:
        stats = caches.stats()
    if options.json:
        print(json.dumps({name: asdict(cache) for name, cache in stats.items()}))
        return
    for name, cache in stats.items():
        in_fleet = "" if cache.fleet_entries is None else f"  {cache.fleet_entries:,} in the fleet"
        print(f"{name:<7}{cache.entries:>9,} entries{cache.bytes / (1 << 20):>7.1f} MB{in_fleet}")
    print(f"In {settings.paths.cache}, capped at {settings.general.cache_mb} MB.")


def _clear(options: argparse.Namespace) -> None:
    with closing(Caches(Settings.load())) as caches:
        caches.clear()
    print("Cleared the result, step and tool caches.")
