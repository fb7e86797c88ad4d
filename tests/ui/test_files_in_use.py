"""On Windows a viewer, a virus scanner or a merge may have a file open, which then cannot be replaced."""

import signal
from pathlib import Path

import pytest

from core import load_scene
from core.formats import save_scene
from core.formats.checkpoints import read_checkpoint
from tests.open_files import OpenFiles

REASON = "Another program has it open"
CHECKPOINTS = ["--checkpoint", 1e-9, "--wave-size", 192]


@pytest.fixture
def others(monkeypatch, spare_folders):
    return OpenFiles(monkeypatch)


def files():
    return sorted(path.as_posix() for path in Path().rglob("*") if path.is_file())


def samples():
    return {name: read_checkpoint(Path(name)).samples for name in files() if name.endswith(".exr")}


@pytest.mark.parametrize("pattern", ["a.exr", ".partial-*.exr"])
def test_a_file_that_is_open_for_a_moment_is_waited_for(render, box, others, pattern):
    render(box, "--out", "a.exr")
    others.hold(pattern, seconds=1)
    assert render(box, "--spp", 3, "--out", "a.exr").status == 0
    assert samples() == {"a.exr": 3}


@pytest.mark.parametrize("spp", [1, 3])
def test_an_image_whose_file_stays_open_is_kept_elsewhere(render, box, others, spp):
    render(box, "--out", "a.exr")
    others.hold(str(Path("a.exr").resolve()))
    outcome = render(box, "--spp", spp, "--out", str(Path("a.exr").resolve()))
    assert outcome.status == 1 and REASON in outcome.err
    assert samples() == {"a.exr": 2, "home/a.exr": spp}


def test_checkpoints_go_beside_a_file_for_as_long_as_it_is_open(render, box, others, at_sample):
    def look_and_close():
        seen.append(samples())
        others.close()
        at_sample(8, lambda: seen.append(samples()))

    seen = []
    at_sample(3, lambda: (others.hold("a.exr"), at_sample(6, look_and_close)))
    outcome = render(box, "--spp", 9, *CHECKPOINTS, "--out", "a.exr")
    assert seen == [{"a.exr": 2, "a.checkpoint.exr": 5}, {"a.exr": 7}]
    assert (outcome.status, samples(), outcome.err.count(REASON)) == (0, {"a.exr": 9}, 1)


def test_an_interrupted_picture_keeps_its_samples_though_its_checkpoint_is_open(
    render, box, others, at_sample
):
    at_sample(3, lambda: (others.hold("a.checkpoint.exr"), signal.raise_signal(signal.SIGINT)))
    outcome = render(box, "--spp", 5, *CHECKPOINTS, "--out", "a.png")
    assert samples() == {"a.checkpoint.exr": 2, "a.checkpoint-2.exr": 3}
    assert REASON in outcome.err and "Checkpoints go to a.checkpoint-2.exr" in outcome.err


def test_a_resumed_file_that_is_open_costs_no_samples(render, box, others):
    render(box, "--out", "a.exr")
    others.hold("a.exr")
    outcome = render(box, "--resume", "a.exr", "--spp", 5, "--out", "a.png")
    assert samples() == {"a.exr": 2, "a.checkpoint.exr": 5}
    assert REASON in outcome.err and "a.checkpoint.exr holds 5 samples" in outcome.err


def test_a_checkpoint_that_cannot_be_deleted_ends_no_render(render, box, others, at_sample):
    render(box, "--spp", 4, "--out", "a.exr")
    at_sample(3, lambda: others.hold("a.checkpoint.exr"))
    outcome = render(box, "--spp", 8, *CHECKPOINTS, "--out", "a.exr")
    assert (outcome.status, samples()) == (0, {"a.exr": 8, "a.checkpoint.exr": 2})
    assert outcome.err.count("a.checkpoint.exr is no longer needed") == 1


def test_samples_that_cannot_be_read_for_a_moment_are_not_taken_for_none(render, box, others, monkeypatch):
    """A program may open a file without sharing it."""
    import OpenImageIO

    def open_in_python(path, *arguments, real=Path.open, **options):
        others.refuse_if_held(path)
        return real(path, *arguments, **options)

    def open_in_library(name, config, real=OpenImageIO.ImageInput.open):
        try:
            others.refuse_if_held(name)
        except PermissionError:
            return None
        return real(name, config)

    render(box, "--spp", 8, "--out", "a.exr")
    monkeypatch.setattr(Path, "open", open_in_python)
    monkeypatch.setattr(OpenImageIO.ImageInput, "open", open_in_library)
    others.hold("a.exr", seconds=1)
    render(box, "--spp", 1, "--out", "a.exr")
    assert samples() == {"a.exr": 1, "a.8spp.exr": 8}


def test_a_scene_file_that_stays_open_is_named_and_left_as_it_was(box, others):
    Path("a.json").write_text("old")
    others.hold("a.json")
    with pytest.raises(OSError, match=rf"{REASON}.*a\.json"):
        save_scene(load_scene(box), "a.json")
    assert (files(), Path("a.json").read_text()) == (["a.json"], "old")
