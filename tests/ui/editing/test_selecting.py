"""Clicks on the image, and the outliner."""

import time
from dataclasses import replace

import pytest

from core.scene import PointLight
from tests.lenses import DOUBLE_GAUSS
from ui.editing.selection import Selection
from ui.panels.text import as_label

BALL, BACKGROUND = (1.0, 0.65, -0.6), (100, 1000)
LAMP = PointLight(position=(0, 3, 0), intensity=(1, 1, 1))


def test_a_click_selects_and_outlines_and_the_background_deselects(artist):
    artist.click(artist.sees(BALL))
    assert (artist.editor.selection, artist.session.outlined) == (Selection("object", 7), {7})
    artist.click((1900, 1400))  # On a panel.
    artist.overlays = False
    artist.wait()
    assert artist.editor.selection and not artist.session.outlined
    artist.click(BACKGROUND)
    assert artist.editor.selection is None and not artist.editor.draft.modified


def test_a_drag_walks_the_camera_and_selects_nothing(artist):
    home, start = artist.scene.camera, artist.sees(BALL)
    artist.drag(start, start - (0, 30))
    assert artist.editor.selection is None and artist.scene.camera != home


def test_ctrl_click_focuses_on_the_plane_of_what_is_there(artist):
    artist.ctrl_click(artist.sees((1.5, 3, -2)))
    artist.ctrl_click(BACKGROUND)
    assert artist.scene.camera.focus == pytest.approx(7.4 + 2, rel=1e-4)
    assert artist.editor.selection is None


def test_ctrl_click_on_what_a_real_lens_cannot_focus_on_changes_nothing(artist):
    camera = replace(artist.scene.camera, lens=DOUBLE_GAUSS, focus=50, units_per_meter=200)
    artist.session.set_camera(camera)
    artist.ctrl_click(artist.sees((0, 2, -2)))
    assert artist.scene.camera == camera
    assert "cannot focus at 9.4" in artist.notices.current[-1].text


def test_a_marker_selects_its_light_unless_that_is_behind_the_camera(artist):
    artist.open(lights=(replace(LAMP, position=(0, 2, 14.8)), replace(LAMP, position=(0, 2.01, 0))))
    artist.click(artist.sees((0, 2, 0)))
    assert artist.editor.selection == Selection("light", 1)


def test_the_search_takes_words_of_names_and_materials_as_text(artist):
    name = "50%s ##é [a"
    artist.open(objects=(replace(artist.scene.objects[0], name=name), *artist.scene.objects[1:]))
    artist.type("Search", "CUBE red")
    assert [label for label in artist.places if label.startswith(("cube", "sphere"))] == ["cube 3"]
    artist.type("Search", "É [")
    artist.click(as_label(name))
    assert artist.editor.selection == Selection("object", 0)


def test_a_huge_outliner_scrolls_to_the_selection_and_stays_fast(artist, monkeypatch):
    first = artist.scene.objects[0]
    objects = (*(first, artist.scene.objects[1]) * 18_500, replace(first, name="last"))
    huge = replace(artist.scene, objects=objects, lights=(LAMP,) * 100_000)
    huge = huge.with_document(huge.current_document())
    monkeypatch.setattr(type(artist.session), "scene", huge)  # The device has no part in this.
    monkeypatch.setattr(artist.session, "fly", lambda controls: None)
    artist.editor.select(Selection("object", 37_000))
    artist.wait()
    assert 600 < artist.places["last"][1] < 1000
    start = time.thread_time()
    artist.wait(20)
    assert (time.thread_time() - start) / 20 < 0.01
