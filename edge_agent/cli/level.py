"""`level`."""

import argparse
from contextlib import closing

from edge_agent.ladder.switch import LevelSwitch
from edge_agent.request import LEVELS
from edge_agent.settings import Settings


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    meanings = ", ".join(f"{number} {name}" for number, name in LEVELS.items())
    choices = [*map(str, LEVELS), "auto"]
    parser.add_argument(
        "level", nargs="?", type=str.lower, choices=choices, help=f"{meanings}; auto follows the load"
    )
    parser.add_argument("--fleet", action="store_true", help="set it on every box that shares fleet_url")
    parser.set_defaults(run=level)


def level(options: argparse.Namespace) -> None:
    with closing(LevelSwitch(Settings.load())) as switch:
        if options.level:
            switch.set(None if options.level == "auto" else int(options.level), fleet=options.fleet)
        chosen = switch.get()
        print("auto" if chosen is None else f"{chosen} ({LEVELS[chosen]})", "-", switch.describe())
