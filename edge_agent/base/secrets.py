"""Telling keys and passwords from other values, so that none is shown or stored in a trace."""

import re
from collections.abc import Iterator

_MIN_SECRET_CHARS = 4
_MAX_ITEMS, _MAX_URL_CHARS = 500, 2000
_SECRET_NAME = r"(?i)(?:password|passphrase|secret|token|authorization|api.?key|[_-]key|(?<![a-z])pin)$"
_URL_PASSWORD = r"://[^/:@\s]*:([^/@\s]+)@"
ADDRESS_SETTINGS = ("notify", "notify_others")
"""A push service's address is its key, so the whole of it is secret."""


def is_secret_name(name: object) -> bool:
    return bool(re.search(_SECRET_NAME, str(name)[-20:]))


def secrets_in(value: object, depth: int = 5) -> Iterator[str]:
    """Values under names such as `password` or `api_key`, and the passwords in URLs."""
    if isinstance(value, dict):
        for name, item in value.items():
            if isinstance(item, str | int) and not isinstance(item, bool) and is_secret_name(name):
                if len(str(item)) >= _MIN_SECRET_CHARS:
                    yield str(item)
            elif name in ADDRESS_SETTINGS and isinstance(item, str | list | dict):
                yield from _addresses_in(item)
            elif depth and isinstance(item, dict | list | str):
                yield from secrets_in(item, depth - 1)
    elif isinstance(value, list):
        for item in value[:_MAX_ITEMS] if depth else ():
            yield from secrets_in(item, depth - 1)
    elif isinstance(value, str) and "://" in value:
        yield from re.findall(_URL_PASSWORD, value[:_MAX_URL_CHARS])


def _addresses_in(value: object) -> Iterator[str]:
    if isinstance(value, str) and "://" in value:
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _addresses_in(item)
