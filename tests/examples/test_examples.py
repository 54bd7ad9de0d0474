import re
import runpy
import sys
from pathlib import Path

import pytest
from support import DONE, Scripted, action

from edge_agent import Agent
from edge_agent.cli import main
from edge_agent.llm.model import ModelUnavailable

ROOT = Path(__file__).resolve().parents[2]


def example(name):
    return ROOT / "examples" / name / f"{name}.py"


def state(name):
    (module,) = (module for key, module in sys.modules.items() if key.startswith(f"edge_agent_pack_{name}"))
    return module.STATE


@pytest.fixture(autouse=True)
def no_earlier_packs():
    for key in [key for key in sys.modules if key.startswith("edge_agent_pack_")]:
        del sys.modules[key]


def blocks(page, kind):
    return re.findall(rf"(?s)```{kind}\n(.*?)```", (ROOT / "docs" / page).read_text())


@pytest.fixture(autouse=True)
def patient(home):
    home.mkdir(exist_ok=True)
    (home / "settings.toml").write_text("deadline_s = 120\n")


@pytest.mark.parametrize(
    ("name", "text", "words", "changed"),
    [
        ("shop", "Where is my order A-1002?", "Leeds depot", {}),
        ("shop", "Refund order A-1001", "I refunded $59", {"refunded": {"A-1001": 59}}),
        ("shop", "Refund order A-1004", "over 30 days old", {}),
        ("shop", "给订单A-1005退款", "已退款 28 元", {"refunded": {"A-1005": 28}}),
        ("shop", "Cancel order A-1002", "left the warehouse", {}),
        ("shop", "My order A-1005 never arrived", "passing this to a person", {}),
        ("shop", "What is your warranty policy?", "2 years", {}),
        ("travel", "Find a hotel in Nanjing under 300 and book it", "¥260", {"rooms": {"Plum Lodge": 1}}),
        ("travel", "Find a hotel in Beijing under 300 and book it", "I skipped “book it”", {}),
        ("repair", "Repair D-100", "passed", {"calibrations": {"D-100": 1}}),
        (
            "repair",
            "Repair device D-200",
            "MT-42",
            {"calibrations": {"D-200": 1}, "part_requests": {"MT-42": 1}},
        ),
        ("access", "Give E-103 access to payroll", "does not work here", {}),
        ("access", "Give E-102 access to payroll", "training of E-102 has expired", {}),
        ("access", "Give E-101 access to production", "a manager must approve", {}),
        (
            "access",
            "Give E-101 access to the wiki",
            "now has access",
            {"access": {"E-101 wiki": True, "E-102 wiki": True, "E-103 wiki": True}},
        ),
    ],
)
def test_an_example_by_rules(name, text, words, changed):
    with Agent(tools=[example(name)]) as agent:
        answer = agent.run(text, level=2, confirmed=True)
    assert words in answer.text
    assert (answer.handoff, answer.notes) == ("person" in answer.text, ())
    assert state(name) == runpy.run_path(str(example(name)))["STATE"] | changed


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("shop", "订单A-1005没收到", "已送到快递柜"),
        ("shop", "退货政策是什么", "(柜台宣传单)"),
        ("shop", "Cancel order A-1003", "Shall I cancel order A-1003 (blanket)?"),
        ("repair", "修一下D-100", "传感器漂移"),
        ("travel", "北京到南京的火车票多少钱", "查不到从北京到南京的火车"),
        ("access", "给E-102开通wiki权限", "安全培训已过期"),
        ("access", "Give E-101 access to the wiki", "Shall I give E-101 access to wiki?"),
    ],
)
def test_an_example_asks_and_refuses_in_the_askers_words(name, text, words):
    with Agent(tools=[example(name)]) as agent:
        assert words in agent.run(text, level=2, session="s").text


def test_weather_fare_and_hotel_in_one_question():
    (text,) = re.findall(r'(?m)^ +"(.+)"$', example("travel").read_text().split('"""')[1])
    with Agent(tools=[example("travel")]) as agent:
        answer = agent.run(text, level=2)
    assert [step.tool for step in answer.steps] == [None, "weather", "rail_fare", "cheapest_hotel"]
    assert "¥73" in answer.text
    assert "Willow Inn" in answer.text


@pytest.mark.parametrize("first", ["refund", "pay_back"])
@pytest.mark.parametrize("spelling", ["A-1001", "a-1001"])
def test_a_refund_is_made_once_when_the_model_dies_right_after_it(first, spelling, tmp_path):
    # Without the shop's own check, only the agent stands between the customer and a second refund.
    careless = example("shop").read_text().replace('in STATE["refunded"]:', "in ():")
    (tmp_path / "shop.py").write_text(careless)
    model = Scripted(action(first, order_id=spelling))
    with Agent(
        tools=[tmp_path / "shop.py", example("shop").parent / "skills" / "refund.md"], model=model
    ) as agent:
        answer = agent.run("Refund order A-1001", confirmed=True)
    assert state("shop")["refunded"] == {"A-1001": 59}
    assert (answer.by, answer.status) == ("rules", "answered")
    assert answer.text.count("refunded $59") == 1


