"""Public training sets as lessons. They label less than ours do, and each line says what."""

from collections.abc import Iterator
from pathlib import Path

from edge_agent.language.times import find_times
from edge_agent.tuning.markup import Line, Part
from training.decoder import corpora

_LONGEST = 90


def pools(folder: Path) -> list[list[Line]]:
    """Weather questions, other questions, and the nearest of those, from `questions/train`."""
    lines = [line for path in sorted(folder.glob("questions/train/*.jsonl")) for line in _questions(path)]
    weather = [line for line in lines if line.labelled == "words"]
    others = [line for line in lines if line.labelled == "not weather"]
    return [weather, others, [line for line in others if _is_near_miss(line.text)]]


def _is_near_miss(text: str) -> bool:
    """It names a time, as weather questions do."""
    return bool(find_times(text))


def _questions(path: Path) -> Iterator[Line]:
    for example in corpora.questions(path):
        text = example.text
        if len(text) > _LONGEST:
            continue
        if not example.calls:
            yield Line(text, [Part("none", 0, len(text))], labelled="not weather")
            continue
        spans = example.calls[0].args
        words = {name: [(at := text.find(s), at + len(s)) for s in found] for name, found in spans.items()}
        yield Line(text, [Part("call", 0, len(text), "weather", words=words)], labelled="words")
