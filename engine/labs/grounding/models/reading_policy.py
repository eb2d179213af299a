"""Instruction following by reinforcement learning, with no logical forms.

It follows Branavan et al. (2009) and Vogel and Jurafsky (2010), as in Andreas's lecture. The state
of the MDP (`reading.py`) holds a cursor in the text. The policy is log-linear in features of the
state and attributes of the action, π(a|s) ∝ exp(φ(s)ᵀ W ψ(a)), so that what is learned of `open`
holds for every door.

Unlike their policy gradient and SARSA, it keeps the best episode so far for each text, and ascends
its log-probability with AdaGrad. Action values of the same form are fitted to discounted returns;
they are shown, but choose no action.

Axes: F active features of a state, A actions and P attributes of actions.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from groundtree.engine.errors import InputError, quote, some
from groundtree.engine.events import Inspected, Verdict
from groundtree.engine.labs.grounding import scoring
from groundtree.engine.labs.grounding.inputs import stem
from groundtree.engine.labs.grounding.outcome_supervision import (
    OutcomeModel,
    OutcomeTrainer,
    Prediction,
)
from groundtree.engine.labs.grounding.reading import (
    CURSOR_MOVES,
    Episode,
    ReaderState,
    as_environment,
)
from groundtree.engine.labs.grounding.results import Gloss
from groundtree.engine.labs.grounding.settings import PolicySettings, TaskOptions
from groundtree.engine.labs.grounding.weights import (
    FeatureIds,
    FeatureIndex,
    Weights,
    load_tables,
    padded,
    save_tables,
)
from groundtree.engine.labs.grounding.worlds.base import Environment, World, WorldExample
from groundtree.engine.labs.grounding.worlds.tasks import read_task
from groundtree.engine.model import Query
from groundtree.engine.results import Choices, Result
from groundtree.engine.results.bars import BarRow, Bars
from groundtree.engine.results.composite import Film
from groundtree.engine.runs.folder import Run

_CURSOR_EPSILON = 0.2  # the probability, when exploring, of moving the cursor at random
_DISCOUNT = 0.9  # in the values, so that a wasted move is worth less
_VALUE_OFFSET = 3.0  # an action that was never tried is worth σ(−3)
_MAX_RETURN = 0.999  # the return of a perfect episode, less rounding


class Observation(NamedTuple):
    features: FeatureIds  # [F]
    attributes: Weights  # [A, P]: which each action has


class Transition(NamedTuple):
    observation: Observation
    action: int
    reward: float


def _total_reward(steps: Sequence[Transition]) -> float:
    return sum(step.reward for step in steps)


def _until_last_reward(steps: Sequence[Transition]) -> Sequence[Transition]:
    return steps[: max((i for i, step in enumerate(steps, 1) if step.reward), default=0)]


@dataclass
class AdaGradTable:
    """A weight table [features, P], with AdaGrad's sums of squared gradients."""

    weights: Weights
    squares: Weights

    def scores(self, observation: Observation) -> Weights:
        scores: Weights = observation.attributes @ self.weights[observation.features].sum(0)
        return scores

    def ascend(self, observation: Observation, gradient: Weights, rate: float) -> None:
        """Take an AdaGrad step, given the gradient [A] with respect to the actions' scores."""
        rows, row_gradient = observation.features, gradient @ observation.attributes
        self.squares[rows] = squares = self.squares[rows] + row_gradient * row_gradient
        self.weights[rows] += rate * row_gradient / np.sqrt(squares + 0.1)


