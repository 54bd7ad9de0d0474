"""A reader says where each value stands; the marks say what it is."""

import pytest
from labelled import Labelled, unlabelled
from support import NOW

from edge_agent import Pack, Rule

HEAT, VET = "set_heater celsius={} room=dairy", "book_vet day={} hour={} minute={}"


@pytest.mark.parametrize(
    ("line", "made"),
    [
        ("[set_heater room=dairy] dairy to <celsius:minus two and a half>", [HEAT.format(-2.5)]),
        ("[set_heater room=dairy] dairy to <celsius:50 fahrenheit>", [HEAT.format(10.0)]),
        ("[set_heater room=dairy] dairy to minus <celsius:four>", [HEAT.format(-4.0)]),
        ("[set_heater room=dairy] dairy to eight degrees", [HEAT.format(8.0)]),
        ("[set_heater room=dairy] 奶房调到<celsius:零下三度>", [HEAT.format(-3.0)]),
        ("[set_heater room=dairy] ~office to <celsius:9>, sorry, I meant the~ dairy", [HEAT.format(9.0)]),
        ("[add_feed] tip in <kilograms:750 grams>", ["add_feed kilograms=0.75"]),
        ("[add_feed up] add <kilograms:two kilos> more", ["add_feed kilograms=2.0"]),
        ("[water_bed] bed <bed:2> for <minutes:an hour and a quarter>", ["water_bed bed=2 minutes=75"]),
        ("[water_bed] bed <bed:2> <timing:for ten minutes>", ["water_bed bed=2 minutes=10"]),
        ("[book_vet] vet on <day:January 9th> at <hour:ten to three pm>", [VET.format("2027-01-09", 14, 50)]),
        ("[book_vet] 约兽医<day:明天><hour:下午两点半>", [VET.format("2026-07-27", 14, 30)]),
        ("[log_eggs] we got <eggs:nine> eggs on <day:Friday>", ["log_eggs day=2026-07-24 eggs=9"]),
        ("[set_lamp] yard lamp to half", ["set_lamp percent=50"]),
        ("[set_lamp] yard lamp <percent:full>", ["set_lamp percent=100"]),
        ("[set_lamp] turn the yard lamp off", ["set_lamp percent=0"]),
        (
            "[text_hand] tell Jo <message:don't start the pump at six>.",
            ["text_hand message=don't start the pump at six"],
        ),
        ("[water_bed] water bed ~two, no sorry, bed~ <bed:four>", ["water_bed bed=4"]),
        ("[water_bed] water beds <bed:1>, 3 and 4", [f"water_bed bed={n}" for n in (1, 3, 4)]),
        ("[water_bed] water beds <bed:2 to 4>", [f"water_bed bed={n}" for n in (2, 3, 4)]),
        ("[lock_gate] lock all the gates but the lane", ["lock_gate gate=north", "lock_gate gate=south"]),
        (
            "[water_bed] water bed <bed:1> [water_bed] and bed <bed:2> for <minutes:9 minutes>",
            ["water_bed bed=1 minutes=9", "water_bed bed=2 minutes=9"],
        ),
        (
            "[water_bed] water bed <bed:1>, [water_bed] then water bed <bed:2> for <minutes:9 minutes>",
            ["water_bed bed=1", "water_bed bed=2 minutes=9"],
        ),
        (
            "[lock_gate gate=lane] lock the lane and south gates",
            ["lock_gate gate=lane", "lock_gate gate=south"],
        ),
        ("[tank_level] Is the tank over 50%? [set_pump on=true] If not, pump on", ["set_pump on=True"]),
        ("[add_feed] add four kilos, actually make it <kilograms:six>", ["add_feed kilograms=6.0"]),
        ("[lock_gate gate=lane] lock the north gate, er, no, the lane one", ["lock_gate gate=lane"]),
        ("[set_pump on=true] pump on [whenever tank_level] if the tank is under 40%", ["set_pump on=True"]),
        ("[set_heater room=dairy up] dairy up by <celsius:two degrees>", [HEAT.format(16.0)]),
        ("[set_heater room=dairy down] dairy <celsius:9 fahrenheit> cooler", [HEAT.format(9.0)]),
        ("[if tank_level] if the tank is under half, [set_pump on=true] pump on", ["set_pump on=True"]),
        ("[set_pump on=true] pump on [unless tank_level] unless the tank is over 30%", []),
        (
            "[if room_climate room=dairy] 奶房要是不到十度 [set_heater room=dairy] 就调到<celsius:十八度> "
            "[else set_pump on=false] 不然就关泵",
            ["set_pump on=False"],
        ),
    ],
)
def test_values(tell, farm, line, made):
    answer = tell(line)
    assert (farm.made, answer.by, answer.status) == (made, "model", "answered")


@pytest.mark.parametrize(
    ("lines", "question", "made"),
    [
        (["[water_bed] water a bed", "the third one"], "Which bed?", "water_bed bed=3"),
        (["[add_feed] add some feed", "2 kg should do"], "How many kilograms?", "add_feed kilograms=2.0"),
        (["[add_feed] 加点饲料", "两公斤就够了"], "多少", "add_feed kilograms=2.0"),
        (["[lock_gate] lock the gate", "south"], "Which gate: north, south or lane?", "lock_gate gate=south"),
        (
            ["[add_feed] add <kilograms:three litres>", "2 kg"],
            "How many kilograms?",
            "add_feed kilograms=2.0",
        ),
        (["[set_lamp up] lamp up by <percent:10%>", "60"], "up by 10%", "set_lamp percent=60"),
        (
            ["[book_vet] vet <day:tomorrow>", "half past nine"],
            "At what time?",
            VET.format("2026-07-27", 9, 30),
        ),
        (
            ["[text_hand] text the farmhand", "come at 5"],
            "What is the message?",
            "text_hand message=come at 5",
        ),
        (
            ["?[set_pump on=true] pump maybe", "yes"],
            "Did you mean that I should turn the pump on?",
            "set_pump on=True",
        ),
    ],
)
def test_a_question_back_can_be_answered(tell, farm, lines, question, made):
    asked = tell(lines[0])
    assert (asked.status, farm.made) == ("needs_input", []) and question in asked.text
    tell(lines[1])
    assert farm.made == [made]


