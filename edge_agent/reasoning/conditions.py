"""Settling a condition from a tool's result. Whatever is not plain stays unsettled: None, never a guess."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from edge_agent.base.files import read_toml
from edge_agent.language.numerals import find_numerals
from edge_agent.language.text import as_words, terms
from edge_agent.tools.ledger import Done
from edge_agent.tools.patterns import value_in
from edge_agent.tools.relevance import relevance
from edge_agent.tools.tool import Tool
from edge_agent.types import JsonObject

_MAX_STATUS_CHARS = 32
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "at_least": operator.ge,
    "at_most": operator.le,
    "above": operator.gt,
    "below": operator.lt,
    "exactly": operator.eq,
}
_NEGATIONS = (
    (r"\bwon't\b", "will"),
    (r"\b(?:can't|cannot)\b", "can"),
    (r"n't\b(?: yet)?| (?:not|no longer|never)\b(?: yet)?|^not ", ""),
    (r"\bno (?!more|less|fewer|higher|lower)", ""),
    (r"没有?(?=[雨雪风货票房水]|了$)", "有"),
    (r"还?没有?|尚?未(?!来)|不(?![到足够高低少多超大小满])", ""),
)
_HALF = r"\bhalf(?: full|\W*$)|一半"
_CODE = r"(?a)(?<![\w-])(?=[\w-]*\d)[\w-]+"
_PREDICATE = r"(?i)\b(?:is|are|was|has|have|will|does|\w+n't|it|there|\w+'s)\b|[^\x00-\x7f]{3}"


@cache
def _words() -> JsonObject:
    return read_toml(Path(__file__).with_name("conditions.toml"))


def parts_of(condition: str) -> tuple[list[str], bool]:
    """The parts of "A and B" or "A or B", and whether one is enough. A mix of the two is not cut."""
    pieces = re.split(r"(?i),? ?(\band\b|\bbut\b|\bor\b|而且|并且|且|同时|或者|或) ?", condition)
    parts, kinds = pieces[::2], {joint.lower() in ("or", "或", "或者") for joint in pieces[1::2]}
    if len(kinds) == 1 and all(re.search(_PREDICATE, part) for part in parts):
        return parts, kinds.pop()
    return [condition], False


def affirmed(condition: str) -> tuple[str, bool]:
    """The condition without its negation, and whether it had one."""
    condition = re.sub(r"([^\x00-\x7f])[不没]\1", r"\1", condition).replace(" or not", "")
    for negation, stand_in in _NEGATIONS:
        plain, count = re.subn(negation, stand_in, condition, count=1, flags=re.IGNORECASE)
        if count:
            return plain, True
    return condition, False


def about_success(condition: str) -> bool | None:
    """True for "that works", False for "it fails", None for any other condition."""
    outcomes = _words()["outcome"]
    return next((name == "good" for name in outcomes if _found(outcomes[name], condition)), None)


def settle(condition: str, done: Done, tool: Tool) -> bool | None:
    """Whether `condition`, which holds no negation, is true by this result."""
    if done.error or done.result.status != "answered":
        return None
    # Only a tool that sees the question can have judged these very words.
    if tool.context_parameters and done.result.verdict is not None and not isinstance(done.result.data, bool):
        return done.result.verdict
    if _is_about_something_else(condition, done, tool):
        return None
    facts = {k: v for k, v in scalars(done.result.data) if k not in map(as_words, done.call.args)}
    if done.result.verdict is not None:
        facts.setdefault("", done.result.verdict)
    # A bare True is named by its tool, and by the state that ends "Tell whether a server is reachable".
    state = re.search(r"\b(?:whether|if) [\w ]+ (?:is|are) (\w+)\.?$", tool.description)
    own = f"{state[1] if state and isinstance(done.result.data, bool) else ''} {as_words(tool.name)}".strip()
    facts = {key or own: value for key, value in facts.items()}
    text = condition.lower()
    for value in done.call.args.values():
        if isinstance(value, str) and any(map(str.isdigit, value)):
            text = text.replace(value.lower(), "")
    if re.search(_HALF, text):
        if not re.search("percent|pct|%", f"{tool.description} {list(facts)}"):
            return None
        text = re.sub(_HALF, "50", text)
    if test := _threshold(text):
        number = _number_meant(text, facts)
        return None if number is None or _is_compound(text) else bool(test(number))
    return None if _is_compound(text) else _by_state(text, facts, done.result.data)


def compared_with(condition: str) -> tuple[str, str] | None:
    """For "bed 1 is drier than bed 2": the test without its figure, and what is to be read for that."""
    if found := re.fullmatch(r"(.+)比(.*?[^\d度%].*?)(高|大|多|低|小|少)", condition):
        test, other = f"{found[1]}{found[3]}于", found[2]
    elif found := re.fullmatch(r"(.+ (?:than|above|below) |.+[高大多低小少]于)(.+)", condition):
        test, other = found[1], found[2]
    else:
        return None
    first = next(find_numerals(other), None)
    is_figure = first and not re.search(r"[a-z]{2}", other[: first.start].replace("minus", ""))
    return None if is_figure and "号" not in other else (test, other)


def without_test(condition: str) -> str:
    """What is to be read: "the moisture of bed 2", without the 30 that would pass for an argument."""
    if not _threshold(condition.lower()):
        return condition
    comparisons = "|".join(["between", *(words["before"] for words in _words()["comparison"].values())])
    if found := _found(comparisons, condition):
        rest = condition[found.end() :]
        number = list(find_numerals(rest))[found[0] == "between" :][:1]
        condition = condition[: found.start()] + (rest[number[0].end :] if number else rest)
    else:
        condition = condition[: list(find_numerals(condition))[-1].start]
    return re.sub(r"(?i)(?:\b(?:is|are)\b|[ 在])+$", "", " ".join(condition.split()))


def has_no_subject(condition: str, done: Done | None = None) -> bool:
    """Whether it is all test, as "it is still under 30%" is, or names only a field of this result."""
    subject = _without(_words()["quantity"].values(), _subject_of(condition))
    facts = dict(scalars(done.result.data)) if done else {}
    shapes = {_shape(as_words(value)) for value in facts.values() if isinstance(value, str)}
    subject = re.sub(_CODE, lambda code: "" if _shape(as_words(code[0])) in shapes else code[0], subject)
    return set(terms(subject)) <= set(terms(" ".join(facts)))


def _subject_of(condition: str) -> str:
    states = (words for scale in _words()["scale"] for words in scale.values())
    return re.sub(_words()["filler"], " ", _without(states, without_test(condition).lower()))


def _without(entries: Iterable[str], text: str) -> str:
    return re.sub(rf"(?a)(?<![a-z])(?:{'|'.join(entries)})(?![a-z])", " ", text)


def _is_about_something_else(condition: str, done: Done, tool: Tool) -> bool:
    """That the pump is running says nothing of whether "the heater is running"."""
    subject = _subject_of(condition)
    values = terms(f"{list(done.call.args.values())} {list(scalars(done.result.data))}")
    is_named = relevance(tool, subject) or set(terms(subject)).intersection(values)
    return not is_named and not has_no_subject(condition, done)


def names_another(condition: str, done: Done, tool: Tool) -> bool:
    """Whether the condition names another subject than the call did: bed 3, where bed 2 was read."""
    text = without_test(condition)
    for name, schema in tool.parameters.get("properties", {}).items():
        named, given = value_in(text, name, schema), done.call.args.get(name)
        if named == text:
            if given and str(given).lower() not in text.lower() and not has_no_subject(condition, done):
                return True
        elif named is not None and named != given:
            return True
    return False


def scalars(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Numbers, booleans and short labels, by their own names. A tool's prose is never among them."""
    if isinstance(value, dict):
        for name, item in value.items():
            if len(name) <= _MAX_STATUS_CHARS:
                yield from scalars(item, as_words(name))
    elif isinstance(value, list):
        if len(value) == 1:
            yield from scalars(value[0], key)
    elif isinstance(value, str):
        if 0 < len(value.encode()) <= _MAX_STATUS_CHARS and len(value.split()) <= 3 and "," not in value:
            yield key, value
    elif value is not None:
        yield key, value


