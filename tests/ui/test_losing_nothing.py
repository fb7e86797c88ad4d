"""No output replaces a file that the scene reads, a finished image, or samples that it lacks."""

import json
import os
import shutil
import signal
import stat
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from core import Renderer, SceneError, load_scene
from core.formats import atomic, save_scene
from core.formats.atomic import stamp, write_atomically
from core.formats.checkpoints import read_checkpoint
from core.formats.destination import Destination, Ending, save_under_a_free_name
from core.formats.images import write_image

DATA = Path(__file__).parents[1] / "data"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it has no such links and modes")


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def samples():
    return {path.name: read_checkpoint(path).samples for path in Path().glob("*.exr")}


@pytest.fixture
def studio(edited_box):
    """A scene that reads a file of each kind."""
    Image.new("RGB", (2, 2), "red").save("duck.png")
    write_image(Path("studio.exr"), np.ones((2, 4, 3)))
    np.save("smoke.npy", np.ones((2, 2, 2), np.float32))
    model = json.loads((DATA / "pyramid.gltf").read_text())
    model |= {"images": [{"uri": "duck.png"}], "textures": [{"source": 0}]}
    model["materials"][0].setdefault("pbrMetallicRoughness", {})["baseColorTexture"] = {"index": 0}
    Path("duck.gltf").write_text(json.dumps(model))

    def edit(document):
        document["Environment"] = {"FILE": "studio.exr"}
        document["Objects"].append({"TYPE": "mesh", "FILE": "duck.gltf"})
        document["Medium"] = {"DENSITY": 0.01, "GRID": "smoke.npy"}

    return edited_box(edit, "studio.json")


@pytest.mark.parametrize(
    ("flag", "name"),
    [
        ("--out", "duck.png"),
        ("--out", "studio.exr"),
        ("--sample-map", "duck.png"),
        ("--stats", "duck.gltf"),
        ("--timing", "smoke.npy"),
        ("--out", str(Path("new/../duck.png"))),
    ],
)
def test_no_output_replaces_a_file_that_the_scene_reads(render, studio, flag, name):
    before = contents()
    outcome = render(studio, flag, name)
    assert (outcome.status, contents()) == (2, before)
    assert outcome.err.endswith(f"{flag}: {name} is a file that the scene reads; choose another name\n")


@posix_only
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_nor_under_another_name(render, studio, link):
    link("duck.png", "other.png")
    assert render("duck.gltf", "--out", "other.png").status == 2


def test_nor_from_python(box, arch):
    write_image(Path("studio.exr"), np.ones((2, 4, 3)))
    Path("a.json").write_text(
        json.dumps(json.loads(box.read_text()) | {"Environment": {"FILE": "studio.exr"}})
    )
    scene, before = load_scene("a.json"), contents()
    with pytest.raises(SceneError, match="that the scene reads"):
        Renderer(scene, replace(scene.settings, resolution=(4, 3)), arch=arch).save("studio.exr")
    assert contents() == before


@pytest.mark.parametrize("flags", [["--spp", 1], ["--spp", 9, "--first-sample", 4]])
def test_a_finished_run_moves_the_samples_that_it_lacks_aside(render, box, flags):
    render(box, "--spp", 8, "--out", "a.exr")
    earlier = Path("a.exr").read_bytes()
    outcome = render(box, *flags, "--out", "a.exr")
    assert (outcome.status, samples()) == (0, {"a.exr": flags[1], "a.8spp.exr": 8})
    assert Path("a.8spp.exr").read_bytes() == earlier
    assert "It is now a.8spp.exr" in outcome.err


def test_so_does_one_whose_path_leads_through_a_missing_folder(render, box):
    render(box, "--spp", 8, "--out", "a.exr")
    render(box, "--spp", 1, "--checkpoint", 1e-9, "--wave-size", 64, "--out", "new/../a.exr")
    assert samples() == {"a.exr": 1, "a.8spp.exr": 8}


