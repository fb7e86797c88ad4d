"""The gizmo, dragged by its handles. The camera looks along -Z at the selection."""

from dataclasses import replace

import numpy as np
import pytest
from imgui_bundle import imgui

from core.scene import DirectionalLight, SpotLight
from core.scene.document.assembling import grouped
from core.scene.transforms import compose, euler_rotation
from ui.editing.selection import Selection

CENTER = np.array([1000.0, 750.0])
ON_X = CENTER + np.array([60, 0])
PIVOT = (0, 2, 0)


def select_a_node(artist, position=PIVOT):
    part = replace(artist.scene.objects[0], transform=compose(position, np.eye(3), (1, 1, -1)))
    artist.open(objects=(part, replace(part), *artist.scene.objects[2:]))
    document, group = grouped(artist.scene.document, artist.scene.document.tree.objects[:2], "node")
    artist.open(document=document)
    artist.editor.selected.choose([group], document.tree.objects[1])
    artist.wait()


def turn_a_quarter(artist):
    """Anticlockwise, by the ring around the line of sight."""
    artist.press("e")
    for radius in range(125, 40, -3):
        artist.point_at(CENTER + radius * np.array([0.6, -0.8]))
        if artist.editor.captures_mouse:
            break
    artist.hold(imgui.Key.mod_ctrl)
    artist.drag(CENTER + radius * np.array([0.6, -0.8]), CENTER + radius * np.array([-0.82, -0.58]))
    artist.hold(imgui.Key.mod_ctrl, False)


@pytest.mark.parametrize(("view_height", "x"), [(None, 0), (5.0, 0), (None, 1e6)])
def test_a_node_follows_the_pointer_along_an_axis_in_one_step(artist, view_height, x):
    camera = replace(artist.scene.camera, view_height=view_height, eye=(x, 2, 7.4), look_at=(x, 2, 0))
    artist.session.set_camera(camera)
    select_a_node(artist, (x, 2, 0))
    before = artist.scene.objects
    artist.drag(ON_X, ON_X + np.array([200, 50]))
    first, second, third = artist.scene.objects[:3]
    assert artist.sees(first.transform[:3, 3]) == pytest.approx((1200, 750), abs=1)
    assert np.array_equal(first.transform[:3, :3], before[0].transform[:3, :3])
    assert np.array_equal(first.transform, second.transform) and third is before[2]
    assert artist.scene.camera == camera and artist.session.outlined == {0, 1}
    artist.press("mod_ctrl", "z")
    assert artist.scene.objects is before


@pytest.mark.parametrize("view_height", [None, 5.0])
def test_it_rotates_and_scales_about_the_pivot(artist, view_height):
    artist.session.set_camera(replace(artist.scene.camera, view_height=view_height))
    select_a_node(artist)
    artist.press("r")
    artist.drag(ON_X, ON_X + np.array([60, 9]))
    scale = artist.scene.objects[0].transform[0, 0]
    assert scale == pytest.approx(2, abs=0.02)
    turn_a_quarter(artist)
    expected = compose(PIVOT, euler_rotation((0, 0, 90)), (scale, 1, -1))
    assert artist.scene.objects[0].transform == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("eye", [(0, 2, 7.4), (0.1, 2.1, 7.4), (1, 2, 7.4), (1, 3, 7.4)])
def test_scaling_forgives_a_pointer_beside_the_axis_under_a_level_camera(artist, eye):
    artist.session.set_camera(replace(artist.scene.camera, eye=eye))
    select_a_node(artist)
    artist.press("r")
    artist.drag(ON_X - np.array([0, 2]), ON_X + np.array([60, -9]))
    assert np.diag(artist.scene.objects[0].transform) == pytest.approx((2, 1, -1, 1), abs=0.02)
    artist.drag(CENTER, CENTER + np.array([50, 0]))
    assert np.diag(artist.scene.objects[0].transform) == pytest.approx((3, 1.5, -1.5, 1), abs=0.03)


@pytest.mark.parametrize(
    "light", [SpotLight(position=PIVOT, intensity=(1, 1, 1)), DirectionalLight(irradiance=(1, 1, 1))]
)
def test_it_aims_a_light(artist, light):
    artist.open(lights=(light,))
    artist.editor.select(Selection("light", 0))
    turn_a_quarter(artist)
    assert artist.scene.lights[0].direction == pytest.approx((1, 0, 0), abs=1e-4)


def test_a_click_on_a_handle_is_neither_an_edit_nor_a_selection(artist):
    select_a_node(artist)
    artist.click(ON_X)
    assert artist.editor.selection == Selection("object", 1) and not artist.editor.draft.modified


def test_flying_crosses_the_handles_and_does_not_switch_the_tool(artist):
    select_a_node(artist)
    artist.point_at(ON_X)
    assert artist.editor.captures_mouse
    artist.button(True, 1)
    artist.press("r")
    assert not artist.editor.captures_mouse
    artist.button(False, 1)
    artist.drag(ON_X, ON_X + np.array([50, 0]))
    assert artist.scene.objects[0].transform[0, 0] == 1 and artist.editor.draft.modified


def test_a_hidden_gizmo_cannot_be_dragged(artist):
    select_a_node(artist)
    artist.overlays = False
    artist.drag(ON_X, ON_X + np.array([50, 0]))
    assert not artist.editor.draft.modified


def test_a_handle_that_is_out_of_sight_lets_go_of_the_mouse(artist):
    select_a_node(artist)
    home = artist.scene.camera
    for eye, look_at in (((0, 2, -3), (0, 2, -9)), (PIVOT, (0, 2, -9))):
        artist.session.set_camera(home)
        artist.point_at(ON_X)
        assert artist.editor.captures_mouse
        artist.session.set_camera(replace(home, eye=eye, look_at=look_at))
        artist.wait()
        assert not artist.editor.captures_mouse


def test_a_panel_covers_the_handles(artist):
    select_a_node(artist, (3.0, 2, 0))
    place = artist.sees((3.0, 2, 0)) - (0, 60)
    artist.point_at(place)
    assert not artist.editor.captures_mouse and place[0] > 1700


def test_a_selected_sun_follows_the_camera_elsewhere(artist):
    artist.open(lights=(DirectionalLight(irradiance=(1, 1, 1)),))
    artist.session.set_camera(replace(artist.scene.camera, eye=(50, 2, 7), look_at=(50, 2, 0)))
    artist.editor.select(Selection("light", 0))
    turn_a_quarter(artist)
    assert artist.scene.lights[0].direction == pytest.approx((1, 0, 0), abs=1e-4)
