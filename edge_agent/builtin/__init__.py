"""What every agent can do: tell the time, do sums, search the owner's notes and explain itself."""

from pathlib import Path

from edge_agent.base.files import read_toml
from edge_agent.base.settings import Settings
from edge_agent.builtin.calculator import calculate, calculate_rule
from edge_agent.builtin.clock import clock, clock_rule
from edge_agent.tools.pack import Faq, Matcher, Pack

__all__ = ["builtin_pack"]


def builtin_pack(settings: Settings) -> Pack:
    tools = [clock, calculate]
    rules: list[Matcher] = [clock_rule, calculate_rule]
    if settings.general.notes:
        from edge_agent.builtin.notes import notes_rule, search_notes

        tools.append(search_notes)
        rules.append(notes_rule)
    faq = [Faq(**entry) for entry in read_toml(Path(__file__).with_name("faq.toml"))["faq"]]
    return Pack("builtin", tools, rules, faq)
