"""The CPU's SIMD code, and what a card runs in its place, against numpy."""

import numpy as np
import pytest

from core.device import Array, Record, Static, kernel, simd
from core.device.bitcode import FOLDER
from core.device.intrinsics import STACK_CAPACITY
from core.device.language import u32, vec3
from core.device.math import with_axis_last, xor_columns
from core.device.stack import Stack, Stacks

COLUMNS = tuple(np.random.default_rng(0).integers(0, 2**32, 16).tolist())


class Answer(Record):
    rotated: vec3
    product: u32
    taken: int
    left: int


class Answers(Record):
    each: Array[Answer]
    uses_simd: Static[bool]


@pytest.fixture
def cpu(device):
    if device.arch != "cpu":
        pytest.skip("a card has no such code")


@kernel
def answer(answers: Answers, n: int) -> None:
    for i in range(n):
        stack = Stack.empty()
        stack.push(-2)
        stack.push(-1)
        taken = stack.take_if(i % 2 == 0, i)
        rotated = with_axis_last(vec3(i, i + 0.25, i + 0.5), i % 3)
        answers.each[i] = Answer(rotated, xor_columns(COLUMNS, u32(i)), taken, stack.pop())


@pytest.mark.parametrize("uses_simd", [False, True])
def test_both_forms_give_numpys_answers(cpu, monkeypatch, uses_simd):
    monkeypatch.setattr(simd, "is_used", lambda: uses_simd)
    i = np.arange(2**17)
    answers = Array[Answer].empty(len(i))
    answer(Answers(answers, uses_simd), len(i))
    found = answers.to_numpy()
    np.testing.assert_array_equal(found["rotated"], i[:, None] + (i[:, None] + (1, 2, 3)) % 3 / 4)
    bits = i[:, None] >> np.arange(16) & 1
    np.testing.assert_array_equal(found["product"], np.bitwise_xor.reduce(bits * COLUMNS, axis=1))
    np.testing.assert_array_equal(found["taken"], np.where(i % 2, -1, i))
    np.testing.assert_array_equal(found["left"], np.where(i % 2, -2, -1))


@kernel
def fill_and_drain(results: Array[int], lanes: int, depth: int) -> None:
    for _ in range(1):
        stacks = Stacks.empty()
        for turn in range(lanes * depth):
            stack = stacks.load(turn % lanes)
            stack.push(turn)
            stacks.store(turn % lanes, stack)
        for turn in range(lanes * depth):
            stack = stacks.load(turn % lanes)
            results[turn] = stack.pop()
            stacks.store(turn % lanes, stack)


def test_each_lane_has_a_whole_stack_of_its_own(cpu):
    results = Array[int].zeros(simd.LANES * STACK_CAPACITY)
    fill_and_drain(results, simd.LANES, STACK_CAPACITY)
    pushed = np.arange(len(results)).reshape(-1, simd.LANES)
    np.testing.assert_array_equal(results.to_numpy(), pushed[::-1].ravel())
    assert f"alloca {{[{simd.LANES} x [{STACK_CAPACITY} x i32]]}}" in (FOLDER / "cpu.ll").read_text()
