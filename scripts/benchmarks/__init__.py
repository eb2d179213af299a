"""What `bench.py` times, a module for each part of Groundtree."""

import sys
import time
from collections.abc import Callable

from groundtree.engine.corpora import toy_english
from groundtree.engine.corpora.datasets import data_folder
from groundtree.engine.corpora.treebank import read_treebank
from groundtree.engine.trees.tree import Tree

Measure = tuple[str, float, str]


def seconds(work: Callable[..., object], *arguments: object, **keywords: object) -> float:
    began = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - began


def gum_trees(split: str) -> list[Tree]:
    if (data_folder() / "gum").exists():
        return read_treebank(f"gum:{split}").trees
    print(f"gum is not in {data_folder()}; timing {toy_english.NAME} instead", file=sys.stderr)
    return toy_english.generate(5000, seed=len(split))
