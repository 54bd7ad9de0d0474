"""What a rung asks of a decoder: a whole request, a skill without steps, or an argument."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from edge_agent.llm.model import UNSURE, Model, Prompt, Triple
from edge_agent.reasoning.acting.execution import Execution, Follow
from edge_agent.reasoning.composing import compose
from edge_agent.reasoning.decoder import prompts
from edge_agent.reasoning.decoder.clauses import placed
from edge_agent.reasoning.decoder.prompts import Task
from edge_agent.reasoning.decoder.react import Transcript, outcome_of, react, think
from edge_agent.reasoning.overruling import check_decoder
from edge_agent.reasoning.protocol import ModelTurn
from edge_agent.reasoning.reading import Reading, calls_in
from edge_agent.reasoning.run import Outcome, Run
from edge_agent.reasoning.utterance import Utterance
from edge_agent.tools.ledger import Done
from edge_agent.tools.relevance import relevance
from edge_agent.tools.runner import Origin
from edge_agent.tools.skills.skill import Skill
from edge_agent.tools.tool import Tool
from edge_agent.tools.wording import plain
from edge_agent.types import Call, JsonObject


@dataclass(frozen=True)
class Decoding:
    run: Run
    utterance: Utterance
    model: Model
    lean: bool
    follow_skill: Follow

    def solve(self, draft: tuple[Call, ...]) -> Outcome:
        """Its calls are bound and checked like any reader's. `draft` is what the rules make of it."""
        return self._loop(Task(self.utterance.text, self.utterance.toolbox, draft))

    def follow(self, skill: Skill, call: Call, origin: Origin) -> Outcome:
        """The order for the skill covers its tools, so their calls are not checked again."""
        known, toolbox = (plain(call.args),) * bool(call.args), self.utterance.toolbox.only(skill.tools)
        return self._loop(Task(origin.words, toolbox, known=known, instructions=skill.instructions), origin)

    def write(self, words: str, tool: Tool, wanted: Sequence[str]) -> JsonObject:
        """Those of the `wanted` arguments that are objects, or texts that it found in the memories."""
        task = Task(words, self.utterance.toolbox.only([tool.name]))
        turn = think(self.run, self.model, Transcript(prompts.build(self.run, task, think=False)))
        memories = " ".join(self.run.memories)
        written = {name: v for call in turn.calls[:1] for name, v in call.args.items() if name in wanted}
        return {
            k: v for k, v in written.items() if not isinstance(v, str) or (v in memories and v not in words)
        }

    def _loop(self, task: Task, skill: Origin | None = None) -> Outcome:
        runner = self.run.runner
        transcript = Transcript(prompts.build(self.run, task, think=not self.lean))

        def act(turn: ModelTurn, seen: Sequence[Triple]) -> Sequence[Done]:
            thought = "" if self.lean else turn.thought
            turn = replace(turn, calls=turn.calls[: runner.steps_left])
            if strange := [call for call in turn.calls if call.tool not in task.toolbox.tools]:
                return [runner.log(runner.unknown(strange[0], task.toolbox), Origin(task.text, thought))]
            if skill:
                return [runner.run(call, replace(skill, thought=thought)) for call in turn.calls]
            reading = self._checked(turn, transcript.prompt, seen)
            return Execution(self.run, self.follow_skill, thought).carry_out(reading).done

        return outcome_of(react(self.run, self.model, transcript, act), transcript)

    def _checked(self, turn: ModelTurn, prompt: Prompt, seen: Sequence[Triple]) -> Reading:
        utterance, toolbox = self.utterance, self.utterance.toolbox
        evidence = " ".join((*prompt.known, *(triple.observation for triple in seen)))
        clauses = placed(utterance, turn.calls, evidence, [call.tool for call in prompt.draft])
        reading = tuple(
            i for i in compose(utterance, clauses) if i.call and not self._is_stray(i.call, i.words)
        )
        is_ours = all(toolbox.is_built_in(toolbox.tools[call.tool]) for call in turn.calls)
        is_final = turn.answer is not None or is_ours or any(intent.act == "order" for intent in reading)
        if is_final and not any(triple.call for triple in seen):
            calls = calls_in(reading, doubted=True)
            check_decoder(utterance, calls, prompt.draft, is_unsure=turn.thought == UNSURE)
        return reading

    def _is_stray(self, call: Call, words: str) -> bool:
        """A read that lacks an argument, and shares no word with the request, must not ask for it."""
        tool = self.utterance.toolbox.tools[call.tool]
        is_own_read = tool.read_only and bool(tool.function)
        return is_own_read and not tool.is_satisfied_by(call.args) and not relevance(tool, words)
