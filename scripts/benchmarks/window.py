"""The real window, in a process of its own so that its start is timed too."""

import random
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from benchmarks import Measure, gum_trees, in_own_process, longest_stall, report, seconds


def _drive(launched: float, folder: Path) -> Iterator[Measure]:
    from groundtree.explorer import cli  # noqa: F401  (the real command imports it first)
    from groundtree.explorer.drawing.application import windowed_application
    from groundtree.explorer.shell.launch import open_window

    application = windowed_application()

    window = open_window()
    longest_stall(window.windowHandle().isExposed)
    yield "window on screen", time.time() - launched, "s"
    lab, inspection = window.lab, window.lab.inspection
    longest_stall(lambda: inspection.found)
    yield "first parse drawn", time.time() - launched, "s"

    def show(text: str) -> None:
        inspection.ask(text=text)
        longest_stall(lambda: not inspection.is_busy)

    def step_to(step: int) -> None:
        inspection.seek(step)
        application.processEvents()

    *short, long = (folder / "sentences.txt").read_text(encoding="utf-8").splitlines()
    yield "a new 20-word sentence drawn", 1000 * mean(seconds(show, text) for text in short), "ms"
    for words, text in ((20, short[0]), (100, long)):
        show(text)
        times = sorted(1000 * seconds(step_to, step) for step in range(inspection.steps))
        yield f"a timeline step, {words} words: mean", mean(times), "ms"
        yield f"a timeline step, {words} words: slowest", times[-1], "ms"

    show(short[0])
    lab.modes.setCurrentIndex(2)
    lab.train.form.show_fields(lab.train.form.fields, {"steps": 150})
    application.processEvents()
    lab.train.start.click()
    yield "longest stall while training", longest_stall(lambda: not lab.train.jobs), "ms"
    began = time.perf_counter()
    window.open(str(folder / "large.mrg"))
    stall = longest_stall(lambda: len(lab.corpus.table.content.order) == 40_000)
    yield "40,000 trees listed", time.perf_counter() - began, "s"
    stall = max(stall, longest_stall(lambda: time.perf_counter() > began + 15))
    yield "longest stall while listing and scoring them", stall, "ms"
    window.close()


def measure() -> Iterator[Measure]:
    dev = gum_trees("dev")
    texts = [" ".join(tree.words) for tree in dev if len(tree.words) == 20][:20]
    with tempfile.TemporaryDirectory() as folder:
        lines = [*texts, " ".join(texts[:5]).replace(" . ", " ; ")]
        Path(folder, "sentences.txt").write_text("\n".join(lines), encoding="utf-8")
        trees = random.Random(0).choices(dev, k=40_000)
        Path(folder, "large.mrg").write_text("\n".join(t.brackets() for t in trees), "utf-8")
        yield from in_own_process(__name__, str(time.time()), folder)


if __name__ == "__main__":
    report(_drive(float(sys.argv[1]), Path(sys.argv[2])))
