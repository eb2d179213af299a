"""The main effects and interactions of crossed factors, as contrasts over items.

Each level of a factor is compared with its first (simple coding). An effect is averaged over the
factors that it does not involve, and an interaction is a difference of differences. With two levels
to each factor, an effect's t² is the F of the by-items repeated-measures analysis of variance.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product, starmap
from math import prod

from groundtree.engine.corpora.read_log import log_choice, log_omitted
from groundtree.engine.surprisal.design import Design, levels
from groundtree.engine.surprisal.statistics import Contrast, sum_of_means

Cells = dict[str, tuple[str, ...]]  # each condition's level of each factor

_SEPARATORS = "_", ", ", ",", "/", ".", ":", "-", " "
_MOST_CELLS = 256


@dataclass(frozen=True)
class Effect:
    name: str  # such as "verb × cue"
    signed: str  # such as "(b − a) × (d − c)"
    key: str  # in the metrics
    weights: dict[str, float]  # of each condition's mean


def _is_complete(cells: Cells) -> bool:
    sizes = [len(set(column)) for column in zip(*cells.values(), strict=True)]
    return len(sizes) > 1 and min(sizes) > 1 and prod(sizes) == len(cells)


def _crossing(cells: Cells) -> Cells:
    """Return the cells if they cross fully, without any that stand apart, such as fillers."""
    counts = Counter(pair for cell in cells.values() for pair in enumerate(cell))
    kept = {c: cell for c, cell in cells.items() if all(counts[p] > 1 for p in enumerate(cell))}
    return kept if _is_complete(kept) and 2 * len(kept) > len(cells) else {}


def _cells_in_names(conditions: Sequence[str]) -> Cells:
    """Return the cells that names such as ambig_comma spell out, if they cross."""
    for separator in _SEPARATORS:
        parts = {name: tuple(name.split(separator)) for name in conditions}
        ((size, _),) = Counter(map(len, parts.values())).most_common(1)
        if cells := _crossing({name: own for name, own in parts.items() if len(own) == size}):
            return cells
    return {}


def _cells_in_columns(design: Design) -> tuple[list[str], Cells]:
    """Return the factors that vary, and their cells if they cross."""
    cells = {name: design.cells[name] for name in design.conditions}
    kept = [at for at, own in enumerate(zip(*cells.values(), strict=True)) if len(set(own)) > 1]
    varying = {name: tuple(cell[at] for at in kept) for name, cell in cells.items()}
    return [design.factors[at] for at in kept], _crossing(varying)


@dataclass(frozen=True)
class Factorial:
    factors: list[str]
    cells: Cells
    between: list[int]  # the factors of which each item has only one level

    @staticmethod
    def of(design: Design, source: str) -> Factorial | None:
        """Find the factors, and log them with the items that lack a cell."""
        factors, cells = _cells_in_columns(design)
        if len(factors) == 1 and (cells := _cells_in_names(levels(design.conditions))):
            factors = [f"factor {at}" for at, _ in enumerate(next(iter(cells.values())), 1)]
            columns = ("/".join(levels(own)) for own in zip(*cells.values(), strict=True))
            log_choice(source, f"the conditions' names cross as {' × '.join(columns)}")
        if not 0 < len(cells) <= _MOST_CELLS:
            if len(factors) > 1:
                fault = f"make more than {_MOST_CELLS} cells" if cells else "do not cross fully"
                log_choice(source, f"no factorial effects, as {' and '.join(factors)} {fault}")
            return None
        present: dict[str, dict[str, float]] = defaultdict(dict)
        for at, (condition, item) in enumerate(zip(design.conditions, design.items, strict=True)):
            if condition in cells and design.has_compared_region(at):
                present[condition][item] = 0
        seen = {
            (item, *pair)
            for c, own in present.items()
            for item in own
            for pair in enumerate(cells[c])
        }
        varying = {at for (_, at), count in Counter(each[:2] for each in seen).items() if count > 1}
        found = Factorial(factors, cells, [at for at in range(len(factors)) if at not in varying])
        found._log(design, source, present)
        return found

    def _log(self, design: Design, source: str, present: Mapping[str, Mapping[str, float]]) -> None:
        for at in self.between:
            log_choice(source, f"{self.factors[at]} varies between items")
        whole = {item for _, items in self._complete(present) for item in items}
        lacking = (rows[0] for item, rows in design.members.items() if item not in whole)
        reason = "of the items from the factorial effects, as they lack a condition"
        log_omitted(source, reason, (design.stimuli[at].place for at in lacking))

    @cached_property
    def levels(self) -> list[list[str]]:
        return [levels(column) for column in zip(*self.cells.values(), strict=True)]

    def _effect(self, chosen: dict[int, str]) -> Effect:
        """Return the effect of these factors, each at this level against its first."""

        def weight(at: int, level: str) -> float:
            if at not in chosen:
                return 1 / len(self.levels[at])
            return (level == chosen[at]) - (level == self.levels[at][0])

        weights = {c: prod(starmap(weight, enumerate(cell))) for c, cell in self.cells.items()}
        signs = [f"{level} − {self.levels[at][0]}" for at, level in chosen.items()]
        keys = (
            self.factors[at] + (f"_{level}" if len(self.levels[at]) > 2 else "")
            for at, level in chosen.items()
        )
        return Effect(
            " × ".join(self.factors[at] for at in chosen),
            " × ".join(f"({sign})" for sign in signs) if len(signs) > 1 else signs[0],
            "_".join(["interaction" if len(chosen) > 1 else "effect", *keys]).replace(" ", "_"),
            weights,
        )

    @cached_property
    def effects(self) -> list[Effect]:
        """Return the main effects, and then the interactions of each order."""
        return [
            self._effect(dict(zip(involved, others, strict=True)))
            for order in range(1, len(self.factors) + 1)
            for involved in combinations(range(len(self.factors)), order)
            for others in product(*(self.levels[at][1:] for at in involved))
        ]

    def _complete(
        self, values: Mapping[str, Mapping[str, float]]
    ) -> Iterator[tuple[list[str], list[str]]]:
        """Yield each set of conditions that an item should have, with the items that do."""
        blocks = defaultdict[tuple[str, ...], list[str]](list)
        for condition, cell in self.cells.items():
            blocks[tuple(cell[at] for at in self.between)].append(condition)
        for conditions in blocks.values():
            first, *others = (values.get(condition, {}) for condition in conditions)
            yield conditions, [item for item in first if all(item in own for own in others)]

    def estimates(
        self, values: Mapping[str, Mapping[str, float]]
    ) -> Iterator[tuple[Effect, Contrast]]:
        """Yield each effect that has items, from each condition's value for each item."""
        blocks = list(self._complete(values))
        for effect in self.effects:
            samples = [
                [sum(effect.weights[c] * values[c][item] for c in conditions) for item in items]
                for conditions, items in blocks
                if any(effect.weights[c] for c in conditions)
            ]
            if all(samples):
                yield effect, sum_of_means(samples)
