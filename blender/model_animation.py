"""The model's glTF animation: a key in each frame for what moves, and morph targets for what deforms.

The shapes of all frames are mostly blends of a few, which principal component analysis finds (Alexa and
Müller 2000). That serves armatures, shape keys, cloth and any modifier alike.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from mathutils import Matrix  # type: ignore[import-not-found]
from numpy.typing import NDArray

from .model import FLOAT, json_end, json_of, with_json
from .placement import Y_UP, Entry, Floats, Placed, Warn

VERTEX = "_WAVELIGHT_VERTEX"  # An attribute that tells which of Blender's vertices the exporter has copied.
TOLERANCE = 1e-3  # No vertex is off by more than this share of its mesh's size.
MAX_SHEAR = 1e-3
CHUNK_HEADER = struct.Struct("<I4s")
SIDES: tuple[Any, ...] = ("left", "right")

Array = NDArray[Any]


@dataclass
class Deformation:
    """A mesh in Blender's local space: as it is exported, and in the frames in which it differs."""

    positions: Array
    normals: Array  # Of each face's corners.
    corner_vertices: Array
    shapes: dict[int, tuple[Array, Array]] = field(default_factory=dict)  # Positions and normals.


@dataclass
class Motion:
    frame_count: int
    # By a `Placed.key` and then by a frame's index, where it is not as exported. None is out of sight.
    matrices: dict[object, dict[int, Floats | None]] = field(default_factory=dict)
    deformations: dict[str, Deformation] = field(default_factory=dict)  # By the names of the stand-ins.


def number_vertices(mesh: Any) -> None:
    numbers = np.arange(len(mesh.vertices), dtype=np.float32)
    mesh.attributes.new(VERTEX, "FLOAT", "POINT").data.foreach_set("value", numbers)


def with_animation(glb: bytes, nodes: Sequence[Placed], times: Floats, motion: Motion, warn: Warn) -> bytes:
    """`nodes` are those that `with_instances` has written."""
    file = _File(glb, times)
    weights: dict[int, int] = {}  # The sampler of each mesh.
    for index, placed in enumerate(nodes):
        node = file.gltf["nodes"][index]
        if moves := motion.matrices.get(placed.key):
            for path, values in _components(node, placed, moves, motion.frame_count, warn).items():
                file.add_channel(index, path, file.add_sampler(values))
        if deformation := motion.deformations.get(placed.data.name):
            if node["mesh"] not in weights:
                keys = _add_targets(file, file.gltf["meshes"][node["mesh"]], deformation, motion.frame_count)
                weights[node["mesh"]] = file.add_sampler(keys.reshape(-1, 1))
            file.add_channel(index, "weights", weights[node["mesh"]])
    return file.glb() if file.animation["channels"] else glb


def _components(
    node: Entry, placed: Placed, moves: dict[int, Floats | None], count: int, warn: Warn
) -> dict[str, Array]:
    """Changes the node, since an animated one may not have a matrix. What is out of sight has no size."""
    frames = []
    for matrix in (placed.matrix, *(moves.get(index, placed.matrix) for index in range(count))):
        turned = (placed.matrix if matrix is None else matrix) @ Y_UP.T
        translation, rotation, scale = parts = Matrix(turned.tolist()).decompose()
        error = np.array(Matrix.LocRotScale(*parts))[:3, :3] - turned[:3, :3]
        if abs(error).max() > MAX_SHEAR * max(map(abs, scale)):
            warn(f'Object "{placed.name}": it loses its shear, since it moves')
        w, x, y, z = rotation
        frames.append((translation[:], (x, y, z, w), (0, 0, 0) if matrix is None else scale[:]))
    paths = dict(zip(("translation", "rotation", "scale"), zip(*frames, strict=True), strict=True))
    del node["matrix"]
    node.update({path: list(values[0]) for path, values in paths.items()})
    return {path: np.array(values[1:]) for path, values in paths.items() if len(set(values)) > 1}


