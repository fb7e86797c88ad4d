"""Shadow catchers and the background colour, against renders of the whole scene and against arithmetic."""

import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from core import AreaLight, DirectionalLight, Renderer, RenderSettings, SceneError
from core.checkpoint.checkpoint import merge
from core.checkpoint.hashes import scene_hashes
from core.formats.checkpoints import read_checkpoint, write_checkpoint
from core.formats.images import read_channels
from core.scene import CUBE, SPHERE, Camera, Environment, Material, SceneObject
from core.scene.animation import Clip, Keys, Track
from core.scene.color import from_srgb
from tests.stage import GREY, QUAD, assert_same_picture, placement, relative_difference, render, scene_of

SETTINGS = RenderSettings(resolution=(24, 24), spp=256, tonemap="none", transparent=True, caustics=False)
GLOSSY = Material(base_color=(0.4, 0.35, 0.3), roughness=0.25)
FLOOR = SceneObject(CUBE, GLOSSY, placement((0, -0.5, 0), scale=(90, 1, 90)), shadow_catcher=True)
BALL = SceneObject(SPHERE, Material.diffuse((0.9, 0.2, 0.1)), placement((0, 0.5, 0)))
SHOT = scene_of(
    FLOOR,
    BALL,
    camera=Camera(eye=(0, 2, 3), look_at=(0, 0.2, 0), fov_y=35),
    environment=Environment((0.1, 0.15, 0.3)),
    lights=[DirectionalLight(irradiance=(2, 1.8, 1.4), direction=(1, -1, 0.3), angle=10)],
    settings=SETTINGS,
)
# From above, a roof that the camera is under shades the left half of the floor from a sun of 3 parts in 4.
UNDER_ROOF = scene_of(
    replace(FLOOR, material=GREY),
    SceneObject(CUBE, Material.diffuse((0, 0, 0)), placement((-1, 900, 0), scale=2)),
    camera=Camera(eye=(0, 5, 0), look_at=(0, 0, 0), up=(0, 0, -1), view_height=1),
    environment=Environment(0.25),
    lights=[DirectionalLight(irradiance=0.75 * math.pi)],
    settings=SETTINGS,
)

pytestmark = pytest.mark.usefixtures("device")


def rendered(scene, **settings):
    renderer = Renderer(scene, replace(scene.settings, **settings))
    renderer.render()
    return renderer


def rgba_of(path):
    channels, _ = read_channels(path)
    return np.dstack([channels[name] for name in "RGBA"])


@pytest.fixture
def saved(tmp_path):
    def save(scene, name="a.exr", **settings):
        rendered(scene, **settings).save(path := tmp_path / name)
        return rgba_of(path) if name.endswith("exr") else np.asarray(Image.open(path))

    return save


def whole(scene, **settings):
    ordinary = [replace(placed, shadow_catcher=False) for placed in scene.objects]
    return render(replace(scene, objects=ordinary), seed=5, **settings)


def over(image, background):
    return image[..., :3] + (1 - image[..., 3:]) * background


LAMP = SceneObject(SPHERE, Material.emitter((20, 20, 20)), placement((-2.5, 3, 0)))


@pytest.mark.parametrize(
    "scene", [SHOT, replace(SHOT, objects=[FLOOR, LAMP, BALL], lights=[], environment=Environment())]
)
def test_over_the_bare_floor_it_is_the_full_render(saved, scene):
    full, bare = whole(scene), whole(replace(scene, objects=scene.objects[:-1]))
    assert relative_difference(bare, full) > 0.15
    caught = saved(scene)
    assert caught.min() >= 0 and np.median(caught[..., 3]) < 0.2
    assert_same_picture(over(caught, bare), full, mean_percent=0.5, tile_percent=3)
    assert relative_difference(over(caught, bare), full) < 0.02


def test_a_png_and_a_denoised_image_lie_over_it_too(saved):
    full, bare = whole(SHOT), whole(replace(SHOT, objects=[FLOOR]))
    png = saved(SHOT, "a.png") / 255
    caught = np.dstack([from_srgb(png[..., :3]) * png[..., 3:], png[..., 3]])
    assert relative_difference(over(caught, bare), full) < 0.03

    converged, noisy, denoised = saved(SHOT), saved(SHOT, spp=4), saved(SHOT, "b.exr", spp=4, denoise=True)
    assert np.std((denoised - converged)[..., 3]) < 0.7 * np.std((noisy - converged)[..., 3])
    shown = saved(SHOT, "b.png", spp=4, denoise=True)
    np.testing.assert_allclose(shown[..., 3] / 255, denoised[..., 3], atol=1 / 255)


def test_alpha_is_the_share_of_the_light_that_is_blocked(saved):
    caught = saved(UNDER_ROOF)
    assert caught[:, :12, 3].mean() == pytest.approx(0.75, abs=0.002)
    assert caught[:, 12:].max() < 0.005 and caught[..., :3].max() < 0.002


