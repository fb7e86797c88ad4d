"""AOVs and the transparent background, against arithmetic."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from core import Renderer, RenderSettings
from core.formats.images import read_channels
from core.scene import CUBE, SPHERE, Camera, Environment, Material, Medium, SceneObject
from tests.stage import GREY, QUAD, placement, scene_of

SETTINGS = RenderSettings(resolution=(16, 16), spp=64, tonemap="none")
FLAT_VIEW = Camera(eye=(0, 0, 5), look_at=(0, 0, 0), view_height=2)
SKY = Environment((0.8, 0.8, 0.8))
# Its right edge is a quarter of the way across column 8.
CARD = SceneObject(QUAD, Material.diffuse((0.5, 0.25, 0.125)), placement((1 / 32 - 4, 0, 0), scale=4))
FOG = Material.volume(Medium(sigma_a=(0.7, 0.7, 0.7)))

pytestmark = pytest.mark.usefixtures("device")


@pytest.fixture
def saved(tmp_path):
    def save(*objects, name="a.exr", camera=FLAT_VIEW, environment=SKY, **settings):
        scene = scene_of(*objects, camera=camera, environment=environment)
        renderer = Renderer(scene, replace(SETTINGS, **settings))
        renderer.render()
        renderer.save(path := tmp_path / name)
        return read_channels(path)[0] if name.endswith("exr") else np.asarray(Image.open(path))

    return save


@pytest.mark.parametrize("scheduler", ["persistent", "megakernel"])
def test_over_its_own_sky_a_transparent_image_is_the_opaque_one(saved, scheduler):
    clear, opaque = saved(CARD, transparent=True, scheduler=scheduler), saved(CARD)
    np.testing.assert_allclose(clear["A"], np.tile([1] * 8 + [0.25] + [0] * 7, (16, 1)), atol=1e-6)
    for channel in "RGB":
        np.testing.assert_allclose(clear[channel] + 0.8 * (1 - clear["A"]), opaque[channel], rtol=1e-4)
    assert "A" not in opaque


def test_a_renderer_keeps_alpha_only_while_its_background_is_transparent():
    renderer = Renderer(scene_of(CARD, camera=FLAT_VIEW, environment=SKY), SETTINGS)
    for transparent, sky_alpha in [(False, 255), (True, 0), (False, 255)]:
        renderer.update(settings=replace(SETTINGS, transparent=transparent))
        renderer.render()
        alpha = renderer.display_image()[..., 3]
        assert (alpha[:, :8] == 255).all() and (alpha[:, 9:] == sky_alpha).all()
        assert len(renderer.film.sums.transparency) == 16 * 16 * transparent


def test_a_black_background_is_transparent_too(saved):
    assert not saved(CARD, environment=Environment(), transparent=True)["A"][:, 9:].any()


def test_a_medium_hides_as_much_as_it_absorbs(saved):
    alpha = saved(SceneObject(CUBE, FOG, placement(scale=(9, 9, 2))), transparent=True)["A"]
    np.testing.assert_allclose(alpha, 1 - np.exp(-1.4), rtol=1e-3)


def test_a_png_has_straight_alpha_and_a_jpeg_lies_over_black(saved):
    lamp = replace(CARD, material=Material.emitter((0.5, 0.5, 0.5)))
    grey = round(255 * (1.055 * 0.5 ** (1 / 2.4) - 0.055))
    row = saved(lamp, name="a.png", transparent=True)[8]
    assert row[[0, 8, 9]].tolist() == [[grey] * 3 + [255], [grey] * 3 + [64], [0, 0, 0, 0]]
    assert saved(lamp, name="a.jpg", transparent=True)[8, 12:].max() < 5


def test_the_layers_of_a_mirror_ball_before_a_card(saved):
    ball = SceneObject(SPHERE, Material.metal((0.9, 0.6, 0.3)), placement((0, 0, 1)))
    layers = saved(CARD, ball, aovs=True, antialias=False, spp=1)
    x, y = np.meshgrid((np.arange(16) - 7.5) / 8, (7.5 - np.arange(16)) / 8)
    z = np.sqrt(np.maximum(0.25 - x**2 - y**2, 0))
    ids = np.where(z > 0, 2, x < 0)
    np.testing.assert_array_equal(layers["id.X"], ids)
    np.testing.assert_array_equal(layers["A"], ids > 0)
    np.testing.assert_allclose(layers["depth.Z"], np.choose(ids, [1e10, 5, 4 - z]), rtol=1e-5)
    for axis, on_card, on_ball in zip("XYZ", (0, 0, 1), (2 * x, 2 * y, 2 * z), strict=True):
        np.testing.assert_allclose(layers[f"normal.{axis}"], np.choose(ids, [0, on_card, on_ball]), atol=1e-4)
    np.testing.assert_allclose(layers["albedo.G"], np.choose(ids, [0, 0.25, 0.6]), atol=1e-5)


def test_edges_are_anti_aliased_but_for_depth_and_id(saved):
    layers = saved(CARD, aovs=True, spp=1)
    assert [layers[name][5, 8] for name in ("A", "albedo.R", "id.X", "depth.Z")] == [0.25, 0.125, 0, 1e10]


def test_depth_is_along_the_axis_and_passes_media(saved):
    wall, fog = SceneObject(QUAD, GREY, placement(scale=20)), SceneObject(CUBE, FOG, placement((0, 0, 2)))
    layers = saved(fog, wall, camera=Camera(eye=(0, 0, 5), look_at=(0, 0, 0), fov_y=60), aovs=True, spp=1)
    np.testing.assert_allclose(layers["depth.Z"], 5, rtol=1e-5)
    assert np.all(layers["id.X"] == 2)
