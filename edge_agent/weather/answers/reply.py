"""The weather tool's work: from arguments to a worded, reported result."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from edge_agent.text import shorten
from edge_agent.tools.tool import Context
from edge_agent.types import JsonObject, Result, Status
from edge_agent.weather.answers import caveats, comparison
from edge_agent.weather.answers.asked import SUN, UNAVAILABLE, WARMTH
from edge_agent.weather.answers.findings import find, merge, with_verdict
from edge_agent.weather.answers.request import Request, Where, compares_with_today, dialogue, read_request
from edge_agent.weather.answers.scene import FRESH_FOR, Finding, Scene
from edge_agent.weather.answers.sun import sun_event
from edge_agent.weather.answers.units import choose_units
from edge_agent.weather.answers.voice import Voice
from edge_agent.weather.places import Found, Unknown
from edge_agent.weather.summary import Summary
from edge_agent.weather.times import Period, day_period, now_period, resolve
from edge_agent.weather.times.period import days_period

MAX_LOOKUPS = 8
LOOK_AHEAD = timedelta(days=6)
_REPORTED = ("temp_min_c", "temp_max_c", "precip_mm", "precip_chance_pct")
_OBSERVED = {
    "wind": ("wind_kmh", "gust_kmh"),
    "snow": ("snow_cm",),
    "feels": ("feels_min_c", "feels_max_c"),
    "humidity": ("humidity_pct",),
    "uv": ("uv_index",),
    "air": ("us_aqi", "pm2_5_ugm3"),
    "smog": ("us_aqi", "pm2_5_ugm3"),
    "pressure": ("pressure_hpa",),
}
_OF_THE_MOMENT = WARMTH | {
    "temperature",
    "feels",
    "wind",
    "humidity",
    "arid",
    "pressure",
    "air",
    "smog",
    "sunny",
    "cloudy",
    "fog",
}
_OF_THE_DAY = SUN | {"high", "low"}


@dataclass(frozen=True)
class Lookup:
    """One place and period asked about, found or not."""

    where: Where
    when_text: str | None
    period: Period | None
    scene: Scene | None


def reply(context: Context, place: Sequence[str], when: Sequence[str]) -> Result:
    request = read_request(context, place[: 2 * MAX_LOOKUPS], when[: 2 * MAX_LOOKUPS])
    voice = _voice(context, request)
    lookups = [
        lookup for index in range(len(request.places)) for lookup in _look_up(context, voice, request, index)
    ]
    skipped, lookups = lookups[MAX_LOOKUPS:], lookups[:MAX_LOOKUPS]
    text, status, verdict = _word(request, lookups, voice)
    if skipped:
        text = voice.sentences([text, voice.say("note.too_many", count=MAX_LOOKUPS)])
    facts = [_facts(lookup, request) for lookup in lookups]
    lacks_place = any(not isinstance(lookup.where.found, Found) for lookup in lookups)
    return Result(
        data=facts[0] if len(facts) == 1 else facts,
        text=text,
        status=status,
        verdict=verdict,
        asks=("place" if lacks_place else "when") if status == "needs_input" else None,
        report={"weather": [_entry(lookup, request) for lookup in lookups]},
        state={"weather": request.state(context.now, dialogue(context))},
        valid_until=_valid_until(context.now, lookups),
    )


def _voice(context: Context, request: Request) -> Voice:
    named = (where.found.place for where in request.places if isinstance(where.found, Found))
    place = request.home or (next(named, None) if context.language == "en" else None)
    preference = context.profile.get("units") or context.settings.general.units
    return Voice(
        context.language, choose_units(request.asked.units, preference, place.country if place else "")
    )


def _look_up(context: Context, voice: Voice, request: Request, index: int) -> list[Lookup]:
    where = request.places[index]
    place = where.found.place if isinstance(where.found, Found) else None
    anchor = place or request.home
    now = context.now.astimezone(ZoneInfo(anchor.timezone)) if anchor else context.now
    periods: list[tuple[str | None, Period | None]] = []
    if compares_with_today(request):
        periods.append((None, day_period(now)))
    if request.times:
        past = "past" in request.heard.roles and context.language == "en"
        texts = [request.times[index]] if _is_paired(request) else request.times
        periods += resolve(texts, now, country=anchor.country if anchor else "", past=past)
    if not periods:
        period = _unspoken_period(request, now)
        if (
            place
            and period.kind == "now"
            and Scene(context, voice, place, period).summary.gap == "daily_only"
        ):
            period = day_period(now)
        periods.append((None, period))
    return [
        Lookup(where, text, period, Scene(context, voice, place, period) if place and period else None)
        for text, period in periods
    ]


def _is_paired(request: Request) -> bool:
    """ "Oslo today and Bergen tomorrow" is two look-ups, not four."""
    kinds = [word.kind for word in request.heard.words if word.kind in ("place", "time")]
    alternate = all(one != other for one, other in zip(kinds, kinds[1:], strict=False))
    return alternate and len(kinds) == 2 * len(request.places) == 2 * len(request.times) > 2


def _unspoken_period(request: Request, now: datetime) -> Period:
    """The period meant when none is named."""
    asked, roles = request.asked, request.heard.roles
    question = request.heard.question.lower()
    if asked.topic in _OF_THE_DAY and asked.rank != "most":
        return day_period(now)
    if (
        asked.form == "when"
        or asked.stops
        or asked.trend
        or (asked.rank == "most" and len(request.places) == 1)
    ):
        return days_period(now.date(), now.date() + LOOK_AHEAD, now)
    if "now" in roles and not asked.rank:
        return now_period(now)
    looks_ahead = any(
        word in question
        for word in ("will", "going to", "gonna", "forecast", "expect", "get", "会", "要", "预报")
    )
    is_falling = any(word in question for word in ("raining", "snowing", "outside", "在下", "外面"))
    is_present = request.heard.is_fragment is False and question.isascii() and asked.topic in _OF_THE_MOMENT
    wants_moment = (
        is_falling or is_present or "几度" in question or "多少度" in question
    ) and "past" not in roles
    return (
        now_period(now)
        if wants_moment and not (looks_ahead or asked.rank or asked.limit or "need" in roles)
        else day_period(now)
    )


def _word(request: Request, lookups: Sequence[Lookup], voice: Voice) -> tuple[str, Status, bool | None]:
    asked = request.asked
    scenes = [lookup.scene for lookup in lookups if lookup.scene]
    questions = list(dict.fromkeys(_ask_back(lookup, voice) for lookup in lookups if not lookup.scene))
    if not scenes:
        return voice.sentences(questions), "needs_input", None
    compared = comparison.compare(scenes, asked) if asked.rank and not questions else None
    if compared:
        found, answered = compared, True
    else:
        results = [find(scene, asked) for scene in scenes]
        found = merge(
            [found for found, _ in results], voice, any_is_enough=asked.either or len(request.places) == 1
        )
        answered = any(answered for _, answered in results)
        if asked.rank or questions:
            found = Finding(found.text)
    text, verdict = with_verdict(found, asked, voice)
    notes = [note for lookup in lookups for note in _notes(lookup, request)]
    if request.learned_home:
        notes.append(
            scenes[0].say(
                "note.set_home",
                name=scenes[0].place.name
                if voice.language == "en"
                else scenes[0].place.name_zh or scenes[0].place.name,
            )
        )
    status: Status = "needs_input" if questions else "answered" if answered else "no_data"
    return voice.sentences([text, *dict.fromkeys(notes), *questions]), status, verdict


def _notes(lookup: Lookup, request: Request) -> list[str]:
    if lookup.scene is None or not isinstance(lookup.where.found, Found):
        return []
    about_place = caveats.about_place(lookup.scene, lookup.where.found, lookup.where.text)
    uses_data = request.asked.topic not in SUN | UNAVAILABLE
    return [about_place, *(caveats.about_data(lookup.scene) if uses_data else ())]


def _ask_back(lookup: Lookup, voice: Voice) -> str:
    found = lookup.where.found
    if found is None:
        return voice.say("ask.where")
    if isinstance(found, Unknown):
        names = [place.label(voice.language) for place in found.suggestions[:3]]
        key = "ask.suggest" if names else "ask.unknown"
        return voice.say(
            key, text=shorten(lookup.where.text or "", 60), names=voice.listing(names, "or") if names else ""
        )
    return voice.say("ask.when", text=shorten(lookup.when_text or "", 60))


def _entry(lookup: Lookup, request: Request) -> JsonObject:
    found, period = lookup.where.found, lookup.period
    place = found.place if isinstance(found, Found) else None
    summary = lookup.scene.summary if lookup.scene else Summary()
    return {
        "place_text": lookup.where.text,
        "when_text": None if request.times_inherited else lookup.when_text,
        "place": place
        and {
            "name": place.name,
            "country": place.country,
            "lat": round(place.lat, 2),
            "lon": round(place.lon, 2),
        },
        "start": period and period.start.isoformat(),
        "end": period and period.end.isoformat(),
        "basis": summary.basis,
        **{name: getattr(summary, name) for name in _REPORTED},
    }


def _facts(lookup: Lookup, request: Request) -> JsonObject:
    """The little that the model needs to see: the figures asked about, and how far to trust them."""
    scene, topics = lookup.scene, request.asked.topics
    if scene is None:
        is_timed = isinstance(lookup.where.found, Found)
        return {"unknown_time": lookup.when_text} if is_timed else {"unknown_place": lookup.where.text}
    summary, day = scene.summary, scene.period.start.date()
    facts: JsonObject = {"place": scene.place.name, "date": day.isoformat()}
    if request.asked.topic in SUN:
        events = {event: sun_event(scene.place, day, event) for event in ("sunrise", "sunset")}
        return (
            facts
            | {event: moment and f"{moment:%H:%M}" for event, moment in events.items()}
            | {"source": "computed"}
        )
    if summary.basis == "none":
        return facts | {"no_data": summary.gap}
    age = caveats.age_of(scene)
    names = ("condition", *_REPORTED, *(name for topic in topics for name in _OBSERVED.get(topic, ())))
    facts |= {name: getattr(summary, name) for name in names} | {
        "source": "sample"
        if summary.sample
        else summary.source
        if summary.basis == "forecast"
        else summary.basis,
        "age_h": None if age is None else age // timedelta(hours=1),
        "lead_h": max(0, (scene.period.start - summary.fetched_at) // timedelta(hours=1))
        if summary.fetched_at
        else None,
    }
    return {name: value for name, value in facts.items() if value is not None}


def _valid_until(now: datetime, lookups: Sequence[Lookup]) -> datetime:
    """Wording moves on the hour: the present temperature, a spell that has ended, the forecast's age."""
    limits = [now + FRESH_FOR, *(lookup.period.valid_until for lookup in lookups if lookup.period)]
    for scene in (lookup.scene for lookup in lookups if lookup.scene):
        limits.append(now_period(scene.now).end)
        if age := caveats.age_of(scene):
            limits.append(now + timedelta(hours=1) - age % timedelta(hours=1))
        if scene.options.sensor and scene.period.start <= now < scene.period.end:
            limits.append(now + timedelta(minutes=1))
    return min(limits)
