import logging
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import core
from core import DeviceError, Renderer, RenderSettings, SceneError, load_scene
from core.device.compile_time import compile_seconds
from core.errors import OutOfDeviceMemoryError
from core.formats.images import read_linear_image
from core.scene import CUBE, SPHERE, Camera, Environment, Material, SceneObject
from tests.stage import DATA, GREY, QUAD, placement, render, scene_of

pytestmark = pytest.mark.usefixtures("device")

SMALL = RenderSettings(resolution=(12, 10), spp=4, depth=12)
BOX = load_scene(DATA / "box.json")


@pytest.fixture
def renderer():
    renderer = Renderer(BOX, SMALL)
    renderer.render()
    return renderer


def test_the_public_api():
    assert all(getattr(core, name) for name in core.__all__)


@pytest.mark.parametrize(
    "change",
    [
        {"exposure": 2.0},
        {"tonemap": "aces"},
        {"sort": True},
        {"compact": False},
        {"bvh": "none"},
        {"wave_size": 50},
    ],
    ids=str,
)
def test_a_change_that_keeps_the_image_keeps_the_samples(renderer, change):
    renderer.update(settings=replace(SMALL, spp=7, **change))
    assert renderer.samples == 4
    renderer.render()
    np.testing.assert_allclose(renderer.image(), render(BOX, resolution=(12, 10), spp=7), rtol=1e-3)


