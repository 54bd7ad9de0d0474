"""Finding the places in an English question."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache

from edge_agent.language.clause import Stretch
from edge_agent.weather.places.index import MAJOR_WEIGHT
from edge_agent.weather.places.resolver import Resolver
from edge_agent.weather.places.spelling import key_of, outline, slips
from edge_agent.weather.places.tokens import EDGE, Token, tokenize
from edge_agent.weather.places.vocabulary import is_here, words

_MAX_NAME_WORDS = 8
_MAX_QUALIFIERS = 3
_WORLD_WEIGHT = 1_000_000


class _Cue(IntEnum):
    """How strongly the words before say that a place comes."""

    NONE = 0
    WEAK = 1
    STRONG = 2


def spot_english(resolver: Resolver, question: str, skip: Sequence[Stretch]) -> list[Stretch]:
    return _Sentence(resolver, question, tokenize(resolver.index, question, skip)).spans()


class _Sentence:
    """Positions are those of tokens, and a stretch of them runs from `first` up to `stop`."""

    def __init__(self, resolver: Resolver, question: str, tokens: list[Token]) -> None:
        self._resolver, self._question, self._tokens = resolver, question, tokens
        self._last_stop: int | None = None
        keys = {(i, stop): self._key(i, stop) for i in range(len(tokens)) for stop in self._stops(i)}
        weights = resolver.index.weights(set(keys.values()))
        self._weights = {stretch: weights[key] for stretch, key in keys.items() if key in weights}

    def spans(self) -> list[Stretch]:
        found, first = [], 0
        while first < len(self._tokens):
            known = self._known_stop(first)
            stop = max(known, self._unknown_stop(first, known), self._landmark_stop(first))
            if stop > first:
                stop = self._last_stop = self._with_qualifiers(first, stop)
                found.append(self._span(first, stop))
            first = max(stop, first + 1)
        return found

    def _span(self, first: int, stop: int) -> Stretch:
        start, end = self._at(first).start, self._at(stop - 1).end
        ending = self._question[end : end + 2]
        has_s = stop > first + 1 and ending.lower() in words("possessives")
        if has_s and (
            owned := self._resolver.index.named(self._key(first, stop) + key_of(ending))
        ):  # St. John's
            end += 2 * (owned[0].weight > self._weights.get((first, stop), 0))
        return start, end

    # What surrounds a stretch.

    def _at(self, position: int) -> Token:
        return self._tokens[position] if 0 <= position < len(self._tokens) else EDGE

    def _key(self, first: int, stop: int) -> str:
        return key_of(self._text(first, stop)) if stop > first + 1 else self._at(first).key

    def _text(self, first: int, stop: int) -> str:
        return self._question[self._at(first).start : self._at(stop - 1).end]

    def _stops(self, first: int) -> list[int]:
        """Where a name that starts here could end, farthest first."""
        stops: list[int] = []
        for position in range(first, first + (1 if self._at(first).is_small else _MAX_NAME_WORDS)):
            token = self._at(position)
            if token.is_blocked or (position > first and not token.is_attached):
                break
            if position == first or not token.is_small:
                stops.insert(0, position + 1)
        return stops

    def _cue(self, first: int) -> _Cue:
        before, gap = self._at(first - 1), self._at(first).gap
        if before.among("definite"):
            return (
                _Cue.NONE if self._at(first - 2).among("definite") else min(_Cue.WEAK, self._cue(first - 1))
            )
        if before.among("strong_cues") and not gap:
            return _Cue.STRONG
        is_weak = before.among("weak_cues") or self._continues_list(first) or gap == ":"
        return _Cue.WEAK if is_weak else _Cue.NONE

    def _continues_list(self, first: int) -> bool:
        is_joined = self._last_stop == first - 1 and self._at(first - 1).among("joiners")
        return is_joined or (self._last_stop == first and self._at(first).gap in (",", "/", "&"))

    def _is_placed(self, first: int, stop: int) -> bool:
        return bool(self._cue(first)) or self._at(stop).among("topics") or self._is_alone(first, stop)

    def _is_headline(self, first: int, stop: int) -> bool:
        """For a name that is no word: "Otley Monday", "Whistler or Banff", "weather Shropshire"."""
        opens = first == 0 and self._question[self._at(0).start].isupper()
        is_followed = self._at(stop) is not EDGE and (
            self._at(stop).is_blocked or self._at(stop).among("alternatives")
        )
        return (opens and is_followed) or (
            self._at(first).is_capitalised and self._at(first - 1).among("topics")
        )

    def _is_alone(self, first: int, stop: int) -> bool:
        """Whether the rest is only times and topics, as in "weather mobile tomorrow"."""
        rest = self._tokens[:first] + self._tokens[stop:]
        return all(token.is_blocked or token.among("topics") for token in rest)

    def _ends_phrase(self, stop: int) -> bool:
        return self._at(stop).is_break or self._at(stop).among("grammar")

    # Names that the index has.

    def _known_stop(self, first: int) -> int:
        stops = (stop for stop in self._stops(first) if self._weights.get((first, stop)))
        return next((stop for stop in stops if self._is_used_as_place(first, stop)), first)

    def _is_used_as_place(self, first: int, stop: int) -> bool:
        head, is_single = self._at(first), stop == first + 1
        if is_single and len(head.key) == 2 and head.is_word and not head.among("short_names"):
            is_clear = head.is_upper or (
                self._cue(first) == _Cue.STRONG and not head.among("grammar", "features")
            )
            return is_clear and self._is_placed(first, stop) and not head.among("initials")
        if is_single and head.among("grammar"):
            return False
        if self._is_qualified(first, stop):
            return True
        if is_single and head.among("ordinary", "features", "premises"):
            return False
        if is_single and head.among("doubtful", "people"):
            return self._is_weather_word_a_place(first)
        if all(token.is_word for token in self._tokens[first:stop]):
            return self._are_words_a_place(first, stop)
        if self._is_placed(first, stop) or self._is_headline(first, stop):
            return True
        is_subject = self._at(first - 1).among("verbs")
        is_notable = head.is_capitalised or not is_single or self._weights[first, stop] >= MAJOR_WEIGHT / 5
        return (is_subject or is_notable) and (head.is_upper or len(self._key(first, stop)) > 3 or is_subject)

    def _is_weather_word_a_place(self, first: int) -> bool:
        """Tells "in Nice" from "in nice weather", and "in Sunrise" from "at sunrise"."""
        token, is_after_in = self._at(first), self._at(first - 1).among("inside")
        if token.is_capitalised:
            is_city = self._weights[first, first + 1] >= 2 * MAJOR_WEIGHT
            return (
                is_after_in or self._continues_list(first) or (is_city and self._is_placed(first, first + 1))
            )
        return is_after_in and self._ends_phrase(first + 1) and not self._at(first + 1).among("topics")

    def _are_words_a_place(self, first: int, stop: int) -> bool:
        """For names that are also dictionary words: Reading, Mobile, Long Beach."""
        head, before, weight = self._at(first), self._at(first - 1), self._weights[first, stop]
        is_major, is_single = weight >= MAJOR_WEIGHT, stop == first + 1
        is_capitalised = head.is_capitalised and self._at(stop - 1).is_capitalised
        if before.among("determiners") and not before.is_blocked:
            return is_capitalised and is_major
        if is_capitalised:
            return is_major or self._is_placed(first, stop)
        if self._cue(first) == _Cue.STRONG:
            return is_major or self._ends_phrase(stop)
        if not is_single:
            return is_major or (self._is_placed(first, stop) and not before.among("definite"))
        if before.among("definite") or weight < MAJOR_WEIGHT / 2:
            return False
        follows_topic = before.among("topics") or self._at(first - 2).among("topics")
        if head.is_gerund:  # "Good weather for reading" is about books.
            return self._is_alone(first, stop) or self._at(first - 2).among("forecasts")
        is_expected = follows_topic or before.among("asking_cues") or self._continues_list(first)
        has_topic = self._at(stop).among("topics") or self._is_alone(first, stop)
        return weight >= _WORLD_WEIGHT or has_topic or (is_expected and self._ends_phrase(stop))

    def _is_qualified(self, first: int, stop: int) -> bool:
        """Whether a state or country comes next, and makes this a town."""
        end, area, cue = self._area_stop(stop), self._at(stop), self._cue(first)
        if end == stop or (len(area.key) <= 2 and not (cue or area.is_upper)):
            return False
        if self._resolver.meanings(self._text(first, end)):
            return True
        is_adjective = self._at(first).among("ordinary", "doubtful", "features") and not area.gap
        return cue == _Cue.STRONG and not is_adjective

    # Names that it lacks.

    def _unknown_stop(self, first: int, known: int) -> int:
        """The end of a run of words that can only be a name, where a place is expected."""
        stop = self._run_stop(first, known)
        run, head = self._tokens[first:stop], self._at(first)
        if known > first:
            return stop
        if all(
            token.among("features", "ordinary", "doubtful", "links", "premises", "people") for token in run
        ):
            return stop if len(run) > 1 and run[-1].is_capitalised and self._cue(first) else first
        if (
            self._at(stop).gap in words("possessives") and self._cue(first) != _Cue.STRONG
        ):  # "for Mom's birthday"
            return stop if self._at(stop).among("topics") else first
        is_foreign = not all(token.is_word for token in run)
        if self._cue(first) == _Cue.STRONG or (
            len(run) > 1 and any(token.among("features") for token in run)
        ):
            return stop
        if self._at(stop).among("topics") and (is_foreign or len(run) > 1):
            return stop
        if is_foreign and self._is_headline(first, stop):
            return stop
        # After "for" or "on", a name may as well be an activity's or a holiday's.
        cue = self._at(first - 1 - (self._at(first - 1).among("definite")))
        if (
            self._at(first - 1).among("definite")
            and len(run) == 1
            and (cue.among("purpose_cues") or not head.is_capitalised)
        ):
            return first  # "for the aircon", "for the Perseids"
        if head.is_capitalised:
            is_subject = is_foreign and self._at(first - 1).among("verbs")
            return (
                stop
                if is_subject or (self._cue(first) and (is_foreign or not cue.among("holiday_cues")))
                else first
            )
        is_placed = cue.among("lower_case_cues") or self._continues_list(first)
        return stop if is_placed and not head.is_gerund else first

    def _run_stop(self, first: int, known: int) -> int:
        """How far the words of a name go on, from the end of its known part if it has one."""
        stop = known
        while stop - first < _MAX_NAME_WORDS:
            links = 0
            while stop > first and links < 2 and self._at(stop + links).among("links"):
                links += 1
            position, token = stop + links, self._at(stop + links)
            if stop > first and not (self._at(stop).is_attached and token.is_attached):
                break
            if not self._is_name_word(position, first) or (
                links and token.is_word and not token.is_capitalised
            ):
                break
            is_next_place = self._weights.get((position, position + 1), 0) >= MAJOR_WEIGHT
            if stop == known > first and (is_next_place or self._area_stop(position) > position):
                break
            stop = position + 1
        return stop

    def _is_name_word(self, position: int, first: int) -> bool:
        token, after = self._at(position), self._at(position + 1)
        is_initial = len(token.key) == 1 and after.gap == "." and position > first
        if token.is_blocked or (token.among("grammar") and not is_initial):
            return False
        if token.among("features"):
            if token.among("directions") and not token.is_capitalised:
                return position == first and not after.among("parts")
            return token.is_capitalised or not after.among("parts") or position > first
        if token.is_capitalised:
            return position > first or after.is_capitalised or not token.among("ordinary", "doubtful")
        if token.is_word:
            return is_initial or token.among("wilds")
        is_known = (position, position + 1) in self._weights
        return (position > first or len(token.key) > 3) and (is_known or not _is_misspelt_grammar(token.key))

    def _landmark_stop(self, first: int) -> int:
        """The end of a name that only its last word gives away: "salmon lake state park"."""
        if not self._cue(first) or self._at(first - 1).among("no_landmark_cues"):
            return first
        stop = found = first
        while stop - first < _MAX_NAME_WORDS and not self._at(stop).is_blocked:
            token = self._at(stop)
            if token.among("grammar", "determiners", "weak_cues") or (stop > first and not token.is_attached):
                break
            stop += 1
            found = stop if token.among("landmarks") else found
        run = self._tokens[first:found]
        is_generic = (
            self._at(first - 1).among("definite") and len(run) < 3 and all(token.is_word for token in run)
        )
        is_named = any(not token.among("features", "ordinary") for token in run)
        return found if is_named and not is_generic and not is_here(self._text(first, found)) else first

    # The state, country or city said after a name.

    def _with_qualifiers(self, first: int, stop: int) -> int:
        for _ in range(_MAX_QUALIFIERS):
            token = self._at(stop)
            start = stop + (token.among("inside") and not token.is_upper and not token.gap)
            end = self._area_stop(start)
            if end == start or not self._may_qualify(first, stop, end):
                end = self._city_stop(first, stop)
            if end == stop:
                break
            stop = end
        return stop

    def _may_qualify(self, first: int, stop: int, end: int) -> bool:
        if self._resolver.meanings(self._text(first, end)):
            return True
        token, after = self._at(stop), self._at(end)
        if (
            end == stop + 1
            and len(token.key) <= 3
            and token.among("grammar", "ordinary")
            and not token.is_upper
        ):
            return False
        # "France, Spain and Italy" is a list; "Paris, Japan" is one place, if a wrong one.
        is_area = any(
            entry.kind != "town" for entry in self._resolver.index.named(self._key(first, stop))[:1]
        )
        is_list = token.gap == "," and (after.among("joiners") or (is_area and after.gap == ","))
        return not is_list

    def _area_stop(self, first: int) -> int:
        """The end of the state or country that starts here."""
        stops = self._stops(first) if self._at(first).gap in ("", ",", "(") else []
        return next(
            (stop for stop in stops if (first, stop) in self._weights and self._is_area(first, stop)), first
        )

    def _is_area(self, first: int, stop: int) -> bool:
        token, after = self._at(first), self._at(stop)
        entries = self._resolver.index.named(self._key(first, stop))
        weights = [entry.weight for entry in entries if entry.kind != "town"]
        if not weights or token.is_upper:
            return bool(weights)
        is_set_off = token.gap == "," and after.is_break
        if stop == first + 1 and token.among("grammar", "ordinary", "features"):  # "portland, or"
            return len(token.key) == 2 and (
                after is EDGE or (is_set_off and not token.among("inside", "alternatives"))
            )
        is_city = entries[0].kind == "town" and entries[0].weight >= MAJOR_WEIGHT
        return max(weights) >= MAJOR_WEIGHT or (not is_city and (max(weights) > 0 or is_set_off))

    def _city_stop(self, first: int, stop: int) -> int:
        """The end of a city that comes next and holds the place: "Soho, London"."""
        if self._at(stop).gap not in ("", ",") or self._at(stop).among("grammar"):
            return stop
        ends = (end for end in self._stops(stop) if self._weights.get((stop, end), 0) >= MAJOR_WEIGHT)
        return next((end for end in ends if self._resolver.meanings(self._text(first, end))), stop)


def _is_misspelt_grammar(key: str) -> bool:
    """Whether this is more likely "tommorow" or "celsuis" than a name."""
    if not 5 <= len(key) <= 14:
        return False
    return outline(key) in _grammar_outlines() or not slips(key).isdisjoint(words("grammar"))


@cache
def _grammar_outlines() -> frozenset[str]:
    return frozenset(outline(word) for word in words("grammar") if len(word) > 6)
