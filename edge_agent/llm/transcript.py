"""The tuned model's view of a prompt, and the grammar of its reply.

The model never spells out tags or JSON. Code writes everything that the protocol forces, including
each argument's name and description just before its value, and the model only picks among the tokens
that are allowed next:

    weather: Weather forecast for places and times.
    <|im_start|> Rain in Oslo?<|im_end|> use tool
     weather
     place? Oslo
     when?
     done

One walk of the grammar serves decoding, drafting and training, so the three cannot drift apart.
They differ only in their `Pen`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from edge_agent.language.text import as_words
from edge_agent.llm.candidates import Candidate, Candidates
from edge_agent.llm.model import Prompt, ToolSpec
from edge_agent.llm.spelling import Speller, Tokens, calm
from edge_agent.types import Call, JsonObject

LAYOUT_VERSION = 1
LAYOUT_KEY = "edge_agent.layout"
"""Marks a GGUF file as tuned for the compact transcript, and says for which version of it."""
TOOLS_KEY = "edge_agent.tools"
"""The names of the tools that the adapter was taught, separated by commas."""
TURN_START, TURN_END = 1, 2
"""SmolLM2's control tokens. No text can produce them, since text is tokenized without specials."""

MAX_CALLS = 4
MAX_ITEMS = 12
MAX_ARGUMENTS = 24
_DESCRIPTION_TOKENS = 26
_OPTIONS_SHOWN = 8
_USE, _REFUSE, _ENOUGH = "use tool", "no tool", "that's enough"
_NONE, _AND, _OBSERVE, _DONE = "none", "and", "see", "done"


@dataclass(frozen=True)
class Reply:
    calls: tuple[Call, ...] = ()
    final: bool = True
    """False: the model wants to observe the results and go on."""
    thought: str = ""


class Unreachable(Exception):
    """The grammar cannot produce the wanted reply."""


class Pen(Protocol):
    def write(self, tokens: Tokens) -> None:
        """Add tokens that the grammar forces."""

    def choose(self, allowed: Sequence[int], wanted: int | None, leaning: dict[int, float]) -> int:
        """Add one of several allowed tokens. `leaning` is added to their logits."""


@dataclass
class Script:
    """A pen that follows a known reply and records the choices on the way."""

    tokens: list[int] = field(default_factory=list)
    choices: list[tuple[int, Sequence[int]]] = field(default_factory=list)
    """The index in `tokens` of each chosen token, and what was allowed there."""

    def write(self, tokens: Tokens) -> None:
        self.tokens += tokens

    def choose(self, allowed: Sequence[int], wanted: int | None, leaning: dict[int, float]) -> int:
        if wanted is None:
            raise Unreachable
        self.choices.append((len(self.tokens), allowed))
        self.tokens.append(wanted)
        return wanted


@dataclass(frozen=True)
class Leanings:
    """Evidence from code, in logits, that is weighed with the model's own."""

    refuse: float = 0.0
    tools: dict[str, float] = field(default_factory=dict)


