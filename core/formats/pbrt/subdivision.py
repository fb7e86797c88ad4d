"""Loop subdivision (Loop 1987), with Warren's weights."""

from dataclasses import replace

import numpy as np

from core.formats import limits
from core.formats.description.surfaces import vertex_normals
from core.scene import Mesh
from core.scene.arrays import Floats, Integers

MAX_LEVELS = 14  # One triangle is then past the limit.


def loop_surface(control: Mesh, levels: int) -> Mesh:
    """Cut each triangle into four so many times, and move the vertices to the limit surface."""
    limits.TRIANGLES.check(len(control.triangles) * 4 ** min(levels, MAX_LEVELS))
    positions, triangles = control.positions, control.triangles.astype(np.int64)
    for _ in range(levels):
        edges = _Edges(triangles, len(positions))
        relaxed = edges.relaxed(positions, edges.neighbour_weights, border_weight=1 / 8)
        a, b, c = triangles.T
        ab, bc, ca = (len(positions) + edges.of_triangles).T
        positions = np.concatenate([relaxed, edges.midpoints(positions)])
        triangles = np.column_stack([a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca]).reshape(-1, 3)
    edges = _Edges(triangles, len(positions))
    limit_weights = 1 / (edges.valences + 3 / (8 * edges.neighbour_weights))
    limit = Mesh(edges.relaxed(positions, limit_weights, border_weight=1 / 5), triangles)
    return replace(limit, normals=vertex_normals(limit))


class _Edges:
    def __init__(self, triangles: Integers, vertex_count: int) -> None:
        ends = np.sort([triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()], axis=0)
        keys, numbers, face_counts = np.unique(
            ends[0] * vertex_count + ends[1], return_inverse=True, return_counts=True
        )
        self.of_triangles = numbers.reshape(-1, 3)
        self._opposite = np.roll(triangles, 1, axis=1)
        self._ends = np.array(np.divmod(keys, vertex_count))
        self._is_border = face_counts != 2
        self.valences = np.bincount(self._ends.ravel(), minlength=vertex_count).clip(min=1)
        self.neighbour_weights = np.where(self.valences == 3, 3 / 16, 3 / (8 * self.valences))

    def midpoints(self, positions: Floats) -> Floats:
        """Give the new vertex on each edge."""
        ends = positions[self._ends].sum(axis=0)
        opposite = np.zeros_like(ends)
        np.add.at(opposite, self.of_triangles, positions[self._opposite])
        return np.asarray(np.where(self._is_border[:, None], ends / 2, (3 * ends + opposite) / 8))

    def relaxed(self, positions: Floats, weights: Floats, border_weight: float) -> Floats:
        """Move each vertex towards its neighbours. One on a border heeds only those along it."""
        border = self._ends[:, self._is_border]
        on_border = np.isin(np.arange(len(positions)), border)[:, None]
        inner_step = weights[:, None] * _offsets(positions, self._ends)
        border_step = border_weight * _offsets(positions, border)
        return np.asarray(positions + np.where(on_border, border_step, inner_step))


def _offsets(positions: Floats, ends: Integers) -> Floats:
    """Sum, for each vertex, the vectors along its edges."""
    sums = np.zeros_like(positions)
    np.add.at(sums, ends, positions[ends[::-1]] - positions[ends])
    return sums
