"""What `doctor` looks at. It fetches no forecast, and calls only a server that the settings name."""

import os
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Literal

from edge_agent.base import board, notices
from edge_agent.base.clock import looks_wrong
from edge_agent.base.fleet import import_extra
from edge_agent.base.paths import CHECKOUT, Paths, how_to_install, is_model_file, offline
from edge_agent.base.secrets import secrets_in
from edge_agent.base.settings import Settings
from edge_agent.base.trace_settings import TraceSettings
from edge_agent.core import assembly
from edge_agent.core.ladder import signals
from edge_agent.core.ladder.governor import LOW_MEMORY_MB, WARM_C, memory_mb
from edge_agent.core.ladder.switch import LevelSwitch
from edge_agent.daemon.client import daemon_health
from edge_agent.errors import EdgeAgentError
from edge_agent.llm.catalogue import entry
from edge_agent.llm.choice import open_model
from edge_agent.llm.model import Model, ModelUnavailable, Prompt, ToolSpec
from edge_agent.llm.process import LocalModel
from edge_agent.llm.seal import is_intact, seal_of
from edge_agent.memory import Memory
from edge_agent.traces import otlp
from edge_agent.traces.folder import TraceFolder
from edge_agent.traces.stats import RECENT, summarize
from edge_agent.types import LEVELS
from edge_agent.weather.forecast import DAY, HOUR, SAMPLE, Forecast
from edge_agent.weather.options import WeatherSettings
from edge_agent.weather.pack import PACK as WEATHER
from edge_agent.weather.places.index import index_path, is_current
from edge_agent.weather.providers import qweather
from edge_agent.weather.providers.request import NotSetUp
from edge_agent.weather.station import Station

_LOW_DISK_MB = 100
_LOCAL_PATIENCE_S, _REMOTE_PATIENCE_S = 120.0, 15.0
_SET_CLOCK = "Connect it to a network, or run: sudo date -s 'YYYY-MM-DD HH:MM'"


@dataclass(frozen=True)
class Diagnosis:
    state: Literal["ok", "warning", "problem"]
    text: str
    remedy: str | None = None
    """None where the text already says what to do, or nothing needs doing."""


Findings = Iterator[Diagnosis]


def examine(thorough: bool = True, root: Path = Path("/")) -> Iterator[tuple[str, Diagnosis]]:
    """Each finding with its topic. A check that cannot finish is a finding too, and the others still run."""
    paths, readings = Paths.from_environment(), signals.read(root)
    try:
        with notices.collect() as early:
            settings = Settings.load(paths)
    except EdgeAgentError as error:
        yield "settings", Diagnosis("problem", str(error), "The checks below assume the default settings.")
        settings = Settings(paths, {})
    checks: dict[str, Callable[[], Findings]] = {
        "board": lambda: _board(settings, readings),
        "memory": lambda: _memory(settings, readings),
        "disk": lambda: _disk(paths),
        "clock": lambda: _clock(settings, root),
        "packs": lambda: _packs(settings),
        "settings": lambda: _settings(settings, early),
        "daemon": lambda: _daemon(settings),
        "model": lambda: _model(settings, readings, thorough),
        "forecasts": lambda: _forecasts(settings, thorough),
        "fleet": lambda: _fleet(settings),
        "traces": lambda: _traces(settings),
        "files": lambda: _damaged(paths),
    }
    seen: set[str] = set()
    for topic, check in checks.items():
        for finding in _completed(check):
            if finding.text not in seen:
                seen.add(finding.text)
                yield topic, finding


def has_room_for(model: Model, readings: signals.Signals) -> bool:
    return readings.free_mb is None or readings.free_mb >= LOW_MEMORY_MB + memory_mb(model)


def _completed(check: Callable[[], Findings]) -> list[Diagnosis]:
    findings: list[Diagnosis] = []
    with notices.collect() as noticed:
        try:
            for finding in check():
                findings.append(finding)
        except EdgeAgentError as error:
            findings.append(Diagnosis("problem", str(error)))
        except OSError as error:
            text = f"Cannot read {error.filename}: {error.strerror}."
            findings.append(Diagnosis("problem", text, "Check its owner."))
    return findings + [Diagnosis("warning", notice) for notice in noticed]


