"""A request that leans on the turn before it: "turn it off", "and the bedroom?"."""

import re

from edge_agent.language.text import as_words
from edge_agent.llm.model import Exchange
from edge_agent.reasoning.plan import Reader, is_bare_order
from edge_agent.reasoning.plan_briefing import is_said
from edge_agent.reasoning.run import Outcome, Run, Solver, Task
from edge_agent.tools.patterns import value_in
from edge_agent.tools.stated import label_of, only_names, required_numbers
from edge_agent.tools.tool import Tool
from edge_agent.tools.wording import plain
from edge_agent.types import JsonObject

_ELLIPSIS = r"(?i)(?:(?:and|(?:and )?(?:what|how) about) (?P<en>.+?)|那?(?P<zh>.+?)呢)\W*"
_LIKEWISE = (
    r"(?i)(?:(?:now|and|please) )*(?:do the )?same (?:for|with|to) (?P<en>.+?)[.!]?|(?P<zh>.+?)也一样[。!]?"
)


def follow_up(run: Run, solver: Solver, text: str) -> Outcome | None:
    """None if `text` stands alone, or if the last turn does not settle what it is about."""
    last, runner = run.history[-1], run.runner
    used = runner.toolbox.tools.get(last.calls[-1].tool)
    if used and (found := re.fullmatch(_LIKEWISE, text)) and _names_another(found, used):
        text, tools = f"{as_words(used.name).split()[0]} {found['en'] or found['zh']}", [used]
    elif is_bare_order(text):
        topic = " ".join(f"{as_words(call.tool)} {plain(call.args)}" for call in last.calls)
        tools = Reader(runner.toolbox, runner.context).changes_about(text, topic)
    else:
        tools = [used] if used and _is_asked_again(text, used) else []
    if not tools:
        return None
    subject = _subject(text, tools[0], last)
    with runner.confined([tool.name for tool in tools], subject):
        return solver(Task(text, (plain(subject),) if subject else (), tools[0].name))


def _is_asked_again(text: str, tool: Tool) -> bool:
    """Only a reading is repeated: "what about bed 3?" orders nothing."""
    found = re.fullmatch(_ELLIPSIS, text)
    return bool(found and tool.read_only and _names_another(found, tool))


def _names_another(found: re.Match[str], tool: Tool) -> bool:
    thing = re.sub(r"\d|号", "", found["en"] or found["zh"])
    return bool(tool.parameters.get("required")) and only_names(tool, thing, with_options=True)


def _subject(text: str, tool: Tool, last: Exchange) -> JsonObject:
    """The things that the last turn was about. An amount is never carried over."""
    schemas = tool.parameters.get("properties", {})
    known = {name: value for call in last.calls for name, value in call.args.items()}
    amounts = set(required_numbers(tool)) - {label_of(tool)}
    subject = {}
    for name in tool.parameters.get("required", ()):
        if name in amounts or schemas[name].get("type") == "boolean" or is_said(text, name, tool):
            continue
        if len({str(call.args[name]) for call in last.calls if name in call.args}) == 1:
            subject[name] = known[name]
        elif (
            len(told := re.findall(rf"\b{re.escape(as_words(name))}: ([\w-]+)(?=[,.。](?!\d))", last.answer))
            == 1
        ):
            subject[name] = value_in(told[0], name, schemas[name])
    return subject
