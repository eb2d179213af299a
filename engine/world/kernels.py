"""The compiled inner loops: ray-cast rooms, z-buffered meshes, and walking.

They share one file because numba's cache notices edits only to the file of the function cached.
While a picture is drawn its pixels are packed as 0xIIBBGGRR, where II is the object's id.
"""

import math
from typing import Any

import numpy as np
from numba import float32, int32, njit, uint32
from numpy.typing import NDArray

from groundtree.engine.world.meshes import Meshes

Array = NDArray[Any]

EYE_HEIGHT = 0.75
BODY_RADIUS = 0.25
_WALL_HEIGHT, _SKIRTING, _RAIL = 2.4, 0.12, 2.2
_NEAR = 0.05
_TILES_ACROSS = 3  # of a pattern, on an object's longest side
_STRIDES = 3  # in one step; each is shorter than the body's radius, so no wall can be jumped

_compiled = njit(cache=True, error_model="numpy", fastmath={"contract", "arcp", "nnan", "ninf"})


@_compiled
def _pack(red: float, green: float, blue: float, light: float) -> Any:
    return uint32(int(red * light) | int(green * light) << 8 | int(blue * light) << 16)


@_compiled
def _room(
    pixels: Array, nearness: Array, walls: Array, floors: Array, pose: Array, focal: float
) -> None:
    """`nearness` is one over the depth. `floors` is two colours, then the z at which they meet."""
    height, width = pixels.shape
    sine, cosine = math.sin(pose[2]), math.cos(pose[2])
    ray_x, ray_z = np.empty(width, np.float32), np.empty(width, np.float32)
    wall_near, paper = np.zeros(width, np.float32), np.zeros(width, np.uint32)
    for column in range(width):
        across = (column + 0.5 - width / 2) / focal
        x, z = sine + across * cosine, cosine - across * sine
        ray_x[column], ray_z[column] = x, z
        for wall in range(len(walls)):
            from_x, from_z = walls[wall, 0] - pose[0], walls[wall, 1] - pose[1]
            run_x, run_z = walls[wall, 2] - walls[wall, 0], walls[wall, 3] - walls[wall, 1]
            gap = from_x * run_z - from_z * run_x
            slant, side = x * run_z - z * run_x, from_x * z - from_z * x
            if (
                gap * slant > 0
                and -1e-5 <= side / slant <= 1.00001
                and slant / gap > wall_near[column]
            ):
                wall_near[column] = slant / gap
                panel = int(side / slant * abs(run_x + run_z) * 2) & 1
                light = (0.78 if wall > 3 else 1.0 if run_z == 0 else 0.9) - 0.035 * panel
                paper[column] = _pack(208, 196, 168, light)
    near_a, near_b = (
        _pack(floors[0], floors[1], floors[2], 1),
        _pack(floors[0], floors[1], floors[2], 0.9),
    )
    far_a, far_b = (
        _pack(floors[3], floors[4], floors[5], 1),
        _pack(floors[3], floors[4], floors[5], 0.9),
    )
    eye_x, eye_z, border = pose[0], pose[1], floors[6]
    # Rows hold only selections between ready values, which the compiler turns into vector code.
    for row in range(height):
        drop = (row + 0.5 - height / 2) / focal + 1e-9
        if drop < 0:
            plane, trim = (
                float32(drop / (EYE_HEIGHT - _WALL_HEIGHT)),
                float32(drop / (EYE_HEIGHT - _RAIL)),
            )
            ceiling = _pack(226, 224, 214, 1 - 0.12 / (1 + 8 * plane))
            for column in range(width):
                near, colour = wall_near[column], paper[column]
                colour = uint32(colour - 0x202020) if near < trim else colour
                pixels[row, column] = ceiling if near < plane else colour
                nearness[row, column] = max(near, plane)
        else:
            plane, trim = float32(drop / EYE_HEIGHT), float32(drop / (EYE_HEIGHT - _SKIRTING))
            depth = float32(1 / plane)
            for column in range(width):
                near, colour = wall_near[column], paper[column]
                floor_x, floor_z = eye_x + depth * ray_x[column], eye_z + depth * ray_z[column]
                odd = int32((int32(floor_x) ^ int32(floor_z)) & 1) == 1
                tile = (
                    (far_a if odd else far_b) if floor_z > border else (near_a if odd else near_b)
                )
                colour = uint32(colour - 0x202020) if near < trim else colour
                pixels[row, column] = tile if near < plane else colour
                nearness[row, column] = max(near, plane)


