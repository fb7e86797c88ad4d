"""Ordering leaves along the Z-order curve, on which neighbours are mostly neighbours in space too."""

from core.bvh.binary_tree import BinaryTree
from core.device import Array, func, kernel
from core.device.intrinsics import lane
from core.device.language import bit_cast, cast, minimum, static, u32, vec3
from core.device.math import HUGE, TINY, largest
from core.device.radix_sort import RadixSort, SortItem
from core.device.warp import warp_minimum

BITS_PER_AXIS = 10
BOUNDS_THREADS = 2**15


def sort_leaves(tree: BinaryTree) -> Array[SortItem]:
    """The leaves as values, in order of their centres' Morton codes, which are the keys."""
    sorter = RadixSort(tree.leaf_count)
    extremes = Array[int].empty(6)
    extremes.fill_bytes(0x7F)  # Above any coordinate.
    length = Array[int].empty(1)
    _assign_codes(tree, extremes, sorter.items, length)
    return sorter.sort(length, 3 * BITS_PER_AXIS)


@kernel
def _assign_codes(tree: BinaryTree, extremes: Array[int], items: Array[SortItem], length: Array[int]) -> None:
    length[0] = tree.leaf_count

    # The bounds of the centres, as the least x, y, z, -x, -y and -z.
    for thread in range(BOUNDS_THREADS):
        least, least_negated = vec3(HUGE), vec3(HUGE)
        visited = thread
        while visited < tree.leaf_count:
            center = tree.nodes[visited].box.center()
            least, least_negated = minimum(least, center), minimum(least_negated, -center)
            visited += BOUNDS_THREADS
        for axis in static(range(3)):
            _lower(extremes, axis, least[axis])
            _lower(extremes, axis + 3, least_negated[axis])

    # The grid's cells are cubes, so that a flat scene is not split along its thin side.
    for leaf in range(tree.leaf_count):
        low, high = _read(extremes, 0), -_read(extremes, 3)
        cell = (tree.nodes[leaf].box.center() - low) * (2**BITS_PER_AXIS / (largest(high - low) + TINY**0.5))
        x, y, z = cast(minimum(cell, 2**BITS_PER_AXIS - 1), u32)
        items[leaf] = SortItem(_spread(x) << 2 | _spread(y) << 1 | _spread(z), leaf)


@func
def _lower(extremes: Array[int], index: int, value: float) -> None:
    least = warp_minimum(value)
    if lane() == 0:
        extremes.atomic_min(index, _flip_if_negative(bit_cast(least, int)))


@func
def _read(extremes: Array[int], first: int) -> vec3:
    return vec3([bit_cast(_flip_if_negative(extremes[first + axis]), float) for axis in range(3)])


@func
def _flip_if_negative(bits: int) -> int:
    """Makes the bits of floats compare as integers in the same order, and undoes that."""
    return bits ^ ((bits >> 31) & 0x7FFFFFFF)


@func
def _spread(bits: u32) -> u32:
    """Put two zeros after each of ten bits."""
    bits = (bits | bits << 16) & 0x030000FF
    bits = (bits | bits << 8) & 0x0300F00F
    bits = (bits | bits << 4) & 0x030C30C3
    return (bits | bits << 2) & 0x09249249
