"""The editors of media, subsurface scattering, diffuse transmission and dispersion, without a device."""

import logging
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from core import SceneError, load_scene
from core.scene import DensityGrid, Medium
from core.scene.change import Change
from tests.formats.editing import assert_same, with_objects
from ui.editing.selection import Selection
from ui.session.session import Session
from ui.viewport.loading import wait_for_loading
from ui.viewport.opening import Opener

CUBE, GLASS = 6, 8  # Objects of the box.
GROUPS = [f"{title} group" for title in ("Diffuse transmission", "Subsurface", "Medium", "Glass")]


class Easel:
    """In place of a renderer, which would compile for each new feature."""

    realtime = SimpleNamespace(forget=lambda: None)
    guiding = SimpleNamespace()

    def __init__(self, scene, settings, **_):
        self.scene, self.settings = scene, settings

    def update(self, *, scene, settings):
        change = Change(self.scene, scene, self.settings, settings)
        self.scene, self.settings = scene, settings
        return change

    def spare_bytes(self, settings):
        return np.inf


@pytest.fixture
def session(job_for, edited_box, monkeypatch, arch):
    monkeypatch.setattr("ui.session.live_render.Renderer", Easel)
    np.save("smoke.npy", np.full((2, 3, 4), 5))
    return Session(job_for(edited_box(lambda document: None), "--arch", arch), resolution=(16, 12))


def select(artist, index):
    artist.editor.select(Selection("object", index))
    artist.wait()


def material(artist, index):
    return artist.scene.objects[index].material


def name_grid(artist, name):
    artist.click("Choose a grid…")
    artist.wait()
    artist.io.add_input_characters_utf8(name)
    artist.wait()


def choose_grid(artist, name):
    name_grid(artist, name)
    artist.press("enter")
    wait_for_loading()
    artist.wait()


@pytest.mark.parametrize("surfaceless", [False, True])
def test_merely_showing_the_editors_changes_nothing(artist, surfaceless):
    grid = DensityGrid(np.ones((1, 1, 1)), file=Path("100%s ##\udcff.npy"))
    medium = Medium(sigma_a=(0.1, 0.7, 1e12), emission=(0.3, 0.1, 0), g=0.1, density=0.7, grid=grid)
    odd = {"dispersion": 7.7, "subsurface": 0.1, "subsurface_radius": (0.7, 0.1, 0), "medium": medium}
    changed = replace(material(artist, GLASS), surfaceless=surfaceless, **odd)
    artist.open(objects=with_objects(artist.scene, [GLASS], material=changed).objects, medium=medium)
    revision = artist.session.revision
    select(artist, GLASS)
    artist.click(*([] if surfaceless else GROUPS))
    assert "Scattering" in artist.places and ("Dispersion" in artist.places) != surfaceless
    artist.click("Scene medium")
    assert artist.session.revision == revision and not artist.editor.draft.modified


@pytest.mark.parametrize("index", [CUBE, GLASS])
def test_object_becomes_a_medium_and_gets_its_surface_back(artist, index):
    surface = material(artist, index)
    select(artist, index)
    artist.click("Kind", "Medium")
    typed = {"Scattering": "3", "Absorption": "0.5", "Emission": "2", "Anisotropy": "7", "Density": "0.25"}
    for label, text in typed.items():
        artist.type(label, text)
    smoke = Medium(sigma_s=(3,) * 3, sigma_a=(0.5,) * 3, emission=(2,) * 3, g=0.999, density=0.25)
    assert material(artist, index) == replace(surface, surfaceless=True, medium=smoke)
    artist.click("Kind", "Surface")
    assert material(artist, index) == surface
    artist.click("Kind", "Medium")
    assert material(artist, index).filling == smoke


def test_glass_is_filled_and_keeps_that_through_a_time_without_its_surface(artist):
    select(artist, GLASS)
    artist.click("Medium group", "Filled", "Glass group")
    artist.type("Dispersion", "99")
    murky = material(artist, GLASS)
    assert murky.is_solid_glass and any(murky.filling.sigma_s) and murky.dispersion == 20
    artist.click("Kind", "Medium", "Kind", "Surface")
    assert material(artist, GLASS) == murky
    artist.click("Filled")
    assert material(artist, GLASS).medium is None


