"""The model copies the user's words; this puts them in the form that the tool's schema asks for."""

import re
from datetime import date, datetime, timedelta
from typing import Any

from edge_agent.language.text import terms
from edge_agent.types import JsonObject

_DATE_FORM = r"(?i)\b(?:yyyy|year|mm|month|dd|day)([-/.])(?:mm|month|dd|day)\1(?:yyyy|year|dd|day)\b"
_DATE_FIELDS = {"y": "%Y", "m": "%m", "d": "%d"}
_DAYS_AHEAD = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1, "day after tomorrow": 2}
_DAYS_AHEAD |= {"昨天": -1, "今天": 0, "今晚": 0, "明天": 1, "后天": 2, "大后天": 3}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_CURRENCIES = {  # The first match wins, so the plain dollar, pound and peso come after the others.
    "CAD": "canadian|加元",
    "AUD": "australian|澳元",
    "NZD": "new zealand",
    "SGD": "singapore",
    "HKD": "hong kong|港币|港元",
    "MXN": "mexican",
    "BRL": "brazilian",
    "ZAR": r"\brands?\b",
    "SEK": "swedish",
    "NOK": "norwegian",
    "DKK": "danish",
    "CHF": "swiss|瑞士法郎",
    "INR": "indian|^rupees?$",
    "KRW": "korean|^won$|韩元",
    "RUB": "ro?ubles?|卢布",
    "JPY": r"\byen\b|日元",
    "CNY": "yuan|renminbi|^rmb$|人民币",
    "EUR": r"\beuros?\b|€|欧元",
    "GBP": "british|sterling|^pounds?$|£|英镑",
    "USD": r"^(?:(?:us|u\.s\.|united states|american) ?)?(?:dollars?)?$|^\$$|美元",
}


def conform(schema: JsonObject, value: Any, today: date, name: str = "") -> Any:
    """Whatever is not understood is left as it is, for validation to judge."""
    if isinstance(value, dict):
        properties = schema.get("properties", {})
        return {key: conform(properties.get(key, {}), item, today, key) for key, item in value.items()}
    if isinstance(value, list):
        items = {"description": schema.get("description", "")} | schema.get("items", {})
        return [conform(items, item, today, name) for item in value]
    if not isinstance(value, str) or not value or "enum" in schema:
        return value
    about = schema.get("description", "")
    if form := _date_form(schema):
        day = _day(value, today)
        return day.strftime(form) if day else value
    if "currency" in name.lower() and not re.search(r"(?i)\bname\b", about):
        return next((code for code, names in _CURRENCIES.items() if re.search(names, value.lower())), value)
    # Options that are listed only in the description: "cups" is meant for 'cup'.
    listed = re.findall(r"""(?<!\w)['"]([^'"]{1,40})['"]""", about)
    return next((option for option in listed if terms(value) and terms(option) == terms(value)), value)


def unread_date(schema: JsonObject, args: JsonObject) -> str | None:
    """The argument that should be a date, but holds words such as "31 February"."""
    for name, item in schema.get("properties", {}).items():
        if item.get("format") == "date" and name in args and not re.match(r"\d{4}-", str(args[name])):
            return str(name)
    return None


def _date_form(schema: JsonObject) -> str | None:
    if schema.get("format") == "date":
        return "%Y-%m-%d"
    if form := re.search(_DATE_FORM, schema.get("description", "")):
        return form[1].join(_DATE_FIELDS[field[0].lower()] for field in form[0].split(form[1]))
    return None


def _day(words: str, today: date) -> date | None:
    said = re.sub(r"^(?:(?:on|for|the|this) )+", "", words.lower())
    if said in _DAYS_AHEAD:
        return today + timedelta(days=_DAYS_AHEAD[said])
    if found := re.fullmatch(
        rf"(next |下个?)?(?:({_WEEKDAYS.replace(' ', '|')})|(?:周|星期)([一二三四五六日]))", said
    ):
        weekday = _WEEKDAYS.split().index(found[2]) if found[2] else "一二三四五六日".index(found[3])
        ahead = weekday - today.weekday()
        return today + timedelta(days=ahead + 7 if found[1] else ahead % 7)
    if found := re.fullmatch(r"(?:(\d{4})年)?(\d{1,2})月(\d{1,2})[日号]", said):
        said = f"{found[1] or today.year}-{found[2]}-{found[3]}"
    return _written_day(said, today)


def _written_day(said: str, today: date) -> date | None:
    """Only a date that names its own day and month, and in one way: 03/04 is left to the tool."""
    from dateutil import parser

    try:
        readings = {
            parser.parse(said, default=datetime(today.year, month, day), dayfirst=day_first).date()  # noqa: DTZ001
            for month, day, day_first in ((1, 1, False), (3, 28, not re.match(r"\d{4}", said)))
        }
    except (ValueError, OverflowError):
        return None
    return readings.pop() if len(readings) == 1 else None
