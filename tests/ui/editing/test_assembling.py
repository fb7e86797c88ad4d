"""Putting a scene together: the tree, several selected nodes, and the commands for them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from imgui_bundle import imgui

from core import load_scene
from core.scene import CUBE, SPHERE, SceneObject
from core.scene.document import Document, Node
from core.scene.document.assembling import grouped
from core.scene.shapes import MAPPED_CUBE
from core.scene.transforms import compose, euler_rotation
from tests.stage import placement
from tests.ui.editing.test_gizmo import ON_X, select_a_node
from tests.ui.editing.test_media import session  # noqa: F401 (It renders nothing, so nothing compiles.)
from ui.editing.dropping import dropped, put_down
from ui.editing.selection import node_for_click
from ui.viewport.loading import wait_for_loading

DATA = Path(__file__).parents[2] / "data"


def names(artist, ids=None):
    nodes = artist.scene.document.nodes
    return [nodes[id].name for id in (artist.editor.selected.ids if ids is None else ids)]


def finish_reading(artist):
    artist.wait()
    wait_for_loading()
    artist.wait()


def answer(artist, path):
    artist.wait()
    artist.io.add_input_characters_utf8(str(path))
    artist.wait()
    artist.press("enter")
    finish_reading(artist)


def test_rows_are_selected_in_ranges_and_one_by_one(artist):
    artist.click("cube 1")
    artist.hold(imgui.Key.mod_shift)
    artist.click("cube 4")
    artist.hold(imgui.Key.mod_shift, False)
    artist.ctrl_click("cube 2")
    assert names(artist) == ["cube 1", "cube 3", "cube 4"] and artist.session.outlined == {1, 3, 4}


def test_each_command_is_one_step_that_can_be_undone(artist):
    first = artist.scene.objects
    artist.click("cube 1")
    artist.ctrl_click("cube 2")
    states = [artist.scene.document]
    for keys, count in (("mod_ctrl g", 0), ("mod_shift d", 2), ("h", 0), ("h", 2), ("delete", 0)):
        artist.press(*keys.split())
        assert artist.scene.objects[: len(first)] == first and len(artist.scene.objects) == len(first) + count
        states.append(artist.scene.document)
    for state in reversed(states[:-1]):
        artist.press("mod_ctrl", "z")
        assert artist.scene.document is state
    assert not artist.editor.draft.modified


def test_a_row_is_renamed_in_place(artist):
    artist.click("cube 1")
    artist.press("f2")
    artist.io.add_input_characters_utf8("ceiling")
    artist.wait()
    artist.press("enter")
    assert (names(artist), artist.scene.objects[1].name) == (["ceiling"], "ceiling")


def test_rows_are_dragged_into_a_group_but_no_group_into_itself(artist):
    artist.click("cube 1")
    artist.press("mod_ctrl", "g")
    artist.drag("cube 2", artist.places["Group 1"])
    artist.wait()
    document = artist.scene.document
    assert names(artist, document.tree.above(document.tree.objects[2])) == ["Group 1"]
    artist.drag("Group 1", artist.places["cube 2"])
    assert "cycle of parents" in artist.notices.current[-1].text and artist.scene.document is document
    artist.press("mod_ctrl", "mod_shift", "g")
    assert names(artist) == ["cube 1", "cube 2"] and "Group 1" not in artist.places


def test_alt_drags_a_copy_and_escape_takes_it_back(artist):
    select_a_node(artist)
    before, camera = artist.scene.objects, artist.scene.camera
    artist.hold(imgui.Key.mod_alt)
    artist.drag(ON_X, ON_X + np.array([200, 0]))
    copies = artist.scene.objects[len(before) :]
    assert artist.scene.objects[: len(before)] == before and artist.scene.camera == camera
    assert artist.sees(copies[1].transform[:3, 3]) == pytest.approx((1200, 750), abs=1)

    artist.point_at(ON_X + np.array([200, 0]))
    artist.button(True)
    artist.point_at(ON_X + np.array([250, 0]))
    assert names(artist) == ["node 3"]
    artist.editor.back_out()
    assert names(artist) == ["node 2"] and artist.scene.objects == (*before, *copies)


def test_a_texture_is_assigned_and_removed_and_a_bad_one_changes_nothing(artist, caplog):
    Path("bad.png").write_bytes(b"no image")
    before = artist.scene
    artist.click("cube 3", "Textures", "Add a texture…", "Base colour map")
    answer(artist, "bad.png")
    assert "bad.png: not a readable image" in caplog.text and artist.scene is before

    artist.click("Add a texture…", "Base colour map")
    answer(artist, DATA / "texels.png")
    wall = artist.scene.objects[3]
    assert wall.material.base_color_texture and (wall.material.base_color, wall.shape) == (
        (1, 1, 1),
        MAPPED_CUBE,
    )
    assert "texels.png" in artist.places
    artist.click("Remove base_color_texture")
    assert not artist.scene.objects[3].material.textures


def test_a_failed_import_changes_nothing(artist, caplog):
    Path("broken.gltf").write_text("{")
    before = artist.scene
    artist.click("Import a model…")
    answer(artist, "broken.gltf")
    assert "broken.gltf: line 1, column 2: not valid JSON" in caplog.text and artist.scene is before


def test_a_variant_is_picked(artist):
    assert artist.session.set_scene(replace(load_scene(DATA / "pyramid.gltf"), camera=artist.scene.camera))
    artist.editor.reset()
    artist.wait()
    artist.click("pyramid", "Variant", "Crystal")
    finish_reading(artist)
    assert artist.scene.objects[0].material.name == "crystal"
    artist.press("mod_ctrl", "z")
    assert artist.scene.objects[0].material.name == "paint"


def test_clicks_go_from_the_whole_to_its_parts_but_skip_the_room_that_the_camera_is_in():
    seat, walls = (
        Node("seat", SceneObject(CUBE)),
        Node("walls", SceneObject(CUBE, transform=np.diag([9.0, 9, 9, 1]))),
    )
    document, chair = grouped(Document().with_nodes([seat, walls]), [seat.id], "chair")
    document, room = grouped(document, [chair, walls.id], "room")
    outside, inside = (0, 0, 20), (0, 0, 3)
    found = [node_for_click(document, seat.id, ids, outside) for ids in ([], [room], [chair], [walls.id])]
    assert found == [room, chair, seat.id, chair]
    assert node_for_click(document, seat.id, [], inside) == chair


@pytest.mark.parametrize(
    ("below", "ground"),
    [
        (None, 0),
        (SceneObject(SPHERE, transform=compose((0, 1, 0), np.eye(3), (6, 2, 6))), 2),
        (SceneObject(CUBE, transform=compose((0, 0, 0), euler_rotation((0, 0, 45)), (4, 4, 4))), 8**0.5),
        (SceneObject(CUBE, transform=placement((0, 4.3, 0))), 4.8),  # It is sunk into this.
        (SceneObject(CUBE, transform=placement((0, 9, 0))), 0),
        (SceneObject(CUBE, transform=placement((2, 1, 0))), 0),
    ],
)
def test_a_node_drops_onto_what_is_below_it(below, ground):
    box = Node("box", SceneObject(CUBE, transform=placement((0, 5, 0))))
    document = Document().with_nodes([box, *([Node("", below)] if below else [])])
    assert dropped(document, [box.id]).objects[0].transform[:3, 3] == pytest.approx((0, ground + 0.5, 0))


def test_a_new_node_stands_beside_what_is_there():
    first, second = (Node("", SceneObject(CUBE, transform=placement((0, 0.5, 0)))) for _ in range(2))
    document = put_down(
        Document().with_nodes([first, second]), second.id, np.array([0, 0.7, 0.5]), np.eye(3)[0]
    )
    x, y, _ = document.objects[1].transform[:3, 3]
    assert 1 <= x < 1.5 and y == pytest.approx(0.5)
