"""Plot the measures of one sentence other than surprisal, a line for each model."""

from collections.abc import Mapping, Sequence

from groundtree.engine.results import Series
from groundtree.engine.results.composite import SideBySide
from groundtree.engine.results.curves import Means
from groundtree.engine.surprisal.language import Measures, Trace
from groundtree.engine.surprisal.measures import measures_in, over_spans, word_features
from groundtree.engine.surprisal.report import NamedModel

_TITLES = {
    "entropy": ("Entropy before the word", "bits"),
    "entropy_reduction": ("Entropy reduction", "bits"),
    "syntactic_surprisal": ("Syntactic surprisal", "bits"),
    "effort": ("Effort of the search", "actions"),
    "nodes_opened": ("Nodes opened before it", "nodes"),
    "nodes_closed": ("Nodes closed after it", "nodes"),
    "length": ("Length", "characters"),
    "log_frequency": ("Log frequency", "Zipf"),
}
_NEUTRAL = 6  # the grey series, for what is owed to no model


def measure_plots(
    models: Sequence[NamedModel], traces: Mapping[str, Trace], tokens: tuple[str, ...]
) -> SideBySide:
    spans = [range(at, at + 1) for at in range(len(tokens))]
    sources: list[tuple[str, int, Measures]] = [
        (own.name, own.style, over_spans(own.model, measures_in(traces[own.name]), spans))
        for own in models
    ]
    sources.append(("", _NEUTRAL, word_features(tokens)))
    plots = {}
    for measure, (title, unit) in _TITLES.items():
        series = []
        for name, style, found in sources:
            values = found[measure].tolist() if measure in found else []
            if points := {at: value for at, value in enumerate(values) if value == value}:
                series.append(Series(name, tuple(points), tuple(points.values()), style))
        if series:
            plots[title] = Means("", unit, tuple(series), x_names=tokens)
    return SideBySide({**plots})
