"""A plan, and how one is read from a request. This is code, because a model this small cannot plan."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from edge_agent.language.text import as_words, terms
from edge_agent.reasoning.conditions import has_no_subject, parts_of, without_test
from edge_agent.reasoning.plan_clauses import Clause, Splitter, pattern, unquoted
from edge_agent.reasoning.plan_lists import one_by_one
from edge_agent.tools.intent import is_question, is_retraction, moods, permits
from edge_agent.tools.matching import calls_for
from edge_agent.tools.mismatch import is_for_another_thing, is_opposed
from edge_agent.tools.patterns import options_in, without_courtesy
from edge_agent.tools.relevance import relevance
from edge_agent.tools.skills.skill import Skill
from edge_agent.tools.tool import Context, Tool
from edge_agent.tools.toolbox import Toolbox
from edge_agent.types import Call, JsonObject

_NAMED = 0.2
"""The relevance from which words are taken to be about a tool."""
_NAMED_OUTRIGHT = 0.44
_NEAR = 0.7
"""Of the best relevance: what another tool needs to stay on offer."""
_NEAREST = 0.9
_BARE_ORDER = (
    r"(?i)(?:(?:please|then|now|ok|so|and|(?:can|could|would) you),? )*\w+ (?:it|them|that one)\b"
    r"|那?就?请?(?:帮我)?(?:把它|[^\x00-\x7f]{1,2}[它了吧。]*$|.{1,2}它)"
)
_DAY = (
    r"(?i)\b(?:today|now|tonight|(?:the day after )?tomorrow|this weekend|(?:on |next )?(?:mon|tues"
    r"|wednes|thurs|fri|satur|sun)day)\b"
    r"|[今明后]天|现在|今晚|下?(?:周|星期)[一二三四五六日末]"
)
_YES = (
    r"(?i)so|yes|it (?:is|does|has|will|did|was)|they (?:are|do|have)|there (?:is|are)|i (?:do|am|have)"
    r"|是|会|有|对|可以"
)
_NO = (
    r"(?i)no|(?:it(?: is|'s| does| has| will)? |they(?: are|'re) |there (?:is|are) )?not(?: yet)?"
    r"|(?:it|they|there|i) \w+n't|不是?|不会|还?没有?"
)
_LEAD = (
    r"(?i)(?:(?:please|(?:can|could|would) you) )*"
    r"(?:tell me|what(?:'s| is| are)|[a-z']+(?: (?:on|off|up|down))?) "
    r"|请?(?:帮我)?(?:打开|关掉|关闭|关上|开启|启动|停止|停掉|关了|锁上|解锁|删除|取消|查一?下?"
    r"|看[看一]下?|告诉我)"
)
_LENGTH = r" for \w+ (?:second|minute|hour|day|night|week)s?\b"
_RETRACTING = (
    r"(?i)\b(?:actually|don'?t|do not|never mind|no need|scratch|after all)\b|[但先别了]|不要|不用|算"
)


@dataclass(frozen=True)
class Condition:
    text: str
    wanted: bool = True
    """False for "unless" and "otherwise"."""

    def opposite(self) -> "Condition":
        return replace(self, wanted=not self.wanted)

    def about(self, step: "PlanStep") -> "Condition":
        """In "fill tanks 1 and 2 if they are low", each tank has a condition of its own."""
        found = re.match(r"they(?:'re| are)\b", self.text)
        thing = re.search(r"\b[a-z]+ \d+\b", step.description)
        return replace(self, text=f"{thing[0]} is{self.text[found.end() :]}") if found and thing else self


@dataclass(frozen=True)
class PlanStep:
    id: int
    description: str
    tool_hint: str | None = None
    conditions: tuple[Condition, ...] = ()
    """All must hold, in this order."""
    follows: bool = False
    """It was ordered to come after the step before it, so it is not made if that one fails."""
    reads_only: bool = False
    topic: str = ""
    """The words before it, which say what its "it" is."""
    withdrawn: bool = False
    """A later "don't" took it back."""
    tools: tuple[str, ...] | None = None
    """What a replan puts on offer. None: the tools that the description names."""

    def to_json(self) -> JsonObject:
        conditions = [{"if" if c.wanted else "unless": c.text} for c in self.conditions]
        shown = {"id": self.id, "description": self.description, "tool_hint": self.tool_hint}
        return shown | ({"conditions": conditions} if conditions else {})


class Reader:
    """Reads plans for one request's tools."""

    def __init__(self, toolbox: Toolbox, context: Context) -> None:
        self._toolbox, self._context = toolbox, replace(context, state={})
        self._owned = [tool for pack in toolbox.owned for tool in pack.tools]
        self.candidates, self.calls = cache(self._candidates), cache(self._calls)
        changing = (tool for tool in self._owned if not tool.read_only)
        verbs = frozenset(as_words(w).split()[0] for tool in changing for w in (tool.name, tool.description))
        self._splitter = Splitter(verbs, lambda text: self.candidates(text, False))

    def _candidates(self, text: str, reading: bool) -> list[Tool]:
        """The tools that `text` may be about, likeliest first."""
        allowed = [tool for tool in self._owned if (_only_reads(tool) if reading else _orders(text, tool))]
        scores = {tool: relevance(tool, unquoted(text)) for tool in allowed}
        enough = max(_NAMED, _NEAR * max(scores.values(), default=0.0))
        # An order is for the change that has its verb, or that fits it as well as a reading does.
        ranked = sorted((t for t in allowed if scores[t] >= enough), key=lambda t: (-scores[t], t.read_only))
        if ranked and ranked[0].read_only:
            ranked.sort(key=lambda tool: not _has_its_verb(text, tool))
        ruled = [self._toolbox.tools[call.tool] for call in self.calls(text)[:1]]
        ruled = [tool for tool in ruled if _only_reads(tool) or not reading]
        has_verb = bool(ranked) and _has_its_verb(text, ranked[0])
        if has_verb and ruled and ruled[0] in self._owned and ruled[0].read_only:
            ruled = ruled if self._toolbox.has_pattern_for(text, ruled[0]) else []
        is_named = has_verb or (ranked and scores[ranked[0]] >= _NAMED_OUTRIGHT)
        # The broad rule of a built-in tool yields to an owner's tool that is named outright.
        if is_named and ruled and ruled[0] not in self._owned:
            return ranked + ruled
        return list(dict.fromkeys(ruled + ranked))

    def tools_for(self, text: str, reading: bool, topic: str) -> list[Tool]:
        """The candidates, of which `topic` picks for an order that names no thing: "turn it off"."""
        is_open = not reading and topic and is_bare_order(text)
        return (self.changes_about(text, topic) if is_open else []) or self.candidates(text, reading)

    def changes_about(self, text: str, topic: str) -> list[Tool]:
        if self.calls(text):
            return []
        fitting = (t for t in self._owned if not t.read_only and _orders(text, t) and relevance(t, text))
        scores = {tool: relevance(tool, f"{text} {topic}") for tool in fitting if _is_about(tool, topic)}
        best = [tool for tool in scores if scores[tool] >= _NEAREST * max(scores.values())]
        return sorted(best, key=lambda tool: -scores[tool])

    def _calls(self, text: str) -> list[Call]:
        return calls_for(self._toolbox, replace(self._context, question=text))

    def parts_of(self, condition: str) -> tuple[list[str], bool]:
        """The simple conditions within one, and whether it is enough for one of them to hold."""
        tools = self.candidates(condition, True)
        listed = re.sub(r" or (?=(?:[a-z]+ )?\S*\d)|或者?(?=\d)", " and ", condition)
        items = one_by_one(without_test(listed), tools[0]) if tools and tools[0] in self._owned else []
        if items[1:] and (parts := one_by_one(listed, tools[0]))[1:]:
            return parts, listed != condition
        return parts_of(condition)

    def question_for(self, condition: str, step: PlanStep) -> PlanStep | None:
        """The reading that would settle a condition of `step`."""
        points_back = has_no_subject(condition) or re.search(r"\b(?:that|this) [a-z]+$", condition)
        if points_back and not re.search("(?i)degrees|°|度", condition):
            # In "water bed 2 if it is dry", the step says what "it" is.
            text = f"{step.description}, {without_test(condition)}".rstrip(" ,")
            for words in (condition, text):
                if names := tuple(t.name for t in self.candidates(words, True) if t in self._owned):
                    return PlanStep(step.id, text, names[0], reads_only=True, tools=names)
        if not (tools := self.candidates(condition, True) or self._with_option_in(condition)):
            return None
        if without_test(condition) != condition and not any(call.args for call in self.calls(condition)):
            # With no place or day, "the humidity is over 80" is for the owner's own sensor.
            tools = [tool for tool in tools if tool in self._owned] or tools
        text = condition if tools[0].context_parameters else without_test(condition)
        if (
            tools[0] not in self._owned
            and not re.search(_DAY, text)
            and (day := re.search(_DAY, step.description))
        ):
            text = f"{text} {day[0]}"  # "Cancel it on Friday if it rains" is about Friday's rain.
        only = tuple(tool.name for tool in tools) if tools != self.candidates(condition, True) else None
        return PlanStep(step.id, text, tools[0].name, reads_only=True, tools=only)

    def _with_option_in(self, text: str) -> list[Tool]:
        """In "if we are out of stout", only an option names the tool."""
        return [
            tool
            for tool in filter(_only_reads, self._owned)
            if any(
                options_in(text, s.get("enum", ())) for s in tool.parameters.get("properties", {}).values()
            )
        ]

    def hint(self, text: str, reading: bool) -> str | None:
        return next((tool.name for tool in self.candidates(text, reading)), None)

    def plan(self, text: str) -> list[PlanStep]:
        steps: list[PlanStep] = []
        last: tuple[Condition, ...] = ()
        for clauses in self._splitter.sentences(text):
            last = self._add_sentence(clauses, steps, last)
        return [replace(step, id=number) for number, step in enumerate(self._merged(steps), 1)]

    def _add_sentence(
        self, clauses: Sequence[Clause], steps: list[PlanStep], last: tuple[Condition, ...]
    ) -> tuple[Condition, ...]:
        """Add a sentence's steps, and return the conditions that a later "otherwise" would answer."""
        active = last if clauses[0].follows and steps and steps[-1].conditions == last else ()
        group = len(steps)
        for index, clause in enumerate(clauses):
            rest = clauses[index + 1 :]
            if clause.role == "otherwise":
                # 除非 A,否则 B: the "otherwise" only repeats the "unless".
                if not (index and clauses[index - 1].role == "unless" and group == len(steps)):
                    active = last = (*last[:-1], last[-1].opposite()) if last else _about(steps, False)
            elif clause.role == "plain":
                if regardless := pattern("regardless").match(clause.text):
                    active, clause = (), replace(clause, text=clause.text[regardless.end() :])
                if "," in clause.joint or clause.follows:
                    group = len(steps)
                if _is_negation(clause.text):
                    steps[:] = [self._less(step, clause.text) for step in steps] if not active else steps
                    continue
                steps += self._steps(clause, active, steps[-1] if steps else None, index > 0)
            else:
                if index and group < len(steps) and _is_trailing(clause, rest):
                    steps[group:] = self._guarded(steps[group:], _conditions(clause, steps[:-1], last))
                    active, last = (), steps[-1].conditions
                else:
                    outer = active if index and clauses[index - 1].role != "plain" else ()
                    active = last = (*outer, *_conditions(clause, steps, last))
                    group = len(steps)
        return last

    def _guarded(self, steps: list[PlanStep], conditions: tuple[Condition, ...]) -> list[PlanStep]:
        """A trailing condition covers the last step, and the changes that "and" ties to it."""
        return [
            replace(step, conditions=(*step.conditions, *(c.about(step) for c in conditions)))
            if step is steps[-1] or self.changes(step)
            else step
            for step in steps
        ]

    def changes(self, step: PlanStep) -> bool:
        return bool(step.tool_hint and not self._toolbox.tools[step.tool_hint].read_only)

    def _less(self, step: PlanStep, negation: str) -> PlanStep:
        named = "" if is_retraction(negation) else re.sub(_RETRACTING, " ", negation)
        is_meant = set(terms(named)) <= set(terms(step.description))
        return replace(step, withdrawn=True) if is_meant and self.changes(step) else step

    def _steps(
        self, clause: Clause, conditions: tuple[Condition, ...], before: PlanStep | None, goes_on: bool
    ) -> Iterator[PlanStep]:
        text, reads_only = clause.text, False
        if before and text in ("on", "off"):
            text = re.sub(r"\b(?:on|off)\b", text, before.description)
        if not self._splitter.is_request(text) or clause.joint in ("和", "跟"):
            if not text or (pattern("statement").search(text) and not is_question(text)):
                return
            if before and goes_on and (re.search("and|plus|和|跟", clause.joint) or text.startswith("the ")):
                text = (lead[0] if (lead := re.match(_LEAD, before.description)) else "") + text
                if (length := re.search(_LENGTH, before.description)) and not re.search(_LENGTH, text):
                    text += length[0] if conditions != before.conditions else ""
            else:
                # With no verb, "lamp off" is an order, but "pump status" can only be a question.
                reads_only = not (
                    conditions or re.search(r"(?i)\b(?:(?:on|off)(?: for .+)?|to \d+\S*)$", text)
                )
                if reads_only and not self.hint(text, True):
                    return
        earlier = [c.text for c in conditions if not has_no_subject(c.text)][-1:]
        topic = " ".join(earlier or ([before.topic, before.description] if before else [])).strip()
        topic = topic if is_bare_order(text) else ""
        tools = self.tools_for(text, reads_only, topic)
        if lookup := self._lookup(text):
            yield PlanStep(0, lookup, self.hint(lookup, True), conditions, clause.follows, reads_only=True)
            verb = without_courtesy(text).split()[0]
            hint = next((tool.name for tool in self.tools_for(f"{verb} it", False, text)), None)
            yield PlanStep(0, f"{verb} it", hint, conditions, follows=True, topic=text)
            return
        for one in one_by_one(text, tools[0]) if tools and tools[0] in self._owned else [text]:
            hint = next((tool.name for tool in self.tools_for(one, reads_only, topic)), None)
            yield PlanStep(0, one, hint, conditions, clause.follows, reads_only, topic)

    def _lookup(self, text: str) -> str | None:
        """In "delete the oldest job", another tool must first find the thing."""
        found = re.fullmatch(r"(?i)\w+ (the (\w+est|last|next) .+)", without_courtesy(text))
        changes = [tool for tool in self._owned if _has_its_verb(text, tool) and tool.parameters["required"]]
        if not found or not changes or not (readers := self.candidates(found[1], True)):
            return None
        return f"find {found[1]}" if readers[0] in self._owned and relevance(readers[0], found[2]) else None

    def _merged(self, steps: list[PlanStep]) -> list[PlanStep]:
        """A built-in tool reads its whole question itself, so neighbours that are for it stay together."""
        merged: list[PlanStep] = []
        for step in steps:
            before = merged[-1] if merged else None
            tool = self._toolbox.tools.get(before.tool_hint or "") if before else None
            if (
                before
                and tool
                and tool not in self._owned
                and not tool.parameters["required"]
                and before.conditions == step.conditions
                and (step.tool_hint == tool.name or (not step.tool_hint and is_question(step.description)))
            ):
                merged[-1] = replace(before, description=f"{before.description}, {step.description}")
            else:
                merged.append(step)
        return merged


