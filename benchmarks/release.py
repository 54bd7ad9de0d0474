"""The model's speed beside release 2524eda's, through the command line of each, turn and turn about."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import load

RELEASE = "2524eda"
ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "build" / f"release-{RELEASE}"
PACK = Path(__file__).with_name("scenario_data") / "cabin.py"
ORDERS = tuple(
    wording.format(n)
    for n in range(11, 16)
    for wording in (
        "Set the thermostat to {} degrees",
        "Run the water pump for {} minutes",
        "Please set the lamp brightness to {} percent",
        "Could you heat the sauna to {} degrees?",
        "Open the shutters to {} percent",
        "Run the generator for {} minutes please",
    )
)
_WARM_UPS, _ROUNDS = 3, 3


def unpack() -> dict[str, str]:
    """The variables that run the release, with a model of its own."""
    if not FOLDER.exists():
        FOLDER.mkdir(parents=True)
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", FOLDER], input=archive, check=True)
    variables = {"PYTHONPATH": str(FOLDER), "EDGE_AGENT_MODELS": str(FOLDER / "models")}
    _run(variables, "model", "pull")
    return variables


def means_s(texts: Sequence[str], *flags: str) -> tuple[float, float]:
    """Seconds for an uncached request at level 0, here and in the release."""
    rounds = [(_mean_s({}, texts, flags), _mean_s(unpack(), texts, flags)) for _ in range(_ROUNDS)]
    ours, theirs = zip(*rounds, strict=True)
    return statistics.median(ours), statistics.median(theirs)


def _mean_s(variables: dict[str, str], texts: Sequence[str], flags: Sequence[str]) -> float:
    rows = (json.dumps({"text": text, "now": load.NOW.isoformat()}) for text in (*texts[:_WARM_UPS], *texts))
    output = _run(
        variables, "ask", "--batch", "-", "--level", "0", "--no-cache", *flags, stdin="\n".join(rows)
    )
    answers = [json.loads(line) for line in output.splitlines()][_WARM_UPS:]
    if sum(answer["by"] == "model" for answer in answers) < 0.8 * len(answers):
        sys.exit("The model does not answer. Run `make run` first.")
    return statistics.mean(answer["elapsed_ms"] for answer in answers) / 1000


def _run(variables: dict[str, str], *words: str, stdin: str = "") -> str:
    command = [sys.executable, "-P", "-m", "edge_agent", *words]
    return subprocess.check_output(command, input=stdin, text=True, env=os.environ | variables)
