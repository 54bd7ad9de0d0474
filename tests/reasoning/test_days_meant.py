"""A day that an earlier part of the request named."""

from datetime import date

import pytest
from support import NOW

from edge_agent import Agent, tool

pytestmark = pytest.mark.usefixtures("aarhus", "model_path")


def test_that_day_is_the_day_of_the_condition():
    @tool
    def book_window_cleaner(day: date) -> None:
        """Book the window cleaner."""

    with Agent(tools=[book_window_cleaner]) as agent:
        text = "If it is above 5 degrees on Tuesday, book the window cleaner for that day"
        assert agent.run(text, now=NOW, confirmed=True).steps[-1].args == {"day": "2026-07-28"}


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("The builders come on Tuesday. Will it rain that day?", "2026-07-28"),
        ("The builders come on Tuesday. Will it rain?", "2026-07-28"),
        ("I flew in from Rome yesterday. Is it going to rain here?", "2026-07-26"),
        ("The builders come on Tuesday. Is it raining now?", "2026-07-26"),
    ],
)
def test_a_weather_question_is_about_the_coming_day_in_its_background(text, day):
    with Agent() as agent:
        assert [entry["start"][:10] for entry in agent.run(text, now=NOW).reports["weather"]] == [day]
