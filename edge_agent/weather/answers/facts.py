"""A spell's figures as phrases: "9 to 14°C", "a 94% chance of rain (25 mm)". None without a figure."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable

from edge_agent.weather.answers.limits import EVENTS, MEASURES, TEMPERATURES, Limit, is_snowing, is_wet
from edge_agent.weather.answers.spell import Spell
from edge_agent.weather.answers.voice import Voice
from edge_agent.weather.conditions import CONDITIONS, RAINY, SKIES, STORMY

COMPASS = ("north", "north_east", "east", "south_east", "south", "south_west", "west", "north_west")
_UV_FROM = (3, 6, 8, 11)
_AQI_UP_TO = (50, 100, 150, 200, 300)
_FEELS_DIFFERENT_C = 3


def facts(voice: Voice, spell: Spell, names: Iterable[str]) -> str:
    return voice.clauses(*(fact(voice, spell, name) for name in names))


def fact(voice: Voice, spell: Spell, name: str) -> str | None:
    if name in _PHRASES:
        return _PHRASES[name](voice, spell)
    value = spell.figure(MEASURES[name].highest)
    return None if value is None else voice.say(f"fact.{name}", figure=figure(voice, name, value))


def figure(voice: Voice, what: str, value: float) -> str:
    """A measure's value with its unit."""
    if what in TEMPERATURES:
        return voice.degrees(value)
    if what in ("wind", "gust"):
        return voice.speed(value)
    if what in ("rain", "snow"):
        return voice.depth(value * 10, "cm") if what == "snow" else voice.depth(value)
    if what == "visibility":
        return voice.distance(value)
    return f"{round(value)}" + {"pressure": " hPa", "uv": "", "air": ""}.get(what, "%")


def reason(voice: Voice, spell: Spell, limit: Limit) -> str | None:
    """The figure by which a limit is met, with the hours that it looks back or ahead."""
    if limit.what in EVENTS:
        text = fact(voice, limit.reach(spell), limit.what)
    elif limit.what in ("mean", "feels") and not (limit.before or limit.after):
        text = _dress(voice, spell)
    elif (value := limit.figure(spell)) is None:
        return None
    elif limit.what in ("temperature", "high") and spell.length_h <= 1 and not (limit.before or limit.after):
        text = voice.degrees(value)
    else:
        side = {"temperature": "high" if limit.below is None else "low"}.get(limit.what, limit.what)
        is_too_little = limit.below is not None and side in ("high", "wind")
        text = voice.say(f"fact.{side}{'_only' * is_too_little}", figure=figure(voice, limit.what, value))
    if not (limit.before or limit.after):
        return text
    key = "fact.before" if limit.before else "fact.after"
    return text and voice.say(key, fact=text, hours=voice.lasting(limit.before or limit.after, "hour"))


def falls(voice: Voice, spell: Spell) -> str:
    is_rainy = not spell.conditions.isdisjoint(RAINY)
    return voice.say("falls." + ("rain" if not is_snowing(spell) else "both" if is_rainy else "snow"))


def bearing(spell: Spell) -> str | None:
    degrees = spell.given("wind_from_deg")
    return None if degrees is None else COMPASS[round(degrees / 45) % 8]


def _temperature(voice: Voice, spell: Spell) -> str | None:
    low, high = spell.given("temp_min_c"), spell.given("temp_max_c")
    if low is None or high is None:
        return fact(voice, spell, "high") or fact(voice, spell, "low")
    return voice.degree_range(low, high)


def _feels(voice: Voice, spell: Spell) -> str | None:
    low, high, air = spell.given("feels_min_c"), spell.given("feels_max_c"), _temperature(voice, spell)
    if low is None or high is None:
        return air and voice.say("fact.no_feels", air=air)
    return voice.clauses(air, voice.say("fact.feels", figure=voice.degree_range(low, high)))


def _dress(voice: Voice, spell: Spell) -> str | None:
    """The temperature, and what it feels like if that is much colder."""
    felt, low = spell.given("feels_min_c"), spell.given("temp_min_c")
    differs = felt is not None and low is not None and low - felt >= _FEELS_DIFFERENT_C
    return _feels(voice, spell) if differs else _temperature(voice, spell)


def _wet(voice: Voice, spell: Spell) -> str | None:
    amount, chance = spell.given("precip_mm"), spell.given("precip_chance_pct")
    words = {"falls": falls(voice, spell), "figure": voice.depth(amount or 0)}
    if chance and not (spell.is_past and amount is not None):
        key = "fact.chance_of_amount" if amount else "fact.chance_of"
        return voice.say(key, a=voice.article(round(chance)), odds=chance, **words)
    if amount:
        return voice.say("fact.melted" if is_snowing(spell) else "fact.amount", **words)
    if (wet := is_wet(spell)) is None:
        return None
    return _worst_sky(voice, spell) if wet else voice.say("fact.dry")


