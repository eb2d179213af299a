"""Whether each item's prediction holds under each model: as rows of a listing, and in detail."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from groundtree.engine.events import Event, Verdict
from groundtree.engine.results import Column, Row, Table
from groundtree.engine.surprisal.language import Floats
from groundtree.engine.surprisal.suites.formulas import (
    WHOLE,
    Comparison,
    Formula,
    Junction,
    Reference,
    Values,
)
from groundtree.engine.surprisal.suites.predictions import Item
from groundtree.engine.tasks.streaming import stream_listing


@dataclass(frozen=True)
class Outcomes:
    """One model's results. Each list has an entry for each item."""

    model: str
    style: int
    items: Sequence[Item]
    bits: Mapping[int, Floats]  # of the stimuli, by their positions in the design

    @cached_property
    def values(self) -> list[Values]:
        return [item.values(self.bits) for item in self.items]

    @cached_property
    def passes(self) -> list[bool]:
        pairs = zip(self.items, self.values, strict=True)
        return [item.prediction.holds(values) for item, values in pairs]


def _word(holds: bool) -> str:
    return "pass" if holds else "fail"


def worded(comparison: Comparison) -> str:
    """Return a comparison for reading. It names its region once if it has only one."""
    regions = {each.region for each in comparison.references()}

    def name_of(each: Reference) -> str:
        return each.condition if len(regions) == 1 else f"{each.condition}[{each.region}]"

    left, right = comparison.left.worded(name_of), comparison.right.worded(name_of)
    text = f"{left} {comparison.relation} {right}"
    return f"region {min(regions)}: {text}" if len(regions - {WHOLE}) == len(regions) == 1 else text


def item_listing(outcomes: Sequence[Outcomes], group: str) -> Iterator[Event]:
    """List the items. `group` names the column of their groups, if they have any."""
    items = outcomes[0].items

    def row(at: int) -> Row:
        item = items[at]
        sentence = next(iter(item.stimuli.values())).sentence.text
        results = (_word(own.passes[at]) for own in outcomes)
        return *results, *([item.group] if group else []), item.label, sentence

    models = [own.model for own in outcomes] if len(outcomes) > 1 else ["result"]
    columns = tuple(map(Column, filter(None, (*models, group, "item", "sentence"))))
    # An input that is a whole line is an item, of which `sentence` is checked against training.
    yield from stream_listing(
        columns, range(len(items)), len(items), row, lambda at: f"{items[at].input}\n"
    )


def _logic(formula: Formula, numbers: Iterator[int]) -> str:
    """Return how the comparisons combine, as in "(1 and 2) or 3"."""
    if isinstance(formula, Comparison):
        return str(next(numbers))
    parts = [
        f"({_logic(part, numbers)})" if isinstance(part, Junction) else _logic(part, numbers)
        for part in formula.parts
    ]
    return (" and " if formula.needs_all else " or ").join(parts)


def explanation(outcomes: Sequence[Outcomes]) -> Table:
    """Return each comparison that the first item's prediction makes, with its two sides."""
    item, rows = outcomes[0].items[0], list[Row]()
    prediction, is_several = item.prediction, len(outcomes) > 1
    counted = prediction.formulas[: prediction.counted]
    needed = counted[0] if len(counted) == 1 else Junction(True, counted)
    comparisons = list(needed.comparisons())
    for number, each in enumerate(comparisons, 1):
        for own in outcomes:
            sides = (side.value(own.values[0]) for side in (each.left, each.right))
            holds = "yes" if each.holds(own.values[0]) else "no"
            rows.append((f"{number}. {worded(each)}", *[own.model] * is_several, *sides, holds))
    columns = (
        *(Column("comparison"), *[Column("model")] * is_several),
        *(Column("left", "number"), Column("right", "number"), Column("holds")),
    )
    metric = prediction.metric.replace("all", "sum")
    logic = _logic(needed, iter(range(1, len(comparisons) + 1)))
    rule = f" The item passes if these hold: {logic}." if len(comparisons) > 1 else ""
    caption = f"Bits, as the {metric} over a region's tokens; a tie fails.{rule}"
    return Table(columns, tuple(rows), caption)


def regions_table(outcomes: Sequence[Outcomes]) -> Table:
    """Return the words and the surprisal of each region that the first item's prediction names."""
    item, rows = outcomes[0].items[0], list[Row]()
    for each in item.prediction.references:
        regions = item.stimuli[item.conditions[each.condition][0]].regions
        words = (word for own in regions if each.region in (WHOLE, own.name) for word in own.words)
        bits = (own.values[0][each] for own in outcomes)
        rows.append((each.condition, f"{each.region}: {' '.join(words) or '(empty)'}", *bits))
    columns = Column("condition"), Column("region"), *(Column(o.model, "number") for o in outcomes)
    return Table(columns, tuple(rows), "Bits in the regions that the prediction names")


def verdict(outcomes: Outcomes) -> Verdict:
    """Return the model's result on the first item."""
    holds = outcomes.passes[0]
    return Verdict.of(f"the prediction {'holds' if holds else 'fails'}", holds)
