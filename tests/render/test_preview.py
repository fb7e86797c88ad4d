"""The real-time picture: right on average, free of ghosts, and of no consequence for the film."""

import gc
from dataclasses import replace

import numpy as np
import pytest

from core import Camera, Environment, Material, Renderer, RenderSettings, SceneError, SceneObject, load_scene
from core.errors import DeviceError
from core.integrator.profiler import Profiler
from core.realtime.pipeline import Pipeline
from core.render.preview import Quality
from core.render.warm_up import example
from core.scene import Medium
from core.scene.features import SceneFeatures
from core.scene.shapes import SPHERE
from tests.lenses import DOUBLE_GAUSS
from tests.stage import DATA, FRONT_VIEW, GREY, QUAD, placement, scene_of

pytestmark = pytest.mark.usefixtures("device")

SIZE = (48, 32)
SETTINGS = RenderSettings(resolution=SIZE, tonemap="none", spp=256)
WHITE_SKY = Environment((1, 1, 1))
FILTERS = pytest.mark.parametrize("is_neural", [True, False], ids=["neural", "atrous"])


def box():
    scene = load_scene(DATA / "box.json")
    return replace(scene, settings=replace(SETTINGS, tonemap="agx"))


def shifted(scene, x):
    camera = scene.camera
    eye, look_at = (tuple(np.add(point, (x, 0, 0))) for point in (camera.eye, camera.look_at))
    return replace(scene, camera=replace(camera, eye=eye, look_at=look_at))


def fly(renderer, scenes, is_neural=True, size=None):
    """The last picture, as numbers from 0 to 1."""
    width, height = size or renderer.settings.resolution
    for scene in scenes:
        renderer.update(scene=scene)
        renderer.realtime.advance(Quality((width, height), is_neural=is_neural))
    return renderer.realtime.paint().to_numpy().view(np.uint8).reshape(height, width, 4)[..., :3] / 255


def converged(scene):
    renderer = Renderer(scene)
    renderer.render()
    return renderer.display_image()[..., :3] / 255


def rms(difference):
    return np.sqrt(np.mean(difference**2))


def linear(picture):
    return np.where(picture <= 0.04045, picture / 12.92, ((picture + 0.055) / 1.055) ** 2.4)


@FILTERS
def test_a_flight_is_far_closer_to_the_truth_than_its_samples_and_gains_from_its_history(is_neural):
    scene = box()
    path = [shifted(scene, 0.01 * frame) for frame in range(-11, 1)]
    truth = converged(scene)
    raw = rms(converged(replace(scene, settings=replace(scene.settings, spp=1))) - truth)
    alone, flown = (rms(fly(Renderer(scene), frames, is_neural) - truth) for frames in (path[-1:], path))
    assert flown < 0.8 * alone
    assert flown < 0.45 * raw


def test_the_film_after_a_flight_is_that_of_a_fresh_render_to_the_bit():
    scene = replace(box(), settings=replace(SETTINGS, spp=4))
    flown, fresh = Renderer(scene), Renderer(scene)
    fly(flown, [shifted(scene, 0.1 * frame) for frame in (3, 2, 1, 0)])
    flown.step(2)
    flown.preview(samples=2)
    assert flown.samples == 2
    flown.render()
    fresh.render()
    np.testing.assert_array_equal(flown.image(), fresh.image())
    assert flown.stats().rays == fresh.stats().rays


def test_a_preview_is_shaped_like_the_display_image_and_each_has_new_samples():
    renderer = Renderer(box())
    first, second = renderer.preview(), renderer.preview()
    assert (first.shape, first.dtype, first[..., 3].min()) == ((32, 48, 4), np.uint8, 255)
    assert (first != second).any()


@pytest.mark.parametrize("samples", [0, -1, 1.5, "2"])
def test_a_bad_number_of_samples_is_refused(samples):
    with pytest.raises(SceneError, match="samples must be a whole number"):
        Renderer(box()).preview(samples)


def test_more_samples_give_a_better_picture():
    truth = converged(box())
    few, many = (rms(Renderer(box()).preview(samples)[..., :3] / 255 - truth) for samples in (1, 16))
    assert many < few


