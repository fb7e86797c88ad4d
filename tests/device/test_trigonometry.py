import numpy as np
import pytest

from core.device import Array, kernel
from core.device.backend import driver
from core.device.language import acos, atan2, cos, sin, vec2, vec4

pytestmark = pytest.mark.usefixtures("device")


@kernel
def evaluate(points: Array[vec2], results: Array[vec4], n: int) -> None:
    for i in range(n):
        x, y = points[i]
        results[i] = vec4(sin(x), cos(x), acos(y), atan2(y, x))


def evaluated(x, y):
    if driver().arch != "cpu":
        pytest.skip("CUDA has its own")
    results = Array[vec4].empty(len(x))
    evaluate(Array[vec2].of(np.stack([x, y], axis=1)), results, len(x))
    return results.to_numpy().T


@pytest.mark.parametrize("reach", [1, 1000])
def test_the_polynomials_agree_with_numpy(reach):
    x, y = np.random.default_rng(1).uniform(-1, 1, (2, 100_000)) * [[reach], [1]]
    x[:9], y[:9] = np.mgrid[-1:2, -1:2].reshape(2, 9)
    x, y = (values.astype(np.float32).astype(float) for values in (x, y))
    expected = np.sin(x), np.cos(x), np.arccos(y), np.arctan2(y, x)
    np.testing.assert_allclose(evaluated(x, y), expected, rtol=0, atol=5e-7)


def test_small_angles_keep_their_digits():
    angles = np.geomspace(1e-30, 1e-4, 100)
    sines, _, _, arc_tangents = evaluated(angles, angles * 1e-5)
    np.testing.assert_allclose(sines, angles, rtol=3e-7)
    np.testing.assert_allclose(arc_tangents, 1e-5, rtol=3e-7)
