"""A tree, and two trees over the same words."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

from groundtree.engine.results.base import Column, Result, Table
from groundtree.engine.results.forest import forest_source
from groundtree.engine.results.style import rewritten, tree_style
from groundtree.engine.results.tree_nodes import styled
from groundtree.engine.trees.scoring import BracketMatch, BracketStatus
from groundtree.engine.trees.tree import Tree, unescape

_SPAN_COLUMNS = Column("label"), Column("start", "count"), Column("end", "count"), Column("words")


def _span_rows(tree: Tree) -> list[tuple[str, int, int, str]]:
    words = tree.plain_words
    return [(label, start, end, " ".join(words[start:end])) for label, start, end in tree.spans]


@dataclass(frozen=True)
class ParseTree(Result, tag="ParseTree"):
    """A parse tree. Position t of the timeline shows the first t visits of `tree.walk()`."""

    tree: Tree
    read_as: tuple[str, ...]  # for each word, the class that stood in for it; "" if it is known
    attention: tuple[tuple[float, ...], ...] = ()  # for each phrase, its weights on its children

    def heads(self) -> list[int]:
        """Return the position of each phrase's head word, following the greatest weights."""
        heads = [0] * len(self.attention)
        unclosed: list[list[int]] = [[]]
        for visit, index in self.tree.walk() if self.attention else ():
            if visit == "open":
                unclosed.append([])
            elif visit == "word":
                unclosed[-1].append(index)
            else:
                weights = self.attention[index]
                heads[index] = unclosed.pop()[weights.index(max(weights))]
                unclosed[-1].append(heads[index])
        return heads

    @property
    def steps(self) -> int:
        return len(self.tree.words) + 2 * len(self.tree.spans)

    def narrate(self, step: int) -> str:
        if not step:
            return ""
        kind, index = next(islice(self.tree.walk(), step - 1, None))
        if kind == "word":
            return f"add “{unescape(self.tree.words[index])}”"
        return f"{kind} {self.tree.spans[index].label}"

    def table(self) -> Table:
        rows, words = _span_rows(self.tree), self.tree.plain_words
        if not self.attention:
            return Table(_SPAN_COLUMNS, tuple(rows))
        heads = zip(rows, self.heads(), self.attention, strict=True)
        columns = (*_SPAN_COLUMNS, Column("head"), Column("weight", "number"))
        return Table(columns, tuple((*row, words[at], max(weights)) for row, at, weights in heads))

    def brackets(self) -> str:
        return self.tree.brackets() + "\n"

    def latex(self) -> str:
        return forest_source(styled([self.tree], tree_style(), self.attention)[0])

    def text(self) -> str:
        return self.tree.brackets()

    def json(self) -> dict[str, Any]:
        return super().json() | {"brackets": self.tree.brackets()}


@dataclass(frozen=True)
class Comparison(Result, tag="Comparison"):
    """A predicted tree beside `gold`, which may be another model's parse."""

    predicted: Tree
    gold: Tree
    judgement: BracketMatch
    protocol: str
    read_as: tuple[str, ...]
    names: tuple[str, str] = ("predicted", "gold")

    @property
    def sides(self) -> list[tuple[str, Tree, tuple[BracketStatus, ...]]]:
        return [
            (self.names[0], self.predicted, self.judgement.predicted),
            (self.names[1], self.gold, self.judgement.gold),
        ]

    @property
    def headline(self) -> str:
        counts = self.judgement.counts
        if self.judgement.skipped:
            return f"too short to score ({self.protocol})"
        rates = {"precision": counts.precision, "recall": counts.recall, "F1": counts.f1}
        shown = ", ".join(f"{name} {100 * rate:.1f}" for name, rate in rates.items())
        return f"{shown} ({self.protocol})"

    def table(self) -> Table:
        rows = tuple(
            (name, *row, str(verdict), self.protocol)
            for name, tree, verdicts in self.sides
            for row, verdict in zip(_span_rows(tree), verdicts, strict=True)
        )
        return Table((Column("tree"), *_SPAN_COLUMNS, Column("verdict"), Column("protocol")), rows)

    def brackets(self) -> str:
        return f"{self.predicted.brackets()}\n{self.gold.brackets()}\n"

    def latex(self) -> str:
        key = "% Dashed: missing. Boxed: extra. Filled: crossing. Grey: not scored."
        shown = styled([self.predicted, self.gold], tree_style())
        trees = (
            f"% {rewritten(name)!r}\n{forest_source(nodes, verdicts)}"
            for (name, _, verdicts), nodes in zip(self.sides, shown, strict=True)
        )
        return "\n".join([f"% {self.headline}", key, *trees])

    def text(self) -> str:
        table = self.table()
        faults = (
            row[:-1]
            for row in table.rows
            if row[-2] not in (BracketStatus.MATCHING, BracketStatus.IGNORED)
        )
        listed = Table(table.columns[:-1], tuple(faults))
        return f"{self.headline}\n{listed.text()}" if listed.rows else self.headline

    def json(self) -> dict[str, Any]:
        counts = self.judgement.counts
        return super().json() | {
            "precision": counts.precision,
            "recall": counts.recall,
            "f1": counts.f1,
        }
