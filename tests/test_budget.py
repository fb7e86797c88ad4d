import gc
import logging
import re
import weakref
from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, RenderSettings, SceneError
from core.budget import sizes
from core.budget.plan import MemoryPlan
from core.budget.sizes import MB
from core.budget.textures import halve_largest, images_of, shrink_textures
from core.device import Array
from core.device.array import allocated_bytes
from core.integrator.integrator import Integrator
from core.render.resources import RenderResources
from core.scene import SPHERE, Environment, EnvironmentMap, Material, Mesh, SceneObject, Sky, Texture, Wrap
from core.scene.change import Change
from tests.animation.rigged import BASE, TIP, deformer_of, track, with_rig
from tests.integrator.volumes import grid, volume
from tests.stage import GREY, QUAD, placement, relative_difference, render, scene_of

pytestmark = [pytest.mark.usefixtures("device"), pytest.mark.slow]

SETTINGS = RenderSettings(resolution=(64, 64), spp=16, depth=3)
WHITE_SKY = Environment((1.0, 1.0, 1.0))


class Meter:
    """The most bytes that were allocated at once, beyond those that there were at its start."""

    def __init__(self, allocate):
        gc.collect()
        self.peak, self._start, self._allocate = 0, allocated_bytes(), allocate

    @property
    def now(self):
        return allocated_bytes() - self._start

    def allocate(self, size):
        self.peak = max(self.peak, self.now + size)
        return self._allocate(size)


@pytest.fixture
def meter(device, monkeypatch):
    render(poster(ramp(4)), resolution=(1, 1), spp=1)  # Compiling may hold on to a kernel's first arguments.
    meter = Meter(device.allocate)
    monkeypatch.setattr(device, "allocate", meter.allocate)
    return meter


@pytest.fixture
def notices(caplog):
    caplog.set_level(logging.INFO, "core")
    return caplog


def ramp(width, height=None):
    pixels = np.full((height or width, width, 4), 255, np.uint8)
    pixels[..., 0] = np.linspace(0, 255, width)
    pixels[..., 1] = np.linspace(0, 255, len(pixels))[:, None]
    pixels[::2, :, 2] = 0
    return pixels


def painted(**images):
    return SceneObject(QUAD, Material(**{f"{slot}_texture": Texture(p) for slot, p in images.items()}))


def poster(pixels):
    return scene_of(painted(base_color=pixels), environment=WHITE_SKY)


def confetti(count, material=GREY, **attribute_widths):
    random = np.random.default_rng(0)
    positions = random.uniform(-1, 1, (count, 1, 3)) + random.uniform(-0.01, 0.01, (count, 3, 3))
    attributes = {name: random.random((3 * count, width)) for name, width in attribute_widths.items()}
    mesh = Mesh(positions.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3), **attributes)
    return scene_of(SceneObject(mesh, material), environment=WHITE_SKY)


def shrunk(*objects, room):
    return shrink_textures(objects, halve_largest(images_of(objects), room))


def needed_mb(scene):
    with pytest.raises(SceneError, match="--memory allows 1 MB") as refusal:
        Renderer(scene, replace(SETTINGS, memory=1))
    return int(re.search(r"needs (\d+) MB", str(refusal.value))[1])


SCENES = {
    "triangles": lambda: confetti(100_000),
    "lamps": lambda: confetti(100_000, Material.emitter((1.0, 1.0, 1.0))),
    "attributes": lambda: confetti(
        50_000,
        Material(normal_texture=Texture(ramp(4)), base_color_texture=Texture(ramp(4), uv_set=1)),
        uvs=2,
        second_uvs=2,
        colors=4,
    ),
    "instances": lambda: scene_of(*confetti(50_000).objects * 50, environment=WHITE_SKY),
    "spheres": lambda: scene_of(*[SceneObject(SPHERE, GREY)] * 3, environment=Environment(Sky())),
    "panorama": lambda: scene_of(environment=Environment(EnvironmentMap(np.ones((300, 700, 3))))),
    "grid": lambda: scene_of(
        *[volume(sigma_s=(1, 1, 1), grid=grid(np.ones((150,) * 3)))] * 2, environment=WHITE_SKY
    ),
}


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_renders_in_what_its_refusal_asks_for_and_uses_most_of_that(name, meter):
    scene = SCENES[name]()
    memory = needed_mb(scene)
    assert meter.peak == 0
    Renderer(scene, replace(SETTINGS, memory=memory, sort=True)).render()
    assert 0.85 * memory - 2 < meter.peak / MB <= memory


