"""The `remember` and `recall` tools, with their rules."""

import re

from edge_agent.errors import EdgeAgentError
from edge_agent.memory import profile, sentences
from edge_agent.memory.memory import Memory, MemorySettings
from edge_agent.memory.search import Hit
from edge_agent.tools.pack import Pack
from edge_agent.tools.tool import Context, tool
from edge_agent.types import Call, Failed, Language, Result

_REMEMBER_CUES = ("remember", "note", "forget", "in mind", "memori", "记", "忘", "save", "store", "保存")
_FORGET = r"(?:please |can you )?forget\b|请?(?:帮我)?忘[了掉记]"
_REMEMBER = (
    r"(?i)(?:(?:hey|ok|okay|also|and|please|(?P<polite>can you|could you|will you|would you)"
    r"|i (?:want|need) you to),? ){0,3}"
    r"(?:(?:remember|memori[sz]e|(?:make|take) a note|note down|note(?= that|:)"
    r"|keep in mind|(?:don't|do not) forget)"
    r"(?: this| for me)?(?: that)?[:,]? "
    r"|(?:请|麻烦)?你?(?:帮我|给我|替我)?"
    r"(?:记住|记一下|记下来?|记着|记录一下|别忘了|不要忘记)[:,]? ?)(?P<fact>.+)"
)
_REMEMBER_AFTER = (
    r"(?i)(?P<fact>.{3,}?)[,.。;] ?"
    r"(?:(?:please )?remember (?:that|this|it)|请?(?:帮我)?记(?:住|一下|下来))[.!。]?"
)
_ABOUT_MEMORY = (
    r"(?i)\b(?:do you (?:still )?(?:remember|recall)|what did i (?:say|tell you|ask)"
    r"|did i (?:tell you|mention))\b"
    "|你还?记得|记不记得|我.{0,3}(?:说过|告诉过你|问过)"
)
_WANTS_A_FACT = (
    r"(?i)\b(?:(?:what|where|when|who)s?|which|how (?:many|much|old|do i)|(?:tell|remind) me|do you know)\b"
    "|什么|多少|哪|谁|啥|几"
)
_NOTHING = {"en": "You haven't told me anything about that.", "zh": "你没有告诉过我这件事。"}
_HOW_TO = {
    "en": 'I stored nothing. Say "Remember that…" to store; to remove, run edge-agent memory forget.',
    "zh": "我没有记下任何内容。要记下，请以“记住”开头；要删除，请运行 edge-agent memory forget。",
}
_QUOTE = {
    "en": {"told": "You told me: “{}”.", "asked": "You asked: “{}”"},
    "zh": {"told": "你告诉过我：“{}”。", "asked": "你问过：“{}”"},
}


