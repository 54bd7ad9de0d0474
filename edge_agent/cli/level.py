"""`level`."""

import argparse
import json
from contextlib import closing

from edge_agent.base.settings import Settings
from edge_agent.core.ladder.switch import LevelSwitch
from edge_agent.daemon.client import daemon_health
from edge_agent.errors import EdgeAgentError
from edge_agent.types import LEVELS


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
    if options.fleet and not options.level:
        raise EdgeAgentError("--fleet needs a level to set, as in `edge-agent level 2 --fleet`.")
    settings = Settings.load()
    with closing(LevelSwitch(settings)) as switch:
        if options.level:
            switch.set(None if options.level == "auto" else int(options.level), fleet=options.fleet)
        chosen, origin = switch.get(), switch.describe()
    name = "auto" if chosen is None else chosen
    alone = "No daemon is running, so nothing watches the load." if chosen is None else f"It was {origin}."
    state = daemon_health(settings.paths) or {"effective": chosen or 0, "reason": alone}
    effective, reason = state["effective"], state["reason"]
    if options.json:
        fields = {"level": name, "effective": effective, "name": LEVELS[effective], "reason": reason}
        print(json.dumps(fields, ensure_ascii=False))
    elif chosen == effective:
        print(f"{name} ({LEVELS[effective]}), {origin}.")
    else:
        print(f"{name}, now at {effective} ({LEVELS[effective]}). {reason}")
