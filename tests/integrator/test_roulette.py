import numpy as np
import pytest

from core import Renderer, RenderSettings
from core.scene import SPHERE, Camera, Material, SceneObject
from tests.stage import scene_of

pytestmark = pytest.mark.usefixtures("device")


@pytest.mark.parametrize(
    ("albedo", "shares"),
    [
        (1.0, [1, 1, 1, 0.95, 0.95**2]),
        (0.5, [1, 1, 1, 1 / 4, 1 / 8]),
        (0.25, [1, 1, 1, 1 / 32, 1 / 128]),
    ],
)
def test_the_paths_that_survive_in_a_closed_room(albedo, shares):
    """From the third bounce on, twice as many live as a path without roulette has brightness."""
    room = SceneObject(SPHERE, Material.diffuse((albedo,) * 3))
    scene = scene_of(room, camera=Camera(eye=(0.1, 0.2, 0), look_at=(1, 0, 1)))
    renderer = Renderer(scene, RenderSettings(resolution=(32, 32), spp=64, depth=5))
    renderer.render()
    live = np.array(renderer.stats().live_paths)
    np.testing.assert_allclose(live / live[0], shares, rtol=0.01, atol=0.001)
