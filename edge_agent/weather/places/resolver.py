"""From the words for a place to the place."""

import re
from collections.abc import Iterator, Mapping, Sequence

from edge_agent.language.atoms import simplified
from edge_agent.weather.places.aliases import airport_town, capital_of
from edge_agent.weather.places.index import MAJOR_WEIGHT, Index, Referent
from edge_agent.weather.places.place import Found, Place, Unknown, Via, distance_km
from edge_agent.weather.places.spelling import has_han, key_of, outline, slips
from edge_agent.weather.places.vocabulary import pattern, words

_MAX_WORDS, _MAX_CHARACTERS, _MAX_QUALIFIERS = 12, 30, 3
_MIN_TYPO_LETTERS, _LONG_NAME_LETTERS, _MAX_TYPO_LETTERS = 5, 8, 24
_CLEAR_LEAD = 8
"""How much likelier than the next one a correction must be to be used."""
_SUBURB_KM, _PREFECTURE_KM = 60, 250
_SAVED_BOOST, _COUNTRY_BOOST, _NEARNESS_BOOST, _NEARBY_KM = 1e5, 5, 60, 80
_SUGGESTIONS = 3
_SAID_WITH = {"CN": ("HK", "MO", "TW"), "US": ("PR", "GU", "VI")}
"""Places with a country code of their own that people also qualify with another country."""


def variants(text: str) -> Iterator[str]:
    """The text, then what is left as the words around a name are peeled off, least peeled first."""
    text = simplified(text).strip(' ?!.,;:"“”。、')
    leads = [text]
    while len(leads) < 5 and (shorter := pattern("^{}", "leads").sub("", leads[-1])) not in (leads[-1], ""):
        leads.append(shorter)
    for _ in range(4):
        yield from leads
        leads = [
            shorter.rstrip(" ,")
            for lead in leads
            if (shorter := pattern("{}$", "tails").sub("", lead)) not in (lead, "")
        ]


def lies_in(entry: Referent, scope: Referent) -> bool:
    if scope.kind == "country":
        is_territory = entry.country in _SAID_WITH.get(scope.country, ())
        return is_territory or (entry.country == scope.country and entry.kind != "country")
    if entry.kind != "town" or (entry.country, entry.admin) != (scope.country, scope.admin):
        return False
    if scope.kind == "region":
        return True
    reach_km = _PREFECTURE_KM if scope.country == "CN" else _SUBURB_KM
    is_close = distance_km(entry.lat, entry.lon, scope.lat, scope.lon) <= reach_km
    return is_close and scope.weight >= max(MAJOR_WEIGHT, entry.weight / 2)