def test_the_rules_do_not_call_that_refund_ineligible():
    with Agent(tools=[example("shop")], model=Scripted(action("refund", order_id="A-1001"))) as agent:
        assert agent.run("Refund order A-1001", confirmed=True).text == "I refunded $59 for order A-1001."


class Echo(Scripted):
    """Does what the rules draft."""

    def complete(self, prompt, deadline):
        self.prompts.append(prompt)
        if not prompt.draft:
            raise ModelUnavailable("There is no draft.")
        return "".join(action(call.tool, **call.args) for call in prompt.draft) + DONE


def test_a_200_turn_session_stays_small_and_recalls_its_first_turn_after_a_restart():
    model = Echo()
    with Agent(tools=[example("shop")], model=model) as agent:
        agent.run("My locker code is 4471.", session="long")
        for turn in range(199):
            text = f"Where is my order A-100{turn % 5 + 1}?" if turn % 2 else f"What is {turn} + 17?"
            assert agent.run(text, session="long", use_cache=False).by == "model"
    sizes = [len(repr((p.history, p.summary, p.known))) for p in model.prompts]
    assert max(sizes) < 2000
    assert max(sizes[100:]) <= 1.1 * max(sizes[:100])
    with Agent(tools=[example("shop")], model=Echo()) as agent:
        assert "4471" in agent.run("What is my locker code?", session="long").text


def test_the_manuals_first_tool_answers_through_the_real_model(model_path, tmp_path, capsys):
    source, (command, expected) = (
        blocks("tools.md", "python")[0],
        blocks("tools.md", "console")[0].splitlines(),
    )
    assert len(source.splitlines()) <= 10
    (tmp_path / "barrels.py").write_text(source)
    question = command.split('"')[1]
    assert main(["ask", "--trace", "--tools", str(tmp_path / "barrels.py"), question]) == 0
    shown = capsys.readouterr().out
    assert "by model" in shown
    assert shown.splitlines()[-1] == expected


def test_the_manuals_rules_faq_and_check(home, tmp_path):
    (tmp_path / "barrels.py").write_text("\n".join(blocks("tools.md", "python")))
    for name, text in zip(("rules.toml", "faq.toml"), blocks("tools.md", "toml")[:2], strict=True):
        (home / name).write_text(text)
    with Agent(
        tools=[tmp_path / "barrels.py"], model=Scripted(action("run_sprinkler", minutes=30) + DONE)
    ) as agent:
        assert "limit is 20 minutes" in agent.run("Run the sprinkler for 30 minutes", confirmed=True).text
        texts = [
            agent.run(q, level=2).text for q in ("Measure butt 2", "2号桶还有多少水", "And the big one?")
        ]
        assert [text.split()[-2] for text in texts] == ["38%", "38%", "72%"]
        assert agent.run("When do you open?", level=3).text == "We open at nine."


def test_the_manuals_skill_and_research(tmp_path):
    (tmp_path / "small.md").write_text(blocks("planning.md", "markdown")[0])
    command, *report = blocks("planning.md", "console")[0].splitlines()
    with Agent(tools=[example("shop"), tmp_path / "small.md"]) as agent:
        assert agent.run("Settle the complaint about A-1001", level=2, confirmed=True).handoff
        assert "teapot" in agent.run("Settle the complaint about A-1005", level=2, confirmed=True).text
        assert agent.run(command.split('"')[1], level=2).text.splitlines() == report
    assert state("shop")["refunded"] == {"A-1005": 28}


@pytest.fixture(scope="module")
def benchmark():
    return runpy.run_path(str(ROOT / "benchmarks" / "scenarios.py"))


def test_most_scenarios_use_tools_that_no_training_data_has(benchmark):
    scenarios, taught = benchmark["load_scenarios"](), benchmark["taught_tools"]()
    packs = {scenario.pack_file for scenario in scenarios}
    names = {name for pack in packs for name in re.findall(r"(?m)^def (\w+)", pack.read_text())}
    assert len(scenarios) >= 64
    assert "soil_moisture" in taught
    assert len(names & taught) < len(names) / 4


@pytest.mark.parametrize(
    ("turns", "wanted", "faults", "unasked"),
    [
        ([action("calibrate_device", device_id="D-100") + DONE], "D-100", [], []),
        ([], "D-100", ["answered at level 2"], []),
        (
            [action("calibrate_device", device_id="D-100") + DONE],
            "D-200",
            ["calibrations.D-100 is not absent", "calibrations.D-200 is not 1"],
            ["calibrations.D-100 = 1"],
        ),
    ],
)
def test_the_benchmark_can_fail(benchmark, settings, turns, wanted, faults, unasked):
    scenario = benchmark["Scenario"](
        "test", "repair", ["Calibrate D-100"], state={f"calibrations.{wanted}": 1}
    )
    verdict = benchmark["play"](scenario, settings, Scripted(*turns), 0, set())
    assert (verdict.faults, verdict.unasked) == (faults, unasked)
