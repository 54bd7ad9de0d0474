"""The weather tool. The reader is trained on its name, description and arguments up to `negated`."""

from edge_agent.tools.tool import Context, tool
from edge_agent.types import Result
from edge_agent.weather.query import ActivityName, Also, Ask, Bound, Query, Subject


@tool(read_only=True)
def weather(
    context: Context,
    place: list[str] | None = None,
    when: list[str] | None = None,
    subject: Subject | None = None,
    also: Also | None = None,
    ask: Ask | None = None,
    threshold: str | None = None,
    bound: Bound | None = None,
    length: str | None = None,
    activity: ActivityName | None = None,
    negated: bool | None = None,
    follows: bool | None = None,
    job: str | None = None,
    units: list[str] | None = None,
    hints: list[str] | None = None,
    between: list[str] | None = None,
) -> Result:
    """Weather forecast for places and times.

    job: One of the owner's own activities, in place of `activity`.
    between: A start and an end in ISO 8601, in place of `when`.
    """
    from edge_agent.weather.answers.reply import reply

    query = Query(
        place=tuple(place or ()),
        when=tuple(when or ()),
        subject=subject,
        also=also,
        ask=ask,
        threshold=threshold,
        bound=bound,
        length=length,
        activity=job or activity,
        negated=bool(negated),
        follows=bool(follows),
        units=tuple(units or ()),
        hints=tuple(hints or ()),
        between=tuple(between or ()),
    )
    return reply(context, query)
