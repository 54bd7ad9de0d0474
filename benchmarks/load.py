"""Load a real daemon over loopback, on one core, and check every answer against the stored forecast.

    python benchmarks/load.py                       # 32 clients, 30 s, auto
    python benchmarks/load.py --switch 5:2 --switch 10:auto --kill 12 --stop 20
    python benchmarks/load.py --level 2 --no-model  # the rules' throughput, and the daemon's own memory

It runs in a scratch home with made-up forecasts and no network, and exits 1 if any request failed, had a
wrong figure or missed its deadline, or if the level did not come back.
"""

import argparse
import asyncio
import contextlib
import io
import itertools
import json
import os
import random
import re
import signal
import sys
import tempfile
import time
import zlib
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from edge_agent import cli
from edge_agent.base import board

NOW = datetime.fromisoformat("2026-07-26T09:00+02:00")
MIDNIGHT, HOUR = NOW.replace(hour=0), timedelta(hours=1)
PLACES = {
    "Amsterdam": (52.37, 4.89),
    "Barcelona": (41.39, 2.16),
    "Berlin": (52.52, 13.41),
    "Brussels": (50.85, 4.35),
    "Budapest": (47.50, 19.04),
    "Copenhagen": (55.68, 12.57),
    "Hamburg": (53.55, 9.99),
    "Madrid": (40.42, -3.70),
    "Munich": (48.14, 11.58),
    "Oslo": (59.91, 10.75),
    "Paris": (48.85, 2.35),
    "Prague": (50.09, 14.42),
    "Rome": (41.89, 12.51),
    "Stockholm": (59.33, 18.07),
    "Vienna": (48.21, 16.37),
    "Warsaw": (52.23, 21.01),
}
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
WORDINGS = (
    "Will it rain in {place} on {day} {hours}?",
    "What's the weather in {place} on {day} {hours}?",
    "How warm will it be in {place} on {day} {hours}?",
    "Do I need an umbrella in {place} on {day} {hours}?",
    "Forecast for {place} on {day} {hours}",
    "Is it going to be cold in {place} on {day} {hours}?",
    "What's the temperature in {place} on {day} {hours}?",
    "Any rain in {place} on {day} {hours}?",
)
FIGURES_IN = {"°C": ("temp_min_c", "temp_max_c"), "mm": ("precip_mm",), "%": ("precip_chance_pct",)}
RECOVERY_S = 30.0
COMMAND = (sys.executable, "-m", "edge_agent")

Json = dict[str, Any]


@dataclass(frozen=True)
class Question:
    text: str
    place: str
    hours: range
    """Counted from `MIDNIGHT`."""


@dataclass
class Tally:
    latencies_s: list[float] = field(default_factory=list)
    rungs: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    events: list[str] = field(default_factory=list)
    peak_mb: Counter[str] = field(default_factory=Counter)

    def fault(self, kind: str, example: str) -> None:
        self.faults[kind] += 1
        self.examples.setdefault(kind, example)


def weather_at(place: str, hour: int) -> tuple[float, float, int]:
    """The temperature as `hour` begins, and the rain and its chance during it."""
    noise = zlib.crc32(f"{place} {hour}".encode())
    return 5 + noise % 250 / 10, (noise >> 8) % 8 / 10, (noise >> 16) % 100


def store_forecasts(folder: Path) -> None:
    hours = range(8 * 24)
    for place, (lat, lon) in PLACES.items():
        hourly = {
            "time": [f"{MIDNIGHT + hour * HOUR:%Y-%m-%dT%H:%M}" for hour in hours],
            "temperature_2m": [weather_at(place, hour)[0] for hour in hours],
            # Open-Meteo stamps rain with the end of its hour.
            "precipitation": [weather_at(place, hour - 1)[1] for hour in hours],
            "precipitation_probability": [weather_at(place, hour - 1)[2] for hour in hours],
        }
        units = dict(zip(hourly, ("iso8601", "°C", "mm", "%"), strict=True))
        head = {"latitude": lat, "longitude": lon, "utc_offset_seconds": 7200, "timezone": "Europe/Berlin"}
        (file := folder / "forecast.json").write_text(
            json.dumps(head | {"hourly_units": units, "hourly": hourly})
        )
        run("weather", "import", str(file), "--place", place, "--fetched-at", NOW.isoformat())


def run(*words: str) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        if cli.main(words):
            sys.exit(f"edge-agent {' '.join(words)} failed")


def questions() -> Iterator[Question]:
    """Over 100,000, each asked once."""
    spans = itertools.combinations(range(5, 23), 2)
    choices = list(itertools.product(WORDINGS, PLACES, range(len(DAYS)), spans))
    random.Random(0).shuffle(choices)
    for wording, place, day, (first, last) in choices:
        hours = " to ".join(f"{(hour - 1) % 12 + 1}{'am' if hour < 12 else 'pm'}" for hour in (first, last))
        text = wording.format(place=place, day=DAYS[day], hours=f"from {hours}")
        yield Question(text, place, range(24 * (day + 1) + first, 24 * (day + 1) + last))


