"""Runs in Home Assistant's own Python: boots its core with the test home, and speaks to our agent through it.

    driver.py HOME.toml FOLDER AGENT_PORT HTTP_PORT

A line {"text", "room", "goes_on", "awaits"} in gives a line {"reply", "listens", "services", "timers"} out,
once there are `awaits` services.
The devices are states with no driver behind them, and what is asked of them is recorded.
"""

import asyncio
import json
import sys
import tomllib
from pathlib import Path

from homeassistant import bootstrap, config_entries, core, core_config, loader
from homeassistant.components import conversation
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.components.http.config import async_get_and_load_store
from homeassistant.components.intent import async_register_timer_handler
from homeassistant.components.network import util as network
from homeassistant.const import EVENT_CALL_SERVICE
from homeassistant.helpers import area_registry, device_registry, entity_registry, floor_registry
from homeassistant.setup import async_setup_component

LOOPBACK = "127.0.0.1"
FEATURES = (1 << 14) - 1
"""Every flag below that of a vacuum that knows rooms."""
DOMAINS = "light switch fan cover valve lock climate media_player vacuum todo sensor binary_sensor"
WITHOUT_DRIVER = ("todo", "scene", "person")
SCRIPTS = {"feed_hens": {"alias": "Feed the hens", "sequence": [{"event": "fed"}]}}


def stay_on_loopback(event, args):
    address = (
        {"socket.getaddrinfo": args, "socket.connect": args[-1], "socket.sendto": args[-1]}.get(event)
        if args
        else None
    )
    if isinstance(address, tuple) and address[0] not in (LOOPBACK, LOOPBACK.encode()):
        raise PermissionError(f"{address[0]} is not loopback")


async def boot(folder, port):
    """Only what the tests need. The usual entry point adds discovery and analytics."""
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    config = {"http": {"server_host": [LOOPBACK], "server_port": port}, "script": SCRIPTS}
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await bootstrap.async_load_base_functionality(hass)
    await core_config.async_process_ha_core_config(hass, {"time_zone": "UTC"})
    for domain in ("homeassistant", "http", "conversation", "script", *DOMAINS.split()):
        if not await async_setup_component(hass, domain, config):
            raise RuntimeError(f"{domain} did not start")
    # Left unconfirmed, the address would go back to every interface after five minutes.
    await (await async_get_and_load_store(hass)).async_promote_pending()
    await hass.async_start()
    return hass


async def configure(hass, domain, *forms):
    """Go through an integration's config flow as its owner would, and return the entry."""
    flows = hass.config_entries.flow
    shown = await flows.async_init(domain, context={"source": config_entries.SOURCE_USER})
    for form in forms:
        shown = await flows.async_configure(shown["flow_id"], form)
    await hass.async_block_till_done()
    return shown["result"]


def furnish(hass, home):
    floors, areas, registry = (m.async_get(hass) for m in (floor_registry, area_registry, entity_registry))
    for name, spec in home["floors"].items():
        floors.async_create(name, aliases=set(spec.get("aliases", ())))
    for name, spec in home["areas"].items():
        floor = floors.async_get_floor_by_name(spec.get("floor", ""))
        areas.async_create(name, aliases=set(spec.get("aliases", ())), floor_id=floor and floor.floor_id)
    for entity_id, spec in home["entities"].items():
        domain, key = entity_id.split(".")
        if domain in WITHOUT_DRIVER:
            continue
        registry.async_get_or_create(domain, "test", key, suggested_object_id=key, original_name=spec["name"])
        area = areas.async_get_area_by_name(spec.get("area", ""))
        aliases = [entity_registry.COMPUTED_NAME, *spec.get("aliases", ())]
        registry.async_update_entity(entity_id, area_id=area and area.id, aliases=aliases)
        hass.states.async_set(entity_id, spec["state"], attributes(domain, spec))
    for state in hass.states.async_all([*DOMAINS.split(), "script"]):
        async_expose_entity(hass, conversation.DOMAIN, state.entity_id, True)


def attributes(domain, spec):
    shown = {key: value for key, value in spec.items() if key not in ("name", "area", "aliases", "state")}
    if percent := shown.pop("brightness_pct", None):
        shown["brightness"] = round(2.55 * percent)
    return shown | {"friendly_name": spec["name"], "supported_features": FEATURES}


async def serve(hass, agent, satellite):
    services, timers, conversation_id = [], [], None
    hass.bus.async_listen(EVENT_CALL_SERVICE, core.callback(lambda event: services.append(event.data)))
    async_register_timer_handler(hass, satellite, core.callback(lambda event, _: timers.append(str(event))))
    while line := await asyncio.to_thread(sys.stdin.readline):
        request = json.loads(line)
        room = area_registry.async_get(hass).async_get_area_by_name(request["room"])
        device_registry.async_get(hass).async_update_device(satellite, area_id=room and room.id)
        services.clear()
        timers.clear()
        conversation_id = conversation_id if request["goes_on"] else None
        result = await conversation.async_converse(
            hass, request["text"], conversation_id, core.Context(), agent_id=agent, device_id=satellite
        )
        conversation_id = result.conversation_id
        async with asyncio.timeout(60):
            while len(services) < request["awaits"]:
                await asyncio.sleep(0.05)
        await hass.async_block_till_done()
        heard = {"reply": result.response.speech["plain"]["speech"], "listens": result.continue_conversation}
        print(json.dumps(heard | {"services": services, "timers": timers}, default=str), flush=True)


async def main(home, folder, agent_port, http_port):
    hass = await boot(folder, int(http_port))
    try:
        shopping = await configure(hass, "shopping_list", {})
        furnish(hass, tomllib.loads(Path(home).read_text("utf-8")))
        url = f"http://{LOOPBACK}:{agent_port}/v1"
        entry = await configure(hass, "llama_cpp", {"base_url": url}, {"chat_model": "edge-agent"})
        (agent,) = entity_registry.async_entries_for_config_entry(
            entity_registry.async_get(hass), entry.entry_id
        )
        satellite = device_registry.async_get(hass).async_get_or_create(
            config_entry_id=shopping.entry_id, identifiers={("test", "satellite")}
        )
        await serve(hass, agent.entity_id, satellite.id)
    finally:
        await hass.async_stop(force=True)


if __name__ == "__main__":
    sys.addaudithook(stay_on_loopback)
    # `http` learns its own address by connecting a socket to public ones.
    network.async_get_source_ip = lambda _: LOOPBACK
    asyncio.run(main(*sys.argv[1:]))
