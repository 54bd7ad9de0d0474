"""Questions that the agent asked back. A reply resumes the first request, with what it settled added."""

import re
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from edge_agent.numerals import find_numerals
from edge_agent.tools.intent import is_question
from edge_agent.tools.ledger import Consent, key_of
from edge_agent.tools.matching import calls_for
from edge_agent.tools.patterns import reply_value
from edge_agent.tools.runner import Runner
from edge_agent.tools.stated import only_names, stated
from edge_agent.tools.tool import Context, Tool
from edge_agent.tools.toolbox import Toolbox
from edge_agent.types import JsonObject

PENDING = "pending"
"""The key in a session's state."""
_WAIT_S = 600
_MAX_REPLY_CHARS = 80
_YES = (
    r"(?i)(?:(?:yes|yeah|yep|y|sure|okay|ok|confirm(?:ed)?|go ahead|do it|please|thanks|thank you"
    r"|是的?|好的?|对|确认|确定|可以|行|嗯|执行|吧|谢谢)[ ,.!。]*)++"
)
_NO = (
    r"(?i)(?:(?:nope|never mind|no|n|cancel|stop|don'?t|do not|forget it|thanks|thank you"
    r"|否|不要|不用|不是?|别|取消|算了|了|谢谢)[ ,.!。]*)++"
)
_BARE_REPLY = r"(?i)(?:yes|yeah|yep|no|nope|ok|okay|great|good|cool|是的?|否|确认|好的?|嗯)(?:,? please)?\W*"
_CORRECTION = r"(?i)(?:no|actually|make (?:it|that)|i meant?)\b|不,|不对|改[成为]"


@dataclass(frozen=True)
class Resumed:
    question: str
    consent: Consent | None
    """None: the user said no."""


def pending_after(runner: Runner) -> JsonObject | None:
    if not runner.waiting:
        return None
    waiting, asker = runner.waiting
    return {
        "question": runner.context.question,
        "tool": waiting.call.tool,
        "asker": asker,
        "asks": waiting.result.asks,
        "confirms": key_of(waiting.call) if waiting.error == "NEEDS_CONFIRMATION" else None,
        "consent": asdict(runner.consent),
        "at": runner.context.now.isoformat(),
    }


def resume(pending: JsonObject | None, context: Context, toolbox: Toolbox) -> Resumed | None:
    """None if nothing is pending, or if the user has moved on to something else."""
    text = context.question
    if not pending or len(text) > _MAX_REPLY_CHARS or pending["tool"] not in toolbox.tools:
        return None
    if abs((context.now - datetime.fromisoformat(pending["at"])).total_seconds()) > _WAIT_S:
        return None
    consent, name = Consent(**pending["consent"]), pending["asks"]
    schema = toolbox.tools[pending["tool"]].parameters.get("properties", {}).get(name, {})
    if re.fullmatch(_NO, text) and schema.get("type") != "boolean":
        if not consent.changes:
            return Resumed(pending["question"], None)
        # Part of the request is already done, so "nothing changed" would be untrue: run it up to here.
        consent.refused.append(pending["asker"])
        return Resumed(pending["question"], consent)
    if pending["confirms"]:
        if re.fullmatch(_YES, text):
            consent.approved.append(pending["confirms"])
        elif correction := _correction(text, toolbox.tools[pending["tool"]]):
            consent.supplied.setdefault(pending["asker"], {}).update(correction)
        else:
            return None
        return Resumed(pending["question"], consent)
    if not name or is_question(text.rstrip("?")) or _is_new_request(context, toolbox):
        return None
    if (value := reply_value(text.rstrip("?"), name, schema)) is None:
        return None
    consent.supplied.setdefault(pending["asker"], {})[name] = value
    return Resumed(pending["question"], consent)


def is_bare_reply(text: str) -> bool:
    return bool(re.fullmatch(_BARE_REPLY, text))


def _correction(text: str, tool: Tool) -> JsonObject:
    """The number that a reply such as "no, make it 6" changes. The call is then confirmed anew."""
    numerals = list(find_numerals(text))
    if not (lead := re.match(_CORRECTION, text)) or len(numerals) != 1:
        return {}
    if not only_names(tool, re.sub(rf"{_CORRECTION}|\d", " ", text[lead.end() :])):
        return {}
    schemas = tool.parameters.get("properties", {})
    names = [name for name, schema in schemas.items() if schema.get("type") in ("integer", "number")]
    return stated(tool, text) or ({names[0]: numerals[0].value} if len(names) == 1 else {})


def _is_new_request(context: Context, toolbox: Toolbox) -> bool:
    # "Order A-17" is a reply, though it may well match the rule for looking an order up.
    is_brief = len(context.question.split()) <= 2 and any(map(str.isdigit, context.question))
    return not is_brief and bool(calls_for(toolbox, replace(context, state={})))
