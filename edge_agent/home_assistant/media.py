"""Media players and announcements."""

from edge_agent.home_assistant.candidates import Aim, Reach
from edge_agent.home_assistant.devices import Device
from edge_agent.home_assistant.hub import Hub, objects
from edge_agent.home_assistant.sending import Change, address, send
from edge_agent.home_assistant.switching import in_state, playing
from edge_agent.home_assistant.targets import find, label, which
from edge_agent.types import Call, Result

_PLAYERS = ("media_player",)
_CONTROLS = {
    "pause": "HassMediaPause",
    "resume": "HassMediaUnpause",
    "next": "HassMediaNext",
    "previous": "HassMediaPrevious",
    "mute": "HassMediaPlayerMute",
    "unmute": "HassMediaPlayerUnmute",
}


def _paused(hub: Hub, pool: list[Device]) -> list[Device]:
    return in_state(hub, pool, "paused")


def operate(hub: Hub, aim: Aim, control: str) -> Result:
    target = find(
        hub,
        aim,
        Reach(_PLAYERS, _PLAYERS, _paused if control == "resume" else playing, roams=control != "unmute"),
    )
    return send(hub, target, lambda _: Change(_CONTROLS[control], control))


def play(hub: Hub, aim: Aim, query: str) -> Result:
    asked = hub.directory.describe(query)
    are_players = [device.domain in _PLAYERS for device in asked.devices]
    if asked.is_empty or (any(are_players) and (asked.kind or all(are_players))):
        return operate(hub, Aim(f"{query} {aim.target}", aim.choice, aim.near), "resume")
    if not hub.offers("search_media") and not hub.offers("HassMediaSearchAndPlay"):
        raise hub.refusal("not_offered")
    target = find(hub, aim, Reach(_PLAYERS, _PLAYERS))
    if len(target.devices) > 1:
        raise which(hub, target.devices)
    if not hub.offers("search_media"):
        return send(
            hub, target, lambda _: Change("HassMediaSearchAndPlay", "play", {"search_query": query}, query)
        )
    thing = label(hub, target.devices[0], target.said)
    player = {f"player_{key}": value for key, value in address(hub, target.devices[0]).items()}
    (outcome,) = hub.run([Call("search_media", player | {"search_query": query})])
    if not outcome.fault:
        if not (found := [item for item in objects(outcome.data.get("results")) if item.get("can_play")]):
            raise hub.refusal("no_media", "no_data", query=query)
        item = {key: found[0].get(key) for key in ("media_content_id", "media_content_type")}
        (outcome,) = hub.run([Call("play_media", player | item)])
        if not outcome.fault:
            return Result(item, hub.say("done.play", thing=thing, value=found[0].get("title", query)))
    raise hub.refusal("failed.feature" if outcome.fault == "feature" else "failed.other", thing=thing)


def broadcast(hub: Hub, message: str) -> Result:
    tool = "broadcast" if hub.offers("broadcast") else "HassBroadcast"
    if hub.run([Call(tool, {"message": message})])[0].fault:
        raise hub.refusal("failed.plain")
    return Result({"announced": message}, hub.say("done.broadcast"))
