"""The `remember`, `recall`, `search_notes` and `forget` tools."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from edge_agent.builtin import notes
from edge_agent.builtin.forms import is_listed, reply
from edge_agent.builtin.introductions import describe
from edge_agent.errors import EdgeAgentError
from edge_agent.language.atoms import atoms_of, word_class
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
STOPS = ".。! "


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
            kept = self.memory.remember(context.user, fact).text.rstrip(STOPS)
        except EdgeAgentError as error:
            return Failed("NOT_STORED", str(error))
        text = reply("remembered", context.language, fact=kept)
        return Result({"remembered": kept}, text, state={"memories": [kept]})

    def recall(self, context: Context, query: str | None = None) -> Result:
        """Look up what the user told you earlier."""
        language = context.language
        if (news := _given_a_value(context.question)) and news.issuperset(sentences.words(query or "")):
            # The value that it replaces is no answer to it.
            return Result(None, message("statement", language), "declined")
        if not query or _is_everything(query):
            return self._everything(context)
        if context.previous and sentences.is_about_questions(query) and not sentences.words(query):
            last = context.previous[0]
            return Result({"found": [last]}, reply("asked", language, question=last))
        if (key := profile.asked_about(query)) in (known := self.memory.profile(context.user)) and key:
            return Result({key: known[key]}, _sentence(describe({key: known[key]}, language), language))
        found = self._retold(context, query) or (
            context.settings.general.notes and notes.look_up(context, query, self.memory)
        )
        return found if isinstance(found, Result) else _nothing("nothing_told", language)

    def search_notes(self, query: str, context: Context) -> Result | Failed:
        """Search the owner's notes."""
        # Users seldom know whether they wrote a thing down or said it, so each search ends in the other.
        if found := notes.look_up(context, query, self.memory):
            return found
        if not (told := self._retold(context, query)):
            return _nothing("nothing_in_notes", context.language)
        return replace(
            told, data={"found": [{"source": "recall", "text": text} for text in told.data["found"]]}
        )

    def forget(self, context: Context, query: str | None = None, sure: bool | None = None) -> Result | Failed:
        """Forget something the user told you earlier."""
        language = context.language
        try:
            if not query or is_listed("pointers", query):
                if len(meant := _last_memories(context)) != 1:
                    return Result(None, reply("forget_what", language), "needs_input", asks="query")
                return self._forget_text(context, meant[0], None)
            if _is_everything(query):
                return self._forget_everything(context, sure)
            return self._forget_named(context, query)
        except EdgeAgentError as error:
            return Failed("NOT_FORGOTTEN", str(error))

    def search(self, context: Context, query: str, *, by_meaning: bool = False) -> list[Hit]:
        """Room 4 is not room 5, and "my code is 9020" is news that an older code does not answer."""
        if _given_a_value(query):
            return []
        numbers = set(re.findall(r"\d+", query))
        hits = self.memory.search(context.user, query)
        if by_meaning and not hits:
            hits = self.memory.recollect(context.user, query)
        return [hit for hit in hits if numbers <= set(re.findall(r"\d+", hit.text))]

    def _retold(self, context: Context, query: str) -> Result | None:
        if not (hits := self.search(context, query, by_meaning=True)):
            return None
        found = [hit.text for hit in hits]
        text = join_sentences([_retell(hit, context.language) for hit in hits], context.language)
        return Result({"found": found}, text, state={"memories": found})

    def _everything(self, context: Context) -> Result:
        language, known = context.language, self.memory.profile(context.user)
        kept = _newest_values(self.memory.entries(context.user))
        if not known and not kept:
            return _nothing("nothing_at_all", language)
        parts = [_sentence(describe(known, language), language)] if known else []
        if listed := kept[-MAX_LISTED:]:
            more = [reply("more", language, count=len(kept) - len(listed))] * (len(kept) > len(listed))
            parts.append(reply("told_all", language, facts=word_list(_quoted(listed) + more, language)))
        return Result({**known, "found": listed}, join_sentences(parts, language), state={"memories": []})

    def matches(self, context: Context, query: str) -> tuple[list[str], list[str]]:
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
        whole, close = self.matches(context, query)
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
        said = reply("forgot_about" if name else "forgot", context.language, fact=name or text.rstrip(STOPS))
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


def _nothing(wording: str, language: Language) -> Result:
    return Result({"found": []}, reply(wording, language), "no_data")


def _is_everything(query: str) -> bool:
    return is_listed("everything", query) or is_listed("oneself", query)


def _given_a_value(text: str) -> set[str]:
    """The words for what a statement gives the value of. Empty if the text asks for anything."""
    if sentences.is_question(text) or wants_a_fact(text):
        return set()
    return set(sentences.key_of((sentences.statements(text) or [text])[-1]).split())


def wants_a_fact(text: str) -> bool:
    return any(word_class("builtin", "wants_a_fact").scan(atoms_of(text)))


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


def _newest_values(entries: Sequence[Entry]) -> list[str]:
    """Facts and notes as they were last stated and, while there is room, what was said in passing."""
    kept = {entry.key or entry.text: entry.text for entry in entries if entry.kind in ("fact", "note")}
    for entry in entries:
        for told in _told(entry):
            if (key := sentences.key_of(told)) in kept or len(kept) < MAX_LISTED:
                kept[key] = told
    return list(kept.values())


def _told(entry: Entry) -> list[str]:
    """What gives something a value, other than the profile's."""
    shelf, passages = entry.passages()
    return [
        told for told in passages if shelf != "asked" and sentences.key_of(told) and not profile.find(told)
    ]


def _retell(hit: Hit, language: Language) -> str:
    """Turn "my code is 4411" round to "Your code is 4411."; quote whatever is harder to turn."""
    text = hit.text.rstrip(STOPS)
    if hit.shelf == "asked":
        return reply("asked", language, question=hit.text)
    if language_of(text) == language and (mine := sentences.pattern("turnable").match(text)):
        return reply("yours", language, rest=text[mine.end() :])
    return reply("told", language, fact=text)


def _quoted(texts: Sequence[str]) -> list[str]:
    return [f"“{shorten(text.rstrip(STOPS), _QUOTED_CHARS)}”" for text in texts]


def _sentence(clause: str, language: Language) -> str:
    return reply("sentence", language, clause=clause[0].upper() + clause[1:])
