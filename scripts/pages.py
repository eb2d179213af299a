"""Write the lectures page and the speed page from `docs/templates` and the records.

Usage: `python scripts/pages.py [TIMINGS]`. TIMINGS is a file that `bench.py --json` has just
printed on this machine. Its benchmarks first replace those in the record.
"""

import argparse
import importlib.util
import json
import re
import subprocess
import sys
from collections import defaultdict
from fnmatch import fnmatchcase
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

lazy import jinja2

from environment import PYTHON, ROOT, prepare
lazy from groundtree.engine import catalog, experiments

PAGES = "lectures.md", "speed.md"
EXPERIMENTS = ROOT / "assets" / "experiments"
TIMINGS = ROOT / "scripts" / "benchmarks" / "record.json"
_OF_EVERY_MODEL = "api", "app", "commands"

Rows = dict[Any, dict[str, Any]]


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_text("utf-8"))


def _outcome(experiment: str) -> dict[str, Any]:
    return _read(EXPERIMENTS / experiment / "experiment.json")


def metrics(experiment: str) -> dict[str, Any]:
    return _outcome(experiment)["metrics"]


def finding(experiment: str) -> str:
    outcome = experiments.read_outcome(EXPERIMENTS / experiment)
    assert outcome
    return outcome.report.headline


def table(experiment: str, title: str, key_columns: int = 1) -> Rows:
    """Return each row by its first cell, or by a tuple of its first cells."""
    result = _outcome(experiment)["results"][title]
    names = [column["name"] for column in result["columns"]]
    return {
        row[0] if key_columns == 1 else tuple(row[:key_columns]): dict(zip(names, row, strict=True))
        for row in result["rows"]
    }


def curves(experiment: str, title: str) -> Rows:
    return {series["name"]: series for series in _outcome(experiment)["results"][title]["series"]}


def number(value: float, decimals: int = 0) -> str:
    return f"{value:,.{decimals}f}"


def percent(share: float, decimals: int = 1) -> str:
    return number(100 * share, decimals)


def rough(value: float) -> str:
    """Round to two significant digits, and to at most two decimals."""
    rounded = float(f"{value:.2g}")
    return number(rounded, 2 if rounded < 1 else 1 if rounded < 10 else 0)


def rows(source: Rows, labels: dict[Any, str], *columns: str, decimals: int | None = None) -> str:
    """Return a Markdown row for each label. Without `decimals`, cells are in per cent."""

    def cell(value: float) -> str:
        return percent(value) if decimals is None else number(value, decimals)

    return "\n".join(
        f"| {label} | {' | '.join(cell(source[key][column]) for column in columns)} |"
        for key, label in labels.items()
    )


def _measures(benchmark: str, pattern: str, *, several: bool = False) -> dict[str, float]:
    measures = _read(TIMINGS)[benchmark]["measures"]
    matching = {what: value for what, value in measures.items() if fnmatchcase(what, pattern)}
    if not matching or (len(matching) > 1 and not several):
        raise LookupError(f"{len(matching)} measures of {benchmark} match {pattern!r}")
    return matching


def timing(benchmark: str, pattern: str, pick: str = "only") -> float:
    """Return the `only`, `lowest` or `highest` measure whose name matches the glob pattern."""
    values = _measures(benchmark, pattern, several=pick != "only").values()
    return min(values) if pick == "lowest" else max(values)


def size(benchmark: str, pattern: str) -> str:
    """Return the first number in a measure's name, such as the length of its input."""
    (what,) = _measures(benchmark, pattern)
    return re.findall(r"\d+(?:,\d{3})*", what)[0]


def machines() -> dict[str, list[str]]:
    """Return the benchmarks that were measured on each machine."""
    names = defaultdict(list)
    for name, benchmark in _read(TIMINGS).items():
        names[benchmark["machine"]].append(name)
    return names


def render(page: str) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ROOT / "docs" / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {each.__name__: each for each in (number, percent, rough)}
    functions = metrics, finding, table, curves, rows, timing, size, machines
    templates.globals |= {each.__name__: each for each in functions}
    notice = f"<!-- scripts/pages.py writes this page from templates/{page}.jinja. -->\n"
    return notice + templates.get_template(f"{page}.jinja").render()


def _over_models(benchmark: str, measures: dict[str, float]) -> dict[str, float]:
    """Replace the measures named `MODEL: WORK` by the median and the highest for each work."""
    trained = {spec.id for spec in catalog.specs().values() if not spec.unshipped}
    if missing := trained - {what.partition(": ")[0] for what in measures}:
        sys.exit(f"{benchmark} lacks {min(missing)}; run it without --models to record it")
    summary, by_work = {"models": float(len(trained))}, defaultdict(list)
    for what, value in measures.items():
        model, _, work = what.partition(": ")
        if model in trained:
            by_work[work].append(value)
        else:
            summary[what] = value
    for work, values in by_work.items():
        summary |= {f"median: {work}": median(values), f"highest: {work}": max(values)}
    return summary


def record(results: list[dict[str, Any]]) -> None:
    """Put benchmarks' results in the record. Of two measures with one name, the later is kept."""
    by_benchmark: dict[str, dict[str, float]] = defaultdict(dict)
    for result in results:
        by_benchmark[result["benchmark"]][result["what"]] = round(result["value"], 4)
    machine = f"{experiments._processor()}, torch {version('torch').partition('+')[0]}"
    recorded = _read(TIMINGS)
    for name, measures in by_benchmark.items():
        kept = _over_models(name, measures) if name in _OF_EVERY_MODEL else measures
        recorded[name] = {"machine": machine, "source": "bench.py --json", "measures": kept}
    TIMINGS.write_text(json.dumps(recorded, indent=1, ensure_ascii=False) + "\n", "utf-8")


def main() -> None:
    if not importlib.util.find_spec("groundtree"):
        prepare("requirements.txt")
        sys.exit(subprocess.call([PYTHON, *sys.argv]))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("timings", nargs="?", type=Path, metavar="TIMINGS")
    if timings := parser.parse_args().timings:
        record(json.loads(timings.read_bytes()))
    for page in PAGES:
        (ROOT / "docs" / page).write_text(render(page), "utf-8", newline="\n")


if __name__ == "__main__":
    main()
