"""The factorial effects of each model, as a plot, a table and metrics."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from groundtree.engine.events import Metrics
from groundtree.engine.results import Column, Result, Row, Series, Table
from groundtree.engine.results.dots import Dots
from groundtree.engine.surprisal.factorial import Effect
from groundtree.engine.surprisal.statistics import Contrast

PLOT, TESTS = "Factorial effects", "Factorial tests"

_MOST_ROWS = 40


class Finding(NamedTuple):
    effect: Effect
    group: str  # empty for all items
    contrast: Contrast

    @property
    def label(self) -> str:
        where = f" in {self.group}" if self.group else ""
        return f"{self.effect.name}{where}: {self.effect.signed}"


def effect_metrics(findings: Sequence[Finding]) -> Metrics:
    metrics: Metrics = {}
    for effect, group, found in findings:
        key = f"{effect.key}_in_{group}" if group else effect.key
        metrics |= {key: found.mean, f"{key}_low": found.low, f"{key}_high": found.high}
        metrics[f"{key}_p"] = found.p
    return metrics


def _series(model: str, style: int, findings: Sequence[Finding], labels: list[str]) -> Series:
    found = [each.contrast for each in findings]
    return Series(
        model,
        tuple(labels.index(each.label) for each in findings),
        tuple(own.mean for own in found),
        style,
        tuple(own.mean if own.low is None else own.low for own in found),
        tuple(own.mean if own.high is None else own.high for own in found),
        tuple(f"n = {own.n:,}" for own in found),
    )


def _table(by_model: Mapping[str, Sequence[Finding]], by: str, caption: str) -> Table:
    has_groups = any(each.group for findings in by_model.values() for each in findings)
    rows: tuple[Row, ...] = tuple(
        (model, *[group or "all"] * has_groups, effect.name, effect.signed, *contrast)
        for model, findings in by_model.items()
        for effect, group, contrast in findings
    )
    texts = map(Column, ("model", *[by] * has_groups, "effect", "contrast"))
    numbers = (Column(name, "number") for name in ("bits", "low", "high", "t"))
    test = Column("df", "count"), Column("p", "number")
    return Table((*texts, Column("n", "count"), *numbers, *test), rows, caption)


def effect_results(
    by_model: Mapping[str, Sequence[Finding]], styles: Mapping[str, int], by: str, caption: str
) -> dict[str, Result]:
    """Return the plot, unless it would be too long, and the table. `by` names the groups."""
    if not (labels := list(dict.fromkeys(f.label for own in by_model.values() for f in own))):
        return {}
    results: dict[str, Result] = {}
    if len(labels) <= _MOST_ROWS:
        series = tuple(_series(m, styles[m], own, labels) for m, own in by_model.items() if own)
        results[PLOT] = Dots(
            "effect", "effect on surprisal (bits)", series, 0.0, caption, tuple(labels)
        )
    return results | {TESTS: _table(by_model, by, caption)}
