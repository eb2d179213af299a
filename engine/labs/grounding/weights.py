"""Weights for features that are known by their names, and are named as they are met."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from groundtree.engine.errors import InputError
from groundtree.engine.runs.arrays import load_arrays, save_arrays

Numbers = NDArray[np.int32]
Weights = NDArray[np.floating[Any]]  # a row, or one number, for each feature


class Features:
    """Numbers for the names of features. 0 stands for none, and always weighs nothing."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        self.numbers = {name: at for at, name in enumerate(dict.fromkeys(["", *names]))}
        self.learned = frozenset(names)  # those that came with weights

    def __len__(self) -> int:
        return len(self.numbers)

    def number(self, name: str) -> int:
        return self.numbers.setdefault(name, len(self.numbers))

    def array(self, names: Sequence[str]) -> Numbers:
        return np.array([self.number(name) for name in names], np.int32)


def padded(weights: Weights, size: int) -> Weights:
    """With zeros for features that have been named since, and room for more."""
    if len(weights) >= size:
        return weights
    more = np.zeros((size + size // 4 - len(weights), *weights.shape[1:]), weights.dtype)
    return np.concatenate([weights, more])


def save_tables(path: Path, features: Features, tables: Sequence[Weights], **others: Any) -> None:
    """Only the features that weigh something are kept, together with their names."""
    tables = [padded(table, len(features))[: len(features)] for table in tables]
    kept = np.flatnonzero(np.any([own.reshape(len(own), -1).any(1) for own in tables], axis=0))
    names = list(features.numbers)
    listing = np.frombuffer("\n".join(names[row] for row in kept).encode(), np.uint8)
    own = {f"table {at}": table[kept] for at, table in enumerate(tables)}
    save_arrays(path, {"names": listing} | own | others)


def load_tables(
    path: Path, count: int, width: tuple[int, ...] = ()
) -> tuple[Features, list[Weights]]:
    """`width` is the shape of a row."""
    names = [f"table {at}" for at in range(count)]
    arrays = load_arrays(path, ["names", *names])
    features = Features(arrays["names"].tobytes().decode(errors="replace").split("\n"))
    if any(arrays[name].shape != (len(features) - 1, *width) for name in names):
        raise InputError(f"{path} does not fit the model that run.json describes")
    none = np.zeros((1, *width), np.float32)
    return features, [np.concatenate([none, arrays[name]]) for name in names]
