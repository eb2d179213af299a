"""Write the measures of stimuli, with a row for each word and model."""

from collections.abc import Iterator, Sequence
from itertools import repeat

from groundtree.engine.corpora.stimuli import Sentence, Stimuli, Stimulus
from groundtree.engine.errors import some
from groundtree.engine.events import Event, Note, Output, Progress
from groundtree.engine.results import Cell, Column, Row
from groundtree.engine.surprisal.design import Design
from groundtree.engine.surprisal.language import Measures, is_masked, unknown_classes, unknown_words
from groundtree.engine.surprisal.measures import (
    OF_WORDS,
    cells_of,
    chosen_measures,
    over_spans,
    token_measures,
    word_features,
)
from groundtree.engine.surprisal.options import SurprisalOptions
from groundtree.engine.surprisal.report import NamedModel, vocabulary_warning

_SENTENCES_IN_CHUNK = 4000  # of which those that begin alike are read together
_COLUMNS = (
    *("sentence_id", "model", "beam"),
    *("region", "position", "word", "surprisal", "unknown", "read_as"),
)


def rounded(value: float) -> Cell:
    """Return a score for a table, where an undefined one is empty and never 0."""
    return round(value, 4) if value == value else None


def _word_rows(
    stimulus: Stimulus, entry: NamedModel, measures: Measures, names: list[str], by_token: bool
) -> Iterator[tuple[dict[str, str], Row]]:
    tokens, words = stimulus.sentence.tokens, stimulus.words()
    if by_token:
        words = [(r, tokens[t], range(t, t + 1)) for r, _, span in words for t in span]
    classes = unknown_classes(entry.model, tokens)
    found = over_spans(entry.model, measures, [span for _, _, span in words])
    if set(names) & set(OF_WORDS):
        found |= word_features([word for _, word, _ in words])
    columns = (cells_of(n, found[n]) if n in found else repeat(None) for n in ("surprisal", *names))
    for position, ((region, word, span), surprisal, *others) in enumerate(
        zip(words, *columns, strict=False), 1
    ):
        is_unknown = int(any(classes[t] for t in span))
        read_as = " ".join(classes[t] or tokens[t] for t in span)
        yield (
            dict(region.cells),
            (region.name, position, word, surprisal, is_unknown, read_as, *others),
        )


def predicting(
    models: Sequence[NamedModel], stimuli: Stimuli, options: SurprisalOptions
) -> Iterator[Event]:
    Design.of(stimuli, options)  # to check the options, and say which columns are which
    measured = chosen_measures(options.measures, [entry.model for entry in models])
    pseudo = (
        f"the surprisal of {entry.name} is a pseudo-log-likelihood, given the words on both sides"
        for entry in models
        if is_masked(entry.model)
    )
    yield from map(Note, filter(None, [*stimuli.notes, vocabulary_warning(models), *pseudo]))
    given, unknown = stimuli.columns, dict[str, None]()
    rows, added = stimuli.rows, (*_COLUMNS, *measured)
    regions = [region for row in rows for region in row.regions]
    is_given = all(region.name == region.cells.get("region") for region in regions)
    adds_region = not is_given and any(region.name for region in regions)
    applies = {"beam": any(entry.beam for entry in models), "region": adds_region}
    kept = [at for at, name in enumerate(added) if applies.get(name, True)]
    # The user's columns keep their names, except for the two that scripts count on.
    names = [f"input_{name}" if name in ("word", "surprisal") else name for name in given]
    names += [f"word_{added[at]}" if added[at] in names else added[at] for at in kept]
    for start in range(0, len(rows), _SENTENCES_IN_CHUNK):
        chunk, lines = rows[start : start + _SENTENCES_IN_CHUNK], list[Row]()
        distinct = list(dict.fromkeys(row.sentence for row in chunk))
        by_model = [dict[Sentence, Measures]() for _ in models]
        for number, (entry, found) in enumerate(zip(models, by_model, strict=True)):
            for batch in token_measures(entry.model, distinct, options, measured):
                found |= {distinct[at]: measures for at, measures in batch.items()}
                done = len(chunk) * (number + len(found) / len(distinct)) / len(models)
                yield Progress(start + int(done), len(rows), entry.name * (len(models) > 1))
        for number, stimulus in enumerate(chunk, start + 1):
            for entry, found in zip(models, by_model, strict=True):
                tokens = stimulus.sentence.tokens
                unknown |= dict.fromkeys(
                    unknown_words(tokens, unknown_classes(entry.model, tokens))
                )
                by_token = options.rows == "tokens"
                for cells, values in _word_rows(
                    stimulus, entry, found[stimulus.sentence], measured, by_token
                ):
                    row = (number, entry.name, entry.beam, *values)
                    lines.append((*(cells.get(c, "") for c in given), *(row[i] for i in kept)))
        yield Output.csv(tuple(map(Column, names)), tuple(lines), heading=not start)
    if unknown:
        yield Note(f"unknown words, scored by their spelling and flagged: {some(list(unknown))}")
