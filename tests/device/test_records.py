import gc

import numpy as np
import pytest

from core.device import Array, Columns, Record, func, kernel
from core.device.array import allocated_bytes
from core.device.language import u32, u64, vec3

pytestmark = pytest.mark.usefixtures("device")


class Inner(Record):
    position: vec3
    count: int


class Outer(Record):
    flag: bool
    big: u64  # Straddles two 8-byte arguments.
    word: u32
    inner: Inner


@kernel
def store_argument(target: Array[Outer], offset: float, value: Outer) -> None:
    copy = value
    copy.inner.position += offset
    target[0] = copy


def test_a_record_reaches_memory_through_a_kernel_argument_unchanged():
    target = Array[Outer].zeros(1)
    store_argument(target, 0.5, Outer(True, 2**63 + 5, 2**32 - 1, Inner(vec3(1, -2, 3), -7)))
    (row,) = target.to_numpy()
    assert (row["flag"], row["big"], row["word"], row["inner"]["count"]) == (1, 2**63 + 5, 2**32 - 1, -7)
    assert row["inner"]["position"].tolist() == [1.5, -1.5, 3.5]


@kernel
def reverse_through_columns(
    source: Array[Outer], columns: Columns[Outer], target: Array[Outer], n: int
) -> None:
    for i in range(n):
        columns[n - 1 - i] = source[i]
    for i in range(n):
        target[i] = columns[i]


def test_columns_keep_every_field():
    table = (
        np.random.default_rng(0)
        .integers(0, 2**30, (100, 8), dtype=np.uint32)
        .view(Outer.table(0).dtype)[:, 0]
    )
    table["flag"] &= 1
    target = Array[Outer].empty(100)
    reverse_through_columns(Array[Outer].of(table), Columns[Outer].empty(117), target, 100)
    assert target.to_numpy().tobytes() == table[::-1].tobytes()


@func
def bump(record: Inner, amount: int) -> None:
    amount += 1
    record.count += amount


@kernel
def copy_and_call(results: Array[int]) -> None:
    original, amount = Inner(vec3(0.0), 10), 1
    copy = original
    bump(original, amount)
    results[0], results[1], results[2] = original.count, copy.count, amount


def test_assignment_copies_and_a_function_changes_the_callers_record_but_not_its_numbers():
    results = Array[int].zeros(3)
    copy_and_call(results)
    assert results.to_numpy().tolist() == [12, 10, 1]


def test_memory_is_freed_with_the_last_part_that_uses_it():
    gc.collect()
    before = allocated_bytes()
    part = Array[int].of(np.arange(1000)).part(10, 3)
    assert allocated_bytes() == before + 4000
    assert part.to_numpy().tolist() == [10, 11, 12]
    del part
    assert allocated_bytes() == before


def test_a_part_cannot_reach_outside():
    with pytest.raises(IndexError):
        Array[int].empty(4).part(3, 2)
