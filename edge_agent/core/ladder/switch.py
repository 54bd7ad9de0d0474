"""The level that the owner has set, for this box or for the whole fleet."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from edge_agent.base import notices
from edge_agent.base.files import read_if_there, set_aside, stamp_of, unwritable
from edge_agent.base.locks import locked
from edge_agent.base.settings import Settings
from edge_agent.base.stored import read_stored, write_stored
from edge_agent.base.validation import InvalidValue
from edge_agent.core.ladder.fleet_switch import FleetSetting, FleetSwitch, Level
from edge_agent.errors import EdgeAgentError
from edge_agent.types import LEVELS

FORMAT_VERSION = 1


@dataclass(frozen=True)
class _Choice:
    level: Level = None
    by: str | None = None
    """Either "this box" or "the fleet"; None if nobody has chosen."""
    fleet_id: str | None = None
    """The last fleet setting that was weighed against this choice."""
    boot_id: str | None = None
    uptime_s: float = 0.0
    """When it was made, on a clock that cannot be set and that means something only during `boot_id`."""


class LevelSwitch:
    def __init__(self, settings: Settings) -> None:
        self._file = settings.paths.data / "level.json"
        self._lock = threading.RLock()
        self._stamp: tuple[int, ...] | None = None
        self._choice = _Choice()
        url = settings.general.fleet_url
        self._fleet = FleetSwitch(url, self._weigh) if url else None

    def get(self) -> int | None:
        """The highest rung to try; None is auto."""
        return self._current().level

    def set(self, level: int | None, *, fleet: bool = False) -> None:
        if level is not None and (type(level) is not int or level not in LEVELS):
            raise EdgeAgentError(f"There is no level {level!r}. Choose 0, 1, 2, 3 or auto.")
        if fleet:
            if self._fleet is None:
                raise EdgeAgentError("This box is in no fleet. Set fleet_url to a Redis or Valkey URL.")
            self._fleet.publish(level)
            return
        if self._fleet:
            self._fleet.poll()
        with self._changing() as old:
            self._save(_Choice(level, "this box", old.fleet_id, *_moment()))

    def describe(self) -> str:
        """Who set the level: "set by this box", "set by the fleet" or "the default"."""
        by = self._current().by
        return f"set by {by}" if by else "the default"

    def close(self) -> None:
        if self._fleet:
            self._fleet.close()

    def _current(self) -> _Choice:
        if self._fleet:
            self._fleet.watch()
        try:
            return self._load()
        except EdgeAgentError as error:
            notices.report(str(error))
            return self._choice

    def _weigh(self, setting: FleetSetting) -> None:
        """Adopt a fleet setting unless this box's is newer. Ages are compared, never clock readings."""
        if setting.id == self._choice.fleet_id:
            return
        boot_id, uptime_s = _moment()
        chosen = _Choice(setting.level, "the fleet", setting.id, boot_id, uptime_s - setting.age_s)
        try:
            with self._changing() as old:
                is_older = boot_id is not None and old.boot_id == boot_id and old.uptime_s > chosen.uptime_s
                if is_older or old.fleet_id == setting.id:
                    chosen = replace(old, fleet_id=setting.id)
                self._save(chosen)
        except EdgeAgentError as error:
            notices.report(str(error))
            self._choice = chosen

    @contextmanager
    def _changing(self) -> Iterator[_Choice]:
        """Hold off other threads and processes between reading the choice and replacing it."""
        try:
            with locked(self._file.with_suffix(".lock")):
                yield self._load()
        except OSError as error:
            raise unwritable(self._file, error) from error

    def _save(self, choice: _Choice) -> None:
        write_stored(self._file, choice, FORMAT_VERSION)
        with self._lock:
            self._stamp = ()

    def _load(self) -> _Choice:
        with self._lock:
            if (stamp := stamp_of(self._file)) != self._stamp:
                self._choice = _Choice()
                if stamp:
                    self._choice = self._read()
                self._stamp = stamp
            return self._choice

    def _read(self) -> _Choice:
        with suppress(InvalidValue):
            return read_stored(self._file, _Choice, FORMAT_VERSION)
        kept = self._file
        with suppress(OSError):
            kept = set_aside(self._file)
        notices.report(f"The stored level was damaged and is kept as {kept}. The level is auto again.")
        return _Choice()


def _moment() -> tuple[str | None, float]:
    boot_id = read_if_there(Path("/proc/sys/kernel/random/boot_id"))
    return (boot_id, time.monotonic()) if boot_id else (None, 0.0)
