"""How wrong the reader is about a batch of labelled requests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional

from edge_agent.language.clause import Stretch
from edge_agent.llm.model import ToolSpec
from edge_agent.llm.reader import labels
from edge_agent.llm.reader.heads import TOKEN_TAGS, Match, Texts
from edge_agent.llm.reader.pieces import WordPiece
from edge_agent.llm.reader.reader import label_tokens
from edge_agent.llm.reader.scores import Encoded, Scores
from edge_agent.tuning.batches import Batch
from edge_agent.tuning.markup import Line, Part
from edge_agent.tuning.network import ReaderNetwork

_IGNORED = -100
"""torch's mark for a row without a label."""
_WORDS_DROPPED = 0.15
_PER_TOKEN = 0.5
_WITHOUT_ITS_TOOL = 0.2
"""Each request is also a near miss, for an owner who lacks its tool."""


@dataclass(frozen=True)
class _Target:
    line: Line
    part: Part
    pieces: Sequence[WordPiece]
    rows: range
    request: range


def loss_of(network: ReaderNetwork, batch: Batch) -> Tensor:
    """The mean over the batch's requests."""
    vocabulary, heads, tools = network.vocabulary, network.torch_heads(), batch.tools
    called = [tool for tool in tools if any(p.tool == tool.name for line in batch.lines for p in line.parts)]
    words = list(dict.fromkeys(_words(tools, called)))
    requests = [vocabulary.tokens(line.text) for line in batch.lines]
    everything = network([*requests, *(_thinned(label_tokens(vocabulary, t)) for t in words)], learning=True)
    size = sum(map(len, requests))
    encoded = Encoded(everything.tokens[:size], everything.states[:size], everything.spans[: len(requests)])

    def texts(match: Match, wanted: tuple[str, ...]) -> Texts:
        spans = [everything.spans[len(requests) + words.index(text)] for text in wanted]
        rows = [row for span in spans for row in span]
        runs = heads.runs(
            [range(rows.index(s.start), rows.index(s.start) + len(s)) for s in spans], len(rows)
        )
        return heads.texts(match, everything.states[rows], everything.tokens[rows], runs)

    pairs = zip(batch.lines, encoded.spans, strict=True)
    targets = [target for line, span in pairs for target in _targets(line, vocabulary.cut(line.text), span)]
    keys = {key: column for column, key in enumerate(network.keys)}
    scores = Scores(
        torch, heads, keys, texts, encoded, [t.rows for t in targets], [t.request for t in targets]
    )
    losses = [
        _cuts_loss(heads.token_tags(encoded.states), targets),
        _clauses_loss(scores, targets),
        _tools_loss(scores, targets, batch),
        *_arguments_losses(scores, targets, called),
    ]
    return torch.stack(losses).sum() / len(batch.lines)


def _thinned(tokens: list[int]) -> list[int]:
    """A description with other gaps each time cannot be learnt by heart, and is quicker to encode."""
    is_kept = (torch.rand(len(tokens)) > _WORDS_DROPPED).tolist()
    return [
        token
        for n, token in enumerate(tokens)
        if is_kept[n] or len(tokens) < 10 or n in (0, 1, len(tokens) - 1)
    ]


def _words(tools: Sequence[ToolSpec], called: Sequence[ToolSpec]) -> Iterator[str]:
    yield from (labels.tool_text(tool) for tool in tools if not tool.built_in)
    for tool in (tool for tool in called if not tool.built_in):
        yield from (text for values in labels.choices(tool).values() for _, text in values)
        yield from (text for _, text in labels.copied(tool).values())


def _targets(line: Line, pieces: Sequence[WordPiece], span: range) -> Iterator[_Target]:
    firsts = [sum(piece.end <= part.start for piece in pieces) for part in line.parts]
    for part, (first, stop) in zip(line.parts, pairwise([*firsts, len(pieces)]), strict=True):
        if first < stop:
            yield _Target(line, part, pieces[first:stop], span[first:stop], span)


