"""Temperatures, and thresholds on any figure."""

from edge_agent.weather.answers.asked import Asked
from edge_agent.weather.answers.limits import Limit
from edge_agent.weather.answers.precipitation import on_days
from edge_agent.weather.answers.scene import Finding, Scene
from edge_agent.weather.answers.units import KMH_PER, MM_PER, beaufort

WARM_C = 20.0
COOL_C = 18.0
WIDE_SWING_C = 10.0
# No air is this hot in Celsius, so "above 80" means Fahrenheit whatever the settings say.
MAX_AIR_C = 56


def degrees(scene: Scene) -> str | None:
    """One figure for a moment, a range for longer."""
    low, high = scene.summary.temp_min_c, scene.summary.temp_max_c
    if high is None:
        return None if low is None else scene.say("temperature.down_to", degrees=scene.voice.degrees(low))
    return (
        scene.say("temperature.up_to", degrees=scene.voice.degrees(high))
        if low is None
        else scene.voice.degree_range(low, high)
    )


def _felt(scene: Scene) -> str | None:
    """What it feels like, where that differs enough to mention."""
    summary = scene.summary
    figures = summary.feels_min_c, summary.feels_max_c, summary.temp_min_c, summary.temp_max_c
    low, high, air_low, air_high = figures
    if low is None or high is None or air_low is None or air_high is None:
        return None
    is_notable = max(abs(low - air_low), abs(high - air_high)) >= 4
    return scene.say("temperature.felt", degrees=scene.voice.degree_range(low, high)) if is_notable else None


def temperature(scene: Scene, asked: Asked) -> Finding | None:
    if (figures := degrees(scene)) is None:
        return None
    return Finding(scene.voice.clauses(scene.say("temperature.plain", degrees=figures), _felt(scene)))


def high(scene: Scene, asked: Asked) -> Finding | None:
    return _extreme(scene, "high", "temp_max_c")


def low(scene: Scene, asked: Asked) -> Finding | None:
    return _extreme(scene, "low", "temp_min_c")


def _extreme(scene: Scene, topic: str, field: str) -> Finding | None:
    if (celsius := getattr(scene.summary, field)) is None:
        return None
    days = [day for day in scene.days if getattr(day.summary, field) == celsius] if scene.spans_days else []
    text = scene.say(f"temperature.{topic}", degrees=scene.voice.degrees(celsius))
    return Finding(scene.voice.clauses(text, days[0].on_day() if days else None))


def _peak(scene: Scene, topic: str) -> Finding:
    """The end of the range that "How hot?" or "How cold?" asks for, then the other."""
    low, high = (scene.voice.degrees(c or 0) for c in (scene.summary.temp_min_c, scene.summary.temp_max_c))
    return Finding(
        scene.voice.clauses(scene.say(f"temperature.{topic}_first", low=low, high=high), _felt(scene))
    )


def swing(scene: Scene, asked: Asked) -> Finding | None:
    low, high, units = scene.summary.temp_min_c, scene.summary.temp_max_c, scene.voice.units
    if low is None or high is None:
        return None
    difference = round(units.degrees(high)) - round(units.degrees(low))
    return Finding(
        scene.say("temperature.swing", difference=difference, degrees=degrees(scene)),
        difference >= units.degrees(WIDE_SWING_C) - units.degrees(0),
    )


def feels(scene: Scene, asked: Asked) -> Finding | None:
    low, high, air = scene.summary.feels_min_c, scene.summary.feels_max_c, degrees(scene)
    if air is None:
        return None
    if low is None or high is None:
        return Finding(scene.say("temperature.no_feels", degrees=air))
    return Finding(scene.say("temperature.feels", felt=scene.voice.degree_range(low, high), degrees=air))


def _is(scene: Scene, topic: str) -> bool | None:
    low, high, options = scene.summary.temp_min_c, scene.summary.temp_max_c, scene.options
    if topic == "frost":
        return None if low is None else low <= options.frost_c
    if high is None:
        return None
    return {
        "hot": high >= options.hot_c,
        "warm": high >= WARM_C,
        "cool": high < COOL_C if scene.voice.language == "en" else high < options.hot_c - 4,
        "cold": high < options.cold_c,
    }[topic]


