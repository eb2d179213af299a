"""Recording one episode, with the agent's inputs, attention, saliency and predictions."""

import zlib
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

from groundtree.engine.errors import InputError, helped_by, quote
from groundtree.engine.events import Inspected, Verdict
from groundtree.engine.labs.agent.evaluation import EpisodeRecord, play_batch, worlds_of
from groundtree.engine.labs.agent.network import (
    CELL,
    LEFT,
    NO_ACTION,
    TOP,
    AgentNetwork,
    AgentOutput,
    normalize,
    thumbnail,
)
from groundtree.engine.labs.agent.results import (
    FirstPersonFrames,
    InstructionLexicon,
    Overlay,
    Trajectory,
    ValueEstimates,
    WordPredictions,
)
from groundtree.engine.labs.agent.settings import AgentOptions
from groundtree.engine.model import Query
from groundtree.engine.results import Choices, Result
from groundtree.engine.world.lexicon import TOKEN_OF, VOCABULARY, format_words, read_words, tokens
from groundtree.engine.world.renderer import SIDE, Scenes
from groundtree.engine.world.scene import Layout, Pose, Scene, Thing, referents
from groundtree.engine.world.script import read_script
from groundtree.engine.world.worlds import ACTIONS

_LARGE_SIDE, _ICON_SIDE = 9 * SIDE, 192
_KEYS = "WQEADS"
_SECONDS_A_STEP = 0.25
_SALIENCY_CELL = 2
_PLAIN_EPISODE = "red ladder"


@lru_cache(maxsize=256)  # driving by keyboard asks for the same beginning again and again
def _large_frame(scene: Scene) -> bytes:
    return zlib.compress(Scenes([scene]).render(_LARGE_SIDE, _LARGE_SIDE).rgb.tobytes(), 1)


def _icons(things: tuple[Thing, ...]) -> NDArray[np.uint8]:
    centred = [Thing(*thing[:4], "medium", x=4.5, z=3.4, heading=15) for thing in things]
    scenes = Scenes([Scene(Layout(), (thing,), Pose(4.5, 1.5)) for thing in centred])
    rgb, ids, _ = scenes.render(_ICON_SIDE, _ICON_SIDE, buffers=True)
    return np.concatenate([rgb, 255 * ids[..., None]], 3)[:, 58:162, 44:148]


def _boxes(ids: NDArray[np.uint8], count: int) -> list[tuple[int, int, int, int]]:
    slices = (spans or (slice(0, 0),) * 2 for spans in ndimage.find_objects(ids, count))
    return [(x.start, y.start, x.stop - x.start, y.stop - y.start) for y, x in slices]


def _action_ids(names: tuple[str, ...]) -> list[int]:
    for name in names:
        if name not in ACTIONS:
            raise InputError(f"no move is called {quote(name)}; there are {', '.join(ACTIONS)}")
    return [list(ACTIONS).index(name) for name in names]


def _overlay_name(text: str) -> str:
    if (name := text.strip().lower()) in ("attention", "saliency", "none"):
        return name
    if len(words := read_words(name)) != 1:
        raise InputError("overlay must be attention, saliency, none or one word")
    return words[0]


def _replay(
    network: AgentNetwork, episode: EpisodeRecord, frames: Tensor
) -> tuple[list[AgentOutput], Tensor]:
    """Return the output at each frame, and the gradient saliency of the likeliest action."""
    outputs, gradients, lstm_state = [], [], network.initial_state(1)
    for step, last in enumerate([NO_ACTION, *episode.actions]):
        frame = frames[step, None]
        pixels, thumbnails = normalize(frame).requires_grad_(), thumbnail(frame).requires_grad_()
        token_ids = torch.tensor([tokens(episode.script.words(step))])
        outputs.append(network(pixels, thumbnails, token_ids, torch.tensor([last]), lstm_state))
        gradient, thumbnail_gradient = torch.autograd.grad(
            outputs[-1].log_policy.max(), [pixels, thumbnails]
        )
        gradient = gradient.contiguous()
        gradient[:, 3::6, 3::6] += thumbnail_gradient.view(1, 14, 14, 3)
        gradients.append(gradient.norm(dim=3))
        lstm_state = outputs[-1].lstm_state.detach()
    return outputs, functional.avg_pool2d(torch.cat(gradients), _SALIENCY_CELL)


def _normalized(weights: Tensor) -> NDArray[np.float32]:
    return (weights / weights.sum((1, 2), keepdim=True).clamp(min=1e-30)).detach().numpy()


