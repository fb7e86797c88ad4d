from itertools import product

import numpy as np
import pytest

from core.device import Array, WarpArray, kernel
from core.device.bitcode import DATA_LAYOUTS, FOLDER, OPTIX_BITCODE, assemble, assemble_optix
from core.device.intrinsics import ABSENT, STACK_CAPACITY, lane, scaled_bytes, sync_warp
from core.device.language import ivec4, static, u32, vec4
from core.device.math import difference_of_products
from core.device.stack import Stack
from core.device.warp import append, warp_size

pytestmark = pytest.mark.usefixtures("device")


@pytest.mark.parametrize("target", DATA_LAYOUTS)
def test_the_shipped_bitcode_is_that_of_its_source(target):
    if pytest.importorskip("llvmlite").__version__ != "0.43.0":
        pytest.skip("the bitcode is assembled by llvmlite 0.43.0")
    assert (FOLDER / f"{target}.bc").read_bytes() == assemble(target)
    assert OPTIX_BITCODE.read_bytes() == assemble_optix()


@kernel
def differences(factors: Array[vec4], results: Array[float], n: int) -> None:
    for i in range(n):
        a, b, c, d = factors[i]
        results[i] = difference_of_products(a, b, c, d)


def test_a_difference_of_nearly_equal_products_has_the_exact_sign():
    factors = np.random.default_rng(1).uniform(0.5, 2, (20_000, 4)).astype(np.float32)
    factors[:, 3] = factors[:, 0] * factors[:, 1] / factors[:, 2]
    factors[:100, 2:] = factors[:100, 1::-1]
    a, b, c, d = factors.astype(float).T  # Products of two floats are exact in 64 bits.
    results = Array[float].empty(len(factors))
    differences(Array[vec4].of(factors), results, len(factors))
    np.testing.assert_allclose(results.to_numpy(), a * b - c * d, rtol=2**-22, atol=0)


@kernel
def keep_multiples_of_three(queue: Array[int], length: Array[int], n: int) -> None:
    for i in range(n):
        if i % 3 == 0:
            slot = append(length)
            queue[slot] = i


def test_appending_from_divergent_threads_loses_nothing():
    queue, length = Array[int].zeros(100_001), Array[int].zeros(1)
    keep_multiples_of_three(queue, length, 100_001)
    assert sorted(queue.to_numpy()[: length.to_numpy()[0]]) == list(range(0, 100_001, 3))


Integers = WarpArray[int]


@kernel
def reduce_in_each_warp(results: Array[int], warps: int) -> None:
    for thread in range(warps * warp_size()):
        warp, sums, least = thread // warp_size(), Integers.empty(4), Integers.empty(4)
        sums[0], least[0] = 0, 10**6
        sync_warp()
        sums.atomic_add(0, warp)
        least.atomic_min(0, lane() - warp)
        sync_warp()
        results[2 * warp], results[2 * warp + 1] = sums[0], least[0]
        sync_warp()


def test_each_array_of_each_warp_has_memory_of_its_own():
    results, warps = Array[int].zeros(2000), np.arange(1000)
    reduce_in_each_warp(results, len(warps))
    np.testing.assert_array_equal(results.to_numpy().reshape(-1, 2).T, [warps * warp_size(), -warps])


@kernel
def fill_and_drain(results: Array[int], threads: int, depth: int) -> None:
    for thread in range(threads):
        stack = Stack.empty()
        for level in range(depth):
            stack.push(thread * 1000 + level)
        for level in range(depth):
            results[thread * depth + level] = stack.pop()


def test_each_threads_stack_holds_its_stated_capacity():
    results = Array[int].zeros(500 * STACK_CAPACITY)
    fill_and_drain(results, 500, STACK_CAPACITY)
    expected = np.arange(500)[:, None] * 1000 + np.arange(STACK_CAPACITY)[::-1]
    np.testing.assert_array_equal(results.to_numpy(), expected.ravel())
    assert f"alloca [{STACK_CAPACITY} x i32]" in (FOLDER / "common.ll").read_text()


@kernel
def take_in_turn(keys: Array[ivec4], results: Array[ivec4], n: int) -> None:
    for i in range(n):
        stack, taken = Stack.empty(), ivec4(0)
        for _ in range(4):
            stack.push(-1)
        taken[0] = stack.take_least(ivec4(0, 1, 2, 3), keys[i])
        for turn in static(range(1, 4)):
            taken[turn] = stack.pop()
        results[i] = taken


def test_values_leave_a_stack_by_rising_key_and_the_absent_never_enter():
    keys = np.array(list(product((0, 4, 1000, 0x7F800000, ABSENT), repeat=4)), np.int32)
    results = Array[ivec4].empty(len(keys))
    take_in_turn(Array[ivec4].of(keys), results, len(keys))
    for row, taken in zip(keys, results.to_numpy(), strict=True):
        present = np.flatnonzero(row != ABSENT)
        assert sorted(taken[: len(present)]) == list(present)
        assert list(np.where(taken < 0, ABSENT, row[taken])) == sorted(row)


@kernel
def scale_bytes(words: Array[u32], results: Array[vec4], n: int, scale: float, offset: float) -> None:
    for i in range(n):
        results[i] = scaled_bytes(words[i], scale, offset)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (-0.25, 3), (2.0**113, 0), (2.0**-100, 0)])
def test_each_byte_of_a_word_is_scaled(scale, offset):
    levels = (np.arange(256)[:, None] + (0, 50, 100, 150)).astype(np.uint8)
    results = Array[vec4].empty(256)
    scale_bytes(Array[u32].of(levels.view(np.uint32)), results, 256, scale, offset)
    np.testing.assert_array_equal(results.to_numpy(), levels.astype(float) * scale + offset)