@pytest.mark.parametrize("change", [{"scheduler": "megakernel"}, {"wave_size": 100}, {"compact": False}])
def test_how_a_frame_is_traced_does_not_change_it(change):
    scene = box()
    usual = Renderer(scene).preview().astype(int)
    assert rms(Renderer(scene, replace(scene.settings, **change)).preview() - usual) < 1


def lamp_over_floor(radiance=20.0):
    lamp = SceneObject(SPHERE, Material.emitter((radiance,) * 3), placement((0, 0.3, 0.5), 0.3))
    return scene_of(SceneObject(QUAD, GREY, placement(scale=3)), lamp, settings=SETTINGS)


@FILTERS
@pytest.mark.parametrize("is_dragging", [False, True])
def test_a_lamp_that_is_switched_off_leaves_no_trace_after_three_frames(is_neural, is_dragging):
    lit = lamp_over_floor()
    dark = replace(
        lit, objects=(lit.objects[0], replace(lit.objects[1], material=Material.emitter((1e-6,) * 3)))
    )
    before = [
        lit.moved({0: placement((0.01 * frame * is_dragging, 0, 0), 3)}) if is_dragging else lit
        for frame in range(8)
    ]
    renderer = Renderer(lit)
    assert fly(renderer, before, is_neural).mean() > 0.2
    assert fly(renderer, [dark] * 3, is_neural).max() <= 2 / 255


def card_before_the_sky(x, width=0.2):
    """Black on white, so that anything grey away from its edges is a ghost."""
    card = SceneObject(QUAD, Material.diffuse((0, 0, 0)), placement((x, 0, 0), linear=np.diag([width, 2, 1])))
    return scene_of(card, environment=WHITE_SKY, settings=SETTINGS)


def assert_no_ghost(picture, truth):
    """Pixels that the edge does not come near must be right."""
    row = truth[16, :, 0]
    is_clear = np.array([np.ptp(row[max(x - 2, 0) : x + 3]) < 0.02 for x in range(len(row))])
    assert is_clear.sum() > len(row) / 2
    assert np.abs(picture - truth)[:, is_clear].max() < 0.04


@FILTERS
@pytest.mark.parametrize(
    "frames",
    [
        pytest.param([card_before_the_sky(-0.6)] * 6 + [card_before_the_sky(0.5)], id="jump"),
        pytest.param([card_before_the_sky(0.15 * step - 0.6) for step in range(8)], id="drag"),
        pytest.param(
            [shifted(card_before_the_sky(0, 0.05), 0.5 - 0.12 * step) for step in range(8)], id="thin"
        ),
        pytest.param([card_before_the_sky(0)] * 6 + [shifted(card_before_the_sky(0), 0.7)], id="teleport"),
    ],
)
def test_nothing_trails_behind(frames, is_neural):
    frames = [
        replace(frames[0].moved({0: scene.objects[0].transform}), camera=scene.camera) for scene in frames
    ]
    assert_no_ghost(fly(Renderer(frames[0]), frames, is_neural), converged(frames[-1]))


def test_another_size_and_aspect_keep_things_in_their_places():
    scene = card_before_the_sky(0.4)
    renderer = Renderer(scene, replace(SETTINGS, resolution=(20, 30)))
    fly(renderer, [scene] * 5)
    renderer.update(settings=SETTINGS)
    assert_no_ghost(fly(renderer, [scene]), converged(scene))


def test_what_a_mirror_shows_moves_as_if_it_stood_behind_the_mirror():
    mirror = SceneObject(QUAD, Material.metal((1, 1, 1), roughness=0), placement(scale=5))
    card = SceneObject(QUAD, Material.diffuse((0, 0, 0)), placement((0, 0, 6), linear=np.diag([0.5, 9, 1])))
    scene = scene_of(mirror, card, environment=WHITE_SKY, settings=SETTINGS)
    frames = [shifted(scene, 0.3 * step - 1.5) for step in range(8)]
    picture, truth = fly(Renderer(scene), frames, is_neural=False), converged(frames[-1])
    assert_no_ghost(picture, truth)
    columns = np.arange(SIZE[0])
    ours, theirs = (np.average(columns, weights=1 - linear(image)[16, :, 0]) for image in (picture, truth))
    assert ours == pytest.approx(theirs, abs=0.3)