def _summary(episode: EpisodeRecord, rival: Inspected | None) -> str:
    scene, steps = episode.script.scene, len(episode.actions)
    words = episode.script.words(steps - 1)
    if episode.touched < 0:
        summary = f"Ran out of time after {steps} steps"
    else:
        outcome = "right" if episode.succeeded else "wrong"
        summary = f"Touched the {scene.things[episode.touched].name} at step {steps}: {outcome}"
    if (fitting := len(referents(words, scene))) != 1:
        summary += f" · “{format_words(words)}” fits {fitting or 'no'} objects"
    return summary + (f" · The other agent: {rival.summary.split(' · ')[0]}" if rival else "")


def _verdict(episode: EpisodeRecord) -> Verdict:
    """An instruction that fits no object has no right answer."""
    scene, steps = episode.script.scene, len(episode.actions)
    fitting = [scene.things[at].name for at in referents(episode.script.words(steps - 1), scene)]
    text = scene.things[episode.touched].name if episode.touched >= 0 else "ran out of time"
    if not fitting:
        return Verdict(text, "plain", "the instruction fits no object")
    if episode.succeeded:
        return Verdict(text, "right", f"touched at step {steps}")
    return Verdict.of(text, False, f"the {fitting[0]}")


def _lexicon() -> dict[str, Result]:
    """Return the words that the agent knows, with a plain episode to compose them in."""
    return {"compose": InstructionLexicon(read_script(_PLAIN_EPISODE), (next(iter(ACTIONS)),), 0)}


def inspect_episode(
    network: AgentNetwork, query: Query, options: AgentOptions, rival: Inspected | None
) -> Inspected:
    with helped_by(_lexicon):
        script, shown = read_script(query.text, options.objects), _overlay_name(options.overlay)
    if options.instruction == "other":
        raise InputError("instruction=other is for scoring many episodes; here, type another one")
    greedy, forced = options.actions == "likeliest", _action_ids(query.moves)
    (episode,) = play_batch(network, [script], greedy, forced_actions=forced)
    worlds, things = worlds_of([script]), script.scene.things
    poses = [worlds.pose(0)]
    for action in episode.actions:
        worlds.step(np.array([action]))
        poses.append(worlds.pose(0))
    views = [script.scene._replace(start=pose) for pose in poses]
    inputs, ids, _ = Scenes(views).render(buffers=True)
    outputs, saliency = _replay(network, episode, torch.from_numpy(inputs))

    encodings = [output.encoding for output in outputs]
    log_joint = torch.cat([e.log_salience[..., None] + e.word_log_probs for e in encodings])
    joint_probs = log_joint.detach().exp()  # [T + 1, 6, 10, V]: p(cell, word)
    grids = {"attention": torch.cat([encoding.attention for encoding in encodings])}
    for word in [*(word for _, words in script.instructions for word in words), shown]:
        if 0 < TOKEN_OF.get(word, 0) < TOKEN_OF["next to"]:
            grids[word] = joint_probs[..., TOKEN_OF[word]]
    overlays = {name: Overlay(_normalized(grid), CELL, LEFT, TOP) for name, grid in grids.items()}
    overlays["saliency"] = Overlay(_normalized(saliency), _SALIENCY_CELL)

    reward = {"right": 1, "wrong": -1, "time-out": 0}[episode.outcome]
    common = script, tuple(list(ACTIONS)[action] for action in episode.actions), reward
    policy = torch.cat([output.log_policy for output in outputs[:-1]]).detach().exp().numpy()
    boxes = np.array([_boxes(frame, len(things)) for frame in ids], np.float32)
    other = rival.results["map"] if rival else None
    frames, word_probs = tuple(map(_large_frame, views)), joint_probs.sum((1, 2))[:, 1:].numpy()
    choices = tuple(ACTIONS), policy, tuple(episode.actions), np.zeros(policy.shape, np.int8), ("",)
    results: dict[str, Result] = {
        "view": FirstPersonFrames(*common, frames, inputs, boxes, overlays, shown),
        "value": ValueEstimates(*common, tuple(output.values.item() for output in outputs[:-1])),
        "actions": Choices(*choices, keys=_KEYS, seconds_a_step=_SECONDS_A_STEP),
        "thoughts": WordPredictions(*common, VOCABULARY[1:], word_probs),
        "map": Trajectory(
            *(*common, tuple(poses), _icons(things), len(query.moves)),
            rival=other.poses if isinstance(other, Trajectory) else (),
        ),
        "compose": InstructionLexicon(*common),
    }
    summary, verdict = _summary(episode, rival), _verdict(episode)
    return Inspected(
        results, summary, query.text, opens_at=0, verdict=verdict, joint=("map", "compose")
    )
