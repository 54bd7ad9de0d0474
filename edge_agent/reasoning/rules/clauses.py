"""The rules reader: owners' rules, built-in packs' rules and clearly named reads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from edge_agent.language.clause import Clause, Stretch
from edge_agent.language.marks import Name, Quantity
from edge_agent.language.units import dimension
from edge_agent.reasoning.binding.binder import bind
from edge_agent.reasoning.binding.comparisons import criterion_in
from edge_agent.reasoning.moods import mood
from edge_agent.reasoning.rules.cutting import CONDITIONS, Piece, body, cut
from edge_agent.reasoning.rules.owners import by_function, by_pattern
from edge_agent.reasoning.states import names_nothing, names_only_figure, subject_of
from edge_agent.reasoning.timing import is_appointment, is_present
from edge_agent.reasoning.utterance import USED, Utterance, is_time, span
from edge_agent.tools.arguments import arguments_of
from edge_agent.tools.pack import BuiltInPack, Pack
from edge_agent.tools.relevance import relevance
from edge_agent.tools.skills.skill import Skill
from edge_agent.tools.vocabulary import blanked, is_only, opening

_OUTRIGHT, _CLEAR, _IN_PLAN = 0.44, 0.4, 0.2
"""The relevance at which a read is named: before the built-in rules, after them, and in a plan."""
_CLEAR_LEAD, _SLIGHT_LEAD = 0.08, 0.01
_SHARED_CHARS = 24
"""Of a clause's start, which the next may leave out: "turn off the fan and the lamp"."""


def rule_clauses(utterance: Utterance, *, may_cut: bool = True) -> list[Clause]:
    """Every word is in a clause. One that no rule reads has no tool."""
    pieces = cut(utterance.text) if may_cut else [Piece("call", 0, len(utterance.text))]
    if whole := owners_clause(utterance, pieces):
        return [whole]
    groups: list[list[Piece]] = []
    for piece in pieces:
        groups += [] if piece.is_joined else [[]]
        groups[-1].append(piece)
    clauses = [clause for group in groups for clause in _group(utterance, group)]
    if (
        pieces[1:]
        and not any(c.tool for c in clauses)
        and (whole := by_pattern(utterance, [(0, len(utterance.text))]))
    ):
        return [replace(whole, sure=all(piece.sure and piece.role == "call" for piece in pieces))]
    return (_as_one(utterance, clauses) if pieces[1:] else []) or clauses


def owners_clause(utterance: Utterance, pieces: Sequence[Piece] | None = None) -> Clause | None:
    """An owner's pattern for the whole request, if its own words cover each joint."""
    pieces = pieces or cut(utterance.text)
    return by_pattern(utterance, [(0, len(utterance.text))], [piece.start for piece in pieces[1:]])


def _group(utterance: Utterance, group: list[Piece]) -> list[Clause]:
    """Pieces that may be one clause or several."""
    read = [_piece(utterance, group[0])]
    for piece in group[1:]:
        read.append(_piece(utterance, piece) or _with_shared_start(utterance, group[0], piece, read[0]))
    if all(read):
        return [clause for clauses in read for clause in clauses]
    whole = replace(group[0], end=group[-1].end)
    if group[1:] and (clauses := _piece(utterance, whole)):
        return clauses
    if any(read):
        # What no rule read may alter the rest: "for six minutes, better say eight".
        is_plain = all(
            found or not utterance.marks_in((piece.start, piece.end))
            for piece, found in zip(group, read, strict=True)
        )
        parts = (found or [_unread(utterance, piece)] for piece, found in zip(group, read, strict=True))
        return [replace(clause, sure=clause.sure and is_plain) for part in parts for clause in part]
    return _follow_up(utterance) or [_unread(utterance, whole)]


def _unread(utterance: Utterance, piece: Piece) -> Clause:
    said = utterance.said(body(utterance.text, (piece.start, piece.end)))
    is_remark = mood(said) == "statement" or is_only(said, "courtesies", "thanks")
    role = piece.role if piece.role != "call" else "remark" if is_remark else "none"
    return Clause(role, piece.start, piece.end, sure=piece.sure)


