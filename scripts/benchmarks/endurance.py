"""Whether memory grows as the window is taken through every lab, mode, model and input, many times.

The first rounds load what is meant to be kept; growth is measured over the rounds after them.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator

from benchmarks import Measure, in_own_process, longest_stall, report

_WARM_ROUNDS, _ROUNDS = 4, 4


def _megabytes(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


def _drive(rounds: int) -> Iterator[Measure]:
    from PySide6.QtCore import QObject

    from groundtree.engine import catalog
    from groundtree.explorer.drawing.application import windowed_application
    from groundtree.explorer.shell.jobs import Job
    from groundtree.explorer.shell.launch import open_window

    application, window = windowed_application(), open_window()

    def is_idle() -> bool:
        return not any(lane.job for lane in window.engine.inspecting.lanes)

    def tour(number: int) -> Iterator[None]:
        """Pauses after each switch. Models that share their views are shown by one of them."""
        for position, lab in enumerate(catalog.labs()):
            window.labs.setCurrentRow(position)
            page = window.lab
            yield
            trained = [spec for spec in lab.models if not spec.unshipped]
            for spec in {spec.views: spec for spec in reversed(trained)}.values():
                page.choose_model(spec.id)
                yield
                page.inspection.ask(text=spec.examples[number % 2 % len(spec.examples)].text)
                yield
                for panel in page.inspect.panels:
                    panel.turn_tab(1)
                    yield
            for mode in reversed(range(len(page.pages))):
                page.modes.setCurrentIndex(mode)
                yield
            if page.corpus.job:
                page.corpus.job.cancel()

    def go_round(count: int) -> int:
        return len([longest_stall(is_idle) for number in range(count) for _ in tour(number)])

    def census() -> tuple[int, dict[tuple[str, str], float]]:
        longest_stall(lambda: is_idle() and not window.jobs.rows)
        gc.collect()
        worker = window.engine.inspecting.lanes[0].worker
        assert worker and worker.process.pid
        jobs = sum(isinstance(each, Job) for each in gc.get_objects())  # they have no parent
        objects = len(window.findChildren(QObject)) + len(application.topLevelWidgets()) + jobs
        return worker.process.pid, {
            ("window's memory", "MB"): _megabytes(os.getpid()),
            ("inspecting worker's memory", "MB"): _megabytes(worker.process.pid),
            ("Qt objects", ""): objects,
        }

    go_round(_WARM_ROUNDS)
    first_worker, before = census()
    switches = go_round(rounds)
    last_worker, after = census()
    for (what, unit), amount in before.items():
        yield f"{what}, once warm", amount, unit
        yield f"{what}, growth in {switches:,} switches", after[what, unit] - amount, unit
    yield "the worker was replaced", first_worker != last_worker, ""
    window.close()


def measure() -> Iterator[Measure]:
    return in_own_process(__name__, str(_ROUNDS))


if __name__ == "__main__":
    report(_drive(int(sys.argv[1])))
