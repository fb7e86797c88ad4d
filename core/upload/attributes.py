"""Tangents, colours and second UVs. They stay in object space, so all objects of a mesh share them.

Only the tangents of a deformed object are its own. They are written when it is baked.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from core.device import Array
from core.scene import Mesh, SceneObject
from core.scene.arrays import Floats, Integers
from core.scene.tangents import corner_tangents
from core.shading.shapes import ABSENT, Attribute, ObjectAttributes
from core.upload.keeping import Runs, copy_attributes

# A mesh, the name of an attribute, and the UV set that it follows.
Block = tuple[Mesh, str, int]

# Tangents are slow to make, so a table that an earlier state of the scene still holds is used again.
_on_device: WeakValueDictionary[tuple[Block, ...], Array[Attribute]] = WeakValueDictionary()


def tangent_uv_set(placed: SceneObject) -> int | None:
    """Give the UV set that an object's tangents follow, or None if it needs none."""
    material = placed.material
    oriented = material.normal_texture or material.clearcoat_normal_texture or material.anisotropy_texture
    return oriented.uv_set if oriented else 0 if material.anisotropy else None


def blocks_of(placed: SceneObject) -> Iterator[Block]:
    """Yield the vertex attributes that an object needs, and can share."""
    mesh = placed.shape
    material = placed.material
    if not isinstance(mesh, Mesh):
        return
    if not placed.pose and (uv_set := tangent_uv_set(placed)) is not None:
        yield mesh, "tangent", uv_set
    if mesh.colors is not None:
        yield mesh, "color", 0
    if mesh.second_uvs is not None and any(texture.uv_set for texture in material.textures.values()):
        yield mesh, "second_uv", 1


class UploadedAttributes(NamedTuple):
    values: Array[Attribute]
    starts: dict[Block, int]
    deformed_tangents: dict[int, int]  # Where they start, by the index of their object.


def upload_attributes(
    objects: Sequence[SceneObject], first_primitives: Integers, previous: UploadedAttributes | None
) -> tuple[NDArray[Any], UploadedAttributes]:
    """Give a table of `ObjectAttributes` that lacks only the transforms, and what its offsets point into."""
    table = ObjectAttributes.table(len(objects))
    table["tangent"] = table["color"] = table["second_uv"] = ABSENT
    starts: dict[Block, int] = {}
    deformed: dict[int, int] = {}
    length = 0
    for index, placed in enumerate(objects):
        if placed.pose and isinstance(placed.shape, Mesh) and tangent_uv_set(placed) is not None:
            deformed[index] = length
            table["tangent"][index] = length - first_primitives[index]
            length = length + len(placed.shape.triangles)
        for block in blocks_of(placed):
            mesh, name, _ = block
            if block not in starts:
                starts[block] = length
                length = length + len(mesh.triangles)
            table[name][index] = starts[block] - first_primitives[index]
    if deformed or (attributes := _on_device.get(tuple(starts))) is None:
        attributes = Array[Attribute].empty(length)
        _fill(attributes, starts, previous)
    if not deformed:
        _on_device[tuple(starts)] = attributes
    return table, UploadedAttributes(attributes, starts, deformed)


def _fill(
    attributes: Array[Attribute], starts: dict[Block, int], previous: UploadedAttributes | None
) -> None:
    """Copy the blocks that `previous` has, and make the others."""
    known = previous.starts if previous else {}
    kept = [block for block in starts if block in known]
    if previous and kept:
        lengths = [len(mesh.triangles) for mesh, _, _ in kept]
        runs = Runs.of([known[block] for block in kept], [starts[block] for block in kept], lengths)
        copy_attributes(previous.values, attributes, runs)
    for block, start in starts.items():
        if block not in known:
            values = _values(*block)
            attributes.part(start, len(values)).write(np.asarray(values, np.float32))


def _values(mesh: Mesh, name: str, uv_set: int) -> Floats:
    """Give an attribute's value at each corner, as triangles × 3 × 4."""
    if name == "color" and mesh.colors is not None:
        return np.asarray(mesh.colors.clip(0)[mesh.triangles])
    if name == "second_uv" and mesh.second_uvs is not None:
        return np.asarray(np.pad(mesh.second_uvs, ((0, 0), (0, 2)))[mesh.triangles])
    return corner_tangents(mesh, uv_set)
