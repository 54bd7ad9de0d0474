import json

import pytest

from edge_agent.base import board


def test_bench_without_a_model_times_the_rules_and_leaves_the_home_alone(configure, run, home):
    configure('model = "absent.gguf"')
    status, shown = run("bench", "--questions", 3)
    assert status == 0 and "2 rules" in shown and "cached" in shown and "was not measured" in shown
    assert [path.name for path in home.iterdir()] == ["settings.toml"]


def test_bench_stores_the_models_speed(model_path, run, settings):
    report = json.loads(run("bench", "--questions", 3, "--json")[1])
    assert set(report["rungs"]) == {"0 full", "1 lean", "2 rules", "cached"}
    assert board.question_s(settings) == pytest.approx(
        report["rungs"]["0 full"]["median_ms"] / 1000, abs=1e-3
    )
