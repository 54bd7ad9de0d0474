"""Adding China's prefectures, counties and districts, many of which GeoNames lacks or has only in pinyin."""

from collections.abc import Mapping
from typing import NamedTuple

from edge_agent.weather.places import sources
from edge_agent.weather.places.draft import Draft, DraftTown
from edge_agent.weather.places.spelling import key_of

_MUNICIPALITIES = ("11", "12", "31", "50")
_XINJIANG = "65"
_SAME_PLACE_DEGREES = 0.35


class _Division(NamedTuple):
    code: str
    """Two digits each for the province, the prefecture and the county."""
    full: str
    short: str
    pinyin: str
    lat: float
    lon: float

    @property
    def weight(self) -> int:
        """By rank, as there is no population here and that of GeoNames mixes towns with whole prefectures."""
        if self.code.endswith("00"):
            return 2_000_000 if self.full.endswith("市") else 900_000
        if self.code[:2] in _MUNICIPALITIES:
            return 800_000
        return {"市": 500_000, "区": 200_000}.get(self.full[-1], 300_000)


def add_divisions(draft: Draft, provinces: Mapping[str, str]) -> dict[str, int]:
    """Name each division's town, adding it if need be, and return the provinces' capitals by region code."""
    divisions = [
        _Division(code, full, short, pinyin, float(lat), float(lon))
        for code, full, short, pinyin, lat, lon in sources.table("china.tsv")
    ]
    taken: set[int] = set()
    capitals = {}
    for division in sorted(divisions, key=lambda division: -division.weight):
        admin = provinces[division.code[:2]].partition("|")[0]
        around = [town for town in _namesakes(draft, division, admin) if _is_at(town, division)]
        free = next((town for town in around if town.number not in taken), None)
        # 长沙县 lies beside 长沙市, so it keeps its suffix and leaves the short name to the city.
        is_second = any(
            town.number in taken and key_of(town.name) == key_of(division.pinyin) for town in around
        )
        number = free.number if free and not is_second else _add(draft, division, admin, is_second)
        taken.add(number)
        draft.set_chinese_name(number, division.full if is_second else division.short)
        draft.add_names(dict.fromkeys(_keys(division, is_second), division.weight), number)
        if division.code.endswith("0100"):
            capitals[f"CN.{admin}"] = number
    return capitals


def _namesakes(draft: Draft, division: _Division, admin: str) -> list[DraftTown]:
    """A county may be listed under the name of its seat, but a district is not one of its streets."""
    towns = [
        town for name in (division.pinyin, division.short) for town in draft.towns_named(name, "CN", admin)
    ]
    is_district = division.full.endswith("区") and not division.code.endswith("00")
    return [town for town in towns if not is_district or key_of(town.name) == key_of(division.pinyin)]


def _is_at(town: DraftTown, division: _Division) -> bool:
    return max(abs(town.lat - division.lat), abs(town.lon - division.lon)) <= _SAME_PLACE_DEGREES


def _add(draft: Draft, division: _Division, admin: str, is_second: bool) -> int:
    name = division.pinyin + (" County" if is_second and division.full.endswith("县") else "")
    timezone = "Asia/Urumqi" if division.code.startswith(_XINJIANG) else "Asia/Shanghai"
    number = draft.add_place(name, None, 0, "CN", admin, division.lat, division.lon, timezone)
    draft.add_names({key_of(name): division.weight / 20}, number)
    return number


def _keys(division: _Division, is_second: bool) -> list[str]:
    names = [division.full] if is_second else [division.full, division.short]
    if "自治" in division.full:
        names.append(division.short + division.full[-1])  # 大理白族自治州 is 大理州 in speech.
    return [key_of(name) for name in names]
