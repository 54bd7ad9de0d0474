"""A shop counter: orders, shipping, refunds and policy search. Every order and policy is made-up sample data.

edge-agent chat --tools examples/shop/shop.py
"""

from edge_agent import Context, Failed, Pack, Result, Rule, tool

REFUND_DAYS = 30
ORDERS = {
    "A-1001": {"item": "kettle", "total": 59, "status": "delivered", "age_days": 6, "parcel": "PK7701"},
    "A-1002": {"item": "desk lamp", "total": 120, "status": "shipped", "age_days": 2, "parcel": "PK7702"},
    "A-1003": {"item": "blanket", "total": 35, "status": "processing", "age_days": 0, "parcel": None},
    "A-1004": {"item": "headphones", "total": 240, "status": "delivered", "age_days": 45, "parcel": "PK7704"},
    "A-1005": {"item": "teapot", "total": 28, "status": "delivered", "age_days": 12, "parcel": "PK7705"},
}
PARCELS = {
    "PK7701": {"depot": "front desk", "signed": True},
    "PK7702": {"depot": "Leeds depot", "signed": False},
    "PK7704": {"depot": "front door", "signed": True},
    "PK7705": {"depot": "parcel locker", "signed": False},
}
POLICIES = [
    ("returns policy", "Returns are accepted within 30 days of delivery.", "退货须在送达后 30 天内申请。"),
    ("shipping policy", "Shipping is free for orders over $50.", "订单满 50 元免运费。"),
    ("warranty policy", "The warranty on electrical goods lasts 2 years.", "电器保修 2 年。"),
    ("counter leaflet", "Returns are accepted within 14 days of delivery.", "退货须在送达后 14 天内申请。"),
]
SUBJECTS = ("return", "shipping", "warranty", "退货", "运费", "保修")
CHINESE = {
    "kettle": "水壶",
    "desk lamp": "台灯",
    "blanket": "毯子",
    "headphones": "耳机",
    "teapot": "茶壶",
    "delivered": "已送达",
    "shipped": "已发货",
    "processing": "处理中",
    "cancelled": "已取消",
    "front desk": "前台",
    "Leeds depot": "利兹中转站",
    "front door": "门口",
    "parcel locker": "快递柜",
    "returns policy": "退货政策",
    "shipping policy": "配送政策",
    "warranty policy": "保修政策",
    "counter leaflet": "柜台宣传单",
}
STATE = {"refunded": {}, "cancelled": {}}


def said(context: Context, **wordings: str) -> str:
    return wordings[context.language]


def order_exists(order_id: str, context: Context) -> str | None:
    en, zh = f"There is no order {order_id}. Check the number.", f"没有订单 {order_id}，请核对单号。"
    return None if order_id.upper() in ORDERS else said(context, en=en, zh=zh)


@tool(
    read_only=True,
    checks=[order_exists],
    keywords=("total", "shipped", "delivered", "processing", "订单", "发货", "金额"),
)
def look_up_order(order_id: str, context: Context) -> Result:
    """Look up the item, total and status of an order."""
    order = ORDERS[order_id.upper()]
    status = "cancelled" if order_id.upper() in STATE["cancelled"] else order["status"]
    en = f"Order {order_id} ({order['item']}, ${order['total']}) is {status}."
    zh = f"订单 {order_id}（{CHINESE[order['item']]}，{order['total']} 元）{CHINESE[status]}。"
    return Result(order | {"status": status}, said(context, en=en, zh=zh))


@tool(read_only=True, keywords=("track", "包裹", "快递"))
def locate_parcel(parcel: str, context: Context) -> Result | Failed:
    """Find where a parcel is, by its tracking code."""
    if not (found := PARCELS.get(parcel.upper())):
        return Failed(
            "NO_PARCEL", said(context, en=f"There is no parcel {parcel}.", zh=f"没有包裹 {parcel}。")
        )
    depot = said(context, en=found["depot"], zh=CHINESE[found["depot"]])
    en, zh = f"Parcel {parcel} was last seen at the {depot}.", f"包裹 {parcel} 最后出现在{depot}。"
    return Result(found | {"depot": depot}, said(context, en=en, zh=zh))


