"""Finding the owner's packs, rules and FAQ. One that is broken is reported, and the rest load."""

import contextlib
import os
import sys
import types
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from edge_agent.base import notices
from edge_agent.base.files import read_text, read_toml
from edge_agent.base.settings import Settings, check_version, normal_key, unknown
from edge_agent.errors import EdgeAgentError
from edge_agent.tools.pack import Faq, Pack, Rule
from edge_agent.tools.patterns import argument_names
from edge_agent.tools.tool import Tool
from edge_agent.tools.toolbox import Toolbox
from edge_agent.types import JsonObject

ENTRY_POINT_GROUP = "edge_agent.packs"
FORMAT_VERSION = 1
T = TypeVar("T")


def owner_packs(settings: Settings, files: Sequence[Path] = ()) -> list[Pack]:
    config = settings.file.parent
    sources = [path for path in _sources(settings, files) if not _is_skill(path)]
    loaders: list[Callable[[], Pack]] = [partial(load_pack, path) for path in sources]
    loaders += _entry_points()
    loaders += [
        partial(load, config / name) for name, load in _DATA_FILES.items() if (config / name).exists()
    ]
    return _surviving(loaders)


def with_skills(toolbox: Toolbox, settings: Settings, files: Sequence[Path] = ()) -> Toolbox:
    """Add the skills that are named, and those in a `skills` folder beside the settings or a pack."""
    sources = _sources(settings, files)
    folders = [settings.file.parent, *(path.parent for path in sources if not _is_skill(path))]
    found = [path.resolve() for folder in folders for path in sorted((folder / "skills").glob("[!.]*"))]
    paths = [path for path in dict.fromkeys((*sources, *found)) if _is_skill(path)]
    if paths:
        from edge_agent.tools.skills.files import load_skill

        skills = _surviving([partial(load_skill, path, toolbox.tools) for path in paths])
        toolbox = Toolbox(toolbox.standing, [*skills, *toolbox.owned])
    _report_stray_rules(toolbox)
    return toolbox


def _sources(settings: Settings, files: Sequence[Path]) -> list[Path]:
    named = (*files, *map(settings.resolve, settings.general.packs))
    return list(dict.fromkeys(path.resolve() for path in named))


def _is_skill(path: Path) -> bool:
    return path.suffix.lower() in (".md", ".markdown") and path.stem.lower() != "readme"


def _report_stray_rules(toolbox: Toolbox) -> None:
    for pack in toolbox.owned:
        for rule in (rule for rule in pack.rules if isinstance(rule, Rule)):
            if not (tool := toolbox.tools.get(rule.tool)):
                notices.report(f"In a rule of {pack.name}, {unknown('tool', rule.tool, toolbox.tools)}")
                continue
            names = {*rule.args, *(name for one in rule.patterns for name in argument_names(one))}
            properties = tool.parameters.get("properties", {})
            for name in sorted(names - properties.keys()):
                notices.report(f"In a rule for {tool.name}, {unknown('argument', name, properties)}")


def _surviving(loaders: Sequence[Callable[[], Pack]]) -> list[Pack]:
    packs = []
    for load in loaders:
        try:
            packs.append(load())
        except EdgeAgentError as error:
            notices.report(str(error))
    return packs


