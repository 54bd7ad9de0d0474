from types import SimpleNamespace
from typing import Literal

import pytest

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
