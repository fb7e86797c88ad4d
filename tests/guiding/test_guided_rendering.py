"""Guided paths give the image that arithmetic does, with less noise, and whatever their order."""

import gc
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, RenderSettings, SceneError
from core.budget.sizes import MB
from core.device.array import allocated_bytes
from core.device.layout import size_of
from core.errors import OutOfDeviceMemoryError
from core.guiding.field import TILES
from core.guiding.log import LOG_BYTES_PER_PATH, LOGGED_BOUNCES
from core.guiding.partition import Site
from core.render.guiding import guiding, trainer
from core.render.guiding.noise import typical_brightness
from core.render.guiding.passes import MAX_PASS, MIN_SITE_PATHS, PASS_BYTES, PixelEstimate
from core.scene import CUBE, Camera, Material, Medium, PointLight, SceneObject
from core.scene.environment import Environment
from tests.animation.rigged import CARRIER, track, with_rig
from tests.guiding.hurried import FIRST_GUIDED, hurry
from tests.stage import GREY, QUAD, assert_same_picture, placement, scene_of

pytestmark = pytest.mark.usefixtures("device")

SETTINGS = RenderSettings(resolution=(24, 24), spp=64, first_sample=FIRST_GUIDED, guiding=True)
INSIDE = Camera(eye=(0, 0.2, 0.9), look_at=(0, -0.3, -1), fov_y=70)


def slab(center, size):
    return SceneObject(CUBE, GREY, placement(center, linear=np.diag(size)))


def room(brightness=1.0):
    """Only a slit in its ceiling lets the sky in. A brighter lamp is hidden outside."""
    walls = [
        slab(np.roll([side, 0, 0], axis), np.roll([0.1, 2.1, 2.1], axis))
        for axis in (0, 2)
        for side in (-1, 1)
    ]
    ceiling = [slab((side * 0.6, 1, 0), (1, 0.1, 2.1)) for side in (-1, 1)]
    return scene_of(
        *walls,
        *ceiling,
        slab((0, -1, 0), (2.1, 0.1, 2.1)),
        camera=INSIDE,
        environment=Environment((5.0, 5.0, 5.0), strength=brightness),
        lights=(PointLight(position=(0, -3, 0), intensity=(200 * brightness,) * 3),),
    )


def rendered(scene, **settings):
    renderer = Renderer(scene, replace(SETTINGS, **settings))
    renderer.render()
    assert renderer.stats().non_finite_samples == 0
    return renderer


def variance(scene, **settings):
    first, second = (rendered(scene, seed=seed, **settings).image() for seed in (1, 2))
    return np.mean((first - second) ** 2) / 2


@pytest.mark.parametrize("nee", [True, False])
def test_a_glowing_room_has_the_radiance_of_the_geometric_series(monkeypatch, nee):
    hurry(monkeypatch)
    glowing = replace(Material.diffuse((0.8, 0.5, 0.2)), emission=(1.0, 1.0, 1.0))
    turns = [np.roll(np.diag([side, 1, side]), axis, 0) for axis in range(3) for side in (1, -1)]
    walls = [SceneObject(QUAD, glowing, placement(-turn[:, 2], linear=turn)) for turn in turns]
    renderer = rendered(scene_of(*walls, camera=INSIDE), depth=6, nee=nee)
    assert renderer.stats().guiding_gain > 0
    series = [sum(albedo**bounce for bounce in range(6)) for albedo in (0.8, 0.5, 0.2)]
    np.testing.assert_allclose(renderer.image().mean((0, 1)), series, rtol=0.01)


def test_white_fog_vanishes_in_a_furnace(monkeypatch):
    hurry(monkeypatch)
    fog = SceneObject(CUBE, Material.volume(Medium(sigma_s=(1.0, 2.0, 3.0), g=0.4)), placement(scale=1.5))
    renderer = rendered(scene_of(fog, environment=Environment((1.0, 1.0, 1.0))), depth=64, spp=128)
    assert renderer.stats().guiding_gain > 0
    assert_same_picture(renderer.image(), np.ones((24, 24, 3)), mean_percent=1, tile_percent=8)


