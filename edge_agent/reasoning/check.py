"""The check between a reading and a change, the same for every reader. It asks; it never repairs."""

from collections.abc import Sequence
from itertools import chain

from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.foreign import is_foreign
from edge_agent.language.messages import message
from edge_agent.reasoning.binding.bound import Binding
from edge_agent.reasoning.objections.corroboration import is_spelled_out
from edge_agent.reasoning.objections.in_clause import against_call
from edge_agent.reasoning.objections.neighbours import from_neighbours
from edge_agent.reasoning.objections.other_things import other_orders, other_things
from edge_agent.reasoning.objections.unused import beyond_read, overlooked
from edge_agent.reasoning.utterance import Utterance
from edge_agent.tools.vocabulary import blanked


class Check:
    """`used` holds every stretch that the whole reading has accounted for."""

    def __init__(self, utterance: Utterance, clauses: Sequence[Clause], used: Sequence[Stretch]) -> None:
        self._utterance, self._clauses, self._used = utterance, clauses, used

    def doubt(self, binding: Binding, index: int, *, is_deferred: bool) -> str:
        """Why the change in clause `index` must be asked about first, or nothing."""
        utterance, language = self._utterance, self._utterance.context.language
        if is_foreign(" ".join(blanked(utterance.text, binding.texts).split())):
            return message("foreign", language)
        objections = chain(
            overlooked(utterance, binding, self._used, is_deferred=is_deferred),
            against_call(utterance, binding, self._used),
            from_neighbours(utterance, self._clauses, index, self._used),
            other_things(utterance, binding, self._used),
        )
        if stretch := next(objections, None):
            return message("unused", language, words=utterance.said(stretch).strip(" ,."))
        is_sure = binding.clause.sure or is_spelled_out(utterance, binding, self._clauses, self._used)
        return "" if is_sure else message("unsure", language)

    def left_out(self, binding: Binding) -> str:
        """What a read does not cover, or an order that the clause has swallowed. The call is still made."""
        utterance, used = self._utterance, self._used
        found = beyond_read(utterance, binding, used) or other_orders(utterance, binding, used)
        return utterance.said(found[0]).strip(" ,.。") if found else ""
