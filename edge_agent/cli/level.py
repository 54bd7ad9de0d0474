"""`level`."""

import argparse
import json
from contextlib import closing

from edge_agent.client import daemon_health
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
    parser.add_argument("--json", action="store_true", help="print the level and its reason as JSON")
    parser.set_defaults(run=level)


def level(options: argparse.Namespace) -> None:
    settings = Settings.load()
    with closing(LevelSwitch(settings)) as switch:
        if options.level:
            switch.set(None if options.level == "auto" else int(options.level), fleet=options.fleet)
        chosen, described = switch.get(), switch.describe()
    unwatched = (
        "No daemon is running, so nothing watches the load."
        if chosen is None
        else f"The level is {described}."
    )
    state = daemon_health(settings.paths) or {"effective": chosen or 0, "reason": unwatched}
    effective, reason = state["effective"], state["reason"]
    if options.json:
        fields = {"level": "auto" if chosen is None else chosen, "effective": effective}
        print(json.dumps(fields | {"name": LEVELS[effective], "reason": reason}, ensure_ascii=False))
    elif chosen == effective:
        print(f"{described}: {LEVELS[effective]}")
    else:
        print(f"{described}: now at {effective}, {LEVELS[effective]}. {reason}")
