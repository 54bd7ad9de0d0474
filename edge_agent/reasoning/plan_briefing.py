"""What a step is told of the rest of its plan.

As little as will do: a small model copies whatever it is shown, the last step's order number included.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from edge_agent.reasoning.conditions import scalars
from edge_agent.reasoning.plan import PlanStep, Reader
from edge_agent.tools.ledger import Done
from edge_agent.tools.patterns import is_code, numbers_in, value_in
from edge_agent.tools.runner import Runner
from edge_agent.tools.stated import label_of, only_names, required_numbers, stated
from edge_agent.tools.tool import Tool
from edge_agent.tools.wording import plain
from edge_agent.types import JsonObject

_FACTS_SHOWN = 4
_PLACES = ("destination", "city", "place", "location", "town")
_SETTING = {"place": ("city", "place", "location", "town"), "when": ("day", "date", "when")}
_PROVENANCE = ("source", "basis", "age", "lead")
_REFERS_BACK = r"(?i)\b(?:it|its|that|them|their|those|there|the same)\b|它|那[个里边]|这个"
_SUM = r"(?i)(divide|multiply|double|(?:add|subtract) \S+ (?:to|from)|.*% of) (?:it|that|the result)\b"
_SOMETHING_ELSE = r"(?i)\b(?:an)?other\b(?! \d)|另一|其他|别的"


@dataclass(frozen=True)
class Briefing:
    text: str
    known: tuple[str, ...] = ()
    subject: JsonObject | None = None
    """The required arguments that the step leaves unsaid and an earlier one settled."""


def refers_back(text: str) -> bool:
    return bool(re.search(_REFERS_BACK, text))


def brief(step: PlanStep, earlier: Sequence[Done], reader: Reader, runner: Runner) -> Briefing:
    facts = {} if re.search(_SOMETHING_ELSE, step.description) else _facts(earlier)
    text = _with_figure(_with_place(step.description, facts), earlier)
    if not (tool := runner.toolbox.tools.get(step.tool_hint or "")):
        return Briefing(text, _lines(_latest(facts)) if refers_back(text) else ())
    ruled = {name for call in reader.calls(text) if call.tool == tool.name for name in call.args}
    schemas = tool.parameters.get("properties", {})
    unsaid = [
        name
        for name in tool.parameters.get("required", ())
        if name not in ruled and not is_said(text, name, tool)
    ]
    before, _, after = runner.context.question.partition(step.description.rstrip("?"))
    rest = (before + after).strip(" ,.?。")
    codes = {name: value_in(before, name, schemas[name]) for name in unsaid if is_code(name, schemas[name])}
    settled = {name: code for name, code in codes.items() if code and code != before.strip()}
    settled = {} if re.search(_SOMETHING_ELSE, text) else settled | facts
    if step.conditions and only_names(tool, text):
        settled = _setting(earlier) | settled
    subject = {name: settled[name] for name in unsaid if name in settled}
    open_texts = [n for n in unsaid if n not in subject and schemas[n].get("type") == "string"]
    if len(subject) == len(unsaid) or not (refers_back(text) or (open_texts and tool.read_only)):
        return Briefing(text, _lines(subject), subject)
    hints = _latest(facts) if refers_back(text) else {}
    needs_rest = tool.read_only and not hints and not re.search(r"[A-Z]|[^\x00-\x7f]{7}", text[1:])
    return Briefing(text, _lines(hints | subject, {"request": rest} if needs_rest else {}), subject)


def is_said(text: str, name: str, tool: Tool) -> bool:
    """Whether the step's own words plainly hold this argument."""
    schemas = tool.parameters["properties"]
    value = value_in(text, name, schemas[name])
    if schemas[name].get("type") == "string" and "enum" not in schemas[name]:
        return value != text or (len(schemas) == 1 and bool(re.search(r"[A-Za-z]-?\d", text)))
    if schemas[name].get("type") not in ("integer", "number"):
        return value is not None
    # In "water it for 5 minutes" the only number is not the bed.
    plain_args = stated(tool, text)
    amounts = set(required_numbers(tool)) - {name} if name == label_of(tool) else set()
    return name in plain_args or len(numbers_in(text, name)) > len(amounts.union(plain_args))


def _facts(earlier: Sequence[Done]) -> JsonObject:
    """What the earlier steps were about and found, the latest last. No prose is among it."""
    facts: JsonObject = {}
    for done in (done for done in earlier if not done.error):
        for name, value in (*scalars(done.result.data), *scalars(done.call.args)):
            if not name.startswith(_PROVENANCE):
                key = (name or done.call.tool).replace(" ", "_")
                facts.pop(key, None)
                facts[key] = value
    return facts


def _setting(earlier: Sequence[Done]) -> JsonObject:
    """After "if it rains in Oslo tomorrow", a bare "cancel my visit" is about that place and day."""
    args = earlier[-1].call.args if earlier else {}
    single = {name: value[0] for name, value in args.items() if isinstance(value, list) and len(value) == 1}
    return {name: single[said] for said, names in _SETTING.items() if said in single for name in names}


def _latest(facts: JsonObject) -> JsonObject:
    return dict(list(facts.items())[-_FACTS_SHOWN:])


def _lines(*groups: JsonObject) -> tuple[str, ...]:
    return tuple(plain(group) for group in groups if group)


def _with_figure(text: str, earlier: Sequence[Done]) -> str:
    """In "divide it by 4", "it" is the one figure that was just found."""
    found = re.match(_SUM, text)
    figures = [v for d in earlier[-1:] for _, v in scalars(d.result.data) if type(v) in (int, float)]
    return f"{found[1]} {plain(figures[0])}{text[found.end() :]}" if found and len(figures) == 1 else text


def _with_place(text: str, facts: JsonObject) -> str:
    """An optional argument is copied from the step's own words alone, so "there" is spelled out."""
    place = next((facts[name] for name in reversed(facts) if name in _PLACES), None)
    if not isinstance(place, str):
        return text
    text = re.sub(r"(?i)(?<!\bis )(?<!\bare )\bthere\b(?!'s| is| are)", lambda _: f"in {place}", text)
    return re.sub("那里|那边|那儿|当地", lambda _: place, text)
