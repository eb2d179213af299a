"""The association models extend this class, which compares a space with human norms."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from groundtree.engine.corpora.datasets import data_folder, stamp
from groundtree.engine.corpora.read_log import cached_reader
from groundtree.engine.errors import InputError, counted, helped_by, quote, some
from groundtree.engine.events import Event, Inspected, Listed, Note, Progress, Report
from groundtree.engine.labs.words.association.comparison import NormsComparison, model_norms
from groundtree.engine.labs.words.association.space import AssociationSpace
from groundtree.engine.labs.words.association.trainer import VOCABULARY_FILE, AssociationTrainer
from groundtree.engine.labs.words.association.views import AssociationViews, with_rival
from groundtree.engine.labs.words.data.association_norms import (
    Norms,
    read_cues,
    read_norms,
    strongest,
)
from groundtree.engine.labs.words.settings import GENERATED, NELSON, AssociationOptions
from groundtree.engine.model import Model, Query
from groundtree.engine.normalization import fold_case
from groundtree.engine.results import Column, Result, Row, Table, show_number
from groundtree.engine.runs.arrays import load_arrays
from groundtree.engine.runs.folder import Run
from groundtree.engine.tasks.streaming import stream_csv
from groundtree.engine.tasks.word_list import word_list

_WORDS_OFFERED = 45
_PREDICTED = tuple(map(Column, ("cue", "associate", "probability", "next associates")))
_LISTED = (
    *(Column("cue"), Column("first associate"), Column("strength", "number")),
    *(Column("its rank", "number"), Column("1 / rank", "number"), Column("the model's associates")),
)
_METRIC_TITLES = {
    "spearman": "Spearman correlation",
    "median_rank_first": "median rank, first associate",
    "median_rank_second": "median rank, second",
    "median_rank_third": "median rank, third",
    "asymmetry": "correlation of asymmetries",
    "median_ratio": "median ratio of the two directions",
    "weak_third_links": "strong chains with a weak third link",
}


@cached_reader(2)
def _cached_norms(name: str, _stamp: object) -> Norms:
    return read_norms(name)


@cached_reader(4)
def _cached_views(
    space: AssociationSpace, name: str, norms: str, stamps: object
) -> AssociationViews:
    if not norms:
        return AssociationViews(NormsComparison(space, model_norms(space)), name, "")
    comparison = NormsComparison(space, _cached_norms(norms, stamps))
    return AssociationViews(comparison, name, "generated" if norms == GENERATED else "people")


def _some_words(space: AssociationSpace, text: str) -> Result:
    """List the commonest words that begin as the text does, or else the commonest of all."""
    start = fold_case(text).strip()[:1]
    if alike := [word for word in space.words if start and word.startswith(start)]:
        return word_list(alike[:_WORDS_OFFERED], f"The commonest words in “{start}” that it knows")
    return word_list(space.words[:_WORDS_OFFERED], "The commonest words that it knows")


class AssociationModel(Model):
    trainer: type[AssociationTrainer[Any]]

    def __init__(self, settings: object, run: Run, snapshot: int | None, device: str) -> None:
        self.name, path = run.record().model, run.weights(snapshot)
        try:
            self.space = self.trainer.space(run.read(VOCABULARY_FILE, list[str]), load_arrays(path))
        except KeyError, ValueError:
            raise InputError(f"{path} does not fit the model that run.json describes") from None

    def named_space(self, options: Any) -> tuple[AssociationSpace, str]:
        """Return the space to use under these options, and its name in the views."""
        return self.space, self.name

    def _views(self, options: AssociationOptions, norms: str) -> AssociationViews:
        stamps = () if norms in ("", GENERATED) else stamp(norms)
        return _cached_views(*self.named_space(options), norms, stamps)

    def _views_and_notes(self, options: AssociationOptions) -> tuple[AssociationViews, list[str]]:
        """The Nelson norms cannot be shipped, so their absence is no error."""
        if options.norms == NELSON and not (data_folder() / NELSON).exists():
            return self._views(options, ""), ["to see people beside it, set norms in Options"]
        return self._views(options, options.norms), []

    def inspect(
        self, query: Query, options: AssociationOptions, rival: Inspected | None
    ) -> Inspected:
        text, prefix = query.text, ""
        if match := re.fullmatch(r"\s*norms:\s*([^;]*?)\s*;(.*)", text, re.S):
            text, prefix = match[2], f"norms: {match[1]}; "
            options = replace(options, norms=match[1])
        views, notes = self._views_and_notes(options)
        comparison = views.comparison
        with helped_by(lambda: {"associates": _some_words(comparison.space, text)}):
            results = replace(views, prefix=prefix).results(text, options.associates)
        parts = [f"{views.model_name} knows {counted(len(comparison.space.words), 'word')}"]
        if views.norms_name:
            total = counted(sum(map(len, comparison.norms.values())), "pair")
            parts.append(f"{len(comparison.pairs):,} of the {total} in {Path(options.norms).name}")
        results = with_rival(results, rival) if rival else results
        return Inspected(
            results,
            " · ".join(parts + notes),
            query.text,
            answer=views.model_name,
            verdict=views.verdict(text),
            joint=(*results,),
        )

    def predict(self, data: str, options: AssociationOptions) -> Iterator[Event]:
        views, notes = self._views_and_notes(options)
        if not (cues := read_cues(data)):
            raise InputError(f"{data}: there are no words in it")
        if unknown := [quote(cue) for cue in cues if cue not in views.comparison.space.ids]:
            notes.append(f"unknown words get empty cells: {some(unknown)}")
        yield from map(Note, notes)

        def row(cue: str) -> Row:
            best = views.ranked(cue, options.associates)
            probability = views.probability(cue, best[0]) if best else None
            return cue, "".join(best[:1]), probability, " ".join(best[1:])

        yield from stream_csv(_PREDICTED, map(row, cues), len(cues))

    def evaluate(self, data: str, options: AssociationOptions, seed: int) -> Iterator[Event]:
        yield Progress(0, 0, "reading the data")
        views = self._views(options, data)
        if not (comparison := views.comparison).pairs:
            raise InputError(f"{views.model_name} knows both words of no pair in {data}")

        def row(cue: str) -> Row:
            first = strongest(comparison.norms[cue], 1)[0]
            pair = comparison.index.get((cue, first))
            rank = None if pair is None else float(comparison.ranks[pair])
            associates = ", ".join(views.ranked(cue, 5))
            return cue, first, comparison.norms[cue][first], rank, rank and 1 / rank, associates

        prefix = "" if data == options.norms else f"norms: {data}; "
        inputs = [prefix + cue for cue in comparison.cues]
        yield Listed(_LISTED, list(map(row, comparison.cues)), inputs, worst_first=4)
        metrics = comparison.metrics()
        columns = Column("measure"), Column("model", "number"), Column(views.norms_name, "number")
        totals = tuple(
            (title, metrics[m], metrics.get(f"{m}_people")) for m, title in _METRIC_TITLES.items()
        )
        rho = show_number(value) if isinstance(value := metrics["spearman"], float) else "undefined"
        pairs = counted(len(comparison.pairs), "pair")
        headline = f"Spearman {rho} over {pairs}, {metrics['coverage']:.0%} of all"
        if data == GENERATED:
            headline += "; these norms are generated, not people's"
        yield Report(metrics, headline, {"Totals": Table(columns, totals)})
