"""A call in words, made from the names of its tool and arguments: "water bed 2 for 5 minutes"."""

import re
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from edge_agent.language import words
from edge_agent.language.marks import Quantity
from edge_agent.language.text import as_words, language_of
from edge_agent.language.units import dimension
from edge_agent.language.wording import word_quantity
from edge_agent.tools.arguments import Argument, arguments_of
from edge_agent.tools.effects import flag_words, polarity
from edge_agent.tools.glossary import local_name
from edge_agent.tools.tool import Tool
from edge_agent.tools.vocabulary import is_named, listed
from edge_agent.types import Call, JsonObject, Language

_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


def describe(call: Call, language: Language, tool: Tool | None = None, *, done: bool = False) -> str:
    """What the call does, to follow "Shall I"; or with `done`, that it was made."""
    naming = Naming(tool or _guessed(call), call.args, language)
    forms, form, values = naming.forms["action"], *naming.action()
    verb = values.pop("verb")
    if done and "past" in naming.forms:
        verb = naming.forms["past"].get(verb) or f"{verb.removesuffix('e')}ed"
    verb = naming.forms.get("verbs", {}).get(verb) or naming.local(verb)
    action = " ".join(forms[form].format(verb=verb, **values).split())
    return str(forms["done"].format(action=action)) if done else action


