"""Images against Mitsuba's."""

from dataclasses import replace

import pytest

from core import load_scene
from core.device.backend import driver
from core.formats.images import read_linear_image
from core.scene import Environment
from tests.stage import DATA, assert_same_picture, render

pytestmark = [pytest.mark.usefixtures("device"), pytest.mark.slow]

# Percent on the mean and on a tile. Renderers differ on shading normals, and on masking by microfacets.
LIMITS = {"lens": (0.3, 2), "sponza": (3, 7), "rough": (2, 5)}


def check(scene, reference, **settings):
    """A CPU has to meet the same limits with the noise of fewer samples."""
    image = render(scene, spp=512 if driver().arch == "cuda" else 192, **settings)
    assert_same_picture(image, read_linear_image(reference), *LIMITS.get(reference.stem, (1, 4)))


@pytest.mark.parametrize("name", ["box", "rough", "haze", "smoke"])
def test_own_scenes(name):
    check(load_scene(DATA / f"{name}.json"), DATA / f"{name}.exr")


@pytest.mark.parametrize("name", ["lens", "living_room", "sponza", "million"])
def test_third_party_scenes(name, test_data):
    check(load_scene(test_data / f"references/{name}.json"), test_data / f"references/{name}.exr")


def test_a_gltf_opened_alone(test_data):
    scene = load_scene(test_data / "assets/gltf/BitterliCornellBox/cornell_box_extended.gltf")
    reference = test_data / "references/cornell_box_extended.exr"
    check(replace(scene, environment=Environment()), reference, resolution=(128, 128))
