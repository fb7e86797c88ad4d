"""Sorting leaves by Morton code, along the Z-order curve, on which neighbours are mostly close in space.

The grid has two million cells a side, so it still resolves a model of a metre on a floor of a kilometre.
"""

from core.bvh.build.binary_tree import BinaryTree
from core.device import Array, Record, func, kernel
from core.device.intrinsics import lane
from core.device.language import bit_cast, cast, minimum, static, u32, u64, vec3
from core.device.math import HUGE, TINY, largest
from core.device.radix_sort import RadixSort, SortItem
from core.device.warp import warp_minimum, warp_size

BITS_PER_AXIS = 21
BOUNDS_WARPS = 2**11


class MortonOrder(Record):
    """The leaf and the Morton code at each position along the curve."""

    leaves: Array[int]
    codes: Array[u64]


def sort_leaves(tree: BinaryTree) -> MortonOrder:
    """Sort leaves by the codes of their centroids. The sort is stable, so it takes a word at a time."""
    count = tree.leaf_count
    sorter = RadixSort(count)
    codes = Array[u64].empty(count)
    length = Array[int].empty(1)
    extremes = Array[int].empty(6)
    extremes.fill_bytes(0x7F)  # Above any coordinate.
    _assign_codes(tree, extremes, codes, sorter.items, length)
    _take_high_words(sorter.sort(length, 32), codes, count)
    order = MortonOrder(Array[int].empty(count), Array[u64].empty(count))
    _gather(order, sorter.sort(length, 3 * BITS_PER_AXIS - 32), codes, count)
    return order


@kernel
def _assign_codes(
    tree: BinaryTree, extremes: Array[int], codes: Array[u64], items: Array[SortItem], length: Array[int]
) -> None:
    # Find the bounds of the centroids, as the least x, y, z, -x, -y and -z.
    for thread in range(BOUNDS_WARPS * warp_size()):
        least = vec3(HUGE)
        min_negated = vec3(HUGE)
        visited = thread
        while visited < tree.leaf_count:
            center = tree.nodes[visited].box.center()
            least = minimum(least, center)
            min_negated = minimum(min_negated, -center)
            visited += BOUNDS_WARPS * warp_size()
        for axis in static(range(3)):
            _reduce_minimum(extremes, axis, least[axis])
            _reduce_minimum(extremes, axis + 3, min_negated[axis])

    # Quantise each centroid. The cells are cubes, so that a flat scene is not split along its thin side.
    length[0] = tree.leaf_count
    for leaf in range(tree.leaf_count):
        low = _read(extremes, 0)
        high = -_read(extremes, 3)
        cell = (tree.nodes[leaf].box.center() - low) * (2**BITS_PER_AXIS / (largest(high - low) + TINY**0.5))
        code = interleaved(minimum(cell, 2**BITS_PER_AXIS - 1))
        codes[leaf] = code
        items[leaf] = SortItem(u32(code), leaf)


@kernel
def _take_high_words(items: Array[SortItem], codes: Array[u64], count: int) -> None:
    for position in range(count):
        leaf = items[position].value
        items[position] = SortItem(u32(codes[leaf] >> 32), leaf)


@kernel
def _gather(order: MortonOrder, items: Array[SortItem], codes: Array[u64], count: int) -> None:
    for position in range(count):
        leaf = items[position].value
        order.leaves[position] = leaf
        order.codes[position] = codes[leaf]


@func
def _reduce_minimum(extremes: Array[int], index: int, value: float) -> None:
    """Lower an element of `extremes` to the warp's least value, with one atomic operation a warp."""
    least = _flip_if_negative(bit_cast(warp_minimum(value), int))
    if lane() == 0 and least < extremes[index]:
        extremes.atomic_min(index, least)


@func
def _read(extremes: Array[int], first: int) -> vec3:
    return vec3([bit_cast(_flip_if_negative(extremes[first + axis]), float) for axis in range(3)])


@func
def _flip_if_negative(bits: int) -> int:
    """Make the bits of floats compare as integers in the same order, or undo that."""
    return bits ^ ((bits >> 31) & 0x7FFFFFFF)


@func
def interleaved(cell: vec3) -> u64:
    """Give the Morton code of the whole parts of three coordinates."""
    x, y, z = cast(cell, u32)
    return _spread(x) << 2 | _spread(y) << 1 | _spread(z)


@func
def _spread(bits: u64) -> u64:
    """Put two zeros after each of 21 bits."""
    bits = (bits | bits << 32) & u64(0x001F00000000FFFF)
    bits = (bits | bits << 16) & u64(0x001F0000FF0000FF)
    bits = (bits | bits << 8) & u64(0x100F00F00F00F00F)
    bits = (bits | bits << 4) & u64(0x10C30C30C30C30C3)
    return (bits | bits << 2) & u64(0x1249249249249249)
