"""What users say about themselves. Only plain first-person statements count; nothing is guessed."""

import re
from collections.abc import Iterator, Mapping

from edge_agent.memory import sentences
from edge_agent.types import Language

_CUES = (
    *("live", "living", "based", "moved", "home", "name", "call me", "fahrenheit", "celsius", "centigrade"),
    *("metric", "imperial", "°", "住", "家在", "搬", "叫", "名字", "氏", "公制", "英制"),
)
_QUOTED = r"\"[^\"]*\"?|“[^”]*”?|「[^」]*」?|‘[^’']*[’']?|(?<!\w)'[^']*'(?!\w)"
_NOT_THEIR_OWN = (
    r"(?i)\b(?:said|says?|told|wrote|writes|asked|if|suppose|imagine|pretend|translate|example|assume)\b"
    "|(?<!顺便)说|如果|假如|假设|要是|翻译|比如|写道"
)
_TAKES_IT_BACK = r"(?i)(?:right|don't i|isn't it|(?!i )\w+ (?:said|says|wrote)|对吗|对吧|是吗|是不是)[?？]?"
_CLAUSE_BREAK = r"(?i)(?:,? (?:and|but|so) (?=i\b|my\b|use\b|please\b|call\b|what|how|will\b|is\b))|,\s*"
_LEAD = (
    r"(?:(?:hi|hello|hey|ok|okay|and|so|well|also|actually|please|always|just|now|from now on|by the way"
    r"|remember(?: that)?:?|note that) ){0,4}"
)
_TAIL = r"(?: (?:now|nowadays|these days|please|instead|from now on|by the way|too|with .+|since .+)){0,2}"
_UNIT = "(?P<units>fahrenheit|celsius|centigrade|metric|imperial|°[cf])"
_ENGLISH = (
    r"(?:(?:i|we) (?:now |currently |actually )?live in"
    r"|(?:i'?m|i am|we're|we are) (?:now )?(?:living|based) in"
    r"|(?:i|we)(?:'ve| have)? (?:just |recently )?moved to|my home(?: ?town| city)? is(?: in)?)"
    r" (?P<home>[^\W\d][\w.' -]{0,48}?)",
    r"(?:my name(?: is|'s)|(?:you can )?call me|i'm called|i am called) (?P<name>[^\W\d][\w.' -]{0,38}?)",
    r"(?:(?:i (?:always )?)?(?:use|prefer)|i(?:'d| would) (?:like|prefer)|(?:switch|change) to"
    rf"|(?:show|give)(?: me)? temperatures in) (?:degrees |the )?{_UNIT}(?: units| system| degrees)?",
)
_LEAD_ZH = "(?:你好|其实|对了|请|记住:?|以后|今后|从现在起|现在|都|一律){0,4}"
_CHINESE = (
    r"(?:我们?家?(?:现在|目前|一直)?(?:居?住在|住(?![院了的过得宿])|(?:已经|刚刚?)?搬到了?)|我们?家在)"
    r" ?(?P<home>[^\W\d][\w ·-]{1,19}?)[了啊呀哦]?",
    r"(?:我叫|我的名字[是叫]|(?:你可以)?叫我) ?(?P<name>[^\W\d][\w·]{0,15}?)(?:吧|就好|就行)?",
    r"(?:我|温度)?(?:习惯|喜欢|想|要|请)?(?:使?用|改用|[改换]成)(?P<units>华氏|摄氏|公制|英制)(?:温?度|单位)?(?:显示|吧)?",
)
_NOT_A_VALUE = (
    r"(?i)^(?:an?|my|your|his|her|their|our|this|that|it|here|there|in|at|on|back|up|fear|hope|peace|denial"
    r"|town|later|now|tomorrow|tonight|today|soon|what|when|whenever|after|before|please|maybe|next|very"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|cold|warm|hot|too)\b"
    r"|\b(?:not|no|never|anymore|or|is|are|but|because|when|fear)\b"
    r"|^the (?:city|country|countryside|suburbs|past|present|moment|middle|north|south|east|west|\w+ room)\b"
    "|^(?:[你他她它这那一了]|外卖|车|起床|不|没)|[的不没]|(?:附近|楼|酒店|宿舍|家里|隔壁|乡下|郊区|学校|公司|起床|装修|做饭|停电|下雨)$"
)
_ASKED = {
    "home": r"where do i live|(?:know|remember|tell me|^) ?where i live"
    r"|where(?:'s| is) my home|my home ?(?:town|city)?\W*$"
    r"|^home$|我家?住在?哪|我家在哪",
    "name": r"\bmy name(?: is| again)?\W*$|^name$|who am i|我叫(?:什么|啥)|我的名字|我是谁",
    "units": r"(?:what|which) units|\bmy (?:preferred )?units|^units$|我用(?:什么|哪种)单位",
}
_SAID = {
    "en": {"name": "your name is {}", "home": "you live in {}", "units": "you prefer {}"},
    "zh": {"name": "你叫{}", "home": "你住在{}", "units": "你使用{}"},
}
_UNITS = {
    "en": {"metric": "Celsius and metric units", "imperial": "Fahrenheit and imperial units"},
    "zh": {"metric": "摄氏度和公制单位", "imperial": "华氏度和英制单位"},
}


