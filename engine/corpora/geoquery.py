"""GeoQuery: its database as Prolog facts, and questions as JSON Lines."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from groundtree.engine.corpora.text import filled_lines
from groundtree.engine.errors import InputError, quote

DATABASE = "geobase"
Fact = list[str | float | list[str]]

# What each argument is: a name, a number or a list of names.
_ARGUMENTS = {
    "state": "sssnnnssss",
    "city": "sssn",
    "river": "snl",
    "border": "ssl",
    "highlow": "sssnsn",
    "mountain": "sssn",
    "road": "sl",
    "lake": "snl",
    "country": "snn",
}
_PATTERNS = {"s": r"'([^']*)'", "n": r"(-?\d+(?:\.\d*)?(?:e[-+]?\d{1,2})?)", "l": r"\[([^\]]*)\]"}


@dataclass(frozen=True)
class Question:
    place: str  # "file:line"
    text: str
    form: str  # FunQL; empty if there is none, or if forms were not asked for
    answer: tuple[str | float, ...] | None
    is_confirmed: bool


def parse_facts(text: str, source: str) -> dict[str, list[Fact]]:
    facts: dict[str, list[Fact]] = {name: [] for name in _ARGUMENTS}
    if text.rfind("/*") > text.rfind("*/"):
        raise InputError(f"{source}: a comment that begins with /* is never closed")
    text = re.sub(r"/\*.*?\*/", lambda comment: "\n" * comment[0].count("\n"), text, flags=re.S)
    for number, line in enumerate(map(str.strip, text.lower().split("\n")), 1):
        if not line or line.startswith(("%", ":-")):
            continue
        name = line.partition("(")[0].strip()
        kinds = _ARGUMENTS.get(name, "")
        arguments = r"\s*,\s*".join(_PATTERNS[kind] for kind in kinds)
        if not kinds or not (found := re.fullmatch(rf"{name}\s*\(\s*{arguments}\s*\)\s*\.", line)):
            raise InputError(f"{source}:{number}: {quote(line)} is not a fact of GeoQuery's kinds")
        facts[name].append(
            [
                part if kind == "s" else float(part) if kind == "n" else re.findall("'(.*?)'", part)
                for kind, part in zip(kinds, found.groups(), strict=True)
            ]
        )
    if not facts["state"]:
        raise InputError(f"{source}: the database has no states")
    return facts


def _answer(value: object, place: str) -> tuple[str | float, ...] | None:
    if value is None:
        return None
    items: list[Any] = value if isinstance(value, list) else [value]
    items = [" ".join(map(str, item)) if isinstance(item, list) else item for item in items]
    if not all(isinstance(item, str | int | float) for item in items):
        raise InputError(f"{place}: the answer must be a list of names or numbers")
    return tuple(items)


def read_questions(path: Path, *, forms: bool) -> list[Question]:
    """Objects with `question`, and perhaps `sql_answer` (or `answer`), `confirmed` and `funql`.
    Without `forms`, the last is never looked at."""
    questions = []
    for place, line in filled_lines(path):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f"{place}: not a JSON object; write one on each line")
        record = {key.strip().lower(): value for key, value in record.items()}
        text, form = record.get("question"), forms and record.get("funql")
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"{place}: there is no question")
        if not isinstance(confirmed := record.get("confirmed", True), bool):
            raise InputError(f"{place}: confirmed must be true or false")
        answer = _answer(record.get("sql_answer", record.get("answer")), place)
        questions.append(Question(place, text, str(form or ""), answer, confirmed))
    if not questions:
        raise InputError(f"{path}: there are no questions")
    return questions
