"""Teaching the default model an owner's tools, without losing what it knows."""

import random
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import clean
from edge_agent.llm.model import ToolSpec
from edge_agent.llm.spelling import Speller
from edge_agent.llm.transcript import MAX_CALLS
from edge_agent.reasoning.moods import mood
from edge_agent.tools.toolbox import Toolbox
from edge_agent.tuning import questions
from edge_agent.tuning.curriculum import BUILT_IN, curriculum, lesson_of, mixed_levels
from edge_agent.tuning.evaluation import Case
from edge_agent.tuning.example import Example
from edge_agent.tuning.packing import Lesson, Pack, packed, script_of
from edge_agent.types import Call

MIN_EXAMPLES = 5
LEARNING_RATE = 5e-4
_HELD_OUT_SHARE = 0.2
_PASSES = 4
_MIN_TOKENS = 32_000
"""Twenty steps: fewer hardly move the adapter."""
_FAULTS_SHOWN = 20


def split(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """Those to learn from, and those to score on. A repeated request falls on one side only."""
    texts = sorted({case.text.casefold() for case in cases}, key=lambda t: (zlib.crc32(t.encode()), t))
    if len(texts) < MIN_EXAMPLES:
        raise EdgeAgentError(
            f"Tuning needs at least {MIN_EXAMPLES} different examples, and there are {len(texts)}. "
            "Write twenty or more for each tool."
        )
    held = set(texts[: round(_HELD_OUT_SHARE * len(texts))])
    return (
        [case for case in cases if case.text.casefold() not in held],
        [case for case in cases if case.text.casefold() in held],
    )


def taught_tools(cases: Sequence[Case]) -> list[str]:
    return sorted({tool.name for tool in BUILT_IN} | {call.tool for case in cases for call in case.calls})


class Course:
    """Examples laid out as the agent with this toolbox and these instructions will meet them."""

    def __init__(self, speller: Speller, toolbox: Toolbox, instructions: str = "") -> None:
        self._speller, self._toolbox, self._instructions = speller, toolbox, clean(instructions)

    def check(self, cases: Sequence[Case]) -> None:
        """Refuse, by line, the examples that no amount of training could make come true."""
        faults = [f"{case.where}: {fault}" for case in cases if (fault := self._fault(case))]
        if faults:
            more = [f"… and {len(faults) - _FAULTS_SHOWN} more."] if faults[_FAULTS_SHOWN:] else []
            raise EdgeAgentError("\n".join(["Mend these examples first.", *faults[:_FAULTS_SHOWN], *more]))

    def packs(self, cases: Sequence[Case], tokens: int | None = None) -> list[Pack]:
        """Half the owner's examples, a quarter weather beside the owner's tools, a quarter the curriculum.

        The same input gives the same packs, which is what lets an interrupted run resume.
        """
        rng = random.Random(0)
        examples = [Example(case.text, case.calls) for case in cases]
        if tokens is None:
            one_pass = sum(len(pack.tokens) for pack in self._packed(examples, rng))
            tokens = max(2 * _PASSES * one_pass, _MIN_TOKENS)
        own = _within(self._passes(examples, rng), tokens // 2)
        weather = _within(self._weather(rng), tokens // 4)
        replay = _within(curriculum(self._speller, tokens // 4, seed=0), tokens // 4)
        packs = own + weather + replay
        rng.shuffle(packs)
        return packs

    def _passes(self, examples: Sequence[Example], rng: random.Random) -> Iterator[Pack]:
        while True:
            yield from self._packed(examples, rng)

    def _weather(self, rng: random.Random) -> Iterator[Pack]:
        # What no built-in tool fits is left out here, since one of the owner's may fit it.
        english, chinese = (
            (example for example in questions.generate(rng, language) if example.calls)
            for language in ("en", "zh")
        )
        while True:
            yield from self._packed([*islice(english, 24), *islice(chinese, 16)], rng)

    def _packed(self, examples: Sequence[Example], rng: random.Random) -> list[Pack]:
        lessons = [self._lesson(example) for example in rng.sample(examples, len(examples))]
        lessons.sort(key=lambda lesson: [tool.name for tool in lesson.prompt.tools])
        packs = list(packed(self._speller, mixed_levels(lessons, rng), max_lesson_tokens=1 << 14))
        return rng.sample(packs, len(packs))

    def _lesson(self, example: Example) -> Lesson:
        offered = self._toolbox.offered(example.text, {call.tool for call in example.calls})
        tools = tuple(ToolSpec(tool.name, clean(tool.description), tool.parameters) for tool in offered)
        return lesson_of(example, tools, self._instructions)

    def _fault(self, case: Case) -> str | None:
        if len(case.calls) > MAX_CALLS:
            return f"an example may have at most {MAX_CALLS} calls. Split it."
        for call in case.calls:
            if not self._toolbox.tools[call.tool].read_only and mood(case.text) in (
                "question",
                "prohibition",
            ):
                return (
                    f"{call.tool} changes something, and this text does not order that. "
                    "Word it as an order, or mark the tool read_only=True."
                )
            for name, value in call.args.items():
                if not self._is_reachable(case.text, [Call(call.tool, {name: value})]):
                    return (
                        f"the {name} {value!r} is not in the text. The model copies values, "
                        "so use the text's own words, or give the argument a Literal type."
                    )
        return None if self._is_reachable(case.text, case.calls) else "the model cannot make these calls."

    def _is_reachable(self, text: str, calls: Sequence[Call]) -> bool:
        return script_of(self._speller, self._lesson(Example(text, tuple(calls)))) is not None


def _within(packs: Iterable[Pack], tokens: int) -> list[Pack]:
    """The first packs that fit into `tokens`, and at least one."""
    taken: list[Pack] = []
    for pack in packs:
        if (tokens := tokens - len(pack.tokens)) < 0 and taken:
            break
        taken.append(pack)
    return taken
