"""`edge-agent memory list|forget|pull`."""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from contextlib import closing

from edge_agent.base.paths import how_to_install
from edge_agent.base.settings import Settings
from edge_agent.cache import Caches
from edge_agent.cli.tables import counted
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import clean
from edge_agent.memory import Memory, sessions
from edge_agent.memory.entries import Entry
from edge_agent.schedule.store import JobStore
from edge_agent.traces.folder import TraceFolder
from edge_agent.types import JsonObject


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    show = actions.add_parser("list", help="show a user's profile, facts, notes and sessions")
    show.add_argument("--json", action="store_true", help="print JSON")
    show.set_defaults(run=_list)
    forget = actions.add_parser(
        "forget", help="remove entries, the turns that repeat them, caches and traces"
    )
    forget.add_argument("words", nargs="*", help="only what mentions these words")
    forget.add_argument("--kind", choices=("profile", "fact", "note", "session"), help="only this kind")
    forget.add_argument("--session", metavar="ID", help="only this session")
    forget.add_argument("--traces", action="store_true", help="the user's traces, even if nothing else goes")
    forget.add_argument("--all", action="store_true", help="everything about the user")
    forget.set_defaults(run=_forget)
    for action in (show, forget):
        action.add_argument("--user", default="owner", help="whose memory (default: owner)")
    actions.add_parser("pull", help="download the model for search by meaning").set_defaults(run=_pull)


def _list(arguments: argparse.Namespace) -> None:
    with closing(Memory(Settings.load())) as memory:
        overview = _overview(memory.entries(arguments.user))
    if arguments.json:
        print(json.dumps(overview, ensure_ascii=False))
        return
    sections = {
        "Profile": [f"{key}: {value}" for key, value in overview["profile"].items()],
        "Facts": overview["facts"],
        "Notes": overview["notes"],
        "Sessions": [
            f"{s['id']}: {s['title']} ({counted(s['turns'], 'turn')})" for s in overview["sessions"]
        ],
    }
    for heading, lines in sections.items():
        if lines:
            print(heading, *(f"  {clean(line)}" for line in lines), sep="\n")
    if not any(sections.values()):
        print(f"Nothing is remembered about {clean(arguments.user)}.")


def _overview(entries: Sequence[Entry]) -> JsonObject:
    turns = sorted((entry for entry in entries if entry.kind == "turn"), key=lambda turn: turn.position)
    openings = {turn.key: turn.text for turn in reversed(turns)}
    return {
        "profile": {entry.key: entry.text for entry in entries if entry.kind == "profile"},
        "facts": [entry.text for entry in entries if entry.kind == "fact"],
        "notes": [entry.text for entry in entries if entry.kind == "note"],
        "sessions": [
            {"id": id, "title": sessions.title(openings[id]), "turns": count}
            for id, count in Counter(turn.key for turn in turns).items()
        ],
    }


def _forget(arguments: argparse.Namespace) -> None:
    about = clean(" ".join(arguments.words)) or None
    is_narrowed = bool(about or arguments.kind or arguments.session)
    if arguments.all == (is_narrowed or arguments.traces):
        raise EdgeAgentError("Say what to forget: some words, --kind, --session or --traces; or else --all.")
    settings = Settings.load()
    gone: Sequence[Entry] = ()
    if is_narrowed or arguments.all:
        with closing(Memory(settings)) as memory:
            gone = memory.forget(arguments.user, about, kind=arguments.kind, session=arguments.session)
    counts = Counter("profile item" if e.kind == "profile" else e.kind for e in gone if e.kind != "session")
    # Cached answers, steps and traces may quote what was forgotten.
    if gone or arguments.all:
        with closing(Caches(settings)) as caches:
            caches.clear()
    traces = 0
    if gone or arguments.all or arguments.traces:
        traces = TraceFolder(settings.paths.data).forget(arguments.user)
    if what := ", ".join(counted(count, kind) for kind, count in counts.items()):
        print(f"Forgot {what}.")
    if traces or arguments.traces:
        print(f"Removed {counted(traces, 'trace')}.")
    elif not what:
        print("Nothing matched. `edge-agent memory list` shows what is remembered.")
    if arguments.all:
        _forget_messages(settings, arguments.user)


def _forget_messages(settings: Settings, user: str) -> None:
    """The jobs stay: a pump may depend on one."""
    with closing(JobStore(settings)) as store:
        if messages := store.clear_inbox(user):
            print(f"Removed {counted(messages, 'message')} from the inbox.")
        if jobs := store.jobs(user):
            print(f"Kept {counted(len(jobs), 'job')}. `edge-agent schedule cancel ID` removes one.")


def _pull(arguments: argparse.Namespace) -> None:
    try:
        from edge_agent.memory.embedders import MINILM_FOLDER, pull_minilm
    except ImportError:
        raise EdgeAgentError(f"This needs an extra. {how_to_install('embeddings')}") from None

    pull_minilm(folder := Settings.load().paths.models / MINILM_FOLDER)
    print(f"Saved in {folder}. Turn it on with: edge-agent config set memory.embeddings minilm")
