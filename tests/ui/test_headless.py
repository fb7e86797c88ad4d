"""Whole runs of the command line, on tiny images."""

import csv
import errno
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from core import Renderer
from core.formats.images import read_linear_image
from tests.guiding.hurried import FIRST_GUIDED, hurry

APP = Path(__file__).parents[2] / "app.py"
ENDLESS = 2**24  # Samples.

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


@pytest.fixture
def linear(render):
    """Renders, and returns the scene-linear image."""

    def run(*arguments):
        assert render(*arguments, "--out", "image.exr").status == 0
        return read_linear_image(Path("image.exr"))

    return run


@pytest.fixture
def no_display(monkeypatch, tmp_path):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))


@pytest.fixture
def interrupt_at(monkeypatch):
    """Arranges a Ctrl+C for the wave that brings the image to that many samples."""
    step = Renderer.step

    def arrange(progress):
        def step_and_interrupt(renderer, samples=None):
            step(renderer, 1)
            if renderer.progress == progress:
                signal.raise_signal(signal.SIGINT)

        monkeypatch.setattr(Renderer, "step", step_and_interrupt)

    return arrange


def samples_saved(outcome):
    return int(re.fullmatch(r"Saved .* \(([\d,]+) samples?\)\n", outcome.out)[1].replace(",", ""))


def test_the_result_goes_to_standard_output_and_progress_to_standard_error(render, box):
    outcome = render(box)
    [image] = Path("renders").iterdir()
    assert re.fullmatch(r"box\.[\d_-]+\.2spp\.png", image.name)
    assert (outcome.status, outcome.out) == (0, f"Saved {image} (2 samples)\n")
    assert re.search(r"2/2 samples.* left", outcome.err)


@pytest.mark.parametrize(("name", "kind"), [("a.png", "PNG"), ("new/folder/[red]100% ##é.JPG", "JPEG")])
def test_out_writes_the_format_of_its_suffix(render, box, name, kind):
    outcome = render(box, "--out", name)
    assert str(Path(name)) in outcome.out
    with Image.open(name) as image:
        assert (image.format, image.size) == (kind, (16, 12))
    assert [path for path in Path().rglob("*") if path.is_file()] == [Path(name)]


def test_out_replaces_an_earlier_file(render, box):
    Path("a.png").write_text("old")
    render(box, "--out", "a.png")
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_linear_images_ignore_exposure_and_the_view_transform(linear, render, box):
    plain = linear(box)
    render(box, "--exposure", 8, "--tonemap", "aces", "--out", "image.hdr")
    error = np.abs(read_linear_image(Path("image.hdr")) - plain)
    assert np.all(error <= plain.max(axis=2, keepdims=True) / 64)  # The three channels share an exponent.


def test_a_png_is_the_exposed_light_in_srgb(render, edited_box):
    scene = edited_box(lambda d: d.update(Objects=[], Environment={"RGB": [0.1, 0.1, 0.1]}))
    render(scene, "--env-strength", 2.5, "--exposure", 2, "--tonemap", "none", "--out", "grey.png")
    expected = 255 * (1.055 * 0.5 ** (1 / 2.4) - 0.055)
    assert np.asarray(Image.open("grey.png").convert("RGB")) == pytest.approx(expected, abs=1)


def test_a_seed_repeats_its_noise(linear, box):
    first = linear(box, "--seed", 1)
    assert np.allclose(linear(box, "--seed", 1), first, rtol=1e-4)
    assert not np.allclose(linear(box, "--seed", 2), first, rtol=1e-2)


def test_stats(render, box, arch):
    render(box, "--stats", "reports/stats.json")
    stats = json.loads(Path("reports/stats.json").read_text())
    assert (stats["arch"], stats["spp"], stats["triangles"]) == (arch, 2, 7 * 12)
    assert stats["rays"] >= 16 * 12 * 2
    assert stats["device"]
    for key in ("ms_per_sample", "bvh_build_ms", "sah_cost", "load_s", "compile_s", "device_memory_mb"):
        assert stats[key] >= 0