def is_bare_order(text: str) -> bool:
    return bool(re.match(_BARE_ORDER, text))


def _has_its_verb(text: str, tool: Tool) -> bool:
    verbs = (terms(as_words(tool.name))[:1], terms(tool.description)[:1])
    return not tool.read_only and terms(without_courtesy(text))[:1] in verbs


def _is_about(tool: Tool, topic: str) -> bool:
    """Whether the topic names the tool's thing, and not just its verb."""
    verb = as_words(tool.name).split()[0]
    return relevance(tool, f"{verb} {topic}") > relevance(tool, verb)


def _orders(text: str, tool: Tool) -> bool:
    return tool.read_only or (
        permits(text, tool) and not is_opposed(tool, text) and not is_for_another_thing(tool, text)
    )


def _only_reads(tool: Tool) -> bool:
    """Looking into a condition must not pass the case to a person either."""
    return tool.read_only and not (isinstance(tool, Skill) and any(step.handoff for step in tool.steps))


def _is_negation(text: str) -> bool:
    found = {mood for _, mood in moods(text)}
    return found == {"negation"} or is_retraction(text)


def _is_trailing(condition: Clause, rest: Sequence[Clause]) -> bool:
    """Whether a condition belongs to the clause before it. In "A, if B, C" it belongs to C."""
    is_set_off = bool(condition.joint.strip()) or not condition.text.isascii()
    return not (is_set_off and rest and rest[0].role == "plain" and "and" not in rest[0].joint)


def _conditions(clause: Clause, steps: list[PlanStep], last: tuple[Condition, ...]) -> tuple[Condition, ...]:
    wanted = clause.role == "if"
    is_no = re.fullmatch(_NO, clause.text)
    if not (is_no or re.fullmatch(_YES, clause.text)):
        return (Condition(clause.text, wanted),)
    if last and steps and steps[-1].conditions == last:
        return (*last[:-1], last[-1].opposite()) if is_no else last
    return _about(steps, wanted != bool(is_no))


def _about(steps: list[PlanStep], wanted: bool) -> tuple[Condition, ...]:
    """The condition that "if so" and "if not" stand for: the question before them."""
    return (Condition(steps[-1].description if steps else "", wanted),)