class LinearPolicy:
    def __init__(
        self, world: Environment, features: FeatureIndex, tables: Sequence[Weights] = ()
    ) -> None:
        """`tables` are the actor's weights, the critic's, and then their squared gradients."""
        self.world, self.features = world, features
        self.actions = (*world.actions, *CURSOR_MOVES)
        attributes = *world.attributes, "act", *CURSOR_MOVES
        self.columns = {name: i for i, name in enumerate(attributes)}
        shape = len(features), len(self.columns)
        tables = [*tables, *(np.zeros(shape, np.float32) for _ in range(4))]
        self.actor = AdaGradTable(tables[0], tables[2])
        self.critic = AdaGradTable(tables[1], tables[3])
        self.observe = lru_cache(maxsize=150_000)(self._observe)
        self._matrix = lru_cache(maxsize=5000)(self._attributes)

    def _attributes(self, actions: tuple[tuple[str, ...], ...]) -> Weights:
        matrix = np.zeros((len(self.actions), len(self.columns)), np.float32)
        for row, names in enumerate([*((*names, "act") for names in actions), *zip(CURSOR_MOVES)]):
            matrix[row, [self.columns[name] for name in names]] = 1
        return matrix

    def _observe(self, episode: Episode, state: ReaderState) -> Observation:
        (world_state, cursor, history), phrases = state, episode.phrases
        words = [stem(episode.words[i]) for i in phrases[cursor] if episode.words[i] != ","]
        percept = self.world.state_features(world_state, frozenset(words))

        def phrase_status(i: int) -> str:
            if not 0 <= i < len(phrases):
                return "none"
            return f"“{episode.words[phrases[i][0]]}…” {'done' if history[i] else 'not done'}"

        # What has been done on this phrase, and in more detail, such as "left, forward 2".
        runs = [(percept.actions[a][0], len(list(run))) for a, run in groupby(history[cursor])][-2:]
        stage = f"after {runs[-1][0]}" if runs else "at first"
        recent = ", ".join([*(name for name, _ in runs[:-1]), *(f"{n} {c}" for n, c in runs[-1:])])
        before, this, after = map(phrase_status, range(cursor - 1, cursor + 2))
        context = [f"last {before}", f"next {after}"]
        for side, other in (("last", before), ("next", after)):
            context.append(f"this {this}, {side} {other.rpartition('”')[2]}")
        texts = ["", *words, *map(" ".join, pairwise(["‹", *words, "›"]))]
        names = [f"{stage}: {name}" for name in (*texts, *percept.cues)]
        names += (f"{bool(runs)}: {name}" for name in context)
        names += (f"after {recent}: {word}" for word in ("", *words) if runs)
        facts = *percept.facts, *percept.cues
        names += (f"{stage}: {word} & {fact}" for word in words for fact in facts)
        ids = self.features.array(list(dict.fromkeys(names)))
        for table in (self.actor, self.critic):
            table.weights = padded(table.weights, len(self.features))
            table.squares = padded(table.squares, len(self.features))
        return Observation(ids, self._matrix(percept.actions))

    def knows(self, word: str) -> bool:
        return word == "," or f"at first: {stem(word)}" in self.features.learned

    def probs(self, observation: Observation, temperature: float = 1) -> Weights:
        scores = self.actor.scores(observation) / temperature
        weights: Weights = np.exp(scores - scores.max())
        weights /= weights.sum()
        return weights

    def values(self, observation: Observation) -> Weights:
        """Return the discounted reward still to come after each action."""
        logits = self.critic.scores(observation) - _VALUE_OFFSET
        values: Weights = 0.5 + 0.5 * np.tanh(logits / 2)  # σ
        return values

    def greedy_rollout(
        self, episode: Episode, moves: Sequence[int] = ()
    ) -> tuple[list[ReaderState], list[int]]:
        """Take the given moves, and then the likeliest action each time. The goal is not used."""
        states, actions = [episode.initial], list[int]()
        while len(actions) < episode.limit and not episode.is_finished(states[-1]):
            best = int(self.probs(self.observe(episode, states[-1])).argmax())
            actions.append(moves[len(actions)] if len(actions) < len(moves) else best)
            states.append(episode.transition(states[-1], actions[-1]))
        return states, actions

    def sample_rollout(
        self, episode: Episode, rng: Random, temperature: float, prefix: Sequence[Transition] = ()
    ) -> list[Transition]:
        """Sample an episode that begins with the actions of `prefix`."""
        state, steps, count = episode.initial, list[Transition](), len(self.actions)
        for i in range(episode.limit):
            observation, draw = self.observe(episode, state), rng.random()
            if i < len(prefix):
                action = prefix[i].action
            elif temperature > 1 and rng.random() < _CURSOR_EPSILON:
                action = count - 1 - int(draw * len(CURSOR_MOVES))
            else:
                cumulative = self.probs(observation, temperature).cumsum()
                action = min(int(cumulative.searchsorted(draw)), count - 1)
            state, reward, done = episode.step(state, action)
            steps.append(Transition(observation, action, reward))
            if done:
                break
        return steps

    def improve(
        self, episode: Episode, best: Sequence[Transition], tries: int, rate: float, rng: Random
    ) -> tuple[float, Sequence[Transition]]:
        """Sample episodes until one so far is perfect, and learn from the best. Return the first
        one's reward, and the best episode up to its last reward."""
        rollouts = [self.sample_rollout(episode, rng, 1)]
        for attempt in range(1, tries):
            is_solved = max(map(_total_reward, (best, *rollouts))) > _MAX_RETURN
            if is_solved and (attempt > 1 or _total_reward(rollouts[0]) > _MAX_RETURN):
                break
            prefix = best if attempt % 2 == 0 else ()
            rollouts.append(self.sample_rollout(episode, rng, 1 + attempt / 4, prefix))
        for steps in rollouts[:3]:
            self._fit_values(steps, rate)
        highest = max(map(_total_reward, (best, *rollouts)))
        tied = [steps for steps in (*rollouts, best) if _total_reward(steps) > highest - 1e-6]
        best = max(map(_until_last_reward, tied), key=self._tie_break)
        for observation, action, _ in best:
            gradient = -self.probs(observation)
            gradient[action] += 1
            if gradient[action] > 0.01:
                self.actor.ascend(observation, gradient, rate)
        return _total_reward(rollouts[0]), best

    def _fit_values(self, steps: Sequence[Transition], rate: float) -> None:
        discounted_return = 0.0
        for observation, action, reward in reversed(steps):
            discounted_return = reward + _DISCOUNT * discounted_return
            gradient = np.zeros(len(self.actions))
            gradient[action] = discounted_return - self.values(observation)[action]
            self.critic.ascend(observation, gradient, rate)

    def _tie_break(self, steps: Sequence[Transition]) -> float:
        """Score an episode so that, among those of equal return, the likelier and shorter wins."""
        return sum(float(np.log(self.probs(s.observation)[s.action] + 1e-9)) - 1 for s in steps)


