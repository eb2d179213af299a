"""Condition means, contrasts, accuracy on pairs and perplexity, from per-word surprisal."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from groundtree.engine.errors import counted
from groundtree.engine.events import Metrics, Report
from groundtree.engine.results import Cell, Column, Result, Row, Series, Table
from groundtree.engine.results.composite import SideBySide
from groundtree.engine.results.curves import Means
from groundtree.engine.surprisal.design import Design, levels
from groundtree.engine.surprisal.effects import Finding, effect_metrics, effect_results
from groundtree.engine.surprisal.factorial import Factorial
from groundtree.engine.surprisal.language import Floats, LanguageModel, is_masked
from groundtree.engine.surprisal.statistics import (
    TIE,
    Interval,
    by_item,
    is_crossed,
    mean_of,
    means_of,
    rate_of,
)

_Y_LABEL = "surprisal (bits)"
_MOST_PLOTTED = 14  # levels along an axis
_INTERVAL = Column("low", "number"), Column("high", "number")


@dataclass(frozen=True)
class NamedModel:
    name: str
    style: int
    model: LanguageModel
    beam: str  # its widths, if it has one
    is_comparable: bool  # whether it gives probabilities to the same things as the first model


@dataclass(frozen=True)
class StimulusScores(NamedModel):
    """A model with its surprisals and unknown words, which have a row for each stimulus."""

    bits: Sequence[Floats]  # of each token, and of the end
    unknown_classes: Sequence[Sequence[str]]


def vocabulary_warning(models: Sequence[NamedModel]) -> str:
    """Return what must be said of models whose vocabulary is not the first's, if there are any."""
    if not (others := " and ".join(model.name for model in models if not model.is_comparable)):
        return ""
    what = "kind of score" if any(is_masked(own.model) for own in models) else "vocabulary"
    return (
        f"{models[0].name} has another {what} than {others}, so only differences within "
        "a model compare, and not the models' bits or perplexities"
    )


def joined_metrics(by_model: Mapping[str, Metrics]) -> Metrics:
    """Return the first model's metrics, and each other's with its name before them."""
    prefixes = ["", *(re.sub(r"\W", "_", name) + "_" for name in list(by_model)[1:])]
    pairs = zip(prefixes, by_model.values(), strict=True)
    return {prefix + key: value for prefix, own in pairs for key, value in own.items()}


def total_bits(bits: Floats) -> float:
    """Return the sum of the defined values, or NaN if there are none."""
    return math.nan if np.isnan(bits).all() else float(np.nansum(bits))


def tokens_in(design: Design, index: int, regions: Sequence[str]) -> list[int]:
    stimulus = design.stimuli[index]
    if not regions:
        return list(range(len(stimulus.sentence.tokens)))
    return [
        at
        for region, _, positions in stimulus.words()
        if region.name in regions
        for at in positions
    ]


def series_of(name: str, style: int, estimates: Mapping[int, Interval]) -> Series:
    """Return a series from estimates that are keyed by their places along the axis."""
    mean, low, high, n = zip(*estimates.values(), strict=True)
    return Series(name, tuple(estimates), mean, style, low, high, tuple(f"n = {x:,}" for x in n))


def _side_by_side(plots: dict[str, Means], caption: str) -> SideBySide:
    """Return the plots side by side, on one scale."""
    series = (line for plot in plots.values() for line in plot.series)
    bounds = [y for line in series for y in (*line.low, *line.high)]
    spanned = (min(bounds), max(bounds)) if bounds else ()
    return SideBySide(
        {name: replace(plot, spanned=spanned) for name, plot in plots.items()}, caption
    )


def _totals(model: StimulusScores, tokens: Sequence[Sequence[int]]) -> list[float]:
    """Return each stimulus's surprisal, summed over the given positions."""
    return [total_bits(bits[at]) for bits, at in zip(model.bits, tokens, strict=True)]


