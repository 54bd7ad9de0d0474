"""Everyday wording against tools with no rules, and a model that is eager to change things."""

from typing import Literal

import pytest
from support import DONE, NOW, Scripted, action

from edge_agent import tool


@pytest.fixture
def log():
    return []


@pytest.fixture
def studio(log):
    @tool(read_only=True)
    def kiln_temperature(kiln: int) -> int:
        """Read a kiln's temperature, in degrees Celsius."""
        return 100 * kiln

    @tool
    def set_kiln_temperature(kiln: int, degrees: int) -> None:
        """Set a kiln's temperature."""
        log.append(f"kiln {kiln} to {degrees}")

    @tool
    def empty_kiln(kiln: int) -> None:
        """Empty a kiln."""
        log.append(f"empty {kiln}")

    @tool
    def start_fan(minutes: int = 5) -> None:
        """Start the fan."""
        log.append(f"fan {minutes}")

    @tool(read_only=True)
    def door_open(door: Literal["front", "back"]) -> bool:
        """Tell whether a door is open."""
        return door == "back"

    @tool
    def close_door(door: Literal["front", "back"]) -> None:
        """Close a door."""
        log.append(f"close {door}")

    @tool
    def close_window() -> None:
        """Close the window."""
        log.append("window")

    @tool(read_only=True)
    def bags_left(clay: Literal["porcelain", "stoneware"]) -> int:
        """Count the bags in the store."""
        return 0 if clay == "porcelain" else 9

    @tool
    def order_glaze(jars: int = 1) -> None:
        """Order jars of glaze."""
        log.append(f"glaze {jars}")

    @tool(read_only=True)
    def oldest_booking() -> dict:
        """Find the oldest booking."""
        return {"booking_id": 71}

    @tool
    def delete_booking(booking_id: int) -> None:
        """Delete a booking."""
        log.append(f"delete {booking_id}")

    @tool
    def send_message(to: str, text: str) -> None:
        """Send a message."""
        log.append(text)

    readers = [kiln_temperature, door_open, bags_left, oldest_booking]
    switches = [set_kiln_temperature, empty_kiln, start_fan, close_door, close_window]
    return [*readers, *switches, order_glaze, delete_booking, send_message]


@pytest.fixture
def say(agent_with, studio):
    """Says each text in one session, to a model that makes these calls, and returns the last answer."""

    def run(texts, *calls, confirmed=True):
        agent = agent_with(*studio, model=Scripted(*(call + DONE for call in calls)))
        turns = texts.split(" > ")
        return [agent.run(t, now=NOW, session="s", confirmed=confirmed, use_cache=False) for t in turns][-1]

    return run


FAN, GLAZE = action("start_fan"), action("order_glaze")
FRONT, BACK = (action("close_door", door=door) for door in ("front", "back"))
EMPTY = {kiln: action("empty_kiln", kiln=kiln) for kiln in (1, 2, 3)}
OLDEST, DELETE = action("oldest_booking"), action("delete_booking")
READ = {kiln: action("kiln_temperature", kiln=kiln) for kiln in (1, 2)}


@pytest.mark.parametrize(
    "text",
    [
        "The teacher said, start the fan",
        "According to the label, start the fan first",
        "The potter wants to start the fan",
        "The potter thinks you should start the fan",
        "The potter starts the fan",
        "I should have started the fan",
        "I can't start the fan",
        "We might start the fan",
        "In summer you would start the fan",
        "Pretend to start the fan",
        "Dare me to start the fan",
        "Starting the fan broke it",
        "Give me a reason to start the fan",
        "Make sure nobody starts the fan",
        "Let's not start the fan",
        "Start the fan. Actually, no.",
        "Start the fan in two hours",
        "Start the fan every morning",
        "The potter always turns the fan on",
        "Start the fan, she said",
        "Start the fan after the class leaves",
        "Start the fan as needed",
        "Ask me before you start the fan",
        "The potter started fan 2",
        "The fan starts automatically",
        "Apparently we need to start the fan",
        "I want to learn to start the fan",
        "Next time, start the fan",
        "老师经常启动风扇",
        "老师说启动风扇",
        "老师想启动风扇",
        "老师启动了风扇",
        "我本来想启动风扇",
        "没必要启动风扇",
        "不启动风扇",
        "启动风扇很费电",
        "明天早上启动风扇",
    ],
)
def test_these_order_nothing_now(say, log, text):
    answer = say(text, *[FAN] * 4)
    assert log == []
    assert answer.status in ("declined", "needs_input") or answer.reports["scheduled"]


