"""Inspecting a model that builds trees: its tree, its decisions, and the trees to compare with."""

from collections.abc import Generator, Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from groundtree.engine import catalog
from groundtree.engine.corpora.labelled import Item
from groundtree.engine.errors import InputError
from groundtree.engine.events import Event, Inspected, run_to_end
from groundtree.engine.labs.latent import moves
from groundtree.engine.labs.latent.beam_search import SearchResult
from groundtree.engine.labs.latent.model import EncoderModel
from groundtree.engine.labs.latent.network import EncoderClassifier
from groundtree.engine.labs.latent.node_predictions import gold_nodes, gold_tree, predict_nodes
from groundtree.engine.labs.latent.parses import PARSER, given_orders, with_parses
from groundtree.engine.labs.latent.results import MergeTree, TreePair
from groundtree.engine.labs.latent.views import MOST_TOKENS_FOR_CHOICES
from groundtree.engine.model import Query, implementation
from groundtree.engine.results import Result
from groundtree.engine.results.composite import SideBySide
from groundtree.engine.runs.folder import Run
from groundtree.engine.settings import build
from groundtree.engine.tasks.classification.scoring import Floats
from groundtree.engine.tasks.classification.settings import ClassifierOptions
from groundtree.engine.tasks.classification.typed_input import bracketed, plain_text, typed_text
from groundtree.engine.tasks.versus.views import names_of
from groundtree.engine.trees.binary import agreement

_MOST_IN_GALLERY = 6
_MOST_TOKENS_FOR_GALLERY = 100  # longer trees could not be read side by side


class EncodedInput:
    """A network encodes an item once. `side` is the sentence on show, and `forced` its moves."""

    def __init__(
        self, network: EncoderClassifier, item: Item, side: int, forced: tuple[int, ...] = ()
    ) -> None:
        self.network, self.item, self.side, self.forced = network, item, side, forced
        orders = given_orders([item], network.encoder.given_trees)
        encodings = [
            network.encode(
                [words], orders and [orders[at]], forced if at == side else (), traced=True
            )
            for at, words in enumerate(item.sentences)
        ]
        self.encoding, self.trace = encodings[side], encodings[side].trace
        self.vectors = torch.cat([encoding.vectors for encoding in encodings])  # [arity, size]
        self.probs = self.classify(self.encoding.vectors)[0, :]

    def classify(self, vectors: Tensor) -> Floats:
        """Return the probabilities [M, labels] with each of vectors [M, size] as the sentence's."""
        stacked = self.vectors.repeat(len(vectors), 1, 1)
        stacked[:, self.side] = vectors
        return self.network.classify(stacked).softmax(1).cpu().numpy()

    def tree(self, rank: int = 0) -> MergeTree:
        """Return the tree of this rank, with the classifier's prediction at every node."""
        words, inventory = self.item.sentences[self.side], self.network.inventory
        count = self.trace.tree_count if isinstance(self.trace, SearchResult) else 1
        if not 0 <= rank < count:
            raise InputError(f"there is no tree of rank {rank + 1}; the model has {count}")
        assert self.encoding.orders is not None and self.encoding.nodes is not None
        order, nodes = self.encoding.orders[0], self.encoding.nodes
        if rank:
            order, nodes = self.trace.orders(rank)[0], self.trace.node_vectors(rank)
        probs = self.classify(nodes[: 2 * len(words) - 1])
        predictions = predict_nodes(inventory, probs, order, gold_nodes(self.item, inventory.task))
        return MergeTree(words, order, predictions, tuple(i == 0 for i in inventory.encode(words)))


@lru_cache(maxsize=4 * _MOST_IN_GALLERY)  # two models' galleries overflow the cache of `load`
def _load_network(run: Run, snapshot: int | None, device: str, _: int) -> EncoderClassifier:
    spec = catalog.find(run.path)[0]
    model = implementation(spec)(build(spec.settings, run.record().settings), run, snapshot, device)
    assert isinstance(model, TreeModel)
    return model.network


