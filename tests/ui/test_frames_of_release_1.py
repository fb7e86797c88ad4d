"""Release 1.0 rendered each EXR in tests/data/release1 from the scene of its name, with four samples."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from core import Renderer, SceneError, load_scene
from core.formats.checkpoints import read_checkpoint
from core.formats.images import read_channels
from tests.stage import DATA, render

PLAIN = "so it goes on with --no-caustics --glass-depth 0"
REASON = "was wrong for rough solid glass with a changed specular"


@pytest.fixture(autouse=True)
def samples(in_an_empty_folder):
    shutil.copytree(DATA / "release1", ".", dirs_exist_ok=True)


def read(name):
    return read_checkpoint(Path(name))


def versions(name):
    header = json.loads(read_channels(Path(name))[1])
    return header["version"], header["estimator"]


def test_the_old_command_resumes_as_plain_path_tracing_again_and_again(wavelight):
    for spp in (6, 8):
        outcome = wavelight("glass.json", "--resume", "glass.exr", "--spp", spp, "--out", "glass.exr")
        assert (outcome.status, outcome.err.count(PLAIN), versions("glass.exr")) == (0, 1, (1, 1))
    single = render(load_scene("glass.json"), spp=8, caustics=False, glass_depth=0)
    assert (
        np.isclose(read("glass.exr").color, single, rtol=1e-3).mean() > 0.97
    )  # A rare path rounds otherwise.


@pytest.mark.parametrize(
    ("flags", "cause"), [(["--caustics"], "caustics is off, not on"), (["--glass-depth", 32], "is 0, not 32")]
)
def test_a_flag_that_conflicts_is_an_error(wavelight, flags, cause):
    outcome = wavelight("glass.json", "--resume", "glass.exr", "--spp", 8, *flags)
    assert (outcome.status, cause in outcome.err, PLAIN in outcome.err) == (2, True, False)


def test_python_resumes_it_likewise(arch):
    scene = load_scene("glass.json")
    renderer = Renderer(scene, replace(scene.settings, spp=6), arch=arch)
    renderer.resume("glass.exr")
    assert (renderer.samples, renderer.settings.caustics, renderer.settings.glass_depth) == (4, False, 0)
    renderer.render()
    assert renderer.samples == 6


def test_without_glass_or_mirrors_old_and_new_samples_mix(wavelight):
    assert wavelight("matte.json", "--headless", "--first-sample", 4, "--out", "new.exr").status == 0
    assert wavelight("--merge", "matte.exr", "new.exr", "--out", "both.exr").status == 0
    assert (versions("new.exr"), read("both.exr").samples) == ((1, 1), 8)
    outcome = wavelight("matte.json", "--resume", "matte.exr", "--spp", 6, "--caustics", "--out", "matte.exr")
    assert (outcome.status, PLAIN in outcome.err) == (0, False)


@pytest.mark.parametrize(("name", "expected"), [("glass", (2, 1)), ("mended", (2, 2))])
def test_a_new_render_of_another_image_keeps_the_old_and_is_closed_to_release_1_0(wavelight, name, expected):
    old = Path(f"{name}.exr").read_bytes()
    assert wavelight(f"{name}.json", "--headless", "--out", f"{name}.exr").status == 0
    assert (Path(f"{name}.4spp.exr").read_bytes(), versions(f"{name}.exr")) == (old, expected)


def test_a_finished_render_of_another_scene_still_replaces_it(wavelight):
    assert wavelight("mended.json", "--headless", "--out", "matte.exr").status == 0
    assert list(Path().glob("matte*.exr")) == [Path("matte.exr")]


def test_where_it_was_wrong_it_takes_no_more_samples(wavelight, arch):
    outcome = wavelight("mended.json", "--resume", "mended.exr", "--spp", 8)
    assert (outcome.status, REASON in outcome.err, "With --spp 4" in outcome.err) == (2, True, True)

    renderer = Renderer(load_scene("mended.json"), arch=arch)
    renderer.resume("mended.exr")
    renderer.update(settings=replace(renderer.settings, spp=8))
    with pytest.raises(SceneError, match=REASON):
        renderer.render()
    renderer.restart()
    renderer.render()
    assert renderer.checkpoint().provenance.estimator == 2


def test_yet_it_merges_with_its_own_kind_alone(wavelight):
    assert wavelight("--merge", "mended.exr", "mended-part2.exr", "--out", "both.exr").status == 0
    assert (read("both.exr").samples, versions("both.exr")) == (8, (1, 1))
    flags = ["--no-caustics", "--glass-depth", 0, "--first-sample", 4]
    assert wavelight("mended.json", "--headless", *flags, "--out", "new.exr").status == 0
    outcome = wavelight("--merge", "mended.exr", "new.exr", "--out", "mixed.exr")
    assert (outcome.status, "version 2 of the estimator, not 1" in outcome.err) == (2, True)


@pytest.mark.parametrize(("name", "flags"), [("mended", []), ("mended-adaptive", ["--noise-threshold", 0.1])])
def test_and_it_denoises(wavelight, name, flags):
    assert (
        wavelight("mended.json", "--resume", f"{name}.exr", *flags, "--denoise", "--out", "a.exr").status == 0
    )
    assert versions("a.exr") == (1, 1)
    np.testing.assert_allclose(read("a.exr").color, read(f"{name}.exr").color, rtol=1e-6)
    channels, _ = read_channels(Path("a.exr"))
    assert not np.allclose(channels["R"], channels["raw.R"], rtol=0.01)


# sheets.gltf has a decal, a card from behind, a near plane that cuts, and lights of Blender 3.3.
# ground.gltf has no camera, and a card on a huge ground.
GLTF_FLAGS = "--res", "8x8", "--depth", 2


@pytest.mark.parametrize("name", ["sheets", "ground"])
def test_a_gltf_goes_on_with_the_defaults_that_it_began_with(wavelight, arch, name):
    old = read(f"{name}.exr")
    for spp in (6, 8):
        outcome = wavelight(
            f"{name}.gltf", *GLTF_FLAGS, "--resume", f"{name}.exr", "--spp", spp, "--out", f"{name}.exr"
        )
        assert (outcome.status, outcome.err.count("keeps the defaults of release 1.0")) == (0, 1)
    new = read(f"{name}.exr")
    assert (new.samples, new.provenance.hashes) == (8, old.provenance.hashes)
    assert new.color.mean() == pytest.approx(old.color.mean(), rel=0.05)

    renderer = Renderer(load_scene(f"{name}.gltf"), old.provenance.settings, arch=arch)
    renderer.resume(f"{name}.exr")
    assert renderer.checkpoint().provenance.hashes == old.provenance.hashes


@pytest.mark.parametrize(
    "flag",
    [("--back-faces", "hide"), ("--env", "none"), ("--near", 1), ("--light-scale", 2), ("--aperture", 0.1)],
)
def test_but_not_against_a_flag(wavelight, flag):
    outcome = wavelight("sheets.gltf", *GLTF_FLAGS, "--resume", "sheets.exr", "--spp", 6, *flag)
    assert (outcome.status, "it does not match this render" in outcome.err) == (2, True)


# hidden.gltf has a red card that is hidden, and that release 1.0 drew. hidden.exr has AOVs.
HIDDEN = "hidden.gltf", "--res", "16x16", "--depth", 2
ALONE = "denoised without the scene's help"


def test_a_model_that_it_misread_denoises_as_the_picture_that_it_is(wavelight):
    old = read("hidden.exr")
    assert wavelight("--merge", "hidden.exr", "hidden-part2.exr", "--out", "both.exr").status == 0
    for name, depth, out in (
        ("hidden.exr", 2, "hidden.exr"),
        ("hidden.exr", 256, "again.exr"),
        ("both.exr", 2, "both.exr"),
    ):
        outcome = wavelight(*HIDDEN, "--depth", depth, "--resume", name, "--denoise", "--out", out)
        assert (outcome.status, outcome.err.count(ALONE), versions(out)) == (0, 1, (1, 1))
    new = read("again.exr")
    assert new.provenance.matches(old.provenance)
    np.testing.assert_allclose(new.color, old.color, rtol=1e-6)
    np.testing.assert_equal(dict(new.aovs), dict(old.aovs))

    # The card is evenly lit, so all that varies on it is noise.
    denoised = np.dstack([read_channels(Path("hidden.exr"))[0][channel] for channel in "RGB"])
    card = np.s_[5:11, 5:11]
    assert denoised[card].mean(axis=(0, 1)) == pytest.approx(old.color[card].mean(axis=(0, 1)), rel=0.15)
    assert denoised[card][..., 0].std() < old.color[card][..., 0].std() / 2


@pytest.mark.parametrize("flags", [(), ("--denoise", "--spp", 6)])
def test_for_anything_else_it_is_refused_with_advice(wavelight, flags):
    outcome = wavelight(*HIDDEN, "--resume", "hidden.exr", *flags)
    assert (outcome.status, "--spp 4 --denoise still denoises it" in outcome.err) == (2, True)


def test_a_frame_of_another_file_or_of_this_release_is_not_denoised_so(wavelight):
    assert wavelight(*HIDDEN, "--headless", "--spp", 4, "--fovy", 30, "--out", "new.exr").status == 0
    for scene, frame in (("hidden.gltf", "new.exr"), ("ground.gltf", "hidden.exr")):
        outcome = wavelight(scene, *HIDDEN[1:], "--resume", frame, "--denoise")
        assert (outcome.status, "it does not match this render" in outcome.err) == (2, True)


def test_the_present_scene_has_no_part_in_such_a_picture_and_a_denoised_file_stays(wavelight):
    denoising = *HIDDEN, "--resume", "hidden.exr", "--denoise", "--out"
    assert wavelight(*denoising, "misread.png").status == 0
    model = Path("hidden.gltf")
    model.write_text(model.read_text().replace("[0, 1, 4]", "[1, 3, 2]").replace("0.5, 0.5, 0.5", "0, 1, 0"))
    assert wavelight(*denoising, "edited.png").status == 0
    misread, edited = Image.open("misread.png"), Image.open("edited.png")
    np.testing.assert_array_equal(edited, misread)
    assert json.loads(edited.info["Description"])["camera"]["eye"] == [0, 1, 4]

    assert wavelight(*denoising, "hidden.exr").status == 0
    before = Path("hidden.exr").read_bytes()
    outcome = wavelight(*denoising, "hidden.exr")
    assert (outcome.status, "it is denoised already" in outcome.err) == (2, True)
    assert Path("hidden.exr").read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new", "part"),
    [
        ("[0, 2, 4]", "[3, 2, 4]", "camera"),
        ("0.8, 0]", "2, 0]", "geometry"),
        ("0.7, 0.2", "0, 1", "materials"),
    ],
)
def test_an_edit_that_no_misreading_explains_is_refused(wavelight, old, new, part):
    scene = Path("matte.json")
    scene.write_text(scene.read_text().replace(old, new))
    outcome = wavelight("matte.json", "--resume", "matte.exr", "--denoise")
    assert (outcome.status, outcome.err.strip().endswith(f"different {part}")) == (2, True)
