"""An offline agent for small boards. These names are the whole public Python interface."""

from typing import TYPE_CHECKING

from edge_agent.errors import EdgeAgentError
from edge_agent.tools.pack import Faq, Pack, Rule
from edge_agent.tools.tool import Context, Tool, tool
from edge_agent.types import Answer, Call, Failed, Handoff, Result, Step

if TYPE_CHECKING:
    from edge_agent.agent import Agent

__version__ = "0.1.0"
__all__ = [
    "Agent",
    "Answer",
    "Call",
    "Context",
    "EdgeAgentError",
    "Failed",
    "Faq",
    "Handoff",
    "Pack",
    "Result",
    "Rule",
    "Step",
    "Tool",
    "tool",
]


def __getattr__(name: str) -> "type[Agent]":
    # The model's process and a thin client import this package too, and need none of the agent.
    if name == "Agent":
        from edge_agent.agent import Agent

        return Agent
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