class TokenTranscript:
    def __init__(self, speller: Speller, prompt: Prompt, leanings: Leanings | None = None) -> None:
        self._prompt = prompt
        self._leanings = leanings or Leanings()
        self._phrase = speller.phrase
        self._line_end, self._item_end = speller.piece("\n"), speller.piece("\t")
        self._colon, self._query = speller.piece(":"), speller.piece("?")
        self._before = [f"Known: {fact}" for fact in prompt.known]
        # Older turns cost tokens and, at this size, only confuse.
        self._before += [f"Before: {e.question} = {_brief(e.calls)}" for e in prompt.history[-1:]]
        self._after = [f"Did: {_brief([s.call] if s.call else [])} = {s.observation}" for s in prompt.steps]
        sources = [prompt.question, *self._after, *self._before]
        self._candidates = Candidates(speller, [" ".join(source.split()) for source in sources])
        self._used: list[Candidate] = []

    def prefix(self) -> Tokens:
        """The part that is the same for every question to these tools."""
        tokens = self._phrase(self._prompt.instructions) + self._line_end
        for tool in self._prompt.tools:
            about = self._phrase(tool.description)[:_DESCRIPTION_TOKENS]
            tokens += self._phrase(as_words(tool.name)) + self._colon + about + self._line_end
        return (*tokens, TURN_START)

    def request(self) -> Tokens:
        tokens = sum((self._phrase(line) + self._line_end for line in self._before), ())
        tokens += self._phrase(calm(self._prompt.question))
        tokens += sum((self._line_end + self._phrase(line) for line in self._after), ())
        return (*tokens, TURN_END)

    def reply(self, pen: Pen, goal: Reply | None = None) -> Reply:
        """Walk the grammar with `pen`, which is told the tokens that lead to `goal`."""
        self._pen, self._guided = pen, goal is not None
        goal = goal or Reply()
        thought = ""
        if self._prompt.think:
            stop = _ENOUGH if self._prompt.steps else _REFUSE
            thought = self._word([_USE, stop], _USE if goal.calls else stop, {stop: self._leanings.refuse})
            if thought == stop:
                return Reply(thought=thought)
        pen.write(self._line_end)
        calls: list[Call] = []
        ending = _AND
        while ending == _AND:
            wanted = goal.calls[len(calls)] if len(calls) < len(goal.calls) else None
            tool = self._tool(wanted, may_refuse=not calls and not thought)
            if tool is None:
                break
            self._used = []
            calls.append(
                Call(tool.name, self._arguments(tool.parameters, wanted.args if wanted else {}, True))
            )
            endings = [_DONE, _OBSERVE, _AND] if len(calls) < MAX_CALLS else [_DONE, _OBSERVE]
            ending = self._word(
                endings, _AND if len(calls) < len(goal.calls) else _DONE if goal.final else _OBSERVE
            )
        return Reply(tuple(calls), ending != _OBSERVE, thought)

    def _tool(self, wanted: Call | None, may_refuse: bool) -> ToolSpec | None:
        options = [Candidate(self._phrase(as_words(t.name)) + self._line_end, t) for t in self._prompt.tools]
        leaning = [self._leanings.tools.get(tool.name, 0.0) for tool in self._prompt.tools]
        if may_refuse:
            options.append(Candidate(self._phrase(_NONE) + self._item_end, None))
            leaning.append(self._leanings.refuse + max(leaning))
        name = wanted and wanted.tool
        goal = next((o for o in options if (o.value and o.value.name) == name), None)
        tool: ToolSpec | None = self._pick(
            options, goal, dict(zip((o.tokens for o in options), leaning, strict=True))
        ).value
        return tool

    def _arguments(self, schema: JsonObject, wanted: Any, needed: bool) -> JsonObject:
        if not isinstance(wanted, dict) or not wanted.keys() <= schema.get("properties", {}).keys():
            raise Unreachable
        arguments = {}
        for name, item in list(schema.get("properties", {}).items())[:MAX_ARGUMENTS]:
            required = needed and name in schema.get("required", ())
            value: Any
            if "properties" in item:
                value = self._arguments(item, wanted.get(name) or {}, required) or None
            elif "properties" in item.get("items", ()):
                first, *others = wanted.get(name) or [{}]
                if others:
                    raise Unreachable
                value = [entry] if (entry := self._arguments(item["items"], first, required)) else None
            else:
                value = self._slot(name, item, required, wanted.get(name))
            if value is not None:
                arguments[name] = value
        return arguments

    def _slot(self, name: str, schema: JsonObject, required: bool, wanted: Any) -> Any:
        is_list = schema.get("type") == "array"
        item = {"description": schema.get("description", "")} | schema.get("items", {}) if is_list else schema
        candidates = self._candidates.of(name, item, required)
        missing = [] if wanted is None else list(wanted) if isinstance(wanted, list) else [wanted]
        if candidates:
            self._pen.write(self._label(name, schema, item) + (self._colon if required else self._query))
        elif missing:
            raise Unreachable
        values: list[Any] = []
        omit = Candidate(self._line_end, None)
        while candidates:
            ends = [self._line_end] + [self._item_end] * (is_list and len(values) + 1 < MAX_ITEMS)
            options = [
                Candidate(c.tokens + end, *c[1:]) for c in self._unused(candidates, values) for end in ends
            ]
            goal = _matching(options, missing[0], ends[-1] if missing[1:] else ends[0]) if missing else omit
            chosen = self._pick([*options, omit], goal, {o.tokens: o.leaning for o in options if o.leaning})
            if chosen is not omit:
                values.append(chosen.value)
                self._used.append(chosen)
                missing = missing[1:]
            if chosen.tokens[-1:] == self._line_end:
                break
        return (values if is_list else values[0]) if values else None

    def _unused(self, candidates: list[Candidate], listed: list[Any]) -> list[Candidate]:
        """The same words never fill two arguments of a call, and a list names an option only once."""
        for used in self._used:
            if used.source >= 0:
                candidates = [
                    c
                    for c in candidates
                    if c.source != used.source or c.end <= used.start or c.start >= used.end
                ]
        return [c for c in candidates if c.source >= 0 or c.value not in listed]

    def _label(self, name: str, schema: JsonObject, item: JsonObject) -> Tokens:
        description = re.split(r"(?i)\s(?:e\.g\.|for example|such as)", schema.get("description", ""))[0]
        tokens = self._phrase(description.rstrip(" ,("))[:_DESCRIPTION_TOKENS]
        if options := item.get("enum"):
            tokens += self._phrase(f"({', '.join(as_words(str(o)) for o in options[:_OPTIONS_SHOWN])})")
        return tokens + self._phrase(as_words(name))

    def _word(self, words: list[str], wanted: str, leaning: dict[str, float] | None = None) -> str:
        options = {word: Candidate(self._phrase(word), word) for word in words}
        bias = {options[word].tokens: weight for word, weight in (leaning or {}).items()}
        return str(self._pick(list(options.values()), options.get(wanted), bias).value)

    def _pick(
        self, options: list[Candidate], goal: Candidate | None, leaning: dict[Tokens, float]
    ) -> Candidate:
        """Walk down the trie of the options' tokens. No option is the start of another."""
        path = goal.tokens if goal and self._guided else None
        depth = 0
        while any(option.tokens != options[0].tokens for option in options):
            allowed = sorted({option.tokens[depth] for option in options})
            if len(allowed) == 1:
                token = allowed[0]
                self._pen.write((token,))
            else:
                token = self._pen.choose(
                    allowed, path[depth] if path else None, _leaning_at(leaning, options[0].tokens[:depth])
                )
            options = [option for option in options if option.tokens[depth] == token]
            depth += 1
        if self._guided and path is None:
            raise Unreachable
        self._pen.write(options[0].tokens[depth:])
        return options[0]


