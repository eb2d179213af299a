"""A top-down derivation: its actions with their probabilities, and its stack and buffer."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from groundtree.engine.results.base import Column, Result, Table, show_number
from groundtree.engine.results.long_table import long_tabular
from groundtree.engine.trees.tree import Tree

_WORDS_IN_A_CELL = 12
_SHARES = {"stack": 0.58, "buffer": 0.42}  # of the room that other columns leave in LaTeX


class StackItem(NamedTuple):
    kind: Literal["open", "word", "close"]  # an open phrase, a word, or a finished phrase
    position: int  # among the tree's words, or its spans


@dataclass(frozen=True)
class StackAndBuffer(Result, tag="StackAndBuffer"):
    tree: Tree
    read_as: tuple[str, ...]  # as in `ParseTree`
    generative: bool  # such a model cannot see the buffer

    @property
    def steps(self) -> int:
        return len(self.states) - 1

    @cached_property
    def states(self) -> list[tuple[tuple[StackItem, ...], int]]:
        """Return the stack, bottom first, and the number of words consumed at each position."""
        stack: tuple[StackItem, ...] = ()
        states = [(stack, consumed := 0)]
        for visit, index in self.tree.walk():
            if visit == "close":
                stack = stack[: stack.index(StackItem("open", index))]
            stack += (StackItem(visit, index),)
            consumed += visit == "word"
            states.append((stack, consumed))
        return states

    @cached_property
    def words(self) -> tuple[str, ...]:
        return self.tree.plain_words

    def item_text(self, item: StackItem, most_words: int = _WORDS_IN_A_CELL) -> str:
        if item.kind == "word":
            return self.words[item.position]
        label, start, end = self.tree.spans[item.position]
        if item.kind == "open":
            return f"({label}"
        words = self.words[start:end]
        if len(words) > most_words:
            words = (*words[: most_words - 2], "…", words[-1])
        return f"({label} {' '.join(words)})"

    def stack_text(self, step: int, *, is_brief: bool = False) -> str:
        """Return the stack. If it is to be brief, the middle of a long phrase is left out."""
        most = _WORDS_IN_A_CELL if is_brief else len(self.words)
        return " | ".join(self.item_text(item, most) for item in self.states[step][0])

    def buffer_text(self, step: int) -> str:
        return " ".join(self.words[self.states[step][1] :])

    def table(self) -> Table:
        rows = ((t, self.stack_text(t), self.buffer_text(t)) for t in range(self.steps + 1))
        return Table((Column("step", "count"), Column("stack"), Column("buffer")), tuple(rows))

    def latex(self) -> str:
        return long_tabular(self.table(), _SHARES)


@dataclass(frozen=True)
class Derivation(Result, tag="Derivation"):
    """A top-down derivation. Action t leads from position t of the timeline to position t + 1."""

    state: StackAndBuffer
    actions: tuple[str, ...]
    action_log_probs: tuple[float, ...]  # of the kind of action
    word_log_probs: tuple[float | None, ...]  # of the word, for an action that generates one
    forced: int = 0  # the first actions were made by the user

    @property
    def steps(self) -> int:
        return len(self.actions)

    def probability(self, action: int) -> float:
        return math.exp(self.action_log_probs[action] + (self.word_log_probs[action] or 0))

    def narrate(self, step: int) -> str:
        if not step:
            return "The stack is empty"
        return f"{self.actions[step - 1]}, p = {show_number(self.probability(step - 1))}"

    def brackets(self) -> str:
        return self.state.tree.brackets() + "\n"

    def table(self) -> Table:
        """List each action beside the state in which it was taken, as the lecture does."""
        state = self.state.table()
        columns, states = state.columns, state.rows
        rows = tuple(
            (t + 1, *states[t][1:], action, self.probability(t))
            for t, action in enumerate(self.actions)
        )
        return Table((*columns, Column("action"), Column("probability", "number")), rows)

    def latex(self) -> str:
        table = self.table()
        columns = Column("#", "count"), *table.columns[1:-1], Column("p", "number")
        return long_tabular(Table(columns, table.rows), _SHARES)

    def text(self) -> str:
        """Put the stack last and leave out the buffer, so that long rows stay readable."""
        table, order = self.table(), (0, 3, 4, 1)
        rows = tuple(tuple(row[column] for column in order) for row in table.rows)
        return Table(tuple(table.columns[column] for column in order), rows).text()
