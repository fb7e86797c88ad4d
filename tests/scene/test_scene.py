"""A scene refuses more lights than the renderer is made for."""

import pytest

from core.errors import SceneError
from core.scene import Camera, DirectionalLight, PointLight, Scene

CAMERA = Camera(eye=(0, 0, 5), look_at=(0, 0, 0))
BULB = PointLight(position=(0, 0, 0), intensity=(1, 1, 1))
SUN = DirectionalLight(irradiance=(1, 1, 1))


def scene_with(bulbs, suns):
    return Scene(objects=(), camera=CAMERA, lights=(BULB,) * bulbs + (SUN,) * suns)


def test_a_million_lights_of_which_256_are_directional_are_the_most():
    assert len(scene_with(999_744, 256).lights) == 1_000_000
    with pytest.raises(SceneError, match="1,000,001 lights; the limit is 1,000,000"):
        scene_with(999_745, 256)
    with pytest.raises(SceneError, match="257 directional lights; the limit is 256"):
        scene_with(0, 257)
