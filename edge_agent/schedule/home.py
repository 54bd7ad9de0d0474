"""Whose clock and sun a job follows."""

from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from edge_agent.tools.tool import Context
from edge_agent.weather.places import Place
from edge_agent.weather.station import Station

ZoneName = str | int | None
"""An IANA name, seconds east of UTC, or None for the box's own zone."""


def home_of(context: Context) -> Place | None:
    return Station.of(context.settings).home_for(context.profile)


def zone_of(context: Context) -> ZoneName:
    """Without a home, the zone of the request's own time."""
    if home := home_of(context):
        return home.timezone
    offset = context.now.utcoffset()
    return (
        None
        if offset is None or offset == context.now.astimezone().utcoffset()
        else int(offset.total_seconds())
    )


def zone_named(name: ZoneName) -> tzinfo:
    if name is None:
        from dateutil.tz import tzlocal

        return tzlocal()
    return ZoneInfo(name) if isinstance(name, str) else timezone(timedelta(seconds=name))
