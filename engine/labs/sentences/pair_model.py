"""Training and inspecting a network for natural language inference."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

import torch

from groundtree.engine.corpora.labelled import Words
from groundtree.engine.corpora.sampling import BucketSampler
from groundtree.engine.errors import InputError, some
from groundtree.engine.events import Inspected
from groundtree.engine.labs.sentences.lexicon import Floats, WordTable
from groundtree.engine.labs.sentences.pair_network import PairNetwork
from groundtree.engine.labs.sentences.settings import PairSettings
from groundtree.engine.model import Query, Trainer
from groundtree.engine.results import Curves, Result, Series
from groundtree.engine.results.bars import BarRow, Bars
from groundtree.engine.results.composite import Film
from groundtree.engine.results.frames import ChosenRows, MarkedCurves
from groundtree.engine.results.matrix import Matrix
from groundtree.engine.runs.folder import Run
from groundtree.engine.tasks.classification.data import INVENTORY, Inventory, TrainingData
from groundtree.engine.tasks.classification.neural import (
    BATCHES_IN_POOL,
    ClassifierTrainer,
    NeuralClassifier,
)
from groundtree.engine.tasks.classification.settings import TaskSettings
from groundtree.engine.tasks.classification.typed_input import plain_text, read_typed
from groundtree.engine.training import dependencies
from groundtree.engine.training.warm_start import copy_weights, earlier_run

MOST_TYPED = 200  # words in a sentence; every prefix of the hypothesis is read afresh
_NULL_WORD = "⟨none⟩"
_PAIR_MODELS = "match-lstm", "word-attention", "pair-encoder"


class PairTrainer(ClassifierTrainer[PairSettings, PairNetwork]):
    def __init__(
        self,
        model: type[PairModel],
        settings: PairSettings,
        data: Sequence[str],
        seed: int,
        device: str,
    ) -> None:
        task = TaskSettings("nli", settings.dev, settings.dev_size, labels=settings.labels)
        pairs, self.table = TrainingData.read(data, task), WordTable.for_training(settings.vectors)
        make_network = partial(PairNetwork, model.matcher_class, table=self.table)
        super().__init__(make_network, settings, pairs, seed, device)

    def build_sampler(self) -> BucketSampler:
        """Attention loops over the hypothesis, so its padding costs more than the premise's."""
        costs = [len(item.sentences[0]) + 3 * len(item.sentences[1]) for item in self.data.items]
        return BucketSampler([costs], "", self.settings.batch_size, self.seed, BATCHES_IN_POOL)

    def build_network(self) -> PairNetwork:
        settings, resumed = self.settings, dependencies.resumed_run()
        new = Inventory("nli", self.data.labels, self.data.words(settings.vocabulary)[1:])
        inventory = resumed.read(INVENTORY, Inventory) if resumed else new
        network = self.make_network(settings, inventory)
        if settings.start_from and not resumed:
            run = earlier_run(settings.start_from, *_PAIR_MODELS)
            old = run.read(INVENTORY, Inventory)
            # The embedding's offsets have two marks before the words, and a row of zeros after.
            rows = (0, 1, *old.words, 2), (0, 1, *new.words, 2)
            copy_weights(run, network, {"words.own": rows, "output": (old.labels, new.labels)})
        return network

    def prepare(self, run: Run) -> None:
        super().prepare(run)
        self.table.save_in(run, self.settings.vectors)


def _word_by_word(
    labels: tuple[str, ...], hypothesis: Words, probs: Floats, alignment: Matrix | None
) -> dict[str, Result]:
    """Return films whose step t has read t + 1 words, given probabilities [words, labels]."""
    rounded, steps = probs.astype(float).round(3).tolist(), range(len(hypothesis))
    rows = tuple(map(BarRow, hypothesis, map(tuple, rounded), strict=True))
    bars = tuple(Bars("hypothesis", labels, rows[: step + 1]) for step in steps)
    x = tuple(map(float, steps))
    series = (Series(label, x, tuple(probs[:, n].tolist()), n) for n, label in enumerate(labels))
    curves = Curves("last word read", "probability", tuple(series), None, "", hypothesis)

    def narrate(step: int) -> str:
        text, best = f"“{hypothesis[step]}”", int(probs[step].argmax())
        if alignment:
            text += f" attends to “{alignment.columns[alignment.values[step].argmax()]}”"
        return f"{text}; so far {labels[best]} {probs[step, best]:.2f}"

    results: dict[str, Result] = {
        "labels": Film(bars, narration=tuple(map(narrate, steps)), is_cumulative=True),
        "curves": Film(MarkedCurves(curves, steps[-1]), is_cumulative=True),
    }
    if alignment:
        results["alignment"] = Film(ChosenRows(alignment), is_cumulative=True)
    return results


class PairModel(NeuralClassifier[PairSettings, PairNetwork]):
    """A subclass names its matcher, which is built from its settings."""

    matcher_class: ClassVar[type[Any]]

    @classmethod
    def trainer(cls, settings: Any, data: Sequence[str], seed: int, device: str) -> Trainer:
        return PairTrainer(cls, settings, data, seed, device)

    def build_network(self) -> PairNetwork:
        inventory = self.run.read(INVENTORY, Inventory)
        table = WordTable.of_run(self.run, self.settings.vectors)
        return PairNetwork(self.matcher_class, self.settings, inventory, table)

    @torch.no_grad()
    def inspect(self, query: Query, options: Any, rival: Inspected | None) -> Inspected:
        item, labels = read_typed(query.text, "nli"), self.network.inventory.labels
        premise, hypothesis = item.sentences
        if (longest := max(len(premise), len(hypothesis))) > MOST_TYPED:
            raise InputError(f"a sentence has {longest:,} tokens; the limit here is {MOST_TYPED}")
        probs = self.prefix_probs(item, 1, range(1, len(hypothesis) + 1))
        matched, alignment = self.network([item])[1], None
        if matched.attention is not None:
            attention = matched.attention[0].cpu().numpy()
            columns = (*premise, _NULL_WORD)[: attention.shape[1]]
            titles = "hypothesis", "premise", "attention"
            alignment = Matrix(hypothesis, columns, attention, *titles, limit=1)
        bars, summary = self.prediction(probs[-1], "", query, rival)
        results = {"prediction": bars, **_word_by_word(labels, hypothesis, probs, alignment)}
        if matched.gates is not None:
            names, titles = ("input", "forget", "output"), ("gate", "hypothesis", "mean opening")
            gates = matched.gates[0].T.cpu().numpy()
            results["gates"] = Matrix(names, hypothesis, gates, *titles, limit=1)
        if unknown := self.network.lexicon.unknown_words(premise + hypothesis):
            summary += f". Unknown: {some(unknown)}"
        verdict = self.verdict(probs[-1], "")
        return Inspected(results, summary, plain_text(item), verdict=verdict, joint=("prediction",))
