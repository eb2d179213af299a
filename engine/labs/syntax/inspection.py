"""Inspecting typed sentences, or a file of stimuli, with a language model."""

import math
from dataclasses import replace

import numpy as np

from groundtree.engine.corpora.stimuli import Sentence
from groundtree.engine.errors import InputError, counted, quote, some
from groundtree.engine.events import Inspected, Verdict
from groundtree.engine.labs.syntax.data_input import (
    REPORT_VIEWS,
    data_name,
    evaluated,
    judged,
    named_item,
    sentences_of,
    with_outcomes,
    with_report,
)
from groundtree.engine.labs.syntax.measure_plots import measure_plots
from groundtree.engine.labs.syntax.results import (
    BeamParse,
    Expectation,
    Expectations,
    ModelSurprisals,
    ParseBeamList,
    ParseBeams,
    Surprisals,
)
from groundtree.engine.labs.syntax.typed_input import as_typed, starred, typed_sentences
from groundtree.engine.model import Query
from groundtree.engine.results import Column, Result, Row, Table
from groundtree.engine.results.matrix import Matrix
from groundtree.engine.surprisal.design import comma_separated
from groundtree.engine.surprisal.language import (
    END,
    Floats,
    LanguageModel,
    Trace,
    bits,
    score,
    unknown_classes,
    unknown_words,
)
from groundtree.engine.surprisal.options import SurprisalOptions
from groundtree.engine.surprisal.report import NamedModel
from groundtree.engine.surprisal.scoring import SHIPPED, Scorer

_TOP_WORDS, _UNITS_SHOWN = 8, 12
_MOST_WORDS_NAMED = 3
_SLOW = "rnng"


def _model_surprisals(
    entry: NamedModel, sentences: list[Sentence], log_probs: list[Floats]
) -> ModelSurprisals:
    vocabulary = entry.model.vocabulary
    return ModelSurprisals(
        entry.name,
        entry.style,
        tuple(tuple(x if x == x else None for x in bits(row).tolist()) for row in log_probs),
        tuple((*unknown_classes(entry.model, sentence.tokens), "") for sentence in sentences),
        math.log2(len(vocabulary.tokens) + 1) if vocabulary else None,
        entry.beam,
    )


def _top_words(trace: Trace, at: int, token: str) -> tuple[Expectation, ...]:
    row, actual = trace.expected[at], math.exp(trace.log_probs[at])
    best = np.argpartition(-row, min(_TOP_WORDS, len(row) - 1))[:_TOP_WORDS]
    best = best[row[best] > 0]  # after a full stop, the RNNG's beam may expect no word at all
    ranked = (Expectation(trace.outcomes[t], float(row[t])) for t in best[np.argsort(-row[best])])
    return *ranked, Expectation(token, actual if actual == actual else None)


def _expectations(
    models: list[NamedModel], traces: dict[str, Trace], tokens: tuple[str, ...]
) -> Expectations:
    expected = tuple(
        tuple(_top_words(traces[m.name], at, token) for m in models)
        for at, token in enumerate(tokens)
    )
    return Expectations(tuple(traces), tuple(entry.style for entry in models), expected)


def _parse_beams(
    entry: NamedModel | None, trace: Trace | None, tokens: tuple[str, ...]
) -> ParseBeams:
    if not (entry and trace):
        return ParseBeams((), (), ())
    beams = []
    for analyses in trace.analyses:
        total = np.logaddexp.reduce([x.log_prob for x in analyses])
        beams.append(
            tuple(BeamParse(x.brackets, math.exp(x.log_prob - total), x.parent) for x in analyses)
        )
    classes = (*unknown_classes(entry.model, tokens[:-1]), "")
    return ParseBeams(tokens, classes, tuple(beams), f"{entry.name}, beam {entry.beam}")


