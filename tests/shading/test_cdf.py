import numpy as np
import pytest

from core.device import Array, kernel
from core.device.language import u32, vec2
from core.shading.sampling.cdf import Cdfs
from core.upload.cdf import upload_cdfs

pytestmark = pytest.mark.usefixtures("device")


@kernel
def sample(cdfs: Cdfs, which: int, bits: Array[u32], results: Array[vec2], count: int) -> None:
    for i in range(count):
        item, rest = cdfs.sample(which, bits[i])
        results[i] = vec2(item, rest)


@pytest.mark.parametrize("items", [1, 2, 7, 8, 9, 100, 4097])
def test_sampling_inverts_the_cumulative_weights(items):
    rng = np.random.default_rng(items)
    weights = 10 ** rng.uniform(-4, 2, (4, items)) * (rng.random((4, items)) < 0.7)
    weights[0] = 0
    weights[1:, items // 2] = 1, 1e3, 1e6
    probabilities = weights.copy()
    cdfs = upload_cdfs(probabilities)
    weights[0] = 1
    np.testing.assert_allclose(probabilities, weights / weights.sum(axis=1, keepdims=True), rtol=0, atol=1e-9)

    bits = np.r_[0, 2**32 - 1, rng.integers(2**32, size=20_000)].astype(np.uint32)
    u, results = (bits + 0.5) / 2**32, Array[vec2].empty(len(bits))
    for which, row in enumerate(probabilities):
        sample(cdfs, which, Array[u32].of(bits), results, len(bits))
        item, rest = results.to_numpy().T
        item, ends = item.astype(int), row.cumsum()
        np.testing.assert_array_equal(item, np.searchsorted(ends, u))
        assert ((rest >= 0) & (rest < 1)).all()
        np.testing.assert_allclose(ends[item] - (1 - rest.astype(float)) * row[item], u, atol=2e-7)