class Resolver:
    def __init__(self, index: Index, near: Place | None, saved: Mapping[str, Place]) -> None:
        self.index, self.near, self.saved = index, near, saved

    def resolve(self, text: str) -> Found | Unknown:
        forms = list(variants(text))
        own = {
            key_of(form): name for name in self.saved for form in variants(name) if _is_article(name, form)
        }
        for form in forms:
            if name := own.get(key_of(form)):
                return Found(self.saved[name], "own", name, name)
            if airport := airport_town(self.index, form):
                return self._found(airport, "name")
            if entries := [entry for entry in self.meanings(form) if entry.weight]:
                return self._found(self._ranked(entries)[0], "name")
        if capital := self._capital(forms):
            return capital
        if _names_no_town(text, forms[-1]):
            return Unknown(text)
        for form in forms:
            if found := self._parent_city(form) if has_han(form) else self._scope_first(form):
                return found
        return self._guess(text, forms[-1])

    def meanings(self, text: str, depth: int = _MAX_QUALIFIERS) -> Sequence[Referent]:
        """What a name can mean, narrowed by the regions, countries or cities given with it."""
        entries = self.index.named(key_of(text))
        if entries and "," not in text:
            return entries
        for name, scope in _splits(text) if depth else ():
            if named := self._named_loosely(name):
                scopes = self.meanings(scope, depth - 1) or self._named_loosely(scope)
                if inside := _inside(named, scopes):
                    return inside
        return entries

    def _capital(self, forms: Sequence[str]) -> Found | Unknown | None:
        """Outside China a region's capital is not known, and its largest city would be a wrong answer."""
        name = next(filter(None, map(capital_of, forms)), None)
        entries = [entry for entry in self.meanings(name) if entry.weight] if name else []
        known = [entry for entry in entries if entry.kind == "country" or entry.country == "CN"]
        if name and not known:
            known = [
                entry for entry in entries if entry.kind == "town" and key_of(name) not in key_of(forms[0])
            ]
        if known:
            return Found(self.index.place(self._ranked(known)[0].town))
        return Unknown(forms[0]) if name else None

    def _named_loosely(self, name: str) -> Sequence[Referent]:
        forms = (
            list(variants(name))[:2] if has_han(name) and not pattern("{}", "leads").match(name) else [name]
        )
        return next(filter(None, (self.index.named(key_of(form)) for form in forms)), ())

    def _scope_first(self, text: str) -> Found | None:
        """An English name given after its region: "Maine, Portland"."""
        for scope, name in _splits(text):
            areas = [entry for entry in self.index.named(key_of(scope)) if entry.kind != "town"]
            if areas and (inside := _inside(self.index.named(key_of(name)), areas)):
                return self._found(self._ranked(inside)[0], "name")
        return None

    def _parent_city(self, text: str) -> Found | None:
        """The Chinese city named before a neighbourhood that has no entry: 北京 for 北京中关村."""
        parent = None
        for name, scope in _splits(text):
            if scopes := self._ranked(self.meanings(scope)):
                if any(entry.weight >= 2 * MAJOR_WEIGHT for entry in self._named_loosely(name)):
                    return None  # A known place that lies elsewhere.
                parent = scopes[0]
        if parent and parent.kind == "town" and parent.country == "CN" and parent.weight >= MAJOR_WEIGHT:
            return Found(self.index.place(parent.town), "region", text, text)
        return None

    def _guess(self, text: str, bare: str) -> Found | Unknown:
        """Correct a misspelling in the name or its scope, or else make suggestions."""
        close = self._ranked(self._misspelt(bare))
        for name, scope in () if close else _splits(bare):
            named, scopes = self._named_loosely(name), self.meanings(scope)
            areas = [entry for entry in scopes if entry.kind != "town" or entry.weight >= MAJOR_WEIGHT]
            if named and areas:
                return self._unknown(text, [*self._ranked(named)[:2], *areas])
            if areas and not (close := self._ranked(_inside(self._misspelt(name), areas))):
                return self._unknown(text, [*_inside(self._resembling(name), areas), *areas[:1]])
            if close or (close := self._ranked(_inside(named, self._misspelt(scope) if named else ()))):
                break
        if close and self._is_clear(bare, close):
            return self._found(close[0], "typo")
        similar = [] if close else self._resembling(bare)
        if similar and len(bare) >= _LONG_NAME_LETTERS and outline(key_of(bare)) == outline(similar[0].key):
            return self._found(similar[0], "typo")
        first = [entry for entry in self.index.named(key_of(bare.partition(",")[0])) if entry.weight]
        return self._unknown(text, [*close, *first, *similar])

    def _misspelt(self, name: str) -> list[Referent]:
        key = key_of(name)
        if not (key.isascii() and _MIN_TYPO_LETTERS - 1 <= len(key) <= _MAX_TYPO_LETTERS):
            return []
        weights = self.index.weights(slips(key))
        likeliest = sorted(weights, key=lambda slip: (-weights[slip], slip))[:8]
        return [entry for slip in likeliest for entry in self.index.named(slip) if entry.weight]

    def _is_clear(self, name: str, close: Sequence[Referent]) -> bool:
        """A real word or a short name is one slip from some town or other, and so is an unlisted hamlet."""
        key, best = key_of(name), close[0]
        if len(key) < _MIN_TYPO_LETTERS or key in words("grammar") or self.index.words([key]):
            return False
        rival = next((e for e in close if e.key != best.key and e.town != best.town), None)
        is_qualified = len(key) > len(best.key) + 1
        floor = 0 if is_qualified else 1000 if len(key) >= 10 else 20_000 if len(key) >= 7 else MAJOR_WEIGHT
        lead = self._likelihood(best) / self._likelihood(rival) if rival else _CLEAR_LEAD
        return (
            self._likelihood(best) >= floor * (_COUNTRY_BOOST if self.near else 1) / 2 and lead >= _CLEAR_LEAD
        )

    def _resembling(self, name: str) -> list[Referent]:
        from difflib import get_close_matches

        key = key_of(name)
        keys = self.index.major_keys(key[: 2 if key.isascii() else 1]) if len(key) > 1 else []
        alike = get_close_matches(key, keys, _SUGGESTIONS, 0.7 if key.isascii() else 0.5)
        return [self.index.named(other)[0] for other in alike]

    def _ranked(self, entries: Sequence[Referent]) -> list[Referent]:
        return sorted(entries, key=self._likelihood, reverse=True)

    def _likelihood(self, entry: Referent) -> float:
        weight = entry.weight + 1
        if entry.kind == "town" and any(
            _is_named(place, entry) for place in (self.near, *self.saved.values())
        ):
            weight *= _SAVED_BOOST
        if self.near:
            away = self.near.distance_km(entry.lat, entry.lon) / _NEARBY_KM
            weight *= 1 + _NEARNESS_BOOST / (1 + away**2)
            weight *= _COUNTRY_BOOST if entry.country == self.near.country else 1
        return weight

    def _found(self, entry: Referent, via: Via) -> Found:
        place = self.index.place(entry.town)
        if entry.kind == "town":
            return Found(place, via)
        asked, asked_zh = self.index.area_names(entry.area)
        is_city_state = asked == place.name or (asked_zh and asked_zh == place.name_zh)
        return Found(place, via) if is_city_state else Found(place, entry.kind, asked, asked_zh)

    def _unknown(self, text: str, entries: Sequence[Referent]) -> Unknown:
        towns = list(dict.fromkeys(entry.town for entry in entries if entry.weight))[:_SUGGESTIONS]
        return Unknown(text, tuple(map(self.index.place, towns)))