def _units(
    entry: NamedModel | None, traces: list[Trace], chosen: int, tokens: tuple[str, ...], option: str
) -> Matrix:
    """Return LSTM activations, by default of the units that differ most between sentences."""
    if not entry:
        absence = "This needs an LSTM: add lstm-lm to the option “beside”."
        return Matrix((), (), np.zeros((0, 0)), absence=absence)
    activations = [trace.units for trace in traces if trace.units is not None]
    selected, names = activations[chosen], comma_separated(option)
    size = selected.shape[1]
    if not all(name.isdecimal() and len(name) < 6 and int(name) < size for name in names):
        raise InputError(f"units cannot be {quote(option)}: they run from 0 to {size - 1}")
    spread, criterion = selected.std(axis=0), "vary most along the sentence"
    if len(activations) > 1 and len(set(map(len, activations))) == 1:
        spread = np.std(activations, axis=0).mean(axis=0)
        criterion = "differ most between the sentences"
    units = list(map(int, names)) or np.argsort(-spread)[:_UNITS_SHOWN].tolist()
    pairs = zip(tokens, unknown_classes(entry.model, tokens), strict=True)
    words = tuple(f"{token} (unknown)" if unk else token for token, unk in pairs)
    caption = f"{entry.name} after each word" + ("" if names else f": the units that {criterion}")
    rows = tuple(f"unit {unit}" for unit in units)
    return Matrix(
        rows, words, selected.T[units], "unit", "word", "activation", limit=1, caption=caption
    )


def _totals(surprisals: Surprisals, warning: str) -> Table:
    sums = [[sum(filter(None, row[:-1])) for row in track.bits] for track in surprisals.tracks]
    rows: list[Row] = [(str(n + 1), *row) for n, row in enumerate(zip(*sums, strict=True))]
    columns = Column("#"), *(Column(track.model, "number") for track in surprisals.tracks)
    if len(rows) == 2:
        rows.append(("2 − 1", *(second - first for first, second in sums)))
    caption = ". ".join(filter(None, ["Bits in all, without the end", warning]))
    return Table(columns, tuple(rows), caption)


def _opening_step(surprisals: Surprisals) -> int:
    """Return the first position where the sentences differ, or else the most surprising one."""
    tokens = surprisals.sentences[surprisals.chosen]
    for at, token in enumerate(tokens if len(surprisals.sentences) > 1 else ()):
        if any(other[at : at + 1] != (token,) for other in surprisals.sentences):
            return at + 1
    return 1 + int(np.argmax([x or 0 for x in surprisals.tracks[0].bits[surprisals.chosen]]))


def _verdict(surprisals: Surprisals, stars: list[bool]) -> Verdict:
    """Return the first model's most surprising word, or the sentence that it prefers."""
    sentences, rows = surprisals.sentences, surprisals.tracks[0].bits
    if len(sentences) == 1:
        most, word = max(zip((x or 0 for x in rows[0][:-1]), sentences[0], strict=False))
        return Verdict(f"most surprised by “{word}”", "plain", f"{most:.1f} bits")
    totals = np.array([sum(filter(None, row[:-1])) for row in rows])  # as in the table of totals
    best = int(totals.argmin())
    shared = set(sentences[0]).intersection(*sentences)
    own = [word for word in sentences[best] if word not in shared]
    name = f"“{' '.join(own)}”" if 0 < len(own) <= _MOST_WORDS_NAMED else f"sentence {best + 1}"
    share = 1 / np.exp2(totals[best] - totals).sum()
    if len(set(stars)) < 2:
        return Verdict.of(f"prefers {name}", probability=float(share))
    right = f"sentence {stars.index(False) + 1}"
    return Verdict.of(f"prefers {name}", not stars[best], right, float(share))


def describe_unknown(words: list[str]) -> str:
    return f"unknown: {some(list(dict.fromkeys(words)))}" if words else "no unknown words"


