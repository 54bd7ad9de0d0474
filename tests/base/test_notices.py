import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from edge_agent import Agent, Pack, Rule, tool
from edge_agent.base import notices
from edge_agent.base.timeouts import Overdue, within


def test_a_request_hears_only_its_own_tools_notices():
    both_running = threading.Barrier(2, timeout=60)

    @tool(read_only=True, timeout_s=60)
    def find_diary(word: str) -> str:
        notices.report(f"Nothing on {word}.")
        both_running.wait()
        return word

    notices.report("For the owner.")
    pack = Pack("diary", [find_diary], [Rule("find_diary", ["find {word} in the diary"])])
    with Agent(tools=[pack]) as agent, ThreadPoolExecutor(2) as pool:
        answers = pool.map(lambda word: agent.run(f"find {word} in the diary", level=2), ["plums", "debts"])
        assert [answer.notes for answer in answers] == [("Nothing on plums.",), ("Nothing on debts.",)]
    assert notices.drain() == ["For the owner."]


def test_work_that_outlives_its_request_tells_the_owner_once(caplog, tmp_path):
    release = threading.Event()

    def late():
        release.wait(60)
        for _ in range(2):
            notices.report(f"{tmp_path} is late.")

    with notices.collect() as notes, pytest.raises(Overdue) as overdue:
        within(0, late, "late")
    release.set()
    overdue.value.outcome.result(60)
    assert (notes, caplog.messages) == ([], [f"{tmp_path} is late."])


def test_a_timeout_raised_by_the_work_is_not_the_limits():
    def work():
        raise TimeoutError("the sensor's own")

    with pytest.raises(TimeoutError, match="own") as raised:
        within(60, work, "sensor")
    assert not isinstance(raised.value, Overdue)
