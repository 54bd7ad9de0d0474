"""A plan read one step at a time: the rules cut the request, and the model fills in each clause."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from edge_agent.language.clause import Clause, Stretch
from edge_agent.llm.model import UNSURE, Model
from edge_agent.reasoning.binding.binder import bind
from edge_agent.reasoning.binding.comparisons import criterion_in
from edge_agent.reasoning.binding.values import options_in
from edge_agent.reasoning.composing import compose
from edge_agent.reasoning.decoder import prompts
from edge_agent.reasoning.decoder.clauses import clause_of
from edge_agent.reasoning.decoder.prompts import Task
from edge_agent.reasoning.decoder.react import Transcript, think
from edge_agent.reasoning.model_clauses import model_clauses
from edge_agent.reasoning.overruling import check_decoder
from edge_agent.reasoning.reading import Reading, calls_in
from edge_agent.reasoning.rules.cutting import CONDITIONS, body
from edge_agent.reasoning.run import Run
from edge_agent.reasoning.states import names_nothing
from edge_agent.reasoning.stumbles import is_step, reader_of
from edge_agent.reasoning.utterance import USED, Utterance, span
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.toolbox import Toolbox
from edge_agent.tools.vocabulary import is_only
from edge_agent.types import Call


@dataclass(frozen=True)
class Stepwise:
    run: Run
    utterance: Utterance
    model: Model
    lean: bool

    def read(self, ruled: Sequence[Clause], whole: Sequence[Clause] = ()) -> Reading:
        """`whole` is what a reader made of the request in one pass."""
        clauses: list[Clause] = []
        for frame in {span(clause): clause for clause in ruled}.values():
            if self._needs_no_tool(frame):
                clauses.append(frame)
            elif self._is_about_last_read(frame, clauses):
                clauses.append(Clause(frame.role, *span(frame)))
            elif any(self._is_aside(frame, clause) for clause in whole):
                clauses.append(Clause("remark", *span(frame)))
            else:
                found = self._by_reader(frame, clauses) if whole else []
                found = [self._in_context(clause, whole) for clause in found]
                drafted = [clause for clause in ruled if span(clause) == span(frame) and clause.tool]
                clauses += self._settled(frame, found, drafted)
        return compose(self.utterance, clauses)

    def _needs_no_tool(self, frame: Clause) -> bool:
        """As a condition that is about the step beside it."""
        stretch = body(self.utterance.text, span(frame))
        if frame.role not in CONDITIONS.values() or frame.tool:
            return frame.role in ("remark", "dont")
        is_answer = is_only(self.utterance.said(stretch), "so", "not_so")
        return is_answer or names_nothing(criterion_in(self.utterance, stretch).words)

    def _is_about_last_read(self, frame: Clause, before: Sequence[Clause]) -> bool:
        """After one of the owner's reads, "if it is above 30 degrees" is not about the weather."""
        toolbox, stretch = self.utterance.toolbox, body(self.utterance.text, span(frame))
        tools = (toolbox.tools[clause.tool] for clause in before if clause.tool)
        follows_read = any(tool.read_only and not toolbox.is_built_in(tool) for tool in tools)
        test = criterion_in(self.utterance, stretch)
        is_bare = test.is_numeric and names_nothing(test.words)
        return frame.role in CONDITIONS.values() and follows_read and is_bare

    def _is_aside(self, frame: Clause, read: Clause) -> bool:
        start, end = body(self.utterance.text, span(frame))
        is_sure = read.sure or not (frame.tool or is_step(self.utterance.text, frame))
        return read.role == "remark" and is_sure and read.start <= start and end <= read.end

    def _settled(self, frame: Clause, found: list[Clause], drafted: list[Clause]) -> list[Clause]:
        """The reader's clauses stand if it is sure or has the rules' tool. A rule has the better values."""
        toolbox = self.utterance.toolbox
        agrees = bool(found) and {c.tool for c in found} == {c.tool for c in drafted}
        if agrees and (USED in frame.words or toolbox.is_built_in(toolbox.tools[frame.tool or ""])):
            return drafted
        stands = agrees or (not drafted and all(clause.sure for clause in found))
        found = [replace(clause, sure=frame.sure) for clause in found] if stands else []
        if found and not any(map(self._lacks_words, found)):
            return found
        return self._by_decoder(frame) or found or [frame]

    def _lacks_words(self, clause: Clause) -> bool:
        """A read needs a text, and no "it" says that another step has it."""
        binding = bind(self.utterance, clause)
        is_lacking = any(argument.is_required and argument.kind == "text" for argument in binding.missing)
        return is_lacking and binding.tool.read_only and not self.utterance.find(span(clause), "pronouns")

    def _tools_for(self, frame: Clause) -> Toolbox:
        toolbox, is_condition = self.utterance.toolbox, frame.role in CONDITIONS.values()
        return toolbox.only(
            [name for name, tool in toolbox.tools.items() if tool.read_only or not is_condition]
        )

    def _calls(self, clauses: Sequence[Clause], *, doubted: bool = False) -> tuple[Call, ...]:
        reading = compose(self.utterance, [replace(clause, role="call") for clause in clauses])
        return calls_in(reading, doubted=doubted)

    def _by_reader(self, frame: Clause, before: Sequence[Clause]) -> list[Clause]:
        """It is shown the step alone, with the one before it as the last turn."""
        start, end = body(self.utterance.text, span(frame))
        last = next((Call(c.tool) for c in reversed(before) if c.tool), self.utterance.last.call)
        said, deadline = self.utterance.said((start, end)), self.run.model_deadline
        with self.run.phase("PLANNING"):
            found = model_clauses(self.model, self._tools_for(frame), said, last, deadline)
        if not all(clause.tool and clause.role != "dont" for clause in found):
            return []
        role = "call" if frame.role == "none" else frame.role
        return [
            replace(
                _words_moved(clause, start),
                role=clause.role if found[1:] and clause.role != "call" else role,
                start=frame.start if clause is found[0] else start + clause.start,
                end=frame.end if clause is found[-1] else start + clause.end,
                follows=clause.follows and not before,
            )
            for clause in found
        ]

    def _in_context(self, clause: Clause, whole: Sequence[Clause]) -> Clause:
        """A thing that a step does not name, as in "find a free one", is better known from the whole."""
        text = self.utterance.text
        first = reader_of(text, clause, whole)
        if first.tool != clause.tool or not self.utterance.find(span(clause), "pronouns", "stand_ins"):
            return clause
        unnamed = [
            argument.name
            for argument in arguments_of(self.utterance.toolbox.tools[clause.tool or ""]).values()
            if argument.is_subject and not options_in(text, span(clause), argument)
        ]
        return replace(
            clause, options=clause.options | {k: v for k, v in first.options.items() if k in unnamed}
        )

    def _by_decoder(self, frame: Clause) -> list[Clause]:
        utterance, toolbox, draft = self.utterance, self._tools_for(frame), self._calls([frame])
        task = Task(utterance.said(body(utterance.text, span(frame))), toolbox, draft)
        prompt = prompts.build(self.run, task, think=not self.lean)
        turn = think(self.run, self.model, Transcript(prompt))
        known = " ".join(prompt.known)
        filled = [
            clause_of(utterance, frame, call, known) for call in turn.calls if call.tool in toolbox.tools
        ]
        check_decoder(utterance, self._calls(filled, doubted=True), draft, is_unsure=turn.thought == UNSURE)
        return filled


def _words_moved(clause: Clause, by: int) -> Clause:
    def moved(stretches: Sequence[Stretch]) -> tuple[Stretch, ...]:
        return tuple((start + by, end + by) for start, end in stretches)

    words = {name: moved(found) for name, found in clause.words.items()}
    return replace(clause, words=words, withdrawn=moved(clause.withdrawn))
