"""Taking in what users say about themselves, and saying it back."""

from collections.abc import Mapping
from dataclasses import dataclass

from edge_agent.builtin.forms import reply
from edge_agent.builtin.towns import Locate
from edge_agent.language.wording import join_sentences
from edge_agent.memory import Memory, profile
from edge_agent.tools.tool import Context
from edge_agent.types import Language, Status

_KEYS = ("name", "home", "units")


@dataclass(frozen=True)
class Introduction:
    learned: Mapping[str, str]
    text: str
    status: Status
    is_whole: bool
    """The message asks nothing else, so `text` is the whole answer."""


def introduce(context: Context, memory: Memory, locate: Locate) -> Introduction | None:
    """Store what the question states about its asker. A town that nobody can find is not stored."""
    if not (stated := profile.find(context.question)):
        return None
    shown, remark = _checked_home(stated["home"], context, locate) if "home" in stated else (None, "")
    learned = {key: value for key, value in stated.items() if key != "home" or shown}
    noted = ""
    if learned:
        memory.set_profile(context.user, learned)
        described = describe(learned | ({"home": shown} if shown else {}), context.language)
        noted = reply("noted", context.language, profile=described)
    text, is_whole = (
        join_sentences([noted, remark], context.language),
        profile.is_only_profile(context.question),
    )
    return Introduction(learned, text, "answered" if learned == stated else "needs_input", is_whole)


def _checked_home(place: str, context: Context, locate: Locate) -> tuple[str | None, str]:
    """The name to say back, or None if the place is not taken; and what else the user should hear."""
    language, configured = context.language, context.settings.general.home
    if not (found := locate(place)):
        return None, reply("unknown_home", language, place=place)
    town, is_wide = found.place.label(language), found.via in ("region", "country")
    if found.via == "typo":
        return None, reply("misspelt_home", language, place=place, town=town)
    remarks = [reply("wide_home", language, town=town)] if is_wide else []
    if configured and (own := locate(configured)) and own.place != found.place:
        remarks.append(reply("instead_of_home", language, home=own.place.label(language)))
    return place if is_wide else town, join_sentences(remarks, language)


def describe(known: Mapping[str, str], language: Language) -> str:
    """Such as "you live in Leeds"."""
    names = {key: f"your_{known[key]}" if key == "units" else f"your_{key}" for key in _KEYS if key in known}
    parts = [reply(name, language, value=known[key]) for key, name in names.items()]
    return reply("and", language).join(parts)