def _add_targets(file: "_File", mesh: Entry, deformation: Deformation, count: int) -> Array:
    """Changes the mesh, and gives the weights of its new morph targets, as frames × targets."""
    frames = list(deformation.shapes)
    offsets = np.array(
        [(positions - deformation.positions).ravel() for positions, _ in deformation.shapes.values()]
    )
    blends, strengths, _ = np.linalg.svd(offsets, full_matrices=False)
    # The most that any frame lacks, for each number of targets.
    errors = np.sqrt(np.cumsum(np.square(blends * strengths)[:, ::-1], axis=1)[:, ::-1]).max(axis=0)
    size = np.linalg.norm(np.ptp(deformation.positions, axis=0))
    blends = blends[:, : max(int((errors > TOLERANCE * size).sum()), 1)]

    # The blends are orthonormal, so projecting on them fits positions and normals by least squares.
    to_y_up = Y_UP[:3, :3].T.astype(np.float32)
    position_targets = (blends.T @ offsets).reshape(blends.shape[1], -1, 3) @ to_y_up
    for primitive in mesh["primitives"]:
        vertices = file.read(primitive["attributes"].pop(VERTEX), 1)[:, 0].astype(int)
        normals = file.read(primitive["attributes"]["NORMAL"], 3) @ to_y_up.T
        corners = _corners(deformation, vertices, normals)
        turns = np.array(
            [shape[corners] - deformation.normals[corners] for _, shape in deformation.shapes.values()]
        )
        normal_targets = np.tensordot(blends.T, turns, 1) @ to_y_up
        primitive["targets"] = [
            {"POSITION": file.add(moved[vertices]), "NORMAL": file.add(turned)}
            for moved, turned in zip(position_targets, normal_targets, strict=True)
        ]
    weights = np.zeros((count, blends.shape[1]))
    weights[frames] = blends
    return weights


def _corners(deformation: Deformation, vertices: Array, normals: Array) -> Array:
    """For each exported vertex, find the corner at its own vertex whose normal is most like its own."""
    by_vertex = np.argsort(deformation.corner_vertices, kind="stable")
    starts, ends = (deformation.corner_vertices[by_vertex].searchsorted(vertices, side) for side in SIDES)
    counts = ends - starts
    firsts = np.cumsum(counts) - counts
    owners = np.repeat(np.arange(len(vertices)), counts)
    candidates = by_vertex[np.arange(len(owners)) + (starts - firsts)[owners]]
    likeness = (deformation.normals[candidates] * normals[owners]).sum(axis=1)
    return np.asarray(candidates[np.lexsort((-likeness, owners))[firsts]])


class _File:
    """A GLB with one buffer, which gains arrays of floats and one animation."""

    def __init__(self, glb: bytes, times: Floats) -> None:
        self._head = glb[: json_end(glb)]
        self._buffer = bytearray(glb[json_end(glb) + CHUNK_HEADER.size :])
        self.gltf = json_of(glb)
        self.animation: Entry = {"name": "Scene", "channels": [], "samplers": []}
        self._times = self.add(times[:, None])

    def read(self, index: int, width: int) -> Array:
        accessor = self.gltf["accessors"][index]
        offset = self.gltf["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        return np.frombuffer(self._buffer, "<f4", accessor["count"] * width, offset).reshape(-1, width).copy()

    def add(self, values: Array) -> int:
        """Give the index of a new accessor."""
        values = values.astype("<f4")
        count, width = values.shape
        views, accessors = self.gltf["bufferViews"], self.gltf["accessors"]
        views.append({"buffer": 0, "byteOffset": len(self._buffer), "byteLength": values.nbytes})
        self._buffer += values.tobytes()
        bounds = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        kind = f"VEC{width}" if width > 1 else "SCALAR"
        accessors.append(
            {"bufferView": len(views) - 1, "componentType": FLOAT, "type": kind, "count": count} | bounds
        )
        return len(accessors) - 1

    def add_sampler(self, values: Array) -> int:
        self.animation["samplers"].append({"input": self._times, "output": self.add(values)})
        return len(self.animation["samplers"]) - 1

    def add_channel(self, node: int, path: str, sampler: int) -> None:
        self.animation["channels"].append({"sampler": sampler, "target": {"node": node, "path": path}})

    def glb(self) -> bytes:
        self.gltf["animations"] = [self.animation]
        self.gltf["buffers"][0]["byteLength"] = len(self._buffer)
        return with_json(
            self._head + CHUNK_HEADER.pack(len(self._buffer), b"BIN\0") + self._buffer, self.gltf
        )