def _board(settings: Settings, readings: signals.Signals) -> Findings:
    heat = "" if readings.temp_c is None else f", {readings.temp_c:.0f} °C"
    yield Diagnosis("ok", f"{board.name()}{heat}; cores: {board.cores()}, model threads: {board.threads()}")
    seconds = board.question_s(settings)
    speed = f"a question took the model {seconds:.2g} s" if seconds else "`edge-agent bench` has not run"
    yield Diagnosis("ok", f"The deadline is {board.deadline_s(settings):g} s; {speed}")
    if sys.maxsize < 1 << 32:
        yield Diagnosis("warning", "Python is 32-bit, so only the rules run.", "Install a 64-bit system.")
    if readings.under_voltage:
        yield Diagnosis(
            "problem", "The supply voltage is too low.", "Use a stronger supply or a shorter cable."
        )
    if readings.throttled or (readings.temp_c or 0) >= WARM_C:
        what = "The firmware is slowing the CPU." if readings.throttled else "The CPU is hot."
        yield Diagnosis("warning", what, "Fit a heat sink or a fan, open the case, and check the supply.")


def _memory(settings: Settings, readings: signals.Signals) -> Findings:
    if readings.free_mb is None:
        yield Diagnosis("ok", "This system does not say how much is free")
        return
    health = daemon_health(settings.paths)
    is_loaded = health and health["model"]["state"] == "loaded"
    needed_mb = LOW_MEMORY_MB + (0 if is_loaded else memory_mb(open_model(settings)))
    if readings.free_mb >= needed_mb:
        yield Diagnosis("ok", f"{readings.free_mb:,} MB free")
    else:
        text = f"{readings.free_mb} MB is free, and the model needs about {needed_mb} MB."
        yield Diagnosis("warning", text, "Stop other programs, or do without it: edge-agent level 2")


