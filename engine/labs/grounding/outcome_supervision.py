"""Training and scoring by outcomes, which the semantic parser and the reading policy share."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

from groundtree.engine.errors import InputError, counted, helped_by
from groundtree.engine.events import Event, Note, Progress
from groundtree.engine.labs.grounding import scoring
from groundtree.engine.labs.grounding.data.splits import unseen_part
from groundtree.engine.labs.grounding.inputs import read_input
from groundtree.engine.labs.grounding.scoring import ScoredAnswer
from groundtree.engine.labs.grounding.settings import POD_BAY, PROBES, TaskOptions
from groundtree.engine.labs.grounding.worlds.base import Form, World, WorldExample
from groundtree.engine.labs.grounding.worlds.tasks import (
    UNCONFIRMED,
    WorldData,
    evaluation_part,
    load_world,
    read_task,
    save_world,
)
from groundtree.engine.model import Model, Query
from groundtree.engine.results import Result
from groundtree.engine.runs.folder import Run
from groundtree.engine.training.epochs import EpochTrainer

_GENERATED_DEV_SIZE = 150


class Prediction(NamedTuple):
    end: Any  # the last state, or the value that answers a question
    meaning: str
    form: Form | None = None


def has_answer(example: WorldExample) -> bool:
    return example.outcome is not None and example.kind != UNCONFIRMED


class OutcomeTrainer(EpochTrainer):
    """An online learner, which updates its weights after each example."""

    requirement = "a confirmed answer"  # what an example needs to be learned from

    def __init__(self, task: WorldData, epochs: int, held_out: float, seed: int) -> None:
        super().__init__(epochs, seed)
        self.world, self.records, self.notes = task.world, task.records, list(task.notes)
        if not (usable := list(filter(self.can_learn_from, task.examples))):
            raise InputError(
                f"no example has {self.requirement}, so there is nothing to learn from"
            )
        if left_out := len(task.examples) - len(usable):
            self.notes.append(f"left out {counted(left_out, 'example')} without {self.requirement}")
        # `hold_out` spares a tenth at most, and a saved run must resume on the split of its seed.
        Random(seed).shuffle(usable)
        dev_size = int(held_out * len(usable))
        self.examples, self.dev = usable[dev_size:], list(filter(has_answer, usable[:dev_size]))
        if POD_BAY in (record.name for record in task.records) and not self.dev:
            self.dev = read_task([POD_BAY], _GENERATED_DEV_SIZE, "dev", forms=False).examples

    def can_learn_from(self, example: WorldExample) -> bool:
        return has_answer(example)

    @abstractmethod
    def learn(self, example: WorldExample, rng: Random) -> dict[str, float]:
        """Update the weights, and return metrics that are averaged over the epoch."""

    @abstractmethod
    def predictions(self, examples: Sequence[WorldExample]) -> Iterator[Prediction]: ...

    def accuracy(self, examples: Sequence[WorldExample]) -> float:
        pairs = zip(self.predictions(examples), examples, strict=True)
        return fmean(self.world.outcome(end) == gold.outcome for (end, _, _), gold in pairs)

    def prepare(self, run: Run) -> None:
        save_world(run, self.world)

    def epoch(self, step: int) -> Generator[Event, None, dict[str, float]]:
        """The first epoch goes from short texts to long ones, and later ones are shuffled."""
        rng, count = Random(f"{self.seed} {step - 1}"), len(self.examples)
        order, totals = rng.sample(self.examples, count), defaultdict[str, float](float)
        if step == 1:
            order.sort(key=lambda example: len(example.text))
        for index, example in enumerate(order):
            for name, value in self.learn(example, rng).items():
                totals[name] += value
            if index % 50 == 0:
                yield Progress((step - 1) * count + index, self.steps * count, f"pass {step}")
        return {name: total / count for name, total in totals.items()}

    def validate(self) -> dict[str, float]:
        return {"dev_accuracy": self.accuracy(self.dev)} if self.dev else {}


class OutcomeModel[Options: TaskOptions](Model):
    """A trained model of one world."""

    def __init__(self, settings: Any, run: Run, snapshot: int | None, device: str) -> None:
        self.settings, self.run, self.world = settings, run, load_world(run)

    @abstractmethod
    def prediction(self, example: WorldExample, options: Options, world: World) -> Prediction:
        """`world` is that of the data, whose database or maps may not be the model's own."""

    def example(self, query: Query) -> WorldExample:
        with helped_by(self._world_at_start):
            utterance = read_input(query.text, query.gold)
            try:
                return self.world.example(utterance)
            except InputError as error:
                raise InputError(f"{error} (this model's world is {self.world.name})") from None

    def _world_at_start(self) -> dict[str, Result]:
        """Return a picture of the world, if it has things to act on and a usual start."""
        with suppress(InputError):
            if self.world.has_actions:
                example = WorldExample("", self.world.read_start(""), None)
                return {"world": self.world.picture(example, ())}
        return {}

    def read_data(self, data: str, options: Options, seed: int) -> WorldData:
        forms, fresh_seed = data in (POD_BAY, PROBES), f"fresh {seed}"
        return read_task([data], options.orders, fresh_seed, forms=forms, model_world=self.world)

    def part_to_score(self, data: str, options: Options) -> str:
        return evaluation_part(unseen_part(data, self.run))

    def _answers(
        self, task: WorldData, predictions: list[Prediction], options: Options
    ) -> Iterator[ScoredAnswer]:
        """Yield an answer for each example, and append its prediction to `predictions`."""
        world = task.world
        for example in task.examples:
            predictions.append(prediction := self.prediction(example, options, world))
            outcome = world.outcome(prediction.end)
            shown = world.show_outcome(outcome), world.show_goal(example), prediction.meaning
            is_right = outcome == example.outcome if has_answer(example) else None
            yield ScoredAnswer(world.utterance(example), *shown, is_right, example.kind)

    def predict(self, data: str, options: Options) -> Iterator[Event]:
        task = self.read_data(data, options, seed=0)
        yield from map(Note, task.notes)
        yield from scoring.predictions(self._answers(task, [], options), len(task.examples))

    def _paragraph_accuracy(
        self, task: WorldData, predictions: Sequence[Prediction], options: Options
    ) -> float:
        """Each sentence starts where the model ended the one before."""
        results, state, world = list[bool](), None, task.world
        for example, prediction in zip(task.examples, predictions, strict=True):
            if example.continues:
                results.pop()
                if state != example.start:
                    prediction = self.prediction(replace(example, start=state), options, world)
            state = prediction.end
            results.append(world.ends_alike(world.outcome(state), example.outcome))
        return fmean(results)

    def evaluate(self, data: str, options: Options, seed: int) -> Iterator[Event]:
        data = self.part_to_score(data, options)
        task, predictions, more = self.read_data(data, options, seed), list[Prediction](), {}
        yield from map(Note, task.notes)
        scoring.require_answers(known := list(map(has_answer, task.examples)), data)
        answers = yield from scoring.listing(self._answers(task, predictions, options), len(known))
        pairs = zip(predictions, task.examples, strict=True)
        forms = [(prediction.form, example.form) for prediction, example in pairs if example.form]
        if matches := [form == gold for form, gold in forms if form is not None]:
            more["form_accuracy"] = fmean(matches)
        if any(example.continues for example in task.examples):
            yield Progress(0, 0, "following whole paragraphs")
            more["paragraph_accuracy"] = self._paragraph_accuracy(task, predictions, options)
        noun = "instruction" if task.world.has_actions else "question"
        yield scoring.report(answers, noun, **more)
