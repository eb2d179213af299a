"""Inspecting and evaluating a model that rates the acceptability of sentences."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from groundtree.engine.corpora.judgements import Judgements, read_judgements
from groundtree.engine.corpora.stimuli import Stimulus
from groundtree.engine.corpora.vocabulary import Vocabulary
from groundtree.engine.errors import InputError, counted
from groundtree.engine.events import Event, Inspected, Metrics, Note, Report, Verdict
from groundtree.engine.labs.syntax.data import Words, describe_unlabelled
from groundtree.engine.labs.syntax.inspection import describe_unknown
from groundtree.engine.labs.syntax.models.slor import (
    MASK,
    SCORE_NAMES,
    UNIGRAM_MODEL,
    unsupervised_scores,
)
from groundtree.engine.labs.syntax.results import Rating, Ratings
from groundtree.engine.labs.syntax.settings import AcceptabilityOptions
from groundtree.engine.labs.syntax.typed_input import as_typed, starred, typed_sentences
from groundtree.engine.model import Model, Query
from groundtree.engine.results import Column, Row, Table
from groundtree.engine.results.bars import Histogram, Histograms
from groundtree.engine.runs.folder import Run
from groundtree.engine.surprisal.design import levels
from groundtree.engine.surprisal.language import Floats, label_of, name_of_run, unknown_words
from groundtree.engine.tasks.streaming import stream_csv, stream_listing
from groundtree.engine.training.dependencies import resolve

Bools = NDArray[np.bool_]

_MAX_TYPED = 100  # words; each is masked in turn, so the work grows with the square
_SENTENCES_IN_CHUNK = 256
_PREDICTED = "sentence", "rating", "predicted", "unknown"
_LISTED = (
    *(Column("right by", "number"), Column("rating", "number"), Column("label", "count")),
    *map(Column, ("source", "sentence", "unknown", "place")),
)


def matthews(labels: Bools, predictions: Bools) -> float:
    """Return the Matthews correlation coefficient, or 0 if either argument never varies."""
    varies = labels.std() and predictions.std()
    return float(np.corrcoef(labels, predictions)[0, 1]) if varies else 0.0


def by_source(labels: Bools, predictions: Bools, sources: Sequence[str]) -> list[Row]:
    """Return name, count, accuracy and Matthews correlation: overall, then by size of source."""
    masks = {name: np.array(sources) == name for name in levels(sources) if name}
    ordered = {"all": np.ones_like(labels)} | dict(sorted(masks.items(), key=lambda x: -x[1].sum()))
    rows = list[Row]()
    for name, mask in ordered.items():
        mcc = matthews(labels[mask], predictions[mask]) if labels[mask].std() else None
        rows.append((name, int(mask.sum()), float((labels == predictions)[mask].mean()), mcc))
    return rows


class _RatedStimulus(NamedTuple):
    stimulus: Stimulus
    label: bool | None
    source: str
    rating: float
    unknown: str  # its unknown words

    def row(self) -> Row:
        stimulus, label, source, rating, unknown = self
        texts = source, stimulus.sentence.text, unknown, stimulus.place.rpartition("/")[2]
        if label is None:
            return None, rating, None, *texts
        return (rating - 0.5) * (2 * label - 1), rating, int(label), *texts


def _report(rated: Sequence[_RatedStimulus]) -> Report:
    labels, ratings = np.array([x.label for x in rated]), np.array([x.rating for x in rated])
    rows = by_source(labels, ratings > 0.5, [x.source for x in rated])
    unknown = sum(bool(x.unknown) for x in rated)
    mcc, accuracy = matthews(labels, ratings > 0.5), float((labels == (ratings > 0.5)).mean())
    metrics: Metrics = {"n": len(rated), "mcc": mcc, "accuracy": accuracy}
    metrics["majority_accuracy"] = float(max(labels.mean(), 1 - labels.mean()))
    metrics["with_unknown_words"] = unknown
    for name, _, source_accuracy, source_mcc in rows[1:]:
        metrics |= {f"accuracy_{name}": source_accuracy, f"mcc_{name}": source_mcc}
    columns = Column("source"), Column("n", "count"), Column("accuracy", "rate")
    histograms = tuple(
        Histogram(name, "", tuple(np.histogram(ratings[mask], 20, (0, 1))[0].tolist()))
        for name, mask in (("acceptable", labels), ("unacceptable", ~labels))
    )
    return Report(
        metrics,
        f"Matthews correlation {mcc:.3f}, accuracy {accuracy:.1%} on "
        f"{counted(len(rated), 'sentence')}; "
        f"{unknown:,} {'has' if unknown == 1 else 'have'} unknown words",
        {
            "By source": Table((*columns, Column("Matthews", "number")), tuple(rows), bars=2),
            "Ratings": Histograms("rating", (0, 1), histograms),
        },
    )


def _verdict(ratings: list[float], stars: list[bool]) -> Verdict:
    """Return each sentence's label. The least certain of them says how sure the model is."""
    labels = ["acceptable" if rating > 0.5 else "unacceptable" for rating in ratings]
    text = ", ".join(f"{n}: {label}" for n, label in enumerate(labels, 1))
    certainty = min(max(rating, 1 - rating) for rating in ratings)
    # Once one sentence has a star, those without count as acceptable.
    is_right = [rating <= 0.5 for rating in ratings] == stars if any(stars) else None
    return Verdict.of(text if len(labels) > 1 else labels[0], is_right, probability=certainty)


