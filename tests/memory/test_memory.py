import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from edge_agent import Call, EdgeAgentError
from edge_agent.base import notices
from edge_agent.cache import Caches
from edge_agent.cli import main
from edge_agent.memory import Session, Turn


def chat(memory, questions, user="ann", session="s"):
    for number, question in enumerate(questions):
        memory.record(user, session, Turn(question, f"answer {number}"), {"turn": number})


def test_reading_creates_nothing(open_memory, home):
    memory = open_memory()
    assert memory.session("ann", "s") == Session("s")
    assert (memory.profile("ann"), memory.revision("ann"), memory.relevant("ann", "my code")) == ({}, "", [])
    assert memory.forget("ann") == []
    assert not home.exists()


def test_a_session_survives_a_restart(reopen):
    turn = Turn("北京明天热吗", "不热。", (Call("weather", {"place": "北京"}),))
    reopen().record("ann", "s", turn, {"place": "北京"})
    assert reopen().session("ann", "s") == Session("s", "北京明天热吗", "", (turn,), {"place": "北京"})


@pytest.mark.parametrize("store", ["sqlite", "in-process"])
@pytest.mark.parametrize(
    ("strategy", "shown", "summary"),
    [
        ("window+summary", "cdef", "a?; b?"),
        ("window", "cdef", ""),
        ("whole", "abcdef", ""),
        ("summary", "", "a?; b?; c?; d?; e?; f?"),
    ],
)
def test_strategies(open_memory, store, strategy, shown, summary):
    memory = open_memory(strategy=strategy, store=store)
    chat(memory, [f"{letter}?" for letter in "abcdef"])
    session = memory.session("ann", "s")
    assert "".join(turn.question[0] for turn in session.turns) == shown
    assert (session.summary, session.title, session.state) == (summary, "a?", {"turn": 5})


def test_the_first_of_200_turns_is_recalled_after_a_restart(reopen, say):
    later = [f"What is my bike lock code, and will it rain on day {n}?" for n in range(199)]
    chat(reopen(), ["My bike lock code is 7310. Is it windy?", *later])
    memory = reopen()
    session = memory.session("ann", "s")
    assert len(session.turns) == 4 and len(session.summary) <= 200 and "7310" in session.summary
    assert say(memory, "what's my bike lock code?") == "Your bike lock code is 7310."


def test_in_process_sessions_are_bounded_and_never_reach_the_disk(open_memory, home):
    memory = open_memory(store="in-process")
    for number in range(1500):
        memory.record("ann", str(number), Turn("Will it rain?", "x" * 4000), {})
    assert not memory.session("ann", "0").turns and memory.session("ann", "1499").turns
    assert not home.exists()


def test_a_newer_value_replaces_the_older_even_in_old_turns(reopen, say):
    memory = reopen()
    for text in ("Remember that my locker code is 4411", "Remember that my locker code is now 9020"):
        say(memory, text)
        chat(memory, [text])
    assert reopen().relevant("ann", "locker code") == ["my locker code is now 9020"]
    assert [entry.text for entry in memory.entries("ann") if entry.kind == "fact"] == [
        "my locker code is now 9020"
    ]


def test_where_a_thing_is_does_not_replace_what_it_is(open_memory):
    memory = open_memory()
    for fact in ("my car is red", "my car is in the garage", "my car is behind the shop"):
        memory.remember("ann", fact)
    assert memory.relevant("ann", "my car") == ["my car is behind the shop", "my car is red"]


def test_notes_add_up(reopen):
    for note in ("I am allergic to nuts", "I am allergic to wasps", "i am allergic to nuts"):
        reopen().remember("ann", note)
    assert len(reopen().relevant("ann", "What am I allergic to?")) == 2


def test_an_old_note_is_found_among_many_that_share_its_words(open_memory):
    memory = open_memory()
    memory.remember("ann", "buy paint for the shed")
    for number in range(40):
        memory.remember("ann", f"buy paint {number}")
        memory.remember("ann", f"tidy shed shelf {number}")
    assert memory.relevant("ann", "shed paint") == ["buy paint for the shed"]


def test_users_are_kept_apart(reopen, say):
    memory = reopen()
    memory.set_profile("ann", {"home": "Leeds"})
    memory.remember("ann", "my pin is 1234")
    chat(memory, ["My cat is called Moss"])
    for other in ("bob", "Ann", "ann ", "ann\0", "%", "' OR 1=1 --", "\ud800", "ann" * 3000):
        assert (memory.profile(other), memory.session(other, "s").turns) == ({}, ())
        assert (
            memory.relevant(other, "my pin") == memory.relevant(other, "my cat") == memory.forget(other) == []
        )
        chat(memory, ["odd \0 \ud800 text"], user=other, session=other)
    assert say(reopen(), "What is my pin?") == "Your pin is 1234."
    assert notices.drain() == []


