import json
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from edge_agent.cli import main

NOW = "2026-07-26T09:00+02:00"


class Owner:
    """Drives the command line in this process, at level 2, with home in Aarhus."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys
        self.notes = ""

    def command(self, *words, status=0):
        assert main([*map(str, words)]) == status
        out, self.notes = self._capsys.readouterr()
        return out

    def ask(self, text, now=NOW, *options, confirmed=True):
        words = ["ask", text, "--json", "--level", "2", "--now", now, *options, *["--yes"] * confirmed]
        return json.loads(self.command(*words))

    def set(self, text, now=NOW, *options):
        """When the one job that `text` sets comes next, to the minute."""
        answer = self.ask(text, now, *options)
        assert answer["status"] == "answered" and len(answer["scheduled"]) == 1, answer["text"]
        return _to_the_minute(answer["scheduled"][0]["next"])

    def run(self, now, *options):
        """The changes and the messages that one `schedule run` adds."""
        changes, messages = len(self.changes()), len(self.inbox())
        self.command("schedule", "run", "--now", now, *options)
        notes = self.notes
        added = self.changes()[changes:], self.inbox()[messages:]
        self.notes = notes
        return added

    def jobs(self, *options):
        return json.loads(self.command("schedule", "list", "--json", *options))["scheduled"]

    def upcoming(self):
        return [_to_the_minute(job["next"]) for job in self.jobs()]

    def inbox(self, *options):
        return [
            message["text"] for message in json.loads(self.command("inbox", "--json", *options))["messages"]
        ]

    def changes(self):
        return (self.folder / "changes.log").read_text().splitlines()

    def tank(self, level):
        (self.folder / "tank").write_text(str(level))

    def forecast(self, start, days=3, cold=(), low_c=-2, wet=(), rain_mm=3):
        """A mild, dry forecast from `start`, but for the hours after it that are in `cold` and `wet`."""
        first, hours = datetime.fromisoformat(start).astimezone(UTC), range(24 * days + 1)
        hourly = {
            "time": [f"{first + timedelta(hours=hour):%Y-%m-%dT%H:%M}" for hour in hours],
            "temperature_2m": [low_c if hour in cold else 9 for hour in hours],
            "precipitation": [rain_mm if hour in wet else 0 for hour in hours],
            "precipitation_probability": [95 if hour in wet else 0 for hour in hours],
        }
        units = {"temperature_2m": "°C", "precipitation": "mm", "precipitation_probability": "%"}
        reply = {"latitude": 56.16, "longitude": 10.21, "utc_offset_seconds": 0, "hourly_units": units}
        (file := self.folder / "forecast.json").write_text(json.dumps(reply | {"hourly": hourly}))
        self._fetches = getattr(self, "_fetches", 0) + 1
        fetched_at = first + timedelta(minutes=self._fetches)
        self.command("weather", "import", file, "--place", "Aarhus", "--fetched-at", fetched_at.isoformat())


def _to_the_minute(iso):
    return iso[:16] + iso[19:]


@pytest.fixture
def owner(home, capsys):
    home.mkdir()
    shutil.copy(Path(__file__).with_name("smallholding.py"), home)
    (home / "changes.log").touch()
    (home / "settings.toml").write_text('home = "Aarhus"\ndeadline_s = 120\npacks = ["smallholding.py"]\n')
    return Owner(home, capsys)
