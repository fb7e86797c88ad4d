"""A stable radix sort, a byte at a time from the lowest (Satish, Harris and Garland 2009).

The input is cut into tiles, and each tile has a warp. A pass counts the digits of every tile, and sums the
counts to find where each tile's items of each digit belong. The warp then sorts its tile in its own memory,
so that it can move those items side by side.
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
    """Room to sort up to `capacity` items. Fill `items`, and call `sort`."""

    def __init__(self, capacity: int) -> None:
        self.items = Array[SortItem].empty(capacity)
        self._spare = Array[SortItem].empty(capacity)
        self._by_tile, self._by_digit = (
            Array[int].empty(DIGITS * _columns(capacity)),
            Array[int].empty(DIGITS),
        )

    def sort(self, length: Array[int], key_bits: int) -> Array[SortItem]:
        """Sort the first `length[0]` items by the low bits of their keys. The result is the new `items`."""
        there = Pass(self.items, length, self._spare, self._by_tile, self._by_digit)
        back = Pass(self._spare, length, self.items, self._by_tile, self._by_digit)
        for shift, this in zip(range(0, key_bits, 8), cycle((there, back))):
            _sort_by_byte(this, shift)
            self.items, self._spare = self._spare, self.items
        return self.items


def _columns(length: int) -> int:
    """On the host or on the device: a multiple of four, with an empty tile at the end."""
    return (length + 5 * TILE - 1) // (4 * TILE) * 4


@kernel
def _sort_by_byte(this: Pass, shift: u32) -> None:
    for thread in range(WARPS * warp_size()):
        tile = thread // warp_size()
        while tile < this.columns():
            _count(this, tile, shift)
            tile += WARPS
    for thread in range(DIGITS * warp_size()):
        digit = thread // warp_size()
        this.by_digit[digit] = _exclusive_scan(this.by_tile.from_(digit * this.columns()), this.columns())
    for thread in range(WARPS * warp_size()):
        tile = thread // warp_size()
        while this.items_in(tile) > 0:
            _move(this, tile, shift)
            tile += WARPS


@func
def _count(this: Pass, tile: int, shift: u32) -> None:
    counts = Integers.empty(DIGITS)
    for step in range(DIGITS // warp_size()):
        counts[step * warp_size() + lane()] = 0
    sync_warp()
    for step in range(TILE // warp_size()):
        i = step * warp_size() + lane()
        if i < this.items_in(tile):
            counts.atomic_add(this.items[tile * TILE + i].digit(shift), 1)
    sync_warp()
    for step in range(DIGITS // warp_size()):
        digit = step * warp_size() + lane()
        this.by_tile[digit * this.columns() + tile] = counts[digit]


@func
def _move(this: Pass, tile: int, shift: u32) -> None:
    # For each digit: its next place within the sorted tile, and how far that is from its place in `target`.
    places, distances = Integers.empty(DIGITS), Integers.empty(DIGITS)
    before_in_tile, before_in_all = 0, 0
    for step in range(DIGITS // warp_size()):
        digit = step * warp_size() + lane()
        starts = this.by_tile.from_(digit * this.columns() + tile)
        place, before_in_tile = _scan_step(starts[1] - starts[0], before_in_tile)
        first, before_in_all = _scan_step(this.by_digit[digit], before_in_all)
        places[digit], distances[digit] = place, first + starts[0] - place

    # Places are taken in order, which makes the sort stable.
    items, count, order = this.items.from_(tile * TILE), this.items_in(tile), Integers.empty(TILE)
    for step in range((count + warp_size() - 1) // warp_size()):
        i = step * warp_size() + lane()
        digit = items[min(i, count - 1)].digit(shift)
        peers = lanes_with_same_byte(digit, i < count)
        sync_warp()
        place = places[digit]
        sync_warp()
        if i < count:
            order[place + lanes_before(peers)], places[digit] = i, place + int(popcnt(peers))
    sync_warp()

    for step in range(TILE // warp_size()):
        place = step * warp_size() + lane()
        if place < count:
            item = items[order[place]]
            this.target[place + distances[item.digit(shift)]] = item
    sync_warp()


@func
def _exclusive_scan(values: Array[int], count: int) -> int:
    """Replace each value by the sum of those before it, four at a time, and return the total."""
    fours, total = values.viewed_as(ivec4), 0
    for step in range((count // 4 + warp_size() - 1) // warp_size()):
        i, v = step * warp_size() + lane(), ivec4(0)
        if 4 * i < count:
            v = fours[i]
        before, total = _scan_step(v.x + v.y + v.z + v.w, total)
        if 4 * i < count:
            fours[i] = before + ivec4(0, v.x, v.x + v.y, v.x + v.y + v.z)
    return total


@func
def _scan_step(value: int, total: int) -> tuple[int, int]:
    """`total` with the values of the lanes before this one, and with those of all. For a whole warp."""
    through_here = total + running_sum(value)
    return through_here - value, broadcast(through_here, warp_size() - 1)
