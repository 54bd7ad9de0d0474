"""A weather question as the tool is given it."""

from typing import Literal, NamedTuple, get_args

Subject = Literal[
    "general", "temperature", "hot", "cold", "high", "low", "feels", "frost", "ice", "rain", "dry", "snow",
    "hail", "storm", "wind", "calm", "sunny", "cloudy", "fog", "humidity", "uv", "air", "pressure", "sunrise",
    "sunset", "daylight", "nice", "bad", "hazards", "wear", "other",
]  # fmt: skip
Also = Literal[
    "temperature", "hot", "cold", "frost", "rain", "dry", "snow", "storm", "wind", "calm", "sunny", "fog",
    "humidity",
]  # fmt: skip
Ask = Literal["outlook", "whether", "amount", "chance", "when", "when_ends", "how_long", "which", "compare"]
Bound = Literal["above", "below", "always_above", "always_below"]
ActivityName = Literal[
    "washing", "spraying", "painting", "concrete", "hay", "mowing", "bonfire", "field_work", "cycling",
    "driving", "sailing", "outdoors", "exercise", "car_wash", "stargazing", "swimming", "kite", "drone",
    "skiing", "shorts", "other", "watering", "covering_plants", "livestock", "pipes", "snow_chains",
    "heating", "cooling", "umbrella", "coat", "gloves", "sunscreen", "sunglasses",
]  # fmt: skip

NEEDS = frozenset(get_args(ActivityName)[get_args(ActivityName).index("watering") :])
"""Of these, yes means that it is needed. Of the others, that the weather suits it."""
SUBJECTS = frozenset(get_args(Subject))
SUN = frozenset({"sunrise", "sunset", "daylight"})


class Query(NamedTuple):
    place: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    subject: Subject | None = None
    also: Also | None = None
    ask: Ask | None = None
    threshold: str | None = None
    bound: Bound | None = None
    length: str | None = None
    activity: str | None = None
    """A name in `activities.toml`, ours or the owner's."""
    negated: bool = False
    follows: bool = False
    units: tuple[str, ...] = ()
    """Names that `choose_units` knows."""
    hints: tuple[str, ...] = ()
    """Closed classes of words that narrow the question: the keys of `hint` in `rules/words.*.toml`,
    and a few that `rules/hints.py` derives. With `unsure`, no verdict is given."""
    between: tuple[str, ...] = ()
    """A start and an end in ISO 8601, for code that must ask about the same hours again."""

    def has(self, *hints: str) -> bool:
        return any(hint in self.hints for hint in hints)