def find(text: str) -> dict[str, str]:
    """The home, units and name that `text` states about its writer."""
    lower = text.lower()
    if not any(cue in lower for cue in _CUES):
        return {}
    found = {}
    for clause, following in _own_clauses(text):
        for key, value in _stated(clause).items():
            is_region = key == "home" and re.fullmatch(
                r"(?!I\b|Thank|Please)[A-Z]\w+(?: [A-Z]\w+){0,2}", following
            )
            found[key] = f"{value}, {following}" if is_region else value
    return found


def is_only_profile(text: str) -> bool:
    """Whether an acknowledgement is the whole answer: the message states a profile and asks nothing."""
    clauses = [part for sentence in _sentences(text) for part in re.split(_CLAUSE_BREAK, sentence)]
    learned = find(text)
    others = [clause for clause in clauses if not _stated(clause) and clause not in learned.get("home", "")]
    pleasantry = f"(?i){_LEAD}(?:thanks |thank you )?|(?:{_LEAD_ZH}|谢谢|顺便说一下) "
    return bool(learned) and all(re.fullmatch(pleasantry, f"{clause} ") for clause in others)


def asked_about(question: str) -> str | None:
    """The key that a question such as "where do I live?" is after."""
    return next((key for key, pattern in _ASKED.items() if re.search(pattern, question.lower())), None)


def describe(profile: Mapping[str, str], language: Language) -> str:
    """Such as "you live in Leeds"."""
    values = {**profile, "units": _UNITS[language].get(profile.get("units", ""), "")}
    parts = [form.format(values[key]) for key, form in _SAID[language].items() if key in profile]
    return ("，" if language == "zh" else " and ").join(parts)


def acknowledge(learned: Mapping[str, str], language: Language) -> str:
    return ("好的，记住了：{}。" if language == "zh" else "Noted: {}.").format(describe(learned, language))


def _sentences(text: str) -> list[str]:
    unquoted = re.sub(_QUOTED, '""', re.sub(r"\b(St|Mt|Ft|Dr|Mrs?|Ms)\. ", r"\1 ", text.replace("，", ",")))
    # "Can you use Celsius?" has the form of a question, but is a request.
    direct = re.sub(
        r"(?i)\b(?:can|could|would) you (?:please )?((?:use|call me) [^?.]{1,40})\??", r"\1.", unquoted
    )
    return [sentence.rstrip(".!;。！； ") for sentence in sentences.split(direct)]


def _own_clauses(text: str) -> Iterator[tuple[str, str]]:
    """Each clause in which the writer speaks for themselves, with the clause after it."""
    for sentence in _sentences(text):
        clauses = re.split(_CLAUSE_BREAK, sentence)
        for clause, following in zip(clauses, [*clauses[1:], ""], strict=True):
            if re.search(_NOT_THEIR_OWN, clause) or sentences.is_question(clause):
                break
            if not re.fullmatch(_TAKES_IT_BACK, following):
                yield clause, following


def _stated(clause: str) -> dict[str, str]:
    patterns = [f"(?i){_LEAD}(?:{pattern}){_TAIL}" for pattern in _ENGLISH]
    if not clause.isascii():
        patterns += [_LEAD_ZH + pattern for pattern in _CHINESE]
    for pattern in patterns:
        if match := re.fullmatch(pattern, clause):
            ((key, value),) = match.groupdict().items()
            if key == "units":
                return {
                    key: "imperial" if value.lower().startswith(("f", "i", "°f", "华", "英")) else "metric"
                }
            if len(value.split()) <= 4 and not re.search(_NOT_A_VALUE, value):
                return {key: value.title() if value.islower() else value}
    return {}
