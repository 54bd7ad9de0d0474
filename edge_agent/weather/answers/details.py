"""Words that narrow a topic: not whether it rains, but whether it rains hard, or all day."""

import re
from collections.abc import Sequence

from edge_agent.weather.answers.topics import ACTIVITIES

_CLOTHES = ("shorts", "jacket", "coat", "gloves")
_RAIN = ("rain",)
_WIND = ("wind",)
_SUN = ("sunrise", "sunset")
_BEARINGS = {
    "en": ("north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"),
    "zh": ("北", "东北", "东", "东南", "南", "西南", "西", "西北"),
}
_POINT = r"\b((?:north|south)[ -]?(?:east|west)|north|south|east|west)"
_WIND_FROM = rf"from the {_POINT}|{_POINT}(?:erly| wind)|([东西]?[南北]|[东西])风"
# The first that fits wins: the detail, its topics (none for any), and its words.
_DETAILS = (
    ("days", (), r"how many (?:\w+ )?days(?! until| till)|有几天(?!没)|下几天|雨几天|热几天|冷几天|多少天"),
    ("torrential", _RAIN, "暴雨"),
    (
        "heavy",
        _RAIN,
        r"heav(?:y|ily)|rain hard|pour|torrential|chuck|bucket|大雨|雨[下得会很量]*大(?![概约家连同])",
    ),
    ("throughout", _RAIN, r"\ball (?:day|night|morning|afternoon)|whole day|整[天晚夜]|全天"),
    ("gear", ("umbrella",), r"^(?!.*(?:umb|brolly|伞))"),
    ("too_cold", _CLOTHES, r"too (?:cold|cool|chilly)|be cold in|穿.*冷"),
    ("too_warm", _CLOTHES, r"too (?:warm|hot)|穿.*热"),
    ("enough", ("jacket",), r"(?<!cold )(?<!cool )(?<!chilly )enough|够"),
    ("bad", ACTIVITIES, r"\bbad (?:day|time|weather|for)|worst"),
    ("time", ACTIVITIES, r"best time|时间|时段"),
    ("direction", _WIND, r"which way|direction|风向|啥风|什么风"),
    ("gusts", _WIND, "gust|阵风"),
    ("hours", ("sunny",), r"hours of|sun\w* hours|日照[时多几]"),
    ("hourly", ("general", "temperature"), r"hourly|hour by hour|[逐每]个?小时"),
    ("mean", ("temperature",), r"average|\bmean\b|平均"),
    ("dark", _SUN, r"(?:it|be|still) dark|dark yet|has the sun set|天黑了|落山了"),
    ("light", _SUN, r"light (?:yet|out)|is the sun up|天亮了"),
)


def find_detail(folded: str, topics: Sequence[str]) -> str | None:
    """A name from the table above, or `from_0` (north) to `from_7` (north-west) for a wind."""
    topic = topics[0] if topics else "general"
    if topic == "wind" and (match := re.search(_WIND_FROM, folded)):
        point = re.sub("[ -]", "", match[match.lastindex or 0])
        return f"from_{_BEARINGS['en' if point.isascii() else 'zh'].index(point)}"
    fitting = (
        name for name, among, words in _DETAILS if (not among or topic in among) and re.search(words, folded)
    )
    return next(fitting, None)
