"""Finding the places in an English question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from edge_agent.weather.places.index import MAJOR_WEIGHT
from edge_agent.weather.places.resolver import Resolver
from edge_agent.weather.places.spelling import key_of, slips
from edge_agent.weather.places.vocabulary import words

Span = tuple[int, int]

_TOKEN = re.compile(r"(?:[A-Za-z]\.){2,}|[^\W_\u3400-\u9fff]+(?:['’](?![sS]\b)[^\W\d_\u3400-\u9fff]+)*")
_MAX_NAME_WORDS = 6
_WORLD_WEIGHT = 1_000_000


@dataclass
class _Token:
    start: int
    end: int
    key: str
    gap: str
    """What lies between the word before and this one, spaces aside."""
    is_capitalised: bool
    """Has a capital that the start of a sentence, or the style of the whole question, does not explain."""
    is_upper: bool
    is_blocked: bool
    is_word: bool = True

    @property
    def is_attached(self) -> bool:
        return self.gap in ("", "-", ".", "&")

    def among(self, *lists: str) -> bool:
        return any(self.key in words("en", name) for name in lists)


_EDGE = _Token(0, 0, "", "?", is_capitalised=False, is_upper=False, is_blocked=True)


def spot_english(resolver: Resolver, question: str, skip: Sequence[Span]) -> list[Span]:
    return _Sentence(resolver, question, _tokens(question, skip)).spans()


def _tokens(question: str, skip: Sequence[Span]) -> list[_Token]:
    matches = list(_TOKEN.finditer(question))
    small_words = [m.group() for m in matches[1:] if m.group().lower() in words("en", "grammar")]
    is_cased = not question.isupper() and (len(small_words) < 2 or any(map(str.islower, small_words)))
    tokens, last_end = [], 0
    for match in matches:
        word, (start, end) = match.group(), match.span()
        gap = question[last_end:start].strip()
        if gap.lower() in ("'", "’") and word in "sS":
            continue
        opens = last_end == 0 or gap in ("?", "!") or (gap == "." and len(tokens[-1:] and tokens[-1].key) > 3)
        is_blocked = any(a < end and start < b for a, b in skip) or any(map(str.isdigit, word))
        is_capitalised = is_cased and word[0].isupper() and not opens
        is_upper = is_cased and word.isupper() and len(word) > 1
        tokens.append(_Token(start, end, key_of(word), gap, is_capitalised, is_upper, is_blocked))
        last_end = end
    return tokens


class _Sentence:
    """Positions are those of tokens, and a stretch of them runs from `first` up to `stop`."""

    def __init__(self, resolver: Resolver, question: str, tokens: list[_Token]) -> None:
        self._resolver, self._question, self._tokens = resolver, question, tokens
        self._last_stop = -1
        ordinary = resolver.index.words({token.key for token in tokens})
        for token in tokens:
            token.is_word = token.key in ordinary or token.among("grammar", "ordinary", "features") or len(token.key) < 2
        keys = {(i, stop): self._key(i, stop) for i in range(len(tokens)) for stop in self._stops(i)}
        weights = resolver.index.weights(set(keys.values()))
        self._weights = {stretch: weights[key] for stretch, key in keys.items() if key in weights}

    def spans(self) -> list[Span]:
        found, first = [], 0
        while first < len(self._tokens):
            stop = max(self._known_stop(first), self._unknown_stop(first))
            if stop > first:
                stop = self._last_stop = self._with_qualifiers(first, stop)
                found.append((self._at(first).start, self._at(stop - 1).end))
            first = max(stop, first + 1)
        return found

    def _at(self, position: int) -> _Token:
        return self._tokens[position] if 0 <= position < len(self._tokens) else _EDGE

    def _key(self, first: int, stop: int) -> str:
        return key_of(self._text(first, stop)) if stop > first + 1 else self._at(first).key

    def _text(self, first: int, stop: int) -> str:
        return self._question[self._at(first).start : self._at(stop - 1).end]

    def _stops(self, first: int) -> list[int]:
        """Where a name that starts here could end, farthest first."""
        stops: list[int] = []
        head = self._at(first)
        for position in range(first, first + _MAX_NAME_WORDS):
            token = self._at(position)
            if token.is_blocked or (position > first and not token.is_attached):
                break
            has_small_edge = any(t.among("grammar") and not t.is_capitalised for t in (head, token))
            if position == first or not has_small_edge:
                stops.insert(0, position + 1)
        return stops

    def _cue(self, first: int) -> int:
        """How strongly the words before say that a place comes: 2, 1 or 0."""
        before = self._at(first - 1)
        if before.key in ("downtown", "central", "greater", "upstate", "sunny"):
            return max(1, self._cue(first - 1))
        if before.key == "the":
            return min(1, self._cue(first - 1))
        if before.among("strong_cues") and not self._at(first).gap:
            return 2
        continues_list = self._last_stop == first - 1 and before.among("joiners")
        return int(before.among("weak_cues") or continues_list or (self._last_stop == first and bool(self._at(first).gap)))

    def _ends_phrase(self, stop: int) -> bool:
        after = self._at(stop)
        return after.is_blocked or bool(after.gap) or after.among("grammar") or after.key in ("right", "later", "today", "currently", "last")

    def _known_stop(self, first: int) -> int:
        stops = (stop for stop in self._stops(first) if (first, stop) in self._weights)
        return next((stop for stop in stops if self._is_used_as_place(first, stop)), first)

    def _is_used_as_place(self, first: int, stop: int) -> bool:
        tokens, weight, cue = self._tokens[first:stop], self._weights[first, stop], self._cue(first)
        head, is_single = tokens[0], stop == first + 1
        has_topic = self._at(stop).among("topics")
        if is_single and head.among("grammar"):
            is_state = len(head.key) == 2 and head.is_upper and weight > 0
            return is_state and (cue > 0 or has_topic) and head.key not in ("uv", "pm", "am")
        if not weight:
            return False
        if self._is_qualified(first, stop):
            return True
        is_capitalised = all(token.is_capitalised for token in (head, tokens[-1]))
        if is_single and head.among("ordinary", "features"):
            return False
        if is_single and head.among("doubtful"):
            in_list = cue and self._last_stop >= first - 1 >= 0 and is_capitalised
            named = is_capitalised and head.key in ("nice", "aurora") and (cue > 0 or has_topic)
            return bool(in_list or named or (cue == 2 and self._at(first - 1).key == "in" and not has_topic and (is_capitalised or self._ends_phrase(stop))))
        is_alone = all(t.is_blocked or t.among("topics") for t in self._tokens[:first] + self._tokens[stop:])
        if not all(token.is_word for token in tokens):
            is_short = is_single and len(head.key) <= 3 and not head.is_upper
            return cue > 0 or has_topic or is_alone or (not is_short and (is_capitalised or not is_single or weight >= MAJOR_WEIGHT / 5))
        if self._at(first - 1).among("determiners") and not self._at(first - 1).is_blocked:
            return is_capitalised and weight >= MAJOR_WEIGHT
        if is_capitalised:
            return cue > 0 or has_topic or weight >= MAJOR_WEIGHT
        if cue == 2:
            return self._ends_phrase(stop) or weight >= MAJOR_WEIGHT
        if weight >= (_WORLD_WEIGHT if is_single else MAJOR_WEIGHT):
            return True
        after_topic = self._at(first - 1).among("topics") or self._at(first - 2).among("topics")
        is_activity = head.key.endswith("ing") and not (is_alone or self._at(first - 2).key == "forecast")
        is_placed = has_topic or is_alone or (self._ends_phrase(stop) and (after_topic or self._last_stop == first - 1 >= 0 or self._at(first - 1).key == "about"))
        return is_placed and not is_activity and self._at(first - 1).key != "the" and weight >= MAJOR_WEIGHT / (2 if is_single else 20)

    def _is_qualified(self, first: int, stop: int) -> bool:
        """Whether a state or country that holds such a town comes next."""
        end = self._area_stop(stop)
        return end > stop and bool(self._resolver.meanings(self._text(first, end))) and (
            len(self._at(stop).key) > 2 or self._cue(first) > 0 or self._at(stop).is_upper
        )

    def _unknown_stop(self, first: int) -> int:
        """The end of a run of words that can only be a name, where a place is expected."""
        stop = first
        while self._is_name_word(stop, first) and (stop == first or self._at(stop).is_attached):
            stop += 1
            links = 0
            while self._at(stop + links).among("links") and not self._at(stop + links).gap and links < 2:
                links += 1
            after = self._at(stop + links)
            if links and self._at(stop).key != "on" and after.is_capitalised and self._is_name_word(stop + links, first):
                stop += links
        run, cue = self._tokens[first:stop], self._cue(first)
        if all(token.among("features", "ordinary", "doubtful") for token in run) and not (len(run) > 1 and run[0].is_capitalised):
            return first
        is_foreign = any(not token.is_word for token in run)
        is_proper = is_foreign or len(run) > 1 or self._at(first - 1).key != "the"
        if cue == 2 or (cue and is_proper and self._may_be_place(first, is_foreign)):
            return stop
        return stop if self._at(stop).among("topics") and (is_foreign or len(run) > 1) else first

    def _may_be_place(self, first: int, is_foreign: bool) -> bool:
        """After "for" or "to", a name may as well be a person's or an activity's."""
        before = self._at(first - 1 - (self._at(first - 1).key == "the"))
        if self._at(first).is_capitalised:
            return before.key != "on" or is_foreign
        return before.key in ("at", "for", "of", "about", "and", "or", "than") and not self._at(first).key.endswith("ing")

    def _is_name_word(self, position: int, first: int) -> bool:
        token = self._at(position)
        if token.is_blocked or (token.among("grammar") and not (len(token.key) == 1 and self._at(position + 1).gap == ".")):
            return False
        if token.among("features"):
            return True
        if token.is_capitalised:
            return position > first or not token.among("ordinary", "doubtful") or self._at(position + 1).is_capitalised
        if token.is_word or (position == first and len(token.key) < 4):
            return False
        return len(token.key) < 5 or len(token.key) > 20 or (position, position + 1) in self._weights or slips(token.key).isdisjoint(words("en", "grammar"))

    def _with_qualifiers(self, first: int, stop: int) -> int:
        while True:
            skips_in = self._at(stop).key == "in" and not self._at(stop).is_upper and not self._at(stop).gap
            end = self._area_stop(stop + skips_in)
            if end > stop + skips_in and self._may_qualify(first, stop, end):
                stop = end
            elif (end := self._city_stop(first, stop)) > stop:
                stop = end
            else:
                return stop

    def _may_qualify(self, first: int, stop: int, end: int) -> bool:
        if self._resolver.meanings(self._text(first, end)):
            return True
        token = self._at(stop)
        if end == stop + 1 and len(token.key) <= 3 and token.is_word and not token.is_upper:
            return False
        # "France, Spain and Italy" is a list; "Paris, Japan" is one place, if a wrong one.
        likeliest = self._resolver.index.named(self._key(first, stop))[:1]
        is_area = bool(likeliest) and likeliest[0].kind != "town"
        return not (is_area and token.gap == "," and (self._at(end).among("joiners") or self._at(end).gap == ","))

    def _area_stop(self, first: int) -> int:
        """The end of the state or country that starts here."""
        token = self._at(first)
        if token.gap not in ("", ",", "("):
            return first
        for stop in self._stops(first):
            if (first, stop) not in self._weights:
                continue
            is_last = self._at(stop).is_blocked or bool(self._at(stop).gap)
            if stop == first + 1 and token.among("grammar", "ordinary", "features") and not token.is_upper:
                is_code = len(token.key) == 2 and (self._at(stop) is _EDGE or (is_last and token.gap == "," and token.key not in ("in", "or")))
                if not is_code:
                    continue
            entries = self._resolver.index.named(self._key(first, stop))
            is_major_city = entries[0].kind == "town" and entries[0].weight >= MAJOR_WEIGHT
            areas = [entry for entry in entries if entry.kind != "town"]
            if any((entry.weight >= MAJOR_WEIGHT or not is_major_city) for entry in areas) or (areas and token.is_upper):
                if any(entry.weight for entry in areas) or token.is_upper or (token.gap == "," and is_last):
                    return stop
        return first

    def _city_stop(self, first: int, stop: int) -> int:
        """The end of a city that comes next and holds the place: "Brooklyn, New York"."""
        if self._at(stop).gap not in ("", ",") or self._at(stop).among("grammar"):
            return stop
        ends = (end for end in self._stops(stop) if self._weights.get((stop, end), 0) >= MAJOR_WEIGHT)
        return next((end for end in ends if self._resolver.meanings(self._text(first, end))), stop)