def _is_compound(text: str) -> bool:
    bare = re.sub(
        r"between \S+ and|or (?:more|less|fewer|above|below|higher|lower|over|under)|或以[上下]", "", text
    )
    return bool(re.search(r"\b(?:and|or)\b|[且或]", bare))


def _found(words: str, text: str) -> re.Match[str] | None:
    return re.search(rf"(?a)(?<![a-z])(?:{words})(?![a-z])", text.lower())


def _threshold(text: str) -> Callable[[float], bool] | None:
    numerals = list(find_numerals(text))
    if len(numerals) >= 2 and _found("between|之间", text):
        low, high = sorted(numeral.value for numeral in numerals[-2:])
        return lambda number: low <= number <= high
    for name, words in _words()["comparison"].items():
        if found := _found(words["after"], text):
            limit = next((n.value for n in reversed(numerals) if 0 <= found.start() - n.end <= 10), None)
        elif found := _found(words["before"], text):
            limit = next((n.value for n in numerals if 0 <= n.start - found.end() <= 7), None)
        if found and limit is not None:
            compare, bound = _OPERATORS[name], -limit if _found("minus|零下", text) else limit
            return lambda number: compare(number, bound)
    return None


def _number_meant(text: str, facts: JsonObject) -> float | None:
    numbers = {key: value for key, value in facts.items() if type(value) in (int, float)}
    said = set(terms(text))
    for words in _words()["quantity"].values():
        if _found(words, text):
            said.update(terms(words.replace("|", " ")))
    scores = {key: len(said.intersection(terms(key))) for key in numbers}
    best = [key for key in numbers if scores[key] == max(scores.values())]
    return numbers[best[0]] if len(best) == 1 else None


