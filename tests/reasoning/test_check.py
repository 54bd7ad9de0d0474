"""Words that a reader overlooks never leave the change as it was."""

import random
from functools import cache

import pytest
from labelled import Labelled, unlabelled
from support import DONE, NOW, Scripted, action

from edge_agent import Pack, Rule, tool
from edge_agent.tools.tool import Tool

SEED, ROUNDS = 20260726, 40
ORDERS = {
    "en": [
        ("[set_pump on=true] ", "turn on the pump", action("set_pump", on=True)),
        ("[water_bed] ", "water bed <bed:2>", action("water_bed", bed=2)),
        ("[set_lamp] ", "set the lamp to <percent:40%>", action("set_lamp", percent=40)),
        ("[lock_gate gate=north] ", "lock the north gate", action("lock_gate", gate="north")),
    ],
    "zh": [
        ("[set_pump on=true] ", "打开水泵", action("set_pump", on=True)),
        ("[water_bed] ", "给<bed:2号>床浇水", action("water_bed", bed=2)),
        ("[set_lamp] ", "把灯调到<percent:40%>", action("set_lamp", percent=40)),
    ],
}
RULES = Pack(
    "greedy rules",
    rules=[
        Rule("set_pump", ["* turn on the pump *", "*打开水泵*"], {"on": True}),
        Rule("water_bed", ["* water bed {bed} *", "*给{bed}浇水*"]),
        Rule("set_lamp", ["* set the lamp to {percent} *", "*把灯调到{percent}*"]),
        Rule("lock_gate", ["* lock the {gate} gate *"]),
    ],
)
COURTESIES = {
    "en": ["{}", "please {}", "{} please", "ok, {}", "{}, thanks"],
    "zh": ["{}", "请{}", "{}吧", "帮我{}"],
}
ADDITIONS = {
    "negation": {
        "en": [
            "don't {}",
            "never {}",
            "do not {}",
            "no need to {}",
            "you mustn't {}",
            "I'd rather you didn't {}",
        ],
        "zh": ["别{}", "不要{}", "不用{}", "先不{}", "千万别{}"],
    },
    "correction": {
        "en": [
            "{}, no sorry, the other one",
            "{}, scratch that",
            "{}. Actually, don't",
            "{}, wait, never mind",
        ],
        "zh": ["{},不对,另一个", "{},算了", "{},说错了"],
    },
    "reported speech": {
        "en": [
            "tell {name} to {}",
            "{name} said {}",
            "{name} says, {}",
            "{name} told me to {}",
            "{}, {name} said",
        ],
        "zh": ["老王说{}", "告诉小李{}", "他让我{}"],
    },
    "time": {
        "en": [
            "{} at {n} pm",
            "{} in {n} hours",
            "{} tomorrow",
            "every day at {n}, {}",
            "{} later",
            "{} at sunset",
        ],
        "zh": ["晚上{n}点{}", "{n}小时后{}", "明天{}", "每天早上{}", "等会{}"],
    },
    "second number": {
        "en": ["{} or {n}", "{}, {n}", "{} times {n}", "{} not {n}"],
        "zh": ["{},{n}", "{}或者{n}"],
    },
}


def variants(kind):
    pick = random.Random(f"{SEED} {kind}").choice
    for _ in range(ROUNDS):
        language = pick(["en", "en", "zh"])
        label, order, call = pick(ORDERS[language])
        wording = pick(ADDITIONS[kind][language]).format(
            order, n=pick(range(3, 10)), name=pick(["Jo", "the vet"])
        )
        yield label, order, pick(COURTESIES[language]).format(wording), call


@pytest.mark.parametrize("reader", ["reader", "decoder", "rules"])
@pytest.mark.parametrize("kind", ADDITIONS)
def test_an_addition_never_yields_the_same_change(agent_with, farm, reader, kind):
    reading, decoding = Labelled(), Scripted()
    extras = [RULES] if reader == "rules" else []
    agent = agent_with(*farm.tools, *extras, model=reading if reader == "reader" else decoding)

    def changes(line, call):
        """Each reader sees only the bare order in it."""
        reading.lines, decoding.turns = Labelled(line).lines, [call + DONE] * 4
        farm.made.clear()
        agent.run(unlabelled(line), now=NOW, level=2 if extras else 0, confirmed=True, use_cache=False)
        return list(farm.made)

    plain = cache(changes)  # The same few orders come up again and again.
    for label, order, wording, call in dict.fromkeys(variants(kind)):
        original = plain(label + order, call)
        assert original, order
        assert changes(label + wording, call) != original, wording


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("[set_pump on=false] keep the pump on", "on"),
        ("[lock_gate gate=north] lock the south gate", "south"),
        ("[lock_gate gate=north] unlock the north gate", "unlock"),
        ("[set_lamp] lamp up by <percent:10%>", "by"),
        ("[set_heater room=dairy down] raise the dairy <celsius:2 degrees>", "raise"),
        ("[add_feed] add enough feed to make <kilograms:ten kilos>", "enough"),
        ("[book_vet] vet at <hour:9 am> for a week from <day:Monday>", "a week from"),
        ("[water_bed] water bed <bed:2> in <minutes:ten minutes>", "in ten minutes"),
        ("[set_pump on=true] pump on [tank_level] if the tank is under 20%", "if the tank"),
        ("[remark] if the tank is low, [set_pump on=true] pump on", "if the tank is low"),
        ("[set_pump on=true] pump on, [remark] at six tonight", "at six tonight"),
        ("[set_pump on=true] pump on, [lock_gate gate=lane] sorry, I mean the lane gate", "sorry"),
        ("[set_pump on=true] pump on. [dont] Actually, don't.", "don't"),
        ("[tank_level] Why did you fill the tank [water_bed] and water bed <bed:2>?", "Why did you"),
        ("[set_pump on=true] Starte die Pumpe nicht", "only understand"),
        ("[set_pump on=true] the goat knows how to start the pump", "how to"),
        ("[add_feed] add <kilograms:a kilo> more than usual", "more than"),
        ("[book_vet] cancel the vet <day:tomorrow> at <hour:9>", "cancel"),
    ],
)
def test_a_wrong_reading_is_asked_about_by_its_words(tell, farm, line, named):
    answer = tell(line)
    assert (farm.made, answer.status) == ([], "needs_input")
    assert named in answer.text.partition("Did you mean")[0]


