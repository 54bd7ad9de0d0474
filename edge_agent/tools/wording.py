"""A tool's return value as bounded JSON, and as a sentence."""

import dataclasses
import enum
import math
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from edge_agent.base import notices
from edge_agent.language import words
from edge_agent.language.marks import Quantity
from edge_agent.language.messages import message
from edge_agent.language.text import as_words, inert, joined, language_of, shorten
from edge_agent.language.units import implied_unit, unit_named
from edge_agent.language.wording import word_quantity
from edge_agent.tools.actions import Naming, describe
from edge_agent.tools.arguments import Argument
from edge_agent.tools.glossary import local_name
from edge_agent.tools.tool import Tool, in_language
from edge_agent.tools.vocabulary import listed
from edge_agent.types import Call, Language, Result

MAX_TEXT_CHARS = 2000
MAX_ITEMS = 50
MAX_VALUES = 500
MAX_DEPTH = 6
_QUESTIONS = {
    "flag": "missing_flag",
    "hour": "missing_time",
    "clock": "missing_time",
    "day": "missing_day",
    "text": "missing_text",
}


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
    forms = words(language, "calls")["result"]
    is_sentence = isinstance(data, str) and data.rstrip().endswith((".", "!", "。", "！", "…"))
    is_prose = is_sentence or (isinstance(data, str) and not tool.read_only and len(data.split()) > 2)
    if is_prose and (tool.read_only or language_of(data) == language):
        return str(data.strip() if is_sentence else _sentence(data, language))
    if tool.read_only:
        return _sentence(_reading(Naming(tool, call.args, language), data), language)
    if data is False:
        return message("not_done", language, action=describe(call, language, tool))
    said = message("done", language, action=describe(call, language, tool, done=True))
    if isinstance(data, dict):  # The sentence has the arguments already.
        data = {key: value for key, value in data.items() if (key, value) not in call.args.items()} or None
    if data is None or str(data).lower() in listed("done_words"):
        return said
    result = forms["list"].format(thing=message("result", language), value=plain(data, language).rstrip("."))
    return joined([said, _sentence(result, language)])


def _sentence(said: str, language: Language) -> str:
    return str(words(language, "calls")["result"]["sentence"].format(words=said[:1].upper() + said[1:]))


def _reading(naming: Naming, data: Any) -> str:
    tool, language, forms = naming.tool, naming.language, naming.forms["result"]
    nouns = [word for word in as_words(tool.name).split() if word not in listed("looking_words")] or [
        "result"
    ]
    if isinstance(data, bool) and (state := _state(naming, nouns, data)):
        return state
    subjects = naming.subjects() if nouns[-1] not in naming.nouns else []
    thing = naming.thing([noun for noun in nouns if not subjects or noun not in naming.nouns])
    for subject in subjects:
        thing = forms["of"].format(thing=thing, subject=subject)
    thing += naming.details()
    if type(data) in (int, float):
        value = word_quantity(Quantity(data, implied_unit(tool.name, tool.description)), language)
        return str(
            forms["list" if nouns[-1].endswith(("s", "left")) else "is"].format(thing=thing, value=value)
        )
    if isinstance(data, dict):
        echoed = [value for value in naming.args.values() if isinstance(value, str)]
        facts = [_fact(naming, key, value) for key, value in data.items() if value not in (None, *echoed)]
        data, thing = naming.forms["comma"].join(facts) or data, subjects[0] if len(subjects) == 1 else thing
    elif isinstance(data, str) and 0 < len(data.split()) <= 2:
        return str(forms["is"].format(thing=thing, value=naming.local(data) if data.islower() else data))
    return str(forms["list"].format(thing=thing, value=plain(data, language).removesuffix(".")))


def _fact(naming: Naming, key: str, value: Any) -> str:
    """One field of a result: "the temperature is 14.5 °C", or "48 minutes left"."""
    language, forms = naming.language, naming.forms["result"]
    first, *rest = named = as_words(key).split() or [key]
    if isinstance(value, bool):
        return naming.local(key) if value else message("not", language, words=naming.local(key))
    said = plain(value, language)
    if type(value) in (int, float) and (unit := implied_unit(key)):
        said, named = word_quantity(Quantity(value, unit), language), named[:-1]
    elif type(value) in (int, float) and rest and (unit := unit_named(first)):
        thing = naming.local(key if naming.forms["the"] == "{thing}" else " ".join(rest))
        return str(forms["amount"].format(thing=thing, value=word_quantity(Quantity(value, unit), language)))
    elif isinstance(value, str) and value.isalpha() and value.islower():
        said = naming.local(value)
    if not named or isinstance(value, list | dict):
        return str(forms["list"].format(thing=naming.local(key), value=said)) if named else said
    return str(
        forms["is"].format(thing=naming.forms["the"].format(thing=naming.local(" ".join(named))), value=said)
    )


def _state(naming: Naming, nouns: list[str], holds: bool) -> str | None:
    """A sentence for `door_locked`, or for `relay_state`."""
    *things, state = nouns
    forms = naming.forms["result"]
    if state in ("state", "status", "on") and things:
        form, value = "state", naming.forms["on" if holds else "off"]
    elif things and (state.endswith(("ed", "ing", "able")) or state in ("open", "full", "empty", "online")):
        form, value = "state" if holds else "is_not", naming.local(state)
    else:
        return None
    return str(forms[form].format(thing=naming.thing(things) + naming.details(), value=value))


def question_for(argument: Argument, language: Language) -> str:
    """How to ask for a missing argument."""
    name, options = argument.noun, [local_name(str(option), language) for option in argument.options]
    if options:
        wording = "missing_choice"
    elif argument.kind == "amount":
        wording = "missing_count" if name.endswith("s") and name != "celsius" else "missing_amount"
    else:
        wording = _QUESTIONS.get(argument.kind, "missing")
    choices = message("or", language).join(filter(None, (", ".join(options[:-1]), *options[-1:])))
    return message(wording, language, argument=local_name(name, language), options=choices)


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
