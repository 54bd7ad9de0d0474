import random
from itertools import islice

import pytest

from training.decoder.questions import generate


@pytest.mark.parametrize("language", ["en", "zh"])
def test_questions_are_seeded_varied_and_labelled_with_their_own_words(language):
    examples = list(islice(generate(random.Random(1), language), 3000))

    assert examples[:50] == list(islice(generate(random.Random(1), language), 50))
    assert len({example.text for example in examples}) > 2400
    calls = [(example.text, call) for example in examples for call in example.calls]
    assert {call.tool for _, call in calls} == {"weather", "clock", "calculate", "remember", "recall"}
    assert all(example.text and not set(example.text) & set("<>{}[]()|$#") for example in examples)
    for text, call in calls:
        for value in call.args.values():
            assert all(item and item in text for item in (value if call.tool == "weather" else [value]))
