"""The lists of words in `language/*/schedule.toml`."""

import re
from functools import cache

from edge_agent.language import all_words, phrases

KINDS = ("timer", "reminder", "watch", "briefing", "job")


@cache
def any_word(kind: str) -> re.Pattern[str]:
    """Finds the words of one list, in any language."""
    listed = {phrase for table in all_words("schedule") for phrase in phrases(table["words"].get(kind, ""))}
    longest_first = sorted(listed, key=len, reverse=True)
    whole = (rf"\b{re.escape(one)}\b" if one.isascii() else re.escape(one) for one in longest_first)
    return re.compile("|".join(whole), re.IGNORECASE | re.ASCII)