def refundable(order_id: str, context: Context) -> str | None:
    """The reason why an order cannot be refunded, if there is one."""
    order = ORDERS[order_id.upper()]
    if order_id.upper() in STATE["refunded"]:
        return said(context, en="It has been refunded already.", zh="已经退过款了。")
    if order["status"] != "delivered":
        return said(context, en="It has not been delivered yet.", zh="还没有送达。")
    if order["age_days"] > REFUND_DAYS:
        return said(context, en=f"It is over {REFUND_DAYS} days old.", zh=f"已超过 {REFUND_DAYS} 天。")
    return None


@tool(
    read_only=True,
    checks=[order_exists],
    keywords=("eligible", "qualifies", "refundable", "退款条件", "符合", "条件"),
)
def refund_eligibility(order_id: str, context: Context) -> Result:
    """Tell whether an order is eligible for a refund."""
    if reason := refundable(order_id, context):
        en, zh = f"Order {order_id} can't be refunded. {reason}", f"订单 {order_id} 不能退款：{reason}"
    else:
        en, zh = f"Order {order_id} can be refunded.", f"订单 {order_id} 可以退款。"
    return Result({"eligible": reason is None, "reason": reason}, said(context, en=en, zh=zh))


def refund_in_words(order_id: str, context: Context) -> str:
    """What the customer is asked to agree to."""
    item, total = ORDERS[order_id.upper()]["item"], ORDERS[order_id.upper()]["total"]
    en = f"refund ${total} for the {item} (order {order_id})"
    return said(context, en=en, zh=f"为订单 {order_id}（{CHINESE[item]}）退款 {total} 元")


# The skill checks first so that it can explain. These checks hold even when the tool is called directly.
@tool(
    checks=[order_exists, refundable],
    confirm=refund_in_words,
    say={"en": "I refunded ${amount} for order {order_id}.", "zh": "订单 {order_id} 已退款 {amount} 元。"},
)
def pay_back(order_id: str) -> dict:
    """Send the money for a purchase to the customer."""
    amount = ORDERS[order_id.upper()]["total"]
    STATE["refunded"][order_id.upper()] = STATE["refunded"].get(order_id.upper(), 0) + amount
    return {"amount": amount}


def not_shipped(order_id: str, context: Context) -> str | None:
    is_here = ORDERS[order_id.upper()]["status"] == "processing"
    return None if is_here else said(context, en="It has left the warehouse.", zh="已经出库了。")


def cancellation_in_words(order_id: str, context: Context) -> str:
    item = ORDERS[order_id.upper()]["item"]
    return said(context, en=f"cancel order {order_id} ({item})", zh=f"取消订单 {order_id}（{CHINESE[item]}）")


@tool(
    checks=[order_exists, not_shipped],
    confirm=cancellation_in_words,
    keywords=("取消订单", "取消"),
    say={"en": "Order {order_id} is cancelled.", "zh": "订单 {order_id} 已取消。"},
)
def cancel_purchase(order_id: str) -> None:
    """Cancel an order that has not left the warehouse."""
    STATE["cancelled"][order_id.upper()] = True


@tool(read_only=True, keywords=("政策", "规定", *SUBJECTS))
def search_policies(query: str, context: Context) -> Result:
    """Search the shop's policy documents."""
    wanted = [word for word in SUBJECTS if word in query.lower()]
    found = [
        {"source": said(context, en=source, zh=CHINESE[source]), "text": said(context, en=en, zh=zh)}
        for source, en, zh in POLICIES
        if any(word in f"{en} {zh}".lower() for word in wanted)
    ]
    if not found:
        return Result([], said(context, en="No policy covers that.", zh="没有相关规定。"), status="no_data")
    return Result(found, " ".join(f"{entry['text']} ({entry['source']})" for entry in found))


PACK = Pack(
    "shop",
    [look_up_order, locate_parcel, refund_eligibility, pay_back, cancel_purchase, search_policies],
    [
        Rule("cancel_purchase", ["cancel [my|the] [order] {order_id}", "取消[订单]{order_id}", "取消[订单]"]),
        Rule(
            "locate_parcel", ["(track|where is) [the|its|my] parcel [{parcel}]", "包裹{parcel}(在哪|到哪)*"]
        ),
        Rule(
            "search_policies",
            ["* (your|the) {query} policy", "* policy (on|for) {query}", "{query}(政策|规定)*"],
        ),
    ],
)
