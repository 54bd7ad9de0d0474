"""The lessons' format, and what is composed from them."""

import random
from pathlib import Path

import pytest

from edge_agent.core.turn import Core
from edge_agent.errors import EdgeAgentError
from edge_agent.llm.reader import labels
from edge_agent.reasoning.model_clauses import specs
from edge_agent.tuning.markup import REPLAY, built_in, read_kits
from edge_agent.tuning.variations import Variations

PACK = "== bees\nchange fan(hive: int, on: bool) Switch a hive's fan.\nread weigh(hive: int) Weigh a hive.\n"


def kits_of(tmp_path, line):
    (tmp_path / "bees.txt").write_text(PACK + line)
    return read_kits(tmp_path / "bees.txt")


def test_a_line_gives_its_text_clauses_and_stretches(tmp_path):
    (line,) = kits_of(tmp_path, "[remark] it's hot, [fan on=true] fan in ~two, no,~ <hive:five>")[0].lines
    remark, order = line.parts
    assert line.text == "it's hot, fan in two, no, five"
    assert (remark.role, order.tool, order.options) == ("remark", "fan", {"on": True})
    assert [line.text[slice(*at)] for at in (*line.withdrawn, *order.words["hive"])] == ["two, no,", "five"]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("[pump] go", "no tool pump"),
        ("[fan on=maybe] go", "no option"),
        ("[fan] <speed:fast>", "no argument"),
        ("[if fan] if it blows", "only a read tool"),
        ("[fan] ~go", "not closed"),
        ("go", "starts with a label"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, says):
    with pytest.raises(EdgeAgentError, match=f"line 4: .*{says}"):
        kits_of(tmp_path, line)


def test_every_lesson_reads():
    files = [*(Path(__file__).parents[2] / "training" / "lessons").glob("*.txt"), *REPLAY.glob("*.txt")]
    assert sum(len(kit.lines) for file in files for kit in read_kits(file)) > 20_000


def test_a_variation_keeps_its_clauses_in_order_and_its_words_inside_them():
    kits = [kit for file in sorted(REPLAY.glob("*.txt")) for kit in read_kits(file)]
    vary, changed = Variations(kits, random.Random(0)), 0
    for kit, lesson in [(one, line) for one in kits for line in one.lines[::3]]:
        line = vary.of(lesson, kit)
        changed += line.text != lesson.text
        starts = [part.start for part in line.parts]
        assert starts == sorted(starts) and starts[0] == 0
        for part, end in zip(line.parts, [*starts[1:], len(line.text)], strict=True):
            assert all(part.start <= a <= b <= end for found in part.words.values() for a, b in found), line
    assert changed > 150


def test_the_built_in_tools_have_all_that_the_reader_learnt(settings):
    ours = {tool.name: tool for tool in specs(Core.assemble(settings).toolbox) if tool.built_in}
    for name, learnt in built_in()["built-in"].items():
        assert ours[name].read_only == learnt.read_only
        assert labels.copied(learnt).keys() <= labels.copied(ours[name]).keys(), name
        for argument, choices in labels.choices(learnt).items():
            assert set(choices) <= set(labels.choices(ours[name])[argument]), (name, argument)
