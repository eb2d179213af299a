"""Groundtree's models, without any window. Importing this does not load torch."""

from groundtree.engine.errors import InputError
from groundtree.engine.verbs import (
    evaluate,
    experiment,
    inspect,
    models,
    predict,
    sample,
    score,
    train,
)

__all__ = [
    "InputError",
    "evaluate",
    "experiment",
    "inspect",
    "models",
    "predict",
    "sample",
    "score",
    "train",
]
