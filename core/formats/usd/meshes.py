"""Mesh prims as polygons."""

from dataclasses import replace

import numpy as np
from pxr import Usd, UsdGeom

from core.errors import SceneError
from core.formats.polygons import Attribute, PolygonMesh
from core.formats.polygons.attributes import top_down
from core.formats.polygons.subdivision import Sharpness, edge_keys, following_corners
from core.formats.polygons.surface import HOLE, FaceVarying, Surface
from core.formats.polygons.triangulation import runs
from core.formats.usd.stage import Stage
from core.scene.arrays import Floats, Integers

UV_NAMES = ("st", "st0", "UVMap", "uv")


def read_surface(
    stage: Stage, prim: Usd.Prim, subsets: list[Usd.Prim], uv_name: str | None, color_name: str | None
) -> Surface:
    """Read a mesh prim. The names are those of the primvars that its materials read."""
    positions = stage.array(prim, "points", np.float32).reshape(-1, 3)
    sizes = stage.array(prim, "faceVertexCounts", np.int32)
    polygons = PolygonMesh(positions, sizes, stage.array(prim, "faceVertexIndices", np.int32))
    parts = np.zeros(len(sizes), int)
    for number, subset in enumerate(subsets, start=1):
        parts[_within(stage.array(subset, "indices", int), len(sizes), "a subset's face")] = number
    parts[_within(stage.array(prim, "holeIndices", int), len(sizes), "a hole")] = HOLE

    attributes = {}
    if uvs := _primvar(stage, _uv_primvar(prim, uv_name), polygons, 2):
        attributes["uvs"] = replace(uvs, values=top_down(uvs.values))
    if color_name and (colors := _primvar(stage, find_primvar(prim, color_name), polygons, 3)):
        opaque = np.column_stack([colors.values.clip(0, 1), np.ones(len(colors.values))])
        attributes["colors"] = replace(colors, values=opaque)
    normals = _primvar(stage, find_primvar(prim, "normals"), polygons, 3) or _normals(stage, prim, polygons)

    # Catmull-Clark is the default, but a mesh that has normals and states no scheme was not meant for it.
    scheme = stage.value(prim, "subdivisionScheme")
    is_meant = normals is None or prim.GetAttribute("subdivisionScheme").HasAuthoredValue()
    is_subdivided = scheme in ("catmullClark", "loop") and is_meant and len(sizes) and sizes.min() >= 3
    if normals and not is_subdivided:
        attributes["normals"] = normals
    polygons = replace(polygons, attributes=attributes)
    if stage.value(prim, "orientation") == "leftHanded":
        polygons = _reversed(polygons)
    if not is_subdivided:
        return Surface(polygons, parts)
    if scheme == "loop":
        stage.notes.notice("Loop subdivision is approximated by Catmull-Clark")
    pins_corners = stage.value(prim, "interpolateBoundary") == "edgeAndCorner"
    return Surface(polygons, parts, _sharpness(stage, prim, polygons), pins_corners)


def find_primvar(prim: Usd.Prim, name: str) -> UsdGeom.Primvar | None:
    primvar = UsdGeom.PrimvarsAPI(prim).FindPrimvarWithInheritance(name)
    return primvar if primvar and primvar.HasAuthoredValue() else None


def _uv_primvar(prim: Usd.Prim, name: str | None) -> UsdGeom.Primvar | None:
    named = (find_primvar(prim, each) for each in (name, *UV_NAMES) if each)
    primvars = UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues()
    typed = (each for each in primvars if each.GetTypeName().role == "TextureCoordinate")
    return next(filter(None, named), None) or next(typed, None)


def _primvar(
    stage: Stage, primvar: UsdGeom.Primvar | None, polygons: PolygonMesh, width: int
) -> Attribute | None:
    if primvar is None or (values := primvar.ComputeFlattened(stage.time)) is None:
        return None
    return _attribute(stage, primvar.GetPrimvarName(), values, primvar.GetInterpolation(), polygons, width)


def _normals(stage: Stage, prim: Usd.Prim, polygons: PolygonMesh) -> Attribute | None:
    if not (values := stage.value(prim, "normals")):
        return None
    return _attribute(stage, "normals", values, UsdGeom.Mesh(prim).GetNormalsInterpolation(), polygons, 3)


def _attribute(
    stage: Stage, name: str, given: object, interpolation: str, polygons: PolygonMesh, width: int
) -> Attribute | None:
    values = np.atleast_2d(np.array(given))
    corners, faces = len(polygons.vertices), len(polygons.sizes)
    count = {"constant": 1, "uniform": faces, "faceVarying": corners}.get(
        interpolation, len(polygons.positions)
    )
    if values.dtype.kind != "f" or len(values) != count or values.shape[1] < width or not count:
        stage.notes.warn(f"the primvar {name!r} does not fit its mesh, so it is ignored")
        return None
    values = values[:, :width].astype(np.float32)
    if interpolation == "constant":
        return Attribute(values, np.zeros(corners, int))
    if interpolation == "uniform":
        return Attribute(values, np.arange(faces).repeat(polygons.sizes))
    if interpolation == "faceVarying":
        attribute = FaceVarying(values, np.arange(corners, dtype=np.int32))
        return attribute.welded() if stage.is_at_rest else attribute  # A later frame may never show.
    return Attribute(values)


def _reversed(polygons: PolygonMesh) -> PolygonMesh:
    """Give the mesh with the corners of each face in the opposite order."""
    sizes = polygons.sizes
    order = (np.cumsum(sizes) - 1).repeat(sizes) - runs(np.zeros_like(sizes), sizes)
    attributes = {
        name: each if each.indices is None else replace(each, indices=each.indices[order])
        for name, each in polygons.attributes.items()
    }
    return replace(polygons, vertices=polygons.vertices[order], attributes=attributes)


def _sharpness(stage: Stage, prim: Usd.Prim, polygons: PolygonMesh) -> Sharpness:
    count, vertices = len(polygons.positions), polygons.vertices
    corners = _within(stage.array(prim, "cornerIndices", int), count, "a sharp corner")
    corner_values = stage.array(prim, "cornerSharpnesses", float)
    chains = _within(stage.array(prim, "creaseIndices", int), count, "a crease's vertex")
    lengths = stage.array(prim, "creaseLengths", int)
    edge_values = stage.array(prim, "creaseSharpnesses", float)
    if (lengths < 1).any() or lengths.sum() != len(chains):
        raise SceneError("creaseLengths do not add up to the number of creaseIndices")
    if len(edge_values) == len(lengths):  # One for each crease, or else one for each of their edges.
        edge_values = edge_values.repeat(lengths - 1)
    starts = runs(np.cumsum(lengths) - lengths, lengths - 1)
    if len(corner_values) != len(corners) or len(edge_values) != len(starts):
        raise SceneError("it has not as many sharpnesses as sharp corners and creases")

    at_vertex = np.zeros(count)
    at_vertex[corners] = corner_values
    edges = edge_keys(vertices, vertices[following_corners(polygons.sizes)])
    distinct, numbers = np.unique(
        np.r_[edges, edge_keys(chains[starts], chains[starts + 1])], return_inverse=True
    )
    at_edge: Floats = np.zeros(len(distinct))
    at_edge[numbers[len(edges) :]] = edge_values
    return Sharpness(np.nan_to_num(at_vertex[vertices]), np.nan_to_num(at_edge[numbers[: len(edges)]]))


def _within(indices: Integers, count: int, what: str) -> Integers:
    if ((indices < 0) | (indices >= count)).any():
        raise SceneError(f"{what} is out of range: there are {count:,}")
    return indices
