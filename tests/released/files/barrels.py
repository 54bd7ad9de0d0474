"""The two Python examples of the release's docs/tools.md."""

from edge_agent import tool

LEVELS = {1: 72, 2: 38}


@tool(read_only=True, say="Rain barrel {barrel} is {result}% full.")
def barrel_level(barrel: int) -> int:
    """Read how full a rain barrel is."""
    return LEVELS[barrel]


def is_short(minutes: int) -> str | None:
    return None if minutes <= 20 else "The limit is 20 minutes."


@tool(checks=[is_short])
def run_sprinkler(minutes: int) -> None:
    """Run the sprinkler for some minutes."""
