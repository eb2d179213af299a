"""A trained agent playing scripts to their end, many at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from groundtree.engine.labs.agent.experience import NO_ACTION
from groundtree.engine.labs.agent.network import (
    CELL,
    COLUMNS,
    LEFT,
    MEMORY,
    TOP,
    Network,
    Reading,
    Sight,
    focus,
    glance,
    pixels_of,
)
from groundtree.engine.world.lexicon import Words, tokens
from groundtree.engine.world.scene import referents
from groundtree.engine.world.script import Script, read_script
from groundtree.engine.world.tasks import Task, Trial
from groundtree.engine.world.worlds import ACTIONS, Worlds


class Thought(NamedTuple):
    sight: Sight
    reading: Reading
    log_policy: Tensor  # [B, actions]
    values: Tensor  # [B]
    memory: Tensor


def think(
    network: Network, pixels: Tensor, glances: Tensor, heard: Tensor, last: Tensor, memory: Tensor
) -> Thought:
    sight, reading = network.look(pixels, heard)
    (states,), memory = network.think(
        focus(sight, reading)[None], glances[None], last[None], memory
    )
    log_policy, values = network.policy(states).log_softmax(1), network.value(states)[:, 0]
    return Thought(sight, reading, log_policy, values, memory)


@dataclass
class Played:
    script: Script
    actions: list[int]
    touched: int = -1
    frames_with_all: int = 0  # in which some pixel of every object shows
    frames_on_target: int = 0  # those of them in which attention peaks on an object that was named

    @property
    def succeeded(self) -> bool:
        return self.touched in referents(
            self.script.words(len(self.actions) - 1), self.script.scene
        )

    @property
    def outcome(self) -> str:
        return "right" if self.succeeded else "time-out" if self.touched < 0 else "wrong"

    def note_attention(self, ids: NDArray[np.uint8], peak: int) -> None:
        """The peak is on whichever object has most pixels in its 8×8 cell, if any has."""
        scene, (row, column) = self.script.scene, divmod(peak, COLUMNS)
        if np.bincount(ids.ravel(), minlength=len(scene.things) + 1)[1:].all():
            cell = ids[TOP + CELL * row :, LEFT + CELL * column :][:CELL, :CELL]
            under = np.bincount(cell[cell > 0], minlength=1).argmax() - 1
            self.frames_with_all += 1
            self.frames_on_target += under in referents(self.script.words(len(self.actions)), scene)


def generate(task: Task, count: int, seed: str) -> list[Script]:
    """By way of their text, so that inspecting it replays the very same episode."""
    rng = Random(seed)  # a text, so that no stream of training episodes can coincide with it
    trials = [task.draw(rng) for _ in range(count)]
    drafts = (Script(trial.scene, ((0, trial.words),), rng.randrange(10_000)) for trial in trials)
    return [read_script(draft.text) for draft in drafts]


def worlds_of(scripts: Sequence[Script]) -> Worlds:
    return Worlds([Trial(script.scene, script.words(0), -1) for script in scripts])


@torch.no_grad()
def play(
    network: Network,
    scripts: Sequence[Script],
    *,
    likeliest: bool = False,
    moves: Sequence[int] = (),
    heard: Sequence[Words] = (),
) -> list[Played]:
    """`moves` are made first, whatever the agent wants. It hears `heard`, if given, instead."""
    worlds, device = worlds_of(scripts), network.policy.weight.device
    games = [Played(script, []) for script in scripts]
    shape = worlds.limits.max(), len(ACTIONS)
    noise = np.stack([np.random.default_rng(script.seed).gumbel(size=shape) for script in scripts])
    memory = torch.zeros(len(scripts), 2, MEMORY, device=device)
    actions, live = np.full(len(scripts), NO_ACTION), np.arange(len(scripts))
    for step in range(len(noise[0])):
        pictures = worlds.render(buffers=True)
        words = np.array(
            [tokens(heard[i] if heard else scripts[i].words(step)) for i in live.tolist()]
        )
        frames, said, last = (
            torch.from_numpy(array).to(device)
            for array in (pictures.rgb[live], words, actions[live])
        )
        thought = think(network, pixels_of(frames), glance(frames), said, last, memory[live])
        memory[live] = thought.memory
        chosen = (thought.log_policy.cpu().numpy() + noise[live, step] * (not likeliest)).argmax(1)
        actions[live] = moves[step] if step < len(moves) else chosen
        outcomes = worlds.step(actions)
        for index, peak in zip(
            live, thought.reading.scores.flatten(1).argmax(1).tolist(), strict=True
        ):
            games[index].note_attention(pictures.ids[index], peak)
            games[index].actions.append(int(actions[index]))
            games[index].touched = int(outcomes.touched[index])
        if not len(live := live[~outcomes.ended[live]]):
            break
    return games


def in_batches(count: int) -> Iterator[slice]:
    return (slice(start, start + 100) for start in range(0, count, 100))


def success(network: Network, scripts: Sequence[Script]) -> float:
    games = [game for part in in_batches(len(scripts)) for game in play(network, scripts[part])]
    return sum(game.succeeded for game in games) / len(games)
