"""One chat request's share of a turn: the question, or the results of the calls that it led to."""

import asyncio
import time
from dataclasses import replace
from datetime import datetime

from edge_agent.api.chat import Chat
from edge_agent.api.conversations import Conversations, Said, Thread, calls_in, replay
from edge_agent.api.results import in_words, quotation
from edge_agent.base import notices
from edge_agent.core.request import Request
from edge_agent.daemon.daemon import Daemon
from edge_agent.home_assistant import turns
from edge_agent.home_assistant.home import Home
from edge_agent.home_assistant.unlisted import pack_without_list
from edge_agent.language.text import MAX_QUESTION_CHARS, inert, language_of
from edge_agent.tools.tool import Context
from edge_agent.types import Answer

Reply = tuple[str, Answer | None]


class ChatTurn:
    def __init__(self, daemon: Daemon, conversations: Conversations, chat: Chat, request: Request) -> None:
        self._daemon, self._conversations, self._chat = daemon, conversations, chat
        self._arrived = time.monotonic()
        self._request = replace(request, deadline=self._arrived + daemon.deadline_s)
        self._asker = (request.user, request.bare, chat.conversation)
        self._asked: Said = (*chat.said, ("user", chat.question))
        self._question = chat.question[:MAX_QUESTION_CHARS]

    async def reply(self) -> Reply:
        chat = self._chat
        if not chat.results:
            return await self._ask(await self._thread())
        thread = self._conversations.take(self._asker, self._asked)
        if chat.home and thread and thread.underway and thread.underway.is_answered_by(chat.results):
            return await self._go_on(chat.home, thread, thread.underway)
        if chat.home and turns.are_reads(chat.results) and not (thread and thread.underway):
            return await self._ask(await self._thread())
        text = await asyncio.to_thread(self._results_in_words)
        if thread:
            self._conversations.keep(self._asker, (*self._asked, ("assistant", text)), thread)
        return text, None

    async def _thread(self) -> Thread:
        if thread := self._conversations.take(self._asker, self._chat.said):
            return thread
        if self._request.bare and not self._chat.home:
            return Thread()
        request = self._request_in(Thread()) if self._chat.home else replace(self._request, caller_tools=())
        until = self._arrived + self._daemon.deadline_s / 3
        return await asyncio.to_thread(
            lambda: replay(self._daemon.live.current(), request, self._chat.said, until)
        )

    def _request_in(self, thread: Thread) -> Request:
        request, home = replace(self._request, history=thread.history), self._chat.home
        if not home:
            return replace(request, pack=pack_without_list(request.caller_tools))
        return replace(
            request, caller_tools=home.others, pack=turns.pack_of(home, self._question, thread.state)
        )

    async def _ask(self, thread: Thread) -> Reply:
        chat, request = self._chat, self._request_in(thread)
        known = turns.with_results(thread.state, chat.results) if chat.results else thread.state
        answer, state = await self._daemon.converse(request, known)
        if chat.attachment and answer.status == "declined":
            quoted = await asyncio.to_thread(quotation, chat.attachment, self._question, answer.language)
            answer = replace(answer, text=quoted, status="answered", by="rules") if quoted else answer
        after = thread.after(chat.question, calls_in(answer), answer.text, turns.without_results(state))
        if chat.home and request.pack and answer.tool_calls:
            reads = [name for name, tool in self._daemon.core.toolbox.tools.items() if tool.read_only]
            after = replace(after, underway=turns.underway(answer, thread.state, request.pack, reads))
        return self._finish(answer, after)

    async def _go_on(self, home: Home, thread: Thread, turn: turns.Underway) -> Reply:
        now = self._request.now or datetime.now().astimezone()
        context = Context(
            self._question,
            turn.answer.language,
            now if now.tzinfo else now.astimezone(),
            self._daemon.core.settings,
            state=turns.with_results(turn.before, self._chat.results),
        )
        pack = turns.pack_of(home, self._question, turn.before)
        if not (outcome := await asyncio.to_thread(turns.go_on, turn, pack, context)):
            return await self._ask(Thread(turn.before, thread.history[:-1]))
        answer, changes = outcome
        underway = replace(turn, awaited=answer.tool_calls) if answer.tool_calls else None
        return self._finish(answer, replace(thread, state=thread.state | changes, underway=underway))

    def _finish(self, answer: Answer, thread: Thread) -> Reply:
        # Home Assistant would speak a text that comes with calls, so it waits for their results.
        text = "" if thread.underway else inert(answer.text).strip()
        said = self._asked if answer.tool_calls else (*self._asked, ("assistant", text))
        self._conversations.keep(self._asker, said, thread)
        return text, answer

    def _results_in_words(self) -> str:
        chat, language = self._chat, language_of(self._question)
        with notices.collect():
            if chat.home or turns.has_changes(chat.results):
                return inert(turns.in_brief(chat.results, language))
            return in_words(chat.results, chat.tools, self._question, language)
