"""A reader that is nearly right: the words either bear it out, or the user is asked."""

from datetime import date
from functools import wraps
from typing import Literal

import pytest
from labelled import Labelled, unlabelled
from support import NOW

from edge_agent import Pack, Rule, tool


@pytest.fixture
def yard(farm):
    """More tools beside the farm's, which log their changes with it."""

    def change(function):
        @wraps(function)
        def logging(**args):
            farm.made.append(" ".join([function.__name__, *(str(args[name]) for name in sorted(args))]))

        return tool(logging)

    @change
    def message_crew(person: str, text: str):
        """Send one of the crew a message."""

    @change
    def hire_trailer(depot: str, days: int):
        """Hire a trailer from a depot."""

    @change
    def book_visit(who: Literal["vet", "dentist"], horse: str):
        """Book a visit for a horse."""

    @change
    def porch_awning(extended: bool):
        """Roll the awning out or in."""

    @change
    def move_hatch(position: Literal["raised", "halfway", "dropped"]):
        """Move the hatch."""

    @change
    def move_stock(origin: str, destination: str):
        """Move the stock."""

    @change
    def unlock_locker(number: int):
        """Unlock a locker."""

    @change
    def barn_lights(brightness: int):
        """Dim the barn lights, from 0 to 100."""

    @tool(read_only=True)
    def barn_status() -> dict:
        """Read the barn's temperature and light level."""
        return {"temperature_c": 31, "lights_percent": 60}

    @tool(read_only=True)
    def vet_slots(day: date) -> int:
        """Count the vet's free slots."""
        return 3

    @tool(read_only=True)
    def boiler_temperature() -> int:
        """Read the boiler's temperature, in degrees Celsius."""
        return 58

    changes = [message_crew, hire_trailer, book_visit, porch_awning, move_hatch, unlock_locker, barn_lights]
    return [*changes, move_stock, barn_status, vet_slots, boiler_temperature]


@pytest.mark.parametrize(
    ("line", "made"),
    [
        ("[set_heater room=dairy] keep the dairy at <celsius:21>", ["set_heater celsius=21.0 room=dairy"]),
        ("[set_lamp] yard lamp up to <percent:twenty>", ["set_lamp percent=20"]),
        ("[water_bed] bed <bed:2> for <minutes:an hour and ten>", ["water_bed bed=2 minutes=70"]),
        ("[barn_lights down] barn lights down by <brightness:25>", ["barn_lights 35"]),
        ("[lock_gate gate=lane] North gate locked. ~No wait,~ lane.", ["lock_gate gate=lane"]),
        ("[message_crew] Tell Jo to <text:shut the gate>", ["message_crew Jo shut the gate"]),
        (
            "[message_crew] Ask <person:Jo> to <text:buy milk> [message_crew] <text:and eggs>",
            ["message_crew Jo buy milk and eggs"],
        ),
        (
            "[message_crew] Text <person:Jo> <text:hello> [message_crew] and <person:Al> <text:bye>",
            ["message_crew Jo hello", "message_crew Al bye"],
        ),
        ("[hire_trailer] hire me a trailer from <depot:Hove> for <days:two days>", ["hire_trailer 2 Hove"]),
        (
            "[if vet_slots] if there are over 2 on <day:Friday>, [book_vet] book the vet at <hour:9 am>",
            ["book_vet day=2026-07-31 hour=9 minute=0"],
        ),
        (
            "[if boiler_temperature] if the boiler is over 30 degrees today, [set_pump on=true] pump on",
            ["set_pump on=True"],
        ),
        ("[set_pump on=true] start the pump, [if tank_level] but if the tank is over 30%, [dont] don't", []),
        (
            "[set_pump on=true] start the pump, [if tank_level] but if the tank is over 50%, [dont] don't",
            ["set_pump on=True"],
        ),
        ("?[remark] Right, that's done, [set_pump on=true] start the pump", ["set_pump on=True"]),
        ("?[set_lamp] 把灯调到<percent:五>吧", ["set_lamp percent=5"]),
        ("[move_stock] move them from <destination:Hove to Rye>", ["move_stock Rye Hove"]),
        (
            "[set_pump on=true] pump on, [if tank_level] if it is under 50%, [dont] otherwise don't",
            ["set_pump on=True"],
        ),
        ("[set_pump on=true] pump on, [if tank_level] but not if it is under 50%", []),
        ("[set_pump on=true] pump on [if tank_level] unless it is over 50%", ["set_pump on=True"]),
        ("?[unlock_locker] unlock locker <number:a hundred and six>", ["unlock_locker 106"]),
        (
            "?[lock_gate gate=north] lock the north gate [lock_gate gate=lane] and the lane gate",
            ["lock_gate gate=north", "lock_gate gate=lane"],
        ),
    ],
)
def test_the_words_bear_the_reader_out(tell, farm, yard, line, made):
    answer = tell(line, extras=yard)
    assert (farm.made, answer.by, answer.status) == (made, "model", "answered")


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("[hire_trailer] hire me a boat from <depot:Hove> for <days:two days>", "“boat”"),
        ("[porch_awning extended=false] put the awning out", "“out”"),
        ("[porch_awning extended=false] 水泵关了吧", "“水泵关了吧”"),
        ("[set_pump on=true] move to B12, pump on", "“B12”"),
        ("[book_visit who=vet] book the <horse:vet> for Star", "What is the horse?"),
        (
            "[move_hatch position=raised] hatch raised ~no wait~ [move_hatch position=halfway] halfway",
            "no wait",
        ),
        (
            "[set_pump on=true] start the pump, [if tank_level] and if it is under 50%, [dont] don't mow",
            "if it is under 50%",
        ),
        ("[if barn_status] if it is over 30 degrees tomorrow, [set_pump on=true] pump on", "couldn't tell"),
        (
            "[if boiler_temperature] if it gets over 30 degrees today, [set_pump on=true] pump on",
            "couldn't tell",
        ),
        ("[set_pump on=true] pump on <timing:at 6 am every day next week>", "every day next week"),
        ("?[set_lamp] 灯的色温调到<percent:五>", "不确定"),
        (
            "[if tank_level] if the tank is under 20% and it isn't dark, [set_pump on=true] pump on",
            "couldn't tell",
        ),
        (
            "[set_pump on=true] pump on, [if tank_level] if it is under 50%, [dont] don't skip it",
            "Did you mean",
        ),
        ("[set_pump on=true] 打开水泵, [tank_level] 水箱满了就算了", "水箱满了就算了"),
        ("[water_bed] bed <bed:1> <timing:at 6 every day next week>", "every day next week"),
        ("?[dont] don't mow [set_pump on=true] and start the pump", "not sure"),
        ("?[none] what happens when you say [set_pump on=true] start the pump", "Did you mean"),
        ("?[set_pump on=true] start the sump pump", "not sure"),
    ],
)
def test_the_words_speak_against_the_reader(tell, farm, yard, line, named):
    answer = tell(line, extras=yard)
    assert farm.made == []
    assert named in answer.text