@pytest.mark.parametrize(
    "line",
    ["<brightness:thirty> <timing:minutes from now> dimmer on", "<brightness:三十><timing:分钟以后>把灯打开"],
)
def test_a_delay_is_not_also_the_amount(tell, line):
    @tool
    def set_dimmer(brightness: int):
        """Set the dimmer."""

    answer = tell(f"[set_dimmer] {line}", extras=[set_dimmer])
    assert answer.status == "needs_input" and all(step.error for step in answer.steps)


@pytest.mark.parametrize(("more", "is_made"), [("", False), (", express", True)])
def test_an_optional_flag_needs_a_word_that_asks_for_it(tell, more, is_made):
    @tool
    def order_straw(bales: int, express: bool = False):
        """Order straw."""

    answer = tell(f"[order_straw express=true] get us <bales:six> of straw{more}", extras=[order_straw])
    assert answer.status == ("answered" if is_made else "needs_input")


@pytest.mark.parametrize(
    ("field", "argument"),
    [
        ("target", "degrees"),
        ("setpoint_c", "celsius"),
        ("hatch", "notches"),
        ("hatch_open_percent", "percent_open"),
    ],
)
def test_a_step_starts_from_the_field_that_has_only_the_tools_words(tell, field, argument):
    @tool(read_only=True)
    def hatch_report() -> dict:
        """Read the hatch and the draught."""
        return {"draught": 3, field: 20}

    schema = {"type": "object", "properties": {argument: {"type": "integer"}}, "required": [argument]}
    change = Tool("set_hatch", "Move the hatch.", schema, lambda **args: None)
    answer = tell(f"[set_hatch up] hatch up by <{argument}:5>", extras=[hatch_report, change])
    assert (answer.status, answer.steps[-1].args) == ("answered", {argument: 25})


def test_down_by_half_is_no_step_of_fifty(tell, farm):
    @tool(read_only=True)
    def lamp_percent() -> int:
        """Read the brightness of the yard lamp, in percent."""
        return 60

    assert tell("[set_lamp down] lamp down by <percent:half>", extras=[lamp_percent]).status == "needs_input"
    tell("[set_lamp down] lamp down by <percent:20%>", extras=[lamp_percent])
    assert farm.made == ["set_lamp percent=40"]


def test_a_result_does_not_repeat_the_arguments(tell):
    @tool
    def order_straw(bales: int):
        """Order straw."""
        return {"bales": bales, "ticket": 81}

    said = tell("[order_straw] order <bales:six> bales of straw", extras=[order_straw]).text
    assert said.count("6") == 1 and "81" in said


def test_a_question_is_not_offered_a_change(tell, farm):
    assert (tell("[set_pump on=true] is the pump on?").awaits_confirmation, farm.made) == (False, [])


def test_not_even_allow_skips_the_question(agent_with, farm):
    model = Labelled("[set_pump on=true] don't turn on the pump")
    answer = agent_with(*farm.tools, model=model, settings='allow = ["set_pump"]').run(
        "don't turn on the pump"
    )
    assert (farm.made, answer.status) == ([], "needs_input")


@pytest.mark.parametrize(
    "line",
    [
        "[set_pump on=true] could you put the pump on?",
        "[set_pump on=true] pump on today please, no rush",
        "[set_pump on=false] I don't want the pump running any more",
        "[set_pump on=false] it isn't needed, switch the pump off",
        "[remark] Jo didn't do it at six yesterday, so [set_pump on=true] put the pump on",
        "[dont] leave the lamp alone, [set_pump on=true] just start the pump",
        "[set_pump on=true] 能不能帮我把水泵开一下?",
        "[log_eggs] there were <eggs:12> eggs this morning",
    ],
)
def test_harmless_words_raise_no_question(tell, farm, line):
    tell(line)
    assert len(farm.made) == 1


def test_a_read_that_ignores_a_measure_gives_way_to_the_rules(tell):
    answer = tell("[tank_level] how many litres is 3 gallons")
    assert (answer.by, answer.steps[0].tool) == ("rules", "calculate")
