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
from edge_agent.errors import EdgeAgentError
from edge_agent.language.text import is_han, shorten, terms
from edge_agent.memory.sentences import split, words
from edge_agent.tools.tool import Context, tool
from edge_agent.types import Call, Failed, Result

MAX_FILES = 2000
MAX_TOTAL_CHARS = 8 << 20
_MAX_FOLDERS = 2000
_MAX_PASSAGES_SCORED = 2000
_PASSAGE_CHARS = 300
_ENOUGH = 0.6
_SUFFIXES = (".txt", ".md", ".markdown")
_NOTES = "(?:my|the|our) notes?"
_PLEASE = "(?:please |(?:can|could) you )?"
_ASKS = (
    rf"(?i){_PLEASE}(?:search|check|look (?:in|through)) (?:{_NOTES}|notes) (?:for|about|on) (.+)",
    rf"(?i)what do(?:es)? {_NOTES} say (?:about|on) (.+)",
    rf"(?i)(?:(?:is there )?anything in {_NOTES}|(?:do i have )?any notes) (?:about|on) (.+)",
    rf"(?i)(?:according to|in|from|check) {_NOTES}[,:]? (.+)",
    rf"(?i){_PLEASE}(?:find |look up |look for |search for |(?=wh|how))(.+?),? (?:in|according to) {_NOTES}",
    "请?(?:帮我)?(?:在|根据|(?:[查搜找]一?[下查找]?|搜索))?我?的?笔记(?!本)[里中上]?面?[,:]? ?"
    "(?:搜索|[查搜找]一?[下查找]?)?(?:有没有|有)?(?:关于)?(.+?)(?:的内容|是?怎么[说写]的)?吗?",
)


class _Passage(NamedTuple):
    score: tuple[float, int]
    source: str
    text: str


@tool(read_only=True, keywords=("notes", "笔记"))
def search_notes(query: str, context: Context) -> Result | Failed:
    """Search the owner's notes."""
    folder = context.settings.resolve(context.settings.general.notes or "")
    is_chinese = context.language == "zh"
    if not folder.is_dir():
        notices.report(f"The notes folder {folder} does not exist. Correct the setting `notes`.")
        return Failed("NO_NOTES", "找不到笔记文件夹。" if is_chinese else "The notes folder cannot be found.")
    if not (found := _search(folder, _topic(query) or query)):
        nothing = "笔记里没有找到相关内容。" if is_chinese else "I found nothing about that in the notes."
        return Result({"found": []}, nothing, status="no_data")
    wording = "{source} 里写着：“{text}”" if is_chinese else "From {source}: “{text}”"
    passages = [{"source": passage.source, "text": passage.text} for passage in found]
    return Result({"found": passages}, " ".join(wording.format(**passage) for passage in passages))


def notes_rule(context: Context) -> list[Call]:
    topic = _topic(context.question)
    return [Call("search_notes", {"query": topic})] if topic else []


def _topic(question: str) -> str | None:
    if "note" not in question.lower() and "笔记" not in question:
        return None
    matches = (re.fullmatch(pattern, question[:300].rstrip("?.!。 ")) for pattern in _ASKS)
    return next((match[1] for match in matches if match), None)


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


def _likely(folder: Path, wanted: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Passages that pass a quick test by substring, which spares stemming the rest."""

    def may_match(*parts: str) -> bool:
        lower = " ".join(parts).lower().replace("wi-fi", "wifi")
        lower += lower.replace("our", "or")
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
