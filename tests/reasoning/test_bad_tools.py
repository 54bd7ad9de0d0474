import itertools
import threading

import pytest

from edge_agent import Pack, Rule, tool


@pytest.mark.parametrize("fault", ["raises", "exits", "hangs", "floods", "never ends"])
def test_a_bad_tool_costs_one_step_of_a_plan(agent_with, garden, fault):
    release = threading.Event()
    behaviours = {
        "raises": lambda: 1 / 0,
        "exits": lambda: exit(1),
        "hangs": release.wait,
        "floods": lambda: {"rows": ["x" * 100_000] * 100},
        "never ends": itertools.count,
    }

    @tool(read_only=True, timeout_s=0.3)
    def gauge() -> object:
        """Read the gauge."""
        return behaviours[fault]()

    pack = Pack("bad", [gauge], [Rule("gauge", ["read the gauge"])])
    answer = agent_with(garden.pack, pack).run("Read the gauge and water bed 1", level=2, confirmed=True)
    release.set()
    assert [step.tool for step in answer.steps] == [None, "gauge", "water_bed"]
    assert len(repr(answer.to_json())) < 30_000
