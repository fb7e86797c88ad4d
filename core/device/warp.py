"""Cooperation among the threads of a warp. On the CPU a warp is one thread, and the same code holds."""

from core.device.array import Array
from core.device.backend import driver
from core.device.compiler import func
from core.device.intrinsics import active_lanes, ballot, lane, shuffle
from core.device.language import bit_cast, minimum, popcnt, u32

ALL_LANES = 0xFFFFFFFF


def warp_size() -> int:
    return driver().warp_size


@func
def append(counter: Array[int]) -> int:
    """Reserve a slot at the end of a queue whose length is `counter[0]`, by a warp-aggregated atomic add."""
    lanes = active_lanes()
    rank = lanes_before(lanes)
    first = 0
    if rank == 0:
        first = counter.atomic_add(0, popcnt(lanes))
    return shuffle(lanes, first, first_lane(lanes)) + rank


@func
def lanes_before(lanes: u32) -> int:
    """Count the lanes in a mask that come before this one."""
    return popcnt(lanes & ((u32(1) << u32(lane())) - 1))


@func
def first_lane(lanes: u32) -> int:
    return popcnt(~lanes & (lanes - 1))


@func
def broadcast(value: int, source: int) -> int:
    """Give the value of the thread at lane `source`. The whole warp must call it."""
    return shuffle(ALL_LANES, value, source)


@func
def lanes_with_same_byte(byte: u32, present: bool) -> u32:
    """Give the present lanes that hold the same byte, as CUDA's `match_any` does, or none if absent.

    The whole warp must call it.
    """
    peers = ballot(present)
    for bit in range(8):
        is_set = (byte >> u32(bit)) & 1 != 0
        votes = ballot(is_set)
        peers &= votes if is_set else ~votes
    return peers if present else u32(0)


@func
def running_sum(value: int) -> int:
    """Give the inclusive prefix sum over the lanes. The whole warp must call it."""
    distance = 1
    while distance < warp_size():
        earlier = shuffle(ALL_LANES, value, lane() - distance)
        if lane() >= distance:
            value += earlier
        distance *= 2
    return value


@func
def warp_minimum(value: float) -> float:
    """Give the least value of all lanes, by a butterfly reduction. The whole warp must call it."""
    distance = 1
    while distance < warp_size():
        other = shuffle(ALL_LANES, bit_cast(value, int), lane() ^ distance)
        value = minimum(value, bit_cast(other, float))
        distance *= 2
    return value
