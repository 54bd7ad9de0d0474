"""From lessons to training sequences, in which several requests branch off one list of tools."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from edge_agent.llm.model import Prompt
from edge_agent.llm.spelling import Speller, Tokens
from edge_agent.llm.transcript import Reply, Script, TokenTranscript, Unreachable

PACK_TOKENS = 400
"""Attention grows with the square of this, while the shared tool list is paid for once a pack."""


class Lesson(NamedTuple):
    prompt: Prompt
    reply: Reply


class Choice(NamedTuple):
    after: int
    """The index of the token whose output makes the choice."""
    allowed: Sequence[int]
    token: int


@dataclass
class PackedRow:
    prefix: Tokens
    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    branches: list[int] = field(default_factory=list)
    """0 for the prefix, which every branch sees. No branch sees another."""
    choices: list[Choice] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._extend(self.prefix, 0, 0)

    def add(self, script: Script) -> None:
        offset = len(self.tokens)
        self.choices += [
            Choice(offset + at - 1, allowed, script.tokens[at]) for at, allowed in script.choices
        ]
        self._extend(script.tokens[: script.choices[-1][0]], len(self.prefix), self.branches[-1] + 1)

    def _extend(self, tokens: Sequence[int], position: int, branch: int) -> None:
        self.tokens += tokens
        self.positions += range(position, position + len(tokens))
        self.branches += [branch] * len(tokens)


def script_of(speller: Speller, lesson: Lesson) -> tuple[Tokens, Script] | None:
    """The lesson's prefix and tokens, or None if a value in it is not in the request."""
    transcript = TokenTranscript(speller, lesson.prompt)
    script = Script(list(transcript.request()))
    try:
        transcript.reply(script, lesson.reply)
    except Unreachable:
        return None
    return transcript.prefix(), script


def packed(speller: Speller, lessons: Iterable[Lesson], max_lesson_tokens: int = 1024) -> Iterator[PackedRow]:
    """Pack neighbouring lessons that have the same tools."""
    pack = None
    for prefix, script in filter(None, (script_of(speller, lesson) for lesson in lessons)):
        if len(script.tokens) > max_lesson_tokens:
            continue
        if pack and (pack.prefix != prefix or len(pack.tokens) + len(script.tokens) // 2 > PACK_TOKENS):
            yield pack
            pack = None
        pack = pack or PackedRow(prefix)
        pack.add(script)
    if pack:
        yield pack
