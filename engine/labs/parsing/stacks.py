"""A tree-structured stack that many parser states share, for search and sampling.

An action pushes exactly one node, so a node stands for a whole hypothesis: it points to the node
below it on the stack and to the hypothesis that it grew from. Nothing is ever copied.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from groundtree.engine.labs.parsing.schedule import PhraseLevel
from groundtree.engine.labs.parsing.transitions import NT, REDUCE, WORD, Bools, Ints
from groundtree.engine.nn.lstm import cells_in
lazy from groundtree.engine.labs.parsing.models.rnng import RNNG  # for annotations only

_FIELDS = (
    "sentence",
    "action",
    "previous",  # the hypothesis before the action
    "below",  # the next node down the stack
    "opener",  # the node of the innermost open phrase
    "width",  # that phrase's children so far
    "unclosed",  # open phrases
    "consumed",  # words
    "is_punctuation",  # of the item
)


class Stacks:
    """Node s is the empty stack of sentence s. Methods take arrays of nodes."""

    def __init__(self, network: RNNG, ids: Ints, lengths: Ints) -> None:
        self.network, self.ids, self.lengths = network, ids, lengths
        self.encoding = encoding = network.encode(ids, lengths)
        self.first_word = np.cumsum(lengths) - lengths
        self.composer_start = network.composer_start_states()
        # What NT and GEN push is known beforehand, and so is its part of the first layer's gates.
        self.known_items = torch.cat([network.label_items, encoding.items])  # [labels + W, d]
        self.known_gates = cells_in(network.stack)[0].project(self.known_items[None])[0]
        count = len(lengths)
        self.nodes = np.zeros(count, dtype=[(field, np.int64) for field in _FIELDS])
        self.nodes["sentence"] = self.nodes["opener"] = np.arange(count)
        self.nodes["previous"] = np.arange(count)
        self.is_kept = np.ones(count, dtype=bool)
        self.free = np.zeros(0, dtype=np.int64)
        self.items = encoding.items.new_zeros(count, encoding.items.shape[1])  # [nodes, d]
        # [nodes, 2 × layers, h]: the hidden state and the cell of each layer in turn.
        self.states = self.items.new_zeros(count, 2 * len(network.stack), network.styles.shape[1])

    def start(self, forced: Sequence[int] = ()) -> Ints:
        """Return each sentence's node after the actions `forced`."""
        nodes = np.arange(len(self.lengths))
        for action in forced:
            nodes = self.advance(nodes, np.full_like(nodes, action))
        return nodes

    def _allocate(self, count: int) -> Ints:
        if len(self.free) < count:
            size, extra = len(self.nodes), max(count, len(self.nodes), 256)
            self.nodes = np.concatenate([self.nodes, np.zeros(extra, self.nodes.dtype)])
            self.is_kept = np.concatenate([self.is_kept, np.zeros(extra, bool)])
            self.items, self.states = (
                torch.cat([table, table.new_empty(extra, *table.shape[1:])])
                for table in (self.items, self.states)
            )
            self.free = np.concatenate([self.free, size + np.arange(extra)])
        taken, self.free = self.free[:count], self.free[count:]
        return taken

    def keep_only(self, survivors: Ints) -> None:
        """Recycle the nodes made since the last call that no survivor grew from."""
        while len(survivors := survivors[~self.is_kept[survivors]]):
            self.is_kept[survivors] = True
            survivors = self.nodes["previous"][survivors]
        self.free = np.flatnonzero(~self.is_kept)

    def copy_to(self, nodes: Ints, sentences: Ints) -> Ints:
        """Return copies of kept hypotheses, for other sentences that begin with the same words."""
        created = self._allocate(len(nodes))
        self.nodes[created], self.is_kept[created] = self.nodes[nodes], True
        self.nodes["sentence"][created] = sentences
        rows, sources = map(self.network.on_device, (created, nodes))
        self.items[rows], self.states[rows] = self.items[sources], self.states[sources]
        return created

    def constraints(self, nodes: Ints) -> tuple[Ints, Bools, Ints]:
        """Return the open phrases, whether one was just opened, and the words left."""
        state = self.nodes[nodes]
        words_left = self.lengths[state["sentence"]] - state["consumed"]
        return state["unclosed"], state["action"] >= NT, words_left

    def next_word(self, nodes: Ints) -> Ints:
        """Return the position of each node's next word among the words of all sentences."""
        consumed: Ints = self.nodes["consumed"][nodes]
        return self.first_word.take(self.nodes["sentence"][nodes]) + consumed

    def predict(self, nodes: Ints) -> tuple[Tensor, Tensor]:
        """Return the states' summaries [n, h] and their next actions' log probabilities [n, A]."""
        network, sentence = self.network, self.nodes["sentence"][nodes]
        summary = network.summarize(
            network.rows(self.states[:, -2], nodes),
            self.encoding,
            gaps=self.next_word(nodes) + sentence,
            starts=self.next_word(self.nodes["opener"][nodes]) + sentence,
            styles=np.zeros_like(nodes),
        )
        return summary, network.action_log_probs(summary, *self.constraints(nodes))

    def _compose(self, nodes: Ints) -> Tensor:
        widths = self.nodes["width"][nodes]
        downwards = [nodes]
        for _ in range(widths.max() - 1):
            downwards.append(self.nodes["below"][downwards[-1]])
        is_child = np.arange(widths.max())[::-1] < widths[:, None]
        children = np.stack(downwards[::-1], axis=1)[is_child]
        labels = self.nodes["action"][self.nodes["opener"][nodes]] - NT
        phrases, marks = PhraseLevel(labels, widths, children), self.nodes["is_punctuation"] > 0
        return self.network.compose(self.items, marks, phrases, self.composer_start)

    def advance(self, nodes: Ints, actions: Ints, drawn: Ints | None = None) -> Ints:
        """Take one action from each node. `drawn` tokens replace the sentence's own next words."""
        network, created = self.network, self._allocate(len(nodes))
        opens, shifts, reduces = actions >= NT, actions == WORD, actions == REDUCE
        before = self.nodes[nodes]
        below = np.where(reduces, self.nodes["below"][before["opener"]], nodes)
        after = self.nodes[below]
        after["action"], after["previous"], after["below"] = actions, nodes, below
        after["sentence"] = before["sentence"]  # what lies below may be shared with another
        after["opener"] = np.where(opens, created, after["opener"])
        after["width"] = np.where(opens, 0, after["width"] + 1)
        after["unclosed"] += opens
        after["consumed"] = before["consumed"] + shifts
        positions = self.next_word(nodes[shifts])
        after["is_punctuation"] = False
        ids = self.ids[positions] if drawn is None else drawn
        after["is_punctuation"][shifts] = network.is_punctuation(ids)
        self.nodes[created] = after

        known = np.maximum(actions - NT, 0)
        known[shifts] = len(network.label_items) + positions * (drawn is None)
        items, gates = network.rows(self.known_items, known), network.rows(self.known_gates, known)
        first, *upper = cells_in(network.stack)
        made = [(reduces, self._compose(nodes[reduces]))] if reduces.any() else []
        if drawn is not None and shifts.any():
            made.append((shifts, network.rows(self.encoding.embeddings, drawn)))
        for is_made, vectors in made:
            rows = network.on_device(np.flatnonzero(is_made))
            items.index_copy_(0, rows, vectors)
            gates.index_copy_(0, rows, first.project(vectors[None])[0])

        old = self.states[None].unbind(dim=2)
        hidden, cell = first.step(gates[None], (old[0], old[1]), below)
        new = [hidden[0], cell[0]]
        for depth, layer in enumerate(upper, 1):
            state = old[2 * depth], old[2 * depth + 1]
            hidden, cell = layer.step(layer.project(hidden), state, below)
            new += [hidden[0], cell[0]]
        rows = network.on_device(created)
        self.items.index_copy_(0, rows, items)
        self.states.index_copy_(0, rows, torch.stack(new, dim=1))
        return created

    def history(self, node: int) -> list[int]:
        """Return the actions that led to a node."""
        actions, previous = [], self.nodes["previous"]
        while node >= len(self.lengths):
            actions.append(int(self.nodes["action"][node]))
            node = previous[node]
        return actions[::-1]
