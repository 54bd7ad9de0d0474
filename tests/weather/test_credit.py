"""`by` tells the truth about who understood a weather question."""

import pytest
from support import DONE, NOW, Scripted, action

from edge_agent import Agent


def answer(question, **args):
    with Agent(model=Scripted(action("weather", **args), DONE)) as agent:
        return agent.run(question, now=NOW, level=0)


@pytest.mark.parametrize("question", ["Weather in Oslo", "What is the weather tomorrow?", "后天天气怎么样"])
def test_a_model_that_passes_nothing_gets_no_credit_for_a_place_or_a_day(aarhus, question):
    said = answer(question)
    (entry,) = said.reports["weather"]
    assert said.by == "rules" and (entry["place_text"] or entry["when_text"])


def test_the_rules_answer_where_they_read_more_than_an_older_model(aarhus):
    said = answer("Do I need an umbrella tomorrow?", when=["tomorrow"])
    assert (said.by, said.verdict) == ("rules", True)


def test_a_model_that_passes_the_whole_question_is_credited(aarhus):
    said = answer("Do I need an umbrella tomorrow?", when=["tomorrow"], activity="umbrella", ask="whether")
    assert (said.by, said.verdict) == ("model", True)
