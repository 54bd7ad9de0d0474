"""The tools that the reader knows, for one home."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache, partial
from typing import Any, Literal

from edge_agent.base.schema import json_schema
from edge_agent.home_assistant import levels, lists, media, states, switching, timers
from edge_agent.home_assistant.binding import LAST, SWITCHES, UNDOING, bind, mark_names
from edge_agent.home_assistant.candidates import Aim
from edge_agent.home_assistant.home import Home
from edge_agent.home_assistant.hub import Hub, Stopped, Waiting
from edge_agent.home_assistant.rules import disagrees, read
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

Action = Callable[[Hub, Aim, JsonObject, Context], Result]
_Level = Literal["brightness", "temperature", "speed", "volume", "position", "humidity"]
_Asked = Literal["state", _Level, "other"]
_AIM = {"target": str, "choice": str, "near": str, "but": str, "says_open": bool}
_ACTIONS = {"home_play": "play", "home_broadcast": "broadcast", "timer": "timer", "unschedule": "cancel"}
_DESCRIPTIONS = {
    "home_turn_on": "Turn on or start a device or scene.",
    "home_turn_off": "Turn off a device.",
    "home_open": "Open a cover, door or valve.",
    "home_close": "Close a cover, door or valve.",
    "home_stop": "Stop something that is moving.",
    "home_lock": "Lock a lock.",
    "home_unlock": "Unlock a lock.",
}


@lru_cache(maxsize=32)
def pack_for(home: Home, *, with_timers: bool) -> BuiltInPack:
    """Its timers hide the agent's own, which also list and cancel reminders, so they are optional."""
    tools = [*_switches(home), *_devices(home), *_content(home), *(_timers(home) if with_timers else ())]
    return BuiltInPack(
        "home_assistant",
        tools,
        mark=partial(mark_names, home),
        read=partial(read, home),
        bind=partial(_bind, home),
        describe=_describe,
    )


def _bind(home: Home, context: Context, clause: Clause, marks: Sequence[Mark]) -> Clause:
    """Where plain words say otherwise, the rules take over or the user is asked."""
    bound = bind(home, context, clause, marks)
    return replace(bound, sure=False) if disagrees(home, context, marks, clause) else bound


def _describe(call: Call, language: Language) -> str:
    args = call.args
    named = (args.get(key) for key in ("control", "job", "edit", "way"))
    action = SWITCHES.get(call.tool) or _ACTIONS.get(call.tool) or next(filter(None, named), "to")
    value = next(filter(None, map(args.get, ("value", "colour", "item", "query", "message", "amount"))), "…")
    thing = args.get("target") or args.get("near") or say("it", language)
    return say(f"command.{action}", language, thing=thing, value=value)


def _switches(home: Home) -> list[Tool]:
    optional = _AIM | {"value": str, "delay_s": int, "lasting_s": int}
    return [
        _tool(home, name, _DESCRIPTIONS[name], partial(_switch, verb=verb), optional)
        for name, verb in SWITCHES.items()
    ]


def _switch(hub: Hub, aim: Aim, args: JsonObject, _: Context, verb: str) -> Result:
    value = args.get("value", "")
    # "Close it fully" names no position.
    if (amount := levels.quantity_in(value)) and (
        verb == "on" or amount.number not in (0, 100) or any(map(str.isdigit, value))
    ):
        return levels.adjust(hub, aim, "position" if verb in ("open", "close") else None, value, "to")
    if delay_s := args.get("delay_s"):
        return timers.switch_later(hub, aim, verb, timedelta(seconds=delay_s))
    if not (lasting_s := args.get("lasting_s")):
        return switching.switch(hub, aim, verb)
    switching.aimed(hub, aim, verb)
    # The end is arranged first, so that no failure leaves a valve open for good.
    later = timers.switch_later(hub, aim, UNDOING[verb], timedelta(seconds=lasting_s))
    now = switching.switch(hub, aim, verb)
    return replace(now, text=join_sentences([str(now.text), str(later.text)], hub.language))