@pytest.mark.parametrize(
    ("first", "then", "made"),
    [
        (
            "[book_visit who=dentist] get the dentist for <horse:Star>",
            "(after book_visit) [book_visit who=vet] <horse:Moss> too",
            "book_visit Moss dentist",
        ),
        (
            "[move_hatch position=raised] raise the hatch",
            "(after move_hatch) [move_hatch position=dropped] put it back",
            "move_hatch dropped",
        ),
        (
            "[set_pump on=false] pump off",
            "(after set_pump) [set_pump on=true] no put it back on",
            "set_pump on=True",
        ),
    ],
)
def test_follow_ups(tell, farm, yard, first, then, made):
    tell(first, then, extras=yard)
    assert farm.made[1:] == [made]


@pytest.mark.parametrize(
    ("line", "question"),
    [
        ("[porch_awning extended=false] awning in", "Shall I retract the porch awning?"),
        ("[unlock_locker] open <number:6>", "Shall I unlock locker 6?"),
        ("[message_crew] tell <person:Jo> <text:hello>", "Shall I message “Jo”: “hello”?"),
        ("[message_crew] 告诉<person:老王><text:开会>", "要发消息给“老王”：“开会”吗？"),
    ],
)
def test_a_confirmation_names_its_thing_once(tell, yard, line, question):
    assert question in tell(line, extras=yard, confirmed=False).text


@pytest.mark.parametrize(
    ("text", "made"),
    [
        ("Water bed 2, but if the moisture of bed 2 is over 50, don't", []),
        ("Water bed 1, but if the moisture of bed 1 is over 50, don't", ["water 1"]),
        ("Water bed 2, but not if the moisture of bed 2 is over 50", []),
        ("Water bed 1, but not if the moisture of bed 1 is over 50", ["water 1"]),
        ("给2号浇水,2号湿度超过50就不浇", []),
        ("给1号浇水,1号湿度超过50就不浇", ["water 1"]),
        ("1号湿度要是低于30就启动水泵", ["pump"]),
        ("2号湿度要是低于30就启动水泵", []),
        ("1号湿度低于30而且水泵没开的话,启动水泵", ["pump"]),
        ("2号湿度低于30而且水泵没开的话,启动水泵", []),
        ("如果2号湿度低于30而且水泵没开,就启动水泵", []),
    ],
)
def test_the_rules_know_what_a_condition_covers(agent_with, garden, text, made):
    answer = agent_with(garden.pack).run(text, level=2, confirmed=True)
    assert (garden.log, answer.status) == (made, "answered")


@pytest.mark.parametrize(("limit", "status"), [(20, "answered"), (50, "declined")])
def test_a_change_without_a_rule_is_answered_while_it_is_not_needed(agent_with, farm, limit, status):
    answer = agent_with(*farm.tools).run(f"If the tank level is under {limit}%, start the pump", level=2)
    assert (farm.made, answer.status, "So I skipped" in answer.text) == ([], status, limit == 20)


def test_a_condition_for_later_is_not_settled_now(agent_with, farm):
    answer = agent_with(*farm.tools).run("If the tank level is under 20%, start the pump at 6 pm", level=2)
    assert (answer.status, [step.tool for step in answer.steps if step.tool]) == ("declined", [])


def test_a_rule_for_a_read_finds_its_code_among_other_words(agent_with, farm):
    rules = Pack("rules", rules=[Rule("order_status", ["order {order_id} never came"])])
    answer = agent_with(*farm.tools, rules).run("order A-17 was marked delivered yet never came", level=2)
    assert [step.args for step in answer.steps] == [{"order_id": "A-17"}]


def test_an_unsure_read_that_the_rules_agree_with_stays_the_models(agent_with, farm):
    line = "?[tank_level] what is the tank level?"
    answer = agent_with(*farm.tools, model=Labelled(line)).run(unlabelled(line), now=NOW)
    assert (answer.by, answer.text) == ("model", "The tank level is 35%.")


def test_a_relative_clause_is_no_question(aarhus, agent_with):
    answer = agent_with().run("We move on Tuesday, which wasn't my idea. Will it keep dry?", now=NOW, level=2)
    assert answer.steps[-1].tool == "weather"
    assert "my idea" not in answer.text
