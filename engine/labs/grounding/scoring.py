"""What the lab's models share in listing, scoring and writing their answers."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from groundtree.engine.errors import InputError, counted
from groundtree.engine.events import Event, Inspected, Metrics, Report
from groundtree.engine.labs.grounding.inputs import Utterance
from groundtree.engine.results import Column, Row, Table
from groundtree.engine.tasks.streaming import stream_csv, stream_listing

# Each of the semantic parser's views, with the reading policy's that plays the same part.
POLICY_VIEWS = {"candidates": "policy", "words": "cursor", "weights": "values"}

_COLUMNS = tuple(map(Column, ("text", "answer", "right answer", "meaning", "kind")))


class ScoredAnswer(NamedTuple):
    utterance: Utterance
    answer: str
    right_answer: str
    meaning: str  # the form, or the actions, that gave the answer
    is_right: bool | None
    kind: str = ""

    @property
    def row(self) -> Row:
        return self.utterance.text, self.answer, self.right_answer, self.meaning, self.kind


def predictions(answers: Iterable[ScoredAnswer], total: int) -> Iterator[Event]:
    rows = ((answer.utterance.start, *answer.row) for answer in answers)
    return stream_csv((Column("start"), *_COLUMNS), rows, total)


def listing(
    answers: Iterable[ScoredAnswer], total: int
) -> Generator[Event, None, list[ScoredAnswer]]:
    def row_of(answer: ScoredAnswer) -> Row:
        return None if answer.is_right is None else int(answer.is_right), *answer.row

    columns = Column("right", "count"), *_COLUMNS
    return stream_listing(columns, answers, total, row_of, lambda answer: str(answer.utterance))


def require_answers(known: Sequence[bool], data: str) -> None:
    if not any(known):
        raise InputError(f"{data} has no right answers; add them after =>, or use predict")


def report(answers: Sequence[ScoredAnswer], noun: str, **more: float | None) -> Report:
    """Report accuracy where there is a right answer, in all and by kind. `noun` is singular."""
    kinds: dict[str, list[bool]] = defaultdict(list)
    for answer in answers:
        if answer.is_right is not None:
            kinds[answer.kind].append(answer.is_right)
    groups = {"all": list(chain(*kinds.values()))}
    groups |= {kind: scores for kind, scores in kinds.items() if kind and len(kinds) > 1}
    rows = tuple((kind, len(scores), sum(scores) / len(scores)) for kind, scores in groups.items())
    _, count, accuracy = rows[0]
    metrics: Metrics = {"n": count, "accuracy": accuracy, **more}
    metrics |= {f"accuracy_{kind.replace(' ', '_')}": rate for kind, _, rate in rows[1:]}
    table = Table((Column("kind"), Column("n", "count"), Column("right", "rate")), rows, bars=2)
    headline = f"{accuracy:.1%} right on {counted(count, noun)}"
    if unscored := len(answers) - count:
        headline += f"; not scored: {unscored:,} more with no confirmed answer"
    return Report(metrics, headline, {"Accuracy": table})


def summary(parts: Iterable[str], rival: Inspected | None) -> str:
    other = [f"the other model: {rival.answer}"] if rival else []
    return " · ".join(filter(None, [*parts, *other]))


def correctness(is_right: bool | None, right_answer: str) -> str:
    return "" if is_right is None else "right" if is_right else f"should be {right_answer}"