def test_a_changing_view_has_the_same_alpha():
    renderer = Renderer(UNDER_ROOF)
    for _ in range(8):
        alpha = renderer.preview()[..., 3] / 255
    assert alpha[:, :9].mean() == pytest.approx(0.75, abs=0.02) and alpha[:, :9].std() < 0.03
    assert alpha[:, 15:].max() < 0.02


def test_in_flight_the_shadow_of_a_rolling_ball_is_that_of_the_film_and_leaves_no_trail():
    document = SHOT.current_document()
    rolling = Keys([0, 1], [(-1.2, 0.5, 0), (0, 0.5, 0)])
    track = Track("node", document.tree.objects[1], "translation", rolling)
    scene = SHOT.with_document(document.with_clips([Clip("roll", [track])]))
    renderer = Renderer(scene, replace(SETTINGS, resolution=(48, 48), wave_size=500))
    for seconds in np.linspace(0, 1, 12):
        renderer.update(scene=scene.at(seconds).seen_by(replace(SHOT.camera, eye=(1 - seconds, 2, 3))))
        shown = renderer.preview() / 255
    film = rendered(SHOT, resolution=(48, 48), spp=64).display_image() / 255

    # Its edges are softer by a pixel or two. The ball has come from the left.
    flight, still = shown[..., 3], film[..., 3]
    assert flight.mean() == pytest.approx(still.mean(), rel=0.05)
    assert np.abs(flight - still).mean() < 0.05
    assert flight[:, :8].mean() < still[:, :8].mean() + 0.02
    assert np.abs(shown[..., :3] * shown[..., 3:] - film[..., :3] * film[..., 3:]).mean() < 0.02


@pytest.mark.parametrize(("shows", "share"), [((0, 1), 0.75), ((1, 0), 0.25)])
def test_one_that_comes_or_goes_in_the_open_shutter_catches_for_as_long(shows, share):
    document = UNDER_ROOF.current_document()
    track = Track("node", document.tree.objects[0], "visible", Keys([0, 1], shows, "step"))
    scene = UNDER_ROOF.with_document(document.with_clips([Clip("clip", [track], duration=2)]))
    renderer = Renderer(scene.at(0.75, shutter=1), replace(SETTINGS, spp=32))
    for samples in range(1, 5):  # A restart may find the device at any time of the shutter.
        for _ in range(samples):
            renderer.step(1)
        renderer.restart()
        renderer.render()
        assert renderer.film.alpha()[:, :12].mean() == pytest.approx(0.75 * share, abs=0.01)


def test_a_lamp_of_the_scene_lights_the_bare_floor_too(saved):
    lamp = SceneObject(SPHERE, Material.emitter((9, 9, 9)), placement((0, 7, 0)))
    assert not saved(replace(UNDER_ROOF, objects=[FLOOR, lamp], lights=[]), spp=4).round(5).any()


def test_a_visible_light_stays_visible_before_a_catcher(saved):
    panel = AreaLight(position=(0.25, 1, 0), direction=(0, 1, 0), size=0.25, intensity=3, visible=True)
    caught = saved(replace(UNDER_ROOF, lights=[*UNDER_ROOF.lights, panel]), spp=16)
    np.testing.assert_allclose(over(caught, 0)[11:13, 17:19], 3, rtol=0.15)
    assert caught[:4, 12:].max() < 0.01


def test_an_edit_makes_a_catcher_of_one_user_of_a_material():
    plain = replace(SHOT, objects=[replace(FLOOR, shadow_catcher=False), replace(BALL, material=GLOSSY)])
    catching = replace(plain, objects=[FLOOR, plain.objects[1]])
    assert scene_hashes(plain) != scene_hashes(catching)
    renderer = Renderer(plain, replace(SETTINGS, spp=2))
    for scene in (catching, plain):
        renderer.update(scene=scene)
        renderer.render()
        alpha = renderer.display_image()[..., 3]
        assert alpha[10, 12] == 255 and (alpha[0].mean() < 20) == (scene is catching)
        np.testing.assert_allclose(renderer.image(), rendered(scene, spp=2).image(), rtol=1e-5, atol=1e-7)


@pytest.fixture
def before_hdri():
    """A scene and its image. The HDRI's upper half lights it as `UNDER_ROOF`, and the lower is a pattern."""
    texels = np.full((64, 128, 3), 0.25)
    texels[40:] = np.random.default_rng(0).uniform(0.1, 1, (24, 128, 3))
    scene = replace(
        UNDER_ROOF,
        camera=Camera(eye=(0, 0.5, 0), look_at=(0, 0, 0), up=(0, 0, -1), fov_y=50),
        environment=Environment(texels),
        settings=replace(SETTINGS, transparent=False),
    )
    plate = render(replace(scene, objects=[replace(FLOOR, transform=placement((0, 9, 0)))]))
    return scene, plate * np.where(np.arange(24) < 12, 0.25, 1)[:, None]