def test_timing_shows_paths_dying_bounce_by_bounce(render, box):
    render(box, "--depth", 4, "--timing", "timing.csv")
    with Path("timing.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["stage", "bounce", "paths", "ms"]
    assert all(float(row["ms"]) >= 0 for row in rows)
    paths = [float(row["paths"]) for row in rows if row["stage"] == "extend"]
    assert len(paths) == 4
    assert paths == sorted(paths, reverse=True)


def test_time_stops_early_on_a_whole_sample(render, box):
    outcome = render(box, "--spp", ENDLESS, "--time", 1e-6, "--wave-size", 50, "--out", "a.png")
    assert (outcome.status, samples_saved(outcome)) == (0, 1)


def test_the_last_wave_is_no_longer_than_the_time_left(render, box, monkeypatch):
    """Here a sample takes a second, and a whole wave has forty."""
    clock = [0.0]
    step = Renderer.step

    def timed_step(renderer, samples=None):
        step(renderer, samples)
        clock[0] = renderer.progress

    monkeypatch.setattr(Renderer, "step", timed_step)
    monkeypatch.setattr("ui.cli.headless.work_clock", lambda: clock[0])
    flags = "--res", "8x8", "--wave-size", 40 * 64, "--spp", ENDLESS, "--time", 100, "--out", "a.png"
    assert samples_saved(render(box, *flags)) == 100


def test_time_does_not_end_a_late_range_while_its_guiding_trains(render, box, monkeypatch):
    hurry(monkeypatch)
    late = ["--guiding", "--first-sample", FIRST_GUIDED]
    outcome = render(box, *late, "--spp", 1, "--time", 1e-6, "--out", "a.png")
    assert (outcome.status, samples_saved(outcome)) == (0, 1)


def test_a_long_last_sample_is_explained_and_can_be_interrupted(render, box, interrupt_at, monkeypatch):
    monkeypatch.setattr("ui.cli.headless.UNREMARKED_SECONDS", 0)
    interrupt_at(0.75)
    outcome = render(box, "--time", 1e-6, "--wave-size", 48)
    assert (outcome.status, samples_saved(outcome)) == (0, 0)
    assert outcome.err.count("Finishing this sample") == 1
    assert "Only 75% of the pixels" in outcome.err


def test_part_of_a_sample_never_replaces_an_earlier_image(render, box, interrupt_at):
    Path("a.png").write_text("old")
    interrupt_at(0.25)
    outcome = render(box, "--wave-size", 48, "--out", "a.png")
    assert (outcome.status, outcome.out) == (0, "Saved a-2.png (0 samples)\n")
    assert "warning: Only 25% of the pixels" in outcome.err
    assert Path("a.png").read_text() == "old"


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 1), (signal.SIGTERM, 143)])
def test_a_signal_before_the_first_wave_writes_nothing(render, box, monkeypatch, number, status):
    stats = Renderer.stats  # Naming the device comes just before that wave.
    monkeypatch.setattr(Renderer, "stats", lambda self: signal.raise_signal(number) or stats(self))
    outcome = render(box, "--out", "a.png", "--stats", "stats.json")
    assert (outcome.status, outcome.out) == (status, "")
    assert not list(Path().iterdir())


def test_ctrl_c_saves_what_has_accumulated(render, box, interrupt_at):
    interrupt_at(3)
    outcome = render(box, "--spp", ENDLESS, "--out", "a.exr", "--stats", "stats.json")
    assert (outcome.status, samples_saved(outcome)) == (0, 3)
    assert "Interrupted" in outcome.err
    assert read_linear_image(Path("a.exr")).mean() > 0
    assert json.loads(Path("stats.json").read_text())["spp"] == 3


