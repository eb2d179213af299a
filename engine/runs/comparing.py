"""Groups of runs side by side: their scores and learning curves, over their seeds."""

import re
from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

from groundtree.engine import catalog, jobs
from groundtree.engine.errors import InputError, quote
from groundtree.engine.events import Event, Metrics, Note, Progress, Report
from groundtree.engine.model import Phrases, load
from groundtree.engine.results import Column, Curves, Result, Series
from groundtree.engine.results.estimates import INTERVAL, Estimate, Estimates
from groundtree.engine.runs.folder import Run
from groundtree.engine.runs.groups import Group, best_row, find_groups, is_finished
from groundtree.engine.settings import build
from groundtree.engine.trees.scoring import Counts

_RATE = re.compile("accuracy|f1|success|recall|precision|match")
_MOST_METRICS = 6  # unless they are named


def _self_f1(parses: Sequence[Sequence[Phrases]]) -> float:
    """The mean over pairs of runs, and then over sentences."""
    return fmean(
        Counts(len(first & second), len(first), len(second)).f1
        for pair in combinations(parses, 2)
        for first, second in zip(*pair, strict=True)
    )


def _evaluated(
    run: Run, data: str, options: Mapping[str, Any], device: str, at: Progress
) -> Generator[Event, None, dict[str, float]]:
    metrics: Metrics = {}
    for event in jobs.evaluation(run.path, data or None, options, 0, device):
        metrics = event.metrics if isinstance(event, Report) else metrics
        if isinstance(event, Progress):
            yield at
    return {name: value for name, value in metrics.items() if isinstance(value, float)}


def _estimates(
    group: Group, data: str | None, options: Mapping[str, Any], device: str, at: Progress
) -> Generator[Event, None, dict[str, Estimate]]:
    values: dict[str, list[float]] = defaultdict(list)
    for run in group.runs:
        if data is None:
            best = best_row(run)
            found = {name[4:]: value for name, value in best.items() if name.startswith("dev_")}
            found = found or {name: best[name] for name in best if name not in ("step", "seconds")}
        else:
            found = yield from _evaluated(run, data, options, device, at)
        for name, value in found.items():
            values[name].append(value)
    estimates = {name: Estimate.of(own) for name, own in values.items()}
    if data is not None and len(group.runs) > 1:
        spec = catalog.find(group.runs[0].path)[0]
        chosen: object = build(spec.options, options)
        models = (load(run.path, device) for run in group.runs)
        if all(parses := [model.phrases(data or spec.default_data, chosen) for model in models]):
            first, *rest = estimates.items()
            own = "self_f1", Estimate(_self_f1(parses), None, len(parses))
            estimates = dict([first, own, *rest])
    return estimates


def _curves(groups: Sequence[Group]) -> dict[str, Result]:
    plots: dict[str, list[Series]] = defaultdict(list)
    for style, group in enumerate(groups):
        points: dict[str, dict[float, list[float]]] = defaultdict(lambda: defaultdict(list))
        for row in (row for run in group.runs for row in run.history()):
            for name in row.keys() - {"step", "seconds"}:
                points[name][row["step"]].append(row[name])
        for name, steps in sorted(points.items()):
            shared = {x: Estimate.of(y) for x, y in steps.items() if len(y) == len(group.runs)}
            means = tuple(each.mean for each in shared.values())
            low, high = (
                tuple(e.mean + sign * e.margin for e in shared.values() if e.margin is not None)
                for sign in (-1, 1)
            )
            title = f"{group.name} (n = {len(group.runs)})"
            plots[name] += [Series(title, tuple(shared), means, style, low, high)] * bool(shared)
    caption = "Means over seeds, in their 95% confidence intervals (Student's t)"
    labels = {name: name.replace("_", " ").replace("f1", "F1") for name in plots}
    return {
        labels[name][0].upper() + labels[name][1:]: Curves(
            "step", labels[name], tuple(own), None, caption
        )
        for name, own in plots.items()
        if own
    }


def comparing(
    folders: Sequence[Path],
    data: str | None = None,
    metrics: Sequence[str] = (),
    options: Mapping[str, Any] | None = None,
    device: str = "auto",
) -> Iterator[Event]:
    """On `data`, where "" is each model's own task; without any, on what training validated on."""
    groups, estimates = [], {}
    for done, found in enumerate(every := find_groups(folders)):
        runs = tuple(filter(is_finished, found.runs))
        if unfinished := len(found.runs) - len(runs):
            yield Note(
                f"{found.name}: left out {unfinished} of {len(found.runs)} runs as unfinished"
            )
        if runs:
            groups.append(group := Group(found.name, found.path, runs))
            group.check()
            at = Progress(done, len(every), group.name)
            estimates[group.name] = yield from _estimates(group, data, options or {}, device, at)
    if not groups:
        raise InputError("none of these runs is finished")
    known = list(dict.fromkeys(name for own in estimates.values() for name in own))
    if unknown := [name for name in metrics if name not in known]:
        raise InputError(f"no metric is called {quote(unknown[0])}; there are {', '.join(known)}")
    shown = metrics or [name for name in known if "majority" not in name][:_MOST_METRICS]
    columns = tuple(Column(name, "rate" if _RATE.search(name) else "number") for name in shown)
    source = "each run's validation data" if data is None else data or "each model's own task"
    table = Estimates(columns, estimates, f"On {source}; over n seeds, the {INTERVAL}.")
    flat = {f"{g}: {name}": each.mean for g, own in estimates.items() for name, each in own.items()}
    count = sum(len(group.runs) for group in groups)
    headline = f"{count} runs in {len(groups)} group{'s' * (len(groups) > 1)}"
    yield Report({"n": count, **flat}, headline, {"Scores": table, **_curves(groups)})
