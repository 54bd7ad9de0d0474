"""Finding the owner's packs, rules and FAQ. One that is broken is reported, and the rest load."""

import sys
import threading
import traceback
import types
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TypeVar

from edge_agent.base import notices
from edge_agent.base.files import read_text
from edge_agent.base.settings import Settings, unknown
from edge_agent.base.timeouts import within
from edge_agent.errors import EdgeAgentError
from edge_agent.tools.pack import Faq, Pack, Rule
from edge_agent.tools.patterns import argument_names
from edge_agent.tools.shelf import current_shelf
from edge_agent.tools.tool import Tool
from edge_agent.tools.toolbox import Toolbox

ENTRY_POINT_GROUP = "edge_agent.packs"
CLOSE_LIMIT_S = 10.0
T = TypeVar("T")


def owner_packs(settings: Settings) -> list[Pack]:
    shelf = current_shelf()
    packs: list[Pack | None] = [*file_packs(_sources(settings))]
    packs += [
        shelf.pack(f"The installed pack {point.value}", partial(_load_entry_point, point))
        for point in entry_points(group=ENTRY_POINT_GROUP)
    ]
    for path, load in (
        (settings.resolve("rules.toml"), _load_rules),
        (settings.resolve("faq.toml"), _load_faq),
    ):
        if path.exists():
            packs.append(shelf.pack(str(path), partial(load, path), path))
    return [pack for pack in packs if pack]


def file_packs(files: Sequence[Path]) -> list[Pack]:
    shelf = current_shelf()
    packs = (
        shelf.pack(str(path), partial(_load_file, path), path, is_limited=not _needs_this_thread(path))
        for path in dict.fromkeys(file.resolve() for file in files)
        if not _is_skill(path)
    )
    return [pack for pack in packs if pack]


def _needs_this_thread(path: Path) -> bool:
    """Only the main thread may set a signal's handler or have an event loop unasked."""
    with suppress(EdgeAgentError):
        is_main = threading.current_thread() is threading.main_thread()
        return (
            is_main
            and path.is_file()
            and any(call in read_text(path) for call in ("signal(", "get_event_loop("))
        )
    return False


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


def close_pack(pack: Pack) -> None:
    """One that hangs or fails keeps neither the others open nor the program from ending."""
    try:
        if pack.close:
            within(CLOSE_LIMIT_S, pack.close, f"close {pack.name}")
    except Exception as error:
        notices.report(f"Closing {pack.name} failed: {error}. Check that pack.")


def _sources(settings: Settings, files: Sequence[Path] = ()) -> list[Path]:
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


def _load_file(path: Path) -> Pack:
    """Run a Python file and take its `Pack`, or else its tools, rules and FAQ entries."""
    source = read_text(path)
    # Named for its text too, so that a broken edit does not take the last good version's place.
    module = types.ModuleType(f"edge_agent_pack_{path.stem}_{zlib.crc32(source.encode()):08x}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # Dataclasses and type hints look their module up.
    sys.path.append(str(path.parent))
    try:
        exec(compile(source, str(path), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        raise EdgeAgentError(f"{path}, line {_line_of(error, path)}: {cause}. Mend that line.") from error
    finally:
        sys.path.remove(str(path.parent))
    return _pack_in(module, path.stem, str(path))


def _line_of(error: BaseException, path: Path) -> int:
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


def _load_entry_point(point: EntryPoint) -> Pack:
    try:
        found = point.load()
    except (Exception, SystemExit) as error:
        remedy = "Mend or uninstall it."
        raise EdgeAgentError(f"The installed pack {point.value} failed: {error!r}. {remedy}") from error
    return _pack_in(found, point.name, point.value)


def _load_rules(path: Path) -> Pack:
    from edge_agent.tools.entry_files import read_rules

    return _checked(Pack("rules", rules=read_rules(path)), str(path))


def _load_faq(path: Path) -> Pack:
    from edge_agent.tools.entry_files import read_faq

    return Pack("faq", faq=read_faq(path))