@pytest.mark.parametrize("lens", [{}, {"aperture": 0.1, "focus": 1.5}], ids=["pinhole", "out of focus"])
def test_a_lamp_smaller_than_a_pixel_has_its_true_energy_in_every_frame(lens):
    radius, radiance = 0.004, 20.0 if not lens else 200.0
    lamp = SceneObject(SPHERE, Material.emitter((radiance,) * 3), placement(scale=2 * radius))
    scene = scene_of(lamp, camera=replace(FRONT_VIEW, **lens), settings=SETTINGS)
    pixel = 2 * 3 * np.tan(np.radians(15)) / SIZE[1]
    renderer = Renderer(scene)
    for step in range(4):
        energy = linear(fly(renderer, [shifted(scene, 0.013 * step)], is_neural=False))[..., 0].sum()
        assert energy == pytest.approx(radiance * np.pi * radius**2 / pixel**2, rel=0.25 if lens else 0.05)


def test_light_tracing_does_not_draw_a_hidden_lamp_nor_brighten_a_large_one():
    hidden = SceneObject(SPHERE, Material.emitter((50,) * 3), placement((-0.5, 0, -1), 0.02))
    cover = SceneObject(QUAD, Material.diffuse((0, 0, 0)), placement((-0.5, 0, 0), 0.3))
    large = SceneObject(QUAD, Material.emitter((8, 0.5, 0.5)), placement((0.5, 0, 0), 0.2))
    scene = scene_of(hidden, cover, large, settings=SETTINGS)
    picture = linear(fly(Renderer(scene), [scene] * 4))
    assert picture[:, :24].max() < 0.01
    assert picture[14:18, 32:36, 1].mean() == pytest.approx(0.5, rel=0.05)


@FILTERS
def test_upscaling_finds_detail_that_no_single_frame_has(is_neural):
    scene = card_before_the_sky(0).moved({0: placement(linear=[[0.3, 0.4, 0], [-0.1, 1.2, 0], [0, 0, 1]])})
    small = replace(SETTINGS, resolution=(24, 16))
    one, many = (fly(Renderer(scene, small), [scene] * count, is_neural, SIZE) for count in (1, 24))
    truth = converged(scene)
    assert rms(many - truth) < 0.7 * rms(one - truth)


BALL = SceneObject(SPHERE, GREY)
SPECIAL = {
    "orthographic": scene_of(BALL, camera=replace(FRONT_VIEW, view_height=2.0), environment=WHITE_SKY),
    "thin lens": scene_of(BALL, camera=replace(FRONT_VIEW, aperture=0.2, focus=2.0), environment=WHITE_SKY),
    "real lens": scene_of(
        BALL, camera=Camera(eye=(0, 0, 3), look_at=(0, 0, 0), lens=DOUBLE_GAUSS), environment=WHITE_SKY
    ),
    "fog": scene_of(
        BALL,
        replace(BALL, material=Material.emitter((4, 4, 4)), transform=placement((1, 0, 0), 0.5)),
        medium=Medium(),
    ),
}


@FILTERS
@pytest.mark.parametrize("name", SPECIAL)
def test_every_lens_and_a_medium_get_a_sane_picture(name, is_neural):
    scene = replace(SPECIAL[name], settings=replace(SETTINGS, exposure=0.5))
    picture = fly(Renderer(scene), [shifted(scene, 0.02 * step) for step in range(-9, 1)], is_neural)
    truth = converged(scene)
    assert picture.mean() == pytest.approx(truth.mean(), rel=0.08)
    assert rms(picture - truth) < 0.06


def test_a_transparent_background_has_the_films_alpha():
    scene = scene_of(BALL, environment=WHITE_SKY, settings=replace(SETTINGS, transparent=True))
    renderer = Renderer(scene)
    alpha = [renderer.preview() for _ in range(12)][-1][..., 3] / 255
    renderer.render()
    assert (alpha[0, 0], alpha[16, 24]) == (0, 1)
    assert rms(alpha - renderer.display_image()[..., 3] / 255) < 0.04


@pytest.mark.parametrize("samples", [1, 2, 3, 4])
def test_edges_are_smoothed_with_any_number_of_samples(samples):
    scene = card_before_the_sky(0).moved({0: placement(linear=[[0.3, 0.1, 0], [-0.1, 0.3, 0], [0, 0, 1]])})
    renderer, truth = Renderer(scene), converged(scene)
    errors = [rms(renderer.preview(samples)[..., :3] / 255 - truth) for _ in range(18)]
    assert np.mean(errors[-6:]) < 0.6 * errors[0]


