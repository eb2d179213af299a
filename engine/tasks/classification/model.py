"""Inspecting, predicting and evaluating with any classifier."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from groundtree.engine.corpora import listops
from groundtree.engine.corpora.labelled import (
    Item,
    check_length,
    read_labelled,
    stated_labels,
    without,
)
from groundtree.engine.errors import InputError, counted
from groundtree.engine.events import (
    Event,
    Inspected,
    Listed,
    Output,
    Progress,
    Scored,
    Verdict,
    run_to_end,
)
from groundtree.engine.model import Model, Phrases, Query
from groundtree.engine.results import Column, Row
from groundtree.engine.results.bars import BarRow, Bars
from groundtree.engine.results.matrix import Matrix
from groundtree.engine.runs.folder import Run
from groundtree.engine.tasks.classification.data import (
    for_task,
    generated,
    inputs_of,
    unseen_part,
    with_labels,
)
from groundtree.engine.tasks.classification.labels import check_labels
from groundtree.engine.tasks.classification.scoring import Floats, Predictor, Scores, length_of
from groundtree.engine.tasks.classification.settings import ClassifierOptions, ListingOptions
from groundtree.engine.tasks.classification.typed_input import (
    bracketed,
    plain_text,
    read_typed,
    typed_text,
)
from groundtree.engine.tasks.streaming import stream_listing
from groundtree.engine.tasks.versus.views import names_of
from groundtree.engine.trees.binary import spans_of

_GENERATED_COUNT, _GENERATED_LONGEST = 1000, 1000
_SEED_OFFSET = 2**41
_ITEMS_IN_CHUNK = 5000  # sorted by length within a chunk, and written chunk by chunk
_MOST_PREFIXES, _MOST_LABELS_SHOWN, _MOST_BARS = 60, 12, 30
_LISTED = (
    *(Column("p of label", "number"), Column("predicted"), Column("label")),
    *(Column("tokens", "count"), Column("tree F1", "rate"), Column("input"), Column("place")),
)
_PREDICTED = (
    *(Column("place"), Column("input"), Column("label"), Column("prediction")),
    *(Column("probability", "number"), Column("tree")),
)


class ClassifierModel(Model):
    """A subclass supplies the `predictor`, which gives the probabilities of the labels."""

    predictor: Predictor
    run: Run

    def prepared(self, items: list[Item]) -> Generator[Event, None, list[Item]]:
        """Return the items with whatever else the model needs, such as parses."""
        yield from ()
        return items

    def typed(self, query: Query, options: ClassifierOptions) -> tuple[Item, int]:
        """Return the typed input, and the index of the sentence to show."""
        item = read_typed(query.gold or query.text, self.predictor.inventory.task)
        for words in item.sentences:
            check_length(words, item.place)
        return item, len(item.sentences) - 1 if options.side == "hypothesis" else 0

    def prefix_probs(self, item: Item, side: int, ends: Iterable[int]) -> Floats:
        """Return the probabilities [ends, labels] with one sentence cut short at each end."""
        before, after = item.sentences[:side], item.sentences[side + 1 :]
        prefixes = [Item((*before, item.sentences[side][:end], *after), "") for end in ends]
        probs = np.zeros((len(prefixes), len(self.predictor.inventory.labels)), np.float32)
        for batch in self.predictor.predictions(prefixes):
            probs[batch.rows] = batch.probabilities
        return probs

    def prediction(
        self,
        probs: Floats,
        gold: str,
        query: Query,
        rival: Inspected | None,
        before: Floats | None = None,
    ) -> tuple[Bars, str]:
        """Return probabilities [labels] as bars and in words. `before` omits the user's moves."""
        labels = self.predictor.inventory.labels
        rows = tuple(
            BarRow(labels[at], (float(probs[at]),), None if before is None else float(before[at]))
            for at in sorted(np.argsort(-probs)[:_MOST_BARS].tolist())
        )
        bars = Bars(
            "label", ("probability",), rows, caption=f"The answer is {gold}" if gold else ""
        )
        if rival and isinstance(other := rival.results["prediction"], Bars):
            theirs = {row.label: row.values[0] for row in other.rows}
            rows = tuple(replace(row, values=(*row.values, theirs.get(row.label))) for row in rows)
            bars = replace(bars, series=names_of(query), rows=rows)
        label = labels[probs.argmax()]
        summary = f"Predicts {label} (p = {probs.max():.3f})"
        if gold:
            summary += ", rightly" if label == gold else f", but the answer is {gold}"
        if before is not None:
            summary += f"; {labels[before.argmax()]} (p = {before.max():.3f}) without your moves"
        return bars, summary

    def verdict(self, probs: Floats, gold: str) -> Verdict:
        label = self.predictor.inventory.labels[probs.argmax()]
        return Verdict.of(label, label == gold if gold else None, gold, float(probs.max()))

    def inspect(
        self, query: Query, options: ClassifierOptions, rival: Inspected | None
    ) -> Inspected:
        if query.moves or query.choice:
            raise InputError("this model builds no tree, so it has no moves and no alternatives")
        item, side = self.typed(query, options)
        words, labels = item.sentences[side], self.predictor.inventory.labels
        ends = np.unique(np.linspace(1, len(words), _MOST_PREFIXES).round().astype(int)).tolist()
        probs = self.prefix_probs(item, side, ends)
        shown = sorted(np.argsort(-probs.max(0))[:_MOST_LABELS_SHOWN].tolist())
        rows = tuple(labels[at] for at in shown)
        columns = tuple(f"{end}: {words[end - 1]}" for end in ends)
        axes = "label", "last token", "probability"
        matrix = Matrix(rows, columns, probs.T[shown], *axes, limit=1)
        bars, summary = self.prediction(probs[-1], item.label, query, rival)
        return Inspected(
            {"prefixes": matrix, "prediction": bars},
            summary,
            plain_text(item),
            verdict=self.verdict(probs[-1], item.label),
            joint=("prediction",),
        )

    def _labels_as_in_training(self, data: str, needs_labels: bool) -> str:
        """Return the run's own setting `labels`, if it explains every label of the data."""
        if not (setting := str(self.run.record().settings.get("labels", ""))):
            return ""
        given = {item.label for item in read_labelled(data, needs_labels=needs_labels).items}
        explained = {"", *self.predictor.inventory.labels, *stated_labels(setting)}
        return setting if given <= explained else ""

    def _read(
        self, data: str, options: ListingOptions, seed: int, *, needs_labels: bool
    ) -> Generator[Event, None, list[Item]]:
        task = self.predictor.inventory.task
        yield Progress(0, 0, "reading the data")
        if data != listops.GENERATED:
            data = unseen_part(data, self.run)
            stated = options.labels or self._labels_as_in_training(data, needs_labels)
            labelled = read_labelled(data, needs_labels=needs_labels, labels=stated)
            items = for_task(task, labelled, keeps_all=not needs_labels)
            items = with_labels(items, self.predictor.inventory.labels, keeps_all=not needs_labels)
        elif task == "listops":
            # A linear model was trained on the expressions of its own seed.
            seed += _SEED_OFFSET if seed == self.run.record().seed else 0
            items = generated(seed, _GENERATED_COUNT, _GENERATED_LONGEST)
        else:
            raise InputError(f"this model's task is {task}; give it a file of {inputs_of(task)}")
        most, limit = options.max_length, counted(options.max_length, "token")
        kept = without(items, lambda item: 0 < most < length_of(item), f"with more than {limit}")
        if not kept:
            raise InputError(f"{data}: nothing is within max_length ({limit})")
        return kept

    def phrases(self, data: str, options: ListingOptions) -> list[Phrases]:
        items = run_to_end(self._read(data, options, 0, needs_labels=False))
        return [
            spans_of(order, len(order) + 1)
            for batch in self.predictor.predictions(run_to_end(self.prepared(items)))
            for orders in batch.orders or ()
            for order in orders
        ]

    def predict(self, data: str, options: ListingOptions) -> Iterator[Event]:
        items = yield from self._read(data, options, 0, needs_labels=False)
        items, labels = (yield from self.prepared(items)), self.predictor.inventory.labels
        for start in range(0, len(items), _ITEMS_IN_CHUNK):
            chunk, rows = items[start : start + _ITEMS_IN_CHUNK], dict[int, Row]()
            for batch in self.predictor.predictions(chunk):
                for at, row in enumerate(batch.rows):
                    item, probs = chunk[row], batch.probabilities[at]
                    orders = batch.orders[at] if batch.orders else ()
                    trees = map(bracketed, item.sentences, orders, strict=False)
                    answer = labels[probs.argmax()], round(float(probs.max()), 6)
                    rows[row] = item.place, plain_text(item), item.label, *answer, " | ".join(trees)
                yield Progress(start + len(rows), len(items))
            yield Output.csv(_PREDICTED, tuple(rows[at] for at in sorted(rows)), heading=not start)

    def evaluate(self, data: str, options: ListingOptions, seed: int) -> Iterator[Event]:
        inventory = self.predictor.inventory
        items = yield from self._read(data, options, seed, needs_labels=True)
        check_labels(items, inventory.labels)
        scores = Scores(inventory, items)

        def input_of(at: int) -> str:
            return typed_text(items[at], inventory.task)

        def row(at: int) -> Row:
            item, result = items[at], scores.by_row.get(at)
            answer = (result.gold_probability, result.label) if result else (None, None)
            f1, text = result.f1 if result else None, plain_text(item)
            return *answer, item.label, length_of(item), f1, text, Path(item.place).name

        # The rows are listed first and scored later, since batches of one length are out of order.
        listing = stream_listing(_LISTED, range(len(items)), len(items), row, input_of)
        yield from (event for event in listing if isinstance(event, Listed))
        for batch in self.predictor.predictions((yield from self.prepared(items))):
            scores.add(batch)
            yield Scored({at: (at + 1, *row(at)) for at in batch.rows})
            yield Progress(len(scores.by_row), len(items))
        yield scores.report()
