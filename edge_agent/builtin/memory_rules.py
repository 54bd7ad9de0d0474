"""Telling without the model which requests are for memory, and what the model left out of one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from edge_agent.builtin.forms import call_of, forms_of, is_listed
from edge_agent.builtin.remembering import STOPS, MemoryTools, wants_a_fact
from edge_agent.language.atoms import atoms_of, word_class
from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.marks import Mark
from edge_agent.memory import profile, sentences
from edge_agent.memory.search import Hit
from edge_agent.tools.tool import Context


@dataclass(frozen=True)
class MemoryRules:
    tools: MemoryTools

    def read(self, context: Context, marks: Sequence[Mark], stretch: Stretch) -> list[Clause]:
        for name, parts in forms_of("memory", context.question, stretch):
            if name == "not_ours":
                return []
            if self._is_meant(context, name, next(iter(parts.values()), stretch)):
                parts = {"query": stretch} if name == "recall_whole" else parts
                options = {"follows": True} if name == "remember_last" else {}
                return call_of(name.partition("_")[0], stretch, options, **parts)
        question = context.question[slice(*stretch)]
        return call_of("recall", stretch, query=stretch) if self._knows(context, question) else []

    def _is_meant(self, context: Context, form: str, part: Stretch) -> bool:
        """Some forms are ours only with the right words in them: "store that", but not "store five bags"."""
        said = context.question[slice(*part)]
        match form:
            case "remember":
                return _is_a_fact(said)
            case "remember_that":
                return bool(sentences.words(said))
            case "remember_pointed":
                return is_listed("pointers", said)
            case "remember_after":
                is_set_off = not context.question[part[1] :].lstrip()[:1].isalpha()
                return _is_a_fact(said) and (is_set_off or bool(sentences.key_of(said)))
            case "forget_if_known":
                return self._may_forget(context, said)
        return True

    def _knows(self, context: Context, question: str) -> bool:
        if not wants_a_fact(question):
            return False
        if profile.asked_about(question) in context.profile:
            return True
        return any(_answers(hit, question) for hit in self.tools.search(context, question))

    def _may_forget(self, context: Context, query: str) -> bool:
        """ "Forget it" mostly means "never mind", and "forget the timer" is for the scheduler."""
        if is_listed("pointers", query):
            return bool(context.previous and "remember" in context.previous[2])
        is_for_another = "," in query or any(word_class("builtin", "not_memories").scan(atoms_of(query)))
        return not is_for_another or bool(self.tools.matches(context, query)[0])


def bind_recall(context: Context, clause: Clause, marks: Sequence[Mark]) -> Clause:
    """With no query all is recited, codes too, which "What's my name?" does not ask for."""
    if clause.tool != "recall" or "query" in clause.words:
        return clause
    said = context.question[clause.start : clause.end]
    if not profile.asked_about(said) and not sentences.is_about_questions(said):
        return clause
    return replace(clause, words={**clause.words, "query": ((clause.start, clause.end),)})


def _is_a_fact(said: str) -> bool:
    has_words = bool(sentences.words(said) or profile.find(said))
    return has_words and not sentences.is_question(said)


def _answers(hit: Hit, question: str) -> bool:
    """Whether a hit is good enough to take the question away from the other tools."""
    wanted = sentences.words(question)
    told, asked = ({atom.text for atom in atoms_of(text)} for text in (hit.text.rstrip(STOPS), question))
    if not any(word.isalpha() for word in wanted) or not hit.is_sure or told <= asked:
        return False
    if sentences.pattern("personal").search(question):
        return True
    # "What's the weather in Paris?" is answered by neither "I love the weather in Paris" nor "… is nice".
    if sentences.pattern("about_oneself").match(hit.text):
        return False
    value = hit.text[1:].lower().rpartition(sentences.subject(hit.text) or "\0")[2]
    return hit.shelf == "kept" or (len(wanted) > 1 and bool(re.search(r"[A-Z\d]", hit.text[-len(value) :])))
