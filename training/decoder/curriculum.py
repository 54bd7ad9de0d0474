"""What the default adapter is taught, and in which proportions."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TypeVar

from edge_agent.language.text import clean
from edge_agent.llm.model import Exchange, Prompt, ToolSpec
from edge_agent.llm.spelling import Speller
from edge_agent.llm.transcript import Reply
from edge_agent.types import Call
from training.decoder import corpora, questions, toolkits
from training.decoder.example import Example
from training.decoder.packing import Lesson, PackedRow, packed

T = TypeVar("T")


class Mix(NamedTuple):
    """Shares of the training tokens, and the toolkits to draw on, as a pattern over their files' names."""

    questions_en: float
    questions_zh: float
    public_questions: float
    toolkits: float
    toolkits_in_context: float
    owner_tools: float
    public_tool_calls: float
    subjects: str = ".*"


BROAD = Mix(0.12, 0.19, 0.08, 0.31, 0.10, 0.0, 0.20, subjects="(?!api_|service_).*")
TOOLS = Mix(0.08, 0.11, 0.05, 0.50, 0.05, 0.14, 0.07, subjects="(api_|service_).*")

_WITH_THOUGHTS = 0.65
_IN_A_SESSION = 0.08
_LESSONS_PER_TOOL_LIST = 40
_ROLES = [
    "You are the assistant of a small greenhouse.",
    "You help at a shop counter. Be brief and polite.",
    "Answer questions about the cabin. Use a tool whenever one fits.",
    "你是家里的助手。",
]


def _spec(name: str, description: str, *required: str, **optional: object) -> ToolSpec:
    properties = {argument: {"type": "string"} for argument in required} | optional
    return ToolSpec(
        name, description, {"type": "object", "properties": properties, "required": list(required)}
    )


_WORDS = {"type": "array", "items": {"type": "string"}}
BUILT_IN: tuple[ToolSpec, ...] = (
    _spec("weather", "Weather forecast for places and times.", place=_WORDS, when=_WORDS),
    _spec("clock", "Tell the current time or date."),
    _spec("calculate", "Work out an arithmetic expression.", "expression"),
    _spec("remember", "Store something the user asks you to remember.", "fact"),
    _spec("recall", "Look up what the user told you earlier.", "query"),
)
"""The tools as the adapter learnt them. A test holds the product's own tools to this."""


def curriculum(
    speller: Speller, tokens: int, seed: int, public: Path | None = None, mix: Mix = TOOLS
) -> list[PackedRow]:
    """About `tokens` of shuffled packs. `public` holds questions/train/ and tool-calls/train/."""
    rng = random.Random(seed)
    every_kit = toolkits.load_kits()
    kits = [kit for kit in every_kit if re.fullmatch(mix.subjects, kit.subject)]
    owner_kits = [kit for kit in every_kit if kit.subject in ("home", "counter")]
    streams = {
        "questions_en": _beside_built_ins(questions.generate(rng, "en"), owner_kits, rng),
        "questions_zh": _beside_built_ins(questions.generate(rng, "zh"), owner_kits, rng),
        "toolkits": (lesson for kit in _cycled(kits, rng) for lesson in toolkits.direct_lessons(kit, rng)),
        "toolkits_in_context": (
            lesson for kit in _cycled(kits, rng) for lesson in toolkits.contextual_lessons(kit, rng, 4)
        ),
        "owner_tools": _as_on_a_box(owner_kits, rng),
    }
    if public:
        streams["public_questions"] = _beside_built_ins(_public_questions(public, rng), owner_kits, rng)
        streams["public_tool_calls"] = _public_tool_calls(public, rng)
    shares: dict[str, float] = {name: getattr(mix, name) for name in streams}
    packs: list[PackedRow] = []
    for name, lessons in streams.items():
        budget = tokens * shares[name] / sum(shares.values())
        for pack in packed(speller, mixed_levels(lessons, rng), max_lesson_tokens=260):
            if budget <= 0:
                break
            packs.append(pack)
            budget -= len(pack.tokens)
    rng.shuffle(packs)
    return packs


