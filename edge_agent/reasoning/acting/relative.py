"""A step up or down, worked out from the present value where a tool tells it."""

from edge_agent.language.text import as_words, terms
from edge_agent.language.units import convert, unit_named
from edge_agent.reasoning.facts import facts_of, figures_of
from edge_agent.tools.arguments import Argument, arguments_of
from edge_agent.tools.ledger import Done
from edge_agent.tools.skills.skill import Skill
from edge_agent.tools.tool import Tool
from edge_agent.tools.toolbox import Toolbox
from edge_agent.tools.vocabulary import is_named, listed
from edge_agent.types import Call

_MOST_TRIED = 2


def reads_for(call: Call, step: str, toolbox: Toolbox) -> list[Call]:
    """Reads that are about the same thing: by name, or by taking the same arguments."""
    tool, scored = toolbox.tools[call.tool], []
    subjects = {name: value for name, value in call.args.items() if name != step}
    for reader in toolbox.owners_reads:
        if reader.function and not isinstance(reader, Skill):
            args = {name: value for name, value in subjects.items() if name in arguments_of(reader)}
            shared = len(_things(tool) & _words(reader)) + len(args) * bool(_words(tool) & _words(reader))
            if shared and reader.is_satisfied_by(args):
                scored.append((shared, Call(reader.name, args)))
    return [read for _, read in sorted(scored, key=lambda pair: -pair[0])][:_MOST_TRIED]


def present_value(done: Done, reader: Tool, tool: Tool, argument: Argument) -> float | None:
    """The one figure of a result that the argument sets. A setting beats a measurement."""
    figures = {} if done.error else figures_of(facts_of(done, reader), reader)
    measured = _words(tool) - _things(tool)
    wanted = argument.unit or ("percent" if argument.name in listed("percent_names") else None)
    scored: dict[int, list[float]] = {}
    for key, (number, unit) in figures.items():
        value = convert(number, unit, wanted) if unit and wanted else number
        about = set(terms(key)) if len(figures) > 1 else _words(reader)
        is_same = about & measured or (unit and wanted and about & _things(tool))
        if value is not None and (is_same or (len(figures) > 1 and _names_nothing_else(key, tool))):
            score = len(about & _things(tool)) + 2 * is_named(key, "setting_names")
            scored.setdefault(score, []).append(value)
    best = scored[max(scored)] if scored else []
    return best[0] if len(best) == 1 else None


def _names_nothing_else(key: str, tool: Tool) -> bool:
    """Such as a bare `target`, or `setpoint_c`."""
    words = [word for word in as_words(key).split() if not unit_named(word)]
    return bool(words) and all(
        word in listed("setting_names") or set() < set(terms(word)) <= _words(tool) for word in words
    )


def _words(tool: Tool) -> set[str]:
    verbs = terms(
        " ".join(listed("changing_verbs", "reading_verbs", "padding") - listed("verbs_that_are_things"))
    )
    return set(terms(f"{as_words(tool.name)} {tool.description} {' '.join(arguments_of(tool))}")) - set(verbs)


def _things(tool: Tool) -> set[str]:
    """The "heater" of `set_heater_temperature`."""
    return (set(terms(as_words(tool.name))) & _words(tool)) - set(terms(" ".join(listed("amount_names"))))