def test_linked_lamps_in_fog_keep_their_image_and_resume_to_the_single_run(monkeypatch, tmp_path):
    """Cells hold both cards and the fog, though each of those is lit by other lamps."""
    hurry(monkeypatch)
    fog = SceneObject(
        CUBE, Material.volume(Medium(sigma_s=(0.3, 0.3, 0.3))), placement(scale=2), light_mask=9
    )
    cards = [
        SceneObject(QUAD, GREY, placement((x, 0, 0), 0.5), light_mask=mask)
        for x, mask in ((-0.5, 3), (0.5, 5))
    ]
    lamps = [
        PointLight(position=(x, 2, 2), intensity=color, group=group)
        for group, (x, color) in enumerate([(-1, (200, 0, 0)), (1, (0, 2, 0)), (0, (0, 0, 20))], start=1)
    ]
    scene = scene_of(fog, *cards, lights=lamps)
    guided = Renderer(scene, replace(SETTINGS, first_sample=0, spp=192))
    while guided.samples < 3:  # That is in the midst of training.
        guided.step(1)
    guided.save(tmp_path / "begun.exr")
    guided.render()
    assert guided.stats().guiding_gain > 0
    unguided = rendered(scene, spp=256, guiding=False).image()
    for channel in range(3):
        assert_same_picture(guided.image()[..., [channel]], unguided[..., [channel]], 2, 25)

    resumed = Renderer(scene, guided.settings)
    resumed.resume(tmp_path / "begun.exr")
    resumed.render()
    np.testing.assert_allclose(resumed.image(), guided.image(), rtol=1e-4)


def test_a_room_behind_a_slit_keeps_its_image_and_loses_most_of_its_noise(monkeypatch):
    hurry(monkeypatch, always=False, rounds=(2**16, 2**16, 2**17))
    guided = rendered(room(), spp=512)
    assert guided.stats().guiding_gain > 1
    assert_same_picture(guided.image(), rendered(room(), spp=2048, guiding=False).image(), 1.5, 12)
    assert variance(room()) < 0.4 * variance(room(), guiding=False)


def test_it_steps_aside_under_an_open_sky(monkeypatch):
    hurry(monkeypatch, always=False)
    scene = scene_of(SceneObject(QUAD, GREY), environment=Environment((1.0, 1.0, 1.0)))
    renderer = rendered(scene)
    assert renderer.stats().guiding_gain == 0
    np.testing.assert_array_equal(renderer.image(), rendered(scene, guiding=False).image())


def test_a_poor_first_gain_puts_off_the_next_round_of_a_quiet_image_alone(monkeypatch):
    monkeypatch.setattr(trainer, "ROUNDS", (2**15,) * 4)
    monkeypatch.setattr(trainer, "GUIDING_COST", 1e3)  # No field seems to pay.
    monkeypatch.setattr(trainer, "LAUNCH_PATHS", 0)
    monkeypatch.setattr(trainer, "LAST_EPOCH", 2**30)

    def efforts(noisy_variance):
        """Those that the two measured gains are given, from the samples at which their rounds are due."""
        monkeypatch.setattr(trainer, "NOISY", noisy_variance)
        guided = rendered(room(), first_sample=2**29, spp=1)
        due = [epoch.first_sample for epoch in guided.guiding._trainer.epochs]
        return 2**15 / (np.diff(due[-3:]) * 24 * 24)

    assert efforts(noisy_variance=1e-2) == pytest.approx([1 / 40, 1 / 400], rel=0.01)
    assert efforts(noisy_variance=1e4) == pytest.approx([1 / 400, 1 / 400], rel=0.01)


def test_the_sky_around_a_small_subject_does_not_count_as_reflected_light():
    pixels = PixelEstimate.table(TILES**2)
    pixels["tile"] = np.arange(TILES**2)
    pixels["emitted"] = 3.0
    pixels["halves"] = np.nextafter(np.float32(3), np.float32(4))
    pixels["halves"][:4] = pixels["halves"][TILES : TILES + 4] = 3.5
    assert typical_brightness(pixels) == pytest.approx(0.5 / 2, rel=0.01)


def test_a_dark_scene_and_an_empty_view_train_nothing(monkeypatch):
    hurry(monkeypatch)
    behind = SceneObject(QUAD, GREY, placement((0, 0, 9)))
    assert not rendered(scene_of(SceneObject(QUAD, GREY)), spp=2).image().any()
    assert (rendered(scene_of(behind, environment=Environment((1.0, 1.0, 1.0))), spp=2).image() == 1).all()


def test_the_brightness_of_the_scene_changes_no_sample(monkeypatch):
    hurry(monkeypatch)
    dim = rendered(room(2.0**-20), spp=4).image()
    np.testing.assert_allclose(dim * 2.0**20, rendered(room(), spp=4).image(), rtol=1e-3)


def test_waves_ranges_and_resuming_give_the_single_run(monkeypatch, tmp_path):
    hurry(monkeypatch)
    settings = {"first_sample": 0, "spp": 6}
    whole = rendered(room(), **settings)
    assert np.abs(whole.image() - rendered(room(), guiding=False, **settings).image()).max() > 0.1
    other = rendered(room(), wave_size=5000, compact=False, **settings)
    np.testing.assert_allclose(other.image(), whole.image(), rtol=1e-5)

    # A worker of a cluster may take late samples before early ones.
    worker = Renderer(room(), replace(SETTINGS, **settings))
    images = []
    for first in (3, 0):
        worker.checkpoint_of(range(first * 24 * 24, (first + 3) * 24 * 24))
        images.append(worker.image())
    np.testing.assert_allclose(np.mean(images, axis=0), whole.image(), rtol=1e-5)

    rendered(room(), first_sample=0, spp=3).save(tmp_path / "begun.exr")
    resumed = Renderer(room(), replace(SETTINGS, **settings))
    resumed.resume(tmp_path / "begun.exr")
    resumed.render()
    np.testing.assert_allclose(resumed.image(), whole.image(), rtol=1e-5)


