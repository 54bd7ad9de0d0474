"""Families of topics. The names are the keys of the topic tables in `data/words.*.toml`."""

UNAVAILABLE = frozenset({"pollen", "warnings", "other"})
SUN = frozenset({"sunrise", "sunset", "daylight"})
GARMENTS = frozenset({"umbrella", "coat", "jacket", "gloves", "shorts", "sunglasses"})
_PASTIMES = frozenset({"exercise", "outing", "stars", "swim", "kite", "drone", "ski"})
ACTIVITIES = _PASTIMES | {"laundry", "carwash", "paint", "spray", "watering"}
CHORES = frozenset({"cover", "uncovered", "vents", "shade", "watering", "heating", "cooling", "ice"})
WARMTH = frozenset({"hot", "warm", "cool", "cold", "frost"})
FIGURES = frozenset(
    {"general", "temperature", "high", "low", "feels", "swing", "wind", "humidity", "uv", "air", "pressure"}
)
