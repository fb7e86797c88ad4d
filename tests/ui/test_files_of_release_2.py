"""Release 2.0 wrote all that is in tests/data/release2, with `--guiding`. No file there may ever change."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from core import load_scene
from core.formats.checkpoints import read_checkpoint
from core.formats.images import read_channels
from core.sequence.job import SequenceJob
from tests.stage import DATA
from ui.viewport.copies import Note, claim_abandoned


@pytest.fixture(autouse=True)
def samples(in_an_empty_folder):
    shutil.copytree(DATA / "release2", ".", dirs_exist_ok=True)


def test_a_saved_scene_opens_with_its_assets(caplog):
    scene = load_scene("product.json")
    (card, floor), (softbox,) = scene.objects, scene.lights
    assert card.shape.positions.tolist() == [[-1, 0, 0], [1, 0, 0], [1, 2, 0], [-1, 2, 0]]
    assert card.shape.uvs.tolist() == [[0, 1], [1, 1], [1, 0], [0, 0]]
    assert card.material.base_color_texture.pixels.tolist() == [[[200, 100, 50, 255], [10, 20, 30, 255]]]
    assert scene.environment.radiance_map().tolist() == [[[1, 0.5, 0.25], [0.25, 0.5, 1]]]
    assert (floor.shadow_catcher, softbox.size, softbox.temperature) == (True, (2, 1), 4000)
    assert (scene.camera.shift, caplog.text) == ((0.125, 0), "")


@pytest.mark.parametrize(("name", "flags"), [("product.exr", []), ("product-matte.exr", ["--transparent"])])
def test_an_exr_of_version_2_opens_whole_and_is_of_its_scene(wavelight, job_for, name, flags):
    old, description = read_channels(Path(name))
    assert json.loads(description)["version"] == 2
    assert job_for("product.json", "--resume", name, "--spp", 8, "--guiding", *flags).earlier.samples == 4

    # Merging writes all that was read, but for the denoised picture.
    assert wavelight("--merge", name, "--out", "again.exr").status == 0
    new, _ = read_channels(Path("again.exr"))
    assert new.keys() == old.keys()
    for channel in old.keys() - (set() if flags else set("RGB")):
        np.testing.assert_allclose(new[channel], old[channel], atol=1e-6, err_msg=channel)


def test_an_exr_with_photons_and_guiding_resumes(wavelight):
    old = read_checkpoint(Path("glass.exr"))
    outcome = wavelight("glass.json", "--resume", "glass.exr", "--spp", 17, "--guiding", "--out", "glass.exr")
    new = read_checkpoint(Path("glass.exr"))
    assert (outcome.status, old.samples, new.samples, new.provenance.settings.caustics) == (0, 16, 17, True)
    added = 17 * new.color - 16 * old.color
    assert added.min() > -1e-4 and added.mean() > 0


@pytest.mark.parametrize(
    ("out", "missing"),
    [("shot.####.png", [1, 2]), ("shot.####.exr", [1, 2]), ("begun.mp4", [1, 2]), ("whole.mp4", [])],
)
def test_a_sequence_lacks_only_the_frames_that_it_had_not_finished(job_for, out, missing):
    job = job_for("glass.json", "--shutter", 0.5, "--guiding", "--out", out)
    with closing(SequenceJob(job.sequence)) as sequence:
        assert list(sequence.missing) == missing


def test_a_recovery_copy_is_found_with_its_note():
    (copy,) = claim_abandoned(Path("recovery"))
    copy.release()
    assert copy.read_note() == Note("/scenes/glass.json", (1_700_000_000 * 10**9, 576), ("env",))
    assert load_scene(copy.path).environment.source == (0.5, 0.5, 0.5)
