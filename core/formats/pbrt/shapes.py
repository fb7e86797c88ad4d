"""pbrt's shapes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.formats.description import surfaces
from core.formats.description.description import Description
from core.formats.description.entity import Entity
from core.formats.pbrt.subdivision import loop_surface
from core.formats.ply import read_ply
from core.formats.polygons.attributes import top_down
from core.scene import SPHERE, Mesh
from core.scene.arrays import Floats, Integers
from core.scene.shapes import Shape
from core.scene.transforms import scaling, translation

PATCH_UVS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)], float)
QUADRATIC_TO_CUBIC = np.array([(3, 0, 0), (1, 2, 0), (0, 2, 1), (0, 0, 3)]) / 3
QUADRATIC_B_SPLINE_TO_BEZIER = np.array([(1, 1, 0), (0, 2, 0), (0, 1, 1)]) / 2


class Shapes:
    """Reads each PLY file once."""

    def __init__(self, description: Description) -> None:
        self._sources = description.sources
        self._notes = description.notes
        self._files: dict[Path, Mesh] = {}

    def shape(self, entity: Entity) -> tuple[Shape, Floats] | None:
        """Give a shape, and the transform from its own space to pbrt's object space."""
        entity.skip("faceIndices")  # Only Ptex needs them.
        match entity.type:
            case "plymesh":
                return self._ply(entity), np.eye(4)
            case "trianglemesh":
                return _mesh(entity, _faces(entity, 3), entity.rows("uv", 2)), np.eye(4)
            case "bilinearmesh":
                self._notes.approximate("bilinear patches as two triangles")
                is_single = "uv" not in entity and len(entity.required_rows("P", 3)) == 4
                triangles = surfaces.quads(_faces(entity, 4)[:, (0, 1, 3, 2)])
                return _mesh(entity, triangles, PATCH_UVS if is_single else entity.rows("uv", 2)), np.eye(4)
            case "loopsubdiv":
                control = Mesh(entity.required_rows("P", 3), entity.indices("indices", 3))
                return loop_surface(control, entity.integer("levels", 3)), np.eye(4)
            case "sphere" | "disk" | "cylinder":
                return _quadric(entity)
        entity.drop(self._notes)
        return None

    def curves(self, entities: Sequence[Entity]) -> Mesh:
        """Give one mesh for many curves, since hair comes as a statement for each."""
        self._notes.approximate("curves as tubes")
        segments = []
        for entity in entities:
            with entity.reading(self._notes):
                segments.append(_bezier_segments(entity))
        return surfaces.bezier_tubes(np.concatenate(segments))

    def _ply(self, entity: Entity) -> Mesh:
        path = self._sources.find(entity.text("filename"))
        if path not in self._files:
            self._files[path] = surfaces.facing_its_normals(replace(read_ply(path), colors=None))
        return self._files[path]


def _faces(entity: Entity, size: int) -> Integers:
    """A single face needs no indices."""
    if "indices" not in entity and len(entity.required_rows("P", 3)) == size:
        return np.arange(size)[None]
    return entity.indices("indices", size)


def _mesh(entity: Entity, triangles: Integers, uvs: Floats | None) -> Mesh:
    positions, normals = entity.required_rows("P", 3), entity.rows("N", 3)
    uvs = None if uvs is None else top_down(uvs)
    return surfaces.facing_its_normals(surfaces.indexed_mesh(positions, triangles, normals, uvs))


def _quadric(entity: Entity) -> tuple[Shape, Floats]:
    radius = entity.positive("radius", 1)
    degrees = min(entity.positive("phimax", 360), 360)
    if entity.type == "disk":
        inner = min(max(entity.number("innerradius", 0) / radius, 0), 1)
        lift = translation((0, 0, entity.number("height", 0)))
        return surfaces.disc(inner, degrees), lift @ scaling(radius)
    reach = radius if entity.type == "sphere" else 1
    low, high = sorted((entity.number("zmin", -reach), entity.number("zmax", reach)))
    if entity.type == "cylinder":
        lift = translation((0, 0, low))
        return surfaces.cylinder(degrees), lift @ scaling((radius, radius, high - low))
    low, high = np.clip((low / radius, high / radius), -1, 1).tolist()
    if (low, high, degrees) == (-1, 1, 360):
        return SPHERE, scaling(radius) @ surfaces.UNIT_SPHERE
    return surfaces.sphere(low, high, degrees), scaling(radius)


def _bezier_segments(curve: Entity) -> Floats:
    """Give segments × 4 control points × (x, y, z, radius)."""
    curve.skip("type", "N", "splitdepth", "alpha")
    points = curve.required_rows("P", 3)
    degree = curve.integer("degree", 3)
    if degree not in (2, 3):
        curve.refuse("degree", "be 2 or 3")
    is_bezier = curve.choice("basis", ("bezier", "bspline")) == "bezier"
    if len(points) <= degree or (is_bezier and (len(points) - 1) % degree):
        curve.refuse("P", "hold the points of whole segments")
    starts = np.arange(0, len(points) - degree, degree if is_bezier else 1)
    segments = points[starts[:, None] + np.arange(degree + 1)]
    if degree == 2:
        segments = QUADRATIC_TO_CUBIC @ (segments if is_bezier else QUADRATIC_B_SPLINE_TO_BEZIER @ segments)
    elif not is_bezier:
        segments = surfaces.b_spline_to_bezier(segments)

    width = curve.number("width", 1)
    first, last = curve.number("width0", width), curve.number("width1", width)
    along = (np.arange(len(starts))[:, None] + np.arange(4) / 3) / len(starts)
    return np.dstack([segments, (first + (last - first) * along) / 2])