def test_so_does_a_merge_and_so_does_python(render, wavelight, box, arch):
    render(box, "--spp", 1, "--out", "one.exr")
    for name in ("a.exr", "b.exr"):
        render(box, "--spp", 8, "--out", name)
    assert wavelight("--merge", "one.exr", "--out", "a.exr").status == 0
    scene = load_scene(box)
    renderer = Renderer(scene, replace(scene.settings, resolution=(16, 12)), arch=arch)
    renderer.step(1)
    renderer.save("b.exr")
    assert samples() == {"one.exr": 1, "a.exr": 1, "a.8spp.exr": 8, "b.exr": 1, "b.8spp.exr": 8}


def test_an_adaptive_run_is_compared_pixel_by_pixel(render, box):
    for threshold in (0.1, 0.5):
        render(box, "--spp", 256, "--noise-threshold", threshold, "--out", "a.exr")
    found = samples()
    last = found.pop("a.exr")
    [earlier] = found.values()
    assert earlier > last


@pytest.mark.parametrize("name", ["a.exr", "a.png", "a.jpg"])
def test_ordinary_work_piles_up_no_copies(render, box, name):
    timed = ["--spp", 100, "--time", 1e-9, "--wave-size", 192]
    for flags in (timed, [*timed, "--depth", 2], [], [], ["--spp", 4], ["--spp", 1, "--fovy", 20]):
        render(box, *flags, "--out", name)
        assert list(contents()) == [name]


def test_the_same_samples_are_moved_aside_only_once(render, box):
    for spp in (8, 1, 8, 1):
        render(box, "--spp", spp, "--out", "a.exr")
    assert samples() == {"a.exr": 1, "a.8spp.exr": 8}


@pytest.mark.parametrize("name", ["a.exr", "a.png", "a.jpg", "a.hdr"])
@pytest.mark.parametrize("ending", ["signal", "time"])
def test_an_unfinished_image_never_replaces_a_finished_one(render, box, at_sample, name, ending):
    render(box, "--out", name)
    finished, numbered = Path(name).read_bytes(), name.replace("a.", "a-2.")
    flags = ["--time", 1e-9, "--wave-size", 192] if ending == "time" else []
    if ending == "signal":
        at_sample(3, lambda: signal.raise_signal(signal.SIGINT))
    outcome = render(box, "--depth", 2, "--spp", 8, *flags, "--out", name)
    assert Path(name).read_bytes() == finished
    assert outcome.out.startswith(f"Saved {numbered} ")
    assert f"{name} stays as it is" in outcome.err


def test_nor_does_a_checkpoint(render, box, at_sample):
    render(box, "--out", "a.exr")
    seen = []
    at_sample(5, lambda: seen.append(samples()))
    render(box, "--depth", 2, "--spp", 8, "--checkpoint", 1e-9, "--out", "a.exr")
    assert [*seen, samples()] == [{"a.exr": 2, "a.checkpoint.exr": 4}, {"a.exr": 8}]


def test_nor_does_a_merge_with_gaps(render, wavelight, box):
    render(box, "--depth", 2, "--out", "a.exr")
    for first in (0, 5):
        render(box, "--first-sample", first, "--out", f"{first}.exr")
    assert wavelight("--merge", "0.exr", "5.exr", "--out", "a.exr").out == "Saved a-2.exr (4 samples)\n"


def test_a_checkpoint_that_has_caught_up_leaves_finished_layers_alone(render, box, at_sample):
    render(box, "--aovs", "--out", "a.exr")
    seen = []
    at_sample(5, lambda: seen.append(bool(read_checkpoint(Path("a.exr")).aovs)))
    render(box, "--aovs", "--spp", 8, "--checkpoint", 1e-9, "--out", "a.exr")
    assert (seen, samples()) == ([True], {"a.exr": 8})


