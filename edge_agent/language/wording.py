"""Numbers, units, times and lists in the words of an answer."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING

from edge_agent.language.data import words
from edge_agent.language.marks import WEEKDAY_CODES, Quantity, Recurrence
from edge_agent.types import Language

if TYPE_CHECKING:
    from edge_agent.language.times.wording import Calendar

_SECONDS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}
_FREQUENCIES = {
    "SECONDLY": "second", "MINUTELY": "minute", "HOURLY": "hour", "DAILY": "day",
    "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year",
}  # fmt: skip


def word_number(number: float) -> str:
    """With no needless zeros, and at most six decimals unless that would leave nothing."""
    if isinstance(number, int):
        return str(number)
    if number and not 1e-4 <= abs(number) < 1e15:
        return f"{number:.6g}"
    return f"{number + 0.0:.6f}".rstrip("0").rstrip(".")


def word_quantity(quantity: Quantity, language: Language) -> str:
    forms: str | list[str] = words(language, "units")["spoken"].get(quantity.unit, "{}")
    form = forms if isinstance(forms, str) else forms[abs(quantity.number) != 1]
    if quantity.number < 0 and form.endswith("{}"):
        return "-" + form.format(word_number(-quantity.number))
    return form.format(word_number(quantity.number))


def word_duration(length: timedelta, language: Language) -> str:
    """1 hour 30 minutes."""
    left = abs(length.total_seconds())
    parts: list[str] = []
    left = round(left) if left >= 1 else left
    for unit, size in _SECONDS.items():
        count, left = divmod(left, size) if size > 1 else (left, 0)
        if count or (size == 1 and not parts):
            parts.append(word_quantity(Quantity(count, unit), language))
    return join_sentences(parts, language)


def word_day(day: date, today: date, language: Language) -> str:
    """tomorrow (Mon 27 Jul)."""
    return _calendar(today, language).day(day)


def word_moment(moment: datetime, now: datetime, language: Language) -> str:
    """at 17:00 today (Sun 26 Jul), in the zone of `now`."""
    return _calendar(now.date(), language).moment(moment.astimezone(now.tzinfo) if now.tzinfo else moment)


def _calendar(today: date, language: Language) -> "Calendar":
    from edge_agent.language.times.wording import Calendar  # Its package loads the whole grammar of times.

    return Calendar(today, language)


def word_recurrence(recurrence: Recurrence, language: Language) -> str:
    """every weekday at 06:00."""
    parts = dict(part.split("=") for part in recurrence.rule.split(";"))
    days, hours = _repeated_days(parts, language), _repeated_hours(recurrence, parts, language)
    return join_sentences([days, hours], language)


def _repeated_days(parts: dict[str, str], language: Language) -> str:
    calendar = words(language, "calendar")
    forms: dict[str, str] = calendar["repeats"]
    unit, interval = _FREQUENCIES[parts["FREQ"]], int(parts.get("INTERVAL", 1))
    length = word_quantity(Quantity(interval, unit), language)
    every = forms["every"].format(length) if interval > 1 else forms[unit]
    if day := parts.get("BYMONTHDAY"):
        month = calendar["months"][int(parts["BYMONTH"]) - 1] if "BYMONTH" in parts else ""
        name = "on_date" if month else "on_last_day" if day == "-1" else "on_month_day"
        return forms[name].format(every=every, day=day, month=month)
    if not (codes := parts.get("BYDAY")):
        return every
    names = [calendar["weekdays"][WEEKDAY_CODES.index(code[-2:])] for code in codes.split(",")]
    days = calendar["sets_of_days"].get(codes) or word_list(names, language)
    if position := codes.split(",")[0][:-2]:
        return forms["on_nth"].format(every=every, nth=calendar["positions"][position], days=days)
    if unit == "week" and interval == 1:
        return forms.get(codes) or forms["every_weekday"].format(days=days)
    return forms["on_weekdays"].format(every=every, days=days)


def _repeated_hours(recurrence: Recurrence, parts: dict[str, str], language: Language) -> str:
    calendar = words(language, "calendar")
    forms: dict[str, str] = calendar["repeats"]
    if recurrence.sun:
        side = "before" if recurrence.offset < timedelta() else "after" if recurrence.offset else "at"
        length = word_duration(recurrence.offset, language)
        return forms[f"{side}_sun"].format(sun=forms[recurrence.sun], length=length)
    if "BYHOUR" not in parts:
        part = recurrence.part and calendar["parts"].get("{:g}-{:g}".format(*recurrence.part))
        return forms.get(f"in_{part}", forms["in_part"]).format(part) if part else ""
    clocks = [f"{int(hour):02}:{int(parts.get('BYMINUTE', 0)):02}" for hour in parts["BYHOUR"].split(",")]
    if "BYMINUTE" in parts or parts["FREQ"] not in ("HOURLY", "MINUTELY", "SECONDLY"):
        return forms["at"].format(word_list(clocks, language))
    last = clocks[-1] if parts["FREQ"] == "HOURLY" else f"{clocks[-1][:2]}:59"
    return str(calendar["from_to"]).format(first=clocks[0], last=last)


def word_list(items: Iterable[str], language: Language, joiner: str = "and") -> str:
    """a, b and c. The `joiner` is "and" or "or"."""
    *others, last = list(items) or [""]
    marks: dict[str, str] = words(language, "text")["lists"]
    return marks["comma"].join(others) + marks[joiner] + last if others else last


def join_sentences(parts: Iterable[str], language: Language) -> str:
    """With a space between them, in a language that writes one."""
    return str(words(language, "text")["lists"]["space"]).join(filter(None, parts))
