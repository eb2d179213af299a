"""Lessons, each a mix of tasks, and a school that moves on when one is passed."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from groundtree.engine.labs.agent.settings import AgentSettings
from groundtree.engine.world.lexicon import COLOURS, SHAPES
from groundtree.engine.world.tasks import Task, Trial

Lesson = dict[Task, float]  # with the weight of each

PASS_RATE = 0.8
_WINDOW = 400  # episodes


def lessons(settings: AgentSettings) -> list[Lesson]:
    """The last is the task itself."""
    pair = Task(shapes=SHAPES[: settings.shapes], colours=COLOURS[: settings.colours])
    word, rooms = replace(pair, kind="word"), replace(pair, kind="two-rooms")
    facing = replace(rooms, start="facing")
    if settings.task == "all":
        first: Lesson = {pair: 6, word: 3}
        second = first | {replace(pair, kind="size"): 0.7, replace(pair, kind="shade"): 0.7}
        second |= {replace(pair, kind="attributes"): 1.5, replace(pair, objects=3): 1, facing: 1.5}
        last = second | {pair: 3, word: 2, facing: 0.5, rooms: 2, replace(pair, kind="in-room"): 1}
        last |= {replace(pair, kind="next-to"): 2, replace(pair, objects=5, start="anywhere"): 0.5}
        course = [first, second, last]
    elif settings.task in ("two-rooms", "in-room"):
        course = [{pair: 1}, {facing: 1}, {replace(pair, kind=settings.task): 1}]
    else:
        course = [{word: 1}, {replace(pair, kind=settings.task): 1}]
    return course if settings.curriculum else course[-1:]


class School:
    def __init__(self, course: Sequence[Lesson], rng: Random, lesson: int = 0) -> None:
        self.course, self.lesson, self._rng = course, lesson, rng
        self._recent: deque[bool] = deque(maxlen=_WINDOW)

    def draw(self) -> Trial:
        tasks = self.course[self.lesson]
        return self._rng.choices(list(tasks), list(tasks.values()))[0].draw(self._rng)

    def mark(self, succeeded: bool) -> None:
        self._recent.append(succeeded)
        if self.lesson + 1 < len(self.course) and sum(self._recent) >= PASS_RATE * _WINDOW:
            self.lesson += 1
            self._recent.clear()
