"""A file as the input of Inspect: the results for all of it, beside those for its first item."""

import os
from dataclasses import replace
from pathlib import Path

from groundtree.engine.corpora.stimuli import SUFFIXES
from groundtree.engine.corpora.table_path import split_table_name
from groundtree.engine.corpora.text import format_suffix
from groundtree.engine.events import Inspected, Listed, Note, Report, Verdict
from groundtree.engine.surprisal.scoring import Scorer

# The view of each result of a report, by its title.
REPORT_VIEWS = {
    "Means": "conditions",
    "Regions": "regions",
    "Pairs": "pairs",
    "Along the text": "text",
    "Fitted effect": "fit",
    "Gain": "gain",
}
_DATA_SUFFIXES = (*SUFFIXES, ".tok", ".json")
_LONGEST_NAME = 250


def data_name(text: str) -> str:
    """Return the data that the input names, by a file's suffix or a slash after a name, if any."""
    if len(text) >= _LONGEST_NAME or "\n" in text:
        return ""
    text = text.strip()
    # Path.expanduser would fail on a sentence that begins with a tilde.
    file = Path(os.path.expanduser(split_table_name(text)[0]))  # noqa: PTH111
    is_word = " " not in str(file)
    if text.endswith("/"):
        return text[:-1] if is_word or ("/" in text[:-1] and file.is_dir()) else ""
    suffix = format_suffix(file)
    is_file = bool(suffix) and file.is_file()
    return text if is_file or (is_word and suffix in _DATA_SUFFIXES) else ""


def evaluated(scorer: Scorer, data: str) -> tuple[Report, str]:
    """Return the final report, with any notes in its headline, and the first item's input."""
    reports, notes, inputs = list[Report](), list[str](), list[str]()
    for event in scorer.evaluate(data, seed=0):
        match event:
            case Report():
                reports.append(event)
            case Listed():
                inputs += event.inputs[:1]
            case Note():
                notes.append(event.text)
    return replace(reports[-1], headline=" · ".join([reports[-1].headline, *notes])), inputs[0]


def with_report(inspected: Inspected, report: Report) -> Inspected:
    """Add the results for a whole file to the word-by-word ones for its first item."""
    results = {
        view: report.results[key] for key, view in REPORT_VIEWS.items() if key in report.results
    }
    results["totals"] = (
        report.results.get("Effects") or report.results.get("Models") or inspected.results["totals"]
    )
    accuracy = report.metrics.get("accuracy")
    verdict = Verdict(f"{accuracy:.1%} right", "plain") if isinstance(accuracy, float) else None
    results = inspected.results | results
    return replace(inspected, results=results, summary=report.headline, verdict=verdict)
