"""Checkpoints, --resume and --merge."""

import errno
import random
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from core import DeviceError
from core.formats.checkpoints import read_checkpoint, write_checkpoint
from core.formats.images import read_channels, read_linear_image, write_image
from tests.ui.processes import running, wait_for_samples

pytestmark = pytest.mark.slow

ENDLESS = 2**24  # Samples.


def files():
    return sorted(str(path) for path in Path().rglob("*") if path.is_file())


@pytest.fixture
def assert_is_the_single_run(render, box):
    def check(name, *flags):
        checkpoint = read_checkpoint(Path(name))
        render(box, "--spp", checkpoint.samples, *flags, "--out", "single.exr")
        np.testing.assert_allclose(checkpoint.color, read_linear_image(Path("single.exr")), rtol=1e-4)

    return check


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
def test_a_render_that_is_killed_again_and_again_is_the_single_run(
    render, box, arch, assert_is_the_single_run
):
    flags = [box, "--headless", "--arch", arch, "--res", "16x12", "--spp", ENDLESS, "--out", "a.exr"]
    rng, samples = random.Random(0), 0
    for death in (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGKILL):
        resume = ["--resume", "a.exr"] if samples else []
        with running(*flags, *resume, "--checkpoint", 1e-3, "--wave-size", 70) as process:
            wait_for_samples(process, "a.exr", samples + 2)
            time.sleep(rng.uniform(0, 0.1))
            process.send_signal(death)
            out, _ = process.communicate()
        samples = read_checkpoint(Path("a.exr")).samples
        if death == signal.SIGTERM:
            assert (process.returncode, out) == (143, f"Saved a.exr ({samples:,} samples)\n")
    assert render(box, "--resume", "a.exr", "--spp", samples + 3, "--out", "a.exr").status == 0
    assert read_checkpoint(Path("a.exr")).samples == samples + 3
    assert_is_the_single_run("a.exr")


def test_a_picture_has_a_checkpoint_beside_it_until_it_is_done(render, box, at_sample):
    seen = []
    at_sample(3, lambda: seen.extend(files()))
    outcome = render(box, "--spp", 5, "--checkpoint", 1e-9, "--out", "a.png")
    assert (seen, files()) == (["a.checkpoint.exr"], ["a.png"])
    assert outcome.err.count("Checkpoints go to a.checkpoint.exr") == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_picture_can_be_resumed(render, box, at_sample, assert_is_the_single_run, number):
    at_sample(3, lambda: signal.raise_signal(number))
    assert "a.checkpoint.exr holds 3 samples" in render(box, "--spp", 5, "--out", "a.png").err
    outcome = render(box, "--spp", 5, "--out", "a.png", "--resume", "a.checkpoint.exr")
    assert (outcome.out, read_checkpoint(Path("a.checkpoint.exr")).samples) == (
        "Saved a.png (5 samples)\n",
        5,
    )
    assert_is_the_single_run("a.checkpoint.exr")


@pytest.mark.parametrize(
    ("number", "samples", "status"), [(signal.SIGTERM, 3, 143), (signal.SIGTERM, 5, 0), (signal.SIGINT, 3, 0)]
)
def test_a_scheduler_can_tell_an_unfinished_frame(render, box, at_sample, number, samples, status):
    at_sample(samples, lambda: signal.raise_signal(number))
    outcome = render(box, "--spp", 5, "--out", "a.exr", "--stats", "a.json")
    assert (outcome.status, files()) == (status, ["a.exr", "a.json"])
    assert read_checkpoint(Path("a.exr")).samples == samples


def test_another_run_leaves_an_earlier_checkpoint_alone(render, box):
    Path("a.checkpoint.exr").write_text("old")
    render(box, "--spp", 5, "--checkpoint", 1e-9, "--wave-size", 192, "--out", "a.png")
    assert (files(), Path("a.checkpoint.exr").read_text()) == (["a.checkpoint.exr", "a.png"], "old")


def test_forgetting_to_resume_costs_nothing(render, box, at_sample):
    render(box, "--spp", 6, "--out", "a.exr")
    flags = [box, "--spp", 8, "--checkpoint", 1e-9, "--out", "a.exr"]
    at_sample(3, lambda: signal.raise_signal(signal.SIGINT))
    assert "See --resume" in render(*flags).err
    assert [read_checkpoint(Path(name)).samples for name in ("a.exr", "a-2.exr")] == [6, 3]
    render(*flags, "--time", 1e-9, "--wave-size", 192)
    assert [read_checkpoint(Path(name)).samples for name in ("a.exr", "a-3.exr")] == [6, 1]
    render(*flags)
    assert read_checkpoint(Path("a.exr")).samples == 8