def _piece(utterance: Utterance, piece: Piece) -> list[Clause]:
    whole = (piece.start, piece.end)
    stretch = body(utterance.text, whole)
    is_condition = piece.role in CONDITIONS.values()
    owned, standing = utterance.toolbox.owned, utterance.toolbox.standing[::-1]
    said, is_part = utterance.said(stretch), whole != (0, len(utterance.text))
    is_aside = is_part and not is_condition and mood(said) == "statement"

    def readings() -> Iterator[Sequence[Clause]]:
        for words in dict.fromkeys((stretch, whole)):
            yield [found] if (found := by_pattern(utterance, [words])) else []
        yield from (by_function(utterance, pack, stretch) for pack in owned)
        if is_aside or (is_condition and _is_about_neighbour(utterance, stretch)):
            return
        if piece.role != "dont":
            yield _named(utterance, stretch, _IN_PLAN if is_condition else _OUTRIGHT, is_condition)
        yield from (_by_pack(utterance, pack, stretch) for pack in standing)
        if piece.role != "dont":
            in_plan = is_condition or (is_part and mood(said) in ("lookup", "question"))
            yield _named(utterance, stretch, _IN_PLAN if in_plan else _CLEAR, is_condition, in_plan)

    tools = utterance.toolbox.tools
    for found in readings():
        if found and (not is_condition or all(tools[c.tool].read_only for c in found if c.tool)):
            return _placed(found, piece)
    return []


def _is_about_neighbour(utterance: Utterance, stretch: Stretch) -> bool:
    """As "if it is under 30" is, and "if it is under 30 degrees" need not be."""
    test = criterion_in(utterance, stretch)
    is_figure = test.is_numeric and not any(
        c.unit and dimension(c.unit) == "temperature" for c in test.comparisons
    )
    owned = (tool for pack in utterance.toolbox.owned for tool in pack.tools if tool.read_only)
    follows_read = any(relevance(tool, utterance.text[: stretch[0]]) >= _CLEAR for tool in owned)
    return (is_figure and names_nothing(test.words)) or (follows_read and names_only_figure(test.words))


def _placed(found: Sequence[Clause], piece: Piece) -> list[Clause]:
    """The clauses, stretched over the piece and in its role."""
    role = "call" if piece.role == "dont" else piece.role
    clauses = [
        replace(c, role=role if c.role == "call" else c.role, sure=c.sure and piece.sure) for c in found
    ]
    first, last = min(c.start for c in clauses), max(c.end for c in clauses)
    return [
        replace(
            c, start=piece.start if c.start == first else c.start, end=piece.end if c.end == last else c.end
        )
        for c in clauses
    ]


def _by_pack(utterance: Utterance, pack: Pack, stretch: Stretch) -> Sequence[Clause]:
    read = pack.read if isinstance(pack, BuiltInPack) else None
    found = read(utterance.context, utterance.marks, stretch) if read else ()
    if not all(clause.tool in utterance.toolbox.tools for clause in found if clause.tool):
        return ()
    return found or by_function(utterance, pack, stretch)


def _as_one(utterance: Utterance, clauses: list[Clause]) -> list[Clause]:
    """A built-in pack reads the whole request itself, unless a part of it is plainly for another."""
    toolbox, text = utterance.toolbox, utterance.text
    packs = {toolbox.pack_of(toolbox.tools[c.tool]).name for c in clauses if c.tool}
    unread = (
        utterance.said(body(text, span(c))) for c in clauses if not c.tool and c.role in ("none", "else")
    )
    has_order = any(mood(said) == "order" and opening(said, "changing_verbs") for said in unread)
    has_order = has_order and any(pack.tools for pack in toolbox.owned)
    if len(packs) > 1 or (has_order and packs):
        return []
    for pack in toolbox.standing[::-1]:
        if (pack.name in packs or not packs) and (found := _by_pack(utterance, pack, (0, len(text)))):
            only_reads = all(toolbox.tools[c.tool].read_only for c in found if c.tool)
            return [] if has_order and only_reads else list(found)
    return []


