"""What may lie around one point: how many solids and media at most, and whether any solid at all."""

from collections.abc import Sequence

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Floats
from core.scene.shapes import Mesh, SceneObject, rough_boxes_of
from core.scene.shells import shells_of
from core.scene.winding import points_in_boxes, windings

MAX_COMPARISONS = 2**24  # Of centres with boxes. Among very many objects, only some centres are looked at.
MAX_CANDIDATES = 16  # The centres with the most boxes around them, at which surfaces are counted.


def check_nesting(objects: Sequence[SceneObject], most: int, name: str) -> None:
    """Refuse a scene that has more than `most` solids, or media, around the centre of any of them."""
    solids = [placed for placed in objects if placed.material.is_solid_glass]
    media = [placed for placed in objects if placed.material.surfaceless]
    for members, what in ((solids, "solid glasses"), (media, "media")):
        depth = nesting_beyond(members, most)
        if depth > most:
            raise SceneError(f"{name} has {depth:,} {what} inside one another; the limit is {most}")


def closed_solid_boxes(objects: Sequence[SceneObject]) -> tuple[Floats, Floats]:
    """Give the corners of a box around each solid glass, or none if any is open and has no sure inside."""
    solids = [placed for placed in objects if placed.material.is_solid_glass]
    known = shells_of([(placed.shape,) for placed in solids if isinstance(placed.shape, Mesh)])
    if solids and all(shells.is_closed for shells in known.values()):
        return rough_boxes_of(solids)
    return np.zeros((0, 3)), np.zeros((0, 3))


def nesting_beyond(objects: Sequence[SceneObject], most: int) -> int:
    """Give the greatest winding number at a centre of the closed objects, or 0 if it cannot exceed `most`."""
    known = shells_of([(placed.shape,) for placed in objects if isinstance(placed.shape, Mesh)])
    counts = {mesh: shells.enclosures * shells.is_closed for (mesh,), shells in known.items()}
    shells = np.array([counts[o.shape] if isinstance(o.shape, Mesh) else 1 for o in objects], int)
    if shells.sum() <= most:
        return 0

    # Bound the depth at each centre by the shells of the boxes around it.
    closed = [objects[index] for index in np.flatnonzero(shells).tolist()]
    shells = shells[shells > 0]
    lows, highs = rough_boxes_of(closed)
    centers = (lows + highs)[:: 1 + len(closed) ** 2 // MAX_COMPARISONS] / 2
    bounds = np.zeros(len(centers), int)
    for point, box in points_in_boxes(centers, lows, highs):
        np.add.at(bounds, point, shells[box])

    # Count exactly where that bound is highest.
    highest = np.argsort(-bounds)[:MAX_CANDIDATES]
    candidates = centers[highest[bounds[highest] > most]]
    depths = np.zeros(len(candidates), int)
    for point, box in points_in_boxes(candidates, lows, highs):
        np.add.at(depths, point, windings(closed, box, candidates[point]))
    return int(depths.max(initial=0))
