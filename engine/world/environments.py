"""The world behind Gymnasium's interfaces. Keyword arguments are those of `Task`."""

from random import Random
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from groundtree.engine.world.lexicon import MAX_WORDS, VOCABULARY, say
from groundtree.engine.world.renderer import SIDE
from groundtree.engine.world.tasks import Kind, Task
from groundtree.engine.world.worlds import ACTIONS, Worlds

Observation = dict[str, NDArray[Any]]
Info = dict[str, Any]

_METADATA: Info = {"render_modes": ["rgb_array"], "render_fps": 5}
_FILM_SIZE = 640, 480


def _observations() -> spaces.Space[Any]:
    return spaces.Dict(
        image=spaces.Box(0, 255, (SIDE, SIDE, 3), np.uint8),
        instruction=spaces.MultiDiscrete([len(VOCABULARY)] * MAX_WORDS),
    )


def _observe(worlds: Worlds) -> Observation:
    return {"image": worlds.render().rgb, "instruction": worlds.tokens.copy()}


def _task(kind: Kind, keywords: Info) -> Task:
    frozen: Info = {k: tuple(v) if isinstance(v, list) else v for k, v in keywords.items()}
    return Task(kind, **frozen)


def _checked(actions: Any, count: int) -> NDArray[np.int64]:
    array = np.asarray(actions).reshape(count)
    if array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= len(ACTIONS):
        raise ValueError(f"an action is a whole number from 0 to {len(ACTIONS) - 1}")
    return array


class WorldEnv(gymnasium.Env[Observation, np.int64]):
    metadata = _METADATA

    def __init__(
        self, task: Kind = "pair", render_mode: str | None = None, **keywords: Any
    ) -> None:
        self.task, self.render_mode = _task(task, keywords), render_mode
        self.observation_space, self.action_space = _observations(), spaces.Discrete(len(ACTIONS))

    def _seen(self) -> tuple[Observation, Info]:
        observation = {name: batch[0] for name, batch in _observe(self.worlds).items()}
        return observation, {"instruction": say(self.worlds.trials[0].words)}

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        self.worlds = Worlds([self.task.draw(Random(int(self.np_random.integers(2**63))))])
        return self._seen()

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, Info]:
        rewards, touched, timed_out = self.worlds.step(_checked(action, 1))
        observation, info = self._seen()
        return observation, float(rewards[0]), bool(touched[0] >= 0), bool(timed_out[0]), info

    def render(self) -> Any:
        return self.worlds.render(*_FILM_SIZE).rgb[0] if self.render_mode else None


class WorldVectorEnv(VectorEnv[Observation, NDArray[np.int64], NDArray[Any]]):
    """All worlds are stepped and drawn at once. One that has ended restarts on the next step."""

    metadata = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self, num_envs: int, task: Kind = "pair", render_mode: str | None = None, **keywords: Any
    ) -> None:
        self.num_envs, self.task, self.render_mode = num_envs, _task(task, keywords), render_mode
        self.single_observation_space = _observations()
        self.single_action_space = spaces.Discrete(len(ACTIONS))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        self._rng = Random(int(self.np_random.integers(2**63)))
        self.worlds = Worlds([self.task.draw(self._rng) for _ in range(self.num_envs)])
        self._ended = np.zeros(self.num_envs, np.bool_)
        return _observe(self.worlds), {}

    def step(
        self, actions: NDArray[np.int64]
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Info]:
        outcomes, playing = self.worlds.step(_checked(actions, self.num_envs)), ~self._ended
        for index in np.flatnonzero(self._ended).tolist():
            self.worlds.begin(index, self.task.draw(self._rng))
        self._ended = outcomes.ended & playing
        terminated, truncated = (outcomes.touched >= 0) & playing, outcomes.timed_out & playing
        return _observe(self.worlds), outcomes.rewards * playing, terminated, truncated, {}

    def render(self) -> Any:
        return tuple(self.worlds.render(*_FILM_SIZE).rgb) if self.render_mode else None