def _with_shared_start(utterance: Utterance, first: Piece, piece: Piece, read: list[Clause]) -> list[Clause]:
    start, end = body(utterance.text, (first.start, first.end))
    own = body(utterance.text, (piece.start, piece.end))
    for shared in range(min(end, start + _SHARED_CHARS), start, -1):
        if not utterance.text[shared - 1].isascii() or utterance.text[shared - 1] == " ":
            found = by_pattern(utterance, [(start, shared), own])
            if found and read and _is_own(utterance, found, own):
                return _placed([found], piece)
    return []


def _is_own(utterance: Utterance, clause: Clause, stretch: Stretch) -> bool:
    """Whether no argument comes from the shared start, nor is a free text, which any words would fill."""
    arguments = arguments_of(utterance.toolbox.tools[clause.tool or ""])
    captured = {name: found for name, found in clause.words.items() if name in arguments}
    adds = captured or any(start >= stretch[0] for start, _ in clause.words[USED])
    return bool(adds) and all(
        found[0][0] >= stretch[0] and arguments[name].kind != "text" for name, found in captured.items()
    )


def _named(
    utterance: Utterance, stretch: Stretch, enough: float, is_condition: bool, is_last_resort: bool = False
) -> list[Clause]:
    """A guess is good enough for reading, never for a change."""
    said, toolbox = utterance.said(stretch), utterance.toolbox
    said = subject_of(criterion_in(utterance, stretch).words) if is_condition else said
    may_order = not is_condition and mood(said) in ("order", "bare", "statement")
    tools = [t for t in toolbox.tools.values() if not toolbox.is_built_in(t) and (t.read_only or may_order)]
    if is_condition:  # A skill's result is its steps', and a plain read tells the same more surely.
        tools = [t for t in tools if not isinstance(t, Skill) and relevance(t, said) >= enough] or tools
    ranked = sorted(((relevance(tool, said), tool) for tool in tools), key=lambda pair: -pair[0])
    if not ranked or ranked[0][0] < enough or not ranked[0][1].read_only:
        return []
    if ranked[1:] and ranked[0][0] - ranked[1][0] < (_CLEAR_LEAD if enough > _IN_PLAN else _SLIGHT_LEAD):
        return []
    if not is_condition and opening(said, "changing_verbs") and mood(said) == "order":
        return []
    if enough < _CLEAR and not relevance(ranked[0][1], subject_of(said)):
        return []  # That the pump is running says nothing of "the heater is running".
    clause = Clause("call", *stretch, ranked[0][1].name, follows=bool(utterance.find(stretch, "pronouns")))
    binding = bind(utterance, clause, criterion_in(utterance, stretch).used if is_condition else ())
    appointments = [span(m) for m in utterance.marks_in(stretch) if is_appointment(m)]
    rest = [
        m
        for m in utterance.marks_in(stretch, [*binding.used, *appointments])
        if not is_present(m, utterance.context.now)
    ]
    if any(is_time(m) or isinstance(m.value, Name) for m in rest):
        return []
    may_borrow = clause.follows or is_last_resort
    return [clause] if may_borrow or not any(argument.is_required for argument in binding.missing) else []


def _follow_up(utterance: Utterance) -> list[Clause]:
    """Such as "and bed 3?". A change is only repeated on "the same for bed 3"."""
    last, whole = utterance.last.call, (0, len(utterance.text))
    tool = utterance.toolbox.tools.get(last.tool) if last else None
    if (
        not tool
        or utterance.toolbox.is_built_in(tool)
        or not (tool.read_only or utterance.find(whole, "likewise"))
    ):
        return []
    clause = Clause("call", *whole, tool.name, follows=True)
    binding = bind(utterance, clause)
    numbers = [span(found) for found in utterance.marks if isinstance(found.value, Quantity)]
    rest = blanked(utterance.text, [*binding.used, *numbers]).split()
    rest = [word for word in rest if not relevance(tool, word)]
    return [clause] if binding.used and is_only(" ".join(rest), "ellipses", "likewise", "courtesies") else []
