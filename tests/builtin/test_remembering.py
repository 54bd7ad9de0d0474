from contextlib import closing
from datetime import UTC, datetime
from functools import partial

import pytest

from edge_agent import Agent, Context
from edge_agent.base.settings import Settings
from edge_agent.builtin.remembering import MemoryTools
from edge_agent.memory import Memory


def told(chat, *statements):
    ask = chat()
    for statement in statements:
        assert ask(statement).status == "answered", statement
    return ask


@pytest.mark.parametrize(
    ("statement", "saving", "question"),
    [
        ("The gate code is 4417", "save that", "What is the gate code?"),
        ("大门密码是4417", "记下来", "大门密码是多少"),
        ("What is 7 times 631?", "Remember that.", "What do you remember about me?"),
    ],
)
def test_save_that_keeps_what_was_just_said(chat, statement, saving, question):
    ask = chat()
    ask(statement)
    assert "4417" in ask(saving).steps[0].observation["remembered"]
    assert "4417" in ask(question, session="another").text


def test_with_nothing_just_said_it_asks_what_to_save(chat):
    ask = chat()
    assert ask("save that").text == "What should I remember?"
    assert ask("the bins go out on Monday").text == "I'll remember that: “the bins go out on Monday”."


@pytest.mark.parametrize(
    "text",
    [
        "I can't remember that",
        "Store five bags",
        "Don't forget to start the pump",
        "Did you forget the code?",
    ],
)
def test_other_uses_of_the_words_change_nothing(chat, text):
    ask = told(chat, "Remember that the code is 12")
    assert {step.tool for step in ask(text).steps}.isdisjoint({"remember", "forget"})


@pytest.mark.parametrize("question", ["What do you remember about me?", "你记得关于我的什么？"])
def test_everything_is_listed_for_its_own_user_only(chat, question):
    ask = told(chat, "My name is Jo", "Remember that I am allergic to nuts", "记住车位是B12")
    text = ask(question).text
    assert all(part in text for part in ("Jo", "allergic to nuts", "B12"))
    assert ask(question, user="guest").status == "no_data"


def test_a_newer_value_said_in_passing_is_the_one_listed(chat):
    ask = told(chat, "Remember the spare key is under the pot")
    ask("The spare key is in the shed")
    assert ask("What do you remember about me?").text == "You told me “The spare key is in the shed”."


def test_a_models_recall_recites_neither_everything_nor_an_old_value(model_path):
    with Agent() as agent:
        ask = partial(agent.run, session="s")
        for fact in ("我叫小王", "Remember the spare key is under the pot"):
            ask(fact)
        assert ask("我叫什么").text == "你叫小王。"
        assert ask("What did I ask you earlier?").text == "You asked: “我叫什么”"
        assert "pot" not in ask("Actually the spare key is in the shed now").text


def test_a_statement_about_something_else_leaves_a_recall_alone(settings):
    with closing(Memory(settings)) as memory:
        memory.remember("owner", "the gate code is 4417")
        context = Context("The plumber is here, give me the gate code", "en", datetime.now(UTC), settings)
        assert "4417" in MemoryTools(memory).recall(context, "gate code").text


def test_the_order_to_remember_is_not_part_of_the_fact(chat):
    ask = told(chat, "我对花生过敏，记住了")
    assert ask("你还记得我对什么过敏吗").text == "你告诉过我：“我对花生过敏”。"


def test_another_number_is_another_thing(chat):
    ask = told(chat, "Remember that room 4 prefers feather pillows")
    assert ask("Do you remember which pillows room 5 prefers?").status == "no_data"


@pytest.mark.parametrize(
    ("facts", "order", "gone", "kept"),
    [
        (["the gate code is 4417", "the back gate code is 9020"], "Forget the gate code", "4417", "9020"),
        (
            ["the gate code is 4417", "the back gate code is 9020"],
            "forget the back gate code",
            "9020",
            "4417",
        ),
        (["I like tea", "I like tea with lemon"], "Forget that I like tea with lemon", "lemon", "I like tea"),
        (
            ["I lent the ladder to Geoff", "I owe Sam 5"],
            "forget what I said about the ladder",
            "Geoff",
            "Sam",
        ),
        (["大门密码是4417", "手机密码是9020"], "把大门密码忘了吧", "4417", "9020"),
    ],
)
def test_only_the_thing_named_is_forgotten(chat, facts, order, gone, kept):
    ask = told(chat, *(f"Remember that {fact}" if fact.isascii() else f"记住{fact}" for fact in facts))
    assert ask(order).status == "answered"
    left = ask("What do you remember about me?").text
    assert gone not in left and kept in left


@pytest.mark.parametrize(
    "order",
    [
        "Forget the code",
        "Forget the old gate code",
        "Forget the shed code",
        "Don't forget the gate code",
        "forget it",
    ],
)
def test_a_doubtful_order_forgets_nothing(chat, order):
    ask = told(chat, "Remember the gate code is 4417", "Remember the door code is 9020", "What time is it?")
    ask(order)
    left = ask("What do you remember about me?").text
    assert "4417" in left and "9020" in left


def test_a_forgotten_fact_does_not_come_back_from_earlier_turns(chat):
    ask = told(chat, "Remember my pin is 1111", "Remember my pin is 2222", "What is my pin?")
    ask("My pin is 3333 now")
    assert "2222" not in ask("Forget my pin").text
    assert ask("Do you remember my pin?").status == "no_data"


def test_forget_that_undoes_the_last_turn(chat):
    ask = told(chat, "Remember the gate code is 4417", "Remember the door code is 9020", "Forget that")
    left = ask("What do you remember about me?").text
    assert "4417" in left and "9020" not in left


@pytest.mark.parametrize(("reply", "status"), [("yes", "no_data"), ("no", "answered")])
def test_forgetting_everything_is_confirmed(chat, reply, status):
    ask = told(chat, "Remember the gate code is 4417")
    assert ask("Forget everything").status == "needs_input"
    assert ask(reply).status != "needs_input"
    assert ask("What do you remember about me?").status == status


@pytest.mark.parametrize("town", ["Qqxzzyw", "Narnia"])
def test_an_unknown_town_is_not_noted(chat, town):
    ask = told(chat, "I live in Leeds")
    answer = ask(f"I live in {town}")
    assert answer.status == "needs_input" and "Noted" not in answer.text and town in answer.text
    assert ask("Where do I live?").text == "You live in Leeds."


@pytest.mark.parametrize(
    ("moving", "configured", "undoing"),
    [("I live in Leeds", "Odense", "Forget where I live"), ("我住在杭州", "欧登塞", "忘掉我住在哪里")],
)
def test_a_home_said_in_chat_names_the_one_that_it_replaces(chat, settings, moving, configured, undoing):
    ask = chat(settings=Settings(settings.paths, {"home": "Odense"}))
    assert ask("I live in Odense").text == "Noted: you live in Odense."
    assert configured in ask(moving).text
    assert ask("Will it rain today?").reports["weather"][0]["place"]["name"] != "Odense"
    ask(undoing)
    assert ask("Will it rain today?", session="new").reports["weather"][0]["place"]["name"] == "Odense"
