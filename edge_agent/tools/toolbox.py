"""The registry: every loaded pack, and which tools a question gets to see."""

import hashlib
import zlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from edge_agent.base import notices
from edge_agent.tools import home_assistant, intent, patterns
from edge_agent.tools.mismatch import is_for_another_thing, is_opposed
from edge_agent.tools.pack import Pack, Rule
from edge_agent.tools.relevance import relevance
from edge_agent.tools.tool import Tool

MAX_OFFERED = 4
"""Of the owner's tools. A small model chooses better among few, and each costs tokens."""
_MENTIONED = 0.3
"""One word of a tool's name."""
_RIVAL, _CALLERS_RIVAL = 0.7, 0.55
"""Of the relevance of the best named change: what another change needs to stay on offer."""
_NAMED = 0.36
"""More than one word of a tool's name."""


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

    def with_tools(self, tools: Iterable[Tool]) -> "Toolbox":
        sent = tuple(tools)
        rules = [home_assistant.rule] if any(tool.name.startswith("Hass") for tool in sent) else []
        return Toolbox(self.standing, [Pack("caller", sent, rules), *self.owned])

    def only(self, names: Collection[str]) -> "Toolbox":
        """These tools, with every pack's rules for them."""

        def kept(pack: Pack) -> Pack:
            return replace(pack, tools=[t for t in pack.tools if t.name in names and self.tools[t.name] is t])

        return Toolbox(list(map(kept, self.standing)), list(map(kept, self.owned)))

    def offered(
        self, text: str, favoured: Collection[str] = (), recent: Collection[str] = (), *, named: bool = False
    ) -> list[Tool]:
        """The standing tools and the few others that suit `text` best, less changes that it doesn't order."""
        others = self._permitted(text, named)
        rivals = others
        if len(intent.moods(text)) == 1 and self.only_mentions(text):
            # Denied the change that a remark names, the model must not make a similar one.
            rivals = [tool for pack in self.owned for tool in pack.tools if not is_opposed(tool, text)]
        top = max((relevance(tool, text) for tool in rivals if not tool.read_only), default=0.0)
        others = [
            tool
            for tool in others
            if tool.read_only
            or tool.name in favoured
            or relevance(tool, text) >= top * (_RIVAL if tool.function else _CALLERS_RIVAL)
        ]
        if len(intent.moods(text)) == 1 and " and " not in text and (name := self.ordered(text)):
            # A caller's look-up would end the turn, and an order made of options needs none.
            schemas = self.tools[name].parameters.get("properties", {}).values()
            may_look = not all("enum" in s or s.get("type") == "boolean" for s in schemas) or not schemas
            others = [t for t in others if not t.read_only or t.name in favoured or (t.function and may_look)]
        best = sorted(
            others,
            key=lambda tool: (tool.name not in favoured, -relevance(tool, text), tool.name not in recent),
        )[:MAX_OFFERED]
        return self._standing + [tool for tool in others if tool in best]

    def ordered(self, text: str) -> str | None:
        """The change that `text` orders, if its words name it better than any other tool."""
        scores = {tool: relevance(tool, text) for tool in self._permitted(text, False)}
        best = [tool for tool, score in scores.items() if score >= max(_NAMED, *scores.values())]
        return best[0].name if len(best) == 1 and not best[0].read_only else None

    def only_mentions(self, text: str) -> bool:
        """Whether `text` names a change better than any other tool, but does not order it."""
        scores = {tool: relevance(tool, text) for pack in self.owned for tool in pack.tools}
        best = [tool for tool, score in scores.items() if score >= max(_MENTIONED, *scores.values())]
        return bool(best) and not any(self.permits(text, tool) for tool in best)

    def permits(self, text: str, tool: Tool, *, named: bool = False) -> bool:
        """A statement sets off a change only where the owner wrote a pattern for it, such as "I'm home"."""
        told = not tool.read_only and intent.is_statement(text) and self.has_pattern_for(text, tool)
        return intent.permits(text, tool, named=named, told=told)

    def has_pattern_for(self, text: str, tool: Tool) -> bool:
        rules = (rule for pack in self.packs for rule in pack.rules if isinstance(rule, Rule))
        return any(patterns.match(rule, tool, text) for rule in rules if rule.tool == tool.name)

    def _permitted(self, text: str, named: bool) -> list[Tool]:
        others = (tool for tool in self.tools.values() if tool not in self._standing)
        permitted = (tool for tool in others if self.permits(text, tool, named=named))
        return [
            tool
            for tool in permitted
            if tool.read_only or not is_for_another_thing(tool, text) or self.has_pattern_for(text, tool)
        ]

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