def load_pack(path: Path) -> Pack:
    """Run a Python file and take its `Pack`, or else its tools, rules and FAQ entries."""
    source = read_text(path)
    module = types.ModuleType(f"edge_agent_pack_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # Dataclasses and type hints look their module up.
    sys.path.append(str(path.parent))
    try:
        # Standard output belongs to the answers.
        with contextlib.redirect_stdout(sys.stderr):
            exec(compile(source, str(path), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise EdgeAgentError(
            f"{path}, line {_line_of(error, path)}: {type(error).__name__}: {getattr(error, 'msg', error)}. "
            "This pack is left out until that is mended."
        ) from error
    finally:
        sys.path.remove(str(path.parent))
    return _pack_in(module, path.stem, str(path))


def _line_of(error: BaseException, path: Path) -> int:
    import traceback

    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
    ]
    return (lines[-1] if lines else getattr(error, "lineno", None)) or 1


def _pack_in(found: object, name: str, source: str) -> Pack:
    values = list(vars(found).values()) if isinstance(found, types.ModuleType) else [found]

    def every(kind: type[T]) -> list[T]:
        return [value for value in values if isinstance(value, kind)]

    pack = next(reversed(every(Pack)), None) or Pack(name, every(Tool), every(Rule), every(Faq))
    if not (pack.tools or pack.rules or pack.faq) or not all(isinstance(tool, Tool) for tool in pack.tools):
        raise EdgeAgentError(
            f"{source} has no tools, or one without its decorator. Put @tool above each function."
        )
    return _checked(pack, source)


def _checked(pack: Pack, source: str) -> Pack:
    try:
        for rule in pack.rules:
            if isinstance(rule, Rule) and isinstance(rule.patterns, str):
                raise EdgeAgentError(f"Put the pattern of the rule for {rule.tool} in a list.")
            for pattern in rule.patterns if isinstance(rule, Rule) else ():
                argument_names(pattern)
    except EdgeAgentError as error:
        raise EdgeAgentError(f"{source}: {error}") from error
    return pack


def _entry_points() -> Iterator[Callable[[], Pack]]:
    # importlib.metadata costs a fifth of a whole `ask`, so look for the group's name first.
    if any(f"[{ENTRY_POINT_GROUP}]".encode() in listing for listing in _entry_point_listings()):
        from importlib.metadata import entry_points

        for point in entry_points(group=ENTRY_POINT_GROUP):
            yield partial(_load_entry_point, point.load, point.name, point.value)


def _entry_point_listings() -> Iterator[bytes]:
    for folder in filter(os.path.isdir, sys.path):
        for name in os.listdir(folder):  # noqa: PTH208 (pathlib is several times slower)
            if name.endswith((".dist-info", ".egg-info")):
                with contextlib.suppress(OSError), open(f"{folder}/{name}/entry_points.txt", "rb") as listing:  # noqa: PTH123
                    yield listing.read()


def _load_entry_point(load: Callable[[], object], name: str, source: str) -> Pack:
    try:
        found = load()
    except Exception as error:
        raise EdgeAgentError(
            f"The installed pack {source} is left out: {error!r}. Mend or uninstall it."
        ) from error
    return _pack_in(found, name, source)


def load_rules(path: Path) -> Pack:
    entries = _entries(path, "rule", required=("tool", "patterns"), optional=("args",))
    rules = [
        Rule(str(e["tool"]), _texts(e["patterns"]), e["args"] if isinstance(e.get("args"), dict) else {})
        for e in entries
    ]
    return _checked(Pack("rules", rules=rules), str(path))


def load_faq(path: Path) -> Pack:
    entries = _entries(path, "faq", required=("questions", "answer"))
    return Pack("faq", faq=[Faq(_texts(entry["questions"]), _wording(entry["answer"])) for entry in entries])


def _entries(
    path: Path, kind: str, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[JsonObject]:
    document = _lowered(read_toml(path))
    check_version(document.pop("version", FORMAT_VERSION), FORMAT_VERSION, path)
    entries = document.pop(kind, [])
    if document or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise EdgeAgentError(
            f"{path}: start each entry with [[{kind}]], and put nothing outside the entries."
        )
    for number, entry in enumerate(map(_lowered, entries), 1):
        if strange := entry.keys() - {*required, *optional}:
            raise EdgeAgentError(
                f"{path}, entry {number}: {unknown('field', min(strange), [*required, *optional])}"
            )
        if missing := [name for name in required if not entry.get(name)]:
            raise EdgeAgentError(f"{path}, entry {number}: add `{missing[0]}`.")
        yield entry


def _lowered(table: JsonObject) -> JsonObject:
    return {normal_key(key): value for key, value in table.items()}


def _texts(value: Any) -> list[str]:
    return [str(item) for item in (value if isinstance(value, list) else [value])]


def _wording(value: Any) -> str | dict[str, str]:
    return (
        {key: str(text) for key, text in _lowered(value).items()} if isinstance(value, dict) else str(value)
    )


_DATA_FILES = {"rules.toml": load_rules, "faq.toml": load_faq}
