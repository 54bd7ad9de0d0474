"""The words by which a condition names a state or a figure."""

from functools import cache

from edge_agent.language import all_words, phrases
from edge_agent.language.names import codes_in
from edge_agent.language.text import terms
from edge_agent.tools.vocabulary import any_of, blanked, find, opening, without


def names_nothing(words: str) -> bool:
    """Whether a condition is all test, as "it is still dry" is."""
    codes = codes_in(words, (0, len(words))) if opening(words, "pronouns") else ()  # As in "it's E42".
    return not terms(subject_of(blanked(words, codes)))


def names_only_figure(words: str) -> bool:
    """As "it costs less" does, which can only be about the result before it."""
    return names_nothing(without_figures(words))


def without_figures(words: str) -> str:
    return any_of(frozenset().union(*figure_words().values())).sub(" ", words)


def subject_of(words: str) -> str:
    states = frozenset(word for scale in scales() for state in scale.values() for word in state)
    rest = without(any_of(states).sub(" ", words), "denials")
    return without(rest, "padding", "pronouns", "none", "some", "failure", "success")


def state_in(text: str, scale: dict[str, frozenset[str]]) -> str | None:
    """The longest match wins, so that "out of stock" is not "in stock"; then the last."""
    matches = [
        (len(m[0]), m.start(), state) for state, said in scale.items() for m in any_of(said).finditer(text)
    ]
    matches = [found for found in matches if not find(text, "on_masks", within=(found[1], found[1] + 7))]
    return max(matches)[2] if matches else None


@cache
def _table(name: str, scale: str | None = None) -> dict[str, frozenset[str]]:
    merged: dict[str, frozenset[str]] = {}
    for words in all_words("requests"):
        for key, said in (words[name][scale] if scale else words[name]).items():
            merged[key] = merged.get(key, frozenset()).union(phrases(said))
    return merged


def scales() -> list[dict[str, frozenset[str]]]:
    return [_table("states", scale) for scale in all_words("requests")[0]["states"]]


def figure_words() -> dict[str, frozenset[str]]:
    return _table("figures")
