"""What the semantic parser and the reading policy share: passes over the examples of a world, and
being scored by outcomes."""

import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from groundtree.engine.errors import InputError
from groundtree.engine.events import Event, Learned, Note, Progress
from groundtree.engine.labs.grounding import scoring
from groundtree.engine.labs.grounding.inputs import read_input
from groundtree.engine.labs.grounding.scoring import Judged
from groundtree.engine.labs.grounding.settings import (
    POD_BAY,
    PROBES,
    ParserSettings,
    PolicySettings,
    TaskOptions,
)
from groundtree.engine.labs.grounding.worlds.base import Example, Form, World
from groundtree.engine.labs.grounding.worlds.tasks import (
    UNCONFIRMED,
    Task,
    read_task,
    store_world,
    stored_world,
)
from groundtree.engine.model import Model, Query
from groundtree.engine.runs.arrays import load_arrays
from groundtree.engine.runs.folder import Run

_GENERATED_DEV = 150


class Attempt(NamedTuple):
    end: Any  # the last state, or the value that answers a question
    meaning: str
    form: Form | None = None


def has_answer(example: Example) -> bool:
    return example.outcome is not None and example.kind != UNCONFIRMED


class Learner(ABC):
    """Training, a pass over the examples at a step."""

    device = "cpu"
    lacking = "a confirmed answer"  # what an example needs to be learned from

    def __init__(self, settings: ParserSettings | PolicySettings, task: Task, seed: int) -> None:
        self.steps, self.world, self.seed = settings.steps, task.world, seed
        self.records, self.done = task.records, 0
        usable = [each for each in task.examples if self.can_learn_from(each)]
        if not usable:
            raise InputError(f"no example has {self.lacking}, so there is nothing to learn from")
        left_out = len(task.examples) - len(usable)
        self.notes = [f"left out {left_out:,} examples without {self.lacking}"] * bool(left_out)
        Random(seed).shuffle(usable)
        kept_aside = int(settings.held_out * len(usable))
        self.examples, self.dev = usable[kept_aside:], list(filter(has_answer, usable[:kept_aside]))
        if POD_BAY in (record.name for record in task.records) and not self.dev:
            self.dev = read_task([POD_BAY], _GENERATED_DEV, "dev", forms=False).examples

    def can_learn_from(self, example: Example) -> bool:
        return has_answer(example)

    @abstractmethod
    def learn(self, example: Example, rng: Random) -> dict[str, float]:
        """Return measures, which are averaged over the pass."""

    @abstractmethod
    def attempts(self, examples: Sequence[Example]) -> Iterator[Attempt]: ...

    @abstractmethod
    def save(self, path: Path, step: int | None = None) -> None:
        """With a step, as a checkpoint."""

    @abstractmethod
    def restore(self, path: Path) -> None: ...

    def accuracy(self, examples: Sequence[Example]) -> float:
        pairs = zip(self.attempts(examples), examples, strict=True)
        return sum(self.world.outcome(own.end) == e.outcome for own, e in pairs) / len(examples)

    def one_pass(self) -> Generator[Event, None, dict[str, float]]:
        """The first goes from short texts to long ones."""
        rng, count, totals = (
            Random(f"{self.seed} {self.done}"),
            len(self.examples),
            dict[str, float](),
        )
        order = rng.sample(self.examples, count)
        for at, example in enumerate(
            order if self.done else sorted(order, key=lambda e: len(e.text))
        ):
            for name, value in self.learn(example, rng).items():
                totals[name] = totals.get(name, 0) + value
            if at % 50 == 0:
                yield Progress(self.done * count + at, self.steps * count, f"pass {self.done + 1}")
        self.done += 1
        return {name: total / count for name, total in totals.items()}

    def fit(self, run: Run) -> Iterator[Event]:
        store_world(run, self.world)
        if run.checkpoint.exists():
            self.done = int(load_arrays(run.checkpoint, ["step"])["step"].item())
            self.restore(run.checkpoint)
            more = self.done < self.steps
            yield Note(
                f"resuming after pass {self.done}" if more else "this run is already finished"
            )
        history = run.history()[: self.done]
        began = time.monotonic() - (history[-1]["seconds"] if history else 0)
        yield Learned(list(history), run.snapshots())
        while self.done < self.steps:
            row = yield from self.one_pass()
            row |= {"dev_accuracy": self.accuracy(self.dev)} if self.dev else {}
            history.append(
                {"step": self.done, **row, "seconds": round(time.monotonic() - began, 1)}
            )
            for path in (run.weights(self.done), run.weights()):
                self.save(path)
            run.write_history(history)
            self.save(run.checkpoint, self.done)
            yield Learned(list(history), run.snapshots())


class Follower(Model):
    """A trained model of one world."""

    def __init__(self, settings: Any, run: Run, snapshot: int | None, device: str) -> None:
        self.settings, self.world = settings, stored_world(run)

    @abstractmethod
    def attempt(self, example: Example, options: Any, world: World) -> Attempt:
        """`world` is that of the data, whose database or maps may not be the model's own."""

    def example(self, query: Query) -> Example:
        typed = read_input(query.text, query.gold)
        try:
            return self.world.example(typed)
        except InputError as error:
            raise InputError(f"{error} (this model's world is {self.world.name})") from None

    def task(self, data: str, options: TaskOptions, seed: int) -> Task:
        is_generated = data in (POD_BAY, PROBES)
        return read_task(
            [data], options.orders, f"fresh {seed}", forms=is_generated, own=self.world
        )

    def _judged(
        self, task: Task, attempts: list[Attempt], options: TaskOptions
    ) -> Iterator[Judged]:
        world = task.world
        for example in task.examples:
            attempts.append(own := self.attempt(example, options, world))
            outcome, goal = world.outcome(own.end), example.outcome
            said = world.show_outcome(outcome), "" if goal is None else world.show_outcome(goal)
            is_right = outcome == goal if has_answer(example) else None
            yield Judged(world.typed(example), *said, own.meaning, is_right, example.kind)

    def predict(self, data: str, options: TaskOptions) -> Iterator[Event]:
        task = self.task(data, options, seed=0)
        yield from scoring.predictions(self._judged(task, [], options), len(task.examples))

    def _paragraphs(self, task: Task, attempts: Sequence[Attempt], options: TaskOptions) -> float:
        """Each sentence starts where the model ended the one before."""
        results, state, world = list[bool](), None, task.world
        for example, own in zip(task.examples, attempts, strict=True):
            if example.continues:
                results.pop()
                if state != example.start:
                    own = self.attempt(replace(example, start=state), options, world)
            state = own.end
            results.append(world.ends_alike(world.outcome(state), example.outcome))
        return sum(results) / len(results)

    def evaluate(self, data: str, options: TaskOptions, seed: int) -> Iterator[Event]:
        task, attempts = self.task(data, options, seed), list[Attempt]()
        scoring.require_answers(answered := list(map(has_answer, task.examples)), data)
        if unscored := answered.count(False):
            yield Note(
                f"{unscored:,} examples have no confirmed answer, and are listed but not scored"
            )
        judged = yield from scoring.listing(self._judged(task, attempts, options), len(answered))
        more = {}
        pairs = zip(attempts, task.examples, strict=True)
        if forms := [
            own.form == each.form for own, each in pairs if each.form and own.form is not None
        ]:
            more["form_accuracy"] = sum(forms) / len(forms)
        if any(example.continues for example in task.examples):
            yield Progress(0, 0, "following whole paragraphs")
            more["paragraph_accuracy"] = self._paragraphs(task, attempts, options)
        yield scoring.report(
            judged, "instructions" if task.world.has_actions else "questions", **more
        )
