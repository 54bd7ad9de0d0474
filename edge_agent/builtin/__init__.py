"""What every agent can do: tell the time, do sums, remember, search the owner's notes and explain itself."""

from collections.abc import Callable, Sequence
from pathlib import Path

from edge_agent.base.files import read_toml
from edge_agent.base.settings import Settings
from edge_agent.builtin.abilities import Abilities, read_abilities
from edge_agent.builtin.calculator import bind_sum, calculate, read_sum
from edge_agent.builtin.clock import Clock, bind_clock
from edge_agent.builtin.memory_rules import MemoryRules, bind_recall
from edge_agent.builtin.notes import read_notes
from edge_agent.builtin.remembering import MemoryTools, describe_change
from edge_agent.builtin.towns import Locate
from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.marks import Mark
from edge_agent.memory import Memory, MemorySettings
from edge_agent.tools.pack import BuiltInPack, Faq, Pack
from edge_agent.tools.tool import Context, tool

__all__ = ["builtin_pack", "memory_pack"]


def builtin_pack(
    settings: Settings, memory: Memory, locate: Locate, owned: Callable[[], Sequence[Pack]]
) -> BuiltInPack:
    """`owned` gives the owner's packs, which are loaded after this one."""
    clock = Clock(locate)
    tools = [
        tool(function, read_only=True) for function in (clock.clock, calculate, Abilities(owned).abilities)
    ]
    rules = [clock.read, read_sum, read_abilities]
    if settings.general.notes:
        tools.append(tool(MemoryTools(memory).search_notes, read_only=True))
        rules.append(read_notes)

    def read(context: Context, marks: Sequence[Mark], stretch: Stretch) -> Sequence[Clause]:
        return next(filter(None, (rule(context, marks, stretch) for rule in rules)), ())

    faq = [Faq(**entry) for entry in read_toml(Path(__file__).with_name("faq.toml"))["faq"]]
    return BuiltInPack("builtin", tools, faq=faq, read=read, bind=_bind)


def memory_pack(memory: Memory) -> BuiltInPack:
    own = MemoryTools(memory)
    tools = (tool(own.remember), tool(own.recall, read_only=True), tool(own.forget))
    return BuiltInPack(
        "memory",
        tools,
        settings=MemorySettings,
        refresh=lambda _: memory.sync(),
        read=MemoryRules(own).read,
        bind=bind_recall,
        describe=describe_change,
    )


def _bind(context: Context, clause: Clause, marks: Sequence[Mark]) -> Clause:
    bind = {"clock": bind_clock, "calculate": bind_sum}.get(clause.tool or "")
    return bind(context, clause, marks) if bind else clause
