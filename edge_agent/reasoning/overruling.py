"""Where the rules read a request better than the model. Its reading is then handed down, never mended."""

from collections.abc import Callable, Sequence

from edge_agent.language.clause import Clause
from edge_agent.reasoning.composing import compose
from edge_agent.reasoning.reading import Reading, calls_in
from edge_agent.reasoning.rules.clauses import owners_clause
from edge_agent.reasoning.run import Unsure
from edge_agent.reasoning.utterance import Utterance
from edge_agent.tools.relevance import relevance
from edge_agent.types import Call

_BY_OWNER = "A rule of the owner's fits, and the model read otherwise."
_NOT_SURE = "The model was not sure, so the rules decided."
_READS_MORE = "The rules read more in the request than the model did."


def check_reader(
    utterance: Utterance, clauses: Sequence[Clause], reading: Reading, ruled: Callable[[], Reading]
) -> None:
    if clause := owners_clause(utterance):
        owners = compose(utterance, [clause])
        if _is_clean(owners) and not (_is_clean(reading) and _agree(owners, reading)):
            raise Unsure(_BY_OWNER)
    is_sure = all(clause.sure for clause in clauses if clause.role not in ("remark", "call"))
    is_sure = is_sure and all(intent.is_sure for intent in reading)
    if any(intent.act == "prohibition" for intent in reading) or (is_sure and _is_clean(reading)):
        return
    rules = ruled()
    is_borne_out = _is_clean(reading) and calls_in(reading) == calls_in(rules) and _agree(rules, reading)
    if _is_clean(rules) and len(calls_in(rules)) >= len(calls_in(reading, doubted=True)) and not is_borne_out:
        raise Unsure(_READS_MORE if is_sure else _NOT_SURE)


def check_decoder(
    utterance: Utterance, calls: Sequence[Call], draft: Sequence[Call], *, is_unsure: bool
) -> None:
    """`calls` are what the model settled on for some words, and `draft` what the rules make of them."""
    toolbox = utterance.toolbox
    tools = [toolbox.tools[call.tool] for call in calls]
    if is_unsure and all(toolbox.is_built_in(toolbox.tools[call.tool]) for call in (*calls, *draft)):
        raise Unsure(_NOT_SURE)
    is_stray = all(toolbox.is_built_in(tool) or not relevance(tool, utterance.text) for tool in tools)
    for drafted in draft:
        same = [call for call in calls if call.tool == drafted.tool]
        tool = toolbox.tools[drafted.tool]
        if same and tool.read_only and not toolbox.is_built_in(tool):
            continue
        if not any(_covers(call, drafted) for call in same) and (
            same or is_stray or owners_clause(utterance)
        ):
            raise Unsure(_READS_MORE)


def _is_clean(reading: Reading) -> bool:
    return bool(calls_in(reading)) and not any(intent.doubt or intent.left_out for intent in reading)


def _agree(owners: Reading, reading: Reading) -> bool:
    asked = [intent for intent in reading if intent.call]
    return len(asked) == len(owners) and all(
        one.call
        and other.call
        and _covers(other.call, one.call)
        and (one.timing, one.conditions) == (other.timing, other.conditions)
        for one, other in zip(owners, asked, strict=True)
    )


def _covers(call: Call, drafted: Call) -> bool:
    said = {name: str(value).lower() for name, value in call.args.items()}
    return call.tool == drafted.tool and all(
        said.get(name) == str(v).lower() for name, v in drafted.args.items()
    )
