"""Groundtree's models, without any window. Importing this does not load torch."""

from groundtree.engine.errors import InputError
from groundtree.engine.verbs import (
    compare,
    evaluate,
    experiment,
    inspect,
    models,
    predict,
    sample,
    score,
    search,
    train,
)

__all__ = [
    "InputError",
    "compare",
    "evaluate",
    "experiment",
    "inspect",
    "models",
    "predict",
    "sample",
    "score",
    "search",
    "train",
]