def test_a_follow_up_takes_what_it_lacks_from_the_last_call(tell, farm):
    tell(
        "[room_climate room=dairy] how cold is the dairy?",
        "(after room_climate) [set_heater] make it <celsius:12>",
        "(after set_heater) [set_heater room=office] the office too",
        "(after set_heater) [set_heater up] warmer",
    )
    assert farm.made == [HEAT.format(12.0), "set_heater celsius=12.0 room=office"]


def test_one_call_that_was_cut_in_two_is_one_step(tell):
    answer = tell("[water_bed] water bed <bed:2> for <minutes:an hour> [water_bed] and <minutes:ten minutes>")
    assert [step.args for step in answer.steps] == [{"bed": 2, "minutes": 70}]


def test_it_never_skips_a_turn_that_was_not_understood(tell, farm):
    tell(
        "[set_pump on=true] pump on",
        "?[set_lamp] and <percent:5> on the other",
        "[set_pump on=false] that one off",
    )
    assert farm.made == ["set_pump on=True"]


def test_for_a_while_is_on_now_and_off_later(tell, farm):
    answer = tell("[set_pump on=true] run the pump <timing:for 20 minutes>")
    assert farm.made == ["set_pump on=True"]
    assert answer.reports["scheduled"][0]["next"] == "2026-07-26T09:20:00+02:00"


def test_with_no_known_opposite_nothing_is_switched_on(tell, farm):
    answer = tell("[lock_gate gate=lane] lock the lane gate <timing:for an hour>")
    assert (farm.made, answer.reports["scheduled"]) == ([], [])


def test_a_time_that_leads_covers_the_whole_sentence(tell, farm):
    answer = tell(
        "[set_pump on=true] <timing:at 6 pm> start the pump [lock_gate gate=lane] and lock the lane gate"
    )
    assert (farm.made, len(answer.reports["scheduled"])) == ([], 2)


def test_an_option_that_is_also_a_preposition_does_not_take_the_time(agent_with, garden):
    line = "[switch device=fan state=on] have the fan come on <timing:at six on weekdays>"
    answer = agent_with(garden.pack, model=Labelled(line)).run(unlabelled(line), now=NOW, confirmed=True)
    assert (garden.log, len(answer.reports["scheduled"])) == ([], 1)


def test_doubt_gives_way_to_words_that_spell_the_order_out(tell, farm):
    tell("?[lock_gate gate=lane] please lock the lane gate", "?[lock_gate gate=north] see to the top one")
    assert farm.made == ["lock_gate gate=lane"]


def test_an_order_that_the_reader_swallowed_is_owned_up_to(tell):
    assert (
        "I left out “start the pump”" in tell("[set_lamp] start the pump, set the lamp to <percent:5>").text
    )


def test_an_owners_rule_beats_the_reader_under_its_own_name(tell, farm):
    rules = Pack("rules", rules=[Rule("lock_gate", ["good night"], {"gate": "lane"})])
    answer = tell("[remark] good night", extras=[rules])
    assert (farm.made, answer.by, answer.level) == (["lock_gate gate=lane"], "rules", 2)


def test_a_read_that_leaves_the_day_out_is_no_answer(aarhus, tell):
    answer = tell("[tank_level] What's the low on Wednesday?")
    assert (answer.by, answer.steps[-1].tool) == ("rules", "weather")
    assert "order" not in tell("[order_status] And at dinner on Sunday?").text


def test_the_thought_is_the_act_except_at_level_1(tell):
    line = "[tank_level] check the tank, [set_pump on=false] pump off"
    assert [step.thought for step in tell(line).steps] == ["plan", "question", "order"]
    assert [step.thought for step in tell(line, level=1).steps if step.tool] == ["", ""]
    assert tell("[dont] don't touch the pump").steps[0].thought == "prohibition"


@pytest.mark.parametrize(
    ("line", "question", "result"),
    [
        ("[set_pump on=false] pump off", "Shall I turn the pump off?", "I turned the pump off."),
        ("[set_pump on=true] 开泵", "要打开水泵吗？", "已打开水泵。"),
        ("[water_bed] bed <bed:2>, <minutes:7 min>", "water bed 2 for 7 minutes?", "I watered bed 2 for 7"),
        ("[set_lamp] 灯调到<percent:四成>", "要把灯设为40%吗？", "已把灯设为40%。"),
        ("[book_vet] vet <day:Monday> <hour:9:15>", "book the vet on Mon 27 Jul 2026 at 09:15?", "I booked"),
    ],
)
def test_confirmations_and_results_are_sentences(tell, line, question, result):
    assert question in tell(line, confirmed=False).text
    assert result in tell("yes", confirmed=False).text


def test_a_result_is_worded_with_its_units(tell):
    assert tell("[tank_level] tank?").text == "The tank level is 35%."
    assert tell("[tank_level] 水箱还有多少").text == "水箱水位是35%。"
    assert "the humidity is 71%" in tell("[room_climate room=office] how is the office?").text
