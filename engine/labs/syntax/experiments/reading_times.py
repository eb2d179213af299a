"""How well each language model's surprisal predicts the reading times of Natural Stories."""

from collections.abc import Iterator

from groundtree.engine.events import Event, Listed, Report
from groundtree.engine.results import Column, Table
from groundtree.engine.results.curves import Means
from groundtree.engine.results.findings import Finding, Score, Scores, chart, column, part
lazy from groundtree.engine.labs.syntax.experiments.gpt2 import GPT2, has_gpt2

# The window asks for the finding, and must not load what the run needs.
lazy from groundtree.engine.surprisal.language import open_language_model
lazy from groundtree.engine.surprisal.options import SurprisalOptions
lazy from groundtree.engine.surprisal.reading import commands
lazy from groundtree.engine.surprisal.report import NamedModel
lazy from groundtree.engine.surprisal.scoring import SHIPPED

DATA = "natural_stories"

_TITLE, _GAIN, _SHUFFLED = "Fit to reading times", "gain", "shuffled"


def run(quick: bool) -> Iterator[Event]:
    styles = {name: style for style, name in enumerate((*SHIPPED, GPT2))}
    labels = {name: name for name in (("lstm-lm", "ngram") if quick else SHIPPED)}
    if not quick and (yield from has_gpt2()):
        labels = {GPT2: "GPT-2"} | labels
    models = [
        NamedModel(label, styles[name], open_language_model(name), "", is_comparable=True)
        for name, label in labels.items()
    ]
    for event in commands.evaluating(models, DATA, SurprisalOptions(), 0):
        if isinstance(event, Report):
            yield summary_of(event, list(labels.values()))
        elif not isinstance(event, Listed):
            yield event


def summary_of(report: Report, names: list[str]) -> Report:
    """Keep the tables and the plot of spillover, which are what a record can hold."""
    first, *others = names
    prefixes = {first: ""} | {name: f"{name}_" for name in others}
    prefixes[f"{first}, {_SHUFFLED}"] = f"{_SHUFFLED}_"
    keys = *(f"delta_log_likelihood{end}" for end in ("", "_low", "_high")), "ms_per_bit"
    rows = tuple(
        (name, *(report.metrics.get(prefix + key) for key in keys))
        for name, prefix in prefixes.items()
    )
    numbers = (Column(name, "number") for name in (_GAIN, "low", "high", "ms a bit"))
    intervals = part(report.results, "Models", Table)
    results = {
        _TITLE: Table((Column("model"), *numbers), rows, intervals.caption),
        "Spillover": part(report.results, "Spillover", Means),
        "All intervals": intervals,
    }
    return Report(report.metrics, report.headline, results)


def finding(report: Report) -> Finding:
    table = part(report.results, _TITLE, Table)
    gains, lows, highs = (column(table, name, 3) for name in (_GAIN, "low", "high"))
    scores = Scores(
        {
            n: Score(n, s.value, (lows[n].value, highs[n].value), decimals=3)
            for n, s in gains.items()
        }
    )
    control = scores.containing(_SHUFFLED).highest
    models = scores.without(control.name)
    best = models.highest
    shown = scores.only(*(score.name for score in models.ranked), control.name)
    return Finding(
        f"Beyond length and frequency, {best.name} predicts reading times best: it gains {best} "
        f"nats a word, at {column(table, 'ms a bit', 1)[best.name]} ms a bit; the others gain "
        f"{models.without(best.name).span}, and shuffled surprisal {control}.",
        "Gain",
        chart({"": shown}, "model", "gain in log likelihood (nats a word)", table.caption),
    )