def _as_on_a_box(kits: list[toolkits.Toolkit], rng: random.Random) -> Iterator[Lesson]:
    """An owner's tools after the built-in ones, in and out of context."""
    for kit in _cycled(kits, rng):
        lessons = list(toolkits.contextual_lessons(kit, rng, 4))
        prompt = lessons[0].prompt
        asks = [ask.varied(rng) for ask in rng.sample(kit.asks, 3)]
        lessons += [Lesson(Prompt(ask.text, prompt.tools), Reply((ask.call,))) for ask in asks]
        lessons.append(Lesson(replace(prompt, question=rng.choice(kit.unfit), steps=()), Reply()))
        yield from (Lesson(replace(p, tools=BUILT_IN + p.tools), reply) for p, reply in lessons)


def mixed_levels(lessons: Iterable[Lesson], rng: random.Random) -> Iterator[Lesson]:
    """Leave out the thought, as level 1 does, in some lessons."""
    for prompt, reply in lessons:
        yield Lesson(
            replace(prompt, question=clean(prompt.question), think=rng.random() < _WITH_THOUGHTS), reply
        )


def lesson_of(example: Example, tools: tuple[ToolSpec, ...], instructions: str = "") -> Lesson:
    earlier = example.earlier
    history = (Exchange(clean(earlier.text), earlier.calls, ""),) if earlier else ()
    calls = tuple(Call(call.tool, {k: _cleaned(v) for k, v in call.args.items()}) for call in example.calls)
    return Lesson(Prompt(example.text, tools, instructions, history=history), Reply(calls))


def _cleaned(value: object) -> object:
    if isinstance(value, list):
        return [_cleaned(item) for item in value]
    return clean(value) if isinstance(value, str) else value


def _beside_built_ins(
    examples: Iterator[Example], kits: list[toolkits.Toolkit], rng: random.Random
) -> Iterator[Lesson]:
    """Offer the built-in tools, now and then with an owner's tools and requests for them."""
    while True:
        tools, asks = BUILT_IN, []
        if rng.random() < 0.25:
            kit = rng.choice(kits)
            extra = rng.sample(kit.tools, 2)
            tools = (*(tool for tool in BUILT_IN if tool.name == "weather" or rng.random() < 0.5), *extra)
            asks = rng.sample([ask for ask in kit.asks if ask.tool in extra], 3)
        role = rng.choice(_ROLES) if rng.random() < 0.08 else ""
        for ask in asks:
            yield Lesson(Prompt(ask.text, tools, role), Reply((ask.call,)))
        for _ in range(8 if asks or role else _LESSONS_PER_TOOL_LIST):
            example = next(examples)
            if example.calls and not example.earlier and rng.random() < _IN_A_SESSION:
                example = replace(example, earlier=next(examples))
            yield lesson_of(example, tools, role)


def _public_questions(public: Path, rng: random.Random) -> Iterator[Example]:
    pools = []
    for path in sorted((public / "questions" / "train").glob("*.jsonl")):
        rows = sorted(corpora.questions(path), key=lambda example: bool(example.calls))
        pools += [
            _cycled(list(pool), rng) for _, pool in groupby(rows, key=lambda example: bool(example.calls))
        ]
    while True:
        yield next(rng.choice(pools))


def _public_tool_calls(public: Path, rng: random.Random) -> Iterator[Lesson]:
    # The rows that lack an argument name no tool, while the model is taught to name it and leave the gap.
    paths = [
        path
        for path in sorted((public / "tool-calls" / "train").glob("*.jsonl"))
        if "missing" not in path.name
    ]
    return _cycled([lesson for path in paths for lesson in corpora.tool_calls(path)], rng)


def _cycled(items: Sequence[T], rng: random.Random) -> Iterator[T]:
    while items:
        yield from rng.sample(items, len(items))