def _names_no_town(text: str, bare: str) -> bool:
    """Whether it is somebody's house or a continent, for which a town that is spelt alike is no help."""
    personal = pattern("{}", "personal")
    return bare.lower() in words("wilds") or any(personal.fullmatch(form) for form in (text, bare))


def _splits(text: str) -> Iterator[tuple[str, str]]:
    """Each way to read the text as a name and its scope, longest name first. Chinese puts the scope first."""
    if has_han(text):
        text = key_of(text)
        for cut in range(2, len(text) - 1) if len(text) <= _MAX_CHARACTERS else ():
            yield text[cut:], text[:cut]
        return
    gaps = list(re.finditer(rf" ?[,(] ?| (?:{'|'.join(words('inside'))}) | ", text))
    at_commas = [gap for gap in gaps if "," in gap.group()]
    for gap in reversed(at_commas or gaps) if len(gaps) < _MAX_WORDS else ():
        yield text[: gap.start()], text[gap.end() :]


def _inside(entries: Sequence[Referent], scopes: Sequence[Referent]) -> list[Referent]:
    """The entries that lie in one of the scopes. "CA" is California before it is Canada."""
    areas = [scope for scope in scopes if scope.kind != "town"]
    cities = [scope for scope in scopes if scope.kind == "town" and scope.weight >= MAJOR_WEIGHT]
    for tier in ([a for a in areas if a.weight], areas, cities):
        if inside := [entry for entry in entries if any(lies_in(entry, scope) for scope in tier)]:
            return inside
    return []


def _is_article(name: str, form: str) -> bool:
    """Whether `form` is the owner's name, whole or without its article."""
    return bool(
        pattern("{}?", "articles").fullmatch(simplified(name).lower().lstrip().removesuffix(form.lower()))
    )


def _is_named(place: Place | None, entry: Referent) -> bool:
    """Whether the entry is this very place, under its usual name."""
    if place is None or max(abs(entry.lat - place.lat), abs(entry.lon - place.lon)) > 0.05:
        return False
    return entry.key in (key_of(place.name), place.name_zh)
