"""Plans that the reader stumbles over. The labels after a request's own are for its steps, read alone."""

import pytest
from labelled import Labelled, unlabelled

from edge_agent import tool

TANK, PUMP = "[tank_level] the tank is over 50%", "[set_pump on=true] start the pump"
LAMP = "[set_lamp] set the lamp to <percent:5>"


@pytest.fixture
def ask(agent_with, farm):
    def run(line, *steps):
        return agent_with(*farm.tools, model=Labelled(line, *steps)).run(unlabelled(line), confirmed=True)

    return run


@pytest.mark.parametrize(
    ("line", "made"),
    [
        (
            "[set_lamp] start the pump, set the lamp to <percent:5>",
            ["set_pump on=True", "set_lamp percent=5"],
        ),
        (f"?{PUMP} [set_lamp] and set the lamp to <percent:5>", ["set_pump on=True", "set_lamp percent=5"]),
        (f"{LAMP} after you {PUMP}", ["set_pump on=True", "set_lamp percent=5"]),
        (f"[tank_level] if the tank is over 50%, {PUMP}", []),
        (f"[tank_level] unless the tank is over 50%, {PUMP}", ["set_pump on=True"]),
    ],
)
def test_a_misread_plan_is_read_step_by_step_and_says_so(ask, farm, line, made):
    answer = ask(line, TANK, PUMP, LAMP)
    assert (farm.made, answer.level, answer.status) == (made, 0, "answered")
    assert answer.steps[0].thought == "reread"


def test_a_step_that_is_unsure_alone_too_is_asked_about(ask, farm):
    vague = "?[set_pump on=true] start the gurgler"
    answer = ask(f"{vague} [set_lamp] and set the lamp to <percent:5>", vague, LAMP)
    assert (farm.made, answer.status) == ([], "needs_input")


def test_a_condition_that_was_read_as_a_question_lets_no_change_through(ask, farm):
    answer = ask(f"[tank_level] It is dry, so if the tank is over 50%, {PUMP}")
    assert (farm.made, answer.status) == ([], "needs_input")


def test_a_change_is_not_offered_without_its_condition(ask, farm):
    answer = ask("?[set_pump on=false] start the pump if the tank is over 50%", TANK, PUMP)
    assert (farm.made, answer.awaits_confirmation) == ([], False)


@pytest.mark.parametrize(("word", "stars"), [("telescope", ["Vega"]), ("tube", [])])
def test_it_is_what_was_just_read_or_is_asked_about(agent_with, word, stars):
    aimed = []

    @tool(read_only=True)
    def star_altitude(star: str) -> int:
        """Tell how high a star is, in degrees."""
        return 47

    @tool
    def aim_telescope(star: str) -> None:
        """Aim the telescope at a star."""
        aimed.append(star)

    line = f"[star_altitude] How high is <star:Vega>? [aim_telescope] Aim the <star:{word}> at it"
    agent_with(star_altitude, aim_telescope, model=Labelled(line)).run(unlabelled(line), confirmed=True)
    assert aimed == stars
