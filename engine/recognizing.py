"""Which lab and model a file that the user opens is for."""

import re
from pathlib import Path

from groundtree.engine import catalog
from groundtree.engine.corpora.datasets import files_of, is_paperwork
from groundtree.engine.corpora.table_path import choices_of
from groundtree.engine.corpora.text import (
    format_suffix,
    is_workbook,
    opening,
    sheet_text,
    workbook_text,
)
from groundtree.engine.corpora.workbook import first_rows
lazy from groundtree.engine.corpora.reading_times import holds_reading_times

_FOR_READING_TIMES = "lstm-lm"  # their many headings take more than a pattern to tell
_FILES_TRIED, _ROWS_TRIED = 8, 50
_LARGEST_WORKBOOK = 2 * 2**20  # all its strings are read before any row, while the window waits


def _openings(path: Path) -> list[str]:
    """Return the start of the file or of each of its sheets, and a header of any assigned roles."""
    assigned = "\t".join(role for role, column in choices_of(path)[1] if column)
    if not is_workbook(path):
        starts = [opening(path)]
    elif path.stat().st_size <= _LARGEST_WORKBOOK:
        starts = list(map(sheet_text, workbook_text(path, first_rows(path, _ROWS_TRIED)).sheets))
    else:
        starts = []
    return [*starts, f"{assigned}\n"] if assigned else starts


def _lab_of(model: str) -> catalog.Lab:
    return next(lab for lab in catalog.labs() if any(spec.id == model for spec in lab.models))


def _recognize_file(path: Path, current: str) -> tuple[catalog.Lab, str] | None:
    starts = _openings(path)
    texts = *starts, path.name.lower().removesuffix(".gz")
    # The lab on show goes first. Of the others' patterns, a longer one asks more of a file.
    signatures = [(*each, lab) for lab in catalog.labs() for each in lab.signatures]
    for pattern, model, lab in sorted(
        signatures, key=lambda each: (each[2].id != current, -len(each[0]))
    ):
        if any(re.search(pattern, each, re.MULTILINE) for each in texts):
            return lab, model
    if starts and holds_reading_times(str(path)):
        return _lab_of(_FOR_READING_TIMES), _FOR_READING_TIMES
    return next(((lab, "") for lab in catalog.labs() if format_suffix(path) in lab.suffixes), None)


def recognize(name: str, current: str) -> tuple[catalog.Lab, str] | None:
    """Return the lab for a file, and a model that reads it or "" if any does.

    Return None if the file could be for several labs.
    """
    if name in (spec.default_data for spec in catalog.specs().values()) and not Path(name).exists():
        return next(
            (lab, s.id) for lab in catalog.labs() for s in lab.models if s.default_data == name
        )
    paths = [p for p in files_of(name) if not is_paperwork(p)]
    paths.sort(key=lambda path: len(path.parts))  # a list of pictures lies above the pictures
    return next(filter(None, (_recognize_file(p, current) for p in paths[:_FILES_TRIED])), None)