@pytest.fixture
def fill_up(monkeypatch):
    """Lets folders run out of space once the checks before rendering have passed."""
    full, save = [], Renderer.save

    def save_if_there_is_room(renderer, path):
        if path.absolute().parent in full:
            raise OSError(errno.ENOSPC, "No space left on device")
        save(renderer, path)

    monkeypatch.setattr(Renderer, "save", save_if_there_is_room)
    return lambda *folders: full.extend(folders)


@pytest.mark.parametrize("full_spares", [0, 1])
def test_a_full_folder_sends_the_image_elsewhere(render, box, spare_folders, fill_up, full_spares):
    fill_up(Path.cwd(), *spare_folders[:full_spares])
    earlier, kept = (spare_folders[full_spares] / name for name in ("a.exr", "a-2.exr"))
    earlier.write_text("old")
    outcome = render(box, "--out", "a.exr")
    assert (outcome.status, outcome.out) == (1, f"Saved {kept} (2 samples)\n")
    assert outcome.err.endswith(f"a.exr: No space left on device; the image is in {kept} instead\n")
    assert read_linear_image(kept).mean() > 0
    assert earlier.read_text() == "old"


def test_with_no_room_anywhere_the_error_names_the_file(render, box, spare_folders, fill_up):
    fill_up(Path.cwd(), *spare_folders)
    outcome = render(box, "--out", "a.png")
    assert (outcome.status, outcome.out) == (1, "")
    assert outcome.err.endswith("error: cannot write a.png: No space left on device\n")


@pytest.mark.slow
def test_no_window_library_is_loaded(box, arch):
    flags = ["--headless", "--arch", arch, "--res", "4x4", "--spp", "1"]
    command = [sys.executable, "-X", "importtime", APP, box, *flags]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert re.search(r"\| +taichi\b", imported)
    assert not re.search(r"\| +(imgui_bundle|glfw|OpenGL)\b", imported)


def test_cuda_never_falls_back(box):
    command = [sys.executable, APP, box, "--headless", "--arch", "cuda"]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "-1"}
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert (result.returncode, result.stdout) == (1, "")
    assert re.search(r"^error: .*cuda", result.stderr, re.MULTILINE | re.IGNORECASE)
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    "edit",
    [lambda d: d["Camera"].update(UP=[0, 0, -1]), lambda d: d["Materials"]["white"].update(RGB=[5, 5, 5])],
    ids=["up along the view", "albedo above 1"],
)
def test_a_doubtful_scene_gets_a_warning_and_a_sane_image(render, edited_box, edit):
    outcome = render(edited_box(edit), "--spp", 16, "--out", "a.exr")
    assert outcome.status == 0
    assert outcome.err.startswith("warning: ")
    assert 0.02 < read_linear_image(Path("a.exr")).mean() < 2


@pytest.mark.parametrize("flags", [[], ["--env", "sky", "--env-strength", 0]])
def test_a_scene_without_light_is_black_and_says_why(render, edited_box, flags):
    scene = edited_box(lambda d: d.update(Objects=[o for o in d["Objects"] if o["MATERIAL"] != "lamp"]))
    outcome = render(scene, *flags, "--out", "a.exr")
    assert outcome.status == 0
    assert "black" in outcome.err
    assert not read_linear_image(Path("a.exr")).any()


@linux_only
def test_without_a_display_it_says_so_and_renders_headless(wavelight, box, no_display):
    outcome = wavelight(box, "--res", "16x12", "--spp", 3)
    assert (outcome.status, samples_saved(outcome)) == (0, 3)
    assert "No usable display" in outcome.err


@linux_only
def test_without_a_display_or_a_limit_it_stops_even_within_a_sample(wavelight, box, no_display, monkeypatch):
    monkeypatch.setattr("ui.cli.main.SECONDS_WITHOUT_DISPLAY", 1e-6)
    outcome = wavelight(box, "--res", "16x12", "--wave-size", 48)
    assert (outcome.status, samples_saved(outcome)) == (0, 0)
    assert "Only 25% of the pixels" in outcome.err