@pytest.mark.parametrize("size", [1e-3, 1e3])
def test_first_values_and_drags_follow_the_objects_size(artist, size):
    artist.open(objects=artist.scene.moved({CUBE: np.diag([size, size, size, 1])}).objects)
    select(artist, CUBE)
    artist.click("Subsurface group")
    artist.type("Subsurface", "1")
    assert material(artist, CUBE).subsurface_radius == pytest.approx((size / 20,) * 3)
    artist.click("Kind", "Medium")
    artist.drag("Absorption", np.add(artist.places["Absorption"], (60, 0)))
    medium = material(artist, CUBE).medium
    assert medium.sigma_s == pytest.approx((4 / size,) * 3) and 0.1 < medium.sigma_a[0] * size < 1


def test_setting_without_an_effect_is_pointed_out(artist, monkeypatch):
    said = set()
    monkeypatch.setattr("ui.editing.material.warning", said.add)
    select(artist, CUBE)
    artist.click(*GROUPS)
    artist.type("Share", "0.5")
    assert material(artist, CUBE).diffuse_transmission == 0.5 and not said
    artist.click("Filled")
    assert said == {"The medium has no effect, since only solid glass holds a medium."}


def test_scenes_medium_is_an_edit_that_can_be_undone(artist):
    artist.click("Scene medium", "Filled")
    haze = artist.scene.medium
    artist.type("Density", "2")
    artist.click("Filled", "Filled")
    thick = replace(haze, density=2)
    for medium in (thick, None, thick, haze):
        assert (artist.scene.medium, artist.editor.draft.modified) == (medium, medium is not None)
        artist.click("Undo")
    assert artist.scene.medium is None and not artist.editor.draft.modified


def test_grid_is_chosen_shared_removed_and_brought_back(artist):
    artist.click("Scene medium", "Filled")
    choose_grid(artist, "smoke.npy")
    grid = artist.scene.medium.grid
    assert (grid.file, grid.peak) == (Path("smoke.npy").absolute(), 5)
    select(artist, CUBE)
    artist.click("Kind", "Medium")
    choose_grid(artist, "smoke.npy")
    assert material(artist, CUBE).medium.grid is grid
    artist.click("Remove")
    assert material(artist, CUBE).medium.grid is None
    artist.click("Undo")
    assert material(artist, CUBE).medium.grid is grid


@pytest.mark.parametrize(
    ("value", "cause"), [(-1, "the density at x 0, y 0, z 0 must be"), (1e17, "not used, since a medium's")]
)
def test_grid_that_cannot_be_used_is_an_error_and_loses_nothing(artist, caplog, value, cause):
    np.save("bad.npy", np.full((1, 1, 1), value))
    artist.open(medium=Medium(sigma_s=(100, 100, 100)))
    before = artist.scene
    artist.click("Scene medium")
    choose_grid(artist, "bad.npy")
    [record] = caplog.records
    assert record.levelno == logging.ERROR and f"bad.npy: {cause}" in record.message
    assert artist.scene is before


@pytest.mark.parametrize("part", ["medium", "document"])
def test_grid_is_not_used_if_what_it_was_meant_for_has_gone(artist, caplog, part):
    artist.click("Scene medium", "Filled")
    name_grid(artist, "smoke.npy")
    artist.dialogs.current._confirm()
    others = {"medium": None, "document": replace(artist.scene.document, source=None)}
    artist.session.set_scene(gone := replace(artist.scene, **{part: others[part]}))
    wait_for_loading()
    artist.wait()
    assert artist.scene is gone and "while it was read" in caplog.text


def test_edit_that_is_impossible_or_refused_says_so_and_loses_nothing(artist, caplog, monkeypatch):
    def refuse(*_, **__):
        raise SceneError("too large")

    artist.open(medium=Medium(sigma_s=(1e12, 1, 1)))
    before = artist.scene
    artist.click("Scene medium")
    artist.type("Density", "1e9")
    assert "That is not possible" in artist.notices.current[0].text
    monkeypatch.setattr(Easel, "update", refuse)
    artist.click("Filled")
    assert caplog.messages == ["too large"]
    assert artist.scene is before and not artist.editor.draft.modified


def test_edits_are_saved_and_a_new_grid_is_then_watched(artist, monkeypatch):
    monkeypatch.setattr("ui.viewport.watching.POLL_SECONDS", 0)
    document = Opener(artist.session, artist.editor, artist.notices, artist.dialogs)
    unedited = artist.scene
    artist.click("Scene medium", "Filled")
    assert Change.between(unedited, artist.scene).is_edit
    choose_grid(artist, "smoke.npy")
    select(artist, CUBE)
    artist.click("Kind", "Medium")
    document.file.save()
    assert not artist.editor.draft.modified
    assert_same(load_scene("edited.json"), artist.scene)

    np.save("smoke.npy", np.full((1, 1, 1), 9))
    for _ in range(3):
        document.frame()
        wait_for_loading()
    assert artist.scene.medium.grid.peak == 9
