"""`predict` and `evaluate` for a table of reading times."""

from collections.abc import Generator, Iterator, Sequence
from itertools import batched

import numpy as np

from groundtree.engine.corpora.reading_times import ReadingTimes, read_reading_times
from groundtree.engine.events import Event, Note, Output, Progress
from groundtree.engine.results import Cell, Column, Row
from groundtree.engine.surprisal.design import comma_separated
from groundtree.engine.surprisal.language import Floats, Measures, is_masked, reads_running_text
from groundtree.engine.surprisal.measures import (
    OF_WORDS,
    cells_of,
    chosen_measures,
    measuring_texts,
    word_features,
)
from groundtree.engine.surprisal.options import SurprisalOptions
from groundtree.engine.surprisal.reading.excerpt import Excerpt
from groundtree.engine.surprisal.reading.regression import Indices, means_by
from groundtree.engine.surprisal.reading.report import report
from groundtree.engine.surprisal.reading.study import Passage, fitting, kept_times, passages_in
from groundtree.engine.surprisal.report import NamedModel, vocabulary_warning
from groundtree.engine.tasks.streaming import stream_listing

_ROWS_IN_OUTPUT = 5000
_WORDS_INSPECTED = 150  # of a text without punctuation


def _read(name: str, options: SurprisalOptions) -> ReadingTimes:
    return read_reading_times(name, *map(comma_separated, (options.item, options.condition)))


def _measuring(
    entry: NamedModel, data: ReadingTimes, options: SurprisalOptions, names: Sequence[str] = ()
) -> Generator[Event, None, Measures]:
    """Return the measures of each of the table's words. Those of a cell of several are summed."""
    if is_masked(entry.model):
        yield Note(f"{entry.name} gives pseudo-log-likelihoods, from both sides within a sentence")
    elif not reads_running_text(entry.model) and len(passages_in(data)) > len(data.texts):
        yield Note(f"{entry.name} reads each sentence afresh, as it was trained to")
    texts = [" ".join(text.words).split(" ") for text in data.texts]
    found = yield from measuring_texts(entry.model, texts, options, names)
    starts: Indices = np.cumsum([0, *(word.count(" ") + 1 for word in data.words[:-1])])

    def by_cell(name: str) -> Floats:
        values: Floats = np.concatenate([own[name] for own in found])
        if name == "entropy":
            return values[starts]
        return (np.maximum if name == "unknown" else np.add).reduceat(values, starts)

    return {name: by_cell(name) for name in found[0]}


def predicting(
    models: Sequence[NamedModel], name: str, options: SurprisalOptions
) -> Iterator[Event]:
    measured = chosen_measures(options.measures, [entry.model for entry in models])
    data = _read(name, options)
    yield from map(Note, filter(None, [vocabulary_warning(models)]))
    found = list[tuple[str, str, Floats]]()  # whose measure, which, and its values
    for entry in models:
        measures = yield from _measuring(entry, data, options, measured)
        found += [(entry.name, *each) for each in measures.items()]
    if set(measured) & set(OF_WORDS):
        found += [("word", n, v) for n, v in word_features(data.words).items() if n in measured]
    headings = data.headings
    for owner, measure, _ in found:
        usual = heading = measure if owner in (models[0].name, "word") else f"{owner}_{measure}"
        while heading.casefold() in map(str.casefold, headings):
            heading = f"{owner}_{heading}"
        if heading != usual:
            yield Note(f"the table has a column {usual}, so the new one is {heading}")
        headings.append(heading)
    added: list[Row] = [*zip(*(cells_of(n, values) for _, n, values in found), strict=True)]
    added.append((None,) * len(found))  # for the index -1
    rows = ((*own, *added[at]) for own, at in zip(data.rows(), data.indices.tolist(), strict=True))
    for number, chunk in enumerate(batched(rows, _ROWS_IN_OUTPUT, strict=False)):
        yield Output.csv(tuple(map(Column, headings)), chunk, heading=not number)
        yield Progress(number * _ROWS_IN_OUTPUT + len(chunk), len(data.places))


def _listing(data: ReadingTimes, numbers: dict[str, Floats]) -> Iterator[Event]:
    """List the sentences, each with the mean of these numbers over its words."""

    def mean(values: Floats) -> Cell:
        known = values[~np.isnan(values)]
        return round(float(known.mean()), 4) if len(known) else None

    def row(passage: Passage) -> Row:
        own = slice(passage.span.start, passage.span.stop)
        means = (mean(values[own]) for values in numbers.values())
        return *means, passage.text.name, " ".join(data.words[own])

    def typed(passage: Passage) -> str:
        return " ".join(data.words[at] for at in passage.span[:_WORDS_INSPECTED]) + "\n"

    passages = passages_in(data)
    columns = *(Column(name, "number") for name in numbers), Column("item"), Column("sentence")
    yield from stream_listing(columns, passages, len(passages), row, typed, worst_first=False)


def evaluating(
    models: Sequence[NamedModel], name: str, options: SurprisalOptions, seed: int
) -> Iterator[Event]:
    data = _read(name, options)
    excerpt = Excerpt.of(data, options.excerpt)
    times = yield from kept_times(data, options)
    surprisals = dict[str, Floats]()
    for entry in models:
        surprisals[entry.name] = (yield from _measuring(entry, data, options))["surprisal"]
    study = yield from fitting(data, times, surprisals, options, seed)
    is_timed, count = ~np.isnan(times), len(data.words)
    numbers = {
        "gain": means_by(study.observations.words, study.fits[models[0].name].gains, count),
        "ms a word": means_by(data.indices[is_timed], times[is_timed], count),
    }
    yield from _listing(data, numbers | {f"{n} bits a word": v for n, v in surprisals.items()})
    styles = {entry.name: entry.style for entry in models}
    yield report(study, styles, excerpt.along(data, times, surprisals, styles))
