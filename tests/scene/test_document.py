"""The scene document: what it flattens to, and what each edit leaves alone."""

from dataclasses import replace

import numpy as np
import pytest

from core.errors import SceneError
from core.scene import CUBE, SPHERE, PointLight, SceneObject
from core.scene.change import Change
from core.scene.document import Document, Group, Node
from core.scene.document.assembling import duplicated, grouped, moved, renamed, reparented, with_visibility
from core.scene.transforms import compose, euler_rotation
from tests.stage import placement, scene_of

TURN = compose((1, 2, 3), euler_rotation((0, 90, 0)), (2, 2, 2))  # It takes (1, 0, 0) to (1, 2, 1).

ROOM = Node("room", Group(placement((0, 10, 0))))
DESK = Node("desk", Group(TURN), ROOM.id)
MUG = Node("mug", SceneObject(CUBE, transform=placement((1, 0, 0))), DESK.id)
LAMP = Node("lamp", PointLight(position=(1, 0, 0), intensity=(1, 1, 1)), DESK.id)
BALL = Node("ball", SceneObject(SPHERE))
DOCUMENT = Document().with_nodes([MUG, LAMP, BALL, DESK, ROOM])


def positions(document):
    return np.array([*(o.transform[:3, 3] for o in document.objects), *(x.position for x in document.lights)])


def test_it_flattens_through_all_parents_in_the_order_of_its_nodes():
    assert positions(DOCUMENT) == pytest.approx(np.array([(1, 12, 1), (0, 0, 0), (1, 12, 1)]))
    assert DOCUMENT.objects[1] is BALL.content


def test_a_parent_moves_all_below_it_once_and_nothing_else():
    after = moved(DOCUMENT, [MUG.id, ROOM.id], placement((5, 0, 0)))
    assert positions(after) == pytest.approx(np.array([(6, 12, 1), (0, 0, 0), (6, 12, 1)]))
    scene = scene_of().with_document(DOCUMENT)
    change = Change.between(scene, scene.with_document(after))
    assert (change.objects, change.is_structural) == ([0], False)
    assert after.tree is DOCUMENT.tree


def test_a_child_moves_in_world_space():
    after = moved(DOCUMENT, [MUG.id, LAMP.id], placement((5, 0, 0)))
    assert positions(after) == pytest.approx(np.array([(6, 12, 1), (0, 0, 0), (6, 12, 1)]))
    assert after.nodes[MUG.id].content.transform[:3, 3] == pytest.approx((1, 0, 2.5))


def test_grouping_and_naming_a_group_are_edits_that_leave_the_image_alone():
    after, group = grouped(DOCUMENT, [MUG.id, LAMP.id], "things")
    after = renamed(after, {group: "stuff"})
    assert (after.nodes[group].parent, after.tree.children[group]) == (DESK.id, [MUG.id, LAMP.id])
    scene = scene_of().with_document(DOCUMENT)
    change = Change.between(scene, scene.with_document(after))
    assert change.is_edit and not change.restarts_image


def test_another_parent_leaves_a_node_where_it_is():
    after = reparented(reparented(DOCUMENT, [BALL.id], DESK.id), [DESK.id, LAMP.id], None)
    assert positions(after) == pytest.approx(positions(DOCUMENT))
    assert after.without([ROOM.id]).objects == after.objects
    assert not after.without([DESK.id]).objects


def test_a_hidden_group_hides_all_below_it_and_they_come_back_the_same():
    hidden = with_visibility(DOCUMENT, [ROOM.id], False)
    assert (hidden.objects, hidden.lights) == ((BALL.content,), ())
    assert with_visibility(hidden, [ROOM.id], True).objects == DOCUMENT.objects


def test_a_duplicate_shares_its_meshes_and_moves_alone():
    after, [copy] = duplicated(DOCUMENT, [DESK.id, MUG.id])
    after = moved(after, [copy], placement((0, 0, 7)))
    assert after.objects[:2] == DOCUMENT.objects and after.objects[2].shape is CUBE
    assert positions(after)[[2, 4]] == pytest.approx(np.array([(1, 12, 8)] * 2))
    assert after.nodes[copy].parent == ROOM.id


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda d: reparented(d, [ROOM.id], DESK.id), "below itself, in a cycle of parents"),
        (lambda d: reparented(d, [ROOM.id], ROOM.id), '"room" would be below itself'),
        (lambda d: reparented(d, [MUG.id], BALL.id), "only a group or a model"),
        (lambda d: d.with_nodes([replace(BALL, parent=-1)]), 'parent of "ball" is not a group'),
        (lambda d: moved(d, [DESK.id], np.diag([1.0, 0, 1, 1])), "scale of zero"),
    ],
)
def test_an_impossible_edit_is_refused(edit, cause):
    with pytest.raises(SceneError, match=cause):
        edit(DOCUMENT)


def test_deep_nesting_needs_no_recursion():
    nodes = [ROOM]
    for _ in range(5000):
        nodes.append(Node("", Group(placement((1, 0, 0))), nodes[-1].id))
    document = Document().with_nodes([*nodes, replace(BALL, parent=nodes[-1].id)])
    assert positions(document).tolist() == [[5000, 10, 0]]


def test_it_follows_tuples_that_were_changed_without_it():
    scene = scene_of().with_document(DOCUMENT)
    assert scene.current_document() is DOCUMENT
    floor, mug = SceneObject(CUBE, name="floor"), replace(scene.objects[0], light_mask=1)
    after = replace(scene, objects=(floor, mug), lights=()).current_document()
    assert [node.name for node in after.nodes.values()] == ["floor", "mug", "desk", "room"]
    assert (after.nodes[MUG.id].parent, after.objects[1].light_mask) == (DESK.id, 1)
