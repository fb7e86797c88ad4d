"""The samples of two estimators are never mixed, and never replace each other."""

import json
import shutil
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from core import Renderer, SceneError, load_scene
from core.checkpoint.estimator import ESTIMATOR_VERSION
from core.formats.checkpoints import read_checkpoint
from core.formats.images import read_channels, write_channels

RELEASED = Path(__file__).parents[1] / "data" / "version1.exr"
OTHER = ESTIMATOR_VERSION + 1
REFUSAL = f"its samples are from version {OTHER} of the estimator, not 1"


def header(name):
    return json.loads(read_channels(Path(name))[1])


def restate(name, **changes):
    """Makes a file as another release would have saved it, and returns its bytes."""
    write_channels(Path(name), read_channels(Path(name))[0], json.dumps(header(name) | changes))
    return Path(name).read_bytes()


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.fixture
def foreign(render, box):
    """The bytes of a.exr, which has samples 0 and 1 of another estimator."""
    render(box, "--out", "a.exr")
    assert header("a.exr")["estimator"] == 1
    return restate("a.exr", estimator=OTHER)


def test_a_file_of_release_1_0_is_version_1_and_merges_with_a_new_range(wavelight, box):
    shutil.copy(RELEASED, "old.exr")
    assert "estimator" not in header("old.exr")
    old = read_checkpoint(Path("old.exr"))
    assert old.provenance.estimator == 1

    size = "x".join(map(str, old.provenance.settings.resolution))
    flags = ["--res", size, "--first-sample", 100, "--spp", 2, "--no-caustics"]
    wavelight(box, "--headless", *flags, "--out", "new.exr")
    assert wavelight("--merge", "old.exr", "new.exr", "--out", "both.exr").status == 0
    assert read_checkpoint(Path("both.exr")).samples == old.samples + 2


@pytest.mark.parametrize("flags", [[], ["--cluster", "local"]])
def test_resuming_is_refused_and_leaves_the_file(render, box, foreign, flags):
    outcome = render(box, "--resume", "a.exr", "--out", "a.exr", "--spp", 4, *flags)
    assert (outcome.status, files()) == (2, {"a.exr": foreign})
    assert f"a.exr: it does not match this render: {REFUSAL}" in outcome.err


def test_so_it_is_in_python_where_saving_then_keeps_the_file(box, arch, foreign):
    scene = load_scene(box)
    renderer = Renderer(scene, replace(scene.settings, resolution=(16, 12), spp=4), arch=arch)
    with pytest.raises(SceneError, match=REFUSAL):
        renderer.resume("a.exr")
    renderer.render()
    renderer.save("a.exr")
    assert (files()["a.2spp.exr"], header("a.exr")["samples"]) == (foreign, 4)


def test_ranges_merge_only_with_their_own_kind(render, wavelight, box, foreign):
    render(box, "--first-sample", 2, "--out", "b.exr")
    before = files()
    outcome = wavelight("--merge", "b.exr", "a.exr", "--out", "a.exr")
    assert (outcome.status, files()) == (2, before)
    assert f"a.exr: it does not match b.exr: {REFUSAL}" in outcome.err

    restate("b.exr", estimator=OTHER)
    assert wavelight("--merge", "b.exr", "a.exr", "--out", "both.exr").status == 0
    a, b, both = (read_checkpoint(Path(f"{name}.exr")) for name in ("a", "b", "both"))
    assert (both.provenance.estimator, both.samples) == (OTHER, 4)
    np.testing.assert_allclose(both.color, (a.color + b.color) / 2, rtol=1e-6)


@pytest.mark.parametrize("flags", [["--spp", 8], ["--fovy", 20], ["--checkpoint", 1e-9, "--wave-size", 64]])
def test_a_fresh_run_moves_the_file_aside(render, box, foreign, flags):
    outcome = render(box, *flags, "--out", "a.exr")
    assert (outcome.status, sorted(files())) == (0, ["a.2spp.exr", "a.exr"])
    assert files()["a.2spp.exr"] == foreign
    assert "--resume." not in outcome.err


def test_even_if_it_cannot_read_that_format(render, box, foreign):
    later = restate("a.exr", version=3, estimator=1, ranges="in another form")
    assert render(box, "--out", "a.exr").status == 0
    assert files()["a.old.exr"] == later


@pytest.mark.parametrize("ending", ["signal", "time"])
def test_an_unfinished_run_leaves_even_an_unfinished_file(render, box, at_sample, foreign, ending):
    unfinished = restate("a.exr", settings=header("a.exr")["settings"] | {"spp": 100})
    if ending == "signal":
        at_sample(3, lambda: signal.raise_signal(signal.SIGINT))
    limit = ["--time", 1e-9, "--wave-size", 192] if ending == "time" else []
    render(box, "--spp", 100, *limit, "--out", "a.exr")
    assert files()["a.exr"] == unfinished
    assert header("a-2.exr")["estimator"] == 1