def fault_in(answer: Json, question: Question) -> str | None:
    """A figure is wrong if it is not the forecast's for the place and period that the answer names."""
    entries = [entry for entry in answer["weather"] if entry["basis"] != "none"]
    periods = [
        (entry["place"]["name"], range(_hour(entry["start"]), _hour(entry["end"]))) for entry in entries
    ]
    figures = [_figures(*period) for period in periods]
    for entry, wanted in zip(entries, figures, strict=True):
        if any(entry[name] is None or abs(entry[name] - value) > 0.051 for name, value in wanted.items()):
            return "wrong figure"
    text = answer["text"]
    if earlier := re.search(r"after ([\d.]+) mm in the 12 hours before", text):
        place, hours = periods[0]
        if abs(float(earlier[1]) - _figures(place, range(hours.start - 12, hours.start))["precip_mm"]) > 0.51:
            return "wrong figure"
        text = text.replace(earlier[0], "")
    for number, unit in re.findall(r"(\d+(?:\.\d+)?) ?(°C|mm|%)", text):
        if not any(abs(float(number) - one[name]) <= 0.51 for one in figures for name in FIGURES_IN[unit]):
            return "wrong figure"
    return None if periods == [(question.place, question.hours)] else "misunderstood"


def _hour(moment: str) -> int:
    return (datetime.fromisoformat(moment) - MIDNIGHT) // HOUR


def _figures(place: str, hours: range) -> dict[str, float]:
    temps, rains, chances = zip(*(weather_at(place, hour) for hour in hours), strict=True)
    return {
        "temp_min_c": min(temps),
        "temp_max_c": max(temps),
        "precip_mm": sum(rains),
        "precip_chance_pct": max(chances),
    }


