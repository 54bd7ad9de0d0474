"""`config show`, `get`, `set`, `unset` and `path`."""

import argparse
import json
from pathlib import Path
from typing import Any

import tomlkit

from edge_agent.assembly import tables
from edge_agent.errors import EdgeAgentError
from edge_agent.files import holding, parse_json, private_folder, read_text, read_toml, write_atomically
from edge_agent.paths import Paths
from edge_agent.schema import InvalidValue, validate
from edge_agent.settings import (
    FILE_NAME,
    FORMAT_VERSION,
    General,
    Settings,
    check_version,
    normal_key,
    schemas_of,
    unknown,
)
from edge_agent.text import clean
from edge_agent.types import JsonObject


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
    for key, (_, schema) in _known(settings).items():
        print(
            f"{key} = {_shown(key, _value(settings, key))}    # {schema.get('description', '')}".rstrip(" #")
        )


def get(options: argparse.Namespace) -> None:
    settings = Settings.load()
    _look_up(settings, options.key)
    value = _value(settings, options.key)
    print(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def put(options: argparse.Namespace) -> None:
    """Works on the file as it stands, so that a bad value in it can be mended from here."""
    paths = Paths.from_environment()
    file, key = paths.config / FILE_NAME, options.key
    table, _, name = key.rpartition(".")
    with holding(_folder(paths)):
        written = read_toml(file) if file.exists() else {}
        check_version(written.get("version", FORMAT_VERSION), FORMAT_VERSION, file)
        lenient = Settings(paths, {"packs": written.get("packs", [])} if table else {}, file)
        shape, schema = _look_up(lenient, key)
        value = None if options.value is None else _parsed(key, schema, options.value)
        remark = _check_home(lenient, value) if key == "home" and value else ""
        document = tomlkit.parse(read_text(file) if file.exists() else f"version = {FORMAT_VERSION}\n")
        spelling = next((k for k in document if normal_key(k) == table), table)
        holder: Any = document.setdefault(spelling, tomlkit.table()) if table else document
        for old in [k for k in holder if normal_key(k) == name and (k != name or value is None)]:
            del holder[old]
        if value is not None:
            holder[name] = value
        updated = Settings(paths, document.unwrap(), file)
        if table:
            updated.table(table, shape)
        write_atomically(file, document.as_string())
    print(f"{key} = {_shown(key, _value(updated, key))}{remark}")


def _folder(paths: Paths) -> Path:
    try:
        return private_folder(paths.config)
    except OSError as error:
        raise EdgeAgentError(
            f"Cannot use {paths.config}: {error.strerror}. Set EDGE_AGENT_HOME to a writable folder."
        ) from error


def _known(settings: Settings) -> dict[str, tuple[type, JsonObject]]:
    shapes = {"": General} | {f"{name}.": shape for name, shape in tables(settings).items()}
    return {
        prefix + key: (shape, schema)
        for prefix, shape in shapes.items()
        for key, schema in schemas_of(shape).items()
    }


def _look_up(settings: Settings, key: str) -> tuple[type, JsonObject]:
    if key not in (known := _known(settings)):
        raise EdgeAgentError(f"Here {unknown('setting', key, known)}")
    return known[key]


def _value(settings: Settings, key: str) -> Any:
    table, _, name = key.rpartition(".")
    return getattr(settings.table(table, _look_up(settings, key)[0]) if table else settings.general, name)


def _parsed(key: str, schema: JsonObject, words: list[str]) -> Any:
    text = " ".join(words)
    value: Any = text
    if schema.get("type") in ("array", "object") and text.startswith(("[", "{")):
        value = parse_json(text, key)
    elif schema.get("type") == "array":
        value = [item.strip() for word in words for item in word.split(",") if item.strip()]
    if key == "packs" or key == "notes":  # Typed relative to this folder, but read from anywhere.
        value = [_absolute(item) for item in value] if isinstance(value, list) else _absolute(value)
    try:
        return validate(schema, clean(value) if key == "home" else value)
    except InvalidValue as error:
        raise EdgeAgentError(f"{key}: {error}. Nothing was changed.") from None


def _absolute(written: str) -> str:
    if not (path := Path(written).expanduser().absolute()).exists():
        raise EdgeAgentError(f"{path} does not exist. Check the path; nothing was changed.")
    return str(path)


def _check_home(settings: Settings, text: str) -> str:
    from edge_agent.weather.places import Unknown
    from edge_agent.weather.station import Station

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
    return f"    # {place.label('en')} ({place.country}, {place.lat:.2f}, {place.lon:.2f})"


def _shown(key: str, value: Any) -> str:
    is_secret = key.endswith(("_key", "token")) or (
        isinstance(value, str) and "://" in value and bool({"@", "?"} & set(value))
    )
    return (
        "(not set)"
        if value is None
        else "(hidden)"
        if value and is_secret
        else json.dumps(value, ensure_ascii=False, default=str)
    )
