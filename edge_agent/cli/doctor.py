"""`doctor`."""

import argparse

from edge_agent import board
from edge_agent.settings import Settings


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=doctor)


def doctor(options: argparse.Namespace) -> None:
    print(f"{board.name()}: {board.cores()} cores; the deadline is {board.deadline_s(Settings.load()):g} s")
