"""What the default adapter is taught, and in which proportions."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from edge_agent.llm.model import Exchange, Prompt, ToolSpec
from edge_agent.llm.spelling import Speller
from edge_agent.llm.transcript import Reply
from edge_agent.text import clean
from edge_agent.tuning import corpora, questions, toolkits
from edge_agent.tuning.example import Example
from edge_agent.tuning.packing import Lesson, Pack, packed
from edge_agent.types import Call

T = TypeVar("T")

SHARES = {
    "questions_en": 0.12,
    "questions_zh": 0.19,
    "public_questions": 0.08,
    "toolkits": 0.31,
    "toolkits_in_context": 0.10,
    "public_tool_calls": 0.20,
}
"""Of the training tokens."""

_WITH_THOUGHTS = 0.65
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
BUILT_IN = (
    _spec("weather", "Weather forecast for places and times.", place=_WORDS, when=_WORDS),
    _spec("clock", "Tell the current time or date."),
    _spec("calculate", "Work out an arithmetic expression.", "expression"),
    _spec("remember", "Store something the user asks you to remember.", "fact"),
    _spec("recall", "Look up what the user told you earlier.", "query"),
)
"""The tools as the adapter learnt them. A test holds the product's own tools to this."""


def curriculum(speller: Speller, tokens: int, seed: int, public: Path | None = None) -> list[Pack]:
    """About `tokens` of shuffled packs. `public` holds questions/train/ and tool-calls/train/."""
    rng = random.Random(seed)
    kits = toolkits.load_kits()
    owner_kits = [kit for kit in kits if kit.subject in ("home", "counter")]
    streams = {
        "questions_en": _beside_built_ins(questions.generate(rng, "en"), owner_kits, rng),
        "questions_zh": _beside_built_ins(questions.generate(rng, "zh"), owner_kits, rng),
        "toolkits": (lesson for kit in _cycled(kits, rng) for lesson in toolkits.direct_lessons(kit, rng)),
        "toolkits_in_context": (
            lesson
            for kit in _cycled(kits + owner_kits * 6, rng)
            for lesson in toolkits.contextual_lessons(kit, rng, 4)
        ),
    }
    if public:
        streams["public_questions"] = _beside_built_ins(_public_questions(public, rng), owner_kits, rng)
        streams["public_tool_calls"] = _public_tool_calls(public, rng)
    packs: list[Pack] = []
    for name, lessons in streams.items():
        budget = tokens * SHARES[name] / sum(SHARES[present] for present in streams)
        for pack in packed(speller, mixed_levels(lessons, rng), max_lesson_tokens=260):
            packs.append(pack)
            if (budget := budget - len(pack.tokens)) <= 0:
                break
    rng.shuffle(packs)
    return packs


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
    examples: Iterator[Example], kits: list[toolkits.Kit], rng: random.Random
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
            yield lesson_of(next(examples), tools, role)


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