@pytest.mark.parametrize("moving", [1, 2], ids=["half of it", "all of it"])
def test_a_blurred_animation_renders_in_what_its_refusal_asks_for(moving, meter):
    still = replace(confetti(30_000), objects=confetti(30_000, normals=3).objects * 2)
    mesh = still.objects[0].shape
    deformer = deformer_of(mesh, abs(mesh.positions[:, 0]) / 2, mesh.normals)
    tracks = [track(TIP, "angles", (0, 0, 0), (0, 50, 0)), track(BASE, "weights", (0,), (0.01,))]
    scene = with_rig(still, tracks, dict.fromkeys(range(moving), deformer)).at(0.2, shutter=0.5)
    memory = needed_mb(scene)
    Renderer(scene, replace(SETTINGS, memory=memory, spp=3)).render()
    assert 0.7 * memory - 2 < meter.peak / MB <= memory


def test_the_size_of_a_path_is_that_of_the_queues(meter):
    count, totals = 2**14, []
    for capacity in (count, 2 * count):
        integrator = Integrator(capacity)
        totals.append(meter.now)
        del integrator
    assert totals[1] - totals[0] == count * sizes.PATH


def test_the_wave_shrinks_first_and_leaves_the_image_as_it_was(meter, notices):
    scene = replace(poster(ramp(1024)), settings=SETTINGS)
    image = render(scene, memory=7)
    assert 5 * MB < meter.peak <= 7 * MB
    assert ["a wave is only" in message for message in notices.messages] == [True]
    np.testing.assert_array_equal(image, render(scene))


def test_repeated_meshes_are_shared_before_a_scene_is_refused_and_still_move_in_place(meter, monkeypatch):
    scene = replace(confetti(20_000), objects=confetti(20_000).objects * 30)
    renderer = Renderer(scene, replace(SETTINGS, spp=1, memory=8))
    monkeypatch.delattr("core.upload.objects.UploadedObjects.__init__")
    renderer.update(scene=scene.moved({3: placement((1, 0, 0))}))
    renderer.render()
    assert meter.peak <= 8 * MB
    with pytest.raises(SceneError, match="needs"):
        renderer.update(settings=replace(renderer.settings, instancing="never"))


def test_textures_shrink_next_and_leave_the_image_close(meter, notices):
    scene = replace(poster(ramp(1024)), settings=replace(SETTINGS, spp=400))
    image = render(scene, memory=4)
    assert meter.peak <= 4 * MB
    assert "1 of 1 textures are shrunk, from 4 MB in all to 1 MB" in notices.text
    reference = render(scene)
    assert 0 < relative_difference(image, reference) < 0.02
    np.testing.assert_allclose(image.mean((0, 1)), reference.mean((0, 1)), rtol=0.01)


def test_by_default_the_budget_is_what_the_device_has_free(device, meter, monkeypatch):
    monkeypatch.setattr(device, "free_bytes", lambda: 10 * MB - meter.now)
    renderer = Renderer(poster(ramp(2048)), SETTINGS)
    renderer.render()
    renderer.update(settings=replace(SETTINGS, resolution=(80, 80)))
    renderer.render()
    assert 4 * MB < meter.peak <= 10 * MB
    with pytest.raises(
        SceneError, match=r"at 2000×2000 \(\d+ MB with its textures at full size\).* can spare"
    ):
        renderer.update(settings=replace(SETTINGS, resolution=(2000, 2000)))