def _predict(policy: LinearPolicy, example: WorldExample) -> Prediction:
    states, actions = policy.greedy_rollout(Episode(policy.world, example))
    return Prediction(states[-1].world, " ".join(policy.actions[action] for action in actions))


class ReadingPolicyTrainer(OutcomeTrainer):
    def __init__(
        self, settings: PolicySettings, data: Sequence[str], seed: int, device: str
    ) -> None:
        task = read_task(data, settings.orders, seed, forms=False)
        self.settings = settings
        self.policy = LinearPolicy(as_environment(task.world), FeatureIndex())
        super().__init__(task, settings.steps, settings.held_out, seed)
        self.episode = cache(lambda example: Episode(self.policy.world, example))
        self.best: dict[WorldExample, Sequence[Transition]] = {}  # a resumed run finds these again

    def learn(self, example: WorldExample, rng: Random) -> dict[str, float]:
        settings, best = self.settings, self.best.get(example, ())
        reward, self.best[example] = self.policy.improve(
            self.episode(example), best, settings.tries, settings.learning_rate, rng
        )
        return {"reward": reward}

    def predictions(self, examples: Sequence[WorldExample]) -> Iterator[Prediction]:
        return (_predict(self.policy, example) for example in examples)

    def save_weights(self, path: Path) -> None:
        tables = self.policy.actor.weights, self.policy.critic.weights
        save_tables(path, self.policy.features, [table.astype(np.float16) for table in tables])

    def save_checkpoint(self, path: Path, step: int) -> None:
        actor, critic = self.policy.actor, self.policy.critic
        tables = actor.weights, critic.weights, actor.squares, critic.squares
        save_tables(path, self.policy.features, tables, step=np.array(step))

    def load_checkpoint(self, path: Path, step: int) -> None:
        loaded = load_tables(path, 4, (len(self.policy.columns),))
        self.policy = LinearPolicy(self.policy.world, *loaded)


