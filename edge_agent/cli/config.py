"""`config show`, `get`, `set`, `unset` and `path`."""

import argparse
import json
from contextlib import closing
from pathlib import Path
from typing import Any

import tomlkit

from edge_agent.base import notices
from edge_agent.base.files import parse_json, private_folder, read_text, read_toml, write_atomically
from edge_agent.base.locks import locked_folder
from edge_agent.base.paths import Paths, expanded, is_model_file
from edge_agent.base.schema import json_schema, validate
from edge_agent.base.secrets import ADDRESS_SETTINGS, is_secret_name
from edge_agent.base.settings import (
    FILE_NAME,
    FORMAT_VERSION,
    General,
    Settings,
    hints_of,
    normal_key,
    unknown,
)
from edge_agent.base.validation import InvalidValue, checked
from edge_agent.core.assembly import configurable, tables
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import clean
from edge_agent.llm.catalogue import entry
from edge_agent.memory import Memory
from edge_agent.types import JsonObject
from edge_agent.weather.options import WeatherSettings
from edge_agent.weather.places import Unknown
from edge_agent.weather.providers.met_norway import terms_notice
from edge_agent.weather.station import Station


def configure(command: str, parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=show)
    actions = parser.add_subparsers(metavar="ACTION")
    actions.add_parser("show", help="every setting, its value and its meaning")
    actions.add_parser("path", help="print the settings file").set_defaults(run=path)
    for name, run, summary in (
        ("get", get, "print a value"),
        ("set", put, "change a value"),
        ("unset", put, "go back to the default"),
    ):
        action = actions.add_parser(name, help=summary)
        action.add_argument("key", type=normal_key, help="such as home, or weather.providers")
        if name == "set":
            action.add_argument("value", nargs="+", help="for a list, its items")
        action.set_defaults(run=run, **({} if name == "set" else {"value": None}))


def path(options: argparse.Namespace) -> None:
    print(Paths.from_environment().config / FILE_NAME)


def show(options: argparse.Namespace) -> None:
    settings = Settings.load()
    for key, shape in _shapes(settings).items():
        meaning = _schema(key, shape).get("description", "")
        print(f"{_line(key, _value(settings, key, shape))}    # {meaning}".rstrip(" #"))


