"""The compressed wide BVH that rays traverse (after Ylitie, Karras and Laine 2017).

A node has four children, and fills one cache line. A child is a node's index, or for a leaf `~` of the index
of its first item. Its box is quantised to bytes, on a grid over its parent's.
"""

from core.bvh.box import Box
from core.bvh.ray import Ray
from core.device import Array, Record, func
from core.device.intrinsics import ABSENT, prefetch, scaled_bytes
from core.device.language import (
    bit_cast,
    cast,
    floor,
    ivec4,
    maximum,
    minimum,
    select,
    static,
    u32,
    uvec3,
    vec3,
)
from core.device.math import HUGE, ROUNDING, largest

WIDTH = 4
ROOT = 0
GRID = 255  # Cells along each side of a node.
TRIANGLE = 0
SPHERE = 1
INSTANCE = 2
MISSED = ABSENT  # Above the bits of any distance.


class BoxRay(Record):
    """A ray, prepared for the slab test."""

    origin: vec3
    inverse: vec3  # One over the direction.

    @staticmethod
    @func
    def of(ray: Ray) -> "BoxRay":
        return BoxRay(ray.origin, 1.0 / select(abs(ray.direction) < 1e-18, vec3(1e-18), ray.direction))


class WideNode(Record):
    corner: vec3  # The origin of the quantisation grid.
    cell: vec3  # The size of one of its cells.
    low: uvec3  # For each axis, a byte for each child.
    high: uvec3
    children: ivec4

    @staticmethod
    @func
    def around(box: Box) -> "WideNode":
        """Make an empty node whose children will lie in `box`.

        An unused slot has an inside-out box. Should rounding let a ray into it, the ray tests the first leaf,
        which does no harm, so traversal needs no test for such slots.
        """
        margin = _margin(box)
        corner = box.low - margin
        cell = (box.high - corner + margin) / GRID
        return WideNode(corner, cell, ~uvec3(0), uvec3(0), ivec4(~0))

    @func
    def set_child(self, slot: int, child: int, box: Box, parent: Box) -> None:
        """Changes an unused slot to hold a child, whose box is rounded outwards to the grid."""
        margin = 0.5 * _margin(parent)
        low = floor((box.low - self.corner - margin) / self.cell)
        high = floor((box.high - self.corner + margin) / self.cell) + 1.0
        shift = u32(8 * slot)
        self.low ^= (cast(maximum(low, 0.0), u32) ^ GRID) << shift
        self.high ^= cast(minimum(high, GRID), u32) << shift
        self.children[slot] = child

    @func
    def child_box(self, slot: int) -> Box:
        low, high = [cast(sides >> u32(8 * slot) & GRID, float) for sides in (self.low, self.high)]
        return Box(self.corner + low * self.cell, self.corner + high * self.cell)

    @func
    def entry_distances(self, ray: BoxRay, t_min: float, t_max: float) -> ivec4:
        """Give the t at which the ray enters each child's box, by the slab test, or else `MISSED`.

        Distances are the bits of floats, which order as integers where it matters, and faster.
        """
        step = self.cell * ray.inverse
        start = (self.corner - ray.origin) * ray.inverse
        fronts = select(ray.inverse < 0.0, self.high, self.low)
        backs = select(ray.inverse < 0.0, self.low, self.high)
        entries = [bit_cast(scaled_bytes(fronts[axis], step[axis], start[axis]), int) for axis in range(3)]
        exits = [bit_cast(scaled_bytes(backs[axis], step[axis], start[axis]), int) for axis in range(3)]
        near = maximum(ivec4(maximum(*entries)), bit_cast(t_min, int))
        far = minimum(ivec4(minimum(*exits)), bit_cast(t_max, int))
        # Errors that grow with distance are allowed for here, and the others by the margin (Ize 2013).
        return select(bit_cast(near, float) <= bit_cast(far, float) * (1.0 + 16 * ROUNDING), near, MISSED)


class Item(Record):
    """An entry of a leaf. It holds a copy of its triangle, so that neighbours in space are so in memory."""

    a: vec3
    index: int  # Of a primitive, or of an instance.
    b: vec3
    kind: int
    c: vec3
    has_next: bool  # Whether the leaf goes on with the next item.


class WideTree(Record):
    nodes: Array[WideNode]
    items: Array[Item]

    @staticmethod
    def without_items() -> "WideTree":
        """Make an empty tree: a root of unused slots, and a triangle without area for them to point to."""
        root = WideNode.table(1)
        root["cell"] = 1
        root["low"] = 0xFFFFFFFF
        root["children"] = ~0
        return WideTree(Array[WideNode].of(root), Array[Item].zeros(1))

    @func
    def prefetch(self, child: int) -> None:
        prefetch(select(child >= 0, self.nodes.from_(child).address, self.items.from_(~child).address))

    @func
    def prefetch_children(self, children: ivec4) -> None:
        """For a lone ray, waiting for the slab test costs more than the wasted prefetches do."""
        for slot in static(range(WIDTH)):
            self.prefetch(children[slot])


@func
def _margin(box: Box) -> vec3:
    """Bound how far rounding can move a surface in `box`, in the slab test or in its primitive's test."""
    position = maximum(abs(box.low), abs(box.high))
    return ROUNDING * (128.0 * largest(box.high - box.low) + 4.0 * position) + 1.0 / HUGE
