import json
import logging
import re
import sys
import time
from dataclasses import replace
from types import SimpleNamespace

import mitsuba_oidn
import numpy as np
import OpenImageIO
import pytest
from PIL import Image

from core import Renderer, RenderSettings, SceneError, load_scene
from core.budget import sizes
from core.device.array import allocated_bytes
from core.film import oidn
from core.film.scratch import library_bytes
from core.formats.images import read_linear_image
from tests.stage import DATA, render

pytestmark = pytest.mark.usefixtures("device")

SETTINGS = RenderSettings(resolution=(48, 40), spp=4, denoise=True)


@pytest.fixture
def renderer():
    return Renderer(load_scene(DATA / "box.json"), SETTINGS)


def test_it_cuts_the_error_of_the_living_room_five_times(test_data):
    scene, reference = (
        read(test_data / f"references/living_room.{suffix}")
        for read, suffix in ((load_scene, "json"), (read_linear_image, "exr"))
    )
    renderer = Renderer(scene, replace(scene.settings, spp=16, denoise=True))
    renderer.render()
    raw, clean = (
        np.mean((image - reference) ** 2 / (reference**2 + 0.01))
        for image in (renderer.image(), renderer.denoised_image())
    )
    assert clean < raw / 5


def test_it_never_alters_the_samples(renderer):
    while not renderer.done:
        renderer.step(1)
        renderer.denoised_image()
    expected = render(replace(renderer.scene, settings=replace(SETTINGS, denoise=False)))
    np.testing.assert_array_equal(renderer.image(), expected)


def test_the_background_gives_the_same_image_and_drops_one_that_is_out_of_date(renderer):
    def catch_up():
        deadline = time.monotonic() + 60
        while renderer.passes.denoiser.paths != 4 * 48 * 40 and time.monotonic() < deadline:
            renderer.passes.step()
            renderer.passes.denoise_in_background(is_final=True)
            time.sleep(0.001)

    renderer.render()
    while not renderer.passes.done:
        renderer.passes.step()
    renderer.passes.denoise_in_background(is_final=True)
    renderer.update(settings=replace(SETTINGS, seed=1))
    renderer.render()
    catch_up()
    fresh = Renderer(renderer.scene, renderer.settings)
    fresh.render()
    renderer.passes.paint()
    np.testing.assert_allclose(renderer.film.screen_image(), fresh.display_image(), atol=1)


def test_two_renderers_take_turns_at_any_size(renderer):
    other = Renderer(renderer.scene, replace(SETTINGS, resolution=(160, 120), spp=1, depth=1))
    for each in (renderer, other):
        each.render()
        while not each.passes.done:
            each.passes.step()
    other.passes.denoise_in_background(is_final=True)
    first = renderer.denoised_image()  # While the other's job is under way.
    assert other.denoised_image().shape == (120, 160, 3)
    renderer.restart()
    renderer.render()
    np.testing.assert_allclose(renderer.denoised_image(), first, rtol=1e-3)


def test_a_denoised_exr_keeps_the_raw_image_in_a_layer(renderer, tmp_path):
    renderer.render()
    renderer.save(tmp_path / "a.exr")
    file = OpenImageIO.ImageBuf(str(tmp_path / "a.exr"))
    assert file.spec().channelnames == ("R", "G", "B", "raw.R", "raw.G", "raw.B")
    np.testing.assert_array_equal(file.get_pixels(), np.dstack([renderer.denoised_image(), renderer.image()]))
    assert not np.array_equal(renderer.denoised_image(), renderer.image())


@pytest.mark.parametrize("suffix", ["png", "jpg", "exr"])
def test_a_saved_image_holds_its_settings(renderer, tmp_path, suffix):
    renderer.update(
        scene=replace(renderer.scene, name='é "%s\udcff'), settings=replace(SETTINGS, denoise=False)
    )
    renderer.step(3)
    renderer.save(path := tmp_path / f"a.{suffix}")
    if suffix == "exr":
        text = OpenImageIO.ImageBuf(str(path)).spec().get_string_attribute("ImageDescription")
    else:
        with Image.open(path) as image:
            text = image.info["Description" if suffix == "png" else "comment"]
    made = json.loads(text)
    assert (made["scene"], made["samples"]) == (renderer.scene.name, 3)
    assert RenderSettings(**made["settings"] | {"resolution": (48, 40)}) == renderer.settings


