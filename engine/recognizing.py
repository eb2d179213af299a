"""Which lab and model a file that the user opens is for."""

import re
from pathlib import Path

from groundtree.engine import catalog
from groundtree.engine.corpora.datasets import files_of, is_paperwork
from groundtree.engine.corpora.text import format_suffix, read_bytes

_OPENING, _FILES_TRIED = 4096, 5


def _recognize_file(path: Path, current: str) -> tuple[catalog.Lab, str] | None:
    opening = read_bytes(path, _OPENING).decode("utf-8-sig", "replace").replace("\r", "\n")
    # The lab on show goes first. Of the others' patterns, a longer one asks more of a file.
    signatures = [(*each, lab) for lab in catalog.labs() for each in lab.signatures]
    for pattern, model, lab in sorted(
        signatures, key=lambda each: (each[2].id != current, -len(each[0]))
    ):
        if re.search(pattern, opening, re.MULTILINE):
            return lab, model
    return next(((lab, "") for lab in catalog.labs() if format_suffix(path) in lab.suffixes), None)


def recognize(name: str, current: str) -> tuple[catalog.Lab, str] | None:
    """The lab, and a model that reads such data ("" if any does). None if it could be for many."""
    if name in (spec.default_data for spec in catalog.specs().values()) and not Path(name).exists():
        return next(
            (lab, s.id) for lab in catalog.labs() for s in lab.models if s.default_data == name
        )
    paths = [p for p in files_of(name) if not is_paperwork(p)]
    return next(filter(None, (_recognize_file(p, current) for p in paths[:_FILES_TRIED])), None)