def test_the_revision_follows_what_one_user_tells_us(reopen):
    writer, reader = reopen(), reopen()
    seen = [reader.revision("ann")]
    for change in (
        lambda: writer.remember("ann", "my pin is 1"),
        lambda: writer.remember("ann", "my pin is 2"),
        lambda: writer.set_profile("ann", {"units": "metric"}),
        lambda: writer.forget("ann", "pin"),
    ):
        change()
        seen.append(reader.revision("ann"))
    chat(writer, ["Will it rain?", "weather in Oslo"])
    writer.remember("bob", "my pin is 3")
    assert len(set(seen)) == 5 and reader.revision("ann") == writer.revision("ann") == seen[-1]


def test_forgetting_leaves_no_trace_in_any_file(reopen, home):
    memory = reopen()
    memory.remember("ann", "my safe word is quokka")
    memory.remember("ann", "the bins go out on Monday")
    chat(memory, ["My safe word is zebrafish", "Remember my safe word is quokka", "Is it cold?"])
    other = reopen()
    assert other.relevant("ann", "safe word")
    memory.forget("ann", "quokka")
    assert other.relevant("ann", "safe word") == []
    assert [turn.question for turn in other.session("ann", "s").turns] == ["Is it cold?"]
    assert other.relevant("ann", "bins") == ["the bins go out on Monday"]
    stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert b"quokka" not in stored and b"zebrafish" not in stored


def test_threads_lose_no_turn(reopen):
    memory = reopen(strategy="whole")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: memory.record("ann", "s", Turn(str(n), ""), {}), range(30)))
    assert len(reopen(strategy="whole").session("ann", "s").turns) == 30


def test_what_was_acknowledged_survives_a_kill(open_memory):
    program = (
        "from edge_agent.memory import Memory; from edge_agent.base.settings import Settings\n"
        "memory = Memory(Settings.load())\n"
        "for n in range(10**6): print(memory.remember('ann', f'note {n}').text, flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True) as writer:
        acknowledged = [writer.stdout.readline() for _ in range(20)]
        writer.kill()
        acknowledged += writer.stdout.readlines()
    assert {line.strip() for line in acknowledged} <= {entry.text for entry in open_memory().entries("ann")}


def test_a_damaged_file_is_set_aside_and_a_newer_one_refused(open_memory, home):
    open_memory().remember("ann", "my pin is 1")
    (file := home / "data/memory.db").write_bytes(b"junk" * 2000)
    memory = open_memory()
    assert memory.relevant("ann", "pin") == []
    assert "damaged" in notices.drain()[0]
    memory.remember("ann", "my pin is 2")
    assert file.stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 9")
    assert open_memory().profile("ann") == {} and "Upgrade" in notices.drain()[0]
    with pytest.raises(EdgeAgentError, match="Upgrade"):
        open_memory().remember("ann", "my pin is 3")


def test_the_command_lists_and_forgets(open_memory, settings, capsys):
    def listed(*options):
        capsys.readouterr()
        assert main(["memory", "list", "--json", *options]) == 0
        return json.loads(capsys.readouterr().out)

    memory, caches = open_memory(), Caches(settings)
    for user in ("owner", "bob"):
        memory.set_profile(user, {"home": "Leeds"})
        memory.remember(user, "my pin is 1234")
        memory.remember(user, "water the fern")
        chat(memory, ["Is it cold?", "And tomorrow?"], user)
    caches.step.set("k", "my pin is 1234")
    everything = {
        "profile": {"home": "Leeds"},
        "facts": ["my pin is 1234"],
        "notes": ["water the fern"],
        "sessions": [{"id": "s", "title": "Is it cold?", "turns": 2}],
    }
    assert listed() == everything
    assert main(["memory", "list"]) == 0 and "s: Is it cold? (2 turns)" in capsys.readouterr().out
    assert main(["memory", "forget"]) == 1
    main(["memory", "forget", "pin"])
    main(["memory", "forget", "--session", "s"])
    assert listed() == everything | {"facts": [], "sessions": []} and caches.step.get("k") is None
    main(["memory", "forget", "--all"])
    assert not any(listed().values()) and listed("--user", "bob") == everything
