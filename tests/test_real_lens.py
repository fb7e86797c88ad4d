"""A renderer that looks through a real lens."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from core import Renderer, RenderSettings
from core.device.compile_time import compile_seconds
from core.render.passes.views import Legend
from core.scene import SPHERE, Environment, Material, SceneObject
from core.scene.lens.distortion import distortion
from core.scene.lens.exit_pupil import exit_pupil
from tests.lenses import DOUBLE_GAUSS, WIDE_ANGLE, looking_down_z
from tests.stage import GREY, QUAD, placement, render, scene_of
from ui.editing.projection import View
from ui.session.fly_camera import Controls, FlyCamera

pytestmark = pytest.mark.usefixtures("device")

WHITE = Environment((1.0, 1.0, 1.0))
WALL = SceneObject(QUAD, GREY, placement((0, 0, -2), 50))
SMALL = RenderSettings(resolution=(24, 16), spp=4)


def test_the_picture_is_upright_and_things_are_where_overlays_and_picking_put_them():
    """Near the corner, the lens moves the lamp by pixels from where a pinhole would show it."""
    place, size = np.array([1.3, 0.75, -2]), (300, 200)
    lamp = SceneObject(SPHERE, Material.emitter((1.0, 1.0, 1.0)), placement(place, 0.05))
    camera = looking_down_z(WIDE_ANGLE, f_number=8)
    renderer = Renderer(scene_of(lamp, camera=camera), RenderSettings(resolution=size, spp=16, depth=1))
    renderer.render()
    light = renderer.image()[..., 0]
    seen = (np.indices(light.shape)[::-1] * light).sum(axis=(1, 2)) / light.sum() + 0.5
    assert seen[0] > 250 and seen[1] < 50

    view = View(camera, *size)
    [marker], _ = view.project(place[None])
    [ideal], _ = View(looking_down_z("pinhole", focal_length=24 * 2 / 1.976), *size).project(place[None])
    x, y, _, w = np.matmul(*view.matrices(place, 1.0)[::-1])[:, 3]
    gizmo = np.array([1 + x / w, 1 - y / w]) * size / 2
    assert np.linalg.norm(ideal - seen) > 2
    assert np.linalg.norm(marker - seen) < 0.3
    assert np.linalg.norm(gizmo - seen) < 0.3

    probe = renderer.probe(*(seen / size))
    assert probe.object == 0
    assert probe.position == pytest.approx(place * (1 - 0.025 / np.linalg.norm(place)), abs=0.004)

    renderer.passes.show("image", Legend(0, 1), frozenset([0]))
    plain = renderer.passes.paint().to_numpy().copy()
    while not renderer.passes.done:
        renderer.passes.step()
    picture = renderer.passes.paint()
    renderer.passes.outline(picture, size)
    outline = np.argwhere((picture.to_numpy() != plain).reshape(size[::-1]))
    assert np.linalg.norm(outline.mean(axis=0)[::-1] + 0.5 - seen) < 0.6


def test_under_a_uniform_sky_the_middle_is_white_and_the_corners_are_dark():
    scene = scene_of(camera=looking_down_z(DOUBLE_GAUSS), environment=WHITE)
    aimed, blind = (render(scene, resolution=(24, 16), spp=512, pupil_sampling=on) for on in (True, False))
    assert aimed[7:9, 11:13].mean() == pytest.approx(1, abs=0.03)
    assert aimed[0, 0, 0] < 0.4
    assert aimed.mean() == pytest.approx(blind.mean(), rel=0.005)
    assert not np.array_equal(aimed, blind)


@pytest.mark.parametrize("change", [{"compact": False}, {"sort": True}, {"wave_size": 100}])
def test_blocked_rays_leave_the_image_independent_of_scheduling(change):
    scene = scene_of(WALL, camera=looking_down_z(WIDE_ANGLE, blades=3), environment=WHITE, settings=SMALL)
    np.testing.assert_array_equal(render(scene, **change), render(scene))


def test_a_blocked_ray_is_never_traced():
    """Three blades leave 41% of the stop open. The sensor is so small that nothing else blocks a ray."""
    camera = looking_down_z(DOUBLE_GAUSS, blades=3, f_number=4, sensor_height=1)
    renderer = Renderer(scene_of(camera=camera, environment=WHITE), replace(SMALL, spp=1))
    renderer.render()
    lit = np.count_nonzero(renderer.image()[..., 0])
    assert renderer.stats().rays == lit
    assert 0.3 < lit / (24 * 16) < 0.45


@pytest.mark.parametrize("sensor_height", [24, 40])
def test_every_pixel_has_the_true_albedo_after_one_sample_even_where_no_light_arrives(sensor_height):
    def albedo(camera):
        renderer = Renderer(scene_of(WALL, camera=camera, environment=WHITE), SMALL)
        renderer.passes.show("albedo", Legend(0, 1), frozenset())
        renderer.passes.allocate()
        renderer.passes.step()
        return renderer.passes.paint().to_numpy()

    real = looking_down_z(DOUBLE_GAUSS, blades=3, sensor_height=sensor_height)
    np.testing.assert_array_equal(albedo(real), albedo(looking_down_z("pinhole")))


def test_flying_and_focusing_reuse_the_pupil_and_no_slider_compiles():
    scene = scene_of(WALL, camera=looking_down_z(DOUBLE_GAUSS), environment=WHITE)
    renderer = Renderer(scene, SMALL)
    renderer.step()
    renderer.probe(0.4, 0.4)

    def show(camera, **settings):
        renderer.update(scene=replace(scene, camera=camera), settings=replace(SMALL, **settings))
        assert renderer.progress == 0
        renderer.step()
        assert renderer.probe(0.4, 0.4).object == 0

    compiled, worked_out = compile_seconds(), [f.cache_info().misses for f in (exit_pupil, distortion)]
    for controls in (Controls(wheel=1), Controls(right=True, alt=True, drag=(50, 0))):
        show(FlyCamera(scene.camera, 1).move(scene.camera, controls))
    for change in ({"focus": 0.2}, {"sensor_height": 10}, {"blades": 6}, {"units_per_meter": 3}):
        show(replace(scene.camera, **change), resolution=(10, 30))
    assert [f.cache_info().misses for f in (exit_pupil, distortion)] == worked_out
    show(replace(scene.camera, f_number=5.6), pupil_sampling=False)
    show(replace(scene.camera, lens=WIDE_ANGLE))
    assert compile_seconds() == compiled


def test_a_saved_image_names_its_lens(tmp_path):
    renderer = Renderer(scene_of(camera=looking_down_z(WIDE_ANGLE, f_number=4), environment=WHITE), SMALL)
    renderer.step()
    renderer.save(tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as image:
        camera = json.loads(image.info["Description"])["camera"]
    assert (camera["lens"], camera["f_number"]) == ("wide-angle", 4)


def matte(*objects, lens, **settings):
    camera = looking_down_z(lens, blades=5, f_number=2.8)
    renderer = Renderer(scene_of(*objects, camera=camera, environment=WHITE), replace(SMALL, **settings))
    renderer.render()
    return renderer.checkpoint()


@pytest.mark.parametrize("pupil_sampling", [True, False])
@pytest.mark.parametrize("lens", [DOUBLE_GAUSS, WIDE_ANGLE], ids=["double Gauss", "wide angle"])
def test_vignetting_darkens_the_colour_and_leaves_alpha_alone(lens, pupil_sampling):
    settings = {"lens": lens, "pupil_sampling": pupil_sampling}
    assert matte(transparent=True, **settings).transparency == pytest.approx(1, abs=1e-6)
    wall = matte(WALL, transparent=True, **settings)
    assert not wall.transparency.any()
    assert wall.color == pytest.approx(matte(WALL, **settings).color, rel=1e-3, abs=1e-6)


def test_a_blurred_edge_has_as_much_alpha_as_it_has_colour():
    """A card that shines with 1 has the colour alpha × vignetting, and the sky alone shows the vignetting."""
    card = SceneObject(QUAD, Material.emitter((1.0, 1.0, 1.0)), placement((-1, 0, -0.25)))
    settings = {"lens": DOUBLE_GAUSS, "spp": 256}
    seen = matte(card, transparent=True, **settings)
    share = seen.color[..., 0].sum(axis=0) / matte(**settings).color[..., 0].sum(axis=0)
    assert ((share > 0.1) & (share < 0.9)).sum() >= 2
    assert 1 - seen.transparency.mean(axis=0) == pytest.approx(share, abs=0.02)
