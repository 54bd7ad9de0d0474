"""The `remember`, `recall` and `forget` tools, and their rules."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from edge_agent.builtin.forms import call_of, forms_of, is_listed, reply
from edge_agent.builtin.introductions import describe
from edge_agent.errors import EdgeAgentError
from edge_agent.language.atoms import atoms_of, word_class
from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.marks import Mark
from edge_agent.language.messages import message
from edge_agent.language.text import language_of, shorten
from edge_agent.language.wording import join_sentences, word_list
from edge_agent.memory import Memory, profile, sentences
from edge_agent.memory.entries import Entry
from edge_agent.memory.forgetting import is_same
from edge_agent.memory.search import Hit
from edge_agent.tools.tool import Context
from edge_agent.types import Call, Failed, Language, Result

MAX_LISTED = 10
_QUOTED_CHARS = 120
_STOPS = ".。! "


@dataclass(frozen=True)
class MemoryTools:
    memory: Memory

    def remember(self, context: Context, fact: str | None = None, follows: bool = False) -> Result | Failed:
        """Store something the user asks you to remember."""
        if fact and is_listed("unsaid", fact):
            fact = None
        elif not fact or is_listed("pointers", fact):
            fact = _last_said(context, is_pointed_at=follows or bool(fact))
        if not fact:
            return Result(None, reply("remember_what", context.language), "needs_input", asks="fact")
        try:
            kept = self.memory.remember(context.user, fact).text.rstrip(_STOPS)
        except EdgeAgentError as error:
            return Failed("NOT_STORED", str(error))
        text = reply("remembered", context.language, fact=kept)
        return Result({"remembered": kept}, text, state={"memories": [kept]})

    def recall(self, context: Context, query: str | None = None) -> Result:
        """Look up what the user told you earlier."""
        language = context.language
        if not query or is_listed("everything", query) or is_listed("oneself", query):
            return self._everything(context)
        if (key := profile.asked_about(query)) in (known := self.memory.profile(context.user)) and key:
            return Result({key: known[key]}, _sentence(describe({key: known[key]}, language), language))
        if not (hits := self._search(context, query, by_meaning=True)):
            return Result({"found": []}, reply("nothing_told", language), "no_data")
        found = [hit.text for hit in hits]
        text = join_sentences([_retell(hit, language) for hit in hits], language)
        return Result({"found": found}, text, state={"memories": found})

    def forget(self, context: Context, query: str | None = None, sure: bool | None = None) -> Result | Failed:
        """Forget something the user told you earlier."""
        language = context.language
        try:
            if not query or is_listed("pointers", query):
                if len(meant := _last_memories(context)) != 1:
                    return Result(None, reply("forget_what", language), "needs_input", asks="query")
                return self._forget_text(context, meant[0], None)
            if is_listed("everything", query) or is_listed("oneself", query):
                return self._forget_everything(context, sure)
            return self._forget_named(context, query)
        except EdgeAgentError as error:
            return Failed("NOT_FORGOTTEN", str(error))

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

    def _search(self, context: Context, query: str, *, by_meaning: bool = False) -> list[Hit]:
        """Room 4 is not room 5, and "my code is 9020" is news that an older code does not answer."""
        if sentences.key_of(query) and not sentences.is_question(query):
            return []
        numbers = set(re.findall(r"\d+", query))
        hits = self.memory.search(context.user, query)
        if by_meaning and not hits:
            hits = self.memory.recollect(context.user, query)
        return [hit for hit in hits if numbers <= set(re.findall(r"\d+", hit.text))]

    def _knows(self, context: Context, question: str) -> bool:
        if not any(word_class("builtin", "wants_a_fact").scan(atoms_of(question))):
            return False
        if profile.asked_about(question) in context.profile:
            return True
        return any(_answers(hit, question) for hit in self._search(context, question))

    def _everything(self, context: Context) -> Result:
        language, known = context.language, self.memory.profile(context.user)
        entries = self.memory.entries(context.user)
        kept = [entry.text for entry in entries if entry.kind in ("fact", "note")]
        for told in (told for turn in entries if turn.kind == "turn" for told in _told(turn)):
            if len(kept) < MAX_LISTED and not any(is_same(told, other) for other in kept):
                kept.append(told)
        if not known and not kept:
            return Result({"found": []}, reply("nothing_at_all", language), "no_data")
        parts = [_sentence(describe(known, language), language)] if known else []
        if listed := kept[-MAX_LISTED:]:
            more = [reply("more", language, count=len(kept) - len(listed))] * (len(kept) > len(listed))
            parts.append(reply("told_all", language, facts=word_list(_quoted(listed) + more, language)))
        return Result({**known, "found": listed}, join_sentences(parts, language), state={"memories": []})

    def _may_forget(self, context: Context, query: str) -> bool:
        """ "Forget it" mostly means "never mind", and "forget the timer" is for the scheduler."""
        if is_listed("pointers", query):
            return bool(context.previous and "remember" in context.previous[2])
        is_for_another = "," in query or any(word_class("builtin", "not_memories").scan(atoms_of(query)))
        return not is_for_another or bool(self._matches(context, query)[0])

    def _matches(self, context: Context, query: str) -> tuple[list[str], list[str]]:
        """What has every word of the query, and what only comes close."""
        wanted, hits = sentences.words(query), self.memory.search(context.user, query, MAX_LISTED)
        told = [hit.text for hit in hits if hit.shelf != "asked" and wanted]
        whole = [text for text in told if set(wanted) <= set(sentences.words(text))]
        return [text for text in whole if sentences.words(text) == wanted] or whole, told

    def _forget_named(self, context: Context, query: str) -> Result:
        language = context.language
        if (key := profile.asked_about(query)) in self.memory.profile(context.user) and key:
            self.memory.forget(context.user, Entry.named("profile", key, "").id)
            return Result({"forgotten": key}, reply(f"forgot_{key}", language))
        whole, close = self._matches(context, query)
        if len(whole) == 1:
            # A secret that was named exactly is not repeated. All else is, so that a slip can be undone.
            is_named = sentences.words(sentences.subject(whole[0])) == sentences.words(query)
            return self._forget_text(context, whole[0], query if is_named else None)
        if not close:
            return Result({"forgotten": None}, reply("nothing_to_forget", language, query=query), "no_data")
        listed = word_list(_quoted(whole or close), language)
        text = reply("forget_which" if whole else "forget_closest", language, facts=listed)
        return Result({"forgotten": None}, text, "needs_input" if whole else "no_data")

    def _forget_text(self, context: Context, text: str, name: str | None) -> Result:
        entries = self.memory.entries(context.user)
        holders = [entry for entry in entries if any(is_same(text, told) for told in entry.passages()[1])]
        # The turns that repeat a fact go with it.
        for holder in [entry for entry in holders if entry.kind != "turn"] or holders[:1]:
            self.memory.forget(context.user, holder.id)
        said = reply("forgot_about" if name else "forgot", context.language, fact=name or text.rstrip(_STOPS))
        return Result({"forgotten": name or text}, said, state={"memories": []})

    def _forget_everything(self, context: Context, sure: bool | None) -> Result:
        """The one removal that is confirmed. Only a reply to our own question can say `sure`."""
        question = reply("forget_everything", context.language)
        if sure is None or not context.previous or question not in context.previous[1]:
            return Result(None, question, "needs_input", asks="sure")
        if not sure:
            return Result({"forgotten": None}, message("unchanged", context.language), "declined")
        self.memory.forget(context.user)
        text = reply("forgot_everything", context.language)
        return Result({"forgotten": "everything"}, text, state={"memories": []})


def describe_change(call: Call, language: Language) -> str:
    """For "Did you mean that I should …?"."""
    said = call.args.get("fact") or call.args.get("query")
    return reply(f"to_{call.tool}" if said else f"to_{call.tool}_that", language, said=said)


def _last_said(context: Context, *, is_pointed_at: bool) -> str | None:
    """What "save that" means: the user's last statement, or else the answer that a tool just gave."""
    question, answer, tools = context.previous or ("", "", ())
    if not tools:
        return question if question and not sentences.is_question(question) else None
    if "remember" in tools:
        return next(iter(_last_memories(context)), None) if is_pointed_at else None
    return answer if is_pointed_at else None


