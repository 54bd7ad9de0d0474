"""The places and periods that a request comes to, one look-up for each pair."""

import re
import time
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from edge_agent.language.times import Period, day_period, now_period, resolve
from edge_agent.language.times.period import days_period
from edge_agent.tools.tool import Context
from edge_agent.weather.answers.arguments import Where
from edge_agent.weather.answers.asked import Asked
from edge_agent.weather.answers.request import Request, follows_than
from edge_agent.weather.answers.scene import Scene
from edge_agent.weather.answers.topics import ACTIVITIES, CHORES, SUN, WARMTH
from edge_agent.weather.answers.voice import Voice

LOOK_AHEAD = timedelta(days=6)
NETWORK_BUDGET_S = 4.5
"""For all the fetches of one question; the tool is given up on after five seconds."""
_OF_THE_DAY = SUN | {"high", "low", "swing"}
_OF_THE_MOMENT = WARMTH | {"temperature", "feels", "wind", "humidity", "arid", "pressure", "air", "smog"}
_OF_THE_SKY = frozenset({"sunny", "cloudy", "fog"})
_LOOKS_AHEAD = r"will|going to|gonna|forecast|expect|\bget|supposed|coming|会|要|预报"
_THIS_WEEK = r"(?i)(?:this |the |all )+week|[这本這]一?[个個]?(?:[周週]|星期|[礼禮]拜)"
_TIME_OF_DAY = "what time|of the day|of day|几点"
_HAPPENING = r"raining|snowing|outside|在下|下着|停了|外[面头]|几度|多少度"


class Lookup(NamedTuple):
    """One place and period asked about, found or not."""

    where: Where
    when_text: str | None
    period: Period | None
    scene: Scene | None


def look_up(context: Context, voice: Voice, request: Request) -> Iterator[Lookup]:
    deadline = time.monotonic() + NETWORK_BUDGET_S
    for index, where in enumerate(request.places):
        place, anchor = where.place, where.place or request.home
        now = context.now.astimezone(ZoneInfo(anchor.timezone)) if anchor else context.now
        texts = [request.times[index]] if _is_paired(request) else request.times
        periods = _spoken_periods(request, texts, now, anchor.country if anchor else "")
        for text, period in periods or [(None, _unspoken_period(request, now))]:
            scene = Scene(context, voice, place, period, deadline) if place and period else None
            if scene and text is None and scene.summary.gap == "daily_only":
                period = day_period(now)
                scene = scene.over(period)
            yield Lookup(where, request.time_words if request.times_inherited else text, period, scene)


def _is_paired(request: Request) -> bool:
    """Whether it is like "Oslo today and Bergen tomorrow": two look-ups, not four."""
    kinds = [word.kind for word in request.heard.words if word.kind in ("place", "time")]
    alternate = all(one != other for one, other in pairwise(kinds))
    return alternate and len(kinds) == 2 * len(request.places) == 2 * len(request.times) > 2


def _spoken_periods(
    request: Request, texts: Sequence[str], now: datetime, country: str
) -> list[tuple[str | None, Period | None]]:
    heard = request.heard
    past = "past" in heard.roles
    periods: list[tuple[str | None, Period | None]] = [*resolve(texts, now, country=country, past=past)]
    if len(texts) == 1 and not heard.question.isascii() and re.fullmatch(r"\d+\.\d+", texts[0]):
        periods = [(texts[0], resolve([f"{texts[0]}号"], now, past=past)[0][1])]  # Never a clock time.
    if len(periods) == 1 and is_spent_week(request, *periods[0]) and _is_planning(request.asked):
        periods = [(periods[0][0], days_period(now.date(), now.date() + LOOK_AHEAD, now))]
    if len(periods) == 1 == len(request.places) and follows_than(heard, "time"):
        periods.insert(0, (None, day_period(now)))
    return periods


def is_spent_week(request: Request, text: str | None, period: Period | None) -> bool:
    """Whether it is "this week" on a Sunday, when only today is left of it."""
    is_one_day = period is not None and period.kind == "day" and "past" not in request.heard.roles
    return is_one_day and re.fullmatch(_THIS_WEEK, text or "") is not None


def _is_planning(asked: Asked) -> bool:
    """Someone who is choosing or counting days, or planning a job, needs more than one of them."""
    is_choosing = asked.rank == "most" or asked.form == "when" or asked.detail == "days"
    return is_choosing or asked.topic in CHORES | ACTIVITIES


def _unspoken_period(request: Request, now: datetime) -> Period:
    """The present for "Is it cold?", today for "Will it rain?", a week for "When will it rain?"."""
    asked, heard = request.asked, request.heard
    picks_hour = asked.rank and re.search(_TIME_OF_DAY, heard.folded)
    picks_day = asked.rank == "most" and len(request.places) == 1
    if picks_hour or asked.detail in ("hours", "hourly") or (asked.topic in _OF_THE_DAY and not picks_day):
        return day_period(now)
    if asked.form == "when" and "past" in heard.roles:
        return days_period(now.date() - LOOK_AHEAD, now.date(), now)
    if (
        asked.form == "when"
        or asked.stops
        or asked.trend
        or picks_day
        or asked.detail == "days"
        or re.search("dry (?:days|spell)", heard.folded)
    ):
        return days_period(now.date(), now.date() + LOOK_AHEAD, now)
    if asked.topic in ("cover", "uncovered"):
        return resolve(["tonight"], now)[0][1] or day_period(now)
    if "on its way" in heard.folded or "on the way?" in heard.folded:
        return days_period(now.date(), now.date() + LOOK_AHEAD / 3, now)
    if "now" in heard.roles:
        return now_period(now)
    # Chinese has no tense to tell "is it cold" from "will it be cold", so there the day is the safer answer.
    has_present_tense = heard.question.isascii() and asked.topic in _OF_THE_MOMENT | _OF_THE_SKY
    is_present = has_present_tense or re.search(_HAPPENING, heard.folded)
    is_planning = (
        asked.rank or not heard.roles.isdisjoint({"need", "past"}) or re.search(_LOOKS_AHEAD, heard.folded)
    )
    return now_period(now) if is_present and not is_planning else day_period(now)
