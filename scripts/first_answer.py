"""The question at the end of `make run`, answered from a labelled sample if there is no forecast."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from steps import StepFailed

SAMPLE_CITY = "London"
_NOTHING_STORED = ("offline", "provider_error", "never_fetched", "clock")
_ANSWERED_BY = {"model": "the model", "rules": "rules", "faq": "the FAQ"}


def answer_first_question(program: Path, question: str) -> None:
    home = _run(program, "config", "get", "home").strip()
    home = "" if home == "null" else home
    question = question.strip() or f"Do I need an umbrella{'' if home else f' in {SAMPLE_CITY}'} tomorrow?"
    print(f"\n> {question}", flush=True)
    answer = _ask(program, question)
    _show(answer)
    places = [entry["place"] for entry in answer.get("weather", []) if entry["place"]]
    observed = json.dumps([step["observation"] for step in answer["steps"]])
    if answer["status"] == "no_data" and any(f'"no_data": "{gap}"' in observed for gap in _NOTHING_STORED):
        _answer_from_sample(program, question, home, places)


def _answer_from_sample(program: Path, question: str, home: str, places: list[dict[str, Any]]) -> None:
    with tempfile.TemporaryDirectory(prefix="edge-agent-sample-") as scratch:
        sandbox = {"EDGE_AGENT_HOME": scratch, "EDGE_AGENT_OFFLINE": "1"}
        # A new home has not measured the board yet, and a slow one needs time to load the model.
        Path(scratch, "settings.toml").write_text("deadline_s = 60\n")
        if home:
            _run(program, "config", "set", "--", "home", home, **sandbox)
        for place in places:
            _run(program, "weather", "sample", f"--place={place['lat']}, {place['lon']}", **sandbox)
        answer = _ask(program, question, **sandbox)
    if answer["status"] == "answered":
        print("\nNo forecast is stored, and no weather service could be reached. Here is the same question")
        print("on a made-up SAMPLE forecast, in a scratch home that is thrown away:")
        print(f"\n> {question}")
        _show(answer)


def _ask(program: Path, question: str, **variables: str) -> dict[str, Any]:
    answer: dict[str, Any] = json.loads(_run(program, "ask", "--json", "--", question, **variables))
    return answer


def _show(answer: dict[str, Any]) -> None:
    print(answer["text"])
    print(f"  (level {answer['level']}, by {_ANSWERED_BY[answer['by']]}{', cached' * answer['cached']})")
    for note in answer.get("notes", []):
        print(f"  note: {note}", flush=True)


def _run(program: Path, *arguments: str, **variables: str) -> str:
    environment = {**os.environ, "PYTHONUTF8": "1", **variables}
    done = subprocess.run([program, *arguments], stdout=subprocess.PIPE, encoding="utf-8", env=environment)
    if done.returncode:
        raise StepFailed(f"`edge-agent {arguments[0]}` failed. Mend what it reported, and try again.")
    return done.stdout
