"""The reading process behind Gymnasium's interface."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from groundtree.engine.errors import InputError
from groundtree.engine.labs.grounding.inputs import MAX_WORDS, words_of
from groundtree.engine.labs.grounding.reading.episode import CURSOR_MOVES, Episode
from groundtree.engine.labs.grounding.settings import POD_BAY
from groundtree.engine.labs.grounding.worlds.base import Habitat, World
from groundtree.engine.labs.grounding.worlds.tasks import read_task

Observation = dict[str, Any]
Info = dict[str, Any]


def habitat(world: World) -> Habitat:
    if not isinstance(world, Habitat):
        raise InputError(f"a policy needs a world to act in, and {world.name} only has questions")
    return world


class ReadingEnv(gymnasium.Env[Observation, np.int64]):
    """An observation has, for each word, its index in `vocabulary` (0 is padding), whether the
    cursor is on it, and how often the reader has acted there; and what is sensed of the world."""

    def __init__(self, data: str = POD_BAY, orders: int = 1000) -> None:
        task = read_task([data], orders, seed=0, forms=False)
        self.world = habitat(task.world)
        self.examples = [each for each in task.examples if each.outcome is not None]
        if not self.examples:
            raise InputError(f"{data} has no instructions with outcomes")
        self.vocabulary = ["", *sorted({w for each in self.examples for w in words_of(each.text)})]
        self._numbers = {word: number for number, word in enumerate(self.vocabulary)}
        self.actions = (*self.world.actions, *CURSOR_MOVES)
        self.action_space = spaces.Discrete(len(self.actions))
        self.observation_space = spaces.Dict(
            text=spaces.MultiDiscrete([len(self.vocabulary)] * MAX_WORDS),
            cursor=spaces.MultiBinary(MAX_WORDS),
            acted=spaces.MultiDiscrete([8] * MAX_WORDS),
            world=spaces.MultiBinary(len(self.world.sense(self.examples[0].start))),
        )

    def _seen(self) -> tuple[Observation, Info]:
        episode, (state, at, deeds) = self.episode, self.reading
        text, cursor, acted = np.zeros((3, MAX_WORDS), np.int64)
        text[: len(episode.words)] = [self._numbers[word] for word in episode.words]
        for number, phrase in enumerate(episode.phrases):
            cursor[phrase], acted[phrase] = number == at, min(len(deeds[number]), 7)
        world = np.array(self.world.sense(state), np.int8)
        seen = {"text": text, "cursor": cursor.astype(np.int8), "acted": acted, "world": world}
        return seen, {"instruction": " ".join(episode.words)}

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        example = self.examples[self.np_random.integers(len(self.examples))]
        self.episode = Episode(self.world, example)
        self.reading, self._steps = self.episode.first, 0
        return self._seen()

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, Info]:
        if not self.action_space.contains(action):
            raise ValueError(f"an action is a whole number from 0 to {len(self.actions) - 1}")
        if self.episode.is_finished(self.reading):
            raise gymnasium.error.ResetNeeded("the episode is over")
        self.reading, reward, is_over = self.episode.step(self.reading, int(action))
        self._steps += 1
        observation, info = self._seen()
        is_late = not is_over and self._steps >= self.episode.limit
        return observation, float(reward), is_over, is_late, info