def test_a_blurred_frame_trains_alike_whichever_sample_comes_first(monkeypatch):
    hurry(monkeypatch)
    sliding = track(CARRIER, "translation", (0, 0, 0), (-0.15, 0, 0))
    scene = with_rig(room(), [sliding], {}, carried=[5]).at(0, shutter=1)
    whole = rendered(scene, first_sample=0, spp=6).image()
    parts = [rendered(scene, first_sample=first, spp=3).image() for first in (0, 3)]
    np.testing.assert_allclose(np.mean(parts, axis=0), whole, rtol=1e-5)


def test_an_interrupted_training_begins_again(monkeypatch):
    hurry(monkeypatch)
    renderer = Renderer(room(), replace(SETTINGS, spp=2))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer, "tile_importances", interrupt)
        renderer.render()
    renderer.render()
    np.testing.assert_array_equal(renderer.image(), rendered(room(), spp=2).image())


def interrupt(*_):
    raise KeyboardInterrupt


def test_without_room_to_train_the_render_goes_on_unguided_and_says_so_once(monkeypatch, caplog):
    caplog.set_level("INFO")
    hurry(monkeypatch)
    monkeypatch.setattr(trainer, "FIELD_BYTES_PER_CELL", 2**30)
    renderer = rendered(room(), spp=2, memory=1000)
    np.testing.assert_array_equal(renderer.image(), rendered(room(), spp=2, guiding=False).image())
    renderer.update(scene=room(2.0))
    renderer.render()
    assert caplog.text.count("no room for path guiding") == 1


def half_trained(monkeypatch):
    """Give a renderer in the middle of a round of training, and the bytes that are spare without guiding."""
    hurry(monkeypatch)
    monkeypatch.setattr(guiding, "MIN_STEP", defaultdict(lambda: 2**13))
    renderer = Renderer(room(), replace(SETTINGS, spp=2, memory=500))
    queues = renderer._resources.queues
    spare = queues.spare_bytes
    while not (queues.reserved.get("guiding") and queues.reserved.get("training")):
        renderer.step(1)
    return renderer, spare


def test_guiding_gives_way_to_a_later_pass_and_comes_to_the_same_samples_once_it_has_room(monkeypatch):
    renderer, spare = half_trained(monkeypatch)
    resources = renderer._resources
    learnt = resources.queues.reserved["guiding"]
    with pytest.raises(OutOfDeviceMemoryError):
        resources.reserve("passes", int(spare) + MB)
    resources.reserve("passes", int(spare) - learnt - resources.plan.photon_bytes)
    assert resources.queues.reserved["guiding"] == learnt  # The log's room was enough.
    resources.reserve("passes", int(spare) - resources.plan.photon_bytes)
    assert renderer.guiding.epoch_of(0) is None
    resources.reserve("passes", 0)
    renderer.render()
    np.testing.assert_array_equal(renderer.image(), rendered(room(), spp=2).image())


def test_guiding_gives_way_to_a_smaller_budget(monkeypatch):
    renderer, spare = half_trained(monkeypatch)
    renderer.update(settings=replace(renderer.settings, memory=500 - int(spare / MB) + 1))
    assert renderer._resources.queues.spare_bytes >= 0


def test_a_resting_renderer_gives_back_the_log_and_goes_on_alike(monkeypatch):
    renderer, spare = half_trained(monkeypatch)
    renderer.rest()
    queues = renderer._resources.queues
    assert queues.spare_bytes == spare - queues.reserved["guiding"]
    renderer.render()
    np.testing.assert_array_equal(renderer.image(), rendered(room(), spp=2).image())


def test_guided_and_unguided_samples_mix_unless_they_are_clamped(tmp_path):
    path = tmp_path / "begun.exr"
    for clamp, goes_on_guided in ((0.0, True), (1.0, False)):
        rendered(room(), spp=1, guiding=False, clamp=clamp).save(path)
        renderer = Renderer(room(), replace(SETTINGS, clamp=clamp))
        renderer.resume(path)
        assert (renderer.samples, renderer.settings.guiding) == (1, goes_on_guided)
        path.unlink()

    rendered(room(), spp=1, clamp=1.0).save(path)
    with pytest.raises(SceneError, match="guiding is on, not off"):
        Renderer(room(), replace(SETTINGS, clamp=1.0, guiding=False)).resume(path)


