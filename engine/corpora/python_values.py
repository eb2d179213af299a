"""Take the lists, trees and data frames that a script gives as data, without importing pandas."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from groundtree.engine.corpora.treebank import is_tree
from groundtree.engine.errors import InputError
from groundtree.engine.trees.tree import Tree, escape

_MISSING = "None", "nan", "<NA>", "NaT"  # how Python, NumPy and pandas print no value


@dataclass(frozen=True)
class Frame:
    headings: list[str]
    rows: list[Sequence[Any]]


def _is_nltk_tree(value: object) -> bool:
    return isinstance(value, list) and hasattr(value, "leaves")


def _is_tree_object(value: object) -> bool:
    return isinstance(value, Tree) or _is_nltk_tree(value)


def _nltk_brackets(node: Any) -> str:
    """Unlike NLTK's own printing, this escapes a word that is a bracket."""
    if _is_nltk_tree(node):
        return f"({escape(str(node.label()))} {' '.join(map(_nltk_brackets, node))})"
    is_tagged = isinstance(node, tuple) and len(node) == 2
    return f"({escape(node[1])} {escape(node[0])})" if is_tagged else escape(str(node))


def plain(value: Any) -> Any:
    """Return Python's own form of a value: None if it is missing, and a tree in brackets."""
    if isinstance(value, str):
        return value
    if _is_tree_object(value):
        return value.brackets() if isinstance(value, Tree) else _nltk_brackets(value)
    if str(value) in _MISSING:
        return None
    return value.item() if getattr(value, "shape", None) == () else value


def text_of(value: object) -> str:
    """Return a plain value as a cell. One gap makes floats of a data frame's whole numbers."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else re.sub(r"\r\n?", "\n", str(value))


def is_bracketed(text: str) -> bool:
    """Return whether it is meant as a tree, unlike a sentence with words outside its brackets."""
    if not is_tree(text):
        return False
    depths = accumulate((letter == "(") - (letter == ")") for letter in text)
    return all(
        depth > 0 or not letter.isalnum() for letter, depth in zip(text, depths, strict=True)
    )


def _columns_of(data: Any, name: str) -> list[tuple[Any, Any]] | None:
    """Return the headings and columns of a data frame, or of a dictionary of lists."""
    if hasattr(data, "reset_index") and hasattr(data, "columns"):
        named = [level for level in data.index.names if level and level not in data.columns]
        return list((data.reset_index(named) if named else data).items())
    if hasattr(data, "columns"):
        return [(heading, data[heading]) for heading in data.columns]
    if not isinstance(data, Mapping):
        return None
    are_lists = all(hasattr(own, "__len__") and not isinstance(own, str) for own in data.values())
    if not are_lists or len(set(map(len, data.values()))) > 1:
        raise InputError(f"{name}: a dictionary must hold lists of one length, as its columns")
    return list(data.items())


def _of_dictionaries(rows: list[Any], name: str) -> Frame:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping):
            raise InputError(f"row {number} of {name} is not a dictionary, as the first is")
    keys = list(dict.fromkeys(key for row in rows for key in row))
    return Frame(list(map(str, keys)), [[plain(row.get(key)) for key in keys] for row in rows])


def contents(data: Any, name: str) -> Frame | list[str]:
    """Return a table, or else the text of each element. `name` is what messages call the data."""
    if (columns := _columns_of(data, name)) is not None:
        if len(columns) != 1 or isinstance(columns[0][0], str):
            cells = (map(plain, column) for _, column in columns)
            if not (rows := list[Sequence[Any]](zip(*cells, strict=True))):
                raise InputError(f"{name} is empty")
            return Frame([str(heading) for heading, _ in columns], rows)
        data = columns[0][1]  # a list that was made a data frame
    if _is_tree_object(data):
        data = [data]
    if not isinstance(data, Iterable) or isinstance(data, bytes):
        wanted = "a name, a path, a list or a data frame"
        raise InputError(f"{name} must be {wanted}, and not {type(data).__name__}")
    if not (elements := list(data)):
        raise InputError(f"{name} is empty")
    if isinstance(elements[0], Mapping):
        return _of_dictionaries(elements, name)
    values = list(map(plain, elements))
    for number, value in enumerate(values, 1):
        if not isinstance(value, str | None):
            raise InputError(
                f"row {number} of {name} is of type {type(value).__name__}; give a string or a "
                "tree for each input, or a dictionary such as {'sentence': …, 'label': …}"
            )
    return list(map(text_of, values))
