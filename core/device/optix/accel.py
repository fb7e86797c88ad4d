"""OptiX's acceleration structures: over triangles, over boxes, and over instances of those two."""

from ctypes import Structure, c_uint32, c_uint64, pointer
from dataclasses import dataclass, replace
from typing import Any

from core.device.array import Array
from core.device.backend import driver
from core.device.language import u32, u64, vec4
from core.device.layout import WORD
from core.device.optix import abi
from core.device.optix.abi import Function, call, context
from core.device.record import Record

# The values of OptiX's enumerations.
TRIANGLES, BOXES, INSTANCES = 0x2141, 0x2142, 0x2143
THREE_FLOATS = 0x2121
BUILD = 0x2161
COMPACTED_SIZE = 0x2181
ALLOW_COMPACTION, PREFER_FAST_TRACE, PREFER_FAST_BUILD = 1 << 1, 1 << 2, 1 << 3
GEOMETRY_DISABLES_ANY_HIT = 1 << 0
INSTANCE_ENFORCES_ANY_HIT = 1 << 3
VISIBLE_TO_ALL = 0xFF

# A tree has two records in the binding table: for primitives that skip the any-hit program, and for the rest.
RECORD_FLAGS = (GEOMETRY_DISABLES_ANY_HIT, 0)
TRIANGLE_RECORDS = 0
BOX_RECORDS = len(RECORD_FLAGS)


class Placement(Record):
    """An `OptixInstance`."""

    x: vec4  # The rows of its transform, from object space to world space.
    y: vec4
    z: vec4
    id: int
    first_record: int  # `TRIANGLE_RECORDS` or `BOX_RECORDS`.
    mask: int
    flags: int
    tree: u64
    padding: u64


@dataclass(frozen=True)
class Accel:
    """A compacted tree. It needs none of its input, but the trees that its instances place."""

    handle: int
    memory: Array[u32]
    first_record: int = TRIANGLE_RECORDS  # For an instance that places it.


def over_triangles(
    vertices: int, stride: int, first: int, calls_any_hit: Array[int], *, quickly: bool
) -> Accel:
    """Build over unindexed vertices at an address. `calls_any_hit` has a 0 or a 1 for each triangle.

    Programs see the triangles numbered from `first`.
    """
    source = abi.TriangleInput(
        kind=TRIANGLES,
        vertex_buffers=pointer(c_uint64(vertices)),
        vertex_count=3 * len(calls_any_hit),
        vertex_format=THREE_FLOATS,
        vertex_stride=stride,
        **_records(first, calls_any_hit),
    )
    return _build(source, PREFER_FAST_BUILD if quickly else PREFER_FAST_TRACE)


def over_boxes(boxes: int, first: int, calls_any_hit: Array[int]) -> Accel:
    """Do the same for shapes that the intersection program tests. A box is its low and its high corner."""
    source = abi.BoxInput(
        kind=BOXES,
        box_buffers=pointer(c_uint64(boxes)),
        box_count=len(calls_any_hit),
        **_records(first, calls_any_hit),
    )
    return replace(_build(source), first_record=BOX_RECORDS)


def over_instances(placements: Array[Placement]) -> Accel:
    if not len(placements):
        return Accel(0, Array[u32].empty(0))  # Every ray misses the null handle.
    return _build(
        abi.InstanceInput(kind=INSTANCES, instances=placements.address, instance_count=len(placements))
    )


def _records(first: int, calls_any_hit: Array[int]) -> dict[str, Any]:
    return {
        "record_flags": (c_uint32 * len(RECORD_FLAGS))(*RECORD_FLAGS),
        "record_count": len(RECORD_FLAGS),
        "record_indices": calls_any_hit.address,
        "record_index_size": WORD,
        "first_primitive": first,
    }


def _build(source: Structure, preference: int = PREFER_FAST_TRACE) -> Accel:
    stream = int(driver().stream)
    options = abi.BuildOptions(flags=preference | ALLOW_COMPACTION, operation=BUILD)
    sizes = abi.BufferSizes()
    call(Function.ACCEL_COMPUTE_MEMORY_USAGE, context(), options, source, 1, sizes)

    # Build it, in room for the worst case.
    scratch = _room(sizes.scratch)
    loose = _room(sizes.output)
    needed = Array[u64].zeros(1)
    handle = c_uint64()
    buffers = scratch.address, sizes.scratch, loose.address, sizes.output
    emitted = abi.EmittedProperty(address=needed.address, kind=COMPACTED_SIZE)
    call(Function.ACCEL_BUILD, context(), stream, options, source, 1, *buffers, handle, emitted, 1)
    del scratch

    # Move it into just the room that it needs.
    size = int(needed.to_numpy()[0])
    tight = _room(size)
    call(Function.ACCEL_COMPACT, context(), stream, handle.value, tight.address, size, handle)
    return Accel(handle.value, tight)


def _room(size: int) -> Array[u32]:
    return Array[u32].empty(-(-size // WORD))
