"""The owner's own modules that a pack imports, so that an edit to one of them is noticed."""

import ast
import sys
from contextlib import suppress
from functools import lru_cache
from importlib import invalidate_caches
from importlib.util import cache_from_source, resolve_name
from pathlib import Path

from edge_agent.base.files import read_text, stamp_of
from edge_agent.base.paths import PACKAGE
from edge_agent.errors import EdgeAgentError

_INSTALLED = {"site-packages", "dist-packages"}


def own_modules(file: Path, folder: Path, name: str = "") -> dict[str, Path]:
    """What `file` imports, directly or not, leaving out libraries. `name` is its own, if it is a module.

    A module that is not loaded is expected in `folder`, for mending or adding it there must count too.
    """
    found: dict[str, Path] = {}
    pending = [(name, file)]
    while pending:
        name, file = pending.pop()
        for imported in _imported_by(name, file, stamp_of(file)):
            if imported not in found and (source := _source_of(imported, folder)):
                found[imported] = source
                pending.append((imported, source))
    return found


def forget(name: str, source: Path) -> None:
    """Have the next import read the module's source again."""
    module = sys.modules.pop(name, None)
    package, _, child = name.rpartition(".")
    if module and getattr(sys.modules.get(package), child, None) is module:
        delattr(sys.modules[package], child)
    with suppress(OSError):
        Path(cache_from_source(str(source))).unlink()  # It tells edits apart only by size and second.
    invalidate_caches()


@lru_cache(maxsize=512)
def _imported_by(name: str, file: Path, stamp: object) -> list[str]:
    names: list[str] = []
    package = name if file.stem == "__init__" else name.rpartition(".")[0]
    with suppress(EdgeAgentError, SyntaxError, ValueError, ImportError, RecursionError):
        for node in ast.walk(ast.parse(read_text(file))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                base = ""
                if isinstance(node, ast.ImportFrom):
                    base = resolve_name("." * node.level + (node.module or ""), package) + "."
                for parts in ((base + alias.name).split(".") for alias in node.names):
                    names += (".".join(parts[: count + 1]) for count in range(len(parts)))
    return names


def _source_of(name: str, folder: Path) -> Path | None:
    if name.partition(".")[0] in (*sys.stdlib_module_names, PACKAGE.name):
        return None
    if loaded := getattr(sys.modules.get(name), "__file__", None):
        source = Path(loaded)
        return source if source.suffix == ".py" and _INSTALLED.isdisjoint(source.parts) else None
    expected = folder.joinpath(*name.split("."))
    if expected.is_dir():
        return expected / "__init__.py"
    return expected.with_suffix(".py") if expected.parent.is_dir() else None
