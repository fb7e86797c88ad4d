"""Frames as files, and merging them, without a device."""

import itertools
import json
import sys
from dataclasses import replace

import numpy as np
import pytest

from core import RenderSettings, SceneError
from core.checkpoint import Checkpoint, Provenance, Ranges, merge
from core.formats.checkpoints import read_checkpoint, write_checkpoint
from core.formats.images import read_channels, write_channels, write_image
from tests.full_disk import full_disk

SETTINGS = RenderSettings(resolution=(40, 30), transparent=True)
PIXELS = 40 * 30
SAMPLES = np.random.default_rng(0).random((12, 30, 40, 4))  # Colour and transparency.


def checkpoint_of(first, stop, **settings):
    mean = SAMPLES[first:stop].mean(axis=0)
    provenance = Provenance(
        estimator=1,
        settings=replace(SETTINGS, first_sample=first, **settings),
        hashes={"camera": "a"},
        scene="s",
        camera={},
    )
    return Checkpoint(
        provenance=provenance,
        ranges=Ranges(PIXELS, (range(first * PIXELS, stop * PIXELS),)),
        counts=np.full((30, 40), stop - first),
        color=mean[..., :3],
        transparency=mean[..., 3] if provenance.settings.transparent else None,
    )


@pytest.fixture
def path(tmp_path):
    write_checkpoint(tmp_path / "a.exr", checkpoint_of(2, 5))
    return tmp_path / "a.exr"


def test_parts_merge_to_the_mean_of_their_samples_in_any_order(tmp_path):
    parts = []
    for first, stop in itertools.pairwise([0, 1, 7, 9, 12]):
        write_checkpoint(path := tmp_path / f"{first}.exr", checkpoint_of(first, stop))
        parts.append((path.name, read_checkpoint(path)))
    for order in itertools.permutations(parts):
        whole = merge(order)
        np.testing.assert_allclose(np.dstack([whole.color, whole.transparency]), SAMPLES.mean(0), rtol=1e-6)
        assert (whole.ranges.spans, whole.provenance.settings.first_sample) == ((range(12 * PIXELS),), 0)


def test_a_plain_file_is_just_rgb(tmp_path):
    write_checkpoint(tmp_path / "a.exr", checkpoint_of(0, 3, transparent=False))
    assert list(read_channels(tmp_path / "a.exr")[0]) == ["R", "G", "B"]


def test_a_denoised_file_gives_its_raw_samples(path):
    write_checkpoint(path, checkpoint_of(0, 3), denoised=np.zeros((30, 40, 3)))
    np.testing.assert_allclose(read_checkpoint(path).color, checkpoint_of(0, 3).color, rtol=1e-6)


def test_a_pixel_that_lost_a_sample_weighs_less(path):
    checkpoint = checkpoint_of(0, 3)
    checkpoint.counts[0, 0], checkpoint.color[0, 0] = 2, SAMPLES[1:3, 0, 0, :3].mean(axis=0)
    write_checkpoint(path, checkpoint)
    whole = merge([("a", read_checkpoint(path)), ("b", checkpoint_of(3, 12))])
    np.testing.assert_allclose(whole.color[0, 0], SAMPLES[1:, 0, 0, :3].mean(axis=0), rtol=1e-6)


def test_an_overlap_names_both_files_and_the_samples():
    with pytest.raises(SceneError, match=r"^c: the ranges overlap in samples 2 to 3, which a has too$"):
        merge([("a", checkpoint_of(0, 4)), ("b", checkpoint_of(8, 9)), ("c", checkpoint_of(2, 6))])


def edit_header(**changes):
    return lambda channels, text: (channels, json.dumps(json.loads(text) | changes))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda channels, _: (channels, ""), "no sample ranges"),
        (lambda channels, _: (channels, "[1]"), "no sample ranges"),
        (edit_header(version=3), "its format is version 3"),
        (edit_header(estimator="new"), "estimator: must be a whole number"),
        (edit_header(ranges=[{"first": -1, "samples": 1}]), r"ranges\[0\].first: must be at least 0"),
        (edit_header(ranges=[{"first": 0, "samples": 2}] * 2), "overlap"),
        (edit_header(ranges=[{"first": 0, "samples": 2, "pixels": 7}]), "lost its channel samples.X"),
        (edit_header(settings={"depth": 0}), "depth must be"),
        (lambda channels, text: ({n: c[:8] for n, c in channels.items()}, text), "resized or cropped"),
        (lambda channels, text: (channels | {"G": channels["G"] * 2}, text), "have been edited"),
        (lambda channels, text: ({n: channels[n] for n in "RGB"}, text), "lost its channel A"),
        (
            lambda channels, text: (channels | {"G": channels["G"] * np.nan}, text),
            "G has values that are not",
        ),
    ],
)
def test_a_file_that_was_changed_is_refused_with_the_cause(path, edit, cause):
    write_channels(path, *edit(*read_channels(path)))
    with pytest.raises(SceneError, match=rf"^.*a\.exr: .*{cause}"):
        read_checkpoint(path)


def test_only_an_exr_is_a_frame(tmp_path):
    write_image(tmp_path / "a.hdr", SAMPLES[0, ..., :3])
    with pytest.raises(SceneError, match=r"only an \.exr"):
        read_checkpoint(tmp_path / "a.hdr")


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on a file's size")
@pytest.mark.parametrize("missing_bytes", [1, 100, 3000, 15000])
def test_a_disk_that_fills_up_at_any_byte_leaves_the_last_file_whole(path, tmp_path, missing_bytes):
    write_checkpoint(larger := tmp_path / "b.exr", checkpoint_of(0, 9))
    size, last = larger.stat().st_size, path.read_bytes()
    larger.unlink()
    with full_disk(size - missing_bytes), pytest.raises(OSError):
        write_checkpoint(path, checkpoint_of(0, 9))
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], last)
