"""An order that a tool must not carry out, though they share words."""

import re

from edge_agent.language.text import as_words
from edge_agent.tools.glossary import chinese_words, with_english
from edge_agent.tools.phrasing import exclusions
from edge_agent.tools.relevance import relevance
from edge_agent.tools.tool import Tool
from edge_agent.types import JsonObject

_LATER = (
    r"(?<!for )(?<!from )(?<!until )\b(?:tomorrow|tonight|later|(?:on|next) \w+day|next (?:week|month)"
    r"|this (?:evening|afternoon|weekend))\b(?!'s)|\bevery (?:\w+ )?(?:\w*day|morning|evening|night"
    r"|week|hour)s?\b"
    r"|\b(?:in|after) (?:\w+ ){1,2}(?:min(?:ute)?|hour|day)s?\b|\bat (?:\d+(?::\d\d| ?[ap]m"
    r"| o'clock)|noon|midnight)"
    r"|(?:明[天早晚]|后天|今晚|下周|待会|等会|稍后|每天|以后再|改天|下次)(?![^,]{0,3}的)|(?:分钟"
    r"|小时|天)[以之]?后|[早晚]上\w{1,2}点"
)
_ABOUT_TIME = (
    r"\b(?:when|time|date|day|at|delay|start|hour|schedule|cancel|skip|postpone|book|reserve|order"
    r"|hold|remind"
    r"|reminder|alarm|timer|log|note|record|report|request)\b"
)
_UNDOING = r"(?:please )?(?:cancel|undo|call off)\b|请?(?:帮我)?取消"
_MAKING = r"(?:order|book|reserve|buy|send|schedule|create|add|request|place|pay|print|start)\b"
_SWITCHED_THING = (
    r"(?:start|stop|open|close|shut|(?:un)?lock|turn|switch)(?: on| off)? (?:the|my|our) "
    r"|请?(?:打开|开启|启动|关掉|关闭|停止)"
)
_DIRECTIONS = (
    r"\b(?:start|open|unlock|grant|give|allow|enable|activate|add|raise|increase|resume|arm|on$|turn on)\b"
    r"|打开|开启|启动|开通|授予|添加|解锁",
    r"\b(?:stop|close|shut|lock|revoke|withdraw|remove|take away|disable|deactivate|delete|lower|decrease"
    r"|pause|disarm|kill|off|turn off)\b|关[掉闭上]|停[止掉]|收回|撤销|删除|锁上|关了",
)


def is_opposed(tool: Tool, text: str) -> bool:
    """Whether the tool does the reverse of what `text` orders, as `grant_access` to "take it away"."""
    # A tool's own words come first: Home Assistant locks with "turn on" and unlocks with "turn off".
    own = set(re.findall(r"\w+", f"{as_words(tool.name)} {tool.description}".lower()))
    if re.match(_UNDOING, text.lower()) and re.match(_MAKING, as_words(tool.name)):
        return "cancel" not in own
    ordered = set(re.findall(r"\b(?:un)?(?:lock|mute|block|subscribe)\b", with_english(text).lower()))
    if len(ordered) == 1 and ((verb := ordered.pop()) in own) != (_undoing(verb) in own):
        return verb not in own
    said = [bool(re.search(words, text.lower())) for words in _DIRECTIONS]
    done = [bool(re.match(words, as_words(tool.name).removeprefix("hass "))) for words in _DIRECTIONS]
    return any(said) and any(done) and said == done[::-1]


def is_for_another_thing(tool: Tool, text: str) -> bool:
    """Whether `text` is about a thing that the tool neither mentions nor could take as an argument."""
    schemas = tool.parameters.get("properties", {}).values()
    if any(
        schema.get("type") in ("string", "array", "object") and "enum" not in schema for schema in schemas
    ):
        return False
    verb, _, noun = as_words(tool.name).partition(" ")
    found = re.match(_SWITCHED_THING, text.lower())
    if noun and not tool.parameters.get("required"):
        found = found or re.match(f"{re.escape(verb)} (?:the|my|our) ", text.lower())
    thing = re.sub(r"\b(?:on|off|for .*)\b|\d+\D{0,3}$", "", text[found.end() :]) if found else ""
    # Of a Chinese word that the glossary lacks, nothing can be said.
    is_known = thing.isascii() or any(english for _, english in chinese_words(thing))
    return bool(thing.strip()) and is_known and not relevance(tool, thing)


def _undoing(verb: str) -> str:
    return verb.removeprefix("un") if verb.startswith("un") else f"un{verb}"


def is_for_later(tool: Tool, args: JsonObject, text: str) -> bool:
    """Whether `text` names a time for the change, which the tool has no way to honour."""
    found = re.search(_LATER, exclusions(text)[0].lower().partition(" because ")[0].rpartition(", so ")[2])
    if not found or any(found[0] in str(value).lower() for value in args.values()):
        return False
    verb, *others = as_words(tool.name).split()
    names = [verb.replace("start", ""), *others, *map(as_words, tool.parameters.get("properties", ()))]
    return not re.search(_ABOUT_TIME, " ".join(names))
