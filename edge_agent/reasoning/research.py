"""Research: split a question, search every source at once, and report who says what."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any

from edge_agent.language.messages import message
from edge_agent.language.numerals import find_numerals
from edge_agent.language.text import HAN, as_words, clean, shorten, terms
from edge_agent.reasoning.run import Outcome, Run
from edge_agent.tools.ledger import Done
from edge_agent.tools.runner import Origin
from edge_agent.tools.tool import Tool
from edge_agent.tools.vocabulary import find, listed, skip
from edge_agent.tools.wording import plain
from edge_agent.types import Call, Language, Step

MAX_QUESTIONS = 4
_FINDINGS_PER_SEARCH = 3
_MAX_FINDING_CHARS = 300
_BREAK = re.compile(r"[?;。]|\. |,(?=[^\x00-\x7f])")
_SAME_STATEMENT = 0.6


@dataclass(frozen=True)
class _Finding:
    source: str
    text: str


def research(run: Run) -> Outcome:
    runner, language = run.runner, run.runner.context.language
    sources = {tool.name: name for tool in runner.toolbox.tools.values() if (name := _query_of(tool))}
    asked = _questions(runner.context.question)
    if not sources or not asked:
        return Outcome()
    room = max(min(MAX_QUESTIONS, runner.steps_left // len(sources)), 1)
    runner.steps.append(Step("research", None, {}, {"questions": asked[:room], "sources": list(sources)}))
    searches: list[Done] = []
    lines: list[str] = []
    for question in asked[:room]:
        calls = [Call(tool, {name: question}) for tool, name in sources.items()]
        with run.phase("ACTING"):
            finished = runner.run_side_by_side(
                [(call, Origin(question)) for call in calls[: runner.steps_left]]
            )
        searches += finished
        lines += _report(question, finished, language)
    lines += [message("not_searched", language, question=question) for question in asked[room:]]
    return Outcome(tuple(searches), "\n".join(lines))


def _questions(text: str) -> list[str]:
    text = text[skip(text, "research") :]
    cuts = [0, *(start for start, _ in find(text, "question_breaks")), len(text)]
    pieces = (piece for start, end in pairwise(cuts) for piece in _BREAK.split(text[start:end]))
    return list(
        dict.fromkeys(piece[skip(piece, "joints") :].strip(" .,") for piece in pieces if terms(piece))
    )


def _query_of(tool: Tool) -> str | None:
    """The argument that takes the query, if the tool is a source."""
    names = [name for name in tool.parameters.get("properties", {}) if name in listed("query_names")][:1]
    is_search = tool.read_only and tool.function and set(tool.parameters.get("required", ())) <= set(names)
    return names[0] if names and is_search else None


def _report(question: str, searches: list[Done], language: Language) -> Iterator[str]:
    findings = list(dict.fromkeys(finding for done in searches for finding in _findings(done)))
    yield message("heading", language, words=question)
    yield from (f"- {finding.text} [{finding.source}]" for finding in findings)
    if not findings:
        yield message("no_findings", language)
    for one, other in combinations(findings, 2):
        if one.source != other.source and (claims := _clash(one.text, other.text)):
            yield message(
                "disagree", language, one=one.source, says=claims[0], other=other.source, but=claims[1]
            )
    yield from (message("source_failed", language, source=as_words(d.call.tool)) for d in searches if d.error)


def _findings(done: Done) -> Iterator[_Finding]:
    if done.error or done.result.status != "answered":
        return
    data: Any = done.result.text if done.result.data is None else done.result.data
    if isinstance(data, dict) and len(data) == 1:
        (data,) = data.values()
    for item in (data if isinstance(data, list) else [data])[:_FINDINGS_PER_SEARCH]:
        source = as_words(done.call.tool)
        if isinstance(item, dict):
            source = str(item.get("source") or item.get("title") or source)
            item = item.get("text") or {key: value for key, value in item.items() if key != "source"}
        if item:
            yield _Finding(clean(shorten(source, 80)), clean(shorten(plain(item), _MAX_FINDING_CHARS)))


def _clash(one: str, other: str) -> tuple[str, str] | None:
    """What each says, if they give other figures in one unit, or one denies what the other states."""
    ours, theirs = _figures(one), _figures(other)
    for unit in ours:
        if unit in theirs and ours[unit].keys().isdisjoint(theirs[unit]):
            return next(iter(ours[unit].values())), next(iter(theirs[unit].values()))
    words, other_words = set(terms(one)), set(terms(other))
    is_same = len(words & other_words) >= _SAME_STATEMENT * max(len(words), len(other_words), 1)
    is_denied = bool(find(one, "denials")) != bool(find(other, "denials"))
    return (one, other) if is_same and is_denied else None


def _figures(text: str) -> dict[str, dict[float, str]]:
    """By unit, each figure and how it is written."""
    found: dict[str, dict[float, str]] = {}
    qualifiers = "|".join(sorted(listed("unit_qualifiers")))
    unit_word = re.compile(rf"[ -]?((?:(?:{qualifiers}) ?)?(?:[A-Za-z°]+|[{HAN}]))")
    for numeral in find_numerals(text):
        sign = re.search(r"[$€£¥]$", text[: numeral.start])
        word = unit_word.match(text[numeral.end :])
        if sign or numeral.percent:
            unit, written = sign[0] if sign else "%", text[numeral.start - bool(sign) : numeral.end]
        elif word and (stems := terms(word[1])):
            unit, written = stems[-1], text[numeral.start : numeral.end + word.end()]
        else:
            continue
        found.setdefault(unit, {})[numeral.value] = written
    return found
