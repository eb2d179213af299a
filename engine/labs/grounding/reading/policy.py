"""A linear policy and linear action values, over the words under the cursor and what is perceived.

Both are tables of state features by action attributes, so what is learned of `open` holds for every
door. The policy follows the gradient of the steps that led to reward, and remembers its rewarded
episodes; the values are fitted to the returns.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from groundtree.engine.labs.grounding.inputs import stem
from groundtree.engine.labs.grounding.reading.episode import CURSOR_MOVES, Episode, Reading
from groundtree.engine.labs.grounding.weights import Features, Numbers, Weights, padded
from groundtree.engine.labs.grounding.worlds.base import Habitat

_WANDERING = 0.2  # the chance, when exploring, of moving the cursor at random
_DISCOUNT = 0.9  # in the values, so that a wasted move is worth less
_PESSIMISM = 3.0  # an action that was never tried is worth σ(−3)


class Outlook(NamedTuple):
    features: Numbers  # [F]
    attributes: Weights  # [A, P]: which each action has


class Step(NamedTuple):
    outlook: Outlook
    action: int
    reward: float


@dataclass
class Table:
    """[features, P], with AdaGrad's sums of squared gradients."""

    weights: Weights
    squares: Weights

    def scores(self, outlook: Outlook) -> Weights:
        scores: Weights = outlook.attributes @ self.weights[outlook.features].sum(0)
        return scores

    def climb(self, outlook: Outlook, gradient: Weights, rate: float) -> None:
        """`gradient` is with respect to the A scores."""
        rows, own = outlook.features, gradient @ outlook.attributes
        self.squares[rows] = squares = self.squares[rows] + own * own
        self.weights[rows] += rate * own / np.sqrt(squares + 0.1)


