from datetime import date
from functools import wraps
from types import SimpleNamespace
from typing import Literal

import pytest
from labelled import Labelled, unlabelled
from support import NOW

from edge_agent import Agent, Pack, Rule, tool


@pytest.fixture
def garden():
    """A pack whose readings change with its changes, and the log of those."""
    log, moisture, running = [], {1: 20, 2: 55, 3: 25}, []

    @tool(read_only=True, keywords=("湿度",))
    def bed_moisture(bed: int) -> int:
        """Read the moisture of a bed, in percent."""
        return moisture[bed]

    @tool(read_only=True, keywords=("水泵",))
    def pump_running() -> bool:
        """Tell whether the pump is running."""
        return bool(running)

    @tool(keywords=("浇",))
    def water_bed(bed: int, minutes: int = 5) -> None:
        """Water a bed."""
        moisture[bed] += 40
        log.append(f"water {bed}" + f" for {minutes}" * (minutes != 5))

    @tool(keywords=("启动",))
    def start_pump() -> None:
        """Start the pump."""
        running.append(True)
        log.append("pump")

    @tool(keywords=("turn",))
    def switch(device: Literal["fan", "lamp"], state: Literal["on", "off"]) -> None:
        """Turn the fan or the lamp on or off."""
        log.append(f"{device} {state}")

    rules = [
        Rule("water_bed", ["water [bed|the bed] [{bed}] [for {minutes} minutes]", "给{bed}浇水"]),
        Rule("start_pump", ["start (it|the pump)", "启动水泵"]),
        *(Rule("switch", [f"turn {s} the {{device}}"], {"state": s}) for s in ("on", "off")),
    ]
    return SimpleNamespace(
        pack=Pack("garden", [bed_moisture, pump_running, water_bed, start_pump, switch], rules), log=log
    )


@pytest.fixture
def agent_with(home):
    """Makes agents with a deadline that a busy machine cannot miss, and closes them."""
    agents = []

    def make(*tools, model=None, settings=""):
        home.mkdir(exist_ok=True)
        if settings or not (home / "settings.toml").exists():
            (home / "settings.toml").write_text(f"deadline_s = 120\n{settings}")
        agents.append(Agent(tools=tools, model=model))
        return agents[-1]

    yield make
    for agent in agents:
        agent.close()


@pytest.fixture
def farm():
    """Tools with no rules, and the calls that changed something."""
    made = []

    def change(function):
        @wraps(function)
        def logging(**args):
            made.append(" ".join([function.__name__, *(f"{name}={args[name]}" for name in sorted(args))]))

        return tool(logging)

    @change
    def set_pump(on: bool):
        """Switch the well pump on or off."""

    @change
    def set_heater(room: Literal["dairy", "office"], celsius: float):
        """Set the temperature that a room's heater keeps."""

    @change
    def set_lamp(percent: int):
        """Set the brightness of the yard lamp."""

    @change
    def water_bed(bed: int, minutes: int = 5):
        """Water a bed."""

    @change
    def lock_gate(gate: Literal["north", "south", "lane"]):
        """Lock a gate."""

    @change
    def book_vet(day: date, hour: int, minute: int = 0):
        """Book the vet."""

    @change
    def add_feed(kilograms: float):
        """Add feed to the hopper."""

    @change
    def text_hand(message: str):
        """Send the farmhand a text."""

    @change
    def log_eggs(eggs: int, day: date | None = None):
        """Log the eggs that were collected."""

    @tool(read_only=True)
    def room_climate(room: Literal["dairy", "office"]) -> dict:
        """Get a room's temperature, humidity and heater setting."""
        return {"temperature_c": 11.5, "humidity_pct": 71, "heater_setting_c": 14}

    @tool(read_only=True)
    def tank_level() -> int:
        """Read how full the tank is, in percent."""
        return 35

    @tool(read_only=True)
    def order_status(order_id: str) -> str:
        """Look up an order."""
        return "shipped"

    changes = [set_pump, set_heater, set_lamp, water_bed, lock_gate, book_vet, add_feed, text_hand, log_eggs]
    return SimpleNamespace(tools=[*changes, room_climate, tank_level, order_status], made=made)


@pytest.fixture
def tell(agent_with, farm):
    """Says each line in one session, to a reader that reads it as labelled, and returns the last answer."""

    def run(*lines, confirmed=True, extras=(), **options):
        agent = agent_with(*farm.tools, *extras, model=Labelled(*(line for line in lines if "[" in line)))
        texts = map(unlabelled, lines)
        return [agent.run(t, now=NOW, session="s", confirmed=confirmed, **options) for t in texts][-1]

    return run
