"""A rule's pattern as a small program that takes each step at most once at each place in the question.

Its time is therefore the pattern's length times the question's, where a regular expression with the same
wildcards takes a power of the question's length.
"""

import re
from functools import cached_property, lru_cache
from itertools import accumulate

from edge_agent.errors import EdgeAgentError
from edge_agent.language import all_words
from edge_agent.language.clause import Stretch
from edge_agent.language.text import clean

WILDCARD = "*"

Instruction = re.Pattern[str] | tuple[int, ...] | str
"""Text to step over; jumps to try in order, counted from here; or one end of the capture of this name."""
_Steps = list[Instruction]
_Trail = tuple[str, int, "_Trail"] | None
_Choices = list[list["_Choices | str"]]
"""The alternatives of a pattern or a bracket. Each is a run of pieces and further brackets."""

_MAX_DEPTH = 64
_PIECE = re.compile(r"\{\w+\}|[a-z0-9']+|\S", re.IGNORECASE)
_FEWEST: _Steps = [(3, 1), re.compile("."), (-2,)]
"""Any characters, as few as will do."""
_EDGE = r"(?:(?<![\w-])|(?![\w-]))"
"""An argument neither starts nor ends inside a word or a code such as A-17."""


class Program:
    def __init__(self, pattern: str, numbers: frozenset[str]) -> None:
        self._choices, self._numbers = _parsed(pattern), numbers

    def may_match(self, text: str) -> bool:
        """Whether its own words are there at all. Most patterns are then neither compiled nor run."""
        return _has_words(self._choices, text.casefold())

    @cached_property
    def steps(self) -> _Steps:
        return _compiled(self._choices, self._numbers)


@lru_cache(maxsize=2048)
def program_of(pattern: str, numbers: frozenset[str] = frozenset()) -> Program:
    """`numbers` are the arguments that take one."""
    return Program(pattern, numbers)


def captures(program: Program, text: str, start: int, end: int) -> list[tuple[str, Stretch]] | None:
    """What the arguments and wildcards take, in order, if the program matches all of `text[start:end]`."""
    return _run(program.steps, text, start, end) if program.may_match(text[start:end]) else None


def _parsed(pattern: str) -> _Choices:
    groups: list[_Choices] = [[[]]]
    for piece in _PIECE.findall(clean(pattern)):
        if piece in ("(", "["):
            groups.append([[]])
        elif piece == "|":
            groups[-1].append([])
        elif piece not in (")", "]"):
            groups[-1][-1].append(piece)
        elif len(groups) > 1:
            choices = groups.pop() + [[]] * (piece == "]")
            groups[-1][-1].append(choices)
        else:
            groups.clear()
            break
        if len(groups) > _MAX_DEPTH:
            raise EdgeAgentError(f"The pattern {pattern!r} nests over {_MAX_DEPTH} brackets. Split it.")
    if len(groups) != 1:
        raise EdgeAgentError(f"The pattern {pattern!r} cannot be read. Check that its brackets pair up.")
    return groups[0]


def _has_words(part: _Choices | str, folded: str) -> bool:
    if isinstance(part, str):
        return not part.isalnum() or part.casefold() in folded
    return not part[-1] or any(all(_has_words(inner, folded) for inner in choice) for choice in part)


def _compiled(part: _Choices | str, numbers: frozenset[str]) -> _Steps:
    if isinstance(part, str):
        return _instructions(part, numbers)
    return _one_of([[step for inner in choice for step in _compiled(inner, numbers)] for choice in part])


def _run(program: _Steps, text: str, start: int, end: int) -> list[tuple[str, Stretch]] | None:
    pending: list[tuple[int, int, _Trail]] = [(0, start, None)]
    tried = set()
    while pending:
        step, at, trail = pending.pop()
        if (step, at) in tried:
            continue
        tried.add((step, at))
        if step == len(program):
            if at == end:
                return _paired(trail)
        elif isinstance(instruction := program[step], tuple):
            pending += [(step + jump, at, trail) for jump in reversed(instruction)]
        elif isinstance(instruction, str):
            pending.append((step + 1, at, (instruction, at, trail)))
        elif found := instruction.match(text, at, end):
            pending.append((step + 1, found.end(), trail))
    return None


def _paired(trail: _Trail) -> list[tuple[str, Stretch]]:
    found = []
    while trail and (opening := trail[2]):
        found.append((trail[0], (opening[1], trail[1])))
        trail = opening[2]
    return found[::-1]


def _one_of(choices: list[_Steps]) -> _Steps:
    starts = list(accumulate((len(choice) + 1 for choice in choices), initial=1))
    program: _Steps = [tuple(starts[:-1])]
    for choice in choices:
        program += choice
        program.append((starts[-1] - len(program),))
    return program


def _instructions(piece: str, numbers: frozenset[str]) -> _Steps:
    if piece == "?":
        return []
    if piece in (",", "."):
        return _one_of([[_text(re.escape(piece))], []])
    if piece == WILDCARD:
        return [WILDCARD, *_FEWEST, WILDCARD]
    if piece[0] == "{" and (name := piece[1:-1]):
        starts = re.escape("".join(words["number_starts"] for words in all_words("patterns")))
        first = f"[!-~{starts}]" if name in numbers else r"\S"
        return [_text(f" ?{_EDGE}"), name, _text(first), *_FEWEST, _text(_EDGE), name]
    return [_text(rf" ?\b{piece}\b" if piece.isascii() and piece.isalnum() else f" ?{re.escape(piece)}")]


def _text(expression: str) -> re.Pattern[str]:
    return re.compile(expression, re.IGNORECASE | re.ASCII)
