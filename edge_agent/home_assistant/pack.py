"""The tools that the reader knows, for one home."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import lru_cache, partial
from typing import Any, Literal

from edge_agent.base.schema import json_schema
from edge_agent.home_assistant import levels, lists, media, states, switching, timers
from edge_agent.home_assistant.binding import LAST, SWITCHES, UNDOING, bind, mark_names
from edge_agent.home_assistant.candidates import Aim
from edge_agent.home_assistant.home import Home
from edge_agent.home_assistant.hub import Hub, Stopped, Waiting
from edge_agent.home_assistant.rules import agrees, disagrees, read
from edge_agent.home_assistant.sending import on_floor_or_by_name
from edge_agent.home_assistant.vocabulary import say
from edge_agent.language.clause import Clause
from edge_agent.language.marks import Mark
from edge_agent.language.wording import join_sentences
from edge_agent.tools.pack import BuiltInPack, Deferred
from edge_agent.tools.tool import Context, Tool
from edge_agent.types import Call, JsonObject, Language, Result

RESULTS = "home_results"
"""In the state of a turn under way: what Home Assistant has returned so far, by `hub.key_of` its call."""

_Level = Literal["brightness", "temperature", "speed", "volume", "position", "humidity"]
_AIM = {"target": str, "choice": str, "near": str, "but": str, "says_open": bool}
_COMMANDS = {"home_play": "play", "home_broadcast": "broadcast", "timer": "timer", "unschedule": "cancel"}


@dataclass(frozen=True)
class _Spec:
    description: str
    action: Callable[..., Result]
    """It takes a `Hub`, an `Aim` if the tool has a target, and then the other arguments by name."""
    optional: dict[str, Any] = field(default_factory=dict)
    required: dict[str, Any] = field(default_factory=dict)
    has_target: bool = True
    read_only: bool = False


def _switch(hub: Hub, aim: Aim, verb: str, value: str = "", delay_s: int = 0, lasting_s: int = 0) -> Result:
    amount = levels.quantity_in(value)
    # "Close it fully" names no position.
    if amount and (verb == "on" or amount.number not in (0, 100) or any(map(str.isdigit, value))):
        return levels.adjust(hub, aim, "position" if verb in ("open", "close") else None, value)
    if delay_s:
        return timers.switch_later(hub, aim, verb, timedelta(seconds=delay_s))
    if not lasting_s:
        return switching.switch(hub, aim, verb)
    switching.aimed(hub, aim, verb)
    # Once any question is settled, the end is arranged first, so that no failure leaves a valve open.
    later = timers.switch_later(hub, aim, UNDOING[verb], timedelta(seconds=lasting_s))
    now = switching.switch(hub, aim, verb)
    return replace(now, text=join_sentences([str(now.text), str(later.text)], hub.language))


def _switching(verb: str, description: str) -> _Spec:
    return _Spec(description, partial(_switch, verb=verb), {"value": str, "delay_s": int, "lasting_s": int})


_TOOLS = {
    "home_turn_on": _switching("on", "Turn on or start a device or scene."),
    "home_turn_off": _switching("off", "Turn off a device."),
    "home_open": _switching("open", "Open a cover, door or valve."),
    "home_close": _switching("close", "Close a cover, door or valve."),
    "home_stop": _switching("stop", "Stop something that is moving."),
    "home_lock": _switching("lock", "Lock a lock."),
    "home_unlock": _switching("unlock", "Unlock a lock."),
    "home_set": _Spec("Set or adjust a level.", levels.adjust, {"what": _Level, "value": str, "way": str}),
    "home_colour": _Spec("Change a light's colour or shade of white.", levels.tint, required={"colour": str}),
    "home_media": _Spec(
        "Control a media player.",
        media.operate,
        required={"control": Literal["pause", "resume", "next", "previous", "mute", "unmute"]},
    ),
    "home_play": _Spec("Find something and play it.", media.play, required={"query": str}),
    "home_vacuum": _Spec(
        "Start the vacuum or send it home.", switching.drive, required={"job": Literal["clean", "dock"]}
    ),
    "home_list": _Spec(
        "Change a list.",
        lists.edit_list,
        required={"edit": Literal["add", "complete", "remove"], "item": str},
    ),
    "home_list_items": _Spec("Read a list.", lists.list_items, read_only=True),
    "home_calendar": _Spec("Read a calendar.", lists.calendar, {"when": str}, read_only=True),
    "home_state": _Spec(
        "Tell the state of a device or sensor.",
        states.answer,
        {"what": Literal["state", _Level, "other"], "asked": str},
        read_only=True,
    ),
    "home_timer": _Spec(
        "Change a running timer.",
        timers.change,
        {"what": str, "amount": str},
        {"edit": Literal["pause", "resume", "extend", "shorten"]},
        has_target=False,
    ),
    "home_broadcast": _Spec(
        "Announce something on the speakers.", media.broadcast, required={"message": str}, has_target=False
    ),
}
_TIMERS = {
    "timer": _Spec("Set a timer.", timers.start, {"label": str, "length": str}, has_target=False),
    "scheduled": _Spec(
        "List timers, reminders, schedules and watches, and the time left.",
        timers.status,
        {"what": str},
        has_target=False,
        read_only=True,
    ),
    "unschedule": _Spec(
        "Cancel a timer, reminder, schedule or watch.", timers.cancel, {"what": str}, has_target=False
    ),
}


@lru_cache(maxsize=32)
def pack_for(home: Home, *, with_timers: bool) -> BuiltInPack:
    """Its timers hide the agent's own, which also list and cancel reminders, so they are optional."""
    specs = _TOOLS | _TIMERS if with_timers else _TOOLS
    return BuiltInPack(
        "home_assistant",
        [_tool(home, name, spec) for name, spec in specs.items()],
        mark=partial(mark_names, home),
        read=partial(read, home),
        bind=partial(_bind, home),
        describe=_describe,
    )


