from contextlib import ExitStack
from functools import partial

import pytest
from support import Scripted

from edge_agent import Agent


@pytest.fixture
def chat():
    """Opens a conversation with the rules."""
    with ExitStack() as stack:

        def start(**options):
            agent = stack.enter_context(Agent(model=Scripted(), **options))
            return partial(agent.run, now="2026-03-31T14:05+08:00", session="s", level=2)

        yield start


@pytest.fixture
def ask(chat):
    return partial(chat(), session=None)
