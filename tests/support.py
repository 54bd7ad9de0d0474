"""What several test folders share."""

import json
import os
import subprocess
import sys
from datetime import datetime, timedelta

from edge_agent.llm.model import ModelUnavailable

NOW = "2026-07-26T09:00+02:00"


class Scripted:
    """A model that says what it is told to, and then dies."""

    identity = "scripted"
    reads = False

    def __init__(self, *turns):
        self.turns = list(turns)
        self.prompts = []

    def complete(self, prompt, deadline):
        self.prompts.append(prompt)
        if not self.turns:
            raise ModelUnavailable("The script ran out.")
        return self.turns.pop(0)

    def close(self):
        pass


def action(name, **args):
    return f"<ACTION>{name}{json.dumps(args)}</ACTION>"


DONE = "<ANSWER></ANSWER>"


def cli(*words, stdin=None, **environment):
    command = [sys.executable, "-m", "edge_agent", *map(str, words)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, env=os.environ | environment)


def aarhus_forecast(path, tomorrow_chance=88):
    """An Open-Meteo reply for 26 to 29 July 2026: dry but for the 27th, and 2 degrees warmer each day."""
    start = datetime.fromisoformat("2026-07-26T00:00")
    hours = [start + timedelta(hours=n) for n in range(97)]
    wet = [hour.day == 27 and 10 <= hour.hour <= 15 for hour in hours]
    hourly = {
        "time": [hour.isoformat(timespec="minutes") for hour in hours],
        "temperature_2m": [12 + 2 * (hour.day - 26) + (7 if hour.hour == 15 else 0) for hour in hours],
        "precipitation": [1.5 if is_wet else 0 for is_wet in wet],
        "precipitation_probability": [tomorrow_chance if is_wet else 3 for is_wet in wet],
    }
    units = {
        "time": "iso8601",
        "temperature_2m": "°C",
        "precipitation": "mm",
        "precipitation_probability": "%",
    }
    place = {
        "latitude": 56.16,
        "longitude": 10.21,
        "utc_offset_seconds": 7200,
        "timezone": "Europe/Copenhagen",
    }
    path.write_text(json.dumps(place | {"hourly_units": units, "hourly": hourly}))
    return path