def test_checkpoints_replace_a_preview_once_they_have_caught_up(render, box, at_sample):
    def look():
        seen.append({name: read_checkpoint(Path(name)).samples for name in files()})

    seen = []
    for samples in (3, 6):
        Path("a.exr").unlink(missing_ok=True)
        render(box, "--spp", 4, "--out", "a.exr")
        at_sample(samples, look)
        render(box, "--spp", 8, "--checkpoint", 1e-9, "--out", "a.exr")
    look()
    assert seen == [{"a.exr": 4, "a.checkpoint.exr": 2}, {"a.exr": 5}, {"a.exr": 8}]


def test_a_failure_keeps_the_samples_so_far(render, box, at_sample):
    def fail():
        raise DeviceError("the card is gone")

    at_sample(3, fail)
    assert render(box, "--spp", 5, "--out", "a.exr").status == 1
    assert read_checkpoint(Path("a.exr")).samples == 3


def test_a_full_disk_does_not_stop_the_render(render, box, monkeypatch):
    def write(path, checkpoint):
        if checkpoint.samples == 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        write_checkpoint(path, checkpoint)

    monkeypatch.setattr("ui.cli.checkpoints.write_checkpoint", write)
    outcome = render(box, "--spp", 4, "--checkpoint", 1e-9, "--wave-size", 192, "--out", "a.exr")
    assert (outcome.status, outcome.out) == (0, "Saved a.exr (4 samples)\n")
    assert "warning: No checkpoint: cannot write a.exr: No space left on device" in outcome.err


@pytest.mark.parametrize("again", [[], ["--first-sample", 100]])
def test_a_resumed_part_stays_in_its_range(render, box, assert_is_the_single_run, again):
    render(box, "--first-sample", 100, "--out", "a.exr")
    render(box, "--resume", "a.exr", "--spp", 6, *again, "--out", "a.exr")
    assert_is_the_single_run("a.exr", "--first-sample", 100)


def test_parts_merge_into_the_single_run_and_its_picture(render, wavelight, box, assert_is_the_single_run):
    for first, spp in ((0, 1), (1, 4), (5, 2)):
        render(box, "--first-sample", first, "--spp", spp, "--transparent", "--aovs", "--out", f"{first}.exr")
    outcome = wavelight("--merge", "5.exr", "0.exr", "1.exr", "--out", "0.exr")
    assert (outcome.status, outcome.out, outcome.err) == (0, "Saved 0.exr (7 samples)\n", "")
    assert_is_the_single_run("0.exr", "--transparent", "--aovs")
    merged, single = (read_channels(Path(name))[0] for name in ("0.exr", "single.exr"))
    np.testing.assert_allclose([merged[name] for name in single], list(single.values()), 1e-4, 1e-6)

    wavelight("--merge", "0.exr", "--exposure", 3, "--out", "merged.png")
    render(box, "--spp", 7, "--transparent", "--exposure", 3, "--out", "single.png")
    merged, single = (np.asarray(Image.open(f"{name}.png"), int) for name in ("merged", "single"))
    assert np.abs(merged - single).max() <= 1


def test_a_merge_names_its_gaps_which_resuming_fills(
    render, wavelight, box, at_sample, assert_is_the_single_run
):
    render(box, "--first-sample", 3, "--out", "3.exr")
    at_sample(2, lambda: signal.raise_signal(signal.SIGTERM))
    render(box, "--first-sample", 10, "--spp", 4, "--out", "10.exr")
    outcome = wavelight("--merge", "10.exr", "3.exr", "--out", "a.exr")
    gaps = [f"warning: No part has all of samples {gap}." for gap in ("0 to 2", "5 to 9", "12 to 13")]
    assert (outcome.status, outcome.err.splitlines()) == (0, gaps)
    assert "11 samples" in wavelight(box, "--res", "16x12", "--resume", "a.exr", "--out", "a.exr").out
    assert_is_the_single_run("a.exr", "--first-sample", 3)


def test_a_resumed_file_keeps_its_aovs(render, box):
    render(box, "--aovs", "--out", "a.exr")
    render(box, "--resume", "a.exr", "--spp", 4, "--out", "a.png")
    checkpoint = read_checkpoint(Path("a.exr"))
    assert (checkpoint.samples, "depth.Z" in checkpoint.aovs) == (4, True)


