from fleet_servers import eventually

from edge_agent.base import notices
from edge_agent.memory import Turn


def test_an_outage_loses_no_write_and_no_answer(postgres, open_memory):
    a, b = (open_memory(name, url=postgres.url) for name in "ab")
    b.remember("ann", "my gate code is 77")
    b.remember("ann", "my pin is 1")
    assert a.relevant("ann", "pin") == ["my pin is 1"]
    postgres.kill()
    assert a.relevant("ann", "gate code") == ["my gate code is 77"]
    assert "own storage" in notices.drain()[0]
    a.remember("ann", "my pin is 2")
    a.forget("ann", "gate")
    a.set_profile("bob", {"home": "Oslo"})
    a.record("ann", "s", Turn("on a?", ""), {})
    b.record("ann", "s", Turn("on b?", ""), {})
    a.close()
    postgres.start()
    open_memory("a", url=postgres.url).sync()
    eventually(lambda: b.profile("bob") == {"home": "Oslo"})
    assert (b.relevant("ann", "pin"), b.relevant("ann", "gate code")) == (["my pin is 2"], [])
    assert {turn.question for turn in b.session("ann", "s").turns} == {"on a?", "on b?"}
    assert not postgres.sql("SELECT 1 FROM edge_agent_entries AS e WHERE e::text LIKE '%gate%'")


def test_a_box_brings_its_memory_when_it_joins_and_refills_an_empty_server(postgres, open_memory):
    open_memory("a").remember("ann", "my pin is 1")
    for newcomer in "bc":
        open_memory("a", url=postgres.url).sync("ann")
        assert open_memory(newcomer, url=postgres.url).relevant("ann", "pin") == ["my pin is 1"]
        postgres.wipe()


def test_a_newer_server_format_is_refused(postgres, open_memory):
    open_memory("a", url=postgres.url).sync()
    postgres.sql("UPDATE edge_agent_format SET version = 2")
    memory = open_memory("a", url=postgres.url)
    memory.remember("ann", "my pin is 1")
    assert "newer format 2" in notices.drain()[0]
    assert memory.relevant("ann", "pin") and not postgres.sql("SELECT 1 FROM edge_agent_entries")


def test_a_wrong_url_is_reported_without_its_password(postgres, open_memory):
    open_memory(url="postgres:/me:hunter2@nowhere").remember("ann", "my pin is 1")
    (notice,) = notices.drain()
    assert "memory.url" in notice and "hunter2" not in notice
