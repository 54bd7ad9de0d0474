"""A request with all that its answer depends on, and the cache keys that follow from that."""

import time
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from edge_agent import __version__
from edge_agent.base import notices
from edge_agent.base.timeouts import within
from edge_agent.cache import digest
from edge_agent.core.dialogue import LAST
from edge_agent.core.request import Request
from edge_agent.llm.model import Exchange
from edge_agent.memory import Session
from edge_agent.reasoning.moods import mood
from edge_agent.tools.pack import Pack
from edge_agent.tools.tool import Context
from edge_agent.tools.toolbox import Toolbox
from edge_agent.types import RULES

if TYPE_CHECKING:
    from edge_agent.core.turn import Core

_REVISION_S = 2.0


class Situation(NamedTuple):
    core: "Core"
    request: Request
    context: Context
    toolbox: Toolbox
    """With the tools that the request brings."""
    session: Session
    can_ask: bool
    """Whether a reply to a question back would reach us."""

    @property
    def history(self) -> tuple[Exchange, ...]:
        turns = self.session.turns
        return self.request.history or tuple(Exchange(t.question, t.calls, t.answer) for t in turns)

    def result_key(self, level: int) -> str:
        core, context = self.core, self.context
        question = [context.question.casefold().rstrip(" ?!.。"), mood(context.question)]
        last = [(one.question, one.calls[-1:]) for one in self.history[-1:]]
        dialogue = [context.state, self.session.state.get(LAST), last]
        user = [context.user, context.profile, core.memory.revision(context.user)]
        agent = [level, self.request.mode, self.toolbox.signature, level < RULES and core.model.identity]
        return digest(question, dialogue, user, agent, self.data_revision())

    def data_revision(self) -> list[object]:
        packs = (pack for pack in self.toolbox.packs if pack.revision)
        return [__version__, self.core.settings.values, *map(self._revision_of, packs)]

    def _revision_of(self, pack: Pack) -> object:
        revision = partial(pack.revision or str, self.core.settings)
        try:
            return within(_REVISION_S, revision, pack.name) if pack in self.toolbox.owned else revision()
        except Exception as error:  # An owner's code must not cost the answer.
            notices.report(f"The revision of {pack.name} failed, so nothing is cached: {error}")
            return time.time()
