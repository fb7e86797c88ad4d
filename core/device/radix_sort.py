"""A stable radix sort, a byte at a time from the lowest (Satish, Harris and Garland 2009).

The input is cut into tiles, and one warp works through each tile in order. A pass counts the digits of
every tile, sums the counts to find where each tile's items of each digit belong, and moves them there.
"""

from core.device.array import Array
from core.device.compiler import func, kernel
from core.device.intrinsics import lane
from core.device.language import u32
from core.device.record import Record
from core.device.warp import ALL_LANES, broadcast, lanes_with_same_byte, reserve, running_sum, warp_size

DIGITS = 256
TILE = 1024


class SortItem(Record):
    key: u32
    value: int


class RadixSort:
    """Room to sort up to `capacity` items. Fill `items`, and call `sort`."""

    def __init__(self, capacity: int) -> None:
        self.items = Array[SortItem].empty(capacity)
        self._spare = Array[SortItem].empty(capacity)
        self._tile_counts = Array[int].empty(DIGITS * -(-capacity // TILE))
        self._digit_counts = Array[int].empty(DIGITS)

    def sort(self, length: Array[int], key_bits: int) -> Array[SortItem]:
        """Sort the first `length[0]` items by the low bits of their keys. The result is the new `items`."""
        for shift in range(0, key_bits, 8):
            self._tile_counts.fill_bytes(0)
            _sort_by_byte(self.items, self._spare, length, shift, self._tile_counts, self._digit_counts)
            self.items, self._spare = self._spare, self.items
        return self.items


@kernel
def _sort_by_byte(
    items: Array[SortItem],
    sorted_items: Array[SortItem],
    length: Array[int],
    shift: u32,
    tile_counts: Array[int],
    digit_counts: Array[int],
) -> None:
    # Count. `tile_counts` has a row for each digit and a column for each tile.
    for i in range(_tiles(length) * TILE):
        _take_slot(items, length, i, shift, tile_counts)

    # Turn counts into starting points: of each tile within its digit, and then of each digit.
    for thread in range(DIGITS * warp_size()):
        digit = thread // warp_size()
        total = _exclusive_scan(tile_counts, digit * _tiles(length), _tiles(length))
        if lane() == 0:
            digit_counts[digit] = total
    for _ in range(warp_size()):
        _exclusive_scan(digit_counts, 0, DIGITS)

    # Move. Slots are taken in order now, which makes the sort stable.
    for thread in range(_tiles(length) * warp_size()):
        start = thread // warp_size() * TILE + lane()
        for step in range(TILE // warp_size()):
            i = start + step * warp_size()
            item, digit, slot = _take_slot(items, length, i, shift, tile_counts)
            if i < length[0]:
                sorted_items[digit_counts[digit] + slot] = item


@func
def _tiles(length: Array[int]) -> int:
    return (length[0] + TILE - 1) // TILE


@func
def _take_slot(
    items: Array[SortItem], length: Array[int], i: int, shift: u32, tile_counts: Array[int]
) -> tuple[SortItem, int, int]:
    """Item `i`, its digit, and a slot from the counter for its digit and tile. For a whole warp."""
    present = i < length[0]
    item = items[i if present else 0]
    digit = int((item.key >> shift) & (DIGITS - 1))
    peers = lanes_with_same_byte(digit, present)
    return item, digit, reserve(tile_counts, digit * _tiles(length) + i // TILE, peers, ALL_LANES)


@func
def _exclusive_scan(values: Array[int], start: int, count: int) -> int:
    """Replace each value of a range by the sum of those before it, and return the total. For a whole warp."""
    total = 0
    for step in range((count + warp_size() - 1) // warp_size()):
        i = step * warp_size() + lane()
        value = 0
        if i < count:
            value = values[start + i]
        through_here = total + running_sum(value)
        if i < count:
            values[start + i] = through_here - value
        total = broadcast(through_here, warp_size() - 1)
    return total
