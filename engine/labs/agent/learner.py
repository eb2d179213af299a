"""One round of learning: act, then update on the main and the auxiliary objectives together."""

from collections import deque
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from groundtree.engine.labs.agent.curriculum import Lesson, School
from groundtree.engine.labs.agent.experience import HORIZON, WORLDS, Actor, Rollout
from groundtree.engine.labs.agent.network import Network, focus, pixels_of
from groundtree.engine.labs.agent.settings import AgentSettings

FRAMES_IN_ROUND = WORLDS * HORIZON
_WORLDS_IN_BATCH = 16
_TOUCHES_IN_BATCH = 48
_CLIP = 0.2


class Optimizer(torch.optim.Adam):
    """Adam, but Muon (Jordan et al. 2024) for convolutions. Torch's takes only 2D bf16 matrices."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for weight in group["params"]:
            if weight.ndim == 4 and weight.grad is not None:
                state = self.state[weight]
                state.setdefault("step", torch.zeros(()))
                momentum = state.setdefault("momentum", torch.zeros_like(weight)).lerp_(
                    weight.grad, 0.1
                )
                update = weight.grad.lerp(momentum, 0.9).flatten(1)
                update = update / (update.norm() + 1e-12)
                for _ in range(5):  # Newton-Schulz steps towards the nearest orthogonal matrix
                    gram = update @ update.T
                    update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
                weight -= group["lr"] * (8 * update.view(weight.shape) + 0.2 * weight)
                weight.grad = None
        return super().step(closure)


class Learner:
    def __init__(
        self,
        network: Network,
        settings: AgentSettings,
        course: Sequence[Lesson],
        seed: Sequence[int],
        lesson: int = 0,
    ) -> None:
        self.network, self.settings, self.rng = network, settings, np.random.default_rng(seed)
        self.school = School(course, Random(int(self.rng.integers(2**63))), lesson)
        network.vision.precision = settings.precision
        self.actor = Actor(network, self.school, self.rng)
        self.optimizer = Optimizer(network.parameters(), betas=(0.9, 0.99))
        self._imitates = settings.algorithm not in ("ppo", "a2c")
        self._earlier: deque[Rollout] = deque(maxlen=4)

    def _states(self, batch: Rollout, through_vision: int = 0) -> Tensor:
        focused = batch.focused
        if through_vision:
            frames, tokens = (
                x[:, :through_vision].flatten(0, 1) for x in (batch.frames, batch.tokens)
            )
            fresh = focus(*self.network.look(pixels_of(frames), tokens))
            focused = torch.cat([fresh.unflatten(0, (HORIZON, -1)), focused[:, through_vision:]], 1)
        return self.network.think(focused, batch.glances, batch.last_actions, batch.memories[0])[0]

    def _policy_loss(self, batch: Rollout, states: Tensor) -> Tensor:
        log_policy: Tensor = self.network.policy(states).log_softmax(2)
        if self._imitates:
            return -log_policy.gather(2, batch.advice[..., None]).mean()
        advantages = batch.returns - batch.values
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-3)
        log_chances = log_policy.gather(2, batch.actions[..., None])[..., 0]
        if self.settings.algorithm == "ppo":
            ratios = (log_chances - batch.log_chances).exp()
            gains = torch.minimum(
                ratios * advantages, ratios.clamp(1 - _CLIP, 1 + _CLIP) * advantages
            )
        else:
            gains = log_chances * advantages
        entropy = -(log_policy.exp() * log_policy).sum(2)
        return -(gains + self.settings.entropy * entropy).mean()

    def _value_loss(self, batch: Rollout, states: Tensor) -> Tensor:
        return functional.mse_loss(self.network.value(states)[..., 0], batch.returns) / 2

    def _frame_loss(self, batch: Rollout, states: Tensor) -> Tensor:
        change = self.network.next_glance(
            states[:-1] * self.network.next_action(batch.actions[:-1])
        )
        errors = (batch.glances[:-1] + change - batch.glances[1:]).square().mean(2)
        return torch.mean(errors * batch.continues[:-1])

    def _touch_losses(self) -> dict[str, Tensor]:
        touches = self.actor.touches.sample(self.rng, _TOUCHES_IN_BATCH)
        frames, tokens, rewarded = (part.to(self.actor.device) for part in touches)
        fit, losses = self.network.look(pixels_of(frames), tokens)[1].fit, {}
        self.network.language.count(tokens)
        if self.settings.language_prediction:
            losses["language"] = -(fit * rewarded).mean()
        if self.settings.reward_prediction:
            guess = self.network.reward(fit[:, None])[:, 0]
            losses["reward"] = functional.binary_cross_entropy_with_logits(guess, rewarded.float())
        return losses

    def _update(self, batch: Rollout, replays_values: bool) -> dict[str, Tensor]:
        settings = self.settings
        states = self._states(batch, round(settings.end_to_end * batch.actions.shape[1]))
        losses = {
            "policy": self._policy_loss(batch, states),
            "value": self._value_loss(batch, states),
        }
        if settings.frame_prediction:
            losses["frame"] = self._frame_loss(batch, states)
        if replays_values:
            earlier = self._earlier[self.rng.integers(len(self._earlier))]
            earlier = _part(earlier, self.rng.permutation(WORLDS)[:_WORLDS_IN_BATCH], 0)
            losses["replay"] = self._value_loss(earlier, self._states(earlier))
        if self.actor.touches.added and (
            settings.language_prediction or settings.reward_prediction
        ):
            losses |= self._touch_losses()
        self.optimizer.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        # Each module apart, so that no objective drowns another's.
        for module in self.network.children():
            nn.utils.clip_grad_norm_(module.parameters(), 1.0)
        self.optimizer.step()
        return losses

    def learn(self, step: int) -> dict[str, float]:
        """Do round number `step`, counted from 1, and return the last update's losses."""
        settings = self.settings
        share = min(step / 3, 1, 3 * (settings.steps - step + 1) / settings.steps)
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * share
        guidance = max(0, 1 - 5 * step / settings.steps) / 2 if self._imitates else None
        rollout = self.actor.act(settings.discount, settings.penalty, guidance)
        # A2C learns from each frame once, and PPO twice.
        orders = [
            self.rng.permutation(WORLDS) for _ in range(1 if settings.algorithm == "a2c" else 2)
        ]
        for number, worlds in enumerate(np.reshape(orders, (-1, _WORLDS_IN_BATCH))):
            batch = _part(rollout, worlds, round(settings.end_to_end * _WORLDS_IN_BATCH))
            losses = self._update(
                batch, number == 0 and settings.value_replay and bool(self._earlier)
            )
        self._earlier.append(rollout._replace(frames=rollout.frames[:, :0].clone()))
        return dict(zip(losses, torch.stack(list(losses.values())).tolist(), strict=True))


def _part(rollout: Rollout, worlds: np.ndarray, with_frames: int) -> Rollout:
    """Frames are large, so only those of the first few worlds are copied."""
    chosen = torch.from_numpy(worlds)
    return Rollout(
        rollout.frames[:, chosen[:with_frames]], *(part[:, chosen] for part in rollout[1:])
    )
