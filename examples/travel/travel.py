"""A trip: weather, a train fare and a hotel under a price. Fares, hotels and visits are made-up sample data.

edge-agent ask --tools examples/travel/travel.py \
    "Check the weather in Hangzhou, the fare from Shanghai to Hangzhou, and a hotel there under 400"
"""

from edge_agent import Context, Failed, Pack, Rule, tool

CITIES = {"北京": "Beijing", "上海": "Shanghai", "杭州": "Hangzhou", "南京": "Nanjing"}
FARES = {
    frozenset({"Shanghai", "Hangzhou"}): 73,
    frozenset({"Shanghai", "Beijing"}): 553,
    frozenset({"Shanghai", "Nanjing"}): 140,
    frozenset({"Beijing", "Hangzhou"}): 623,
}
HOTELS = {
    "Hangzhou": {"Willow Inn": 320, "Lakeview Palace": 880},
    "Beijing": {"Hutong House": 450, "Capital Grand": 1200},
    "Nanjing": {"Plum Lodge": 260},
}
STATE = {"visit": "booked", "rooms": {}}


def said(context: Context, **wordings: str) -> str:
    return wordings[context.language]


def _city(name: str) -> str:
    return CITIES.get(name, name.title())


@tool(
    read_only=True,
    keywords=("ticket", "票价", "火车", "高铁", "车票"),
    say={
        "en": "The train from {origin} to {destination} costs ¥{fare}.",
        "zh": "从{origin}到{destination}的火车票是 {fare} 元。",
    },
)
def rail_fare(origin: str, destination: str, context: Context) -> dict | Failed:
    """Get the train fare between two cities."""
    if fare := FARES.get(frozenset({_city(origin), _city(destination)})):
        return {"fare": fare}
    en, zh = f"I know no train from {origin} to {destination}.", f"查不到从{origin}到{destination}的火车。"
    return Failed("NO_TRAIN", said(context, en=en, zh=zh))


@tool(
    read_only=True,
    keywords=("find", "stay", "酒店", "宾馆"),
    say={"en": "{hotel} in {city} has a room for ¥{price}.", "zh": "{city}的 {hotel} 每晚 {price} 元。"},
)
def cheapest_hotel(city: str, context: Context, max_price: int | None = None) -> dict | Failed:
    """Find a hotel in a city, under a price if one is given."""
    offers = [(price, hotel) for hotel, price in HOTELS.get(_city(city), {}).items()]
    if not offers or (max_price is not None and min(offers)[0] > max_price):
        en, zh = f"No hotel in {city} fits. Try a higher price.", f"{city}没有合适的酒店，可以提高预算再试。"
        return Failed("NO_HOTEL", said(context, en=en, zh=zh))
    return {"hotel": min(offers)[1], "price": min(offers)[0]}


def hotel_exists(hotel: str, context: Context) -> str | None:
    is_known = any(hotel.title() in hotels for hotels in HOTELS.values())
    return None if is_known else said(context, en=f"I know no hotel {hotel}.", zh=f"查不到酒店 {hotel}。")


def booking_in_words(hotel: str, context: Context) -> str:
    return said(context, en=f"book a room at {hotel}", zh=f"预订 {hotel} 的房间")


@tool(
    checks=[hotel_exists],
    confirm=booking_in_words,
    keywords=("book", "reserve", "预订", "订"),
    say={"en": "I booked a room at {hotel}.", "zh": "已预订 {hotel} 的房间。"},
)
def hold_room(hotel: str) -> None:
    """Book a room at a named hotel."""
    STATE["rooms"][hotel.title()] = STATE["rooms"].get(hotel.title(), 0) + 1


@tool(
    keywords=("trip", "取消行程", "取消", "行程", "参观"),
    say={"en": "Your visit is cancelled.", "zh": "行程已取消。"},
)
def cancel_visit() -> None:
    """Cancel the planned visit."""
    STATE["visit"] = "cancelled"


PACK = Pack(
    "travel",
    [rail_fare, cheapest_hotel, hold_room, cancel_visit],
    [
        Rule(
            "rail_fare",
            [
                "* (fare|train|ticket) from {origin} to {destination} [cost|is]",
                "[查一下|查查|查][从]{origin}到{destination}的(火车|高铁|车票|票价)*",
            ],
        ),
        Rule(
            "cheapest_hotel",
            [
                "* hotel [in {city}] (under|below|for under|for less than) {max_price}",
                "* hotel in {city}",
                "[找一家|找个|找][{city}]{max_price}[元|块](以下|以内)的(酒店|宾馆)",
            ],
        ),
        Rule("hold_room", ["(book|reserve) [a room at] [the] {hotel}", "(预订|订)[下来|下|一间]"]),
        Rule("cancel_visit", ["cancel (my|the) (visit|trip)", "取消*(行程|参观)"]),
    ],
)
