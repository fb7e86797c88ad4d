"""Bounces at glass are free unless the depth is stated, wherever the two settings come from or go."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import pytest

from core import RenderSettings, load_scene
from core.formats import save_scene
from tests.stage import DATA
from ui.inspect.comparison import Comparison
from ui.session.changes import without_flags
from ui.session.session import Session


def depths(settings):
    return settings.depth, settings.glass_depth


def stated_in(path):
    content = json.loads(Path(path).read_text())
    return content["Camera"].get("DEPTH"), content.get("Settings", {}).get("GLASS_DEPTH")


@pytest.fixture
def stating(edited_box):
    """Writes the box with those depths, of which None is left out."""

    def write(depth=None, glass_depth=None):
        def edit(box):
            del box["Camera"]["DEPTH"]
            box["Camera"] |= {} if depth is None else {"DEPTH": depth}
            box["Settings"] = {} if glass_depth is None else {"GLASS_DEPTH": glass_depth}

        return edited_box(edit)

    return write


@pytest.fixture
def session(job_for, arch, stating):
    return Session(job_for(stating(), "--arch", arch, "--spp", 2), resolution=(16, 12))


@pytest.mark.parametrize(
    ("in_file", "flags", "expected"),
    [
        ((), [], (8, 32)),
        ((), ["--depth", 8], (8, 0)),
        ((), ["--glass-depth", 3], (8, 3)),
        ((), ["--depth", 4, "--glass-depth", 32], (4, 32)),
        ((8,), [], (8, 0)),
        ((8,), ["--glass-depth", 5], (8, 5)),
        ((None, 32), ["--depth", 4], (4, 32)),
    ],
)
def test_a_flag_or_a_key_states_a_depth(job_for, stating, in_file, flags, expected):
    assert depths(job_for(stating(*in_file), *flags).scene.settings) == expected


def test_the_keys_and_the_opposite_flag(job_for):
    sample = DATA / "version1-caustics.json"
    assert load_scene(sample).settings == RenderSettings(depth=5, glass_depth=7, caustics=False)
    assert job_for(sample, "--caustics").scene.settings.caustics


@pytest.mark.parametrize("stated", [(None, None), (8, None), (None, 32), (8, 32), (8, 0), (None, 0)])
def test_saving_and_pickling_state_nothing_and_forget_nothing(stating, stated):
    scene = load_scene(stating(*stated))
    settings = pickle.loads(pickle.dumps(replace(scene.settings, seed=3)))
    save_scene(replace(scene, settings=settings), "saved.json")
    assert stated_in("saved.json") == stated


def test_the_window_saves_the_depths_only_once_one_is_moved(session):
    def saved():
        save_scene(without_flags(session.job, replace(session.scene, settings=session.settings)), "a.json")
        return stated_in("a.json")

    session.change_settings(depth=8, glass_depth=32, roulette=False)  # The panel gives back all its values.
    assert saved() == (None, None)
    session.change_settings(depth=5, glass_depth=32)
    assert depths(session.renderer.settings) == saved() == (5, 32)


def test_the_window_follows_a_file_that_starts_or_stops_stating_the_depth(session, stating):
    assert session.reload(session.job.with_scene(str(stating(8))))
    assert depths(session.settings) == (8, 0)
    assert session.open(session.job.with_scene(str(DATA / "pyramid.gltf")))
    assert depths(session.settings) == (8, 32)


def test_side_b_differs_only_in_the_depth_that_it_was_given(session):
    assert depths(Comparison(session, {"depth": 3}).b.settings) == (3, 32)


def test_flipping_caustics_shows_the_raw_samples(session):
    session.change_settings(caustics=False)
    assert session.shows_raw
