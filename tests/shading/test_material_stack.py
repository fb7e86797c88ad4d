"""The packed stack, against a list."""

import numpy as np
import pytest

from core.device import Array, kernel
from core.device.language import u32
from core.shading.material_stack import AIR, MaterialStack, StackCodes

pytestmark = pytest.mark.usefixtures("device")


@kernel
def cross_all(materials: Array[int], enters: Array[int], tops: Array[int], n: int, codes: StackCodes) -> None:
    for _ in range(1):
        stack = MaterialStack.zero()
        for i in range(n):
            stack.cross(materials[i], enters[i] != 0, codes)
            tops[i] = stack.top(codes)


@pytest.mark.parametrize("width", [1, 3, 4, 7, 13, 21])
def test_it_is_a_list_up_to_its_capacity(width):
    count = 2**width - 1
    codes = StackCodes(Array[u32].of(np.arange(1, count + 1)), Array[int].of(np.arange(AIR, count)), width)
    rng = np.random.default_rng(width)
    stack, steps, deepest = [], [], 0
    for step in range(2000):
        enters = len(stack) < codes.capacity and rng.random() < (0.8 if step % 500 < 300 else 0.1)
        is_known = stack and rng.random() < 0.7
        material = int(rng.choice(stack) if is_known and not enters else count - 1 - rng.integers(count))
        if enters:
            stack.insert(0, material)
        elif material in stack:
            stack.remove(material)
        steps.append((material, enters, stack[0] if stack else AIR))
        deepest = max(deepest, len(stack))

    materials, entering, expected = np.array(steps).T
    tops = Array[int].empty(len(steps))
    cross_all(Array[int].of(materials), Array[int].of(entering), tops, len(steps), codes)
    assert deepest == codes.capacity
    np.testing.assert_array_equal(tops.to_numpy(), expected)
