"""The reading policy, as the rest of Groundtree sees it."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random

import numpy as np

from groundtree.engine.events import Inspected
from groundtree.engine.labs.grounding.reading.environment import habitat
from groundtree.engine.labs.grounding.reading.episode import Episode
from groundtree.engine.labs.grounding.reading.inspection import inspect_episode
from groundtree.engine.labs.grounding.reading.policy import Policy, Step
from groundtree.engine.labs.grounding.settings import PolicySettings, TaskOptions
from groundtree.engine.labs.grounding.weights import Features, load_tables, save_tables
from groundtree.engine.labs.grounding.worlds.base import Example, World
from groundtree.engine.labs.grounding.worlds.followers import Follower
from groundtree.engine.labs.grounding.worlds.learners import Attempt, Learner
from groundtree.engine.labs.grounding.worlds.tasks import Task, read_task
from groundtree.engine.model import Query
from groundtree.engine.runs.folder import Run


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
        return inspect_episode(self.policy(self.world), self.example(query), query, rival)
