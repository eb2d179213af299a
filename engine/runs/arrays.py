"""Named NumPy arrays as safetensors, for models that do without torch."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from groundtree.engine.errors import InputError
from groundtree.engine.files import write_file

Arrays = dict[str, NDArray[Any]]


def save_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    path.parent.mkdir(exist_ok=True)
    write_file(path, save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))


def load_arrays(path: Path, expected: Iterable[str] = ()) -> Arrays:
    try:
        arrays = load(path.read_bytes())
    except SafetensorError:
        raise InputError(f"{path} is truncated or damaged") from None
    if not arrays.keys() >= set(expected):
        raise InputError(f"{path} does not fit the model that run.json describes")
    return {name: array.copy() for name, array in arrays.items()}  # the originals are read-only
