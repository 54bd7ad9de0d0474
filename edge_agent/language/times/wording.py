"""How an answer names a period: naturally, and always with the date, in case the box's clock is wrong."""

from collections.abc import Callable
from datetime import date, datetime, time

from edge_agent.language.times.days import monday_of, month_span
from edge_agent.language.times.period import DAY, HOUR, Period
from edge_agent.types import Language

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
NEAR_DAYS = {
    "en": {-1: "yesterday", 0: "today", 1: "tomorrow"},
    "zh": {-2: "前天", -1: "昨天", 0: "今天", 1: "明天", 2: "后天"},
}
NEAR_WEEKS = {"en": {-1: "last", 0: "this", 1: "next"}, "zh": {-1: "上", 0: "本", 1: "下"}}
PARTS = {
    "en": {(6, 12): "morning", (12, 18): "afternoon", (18, 24): "evening", (18, 30): "night"},
    "zh": {
        (0, 6): "凌晨",
        (5, 9): "早上",
        (6, 12): "上午",
        (11, 14): "中午",
        (12, 18): "下午",
        (17, 20): "傍晚",
    }
    | {(6, 18): "白天", (18, 24): "晚上", (18, 30): "晚上", (23, 27): "半夜"},
}
Clock = Callable[[datetime], str]


def describe(period: Period, now: datetime, language: Language, clock: Clock = "{:%H:%M}".format) -> str:
    """A phrase to drop into a sentence: "tomorrow (Mon 27 Jul)", "at 17:00 today (Sun 26 Jul)"."""
    today = now.date()
    start, end = period.start, period.end
    if period.kind == "now":
        if language == "zh":
            return f"现在（{_date(today, today, language)} {now:%H:%M}）"
        return f"right now ({_dated(today, today, language)}, {clock(now)})"
    if start.time() == end.time() == time():
        first, last = start.date(), end.date() - DAY
        return _day(first, today, language) if first == last else _days(first, last, today, language)
    return _hours(period, today, language, clock)


def day_name(day: date, today: date, language: Language) -> str:
    """A short form for lists."""
    offset = (day - today).days
    if near := NEAR_DAYS[language].get(offset):
        return near
    return _weekday(day, language) if language == "zh" and 0 < offset < 7 else _dated(day, today, language)


def _day(day: date, today: date, language: Language, part: str = "") -> str:
    offset = (day - today).days
    near = NEAR_DAYS[language].get(offset)
    if language == "zh":
        week = NEAR_WEEKS["zh"].get(_weeks_away(day, today))
        if not near and not week:
            return f"{_date(day, today, 'zh')}（{_weekday(day, 'zh')}）{part}"
        name = near or f"{week}{_weekday(day, 'zh')}".removeprefix("本")
        return f"{name}{part}（{_date(day, today, 'zh')}）"
    if near:
        name = f"{near} {part}".strip().replace("today night", "tonight").replace("today ", "this ")
        return f"{name.replace('yesterday night', 'last night')} ({_dated(day, today, 'en')})"
    if abs(offset) < 7 or part:
        return f"on {_weekday(day, 'en')} {part}".strip() + f" ({_date(day, today, 'en')})"
    return f"on {_dated(day, today, 'en')}"


def _days(first: date, last: date, today: date, language: Language) -> str:
    dates = _dates(first, last, today, language)
    if name := _name_of_days(first, last, today, language):
        return f"{name}（{dates}）" if language == "zh" else f"{name} ({dates})"
    if language == "zh":
        return dates
    return f"from {_dated(first, today, language)} to {_dated(last, today, language)}"


def _name_of_days(first: date, last: date, today: date, language: Language) -> str | None:
    is_chinese, count = language == "zh", (last - first).days + 1
    week = NEAR_WEEKS[language].get(_weeks_away(first, today))
    if week and last.weekday() == 6 and count == 2:
        if today.weekday() == 6 and first > today and not is_chinese:
            week = "this"
        return f"{week}周末" if is_chinese else f"{week} weekend"
    if week and last.weekday() == 6 and count <= 7 and (count == 7 or first == today):
        return f"{week}周" if is_chinese else f"{week} week"
    if (first, last) == month_span(first.year, first.month):
        return f"{first.month}月" if is_chinese else f"in {MONTHS[first.month - 1]}"
    if count <= 16 and first in (today, today + DAY):
        return f"未来{count}天" if is_chinese else f"over the next {count} days"
    if count <= 16 and last in (today, today - DAY):
        return f"过去{count}天" if is_chinese else f"over the last {count} days"
    return None


def _hours(period: Period, today: date, language: Language, clock: Clock) -> str:
    start, end = period.start, period.end
    first, is_chinese = start.date(), language == "zh"
    bounds = start.hour, end.hour + 24 * (end.date() - first).days
    if period.kind == "part" and start.minute == end.minute == 0 and bounds in PARTS[language]:
        return _day(first, today, language, PARTS[language][bounds])
    if period.kind == "hour" and end.timestamp() - start.timestamp() == HOUR.total_seconds():
        hour = clock(start)
        return _day(first, today, "zh", hour) if is_chinese else f"at {hour} {_day(first, today, 'en')}"
    if end.date() == first or (end.date() == first + DAY and end.time() == time()):
        closing = clock(end) if end.time() != time() else "24:00" if is_chinese else "midnight"
        if is_chinese:
            return _day(first, today, "zh", f"{start:%H:%M}至{closing}")
        return f"from {clock(start)} to {closing} {_day(first, today, 'en')}"
    if is_chinese:
        return "至".join(f"{_date(moment.date(), today, 'zh')}{moment:%H:%M}" for moment in (start, end))
    opening, closing = (f"{clock(moment)} {_day(moment.date(), today, 'en')}" for moment in (start, end))
    return f"from {opening} to {closing}"


def _weeks_away(day: date, today: date) -> int:
    return (monday_of(day) - monday_of(today)).days // 7


def _weekday(day: date, language: Language) -> str:
    return "周" + "一二三四五六日"[day.weekday()] if language == "zh" else WEEKDAYS[day.weekday()]


def _date(day: date, today: date, language: Language) -> str:
    if language == "zh":
        return f"{day.year}年" * (day.year != today.year) + f"{day.month}月{day.day}日"
    return f"{day.day} {MONTHS[day.month - 1][:3]}" + f" {day.year}" * (day.year != today.year)


def _dated(day: date, today: date, language: Language) -> str:
    text = _date(day, today, language)
    return text if language == "zh" else f"{_weekday(day, language)[:3]} {text}"


def _dates(first: date, last: date, today: date, language: Language) -> str:
    opening, closing = _date(first, today, language), _date(last, today, language)
    is_one_month = (first.year, first.month) == (last.year, last.month)
    if language == "zh":
        return f"{opening}至{last.day}日" if is_one_month else f"{opening}至{closing}"
    return f"{first.day}–{closing}" if is_one_month else f"{opening} – {closing}"