@_compiled
def _shadow(
    pixels: Array, nearness: Array, x: float, z: float, radius: float, focal: float
) -> None:
    height, width = pixels.shape
    top = int(height / 2 + focal * EYE_HEIGHT / (z + radius))
    bottom = int(height / 2 + focal * EYE_HEIGHT / max(z - radius, _NEAR)) + 1
    for row in range(max(top, height // 2 + 1), min(bottom, height)):
        depth = focal * EYE_HEIGHT / (row + 0.5 - height / 2)
        half = math.sqrt(max(radius**2 - (depth - z) ** 2, 0))
        left = int(width / 2 + 0.5 + focal * (x - half) / depth)
        right = int(width / 2 + 0.5 + focal * (x + half) / depth)
        for column in range(max(left, 0), min(right, width)):
            if nearness[row, column] * depth < 1.001:
                pixels[row, column] -= pixels[row, column] >> 3 & 0x1F1F1F


@_compiled
def _mesh(
    pixels: Array, nearness: Array, meshes: Meshes, thing: Array, label: int, seen: Array
) -> None:
    """`seen` [V, 3] holds the column, row and nearness of the shape's vertices."""
    height, width = pixels.shape
    vertices, faces, looks, starts, patterns = meshes
    shape, pattern, tile = int(thing[4]), int(thing[5]), patterns.shape[1]
    first, zero, one, half = starts[shape, 0], float32(0), float32(1), float32(0.5)
    ink = float32(0.4 if thing[6] + thing[7] + thing[8] > 150 else 3)  # pale on black
    for face in range(starts[shape, 1], starts[shape + 1, 1]):
        a, b, c = uint32(faces[face, 0]), uint32(faces[face, 1]), uint32(faces[face, 2])
        ax, bx, cx, ay, by, cy = (
            seen[a, 0],
            seen[b, 0],
            seen[c, 0],
            seen[a, 1],
            seen[b, 1],
            seen[c, 1],
        )
        area = (cx - ax) * (by - ay) - (bx - ax) * (cy - ay)
        left, right = max(int(min(ax, bx, cx) + half), 0), min(int(max(ax, bx, cx) + half), width)
        top, bottom = max(int(min(ay, by, cy) + half), 0), min(int(max(ay, by, cy) + half), height)
        near_a, near_b, near_c = seen[a, 2], seen[b, 2], seen[c, 2]
        if (area <= 0) | (left >= right) | (top >= bottom) | (min(near_a, near_b, near_c) <= 0):
            continue
        tone = looks[face, 3]
        kept, added = one - abs(tone), max(tone, zero) * float32(255)
        red, green, blue = thing[6] * kept + added, thing[7] * kept + added, thing[8] * kept + added
        b_x, b_y, c_x, c_y = (ay - cy) / area, (cx - ax) / area, (by - ay) / area, (ax - bx) / area
        light_a, light_b, light_c = looks[face, 0], looks[face, 1], looks[face, 2]
        for row in range(uint32(top), uint32(bottom)):
            y = float32(row) + half - ay
            for column in range(uint32(left), uint32(right)):
                x = float32(column) + half - ax
                of_b, of_c = b_x * x + b_y * y, c_x * x + c_y * y
                of_a = one - of_b - of_c
                near = of_a * near_a + of_b * near_b + of_c * near_c
                if (min(of_a, of_b, of_c) < float32(-1e-5)) | (near <= nearness[row, column]):
                    continue
                light = of_a * light_a + of_b * light_b + of_c * light_c
                if pattern and tone == 0:
                    p, q, r = first + a, first + b, first + c
                    u = of_a * vertices[p, 0] + of_b * vertices[q, 0] + of_c * vertices[r, 0]
                    v = of_a * vertices[p, 1] + of_b * vertices[q, 1] + of_c * vertices[r, 1]
                    scale = tile * _TILES_ACROSS
                    if patterns[
                        pattern, int(v * scale) & tile - 1, int((u + 1.5) * scale) & tile - 1
                    ]:
                        light *= ink
                nearness[row, column] = near
                pixels[row, column] = (
                    min(int(red * light), 255)
                    | min(int(green * light), 255) << 8
                    | min(int(blue * light), 255) << 16
                    | label << 24
                )


@_compiled
def draw(
    rgb: Array,
    ids: Array,
    depths: Array,
    meshes: Meshes,
    walls: Array,
    floors: Array,
    things: Array,
    poses: Array,
    focal: float,
) -> None:
    """Fill `rgb` [B, H, W, 3], and `ids` and `depths` [B, H, W] unless they are empty."""
    count, height, width, _ = rgb.shape
    pixels, nearness = np.empty((height, width), np.uint32), np.empty((height, width), np.float32)
    vertices, starts = meshes.vertices, meshes.starts
    seen = np.empty(((starts[1:, 0] - starts[:-1, 0]).max(), 3), np.float32)
    for world in range(count):
        pose = poses[world]
        _room(pixels, nearness, walls[world], floors[world], pose, focal)
        for index in range(things.shape[1]):
            thing = things[world, index]
            east, north, scale = thing[0] - pose[0], thing[1] - pose[1], thing[3]
            x = east * math.cos(pose[2]) - north * math.sin(pose[2])
            z = east * math.sin(pose[2]) + north * math.cos(pose[2])
            reach = 0.71 * scale
            if scale == 0 or z < -reach or abs(x) - reach > (z + reach) * width / 2 / focal:
                continue
            _shadow(pixels, nearness, x, max(z, _NEAR), 0.36 * scale * (z > 0), focal)
            sine, cosine = (
                scale * math.sin(thing[2] - pose[2]),
                scale * math.cos(thing[2] - pose[2]),
            )
            own = vertices[starts[int(thing[4]), 0] : starts[int(thing[4]) + 1, 0]]
            for at in range(len(own)):
                depth = z - own[at, 0] * sine - own[at, 2] * cosine
                near = 1 / depth if depth > _NEAR else 0.0
                seen[at, 0] = width / 2 + focal * near * (
                    x + own[at, 0] * cosine - own[at, 2] * sine
                )
                seen[at, 1] = height / 2 + focal * near * (EYE_HEIGHT - scale * own[at, 1])
                seen[at, 2] = near
            _mesh(pixels, nearness, meshes, thing, index + 1, seen)
        packed, channels = pixels.reshape(-1), rgb[world].reshape(-1)
        for at in range(len(packed)):
            channels[3 * at] = packed[at]
            channels[3 * at + 1] = packed[at] >> 8
            channels[3 * at + 2] = packed[at] >> 16
        if len(ids):
            for row in range(height):
                for column in range(width):
                    ids[world, row, column] = pixels[row, column] >> 24
                    depths[world, row, column] = 1 / nearness[row, column]


@_compiled
def reach(scale: float) -> float:
    """How near to a thing's centre one must come to touch it."""
    return 0.45 + 0.4 * scale


@_compiled
def walk(poses: Array, moves: Array, walls: Array, things: Array) -> Array:
    """Turn, then advance, by `moves` [B, 2], sliding along walls. Return what is touched, or -1."""
    touched = np.full(len(poses), -1)
    for world in range(len(poses)):
        x, z, heading = poses[world, 0], poses[world, 1], poses[world, 2] + moves[world, 0]
        for _ in range(_STRIDES):
            x += math.sin(heading) * moves[world, 1] / _STRIDES
            z += math.cos(heading) * moves[world, 1] / _STRIDES
            for wall in range(walls.shape[1]):
                from_x, from_z = x - walls[world, wall, 0], z - walls[world, wall, 1]
                run_x = walls[world, wall, 2] - walls[world, wall, 0]
                run_z = walls[world, wall, 3] - walls[world, wall, 1]
                along = (from_x * run_x + from_z * run_z) / (run_x**2 + run_z**2 + 1e-12)
                along = min(max(along, 0), 1)
                out_x, out_z = from_x - along * run_x, from_z - along * run_z
                gap = math.sqrt(out_x**2 + out_z**2)
                if gap > 0 and gap < BODY_RADIUS:
                    x, z = x + out_x * (BODY_RADIUS / gap - 1), z + out_z * (BODY_RADIUS / gap - 1)
            deepest = 0.0
            for index in range(things.shape[1]):
                east, north = things[world, index, 0] - x, things[world, index, 1] - z
                overlap = reach(things[world, index, 3]) - math.sqrt(east**2 + north**2)
                if things[world, index, 3] and overlap > deepest:
                    deepest, touched[world] = overlap, index
            if touched[world] >= 0:
                break
        poses[world, 0], poses[world, 1], poses[world, 2] = x, z, heading
    return touched
