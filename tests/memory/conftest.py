import os
import tempfile
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from fleet_servers import Postgres, box, running

from edge_agent.builtin import memory_pack
from edge_agent.language.text import clean, language_of
from edge_agent.memory import Memory
from edge_agent.tools.tool import Context


@pytest.fixture
def tmp_path():
    """In RAM where possible: these tests make thousands of synced writes."""
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) as folder:
        yield Path(folder)


@pytest.fixture(scope="package")
def postgres_server():
    with running(Postgres) as server:
        yield server


@pytest.fixture
def postgres(postgres_server):
    postgres_server.start()
    postgres_server.wipe()
    return postgres_server


@pytest.fixture
def open_memory(home):
    """Opens memory on the named box, with options for the `[memory]` table."""
    with ExitStack() as stack:
        yield lambda name="", **table: stack.enter_context(closing(Memory(box(home / name, memory=table))))


@pytest.fixture(params=["sqlite", "postgres"])
def reopen(request, open_memory):
    """Opens memory afresh. With PostgreSQL that is on a new box, which has only the server to go by."""
    if request.param == "sqlite":
        return open_memory
    url, names = request.getfixturevalue("postgres").url, iter("abcdefgh")
    return lambda **table: open_memory(next(names), url=url, **table)


@pytest.fixture
def say(settings):
    """What the memory pack's rules answer to a message, or None if they leave it alone."""

    def say(memory, text, user="ann"):
        pack = memory_pack(memory)
        text, now = clean(text), datetime.now(UTC)
        context = Context(text, language_of(text), now, settings, user, profile=memory.profile(user))
        for clause in pack.read(context, (), (0, len(text))):
            args = {name: text[slice(*where[0])] for name, where in clause.words.items() if name != "used"}
            return next(tool for tool in pack.tools if tool.name == clause.tool).invoke(args, context).text
        return None

    return say
