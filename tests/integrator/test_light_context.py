import numpy as np
import pytest

from core.device import Array, kernel
from core.integrator.state.light_context import PackedLightContext
from core.shading.lights.sample import LightSampleContext
from tests.stage import unit

pytestmark = pytest.mark.usefixtures("device")


@kernel
def pack_and_unpack(contexts: Array[LightSampleContext], count: int) -> None:
    for i in range(count):
        contexts[i] = PackedLightContext.of(contexts[i]).unpacked()


def test_packing_keeps_place_and_links_exactly_and_the_rest_to_15_bits():
    rng, before = np.random.default_rng(0), LightSampleContext.table(1000)
    before["position"], before["mask"] = rng.normal(0, 1e4, (1000, 3)), rng.integers(2**32, size=1000)
    before["normal"], before["wo"] = unit(rng.normal(size=(2, 1000, 3)))
    before["normal"][:7] = before["wo"][:7] = [*np.eye(3), *-np.eye(3), (0, 0, 0)]
    before["gloss"], before["alpha"] = np.linspace(0, 1, 1000), np.linspace(1, 0, 1000)
    contexts = Array[LightSampleContext].of(before)
    pack_and_unpack(contexts, len(before))
    after = contexts.to_numpy()
    for field in ("position", "mask"):
        np.testing.assert_array_equal(after[field], before[field])
    for field in ("normal", "wo", "gloss", "alpha"):
        np.testing.assert_allclose(after[field], before[field], rtol=0, atol=3.1e-5)
    assert not after["normal"][6].any()  # That stands for no horizon.
