"""Scoring the reader on packs that it was not taught, and finding from them when it may be sure."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from edge_agent.language.clause import Stretch
from edge_agent.llm.reader.reader import Guess, Reader
from edge_agent.tuning.markup import Kit, Line

_HELD_OUT = 14
_WRONG_CHANGES = 0.03
"""Of lessons, which are harder than real requests, and before the check, which catches many."""


@dataclass(frozen=True)
class Trial:
    kit: Kit
    line: Line
    guesses: Sequence[Guess]

    @property
    def is_right(self) -> bool:
        """The same calls and conditions. Remarks may be cut otherwise, and a copy may be a word off."""
        wanted = [part for part in self.line.parts if _acts(part.role, part.tool)]
        made = [guess for guess in self.guesses if _acts(guess.clause.role, guess.clause.tool)]
        return len(wanted) == len(made) and all(map(self._fits, made, range(len(made))))

    @property
    def changes(self) -> list[Guess]:
        return [g for g in self.guesses if g.clause.tool and not self.kit.tools[g.clause.tool].read_only]

    @property
    def surest_wrong_change(self) -> float:
        wrong = (
            g for g in self.changes if not any(self._fits(g, n, False) for n in range(len(self.line.parts)))
        )
        return max((guess.confidence for guess in wrong), default=0.0)

    def _fits(self, guess: Guess, index: int, with_words: bool = True) -> bool:
        acting = [part for part in self.line.parts if _acts(part.role, part.tool)]
        if index >= len(acting):
            return False
        clause, part = guess.clause, acting[index]
        same = (clause.role, clause.tool, clause.options, clause.way) == (
            part.role,
            part.tool,
            part.options,
            part.way,
        )
        names = clause.words.keys() | part.words.keys() if with_words else ()
        return same and all(_overlap(clause.words.get(name, ()), part.words.get(name, ())) for name in names)


def held_out(kit: Kit) -> bool:
    return zlib.crc32(kit.title.encode()) % _HELD_OUT == 0


def trials(reader: Reader, kits: Sequence[Kit]) -> Iterator[Trial]:
    for kit in kits:
        tools = list(kit.tools.values())
        yield from (Trial(kit, line, reader.read(line.text, tools, line.after)) for line in kit.lines)


def sure_from(found: Sequence[Trial]) -> float:
    """The confidence above which few enough changes are wrong."""
    wrong = sorted((trial.surest_wrong_change for trial in found if trial.changes), reverse=True)
    allowed = int(_WRONG_CHANGES * len(found))
    return round(max(wrong[allowed] if allowed < len(wrong) else 0.0, 0.5), 3)


def _acts(role: str, tool: str | None) -> bool:
    return tool is not None or role in ("if", "unless", "whenever")


def _overlap(found: Sequence[Stretch], wanted: Sequence[Stretch]) -> bool:
    ours, theirs = (
        {at for start, end in stretches for at in range(start, end)} for stretches in (found, wanted)
    )
    return 2 * len(ours & theirs) >= len(ours | theirs)
