"""Polygons with a material for each face, and how far they are subdivided."""

from dataclasses import dataclass, replace

import numpy as np

from core.formats.notes import Notes
from core.formats.polygons.polygon_mesh import Attribute, PolygonMesh
from core.formats.polygons.subdivision import Sharpness, subdivide
from core.scene import Mesh
from core.scene.arrays import Integers
from core.scene.topology import weld

MAX_LEVELS = 4
FINE_ENOUGH = 10_000  # A mesh of this many triangles is subdivided no further.
SUBDIVIDED_CREASE_ANGLE = 60.0  # Only its creases are this sharp.
HOLE = -1  # In place of the number of a face's material.


@dataclass(frozen=True)
class FaceVarying(Attribute):
    """An attribute that still has a value of its own for each corner."""

    def welded(self) -> Attribute:
        """Give equal values one index, so that their corners can share a vertex."""
        numbers = weld(self.values)
        distinct = np.empty((numbers.max() + 1, self.values.shape[1]), np.float32)
        distinct[numbers] = self.values
        return Attribute(distinct, numbers[self.indices])


@dataclass(frozen=True, eq=False)
class Surface:
    polygons: PolygonMesh
    parts: Integers  # For each face: 0 for the prim's material, or from 1 for a subset's.
    sharpness: Sharpness | None = None  # Only a subdivision surface has it.
    pins_corners: bool = True

    def levels(self, most: int) -> int:
        if self.sharpness is None:
            return 0
        return next((level for level in range(most) if self._triangles_at(level) >= FINE_ENOUGH), most)

    def triangle_count(self, most_levels: int) -> int:
        return self._triangles_at(self.levels(most_levels))

    def refined(self, most_levels: int) -> tuple[PolygonMesh, Integers]:
        """Give the polygons after subdivision, and the part of each."""
        polygons = self.polygons
        if welded := {n: a.welded() for n, a in polygons.attributes.items() if isinstance(a, FaceVarying)}:
            polygons = replace(polygons, attributes=polygons.attributes | welded)
        levels = self.levels(most_levels)
        if self.sharpness is None or not levels:
            return polygons, self.parts
        parts = self.parts.repeat(polygons.sizes).repeat(4 ** (levels - 1))
        return subdivide(polygons, levels, self.sharpness, self.pins_corners), parts

    def meshes(self, notes: Notes, crease_angle: float, most_levels: int) -> dict[int, Mesh]:
        polygons, parts = self.refined(most_levels)
        meshes = polygons.meshes(notes, SUBDIVIDED_CREASE_ANGLE if self.sharpness else crease_angle, parts)
        meshes.pop(HOLE, None)
        return meshes

    def _triangles_at(self, level: int) -> int:
        return (2 * len(self.polygons.vertices) << 2 * (level - 1)) if level else self.polygons.triangle_count