class StimulusSummary:
    def __init__(
        self,
        design: Design,
        scores: Sequence[StimulusScores],
        within: bool,
        factorial: Factorial | None = None,
    ) -> None:
        self.design, self.scores, self.within = design, scores, within
        self.conditions, self.groups = levels(design.conditions), levels(design.groups)
        # Whether there are few enough to plot, and more than one.
        self.shows_groups = 1 < len(self.groups) <= _MOST_PLOTTED
        self.shows_conditions = 1 < len(self.conditions) <= _MOST_PLOTTED
        self.compared = [tokens_in(design, at, design.compared) for at in range(len(design.items))]
        self.surprisals = {model.name: _totals(model, self.compared) for model in scores}
        regions = " and ".join(design.compared)
        self.region_label = f"region {regions}" if regions else "the whole sentence"
        self.region_label = self.region_label.replace("region critical", "the critical region")
        self.warning = vocabulary_warning(scores)
        self.effects = {name: self._effects(factorial, name) for name in self.surprisals}

    def _effects(self, factorial: Factorial | None, name: str) -> list[Finding]:
        """Return a model's effects over all items, and then in each group."""
        groups = [None, *filter(None, self.groups)] if self.shows_groups else [None]
        return [
            Finding(effect, group or "", contrast)
            for group in groups
            if factorial
            for effect, contrast in factorial.estimates(self._cells(self.surprisals[name], group))
        ]

    def effect_results(self) -> dict[str, Result]:
        caption = (
            f"In {self.region_label}, with 95% t intervals over items. Each effect is averaged "
            "over the other factors; (b − a) × (d − c) is b − a at d, less b − a at c."
        ) + self._unknown_note(self.compared)
        styles = {model.name: model.style for model in self.scores}
        return effect_results(self.effects, styles, self.design.by, caption)

    def _cells(self, values: Sequence[float], group: str | None) -> dict[str, dict[str, float]]:
        design = self.design
        rows = zip(design.groups, design.conditions, design.items, values, strict=True)
        return by_item((c, item, value) for g, c, item, value in rows if group in (None, g))

    def _means(self, values: Sequence[float], group: str | None) -> dict[str, Interval]:
        return means_of(self._cells(values, group), self.within)

    def _unknown_note(self, tokens: Sequence[Sequence[int]]) -> str:
        """Return a sentence about unknown words among the tokens that a result rests on."""
        models_with: dict[int, list[str]] = defaultdict(list)
        for model in self.scores:
            rows = zip(model.unknown_classes, tokens, strict=True)
            models_with[sum(any(row[at] for at in kept) for row, kept in rows)].append(model.name)
        counts = "; ".join(
            f"{count:,} of {counted(len(tokens), 'sentence')}"
            + (f" ({', '.join(names)})" if len(models_with) > 1 else "")
            for count, names in models_with.items()
            if count
        )
        return f" With unknown words there: {counts}." if counts else ""

    def _caption(self, measure: str, tokens: Sequence[Sequence[int]]) -> str:
        cells = [self._cells([0] * len(self.compared), group) for group in self.groups]
        kind = "within" if self.within and all(map(is_crossed, cells)) else "over"
        beams = "".join(f" {model.name}: beam {model.beam}." for model in self.scores if model.beam)
        notes = self._unknown_note(tokens) + (f" {self.warning}." if self.warning else "")
        return f"{measure}, with 95% intervals {kind} items.{beams}{notes}"

    def condition_plot(self) -> Result:
        """Plot the means over the groups if there are some, and otherwise over the conditions."""
        caption = self._caption(f"Mean of {self.region_label}", self.compared)
        if not self.shows_groups:
            series = []
            for model in self.scores:
                means = self._means(self.surprisals[model.name], None)
                placed = {at: means[c] for at, c in enumerate(self.conditions) if c in means}
                series += [series_of(model.name, model.style, placed)] if placed else []
            return Means(
                "condition", _Y_LABEL, tuple(series), None, caption, tuple(self.conditions)
            )
        plots: dict[str, Means] = {}
        for name, values in self.surprisals.items():
            grouped = [self._means(values, group) for group in self.groups]
            plots[name] = self._condition_lines(self.design.by, self.groups, grouped)
        return _side_by_side(plots, caption)

    def _condition_lines(
        self, label: str, names: Sequence[str], means: list[dict[str, Interval]]
    ) -> Means:
        """Return a plot with a line for each condition."""
        series = tuple(
            series_of(condition, style, points)
            for style, condition in enumerate(self.conditions)
            if (points := {x: m[condition] for x, m in enumerate(means) if condition in m})
        )
        return Means(label, _Y_LABEL, series, x_names=tuple(names))

    def _region_names(self, regions: Sequence[str], group: str | None) -> list[str]:
        """Label each numbered region with the words of the group's first stimulus."""
        first = self.design.stimuli[0 if group is None else self.design.groups.index(group)]
        words = {r.name: " ".join(r.words) for r in first.regions if r.name.isdecimal()}
        return [f"{name}: {words[name]}" if words.get(name) else name for name in regions]

    def region_plot(self, regions: Sequence[str]) -> Result:
        """Return a plot over the regions for each model and group."""
        indices = range(len(self.compared))
        is_split = self.design.is_split and self.shows_groups
        groups: Sequence[str | None] = self.groups if is_split else [None]
        found = {name: [tokens_in(self.design, at, [name]) for at in indices] for name in regions}
        regions = [name for name in regions if any(found[name])]  # an empty column is no region
        tokens = [found[name] for name in regions]
        plots: dict[str, Means] = {}
        for model in self.scores:
            by_region = [_totals(model, positions) for positions in tokens]
            for group in groups:
                means = [self._means(values, group) for values in by_region]
                suffix = "" if group is None else f", {self.design.by} {group or '–'}"
                names = self._region_names(regions, group)
                plots[model.name + suffix] = self._condition_lines("region", names, means)
        whole = [tokens_in(self.design, at, ()) for at in indices]
        caption = self._caption("Mean of each region's summed surprisal", whole)
        return replace(_side_by_side(plots, caption), wraps=is_split)

    def contrasts(self) -> Table:
        """Return each condition less the first, over the items that have both."""
        first, rows = self.conditions[0], list[Row]()
        groups = [None, *self.groups] if self.shows_groups else [None]
        for name, values in self.surprisals.items():
            for group in groups:
                cells = self._cells(values, group)
                for condition in self.conditions[1:]:
                    other, base = cells.get(condition, {}), cells.get(first, {})
                    if differences := [other[item] - base[item] for item in other if item in base]:
                        mean, *bounds, n = mean_of(differences)
                        higher = sum(difference > TIE for difference in differences) / n
                        interval: Sequence[Cell] = bounds if n > 1 else (None, None)
                        rows.append((name, group or "all", condition, n, mean, *interval, higher))
        columns = (
            *(Column("model"), Column(self.design.by or "items"), Column("condition")),
            *(Column("n", "count"), Column("bits", "number"), *_INTERVAL, Column("higher", "rate")),
        )
        caption = f"Less “{first}”, in {self.region_label}, with 95% paired t intervals."
        kept = [at for at in range(len(columns)) if at != 1 or len(groups) > 1]
        return Table(
            tuple(columns[at] for at in kept),
            tuple(tuple(row[at] for at in kept) for row in rows),
            caption + self._unknown_note(self.compared),
        )

    def outcomes(self, name: str) -> list[bool]:
        values = self.surprisals[name]
        return [values[bad] - values[good] > TIE for good, bad in self.design.pairs]

    def accuracy(self, name: str) -> dict[str, Interval]:
        groups: dict[str, list[bool]] = {group: [] for group in self.groups}
        for (good, _), is_correct in zip(self.design.pairs, self.outcomes(name), strict=True):
            groups[self.design.groups[good]].append(is_correct)
        return {group: rate_of(outcomes) for group, outcomes in groups.items() if outcomes}

    def accuracy_result(self) -> Result:
        rates = {model.name: self.accuracy(model.name) for model in self.scores}
        names = list(first := rates[self.scores[0].name])
        caption = (
            f"Pairs in which {self.region_label} is less surprising when grammatical; "
            f"a tie is wrong.{self._unknown_note(self.compared)}"
        )
        if len(names) <= _MOST_PLOTTED // 2:
            series = tuple(
                series_of(model.name, model.style, dict(enumerate(rates[model.name].values())))
                for model in self.scores
            )
            labels = tuple(name or "all pairs" for name in names)
            return Means(
                self.design.by, "accuracy", series, None, f"{caption} 95% Wilson intervals.", labels
            )
        rows: tuple[Row, ...] = tuple(
            (name, first[name].n, *(rate[name].mean for rate in rates.values())) for name in names
        )
        columns = Column(self.design.by), Column("n", "count"), *(Column(m, "rate") for m in rates)
        return Table(columns, rows, caption, bars=2 if len(rates) == 1 else None)

    def metrics(self, model: StimulusScores) -> Metrics:
        bits, pairs = np.concatenate(model.bits), self.design.pairs
        tokens = sum(map(len, model.unknown_classes))
        words = np.concatenate([row[:-1] for row in model.bits])
        is_defined = model.is_comparable and not np.isnan(words).all()
        # The end of a sentence is so predictable that a mean with it is no match for one without.
        has_same_ends = np.isnan(model.bits[0][-1]) == np.isnan(self.scores[0].bits[0][-1])
        metrics: Metrics = {
            "perplexity": float(2 ** np.nanmean(bits)) if is_defined and has_same_ends else None,
            "bits_per_word": float(np.nanmean(words)) if is_defined else None,
            "unknown_rate": sum(bool(x) for row in model.unknown_classes for x in row) / tokens,
        }
        if is_masked(model.model):
            metrics |= {"scores": "pseudo-log-likelihood", "perplexity": None}
        elif not model.is_comparable:
            metrics["perplexity_withheld"] = "another vocabulary; evaluate it alone"
        elif not has_same_ends:
            metrics["perplexity_withheld"] = "only one model ends sentences; see bits_per_word"
        if pairs:
            values, outcomes = self.surprisals[model.name], self.outcomes(model.name)
            is_known = [not any(classes) for classes in model.unknown_classes]
            known = list(compress(outcomes, (is_known[g] and is_known[b] for g, b in pairs)))
            metrics |= {"accuracy": rate_of(outcomes).mean, "known_pairs": len(known)}
            metrics["known_accuracy"] = rate_of(known).mean if known else None
            metrics["ties"] = sum(abs(values[good] - values[bad]) <= TIE for good, bad in pairs)
            groups = self.accuracy(model.name).items()
            metrics |= {f"accuracy_{group}": rate.mean for group, rate in groups if group}
        if self.shows_conditions:
            means = means_of(self._cells(self.surprisals[model.name], None), within=False)
            metrics |= {f"mean_{condition}": estimate.mean for condition, estimate in means.items()}
        metrics |= effect_metrics(self.effects[model.name])
        return metrics | ({"beam": model.beam} if model.beam else {})

    def totals(self, metrics: Mapping[str, Metrics]) -> Table:
        numbers = Column("perplexity", "number"), Column("bits a word", "number")
        columns = Column("model"), *numbers, Column("unknown", "rate")
        rows = tuple(
            (name, values["perplexity"], values["bits_per_word"], values["unknown_rate"])
            for name, values in metrics.items()
        )
        caption = (
            "Both are means over tokens, with punctuation. Perplexity also counts each sentence's "
            "end. A number that would not compare with the first model's is left out."
        )
        return Table(columns, rows, caption)

    def report(self) -> Report:
        design, first = self.design, self.scores[0].name
        by_model = {model.name: self.metrics(model) for model in self.scores}
        count = len(design.pairs or design.stimuli)
        metrics: Metrics = {"n": count, "sentences": len(design.stimuli)}
        metrics |= {"items": len(design.members), **joined_metrics(by_model)}
        results: dict[str, Result] = {"Pairs": self.accuracy_result()} if design.pairs else {}
        results |= self.effect_results()
        regions = levels(
            region.name for row in design.stimuli for region in row.regions if region.name
        )
        if self.shows_conditions:
            results["Means"] = self.condition_plot()
        if len(self.conditions) <= _MOST_PLOTTED and 1 < len(regions) <= 2 * _MOST_PLOTTED:
            results["Regions"] = self.region_plot(regions)
        if self.shows_conditions and (table := self.contrasts()).rows:
            results["Effects"] = table
        column = Column("accuracy", "rate") if design.pairs else Column("perplexity", "number")
        unit, suffix = ("pair", "%") if design.pairs else ("sentence", "")
        if not self.warning and any(values[column.name] is None for values in by_model.values()):
            column = Column("bits_per_word", "number")
        shown = (
            f"{column.show(values[column.name])}{suffix} {name}"
            for name, values in by_model.items()
            if values[column.name] is not None
        )
        measure = column.name.replace("_", " ").capitalize()
        headline = f"{measure} on {counted(count, unit)}: {', '.join(shown)}"
        if (unknown := by_model[first]["unknown_rate"]) or not design.pairs:
            headline += f"; {unknown:.1%} of the tokens are unknown to {first}"
        if self.warning:
            headline += f"; {self.warning}"
        if len(self.conditions) > _MOST_PLOTTED:
            headline += f"; {len(self.conditions):,} conditions are too many to compare one by one"
        return Report(metrics, headline, results or {"Models": self.totals(by_model)})
