"""The command line. Each command lives in a module that is imported only when it runs.

A command module has `configure(command, parser)`, which adds the arguments and sets `run`,
a function of the parsed arguments that returns an exit status or None.
"""

import argparse
import gc
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from edge_agent import __version__
from edge_agent.base import notices
from edge_agent.cli.terminal import safe_streams
from edge_agent.errors import EdgeAgentError

COMMANDS = {
    "ask": ("ask", "Answer a question, or a file of questions"),
    "chat": ("ask", "Talk, with follow-ups"),
    "schedule": ("schedule", "List, cancel and run timers, reminders, schedules and watches"),
    "inbox": ("inbox", "Show the messages that jobs have left"),
    "level": ("level", "Show or set the highest rung of the ladder"),
    "config": ("config", "Show and change settings"),
    "weather": ("weather", "Keep, sync, import and draw forecasts"),
    "model": ("model", "Download, build and locate models"),
    "memory": ("memory", "Show and remove what is remembered"),
    "tools": ("tools", "List the tools and skills that load"),
    "cache": ("cache", "Show or clear the caches"),
    "serve": ("serve", "Run the daemon: HTTP, the page and background sync"),
    "service": ("service", "Install the daemon as a systemd unit"),
    "trace": ("traces", "Show what happened for one question"),
    "stats": ("traces", "Sum up the traces"),
    "doctor": ("doctor", "Check the board, clock, model and forecasts"),
    "bench": ("bench", "Measure this board"),
    "eval": ("tune", "Score a model and level on your own questions"),
    "tune": ("tune", "Teach the model your own tools"),
    "completion": ("completion", "Print a shell completion script"),
}
_ASK_GC_THRESHOLD = 100_000
"""Starting up makes many objects and little garbage. By default, looking for it takes a tenth of the time."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # With abbreviations, any new flag could break somebody's script.
        super().__init__(allow_abbrev=False, **options)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # -33.9,151.2 is a place and not a flag.

    def error(self, message: str) -> NoReturn:
        if message.endswith("required: ACTION"):
            self.exit(2, self.format_help())
        super().error(message)


def build_parser(commands: Sequence[str] = tuple(COMMANDS)) -> argparse.ArgumentParser:
    """A parser that lists every command and knows the arguments of `commands`."""
    parser = _Parser(prog="edge-agent", description="An offline agent for small boards.")
    parser.add_argument("--version", action="version", version=f"edge-agent {__version__}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (module, summary) in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=f"{summary}.")
        if name in commands:
            import_module(f"edge_agent.cli.{module}").configure(name, subparser)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    if argv is None and words[0] == "ask":
        gc.set_threshold(_ASK_GC_THRESHOLD)
    with safe_streams(), notices.collect() as notes:
        try:
            return _status_of(words)
        finally:
            for note in notes:
                print(f"note: {note}", file=sys.stderr)


def _status_of(words: list[str]) -> int:
    try:
        return _run(words)
    except EdgeAgentError as error:
        print(f"edge-agent: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        remedy = "Check the path, its permissions and the free space."
        print(f"edge-agent: {where}{error.strerror or error}. {remedy}", file=sys.stderr)
        return 1


def _run(words: list[str]) -> int:
    try:
        arguments = build_parser(words[:1]).parse_args(words)
        return int(arguments.run(arguments) or 0)
    finally:
        try:
            sys.stdout.flush()
        except OSError:
            # Or else Python tries again as it exits, and complains in its own words.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise
