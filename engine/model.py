"""What a lab implements for each of its models."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

from groundtree.engine import catalog
from groundtree.engine.errors import InputError
from groundtree.engine.events import Event, Inspected
from groundtree.engine.runs.folder import Data, Run
from groundtree.engine.settings import build

Phrases = set[tuple[int, int]]


@dataclass(frozen=True)
class Query:
    """One input, and everything else that decides what inspecting it shows."""

    model: str
    text: str
    gold: str = ""
    moves: tuple[str, ...] = ()  # made by the user; the model carries on after them
    choice: int = 0  # which of the model's alternatives to show; 0 is its best
    compare: str = ""  # a second model
    snapshot: int | None = None  # a training step at which the run kept its weights
    options: Mapping[str, Any] = field(default_factory=dict)


class Trainer(Protocol):
    """A training job whose data has been read and found usable."""

    @property
    def records(self) -> list[Data]: ...

    @property
    def notes(self) -> list[str]: ...

    @property
    def device(self) -> str: ...

    def fit(self, run: Run) -> Iterator[Event]:
        """Train into `run`, going on from whatever it already holds."""


class Model(ABC):
    """A trained model. `settings` and `options` are of the types that its spec names."""

    @abstractmethod
    def __init__(self, settings: Any, run: Run, snapshot: int | None, device: str) -> None: ...

    @staticmethod
    @abstractmethod
    def trainer(settings: Any, data: Sequence[str], seed: int, device: str) -> Trainer: ...

    @abstractmethod
    def inspect(self, query: Query, options: Any, rival: Inspected | None) -> Inspected:
        """Run the model on one input. `rival` holds the results of the model `query.compare`."""

    def preview(self, query: Query, options: Any) -> Inspected | None:
        """Return what can be shown at once, where `inspect` would keep the user waiting."""
        return None

    @abstractmethod
    def predict(self, data: str, options: Any) -> Iterator[Event]:
        """Yield `Output` for every input, in order."""

    @abstractmethod
    def evaluate(self, data: str, options: Any, seed: int) -> Iterator[Event]:
        """Yield the data as `Listed`, then `Scored` rows and `Report`s."""

    def phrases(self, data: str, options: Any) -> list[Phrases]:
        """Return the spans of each sentence's induced tree, if any, to compare runs by."""
        return []

    def sample(self, count: int, options: Any, seed: int) -> list[str]:
        """Draw inputs from the model, if its spec says that it `samples`."""
        raise NotImplementedError


class PretrainedModel(Model):
    """A Hugging Face model that is used as it comes. `name` is `hf:NAME` or its folder."""

    def __init__(self, name: str, run: Run, snapshot: int | None, device: str) -> None:
        if snapshot is not None:
            raise InputError(f"{name} is pretrained, and has no snapshots")
        self.name, self.device = name, device

    @staticmethod
    def trainer(settings: Any, data: Sequence[str], seed: int, device: str) -> Trainer:
        raise InputError("a pretrained model is used as it is, and cannot be trained here")


def implementation(spec: catalog.ModelSpec) -> type[Model]:
    kind: type[Model] = catalog.resolve(spec.implementation)
    return kind


@lru_cache(maxsize=6)
def _load(spec: catalog.ModelSpec, run: Run, snapshot: int | None, device: str, _: int) -> Model:
    return implementation(spec)(build(spec.settings, run.record().settings), run, snapshot, device)


def load(model: str | Path, device: str = "cpu", snapshot: int | None = None) -> Model:
    """Load a model. Recently used ones are cached until their weights change on disk."""
    spec, run = catalog.find(model)
    if spec.is_pretrained:
        return implementation(spec)(spec.id, run, snapshot, device)
    weights = run.weights(snapshot)
    if not weights.exists():
        if spec.unshipped and run == spec.shipped:
            raise InputError(f"{model} comes untrained: {spec.unshipped}")
        if snapshot is None:
            raise InputError(f"{model} has no weights yet; train it further first")
        kept = ", ".join(map(str, run.snapshots())) or "none"
        raise InputError(f"{model} has no snapshot at step {snapshot}; it has {kept}")
    return _load(spec, Run(run.path.absolute()), snapshot, device, weights.stat().st_mtime_ns)
