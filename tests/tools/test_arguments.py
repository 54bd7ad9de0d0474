"""Copied words reach a tool in the form that it declares."""

from datetime import date
from typing import Annotated

import pytest
from support import DONE, NOW, Scripted, action

from edge_agent import Agent, tool
from edge_agent.llm.candidates import Candidates
from edge_agent.llm.spelling import Speller


@tool(read_only=True)
def delivery(
    day: date | None = None,
    stamp: Annotated[str, "As DD/MM/YYYY"] = "",
    currency: str = "",
    box: Annotated[str, "Either 'crate' or 'pallet'"] = "",
) -> str:
    """Quote a delivery."""
    return f"{day:%a %d %b %Y}" if day else stamp + currency + box


@pytest.mark.parametrize(
    ("args", "received"),
    [
        ({"day": "tomorrow"}, "Mon 27 Jul 2026"),
        ({"day": "Sunday"}, "Sun 26 Jul 2026"),
        ({"day": "next Friday"}, "Fri 31 Jul 2026"),
        ({"day": "8月3号"}, "Mon 03 Aug 2026"),
        ({"day": "2026-08-03"}, "Mon 03 Aug 2026"),
        ({"day": "the 3rd of August"}, "Mon 03 Aug 2026"),
        ({"stamp": "March 4, 2027"}, "04/03/2027"),
        ({"stamp": "03/04/2027"}, "03/04/2027"),
        ({"stamp": "March"}, "March"),
        ({"currency": "Swiss francs"}, "CHF"),
        ({"currency": "Fiji dollars"}, "Fiji dollars"),
        ({"box": "Pallets"}, "pallet"),
    ],
)
def test_words_become_values(args, received):
    agent = Agent(tools=[delivery], model=Scripted(action("delivery", **args) + DONE))
    assert agent.run("Quote a delivery", now=NOW).steps[0].observation == received


@pytest.mark.parametrize(
    ("text", "name", "description", "values"),
    [
        ("250 ml or 2 l", "water", "Amount in litres", [0.25, 2]),
        ("250 ml", "water", "Amount in millilitres", [250]),
        ("at 4%", "rate", "Yearly interest", [0.04]),
        ("at 4%", "rate", "Yearly interest in percent", [4]),
        ("to 60%", "humidity", "", [60]),
        ("$12K at 300K", "amount", "", [12_000, 300]),
    ],
)
def test_numbers_are_offered_in_the_arguments_own_unit(text, name, description, values):
    candidates = Candidates(Speller(str.encode), [text])
    assert [
        c.value for c in candidates.of(name, {"type": "number", "description": description}, True)
    ] == values
