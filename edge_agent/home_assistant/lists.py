"""To-do lists and calendars."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from edge_agent.home_assistant.candidates import Aim, Reach
from edge_agent.home_assistant.devices import Device
from edge_agent.home_assistant.hub import Hub, objects
from edge_agent.home_assistant.targets import find, label, which
from edge_agent.home_assistant.vocabulary import keys_of, words_of
from edge_agent.language.marking import mark
from edge_agent.language.marks import Moment
from edge_agent.language.text import shorten
from edge_agent.language.wording import join_sentences, word_day, word_list, word_moment
from edge_agent.types import Call, JsonObject, Result

_LISTS = Reach(("todo",), ("todo",), takes_all=True)
_EDITS = {"add": "HassListAddItem", "complete": "HassListCompleteItem", "remove": "HassListRemoveItem"}
_MAX_READ_OUT, _MAX_ITEM_CHARS = 20, 100
_CALENDAR_DAYS = 7


def edit_list(hub: Hub, aim: Aim, edit: str, item: str) -> Result:
    opening = words_of(item)[:1]
    if opening and opening[0].has("determiner") and opening[0].end < len(item):
        item = item[opening[0].end :].strip()
    if not item:
        raise hub.question("what_item", "item")
    target = find(hub, aim, _LISTS)
    places = [(todo, item) for todo in target.devices]
    if edit != "add" and hub.offers("get_items"):
        places = _holding(hub, target.devices, item)
    if not places:
        named = word_list([label(hub, todo) for todo in target.devices], hub.language, joiner="or")
        raise hub.refusal("not_on_list", "no_data", item=item, thing=named)
    if len(lists := list(dict.fromkeys(todo for todo, _ in places))) > 1:
        raise which(hub, lists)
    if len(items := list(dict.fromkeys(item for _, item in places))) > 1:
        raise hub.question("which", "item", options=_read_out(hub, items, "or"))
    (outcome,) = hub.run([Call(_EDITS[edit], {"name": lists[0].names[0], "item": items[0]})])
    thing = label(hub, lists[0], target.said)
    if outcome.fault:
        raise hub.refusal("failed.other", thing=thing)
    return Result({edit: items[0]}, hub.say(f"done.{edit}", thing=thing, value=items[0]))


def list_items(hub: Hub, aim: Aim) -> Result:
    target = find(hub, aim, _LISTS)
    found = dict(zip(target.devices, _items(hub, target.devices), strict=True))
    sentences = [
        hub.say(
            "answer.items" if items else "answer.no_items",
            thing=label(hub, todo, target.said),
            items=_read_out(hub, items),
        )
        for todo, items in found.items()
    ]
    return Result(
        [item for items in found.values() for item in items], join_sentences(sentences, hub.language)
    )


def _items(hub: Hub, lists: Sequence[Device]) -> list[list[str]]:
    replies = hub.read(*(Call("get_items", {"todo_list": todo.names[0]}) for todo in lists))
    listed = (objects(data.get("items", data.get("result"))) for data in replies)
    return [[str(item.get("summary", "")) for item in items] for items in listed]


def _holding(hub: Hub, lists: Sequence[Device], item: str) -> list[tuple[Device, str]]:
    """Home Assistant wants an item letter for letter, and people say "milk" for "Oat milk"."""
    wanted = _content(item)
    entries = [(todo, one) for todo, items in zip(lists, _items(hub, lists), strict=True) for one in items]
    same = [(todo, one) for todo, one in entries if _content(one) == wanted]
    return same or [(todo, one) for todo, one in entries if wanted and wanted <= _content(one)]


def _content(item: str) -> set[str]:
    return {key for w in words_of(item) if not w.has("determiner") for key in keys_of(item[w.start : w.end])}


def _read_out(hub: Hub, items: Sequence[str], joiner: str = "and") -> str:
    shown = [shorten(item, _MAX_ITEM_CHARS) for item in items[:_MAX_READ_OUT]]
    more = [hub.say("more", count=len(items) - len(shown))] if items[_MAX_READ_OUT:] else []
    return word_list(shown + more, hub.language, joiner)


def calendar(hub: Hub, aim: Aim, when: str = "") -> Result:
    now = hub.now
    target = find(hub, aim, Reach(("calendar",), ("calendar",), takes_all=True))
    start, end = _stretch(when, now)
    if start.date() >= now.date() + timedelta(days=_CALENDAR_DAYS) or end <= now:
        raise hub.refusal("answer.too_far", "no_data")
    replies = hub.read(
        *(Call("get_events", {"calendar": c.names[0], "range": "week"}) for c in target.devices)
    )
    events = {
        (begins, _event(hub, event, begins, now))
        for data in replies
        for event in objects(data.get("events", data.get("result")))
        if (begins := _time(event.get("start"), now)) and begins < end
        if (_time(event.get("end"), now) or begins) > start
    }
    items = [words for _, words in sorted(events)]
    key = "answer.events" if items else "answer.no_events"
    return Result(items, hub.say(key, items=_read_out(hub, items)))


def _stretch(when: str, now: datetime) -> tuple[datetime, datetime]:
    moments = (found.value for found in mark(when, now))
    if not (moment := next((value for value in moments if isinstance(value, Moment)), None)):
        return now, now + timedelta(days=_CALENDAR_DAYS)
    return moment.at, moment.end or moment.at + timedelta(hours=1)


def _time(written: object, now: datetime) -> datetime | None:
    try:
        moment = datetime.fromisoformat(str(written))
    except ValueError:
        return None
    return moment.astimezone(now.tzinfo) if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)


def _event(hub: Hub, event: JsonObject, begins: datetime, now: datetime) -> str:
    day: date = max(begins.date(), now.date())
    is_all_day = event.get("all_day") or begins.time() == time()
    when = word_day(day, now.date(), hub.language) if is_all_day else word_moment(begins, now, hub.language)
    return hub.say("answer.event", title=event.get("summary", ""), when=when)
