"""The time and date on this box."""

import re
from datetime import datetime, timedelta

from edge_agent.tools.tool import Context, tool
from edge_agent.types import Call, Result

_CUE = (
    r"\b(?:time|date|(?:what|which|the) (?:day|month|year))\b|几[点号月日]|[期周拜]几|时间|日期|哪一?[年天]"
)
_ELSEWHERE_EN = r"\bin (?!words|numbers|\d)(?P<place>[^\W\d][\w .,'-]{1,40}?)"
_ASKS_EN = (
    r"(?:(?:hi|hey|ok|so|please|(?:can|could) you|do you (?:know|have)|tell me|give me),? ){0,4}"
    r"(?:(?:what|which) (?:time|date|day(?: of the (?:week|month))?|month|year)"
    r" (?:is it|it is|will it be|was it|is|was)"
    r"|(?:what(?:'s| is| was|s) )?(?:the |today's |tomorrow's )?(?:current |local )?"
    r"(?:time|date|(?<=the )day)(?: and (?:time|date))?(?: is)?)"
    rf"(?:,? (?:(?:right )?now|today|tomorrow|yesterday|here|please)){{0,2}}(?: {_ELSEWHERE_EN})?"
)
_WHEN_ZH = "(?:现在|当前|目前|今天|明天|后天|昨天|今年)"
_ASKS_ZH = (
    f"(?:请问|请?告诉我|你知道)?,?{_WHEN_ZH}?(?P<place>[^\\W\\d]{{2,8}}?)??{_WHEN_ZH}?的?(?:时间|日期)?是?"
    "(?:几点钟?(?:几分)?|什么时间|(?:几月)?几[号日],?(?:星期几|周几)?|(?:星期|周|礼拜)几|哪一?[年天]|几月份?"
    "|(?:(?<=时间)|(?<=日期)|(?<=时间是)|(?<=日期是))(?:多少|什么)?)[了啦]?[呀啊吗呢]?"
)
_DAYS_AHEAD = {"tomorrow": 1, "yesterday": -1, "明天": 1, "后天": 2, "昨天": -1}


@tool(read_only=True, keywords=("time", "date", "几点", "几号", "星期几", "日期"))
def clock(context: Context) -> Result:
    """Tell the current time or date."""
    question, now = context.question.lower(), context.now
    word = next((word for word in _DAYS_AHEAD if word in question), None)
    wants_time = word is None and not re.search(
        r"date|day(?<!today)|year|month|[号日年月]|星期|周|礼拜|哪", question
    )
    wants_both = word is None and not wants_time and bool(re.search("time|几点|时间", question))
    day = now + timedelta(days=_DAYS_AHEAD[word] if word else 0)
    say = _in_chinese if context.language == "zh" else _in_english
    text = say(day, word, wants_time or wants_both, _names_a_place(question))
    data = {
        "time": f"{now:%H:%M}",
        "date": f"{day:%Y-%m-%d}",
        "weekday": f"{day:%A}",
        "utc_offset": f"{now:%z}",
    }
    return Result(data, text, valid_until=now)


def clock_rule(context: Context) -> list[Call]:
    question = context.question.lower().rstrip("?.!。 ")
    if len(question) > 100 or not re.search(_CUE, question):
        return []
    match = re.fullmatch(_ASKS_EN if context.language == "en" else _ASKS_ZH, question)
    # 日出几点 and 生日是几号 ask when something happens; only "now" makes the first word a place.
    if (
        match
        and context.language == "zh"
        and match["place"]
        and not re.search("现在|当前|北京时间", question)
    ):
        return []
    return [Call("clock")] if match else []


def _names_a_place(question: str) -> bool:
    chinese = None if question.isascii() else re.fullmatch(_ASKS_ZH, question[:100].rstrip("?.!。 "))
    return bool(re.search(_ELSEWHERE_EN, question) or (chinese and chinese["place"]))


def _zone(moment: datetime) -> str:
    offset = f"{moment:%z}"
    return f"UTC{offset[:3]}:{offset[3:5]}"


def _in_english(day: datetime, word: str | None, with_time: bool, elsewhere: bool) -> str:
    date = f"{day:%A} {day.day} {day:%B %Y}"
    opening = {"tomorrow": "Tomorrow is", "yesterday": "Yesterday was"}.get(word or "", "Today is")
    text = f"It's {day:%H:%M} on {date}." if with_time else f"{opening} {date}."
    return (
        f"I only know this box's own time ({_zone(day)}), not that of other places. {text}"
        if elsewhere
        else text
    )


def _in_chinese(day: datetime, word: str | None, with_time: bool, elsewhere: bool) -> str:
    date = f"{day.year}年{day.month}月{day.day}日，星期{'一二三四五六日'[day.weekday()]}"
    text = f"现在是{day:%H:%M}，{date}。" if with_time else f"{word or '今天'}是{date}。"
    return f"我只知道本机的时间（{_zone(day)}），不知道其他地方的时间。{text}" if elsewhere else text