def _within(piece: WordPiece, stretches: Sequence[Stretch]) -> bool:
    return any(2 * (min(piece.end, b) - max(piece.start, a)) >= piece.end - piece.start for a, b in stretches)


def _cuts_loss(tags: Tensor, targets: Sequence[_Target]) -> Tensor:
    labelled = [target for target in targets if target.line.labelled != "not weather"]
    wanted = [
        (row == t.rows.start > t.request.start, _within(piece, t.line.withdrawn))
        for t in labelled
        for row, piece in zip(t.rows, t.pieces, strict=True)
    ]
    logits = tags[[row for t in labelled for row in t.rows]][
        :, [*map(TOKEN_TAGS.index, ("opens", "withdrawn"))]
    ]
    each = functional.binary_cross_entropy_with_logits(logits, torch.tensor(wanted).float(), reduction="none")
    return each[:, 0].sum() + _PER_TOKEN * each[:, 1].sum()


def _clauses_loss(scores: Scores, targets: Sequence[_Target]) -> Tensor:
    def role(target: _Target) -> int:
        if target.part.tool is None and target.line.labelled != "all":
            return _IGNORED
        return labels.ROLES.index("call" if target.part.role == "none" else target.part.role)

    roles = list(map(role, targets))
    ways = [
        labels.WAYS.index(t.part.way) if t.part.tool and t.line.labelled == "all" else _IGNORED
        for t in targets
    ]
    calls = [n for n, target in enumerate(targets) if target.part.tool]
    follows = torch.tensor([float(targets[n].line.follows) for n in calls])
    return (
        functional.cross_entropy(scores.roles, torch.tensor(roles), reduction="sum", label_smoothing=0.01)
        + functional.cross_entropy(scores.ways, torch.tensor(ways), reduction="sum")
        + functional.binary_cross_entropy_with_logits(scores.follows[calls], follows, reduction="sum")
    )


def _tools_loss(scores: Scores, targets: Sequence[_Target], batch: Batch) -> Tensor:
    logits = scores.tools(batch.tools, [target.line.after for target in targets])
    names = [*(tool.name for tool in batch.tools), None]
    worded = {tool.name for tool in batch.tools if not tool.built_in}

    def surprise(n: int, right: Sequence[bool], offered: Sequence[bool]) -> Tensor:
        return logits[n, torch.tensor(offered)].logsumexp(0) - logits[n, torch.tensor(right)].logsumexp(0)

    losses = []
    for n, target in enumerate(targets):
        tool, offered = target.part.tool, [name not in target.line.unoffered for name in names]
        if target.line.labelled == "not weather":
            losses.append(surprise(n, [name != "weather" for name in names], offered))
        elif target.part.role not in ("remark", "dont", "foreign"):
            losses.append(surprise(n, [name == tool for name in names], offered))
        if tool in worded and not target.line.follows:
            others = [name is None or (name in worded and name != tool) for name in names]
            losses.append(_WITHOUT_ITS_TOOL * surprise(n, [name is None for name in names], others))
    return torch.stack(losses).sum()


def _arguments_losses(
    scores: Scores, targets: Sequence[_Target], called: Sequence[ToolSpec]
) -> Iterator[Tensor]:
    options, copies, tools = scores.options(called), scores.copies(called), {t.name: t for t in called}
    for n, target in enumerate(targets):
        part, labelled = target.part, target.line.labelled
        if part.tool is None:
            continue
        for name, (values, logits) in options(n, tools[part.tool], target.line.after).items():
            is_given = name in part.options and part.options[name] in values
            if is_given or labelled == "all" or (labelled == "calls" and not tools[part.tool].built_in):
                yield -logits.log_softmax(0)[values.index(part.options.get(name))]
        names, logits = copies(n, tools[part.tool])
        spans = {name: at for name, at in part.words.items() if name in names}
        wanted = [next((name for name, at in spans.items() if _within(p, at)), None) for p in target.pieces]
        columns = torch.tensor([names.index(name) for name in wanted])
        yield _PER_TOKEN * functional.cross_entropy(logits, columns, reduction="sum")