def test_a_budget_without_room_for_it_says_so_before_rendering():
    settings = replace(SETTINGS, resolution=(500, 500), memory=20, caustics=False)
    with pytest.raises(SceneError, match=r"needs 18\d MB"):
        Renderer(load_scene(DATA / "box.json"), settings)


@pytest.mark.parametrize(
    "resolution", [(1, 1), (500, 500), (4000, 3), (960, 600), (1920, 1080), (7680, 4320)]
)
def test_the_budget_covers_what_the_library_says_that_it_takes(resolution, capfd, monkeypatch):
    monkeypatch.setenv("OIDN_VERBOSE", "2")
    engine = oidn.Engine()
    engine._set_up(resolution)
    engine._filter.commit()
    taken = engine._buffer.size + int(re.search(r"Memory usage: (\d+)", capfd.readouterr().out)[1])
    assert library_bytes(resolution) / 3 < taken <= library_bytes(resolution)


def test_waves_leave_the_library_its_room():
    settings = replace(SETTINGS, resolution=(256, 256), depth=1, spp=2, memory=56, caustics=False)
    before = allocated_bytes()
    renderer = Renderer(load_scene(DATA / "box.json"), settings)
    renderer.render()
    assert allocated_bytes() - before + library_bytes(settings.resolution) <= 56 * sizes.MB


def test_room_for_the_library_is_not_taken_for_free_memory_twice(renderer, device, monkeypatch):
    card = 10**9 + allocated_bytes()  # Other tests may have left arrays behind.

    def free_bytes():
        return card - allocated_bytes() - oidn.engine().device_bytes

    monkeypatch.setattr(device, "free_bytes", free_bytes)
    budgets = []
    for side in (256, 257, 258):
        renderer.update(settings=replace(SETTINGS, resolution=(side, side), spp=1, depth=1))
        renderer.passes.allocate()
        budgets.append(renderer._resources.plan.budget)
        if side == 257:
            renderer.denoised_image()
    assert budgets == pytest.approx([budgets[0]] * 3, abs=3 * sizes.MB)


def test_the_library_lets_go_at_rest_and_for_another_size(renderer):
    renderer.render()
    image = renderer.denoised_image()
    assert oidn.engine()._buffer
    renderer.rest()
    assert not oidn.engine()._buffer
    renderer.restart()
    renderer.render()
    np.testing.assert_allclose(renderer.denoised_image(), image, rtol=1e-3)
    renderer.update(settings=replace(SETTINGS, resolution=(24, 20)))
    assert not oidn.engine()._buffer


@pytest.mark.parametrize("has_metal", [True, False])
def test_a_mac_denoises_on_metal_if_it_can(has_metal, renderer, arch, monkeypatch, caplog):
    """The library's CPU device stands in, under Metal's name."""
    if arch != "cpu":
        pytest.skip("a Mac has no CUDA")
    kinds, real_device = mitsuba_oidn.DeviceType, mitsuba_oidn.Device

    def open_device(kind):
        cpu = real_device(kinds.CPU)
        if kind == kinds.Metal and not has_metal:
            raise mitsuba_oidn.Error("unsupported device type")
        return SimpleNamespace(
            type=kind, **{n: getattr(cpu, n) for n in ("commit", "new_buffer", "new_filter")}
        )

    renderer.render()
    expected = renderer.denoised_image()
    with monkeypatch.context() as mac, caplog.at_level(logging.INFO, "core"):
        mac.setattr(mitsuba_oidn, "Device", open_device)
        mac.setattr(sys, "platform", "darwin")
        engine = oidn.Engine()
    assert engine._device.type == (kinds.Metal if has_metal else kinds.CPU)
    assert ("Denoising on the CPU" in caplog.text) != has_metal
    monkeypatch.setattr(oidn, "engine", lambda: engine)
    on_mac = Renderer(renderer.scene, SETTINGS)
    on_mac.render()
    np.testing.assert_allclose(on_mac.denoised_image(), expected, rtol=1e-3)
