"""Several runs from one request: every combination of a grid of settings, at every seed.

A group is a folder of runs that differ only in their seeds, and a grid is a folder of groups:
`RUN/size=32,dropout=0.1/seed-1`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any
from urllib.parse import quote as percent_encoded

from groundtree.engine import catalog
from groundtree.engine.corpora.datasets import permanent_name
from groundtree.engine.errors import InputError, quote
from groundtree.engine.events import Event
from groundtree.engine.runs.folder import Run
from groundtree.engine.settings import build, check_seed
from groundtree.engine.training.executors import Task, choose_executor, together
from groundtree.engine.training.train import DEFAULT_SEED, training

MAX_RUNS = 1000

Grid = Mapping[str, Sequence[Any]]


def read_grid(entries: Sequence[str]) -> dict[str, list[str]]:
    """Read a grid from entries such as `size=32,64`. One entry may hold several, between spaces."""
    grid: dict[str, list[str]] = {}
    for entry in (part for each in entries for part in re.split(r"[\s;]+(?=\w+ *=)", each.strip())):
        name, _, listed = (part.strip() for part in entry.partition("="))
        values = [value.strip() for value in listed.split(",")]
        if entry and (not all(values) or name in grid):
            raise InputError(
                f"a grid lists each setting once, as in size=32,64; not {quote(entry)}"
            )
        grid |= {name: values} if entry else {}
    return grid


@dataclass(frozen=True)
class Sweep:
    model: str
    folder: Path
    data: Sequence[str]
    values: Mapping[str, Any]
    seed: int | None = None  # the first
    seeds: int | None = None
    grid: Grid | None = None
    device: str = "auto"

    def _groups(self) -> dict[Path, dict[str, Any]]:
        grid = {name: list(dict.fromkeys(values)) for name, values in (self.grid or {}).items()}
        if both := grid.keys() & self.values.keys():
            raise InputError(f"{min(both)} is both set and in the grid")
        if (
            not 1
            <= prod(map(len, grid.values())) * (1 if self.seeds is None else self.seeds)
            <= MAX_RUNS
        ):
            raise InputError(f"the seeds and the grid must make between 1 and {MAX_RUNS:,} runs")
        groups = {}
        for chosen in product(*grid.values()):
            own = dict(zip(grid, chosen, strict=True))
            name = ",".join(
                f"{k}={percent_encoded(str(v), safe='')}" for k, v in sorted(own.items())
            )
            groups[self.folder / name] = {**self.values, **own}
        return groups

    def _seeds(self, group: Path) -> dict[Path, int | None]:
        if self.seeds is None or (self.seeds == 1 and not any(group.glob("seed-*"))):
            return {group: self.seed}
        first = DEFAULT_SEED if self.seed is None else self.seed
        return {group / f"seed-{n}": check_seed(n) for n in range(first, first + self.seeds)}

    def runs(self) -> dict[Path, Task]:
        """Return the runs to train, having checked every setting of every one."""
        spec, tasks = catalog.trainable(self.model), {}
        for group, values in self._groups().items():
            build(spec.settings, values)
            for folder, seed in self._seeds(group).items():
                if held := next(
                    (p for p in (self.folder, group) if p != folder and Run(p).exists), None
                ):
                    raise InputError(f"{held} is a single run; choose a new folder for several")
                tasks[folder] = Task(
                    training, (spec.id, folder, self.data, values, seed, self.device)
                )
        return tasks


def _on_shared_disk(mark: Path, *arguments: Any) -> Iterator[Event]:
    if not mark.is_dir():
        raise InputError(f"the worker cannot see {mark}; choose a folder that the cluster shares")
    return training(*arguments)


def sweeping(sweep: Sweep, cluster: str = "", jobs: int | None = None) -> Iterator[Event]:
    """Train a sweep's runs.

    Finished ones stay as they are, so the same request resumes the rest.
    """
    tasks = sweep.runs()
    if len(tasks) == 1 and not cluster:
        ((work, arguments),) = tasks.values()
        yield from work(*arguments)
        return
    if cluster:  # its workers have other working directories
        data = list(map(permanent_name, sweep.data))
        sweep = replace(sweep, folder=sweep.folder.absolute(), data=data)
        sweep.folder.mkdir(parents=True, exist_ok=True)
        tasks = {
            folder: Task(_on_shared_disk, (sweep.folder, *task.arguments))
            for folder, task in sweep.runs().items()
        }
    named = {str(path.relative_to(sweep.folder)): task for path, task in tasks.items()}
    yield from together(choose_executor(cluster, jobs), named)
