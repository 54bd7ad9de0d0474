"""An owner's pack. It logs each change to a file beside it, and reads the tank's level from another."""

import os
import signal
import time
from pathlib import Path

from edge_agent import tool
from edge_agent.tools.pack import Rule

HERE = Path(__file__).parent


def _log(change):
    """Files named `die-before` and `die-after` kill the process once, and `slow` stretches the change."""
    for stage in ("before", "after"):
        if (order := HERE / f"die-{stage}").exists():
            order.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        if stage == "before":
            with (HERE / "changes.log").open("a") as log:
                log.write(f"{change}\n")
    time.sleep(0.05 * (HERE / "slow").exists())


@tool
def pump(on: bool) -> None:
    """Turn the pump on or off."""
    _log("pump on" if on else "pump off")


@tool
def close_coop() -> None:
    """Close the door of the chicken coop."""
    if (HERE / "jammed").exists():
        raise OSError("the door is jammed")
    _log("coop")


@tool
def water(bed: int) -> None:
    """Water a garden bed."""
    _log(f"bed {bed}")


@tool(read_only=True, keywords=["水箱"])
def tank_level() -> int:
    """Read the level of the water tank, in percent."""
    return int((HERE / "tank").read_text())


ON = Rule("pump", ["(run|turn on) the pump", "打开水泵"], {"on": True})
OFF = Rule("pump", ["turn off the pump"], {"on": False})
COOP = Rule("close_coop", ["close the coop", "关鸡舍"])
WATER = Rule("water", ["water bed {bed}", "给{bed}号菜畦浇水"])
