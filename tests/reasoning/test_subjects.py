"""A step that leaves its thing unsaid takes it from before, whatever a small model makes of its number."""

from typing import Literal

import pytest
from support import DONE, Scripted, action

from edge_agent import Agent, tool


@pytest.fixture
def log():
    return []


@pytest.fixture
def dairy(log):
    @tool(read_only=True)
    def vat_temperature(vat: int) -> int:
        """Read a vat's temperature."""
        return 20

    @tool(keywords=["加热"])
    def heat_vat(vat: int, degrees: int) -> None:
        """Heat a vat."""
        log.append((vat, degrees))

    @tool(read_only=True)
    def culture_stock(culture: Literal["brie", "gouda"]) -> int:
        """Count the sachets of a culture."""
        return 1

    @tool
    def order_culture(culture: Literal["brie", "gouda"], sachets: int) -> None:
        """Order sachets of a culture."""
        log.append((culture, sachets))

    return [vat_temperature, heat_vat, culture_stock, order_culture]


def agent(tools, *calls):
    return Agent(tools=tools, model=Scripted(*(call + DONE for call in calls)))


@pytest.mark.parametrize("mistake", [{"vat": 32}, {"vat": 32, "degrees": 4}])
def test_in_a_plan(dairy, log, mistake):
    misled = agent(dairy, action("vat_temperature", vat=4), action("heat_vat", **mistake))
    misled.run("If the temperature of vat 4 is below 25, heat it to 32", confirmed=True)
    assert log == [(4, 32)]


@pytest.mark.parametrize(("order", "changes"), [("Heat it to 32", [(4, 32)]), ("Heat 32", [])])
def test_in_a_session_only_if_the_order_points_back(dairy, log, order, changes):
    misled = agent(dairy, action("vat_temperature", vat=4), action("heat_vat", vat=32))
    misled.run("How warm is vat 4?", session="s")
    misled.run(order, session="s", confirmed=True)
    assert log == changes


def test_a_numbered_thing_in_chinese_is_never_the_amount(dairy, log):
    agent(dairy, action("heat_vat", degrees=4)).run("4号缸加热到32度", confirmed=True)
    assert log == [(4, 32)]


def test_an_option_comes_from_the_step_before_and_not_from_a_guess(dairy, log):
    calls = action("culture_stock", culture="gouda"), action("order_culture", culture="brie", sachets=6)
    agent(dairy, *calls).run("Check the gouda culture stock, then order another 6", confirmed=True)
    assert log == [("gouda", 6)]
