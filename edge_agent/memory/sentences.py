"""Telling what a user states from what they ask, and the words that either is found by."""

import re
from functools import cache

from edge_agent.language import all_words
from edge_agent.language.text import HAN, terms

PLACE = "@"
"""The last word of the key of where a thing is."""
_BREAK = r"(?<=[.!?;])\s+|(?<=[。！？；])|(?<=[!?;])(?=[^\x00-\x7f])"


@cache
def pattern(name: str, table: str | None = None) -> re.Pattern[str]:
    """One expression of `memory.toml`, in every language that has it."""
    tables = (tables[table] if table else tables for tables in all_words("memory"))
    return re.compile(
        "|".join(f"(?:{entries[name]})" for entries in tables if name in entries), re.IGNORECASE
    )


def is_question(sentence: str) -> bool:
    lower = sentence.lower().strip()
    asks = (f"{tables['opener']}(?:{tables['asks']})" for tables in all_words("memory"))
    return lower.endswith(("?", "？")) or any(re.match(asking, lower) for asking in asks)


def is_about_questions(question: str) -> bool:
    """As "What did I ask about Leeds?" is."""
    return bool(pattern("asked_before").search(question))


def split(text: str) -> list[str]:
    return [part.strip() for part in re.split(_BREAK, text) if part.strip()]


def statements(text: str) -> list[str]:
    """The parts of a message that tell something, leaving out questions and commands."""
    found = []
    for sentence in split(text):
        told = sentence.rpartition(",")[0] if is_question(sentence) else sentence
        told = re.sub(rf"(?i), ?(?:{pattern('remember_after').pattern})\W*$", "", told)
        for tables in all_words("memory") if not is_question(told) else ():
            opening = f"(?i){tables['opener']}{tables['remember_before']}(?={tables['tells']})"
            if match := re.match(opening, told):
                found.append(told[match.end() :])
                break
    return found


def subject(statement: str) -> str:
    """What a statement such as "my locker code is 4411" gives the one value of; empty for a mere note."""
    lower = statement.lower()
    match = pattern("keyed").match(lower)
    if not match or pattern("not_a_value").match(lower[match.end() :].lstrip()):
        return ""
    named = next(filter(None, match.groups()))
    return "" if pattern("not_a_subject").search(named) else named


def key_of(statement: str) -> str:
    """Where a thing is has a key of its own: "my car is in the garage" leaves "my car is red" true."""
    key = " ".join(words(subject(statement)))
    is_about_place = pattern("placed").search(statement) and not pattern("address").search(key)
    return f"{key} {PLACE}" if key and is_about_place else key


def respelt(text: str) -> str:
    """In lower case, with one spelling for each word."""
    text = text.lower()
    for tables in all_words("memory"):
        for spelling, replacement in tables["respellings"]:
            text = re.sub(spelling, replacement, text)
    return text


def words(text: str) -> list[str]:
    """Stems and single Chinese characters, since a question seldom keeps a statement's order."""
    plain = pattern("filler").sub(" ", respelt(text))
    stems = terms(plain if plain.isascii() else re.sub(f"([{HAN}])", r" \1 ", plain))
    # The stem of "resetting" keeps a doubled letter that "reset" lacks.
    return list(dict.fromkeys(s[:-1] if s.isalpha() and s[-1] * 2 == s[-2:] else s for s in stems))
