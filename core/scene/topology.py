"""The connectivity of a mesh, whichever way its exporter split the vertices."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from core.scene.arrays import Floats, Integers
from core.scene.shapes import Mesh

GOLDEN_RATIO_64 = np.uint64(0x9E3779B97F4A7C15)  # The multiplier of Fibonacci hashing.


def weld(*attributes: Floats) -> Integers:
    """Number the vertices from 0, giving one number to those that are equal in every attribute.

    It compares 64-bit hashes, which sort many times faster than whole vertices. Among a million vertices,
    the probability that two different ones collide is about 3 in 10⁸.
    """
    return np.unique(vertex_hashes(*attributes), return_inverse=True)[1]


def vertex_hashes(*attributes: Floats) -> NDArray[np.uint64]:
    hashes = np.zeros(len(attributes[0]), np.uint64)
    for attribute in attributes:
        for column in attribute.T:
            hashes ^= (column.astype(np.float32) + 0).view(np.uint32)  # Adding 0 turns −0 into 0.
            hashes *= GOLDEN_RATIO_64
            hashes ^= hashes >> np.uint64(32)
    return hashes


def is_closed(meshes: Sequence[Mesh]) -> bool:
    """Whether the meshes together have no border: once welded, an even number of faces meet at each edge."""
    vertices = weld(np.concatenate([mesh.positions for mesh in meshes]))
    offsets = np.cumsum([0] + [len(mesh.positions) for mesh in meshes[:-1]])
    triangles = np.concatenate([m.triangles + offset for m, offset in zip(meshes, offsets, strict=True)])
    starts = vertices[triangles]
    ends = np.roll(starts, 1, axis=1)
    edges = np.minimum(starts, ends) * len(vertices) + np.maximum(starts, ends)
    _, faces_at_edge = np.unique(edges[starts != ends], return_counts=True)
    return not (faces_at_edge % 2).any()


def connected_components(count: int, starts: Integers, ends: Integers) -> Integers:
    """Give each of `count` nodes the least node that edges connect it with (Shiloach and Vishkin 1982)."""
    roots = np.arange(count)
    while len(starts):
        # Hook each root onto the least one beside it, and then point every node at its new root.
        np.minimum.at(roots, np.maximum(starts, ends), np.minimum(starts, ends))
        while not np.array_equal(above := roots[roots], roots):
            roots = above
        starts, ends = roots[starts], roots[ends]
        is_between = starts != ends
        starts, ends = starts[is_between], ends[is_between]
    return roots