@pytest.mark.parametrize("name", ["a.exr", "a.png"])
def test_two_runs_with_one_out_both_keep_their_work(render, box, at_sample, name):
    at_sample(3, lambda: render(box, "--seed", 1, "--spp", 6, "--out", name))
    render(box, "--spp", 5, "--checkpoint", 1e-9, "--out", name)
    assert sorted(contents()) == [name.replace("a.", "a.6spp."), name]


def test_savers_that_race_lose_nothing():
    def save(number):
        def write(path):
            path.write_text(str(number))

        if number % 2:
            destinations[number].save(write, Ending.FINISHED if number % 4 == 1 else Ending.STOPPED)
        else:
            save_under_a_free_name(Path("a.png"), write)

    destinations = [Destination(Path("a.png")) for _ in range(32)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(save, range(32)))
    assert sorted(map(int, contents().values())) == list(range(32))


@pytest.mark.parametrize("looks", [1, 2])
def test_a_save_outlives_another_that_moves_the_file_aside_after_any_look_at_it(monkeypatch, looks):
    def stat_and_move(path, **options):
        status = stat(path, **options)
        seen.append(path.name)
        if path.name == "a.png" and seen.count("a.png") == looks and not os.path.lexists(".partial-lock"):
            path.rename("a.old.png")
        return status

    Path("a.png").write_text("theirs")
    destination, stat, seen = Destination(Path("a.png")), Path.stat, []
    with monkeypatch.context() as patch:
        patch.setattr(Path, "stat", stat_and_move)
        destination.save(lambda path: path.write_text("ours"), Ending.FINISHED)
    assert Path("a.png").read_text() == "ours"


def test_a_lock_is_not_taken_from_a_saver_that_is_only_slow(monkeypatch):
    """Time goes on only when the holder has shown a sign of life, or has had ample time to."""

    def sleep(_):
        before, deadline = stamp(Path(".partial-lock")), time.monotonic() + 10
        while stamp(Path(".partial-lock")) == before and time.monotonic() < deadline:
            time.sleep(0.001)
        seconds.append(atomic.LOCK_PATIENCE / 2)
        if len(seconds) == 5:
            holder.close()

    seconds = []
    monkeypatch.setattr(atomic, "HEARTBEAT_SECONDS", 0.01)
    monkeypatch.setattr(atomic, "time", SimpleNamespace(monotonic=lambda: sum(seconds), sleep=sleep))
    with ExitStack() as holder:
        holder.enter_context(atomic.locked(Path()))
        with atomic.locked(Path()):
            assert len(seconds) == 5


def test_a_lock_that_a_killed_process_left_is_taken_over(render, box, monkeypatch):
    monkeypatch.setattr("core.formats.atomic.LOCK_PATIENCE", 0.05)
    Path(".partial-lock").touch()
    assert (render(box, "--out", "a.png").status, list(contents())) == (0, ["a.png"])


@posix_only
@pytest.mark.parametrize("name", ["a.exr", "a.png", "a.json", "scene.json"])
def test_saving_keeps_a_link_and_a_mode(render, box, name):
    target = Path("private", name)
    target.parent.mkdir()
    target.touch(0o600)
    Path(name).symlink_to(target)
    if name == "scene.json":
        save_scene(load_scene(box), name)
    else:
        render(box, "--stats" if name == "a.json" else "--out", name)
    assert Path(name).is_symlink()
    assert (stat.S_IMODE(target.stat().st_mode), target.stat().st_size > 0) == (0o600, True)
    assert list(target.parent.iterdir()) == [target]


@posix_only
def test_a_draft_is_as_private_as_its_file():
    Path("a").touch(0o600)
    with write_atomically(Path("a")) as draft:
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600


def test_a_read_only_file_is_refused(render, box, monkeypatch):
    shutil.copy(box, "a.png")
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != "a.png")  # Root may write any.
    outcome = render(box, "--out", "a.png")
    assert (outcome.status, outcome.err) == (2, "error: --out: cannot write a.png: The file is read-only\n")
