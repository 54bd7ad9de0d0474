"""Search of the owner's folder of notes. Files are read at each search, so there is no index to go stale."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from edge_agent.base import notices
from edge_agent.base.files import read_text
from edge_agent.builtin.forms import call_of, forms_of, reply
from edge_agent.errors import EdgeAgentError
from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.marks import Mark
from edge_agent.language.text import is_han, shorten, terms
from edge_agent.memory import Memory
from edge_agent.memory.sentences import respelt, split, words
from edge_agent.tools.tool import Context
from edge_agent.types import Failed, Result

MAX_FILES = 2000
MAX_TOTAL_CHARS = 8 << 20
_MAX_FOLDERS = 2000
_MAX_PASSAGES_SCORED = 2000
_MAX_PASSAGES_BY_MEANING = 400
_PASSAGE_CHARS = 300
_ENOUGH = 0.6
_SUFFIXES = (".txt", ".md", ".markdown")


class _Passage(NamedTuple):
    score: tuple[float, int]
    source: str
    text: str


def look_up(context: Context, query: str, memory: Memory) -> Result | Failed | None:
    """By words, or else by the meaning that `memory` can tell. None if nothing fits."""
    language, folder = context.language, context.settings.resolve(context.settings.general.notes or "")
    if not folder.is_dir():
        notices.report(f"The notes folder {folder} does not exist. Correct the setting `notes`.")
        return Failed("NO_NOTES", reply("no_notes_folder", language))
    if not (found := _search(folder, query) or _by_meaning(folder, query, memory)):
        return None
    passages = [{"source": passage.source, "text": passage.text} for passage in found]
    return Result({"found": passages}, " ".join(reply("from_notes", language, **one) for one in passages))


def read_notes(context: Context, marks: Sequence[Mark], stretch: Stretch) -> list[Clause]:
    form = next(forms_of("notes", context.question, stretch), None)
    return call_of("search_notes", stretch, query=form.parts["query"]) if form else []


def _search(folder: Path, query: str) -> list[_Passage]:
    """The best passage, and a second if it is as good."""
    wanted, pairs = words(query[:300]), set(terms(query[:300]))
    found = []
    for source, heading, text in islice(_likely(folder, wanted), _MAX_PASSAGES_SCORED) if wanted else ():
        labelled = f"{Path(source).stem} {heading} {text}"
        share = len(set(words(labelled)).intersection(wanted)) / len(wanted)
        # Chinese characters that are never side by side as in the query are a coincidence.
        is_coincidence = is_han(wanted[0][0]) and len(wanted) > 1 and pairs.isdisjoint(terms(labelled))
        if share >= _ENOUGH and not is_coincidence:
            found.append(_Passage((share, len(pairs.intersection(terms(text)))), source, text))
    found.sort(key=lambda passage: passage.score, reverse=True)
    return [passage for passage in found[:2] if passage.score == found[0].score]


def _by_meaning(folder: Path, query: str, memory: Memory) -> list[_Passage]:
    every = ((source, text) for source, content in _contents(folder) for _, text in _passages(content))
    passages = [_Passage((0, 0), *passage) for passage in islice(every, _MAX_PASSAGES_BY_MEANING)]
    index = memory.closest(query, [passage.text for passage in passages])
    return [] if index is None else [passages[index]]


def _likely(folder: Path, wanted: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Passages that pass a quick test by substring, which spares stemming the rest."""

    def may_match(*parts: str) -> bool:
        lower = respelt(" ".join(parts))
        return sum(word in lower for word in wanted) >= _ENOUGH * len(wanted)

    for source, content in _contents(folder):
        if may_match(source, content):
            yield from ((source, *passage) for passage in _passages(content) if may_match(source, *passage))


def _contents(folder: Path) -> Iterator[tuple[str, str]]:
    total_chars = 0
    for count, path in enumerate(_files(folder)):
        if count >= MAX_FILES or total_chars > MAX_TOTAL_CHARS:
            notices.report(
                f"Only the first {MAX_FILES:,} files or {MAX_TOTAL_CHARS >> 20} MB of {folder} are searched."
            )
            return
        try:
            content = read_text(path)
        except EdgeAgentError as error:
            notices.report(str(error))
            continue
        total_chars += len(content)
        yield path.relative_to(folder).as_posix(), content


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in islice(os.walk(folder), _MAX_FOLDERS):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            path = Path(parent, name)
            with suppress(OSError):
                if (
                    name.lower().endswith(_SUFFIXES)
                    and name[0] != "."
                    and path.is_file()
                    and not path.is_symlink()
                ):
                    yield path


def _passages(content: str) -> Iterator[tuple[str, str]]:
    """Paragraphs and list items, each with its heading; a long one comes in runs of sentences."""
    heading = ""
    for block in re.split(r"\n(?=[ \t]{0,8}(?:\n|#|[-*] |\d{1,3}\. ))", content):
        if (block := block.strip()).startswith("#"):
            heading, _, block = block.lstrip("# ").partition("\n")
        run = ""
        for sentence in (
            part for line in block.removeprefix("- ").removeprefix("* ").split("\n") for part in split(line)
        ):
            if run and len(run) + len(sentence) > _PASSAGE_CHARS:
                yield heading[:_PASSAGE_CHARS], run
                run = ""
            run = shorten(f"{run} {sentence}".strip(), 2 * _PASSAGE_CHARS)
        if run:
            yield heading[:_PASSAGE_CHARS], run
