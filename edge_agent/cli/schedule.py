"""`edge-agent schedule list|cancel|run`."""

import argparse
import json
import sys
from collections.abc import Sequence
from contextlib import closing, redirect_stdout
from datetime import UTC, datetime
from pathlib import Path

from edge_agent.base.settings import Settings
from edge_agent.core.request import Request, parse_time
from edge_agent.errors import EdgeAgentError
from edge_agent.schedule.cancelling import cancel
from edge_agent.schedule.describing import entry_of
from edge_agent.schedule.store import JobStore


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    show = actions.add_parser("list", help="Show a user's jobs, soonest first")
    show.add_argument("--json", action="store_true", help="Print JSON")
    show.set_defaults(run=_list)
    drop = actions.add_parser("cancel", help='Cancel a job; the "off" of "for a while" is done now')
    drop.add_argument("id", metavar="ID", help="As `schedule list` shows it")
    drop.set_defaults(run=_cancel)
    run = actions.add_parser("run", help="Fire what is due and send messages on, once; for cron")
    run.set_defaults(run=_run)
    for action in (show, drop):
        action.add_argument("--user", default="owner", help="Whose jobs (default: owner)")
    for action in (drop, run):
        action.add_argument(
            "--tools", action="append", default=[], type=Path, metavar="FILE.py", help="Load a pack"
        )
    for action in (show, drop, run):
        action.add_argument("--now", metavar="ISO", help="Act as if it were this time")


def _list(arguments: argparse.Namespace) -> None:
    now = _moved_clock(arguments) or datetime.now(UTC)
    with closing(JobStore(Settings.load())) as store:
        jobs = [entry_of(job, now) for job in store.jobs(arguments.user)]
    if arguments.json:
        print(json.dumps({"scheduled": jobs}, ensure_ascii=False))
        return
    for job in jobs:
        when = "watching" if job["kind"] == "watch" else job["next"][:19].replace("T", " ")
        print(f"{job['id']:>4}  {when:19}  {job['text']}")
    if not jobs:
        print("Nothing is scheduled.")


def _cancel(arguments: argparse.Namespace) -> None:
    settings, now = Settings.load(), _moved_clock(arguments)
    with closing(JobStore(settings)) as store:
        seen = max((message.id for message in store.messages(arguments.user)), default=0)
        if not (outcome := cancel(store, arguments.user, arguments.id.strip(" #"), now or datetime.now(UTC))):
            raise EdgeAgentError(
                f"There is no job {arguments.id!r}. `edge-agent schedule list` shows the ids."
            )
        job, text = outcome
        print(text)
        if job.kind == "ending":
            _fire(settings, arguments.tools, now, job.id)
            for message in store.messages(arguments.user, seen):
                print(message.text)


def _run(arguments: argparse.Namespace) -> None:
    _fire(Settings.load(), arguments.tools, _moved_clock(arguments))


def _fire(settings: Settings, files: Sequence[Path], now: datetime | None, only: int | None = None) -> None:
    from edge_agent.schedule.timekeeper import Timekeeper

    for path in files:
        if not path.is_file():
            raise EdgeAgentError(f"There is no file {path}. Check the path after --tools.")
    timekeeper = Timekeeper(lambda: now or datetime.now(UTC))
    if timekeeper.has_work(settings):  # Most of cron's calls find none, and need not load any pack.
        from edge_agent.core.turn import Core

        with closing(Core.assemble(settings, files)) as core, redirect_stdout(sys.stderr):
            timekeeper.fire(core, only)
    timekeeper.forward(settings)


def _moved_clock(arguments: argparse.Namespace) -> datetime | None:
    if not arguments.now:
        return None
    now = parse_time(arguments.now)
    Request("", now)  # Refuses the years that a question would refuse.
    return now.astimezone(UTC)