def memory_pack(memory: Memory) -> Pack:
    @tool(keywords=("remember", "memorize", "记住", "记下"))
    def remember(fact: str, context: Context) -> Result | Failed:
        """Store something the user asks you to remember."""
        # It needs no confirmation, so a model's choice of it is not enough.
        question = context.question.lower()
        if re.match(_FORGET, question) or not any(cue in question for cue in _REMEMBER_CUES):
            return Result({"remembered": None}, _HOW_TO[context.language], status="declined")
        # A small model may copy only part of the fact, or that of the turn before.
        if ruled := _remember_rule(context):
            fact = ruled[0].args["fact"]
        try:
            kept = memory.remember(context.user, fact).text.rstrip(".。!")
        except EdgeAgentError as error:
            return Failed("NOT_STORED", str(error))
        wording = "好的，记住了：“{}”。" if context.language == "zh" else "I'll remember that: “{}”."
        return Result({"remembered": kept}, wording.format(kept))

    @tool(read_only=True, keywords=("remember", "recall", "told", "记得", "说过"))
    def recall(query: str, context: Context) -> Result:
        """Look up what the user told you earlier."""
        language = context.language
        if known := _from_profile(memory, context, query):
            said = profile.describe(known, language)
            return Result(known, f"{said}。" if language == "zh" else f"{said[0].upper()}{said[1:]}.")
        # A query that was copied from an earlier turn would answer that turn's question.
        asked = set(sentences.words(context.question))
        query = context.question if asked and asked.isdisjoint(sentences.words(query)) else query
        hits = memory.search(context.user, query) or memory.search(context.user, context.question)
        if not hits:
            return Result({"found": []}, _NOTHING[language], status="no_data")
        text = ("" if language == "zh" else " ").join(_retell(hit, language) for hit in hits)
        return Result({"found": [hit.text for hit in hits]}, text)

    def recall_rule(context: Context) -> list[Call]:
        question = context.question
        if re.search(_ABOUT_MEMORY, question):
            is_known = True
        elif re.search(_WANTS_A_FACT, question):
            is_known = bool(_from_profile(memory, context, question)) or any(
                _answers(hit, question) for hit in memory.search(context.user, question)
            )
        else:
            is_known = False
        return [Call("recall", {"query": question.rstrip("?？.。 ")})] if is_known else []

    rules = (_remember_rule, recall_rule)
    return Pack("memory", (remember, recall), rules, settings=MemorySettings, refresh=lambda _: memory.sync())


def _remember_rule(context: Context) -> list[Call]:
    question = context.question
    if not any(cue in question.lower() for cue in _REMEMBER_CUES):
        return []
    if not (match := re.fullmatch(_REMEMBER, question) or re.fullmatch(_REMEMBER_AFTER, question)):
        return []
    is_request = match.groupdict().get("polite") and re.search(r"(?i)\b(?:is|are|that)\b", question)
    fact = match["fact"].rstrip(".。! ").removesuffix(", please").rstrip("?" if is_request else "")
    is_empty = not sentences.words(fact) and not profile.find(fact)
    is_told = re.search(r"(?i)\bthat $", question[: match.start("fact")]) or not sentences.is_question(fact)
    return [] if is_empty or not is_told else [Call("remember", {"fact": fact})]


def _answers(hit: Hit, question: str) -> bool:
    """Whether a hit is good enough to take the question away from the other tools."""
    wanted = sentences.words(question)
    if not any(word.isalpha() for word in wanted):
        return False
    told, asked = (set(re.findall(r"[a-z0-9]+|\w", text.lower())) for text in (hit.text, question))
    if not hit.is_sure or told <= asked:
        return False
    if re.search(r"(?i)\b(?:i|my|we|our)\b|(?<!告诉)我(?!想)", question):
        return True
    # "What's the weather in Paris?" is answered by neither "I love the weather in Paris" nor "… is nice".
    if re.match(r"(?i)(?:i|we)\b|我(?![的把])", hit.text):
        return False
    value = hit.text[1:].partition(" is ")[2] or hit.text[1:]
    return hit.shelf == "kept" or (len(wanted) > 1 and bool(re.search(r"[A-Z\d]", value)))


def _from_profile(memory: Memory, context: Context, query: str) -> dict[str, str]:
    key = profile.asked_about(query) or profile.asked_about(context.question)
    known = memory.profile(context.user) if key else {}
    return {key: known[key]} if key in known else {}


def _retell(hit: Hit, language: Language) -> str:
    """Turn "my code is 4411" round to "Your code is 4411."; quote whatever is harder to turn."""
    text = hit.text.rstrip(".。!")
    if hit.shelf == "asked":
        return _QUOTE[language]["asked"].format(hit.text)
    if language == "en" and re.match(r"(?i)my (?!.*\b(?:i|me|my|mine|we|us|our|you|your)\b)", text):
        return f"Your {text[3:]}."
    if language == "zh" and re.fullmatch("我的[^我你]+", text):
        return f"你{text[1:]}。"
    return _QUOTE[language]["told"].format(text)