def get(options: argparse.Namespace) -> None:
    settings = Settings.load()
    value = _value(settings, options.key, _look_up(_shapes(settings), options.key))
    print(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def put(options: argparse.Namespace) -> None:
    """Works on the file as it stands, so that its bad values can be mended from here, one at a time."""
    paths, key = Paths.from_environment(), options.key
    with locked_folder(_folder(paths)):
        bare = _without_values(paths, with_packs="." in key)
        shapes = _shapes(bare)
        if options.value is None:
            was_written = _write(bare.file, key, None)
            is_stray = was_written and key not in shapes
            outcome = f"Removed {key}." if is_stray else _line(key, _value(bare, key, _look_up(shapes, key)))
        else:
            value = _parsed(key, _look_up(shapes, key), options.value)
            outcome = _line(key, value) + _checked(bare, key, value)
            _write(bare.file, key, value)
    print(outcome)
    try:
        updated = Settings.load(paths)
        if key in shapes:
            _value(updated, key, shapes[key])
    except EdgeAgentError as error:
        notices.report(str(error))


def _without_values(paths: Paths, with_packs: bool) -> Settings:
    """The defaults. The packs are needed only for the tables that they declare."""
    file = paths.config / FILE_NAME
    written = {normal_key(key): value for key, value in read_toml(file).items()} if file.exists() else {}
    kept = ("version", "packs") if with_packs else ("version",)
    return Settings(paths, {key: written[key] for key in kept if key in written}, file)


def _write(file: Path, key: str, value: Any) -> bool:
    """Set a key, or with None remove it, however it is spelt. Says whether it was there."""
    table, _, name = key.rpartition(".")
    document = tomlkit.parse(read_text(file) if file.exists() else f"version = {FORMAT_VERSION}\n")
    holder = _table_in(document, table, file) if table else document
    spellings = [written for written in holder if normal_key(written) == name]
    for spelling in (written for written in spellings if written != name or value is None):
        del holder[spelling]
    if value is not None:
        holder[name] = value
    if spellings or value is not None:
        write_atomically(file.resolve(), document.as_string())  # The file may be a link into dotfiles.
    return bool(spellings)


def _line(key: str, value: Any) -> str:
    return f"{key} = {_shown(key, value)}"


def _table_in(document: tomlkit.TOMLDocument, name: str, file: Path) -> Any:
    table = document.setdefault(next((k for k in document if normal_key(k) == name), name), tomlkit.table())
    if not isinstance(table, dict):
        raise EdgeAgentError(f"{file}: {name} must be a table, under [{name}]. Correct or remove it.")
    return table


def _folder(paths: Paths) -> Path:
    try:
        return private_folder(paths.config)
    except OSError as error:
        raise EdgeAgentError(
            f"Cannot use {paths.config}: {error.strerror}. Set EDGE_AGENT_HOME to a writable folder."
        ) from error


def _shapes(settings: Settings) -> dict[str, type]:
    """Each key, with the dataclass that declares it. This runs the owner's packs, so call it once."""
    shapes = {"": General} | {f"{name}.": shape for name, shape in tables(configurable(settings)).items()}
    return {prefix + key: shape for prefix, shape in shapes.items() for key in hints_of(shape)}


def _look_up(shapes: dict[str, type], key: str) -> type:
    if key not in shapes:
        raise EdgeAgentError(unknown("setting", key, shapes))
    return shapes[key]


def _schema(key: str, shape: type) -> JsonObject:
    return json_schema(hints_of(shape)[key.rpartition(".")[2]])


def _value(settings: Settings, key: str, shape: type) -> Any:
    table, _, name = key.rpartition(".")
    return getattr(settings.table(table, shape) if table else settings.general, name)


def _parsed(key: str, shape: type, words: list[str]) -> Any:
    schema, name = _schema(key, shape), key.rpartition(".")[2]
    text = " ".join(words)
    if text.encode(errors="replace").decode() != text:
        raise EdgeAgentError(f"{key}: this is not UTF-8 text. Check the terminal's encoding.")
    value: Any = clean(text) if key == "home" else text
    if schema.get("type") in ("array", "object") and text.startswith(("[", "{")):
        value = parse_json(text, key)
    elif schema.get("type") == "array":
        value = [item.strip() for word in words for item in word.split(",") if item.strip()]
    try:
        value = validate(schema, value)
        checked(shape, {name: value})
    except InvalidValue as error:
        fault = str(error).removeprefix(f"{name}: ").removeprefix(f"{name} ")
        raise EdgeAgentError(f"{key}: {fault}. Nothing was changed.") from None
    if key == "packs":
        return [_absolute(item) for item in value]
    return _absolute(value) if key == "notes" or (key == "model" and is_model_file(value)) else value


def _absolute(written: str) -> str:
    """A path is typed relative to this folder, but read from anywhere."""
    if not (path := expanded(written).absolute()).exists():
        raise EdgeAgentError(f"{path} does not exist. Check the path; nothing was changed.")
    return str(path)


def _checked(settings: Settings, key: str, value: Any) -> str:
    """Refuse a value that names nothing, or else give a remark to print after it."""
    if key == "model" and not (is_model_file(value) or value.startswith(("http://", "https://"))):
        entry(value)
    elif key == "fleet_url" and not value.startswith(("redis://", "rediss://", "unix://")):
        raise EdgeAgentError("fleet_url must start with redis://, rediss:// or unix://. Nothing was changed.")
    elif key == "weather.contact" and (terms := terms_notice(WeatherSettings(contact=value))):
        notices.report(terms)
    return _check_home(settings, value) if key == "home" and value else ""


def _check_home(settings: Settings, text: str) -> str:
    found = Station.of(settings).locate(text)
    if isinstance(found, Unknown):
        nearest = "; ".join(place.label("en") for place in found.suggestions)
        advice = (
            f"Did you mean {nearest}?"
            if nearest
            else 'Try a town nearby, or coordinates such as "55.68, 12.57".'
        )
        raise EdgeAgentError(f"There is no place called {text!r}. {advice}")
    place = found.place
    _warn_of_home_from_chat(settings, text)
    return f"    # {place.label('en')} ({place.country}, {place.lat:.2f}, {place.lon:.2f})"


def _warn_of_home_from_chat(settings: Settings, home: str) -> None:
    with closing(Memory(settings)) as memory:
        said = memory.profile("owner").get("home")
    if said and said.casefold() != home.casefold():
        notices.report(
            f"In chat you said that you live in {said}, which wins for your own questions. "
            'To undo that, say "forget where I live" or run `edge-agent memory forget home`.'
        )


def _shown(key: str, value: Any) -> str:
    is_url_with_key = isinstance(value, str) and "://" in value and ("@" in value or "?" in value)
    is_named = is_secret_name(key) and not isinstance(value, int)  # `relay_pin = 17` is no PIN.
    is_secret = is_url_with_key or is_named or key.endswith(ADDRESS_SETTINGS)
    if value is None:
        return "(not set)"
    return "(hidden)" if value and is_secret else json.dumps(value, ensure_ascii=False, default=str)