def _devices(home: Home) -> list[Tool]:
    controls = Literal["pause", "resume", "next", "previous", "mute", "unmute"]
    return [
        _tool(
            *(home, "home_set", "Set or adjust a level."),
            lambda hub, aim, a, _: levels.adjust(
                hub, aim, a.get("what"), a.get("value", ""), a.get("way", "to")
            ),
            _AIM | {"what": _Level, "value": str, "way": str},
        ),
        _tool(
            *(home, "home_colour", "Change a light's colour or shade of white."),
            lambda hub, aim, a, _: levels.colour(hub, aim, a["colour"]),
            *(_AIM, {"colour": str}),
        ),
        _tool(
            *(home, "home_media", "Control a media player."),
            lambda hub, aim, a, _: media.control(hub, aim, a["control"]),
            *(_AIM, {"control": controls}),
        ),
        _tool(
            *(home, "home_vacuum", "Start the vacuum or send it home."),
            lambda hub, aim, a, _: switching.drive(hub, aim, a["job"]),
            *(_AIM, {"job": Literal["clean", "dock"]}),
        ),
        _tool(
            *(home, "home_state", "Tell the state of a device or sensor."),
            lambda hub, aim, a, _: states.answer(hub, aim, a.get("what"), a.get("asked", "")),
            _AIM | {"what": _Asked, "asked": str},
            read_only=True,
        ),
    ]


def _content(home: Home) -> list[Tool]:
    return [
        _tool(
            *(home, "home_play", "Find something and play it."),
            lambda hub, aim, a, _: media.play(hub, aim, a["query"]),
            *(_AIM, {"query": str}),
        ),
        _tool(
            *(home, "home_list", "Change a list."),
            lambda hub, aim, a, _: lists.edit_list(hub, aim, a["edit"], a["item"]),
            *(_AIM, {"edit": Literal["add", "complete", "remove"], "item": str}),
        ),
        _tool(
            *(home, "home_list_items", "Read a list."),
            lambda hub, aim, *_: lists.list_items(hub, aim),
            _AIM,
            read_only=True,
        ),
        _tool(
            *(home, "home_calendar", "Read a calendar."),
            lambda hub, aim, a, context: lists.calendar(hub, aim, a.get("when", ""), context.now),
            _AIM | {"when": str},
            read_only=True,
        ),
        _tool(
            *(home, "home_timer", "Change a running timer."),
            lambda hub, _, a, c: timers.edit(hub, a["edit"], a.get("what", ""), a.get("amount", ""), c.now),
            *({"what": str, "amount": str}, {"edit": Literal["pause", "resume", "extend", "shorten"]}),
        ),
        _tool(
            *(home, "home_broadcast", "Announce something on the speakers."),
            lambda hub, _, a, __: media.broadcast(hub, a["message"]),
            *({}, {"message": str}),
        ),
    ]


def _timers(home: Home) -> list[Tool]:
    return [
        _tool(
            *(home, "timer", "Set a timer."),
            lambda hub, _, a, context: timers.start(
                hub, a.get("label", ""), a.get("length", ""), context.now
            ),
            {"label": str, "length": str},
        ),
        _tool(
            *(home, "scheduled", "List timers, reminders, schedules and watches, and the time left."),
            lambda hub, _, a, context: timers.status(hub, a.get("what", ""), context.now),
            {"what": str},
            read_only=True,
        ),
        _tool(
            *(home, "unschedule", "Cancel a timer, reminder, schedule or watch."),
            lambda hub, _, a, context: timers.cancel(hub, a.get("what", ""), context.now),
            {"what": str},
        ),
    ]


def _tool(
    home: Home,
    name: str,
    description: str,
    action: Action,
    optional: dict[str, Any],
    required: dict[str, Any] | None = None,
    *,
    read_only: bool = False,
) -> Tool:
    def run(context: Context, **args: Any) -> Result | Deferred:
        hub = Hub(home, context.language, context.state.get(RESULTS, {}))
        aim = Aim(**{key: args[key] for key in _AIM if key in args})
        try:
            result = on_floor_or_by_name(aim, lambda aim: action(hub, aim, args, context))
        except Waiting as waiting:
            return Deferred(waiting.calls)
        except Stopped as stopped:
            result = stopped.result
        if result.status == "needs_input" and not hub.subject:
            return result
        last = {"tool": name, "args": args | ({"target": hub.subject} if "target" in optional else {})}
        return replace(result, state={LAST: last})

    properties = {key: json_schema(hint) for key, hint in (optional | (required or {})).items()}
    parameters = {"type": "object", "properties": properties, "required": list(required or ())}
    return Tool(name, description, parameters, run, read_only)
