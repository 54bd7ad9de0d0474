"""A rule's pattern as a small program that takes each step at most once at each place in the question.

Its time is therefore the pattern's length times the question's, where a regular expression with the same
wildcards takes a power of the question's length.
"""

import re
from functools import lru_cache
from itertools import accumulate

from edge_agent.errors import EdgeAgentError
from edge_agent.language import all_words
from edge_agent.language.clause import Stretch
from edge_agent.language.text import clean

WILDCARD = "*"

Instruction = re.Pattern[str] | tuple[int, ...] | str
"""Text to step over; jumps to try in order, counted from here; or one end of the capture of this name."""
Program = list[Instruction]
_Trail = tuple[str, int, "_Trail"] | None

_PIECE = re.compile(r"\{\w+\}|[a-z0-9']+|\S", re.IGNORECASE)
_FEWEST: Program = [(3, 1), re.compile("."), (-2,)]
"""Any characters, as few as will do."""
_EDGE = r"(?:(?<![\w-])|(?![\w-]))"
"""An argument neither starts nor ends inside a word or a code such as A-17."""


@lru_cache(maxsize=2048)
def program_of(pattern: str, numbers: frozenset[str] = frozenset()) -> Program:
    """`numbers` are the arguments that take one."""
    groups: list[list[Program]] = [[[]]]
    for piece in _PIECE.findall(clean(pattern)):
        if piece in ("(", "["):
            groups.append([[]])
        elif piece == "|":
            groups[-1].append([])
        elif piece not in (")", "]"):
            groups[-1][-1] += _instructions(piece, numbers)
        elif len(groups) > 1:
            choices = groups.pop() + [[]] * (piece == "]")
            groups[-1][-1] += _one_of(choices)
        else:
            groups.clear()
            break
    if len(groups) != 1:
        raise EdgeAgentError(f"The pattern {pattern!r} cannot be read. Check that its brackets pair up.")
    return _one_of(groups[0])


def captures(program: Program, text: str, start: int, end: int) -> list[tuple[str, Stretch]] | None:
    """What the arguments and wildcards take, in order, if the program matches all of `text[start:end]`."""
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


def _one_of(choices: list[Program]) -> Program:
    starts = list(accumulate((len(choice) + 1 for choice in choices), initial=1))
    program: Program = [tuple(starts[:-1])]
    for choice in choices:
        program += choice
        program.append((starts[-1] - len(program),))
    return program


def _instructions(piece: str, numbers: frozenset[str]) -> Program:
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