def test_the_images_of_render_passes_are_not_lost_to_the_budget(device, meter, monkeypatch):
    monkeypatch.setattr(device, "free_bytes", lambda: 40 * MB - meter.now)
    scene = poster(ramp(4))
    resources = RenderResources(scene, SETTINGS)
    before = resources.plan.budget
    resources.reserve("passes", 16 * MB)
    image = Array[int].empty(16 * MB // 4)
    resources.apply(
        Change(scene, scene.moved({0: placement((1, 0, 0))}), SETTINGS, SETTINGS),
        denoiser_holds=0,
        free_photons=lambda: None,
    )
    assert meter.now > 4 * len(image)
    assert resources.plan.budget == pytest.approx(before, abs=2 * MB)


def test_freed_memory_counts_as_free_again(device):
    if device.arch == "cpu":
        pytest.skip("the CPU has no limit")
    before = device.free_bytes()
    address = device.allocate(512 * MB)
    during = device.free_bytes()
    device.free(address)
    assert (before - during, device.free_bytes() - during) == pytest.approx((512 * MB, 512 * MB), rel=0.25)


def test_flying_keeps_the_shrunk_textures_and_the_users_scene(meter, notices):
    scene = poster(ramp(1024))
    renderer = Renderer(scene, replace(SETTINGS, memory=4))
    notices.clear()
    meter.peak = 0
    renderer.update(scene=replace(scene, camera=replace(scene.camera, fov_y=20)))
    assert renderer.scene.objects is scene.objects
    assert (meter.peak, notices.messages) == (0, [])


def test_a_small_resize_keeps_the_shrunk_textures():
    scene, settings = poster(ramp(1024)), replace(SETTINGS, memory=4)
    plan = MemoryPlan(scene, settings)
    assert (
        plan.after(Change(scene, scene, settings, replace(settings, resolution=(70, 70)))).contents
        is plan.contents
    )


def test_changes_stay_within_the_budget_even_as_they_happen(meter):
    settings = replace(SETTINGS, spp=1, memory=12)
    renderer = Renderer(poster(ramp(1500)), settings)
    for scene, change in [
        (None, {"resolution": (450, 450)}),
        (None, {"resolution": (451, 450)}),
        (poster(ramp(1400)), {}),
        (confetti(30_000), {}),
        (poster(ramp(1500)), {"bvh": "none"}),
    ]:
        renderer.render()
        renderer.update(scene=scene, settings=replace(settings, **change))
    renderer.render()
    assert meter.peak <= 12 * MB
    np.testing.assert_array_equal(
        renderer.image(), render(replace(renderer.scene, settings=renderer.settings))
    )


def test_a_new_budget_restarts_the_image_only_if_textures_change():
    renderer = Renderer(poster(ramp(1024)), replace(SETTINGS, spp=1))
    kept = []
    for memory in (8, 4, 0):
        renderer.render()
        renderer.update(settings=replace(renderer.settings, memory=memory))
        kept.append(renderer.samples)
    assert kept == [1, 0, 0]


def test_the_old_scene_comes_back_if_it_made_room_for_one_that_fails(meter):
    scene, settings = poster(ramp(1024)), replace(SETTINGS, spp=2, memory=7)
    renderer = Renderer(scene, settings)
    renderer.step(1)
    too_far = replace(painted(base_color=ramp(1024)), transform=placement(scale=1e12))
    with pytest.raises(SceneError, match="from the origin"):
        renderer.update(scene=scene_of(too_far))
    assert (renderer.scene, renderer.samples) == (scene, 1)
    renderer.render()
    assert meter.peak <= 7 * MB
    np.testing.assert_array_equal(renderer.image(), render(replace(scene, settings=settings)))


@pytest.mark.parametrize(
    ("room", "sides"),
    [
        (512**2 + 256**2, [512, 256]),
        (512**2, [256, 256]),
        (256**2, [128, 128]),
        (0, [64, 64]),
    ],
)
def test_the_largest_image_is_halved_first(room, sides):
    objects = shrunk(painted(base_color=ramp(512)), painted(normal=ramp(256)), room=4 * room)
    assert [image.pixels.shape[:2] for image in images_of(objects)] == [(side, side) for side in sides]


def test_odd_and_thin_images_keep_a_texel_each_way():
    (image,) = images_of(shrunk(painted(base_color=ramp(1001, 3)), room=0))
    assert image.pixels.shape == (1, 63, 4)


@pytest.mark.parametrize(("slot", "mean"), [("base_color", 188), ("normal", 128)])
def test_colours_are_averaged_as_light_and_alpha_weights_nothing(slot, mean):
    stripes = np.zeros((128, 128, 4), np.uint8)
    stripes[::2], stripes[1::2] = (255, 0, 77, 0), (0, 255, 77, 200)
    (image,) = images_of(shrunk(painted(**{slot: stripes}), room=0))
    assert (image.pixels == (mean, mean, 77, 100)).all()


def test_a_shared_image_stays_shared_and_each_texture_keeps_its_sampling():
    pixels = ramp(128)
    clamped = SceneObject(QUAD, Material(emission_texture=Texture(pixels, wrap_u=Wrap.CLAMP)))
    first, second = (placed.material for placed in shrunk(painted(base_color=pixels), clamped, room=0))
    assert first.base_color_texture.pixels is second.emission_texture.pixels
    assert (second.emission_texture.pixels.shape, second.emission_texture.wrap_u) == ((64, 64, 4), Wrap.CLAMP)


@pytest.mark.parametrize(("spare_mb", "keeps_them"), [(100, True), (1, False)])
def test_an_edit_keeps_the_queues_unless_it_needs_their_room(meter, spare_mb, keeps_them):
    scene = confetti(30_000)
    memory = needed_mb(scene) + spare_mb
    renderer = Renderer(scene, replace(SETTINGS, memory=memory))
    renderer.render()
    queues = weakref.ref(renderer._resources.integrator)
    renderer.update(scene=scene.moved({0: placement(scale=0.9)}))
    assert (queues() is not None) == keeps_them
    assert meter.peak <= memory * MB
