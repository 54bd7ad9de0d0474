"""Answering through the daemon when one runs in this home, and in this process when none does.

The daemon is reached by a socket in the data folder that only its owner can open. Each message is a line
of JSON, and the daemon sends an empty line every second while it works.
"""

import json
import os
import socket
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from edge_agent import __version__
from edge_agent.base import notices
from edge_agent.base.paths import Paths, expanded, is_model_file, offline
from edge_agent.base.settings import Settings
from edge_agent.core.request import Request
from edge_agent.errors import EdgeAgentError
from edge_agent.language import words
from edge_agent.language.text import clean, language_of
from edge_agent.llm.model import Model, ModelUnavailable, Prompt
from edge_agent.types import STATIC, Answer, JsonObject

if TYPE_CHECKING:
    from edge_agent.core.turn import Core

SOCKET_NAME = "daemon.sock"
SILENCE_S = 4.0
"""A daemon that says nothing for this long is taken for dead."""
REQUEST_FIELDS = ("text", "session", "user", "level", "use_cache", "confirmed", "mode")
_MAX_ADDRESS_BYTES = 100


class Gone(Exception):
    """The daemon died or hangs."""

    def __init__(self, was_sent: bool) -> None:
        self.was_sent = was_sent


@contextmanager
def socket_address(paths: Paths) -> Iterator[str]:
    """The kernel takes about 100 bytes of path, so a deep home is reached through an open folder."""
    if len(os.fsencode(path := paths.data / SOCKET_NAME)) <= _MAX_ADDRESS_BYTES or sys.platform != "linux":
        yield str(path)
        return
    folder = os.open(paths.data, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{SOCKET_NAME}"
    finally:
        os.close(folder)


class Connection:
    def __init__(self, paths: Paths) -> None:
        self._socket, self._lock = socket.socket(socket.AF_UNIX), threading.Lock()
        self._socket.settimeout(SILENCE_S)
        self._lines = self._socket.makefile("rb")
        self.greeting: JsonObject = {}
        try:
            with socket_address(paths) as address:
                self._socket.connect(address)
        except OSError:
            self.close()
            raise Gone(was_sent=False) from None

    def call(self, op: str, **fields: object) -> JsonObject:
        with self._lock:
            was_sent = False
            try:
                self._socket.sendall(json.dumps({"op": op, **fields}, default=str).encode() + b"\n")
                was_sent = True
                reply: JsonObject = json.loads(next((line for line in self._lines if line != b"\n"), b""))
            except (OSError, ValueError):
                self.close()
                raise Gone(was_sent) from None
        if "refused" in reply:
            raise EdgeAgentError(reply["refused"])
        return reply

    def close(self) -> None:
        self._lines.close()
        self._socket.close()


def connect(paths: Paths, model: str | None = None) -> Connection | None:
    """The daemon of this home, ready to use `model`, or None if none answers."""
    if not os.path.exists(paths.data / SOCKET_NAME):  # noqa: PTH110 (pathlib raises in a folder we may not read)
        return None
    if model and is_model_file(model):
        model = str(expanded(model).absolute())  # The daemon works in another folder.
    try:
        connection = Connection(paths)
        connection.greeting = connection.call("hello", version=__version__, model=model)
    except Gone as gone:
        if gone.was_sent:
            notices.report("The daemon does not respond. Restart it.")
        return None
    if connection.greeting["version"] != __version__:
        notices.report(
            f"The daemon runs release {connection.greeting['version']} and is not used. Restart it."
        )
        connection.close()
        return None
    return connection


def daemon_health(paths: Paths) -> JsonObject | None:
    """What /healthz would say, or None if no daemon runs in this home."""
    if connection := connect(paths):
        connection.close()
    return connection.greeting if connection else None


def flush_traces(paths: Paths) -> None:
    """Have this home's daemon write the traces that it still holds in memory."""
    if connection := connect(paths):
        with closing(connection), suppress(Gone):
            connection.call("flush_traces")


class Client:
    def __init__(self, settings: Settings, tools: Sequence[Path] = (), model: str | None = None) -> None:
        self._settings, self._tools, self._model = settings, tools, model
        self._daemon = connect(settings.paths, model)
        self._core: Core | None = None
        # A file's tools expect this process's folder, environment and rights, and offline is a promise
        # that the daemon has not made. Such questions run here, and only borrow its model.
        self._borrows = self._daemon is not None and (
            bool(tools) or offline() > self._daemon.greeting["offline"]
        )
        if self._borrows or not self._daemon:
            self._here()  # So that a broken set-up shows before the first question.

    def answer(self, request: Request) -> Answer:
        """Whoever runs a command is the owner, so the notes also say what is wrong with the set-up."""
        answer = self._answer(request)
        problems = self._daemon.greeting.pop("broken", ()) if self._daemon and not self._borrows else ()
        return replace(answer, notes=tuple(dict.fromkeys((*answer.notes, *problems, *notices.drain()))))

    def _answer(self, request: Request) -> Answer:
        if daemon := self._daemon:
            try:
                if not self._borrows:
                    return Answer.from_json(daemon.call("ask", **_to_json(request)))
                health = daemon.call("health")
                request = replace(
                    request, auto_level=health["auto_level"], deadline=monotonic() + health["deadline_s"]
                )
            except Gone as gone:
                self._lose_daemon()
                if gone.was_sent and not self._borrows and _may_change(self._here(), request):
                    return _unsure(request)
        return self._here().answer(request)

    def close(self) -> None:
        for part in (self._daemon, self._core):
            if part:
                part.close()

    def _here(self) -> "Core":
        from edge_agent.core.turn import Core

        if self._core is None:
            model = _Borrowed(self._daemon) if self._daemon else self._model
            self._core = Core.assemble(self._settings, self._tools, model)
        return self._core

    def _lose_daemon(self) -> None:
        from edge_agent.llm.choice import open_model

        self._daemon = None
        if self._core:
            self._core = replace(self._core, model=open_model(self._settings, self._model))
        notices.report("The daemon stopped, so this command now answers by itself.")


class _Borrowed(Model):
    def __init__(self, daemon: Connection) -> None:
        self._daemon = daemon

    @property
    def reads(self) -> bool:
        return bool(self._daemon.greeting.get("reads"))

    @property
    def identity(self) -> str:
        return str(self._daemon.greeting["identity"])

    def complete(self, prompt: Prompt, deadline: float) -> str:
        try:
            reply = self._daemon.call("complete", prompt=prompt.to_json(), deadline=deadline)
        except (Gone, EdgeAgentError):
            raise ModelUnavailable("The daemon, which holds the model, stopped answering.") from None
        if "unavailable" in reply:
            raise ModelUnavailable(reply["unavailable"])
        return str(reply["text"])

    def close(self) -> None:
        """The model stays with the daemon."""


def _to_json(request: Request) -> JsonObject:
    now = request.now if request.now is None or request.now.tzinfo else request.now.astimezone()
    fields = {name: getattr(request, name) for name in REQUEST_FIELDS}
    return fields | {"text": request.text[:10_000], "now": now and now.isoformat()}


def _may_change(core: "Core", request: Request) -> bool:
    """A question never does. The rest takes consent, by flag or reply, or a tool that asks for none."""
    from edge_agent.core.assembly import unconfirmed
    from edge_agent.reasoning.moods import is_question

    if is_question(clean(request.text[:10_000])):
        return False
    if request.confirmed or request.session:
        return True
    free = unconfirmed(core.toolbox, core.settings)
    steps = core.answer(replace(request, rehearsal=True)).steps
    return any(step.tool in free and step.error == "NEEDS_CONFIRMATION" for step in steps)


def _unsure(request: Request) -> Answer:
    language = language_of(request.text)
    return Answer(words(language, "daemon")["unsure"], "no_data", language, STATIC, "faq")
