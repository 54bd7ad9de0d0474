"""An owner's pack. Each change leaves a line in changes.log, beside this file."""

from dataclasses import dataclass
from pathlib import Path

from edge_agent import Context, Pack, Rule, tool


@dataclass
class Garden:
    barrel_litres: int = 200


@tool(read_only=True, say="Bed {bed} is at {result}% moisture.")
def soil_moisture(bed: int) -> int:
    """Read the soil moisture of a garden bed, in percent."""
    return 20 + bed


@tool(read_only=True, say="The barrel holds {result} litres.")
def barrel_size(context: Context) -> int:
    """Say how many litres the rain barrel holds."""
    return context.settings.table("garden", Garden).barrel_litres


@tool(say="Bed {bed} is being watered.")
def water_bed(bed: int) -> None:
    """Water a garden bed."""
    _log(f"water {bed}")


@tool(say="The vent is open.")
def open_vent() -> None:
    """Open the greenhouse vent."""
    _log("vent")


def _log(change: str) -> None:
    with Path(__file__).with_name("changes.log").open("a") as log:
        print(change, file=log)


RULES = [Rule("water_bed", ["water [the] bed [{bed}]"]), Rule("open_vent", ["open the vent"])]
PACK = Pack("garden", [soil_moisture, barrel_size, water_bed, open_vent], RULES, settings=Garden)