def _state_in(text: str, scale: dict[str, str]) -> str | None:
    """The state that `text` names; the longest match wins, so that "out of stock" is not "stock"."""
    matches = [(len(found[0]), name) for name, words in scale.items() if (found := _found(words, text))]
    return max(matches)[1] if matches else None


def _by_state(text: str, facts: JsonObject, data: Any) -> bool | None:
    labels = {key: as_words(value) for key, value in facts.items() if isinstance(value, str)}
    flags = {key: value for key, value in facts.items() if isinstance(value, bool)}
    verdicts = set()
    for scale in _words()["scale"]:
        if not (asked := _state_in(text, scale)):
            continue
        for label in labels.values():
            plain, negated = affirmed(f" {label}")
            if (state := _state_in(plain, scale)) and (not negated or state == asked):
                verdicts.add((state == asked or _words()["implies"].get(state) == asked) != negated)
        for key, flag in flags.items():
            if (state := _state_in(key, scale)) and (state == asked or flag or len(scale) == 2):
                verdicts.add((state == asked) == flag)
    if not verdicts:
        verdicts = set(_by_own_words(text, labels, flags, data, facts))
    return verdicts.pop() if len(verdicts) == 1 else None


def _is_idle_or_at_work(text: str, label: str) -> bool:
    """Whatever the work is called, "printing" excludes "idle"."""
    sides = (text.rstrip("?. "), label)
    return any(_found("idle|空闲", one) and other.endswith("ing") for one, other in (sides, sides[::-1]))


def _shape(code: str) -> str:
    return re.sub(r"\d+", "0", code)


def _by_own_words(
    text: str, labels: dict[str, str], flags: dict[str, bool], data: Any, facts: JsonObject
) -> Iterator[bool]:
    """For words that no table has: the condition repeats a flag's name or a label, or asks for "any"."""
    said = set(terms(text))
    yield from (flag for key, flag in flags.items() if set(terms(key)[-1:]) & said)
    for key, label in labels.items():
        if any(map(str.isdigit, label)):
            codes = re.findall(_CODE, text)
            yield from (as_words(code) == label for code in codes if _shape(as_words(code)) == _shape(label))
        elif key.endswith(("status", "state")) or len(facts) == 1:
            plain, negated = affirmed(label)
            if _found(re.escape(plain), text):
                yield not negated
            elif _found("status is|state is|状态[是为]", text) or _is_idle_or_at_work(text, label):
                yield False
    is_none = _found(_words()["none"], text)
    if not flags and not labels and (is_none or _found(_words()["any"], text)):
        counts = [len(data)] if isinstance(data, list) else [*facts.values()]
        yield from ((count > 0) != bool(is_none) for count in counts if len(counts) == 1)
