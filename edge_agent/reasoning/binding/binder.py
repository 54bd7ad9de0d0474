"""Binding: a clause and the marks in it give a call's typed arguments."""

from collections.abc import Iterable
from dataclasses import replace

from edge_agent.language.clause import TIMING, Clause, Stretch
from edge_agent.language.marks import Quantity
from edge_agent.reasoning.binding.bound import Binding
from edge_agent.reasoning.binding.finder import Finder, are_one
from edge_agent.reasoning.binding.numbers import NumberFinder
from edge_agent.reasoning.binding.options import OptionFinder
from edge_agent.reasoning.binding.texts import TextFinder, whole_words
from edge_agent.reasoning.binding.values import value_of
from edge_agent.reasoning.utterance import USED, Utterance, span, touches
from edge_agent.tools.arguments import Argument, arguments_of
from edge_agent.tools.pack import BuiltInPack


def bind(utterance: Utterance, clause: Clause, taken: Iterable[Stretch] = ()) -> Binding:
    """`taken` are words that give no argument, such as the figure that a condition compares with."""
    tool = utterance.toolbox.tools[clause.tool or ""]
    pack = utterance.toolbox.pack_of(tool)
    if isinstance(pack, BuiltInPack) and pack.bind:
        clause = pack.bind(utterance.context, clause, utterance.marks_in(span(clause), clause.withdrawn))
        tool = utterance.toolbox.tools[clause.tool or ""]
    reserved = [*clause.withdrawn, *taken]
    binding = Binding(clause, tool, dict(clause.options), used=list(reserved), reserved=reserved)
    if utterance.toolbox.is_built_in(tool):
        _bind_words(utterance, binding)
    elif tool.function or USED not in clause.words:  # A decoder's call to a caller's tool stays as it is.
        _bind_values(utterance, binding)
    known = {*arguments_of(tool), TIMING}
    binding.claimed = [
        at for name, stretches in clause.words.items() if name not in known for at in stretches
    ]
    binding.used += binding.claimed
    return binding


def _bind_words(utterance: Utterance, binding: Binding) -> None:
    """Our own tools take the request's very words."""
    clause, arguments = binding.clause, arguments_of(binding.tool)
    for name in [name for name in clause.words if name in arguments]:
        if stretches := whole_words(utterance, clause.words[name]):
            said = [utterance.said(stretch) for stretch in stretches]
            binding.give(arguments[name], said if arguments[name].is_list else [" ".join(said)], stretches)
    extras = {"way": clause.way != "to" and clause.way, "follows": clause.follows}
    binding.args |= {name: value for name, value in extras.items() if value and name in arguments}


def _bind_values(utterance: Utterance, binding: Binding) -> None:
    """For an owner's tool. What the reader pointed at goes first; then what only one mark can fill."""
    options = OptionFinder(utterance, binding)
    each = (options, NumberFinder(utterance, binding), TextFinder(utterance, binding))
    finders = {kind: finder for finder in each for kind in finder.kinds}
    arguments, pointed = arguments_of(binding.tool).values(), binding.clause.words
    for argument in (a for a in arguments if a.kind == "option" and a.name in binding.args):
        options.place_chosen(argument)
    if any(map(options.is_unspoken_extra, arguments)):
        binding.clause = replace(binding.clause, sure=False)
    for argument in sorted(binding.missing, key=lambda a: a.kind in NumberFinder.kinds):
        if pointed.get(argument.name):
            finders[argument.kind].from_stretches(argument, pointed[argument.name])
    for argument in _counts_last(binding.missing):
        finders[argument.kind].plainly_meant(argument)
    for argument in _counts_last(binding.missing):
        finders[argument.kind].only_fit(argument)
    for argument in (a for a in binding.missing if a.kind == "amount" and a.is_required):
        _keep_uncorrected(utterance, binding, argument)
    for argument in arguments:
        binding.used += _superseded(utterance, binding, argument, finders[argument.kind])


def _counts_last(arguments: Iterable[Argument]) -> list[Argument]:
    """A number that is part of a date or a code is then no longer free."""
    return sorted(arguments, key=lambda argument: argument.kind in ("label", "amount"))


def _keep_uncorrected(utterance: Utterance, binding: Binding, argument: Argument) -> None:
    """In "the loft to 23, sorry, the lounge", the correction is of the room, and the 23 stands."""
    clause = binding.clause
    pointed = clause.words.get(argument.name, ())
    if len(pointed) != 1 or not touches(pointed[0], clause.withdrawn):
        return
    after = max(end for _, end in clause.withdrawn)
    places = [at for stretches in binding.places.values() for at in stretches if at[0] >= after]
    figures = [m for m in utterance.marks_in(span(clause)) if isinstance(m.value, Quantity)]
    if places and are_one(figures) and touches(figures[0], pointed):
        value = value_of(figures[0], argument, binding.tool, is_step=clause.way != "to")
        if value is not None:
            binding.give(argument, [value], [span(figures[0])])


def _superseded(utterance: Utterance, binding: Binding, argument: Argument, finder: Finder) -> list[Stretch]:
    """In "four bags, actually make it six", the six accounts for the four and for the correction."""
    start, places = binding.clause.start, binding.places.get(argument.name)
    before = utterance.marks_in((start, min(places)[0])) if places else []
    cues = [span(found) for found in before if found.value == "correction"]
    rivals = finder.candidates(argument, (start, cues[0][0])) if cues else []
    return [*rivals, *cues] if rivals and all(touches(at, rivals[:1]) for at in rivals) else []
