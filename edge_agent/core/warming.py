"""Having imports, patterns and the model ready, which on a slow board would cost the first asker seconds."""

import time

from edge_agent.core.request import Request
from edge_agent.core.turn import Core
from edge_agent.llm.model import Prompt
from edge_agent.reasoning.model_clauses import specs
from edge_agent.tools.toolbox import Toolbox
from edge_agent.types import RULES

_PATIENCE_S = 120.0


def rehearse_rules(core: Core) -> None:
    deadline = time.monotonic() + _PATIENCE_S
    core.answer(Request(_samples(core)[0], level=RULES, use_cache=False, deadline=deadline, rehearsal=True))


def sample_prompts(core: Core) -> list[Prompt]:
    """At least two typical prompts for the core's model."""
    reads = core.model.reads
    tools = specs(core.toolbox if reads else Toolbox(core.toolbox.standing))
    return [Prompt(text, tools, whole=reads) for text in _samples(core)]


def _samples(core: Core) -> list[str]:
    """The questions that the built-in packs list for their stock answers."""
    entries = (entry for pack in core.toolbox.standing for entry in pack.faq if entry.fallback)
    return [*(entry.questions[0] for entry in entries), "Hello", "Thank you"]
