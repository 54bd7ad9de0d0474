"""`ask` and `chat`."""

import argparse
import contextlib
import io
import json
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from edge_agent.base.files import decode, json_lines, read_text
from edge_agent.base.settings import Settings
from edge_agent.cli.steps import describe
from edge_agent.core.request import MODES, Request, fields_of, parse_time
from edge_agent.daemon.client import Client
from edge_agent.errors import EdgeAgentError
from edge_agent.types import LEVELS, Answer

MAX_BATCH_BYTES = 64 << 20

Answerer = Callable[[Request], Answer]


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    if command == "ask":
        parser.add_argument("text", nargs="*", metavar="TEXT", help="the question")
        parser.add_argument(
            "--batch", metavar="FILE", help='lines of {"text", "now"?, "session"?}, or - for stdin'
        )
        parser.add_argument("--json", action="store_true", help="print the whole answer as JSON")
    parser.add_argument("--trace", action="store_true", help="show the steps")
    parser.add_argument("--level", type=int, choices=LEVELS, help="the highest rung to try")
    parser.add_argument("--now", metavar="ISO", help="answer as if it were this time")
    parser.add_argument("--session", metavar="ID", help="keep context between questions")
    parser.add_argument("--user", default="owner", metavar="NAME", help="whose memory to use")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor fill the caches")
    parser.add_argument("--model", help="a catalogue name, a GGUF file or an OpenAI-compatible URL")
    parser.add_argument(
        "--tools", action="append", default=[], type=Path, metavar="FILE.py", help="load a pack"
    )
    parser.add_argument("--yes", action="store_true", help="confirm changes in advance")
    parser.add_argument("--mode", choices=MODES, default="auto", help="override the router")
    parser.set_defaults(run=ask if command == "ask" else chat)


def ask(options: argparse.Namespace) -> None:
    if bool(options.text) == bool(options.batch):
        raise EdgeAgentError(
            'Give either a question, as in `edge-agent ask "Will it rain?"`, or --batch FILE.'
        )
    request = _request(options, " ".join(options.text))
    requests = _batch(options.batch, request) if options.batch else [request]
    with _answerer(options) as answer_to:
        for answer in map(answer_to, requests):
            if options.json or options.batch:
                print(json.dumps(answer.to_json(), ensure_ascii=False, default=str), flush=True)
            else:
                _show(answer, options.trace)


def chat(options: argparse.Namespace) -> None:
    from edge_agent.cli.inbox import showing_messages

    with contextlib.suppress(ImportError):
        import readline  # noqa: F401 (gives `input` its line editing and history)

    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")  # Some terminals erase only part of a Chinese character.
    request = replace(_request(options, ""), session=options.session or f"chat-{os.urandom(4).hex()}")
    print(f"Session {request.session}. Ctrl-D or `exit` ends it.", file=sys.stderr)
    messages = showing_messages(Settings.load(), request.user)
    with _answerer(options) as answer_to, messages, contextlib.suppress(EOFError):
        while (text := input("> " if sys.stdin.isatty() else "").strip()).lower() not in ("exit", "quit"):
            if text:
                _show(answer_to(replace(request, text=text)), options.trace)


def _request(options: argparse.Namespace, text: str) -> Request:
    now = parse_time(options.now) if options.now else None
    return Request(
        text,
        now,
        options.session,
        options.user,
        options.level,
        not options.no_cache,
        options.yes,
        options.mode,
    )


def _batch(source: str, defaults: Request) -> list[Request]:
    """Read every line first, so that a bad one is found before any change is made."""
    if source != "-":
        text = read_text(Path(source), MAX_BATCH_BYTES)
    elif len(raw := sys.stdin.buffer.read(MAX_BATCH_BYTES + 1)) > MAX_BATCH_BYTES:
        raise EdgeAgentError(f"The batch is over the limit of {MAX_BATCH_BYTES >> 20} MiB. Split it.")
    else:
        text = decode(raw, source := "standard input")
    requests = []
    for where, row in json_lines(text, source):
        try:
            requests.append(replace(defaults, **fields_of(row)))
        except EdgeAgentError as error:
            raise EdgeAgentError(f"{where}: {error}") from None
    return requests


@contextlib.contextmanager
def _answerer(options: argparse.Namespace) -> Iterator[Answerer]:
    for path in options.tools:
        if not path.is_file():
            raise EdgeAgentError(f"There is no file {path}. Check the path after --tools.")
    with contextlib.closing(Client(Settings.load(), options.tools, options.model)) as client:

        def answer_to(request: Request) -> Answer:
            with contextlib.redirect_stdout(sys.stderr):  # What a tool prints must not spoil the JSON.
                return client.answer(request)

        yield answer_to


def _show(answer: Answer, trace: bool) -> None:
    if trace:
        print(describe(answer), end="\n\n")
    print(answer.text, flush=True)
    for note in answer.notes:
        print(f"note: {note}", file=sys.stderr)
