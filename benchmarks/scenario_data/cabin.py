"""Twelve tools of a cabin, for timing an order."""

from typing import Literal

from edge_agent import tool


@tool
def set_thermostat(celsius: float) -> None:
    """Set the cabin's thermostat."""


@tool
def run_water_pump(minutes: int) -> None:
    """Run the water pump for some minutes."""


@tool
def set_lamp_brightness(percent: int) -> None:
    """Set the brightness of the lamp."""


@tool
def heat_sauna(celsius: int) -> None:
    """Heat the sauna to a temperature."""


@tool
def open_shutters(percent: int) -> None:
    """Open the window shutters to a percentage."""


@tool
def run_generator(minutes: int) -> None:
    """Run the diesel generator for some minutes."""


@tool
def lock_door(door: Literal["front", "back"]) -> None:
    """Lock a door."""


@tool
def switch_porch_light(on: bool) -> None:
    """Turn the porch light on or off."""


@tool
def leave_note(text: str) -> None:
    """Leave a note for the next guests."""


@tool(read_only=True)
def battery_charge() -> int:
    """Read the battery's charge, in percent."""
    return 81


@tool(read_only=True)
def tank_level() -> int:
    """Read how much water is in the tank, in litres."""
    return 340


@tool(read_only=True)
def firewood_left() -> int:
    """Count the sacks of firewood in the shed."""
    return 12