def _leaning_at(leaning: dict[Tokens, float], walked: Tokens) -> dict[int, float]:
    """Give each next token the leaning of the most favoured option behind it."""
    depth = len(walked)
    ranked = sorted(leaning.items(), key=lambda entry: entry[1])
    return {tokens[depth]: weight for tokens, weight in ranked if tokens[:depth] == walked and tokens[depth:]}


def _matching(options: list[Candidate], wanted: Any, end: Tokens) -> Candidate | None:
    ending = [option for option in options if option.tokens[-1:] == end]
    if exact := next((option for option in ending if option.value == wanted), None):
        return exact
    if isinstance(wanted, str):
        return next((o for o in ending if str(o.value).casefold() == wanted.casefold()), None)
    # Whether 5% is 5 or 0.05 is for code to settle; the model copies the same words either way.
    if isinstance(wanted, int | float):
        scaled = (round(wanted * 100, 9), round(wanted / 100, 12))
        return next((o for o in ending if o.source >= 0 and o.value in scaled), None)
    return None


def _brief(calls: Sequence[Call]) -> str:
    return (
        "; ".join(
            as_words(call.tool) + "".join(f", {as_words(k)}: {_plain(v)}" for k, v in call.args.items())
            for call in calls
        )
        or _NONE
    )


def _plain(value: Any) -> str:
    return " ".join(map(_plain, value)) if isinstance(value, list) else str(value)
