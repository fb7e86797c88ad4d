"""Giving a slanting triangle several leaves, each with the box of one piece (after Karras and Aila 2013).

Triangles share a budget of cuts by how much of their boxes they leave empty. Only the boxes are cut: each
piece's leaf lists the whole triangle, so a ray finds the very same hit through any of them.
"""

import numpy as np

from core.bvh.box import Box
from core.bvh.build.binary_tree import BinaryTree
from core.bvh.geometry import Geometry, Primitive
from core.device import Array, Record, func, kernel
from core.device.intrinsics import sqrt
from core.device.language import maximum, minimum, select, vec3
from core.device.math import HUGE, ROUNDING, TINY, clamp, cross, dot, largest

BUDGET = 0.15  # The most cuts, for each leaf. Further ones add as many node tests as they save item tests.
MAX_CUTS = 1023  # Of one triangle.
STRETCHES = 2**14  # A thread sums each in order, so the sums are the same every time.


class Wholes(Record):
    """The leaves before any cut. They stand for the primitives from `first` on, and then for instances."""

    tree: BinaryTree
    geometry: Geometry
    first: int
    primitives: int

    @func
    def is_triangle(self, leaf: int) -> bool:
        return leaf < self.primitives and self.geometry.is_triangle(self.first + leaf)

    @func
    def triangle(self, leaf: int) -> Primitive:
        return self.geometry.primitives[self.first + leaf]

    @func
    def stretch_start(self, stretch: int) -> int:
        return min(stretch * (self.tree.leaf_count // STRETCHES + 1), self.tree.leaf_count)


class Pieces(Record):
    """Leaves in the order of their wholes. What is not cut is a single piece."""

    tree: BinaryTree
    owners: Array[int]  # For each leaf, its whole.

    def list_wholes(self, listing: Array[int]) -> None:
        """Turn a collapsed tree's listing of pieces into one of the wholes that they were cut from."""
        _list_owners(listing, len(listing), self.owners)


def split(wholes: Wholes) -> Pieces:
    """Shares are rounded down, which leaves much of the budget unspent, and all where triangles are alike."""
    count = wholes.tree.leaf_count
    weights, sums = Array[float].empty(count), Array[float].empty(STRETCHES)
    _weigh(wholes, weights, sums)
    cuts_per_weight = BUDGET * count / max(float(sums.to_numpy().sum(dtype=float)), TINY**0.5)

    starts, sizes = Array[int].empty(count + 1), Array[int].empty(STRETCHES)
    _count(wholes, weights, cuts_per_weight, starts, sizes)
    before = np.r_[0, sizes.to_numpy().cumsum()]
    pieces = Pieces(BinaryTree.empty(int(before[-1])), Array[int].empty(int(before[-1])))
    _make_pieces(wholes, Array[int].of(before), starts, pieces)
    return pieces


@kernel
def _weigh(wholes: Wholes, weights: Array[float], sums: Array[float]) -> None:
    for leaf in range(wholes.tree.leaf_count):
        weight = 0.0
        if wholes.is_triangle(leaf):
            weight = _weight(wholes.triangle(leaf), wholes.tree.nodes[leaf].box)
        weights[leaf] = weight
    for stretch in range(STRETCHES):
        total = 0.0
        for leaf in range(wholes.stretch_start(stretch), wholes.stretch_start(stretch + 1)):
            total += weights[leaf]
        sums[stretch] = total


@kernel
def _count(
    wholes: Wholes, weights: Array[float], cuts_per_weight: float, starts: Array[int], sizes: Array[int]
) -> None:
    """Where the pieces of each whole start within its stretch, and how many each stretch has."""
    for stretch in range(STRETCHES):
        size = 0
        for leaf in range(wholes.stretch_start(stretch), wholes.stretch_start(stretch + 1)):
            starts[leaf] = size
            size += 1 + int(min(weights[leaf] * cuts_per_weight, MAX_CUTS))
        sizes[stretch] = size


@kernel
def _make_pieces(wholes: Wholes, before: Array[int], starts: Array[int], pieces: Pieces) -> None:
    starts[wholes.tree.leaf_count] = pieces.tree.leaf_count
    for leaf in range(wholes.tree.leaf_count):
        starts[leaf] = starts[leaf] + before[leaf // wholes.stretch_start(1)]
    for leaf in range(wholes.tree.leaf_count):
        for piece in range(starts[leaf], starts[leaf + 1]):
            pieces.owners[piece] = leaf
    for piece in range(pieces.tree.leaf_count):
        leaf = pieces.owners[piece]
        box, count = wholes.tree.nodes[leaf].box, starts[leaf + 1] - starts[leaf]
        if count > 1:
            box = _piece(wholes.triangle(leaf), box, piece - starts[leaf], count)
        pieces.tree.set_leaf(piece, box)


@kernel
def _list_owners(listing: Array[int], count: int, owners: Array[int]) -> None:
    for place in range(count):
        entry = listing[place]
        owner = owners[max(entry, ~entry)]
        listing[place] = owner if entry >= 0 else ~owner


@func
def _weight(triangle: Primitive, whole: Box) -> float:
    """By how far its box exceeds twice its three shadows. The root keeps huge triangles from taking all.

    Half of an axis-aligned rectangle thus weighs nothing. Cutting up a wall only adds nodes on the way to it.
    """
    shadows = 0.5 * dot(abs(cross(triangle.b - triangle.a, triangle.c - triangle.a)), vec3(1.0))
    return sqrt(max(whole.half_area() - 2.0 * shadows, 0.0))


@func
def _piece(triangle: Primitive, whole: Box, rank: int, count: int) -> Box:
    """Each piece repeats the cuts that lead to it, so that no thread has a whole large triangle to do."""
    box = whole
    while count > 1:
        below, above = _cut(triangle, box)
        lower, upper = largest(below.high - below.low), largest(above.high - above.low)
        taken = int(clamp(count * lower / (lower + upper + TINY) + 0.5, 1, count - 1))
        if rank < taken:
            box, count = below, taken
        else:
            box, rank, count = above, rank - taken, count - taken
    # The triangle test errs by the size of the whole triangle, which a wide node's margin cannot know.
    margin = 128 * ROUNDING * largest(whole.high - whole.low)
    return Box(box.low - margin, box.high + margin)


@func
def _cut(triangle: Primitive, box: Box) -> tuple[Box, Box]:
    """Boxes around what lies in `box` on either side of the middle of its longest axis."""
    size = box.high - box.low
    axis = select(size.x >= max(size.y, size.z), 0, select(size.y >= size.z, 1, 2))
    plane = _along(box.center(), axis)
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
    return _within(below, box), _within(above, box)


@func
def _within(box: Box, outer: Box) -> Box:
    """The overlap. If there is none, a flat box on the side of `outer`, which is still a valid leaf."""
    low = minimum(maximum(box.low, outer.low), outer.high)
    return Box(low, maximum(minimum(box.high, outer.high), low))


@func
def _along(v: vec3, axis: int) -> float:
    return select(axis == 0, v.x, select(axis == 1, v.y, v.z))
