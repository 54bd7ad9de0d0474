"""Run a command as on a small board: on one core, in a cgroup with 512 MB of memory and no swap.

    sudo python3 scripts/small_box.py .venv/bin/edge-agent model pull

It exits with the command's status, or with 137 if the kernel killed any of its processes for memory.
"""

import argparse
import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

CGROUPS = Path("/sys/fs/cgroup")
KILLED = 137


def own_cgroup_v1() -> Path | None:
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, group = line.split(":", 2)
        if "memory" in controllers.split(","):
            return CGROUPS / "memory" / group.lstrip("/")
    return None


def run_in_v1(parent: Path, command: list[str], limit_mb: int) -> int:
    """The new group is a child of ours, so whatever limits us still holds."""
    group = parent / f"edge-agent-{os.getpid()}"
    group.mkdir()
    try:
        (group / "memory.limit_in_bytes").write_text(str(limit_mb << 20))
        (group / "memory.swappiness").write_text("0")
        join = ["sh", "-c", 'echo $$ > "$0" && exec "$@"', str(group / "cgroup.procs")]
        status = wait_for([*join, *command])
        peak_mb = int((group / "memory.max_usage_in_bytes").read_text()) >> 20
        kills = int((group / "memory.oom_control").read_text().partition("oom_kill ")[2].split()[0])
        print(
            f"Peak with page cache: {peak_mb} of {limit_mb} MB. Killed for memory: {kills}.", file=sys.stderr
        )
        return KILLED if kills else status
    finally:
        remove(group)


def remove(group: Path) -> None:
    """End whatever the command left running; a group with processes in it cannot be removed."""
    for _ in range(50):
        if not (left := (group / "cgroup.procs").read_text().split()):
            break
        for pid in left:
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
        time.sleep(0.1)
    group.rmdir()


def run_in_v2(command: list[str], limit_mb: int) -> int:
    """systemd owns the unified tree, and ends the whole scope at the first kill."""
    if "memory" not in (CGROUPS / "cgroup.controllers").read_text().split():
        sys.exit("The kernel limits no memory. On a Pi, add cgroup_enable=memory to cmdline.txt and reboot.")
    limits = (f"MemoryMax={limit_mb}M", "MemorySwapMax=0", "OOMPolicy=kill")
    return wait_for(["systemd-run", "--scope", "--quiet", *(f"--property={one}" for one in limits), *command])


def wait_for(command: list[str]) -> int:
    with subprocess.Popen(command) as process:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda received, frame: process.send_signal(received))
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--mb", type=int, default=512, help="the memory limit (default: 512)")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if not options.command:
        parser.error("name a command to run")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    try:
        if parent := own_cgroup_v1():
            return run_in_v1(parent, options.command, options.mb)
        return run_in_v2(options.command, options.mb)
    except OSError as error:
        sys.exit(f"Cannot make a cgroup: {error}. This needs root, and cgroup v1 or systemd.")


if __name__ == "__main__":
    sys.exit(main())
