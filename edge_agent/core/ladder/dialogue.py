"""Questions that the agent asked back. A reply resumes the first request, with what it settled added."""

import re
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from edge_agent.language.numerals import find_numerals
from edge_agent.tools.intent import is_question, moods
from edge_agent.tools.ledger import Consent, key_of
from edge_agent.tools.matching import calls_for
from edge_agent.tools.patterns import reply_value, value_in
from edge_agent.tools.relevance import relevance
from edge_agent.tools.runner import Runner
from edge_agent.tools.stated import duration, only_names, stated
from edge_agent.tools.tool import Context, Tool
from edge_agent.tools.toolbox import Toolbox
from edge_agent.types import JsonObject

PENDING = "pending"
"""The key in a session's state."""
_WAIT_S = 600
_MAX_REPLY_CHARS = 80
_YES = (
    r"(?i)(?:(?:yes|yeah|yep|yup|aye|y|sure|okay|ok|confirm(?:ed)?|go (?:ahead|for it|on)|do (?:it|that|so)"
    r"|please(?: do\b)?|thanks|thank you|of course|absolutely|definitely|certainly|correct|proceed"
    r"|fine|al+ ?right"
    r"|that'?s (?:right|fine|correct)|sounds good|no problem"
    r"|是的?|好[的啊呀]?|对的?|确认|确定|可以|行|嗯|执行|吧|谢谢|没问题|没错|同意|当然|继续"
    r"|要的?)(?![a-z])[ ,.!。]*)++"
)
_NO = (
    r"(?i)(?:(?:nope|nah|never ?mind|not (?:now|yet|today)|no|n|cancel|stop|abort|wait|hold on|don'?t|do not"
    r"|(?:forget|leave|skip|do) (?:it|that)|it|that|better not|i changed my mind|actually|thanks"
    r"|thank you|please"
    r"|否|不要|不用|不行|不是?|别|取消|算了|了|谢谢|先|还是|暂时|等等|吧)(?![a-z])[ ,.!。]*)++"
)
_REFUSAL = (
    r"(?i)\b(?:n|no|nope|nah|not|never|nevermind|don'?t|cancel|stop|abort|wait|hold|forget|leave"
    r"|skip|mind)\b|[否不别消算等]"
)
_BARE_REPLY = r"(?i)(?:yes|yeah|yep|no|nope|ok|okay|great|good|cool|是的?|否|确认|好的?|嗯)(?:,? please)?\W*"
_CORRECTION = r"(?i)(?:no|actually|(?:(?:yes|ok),? but )?make (?:it|that)|i meant?)\b|不,|不对|改[成为]"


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
    consent, name, tool = Consent(**pending["consent"]), pending["asks"], toolbox.tools[pending["tool"]]
    schema = tool.parameters.get("properties", {}).get(name, {})
    if re.fullmatch(_NO, text) and re.search(_REFUSAL, text) and schema.get("type") != "boolean":
        if not consent.changes:
            return Resumed(pending["question"], None)
        # Part of the request is already done, so "nothing changed" would be untrue: run it up to here.
        consent.refused.append(pending["asker"])
        return Resumed(pending["question"], consent)
    if pending["confirms"]:
        if _is_yes(text, tool, toolbox):
            consent.approved.append(pending["confirms"])
        elif correction := _correction(text, tool):
            consent.supplied.setdefault(pending["asker"], {}).update(correction)
        else:
            return None
        return Resumed(pending["question"], consent)
    if not name or is_question(text.rstrip("?")) or _is_new_request(context, toolbox, tool):
        return None
    is_free_text = schema.get("type") in ("string", "boolean") and "enum" not in schema
    if not is_free_text and any(mood == "negation" for clause, mood in moods(text) if len(clause) > 3):
        return None
    if (value := reply_value(text.rstrip("?"), name, schema)) is None:
        return None
    others = {other: said for other, said in stated(tool, text).items() if said != value}
    consent.supplied.setdefault(pending["asker"], {}).update({name: value} | others | duration(tool, text))
    return Resumed(pending["question"], consent)


def is_bare_reply(text: str) -> bool:
    return bool(re.fullmatch(_BARE_REPLY, text))


def _is_yes(text: str, tool: Tool, toolbox: Toolbox) -> bool:
    """A yes may repeat the order, as "yes, start it" does, but add nothing to it."""
    if not (lead := re.match(_YES, text)):
        return False
    rest = text[lead.end() :]
    is_repeat = toolbox.permits(rest, tool) and only_names(tool, rest) and not re.search(r"\d", rest)
    return not rest or (is_repeat and relevance(tool, rest) > 0)


def _correction(text: str, tool: Tool) -> JsonObject:
    """What a reply such as "no, make it 6" changes. The call is then confirmed anew."""
    numerals = list(find_numerals(text))
    rest = re.sub(rf"{_CORRECTION}|\d|\bone\b", " ", text)
    if not re.match(_CORRECTION, text) or numerals[1:] or not only_names(tool, rest, with_options=True):
        return {}
    schemas = tool.parameters.get("properties", {})
    options = {name: value_in(text, name, schema) for name, schema in schemas.items() if "enum" in schema}
    options = {name: value for name, value in options.items() if value is not None}
    if options or not numerals:
        return options | stated(tool, text)
    names = [name for name, schema in schemas.items() if schema.get("type") in ("integer", "number")]
    return stated(tool, text) or ({names[0]: numerals[0].value} if len(names) == 1 else {})


def _is_new_request(context: Context, toolbox: Toolbox, asking: Tool) -> bool:
    # "Order A-17" is a reply, though it may well match the rule for looking an order up.
    text = context.question
    is_brief = len(text.split()) <= 2 and any(map(str.isdigit, text))
    if is_brief or only_names(asking, re.sub(r"\d", "", text), with_options=True):
        return False
    is_other_order = toolbox.ordered(text) not in (None, asking.name)
    return is_other_order or bool(calls_for(toolbox, replace(context, state={})))
