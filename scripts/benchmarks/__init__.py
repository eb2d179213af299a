"""What `bench.py` times, a module for each part of Groundtree."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from groundtree.engine.corpora import toy_english
from groundtree.engine.corpora.datasets import data_folder
from groundtree.engine.corpora.treebank import read_treebank
from groundtree.engine.trees.tree import Tree

Measure = tuple[str, float, str]


def seconds(work: Callable[..., object], *arguments: object, **keywords: object) -> float:
    began = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - began


def cpu_seconds(work: Callable[..., object], *arguments: object, **keywords: object) -> float:
    began = time.process_time()
    work(*arguments, **keywords)
    return time.process_time() - began


def megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def peak_megabytes(who: int = resource.RUSAGE_SELF) -> float:
    return megabytes(resource.getrusage(who))


def in_own_process(module: str, *arguments: str) -> Iterator[Measure]:
    """What the module `report`s when it is run. A window there has a home of its own."""
    with tempfile.TemporaryDirectory() as home:
        variables = os.environ | {"GROUNDTREE_HOME": home, "XDG_CONFIG_HOME": home}
        if sys.platform == "linux" and not os.getenv("DISPLAY"):
            variables["QT_QPA_PLATFORM"] = "offscreen"
        command, scripts = [sys.executable, "-m", module, *arguments], Path(__file__).parents[1]
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=scripts, env=variables) as child:
            yield from map(json.loads, child.stdout)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)


def report(measures: Iterable[Measure]) -> None:
    for each in measures:
        print(json.dumps(each), flush=True)


def longest_stall(is_done: Callable[[], object]) -> float:
    """Keep a window going until then. Milliseconds."""
    from PySide6.QtCore import QCoreApplication, QEventLoop, QTimer

    loop, timer, ticks = QEventLoop(), QTimer(interval=1), [time.perf_counter()]
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.timeout.connect(lambda: is_done() and loop.quit())
    timer.start()
    loop.exec()
    QCoreApplication.processEvents()
    ticks.append(time.perf_counter())
    return 1000 * max(later - earlier for earlier, later in pairwise(ticks))


def gum_trees(split: str) -> list[Tree]:
    if (data_folder() / "gum").exists():
        return read_treebank(f"gum:{split}").trees
    print(f"gum is not in {data_folder()}; timing {toy_english.NAME} instead", file=sys.stderr)
    return toy_english.generate(5000, seed=len(split))