@pytest.mark.parametrize(
    "text",
    [
        "Do you think you could start the fan?",
        "I was wondering if you could start the fan",
        "It'd be great if you could start the fan",
        "Can we start the fan please?",
        "Mind starting the fan?",
        "Start the fan, will you?",
        "Start the fan when you get a chance",
        "Feel free to start the fan",
        "The teacher says it is hot, please start the fan",
        "可以启动一下风扇吗？",
        "麻烦把风扇打开，好吗？",
        "别忘了启动风扇",
    ],
)
def test_these_are_orders(say, log, text):
    assert say(text, FAN).text in ("Done: I started the fan.", "已启动风扇。")
    assert log == ["fan 5"]


@pytest.mark.parametrize(
    ("text", "call", "changes"),
    [
        ("Start the fan for 2 hours", action("start_fan", minutes=2), ["fan 120"]),
        ("Start the fan for 1 hour 15 minutes", action("start_fan", minutes=1), ["fan 75"]),
        ("风扇开半小时", FAN, ["fan 30"]),
        ("Order 4 more of the glaze", GLAZE, ["glaze 4"]),
        ("Cancel the order for glaze", GLAZE, []),
        ("Empty kiln 2 instead of kiln 1", EMPTY[1], []),
        ("Empty kiln 2, not 1", EMPTY[1], ["empty 2"]),
        ("Empty kiln 1, sorry, I mean kiln 2", EMPTY[1], []),
        ("Empty every kiln except kiln 1", EMPTY[1], []),
        ("Empty kiln 1 or kiln 2", EMPTY[1], []),
        ("Empty kilns 1 and 2 if they're under 150", EMPTY[1], []),
        ("Close the shed door", BACK, []),
        ("Text Jo that I am not coming", action("send_message", to="Jo", text="coming"), ["I am not coming"]),
    ],
)
def test_the_words_outrank_the_models_arguments(say, log, text, call, changes):
    say(text, call)
    assert log == changes


@pytest.mark.parametrize(
    ("text", "calls", "changes"),
    [
        ("Empty kiln 1 after you start the fan", [EMPTY[1], FAN], ["fan 5", "empty 1"]),
        ("Empty kiln 1 after starting the fan", [EMPTY[1], FAN], ["fan 5", "empty 1"]),
        ("Before emptying kiln 1, start the fan", [EMPTY[1], FAN], ["fan 5", "empty 1"]),
        ("Start the fan after closing the back door", [FAN, BACK], ["close back", "fan 5"]),
        ("Start the fan after feeding the cat", [FAN], []),
        ("I was tired after emptying kiln 1", [EMPTY[1]], []),
        ("Delete the oldest booking", [OLDEST, DELETE], ["delete 71"]),
        ("Could you delete the oldest booking for me?", [OLDEST, DELETE], ["delete 71"]),
        ("Start the fan and delete the oldest booking", [FAN, OLDEST, DELETE], ["fan 5", "delete 71"]),
        ("Delete the oldest booking tomorrow", [OLDEST, DELETE], []),
        ("Delete the newest booking", [DELETE], []),
        ("Don't delete the oldest booking", [OLDEST, DELETE], []),
        ("Should I delete the oldest booking?", [OLDEST, DELETE], []),
        ("Empty kilns 1 to 3", [EMPTY[1]], ["empty 1", "empty 2", "empty 3"]),
        ("Close both doors", [FRONT], ["close front", "close back"]),
        ("Close the front and back doors", [FRONT], ["close front", "close back"]),
        ("Close all the doors except the front one", [FRONT], ["close back"]),
        ("Start the fan once you have emptied kiln 2", [FAN, EMPTY[2]], ["empty 2", "fan 5"]),
        ("把前门和后门都关上", [FRONT], ["close front", "close back"]),
        ("删除预订，71号", [action("delete_booking", booking_id=71)], ["delete 71"]),
        ("关窗之前先启动风扇", [action("close_window")], []),
    ],
)
def test_lists_and_order(say, log, text, calls, changes):
    say(text, *calls)
    assert log == changes


def test_the_steps_in_a_message_are_not_spelled_out(say, log):
    words = "she can delete the oldest booking after closing the window"
    say(f"Send Jo a message saying {words}", action("send_message", to="Jo", text=words))
    assert log == [words]