def _last_memories(context: Context) -> list[str]:
    """What the turn just before this one stored or found."""
    _, answer, tools = context.previous or ("", "", ())
    memories = context.state.get("memories", []) if {"remember", "recall"} & set(tools) else []
    return [text for text in memories if set(sentences.words(text)) <= set(sentences.words(answer))]


def _told(turn: Entry) -> list[str]:
    """Statements made in passing, without those that only gave the profile."""
    return [
        told for told in sentences.statements(turn.text) if sentences.key_of(told) and not profile.find(told)
    ]


def _is_a_fact(said: str) -> bool:
    has_words = bool(sentences.words(said) or profile.find(said))
    return has_words and not sentences.is_question(said)


def _answers(hit: Hit, question: str) -> bool:
    """Whether a hit is good enough to take the question away from the other tools."""
    wanted = sentences.words(question)
    told, asked = ({atom.text for atom in atoms_of(text)} for text in (hit.text.rstrip(_STOPS), question))
    if not any(word.isalpha() for word in wanted) or not hit.is_sure or told <= asked:
        return False
    if sentences.pattern("personal").search(question):
        return True
    # "What's the weather in Paris?" is answered by neither "I love the weather in Paris" nor "… is nice".
    if sentences.pattern("about_oneself").match(hit.text):
        return False
    value = hit.text[1:].lower().rpartition(sentences.subject(hit.text) or "\0")[2]
    return hit.shelf == "kept" or (len(wanted) > 1 and bool(re.search(r"[A-Z\d]", hit.text[-len(value) :])))


def _retell(hit: Hit, language: Language) -> str:
    """Turn "my code is 4411" round to "Your code is 4411."; quote whatever is harder to turn."""
    text = hit.text.rstrip(_STOPS)
    if hit.shelf == "asked":
        return reply("asked", language, question=hit.text)
    if language_of(text) == language and (mine := sentences.pattern("turnable").match(text)):
        return reply("yours", language, rest=text[mine.end() :])
    return reply("told", language, fact=text)


def _quoted(texts: Sequence[str]) -> list[str]:
    return [f"“{shorten(text.rstrip(_STOPS), _QUOTED_CHARS)}”" for text in texts]


def _sentence(clause: str, language: Language) -> str:
    return reply("sentence", language, clause=clause[0].upper() + clause[1:])
