"""A file as the input of Inspect: the results for all of it, beside those for its first item."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from groundtree.engine.corpora.stimuli import SUFFIXES, Sentence
from groundtree.engine.corpora.table_path import split_table_name
from groundtree.engine.corpora.text import format_suffix
from groundtree.engine.errors import InputError, quote, some
from groundtree.engine.events import Inspected, Listed, Note, Report, Verdict, run_to_end
from groundtree.engine.results.explained import Explained
from groundtree.engine.surprisal.design import Design
from groundtree.engine.surprisal.effects import PLOT
from groundtree.engine.surprisal.scoring import Scorer
from groundtree.engine.surprisal.suites.outcomes import (
    Outcomes,
    explanation,
    regions_table,
    verdict,
)
from groundtree.engine.surprisal.suites.predictions import ITEM_MARK, Item, predicted_items
from groundtree.engine.surprisal.suites.report import ACCURACY, CIRCUITS, SUITES

# The view of each result of a report, by its title.
REPORT_VIEWS = {
    "Means": "conditions",
    "Regions": "regions",
    "Pairs": "pairs",
    PLOT: "effects",
    SUITES: "suites",
    ACCURACY: "suites",
    CIRCUITS: "circuits",
    "Along the text": "text",
    "Fitted effect": "fit",
    "Gain": "gain",
}
_DATA_SUFFIXES = (*SUFFIXES, ".tok", ".json")
_LONGEST_NAME, _MOST_SENTENCES = 1000, 8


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


def named_item(text: str) -> tuple[str, str] | None:
    """Return the data and the item's label, if the input is such as suite.json#3."""
    marks = [at for at, each in enumerate(text[:_LONGEST_NAME]) if each == ITEM_MARK]
    found = ((data_name(text[:at]), text[at + 1 :].strip()) for at in reversed(marks))
    return None if data_name(text) else next((each for each in found if all(each)), None)


def judged(scorer: Scorer, data: str, label: str) -> list[Outcomes]:
    """Return each model's outcome for one item."""
    stimuli = scorer.read(data)
    design = Design.of(stimuli, scorer.options)
    if not (items := predicted_items(stimuli, design, scorer.options.prediction)):
        raise InputError(f"{data} predicts nothing of its items; give the option prediction")
    if len(found := [item for item in items if item.label == label]) > 1:
        raise InputError(f"{data} has several items {quote(label)}; name one of its files")
    if not found:
        labels = some([item.label for item in items])
        raise InputError(f"{data} has no item {quote(label)} to judge; it has {labels}")
    return run_to_end(scorer.judging(found))


def sentences_of(item: Item) -> dict[str, Sentence]:
    """Return the sentence of each condition that the prediction names."""
    named = {each.condition for each in item.prediction.references}
    kept = [name for name in item.conditions if name in named][:_MOST_SENTENCES]
    return {name: item.stimuli[item.conditions[name][0]].sentence for name in kept}


def with_outcomes(inspected: Inspected, outcomes: Sequence[Outcomes]) -> Inspected:
    """Add why an item's prediction holds or fails to its word-by-word results."""
    (item,) = outcomes[0].items
    why = Explained(explanation(outcomes), inspected.results["surprisal"])
    results = inspected.results | {"why": why, "totals": regions_table(outcomes)}
    conditions = f"in order: {'; '.join(sentences_of(item))}"
    summary = f"item {item.label} · {conditions} · {inspected.summary}"
    joint = *inspected.joint, "why"
    return replace(
        inspected, results=results, summary=summary, verdict=verdict(outcomes[0]), joint=joint
    )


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
