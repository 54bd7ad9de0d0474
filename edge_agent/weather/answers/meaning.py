"""Making one sensible question of any combination of arguments."""

from collections.abc import Mapping

from edge_agent.weather.answers.activities import Activity
from edge_agent.weather.answers.criteria import (
    WeatherCriterion,
    of_activity,
    of_figure,
    of_threshold,
    subjects,
)
from edge_agent.weather.answers.hazards import ANY_HAZARD
from edge_agent.weather.answers.thresholds import Threshold
from edge_agent.weather.options import WeatherSettings
from edge_agent.weather.query import Ask, Query, Subject

TIMINGS = frozenset({"when", "when_ends", "how_long"})
FIGURES = frozenset({"temperature", "high", "low", "feels"})
_WISHED_FOR = frozenset({"general", "temperature", "hot", "dry", "calm", "sunny", "nice", "wear"})
_NARROWER = {
    ("hot", "mild"): "warm",
    ("cold", "mild"): "cool",
    ("rain", "torrential"): "torrent",
    ("rain", "heavy"): "downpour",
    ("rain", "ground"): "mud",
    ("rain", "mud"): "mud",
    ("snow", "lying"): "lying_snow",
    ("ice", "freezes"): "frost",
    ("dry", "mud"): "firm",
    ("dry", "ground"): "firm",
    ("snow", "ground"): "lying_snow",
    ("air", "polluted"): "smog",
    ("humidity", "little"): "arid",
    ("wind", "heavy"): "gale",
}
"""What a hint makes of a subject."""
_IMPLIED: dict[str, Subject] = {"mud": "rain", "lying": "snow", "freezes": "frost"}
"""The subject that a hint stands for, where there is none."""


def settled(query: Query, known: Mapping[str, Activity]) -> Query:
    """With an ask, and with either a subject or an activity."""
    if query.activity is not None and query.activity not in known:
        query = query._replace(activity="other")
    query = query._replace(subject=query.subject or query.also, also=query.also if query.subject else None)
    query = query._replace(
        ask=query.ask or _usual_ask(query), also=None if query.also == query.subject else query.also
    )
    query = _as_a_job(_as_a_subject(_as_an_ask(query)))
    if query.activity and query.subject:
        query = _one_of_the_two(query, known[query.activity])
    if query.activity or query.subject not in (None, "general", "wear"):
        return query
    if query.threshold and query.ask != "chance":
        return query._replace(subject="temperature")
    if query.length or query.ask in ("when_ends", "how_long", "chance"):
        return query._replace(subject="dry" if query.length else "rain")
    if query.ask in ("which", "compare", "when") and query.subject != "wear":
        return query._replace(subject="nice")
    return query._replace(subject=query.subject or "general")


def criterion_of(
    query: Query, threshold: Threshold | None, known: Mapping[str, Activity], options: WeatherSettings
) -> WeatherCriterion | None:
    """None for the subjects that are only described: the outlook, clothes, the sun."""
    if threshold:
        return of_threshold(threshold)
    if query.activity:
        return of_activity(known[query.activity])
    subject = str(query.subject)
    if subject in FIGURES:
        return of_figure(subject, with_mean=query.has("average"))
    if subject == "hazards":
        return ANY_HAZARD
    # "How much rain, is it muddy?" and "When is it heaviest?" are about the rain itself.
    is_judged = query.ask not in ("amount", "chance", "which", "compare")
    hints = [hint for hint in query.hints if is_judged or hint in ("polluted", "little", "mild")]
    name = next(
        (narrow for (wide, hint), narrow in _NARROWER.items() if wide == subject and hint in hints), subject
    )
    criterion = subjects(options).get(name)
    if criterion and query.ask in ("amount", "chance", "outlook") and name in ("dry", "calm", "air"):
        return subjects(options)[{"dry": "rain", "calm": "wind", "air": "smog"}[name]]
    return criterion


def _as_an_ask(query: Query) -> Query:
    """The ask that the hints settle."""
    if query.ask == "chance" and query.has("polar"):
        return query._replace(ask="whether")  # "Any risk of frost?"
    is_a_pair = len(query.when) == 2 or len(query.place) + query.has("here") == 2
    if query.ask == "amount" and is_a_pair and query.has("versus") and not query.threshold:
        return query._replace(ask="which")  # "How much warmer is it than …?"
    is_a_change = query.has("change") and query.subject in ("hot", "cold") and query.when
    if query.ask == "whether" and is_a_change and not (query.threshold or query.activity or query.length):
        return query._replace(ask="compare")  # "Will it be cooler tomorrow?"
    if query.ask == "whether" and query.subject == "rain" and query.negated and query.has("some_day"):
        return query._replace(subject="dry", negated=False)  # One day without rain, and not all.
    if query.activity and query.subject == "cold" and query.ask == "when":
        return query._replace(ask="which")  # The coolest time for it.
    return query


def _as_a_subject(query: Query) -> Query:
    """What has no option of its own, such as mud or a thaw, as the subject that settles it."""
    if query.activity == "field_work" and not query.subject and not query.has("too", "enough", "advice"):
        is_of_the_ground = query.ask == "whether" and query.has("mud", "lying") and not query.negated
        query = query._replace(activity=None) if is_of_the_ground else query
    if not query.activity and query.subject in (None, "general", "other"):
        implied = (subject for hint, subject in _IMPLIED.items() if query.has(hint))
        query = query._replace(subject=next(implied, query.subject))
    if query.activity == "sailing" and query.has("enough_wind") and not query.threshold:
        return query._replace(activity=None, subject="wind", threshold="10 km/h", bound="above")
    if query.subject in ("rain", "snow") and query.ask == "whether" and query.has("ceased"):
        return query._replace(negated=True)
    if query.subject in ("snow", "ice", "frost") and query.has("thaw") and not query.threshold:
        ask = "when" if query.ask in TIMINGS else query.ask
        return query._replace(subject="temperature", ask=ask, threshold="0 °C", bound="above", negated=False)
    if query.subject == "rain" and query.length and not query.threshold:
        return query._replace(subject="dry", negated=False)  # Hardly anyone looks for a run of wet days.
    return query


def _as_a_job(query: Query) -> Query:
    if query.has("guessed_job") and query.has("unsure") and query.activity and query.ask == "whether":
        return query._replace(activity=None)  # The outlook is true, whichever job was meant.
    if query.activity != "coat":
        return query
    if not query.has("enough"):
        return query._replace(activity="winter_coat") if query.has("thick") else query
    # A jacket is enough where no winter coat is needed. Of a winter coat, only the figures can tell.
    if query.has("thick"):
        return query._replace(activity=None, subject="wear")
    return query._replace(activity="winter_coat", subject=None, negated=True)


def _usual_ask(query: Query) -> Ask:
    if query.activity or query.threshold or query.length or query.negated:
        return "whether"
    return "outlook"


def _one_of_the_two(query: Query, activity: Activity) -> Query:
    """ "Warm enough for shorts?" is about the shorts, and "How windy is it for the ride?" about the wind."""
    if query.has("too") and query.ask == "whether" and not query.threshold:
        return query._replace(subject=None, also=None, negated=True)
    is_about_job = query.subject in ("general", "nice", "wear") or (
        query.ask in ("whether", *TIMINGS)
        and not query.threshold
        and bool(
            query.has("enough", "cold_enough", "enough_wind")
            or activity.when
            or (query.subject in _WISHED_FOR and query.activity != "other")
        )
    )
    return query._replace(subject=None, also=None) if is_about_job else query._replace(activity=None)
