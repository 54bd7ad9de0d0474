"""Home Assistant's tools: which device an order is for.

They take a name, an area, a floor and a domain, all optional and undescribed. A model that puts half of
"the bedroom fan" into `area` switches the whole room, so code reads the target where the order is plain.
"""

import re
from collections.abc import Sequence

from edge_agent.tools.glossary import with_implied
from edge_agent.tools.intent import is_question
from edge_agent.tools.patterns import MAX_PATTERN_TEXT, without_courtesy
from edge_agent.tools.tool import Context
from edge_agent.types import Call, JsonObject

_AIMED = ("HassTurnOn", "HassTurnOff", "HassLightSet", "HassSetPosition")
_TARGET = ("name", "area", "floor", "domain", "device_class")
_ORDERS = (
    r"(?:turn|switch) (?P<verb>on|off) (?P<things>.+)",
    r"(?P<verb>open|close|shut|lock|unlock|打开|开启|关掉|关闭|关上|锁上|解锁) ?(?P<things>.+)",
    r"(?P<verb>set|dim|brighten) (?P<things>.+) to \S+(?: percent)?",
    r"(?:(?:turn|switch) )?(?P<things>.+) (?P<verb>on|off)",
    r"把(?P<things>.+?)(?P<verb>打开|开启|关掉|关闭|关上|关了|锁上|解锁|调到|调成)[\d%红绿蓝白黄色了吧]*",
)
_ON = ("on", "open", "lock", "打开", "开启", "锁上")
_SETTING = ("set", "dim", "brighten", "调到", "调成")
_NO_NAME = (
    r"\b(?:it|them|that|this|everything|on|off|to|at|for|in|then|but|except|turn|switch|set|open|close|lock"
    r"|unlock|dim|leave|keep|back$)\b|它|[这那]个|再|然后|除了|把|[,?!.。]"
)
_DOMAINS = {"lights": "light", "lamps": "light", "灯": "light", "fans": "fan"}


def rule(context: Context) -> list[Call]:
    """Switching a device, and asking how one is."""
    text = context.question
    verb, targets = _order(text)
    if "device" not in with_implied(text).split():
        return []
    if targets and verb not in _SETTING:
        return [Call("HassTurnOn" if verb in _ON else "HassTurnOff", target) for target in targets]
    is_about_state = is_question(text) and "state" in with_implied(text).split()
    return [Call("GetLiveContext")] if is_about_state else []


def aimed(calls: Sequence[Call], text: str) -> Sequence[Call]:
    """The calls, with one for each device that `text` names if they are Home Assistant's."""
    if len({call.tool for call in calls}) != 1 or calls[0].tool not in _AIMED:
        return calls
    settings = {name: value for name, value in calls[0].args.items() if name not in _TARGET}
    return [Call(calls[0].tool, target | settings) for target in _order(text)[1]] or calls


def _order(text: str) -> tuple[str, list[JsonObject]]:
    words = without_courtesy(text[: MAX_PATTERN_TEXT + 1]).lower()
    found = next(filter(None, (re.fullmatch(order, words) for order in _ORDERS)), None)
    if not found or len(text) > MAX_PATTERN_TEXT or is_question(text):
        return "", []
    targets = [_target(thing) for thing in re.split(r",? and |, ?|和", found["things"])]
    return found["verb"], targets if all(targets) else []


def _target(thing: str) -> JsonObject:
    thing = re.sub(r"^(?:(?:all|the|my|our) )+|所有的?|的", "", thing)
    kind, _, area = thing.partition(" in the ")
    if not area and (found := re.fullmatch(r"(.*?) ?(lights|lamps|fans)|(.{2,}|)(灯)", thing)):
        area, kind = found[1] or found[3] or "", found[2] or found[4]
    if not kind or re.search(_NO_NAME, f"{area} {kind}"):
        return {}
    where = {"area": area} if area else {}
    domain = _DOMAINS.get(kind) or (area and _DOMAINS.get(f"{kind}s"))
    return where | ({"domain": [domain]} if domain else {"name": kind})
