"""Whether text that a model wrote freely may reach the user."""

import re
from collections.abc import Iterable

from edge_agent.language.numerals import find_numerals
from edge_agent.language.text import inert, terms
from edge_agent.tools.vocabulary import without

_HAN_SHARE = 0.6


def is_grounded(text: str, sources: Iterable[str]) -> bool:
    """True if every number and name in `text` is in a source, and it holds no tag."""
    evidence = " ".join(sources)
    known = [numeral.value for numeral in find_numerals(evidence)]
    figures = {*known, *map(round, known), *(round(number, 1) for number in known)}
    vocabulary = set(terms(evidence))
    names = set(terms(" ".join(re.findall(r"\b[A-Z][\w-]+", without(text, "sentence_openers")))))
    # Chinese has no capitals to mark a name, so most of its wording must come from the sources.
    pairs = [term for term in terms(text) if not term.isascii()]
    return (
        inert(text) == text
        and all(numeral.value in figures for numeral in find_numerals(text))
        and names <= vocabulary
        and sum(pair in vocabulary for pair in pairs) >= _HAN_SHARE * len(pairs)
    )