class Http:
    """One kept-alive connection, light enough not to be what is measured."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def call(self, path: str, body: Json | None = None) -> Json:
        reader, writer = self._streams or await asyncio.open_connection("127.0.0.1", self._port)
        self._streams, data = None, json.dumps(body).encode() if body else b""
        method = "POST" if body else "GET"
        head = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(data)}\r\n\r\n"
        writer.write(head.encode() + data)
        reply = await reader.readuntil(b"\r\n\r\n")
        if not reply.startswith(b"HTTP/1.1 200") or not (
            length := re.search(rb"(?i)content-length: (\d+)", reply)
        ):
            raise ValueError(reply.partition(b"\r")[0].decode())
        document: Json = json.loads(await reader.readexactly(int(length[1])))
        self._streams = reader, writer
        return document


async def client(
    port: int, supply: Iterator[Question], until: float, deadline_s: float, tally: Tally
) -> None:
    http = Http(port)
    while (began := time.monotonic()) < until and (question := next(supply, None)):
        try:
            async with asyncio.timeout(3 * deadline_s):
                answer = await http.call("/v1/ask", {"text": question.text, "now": NOW.isoformat()})
        except (OSError, ValueError, EOFError) as error:
            tally.fault("failed", f"{question.text} -> {error!r}")
            await asyncio.sleep(0.1)
            continue
        tally.latencies_s.append(took_s := time.monotonic() - began)
        tally.rungs[f"level {answer['level']}"] += 1
        if took_s > deadline_s:
            tally.fault("late", f"{question.text} -> {took_s:.1f} s")
        if fault := fault_in(answer, question):
            tally.fault(fault, f"{question.text} -> {answer['text']}")


async def disturb(port: int, at_s: float, action: str | signal.Signals, tally: Tally) -> None:
    await asyncio.sleep(at_s)
    if isinstance(action, str):
        switch = await asyncio.create_subprocess_exec(
            *COMMAND, "level", action, stdout=asyncio.subprocess.DEVNULL
        )
        tally.events.append(f"{at_s:g} s: level {action}")
        if await switch.wait():
            tally.fault("failed", f"edge-agent level {action}")
    elif pid := (await Http(port).call("/healthz"))["model"]["pid"]:
        os.kill(pid, action)
        tally.events.append(f"{at_s:g} s: {action.name} to the model")
    else:
        tally.fault("failed", f"there was no model process to send {action.name} to at {at_s:g} s")


async def watch_memory(port: int, tally: Tally) -> None:
    http = Http(port)
    while True:
        health = await http.call("/healthz")
        daemon_mb, model_mb = pss_mb(health["pid"]), pss_mb(health["model"]["pid"])
        tally.peak_mb |= Counter({"daemon": daemon_mb, "daemon and model": daemon_mb + model_mb})
        await asyncio.sleep(1)


def pss_mb(pid: int | None) -> int:
    with contextlib.suppress(OSError):
        if found := re.search(r"Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text()):
            return round(int(found[1]) / 1024)
    return 0


def cpu_s(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


async def health_when(port: int, field: str, value: object, patience_s: float) -> Json | None:
    until, http = time.monotonic() + patience_s, Http(port)
    while (health := await http.call("/healthz"))[field] != value:
        if time.monotonic() > until:
            return None
        await asyncio.sleep(0.2)
    return health


@contextlib.asynccontextmanager
async def daemon() -> AsyncIterator[int]:
    """On one core, with the clients on the others if there are any."""
    *others, core = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {core})
    process = await asyncio.create_subprocess_exec(
        *COMMAND, "serve", "--port", "0", stderr=asyncio.subprocess.PIPE
    )
    os.sched_setaffinity(0, others or {core})
    try:
        assert process.stderr
        if not (port := re.search(rb":(\d+)\.", line := await process.stderr.readline())):
            sys.exit(f"The daemon did not start: {line.decode()}")
        log = asyncio.create_task(process.stderr.read())
        yield int(port[1])
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.terminate()
        await process.wait()
    sys.stderr.write((await log).decode())


async def measure(options: argparse.Namespace) -> Json:
    tally, supply = Tally(), questions()
    supply = itertools.chain([next(supply)], supply)  # Shuffle before the clock starts.
    async with daemon() as port:
        if not (health := await health_when(port, "ready", True, 180)):
            sys.exit("The daemon was not ready within three minutes.")
        if health["model"]["state"] != "loaded" and not options.no_model:
            sys.exit(f"{health['reason']} Or pass --no-model.")
        events = [(float(at), level) for at, level in (switch.split(":") for switch in options.switch)]
        events += [(at, signal.SIGKILL) for at in options.kill] + [
            (at, signal.SIGSTOP) for at in options.stop
        ]
        watcher = asyncio.create_task(watch_memory(port, tally))
        began, cpu_before = time.monotonic(), cpu_s(health["pid"])
        clients = (
            client(port, supply, began + options.seconds, health["deadline_s"], tally)
            for _ in range(options.clients)
        )
        await asyncio.gather(*clients, *(disturb(port, at, action, tally) for at, action in events))
        ended, cpu_used = time.monotonic(), cpu_s(health["pid"]) - cpu_before
        run("level", "auto")
        recovered = await health_when(port, "auto_level" if options.no_model else "effective", 0, RECOVERY_S)
        recovery_s = round(time.monotonic() - ended, 1) if recovered else None
        watcher.cancel()
    times_s = sorted(tally.latencies_s) or [0.0]
    return {
        "board": board.name(),
        "answers": len(tally.latencies_s),
        "per_second": round(len(tally.latencies_s) / (ended - began), 1),
        "daemon_cpu_ms_each": round(1000 * cpu_used / len(times_s), 2),
        "latency_ms": {
            f"p{p}": round(1000 * times_s[(len(times_s) - 1) * p // 100], 1) for p in (50, 99, 100)
        },
        "deadline_s": health["deadline_s"],
        "answered_at": dict(sorted(tally.rungs.items())),
        **{kind: tally.faults[kind] for kind in ("failed", "wrong figure", "late", "misunderstood")},
        "back_at_0_after_s": recovery_s,
        "peak_pss_mb": dict(tally.peak_mb),
        "events": tally.events,
        "examples": tally.examples,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--clients", type=int, default=32, choices=range(1, 257), metavar="1..256")
    parser.add_argument("--seconds", type=int, default=30, choices=range(1, 901), metavar="1..900")
    parser.add_argument("--level", default="auto", choices=("auto", "0", "1", "2", "3"))
    parser.add_argument("--no-model", action="store_true", help="run as if no model were built")
    parser.add_argument(
        "--switch", action="append", default=[], metavar="S:LEVEL", help="set the level S seconds in"
    )
    for name in ("kill", "stop"):
        parser.add_argument(
            f"--{name}",
            action="append",
            default=[],
            type=float,
            metavar="S",
            help=f"{name} the model's process",
        )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(EDGE_AGENT_HOME=home, EDGE_AGENT_OFFLINE="1")
        Path(home, "settings.toml").write_text(
            'home = "Copenhagen"\n' + 'model = "absent.gguf"\n' * options.no_model
        )
        store_forecasts(Path(home))
        run("level", options.level)
        report = asyncio.run(measure(options))
    print(json.dumps(report, indent=2, ensure_ascii=False))
    faults = report["failed"] + report["wrong figure"] + report["late"]
    return int(faults > 0 or report["back_at_0_after_s"] is None or not report["answers"])


if __name__ == "__main__":
    sys.exit(main())