@FILTERS
def test_a_lamp_out_of_focus_keeps_its_light_before_a_dark_wall(is_neural):
    wall = SceneObject(QUAD, Material.diffuse((0, 0, 0)), placement((0, 0, -1), 3))
    lamp = SceneObject(SPHERE, Material.emitter((100,) * 3), placement(scale=0.03))
    scene = scene_of(wall, lamp, camera=replace(FRONT_VIEW, aperture=0.2, focus=1.5), settings=SETTINGS)
    picture = fly(Renderer(scene), [scene] * 8, is_neural)
    pixel = 2 * 3 * np.tan(np.radians(15)) / SIZE[1]
    assert linear(picture)[..., 0].sum() == pytest.approx(100 * np.pi * 0.015**2 / pixel**2, rel=0.1)


def test_the_sky_does_not_flash_when_the_lens_begins_to_blur():
    camera = replace(FRONT_VIEW, aperture=0.04)  # It blurs by less than a pixel at the smaller size alone.
    scene = scene_of(BALL, camera=camera, environment=Environment((0.3,) * 3), settings=SETTINGS)
    renderer = Renderer(scene)
    for size in (SIZE, (96, 64), SIZE):
        renderer.update(settings=replace(SETTINGS, resolution=size))
        for _ in range(3):
            assert linear(fly(renderer, [scene], False, SIZE))[3, 3, 0] == pytest.approx(0.3, abs=0.01)


def test_if_the_library_fails_our_own_filter_takes_over(monkeypatch, caplog):
    def fail(*_, **__):
        raise DeviceError("cannot denoise: out of memory")

    monkeypatch.setattr("core.film.oidn.Engine.new_filter", fail)
    scene = replace(box(), settings=replace(SETTINGS, resolution=(31, 23)))
    np.testing.assert_array_equal(fly(Renderer(scene), [scene] * 2), fly(Renderer(scene), [scene] * 2, False))
    assert caplog.text.count("out of memory") == 1


def test_previews_leave_the_films_figures_alone():
    renderer = Renderer(box(), replace(SETTINGS, spp=2), profile=True)
    renderer.render()
    before = renderer.stats(), renderer.timings()
    renderer.preview(samples=2)
    after = replace(
        renderer.stats(), compile_s=before[0].compile_s, device_memory_mb=before[0].device_memory_mb
    )
    assert (after, renderer.timings()) == before


def test_the_profiler_times_the_bounces_that_a_preview_launches_for_no_path(monkeypatch):
    """Glass allows bounces beyond the depth, which every frame but the first launches without asking."""
    monkeypatch.setattr(Profiler, "wants_traversal_stats", False)
    scene = box()
    renderer = Renderer(scene, replace(scene.settings, depth=1, glass_depth=1))
    renderer.profiler.watched = True
    renderer.preview()
    renderer.preview()
    profile = renderer.profiler.last_wave
    paths = [timing.paths for timing in profile.stages if timing.stage == "extend"]
    assert paths == list(profile.live_paths)
    assert paths[0] == SIZE[0] * SIZE[1]
    assert paths[-1] == profile.shadow_rays[len(paths) - 1] == 0


@pytest.mark.slow
def test_a_scene_with_every_feature_has_a_preview_near_its_film():
    scene = example(SceneFeatures(**dict.fromkeys(vars(SceneFeatures()), True)))
    scene = replace(
        scene,
        camera=FRONT_VIEW,
        environment=WHITE_SKY,
        settings=replace(SETTINGS, exposure=0.3, instancing="always"),
    )
    assert rms(fly(Renderer(scene), [scene] * 6) - converged(scene)) < 0.06


def test_a_renderer_that_is_collected_in_the_middle_of_anothers_frame_does_not_change_it(monkeypatch):
    others = [Renderer(box())]
    expected = others[0].preview()
    accumulate = Pipeline.accumulate

    def collecting(*arguments):
        others.clear()
        gc.collect()
        accumulate(*arguments)

    monkeypatch.setattr(Pipeline, "accumulate", collecting)
    np.testing.assert_array_equal(Renderer(box()).preview(), expected)