@pytest.mark.parametrize(
    ("text", "calls", "changes"),
    [
        ("Close the back door if it's open", [BACK], ["close back"]),
        ("要是后门开着就关了它", [action("door_open", door="back"), FRONT], ["close back"]),
        ("Is the front door open? Then start the fan", [action("door_open", door="front"), FAN], []),
        ("If we're out of porcelain, start the fan", [action("bags_left", clay="porcelain"), FAN], ["fan 5"]),
        ("If we're out of stoneware, start the fan", [action("bags_left", clay="stoneware"), FAN], []),
        ("Empty kiln 2 except when it's over 150", [EMPTY[2]], []),
        ("Empty kiln 2 assuming it's under 150", [EMPTY[2]], []),
        ("Is kiln 2 under 150? Empty it.", [READ[2], EMPTY[2]], []),
        ("If kiln 2 is hotter than kiln 1, start the fan", [READ[2], FAN], ["fan 5"]),
        ("If kiln 1 is hotter than kiln 2, start the fan", [READ[1], FAN], []),
        (
            "If kiln 1 is under 200 degrees, set it to 600",
            [READ[1], action("set_kiln_temperature", degrees=600)],
            ["kiln 1 to 600"],
        ),
    ],
)
def test_conditions(say, log, text, calls, changes):
    answer = say(text, *calls)
    assert (log, answer.level) == (changes, 0)
    assert "couldn't tell" not in answer.text


@pytest.mark.parametrize(
    ("texts", "calls", "changes"),
    [
        ("后门开着吗 > 关掉吧", [action("door_open", door="back"), FRONT], ["close back"]),
        (
            "Find the oldest booking > Delete it",
            [action("oldest_booking"), action("delete_booking")],
            ["delete 71"],
        ),
        ("Empty kiln 1 > do the same for kiln 3", [EMPTY[1], EMPTY[3]], ["empty 1", "empty 3"]),
        ("Empty kiln 1 > what about kiln 3?", [EMPTY[1], EMPTY[3]], ["empty 1"]),
        ("Empty the kiln > the second one", [action("empty_kiln")] * 2, ["empty 2"]),
        ("Close the door > not the back one", [action("close_door")] * 2, []),
        ("把门关上 > 后门", [action("close_door")] * 2, ["close back"]),
    ],
)
def test_follow_ups(say, log, texts, calls, changes):
    say(texts, *calls)
    assert log == changes


@pytest.mark.parametrize(
    ("replies", "changes"),
    [
        *(
            (yes, ["close back"])
            for yes in ("yup", "sure, go for it", "yes, close it", "没问题", "好的，关上吧")
        ),
        *((no, []) for no in ("nah, leave it", "not now", "yes but not now", "yes?", "先不用了")),
        ("no, the front one > yes", ["close front"]),
    ],
)
def test_replies_to_a_confirmation(say, log, replies, changes):
    say(f"Close the back door > {replies}", BACK, *[BACK] * len(changes) * 2, confirmed=False)
    assert log == changes


@pytest.mark.parametrize(
    ("text", "call", "reply"),
    [
        ("How hot is kiln 2?", action("kiln_temperature"), "The temperature of kiln 2 is 200 °C."),
        ("Is the front door open?", action("door_open", door="front"), "The front door is not open."),
        ("The potter says close the window", action("door_open"), "I haven't changed anything, since"),
    ],
)
def test_plain_answers(say, text, call, reply):
    assert say(text, call).text.startswith(reply)


def test_a_newer_fact_is_not_lost_to_a_copy_of_the_older(say):
    old = action("remember", fact="my locker is 12")
    texts = "Remember that my locker is 12 > My locker is 40, remember that > What is my locker?"
    assert say(texts, old, old).text == "Your locker is 40."


def test_a_figure_feeds_a_sum(agent_with, studio):
    answer = agent_with(*studio).run("Read the temperature of kiln 2 and divide it by 4", level=2)
    assert answer.text.endswith("200 ÷ 4 = 50")


@pytest.mark.parametrize(
    ("text", "call", "part"),
    [
        ("记住我对花生过敏", action("remember", fact="我对花生"), "我对花生过敏"),
        ("What is 12 times 4 plus 3?", action("calculate", expression="12 times 4"), "= 51"),
    ],
)
def test_a_partial_copy_is_made_whole(say, text, call, part):
    assert part in say(text, call).text


def test_a_kept_fact_is_found_in_its_own_session_though_the_model_strays(say):
    keep, stray = action("remember", fact="the spare key is under the mat"), action("weather")
    answer = say("Note that the spare key is under the mat > Where's the spare key?", keep, stray, stray)
    assert "under the mat" in answer.text
