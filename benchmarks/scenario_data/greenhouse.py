"""A made-up greenhouse with no rules, so that only the model can make its changes."""

from typing import Literal

from edge_agent import tool

STATE = {
    "irrigated_min": {},
    "pump": False,
    "heater_c": 12,
    "on": {"fan": True, "lamp": False, "fogger": False},
}


@tool(read_only=True, keywords=("湿度",))
def bed_moisture(bed: int) -> int:
    """Read the moisture of a bed, in percent."""
    return {1: 22, 2: 58, 3: 35, 4: 14}[bed]


@tool(read_only=True, keywords=("棚", "温度"))
def greenhouse_climate() -> dict:
    """Read the temperature and humidity inside the greenhouse."""
    return {"temperature_c": 31, "humidity_pct": 48}


@tool(read_only=True, keywords=("水箱", "水位"))
def cistern_level() -> int:
    """Read how full the cistern is, in percent."""
    return 18


@tool(read_only=True, keywords=("水泵",))
def pump_running() -> bool:
    """Tell whether the pump is running."""
    return STATE["pump"]


@tool(keywords=("water", "浇"))
def irrigate_bed(bed: int, minutes: int = 5) -> None:
    """Water a bed for some minutes."""
    STATE["irrigated_min"][bed] = STATE["irrigated_min"].get(bed, 0) + minutes


@tool(keywords=("启动", "水泵"))
def start_pump() -> None:
    """Start the pump that fills the cistern."""
    STATE["pump"] = True


@tool(keywords=("加热",))
def set_heater(degrees: int) -> None:
    """Set the heater to a temperature."""
    STATE["heater_c"] = degrees


@tool(keywords=("turn", "风扇", "灯", "喷雾"))
def switch_appliance(appliance: Literal["fan", "lamp", "fogger"], state: Literal["on", "off"]) -> None:
    """Turn the fan, lamp or fogger on or off."""
    STATE["on"][appliance] = state == "on"
