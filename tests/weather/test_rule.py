import json
import subprocess
import sys

import pytest
from weather.asking import Asker

from edge_agent.weather.pack import PACK


@pytest.fixture
def ask(settings):
    return Asker(settings.paths)


CALLS = {
    "weather": {},
    "Is it chilly out here right now?": {},
    "How hot was it last week?": {"when": ["last week"]},
    "When is sunset?": {},
    "Do I need my winter gloves?": {},
    "Could I get away with sandals on Thursday?": {"when": ["Thursday"]},
    "Is Saturday a good day to hang out the washing?": {"when": ["Saturday"]},
    "will it be above 25 tomorrow": {"when": ["tomorrow"]},
    "Will it rain at the concert tonight?": {"when": ["tonight"]},
    "Forecast for Portland, Maine for the weekend": {"place": ["Portland, Maine"], "when": ["the weekend"]},
    "Is Lyon warmer than Nice?": {"place": ["Lyon", "Nice"]},
    "temperature in Qwxlandia": {"place": ["Qwxlandia"]},
    "义乌天气": {"place": ["义乌"]},
    "小爱同学后天冷不冷": {"when": ["后天"]},
    "今天气温多少度啊": {"when": ["今天"]},
    "明天早上八点多少度": {"when": ["明天早上八点"]},
    "播放天气预报": {},
    "开封天气": {"place": ["开封"]},
    "哈瓦那天气": {"place": ["哈瓦那"]},
    "穿衣指数": {},
    "加勒比海天气": {"place": ["加勒比海"]},
    "給我台北的天氣": {"place": ["台北"]},
    "瓦伦斯托克会刮风吗": {"place": ["瓦伦斯托克"]},
    "开车到大同，路面有积雪吗": {"place": ["大同"]},
    "请告知里斯本的风力": {"place": ["里斯本"]},
    "听说后天有冰雹": {"when": ["后天"]},
    "随后两天冷到什么程度": {"when": ["随后两天"]},
    "搬家那天下雨吗": {"when": ["搬家那天"]},
    "any severe weather warnings": {},
    "uh what's the low tonight": {"when": ["tonight"]},
    "let me hear the weather for Leeds": {"place": ["Leeds"]},
    "is it snowing on mount baldwick": {"place": ["mount baldwick"]},
    "什么是维也纳的温度": {"place": ["维也纳"]},
    "在慕尼黑穿靴子合适吗": {"place": ["慕尼黑"]},
    "劳驾让我看看银川有多热": {"place": ["银川"]},
}
OTHERS = [
    "Remind me to take an umbrella tomorrow",
    "Wake me at sunrise",
    "Play Here Comes the Rain",
    "Tell Anna it is snowing",
    "Email the forecast to Sam",
    "Are the roads icy?",
    "Any outdoor concerts this weekend?",
    "Turn the heat up",
    "How hot is the oven?",
    "What is the greenhouse temperature?",
    "soil moisture in bed 2",
    "Is the rain barrel full?",
    "Why does it rain?",
    "什么是湿度",
    "I have a cold",
    "What is 20 celsius in fahrenheit?",
    "forecast my spending next month",
    "And Sunday?",
    "that's cool",
    "What time is it in Paris?",
    "is there snow on I-90",
    "water the tomatoes tonight",
    "Should I water the beans?",
    "Should I turn on the fan?",
    "Can we put the heating on tonight?",
    "Is the greenhouse heater on?",
    "今天浇水了吗",
    "Can I use the stove to cook rice tonight?",
    "明天把空调开到二十六度",
    "明天下不下班",
    "Should I cover my shift tonight?",
    "Can I bring flowers in to the office tomorrow?",
    "Remind me to ask, should I cover the roses?",
    "How's my day looking?",
    "周杰伦的晴天",
    "花钱搬回老家值得吗",
    "提醒我明天带伞",
    "把空调调到26度",
    "大棚温度多少",
    "为什么会下雨",
    "讲个冷笑话",
    "热干面的做法",
    "告诉妈妈明天下雨",
    "那上海呢",
    "今天天气很好用英语怎么说",
]


def test_weather_questions_become_calls_in_the_users_words(ask):
    for question, wanted in CALLS.items():
        (args,) = ask.calls(question)
        assert {name: args[name] for name in ("place", "when") if name in args} == wanted, question


def test_other_questions_are_left_alone_whatever_weather_words_they_hold(ask):
    assert [question for question in OTHERS if ask.calls(question)] == []


def test_fragments_count_only_after_a_weather_question(ask):
    fragments = [
        "And Sunday?",
        "what about Oslo",
        "in fahrenheit",
        "那上海呢",
        "后天怎么样",
        "when does it stop",
    ]
    assert not any(map(ask.calls, fragments))
    ask("Will it rain tomorrow?")
    assert [fragment for fragment in fragments if not ask.calls(fragment)] == []
    others = [
        "thanks",
        "cool",
        "What time is it in Oslo?",
        "Where is Oslo?",
        "上海在哪",
        "Set an alarm for Sunday",
    ]
    assert [question for question in others if ask.calls(question)] == []


def test_public_questions(ask, shared):
    rows = [json.loads(line) for line in (shared / "questions/train/clinc150.jsonl").read_text().splitlines()]
    for is_weather, least in ((True, 0.97), (False, 0.995)):
        right = [bool(ask.calls(row["text"])) == is_weather for row in rows if row["weather"] == is_weather]
        assert sum(right) / len(right) >= least


def test_static_advice_has_no_figures_and_admits_to_no_live_data():
    for faq in PACK.faq:
        assert faq.fallback
        assert "not using live" in faq.answer["en"] and "没有使用实时" in faq.answer["zh"]
        assert not any(char.isdigit() for text in faq.answer.values() for char in text)


def test_importing_the_pack_loads_nothing_heavy():
    code = "import sys, edge_agent.weather.pack; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {
        "astral",
        "edge_agent.weather.station",
        "edge_agent.weather.places",
        "edge_agent.weather.answers",
    } & {*loaded}
