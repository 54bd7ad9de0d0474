"""Jobs that the weather decides, asked about without a weather word: "Should I cover the tomatoes?"."""

import re

from edge_agent.weather.answers.vocabulary import Word

_WATERS = r"(?:lake|pond|river|canal|trough|bird ?bath)"
_SEEKS_ADVICE = (
    r"\b(?:(?:should|shall|must|can|could) (?:i|we|the|my)|(?:do|does|don't|will) .*\b(?:need|have to)"
    rf"|(?:safe|ok|okay) to|will the|is the {_WATERS})\b|(.)不\1|[吗么吧不]\W*$"
)
_PLANTS = (
    r"(?:plant|seedling|sapling|tomato|pepper|chilli|cucumber|courgette|squash|bean|potato|lettuce|basil|herb"
    r"|strawberr|citrus|lemon|tree|vine|rose|geranium|dahlia|flower|crop|veg|pots|beds|garden|lawn)"
    r"(?:e?s|ies|etables|gies)?\b"
)
_OBJECT = rf" (?:\w+ ){{0,3}}?{_PLANTS}"
_INDOORS = r"(?:indoors|inside|in(?! (?:to|my|our|the)\b))\b"
_GLASS = r"(?:greenhouse|glasshouse|polytunnel|cold frame|hoop house)"
# "Can we put the heating on?" is a request, not a doubt.
_SWITCH_ON = r"^(?!can|could).*\b(?P<job>(?:light|need|run|(?:turn|put|switch)(?: on)?) (?:the |a |my |our )?"
_HAN_PLANTS = "花(?![钱费了])|[苗菜棚]|植物|盆栽|番茄|西红柿|果树|多肉"
# A stem that the question must hold, since compiling them all would slow every start; the topic; the job.
_JOBS = (
    ("cover", "cover", rf"\b(?P<job>cover){_OBJECT}|{_PLANTS} (?:need|be) (?P<too>cover\w*)"),
    ("protect", "cover", rf"\b(?P<job>protect){_OBJECT}"),
    ("fleece", "cover", rf"\b(?P<job>fleece)(?: on| over)?{_OBJECT}"),
    (" in", "cover", rf"\b(?P<job>bring|move|take)(?: in{_OBJECT}|{_OBJECT} {_INDOORS})"),
    ("heat", "cover", rf"{_GLASS} (?P<job>heater|heating)|\b(?P<too>heat) (?:the|my) {_GLASS}"),
    (" out", "uncovered", rf"\b(?P<job>leave|put|plant)(?:{_OBJECT})(?: out|doors|side)|(?P<too>plant out)"),
    ("water", "watering", r"\b(?:i|we|to|skip|need) (?P<job>water(?:ing)?)\b(?! down| bottle)"),
    ("vent", "vents", rf"\b(?P<job>open)(?: \w+){{0,2}} vents?\b|\b(?P<too>vent\w*) (?:the|my) {_GLASS}"),
    ("open", "vents", rf"\b(?P<job>open) (?:up )?(?:the|my) {_GLASS}"),
    ("overheat", "vents", rf"{_GLASS} (?P<job>overheat)"),
    (
        "shad",
        "shade",
        rf"(?P<job>shade (?:cloth|net\w*))|(?P<too>shade){_OBJECT}|{_PLANTS} need (?P<or>shad\w+)",
    ),
    ("grit", "frost", r"\b(?:i|we|to) (?P<job>grit)\b"),
    ("ice", "frost", r"\b(?:i|we|to) (?P<job>de-?ice)\b"),
    ("fr", "ice", rf"{_WATERS} (?:be |going to |still )?(?P<job>frozen|freeze)"),
    ("stove", "heating", rf"{_SWITCH_ON}(?:wood ?)?stove)(?! to cook)"),
    ("fire", "heating", r"\b(?P<job>light the fire(?:place)?)\b"),
    ("heat", "heating", rf"{_SWITCH_ON}heat(?:ing|er)?)\b"),
    ("air", "cooling", rf"{_SWITCH_ON}air[ -]?con\w*)"),
    (" ac", "cooling", rf"{_SWITCH_ON}ac)\b"),
    ("fan", "cooling", rf"{_SWITCH_ON}fan)\b"),
    ("window", "dry", r"\b(?P<job>leave) (?:the|my|our) windows? open"),
    ("盖", "cover", f"(?:{_HAN_PLANTS}).{{0,8}}?(?<!有)(?P<job>盖)(?!子)|(?P<too>盖)(?:地?膜|草帘)"),
    ("搬", "cover", f"(?:{_HAN_PLANTS}).{{0,8}}?(?P<job>搬[进回到](?:来|去|屋|室内|房间))"),
    ("浇", "watering", "(?P<job>浇[水花菜地])(?!了)"),
    ("风", "vents", "(?:棚|温室).{0,10}?(?P<job>[通放]风)(?!了)"),
    ("遮", "shade", f"(?:{_HAN_PLANTS}).{{0,8}}?(?P<job>遮[阳阴荫])|(?P<too>遮阳网)"),
    ("开", "cooling", "(?:要|用|该|得|需)(?P<job>开(?:空调|冷气|电?风?扇))"),
    ("暖", "heating", "(?:要|用|该|得|需)(?P<job>开(?:暖气|地暖)|取暖)"),
    ("炉", "heating", "(?P<job>[生烧点]炉子?)"),
    ("冻", "ice", "[湖河塘](?![南北内])[面水里]?.{0,6}?(?P<job>上冻|封冻|冻上|冻住)"),
    ("冰", "ice", "[湖河塘][面水里]?(?:会不会|会|能|[今明后][天晚]|周.)*(?P<job>结冰)"),
    ("下", "rain", "(?P<job>下不下|下着呢?)[吗么啊呀]?\\W*$"),
    ("窗", "rain", "(?P<job>关窗户?)"),
    ("晒", "laundry", "(?:被子|衣服).{0,10}?[能以合](?P<job>晒)"),
)
_NEEDS_A_TIME = frozenset({"watering", "vents", "shade", "rain", "dry", "heating", "cooling"})


def find_chore(folded: str) -> Word | None:
    """The job's verb, as a word for its topic. Only a request for advice counts, never an order."""
    for stem, topic, pattern in _JOBS:
        if stem in folded and re.search(_SEEKS_ADVICE, folded) and (match := re.search(pattern, folded)):
            return Word("chore", topic, *match.span(match.lastgroup or 0))
    return None


def needs_a_time(chore: Word) -> bool:
    """Without one, "Should I water the beans?" is better put to the owner's soil probe."""
    return chore.name in _NEEDS_A_TIME