def test_running_out_of_time_keeps_a_checkpoint_that_was_announced(render, box, at_sample):
    at_sample(3, lambda: time.sleep(0.5))
    outcome = render(box, "--spp", ENDLESS, "--time", 0.5, "--checkpoint", 1e-9, "--out", "a.png")
    assert f"({read_checkpoint(Path('a.checkpoint.exr')).samples:,} sample" in outcome.out


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
def test_losing_the_terminal_saves_the_samples(box, arch):
    flags = ["--res", "16x12", "--spp", ENDLESS, "--wave-size", 70, "--checkpoint", 1e-3, "--out", "a.png"]
    flags.append("--no-caustics")  # Each process would compile the photons' kernels anew.
    for number in (signal.SIGINT, signal.SIGHUP):
        with running(box, "--headless", "--arch", arch, *flags) as process:
            wait_for_samples(process, "a.checkpoint.exr", 1)
            process.stdout.close()
            process.stderr.close()
            process.send_signal(number)
            process.wait()
        assert files() == ["a.checkpoint.exr", "a.png"]
        for name in files():
            Path(name).unlink()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--res", "12x16"], "resolution is "),
        (["--depth", 3, "--no-nee"], "(--depth); nee is "),
        (["--seed", 1], "(--seed)"),
        (["--clamp", 5], "(--clamp)"),
        (["--transparent"], "(--transparent)"),
        (["--noise-threshold", 0.1], "(--noise-threshold)"),
        (["--env", "sky"], "different environment"),
        (["--fovy", 30], "different camera"),
        (["--first-sample", 1], "the ranges overlap"),
    ],
)
def test_resuming_and_merging_say_what_does_not_match(render, wavelight, box, flags, cause):
    render(box, "--out", "a.exr")
    render(box, "--first-sample", 2, *flags, "--out", "b.exr")
    before = Path("a.exr").read_bytes()
    resumed = render(box, "--resume", "a.exr", *flags, "--out", "a.exr")
    merged = wavelight("--merge", "a.exr", "b.exr", "--out", "a.exr")
    for outcome, name in ((resumed, "a.exr"), (merged, "b.exr")):
        assert (outcome.status, outcome.err.count("\n")) == (2, 1)
        assert outcome.err.startswith(f"error: {name}: ")
        assert cause in outcome.err
    assert Path("a.exr").read_bytes() == before


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--resume", "none.exr"], "none.exr: no such file"),
        (["--resume", "other.exr"], "other.exr: it has no sample ranges"),
        (["--resume", "a.exr", "--stats", "a.exr"], "already the file of --resume"),
        (["--merge", "a.exr", "a.exr"], "overlap"),
        (["--merge", "a.exr", "--depth", 2], "depth is 12, not 2"),
        (["--merge", "a.exr", "--denoise"], "--denoise needs the scene"),
        (["--merge", "a.exr", "--aovs"], "--aovs needs the scene"),
        (["--merge", "a.exr", "--resume", "a.exr"], "--resume cannot be used with --merge"),
        (["--cluster", "0"], "--cluster: expected"),
        (["--cluster", "2", "--timing", "t.csv"], "--timing cannot be used with --cluster"),
        (["--cluster", "2", "--noise-threshold", 0.1], "cannot sample adaptively"),
        (["--sample-map", "map.exr"], "must end in .png"),
        (["--checkpoint", 0], "above 0"),
    ],
)
def test_bad_input_is_refused(render, box, flags, cause):
    render(box, "--out", "a.exr")
    write_image(Path("other.exr"), np.ones((12, 16, 3)))
    outcome = render(box, *flags)
    assert (outcome.status, files()) == (2, ["a.exr", "other.exr"])
    assert cause in outcome.err


def test_the_sample_map_is_lighter_where_pixels_have_more(render, box):
    render(
        box,
        "--res",
        "48x24",
        "--spp",
        256,
        "--noise-threshold",
        0.1,
        "--out",
        "a.exr",
        "--sample-map",
        "a.png",
    )
    counts, lightness = read_checkpoint(Path("a.exr")).counts, np.asarray(Image.open("a.png").convert("L"))
    by_count = [lightness[counts == count].mean() for count in np.unique(counts)]
    assert len(by_count) > 3
    assert by_count == sorted(set(by_count))
