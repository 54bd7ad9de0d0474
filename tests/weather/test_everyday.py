"""The shared set of everyday questions, with the right query supplied for each."""

import runpy
from datetime import datetime
from pathlib import Path

from weather.asking import Asker, arguments

from edge_agent.language.clause import Clause
from edge_agent.language.text import clean, language_of
from edge_agent.tools.tool import Context
from edge_agent.weather.importing import import_file
from edge_agent.weather.pack import PACK


def clauses():
    """By row number: the options, and where the other arguments stand."""
    lines = Path(__file__).with_name("everyday_queries.txt").read_text().splitlines()
    for number, *parts in (line.split() for line in lines if not line.startswith("#")):
        options, words = dict(part.split("=") for part in parts if "=" in part), {}
        for name, span in (part.split(":") for part in parts if ":" in part):
            words[name] = (*words.get(name, ()), tuple(map(int, span.split("-"))))
        yield int(number), options, words


def test_the_right_query_gets_the_right_answer(settings, shared):
    score = runpy.run_path(str(shared / "checks/score"))
    rows = score["read_rows"](shared / "checks/everyday.jsonl")
    askers = {home: Asker(settings.paths, home=home) for _, home, _ in score["FORECASTS"]}
    for name, home, fetched in score["FORECASTS"]:
        station = askers[home].station
        import_file(
            station,
            score["RECORDINGS"] / name,
            station.home(),
            int(datetime.fromisoformat(fetched).timestamp()),
        )
    (tool,), states, faults = PACK.tools, {}, {}
    for number, options, words in clauses():
        row = rows[number - 1]
        text, now = clean(row["text"]), datetime.fromisoformat(row["now"])
        state = states.get(row.get("session", number), {})
        context = Context(text, language_of(text), now, askers[row["home"]].settings, state=state)
        follows = bool(options.pop("follows", None))
        args = arguments(context, Clause("call", 0, len(text), "weather", options, words, follows=follows))
        result = tool.invoke(tool.validate(args), context)
        states[row.get("session", number)] = result.state
        answer = vars(result) | {"language": context.language, "weather": result.report["weather"]}
        if not row.get("setup"):
            faults[number] = list(score["faults_of"](answer, row["expect"]))
    wrong = {number: found for number, found in faults.items() if found}
    assert len(faults) == sum(not row.get("setup") for row in rows)
    assert len(wrong) <= 0.05 * len(faults), wrong
