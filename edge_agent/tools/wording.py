"""A tool's return value as bounded JSON, and as a sentence."""

import dataclasses
import enum
import math
import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from edge_agent.base import notices
from edge_agent.language.messages import message
from edge_agent.language.text import as_words, inert, shorten
from edge_agent.tools.glossary import in_chinese
from edge_agent.tools.tool import Tool, in_language
from edge_agent.types import Call, JsonObject, Language, Result

MAX_TEXT_CHARS = 2000
MAX_ITEMS = 50
MAX_VALUES = 500
MAX_DEPTH = 6
_AMOUNTS = "percent|amount|quantity|temperature|brightness|level|volume|price|weight|speed|duration"
_COUNTED = "seconds minutes hours days nights weeks degrees percent litres liters grams kilos"
_SYMBOLS = """
    celsius=°C °c=°C fahrenheit=°F °f=°F litres=L liters=L kilograms=kg kilos=kg kg=kg grams=g volts=V watts=W
    kwh=kWh bar=bar ppm=ppm mm=mm cm=cm metres=m meters=m km=km km/h=km/h m/s=m/s seconds=s minutes=min
    hours=h percent=% %=%"""


def bounded(value: Any) -> Any:
    """`value` as JSON, cut to the limits above however large it is."""
    room = MAX_VALUES

    def walk(value: Any, depth: int) -> Any:
        nonlocal room
        room -= 1
        if value is None or isinstance(value, bool | int):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else None
        if isinstance(value, enum.Enum):
            return walk(value.value, depth)
        if room < 0 or depth > MAX_DEPTH:
            return "…"
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        elif hasattr(value, "model_dump"):
            value = value.model_dump()
        if isinstance(value, Mapping):
            return {shorten(str(k), 80): walk(v, depth + 1) for k, v in islice(value.items(), MAX_ITEMS)}
        if isinstance(value, Iterable) and not isinstance(value, str | bytes):
            items = list(islice(value, MAX_ITEMS + 1))
            return [walk(item, depth + 1) for item in items[:MAX_ITEMS]] + ["…"] * len(items[MAX_ITEMS:])
        text = shorten(
            str(value[: MAX_TEXT_CHARS + 1] if isinstance(value, bytes) else value), MAX_TEXT_CHARS
        )
        room -= len(text) // 20
        return text.encode(errors="replace").decode()

    return walk(value, 0)


def worded(tool: Tool, call: Call, value: Any, language: Language) -> Result:
    """Whatever the tool returned, as a `Result` that has its text."""
    result = (
        value
        if isinstance(value, Result)
        else Result(value, verdict=value if isinstance(value, bool) else None)
    )
    data = bounded(result.data)
    text = result.text or _said(tool, call, data, language) or _plainly(tool, call, data, language)
    return dataclasses.replace(result, data=data, text=inert(shorten(text, MAX_TEXT_CHARS)))


def _said(tool: Tool, call: Call, data: Any, language: Language) -> str | None:
    if tool.say is None:
        return None
    shown = plain(data, language) if isinstance(data, bool | list | dict) else data
    values = call.args | (data if isinstance(data, dict) else {}) | {"result": shown}
    try:
        return in_language(tool.say, language).format_map(values)
    except (LookupError, ValueError, TypeError, AttributeError) as error:
        notices.report(f"The wording of {tool.name} does not fit its result ({error!r}). Correct its `say`.")
        return None


def _plainly(tool: Tool, call: Call, data: Any, language: Language) -> str:
    if not tool.read_only and str(data).lower() in ("none", "true", "ok", "done", "success"):
        return message("done", language, action=describe(call, language))
    if isinstance(data, str) and data.rstrip().endswith((".", "!", "。", "！", "…")):
        return data.strip()
    if isinstance(data, str) and not tool.read_only and len(data.split()) > 2:
        return f"{data[0].upper()}{data[1:]}."
    if isinstance(data, bool) and language == "en" and (state := _state(tool, call, data)):
        return state
    if isinstance(data, dict):
        echoed = [value for value in call.args.values() if isinstance(value, str)]
        data = {key: value for key, value in data.items() if value not in echoed} or data
    subject = describe(call, language).removeprefix("get ").removeprefix("read ")
    facts = plain(data, language).removesuffix(".") + (_unit(tool) if type(data) in (int, float) else "")
    return f"{subject}：{facts}。" if language == "zh" else f"{subject[0].upper()}{subject[1:]}: {facts}."


