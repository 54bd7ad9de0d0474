"""Questions built to make a pattern backtrack, through the whole agent and every owner's pattern.

They run in child processes, because a regular expression holds the interpreter and cannot be interrupted.
The cap is on a process's CPU time, and far above what a linear pass needs.
"""

import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from edge_agent import Agent, Pack, Rule, tool
from edge_agent.language.text import MAX_QUESTION_CHARS
from edge_agent.tools.patterns import MAX_PATTERN_TEXT

CPU_CAP_S = 5
CHILDREN = 3
EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("**/*.py"))
RUNS = [
    *". ,?!-1a(%'一十点的了。，仓",
    *("1 ", "1.", "1,", "1:", "1/", "1+", "9^", "a-", ". ", "A-1 ", "-1 ", "<", "1 to "),
    *("please ", "and ", "if ", "not ", "then ", "no sorry ", "twenty ", "and a half ", "next ", "every "),
    *("in Oslo ", "tomorrow ", "at 6 ", "rain or ", "my name is ", "refund order A-1001, "),
    *("请", "如果", "不要", "然后", "明天", "三万五", "北京和", "每天", "下周二到", "还有多"),
]
FRAMES = [
    "Hello{} refund order A-1001",
    "Will it rain {} tomorrow?",
    "{}还有多少",
    "remind me {} x",
    "what is {}",
    "明天{}会下雨吗",
    "remember that {}!",
]


@tool(read_only=True)
def stock(place: str, item: str, count: int = 1) -> int:
    """How much of an item is left."""
    return count


GREEDY = Rule(
    "stock", ["*{place}*{item}还有多少", "* {place} * {item} * {count} * left", "[[*][*]]*{item}*x"]
)


def hostile_questions(seed):
    rng = random.Random(seed)
    for run in RUNS:
        for limit in (MAX_PATTERN_TEXT, MAX_QUESTION_CHARS):
            frame = rng.choice(FRAMES)
            yield frame.format(run * ((limit - len(frame)) // len(run)))
    for _ in range(10):
        yield "".join(rng.choices(RUNS, k=MAX_QUESTION_CHARS))[:MAX_QUESTION_CHARS]


def ask_share(share):
    with Agent(tools=[Pack("stock", [stock], [GREEDY]), *EXAMPLES]) as agent:
        agent.run("Will it rain tomorrow?", level=2)
        for number, text in list(enumerate(hostile_questions(1)))[share::CHILDREN]:
            print(ascii(text[:60]), len(text), flush=True)
            signal.setitimer(signal.ITIMER_PROF, CPU_CAP_S)  # Unhandled, the signal ends the process.
            answer = agent.run(text, level=2 + (number % 7 == 0), session=f"fuzz {share}")
            assert not [note for note in answer.notes if "report this" in note], answer.notes


def test_no_question_takes_long_or_breaks_a_rung(aarhus):
    commands = [[sys.executable, __file__, str(share)] for share in range(CHILDREN)]
    with ThreadPoolExecutor(CHILDREN) as pool:
        children = list(pool.map(partial(subprocess.run, capture_output=True, text=True), commands))
    for child in children:
        assert child.returncode == 0, (child.stdout.splitlines()[-1:], child.stderr[-2000:])
    assert sum(len(child.stdout.splitlines()) for child in children) > 2 * len(RUNS)


if __name__ == "__main__":
    ask_share(int(sys.argv[1]))