def test_a_late_range_of_a_tiny_image_trains_nothing():
    assert rendered(room(), first_sample=2**30, spp=1).stats().guiding_gain == 0


@pytest.fixture
def uncollected():
    """Memory must go back at once, and not when the garbage collector comes."""
    gc.collect()
    gc.disable()
    yield
    gc.enable()


def test_an_edit_and_a_dropped_renderer_give_back_an_unfinished_training(monkeypatch, uncollected):
    hurry(monkeypatch)
    rendered(room(), spp=1)  # Compiling may hold on to a kernel's first arguments.
    gc.collect()
    before = allocated_bytes()
    renderer = rendered(room(), first_sample=0, spp=3)
    trained = allocated_bytes()
    renderer.update(settings=replace(renderer.settings, seed=1))
    sites = MIN_SITE_PATHS * (LOGGED_BOUNCES + 1) * size_of(Site)  # Only the unfinished training holds them.
    assert allocated_bytes() < trained - sites
    renderer.render()
    del renderer
    assert allocated_bytes() == before


def test_a_late_range_trains_in_short_steps_and_comes_to_the_same_samples(monkeypatch):
    hurry(monkeypatch)
    monkeypatch.setattr(guiding, "MIN_STEP", defaultdict(lambda: 2**13))
    renderer = Renderer(room(), replace(SETTINGS, spp=1))
    steps = 0
    while not renderer.done:
        renderer.step(1)
        steps += 1
    assert steps == (trainer.PILOT + sum(trainer.ROUNDS)) / 2**13
    np.testing.assert_array_equal(renderer.image(), rendered(room(), spp=1).image())


def test_a_finished_training_keeps_and_reserves_only_its_fields(monkeypatch, uncollected):
    hurry(monkeypatch)
    unguided = rendered(room(), spp=1, guiding=False, wave_size=2**12, memory=500)
    renderer = rendered(room(), spp=1, wave_size=2**12, memory=500)
    reserved = unguided._resources.queues.spare_bytes - renderer._resources.queues.spare_bytes
    trained = allocated_bytes()
    renderer.guiding.forget()
    assert trained - allocated_bytes() == pytest.approx(reserved, rel=0.02)


def test_the_longest_round_fits_in_300_mb():
    cells = [paths // trainer.PATHS_PER_CELL for paths in trainer.ROUNDS]
    learnt = sum(cells) * trainer.FIELD_BYTES_PER_CELL + cells[-1] * trainer.MOMENT_BYTES_PER_CELL
    assert learnt + PASS_BYTES + MAX_PASS * LOG_BYTES_PER_PATH <= 300 * MB


def test_a_transparent_background_beside_fog_stays_clear(monkeypatch):
    hurry(monkeypatch)
    fog = SceneObject(CUBE, Material.volume(Medium(sigma_s=(0.3, 0.3, 0.3))), placement(scale=1.5))
    scene = scene_of(fog, environment=Environment((1.0, 1.0, 1.0)))
    assert_same_alpha(scene)


def test_roulette_spares_the_paths_that_see_a_transparent_background_through_panes(monkeypatch):
    hurry(monkeypatch)
    pane = Material(transmission=1.0, thin_walled=True, roughness=0.0, ior=1.0)
    panes = [SceneObject(QUAD, pane, placement((0, 0, z), 9)) for z in (0.5, 1)]
    card = SceneObject(QUAD, GREY, placement(scale=0.3))
    assert_same_alpha(scene_of(card, *panes, environment=Environment((1.0, 1.0, 1.0))))


def assert_same_alpha(scene):
    guided, unguided = (rendered(scene, spp=4, transparent=True, guiding=is_on) for is_on in (True, False))
    assert guided.stats().guiding_gain > 0
    expected = unguided.checkpoint().transparency
    assert expected.min() < expected.max()
    np.testing.assert_allclose(guided.checkpoint().transparency, expected, rtol=1e-4)


def test_training_ends_with_the_last_bounce_that_has_paths(monkeypatch):
    """Off a lone quad, every path leaves with its second ray. In a closed white box, none ever does."""
    hurry(monkeypatch, rounds=(2**15, 2**15))
    white = Material.diffuse((1.0, 1.0, 1.0))
    lamp = PointLight(position=(0, 0, 0.5), intensity=(1.0,) * 3)
    quad = scene_of(SceneObject(QUAD, white), lights=(lamp,))
    box = scene_of(SceneObject(CUBE, white, placement(scale=4)), camera=INSIDE, lights=(lamp,))
    for scene, depth, bounces in ((quad, 12, 2), (box, 5, 5), (box, 17, 0)):
        assert rendered(scene, spp=1, depth=depth, roulette=False).guiding._trainer._passes.bounces == bounces
