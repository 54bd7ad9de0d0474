"""The weather pack. Importing it loads no place index, vocabulary or provider."""

from collections.abc import Sequence
from datetime import UTC, datetime

from edge_agent.base.files import stamp_of
from edge_agent.base.settings import Settings
from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.marks import Mark
from edge_agent.tools.pack import BuiltInPack, Faq
from edge_agent.tools.tool import Context
from edge_agent.types import Call, Language
from edge_agent.weather.options import ACTIVITIES_FILE, WeatherSettings
from edge_agent.weather.revision import revision
from edge_agent.weather.tool import weather


def _mark(context: Context) -> Sequence[Mark]:
    from edge_agent.weather.rules.reading import mark

    return mark(context)


def _read(context: Context, marks: Sequence[Mark], stretch: Stretch) -> Sequence[Clause]:
    from edge_agent.weather.rules.reading import read

    return read(context, marks, stretch)


def _bind(context: Context, clause: Clause, marks: Sequence[Mark]) -> Clause:
    from edge_agent.weather.rules.binding import bind

    return bind(context, clause, marks)


def _describe(call: Call, language: Language) -> str:
    from edge_agent.weather.answers.voice import briefing

    return briefing(call.args, language)


def _revision(settings: Settings) -> str:
    activities = stamp_of(settings.paths.config / ACTIVITIES_FILE)
    if not settings.general.fleet_url:
        return f"{revision(settings.paths.data)} {activities}"
    from edge_agent.weather.station import Station

    return f"{Station.of(settings).store.fingerprint()} {activities}"


def _refresh(settings: Settings) -> None:
    from edge_agent.weather.station import Station

    Station.of(settings).refresh(datetime.now(UTC))


def _advice(questions: str, en: str, zh: str) -> Faq:
    answer = {
        "en": f"I am not using live weather data right now. {en}",
        "zh": f"我现在没有使用实时天气数据。{zh}",
    }
    return Faq(questions.split("|"), answer, fallback=True)


FAQ = (
    _advice(
        "Do I need an umbrella?|Will it rain?|Is it raining?|Should I bring a raincoat?|chance of rain"
        "|要带伞吗|会下雨吗|有雨吗|下不下雨|降水概率",
        "If the sky is grey or you will be out for long, take an umbrella to be safe.",
        "如果天色阴沉或要长时间外出，带把伞更稳妥。",
    ),
    _advice(
        "What is the temperature?|How hot is it?|Is it cold?|Will it be warm?|high and low|how many degrees"
        "|气温多少度|温度是多少|几度|热不热|冷不冷|热吗|冷吗",
        "Check a thermometer in the shade. It is usually coldest around dawn and warmest in mid-afternoon.",
        "可以看看阴凉处的温度计；通常清晨最冷，午后最热。",
    ),
    _advice(
        "What should I wear?|Do I need a jacket?|Do I need a coat?|Can I wear shorts?"
        "|穿什么衣服|穿衣指数|要穿外套吗",
        "Dress in layers that you can take off, with a waterproof one on top if in doubt.",
        "建议分层穿衣，方便增减；拿不准就带件防雨外套。",
    ),
    _advice(
        "Is it windy?|What is the wind speed?|风大吗|风大不大|几级风|刮风吗",
        "If large branches are moving, the wind is strong: secure anything loose outside.",
        "如果大树枝在摇动，说明风很大，请固定好室外物品。",
    ),
    _advice(
        "Will it snow?|Is it snowing?|Will there be frost?|Is it freezing?|会下雪吗|有霜冻吗|会结冰吗",
        "In the cold season, allow extra time, watch for ice and cover tender plants on clear nights.",
        "寒冷季节请预留出行时间，小心路面结冰，晴朗的夜里注意给植物防冻。",
    ),
    _advice(
        "Will there be a storm?|Is a thunderstorm coming?|weather warnings|会打雷吗|有雷雨吗|有台风吗",
        "If you hear thunder, go indoors, and follow your weather service's official warnings.",
        "听到雷声请进入室内，并留意气象部门发布的预警。",
    ),
    _advice(
        "Will it be sunny?|Do I need sunscreen?|What is the UV index?|是晴天吗|紫外线强吗|要防晒吗",
        "Protect your skin when your shadow is shorter than you are, even under thin cloud.",
        "影子比身高短的时候紫外线较强，即使有薄云也要防晒。",
    ),
    _advice(
        "How is the air quality?|Is there smog?|空气质量怎么样|有雾霾吗",
        "If the air looks hazy or smells of smoke, close the windows and avoid hard exercise outside.",
        "如果空气浑浊或有烟味，请关好门窗，减少户外运动。",
    ),
    _advice(
        "What is the weather like?|weather|weather forecast|forecast|How humid is it?|When is sunset?"
        "|When is sunrise?|Is it cloudy?|天气怎么样|天气|天气预报|湿度多少|几点日出|几点日落",
        "Ask again shortly, or check your local weather service.",
        "请稍后再问，或查看当地气象部门的预报。",
    ),
)

PACK = BuiltInPack(
    "weather",
    tools=[weather],
    faq=FAQ,
    reports=["weather"],
    settings=WeatherSettings,
    revision=_revision,
    refresh=_refresh,
    mark=_mark,
    read=_read,
    bind=_bind,
    describe=_describe,
)
