"""The agent's parts, kept in step with the owner's files. Loading never holds a question up for long."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from edge_agent.base import notices
from edge_agent.base.files import stamp_of
from edge_agent.base.secrets import secrets_in
from edge_agent.base.settings import Settings
from edge_agent.cache import Caches
from edge_agent.core.assembly import assemble, check_tables
from edge_agent.core.ladder.switch import LevelSwitch
from edge_agent.core.turn import Core
from edge_agent.daemon.model_queue import ModelQueue, QueuedModel
from edge_agent.errors import EdgeAgentError
from edge_agent.llm.choice import open_model
from edge_agent.llm.model import Model
from edge_agent.llm.process import LocalModel
from edge_agent.memory import Memory
from edge_agent.tools.loading import close_pack
from edge_agent.tools.shelf import Shelf
from edge_agent.traces import TraceLog

RELOAD_THREAD = "reload"
WAIT_S = 2.0
"""Questions wait this long from the start of a reload, so that a quick one applies to the very next."""
_RETIREMENT_S = 120.0
_OWNER_FILES = ("rules.toml", "faq.toml")
_PARTS: dict[str, tuple[Callable[[Settings], Any], set[str]]] = {
    "caches": (Caches, {"cache_mb", "fleet_url"}),
    "memory": (Memory, {"memory"}),
    "switch": (LevelSwitch, {"fleet_url"}),
    "traces": (TraceLog, {"traces", "a secret"}),  # It must learn of a new key, to hide it.
}
"""The core's stores, and the settings that each is built from."""


class LiveCore:
    def __init__(self, settings: Settings, queue: ModelQueue, model: Model | None = None) -> None:
        self._queue, self._is_model_fixed = queue, model is not None
        self._shelf, self._lock = Shelf(), threading.Lock()
        self._loader: threading.Thread | None = None
        self._wait_until = 0.0
        self._stamps = _stamps(settings)
        self.model = model or open_model(settings)
        with notices.collect() as found, self._shelf.restocking():
            self.core = Core.assemble(settings, model=QueuedModel(queue, self.model))
        self.problems = found
        """What is wrong with the owner's files now."""

    def current(self) -> Core:
        """The core for the files as they are now. While they load or are broken, the last good one."""
        self._wait_for_loader()
        with self._lock:
            if not self._is_loading and self._is_stale:
                self._wait_until = time.monotonic() + WAIT_S
                loader = threading.Thread(target=self._load, name=RELOAD_THREAD, daemon=True)
                loader.start()
                self._loader = loader
        self._wait_for_loader()
        return self.core

    def adopt_new_build(self) -> None:
        """Take up a model, or a reader for it, that `model pull` has built since."""
        with self._lock:
            if isinstance(self.model, LocalModel) and not self._is_model_fixed and not self._is_loading:
                found = open_model(self.core.settings)
                in_use = set(self.model.files)
                if isinstance(found, LocalModel) and found.path.is_file() and set(found.files) - in_use:
                    self.model, self.core = found, replace(self.core, model=QueuedModel(self._queue, found))

    @property
    def _is_loading(self) -> bool:
        return self._loader is not None and self._loader.is_alive()

    @property
    def _is_stale(self) -> bool:
        return self._shelf.is_stale or any(stamp_of(file) != was for file, was in self._stamps.items())

    def _wait_for_loader(self) -> None:
        if loader := self._loader:
            loader.join(max(self._wait_until - time.monotonic(), 0.0))

    def _load(self) -> None:
        self._stamps = _stamps(self.core.settings)
        with notices.collect() as found:
            try:
                with self._shelf.restocking():
                    self._replace_what_changed()
            except Exception as error:  # A settings class of the owner's may raise anything.
                cause = str(error) if isinstance(error, EdgeAgentError) else f"Reloading failed: {error!r}."
                notices.report(f"{cause} Until that is mended the daemon keeps its last settings.")
        self.problems = found
        for problem in found:
            notices.tell_owner(problem)

    def _replace_what_changed(self) -> None:
        old = self.core
        settings = Settings.load(old.settings.paths)
        self._stamps = _stamps(settings) | self._stamps
        changed = _changed(old.settings, settings)
        is_same_model = self._is_model_fixed or not changed & {"model", "model_api_key"}
        model = self.model if is_same_model else open_model(settings)
        parts = {name: build(settings) for name, (build, keys) in _PARTS.items() if changed & keys}
        try:
            toolbox = assemble(settings, parts.get("memory", old.memory))
            check_tables(settings, toolbox.packs)
        except Exception:
            _retire([part.close for part in parts.values()])
            raise
        queued = QueuedModel(self._queue, model)
        self.model, self.core = model, replace(old, settings=settings, toolbox=toolbox, model=queued, **parts)
        # A pack that was only edited is not closed: that could release pins which its new version holds.
        names = {pack.name for pack in toolbox.packs}
        gone = [
            partial(close_pack, pack) for pack in old.toolbox.packs if pack.close and pack.name not in names
        ]
        _retire([*gone, *(getattr(old, name).close for name in parts)])


def _changed(old: Settings, new: Settings) -> set[str]:
    was, now = old.values, new.values
    keys = {key for key in was.keys() | now.keys() if was.get(key) != now.get(key)}
    return keys if set(secrets_in(was)) == set(secrets_in(now)) else {*keys, "a secret"}


def _retire(closers: list[Callable[[], object]]) -> None:
    """Later, for questions in flight still use them."""
    for close in closers:
        timer = threading.Timer(_RETIREMENT_S, close)
        timer.daemon = True
        timer.start()


def _stamps(settings: Settings) -> dict[Path, object]:
    packs = [*map(settings.resolve, settings.general.packs)]
    folders = dict.fromkeys(file.parent / "skills" for file in (settings.file, *packs))
    skills = (skill for folder in folders for skill in (folder, *folder.glob("[!.]*")))
    files = (settings.file, *map(settings.resolve, _OWNER_FILES), *packs, *skills)
    return {file: stamp_of(file) for file in files}