@dataclass
class Naming:
    """Hands out a call's arguments in words, each once."""

    tool: Tool
    args: JsonObject
    language: Language
    _left: dict[str, Argument] = field(init=False)

    def __post_init__(self) -> None:
        self._left = {n: a for n, a in arguments_of(self.tool).items() if self.args.get(n) is not None}

    @property
    def forms(self) -> JsonObject:
        return words(self.language, "calls")

    @property
    def nouns(self) -> list[str]:
        return [argument.noun for argument in arguments_of(self.tool).values() if argument.is_subject]

    def local(self, name: str) -> str:
        return local_name(name, self.language)

    def action(self) -> tuple[str, dict[str, str]]:
        verb, nouns = _verb_and_nouns(self.tool)
        if not self.tool.description[:1].isascii() and language_of(self.tool.description) == self.language:
            summary = re.split("[.,。，(（]", self.tool.description)[0]
            return "described", {"verb": "run", "thing": summary, "details": self.details()}
        if (state := self._state(verb, nouns)) is not None:
            thing = self.thing([n for n in nouns if n not in listed("switch_names", "off")])
            said = {"thing": thing, "details": self.details()}
            if isinstance(state, str):
                return "plain", said | {"verb": state}
            return "switch", said | {"verb": "turn", "state": self.forms["on" if state else "off"]}
        if (not verb or verb in listed("setting_verbs", "switching_verbs")) and (target := self._target()):
            said = {"thing": self.thing(nouns), "details": self.details()}
            return "set", said | {"verb": "set", "target": target}
        return "plain", {"verb": verb or "run", "thing": self.thing(nouns), "details": self.details()}

    def thing(self, nouns: list[str]) -> str:
        """What the nouns of a name come to, with the argument that says which one: "the back door"."""
        if nouns and nouns[0] in listed("particles"):
            text = self._take("text") if nouns[0] in listed("text_particles") else None
            lead = f"{self.value(text)} " if text else ""
            return (
                f"{lead}{self.local(nouns[0]) if self.forms['space'] else ''} {self.thing(nouns[1:])}".strip()
            )
        for argument in [a for a in self._left.values() if a.is_subject and not a.is_list]:
            if argument.kind == "label" and nouns and argument.noun in listed("code_names"):
                value = self.value(self._left.pop(argument.name))
                return str(self.forms["numbered"].format(noun=self.local(" ".join(nouns)), value=value))
            if not nouns or self._stands_for(argument, nouns[-1]):
                return self._subject(self._left.pop(argument.name))
        return str(self.forms["the"].format(thing=self.local(" ".join(nouns)))) if nouns else ""

    def _stands_for(self, argument: Argument, noun: str) -> bool:
        """Whether its value is the thing that a tool's name ends in."""
        is_same = self.local(noun) == self.local(argument.noun.split()[-1])
        if argument.kind != "text":
            return is_same or (is_named(argument.name, "thing_names") and argument.kind == "option")
        is_recipient = is_same or is_named(argument.name, "recipient_names")
        has_message = any(is_named(name, "message_names") for name in self._left if name != argument.name)
        return is_recipient and has_message and noun not in listed("message_names")

    def subjects(self) -> list[str]:
        return [self._subject(self._left.pop(a.name)) for a in list(self._left.values()) if a.is_subject]

    def details(self) -> str:
        minute = self._take("minute") if any(a.kind == "hour" for a in self._left.values()) else None
        left, self._left = sorted(self._left.values(), key=lambda argument: argument.name != "to"), {}
        return "".join(self._detail(argument, self.args[minute.name] if minute else 0) for argument in left)

    def value(self, argument: Argument) -> str:
        given = self.args[argument.name]
        items = given if isinstance(given, list) else [given]
        return str(self.forms["comma"].join(self._item(argument, item) for item in items))

    def _item(self, argument: Argument, value: Any) -> str:
        if isinstance(value, bool):
            return str(self.forms["on" if value else "off"])
        if isinstance(value, int | float):
            return word_quantity(Quantity(value, argument.unit), self.language)
        if argument.schema.get("format") == "date" and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
            return date.fromisoformat(value).strftime(self.forms["day"])
        if argument.kind == "option":
            return self.local(str(value))
        return str(self.forms["quoted"].format(value=value) if argument.kind == "text" else value)

    def _detail(self, argument: Argument, minute: int) -> str:
        form, value = "named", self.value(argument)
        if argument.kind == "hour":
            form, value = "clock", f"{self.args[argument.name]:02}:{minute:02}"
        elif argument.name == "to":
            form = "recipient"
        elif argument.kind in ("day", "clock"):
            form = argument.kind
        elif argument.unit:
            form = "lasting" if dimension(argument.unit) == "time" else "amount"
        elif argument.kind == "amount" and argument.name.endswith("s"):
            form, value = "amount", f"{value}{self.forms['space']}{self.local(argument.name)}"
        elif argument.kind == "text" and sum(a.kind == "text" for a in arguments_of(self.tool).values()) == 1:
            form = "text"
        elif argument.kind == "text" and is_named(argument.name, "message_names"):
            form = "message"
        elif argument.kind in ("label", "code"):
            form, value = "subject", self._subject(argument)
        elif argument.kind == "option":
            is_person = is_named(argument.name, "person_names")
            form = "subject" if is_person else "room" if is_named(argument.name, "room_names") else "option"
        return str(self.forms["detail"][form].format(name=self.local(argument.noun), value=value))

    def _subject(self, argument: Argument) -> str:
        value, noun = self.value(argument), self.local(argument.noun)
        if argument.kind == "label":
            return str(self.forms["numbered"].format(noun=noun, value=value))
        if argument.kind == "code":
            return value if is_named(argument.noun, "code_names") else f"{noun} {value}"
        if argument.kind == "text" or is_named(argument.name, "person_names"):
            return value
        said = as_words(str(self.args[argument.name]))
        is_whole = (
            is_named(argument.name, "thing_names") or " " in said or value.lower().endswith(noun.lower())
        )
        is_whole = is_whole or argument.noun not in as_words(self.tool.name).split()
        return str(
            self.forms["the"].format(thing=value if is_whole else self.local(f"{said} {argument.noun}"))
        )

    def _state(self, verb: str, nouns: list[str]) -> bool | str | None:
        """Which way the call switches its thing, or else the verb for that."""
        is_switching = not verb or verb in listed("switching_verbs", "setting_verbs")
        if not is_switching and verb in as_words(self.tool.name).split():
            return None
        for argument in self._left.values():
            if (state := _state_by(argument, self.args[argument.name])) is not None:
                del self._left[argument.name]
                return state
        return next((noun == "on" for noun in nouns if noun in ("on", "off") and is_switching), None)

    def _target(self) -> str | None:
        """The value that something is set to."""
        argument = self._take("amount") or self._take("option")
        return self.value(argument) if argument else None

    def _take(self, kind: str) -> Argument | None:
        names = [name for name, argument in self._left.items() if argument.kind == kind]
        return self._left.pop(names[-1]) if names else None


def _state_by(argument: Argument, value: Any) -> bool | str | None:
    if isinstance(value, bool):
        sides = flag_words(argument.name)
        return sides[value][0] if sides else value if is_named(argument.name, "switch_names") else None
    if value in ("on", "off"):
        return polarity(value)
    return (
        value if isinstance(value, str) and argument.options and value in listed("changing_verbs") else None
    )


def _verb_and_nouns(tool: Tool) -> tuple[str, list[str]]:
    """The first word of `water_heater` is no verb if the description goes on to name it: "Run the water…"."""
    first, *rest = named = as_words(tool.name).split()
    verbs = listed("changing_verbs") | (listed("reading_verbs") if tool.read_only else set())
    head, *described = re.findall(r"[a-z]+", tool.description.lower()) or [""]
    if first in verbs and (first == head or not rest or " ".join(named[:2]) not in " ".join(described)):
        return first, rest
    if rest and named[-1] in listed("closing_verbs"):
        return named[-1], named[:-1]
    return head if head in verbs else "", named


def _guessed(call: Call) -> Tool:
    properties = {name: {"type": _TYPES.get(type(value), "object")} for name, value in call.args.items()}
    return Tool(call.tool, "", {"properties": properties}, None)
