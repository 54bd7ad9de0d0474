import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_agent.memory import Turn, profile, sentences


@pytest.mark.parametrize(
    ("text", "learned"),
    [
        ("I live in Leeds", {"home": "Leeds"}),
        ("i live in new york now.", {"home": "New York"}),
        ("I live in Portland, Maine", {"home": "Portland, Maine"}),
        ("We've just moved to St. Louis!", {"home": "St Louis"}),
        ("I live in Leeds, will it rain tomorrow?", {"home": "Leeds"}),
        ("I don't live in York, I live in Hull", {"home": "Hull"}),
        ("Remember that I live in The Hague", {"home": "The Hague"}),
        ("Hi, my name is Priya and I live in Pune", {"name": "Priya", "home": "Pune"}),
        ("Call me Sam", {"name": "Sam"}),
        ("Please use Fahrenheit from now on", {"units": "imperial"}),
        ("Can you use Fahrenheit from now on?", {"units": "imperial"}),
        ("I prefer metric units", {"units": "metric"}),
        ("Use Celsius, not Fahrenheit", {"units": "metric"}),
        ("我住在杭州", {"home": "杭州"}),
        ("我叫李雷，我家在成都。", {"name": "李雷", "home": "成都"}),
        ("我住在杭州，明天会下雨吗？", {"home": "杭州"}),
        ("以后请用华氏度", {"units": "imperial"}),
    ],
)
def test_statements_about_oneself_are_learned(text, learned):
    assert profile.find(text) == learned


@pytest.mark.parametrize(
    "text",
    [
        *("Do I live in Leeds?", "I live in Leeds?", "I live in Leeds, right?", "I don't live in Leeds"),
        *(
            "I used to live in Leeds",
            "My sister lives in Leeds",
            'He typed "I live in Leeds"',
            "I live in a flat",
        ),
        *(
            "Tom said, I live in Leeds",
            "If I live in Leeds, is it wet?",
            "Call me a taxi",
            "Call me tomorrow",
        ),
        *("Don't use Fahrenheit", "Do Americans use Fahrenheit?", "What is 20 Celsius in Fahrenheit?"),
        *(
            "My name is not Bob",
            "My name is on the list",
            "I live in Leeds, he said",
            "I live in constant fear",
        ),
        *(
            "我不住在杭州",
            "我住在哪里",
            "我住在杭州吗",
            "我妈住在杭州",
            "他说，我住在杭州",
            "我叫了外卖",
            "不要用华氏度",
            "我叫什么",
        ),
        *("叫我起床", "我住院了", "我家在装修"),
    ],
)
def test_nothing_else_is(text):
    assert profile.find(text) == {}


def test_a_message_may_be_only_an_introduction():
    assert profile.is_only_profile("Hi, I live in Portland, Maine. Use Celsius, thanks")
    assert not profile.is_only_profile("I live in Leeds, will it rain?")


@pytest.mark.parametrize(
    ("told", "asked", "answer"),
    [
        ("Remember that my locker code is 4411", "What is my locker code?", "Your locker code is 4411."),
        ("Could you remember my dog is called Rex?", "what's my dog's name", "Your dog is called Rex."),
        ("Note: the spare key is under the pot.", "Where did I put the spare key?", "under the pot"),
        ("The Wi-Fi password is Fern99, remember that", "tell me the wifi password", "Fern99"),
        ("Remember that Will is my brother", "Who is my brother?", "Will"),
        ("Remember I take my coffee black", "How do I take my coffee?", "black"),
        ("Don't forget I parked on level 3", "Where did I park?", "level 3"),
        ("Remember my favourite colour is green", "what is my favorite color?", "green"),
        ("记住我的储物柜密码是4411", "我储物柜的密码是多少？", "你的储物柜密码是4411。"),
        ("帮我记一下，备用钥匙放在花盆下面", "备用钥匙在哪里", "花盆下面"),
        ("我的护照放在抽屉里，你记一下", "我的护照在哪里", "你的护照放在抽屉里。"),
        ("请记住我的猫叫咪咪", "你还记得我的猫叫什么名字吗", "你的猫叫咪咪。"),
    ],
)
def test_what_is_told_is_recalled_and_only_then(open_memory, say, told, asked, answer):
    memory = open_memory()
    assert say(memory, asked) in (None, "你没有告诉过我这件事。")
    assert say(memory, told)
    assert answer in say(memory, asked)


def test_other_questions_are_left_to_other_tools(open_memory, say):
    memory = open_memory()
    for note in (
        "my locker code is 4411",
        "I fly to Paris tomorrow",
        "my order is 1234",
        "我的手机密码是8800",
    ):
        memory.remember("ann", note)
    memory.remember("ann", "I love the weather in Paris")
    for turn in (
        "The weather in Rome tomorrow",
        "Turn on my pump",
        "My pump is running",
        "我想知道北京明天的天气",
    ):
        memory.record("ann", "s", Turn(turn, ""), {})
    for question in (
        *(
            "What is my door code?",
            "What's the weather in Paris tomorrow?",
            "What's the weather in Rome tomorrow?",
        ),
        *("What's the weather in Paris?", "What's the weather?", "What is the status of my order 1234?"),
        *(
            "Is my pump running?",
            "What is my name?",
            "Remember?",
            "What is 4411?",
            "我的手机号码是多少",
            "北京明天什么天气",
        ),
    ):
        assert say(memory, question) is None, question
    assert say(memory, "Do you remember my birthday?") == "You haven't told me anything about that."
    assert say(memory, "What did I ask about Rome?") == "You asked: “The weather in Rome tomorrow”"


def test_the_profile_can_be_asked_for(open_memory, say):
    memory = open_memory()
    memory.set_profile("ann", {"home": "Leeds"})
    assert (say(memory, "Where do I live?"), say(memory, "我住在哪里？")) == (
        "You live in Leeds.",
        "你住在Leeds。",
    )
    assert say(memory, "What's the weather where I live?") is None


PIECES = [
    *"\"',.?: 我的是叫在",
    "my ",
    "I live in ",
    "is ",
    "remember ",
    "name",
    "use ",
    "Leeds",
    "Celsius",
    "住在",
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_whatever_is_drawn_from_a_message_is_in_it(text):
    found = profile.find(text)
    assert all(found[key].lower().split(",")[0] in text.lower() for key in found.keys() - {"units"})
    assert all(statement in text for statement in sentences.statements(text))
    assert sentences.subject(text) in text.lower()
