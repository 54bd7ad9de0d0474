"""A decoder copies the user's words; this puts them in the form that the tool's schema asks for."""

import re
from datetime import date, datetime
from typing import Any

from edge_agent.language import all_words, phrases
from edge_agent.language.marking import mark
from edge_agent.language.marks import Moment
from edge_agent.language.text import terms
from edge_agent.types import JsonObject

_DATE_FORM = r"(?i)\b(?:yyyy|year|mm|month|dd|day)([-/.])(?:mm|month|dd|day)\1(?:yyyy|year|dd|day)\b"
_DATE_FIELDS = {"y": "%Y", "m": "%m", "d": "%d"}


def conform(schema: JsonObject, value: Any, now: datetime, name: str = "") -> Any:
    """Whatever is not understood is left as it is, for validation to judge."""
    if isinstance(value, dict):
        properties = schema.get("properties", {})
        return {key: conform(properties.get(key, {}), item, now, key) for key, item in value.items()}
    if isinstance(value, list):
        items = {"description": schema.get("description", "")} | schema.get("items", {})
        return [conform(items, item, now, name) for item in value]
    if not isinstance(value, str) or not value or "enum" in schema:
        return value
    about = schema.get("description", "")
    if form := date_form(schema):
        if re.fullmatch(r"\d\d?[-/.]\d\d?[-/.]\d+", value):
            return value  # Only the tool knows whether 03/04 is in March.
        day = _day(value, now)
        return day.strftime(form) if day else value
    if "currency" in name.lower() and not re.search(r"(?i)\bname\b", about):
        return _currency(value)
    # Options that are listed only in the description: "cups" is meant for 'cup'.
    listed = re.findall(r"""(?<!\w)['"]([^'"]{1,40})['"]""", about)
    listed = [option for option in listed if option.replace(" ", "").isalpha() and value not in listed]
    return next((option for option in listed if terms(value) and terms(option) == terms(value)), value)


def unread_date(schema: JsonObject, args: JsonObject) -> str | None:
    """The argument that should be a date, but holds words such as "31 February"."""
    for name, item in schema.get("properties", {}).items():
        if item.get("format") == "date" and name in args and not re.match(r"\d{4}-", str(args[name])):
            return str(name)
    return None


def date_form(schema: JsonObject) -> str | None:
    if schema.get("format") == "date":
        return "%Y-%m-%d"
    if form := re.search(_DATE_FORM, schema.get("description", "")):
        return form[1].join(_DATE_FIELDS[field[0].lower()] for field in form[0].split(form[1]))
    return None


def _day(words: str, now: datetime) -> date | None:
    """Only a date that is one in all its words."""
    days = [
        (m.start, m.end, m.value.day) for m in mark(words, now) if isinstance(m.value, Moment) and m.value.day
    ]
    return next((day for start, end, day in days if not terms(words[:start] + " " + words[end:])), None)


def _currency(words: str) -> str:
    said = words.lower().removesuffix("s")
    tables = (table.items() for table in all_words("currencies"))
    return next((code for table in tables for code, names in table if said in phrases(names)), words)
