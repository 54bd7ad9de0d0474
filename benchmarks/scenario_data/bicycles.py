"""A made-up bicycle rental with no rules, for the held-out scenarios. All figures are sample data."""

from typing import Literal

from edge_agent import tool

STATE = {"hired_hours": {}, "in_workshop": {}, "late_fees": {}}


@tool(read_only=True, keywords=("空闲", "找车"))
def find_free_bike(kind: Literal["city", "mountain", "tandem"]) -> dict:
    """Find a bike of some kind that is free to rent."""
    bike = {"city": 11, "mountain": 24, "tandem": None}[kind]
    return {"available": bike is not None, "bike": bike}


@tool(read_only=True, keywords=("胎压", "刹车", "车况"))
def inspect_bike(bike: int) -> dict:
    """Read a bike's tyre pressure and whether its brakes are worn."""
    tyre_psi, brakes = {11: (62, "good"), 15: (28, "good"), 17: (55, "worn"), 24: (45, "good")}[bike]
    return {"tyre_psi": tyre_psi, "brakes": brakes}


@tool(read_only=True, keywords=("租单", "超时"))
def look_up_rental(rental: int) -> dict:
    """Look up a rental: which bike it was for and how many minutes late it came back."""
    bike, minutes_late = {301: (15, 50), 302: (11, 0), 303: (17, 10)}[rental]
    return {"bike": bike, "minutes_late": minutes_late}


@tool(keywords=("出租", "租出"))
def rent_out_bike(bike: int, hours: int) -> None:
    """Rent a bike out for some hours."""
    STATE["hired_hours"][bike] = STATE["hired_hours"].get(bike, 0) + hours


@tool(keywords=("送修", "维修"))
def send_to_workshop(bike: int) -> None:
    """Send a bike to the workshop for repair."""
    STATE["in_workshop"][bike] = True


@tool(keywords=("超时费", "收费"))
def charge_late_fee(rental: int, amount: int) -> None:
    """Charge a late fee on a rental."""
    STATE["late_fees"][rental] = STATE["late_fees"].get(rental, 0) + amount
