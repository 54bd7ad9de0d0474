"""What Linux says about the board. Every file is optional, and a reading that fails is unknown."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from edge_agent.base.board import cgroups
from edge_agent.base.files import read_if_there

_UNDER_VOLTAGE, _SLOWED = 0x1, 0x6
"""Bits of the firmware's flags. Bit 3, a 3B+'s soft limit at 60 °C, is that board's normal state."""
_THROTTLED = "sys/devices/platform/soc*/*firmware/get_throttled"
"""`soc` up to the Pi 4, and `soc@107c000000` on the Pi 5."""
_MEMORY_FILES = {1: ("memory.limit_in_bytes", "memory.usage_in_bytes"), 2: ("memory.max", "memory.current")}


@dataclass(frozen=True)
class Signals:
    free_mb: int | None = None
    """What the kernel could hand out, within this process's cgroup if that has a limit."""
    temp_c: float | None = None
    throttled: bool | None = None
    under_voltage: bool | None = None


def read(root: Path = Path("/")) -> Signals:
    flags = next((_number(file, 16) for file in root.glob(_THROTTLED)), None)
    alarm = _voltage_alarm(root)
    if alarm is None and flags is not None:
        alarm = flags & _UNDER_VOLTAGE
    return Signals(
        min((free >> 20 for free in _free_bytes(root)), default=None),
        _temp_c(root),
        None if flags is None else bool(flags & _SLOWED),
        None if alarm is None else bool(alarm),
    )


def _free_bytes(root: Path) -> Iterator[int]:
    if (available_kib := _figures(root / "proc/meminfo").get("MemAvailable:")) is not None:
        yield available_kib << 10
    for version, group in cgroups("memory", root):
        limit, used = (_number(group / file) for file in _MEMORY_FILES[version])
        if limit and used:
            stat = _figures(group / "memory.stat")
            reclaimable = (stat.get(f"total_{n}", stat.get(n, 0)) for n in ("active_file", "inactive_file"))
            yield max(limit - used + sum(reclaimable), 0)


def _temp_c(root: Path) -> float | None:
    zones = sorted(root.glob("sys/class/thermal/thermal_zone*"))
    own = [
        zone
        for zone in zones
        if any(word in read_if_there(zone / "type").lower() for word in ("cpu", "soc", "pkg"))
    ]
    readings = (_number(zone / "temp") for zone in own or zones[:1])
    return max((milli / 1000 for milli in readings if milli and 0 < milli < 150_000), default=None)


def _voltage_alarm(root: Path) -> int | None:
    monitors = (
        one for one in root.glob("sys/class/hwmon/hwmon*") if read_if_there(one / "name") == "rpi_volt"
    )
    return next((_number(monitor / "in0_lcrit_alarm") for monitor in monitors), None)


def _figures(file: Path) -> dict[str, int]:
    rows = (line.split() for line in read_if_there(file).splitlines())
    return {row[0]: int(row[1]) for row in rows if len(row) > 1 and row[1].isdecimal()}


def _number(file: Path, base: int = 10) -> int | None:
    try:
        return int(read_if_there(file), base)
    except ValueError:
        return None
