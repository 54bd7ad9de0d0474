"""The agent's parts, kept in step with the owner's files."""

import threading
from dataclasses import replace

from edge_agent.base import notices
from edge_agent.base.files import stamp_of
from edge_agent.base.settings import Settings
from edge_agent.core.assembly import assemble, check_tables
from edge_agent.core.turn import Core
from edge_agent.daemon.gate import Gate, Gated
from edge_agent.errors import EdgeAgentError
from edge_agent.llm.choice import open_model
from edge_agent.llm.model import Model
from edge_agent.llm.process import LocalModel
from edge_agent.traces.record import secrets_in

_OWNER_FILES = ("rules.toml", "faq.toml")
_SHAPES_NO_STORE = ("home", "units", "role", "task", "deadline_s", "allow", "packs", "weather", "server")
_RETIREMENT_S = 120.0


class LiveCore:
    def __init__(self, settings: Settings, gate: Gate, model: Model | None = None) -> None:
        self._gate, self._is_model_fixed = gate, model is not None
        self._lock = threading.Lock()
        self._stamp: list[tuple[int, int, int] | None] = []
        self._watch(settings)
        self.model = model or open_model(settings)
        with notices.collect() as found:
            self.core = Core.assemble(settings, model=Gated(gate, self.model))
        self.problems = found
        """What is wrong with the owner's files, which every command should hear of and not just the first."""

    def current(self) -> Core:
        """The core for the files as they are now. While they are broken, the last good one."""
        if self._read_stamp() != self._stamp or self._lock.locked():
            with self._lock:
                if (stamp := self._read_stamp()) != self._stamp:
                    self._stamp = stamp
                    with notices.collect() as self.problems:
                        try:
                            self._reload()
                        except EdgeAgentError as error:
                            notices.report(f"{error} Until then the daemon keeps its last settings.")
        return self.core

    def adopt_new_build(self) -> None:
        """Take up a model that `model pull` has built since."""
        with self._lock:
            if isinstance(self.model, LocalModel) and not self._is_model_fixed:
                found = open_model(self.core.settings)
                if isinstance(found, LocalModel) and found.path != self.model.path and found.path.is_file():
                    self.model, self.core = found, replace(self.core, model=Gated(self._gate, found))

    def _reload(self) -> None:
        old = self.core
        settings = Settings.load(old.settings.paths)
        was, now = old.settings.values, settings.values
        changed = {key for key in was.keys() | now.keys() if was.get(key) != now.get(key)}
        is_same_model = self._is_model_fixed or not changed & {"model", "model_api_key"}
        model = self.model if is_same_model else open_model(settings)
        self._watch(settings)
        # The trace log must learn of a new key, to hide it.
        if changed.issubset(_SHAPES_NO_STORE) and set(secrets_in(was)) == set(secrets_in(now)):
            toolbox = assemble(settings, old.memory)
            check_tables(settings, toolbox.packs)
            self.core = replace(old, settings=settings, toolbox=toolbox)
            return
        self.model, self.core = model, Core.assemble(settings, model=Gated(self._gate, model))
        retirement = threading.Timer(_RETIREMENT_S, old.close)  # Questions in flight still use it.
        retirement.daemon = True
        retirement.start()

    def _watch(self, settings: Settings) -> None:
        packs = [*map(settings.resolve, settings.general.packs)]
        folders = dict.fromkeys(file.parent / "skills" for file in (settings.file, *packs))
        skills = (skill for folder in folders for skill in (folder, *folder.glob("[!.]*")))
        self._files = [settings.file, *map(settings.resolve, _OWNER_FILES), *packs, *skills]
        self._stamp = self._read_stamp()

    def _read_stamp(self) -> list[tuple[int, int, int] | None]:
        return [stamp_of(file) for file in self._files]