def _unit(tool: Tool) -> str:
    """The symbol of a unit that the description names, as "in litres" does."""
    symbols = dict(pair.split("=") for pair in _SYMBOLS.split())
    named = re.findall(r"\bin (?:degrees )?([\w%°/]+)(?! per)\b|\bin (%)", tool.description.lower())
    symbol = next((symbols[word] for pair in named for word in pair if word in symbols), "")
    return symbol if symbol in ("", "%") else f" {symbol}"


def _state(tool: Tool, call: Call, holds: bool) -> str | None:
    """A sentence from a description such as "Tell whether a door is locked"."""
    pattern = r"\b(?:whether|if) ((?:the|an?) [\w ]+? (?:is|are))((?: \w+){1,2})\.?$"
    if not (found := re.search(pattern, tool.description)):
        return None
    subject = found[1]
    for name, value in call.args.items():
        noun = as_words(name).split()[0]
        is_option = "enum" in tool.parameters["properties"][name]
        named = f"the {as_words(str(value))} {noun}" if is_option else f"{noun} {value}"
        named = named.removesuffix(" room") if is_option and " in a room" in subject else named
        subject, count = re.subn(
            rf"\b(?:the|an?) {re.escape(noun)}\b", named.replace("\\", ""), subject, count=1
        )
        if not count:
            return None
    return f"{subject[0].upper()}{subject[1:]}{'' if holds else ' not'}{found[2]}."


def question_for(name: str, schema: JsonObject, language: Language) -> str:
    """How to ask for a missing argument."""
    words, options = as_words(name), [str(option) for option in schema.get("enum", ())]
    is_number = schema.get("type") in ("integer", "number")
    if options:
        wording = "missing_choice"
    elif is_number and words.endswith("s") and not words.endswith("ss"):
        wording = "missing_count"
    else:
        wording = "missing_amount" if is_number and re.search(_AMOUNTS, words) else "missing"
    listed = message("or", language).join(filter(None, (", ".join(options[:-1]), *options[-1:])))
    argument = in_chinese(words) if language == "zh" else words
    return re.sub(" (?=[？：])", "", message(wording, language, argument=argument, options=listed))


def joined(sentences: Iterable[str]) -> str:
    """Each sentence once, with no space after a Chinese full stop."""
    return " ".join(filter(None, dict.fromkeys(sentences))).replace("。 ", "。")


def describe(call: Call, language: Language) -> str:
    action, args = as_words(call.tool), {as_words(name): value for name, value in call.args.items()}
    words = action.split()
    for name, value in list(args.items()):
        noun = name.removesuffix(" id").removesuffix(" number")
        if noun in words and type(value) is int and not re.search(_AMOUNTS, noun) and not noun.endswith("s"):
            words.insert(words.index(noun) + 1, str(args.pop(name)))
    arguments = ", ".join(_argument(name, value, action, language) for name, value in args.items())
    action = " ".join(words)
    return f"{action} ({arguments})" if arguments else action


def _argument(name: str, value: Any, action: str, language: Language) -> str:
    if isinstance(value, bool):
        return name if value else "off" if name == "on" else f"not {name}"
    if isinstance(value, str) and name.split()[0] in action.split():
        return value
    words = plain(value, language)
    return (
        f"{words} {name.removesuffix('s' * (value == 1))}" if name in _COUNTED.split() else f"{name} {words}"
    )


def plain(value: Any, language: Language = "en") -> str:
    if isinstance(value, bool):
        return message("yes" if value else "no", language)
    if value in (None, "", [], {}):
        return message("nothing", language)
    if isinstance(value, dict):
        return ", ".join(f"{as_words(k)}: {plain(v, language)}" for k, v in value.items() if v is not None)
    if isinstance(value, list):
        return ("; " if isinstance(value[0], dict) else ", ").join(plain(item, language) for item in value)
    return f"{value:.10g}" if isinstance(value, float) else str(value)
