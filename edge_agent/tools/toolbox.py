"""The registry: every loaded pack, and which tools a question gets to see."""

import hashlib
import zlib
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from edge_agent.base import notices
from edge_agent.tools.pack import BuiltInPack, Pack, Rule
from edge_agent.tools.relevance import ONE_WORD, relevance
from edge_agent.tools.tool import Tool

MAX_OFFERED = 4
"""Of the owner's tools. A small model chooses better among few, and each costs tokens."""


class Toolbox:
    def __init__(self, standing: Sequence[Pack] = (), owned: Sequence[Pack] = ()) -> None:
        """The tools of `standing` packs are always offered, so that their prompt prefix stays cached."""
        self.standing, self.owned = tuple(standing), tuple(owned)
        self.packs = (*self.owned, *reversed(self.standing))
        """In the order in which their rules are tried: the owner's first, the broadest last."""
        self.tools: dict[str, Tool] = {}
        for pack in self.packs:
            for tool in pack.tools:
                if self.tools.setdefault(tool.name, tool) is not tool and pack in self.owned:
                    notices.report(
                        f"Two tools are called {tool.name}; the one in {pack.name} is left out. Rename it."
                    )
        self._standing = [t for pack in self.standing for t in pack.tools if self.tools[t.name] is t]

    def with_callers(self, tools: Sequence[Tool], pack: BuiltInPack | None) -> "Toolbox":
        """With what one request brings. The rules of its pack come right after the owner's."""
        standing = (*self.standing, pack) if pack else self.standing
        return Toolbox(standing, [Pack("caller", tools), *self.owned] if tools else self.owned)

    def pack_of(self, tool: Tool) -> Pack:
        return next(pack for pack in self.packs if tool in pack.tools)

    def is_built_in(self, tool: Tool) -> bool:
        return tool in self._standing

    @property
    def owners_reads(self) -> list[Tool]:
        return [tool for tool in self.tools.values() if tool.read_only and not self.is_built_in(tool)]

    def only(self, names: Collection[str]) -> "Toolbox":
        """These tools, with every pack's rules for them."""

        def kept(pack: Pack) -> Pack:
            return replace(pack, tools=[t for t in pack.tools if t.name in names and self.tools[t.name] is t])

        return Toolbox(list(map(kept, self.standing)), list(map(kept, self.owned)))

    def offered(self, text: str, favoured: Collection[str] = (), recent: Collection[str] = ()) -> list[Tool]:
        """For a decoder: the standing tools, and the few others that suit `text` best."""
        others = [tool for tool in self.tools.values() if not self.is_built_in(tool)]
        best = sorted(
            others,
            key=lambda tool: (tool.name not in favoured, -relevance(tool, text), tool.name not in recent),
        )[:MAX_OFFERED]
        return self._standing + [tool for tool in others if tool in best]

    @cached_property
    def signature(self) -> str:
        """What a cached answer depends on."""
        tools = [(t.name, t.description, t.parameters, t.say, source_stamp(t)) for t in self.tools.values()]
        rules = [rule for pack in self.packs for rule in pack.rules if isinstance(rule, Rule)]
        return hashlib.sha256(repr((tools, rules)).encode()).hexdigest()


@lru_cache(maxsize=256)
def source_stamp(tool: Tool) -> int:
    """Changes when the tool's file is edited. It is the same on every box, so a fleet shares its caches."""
    try:
        return zlib.crc32(Path(tool.function.__code__.co_filename).read_bytes()) if tool.function else 0
    except (AttributeError, OSError):
        return 0


def best_change(toolbox: Toolbox, text: str, enough: float = ONE_WORD) -> Tool | None:
    """The one change of the owner's that `text` names best."""
    changes = (t for t in toolbox.tools.values() if not t.read_only and not toolbox.is_built_in(t))
    scores = {tool: relevance(tool, text) for tool in changes}
    best = [tool for tool, score in scores.items() if score >= max(enough, *scores.values())]
    return best[0] if len(best) == 1 else None
