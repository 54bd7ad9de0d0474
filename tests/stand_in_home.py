"""A stand-in for Home Assistant: its prompt, its tools and how they match targets, with no server."""

import json

import yaml

# Each tool's prefix, its domains (None for any), and what it does to an entity.
INTENTS = {
    "HassTurnOn": ("intent", None, lambda entity, _: {"state": ON.get(entity["domain"], "on")}),
    "HassTurnOff": ("intent", None, lambda entity, _: {"state": OFF.get(entity["domain"], "off")}),
    "HassStopMoving": ("intent", ("cover", "valve"), lambda *_: {"stopped": True}),
    "HassSetPosition": ("intent", ("cover", "valve"), lambda _, a: {"current_position": a["position"]}),
    "HassLightSet": ("light", ("light",), lambda _, a: {"state": "on", **_light(a)}),
    "HassClimateSetTemperature": ("climate", ("climate",), lambda _, a: {"temperature": a["temperature"]}),
    "HassFanSetSpeed": ("fan", ("fan",), lambda _, a: {"percentage": a["percentage"]}),
    "HassMediaPause": ("media_player", ("media_player",), lambda *_: {"state": "paused"}),
    "HassMediaUnpause": ("media_player", ("media_player",), lambda *_: {"state": "playing"}),
    "HassMediaNext": ("media_player", ("media_player",), lambda *_: {"track": "next"}),
    "HassMediaPrevious": ("media_player", ("media_player",), lambda *_: {"track": "previous"}),
    "HassMediaPlayerMute": ("media_player", ("media_player",), lambda *_: {"muted": True}),
    "HassMediaPlayerUnmute": ("media_player", ("media_player",), lambda *_: {"muted": False}),
    "HassSetVolume": (
        "media_player",
        ("media_player",),
        lambda _, a: {"volume_level": a["volume_level"] / 100},
    ),
    "HassVacuumStart": ("vacuum", ("vacuum",), lambda *_: {"state": "cleaning"}),
    "HassVacuumReturnToBase": ("vacuum", ("vacuum",), lambda *_: {"state": "returning"}),
    "HassListAddItem": ("todo", ("todo",), lambda e, a: {"items": [*e["items"], a["item"]]}),
    "HassListCompleteItem": ("todo", ("todo",), lambda e, a: _without(e, a["item"])),
    "HassListRemoveItem": ("todo", ("todo",), lambda e, a: _without(e, a["item"])),
}
ON = {"cover": "open", "valve": "open", "lock": "locked"}
OFF = {"cover": "closed", "valve": "closed", "lock": "unlocked"}
NEEDS_PLAYING = ("HassMediaPause", "HassMediaNext", "HassMediaPrevious")
SHOWN = """temperature current_temperature brightness_pct unit_of_measurement device_class current_position
    percentage volume_level media_title"""


class Refused(Exception):
    pass


def _light(args):
    names = {"brightness": "brightness_pct", "color": "color", "temperature": "kelvin"}
    return {names[key]: value for key, value in args.items() if key in names}


def _without(entity, item):
    if item not in entity["items"]:
        raise Refused(f"Item '{item}' not found on list")
    return {"items": [other for other in entity["items"] if other != item]}


def function(name, description="", /, **properties):
    parameters = {"type": "object", "properties": properties}
    return {
        "type": "function",
        "function": {"name": name, "description": description, "parameters": parameters},
    }