CHANGES = {
    "nee": (BOX, {"nee": False}),
    "roulette": (BOX, {"roulette": False}),
    "antialias": (BOX, {"antialias": False}),
    "depth": (BOX, {"depth": 2}),
    "resolution": (BOX, {"resolution": (31, 7)}),
    "camera": (replace(BOX, camera=replace(BOX.camera, lens="thin", aperture=0.3)), {}),
    "environment": (replace(BOX, environment=Environment((1.0, 0.0, 0.0))), {}),
    "objects": (replace(BOX, objects=BOX.objects[1:]), {}),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_to_the_image_restarts_it_and_compiles_nothing(renderer, name):
    scene, change = CHANGES[name]
    compiled = compile_seconds()
    renderer.update(scene=scene, settings=replace(SMALL, sort=True, **change))
    assert renderer.progress == 0
    renderer.render()
    assert compile_seconds() == compiled
    np.testing.assert_array_equal(renderer.image(), render(replace(scene, settings=SMALL), **change))


def test_the_image_is_valid_in_the_middle_of_a_sample():
    sky = scene_of(environment=Environment((0.25, 0.5, 1.0)))
    renderer = Renderer(sky, replace(SMALL, wave_size=50))
    for _ in range(4):
        renderer.step()
    assert (renderer.samples, renderer.progress) == (1, pytest.approx(4 / 3))
    assert np.allclose(renderer.image(), (0.25, 0.5, 1.0))


def test_a_step_takes_no_more_samples_than_asked_or_needed():
    renderer = Renderer(BOX, SMALL)
    counts = []
    for most in (1, 2, None, None):
        renderer.step(most)
        counts.append(renderer.samples)
    assert counts == [1, 3, 4, 4]


@pytest.mark.parametrize("compact", [True, False])
def test_rays_are_counted_exactly(compact):
    """Every camera ray hits the floor. Each then sends a shadow ray, and a ray that ends the path."""
    lamp = SceneObject(SPHERE, Material.emitter((1.0, 1.0, 1.0)), np.eye(4) + np.eye(4, k=1) * [0, 0, 0, 9])
    settings = replace(SMALL, depth=4, compact=compact)
    renderer = Renderer(scene_of(SceneObject(QUAD, GREY), lamp), settings, profile=True)
    renderer.render()
    stats = renderer.stats()
    assert (stats.rays, stats.live_paths, stats.triangles, stats.spp) == (3 * 480, (120, 120, 0, 0), 2, 4)
    paths = {(timing.stage, timing.bounce): timing.paths for timing in renderer.timings()}
    assert [paths["generate", None], paths["extend", 1], paths["connect", 0], paths["connect", 1]] == [
        480
    ] * 3 + [0]


def test_a_sample_that_overflows_is_dropped_and_counted():
    sky = scene_of(environment=Environment((1e18, 1e18, 1e18), strength=1e18))
    renderer = Renderer(sky, replace(SMALL, resolution=(1, 1), spp=400))
    renderer.render()
    assert renderer.stats().non_finite_samples == 400 - 340  # The largest float32 is 3.403e38.
    assert np.allclose(renderer.image(), 1e36, rtol=1e-4)


def test_saved_files_hold_the_linear_and_the_displayed_image(renderer, tmp_path):
    renderer.update(settings=replace(SMALL, exposure=3.0))
    for name in ("image.exr", "image.png"):
        renderer.save(tmp_path / name)
    np.testing.assert_array_equal(read_linear_image(tmp_path / "image.exr"), renderer.image())
    np.testing.assert_array_equal(Image.open(tmp_path / "image.png"), renderer.display_image()[..., :3])


def test_pixels_without_a_sample_are_transparent():
    renderer = Renderer(BOX, SMALL)
    renderer.step(0.25)
    assert renderer.progress == 0.25
    assert np.bincount(renderer.display_image()[..., 3].ravel())[[0, 255]].tolist() == [90, 30]


def test_a_million_samples_do_not_drift():
    image = render(scene_of(environment=Environment((0.1, 0.7, 3.3))), resolution=(1, 1), spp=2**20, depth=1)
    np.testing.assert_allclose(image[0, 0], (0.1, 0.7, 3.3), rtol=1e-6)


def test_waves_shrink_to_the_memory_that_there_is(device, monkeypatch):
    settings = {"resolution": (64, 64), "spp": 16, "caustics": False}  # A photon map cannot be that small.
    expected, allocate = render(BOX, **settings), device.allocate

    def allocate_little(size):
        if size > 500_000:
            raise OutOfDeviceMemoryError("no room")
        return allocate(size)

    monkeypatch.setattr(device, "allocate", allocate_little)
    np.testing.assert_array_equal(render(BOX, **settings), expected)


@pytest.mark.parametrize(("scale", "cause"), [(1e12, "from the origin"), (1e-12, "across")])
def test_a_scene_beyond_float32_is_refused_and_the_old_one_stays(renderer, scale, cause):
    with pytest.raises(SceneError, match=cause):
        renderer.update(scene=scene_of(SceneObject(CUBE, GREY, placement(scale=scale))))
    assert (renderer.scene, renderer.samples) == (BOX, 4)


@pytest.mark.parametrize("objects", [(), (SceneObject(CUBE, GREY),)], ids=["empty", "unlit"])
@pytest.mark.parametrize("environment", [Environment(), Environment((1.0, 1.0, 1.0), strength=0.0)])
def test_a_scene_without_light_is_black_and_says_why_once(objects, environment, caplog):
    scene = scene_of(*objects, environment=environment)
    with caplog.at_level(logging.WARNING, "core"):
        renderer = Renderer(scene, SMALL)
        renderer.update(scene=replace(scene, camera=Camera(eye=(1, 1, 1), look_at=(0, 0, 0))))
    renderer.render()
    assert not renderer.image().any()
    assert ["emits" in record.message for record in caplog.records] == [True]


def test_a_process_keeps_to_one_backend(arch):
    with pytest.raises(DeviceError, match=f"already renders on {arch}"):
        Renderer(BOX, SMALL, arch="cpu" if arch == "cuda" else "cuda")
    with pytest.raises(SceneError, match="auto, cuda, cpu"):
        Renderer(BOX, SMALL, arch="vulkan")


def test_settings_from_numpy_can_be_saved_in_a_new_folder_and_resumed(device, tmp_path):
    settings = RenderSettings(resolution=np.array([4, 3], np.int32), spp=np.int64(2), nee=np.True_)
    renderer = Renderer(load_scene(DATA / "box.json"), settings)
    renderer.render()
    renderer.save(tmp_path / "new" / "a.exr")
    renderer.resume(tmp_path / "new" / "a.exr")
    assert renderer.samples == 2
    with pytest.raises(SceneError, match="must be a Scene"):
        Renderer("cornell")
    with pytest.raises(SceneError, match="denoise must be True or False"):
        RenderSettings(denoise="false")