class Policy:
    def __init__(self, world: Habitat, features: Features, tables: Sequence[Weights] = ()) -> None:
        self.world, self.features = world, features
        self.actions = (*world.actions, *CURSOR_MOVES)
        self.columns = {
            name: at for at, name in enumerate((*world.attributes, "act", *CURSOR_MOVES))
        }
        own = list(tables) + [
            np.zeros((len(features), len(self.columns)), np.float32) for _ in range(4)
        ]
        self.actor, self.critic = Table(own[0], own[2]), Table(own[1], own[3])
        self.outlook = lru_cache(maxsize=150_000)(self._outlook)
        self._matrix = lru_cache(maxsize=5000)(self._attributes)

    def _attributes(self, actions: tuple[tuple[str, ...], ...]) -> Weights:
        matrix = np.zeros((len(self.actions), len(self.columns)), np.float32)
        for row, own in enumerate([*((*own, "act") for own in actions), *zip(CURSOR_MOVES)]):
            matrix[row, [self.columns[name] for name in own]] = 1
        return matrix

    def _outlook(self, episode: Episode, reading: Reading) -> Outlook:
        (state, cursor, deeds), phrases = reading, episode.phrases
        words = [stem(episode.words[at]) for at in phrases[cursor] if episode.words[at] != ","]
        percept = self.world.perceive(state, frozenset(words))

        def glance(at: int) -> str:
            if not 0 <= at < len(phrases):
                return "none"
            return f"“{episode.words[phrases[at][0]]}…” {'done' if deeds[at] else 'not done'}"

        # What has been done on this phrase, and in more detail, such as "left, forward 2".
        runs = [(percept.actions[a][0], len(list(run))) for a, run in groupby(deeds[cursor])][-2:]
        stage = f"after {runs[-1][0]}" if runs else "at first"
        recent = ", ".join([*(name for name, _ in runs[:-1]), *(f"{n} {c}" for n, c in runs[-1:])])
        before, this, after = map(glance, range(cursor - 1, cursor + 2))
        around = [
            f"last {before}",
            f"next {after}",
            f"this {this}, last {before.rpartition('”')[2]}",
        ]
        around.append(f"this {this}, next {after.rpartition('”')[2]}")
        texts = ["", *words, *map(" ".join, pairwise(["‹", *words, "›"]))]
        names = [f"{stage}: {own}" for own in (*texts, *percept.cues)]
        names += (f"{bool(runs)}: {own}" for own in around)
        names += (f"after {recent}: {word}" for word in ("", *words) if runs)
        sensed = *percept.facts, *percept.cues
        names += (f"{stage}: {word} & {fact}" for word in words for fact in sensed)
        numbers = self.features.array(list(dict.fromkeys(names)))
        for table in (self.actor, self.critic):
            table.weights, table.squares = (
                padded(own, len(self.features)) for own in (table.weights, table.squares)
            )
        return Outlook(numbers, self._matrix(percept.actions))

    def knows(self, word: str) -> bool:
        return word == "," or f"at first: {stem(word)}" in self.features.learned

    def chances(self, outlook: Outlook, heat: float = 1) -> Weights:
        scores = self.actor.scores(outlook) / heat
        odds: Weights = np.exp(scores - scores.max())
        odds /= odds.sum()
        return odds

    def values(self, outlook: Outlook) -> Weights:
        """The discounted reward still to come after each action."""
        values: Weights = 0.5 + 0.5 * np.tanh((self.critic.scores(outlook) - _PESSIMISM) / 2)  # σ
        return values

    def play(self, episode: Episode, moves: Sequence[int] = ()) -> tuple[list[Reading], list[int]]:
        """The likeliest action each time, after the given ones. It never sees the goal."""
        readings, actions = [episode.first], list[int]()
        while len(actions) < episode.limit and not episode.is_finished(readings[-1]):
            best = int(self.chances(self.outlook(episode, readings[-1])).argmax())
            actions.append(moves[len(actions)] if len(actions) < len(moves) else best)
            readings.append(episode.after(readings[-1], actions[-1]))
        return readings, actions

    def explore(
        self, episode: Episode, rng: Random, heat: float, known: Sequence[Step] = ()
    ) -> list[Step]:
        """Sample an episode that begins like a known one. More heat flattens the policy."""
        reading, steps, count = episode.first, list[Step](), len(self.actions)
        for at in range(episode.limit):
            outlook, draw = self.outlook(episode, reading), rng.random()
            if at < len(known):
                action = known[at].action
            elif heat > 1 and rng.random() < _WANDERING:
                action = count - 1 - int(draw * len(CURSOR_MOVES))
            else:
                action = min(
                    int(self.chances(outlook, heat).cumsum().searchsorted(draw)), count - 1
                )
            reading, reward, is_over = episode.step(reading, action)
            steps.append(Step(outlook, action, reward))
            if is_over:
                break
        return steps

    def practise(
        self, episode: Episode, best: Sequence[Step], tries: int, rate: float, rng: Random
    ) -> tuple[float, Sequence[Step]]:
        """Play once, and go on trying until some episode so far has been perfect. Return the first
        reward, and the best episode up to its last reward, which is the one to learn from."""
        played = [self.explore(episode, rng, 1)]
        for attempt in range(1, tries):
            if max(map(_earned, (best, *played))) > 0.999 and (
                attempt > 1 or _earned(played[0]) > 0.999
            ):
                break
            played.append(
                self.explore(episode, rng, 1 + attempt / 4, best if attempt % 2 == 0 else ())
            )
        for steps in played[:3]:
            self._appraise(steps, rate)
        most = max(map(_earned, (best, *played)))
        found = [_rewarded(own) for own in (*played, best) if _earned(own) > most - 1e-6]
        best = max(found, key=self._fluency)
        for outlook, action, _ in best:
            gradient = -self.chances(outlook)
            gradient[action] += 1
            if gradient[action] > 0.01:
                self.actor.climb(outlook, gradient, rate)
        return _earned(played[0]), best

    def _appraise(self, steps: Sequence[Step], rate: float) -> None:
        to_come = 0.0
        for outlook, action, reward in reversed(steps):
            to_come = reward + _DISCOUNT * to_come
            gradient = np.zeros(len(self.actions))
            gradient[action] = to_come - self.values(outlook)[action]
            self.critic.climb(outlook, gradient, rate)

    def _fluency(self, steps: Sequence[Step]) -> float:
        """Of two episodes that earn the same, the likelier and shorter is the one to learn from."""
        return sum(float(np.log(self.chances(s.outlook)[s.action] + 1e-9)) - 1 for s in steps)


def _earned(steps: Sequence[Step]) -> float:
    return sum(step.reward for step in steps)


def _rewarded(steps: Sequence[Step]) -> Sequence[Step]:
    """Up to the last reward."""
    return steps[: max((at for at, step in enumerate(steps, 1) if step.reward), default=0)]
