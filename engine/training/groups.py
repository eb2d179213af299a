"""Finding the runs under a folder, and telling how far each has come."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from groundtree.engine.errors import InputError, quote
from groundtree.engine.files import home_folder
from groundtree.engine.hub import is_pretrained
from groundtree.engine.results import Column, Row, Table
from groundtree.engine.runs.folder import Run
from groundtree.engine.training.sources import changed_settings, has_same_data

_DEEPEST = 3  # a folder of sweeps, of groups, of runs
_COLUMNS = (
    *(Column("run"), Column("model"), Column("seeds", "count"), Column("state")),
    *(Column("best on dev"), Column("data")),
)


def runs_folder() -> Path:
    """Return the folder in which the app keeps the runs that it starts."""
    return home_folder() / "runs"


def is_training(run: Run) -> bool:
    if not run.lock.exists():
        return False
    try:
        with FileLock(run.lock, timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # someone else's folder
        return False


def best_row(run: Run) -> dict[str, float]:
    """Return the row of the history whose weights were kept, or the last if none is validated."""
    history = run.history()
    validated = [row for row in history if any(name.startswith("dev_") for name in row)]
    if not validated:
        return history[-1] if history else {}
    decisive = next(name for name in validated[0] if name.startswith("dev_"))
    if decisive == "dev_loss":  # of the n-gram model, which keeps its highest order
        return validated[-1]
    scored = [row for row in validated if not math.isnan(row.get(decisive, math.nan))]
    return max(reversed(scored), key=lambda row: row[decisive], default={})


def has_diverged(run: Run) -> bool:
    rows = run.history()[-1:]
    return any(math.isnan(row[name]) for row in rows for name in row if name.endswith("loss"))


def is_finished(run: Run) -> bool:
    steps, history = run.record().settings.get("steps"), run.history()
    is_at_end = not steps or (bool(history) and history[-1]["step"] >= steps)
    return is_at_end and run.weights().exists() and not has_diverged(run)


@dataclass(frozen=True)
class Group:
    """A set of runs that differ only in their seeds, or a single run."""

    name: str
    path: Path
    runs: tuple[Run, ...]

    @cached_property
    def model(self) -> str:
        return self.runs[0].record().model

    def check(self) -> None:
        records = [run.record() for run in self.runs]
        for run, record in zip(self.runs, records, strict=True):
            other = changed_settings(records[0], record)
            if record.model != records[0].model:
                other = ["model"]
            if other or not has_same_data(records[0], record):
                what = min(other, default="its data")
                raise InputError(f"{run.path} differs from the other seeds in {what}")

    @property
    def state(self) -> str:
        finished = sum(map(is_finished, self.runs))
        if finished == len(self.runs):
            return "finished"
        state = "training" if any(map(is_training, self.runs)) else "stopped"
        if state == "stopped" and any(map(has_diverged, self.runs)):
            state = "diverged"
        return f"{state}, {finished} of {len(self.runs)} done" if len(self.runs) > 1 else state

    def row(self) -> Row:
        try:
            bests = list(map(best_row, self.runs))
            name = next((name for name in bests[0] if name.startswith("dev_")), "")
            values = [best[name] for best in bests if name in best]
            best = f"{name[4:]} {sum(values) / len(values):.3f}" if values else ""
            data = "; ".join(Path(entry.name).name for entry in self.runs[0].record().data)
            return self.name, self.model, len(self.runs), self.state, best, data
        except (InputError, OSError) as error:
            return self.name, "", len(self.runs), "damaged", "", str(error)

    def rename(self, name: str) -> Path:
        target = self.path.parent / (name := name.strip())
        if not name or name[0] == "." or set(name) & set('/\\:*?"<>|'):
            raise InputError(f"{quote(name)} cannot be the name of a folder")
        if target.exists():
            raise InputError(f"there already is a {quote(name)} in {self.path.parent}")
        self.check_idle()
        return self.path.rename(target)

    def check_idle(self) -> None:
        if any(map(is_training, self.runs)):
            raise InputError(f"{self.name} is being trained; stop it first")


def _groups(folder: Path, name: str, depth: int) -> Iterator[Group]:
    seeds = [Run(path.parent) for path in folder.glob("seed-*/run.json")]
    if Run(folder).exists:
        yield Group(name, folder, (Run(folder),))
    elif seeds:
        yield Group(name, folder, tuple(sorted(seeds, key=lambda r: (len(r.path.name), r.path))))
    elif depth < _DEEPEST:
        for inner in sorted(folder.glob("[!.]*/")):
            yield from _groups(inner, f"{name}/{inner.name}".lstrip("/"), depth + 1)


def groups_under(folder: Path) -> list[Group]:
    """Find groups, named by their paths from the folder's parent or from the app's folder."""
    folder = folder.expanduser().absolute()
    name = "" if folder == runs_folder() else folder.name
    if name.startswith("seed-"):
        name = f"{folder.parent.name}/{name}"
    return list(_groups(folder, name, 0))


def find_groups(folders: Sequence[Path]) -> list[Group]:
    found = {folder: groups_under(folder) for folder in folders}
    if empty := [folder for folder, groups in found.items() if not groups]:
        if is_pretrained(name := str(empty[0])):
            advice = f"to set it beside others, use `evaluate {name} --set beside=MODEL,MODEL`"
            raise InputError(f"{name} is pretrained, so it has no runs; {advice}")
        raise InputError(f"{empty[0]} holds no runs")
    groups = list({group.path: group for own in found.values() for group in own}.values())
    names = [group.name for group in groups]
    return [g if names.count(g.name) == 1 else Group(str(g.path), g.path, g.runs) for g in groups]


def listing(groups: Sequence[Group]) -> Table:
    return Table(_COLUMNS, tuple(group.row() for group in groups))
