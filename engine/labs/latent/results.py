"""Binary trees that are built from the words upwards, and the candidates behind each merge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from groundtree.engine.results.base import Column, Result, Row, Table, show_number
from groundtree.engine.results.derivation import StackAndBuffer, StackItem
from groundtree.engine.results.forest import forest_source
from groundtree.engine.results.style import tree_style
from groundtree.engine.results.tree_nodes import Node, styled
from groundtree.engine.tasks.classification.typed_input import bracketed
from groundtree.engine.trees.binary import Merge, Order, agreement, merges, tree_of
from groundtree.engine.trees.tree import NO_LABEL, Tree

_SPAN = Column("start", "count"), Column("end", "count"), Column("words")


def phrase_text(words: tuple[str, ...], start: int, end: int, most: int = 8) -> str:
    if end - start <= most:
        return " ".join(words[start:end])
    return " ".join([*words[start : start + most - 3], "…", *words[end - 2 : end]])


class NodePrediction(NamedTuple):
    """A classifier's prediction for a phrase, or the phrase's gold label."""

    label: str
    mark: str  # the label in a character or three
    probability: float | None = None
    tone: float = 0  # from −1 for negative to 1 for positive
    truth: str = ""  # the mark that is right, if that is known


@dataclass(frozen=True)
class MergeTree(Result, tag="MergeTree"):
    words: tuple[str, ...]
    order: Order
    readings: tuple[NodePrediction | None, ...]  # each node's prediction, numbered as in `Merge`
    unknown: tuple[bool, ...] = ()  # for each word
    made_at: tuple[int, ...] = ()  # the step of each merge, if the tree grows along a timeline
    moves: tuple[str, ...] = ()  # for each gap, the move that closes it, if that is one move
    forced: int = 0  # the first merges were made by the user

    @property
    def steps(self) -> int:
        return self.made_at[-1] if self.made_at else 0

    @cached_property
    def merges(self) -> list[Merge]:
        return merges(self.order, len(self.words))

    def prediction(self, merge: Merge) -> NodePrediction | None:
        return self.readings[len(self.words) + merge.gap]

    def narrate(self, step: int) -> str:
        if step not in self.made_at:
            return "SHIFT" if step and self.made_at else ""
        merge = self.merges[self.made_at.index(step)]
        left = phrase_text(self.words, merge.start, merge.gap + 1, 5)
        right = phrase_text(self.words, merge.gap + 1, merge.end, 5)
        text, prediction = f"merge “{left}” and “{right}”", self.prediction(merge)
        return f"{text}: reads {prediction.label}" if prediction else text

    @cached_property
    def tree(self) -> Tree:
        """Return the tree with each phrase labelled by its prediction."""
        marks = {(m.start, m.end): r.mark for m in self.merges if (r := self.prediction(m))}
        tree = tree_of(self.order, self.words)
        spans = (s._replace(label=marks.get(s[1:], NO_LABEL)) for s in tree.spans)
        return replace(tree, spans=tuple(spans))

    def table(self) -> Table:
        columns = Column("reading"), Column("probability", "number"), Column("truth")
        rows: list[Row] = []
        for number, merge in enumerate(self.merges, 1):
            label, _, probability, _, truth = self.prediction(merge) or NodePrediction("", "")
            words = phrase_text(self.words, merge.start, merge.end, 40)
            rows.append((number, merge.start, merge.end, words, label, probability, truth))
        return Table((Column("merge", "count"), *_SPAN, *columns), tuple(rows))

    def brackets(self) -> str:
        return tree_of(self.order, self.words).brackets() + "\n"

    def latex(self) -> str:
        return forest_source(styled_nodes([self])[0])

    def text(self) -> str:
        return bracketed(self.words, self.order)

    def json(self) -> dict[str, Any]:
        nodes = [node and node._asdict() for node in self.readings]
        return super().json() | {"readings": nodes, "brackets": self.brackets().strip()}


def styled_nodes(trees: Sequence[MergeTree]) -> list[list[Node]]:
    """Return what the style shows of trees over the same words.

    A phrase is named by its words alone, as in "3-5", since its label is only a prediction.
    """
    bare = [replace(t.tree, spans=tuple(s._replace(label="") for s in t.tree.spans)) for t in trees]
    shown = styled(bare, tree_style())
    for tree, nodes in zip(trees, shown, strict=True):
        for phrase in (node for node in nodes if node.kind == "phrase"):
            phrase.span = tree.tree.spans[phrase.index]
    return shown


@dataclass(frozen=True)
class TreePair(Result, tag="TreePair"):
    above: MergeTree
    below: MergeTree
    names: tuple[str, str]
    moves_below: tuple[str, ...]  # they make the model of the upper tree build the lower one

    @property
    def steps(self) -> int:
        return self.above.steps

    @property
    def headline(self) -> str:
        return f"F1 {100 * agreement(self.above.order, self.below.order):.1f} (latent-tree)"

    def table(self) -> Table:
        sides = zip(self.names, (self.above, self.below), strict=True)
        rows = tuple((name, *row) for name, tree in sides for row in tree.table().rows)
        return Table((Column("tree"), *self.above.table().columns), rows)

    def brackets(self) -> str:
        return self.above.brackets() + self.below.brackets()

    def latex(self) -> str:
        above, below = map(forest_source, styled_nodes([self.above, self.below]))
        return f"% {self.headline}\n{above}\n{below}"

    def text(self) -> str:
        return f"{self.below.text()}\n{self.headline}"

    def json(self) -> dict[str, Any]:
        trees = {"above": self.above.json(), "below": self.below.json()}
        f1 = agreement(self.above.order, self.below.order)
        return {"type": "TreePair", "names": self.names, "f1": f1, **trees}


@dataclass(frozen=True)
class ShiftReduce(StackAndBuffer, tag="ShiftReduce"):
    """A bottom-up derivation, in which a phrase comes on the stack only when it is complete."""

    @cached_property
    def states(self) -> list[tuple[tuple[StackItem, ...], int]]:
        stack: tuple[StackItem, ...] = ()
        states = [(stack, consumed := 0)]
        for visit, index in self.tree.walk():
            if visit == "word" or (visit == "close" and len(stack) > 1):
                stack = (*(stack if visit == "word" else stack[:-2]), StackItem(visit, index))
                states.append((stack, consumed := consumed + (visit == "word")))
        return states

    def item_text(self, item: StackItem, most_words: int = 12) -> str:
        return super().item_text(item, most_words).replace(f"({NO_LABEL} ", "(", 1)


@dataclass(frozen=True, eq=False)
class Pyramid(Result, tag="Pyramid"):
    """The C pairs of neighbours that were ever candidates for a merge."""

    tree: MergeTree
    spans: NDArray[np.int64]  # [C, 3]: start, gap and end
    lives: NDArray[np.int64]  # [C, 2]: the first and last step at which it was a candidate
    scores: NDArray[np.float32]  # [C]

    @property
    def steps(self) -> int:
        return self.tree.steps

    def level(self, step: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """Return the candidates after `step` merges, from the left, and their probabilities."""
        candidates = np.flatnonzero((self.lives[:, 0] <= step) & (step <= self.lives[:, 1]))
        candidates = candidates[np.argsort(self.spans[candidates, 1])]
        weights = np.exp(self.scores[candidates] - self.scores[candidates].max())
        return candidates, weights / weights.sum()

    def table(self) -> Table:
        rows: list[Row] = []
        for step, chosen in enumerate(self.tree.order):
            candidates, probs = self.level(step)
            spans, scores = self.spans[candidates].tolist(), self.scores[candidates].tolist()
            for (start, gap, end), score, p in zip(spans, scores, probs.tolist(), strict=True):
                words = phrase_text(self.tree.words, start, end)
                rows.append((step + 1, start, end, words, score, p, int(gap == chosen)))
        numbers = Column("score", "number"), Column("probability", "number")
        columns = Column("step", "count"), *_SPAN, *numbers, Column("chosen", "count")
        return Table(columns, tuple(rows))

    def json(self) -> dict[str, Any]:
        arrays = {name: getattr(self, name).tolist() for name in ("spans", "lives", "scores")}
        return {"type": "Pyramid", "words": self.tree.words, "order": self.tree.order, **arrays}


@dataclass(frozen=True, eq=False)
class SplitChart(Result, tag="SplitChart"):
    """A chart of weighted splits, whose units are words or phrases that the user has merged."""

    words: tuple[str, ...]
    borders: tuple[int, ...]  # the word at which each unit starts, and the end
    weights: tuple[NDArray[np.float32], ...]  # by width − 2: [starts, right parts of 1, 2, …]
    best: tuple[tuple[int, int], ...]  # the spans, in units, of the tree that is read off

    def splits(self, start: int, end: int) -> list[tuple[int, float]]:
        """Return each unit at which the right part may start, with its weight, best first."""
        weights = self.weights[end - start - 2][start].tolist()
        return sorted(((end - 1 - at, w) for at, w in enumerate(weights)), key=lambda s: -s[1])

    def split_text(self, start: int, middle: int, end: int) -> str:
        first, second, last = (self.borders[unit] for unit in (start, middle, end))
        parts = phrase_text(self.words, first, second, 5), phrase_text(self.words, second, last, 5)
        return " | ".join(parts)

    def describe(self, start: int, end: int, most: int = 6) -> str:
        splits = self.splits(start, end)[:most]
        return "\n".join(f"{show_number(w)}  {self.split_text(start, m, end)}" for m, w in splits)

    def table(self) -> Table:
        rows = tuple(
            (*(self.borders[unit] for unit in (start, middle, start + width)), weight)
            for width, level in enumerate(self.weights, 2)
            for start in range(len(level))
            for middle, weight in self.splits(start, start + width)
        )
        positions = (Column(name, "count") for name in ("start", "split", "end"))
        return Table((*positions, Column("weight", "number")), rows)


@dataclass(frozen=True, eq=False)
class BeamSteps(Result, tag="BeamSteps"):
    """A beam search has T steps of K hypotheses each."""

    words: tuple[str, ...]
    parents: NDArray[np.int64]  # [T, K]
    gaps: NDArray[np.int64]  # [T, K]
    log_probs: NDArray[np.float32]  # [T, K]; NaN where there are fewer than K
    path: tuple[int, ...]  # [T]: the rank of the hypothesis that leads to the tree on show

    @property
    def steps(self) -> int:
        return len(self.path)

    def hypotheses(self, step: int) -> list[tuple[Order, float]]:
        """Return each forest after `step` merges, with its share of the beam's probability."""
        if not step:
            return [((), 1.0)]
        ranks = np.flatnonzero(~np.isnan(self.log_probs[step - 1]))
        weights = np.exp(self.log_probs[step - 1, ranks] - self.log_probs[step - 1, 0])
        orders = np.zeros((len(ranks), step), np.int64)
        for earlier in reversed(range(step)):
            orders[:, earlier], ranks = self.gaps[earlier, ranks], self.parents[earlier, ranks]
        shares = (weights / weights.sum()).tolist()
        return list(zip(map(tuple, orders.tolist()), shares, strict=True))

    def table(self) -> Table:
        rows = tuple(
            (step + 1, rank + 1, int(self.parents[step, rank]) + 1, int(gap) + 1, float(log_prob))
            for step in range(self.steps)
            for rank, (gap, log_prob) in enumerate(
                zip(self.gaps[step], self.log_probs[step], strict=True)
            )
            if not np.isnan(log_prob)
        )
        counts = (Column(name, "count") for name in ("step", "rank", "grew from", "gap closed"))
        return Table((*counts, Column("log probability", "number")), rows)