def _snowfall(voice: Voice, spell: Spell) -> str | None:
    if spell.given("snow_cm"):
        return fact(voice, spell, "snow")
    cold = _temperature(voice, spell)
    return voice.clauses(_wet(voice, spell), cold) if is_snowing(spell) else _sky_and_wet(voice, spell)


def _sky_and_wet(voice: Voice, spell: Spell) -> str | None:
    return voice.clauses(
        _wet(voice, spell) if is_wet(spell) else _sky(voice, spell), _temperature(voice, spell)
    )


def _lying_snow(voice: Voice, spell: Spell) -> str | None:
    if not EVENTS["lying_snow"](spell):
        return _sky_and_wet(voice, spell)
    depth = spell.widened(24).given("snow_cm")
    snow = voice.say("fact.snow", figure=figure(voice, "snow", depth)) if depth else voice.say("falls.snow")
    return voice.clauses(voice.say("fact.lying_snow", snow=snow), _temperature(voice, spell))


def _ice(voice: Voice, spell: Spell) -> str | None:
    if "freezing_rain" in spell.widened(3).conditions:
        return voice.clauses(voice.say("condition.freezing_rain"), fact(voice, spell, "low"))
    if EVENTS["lying_snow"](spell):
        return _lying_snow(voice, spell)
    return voice.clauses(voice.say("fact.glaze") if EVENTS["ice"](spell) else None, fact(voice, spell, "low"))


def _sky(voice: Voice, spell: Spell) -> str | None:
    return spell.sky and voice.say(f"condition.{spell.sky}")


def _worst_sky(voice: Voice, spell: Spell) -> str | None:
    worst = max(spell.conditions.difference(SKIES), key=CONDITIONS.index, default=None)
    return worst and voice.say(f"condition.{worst}")


def _storm(voice: Voice, spell: Spell) -> str | None:
    return _worst_sky(voice, spell) if spell.conditions & STORMY else _sky(voice, spell) or _wet(voice, spell)


def _fog(voice: Voice, spell: Spell) -> str | None:
    seen = fact(voice, spell, "visibility")
    return (
        voice.clauses(voice.say("condition.fog"), seen)
        if EVENTS["fog"](spell)
        else seen or _sky(voice, spell)
    )


def _wind(voice: Voice, spell: Spell) -> str | None:
    if (speed := spell.given("wind_kmh")) is None:
        return None
    origin = voice.say(f"origin.{point}") if (point := bearing(spell)) and not spell.spans_days else ""
    return voice.say(
        "fact.wind_now" if spell.length_h <= 1 else "fact.wind_from", figure=voice.speed(speed), origin=origin
    )


def _cloud(voice: Voice, spell: Spell) -> str | None:
    cover = spell.given("cloud_pct")
    return _sky(voice, spell) if cover is None else voice.say("fact.cloud", figure=f"{round(cover)}%")


def _uv(voice: Voice, spell: Spell) -> str | None:
    if (index := spell.given("uv_index")) is None:
        return None
    band = voice.say(f"uv_band.{bisect_right(_UV_FROM, round(index))}")
    return voice.say("fact.banded", fact=voice.say("fact.uv", figure=round(index)), band=band)


def _air(voice: Voice, spell: Spell) -> str | None:
    index, others = spell.given("us_aqi"), []
    if index is not None:
        band = voice.say(f"air_band.{bisect_left(_AQI_UP_TO, index)}")
        others.append(voice.say("fact.banded", fact=voice.say("fact.air", figure=round(index)), band=band))
    for name in ("european_aqi", "pm2_5_ugm3")[index is not None :]:
        if (value := spell.given(name)) is not None:
            others.append(voice.say(f"fact.{name}", figure=round(value)))
    return voice.clauses(*others)


def _soaked(voice: Voice, spell: Spell) -> str | None:
    limits = (Limit("rain", above=0, before=hours) for hours in (24, 72))
    wettest = next((limit for limit in limits if (limit.figure(spell) or 0) > 3), None)
    return reason(voice, spell, wettest or Limit("wet", before=24))


_PHRASES: dict[str, Callable[[Voice, Spell], str | None]] = {
    "temperature": _temperature,
    "feels": _feels,
    "dress": _dress,
    "wet": _wet,
    "rain": _wet,
    "chance": _wet,
    "downpour": _wet,
    "torrent": _wet,
    "snowfall": _snowfall,
    "lying_snow": _lying_snow,
    "ice": _ice,
    "sky": _sky,
    "storm": _storm,
    "fog": _fog,
    "wind": _wind,
    "cloud": _cloud,
    "uv": _uv,
    "air": _air,
    "soaked": _soaked,
}