class RatingModel(Model):
    """A subclass sets `run` and `vocabulary`, and implements `ratings`."""

    run: Run
    vocabulary: Vocabulary | None = None  # None if it can spell any word

    @abstractmethod
    def ratings(self, sentences: Sequence[Words]) -> Floats:
        """Return a number from 0 to 1 for each sentence. Above a half is acceptable."""

    def _unknown_classes(self, words: Words) -> tuple[str, ...]:
        return self.vocabulary.stand_ins(words) if self.vocabulary else ("",) * len(words)

    def _rate_with_effects(self, words: Words) -> Rating:
        if len(words) > _MAX_TYPED:
            raise InputError(
                f"this sentence has {len(words)} words; the limit here is {_MAX_TYPED}"
            )
        masked = [(*words[:at], MASK, *words[at + 1 :]) for at in range(len(words))]
        rating, *others = self.ratings([words, *masked]).tolist()
        return Rating(
            words, self._unknown_classes(words), rating, tuple(rating - x for x in others)
        )

    def inspect(
        self, query: Query, options: AcceptabilityOptions, rival: Inspected | None
    ) -> Inspected:
        sentences = typed_sentences(query.text)
        rated = tuple(self._rate_with_effects(sentence.tokens) for sentence in sentences)
        rows: list[Row] = [(label_of(name_of_run(self.run)), *(x.rating for x in rated))]
        if rival and isinstance(other := rival.results["rating"], Ratings):
            rows += [
                (f"{label_of(query.compare)} (compared)", *(x.rating for x in other.sentences))
            ]
        model, unigrams = (
            resolve(options.language_model, self.run),
            resolve(UNIGRAM_MODEL, self.run),
        )
        scores = unsupervised_scores(model, sentences, unigrams).T.tolist()
        rows += [(name, *values) for name, values in zip(SCORE_NAMES, scores, strict=True)]
        columns = Column("sentence"), *(Column(str(n + 1), "number") for n in range(len(sentences)))
        caption = f"The rating, and scores from {label_of(options.language_model)} alone, in nats"
        unknown = [word for x in rated for word in unknown_words(x.tokens, x.stand_ins)]
        return Inspected(
            {"rating": Ratings(rated), "scores": Table(columns, tuple(rows), caption)},
            f"rated {', '.join(f'{x.rating:.2f}' for x in rated)} · {describe_unknown(unknown)}",
            as_typed(query.text),
            verdict=_verdict([x.rating for x in rated], starred(query.text)),
            joint=("scores",),
        )

    def _rate_all(self, data: Judgements) -> Iterator[_RatedStimulus]:
        rows = zip(data.stimuli.rows, data.labels, data.sources, strict=True)
        for chunk in batched(rows, _SENTENCES_IN_CHUNK, strict=False):
            sentences = [stimulus.sentence.tokens for stimulus, _, _ in chunk]
            for row, words, rating in zip(chunk, sentences, self.ratings(sentences), strict=True):
                unknown = unknown_words(words, self._unknown_classes(words))
                yield _RatedStimulus(*row, float(rating), " ".join(unknown))

    def predict(self, data: str, options: AcceptabilityOptions) -> Iterator[Event]:
        judgements = read_judgements(data)
        yield from map(Note, judgements.stimuli.notes)
        given = [name for name in judgements.stimuli.columns if name != "sentence"]
        names = *(f"input_{name}" if name in _PREDICTED else name for name in given), *_PREDICTED
        rows: Iterator[Row] = (
            (
                *(stimulus.cells.get(name, "") for name in given),
                *(stimulus.sentence.text, round(rating, 4), int(rating > 0.5), unknown),
            )
            for stimulus, _, _, rating, unknown in self._rate_all(judgements)
        )
        yield from stream_csv(tuple(map(Column, names)), rows, len(judgements.labels))

    def evaluate(self, data: str, options: AcceptabilityOptions, seed: int) -> Iterator[Event]:
        judgements = read_judgements(data, seed)
        yield from map(Note, judgements.stimuli.notes)
        rated = yield from stream_listing(
            _LISTED,
            self._rate_all(judgements),
            len(judgements.labels),
            _RatedStimulus.row,
            lambda x: f"{x.stimulus.sentence.text}\n",
        )
        if not (labelled := [x for x in rated if x.label is not None]):
            raise InputError(
                f"{data} has no judgements to score: give it a label column of 1 and 0"
            )
        if count := len(rated) - len(labelled):
            yield Note(describe_unlabelled(count))
        yield _report(labelled)
