"""A made-up forecast, for trying the product on a box that has no data and no network."""

import math
import random
from itertools import pairwise
from zoneinfo import ZoneInfo

from edge_agent.errors import EdgeAgentError
from edge_agent.weather.conditions import SKIES, Condition
from edge_agent.weather.forecast import DAY, HOUR, SAMPLE, Forecast, Provenance, day_bounds, day_of
from edge_agent.weather.places import Place
from edge_agent.weather.providers.reply import ProviderReply
from edge_agent.weather.store import Record, WeatherStore

DAYS = 10


def store_sample(store: WeatherStore, place: Place, now: int) -> Forecast:
    if (held := store.forecast(place)) and held.newest.source != SAMPLE:
        raise EdgeAgentError(
            f"{place.label('en')} has real data from {held.newest.source}, which a sample must not replace. "
            "Choose another place, or set EDGE_AGENT_HOME to a scratch folder."
        )
    store.put([Record(place, forecast := generate(place, now))])
    return forecast


def generate(place: Place, now: int) -> Forecast:
    """From yesterday on, the same for the same place and day, and roughly right for latitude and season."""
    zone = ZoneInfo(place.timezone)
    today = day_of(now, zone)
    dice = random.Random(f"{place.key} {today}")
    summer = math.cos(2 * math.pi * (today.timetuple().tm_yday - 200) / 365)
    seasonal_c = 28 - 0.006 * place.lat**2 + 0.18 * place.lat * summer
    reply, first = ProviderReply(SAMPLE), day_bounds(day_of(now - DAY, zone), zone)[0]
    skies = [(seasonal_c + dice.uniform(-3, 3), dice.uniform(0, 100)) for _ in range(DAYS + 3)]
    for day, ((mean_c, cloud), (next_mean_c, next_cloud)) in enumerate(pairwise(skies)):
        wind_kmh, wind_from_deg, shower_at = dice.uniform(4, 24), dice.randrange(360), dice.randrange(6, 19)
        for hour in range(24):
            start = first + day * DAY + hour * HOUR
            warmth = math.cos(2 * math.pi * (hour - 15) / 24)
            own_c, next_c = mean_c + (6 - cloud / 30) * warmth, next_mean_c + (6 - next_cloud / 30) * warmth
            temp_c = own_c + (next_c - own_c) * hour / 24  # No step at midnight.
            is_wet = cloud > 60 and shower_at <= hour < shower_at + 4
            precip_mm = dice.uniform(0.3, 2) if is_wet else 0
            values = {
                "temp_c": temp_c,
                "feels_c": temp_c - wind_kmh / 12,
                "precip_mm": precip_mm,
                "snow_cm": 0.7 * precip_mm if temp_c < 0 else 0,
                "chance_pct": round(cloud * (0.95 if is_wet else 0.2)),
                "wind_kmh": wind_kmh + 3 * warmth,
                "wind_from_deg": wind_from_deg,
                "humidity_pct": round(55 + cloud / 4 - 12 * warmth),
                "cloud_pct": round(cloud),
                "uv_index": max(0, math.cos(math.pi * (hour - 12) / 12)) * max(1, seasonal_c / 3.5),
            }
            for name, value in values.items():
                reply.add(reply.hourly, name, (start, start + HOUR), round(value, 1))
            falling: Condition = "light_snow" if temp_c < 0 else "light_rain"
            sky = SKIES[min(int(cloud // 25), len(SKIES) - 1)]
            reply.add_condition(reply.hourly, (start, start + HOUR), falling if is_wet else sky)
    return reply.forecast(Provenance(SAMPLE, now, guessed=True), zone)
