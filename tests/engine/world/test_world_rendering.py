import hashlib
import math
import subprocess
import sys
from random import Random

import numpy as np
import pytest

from groundtree.engine.world.kernels import EYE_HEIGHT
from groundtree.engine.world.lexicon import ATTRIBUTES, SCALES, SHAPES
from groundtree.engine.world.meshes import meshes
from groundtree.engine.world.renderer import Scenes
from groundtree.engine.world.scene import FIELD_OF_VIEW, Layout, Pose, Scene, Thing
from groundtree.engine.world.tasks import Task

FINGERPRINT = """
import hashlib, gymnasium, groundtree.engine.world
env = gymnasium.make("groundtree/TwoRooms-v0")
frames = [env.reset(seed=5)[0]["image"]] + [env.step(a % 6)[0]["image"] for a in range(12)]
fingerprint = hashlib.sha256(b"".join(frame.tobytes() for frame in frames)).hexdigest()
"""


def alone(thing):
    return Scene(Layout(), (thing._replace(x=4.5, z=4),), Pose(4.5, 1.5))


def triangles_of(scene):
    """Everything in the scene as triangles in the room's own axes, each with its id."""
    shapes, found = meshes(False), []
    for label, thing in enumerate(scene.things, 1):
        (first, start), (_, end) = shapes.starts[SHAPES.index(thing.shape) :][:2]
        x, y, z = (shapes.vertices[first + shapes.faces[start:end]] * SCALES[thing.size]).T
        sine, cosine = math.sin(math.radians(thing.heading)), math.cos(math.radians(thing.heading))
        placed = np.stack([thing.x + x * cosine - z * sine, y, thing.z - x * sine - z * cosine]).T
        found += [(triangle, label) for triangle in placed]
    for x0, z0, x1, z1 in scene.layout.walls:
        found += [([(x0, 0, z0), (x1, 0, z1), (x1, 2.4, z1)], 0)]
        found += [([(x0, 0, z0), (x1, 2.4, z1), (x0, 2.4, z0)], 0)]
    found += [([(-50, y, -50), (99, y, -50), (-50, y, 99)], 0) for y in (0, 2.4)]
    return np.array([triangle for triangle, _ in found]), np.array([label for _, label in found])


def ray_traced(scene, width, height):
    """Ids and depths by the Möller-Trumbore test of every ray against every triangle."""
    (triangles, labels), (x, z, heading) = triangles_of(scene), scene.start
    focal, angle = height / 2 / math.tan(math.radians(FIELD_OF_VIEW / 2)), math.radians(heading)
    rows, columns = (np.mgrid[:height, :width] + 0.5).reshape(2, -1, 1)
    rays = (
        np.array([math.sin(angle), 0, math.cos(angle)])
        + (columns - width / 2) / focal * [math.cos(angle), 0, -math.sin(angle)]
        + (height / 2 - rows) / focal * [0, 1, 0]
    )
    one, two = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    offset = (x, EYE_HEIGHT, z) - triangles[:, 0]
    determinant = rays @ np.cross(two, one).T + 1e-30
    u, v = (rays @ np.cross(*pair).T / determinant for pair in ((two, offset), (offset, one)))
    depths = (two * np.cross(offset, one)).sum(1) / determinant
    depths[(u < 0) | (v < 0) | (u + v > 1) | (depths <= 0)] = np.inf
    return labels[depths.argmin(1)].reshape(height, width), depths.min(1).reshape(height, width)


@pytest.mark.parametrize("task", [Task(objects=6), Task("two-rooms", start="facing"), Task("size")])
def test_ids_and_depths_match_a_ray_tracer(task):
    for seed in range(4):
        scene = task.draw(Random(seed)).scene
        _, (ids,), (depths,) = Scenes([scene]).render(96, 64, buffers=True)
        true_ids, true_depths = ray_traced(scene, 96, 64)
        assert (ids != true_ids).sum() <= 0.02 * (true_ids > 0).sum() + 1
        assert (abs(depths - true_depths) > 0.01).mean() < 0.003


@pytest.mark.parametrize(
    ("attribute", "count"),
    [("shape", 40), ("colour", 13), ("pattern", 9), ("shade", 3), ("size", 3)],
)
def test_every_word_of_the_lecture_looks_different_to_an_agent(attribute, count):
    things = [Thing("fridge", "red").having(attribute, word) for word in ATTRIBUTES[attribute]]
    pictures = Scenes(list(map(alone, things))).render().rgb.astype(int)
    differing = (abs(pictures[:, None] - pictures).max(-1) > 20).sum((2, 3))
    assert len(things) == count
    assert differing[~np.eye(count, dtype=bool)].min() >= 25


def test_large_pictures_line_up_with_the_agents():
    scenes = Scenes([alone(Thing(shape, "red")) for shape in SHAPES])
    small = scenes.render(buffers=True).ids > 0
    large = scenes.render(252, 252, buffers=True).ids[:, 1::3, 1::3] > 0
    assert (small & large).sum() / (small | large).sum() > 0.9  # curves are coarser in the small
    shifts = [
        np.argwhere(a).mean(0) - np.argwhere(b).mean(0) for a, b in zip(small, large, strict=True)
    ]
    assert abs(np.mean(shifts, 0)).max() < 0.1
    assert np.abs(shifts).max() < 1.5


def test_a_batch_is_its_scenes_drawn_one_by_one():
    scenes = [Task(objects=2 + seed).draw(Random(seed)).scene for seed in range(5)]
    singly = [Scenes([scene]).render().rgb[0] for scene in scenes]
    assert np.array_equal(Scenes(scenes).render().rgb, singly)


def test_a_seed_gives_the_same_pixels_in_another_process():
    exec(FINGERPRINT, here := {})
    command = [sys.executable, "-c", FINGERPRINT + "print(fingerprint)"]
    assert subprocess.check_output(command, text=True).strip() == here["fingerprint"]
    assert here["fingerprint"] != hashlib.sha256(here["frames"][0].tobytes() * 13).hexdigest()
