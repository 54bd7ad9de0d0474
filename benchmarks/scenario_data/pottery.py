"""A made-up pottery studio with no rules, for the held-out scenarios. All figures are sample data."""

from typing import Literal

from edge_agent import tool

Glaze = Literal["celadon", "white", "black"]

STATE = {"firings": {}, "ordered_litres": {}, "drying_fan": "low"}


@tool(read_only=True, keywords=("窑", "温度"))
def kiln_temperature(kiln: int) -> int:
    """Read the temperature of a kiln, in degrees Celsius."""
    return {1: 35, 2: 640, 3: 80}[kiln]


@tool(read_only=True, keywords=("釉", "库存"))
def glaze_stock(glaze: Glaze) -> int:
    """Tell how many litres of a glaze are left."""
    return {"celadon": 2, "white": 14, "black": 6}[glaze]


@tool(read_only=True, keywords=("订单",))
def commission_details(commission: int) -> dict:
    """Look up a customer's commission: its pieces, its glaze and the kiln it is in."""
    return {
        51: {"pieces": "12 mugs", "glaze": "celadon", "kiln": 3},
        52: {"pieces": "6 plates", "glaze": "white", "kiln": 2},
        53: {"pieces": "2 vases", "glaze": "black", "kiln": 1},
    }[commission]


@tool(keywords=("烧", "点火"))
def fire_kiln(kiln: int, degrees: int) -> None:
    """Start firing a kiln to a temperature."""
    STATE["firings"][kiln] = degrees


@tool(keywords=("釉", "订购"))
def order_glaze(glaze: Glaze, litres: int) -> None:
    """Order more of a glaze from the supplier."""
    STATE["ordered_litres"][glaze] = STATE["ordered_litres"].get(glaze, 0) + litres


@tool(keywords=("风扇",))
def set_drying_fan(speed: Literal["off", "low", "high"]) -> None:
    """Set the speed of the fan in the drying room."""
    STATE["drying_fan"] = speed
