"""Mitsuba's shapes."""

import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core.errors import SceneError, located
from core.formats.description import placing, surfaces
from core.formats.description.description import Description
from core.formats.description.entity import parse_numbers
from core.formats.mitsuba.document import Plugin
from core.formats.mitsuba.serialized import SerializedFile
from core.formats.obj import read_obj
from core.formats.ply import read_ply
from core.formats.reading import read_text
from core.scene import SPHERE, Mesh
from core.scene.arrays import Floats
from core.scene.shapes import Shape
from core.scene.transforms import scaling, translation

SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float)
RECTANGLE = Mesh(np.pad(SQUARE, ((0, 0), (0, 1))), surfaces.quads(np.arange(4)), uvs=(SQUARE + 1) / 2)
DISK = surfaces.with_uvs(surfaces.disc(), lambda u, v: (v, u))
CYLINDER = surfaces.with_uvs(surfaces.cylinder(), lambda u, v: (u, 1 - v))


def _cube() -> Mesh:
    x, y, z = np.eye(3)
    # Each side's normal, and the directions in which u and v grow on it.
    sides = [(-y, z, x), (y, -x, -z), (x, y, -z), (z, y, x), (-x, y, z), (-z, -y, x)]
    corners = [normal + u * right + v * down for normal, right, down in sides for u, v in SQUARE[::-1]]
    triangles = surfaces.quads(np.arange(24).reshape(6, 4))
    return Mesh(np.array(corners), triangles, uvs=np.tile((SQUARE[::-1] + 1) / 2, (6, 1)))


CUBE = _cube()


class Placed(NamedTuple):
    shape: Shape
    transform: Floats
    is_reversed: bool = False


class Shapes:
    """Reads each mesh once."""

    def __init__(self, description: Description) -> None:
        self._sources = description.sources
        self._notes = description.notes
        self._serialized: dict[Path, SerializedFile] = {}
        self._meshes: dict[tuple[object, ...], tuple[Mesh, bool]] = {}

    def shape(self, plugin: Plugin, has_vertex_colors: bool) -> Placed | None:
        to_world = plugin.transform()
        match plugin.type:
            case "obj" | "ply" | "serialized":
                mesh, has_own_normals = self._mesh(plugin, has_vertex_colors)
                # Without them, Mitsuba finds the front from the winding in world space.
                return Placed(mesh, to_world, placing.mirrors(to_world) and not has_own_normals)
            case "rectangle":
                return Placed(RECTANGLE, to_world)
            case "cube":
                return Placed(CUBE, to_world)
            case "disk":
                return Placed(DISK, to_world)
            case "sphere":
                center = translation(plugin.vector("center", (0, 0, 0)))
                size = scaling(plugin.positive("radius", 1))
                return Placed(SPHERE, to_world @ center @ size @ surfaces.UNIT_SPHERE)
            case "cylinder":
                start, end = plugin.vector("p0", (0, 0, 0)), plugin.vector("p1", (0, 0, 1))
                radius = plugin.positive("radius", 1)
                size = scaling((radius, radius, math.dist(start, end)))
                return Placed(CYLINDER, to_world @ _along(start, end) @ size)
            case "linearcurve" | "bsplinecurve":
                self._notes.approximate("curves as tubes")
                return Placed(_curves(self._sources.find(plugin.text("filename")), plugin.type), to_world)
        plugin.drop(self._notes)
        return None

    def _mesh(self, plugin: Plugin, has_vertex_colors: bool) -> tuple[Mesh, bool]:
        """Give a file's mesh, and whether its normals are the file's own."""
        path = self._sources.find(plugin.text("filename"))
        index = plugin.integer("shape_index", 0) if plugin.type == "serialized" else 0
        is_flat = plugin.flag("face_normals")
        # Wavelight's readers flip v in both formats, and Mitsuba by default only in an OBJ.
        flips_v = plugin.flag("flip_tex_coords", plugin.type == "obj") != (plugin.type != "serialized")
        key = plugin.type, path, index, is_flat, flips_v, has_vertex_colors
        if key not in self._meshes:
            mesh = self._read(plugin.type, path, index)
            has_own_normals = mesh.normals is not None and not is_flat
            if not has_vertex_colors:
                mesh = replace(mesh, colors=None)
            if flips_v:
                mesh = surfaces.with_uvs(mesh, lambda u, v: (u, 1 - v))
            if has_own_normals:
                mesh = surfaces.facing_its_normals(mesh)
            else:
                mesh = replace(mesh, normals=None if is_flat else surfaces.vertex_normals(mesh))
            self._meshes[key] = mesh, has_own_normals
        return self._meshes[key]

    def _read(self, kind: str, path: Path, index: int) -> Mesh:
        if kind != "serialized":
            return read_obj(path) if kind == "obj" else read_ply(path)
        if path not in self._serialized:
            self._serialized[path] = SerializedFile(path)
        return self._serialized[path].mesh(index)


def _along(start: Floats, end: Floats) -> Floats:
    """Give the frame whose z runs between two points. As in Mitsuba, its x is that of Duff et al. (2017)."""
    x, y, z = forward = placing.unit(end - start, "the length of a cylinder")
    sign = math.copysign(1, z)
    side = np.array([1 - x * x / (1 + abs(z)), -x * y / (1 + abs(z)), -sign * x])
    return placing.looking_at(start, end, np.cross(forward, side))


def _curves(path: Path, kind: str) -> Mesh:
    """Each line of the file is a point and its radius, and a blank line starts another curve."""
    with located(path):
        rows = [line.split() for line in read_text(path).split("\n")]
        if any(len(row) not in (0, 4) for row in rows):
            raise SceneError("each line must be blank, or hold an x, a y, a z and a radius")
        points = parse_numbers([word for row in rows for word in row]).reshape(-1, 4)
        is_blank = np.array([not row for row in rows])
        strands = np.cumsum(is_blank)[~is_blank]
        span = 1 if kind == "linearcurve" else 3
        starts = np.flatnonzero(strands[:-span] == strands[span:])
        if not len(starts):
            raise SceneError(f"has no curve of {span + 1} points or more")
        if kind == "linearcurve":
            return surfaces.tubes(points[:, :3], points[:, 3], strands)
        return surfaces.bezier_tubes(surfaces.b_spline_to_bezier(points[starts[:, None] + np.arange(4)]))
