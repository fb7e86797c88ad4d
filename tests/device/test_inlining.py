"""The shortcuts of tracing must leave the meaning of device code as it is."""

import numpy as np
import pytest

from core.device import Array, Columns, Record, func, kernel
from core.device.language import ivec4, static, u64, vec3

pytestmark = pytest.mark.usefixtures("device")


class Pair(Record):
    first: int
    second: int

    @func
    def swap(self) -> int:
        self.first, self.second = self.second, self.first
        return 0

    @func
    def sum(self) -> int:
        return 100 * self.first + self.second


class Wide(Record):
    count: int
    position: vec3
    flag: bool
    pair: Pair
    big: u64  # Straddles two accesses.
    padding: vec3


def results_of(device_code, count):
    results = Array[int].zeros(count)
    device_code(results)
    return results.to_numpy().tolist()


@func
def doubled(x: int) -> int:
    return 2 * x


@func
def with_first_cleared(v: ivec4) -> int:
    v.x = 0
    return v.x + v.y


@func
def after_swap(pair: Pair, x: int) -> int:
    pair.swap()
    return x


@kernel
def pass_by_value(results: Array[int]) -> None:
    v = ivec4(1, 2, 3, 4)
    results[0] = with_first_cleared(v)
    results[1] = v.x
    pair = Pair(3, 5)
    results[2] = after_swap(pair, pair.first)
    results[3] = doubled(pair.first) + pair.swap()
    v = ivec4(v.y, v.x, v.w, v.z)
    results[4] = 10 * v.x + v.y


def test_numbers_and_vectors_are_passed_and_assigned_as_they_were_at_that_moment():
    assert results_of(pass_by_value, 5) == [2, 1, 3, 10, 21]


@func
def total(value: object) -> int:
    return value.sum()


@func
def triangular(n: object) -> int:
    result = 0
    if static(n > 0):
        result = n + triangular(n - 1) + n
    return result


@kernel
def call_again(results: Array[int]) -> None:
    results[0] = total(ivec4(1, 2, 3, 4))
    results[1] = total(Pair(1, 2))
    results[2] = triangular(3)


def test_a_function_keeps_nothing_of_an_earlier_or_an_inner_call():
    assert results_of(call_again, 3) == [10, 102, 12]


@func
def ordered(a: int, b: int) -> tuple[Pair, bool]:
    pair = Pair(a, b)
    if b < a:
        pair.swap()
    return pair, b < a


@kernel
def return_several(results: Array[int]) -> None:
    for i in range(2):
        pair, is_swapped = ordered(1, 2 * i)
        results[i] = 1000 * is_swapped + pair.sum()


def test_a_function_returns_records_within_a_tuple():
    assert results_of(return_several, 2) == [1001, 102]


@kernel
def read_fields(rows: Array[Wide], columns: Columns[Wide], results: Array[int]) -> None:
    columns[2] = rows[1]
    before = rows[1]
    rows[1] = rows[0]
    before.count += 1
    results[0] = before.count
    results[1] = before.pair.sum()
    results[2] = int(columns[2].big >> 32) + int(columns[2].big)
    results[3] = int(columns[2].position.z)
    results[4] = rows[1].count


def test_some_fields_of_an_element_are_those_of_the_whole_when_it_was_read():
    table = Wide.table(2)
    table["count"] = 6, 7
    table["position"][1] = 1, 2, 3
    table["pair"][1] = 4, 5
    table["big"][1] = np.uint64(20 << 32 | 1)
    results = Array[int].zeros(5)
    read_fields(Array[Wide].of(table), Columns[Wide].empty(3), results)
    assert results.to_numpy().tolist() == [8, 405, 21, 3, 6]
