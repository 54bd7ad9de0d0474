"""A pack is everything the agent needs for one subject: tools, rules and FAQ entries."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.marks import Mark
from edge_agent.tools.tool import Context, Tool, Wording
from edge_agent.types import Call, JsonObject, Language

if TYPE_CHECKING:
    from edge_agent.base.settings import Settings

Matcher = Callable[[Context], Sequence[Call]]
"""A rule written as a function: the calls that a question asks for, or none."""


@dataclass(frozen=True)
class Rule:
    """Sentence patterns that call a tool without the model.

    In a pattern, `{bed}` captures an argument, `(a|b)` is a choice, `[a]` is optional and `*` is any words.
    """

    tool: str
    patterns: Sequence[str]
    args: JsonObject = field(default_factory=dict)
    """Fixed arguments, added to the captured ones."""


@dataclass(frozen=True)
class Faq:
    """A fixed answer, matched by the words of its example questions."""

    questions: Sequence[str]
    answer: Wording
    fallback: bool = False
    """Served only at level 3, because a tool answers these questions better."""


@dataclass(frozen=True)
class Pack:
    name: str
    tools: Sequence[Tool] = ()
    rules: Sequence[Rule | Matcher] = ()
    faq: Sequence[Faq] = ()
    reports: Sequence[str] = ()
    """Fields that every JSON answer carries, as lists that `Result.report` fills."""
    settings: type | None = None
    """A dataclass that describes the settings table named after the pack."""
    revision: "Callable[[Settings], str] | None" = None
    """A cheap stamp of the pack's stored data. Cached answers are dropped when it changes."""
    refresh: "Callable[[Settings], None] | None" = None
    """Background work, which the daemon runs every few minutes."""
    close: Callable[[], object] | None = None
    """Called when the agent closes."""


@dataclass(frozen=True)
class BuiltInPack(Pack):
    """One of our own packs, which may take part in marking and reading."""

    mark: Callable[[Context], Sequence[Mark]] | None = None
    """Its own marks in the question, such as places or devices."""
    read: Callable[[Context, Sequence[Mark], Stretch], Sequence[Clause]] | None = None
    """Its rules: the clauses of a stretch of the question, or none if that is not plainly for this pack."""
    bind: Callable[[Context, Clause, Sequence[Mark]], Clause] | None = None
    """Given a clause for one of its tools and the marks in it: the clause with all that the tool will use."""
    describe: Callable[[Call, Language], str] | None = None
    """A call to one of its tools in words, to follow "Shall I"."""


@dataclass(frozen=True)
class Deferred:
    """Returned by a tool of a request's own pack: the calls that the caller is to run for it."""

    calls: Sequence[Call]
    state: JsonObject = field(default_factory=dict)
    """As `Result.state`."""
