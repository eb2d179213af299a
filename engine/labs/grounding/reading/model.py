"""The reading policy, as the rest of Groundtree sees it."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random

import numpy as np

from groundtree.engine.errors import InputError, quote
from groundtree.engine.events import Inspected
from groundtree.engine.labs.grounding import scoring
from groundtree.engine.labs.grounding.reading.environment import habitat
from groundtree.engine.labs.grounding.reading.episode import CURSOR_MOVES, Episode, Reading
from groundtree.engine.labs.grounding.reading.policy import Policy, Step
from groundtree.engine.labs.grounding.settings import PolicySettings, TaskOptions
from groundtree.engine.labs.grounding.weights import Features, load_tables, save_tables
from groundtree.engine.labs.grounding.worlds.base import Example, World
from groundtree.engine.labs.grounding.worlds.learners import Attempt, Follower, Learner
from groundtree.engine.labs.grounding.worlds.tasks import Task, read_task
from groundtree.engine.model import Query
from groundtree.engine.results import Choices, Result
from groundtree.engine.results.bars import BarRow, Bars
from groundtree.engine.results.composite import Film
from groundtree.engine.results.meanings import Gloss
from groundtree.engine.runs.folder import Run

_VALUES_SHOWN = 6


def _attempt(policy: Policy, example: Example) -> Attempt:
    readings, actions = policy.play(Episode(policy.world, example))
    return Attempt(readings[-1].state, " ".join(policy.actions[action] for action in actions))


class PolicyLearner(Learner):
    def __init__(self, settings: PolicySettings, task: Task, seed: int) -> None:
        self.settings, self.policy = settings, Policy(habitat(task.world), Features())
        super().__init__(settings, task, seed)
        self.episode = cache(lambda example: Episode(self.policy.world, example))
        self.best: dict[Example, Sequence[Step]] = {}  # a resumed run has to find these again

    def learn(self, example: Example, rng: Random) -> dict[str, float]:
        settings, best = self.settings, self.best.get(example, ())
        reward, self.best[example] = self.policy.practise(
            self.episode(example), best, settings.tries, settings.learning_rate, rng
        )
        return {"reward": reward}

    def attempts(self, examples: Sequence[Example]) -> Iterator[Attempt]:
        return (_attempt(self.policy, example) for example in examples)

    def save(self, path: Path, step: int | None = None) -> None:
        features, both = self.policy.features, (self.policy.actor, self.policy.critic)
        if step is None:
            save_tables(path, features, [table.weights.astype(np.float16) for table in both])
        else:
            tables = [table.weights for table in both] + [table.squares for table in both]
            save_tables(path, features, tables, step=np.array(step))

    def restore(self, path: Path) -> None:
        self.policy = Policy(self.policy.world, *load_tables(path, 4, (len(self.policy.columns),)))


class ReadingPolicy(Follower):
    def __init__(
        self, settings: PolicySettings, run: Run, snapshot: int | None, device: str
    ) -> None:
        super().__init__(settings, run, snapshot, device)
        width = len(Policy(habitat(self.world), Features()).columns)
        loaded = load_tables(run.weights(snapshot), 2, (width,))
        self.policy = cache(lambda world: Policy(habitat(world), *loaded))

    @staticmethod
    def trainer(
        settings: PolicySettings, data: Sequence[str], seed: int, device: str
    ) -> PolicyLearner:
        return PolicyLearner(settings, read_task(data, settings.orders, seed, forms=False), seed)

    def attempt(self, example: Example, options: TaskOptions, world: World) -> Attempt:
        return _attempt(self.policy(world), example)

    def inspect(self, query: Query, options: TaskOptions, rival: Inspected | None) -> Inspected:
        policy, example = self.policy(self.world), self.example(query)
        world, names, episode = policy.world, policy.actions, Episode(policy.world, example)
        if strange := [move for move in query.moves if move not in names]:
            known = ", ".join((*names[:3], "…" * (len(names) > 5), *CURSOR_MOVES)).replace(
                ", ,", ","
            )
            raise InputError(f"there is no move {quote(strange[0])}; there are {known}")
        readings, actions = policy.play(episode, list(map(names.index, query.moves)))
        outlooks = [policy.outlook(episode, reading) for reading in readings[:-1]]
        chances = np.array(list(map(policy.chances, outlooks)), np.float32)

        def gloss(reading: Reading) -> Gloss:
            notes = [""] * len(episode.words)
            for phrase, deeds in zip(episode.phrases, reading.deeds, strict=True):
                notes[phrase[0]] = " ".join(names[deed] for deed in deeds)
            under = () if episode.is_finished(reading) else episode.phrases[reading.cursor]
            starts = tuple(phrase[0] for phrase in episode.phrases)
            return Gloss(tuple(episode.words), tuple(notes), marked=tuple(under), breaks=starts)

        def values(step: int) -> Bars:
            rows: tuple[BarRow, ...] = ()
            if step < len(actions):
                own = policy.values(outlooks[step]).tolist()
                best = sorted(range(len(own)), key=lambda a: (a != actions[step], -own[a]))
                shown = sorted(best[:_VALUES_SHOWN], key=lambda action: -own[action])
                rows = tuple(BarRow(names[action], (own[action],)) for action in shown)
            return Bars("action", ("reward to come",), rows, absence="The episode is over.")

        states, steps = [reading.state for reading in readings], range(len(readings))
        said = ["The cursor is on the first phrase", *(names[action] for action in actions)]
        films: dict[str, list[Result]] = {
            "world": [world.draw(example, states[: step + 1]) for step in steps],
            "cursor": list(map(gloss, readings)),
            "values": list(map(values, steps)),
        }
        results: dict[str, Result] = {
            name: Film(own.__getitem__, len(actions), 0, said.__getitem__)
            for name, own in films.items()
        }
        legal = np.zeros(chances.shape, np.int8)
        results["policy"] = Choices(names, chances, tuple(actions), legal, ("",))
        outcome = world.outcome(states[-1])
        answer, goal = world.show_outcome(outcome), example.outcome
        right = "" if goal is None else world.show_outcome(goal)
        late = "it ran out of time" * (not episode.is_finished(readings[-1]))
        judged = scoring.verdict(outcome == goal if right else None, right)
        summary = scoring.summary([f"Outcome: {answer}", judged, late], rival)
        return Inspected(results, summary, query.text, right, answer, opens_at=0)
