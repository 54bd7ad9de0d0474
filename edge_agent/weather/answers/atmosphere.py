"""Sky, wind, humidity, UV, air quality and pressure."""

from bisect import bisect_left, bisect_right

from edge_agent.weather.answers.asked import Asked
from edge_agent.weather.answers.precipitation import is_wet, on_days
from edge_agent.weather.answers.scene import Finding, Scene
from edge_agent.weather.answers.units import beaufort
from edge_agent.weather.conditions import WET

WINDY_KMH = 29.0  # Beaufort 5
GUSTY_KMH = 50.0
HUMID_PCT = 70
ARID_PCT = 40
SUNNY_CLOUD_PCT = 40
CLOUDY_PCT = 60
SUNSCREEN_UV = 3  # The WHO advises protection from here.
_UV_BANDS = (3, 6, 8, 11)
_US_AQI_BANDS = (50, 100, 150, 200, 300)
_EUROPEAN_AQI_BANDS = (20, 60, 80, 100)
_PM2_5_BANDS = (9.0, 35.4, 55.4, 125.4, 225.4)


def sky(scene: Scene) -> str | None:
    condition = scene.summary.condition
    return scene.say(f"condition.{condition}") if condition else None


def is_sunny(scene: Scene) -> bool | None:
    condition, cloud = scene.summary.condition, scene.summary.cloud_pct
    if condition is None:
        return None if cloud is None else cloud <= SUNNY_CLOUD_PCT
    is_bright = condition == "partly_cloudy" and cloud is not None and cloud <= SUNNY_CLOUD_PCT
    return condition in ("clear", "mostly_clear") or is_bright


def _is_cloudy(scene: Scene) -> bool | None:
    condition, cloud = scene.summary.condition, scene.summary.cloud_pct
    if condition == "overcast" or (condition == "partly_cloudy" and scene.voice.language == "zh"):
        return True  # 多云 is the very word asked about.
    if cloud is not None:
        return cloud >= CLOUDY_PCT
    return None if condition is None else condition in WET


def sunshine(scene: Scene, asked: Asked) -> Finding | None:
    """Sunny or cloudy."""
    test = is_sunny if asked.topic == "sunny" else _is_cloudy
    if (holds := test(scene)) is None:
        return None
    if scene.spans_days and (days := [day for day in scene.days if test(day)]):
        return Finding(scene.say(f"sky.{asked.topic}_days", days=on_days(scene, days)), True)
    cloud = scene.summary.cloud_pct
    cover = scene.say("sky.cover", cloud=cloud) if cloud is not None else None
    text = scene.say("sky.plain", sky=sky(scene) or cover)
    return Finding(
        scene.voice.clauses(text, scene.say("sky.with", cover=cover) if sky(scene) and cover else None), holds
    )


def is_windy(scene: Scene) -> bool | None:
    wind, gust = scene.summary.wind_kmh, scene.summary.gust_kmh
    return None if wind is None else wind >= WINDY_KMH or (gust or 0) >= GUSTY_KMH


def wind(scene: Scene, asked: Asked) -> Finding | None:
    summary = scene.summary
    if summary.wind_kmh is None:
        return None
    force = beaufort(summary.wind_kmh)
    strength = scene.say(f"wind.strength_{bisect_right((4, 5, 6, 8), force)}")
    bearing = summary.wind_from_deg
    origin = (
        scene.say(f"wind.from_{round(bearing / 45) % 8}")
        if bearing is not None
        else scene.say("wind.no_origin")
    )
    speed = scene.voice.speed(summary.wind_kmh)
    text = scene.say(
        "wind.now" if scene.is_moment else "wind.peak", strength=strength, origin=origin, speed=speed
    )
    is_gusty = summary.gust_kmh is not None and summary.gust_kmh >= summary.wind_kmh + 10
    gusts = scene.say("wind.gusts", speed=scene.voice.speed(summary.gust_kmh or 0)) if is_gusty else None
    days = on_days(scene, [day for day in scene.days if is_windy(day)]) if scene.spans_days else None
    windy_days = days and scene.say("wind.days", days=days)
    text, detail = scene.voice.clauses(text, gusts, windy_days), asked.detail or ""
    if bearing is None and detail.startswith(("from_", "direction")):
        return Finding(scene.voice.passage(scene.say("wind.no_direction"), text))
    if bearing is not None and detail.startswith("from_"):
        return Finding(text, detail == f"from_{round(bearing / 45) % 8}", "comparison")
    return Finding(text, is_windy(scene) != (asked.topic == "calm"))


def humidity(scene: Scene, asked: Asked) -> Finding | None:
    if (percent := scene.summary.humidity_pct) is None:
        return None
    band = "humid" if percent >= HUMID_PCT else "arid" if percent < ARID_PCT else "moderate"
    text = scene.say(
        "humidity.now" if scene.is_moment else "humidity.mean",
        percent=percent,
        band=scene.say(f"humidity.{band}"),
    )
    return Finding(text, band == ("arid" if asked.topic == "arid" else "humid"))


def uv(scene: Scene, asked: Asked) -> Finding | None:
    if (index := scene.summary.uv_index) is None:
        return None
    band = scene.say(f"uv.band_{bisect_right(_UV_BANDS, round(index))}")
    protects = round(index) >= SUNSCREEN_UV
    text = scene.say("uv.plain", index=round(index), band=band)
    return Finding(scene.voice.clauses(text, scene.say("uv.protect" if protects else "uv.safe")), protects)


def air_band(scene: Scene) -> int | None:
    """0 is good, 1 moderate, and from 2 it is unhealthy for some."""
    summary = scene.summary
    scales = (
        (summary.us_aqi, _US_AQI_BANDS),
        (summary.european_aqi, _EUROPEAN_AQI_BANDS),
        (summary.pm2_5_ugm3, _PM2_5_BANDS),
    )
    return next((bisect_left(bands, figure) for figure, bands in scales if figure is not None), None)


def air(scene: Scene, asked: Asked) -> Finding | None:
    """Good air, or with the topic `smog`, bad air."""
    summary = scene.summary
    if (band := air_band(scene)) is None:
        return None
    figures = {
        "us": summary.us_aqi,
        "european": None if summary.us_aqi is not None else summary.european_aqi,
        "pm": summary.pm2_5_ugm3,
    }
    shown = [
        scene.say(f"air.{scale}", figure=round(figure))
        for scale, figure in figures.items()
        if figure is not None
    ]
    text = scene.say("air.plain", band=scene.say(f"air.band_{band}"), figures=scene.voice.clauses(*shown))
    return Finding(text, (band >= 2) == (asked.topic == "smog"))


def pressure(scene: Scene, asked: Asked) -> Finding | None:
    if (hpa := scene.summary.pressure_hpa) is None:
        return None
    figure = f"{hpa / 33.8639:.2f} inHg" if scene.voice.units.depth == "in" else f"{hpa:.0f} hPa"
    return Finding(scene.say("temperature.figure", measure=scene.say("measure.pressure"), figure=figure))


def sunglasses(scene: Scene, asked: Asked) -> Finding | None:
    if (sunny := is_sunny(scene)) is None or sky(scene) is None:
        return None
    bright = sunny or (scene.summary.condition == "partly_cloudy" and not is_wet(scene))
    reason = scene.say("sky.plain", sky=sky(scene))
    return Finding(scene.say(f"wear.sunglasses_{'yes' if bright else 'no'}", reason=reason), bright, "plain")
