"""The weather tool. The default model is trained on its name, description and parameters."""

from edge_agent.tools.tool import Context, tool
from edge_agent.types import Result


@tool(read_only=True)
def weather(context: Context, place: list[str] | None = None, when: list[str] | None = None) -> Result:
    """Weather forecast for places and times."""
    from edge_agent.weather.answers.reply import reply

    return reply(context, place or [], when or [])