def _inspect_sentences(
    scorer: Scorer, sentences: list[Sentence], stars: list[bool], chosen: int
) -> Inspected:
    if not 0 <= chosen < len(sentences):
        raise InputError(
            f"the input has {counted(len(sentences), 'sentence')}, so that one cannot be chosen"
        )
    models, options = scorer.models, scorer.options
    # Only the chosen sentence is shown in detail; the others are scored together, which is cheaper.
    traces, tracks = {m.name: m.model.trace(sentences[chosen], options) for m in models}, []
    for entry in models:
        log_probs = score(entry.model, sentences[:chosen] + sentences[chosen + 1 :], options)
        log_probs.insert(chosen, traces[entry.name].log_probs)
        tracks.append(_model_surprisals(entry, sentences, log_probs))
    surprisals = Surprisals(tuple((*s.tokens, END) for s in sentences), tuple(tracks), chosen)
    tokens = surprisals.sentences[chosen]
    parser = next((m for m in models if traces[m.name].analyses), None)
    lstm = next((m for m in models if traces[m.name].units is not None), None)
    parses = _parse_beams(parser, traces[parser.name] if parser else None, tokens)
    lstm_traces = [lstm.model.trace(sentence, options) for sentence in sentences] if lstm else []
    results: dict[str, Result] = {
        "surprisal": surprisals,
        "parses": parses,
        "units": _units(lstm, lstm_traces, chosen, tokens[:-1], options.units),
        "measures": measure_plots(models, traces, tokens[:-1]),
        "beam": ParseBeamList(parses.tokens, parses.stand_ins, parses.beams),
        "next": _expectations(models, traces, tokens),
        "totals": _totals(surprisals, scorer.warning),
    }
    unknown = [
        word
        for track in surprisals.tracks
        for words, classes in zip(surprisals.sentences, track.stand_ins, strict=True)
        for word in unknown_words(words, classes)
    ]
    facts = [f"sentence {chosen + 1} of {len(sentences)}"] if len(sentences) > 1 else []
    facts += counted(len(tokens) - 1, "token"), describe_unknown(unknown)
    if scorer.warning:
        facts.append(scorer.warning)
    return Inspected(
        results,
        " · ".join(facts),
        "",
        opens_at=_opening_step(surprisals),
        verdict=_verdict(surprisals, stars),
        joint=(*results, *REPORT_VIEWS.values()),
    )


def _lstm_shown(inspected: Inspected) -> str:
    """Return the caption that says whose units are shown, as there is room for one LSTM's only."""
    units = inspected.results["units"]
    return units.caption if isinstance(units, Matrix) else ""


def preview_text(
    name: str, model: LanguageModel, query: Query, options: SurprisalOptions
) -> Inspected | None:
    """Inspect without the RNNG, whose search takes ten times as long as all the rest."""
    if options.beside != "auto" or query.compare or data_name(query.text) or named_item(query.text):
        return None
    quick = ",".join(other for other in SHIPPED if other != _SLOW)
    inspected = inspect_text(name, model, query, replace(options, beside=quick))
    return replace(inspected, summary=f"{inspected.summary} · {_SLOW} is still parsing…")


def inspect_text(
    name: str,
    model: LanguageModel,
    query: Query,
    options: SurprisalOptions,
    rival: Inspected | None = None,
) -> Inspected:
    data, item = data_name(query.text), named_item(query.text)
    scorer = Scorer(name, model, options, "cpu", () if data or item else SHIPPED, query.compare)
    report, text = evaluated(scorer, data) if data else (None, query.text)
    if item := named_item(text):
        outcomes = judged(scorer, *item)
        sentences = list(sentences_of(outcomes[0].items[0]).values())
        inspected = _inspect_sentences(scorer, sentences, [], query.choice)
        inspected = inspected if report else with_outcomes(inspected, outcomes)
    else:
        sentences = typed_sentences(text, tokenizing=options.tokenize != "no")
        inspected = _inspect_sentences(scorer, sentences, starred(text), query.choice)
    inspected = replace(inspected, text=as_typed(query.text))
    if rival and _lstm_shown(rival) not in ("", _lstm_shown(inspected)):
        joint = tuple(view for view in inspected.joint if view != "units")
        inspected = replace(inspected, joint=joint)
    return with_report(inspected, report) if report else inspected