def _disk(paths: Paths) -> Findings:
    for folder in (paths.data, paths.cache):
        nearest = next(part for part in (folder, *folder.parents) if part.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
            remedy = "Check its owner and the mount, or set EDGE_AGENT_HOME to another folder."
            yield Diagnosis("problem", f"{nearest} is not a folder that can be written to.", remedy)
        elif (free_mb := shutil.disk_usage(nearest).free >> 20) < _LOW_DISK_MB:
            remedy = "Free some space; `edge-agent cache clear` is safe."
            yield Diagnosis("warning", f"Only {free_mb} MB is free for {folder}.", remedy)
        elif folder == paths.data:
            yield Diagnosis("ok", f"{free_mb / 1024:,.1f} GB free for {folder}")


def _clock(settings: Settings, root: Path) -> Findings:
    shown, store = f"{_now().astimezone():%Y-%m-%d %H:%M %Z}", Station.of(settings).store
    stamps = {"this program was installed": Path(__file__).stat().st_mtime - DAY}
    for place in store.places():
        if (forecast := store.forecast(place)) and not forecast.newest.guessed:
            stamps[f"the forecast for {place.name} was fetched"] = forecast.newest.fetched_at - HOUR
    timesync = root / "run/systemd/timesync"
    if looks_wrong(_now()):
        yield Diagnosis("problem", f"It says {shown}, so it has not been set since boot.", _SET_CLOCK)
    elif later := next((what for what, moment in stamps.items() if time.time() < moment), None):
        yield Diagnosis("problem", f"It says {shown}, which is before {later}.", _SET_CLOCK)
    elif timesync.is_dir() and not (timesync / "synchronized").exists():
        yield Diagnosis("warning", f"It says {shown}, unchecked since boot. Is that right?", _SET_CLOCK)
    else:
        yield Diagnosis("ok", shown)


def _now() -> datetime:
    return datetime.fromtimestamp(time.time(), UTC)


def _packs(settings: Settings) -> Findings:
    with closing(Memory(settings)) as memory:
        with notices.collect() as broken:
            toolbox = assembly.assemble(settings, memory)
        yield from (Diagnosis("problem", notice) for notice in broken)
        yield Diagnosis("ok", f"{len(toolbox.tools)} tools, from {', '.join(p.name for p in toolbox.packs)}")
        memory.entries("owner")  # Reading it is what finds damage.


def _settings(settings: Settings, early: list[str]) -> Findings:
    with notices.collect():  # Broken packs, which have been reported.
        packs = assembly.configurable(settings)
    with notices.collect() as later:
        assembly.check_tables(settings, packs)
    yield from (doubts := [Diagnosis("warning", notice) for notice in (*early, *later)])
    if any(secrets_in(settings.values)) and _is_open_to_others(settings.file):
        remedy = f"Run: chmod 600 {shlex.quote(str(settings.file))}"
        yield Diagnosis("warning", "The settings hold a key, and other users may read them.", remedy)
    elif settings.values and not doubts:
        yield Diagnosis("ok", str(settings.file))


def _is_open_to_others(file: Path) -> bool:
    return bool(file.stat().st_mode & 0o044 and file.parent.stat().st_mode & 0o011)


def _daemon(settings: Settings) -> Findings:
    with closing(LevelSwitch(settings)) as switch:
        if chosen := switch.get():
            text = f"The level is {chosen} ({LEVELS[chosen]}), {switch.describe()}."
            yield Diagnosis("warning", text, "To let it follow the load: edge-agent level auto")
    if health := daemon_health(settings.paths):
        state: Literal["ok", "warning"] = "warning" if health["effective"] and not chosen else "ok"
        yield Diagnosis(state, f"Process {health['pid']}, at level {health['effective']}. {health['reason']}")
        yield from (Diagnosis("warning", problem) for problem in health.get("problems", ()))
    else:
        yield Diagnosis("ok", "Not running; `edge-agent serve` would keep the model warm")


def _model(settings: Settings, readings: signals.Signals, thorough: bool) -> Findings:
    with closing(open_model(settings)) as model:
        files = _model_files(model, settings)
        name = " with ".join(file.name for file in files) or "The model's server"
        if faults := [fault for file in files if (fault := _file_fault(file, files, settings, thorough))]:
            yield from faults
        elif health := daemon_health(settings.paths):  # It holds the model, and a second might not fit.
            if (state := health["model"]["state"]) in ("loaded", "loading"):
                yield Diagnosis("ok", f"{name} is {state} in the daemon")
            else:
                yield Diagnosis("warning", f"{name} is {state} in the daemon.", health["reason"])
        elif thorough and has_room_for(model, readings):
            yield _tried(model, name, _LOCAL_PATIENCE_S if files else _REMOTE_PATIENCE_S)
        else:
            yield Diagnosis("ok", f"{name} is set up, and was not tried")


def _model_files(model: Model, settings: Settings) -> list[Path]:
    """The decoder, and then its reader if it should have one."""
    if not isinstance(model, LocalModel):
        return []
    if is_model_file(chosen := settings.general.model):
        return list(dict.fromkeys((model.path, settings.resolve(chosen))))
    return list(
        dict.fromkeys((model.path, *(part.built_path(settings.paths) for part in entry(chosen).parts)))
    )


def _file_fault(file: Path, files: list[Path], settings: Settings, thorough: bool) -> Diagnosis | None:
    chosen = settings.general.model
    is_own = is_model_file(chosen) and file == settings.resolve(chosen)
    is_default = chosen == "default" or is_model_file(chosen)
    pull = "Run: edge-agent model pull" + ("" if is_default else f" {chosen}")
    if not file.is_file():
        if is_own:
            return Diagnosis("problem", f"There is no model file {file}.", "Correct the `model` setting.")
        if file != files[0] and files[0].is_file():
            return Diagnosis("warning", "A part of the model is not built, so less is understood.", pull)
        return Diagnosis("warning", "No model is built, so the rules answer.", pull)
    if not is_intact(file, thorough=thorough):
        remedy = f"Copy it again, with {seal_of(file).name}." if is_own else pull
        return Diagnosis("problem", f"{file} fails its checksum.", remedy)
    if find_spec("llama_cpp") is None:
        remedy = "Run `make run`." if CHECKOUT else how_to_install("model")
        return Diagnosis("warning", "llama-cpp-python is missing, so the rules answer.", remedy)
    return None


def _tried(model: Model, name: str, patience_s: float) -> Diagnosis:
    tools = tuple(ToolSpec(t.name, t.description, t.parameters, t.read_only, True) for t in WEATHER.tools)
    began = time.monotonic()
    try:
        for whole in (True, False) if model.reads else (False,):  # The reader, and then the decoder.
            model.complete(Prompt("Will it rain?", tools, think=False, whole=whole), began + patience_s)
    except ModelUnavailable as error:
        remedy = "Check the `model` setting, or run `edge-agent model pull`. Until then the rules answer."
        return Diagnosis("problem", f"{name} does not answer. {error}", remedy)
    return Diagnosis("ok", f"{name} started and answered in {time.monotonic() - began:.1f} s")


def _forecasts(settings: Settings, thorough: bool) -> Findings:
    if not is_current(index_path(settings.paths), thorough=thorough):
        remedy = f"Run: {sys.executable} -m edge_agent.weather.places"
        yield Diagnosis("warning", "The place index is missing, outdated or damaged.", remedy)
        return
    station = Station.of(settings)
    if not settings.general.home:
        yield Diagnosis("warning", "No home is set.", "Run: edge-agent config set home PLACE")
    kept = (station.home(), *station.saved().values())
    for place in {place.key: place for place in kept if place}.values():
        yield _forecast(place.label("en"), station.store.forecast(place))
    yield from _providers(station.options)
    if terms := station.terms_notice():
        yield Diagnosis("warning", terms)
    if station.reading(_now()):
        yield Diagnosis("ok", "The sensor gives readings")


def _providers(options: WeatherSettings) -> Findings:
    if "qweather" not in options.providers:
        return
    try:
        qweather.credentials(options)
    except NotSetUp as lack:
        yield Diagnosis("warning", f"QWeather is not asked: {lack}")
    if options.qweather_key and not options.qweather_key_file:
        remedy = "Set weather.qweather_key_file, qweather_key_id and qweather_project, to use its JWT."
        yield Diagnosis("warning", "QWeather caps requests by API key from January 2027.", remedy)


def _forecast(name: str, forecast: Forecast) -> Diagnosis:
    remedy = "Run: edge-agent weather " + ("import FILE" if offline() else "sync")
    if not forecast:
        return Diagnosis("warning", f"{name} has no forecast.", remedy)
    left_s, age_s = forecast.end - time.time(), time.time() - forecast.newest.fetched_at
    if forecast.newest.source == SAMPLE:
        return Diagnosis("warning", f"{name} has only made-up sample figures.", remedy)
    if looks_wrong(_now()) or age_s < -(DAY if forecast.newest.guessed else HOUR):
        return Diagnosis("warning", f"The forecast for {name} is dated after the clock's time.", _SET_CLOCK)
    if left_s <= 0:
        return Diagnosis("warning", f"The forecast for {name} ran out {_span(-left_s)} ago.", remedy)
    text = f"{name}: {forecast.newest.source}, {_span(age_s)} old, {_span(left_s)} left"
    return Diagnosis("warning", text, remedy) if age_s > 2 * DAY or left_s < DAY else Diagnosis("ok", text)


def _span(seconds: float) -> str:
    return f"{seconds / DAY:.0f} days" if seconds >= 2 * DAY else f"{max(seconds, 0) / HOUR:.0f} h"


def _fleet(settings: Settings) -> Findings:
    if (url := settings.general.fleet_url) and (redis := import_extra("redis", "fleet")):
        try:
            with closing(redis.Redis.from_url(url, socket_timeout=2, socket_connect_timeout=2)) as client:
                client.ping()
        except (redis.RedisError, OSError, ValueError) as error:
            remedy = "Check it, and fleet_url. Until then this box uses its own caches and level."
            yield Diagnosis("warning", f"Redis does not answer ({type(error).__name__}).", remedy)
        else:
            yield Diagnosis("ok", "Redis answers")


def _traces(settings: Settings) -> Findings:
    if settings.table("traces", TraceSettings).otlp_url:
        try:
            import edge_agent.traces.spans  # noqa: F401
        except ImportError:
            yield Diagnosis("warning", otlp.MISSING)
    if flags := summarize(islice(TraceFolder(settings.paths.data).read(), RECENT))["flags"]:
        kinds = dict.fromkeys(flag["kind"].replace("_", " ") for flag in flags)
        yield Diagnosis(
            "warning", f"Recent questions are flagged: {', '.join(kinds)}.", "See: edge-agent stats"
        )


def _damaged(paths: Paths) -> Findings:
    folders = dict.fromkeys((paths.config, paths.data, paths.cache, paths.models))
    found = {file for folder in folders for file in folder.glob("*.damaged-*")}
    # SQLite's side files belong to the database that they were set aside with.
    for file in (aside := sorted(file for file in found if file.name[-1].isdecimal())):
        remedy = "Delete it once nothing is needed from it. If this keeps happening, replace the SD card."
        yield Diagnosis("warning", f"{file} was set aside as damaged.", remedy)
    if not aside:
        yield Diagnosis("ok", "None has been set aside as damaged")
