"""Triangle pre-splitting: a slanting triangle gets several leaves with tighter boxes.

This follows Karras and Aila 2013. Triangles share a budget of splits by how much of their boxes they leave
empty. Only the boxes are split. Each piece is a reference to the whole triangle, so a ray finds the very same
hit through any of them.
"""

import numpy as np

from core.bvh.box import Box
from core.bvh.build.binary_tree import BinaryTree
from core.bvh.build.members import Members
from core.bvh.geometry import Primitive
from core.device import Array, Record, func, kernel
from core.device.intrinsics import sqrt
from core.device.language import maximum, minimum, select, vec3
from core.device.math import HUGE, ROUNDING, TINY, clamp, cross, dot, largest

BUDGET = 0.15  # The most splits, for each leaf. Further ones add as many node tests as they save item tests.
MAX_SPLITS = 1023  # Of one triangle.
SEGMENTS = 2**14  # Of the leaves. A thread sums each in order, so the sums are the same every time.


class UnsplitLeaves(Record):
    """The leaves before splitting. Each stands for one of the members."""

    tree: BinaryTree
    members: Members

    @func
    def is_triangle(self, leaf: int) -> bool:
        return leaf < self.members.primitives and self.members.geometry.is_triangle(
            self.members.index_of(leaf)
        )

    @func
    def triangle(self, leaf: int) -> Primitive:
        return self.members.geometry.primitives[self.members.index_of(leaf)]

    @func
    def segment_start(self, segment: int) -> int:
        return min(segment * (self.tree.leaf_count // SEGMENTS + 1), self.tree.leaf_count)


class References(Record):
    """The leaves after splitting, in the same order. What is not split has a single reference."""

    tree: BinaryTree
    owners: Array[int]  # For each reference, the unsplit leaf that it came from.

    def restore_owners(self, listing: Array[int]) -> None:
        """Changes a collapsed tree's listing of references into one of unsplit leaves."""
        _list_owners(listing, len(listing), self.owners)


def split(leaves: UnsplitLeaves) -> References:
    """Split the triangles that gain most from it.

    Shares are rounded down, which leaves much of the budget unspent, and all where triangles are alike.
    """
    count = leaves.tree.leaf_count

    # Share out the budget in proportion to the triangles' weights.
    weights = Array[float].empty(count)
    sums = Array[float].empty(SEGMENTS)
    _weigh(leaves, weights, sums)
    splits_per_weight = BUDGET * count / max(float(sums.to_numpy().sum(dtype=float)), TINY**0.5)

    # Count the references, and place them by a prefix sum.
    starts = Array[int].empty(count + 1)
    sizes = Array[int].empty(SEGMENTS)
    _count(leaves, weights, splits_per_weight, starts, sizes)
    before = np.r_[0, sizes.to_numpy().cumsum()]
    references = References(BinaryTree.empty(int(before[-1])), Array[int].empty(int(before[-1])))
    _make_references(leaves, Array[int].of(before), starts, references)
    return references


@kernel
def _weigh(leaves: UnsplitLeaves, weights: Array[float], sums: Array[float]) -> None:
    for leaf in range(leaves.tree.leaf_count):
        weight = 0.0
        if leaves.is_triangle(leaf):
            weight = _weight(leaves.triangle(leaf), leaves.tree.nodes[leaf].box)
        weights[leaf] = weight
    for segment in range(SEGMENTS):
        total = 0.0
        for leaf in range(leaves.segment_start(segment), leaves.segment_start(segment + 1)):
            total += weights[leaf]
        sums[segment] = total


@kernel
def _count(
    leaves: UnsplitLeaves,
    weights: Array[float],
    splits_per_weight: float,
    starts: Array[int],
    sizes: Array[int],
) -> None:
    """Find where each leaf's references start within its segment, and how many each segment has."""
    for segment in range(SEGMENTS):
        size = 0
        for leaf in range(leaves.segment_start(segment), leaves.segment_start(segment + 1)):
            starts[leaf] = size
            size += 1 + int(min(weights[leaf] * splits_per_weight, MAX_SPLITS))
        sizes[segment] = size


@kernel
def _make_references(
    leaves: UnsplitLeaves, before: Array[int], starts: Array[int], references: References
) -> None:
    # Finish the prefix sum.
    starts[leaves.tree.leaf_count] = references.tree.leaf_count
    for leaf in range(leaves.tree.leaf_count):
        starts[leaf] = starts[leaf] + before[leaf // leaves.segment_start(1)]

    # Tell each reference its owner.
    for leaf in range(leaves.tree.leaf_count):
        for piece in range(starts[leaf], starts[leaf + 1]):
            references.owners[piece] = leaf

    # Give each its box.
    for piece in range(references.tree.leaf_count):
        leaf = references.owners[piece]
        box = leaves.tree.nodes[leaf].box
        count = starts[leaf + 1] - starts[leaf]
        if count > 1:
            box = _piece_box(leaves.triangle(leaf), box, piece - starts[leaf], count)
        references.tree.set_leaf(piece, box)


@kernel
def _list_owners(listing: Array[int], count: int, owners: Array[int]) -> None:
    for place in range(count):
        entry = listing[place]
        owner = owners[max(entry, ~entry)]
        listing[place] = owner if entry >= 0 else ~owner


@func
def _weight(triangle: Primitive, whole: Box) -> float:
    """Weigh a triangle by how far its box's half area exceeds twice its projections along the axes.

    The root keeps huge triangles from taking all. Half of an axis-aligned rectangle weighs nothing, since
    splitting a wall only adds nodes on the way to it.
    """
    projected_area = 0.5 * dot(abs(cross(triangle.b - triangle.a, triangle.c - triangle.a)), vec3(1.0))
    return sqrt(max(whole.half_area() - 2.0 * projected_area, 0.0))


@func
def _piece_box(triangle: Primitive, whole: Box, rank: int, count: int) -> Box:
    """Give the box of one of a triangle's `count` pieces.

    Each piece repeats the splits that lead to it, so that no thread has a whole large triangle to do.
    """
    box = whole
    while count > 1:
        below, above = _split_box(triangle, box)
        lower, upper = largest(below.high - below.low), largest(above.high - above.low)
        taken = int(clamp(count * lower / (lower + upper + TINY) + 0.5, 1, count - 1))
        if rank < taken:
            box = below
            count = taken
        else:
            box = above
            rank = rank - taken
            count = count - taken
    # The triangle test errs by the size of the whole triangle, which a wide node's margin cannot know.
    margin = 128 * ROUNDING * largest(whole.high - whole.low)
    return Box(box.low - margin, box.high + margin)


@func
def _split_box(triangle: Primitive, box: Box) -> tuple[Box, Box]:
    """Bound the triangle's parts in `box` on either side of the middle of that box's longest axis."""
    size = box.high - box.low
    axis = select(size.x >= max(size.y, size.z), 0, select(size.y >= size.z, 1, 2))
    plane = _along(box.center(), axis)

    # Clip each edge against the plane.
    below, above = Box(vec3(HUGE), vec3(-HUGE)), Box(vec3(HUGE), vec3(-HUGE))
    p, q, r = triangle.a, triangle.b, triangle.c
    for _ in range(3):
        start, end = _along(p, axis), _along(q, axis)
        if start <= plane:
            below = below.union(Box(p, p))
        if start >= plane:
            above = above.union(Box(p, p))
        if min(start, end) < plane < max(start, end):
            point = p + (q - p) * ((plane - start) / (end - start))
            error = ROUNDING * (16.0 * abs(q - p) + 4.0 * abs(point))
            crossing = Box(point - error, point + error)
            below, above = below.union(crossing), above.union(crossing)
        p, q, r = q, r, p
    return _intersection(below, box), _intersection(above, box)


@func
def _intersection(box: Box, outer: Box) -> Box:
    """Intersect two boxes. If they are apart, give a flat box on the side of `outer`: still a valid leaf."""
    low = minimum(maximum(box.low, outer.low), outer.high)
    return Box(low, maximum(minimum(box.high, outer.high), low))


@func
def _along(v: vec3, axis: int) -> float:
    return select(axis == 0, v.x, select(axis == 1, v.y, v.z))