def test_a_tinted_pane_dims_the_hdri_behind_a_catcher_once(before_hdri):
    scene, expected = before_hdri
    tinted = Material(base_color=(0.5, 0.5, 0.5), roughness=0, specular=0, transmission=1, thin_walled=True)
    flat = placement((0, 0.499, 0), 0.002, [(1, 0, 0), (0, 0, 1), (0, -1, 0)])
    image = render(replace(scene, objects=[*scene.objects, SceneObject(QUAD, tinted, flat)]))
    assert relative_difference(image, expected / 2) < 0.03


def test_before_an_hdri_it_lies_over_that(before_hdri, tmp_path):
    scene, expected = before_hdri
    renderer = rendered(scene, denoise=True)
    np.testing.assert_allclose(renderer.image(), expected, atol=0.02)
    np.testing.assert_allclose(np.asarray(renderer.on_device.image()), renderer.image(), atol=1e-5)
    assert relative_difference(renderer.denoised_image(), expected) < 0.02
    assert renderer.display_image()[..., 3].min() == 255
    for _ in range(8):
        shown = renderer.preview()
    assert shown[..., 3].min() == 255
    for side in (np.s_[:, :9], np.s_[:, 15:]):
        assert from_srgb(shown[side][..., :3] / 255).mean() == pytest.approx(expected[side].mean(), rel=0.1)

    rendered(scene, spp=3).save(path := tmp_path / "part.exr")
    renderer.resume(path)
    renderer.render()
    renderer.update(settings=replace(renderer.settings, denoise=False))
    renderer.save(path)
    channels, _ = read_channels(path)
    assert "A" not in channels
    np.testing.assert_allclose(np.dstack([channels[name] for name in "RGB"]), render(scene), atol=1e-4)


def test_before_an_opaque_background_its_shadow_darkens_that():
    image = render(UNDER_ROOF, transparent=False)
    assert (image[:, :10].mean(), image[:, 14:].mean()) == pytest.approx((0.25 / 4, 0.25), rel=0.01)


def test_a_floor_catches_only_before_a_picture():
    scene = replace(SHOT, objects=(replace(FLOOR, shadow_catcher="auto"), BALL))
    settings = {"transparent": False, "spp": 2}
    np.testing.assert_array_equal(render(scene, seed=5, **settings), whole(SHOT, **settings))
    np.testing.assert_array_equal(render(scene, spp=2), render(SHOT, spp=2))
    assert scene_hashes(scene) != scene_hashes(SHOT)


def test_parts_and_a_resumed_frame_equal_the_single_run(saved, tmp_path):
    single = saved(SHOT, spp=8)
    renderer = rendered(SHOT, spp=8)
    np.testing.assert_allclose(np.dstack([renderer.image(), renderer.film.alpha()]), single, atol=1e-6)
    np.testing.assert_allclose(np.asarray(renderer.on_device.image()), single[..., :3], atol=1e-6)
    np.testing.assert_allclose(saved(SHOT, "waves.exr", spp=8, wave_size=100), single, atol=1e-5)

    saved(SHOT, "first.exr", spp=3, denoise=True)
    saved(SHOT, "rest.exr", spp=5, first_sample=3)
    parts = [(name, read_checkpoint(tmp_path / name)) for name in ("first.exr", "rest.exr")]
    write_checkpoint(tmp_path / "merged.exr", merge(parts))
    renderer = Renderer(SHOT, replace(SETTINGS, spp=8))
    renderer.resume(tmp_path / "first.exr")
    renderer.render()
    renderer.save(tmp_path / "resumed.exr")
    for name in ("merged.exr", "resumed.exr"):
        np.testing.assert_allclose(rgba_of(tmp_path / name), single, atol=1e-5)


def test_a_background_has_just_its_colour_and_lights_nothing(saved):
    ball = replace(SHOT, objects=[BALL], settings=replace(SETTINGS, spp=4, tonemap="agx", transparent=False))
    plain, colored = saved(ball, "a.png"), saved(ball, "b.png", background="#ff8000")
    assert colored[0, 0].tolist() == [255, 128, 0]
    np.testing.assert_allclose(colored[8:12, 10:14], plain[8:12, 10:14], atol=1)
    assert saved(ball, "c.png", background="white", transparent=True)[0, 0, 3] == 0

    shaded = saved(UNDER_ROOF, "d.png", background="white", transparent=False)
    assert from_srgb(shaded[:, :12] / 255).mean() == pytest.approx(0.25, abs=0.04)
    assert shaded[:, 12:].min() >= 254


def test_only_a_first_background_restarts_and_it_must_be_a_colour():
    plain, white, red = (RenderSettings(background=color) for color in ("none", "White", "#f00"))
    assert (plain.background, white.background, red.background) == ("", "#ffffff", "#ff0000")
    assert plain.conflicts(white) == ["background"] and not white.restarts(red)
    with pytest.raises(SceneError, match="background must be a colour such as"):
        RenderSettings(background="#12")
