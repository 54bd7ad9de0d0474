"""What users say about themselves. Only plain first-person statements count; nothing is guessed."""

import re
from collections.abc import Iterator

from edge_agent.language import all_words
from edge_agent.memory import sentences
from edge_agent.types import JsonObject

_QUOTED = r"\"[^\"]*\"?|“[^”]*”?|「[^」]*」?|‘[^’']*[’']?|(?<!\w)'[^']*'(?!\w)"
_REGION = r"[A-Z]\w+(?: [A-Z]\w+){0,2}"
_MAX_VALUE_WORDS = 4


def find(text: str) -> dict[str, str]:
    """The home, units and name that `text` states about its writer."""
    if not _pattern("cues").search(text):
        return {}
    found = {}
    for clause, following in _own_clauses(text):
        for key, value in _stated(clause).items():
            is_region = re.fullmatch(_REGION, following) and not _pattern("not_a_region").match(following)
            found[key] = f"{value}, {following}" if key == "home" and is_region else value
    return found


def is_only_profile(text: str) -> bool:
    """Whether an acknowledgement is the whole answer: the message states a profile and asks nothing."""
    clauses = [clause for sentence in _sentences(text) for clause in _clauses(sentence)]
    learned = find(text)
    others = [clause for clause in clauses if not _stated(clause) and clause not in learned.get("home", "")]
    pleasantry = "|".join(f"{tables['lead']}(?:{tables['pleasantry']})?" for tables in _tables())
    return bool(learned) and all(re.fullmatch(f"(?i){pleasantry}", f"{clause} ") for clause in others)


def asked_about(question: str) -> str | None:
    """The key that a question such as "where do I live?" is after."""
    asks = (ask for tables in _tables() for ask in tables["asks"].items())
    return next((key for key, asking in asks if re.search(asking, question.lower())), None)


def _tables() -> list[JsonObject]:
    return [tables["profile"] for tables in all_words("memory")]


def _pattern(name: str) -> re.Pattern[str]:
    return sentences.pattern(name, "profile")


def _sentences(text: str) -> list[str]:
    text = re.sub(_QUOTED, '""', text)
    for old, new in (rewrite for tables in _tables() for rewrite in tables["rewrites"]):
        text = re.sub(old, new, text)
    return [sentence.rstrip(".!;。！； ") for sentence in sentences.split(text)]


def _clauses(sentence: str) -> list[str]:
    return re.split(rf"(?i){_pattern('clause_break').pattern}|,\s*", sentence)


def _own_clauses(text: str) -> Iterator[tuple[str, str]]:
    """Each clause in which the writer speaks for themselves, with the clause after it."""
    for clauses in map(_clauses, _sentences(text)):
        for clause, following in zip(clauses, [*clauses[1:], ""], strict=True):
            if _pattern("not_their_own").search(clause) or sentences.is_question(clause):
                break
            if not _pattern("takes_it_back").fullmatch(following.rstrip("?？")):
                yield clause, following


def _stated(clause: str) -> dict[str, str]:
    for tables in _tables():
        for key, stating in tables["states"].items():
            if not (match := re.fullmatch(f"(?i){tables['lead']}(?:{stating}){tables['tail']}", clause)):
                continue
            value = match[1]
            if key == "units":
                return {key: "imperial" if _pattern("imperial").match(value) else "metric"}
            if len(value.split()) <= _MAX_VALUE_WORDS and not _pattern("not_a_value").search(value):
                return {key: value.title() if value.islower() else value}
    return {}
