import numpy as np
import pytest

from core.device import Array, kernel_within
from core.device.batching import BATCH
from core.device.compiler import MAX_REGISTERS
from core.device.language import vec3
from core.integrator.state.path import LightHit
from core.integrator.state.queues import LightHitQueue

pytestmark = pytest.mark.usefixtures("device")


@kernel_within(MAX_REGISTERS, pushes_to=("everything", "thirds"))
def push_numbers(everything: LightHitQueue, thirds: LightHitQueue, count: int) -> None:
    for number in range(count):
        everything.push(LightHit(vec3(0.0), number, 0))
        if number % 3 == 0:
            thirds.push(LightHit(vec3(0.0), -number, 0))


@pytest.mark.parametrize("count", [0, 1, BATCH - 1, BATCH, BATCH + 1, 100_001])
def test_queues_get_each_item_once_after_those_that_they_hold(count):
    queues = [LightHitQueue(Array[LightHit].zeros(2 * count), Array[int].zeros(1)) for _ in range(2)]
    push_numbers(*queues, count)
    push_numbers(*queues, count)
    for queue, numbers in zip(queues, (np.arange(count), -np.arange(0, count, 3)), strict=True):
        assert queue.length.to_numpy()[0] == 2 * len(numbers)
        for launch in np.split(queue.light_hits.to_numpy()["slot"][: 2 * len(numbers)], 2):
            np.testing.assert_array_equal(np.sort(launch), np.sort(numbers))
