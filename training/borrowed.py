"""The decoder's everyday toolkits as the reader's lessons: more tools to tell apart, in plainer words."""

import re
from collections.abc import Iterator

from edge_agent.language.text import clean
from edge_agent.tuning.markup import Kit, Line, Part, built_in
from training.decoder.toolkits import MARKER, Ask, load_kits

_SUBJECTS = ("home", "counter", "errands", "leisure")
_KITS_IN_A_PACK = 3


def kits() -> Iterator[Kit]:
    standing = built_in()["built-in"]
    small = [kit for kit in load_kits() if kit.subject in _SUBJECTS]
    count = len(small) // _KITS_IN_A_PACK
    for first in range(count):
        asks = [ask for kit in small[first::count] for ask in kit.asks if ask.tool.name not in standing]
        tools = {ask.tool.name: ask.tool for ask in asks}
        yield Kit(f"toolkits {first}", standing | tools, [_line(ask) for ask in asks])


def _line(ask: Ask) -> Line:
    text, part, values = "", Part("call", 0, tool=ask.tool.name), ask.call.args
    marked = clean(ask.marked)
    for plain, found in zip(re.split(MARKER, marked)[::4], [*MARKER.finditer(marked), None], strict=True):
        text += plain
        if found:
            name, value = found[1], values[found[1]]
            part.options[name] = value[0] if isinstance(value, list) else value
            part.words.setdefault(name, []).append((len(text), len(text) + len(found[3])))
            text += found[3]
    return Line(text, [part], labelled="calls")