def _bind(home: Home, context: Context, clause: Clause, marks: Sequence[Mark]) -> Clause:
    """Where plain words say otherwise, the rules take over or the user is asked."""
    bound = bind(home, context, clause, marks)
    if disagrees(home, context, marks, clause):
        return replace(bound, sure=False)
    # The reader doubts where to cut an exception, which binding has found by itself.
    return (
        replace(bound, sure=True) if "but" in bound.words and agrees(home, context, marks, clause) else bound
    )


def _describe(call: Call, language: Language) -> str:
    args = call.args
    named = (args.get(key) for key in ("control", "job", "edit", "way"))
    action = SWITCHES.get(call.tool) or _COMMANDS.get(call.tool) or next(filter(None, named), "to")
    value = next(filter(None, map(args.get, ("value", "colour", "item", "query", "message", "amount"))), "…")
    action = "adjust" if action == "to" and value == "…" else action
    unnamed = say("the_list" if call.tool == "home_list" else "it", language)
    thing = args.get("target") or args.get("near") or unnamed
    return say(f"command.{action}", language, thing=thing, value=value)


def _tool(home: Home, name: str, spec: _Spec) -> Tool:
    def run(context: Context, **args: Any) -> Result | Deferred:
        hub = Hub(home, context.language, context.now, context.state.get(RESULTS, {}))
        try:
            result = _act(hub, spec, args)
        except Waiting as waiting:
            return Deferred(waiting.calls)
        except Stopped as stopped:
            result = stopped.result
        if (
            name == "home_state"
            and result.status == "needs_input"
            and (known := _recalled(hub, context, args))
        ):
            return known
        if result.status == "needs_input" and not hub.subject:
            return result
        last = args | {"target": hub.subject} if spec.has_target else args
        return replace(result, state={LAST: {"tool": name, "args": last}})

    hints = (_AIM if spec.has_target else {}) | spec.optional | spec.required
    properties = {key: json_schema(hint) for key, hint in hints.items()}
    parameters = {"type": "object", "properties": properties, "required": list(spec.required)}
    return Tool(name, spec.description, parameters, run, spec.read_only)


def _recalled(hub: Hub, context: Context, args: JsonObject) -> Result | None:
    """To a reader, "Where is the spare key?" looks like a question about a device."""
    if hub.directory.describe(args.get("target", ""), loosely=True).devices:
        return None
    found = context.call(Call("recall", {"query": context.question}))
    return found if isinstance(found, Result) and found.status == "answered" else None


def _act(hub: Hub, spec: _Spec, args: JsonObject) -> Result:
    if not spec.has_target:
        return spec.action(hub, **args)
    others = {key: value for key, value in args.items() if key not in _AIM}
    aim = Aim(**{key: value for key, value in args.items() if key in _AIM})
    if aim.but and aim.but == aim.target:
        return Result(None, hub.say("spared", thing=aim.target))
    return on_floor_or_by_name(aim, lambda aim: spec.action(hub, aim, **others))