class StandIn:
    """`home` has `areas` (with `floor` and `aliases`), `floors` (their aliases) and `entities` by id."""

    def __init__(self, home, complete, prefixed=True):
        self.areas, self.floors = home["areas"], home.get("floors", {})
        self.entities = {key: spec | {"domain": key.split(".")[0]} for key, spec in home["entities"].items()}
        self.complete, self.prefixed = complete, prefixed
        self.messages, self.calls, self.changes = [], [], {}
        self.extra = {}
        """More tools: each entry of `tools`, by its name, and what it returns."""

    def offer(self, name, returns, description="", **properties):
        self.extra[name] = function(name, description, **properties), returns

    def say(self, text, room=None):
        """The reply. `calls` and `changes` then hold what this request did."""
        self.calls, self.changes = [], {}
        self.messages.append({"role": "user", "content": text})
        for _ in range(10):
            messages = [{"role": "system", "content": self.prompt(room)}, *self.messages]
            message = self.complete({"messages": messages, "tools": self.tools(), "user": "01" + "A" * 24})
            self.messages.append(message)
            if not message.get("tool_calls"):
                return message["content"]
            for call in message["tool_calls"]:
                result = self.run(call["function"]["name"], json.loads(call["function"]["arguments"]))
                self.messages.append(
                    {"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)}
                )
        raise AssertionError("Home Assistant gives up after ten rounds of calls")

    def prompt(self, room):
        place = f"You are in area {room} and all generic commands should target this area." if room else ""
        listing = self._listing(self.entities.values(), live=False)
        return (
            f"You are a voice assistant for Home Assistant.\nStatic Context: An overview:\n{listing}\n{place}"
        )

    def tools(self):
        prefixes = {name: prefix for name, (prefix, *_) in INTENTS.items()}
        prefixes |= {"GetLiveContext": "homeassistant", "get_items": "todo"}
        names = (f"{prefix}__{name}" if self.prefixed else name for name, prefix in prefixes.items())
        own = [function("todo_get_items" if name == "get_items" else name) for name in names]
        return own + [entry for entry, _ in self.extra.values()]

    def run(self, sent, args):
        name = sent.rpartition("__")[2].removeprefix("todo_")
        self.calls.append((name, args))
        try:
            data = self.extra[sent][1] if sent in self.extra else self._run(name, args)
        except Refused as refusal:
            data = {"error": "MatchFailedError", "error_text": str(refusal)}
        return {"data": data, "error": "error" in data} if self.prefixed else data

    def _run(self, name, args):
        if name == "GetLiveContext":
            return {
                "result": "Live Context: An overview:\n"
                + self._listing(self._match(args).values(), live=True)
            }
        if name == "get_items":
            (entity,) = self._match({"name": args["todo_list"], "domain": ["todo"]}).values()
            return {"items": [{"summary": item} for item in entity["items"]]}
        _, domains, effect = INTENTS[name]
        found = self._match({"domain": domains} | args)
        if name in NEEDS_PLAYING and not (
            found := {k: e for k, e in found.items() if e["state"] == "playing"}
        ):
            raise Refused("No entities were in the required state")
        if name == "HassSetPosition" and not (
            found := {k: e for k, e in found.items() if "current_position" in e}
        ):
            raise Refused("No entities supported the required features")
        if len(found) > 1 and ("name" in args or name == "HassClimateSetTemperature"):
            raise Refused("Multiple entities share the name")
        outcome = {"success": [], "failed": []}
        for key, entity in found.items():
            outcome["failed" if entity.get("broken") else "success"].append(
                {"name": entity["name"], "type": "entity"}
            )
            if not entity.get("broken"):
                self.changes[key] = self.changes.get(key, {}) | effect(entity, args)
                entity.update(self.changes[key])
        if not outcome["success"]:
            return {"error": "IntentHandleError", "error_text": f"Failed to call turn_on for: {list(found)}"}
        return {"response_type": "action_done", "speech": {}, "data": outcome}

    def _match(self, args):
        def is_called(wanted, name, spec):
            return name and wanted.casefold() in (one.casefold() for one in (name, *spec.get("aliases", ())))

        floors = [name for name, spec in self.floors.items() if is_called(args.get("floor", ""), name, spec)]
        if "floor" in args and not floors:
            raise Refused("The floor does not exist")
        tests = {
            "domain": ("matched the domain", lambda e, domains: not domains or e["domain"] in domains),
            "name": ("matched the name", lambda e, name: is_called(name, e["name"], e)),
            "floor": ("were on the floor", lambda e, _: self._area(e).get("floor") in floors),
            "area": ("were in the area", lambda e, area: is_called(area, e.get("area"), self._area(e))),
        }
        found = self.entities
        for key, (words, test) in tests.items():
            if key in args and not (found := {k: e for k, e in found.items() if test(e, args[key])}):
                raise Refused(f"No entities {words}")
        return found

    def _area(self, entity):
        return self.areas.get(entity.get("area"), {})

    def _listing(self, entities, live):
        entries = []
        for entity in entities:
            entry = {
                "names": ", ".join((entity["name"], *entity.get("aliases", ()))),
                "domain": entity["domain"],
            }
            if "area" in entity:
                entry["areas"] = ", ".join((entity["area"], *self._area(entity).get("aliases", ())))
            if live:
                entry["state"] = entity.get("state", "0")
                entry["attributes"] = {key: entity[key] for key in SHOWN.split() if key in entity}
            entries.append(entry)
        return yaml.dump(entries, Dumper=yaml.CSafeDumper, allow_unicode=True, sort_keys=False)
