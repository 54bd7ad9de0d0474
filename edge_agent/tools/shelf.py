"""The packs that are loaded, kept with their state for as long as their files stay the same."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from edge_agent.base import notices
from edge_agent.base.files import stamp_of
from edge_agent.base.timeouts import Overdue, within
from edge_agent.errors import EdgeAgentError
from edge_agent.tools.imports import forget, own_modules
from edge_agent.tools.pack import Pack

LOAD_LIMIT_S = 20.0
RELOAD_WAIT_S = 1.0
"""Once there are packs to go on with, a slow one finishes behind the others and is taken up then."""

_Stamps = dict[Path, object]


@dataclass
class _Entry:
    stamps: _Stamps
    pack: Pack | None = None
    """The last good one."""
    fault: str | None = None
    loading: Future[Pack] | None = None


class Shelf:
    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}
        self._modules: dict[tuple[str, Path], _Stamps] = {}
        """For each module that a pack imports, its file and those that it imports in turn."""
        self._unused: set[str] = set()
        self._wait_s = LOAD_LIMIT_S
        self._seen: _Stamps = {}
        self._awaited: list[Future[Pack]] = []

    @property
    def is_stale(self) -> bool:
        """Whether a file has changed, or a slow pack has finished, since the last restocking."""
        return _differs(self._seen) or any(loading.done() for loading in self._awaited)

    @contextmanager
    def restocking(self) -> Iterator[None]:
        """Inside, packs are loaded onto this shelf. Those that are no longer asked for leave it."""
        self._seen, self._awaited = {file: stamp_of(file) for file in self._seen}, []
        for module in [module for module, stamps in self._modules.items() if _differs(stamps)]:
            forget(*module)
            del self._modules[module]
        self._unused, token = set(self._entries), _in_use.set(self)
        try:
            yield
        finally:
            _in_use.reset(token)
        self._entries = {key: entry for key, entry in self._entries.items() if key not in self._unused}
        self._wait_s = RELOAD_WAIT_S

    def pack(
        self, source: str, load: Callable[[], Pack], file: Path | None = None, *, is_limited: bool = True
    ) -> Pack | None:
        """The pack from `source`, loaded again only if `file` or a module that it imports has changed."""
        self._unused.discard(source)
        entry = self._entries.get(source)
        if entry is None or _differs(entry.stamps) or (entry.fault and not entry.loading):
            last = entry.pack if entry and (file is None or file.exists()) else None
            entry = self._entries[source] = _Entry(self._stamps(file), last)
            self._begin(entry, source, partial(within, self._wait_s, load, "pack") if is_limited else load)
            entry.stamps = self._stamps(file) | entry.stamps  # Only now is it known where its imports lie.
        elif entry.loading and entry.loading.done():
            self._settle(entry, entry.loading.result)
            entry.stamps = self._stamps(file) | entry.stamps
        self._seen |= entry.stamps
        self._awaited += [entry.loading] if entry.loading else []
        if entry.fault:
            meanwhile = "Its last good version is in use." if entry.pack else "Until then it is left out."
            notices.report(f"{entry.fault} {meanwhile}")
        return entry.pack

    def recall(self, key: str) -> Pack | None:
        """A pack that has no file, such as a server's."""
        self._unused.discard(key)
        return entry.pack if (entry := self._entries.get(key)) else None

    def keep(self, key: str, pack: Pack) -> Pack:
        self._entries[key] = _Entry({}, pack)
        return pack

    def _begin(self, entry: _Entry, source: str, load: Callable[[], Pack]) -> None:
        try:
            with redirect_stdout(sys.stderr):  # Standard output belongs to the answers.
                self._settle(entry, load)
        except Overdue as overdue:
            entry.loading = overdue.outcome
            entry.fault = f"{source} is still loading after {self._wait_s:g} s. If it hangs, mend it."

    def _settle(self, entry: _Entry, outcome: Callable[[], Pack]) -> None:
        entry.loading = entry.fault = None
        try:
            entry.pack = outcome()
        except EdgeAgentError as error:
            entry.fault = str(error)

    def _stamps(self, file: Path | None) -> _Stamps:
        if file is None or _in_use.get() is not self:
            return {}
        modules = own_modules(file, file.parent) if file.suffix != ".toml" else {}
        for name, source in modules.items():
            beneath = own_modules(source, file.parent, name).values()
            self._modules.setdefault((name, source), {one: stamp_of(one) for one in (source, *beneath)})
        return {one: stamp_of(one) for one in (file, *modules.values())}


_in_use: ContextVar[Shelf | None] = ContextVar("shelf", default=None)


def current_shelf() -> Shelf:
    """The daemon's while it restocks. Anyone else loads onto an empty one."""
    return _in_use.get() or Shelf()


def _differs(stamps: _Stamps) -> bool:
    return any(stamp_of(file) != stamp for file, stamp in stamps.items())
