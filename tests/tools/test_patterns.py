import random
import re

import pytest

from edge_agent import EdgeAgentError, Rule, tool
from edge_agent.tools.patterns import argument_names, matches


@tool
def book(city: str, price: int, order_id: str) -> None: ...


def said(pattern, text):
    found = next(matches(Rule("book", [pattern]), book, text), None)
    if found is None:
        return None
    words = {name: text[slice(*stretch)] for name, stretch in found.arguments.items()}
    words |= {f"->{name}": text[slice(*stretch)] for name, stretch in found.pointers.items()}
    return words | ({"*": [text[slice(*stretch)] for stretch in found.skipped]} if found.skipped else {})


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (
            "(book|reserve) [a room in] {city}",
            "Please book a room in New York, please!",
            {"city": "New York"},
        ),
        ("* hotel in {city}", "Find a cheap hotel in Oslo.", {"city": "Oslo", "*": ["Find a cheap"]}),
        ("[找][{city}]{price}[元]以内*", "请问找杭州400元以内。", {"city": "杭州", "price": "400"}),
        ("cancel [my] {order_id}", "Cancel my order", {"->order_id": "order"}),
        ("cancel {order_id}", "cancel it", {"->order_id": "it"}),
        ("cancel {order_id}", "cancel IT", {"order_id": "IT"}),
        ("{city} {order_id}", "Oslo A-17", {"city": "Oslo", "order_id": "A-17"}),
        ("to {city}|{city} next", "Oslo next", {"city": "Oslo"}),
        ("ok, go?", "OK go", {}),
        ("book {city}", "bookshop Oslo", None),
        ("book {city}", "book", None),
        ("*{city}*{order_id}*{price}*还有多少", "仓" * 190 + "还有", None),
    ],
)
def test_a_match_says_where_each_argument_stands(pattern, text, expected):
    assert said(pattern, text) == expected


@pytest.mark.parametrize("pattern", ["(a", "a)", "[a", "a] [b", "((a)", "(" * 2000 + ")" * 2000])
def test_unpaired_brackets_are_refused(pattern):
    with pytest.raises(EdgeAgentError, match="brackets"):
        argument_names(pattern)


def test_patterns_match_what_the_same_regular_expression_does():
    rng = random.Random(7)
    as_regex = str.maketrans({"[": "(", "]": ")?", "*": ".*"})

    def part(depth):
        if depth == 0 or rng.random() < 0.5:
            return "".join(rng.choices("甲乙丙*", k=rng.randint(0, 2)))
        return rng.choice(["({}|{})", "[{}|{}]", "{}{}", "[{}]{}"]).format(part(depth - 1), part(depth - 1))

    outcomes = set()
    for _ in range(2000):
        pattern, text = part(3), "".join(rng.choices("甲乙丙", k=rng.randint(1, 5)))
        outcomes.add(is_match := said(pattern, text) is not None)
        assert is_match == bool(re.fullmatch(pattern.translate(as_regex), text)), (pattern, text)
    assert outcomes == {True, False}