def warmth(scene: Scene, asked: Asked) -> Finding | None:
    """Hot, warm, cool, cold or frosty."""
    topic = asked.topic
    if (holds := _is(scene, topic)) is None:
        return None
    if asked.form in ("open", "amount") and topic != "frost":
        return (
            temperature(scene, asked)
            if scene.is_moment or scene.summary.temp_min_c is None
            else _peak(scene, "high" if topic in ("hot", "warm") else "low")
        )
    days = [day for day in scene.days if _is(day, topic)] if scene.spans_days else []
    holds = holds or bool(days)
    if topic == "frost":
        low = scene.voice.degrees(scene.summary.temp_min_c or 0)
        text = scene.say("temperature.frost" if holds else "temperature.no_frost", degrees=low)
    else:
        key = "temperature.is" if holds else "temperature.is_not"
        text = scene.say(key, adjective=scene.say(f"adjective.{topic}"), degrees=degrees(scene))
    return Finding(scene.voice.clauses(text, on_days(scene, days), _felt(scene)), holds)


def threshold(scene: Scene, asked: Asked) -> Finding | None:
    """Compare the figure that the topic or the unit names with the question's limit."""
    limit, topic = asked.limit, asked.topic
    assert limit is not None
    summary, voice, unit = scene.summary, scene.voice, limit.unit
    is_degrees = unit in ("C", "F", "degrees")
    if not is_degrees and (topic in ("wind", "calm") or unit in KMH_PER or unit == "force"):
        if summary.wind_kmh is None:
            return None
        wind = (
            beaufort(summary.wind_kmh)
            if unit == "force"
            else summary.wind_kmh / KMH_PER.get(unit or "", KMH_PER[voice.units.speed])
        )
        return _against(scene, limit, wind, "wind", voice.speed(summary.wind_kmh))
    if not is_degrees and topic in ("humidity", "uv", "air", "smog"):
        figure = {"humidity": summary.humidity_pct, "uv": summary.uv_index}.get(topic, summary.us_aqi)
        shown = f"{figure:.0f}{'%' if topic == 'humidity' else ''}" if figure is not None else ""
        return _against(scene, limit, figure, "air" if topic == "smog" else topic, shown)
    if unit == "%":
        return _against(scene, limit, summary.precip_chance_pct, "chance", f"{summary.precip_chance_pct}%")
    if not is_degrees and (topic in ("rain", "snow") or unit in MM_PER):
        metric, mm = (
            ("cm", summary.snow_cm and summary.snow_cm * 10) if topic == "snow" else ("mm", summary.precip_mm)
        )
        per = MM_PER[unit if unit in MM_PER else "in" if voice.units.depth == "in" else metric]
        return _against(
            scene, limit, mm and mm / per, "snow" if topic == "snow" else "rain", voice.depth(mm or 0, metric)
        )
    return _temperature_against(scene, limit, topic)


def _temperature_against(scene: Scene, limit: Limit, topic: str) -> Finding | None:
    summary = scene.summary
    words = scene.context.question.lower()
    stays = any(
        word in words for word in ("stay", "remain", "all day", "all night", "一直", "都在", "全天", "不到")
    )
    upper = topic == "high" or (topic != "low" and limit.above != stays)
    lowest, highest = (
        (summary.feels_min_c, summary.feels_max_c)
        if topic == "feels"
        else (summary.temp_min_c, summary.temp_max_c)
    )
    if (celsius := highest if upper else lowest) is None:
        return None
    in_fahrenheit = limit.unit == "F" or (
        limit.unit != "C" and (scene.voice.units.temperature == "F" or limit.value > MAX_AIR_C)
    )
    figure = celsius * 1.8 + 32 if in_fahrenheit else celsius
    # A rounded figure must not seem to contradict the verdict: 25.3 is above 25.
    shown = (
        f"{round(figure, 1 if round(figure) == limit.value else 0) + 0.0:g}°{'F' if in_fahrenheit else 'C'}"
    )
    measure = (
        "feels" if topic == "feels" else "temperature" if scene.is_moment else "high" if upper else "low"
    )
    return _against(scene, limit, round(figure, 1), measure, shown)


def _against(scene: Scene, limit: Limit, figure: float | None, measure: str, shown: str) -> Finding | None:
    if figure is None:
        return None
    text = scene.say("temperature.figure", measure=scene.say(f"measure.{measure}"), figure=shown)
    return Finding(text, limit.is_met(figure), "threshold")
