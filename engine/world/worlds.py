"""A batch of episodes in progress."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from groundtree.engine.world import kernels
from groundtree.engine.world.lexicon import MAX_WORDS, tokens
from groundtree.engine.world.renderer import Scenes
from groundtree.engine.world.tasks import Trial, time_limit

ACTIONS = {  # degrees to the right, then metres ahead
    "forward": (0, 0.45),
    "veer-left": (-15, 0.45),
    "veer-right": (15, 0.45),
    "turn-left": (-30, 0),
    "turn-right": (30, 0),
    "back": (0, -0.3),
}
_MOVES = np.array([(np.radians(turn), ahead) for turn, ahead in ACTIONS.values()], np.float32)


class Outcomes(NamedTuple):
    rewards: NDArray[np.float32]  # [B]: 1 for touching the target, -1 for anything else
    touched: NDArray[np.int64]  # [B]: which thing, or -1
    timed_out: NDArray[np.bool_]  # [B]

    @property
    def ended(self) -> NDArray[np.bool_]:
        return (self.touched >= 0) | self.timed_out


class Worlds(Scenes):
    def __init__(self, trials: Sequence[Trial]) -> None:
        super().__init__([trial.scene for trial in trials])
        self.trials = list(trials)
        self.tokens = np.zeros((len(trials), MAX_WORDS), np.int64)
        self.targets, self.ages, self.limits = np.zeros((3, len(trials)), np.int64)
        for index, trial in enumerate(trials):
            self.begin(index, trial)

    def begin(self, index: int, trial: Trial) -> None:
        self.put(index, trial.scene)
        self.trials[index], self.tokens[index] = trial, tokens(trial.words)
        self.targets[index], self.ages[index] = trial.target, 0
        self.limits[index] = time_limit(trial.scene.layout)

    def step(self, actions: NDArray[np.int64]) -> Outcomes:
        """An episode that ends stays as it is until another is begun in its place."""
        touched = kernels.walk(self.poses, _MOVES[actions], self.walls, self.things)
        self.ages += 1
        rewards = np.where(touched == self.targets, 1, -1) * (touched >= 0)
        return Outcomes(
            rewards.astype(np.float32), touched, (self.ages >= self.limits) & (touched < 0)
        )
