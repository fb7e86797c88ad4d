"""Where things come to stand: on what is below them, and beside what is there already."""

from collections.abc import Iterable

import numpy as np

from core.scene import Mesh, SceneObject
from core.scene.arrays import Floats
from core.scene.document import Document, Id, assembling
from core.scene.shapes import bounds_of, rough_boxes_of
from core.scene.transforms import transform_points, translation
from ui.editing.selection import indices_below

RAYS = 5  # Along each side of a footprint.
STEPS_ASIDE = 12
SURROUNDINGS = 4  # What is this many times wider than a new thing is its floor or its room, and no obstacle.


def dropped(document: Document, ids: Iterable[Id]) -> Document:
    """Stand each node on the highest surface below its middle, or else on y = 0. The lowest go first."""
    members = {id: found for id in document.tree.topmost(ids) if (found := indices_below(document, [id]))}
    if not members:
        return document
    objects = document.objects
    boxes = {id: bounds_of([objects[index] for index in own]) for id, own in members.items()}
    lows, highs = rough_boxes_of(objects)
    has_surface = np.array([not placed.material.surfaceless for placed in objects])
    rises = np.zeros(len(objects))  # Of those that have been dropped.

    changes = {}
    for id in sorted(members, key=lambda id: boxes[id][0][1]):
        low, high = boxes[id]
        start = (low[1] + high[1]) / 2
        is_under = ((lows <= high) & (highs >= low))[:, ::2].all(axis=1) & (lows[:, 1] + rises <= start)
        is_under[members[id]] = False
        places = _footprint(low, high)
        under = np.flatnonzero(is_under & has_surface).tolist()
        heights = np.concatenate([[], *(_heights(objects[index], places) + rises[index] for index in under)])
        if rise := max(heights[heights <= start], default=0.0) - low[1]:
            rises[members[id]] = rise
            changes[id] = translation((0, rise, 0))
    return assembling.moved_apart(document, changes)


def put_down(document: Document, id: Id, target: Floats, aside: Floats) -> Document:
    """Stand a new node at `target`, or else at the nearest free place along the unit vector `aside`."""
    own = set(indices_below(document, [id]))
    if not own:
        return document
    low, high = bounds_of([document.objects[index] for index in own])
    size = high - low
    offset = target - ((low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2)

    # Step to either side while its footprint overlaps that of something which reaches its height.
    if others := [placed for index, placed in enumerate(document.objects) if index not in own]:
        lows, highs = rough_boxes_of(others)
        is_obstacle = (highs - lows).max(axis=1) < SURROUNDINGS * size.max()
        lows, highs = lows[is_obstacle], highs[is_obstacle]
        reach = np.array([0, size[1], 0])
        step = aside * (1, 0, 1) * max(size[0], size[2]) / 3
        tries = (offset + side * number * step for number in range(STEPS_ASIDE) for side in (1, -1))
        free = (t for t in tries if not ((lows < high + t) & (highs > low + t - reach)).all(axis=1).any())
        offset = next(free, offset)
    return dropped(assembling.moved(document, [id], translation(offset)), [id])


def _footprint(low: Floats, high: Floats) -> Floats:
    """Spread places (x, z) evenly under a box."""
    shares = (np.arange(RAYS) + 0.5) / RAYS
    return np.asarray(np.array([(x, z) for x in shares for z in shares]) * (high - low)[::2] + low[::2])


def _heights(placed: SceneObject, places: Floats) -> Floats:
    """List the heights at which vertical lines through these (x, z) cross an object."""
    if not isinstance(placed.shape, Mesh):
        return _sphere_heights(placed.transform, places)
    points = transform_points(placed.shape.positions, placed.transform)
    corners = points[placed.shape.triangles]
    flat = corners[..., ::2]
    overlaps = (flat.min(axis=1) <= places.max(axis=0)) & (flat.max(axis=1) >= places.min(axis=0))
    corners = corners[overlaps.all(axis=1)]
    heights = []
    for place in places:
        # Each corner's weight is the signed area between the line and the opposite edge.
        x, z = np.moveaxis(corners[..., ::2] - place, -1, 0)
        next_x, next_z = np.roll((x, z), -1, axis=2)
        last_x, last_z = np.roll((x, z), 1, axis=2)
        weights = next_x * last_z - last_x * next_z
        is_hit = (weights >= 0).all(axis=1) != (weights <= 0).all(axis=1)
        heights.append((weights[is_hit] * corners[is_hit, :, 1]).sum(axis=1) / weights[is_hit].sum(axis=1))
    return np.concatenate(heights)


def _sphere_heights(transform: Floats, places: Floats) -> Floats:
    to_local = np.linalg.inv(transform)
    origins = transform_points(np.insert(places, 1, 0, axis=1), to_local)
    up = to_local[:3, 1]
    middles = -(origins @ up) / (up @ up)
    squares = (0.25 - np.square(origins + middles[:, None] * up).sum(axis=1)) / (up @ up)
    halves = np.sqrt(squares[squares >= 0])
    return np.concatenate([middles[squares >= 0] - halves, middles[squares >= 0] + halves])
