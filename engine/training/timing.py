"""How long a training will take, from a short trial on this machine or from a shipped run."""

import tempfile
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, cast

from groundtree.engine import catalog
from groundtree.engine.errors import counted
from groundtree.engine.events import Event, Learned, Progress, Report
from groundtree.engine.model import implementation
from groundtree.engine.runs.folder import Run
from groundtree.engine.settings import as_dict, build
from groundtree.engine.training.sources import with_earlier_sizes
from groundtree.engine.training.train import DEFAULT_SEED

# A trial is a whole training in small, as a curriculum makes the later steps slower.
_TRIAL_STEPS = 40
_ENOUGH_SECONDS, _MOST_SECONDS = 5, 15  # of steps: once it has validated, and until then
_NO_BEARING = "steps", "learning_rate", "weight_decay", "clip"  # on the time that a step takes


@dataclass(frozen=True)
class Pace:
    """The seconds that each part of a training takes."""

    setup: float
    step: float
    validation: float  # 0 where it is counted in the steps
    steps: int  # for a model that has no such setting, or chooses the number itself

    def overhead(self, settings: Any) -> float:
        snapshots = min(getattr(settings, "snapshots", 0), self.steps_of(settings))
        return self.setup + snapshots * self.validation

    def steps_of(self, settings: Any) -> int:
        return getattr(settings, "steps", 0) or self.steps

    def seconds(self, settings: Any) -> float:
        return self.overhead(settings) + self.step * self.steps_of(settings)

    def steps_within(self, seconds: float, settings: Any) -> int:
        """Return as many of the settings' steps as there is time for, to two figures."""
        if self.seconds(settings) <= seconds or not self.step:
            return self.steps_of(settings)
        return max(1, round(float(f"{(seconds - self.overhead(settings)) / self.step:.2g}")))


def bearing_on_pace(settings: Any) -> dict[str, Any]:
    return {name: value for name, value in as_dict(settings).items() if name not in _NO_BEARING}


def recorded_pace(spec: catalog.ModelSpec, data: Sequence[str], settings: Any) -> Pace | None:
    """Return the shipped run's pace, if it did the same work in a step. Its setup is not known."""
    if not spec.shipped.exists:
        return None
    record = spec.shipped.record()
    shipped: Any = build(spec.settings, record.settings)
    is_same_data = list(data) == [each.name for each in record.data]
    if not is_same_data or bearing_on_pace(shipped) != bearing_on_pace(settings):
        return None
    last = (spec.shipped.history() or [{}])[-1]
    if "seconds" not in last:
        return None
    return Pace(0, last["seconds"] / last["step"], 0, int(last["step"]))


@dataclass(frozen=True)
class _Lap:
    """What happened between two reports of progress."""

    seconds: float
    steps: float
    has_validated: bool


def _pace(setup: float, laps: list[_Lap], steps: int) -> Pace:
    if not laps:
        return Pace(setup, 0, 0, steps)
    first, *later = laps  # the first also warms up caches, or compiles
    plain = [lap for lap in later if not lap.has_validated] or later or laps
    step = sum(lap.seconds for lap in plain) / sum(lap.steps for lap in plain)
    extras = [lap.seconds - step * lap.steps for lap in later if lap.has_validated]
    warm_up = first.seconds - step * first.steps
    return Pace(setup + max(warm_up, 0), step, max(fmean(extras or [0]), 0), steps)


def measuring(
    spec: catalog.ModelSpec, data: Sequence[str], settings: Any, device: str
) -> Generator[Event, None, Pace]:
    """Train for a few seconds, and throw the run away."""
    yield (waiting := Progress(0, 0, "timing a few steps"))
    model, values = implementation(spec), as_dict(with_earlier_sizes(settings, None))
    is_validated_apart = "snapshots" in values
    if steps := min(values.get("steps", 0), _TRIAL_STEPS):
        values |= {"steps": steps} | ({"snapshots": 2} if is_validated_apart else {})
    began = time.monotonic()
    trainer = model.trainer(build(spec.settings, values), data, DEFAULT_SEED, device)
    setup, laps = 0.0, list[_Lap]()
    done, kept, kept_before = 0.0, 0, 0
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(cast(Any, trainer.fit(Run(Path(folder))))) as events,
    ):
        for event in events:
            now = time.monotonic()
            if isinstance(event, Learned):
                kept = len(event.snapshots)
                if not setup:
                    setup, began = now - began, now
            elif setup and isinstance(event, Progress) and event.total:
                steps = steps or event.total
                if (reached := steps * event.done / event.total) > done:
                    has_validated = is_validated_apart and kept > kept_before
                    laps.append(_Lap(now - began, reached - done, has_validated))
                    began, done, kept_before = now, reached, kept
                spent = sum(lap.seconds for lap in laps[1:] if not lap.has_validated)
                is_last_to_come = is_validated_apart and done + 1 >= steps  # it validates again
                if spent > _MOST_SECONDS or (kept and (spent > _ENOUGH_SECONDS or is_last_to_come)):
                    break
            yield waiting
    return _pace(setup or time.monotonic() - began, laps, steps)


def timing(
    model: str, data: Sequence[str], values: Mapping[str, Any], device: str
) -> Iterator[Event]:
    """Measure the pace as a job, whose report has the fields of a `Pace` as its metrics."""
    spec = catalog.find(model)[0]
    settings: Any = build(spec.settings, values)
    pace = yield from measuring(spec, data, settings, device)
    yield Report(asdict(pace), roughly(pace.seconds(settings)))


def roughly(seconds: float) -> str:
    """Say a duration no more exactly than an estimate deserves."""
    if seconds < 8:
        return "a few seconds"
    if seconds < 45:
        return f"about {10 * round(seconds / 10)} seconds"
    for unit, size, most in (("minute", 60, 90), ("hour", 3600, 48)):
        if (count := seconds / size) < most:
            return "about " + counted(round(count) if count < 20 else 5 * round(count / 5), unit)
    return "about " + counted(round(float(f"{seconds / 86_400:.2g}")), "day")
