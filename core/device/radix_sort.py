"""A stable LSD radix sort, a byte at a time from the lowest (Satish, Harris and Garland 2009).

The input is cut into tiles, and each tile has a warp. A pass makes a histogram of each tile's digits, and a
prefix sum finds where each tile's items of each digit belong. The warp then sorts its tile in shared memory,
so that its scattered writes are coalesced.
"""

from itertools import cycle

from core.device.array import Array, WarpArray
from core.device.compiler import func, kernel
from core.device.intrinsics import lane, sync_warp
from core.device.language import ivec4, popcnt, u32
from core.device.record import Record
from core.device.warp import broadcast, lanes_before, lanes_with_same_byte, running_sum, warp_size

DIGITS = 256
TILE = 1024
WARPS = 2**13  # They take tiles in turn.

Integers = WarpArray[int]


class SortItem(Record):
    key: u32
    value: int

    @func
    def digit(self, shift: u32) -> int:
        return int(self.key >> shift & DIGITS - 1)


class Pass(Record):
    items: Array[SortItem]
    length: Array[int]  # One element.
    target: Array[SortItem]
    # Counts, and then starting points. There is a row for each digit, with a column for each tile.
    by_tile: Array[int]
    by_digit: Array[int]

    @func
    def columns(self) -> int:
        return _columns(self.length[0])

    @func
    def items_in(self, tile: int) -> int:
        return min(self.length[0] - tile * TILE, TILE)


class RadixSort:
    """The buffers to sort up to `capacity` items. Fill `items`, and call `sort`."""

    def __init__(self, capacity: int) -> None:
        self.items = Array[SortItem].empty(capacity)
        self._spare = Array[SortItem].empty(capacity)
        self._by_tile = Array[int].empty(DIGITS * _columns(capacity))
        self._by_digit = Array[int].empty(DIGITS)

    def sort(self, length: Array[int], key_bits: int) -> Array[SortItem]:
        """Sort the first `length[0]` items by the low bits of their keys. The result is the new `items`."""
        there = Pass(self.items, length, self._spare, self._by_tile, self._by_digit)
        back = Pass(self._spare, length, self.items, self._by_tile, self._by_digit)
        for shift, sort_pass in zip(range(0, key_bits, 8), cycle((there, back))):
            _sort_by_byte(sort_pass, shift)
            self.items, self._spare = self._spare, self.items
        return self.items


def _columns(length: int) -> int:
    """Count the tiles, on the host or the device: a multiple of four, with an empty one at the end."""
    return (length + 5 * TILE - 1) // (4 * TILE) * 4


@kernel
def _sort_by_byte(sort_pass: Pass, shift: u32) -> None:
    # Count each tile's digits.
    for thread in range(WARPS * warp_size()):
        tile = thread // warp_size()
        while tile < sort_pass.columns():
            _histogram(sort_pass, tile, shift)
            tile += WARPS

    # Scan each digit's counts across the tiles.
    for thread in range(DIGITS * warp_size()):
        digit = thread // warp_size()
        sort_pass.by_digit[digit] = _exclusive_scan(
            sort_pass.by_tile.from_(digit * sort_pass.columns()), sort_pass.columns()
        )

    # Move each tile's items to their places.
    for thread in range(WARPS * warp_size()):
        tile = thread // warp_size()
        while sort_pass.items_in(tile) > 0:
            _scatter(sort_pass, tile, shift)
            tile += WARPS


@func
def _histogram(sort_pass: Pass, tile: int, shift: u32) -> None:
    counts = Integers.empty(DIGITS)
    for step in range(DIGITS // warp_size()):
        counts[step * warp_size() + lane()] = 0
    sync_warp()
    for step in range(TILE // warp_size()):
        i = step * warp_size() + lane()
        if i < sort_pass.items_in(tile):
            counts.atomic_add(sort_pass.items[tile * TILE + i].digit(shift), 1)
    sync_warp()
    for step in range(DIGITS // warp_size()):
        digit = step * warp_size() + lane()
        sort_pass.by_tile[digit * sort_pass.columns() + tile] = counts[digit]


@func
def _scatter(sort_pass: Pass, tile: int, shift: u32) -> None:
    # For each digit: its next place within the sorted tile, and how far that is from its place in `target`.
    places = Integers.empty(DIGITS)
    distances = Integers.empty(DIGITS)
    before_in_tile = 0
    before_in_all = 0
    for step in range(DIGITS // warp_size()):
        digit = step * warp_size() + lane()
        starts = sort_pass.by_tile.from_(digit * sort_pass.columns() + tile)
        place, before_in_tile = _scan_step(starts[1] - starts[0], before_in_tile)
        first, before_in_all = _scan_step(sort_pass.by_digit[digit], before_in_all)
        places[digit] = place
        distances[digit] = first + starts[0] - place

    # Rank the items within the tile. Places are taken in order, which makes the sort stable.
    items = sort_pass.items.from_(tile * TILE)
    count = sort_pass.items_in(tile)
    order = Integers.empty(TILE)
    for step in range((count + warp_size() - 1) // warp_size()):
        i = step * warp_size() + lane()
        digit = items[min(i, count - 1)].digit(shift)
        peers = lanes_with_same_byte(digit, i < count)
        sync_warp()
        place = places[digit]
        sync_warp()
        if i < count:
            order[place + lanes_before(peers)] = i
            places[digit] = place + int(popcnt(peers))
    sync_warp()

    # Write them out in that order.
    for step in range(TILE // warp_size()):
        place = step * warp_size() + lane()
        if place < count:
            item = items[order[place]]
            sort_pass.target[place + distances[item.digit(shift)]] = item
    sync_warp()


@func
def _exclusive_scan(values: Array[int], count: int) -> int:
    """Replace each value by the sum of those before it, four at a time, and return the total."""
    fours = values.viewed_as(ivec4)
    total = 0
    for step in range((count // 4 + warp_size() - 1) // warp_size()):
        i = step * warp_size() + lane()
        v = ivec4(0)
        if 4 * i < count:
            v = fours[i]
        before, total = _scan_step(v.x + v.y + v.z + v.w, total)
        if 4 * i < count:
            fours[i] = before + ivec4(0, v.x, v.x + v.y, v.x + v.y + v.z)
    return total


@func
def _scan_step(value: int, total: int) -> tuple[int, int]:
    """Add to `total` the values of the lanes before this one, and then those of all lanes.

    The whole warp must call it.
    """
    through_here = total + running_sum(value)
    return through_here - value, broadcast(through_here, warp_size() - 1)
