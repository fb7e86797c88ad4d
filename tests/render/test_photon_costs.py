"""Photons keep to the memory budget, show in the statistics, and never wait for the compiler."""

import re
from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, RenderSettings, SceneError, load_scene
from core.budget.sizes import MB
from core.device.compile_time import compile_seconds
from core.errors import OutOfDeviceMemoryError
from core.render.caustics import emission
from core.render.caustics.batches import PhotonPlan
from core.scene import Material
from tests.stage import DATA, placement, render
from tests.test_budget import Meter

pytestmark = pytest.mark.usefixtures("device")

SETTINGS = RenderSettings(resolution=(40, 40), spp=6, depth=4)
BOX = replace(load_scene(DATA / "box.json"), settings=SETTINGS)
PHOTONS = 2**13


@pytest.fixture(autouse=True)
def photons(monkeypatch):
    """The pilot runs, but the number of photons that it settles on is fixed, and large for the image."""
    from core.render.caustics.pilot import run_pilot

    def with_fixed_count(*arguments) -> PhotonPlan:
        return replace(run_pilot(*arguments), count=counts[0])

    counts = [PHOTONS]
    monkeypatch.setattr("core.render.caustics.photon_mapper.run_pilot", with_fixed_count)
    return counts


@pytest.fixture
def meter(device, monkeypatch):
    render(BOX, spp=1)  # Compiling may hold on to a kernel's first arguments.
    meter = Meter(device.allocate)
    monkeypatch.setattr(device, "allocate", meter.allocate)
    return meter


def needed_mb(scene):
    with pytest.raises(SceneError, match="--memory allows 1 MB") as refusal:
        Renderer(scene, replace(SETTINGS, memory=1))
    return int(re.search(r"needs (\d+) MB", str(refusal.value))[1])


def test_the_largest_map_fits_the_least_budget_and_gives_the_same_image(meter, photons):
    photons[0] = 2**15
    memory = needed_mb(BOX)
    renderer = Renderer(BOX, replace(SETTINGS, memory=memory, spp=2))
    renderer.step()
    renderer.update(scene=BOX.moved({6: placement((0, 1, 0))}))
    renderer.update(scene=BOX)
    renderer.render()
    assert (memory - 3) * MB < meter.peak <= memory * MB
    np.testing.assert_array_equal(renderer.image(), render(BOX, spp=2))


@pytest.mark.parametrize("change", [{"wave_size": 700}, {"memory": 12}])
def test_the_image_does_not_depend_on_the_size_of_waves_or_batches(change):
    np.testing.assert_array_equal(render(BOX, **change), render(BOX))


@pytest.mark.parametrize("mb", [4.5, 6])
def test_a_device_with_less_than_it_said_gets_smaller_batches(device, meter, monkeypatch, mb):
    expected = render(BOX)

    def allocate_little(size):
        if meter.now + size > mb * MB:
            raise OutOfDeviceMemoryError("no room")
        return meter.allocate(size)

    monkeypatch.setattr(device, "allocate", allocate_little)
    np.testing.assert_array_equal(render(BOX), expected)


def test_a_render_goes_on_once_there_is_room_for_a_map_again(device, monkeypatch):
    def refuse(size):
        raise OutOfDeviceMemoryError("no room")

    renderer = Renderer(BOX)
    for _ in ("the pilot", "a batch"):
        renderer.rest()
        with monkeypatch.context() as patch:
            patch.setattr(device, "allocate", refuse)
            with pytest.raises(OutOfDeviceMemoryError):
                renderer.step(1)
        renderer.step(1)
    renderer.render()
    np.testing.assert_array_equal(renderer.image(), render(BOX))


def test_a_switch_or_an_edit_that_brings_photons_needs_their_room():
    settings = replace(SETTINGS, memory=4)
    renderer = Renderer(BOX, replace(settings, caustics=False))
    with pytest.raises(SceneError, match="needs"):
        renderer.update(settings=settings)

    matte = [replace(ball, material=Material.diffuse((1, 1, 1))) for ball in BOX.objects[7:]]
    renderer = Renderer(replace(BOX, objects=(*BOX.objects[:7], *matte)), settings)
    with pytest.raises(SceneError, match="needs"):
        renderer.update(scene=BOX)


def test_extra_images_leave_the_photons_their_room():
    renderer = Renderer(BOX, replace(SETTINGS, memory=needed_mb(BOX)))
    with pytest.raises(OutOfDeviceMemoryError, match="extra images"):
        renderer._resources.reserve("passes", 3 * MB)


@pytest.mark.parametrize("wave_size", [700, 2**24])
def test_timings_have_the_photons_of_the_samples_so_far(wave_size):
    renderer = Renderer(BOX, replace(SETTINGS, wave_size=wave_size), profile=True)
    while not renderer.done:
        renderer.step(2)
        photons = sum(timing.paths for timing in renderer.timings() if timing.stage == "trace_photons")
        assert photons == renderer.samples * PHOTONS
    times = {timing.stage: timing.ms for timing in renderer.timings()}
    assert min(times["photon_pilot"], times["trace_photons"]) > 0
    assert renderer.stats().photons_per_sample == PHOTONS

    renderer.update(settings=replace(renderer.settings, caustics=False))
    renderer.render()
    assert not any("photon" in timing.stage for timing in renderer.timings())
    assert renderer.stats().photons_per_sample == 0


def test_a_renderer_starts_with_the_kernel_of_emission_and_flips_caustics_without_compiling(monkeypatch):
    launches = []
    locate = emission._locate
    monkeypatch.setattr(emission, "_locate", lambda *arguments: launches.append(locate(*arguments)))
    renderer = Renderer(BOX)
    assert launches
    compiled = compile_seconds()
    for caustics in (True, False, True):
        renderer.update(settings=replace(SETTINGS, caustics=caustics))
        renderer.step(1)
    assert compile_seconds() == compiled