class TreeModel(EncoderModel):
    """A classifier whose encoder builds a tree. A subclass adds the views of its decisions."""

    has_galleries = True  # whether the tree may differ between seeds and between snapshots

    def prepared(self, items: list[Item]) -> Generator[Event, None, list[Item]]:
        if self.network.encoder.given_trees == "parser":
            items = yield from with_parses(items, self.run)
        return items

    def decisions(self, encoded: EncodedInput, tree: MergeTree, rank: int) -> dict[str, Result]:
        """Return the results that show how the encoder chose its merges."""
        return {}

    def timeline(
        self, encoded: EncodedInput, tree: MergeTree, rank: int
    ) -> tuple[MergeTree, dict[str, Result]]:
        """Return the tree with the step of each merge, and the results that share those steps."""
        steps, names = tuple(range(1, len(tree.words))), moves.merge_names(tree.words)
        tree = replace(tree, made_at=steps, moves=names, forced=len(encoded.forced))
        results = self.decisions(encoded, tree, rank)
        if 1 < len(tree.words) <= MOST_TOKENS_FOR_CHOICES:
            results["next"] = moves.merge_choices(tree, results.get("pyramid"))
        return tree, results

    def _network_of(self, run: Run, snapshot: int | None = None) -> EncoderClassifier:
        return _load_network(run, snapshot, self.device, run.weights(snapshot).stat().st_mtime_ns)

    def _seeds(self) -> dict[str, EncoderClassifier]:
        """Return the networks of this run's group. A shipped model holds its other seeds."""
        this, task = self.run, self.network.inventory.task
        group = this.path.parent if this.path.name.startswith("seed-") else this.path
        runs = {Run(path.parent) for path in group.glob("seed-*/weights.safetensors")} - {this}
        records = {run: run.record() for run in (this, *sorted(runs, key=lambda run: run.path))}
        alike = [run for run in records if records[run].model == records[this].model]
        networks = {
            f"seed {records[r].seed}": self._network_of(r) for r in alike[:_MOST_IN_GALLERY]
        }
        return {
            name: network for name, network in networks.items() if network.inventory.task == task
        }

    def _snapshots(self) -> dict[str, EncoderClassifier]:
        steps = self.run.snapshots()
        indices = np.linspace(0, len(steps) - 1, min(len(steps), _MOST_IN_GALLERY)).round()
        shown = (steps[int(index)] for index in indices)
        return {f"step {step:,}": self._network_of(self.run, step) for step in shown}

    def _galleries(self, encoded: EncodedInput, tree: MergeTree) -> dict[str, Result]:
        def gallery(networks: Mapping[str, EncoderClassifier], against: str, advice: str) -> Result:
            inputs = {
                name: EncodedInput(n, encoded.item, encoded.side) for name, n in networks.items()
            }
            parts: dict[str, Result] = {}
            for name, other in (inputs or {"this run": encoded}).items():
                label, shown = other.network.inventory.labels[other.probs.argmax()], other.tree()
                f1 = agreement(tree.order, shown.order)
                parts[f"{name}: says {label}, F1 {100 * f1:.0f}"] = shown
            caption = f"Each one's answer, and its tree's F1 against {against}"
            return SideBySide(parts, caption if len(parts) > 1 else advice, wraps=True)

        one_seed = "Train with several seeds to see whether they agree"
        no_snapshots = "This run has kept no snapshots"
        return {
            "seeds": gallery(self._seeds(), "this run's", one_seed),
            "snapshots": gallery(self._snapshots(), "the model's on show", no_snapshots),
        }

    @torch.no_grad()
    def inspect(
        self, query: Query, options: ClassifierOptions, rival: Inspected | None
    ) -> Inspected:
        item, side = self.typed(query, options)
        (parsed,) = run_to_end(self.prepared([item]))
        task = self.network.inventory.task
        words, gold = item.sentences[side], item.orders[side] if item.orders else None
        is_shift_reduce = self.network.encoder.is_shift_reduce
        forced = moves.read_moves(query.moves, words, gold, is_shift_reduce)
        encoded = EncodedInput(self.network, parsed, side, forced)
        tree, decisions = self.timeline(encoded, encoded.tree(query.choice), query.choice)
        results: dict[str, Result] = {"tree": tree, **decisions}

        def above(other: MergeTree, names: tuple[str, str]) -> TreePair:
            finished = replace(other, made_at=(), moves=(), forced=0)
            return TreePair(
                tree, finished, names, moves.moves_for(other.order, words, is_shift_reduce)
            )

        if gold is not None:
            results["gold"] = above(gold_tree(item, side, task), ("model", "gold"))
        if rival and isinstance(other := rival.results["tree"], MergeTree):
            if other.words != words:
                raise InputError(f"{query.compare} divides this input into other tokens")
            results["versus"] = above(other, names_of(query))
        if self.has_galleries and len(words) <= _MOST_TOKENS_FOR_GALLERY:
            results |= self._galleries(encoded, tree)
        before = EncodedInput(self.network, parsed, side).probs if forced else None
        bars, summary = self.prediction(encoded.probs, item.label, query, rival, before)
        results["prediction"] = bars
        if parsed is not item:
            summary += f", on {PARSER}'s parse"
        text, with_gold = plain_text(item), typed_text(item, task)
        answer = bracketed(words, tree.order)
        return Inspected(
            results,
            summary,
            text,
            "" if with_gold == text else with_gold,
            answer,
            verdict=self.verdict(encoded.probs, item.label),
            joint=("versus", "prediction"),
        )
