"""How often predictions hold: by comparison, suite and circuit, beside the published models."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from groundtree.engine.errors import counted
from groundtree.engine.events import Metrics, Report
from groundtree.engine.results import Column, Result, Series, Table
from groundtree.engine.results.dots import Dots
from groundtree.engine.results.findings import WILSON
from groundtree.engine.surprisal.report import joined_metrics
from groundtree.engine.surprisal.statistics import rate_of
from groundtree.engine.surprisal.suites import paper
from groundtree.engine.surprisal.suites.outcomes import Outcomes, worded

Rates = Mapping[str, float]  # by suite
SUITES, CIRCUITS, BY_SUITE, MODELS = "Suites", "Circuits", "By suite", "Models"
ACCURACY, BY_GROUP = "Accuracy", "By group"  # for a sheet, in place of those that name suites
SG_SCORE = "SG score"

_WHOLE = "the whole prediction"
_FIRST_PUBLISHED_STYLE = 5  # after the shipped models and one more
_MOST_ROWS = 60


def _mean(rates: Rates, suites: Sequence[str]) -> float | None:
    """Return nothing unless the model has a rate for every suite, as it would not compare."""
    return fmean(rates[name] for name in suites) if suites and set(suites) <= set(rates) else None


def _passes_by_group(outcomes: Outcomes) -> dict[str, list[bool]]:
    groups = defaultdict[str, list[bool]](list)
    for item, holds in zip(outcomes.items, outcomes.passes, strict=True):
        groups[item.group].append(holds)
    return groups


def _counted_series(own: Outcomes, rows: Iterable[Sequence[bool]]) -> Series:
    mean, low, high, n = zip(*map(rate_of, rows), strict=True)
    y, low, high = (tuple(100 * rate for rate in rates) for rates in (mean, low, high))
    notes = tuple(f"n = {count:,}" for count in n)
    return Series(own.model, tuple(range(len(y))), y, own.style, low, high, notes)


def _series(name: str, style: int, rates: Iterable[float | None]) -> list[Series]:
    points = {at: 100 * rate for at, rate in enumerate(rates) if rate is not None}
    return [Series(name, tuple(points), tuple(points.values()), style)] if points else []


class Accuracies:
    """The groups of a sheet's items stand in for suites, but its accuracy is over items."""

    def __init__(
        self,
        outcomes: Sequence[Outcomes],
        group: str,
        published: Mapping[str, Rates] | None,
        *,
        are_suites: bool,
    ) -> None:
        """`published` is None if the predictions are not the suites' own."""
        self.outcomes, self.group, self.are_suites = outcomes, group, are_suites
        self.passes = {own.model: _passes_by_group(own) for own in outcomes}
        self.ours = {
            model: {name: fmean(own) for name, own in groups.items()}
            for model, groups in self.passes.items()
        }
        self.published, self.suites = published or {}, list(self.ours[outcomes[0].model])
        self.circuits = defaultdict[str, list[str]](list)
        for name in sorted(self.suites, key=paper.circuit_of) if published is not None else ():
            if circuit := paper.circuit_of(name):
                self.circuits[circuit].append(name)
        self.scored = [name for names in self.circuits.values() for name in names]
        self.everyone = {
            **self.ours,
            **{paper.model_title(m): r for m, r in self.published.items()},
        }
        self.footnote = f" {paper.FOOTNOTE}" if self.published else ""

    def accuracy(self, own: Outcomes) -> float:
        return fmean(self.ours[own.model].values() if self.are_suites else own.passes)

    def metrics(self, own: Outcomes) -> Metrics:
        rates = self.ours[own.model]
        metrics: Metrics = {"accuracy": self.accuracy(own)}
        metrics |= {"sg_score": _mean(rates, self.scored)} if self.scored else {}
        metrics |= {f"accuracy_{name}": rate for name, rate in rates.items() if name}
        for circuit, names in self.circuits.items():
            metrics[f"circuit_{circuit.replace(' ', '_')}"] = _mean(rates, names)
        each = defaultdict[str, list[bool]](list)
        for item, values in zip(own.items, own.values, strict=True):
            formulas = item.prediction.formulas
            for number, formula in enumerate(formulas if len(formulas) > 1 else (), 1):
                each[f"prediction_{number}_{item.group}"].append(formula.holds(values))
        return metrics | {name: fmean(passes) for name, passes in each.items()}

    def _published_series(self, rows: Sequence[Sequence[str]]) -> list[Series]:
        """Return the chief published models' means over each row's suites."""
        plotted = [model for model in paper.PLOTTED if model in self.published]
        first = max(_FIRST_PUBLISHED_STYLE, *(own.style + 1 for own in self.outcomes))
        return [
            series
            for style, model in enumerate(plotted, first)
            for series in _series(
                paper.model_title(model), style, (_mean(self.published[model], row) for row in rows)
            )
        ]

    def by_comparison(self) -> Dots:
        """Plot how often each part of one prediction holds."""
        prediction = self.outcomes[0].items[0].prediction
        parts = [c for f in prediction.formulas[: prediction.counted] for c in f.comparisons()]
        parts = parts if 1 < len(parts) < _MOST_ROWS else []
        ours = [
            _counted_series(own, [own.passes, *(list(map(c.holds, own.values)) for c in parts)])
            for own in self.outcomes
        ]
        series = *ours, *self._published_series([self.suites])
        caption = f"Items of which the prediction holds; a tie fails. {WILSON}{self.footnote}"
        names = _WHOLE, *map(worded, parts)
        return Dots("comparison", "accuracy %", series, None, caption, names)

    def by_suite(self) -> Dots:
        if len(self.outcomes) == 1:
            (own,) = self.outcomes
            ours, lines = [_counted_series(own, self.passes[own.model].values())], f" {WILSON}"
        else:  # the intervals of several would hide one another
            ours, lines = self._our_series([[name] for name in self.suites]), ""
        series = *ours, *self._published_series([[name] for name in self.suites])
        caption = f"Items of which the prediction holds; a tie fails.{lines}{self.footnote}"
        names = tuple(name or "–" for name in self.suites)
        return Dots(self.group, "accuracy %", series, None, caption, names)

    def _our_series(self, rows: Sequence[Sequence[str]]) -> list[Series]:
        return [
            series
            for own in self.outcomes
            for series in _series(
                own.model, own.style, (_mean(self.ours[own.model], r) for r in rows)
            )
        ]

    def by_circuit(self) -> Dots:
        rows = {SG_SCORE: self.scored, **self.circuits}
        series = *self._our_series([*rows.values()]), *self._published_series([*rows.values()])
        names = tuple(f"{name} ({len(suites)})" for name, suites in rows.items())
        caption = f"Means over suites, whose number is in brackets.{self.footnote}"
        return Dots("circuit", "accuracy %", series, None, caption, names)

    def suite_table(self) -> Table:
        groups = {name or "–": [name] for name in self.suites}
        groups |= self.circuits if len(self.circuits) > 1 else {}
        sizes = self.passes[self.outcomes[0].model]
        rows = tuple(
            (
                label,
                sum(len(sizes[name]) for name in names),
                *(_mean(rates, names) for rates in self.everyone.values()),
            )
            for label, names in groups.items()
        )
        columns = Column(self.group), Column("items", "count"), *Column.rates(*self.everyone)
        means = " A circuit's is the mean of its suites." * (len(self.circuits) > 1)
        return Table(columns, rows, f"Accuracy.{means}{self.footnote}")

    def model_table(self) -> Table:
        means = {"accuracy": self.suites}
        caption = f"The mean over {counted(len(self.suites), 'suite')}."
        if len(self.scored) > 1:
            means[SG_SCORE] = self.scored
            caption += f" The SG score is over the {len(self.scored)} that the paper counts."
        rows = [
            (model, *(_mean(rates, names) for names in means.values()))
            for model, rates in self.everyone.items()
        ]
        kept = tuple(row for row in rows if any(cell is not None for cell in row[1:]))
        return Table((Column("model"), *Column.rates(*means)), kept, caption + self.footnote)

    def headline(self) -> str:
        items = counted(len(self.outcomes[0].items), "item")
        is_mean = self.are_suites and len(self.suites) > 1
        over = f"{len(self.suites)} suites of {items}" if is_mean else items
        rates = [f"{self.accuracy(own):.1%} {own.model}" for own in self.outcomes]
        headline = f"{'Mean accuracy' if is_mean else 'Accuracy'} on {over}: {', '.join(rates)}"
        if (gpt2 := _mean(self.published.get(paper.PLOTTED[0], {}), self.suites)) is not None:
            headline += f"; published for GPT-2: {gpt2:.1%}"
        return headline

    def report(self) -> Report:
        metrics: Metrics = {"n": len(self.outcomes[0].items)}
        metrics |= {"suites": len(self.suites)} if self.are_suites else {}
        metrics |= {"sg_suites": len(self.scored)} if self.scored else {}
        metrics |= joined_metrics({own.model: self.metrics(own) for own in self.outcomes})
        for model, rates in self.published.items():
            metrics[f"published_{model}"] = _mean(rates, self.suites)
        results: dict[str, Result] = {}
        plot, table = (SUITES, BY_SUITE) if self.are_suites else (ACCURACY, BY_GROUP)
        if len(self.suites) == 1:
            results[plot] = self.by_comparison()
        elif len(self.suites) <= _MOST_ROWS:
            results[plot] = self.by_suite()
        if len(self.circuits) > 1:
            results[CIRCUITS] = self.by_circuit()
        if len(self.suites) > 1:
            results[table] = self.suite_table()
        if self.are_suites and (len(self.suites) > 1 or self.published):
            results[MODELS] = self.model_table()
        return Report(metrics, self.headline(), results)
