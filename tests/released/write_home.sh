#!/bin/sh
# How home/data, home/cache and files/bundle.json were made: run in this folder, with PYTHONPATH naming a
# checkout of release 2524eda. The forecasts are made up. The other files are model-written, or the release's own.
set -e
export EDGE_AGENT_HOME="$PWD/home" EDGE_AGENT_OFFLINE=1 PYTHONDONTWRITEBYTECODE=1
agent() { python -m edge_agent "$@"; }
ask() { agent ask --now 2026-07-26T09:00+02:00 "$@"; }
rm -rf home/data home/cache

PYTHONPATH="$PYTHONPATH:$PYTHONPATH/tests" python - <<'END'
from pathlib import Path
from support import aarhus_forecast
from edge_agent import board
from edge_agent.settings import Settings
aarhus_forecast(Path("aarhus.json"))
board.record_speed(Settings.load(), 4.0, "bench")
END
agent weather import aarhus.json --place Aarhus --fetched-at 2026-07-26T08:00+02:00
rm aarhus.json
agent weather add Aarhus --name "the allotment"
agent weather export files/bundle.json
agent level 2
sed -i 's/"boot_id": "[^"]*"/"boot_id": "an earlier boot"/' home/data/level.json

ask "Remember that my locker code is 4411"
ask "Remember that I am allergic to nuts"
ask --user guest "Use Fahrenheit"
ask --session weather "Will it rain at the allotment tomorrow?"
ask --session confirming "Water bed 2"
ask --session asking "Water the bed"
