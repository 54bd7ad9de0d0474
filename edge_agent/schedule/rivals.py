"""An owner's own timer, reminder or calendar tool wins over ours. They are known by their names."""

from dataclasses import replace

from edge_agent.language.clause import TIMING, Clause
from edge_agent.language.text import as_words
from edge_agent.language.units import dimension, implied_unit
from edge_agent.schedule.vocabulary import any_word
from edge_agent.tools.tool import Tool
from edge_agent.tools.toolbox import Toolbox


def is_owned(name: str, toolbox: Toolbox) -> bool:
    return any(tool.name == name for pack in toolbox.owned for tool in pack.tools)


def rivals_of(ours: str, toolbox: Toolbox, question: str = "") -> list[Tool]:
    is_waking = ours == "remind" and any_word("waking").search(question)
    lists = [f"rivals_of_{ours}", *(["waking"] if is_waking else ())]

    def is_rival(tool: Tool) -> bool:
        name = as_words(tool.name)
        role = "scheduled" if tool.read_only else "unschedule" if any_word("undoing").search(name) else None
        is_alike = role == ours or (role is None and ours in ("timer", "remind"))
        return is_alike and any(any_word(kind).search(name) for kind in lists)

    return [tool for pack in toolbox.owned for tool in pack.tools if is_rival(tool)]


def for_the_owners_timer(clause: Clause, toolbox: Toolbox) -> Clause | None:
    """The same clause for the owner's timer, if there is just one and it takes just one length."""
    rivals = rivals_of("timer", toolbox) if clause.tool == "timer" else []
    schemas = rivals[0].parameters.get("properties", {}) if len(rivals) == 1 else {}
    units = {name: implied_unit(name, schema.get("description", "")) for name, schema in schemas.items()}
    lengths = [name for name, unit in units.items() if unit and dimension(unit) == "time"]
    if len(lengths) != 1:
        return None
    texts = [name for name, one in schemas.items() if one.get("type") == "string" and "enum" not in one]
    renamed = {TIMING: lengths[0]} | ({"label": texts[0]} if len(texts) == 1 else {})
    words = {renamed[name]: found for name, found in clause.words.items() if name in renamed}
    return replace(clause, tool=rivals[0].name, words=words)
