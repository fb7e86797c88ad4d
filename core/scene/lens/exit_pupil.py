"""Bounds on the exit pupil, through which rays get out of a lens, so that few are aimed anywhere else.

As in Pharr, Jakob and Humphreys' Physically Based Rendering, the picture is cut into rings, each with a bound
of its own. These bounds are ellipses, which waste fewer rays than boxes. They are also in the coordinates of
`Focusing`, in which the pupil hardly moves with the film, so one set serves every focus.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.scene.arrays import Floats
from core.scene.lens.prescription import Focusing, Prescription
from core.scene.lens.tracing import trace

RINGS = 64  # Uniformly spaced in field / (1 + field), which covers a sensor of any size.
GRIDS = (8, 8, 8, 14)  # Cells from the middle of a window to its side, in each round of the search.
SLACK = 1.02  # On every rim, for rays between those that are tried.


@dataclass(frozen=True)
class ExitPupil:
    """For each ring, an ellipse around the pupil of the ring's points on +x."""

    centers: Floats  # Along x.
    radii: Floats  # Along x and along y. They are 0 where no light arrives.


@dataclass(frozen=True)
class _Points:
    """A row of points in the pupil for each field. They have y ≥ 0, since a lens is symmetric."""

    x: Floats
    y: Floats
    kept: NDArray[np.bool_]

    def greatest(self, values: Floats) -> Floats:
        """Give the greatest value among the kept points of each row, as a column; 0 if there are none."""
        return np.nan_to_num(np.fmax.reduce(np.where(self.kept, values, np.nan), axis=1, keepdims=True))

    def box(self) -> tuple[Floats, Floats, Floats]:
        """Give the bounding box's centre along x, and half its width and height."""
        low, high = -self.greatest(-self.x), self.greatest(self.x)
        return (low + high) / 2, (high - low) / 2, self.greatest(self.y)

    def ellipse(self) -> tuple[Floats, Floats]:
        """Give a bounding ellipse's centre along x, and its radii.

        It is the box's own, grown to hold every point and half a cell.
        """
        center, width, height = self.box()
        margin = np.maximum(width, height) / (2 * GRIDS[-1])
        width, height = (np.maximum(side, margin) + 1e-9 for side in (width, height))
        growth = self.greatest(np.hypot((self.x - center) / width, self.y / height))
        return center[:, 0], growth * np.hstack([width, height]) + margin


@lru_cache(maxsize=32)
def exit_pupil(lens: Prescription, stop_radius: float) -> ExitPupil:
    """Bound the pupil. A ring's ellipse holds those of both its edges, at both ends of the range of focus."""
    shares = np.arange(RINGS + 1)[:, None] / RINGS
    edges = shares / np.maximum(1 - shares, 1e-3)
    found = [_search(lens, lens.focused_at(d), stop_radius, edges) for d in (math.inf, lens.nearest_focus)]
    points = _Points(
        x=_by_ring([points.x for points in found]),
        y=_by_ring([points.y for points in found]),
        kept=_by_ring([points.kept for points in found]),
    )
    return ExitPupil(*points.ellipse())


@lru_cache(maxsize=32)
def clear_radius(lens: Prescription, stop_radius: float) -> float:
    """Give the focal length times the sine of the marginal ray from the centre of the film.

    That is the steepest ray to get through. The irradiance there is in proportion to the result's square.
    """
    focusing = lens.focused_at(math.inf)
    zero = np.zeros(1)
    heights = np.geomspace(1e-4, 1, 8192) * rear_radius(lens, focusing, zero) / focusing.spread
    passes = trace(lens, focusing, stop_radius, zero, (heights, zero)).reach <= 1
    height = float(heights[np.logical_and.accumulate(passes)].max(initial=heights[0]))
    return height / math.hypot(1, height / lens.focal_length)


def rear_radius(lens: Prescription, focusing: Focusing, field: Floats) -> Floats:
    """Give the radius, in the plane of the rear vertex, of all rays from a field to the rear surface."""
    rim = lens.surfaces[-1].diameter / 2
    sag = lens.surfaces[-1].sag
    steepest = (focusing.scale * field + rim) / (focusing.film_distance - sag)
    return rim + abs(sag) * steepest


def _search(lens: Prescription, focusing: Focusing, stop_radius: float, fields: Floats) -> _Points:
    """Close in on the pupil of each field with ever finer grids, starting from the whole rear surface.

    Where no ray of a grid passes, the one that comes nearest leads the way. So a tiny pupil is found too.
    """
    center = focusing.shift * fields / focusing.spread
    width = height = rear_radius(lens, focusing, fields) / focusing.spread
    for cells in GRIDS:
        across, up = np.mgrid[-cells : cells + 1, : cells + 1].reshape(2, -1) / cells
        field, x, y = (a.astype(np.float32) for a in (fields, center + width * across, height * up))
        reach = trace(lens, focusing, stop_radius, field, (x, y)).reach
        points = _Points(x, y, reach <= SLACK * np.fmax(np.fmin.reduce(reach, axis=1, keepdims=True), 1))
        center, kept_width, kept_height = points.box()
        width, height = kept_width + width / cells, kept_height + height / cells
    return points


def _by_ring(by_edge: list[NDArray[Any]]) -> NDArray[Any]:
    """Join for each ring the rows of its inner and its outer edge, from every array."""
    return np.hstack([rows for array in by_edge for rows in (array[:-1], array[1:])])
