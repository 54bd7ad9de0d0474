"""Looking places up in the real index, which is built once and shared with the checkout."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_agent.base.paths import Paths
from edge_agent.errors import EdgeAgentError
from edge_agent.language.atoms import simplified
from edge_agent.weather.places import Found, Place, Places, Unknown, is_here, sources

CABIN = Place("Geilo", "NO", 60.53, 8.21, "Europe/Oslo")


@pytest.fixture(scope="module")
def places():
    return Places(Paths.from_environment())


def spotted(places, question, **options):
    return [question[start:end] for start, end in places.spot(question, **options)]


@pytest.mark.parametrize(
    ("texts", "name", "area"),
    [
        (
            "Paris|PARIS|paris france|Paris, FR|巴黎|法国巴黎|downtown Paris|in the city of Paris",
            "Paris",
            "FR",
        ),
        ("Paris, Texas|paris tx usa|Paris in Texas", "Paris", "Texas"),
        ("Portland|portland, or|Portland's", "Portland", "Oregon"),
        ("Portland, Maine|portland me|Maine, Portland", "Portland", "Maine"),
        ("New York|NYC|the Big Apple|New York, NY|纽约|紐約", "New York City", "US"),
        ("Washington|Washington, D.C.|华盛顿", "Washington", "District of Columbia"),
        ("LA|L.A.|洛杉矶|美国加州洛杉矶", "Los Angeles", "US"),
        ("London, Ontario|London ON|london canada", "London", "CA"),
        ("sao paulo|São Paulo", "São Paulo", "BR"),
        ("München|Muenchen|munich", "Munich", "DE"),
        ("Tromso|TROMSØ", "Tromsø", "NO"),
        ("Saint Louis|st louis|St. Louis area", "St. Louis", "Missouri"),
        ("西安|西安市|xian|陕西西安", "Xi’an", "CN"),
        ("深圳|广东省深圳市|廣東深圳|在深圳的|鹏城", "Shenzhen", "CN"),
        ("魔都|上海市区", "Shanghai", "CN"),
        ("海淀|北京市海淀区|北京的海淀", "Haidian", "Beijing"),
        ("朝阳|辽宁朝阳", "Chaoyang", "Liaoning"),
        ("朝阳区|北京朝阳", "Chaoyang", "Beijing"),
        ("西双版纳|西双版纳州|西双版纳傣族自治州", "Xishuangbanna", "Yunnan"),
        ("香港|中国香港|Hong Kong", "Hong Kong", "HK"),
    ],
)
def test_the_ways_to_name_a_place_agree(places, texts, name, area):
    for text in texts.split("|"):
        found = places.resolve(text)
        assert isinstance(found, Found), text
        assert (found.place.name, found.via) == (name, "name"), text
        assert area in (found.place.country, found.place.region), text


@pytest.mark.parametrize(
    ("text", "town", "via", "asked", "asked_zh"),
    [
        ("France", "Paris", "country", "France", "法国"),
        ("the UK", "London", "country", "United Kingdom", "英国"),
        ("澳洲", "Canberra", "country", "Australia", "澳大利亚"),
        ("Washington state", "Seattle", "region", "Washington", "华盛顿州"),
        ("Georgia", "Atlanta", "region", "Georgia", "佐治亚"),
        ("广东", "Guangzhou", "region", "Guangdong", "广东"),
        ("吉林省", "Changchun", "region", "Jilin", "吉林"),
        ("北京中关村", "Beijing", "region", "北京中关村", "北京中关村"),
        ("Singapore", "Singapore", "name", None, None),
    ],
)
def test_an_area_gets_a_town_and_says_so(places, text, town, via, asked, asked_zh):
    found = places.resolve(text)
    assert (found.place.name, found.via, found.asked, found.asked_zh) == (town, via, asked, asked_zh)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Copenhagn", "Copenhagen"),
        ("Pheonix", "Phoenix"),
        ("Cincinatti", "Cincinnati"),
        ("Portlnd, Maine", "Portland, Maine"),
        ("Portland, Oregan", "Portland, Oregon"),
    ],
)
def test_a_clear_typo_is_corrected(places, text, label):
    found = places.resolve(text)
    assert (found.place.label("en"), found.via) == (label, "typo")


@pytest.mark.parametrize(
    "text", ["Zorbleton", "tomorrow", "Lake Foo", "某某镇", "", "?", "91, 10", "a" * 5000]
)
def test_an_unknown_place_is_never_another_place(places, text):
    assert isinstance(places.resolve(text), Unknown)


@pytest.mark.parametrize(
    ("text", "suggestion"),
    [
        ("Paris, Japan", "Paris"),
        ("广东北京", "Beijing"),
        ("上海海淀区", "Haidian"),
        ("Sprngfeld", "Springfield"),
    ],
)
def test_a_contradiction_or_a_bad_typo_gets_suggestions(places, text, suggestion):
    unknown = places.resolve(text)
    assert isinstance(unknown, Unknown)
    assert unknown.suggestions[0].name == suggestion


def test_near_and_saved_places_are_preferred_within_reason(places):
    boston, dallas, texan_paris = (places.resolve(text).place for text in ("Boston", "Dallas", "Paris, TX"))
    assert places.resolve("Portland", near=boston).place.region == "Maine"
    assert places.resolve("Paris", near=dallas).place.country == "FR"
    assert places.resolve("Paris", saved={"work": texan_paris}).place == texan_paris
    assert places.resolve("Paris", near=texan_paris).place == texan_paris
    assert places.resolve("Paris, France", near=texan_paris).place.country == "FR"
    assert places.resolve("Georgia", near=places.resolve("Yerevan").place).place.name == "Tbilisi"


@pytest.mark.parametrize("text", ["the cabin", "Cabin", "at my cabin"])
def test_the_owners_names_come_first(places, text):
    found = places.resolve(text, saved={"the cabin": CABIN})
    assert (found.place, found.via) == (CABIN, "own")
    assert spotted(places, "is it icy at the cabin or in Oslo", own=["the cabin"]) == ["the cabin", "Oslo"]


@pytest.mark.parametrize(
    ("text", "lat", "lon", "zone"),
    [
        ("55.68, 12.57", 55.68, 12.57, "Europe/Copenhagen"),
        ("33.9S 151.2E", -33.9, 151.2, "Australia/Sydney"),
        ("40°42'N 74°0'W", 40.7, -74, "America/New_York"),
        ("东经116.4度 北纬39.9度", 39.9, 116.4, "Asia/Shanghai"),
        ("0,-140", 0, -140, "Etc/GMT+9"),
    ],
)
def test_coordinates_are_kept_and_get_a_time_zone(places, text, lat, lon, zone):
    found = places.resolve(text)
    assert (found.via, found.place.timezone) == ("coordinates", str(ZoneInfo(zone)))
    assert (found.place.lat, found.place.lon) == pytest.approx((lat, lon))


def test_every_town_is_nearest_to_itself(places):
    for town in islice(sources.towns(), 0, 20_000, 200):
        position = town["latitude"], town["longitude"]
        assert places.nearest(*position).distance_km(*position) == 0


def test_nearest_crosses_the_date_line_and_refuses_what_is_off_the_globe(places):
    assert places.nearest(-16.5, -179.99).country == "FJ"
    assert places.nearest(90, 0).lat > 70
    with pytest.raises(EdgeAgentError, match="not on the globe"):
        places.nearest(float("nan"), 0)


def test_labels_say_as_much_as_is_needed(places):
    labels = {
        ("Copenhagen", "en"): "Copenhagen",
        ("Portland, ME", "en"): "Portland, Maine",
        ("Geilo", "en"): "Geilo, Norway",
        ("Beijing", "zh"): "北京",
        ("朝阳", "zh"): "朝阳(辽宁)",
    }
    assert {asked: places.resolve(asked[0]).place.label(asked[1]) for asked in labels} == labels


def test_a_place_survives_storage(places):
    place = places.resolve("Portland, Maine").place
    assert Place.from_json(json.loads(json.dumps(place.to_json()))) == place
    assert Place("Null Island", "", -0.001, 0.001, "UTC").key == "0.00,0.00"
    assert CABIN.distance_km(CABIN.lat + 1, CABIN.lon) == pytest.approx(111.2, abs=0.1)


def test_every_chinese_prefecture_is_found_where_it_is(places):
    for code, full, _, _, lat, lon in sources.table("china.tsv"):
        if code.endswith("00"):
            assert spotted(places, f"{full}天气") == [full]
            assert places.resolve(full).place.distance_km(float(lat), float(lon)) < 60, full


@pytest.mark.parametrize(
    "marked",
    [
        "Will it rain in [Portland, Maine] or in [Boston]?",
        "WEATHER IN [PARIS FRANCE]",
        "is it warmer in [paris], [london] or [rome]",
        "is [Oslo] colder than [bergen]",
        "[Seattle]'s forecast",
        "fog in [St. John's]",
        "What Is The Weather In [Boston] Today",
        "is it nice in [nice]",
        "is it nice outside",
        "when is sunrise in [sunrise florida]",
        "how cold is it at sunrise",
        "snow in [reading]",
        "a good day for reading outside?",
        "[mobile] weather",
        "weather in [zorbleton]",
        "rain at [Lake Foo]?",
        "wind at [salmon lake state park]",
        "storms in [Paris, Japan]",
        "weather at [55.68, 12.57] please",
        "temperature in celsius for a picnic in my area",
        "can I sit in the sun",
        "alexa give me the temp in F for tommorow",
        "I'd like the weather for Mom's birthday",
        "小爱同学查一下[广东省深圳市]明天的天气",
        "小蓝小蓝今天啥天气",
        "[北京]和[上海]哪个热",
        "[北京][上海]哪个热",
        "[浙江的杭州]天气",
        "那[東京]呢",
        "[天水]天气",
        "今天水温多少",
        "明天和平常一样热吗",
        "[开封]明天几度",
        "明天[平遥]冷不冷",
        "[某某镇]天气",
        "最近空气质量咋样",
        "明天有太阳还是大风",
        "明天[London]天气",
    ],
)
def test_spot_finds_what_is_in_brackets(places, marked):
    assert spotted(places, re.sub(r"[][]", "", marked)) == re.findall(r"\[(.*?)]", marked)


def test_spot_leaves_skipped_spans_alone(places):
    question = "weather in Mardi Gras"
    assert spotted(places, question) == ["Mardi Gras"]
    assert spotted(places, question, skip=[(11, 21)]) == []


def test_words_for_no_particular_place():
    assert all(
        map(is_here, ["here", "Outside", "in my area", "current location", "near me", "外面", "這裡", "本地"])
    )
    assert not any(map(is_here, ["Hereford", "ME", "US", "Homestead", "本溪"]))


def test_simplified_keeps_the_length():
    assert simplified("臺北 weather 後天會下雨嗎") == "台北 weather 后天会下雨吗"


PIECES = [
    "in ",
    "the ",
    "Paris",
    "nice",
    ", ",
    " ",
    "'s",
    "St. ",
    "OR",
    "北京",
    "市",
    "的",
    "天气",
    "南方",
    "·",
    "1.5",
    "İ",
    "\0",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_ordered_spans_and_an_answer(places, text):
    spans = places.spot(text, own=["the cabin", "老家"])
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(before[1] <= after[0] for before, after in pairwise(spans))
    assert isinstance(places.resolve(text), Found | Unknown)


def test_threads_share_one_index():
    places, names = Places(Paths.from_environment()), ["Oslo", "Lima", "Cairo", "Tokyo"] * 10
    with ThreadPoolExecutor(8) as pool:
        assert [found.place.name for found in pool.map(places.resolve, names)] == names


@pytest.mark.parametrize("corpus", ["snips", "hwu64", "slurp"])
def test_spot_agrees_with_public_labels(places, shared, corpus):
    def named(spans):
        said = {word for span in spans if not is_here(span) for word in re.findall(r"\w+", span.lower())}
        return said - {"a", "an", "and", "around", "at", "by", "in", "near", "of", "on", "s", "the", "to"}

    lines = (shared / "questions" / "train" / f"{corpus}.jsonl").read_text().splitlines()
    rows, right = [row for row in map(json.loads, lines) if row["weather"]], 0
    for row in rows:
        times = (re.search(rf"(?<!\w){re.escape(time)}", row["text"]) for time in row["time"])
        spans = spotted(places, row["text"], skip=[match.span() for match in times if match])
        right += named(spans) == named(row["place"])
    print(f"{corpus}: {right} of {len(rows)}")
    assert right / len(rows) >= 0.97


def test_a_state_is_not_the_city_named_after_it(places):
    found = [places.resolve(name) for name in ("Kansas", "Oklahoma", "Kansas City", "New York")]
    assert [(one.place.name, one.via) for one in found] == [
        ("Wichita", "region"),
        ("Oklahoma City", "region"),
        ("Kansas City", "name"),
        ("New York City", "name"),
    ]


@pytest.mark.parametrize(
    ("question", "words", "town"),
    [
        ("rain in the capital of Peru?", "the capital of Peru", "Lima"),
        ("Kenya's capital tomorrow", "Kenya's capital", "Nairobi"),
        ("is the Swedish capital cold", "the Swedish capital", "Stockholm"),
        ("泰国首都热吗", "泰国首都", "Bangkok"),
        ("any fog at LHR?", "LHR", "London"),
        ("wind at yvr", "yvr", "Vancouver"),
        ("weather in Los Angeles", "Los Angeles", "Los Angeles"),
    ],
)
def test_capitals_and_airport_codes(places, question, words, town):
    assert spotted(places, question) == [words]
    assert places.resolve(words).place.name == town


def test_every_airport_has_its_town(places):
    for code, country, _ in sources.table("airports.tsv"):
        assert places.resolve(code).place.country == country


def test_the_capital_of_a_state_is_not_guessed(places):
    assert isinstance(places.resolve("the capital of Texas"), Unknown)


@pytest.mark.parametrize(
    "question",
    [
        "frost in the polytunnel?",
        "is it cold in shed",
        "猪圈会结冰吗",
        "Will Anna need a coat?",
        "rain for the aircon man",
    ],
)
def test_sheds_people_and_things_are_no_towns(places, question):
    assert spotted(places, question) == []


@pytest.mark.parametrize(
    ("question", "words"),
    [("rain in 90210", "90210"), ("老家下雨吗", "老家"), ("卡斯特罗维尔会下雨吗", "卡斯特罗维尔")],
)
def test_a_place_that_is_not_listed_is_still_heard(places, question, words):
    assert spotted(places, question) == [words]