class ReadingPolicy(OutcomeModel[TaskOptions]):
    trainer = ReadingPolicyTrainer

    def __init__(
        self, settings: PolicySettings, run: Run, snapshot: int | None, device: str
    ) -> None:
        super().__init__(settings, run, snapshot, device)
        width = len(LinearPolicy(as_environment(self.world), FeatureIndex()).columns)
        loaded = load_tables(run.weights(snapshot), 2, (width,))
        self.policy = cache(lambda world: LinearPolicy(as_environment(world), *loaded))

    def prediction(self, example: WorldExample, options: TaskOptions, world: World) -> Prediction:
        return _predict(self.policy(world), example)

    def inspect(self, query: Query, options: TaskOptions, rival: Inspected | None) -> Inspected:
        """Show one episode, with the cursor, the world and the action values at every step."""
        policy, example = self.policy(self.world), self.example(query)
        world, names, episode = policy.world, policy.actions, Episode(policy.world, example)
        if unknown := [move for move in query.moves if move not in names]:
            moves = some([*names[::-1]])
            raise InputError(f"there is no move {quote(unknown[0])}; there are {moves}")
        states, actions = policy.greedy_rollout(episode, list(map(names.index, query.moves)))
        worlds = [state.world for state in states]
        observations = [policy.observe(episode, state) for state in states[:-1]]
        rows = [_value_bars(policy, *step) for step in zip(observations, actions, strict=True)]
        frames: dict[str, Sequence[Result]] = {
            "world": [world.draw(example, worlds[: step + 1]) for step in range(len(worlds))],
            "cursor": [_gloss(policy, episode, state) for state in states],
            "values": [
                Bars("action", ("reward to come",), bars, absence="The episode is over.")
                for bars in (*rows, ())
            ],
        }
        captions = "The cursor is on the first phrase", *(names[action] for action in actions)
        results: dict[str, Result] = {key: Film(tuple(frames[key]), 0, captions) for key in frames}
        probs = np.array(list(map(policy.probs, observations)), np.float32)
        unmarked = np.zeros_like(probs, np.int8)
        results["policy"] = Choices(names, probs, tuple(actions), unmarked, ("",))

        outcome = world.outcome(worlds[-1])
        answer, gold = world.show_outcome(outcome), world.show_goal(example)
        is_right = outcome == example.outcome if gold else None
        parts = (
            f"Outcome: {answer}",
            scoring.correctness(is_right, gold),
            "" if episode.is_finished(states[-1]) else "it ran out of time",
        )
        return Inspected(
            results,
            scoring.summary(parts, rival),
            query.text,
            gold,
            answer,
            opens_at=0,
            verdict=Verdict.of(answer, is_right, gold),
            counterparts={own: other for other, own in scoring.POLICY_VIEWS.items()},
        )


def _gloss(policy: LinearPolicy, episode: Episode, state: ReaderState) -> Gloss:
    words, notes = tuple(episode.words), [""] * len(episode.words)
    for phrase, actions in zip(episode.phrases, state.history, strict=True):
        notes[phrase[0]] = " ".join(policy.actions[action] for action in actions)
    marked = () if episode.is_finished(state) else tuple(episode.phrases[state.cursor])
    unknown = tuple(i for i, word in enumerate(words) if not policy.knows(word))
    starts = tuple(phrase[0] for phrase in episode.phrases)
    return Gloss(words, tuple(notes), "", marked, unknown, starts)


def _value_bars(policy: LinearPolicy, observation: Observation, taken: int) -> tuple[BarRow, ...]:
    """Return the six highest values, always including that of the action taken."""
    values = policy.values(observation).tolist()
    best = sorted(range(len(values)), key=lambda action: (action != taken, -values[action]))
    shown = sorted(best[:6], key=lambda action: -values[action])
    return tuple(BarRow(policy.actions[action], (values[action],)) for action in shown)
