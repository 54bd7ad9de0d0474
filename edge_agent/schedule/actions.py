"""What a job does, in words: the user's own for a reminder or a briefing, and ours for a change."""

from collections.abc import Sequence

from edge_agent.language import LANGUAGES, words
from edge_agent.reasoning.jobs import Proposal
from edge_agent.reasoning.reading import Condition
from edge_agent.schedule.job import Kind
from edge_agent.schedule.vocabulary import any_word, without_opening
from edge_agent.tools.actions import describe
from edge_agent.tools.toolbox import Toolbox
from edge_agent.tools.vocabulary import PUNCTUATION
from edge_agent.types import Call, Language


def action_of(proposal: Proposal, kind: Kind) -> str:
    intent = proposal.intent
    if kind == "briefing":
        untimed = intent.words.replace(intent.when, " ") if intent.when else intent.words
        asked = " ".join(any_word("courtesies").sub(" ", untimed).split())
        return without_opening(asked, "asking").strip(PUNCTUATION) or asked
    if kind in ("timer", "reminder") and intent.call:
        return str(intent.call.args.get("label") or intent.call.args.get("text") or "")
    return proposal.action


def translations(
    call: Call, conditions: Sequence[Condition], toolbox: Toolbox, but: Language
) -> dict[Language, str]:
    """None for a tool whose owner has worded its calls."""
    tool = toolbox.tools[call.tool]
    if tool.confirm or toolbox.is_built_in(tool):
        return {}
    found = {language: describe(call, language, tool) for language in LANGUAGES if language != but}
    for language in found:
        forms = words(language, "calls")["action"]
        for one in conditions:
            form = forms["if" if one.wanted else "unless"]
            found[language] = form.format(action=found[language], condition=one.words)
    return found
