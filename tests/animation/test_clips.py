"""Keys, and the clips that a user makes, against arithmetic."""

import math
from dataclasses import replace

import numpy as np
import pytest

from core.errors import SceneError
from core.scene import CUBE, Camera, Material, PointLight, Scene, SceneObject
from core.scene.animation import Clip, Keys, Track
from core.scene.change import Change
from core.scene.document.assembling import grouped

CAMERA = Camera(eye=(0, 0, 5), look_at=(0, 0, 0))


def two_cubes() -> tuple[Scene, list[int], int]:
    cubes = SceneObject(CUBE, Material(roughness=0.5)), SceneObject(CUBE)
    scene = Scene(objects=cubes, lights=[PointLight(position=(0, 2, 0), intensity=2)], camera=CAMERA)
    document = scene.current_document()
    return scene.with_document(document), document.tree.objects, document.tree.lights[0]


def with_tracks(scene: Scene, *tracks: Track, loops: bool = False) -> Scene:
    return scene.with_document(scene.document.with_clips([Clip("keys", tracks, loops=loops)]))


@pytest.mark.parametrize(
    ("interpolation", "expected"),
    [("step", [1, 1, 3, 3, 2]), ("linear", [1, 2, 3, 2.75, 2])],
)
def test_keys_in_any_order_hold_their_ends(interpolation, expected):
    keys = Keys([4, 1, 2], [2, 1, 3], interpolation)
    assert [keys.at(seconds) for seconds in (0, 1.5, 2, 2.5, 9)] == pytest.approx(expected)


def test_cubic_keys_with_a_cubics_tangents_give_that_cubic():
    times = np.array([0.0, 0.5, 2.0])
    keys = Keys(times, times**3, "cubic", np.stack([3 * times**2] * 2, axis=1))
    assert [keys.at(seconds) for seconds in (0.2, 1.3)] == pytest.approx([0.2**3, 1.3**3])


def test_cubic_keys_without_tangents_keep_a_steady_pace_steady():
    assert Keys([0, 1, 4, 5], [0, 2, 8, 10], "cubic").at(2.2) == pytest.approx(4.4)


def test_rotations_go_the_short_way_at_a_steady_pace():
    half = math.radians(60)
    turned = Keys([0, 1], [(0, 0, 0, 1), (0, -math.sin(half), 0, -math.cos(half))]).rotation_at(0.25)
    assert turned[1] / turned[3] == pytest.approx(math.tan(half / 4))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Keys([0, math.nan], [1, 2]), "times of keys must hold finite"),
        (lambda: Keys([0, 1], [1, math.inf]), "values of keys must hold finite"),
        (lambda: Keys([0, 1], [1]), "2 times of keys, but 1 values"),
        (lambda: Keys([], []), "must not be empty"),
        (lambda: Track("node", 0, "size", Keys([0], [1])), "a node has no 'size'"),
        (lambda: Track("node", 0, "scale", Keys([0], [1])), "must have 3 numbers"),
        (lambda: two_cubes()[0].at(0, "walk"), "there is no clip 'walk'; the scene has none"),
        (lambda: two_cubes()[0].at(math.nan), "the time must be"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(SceneError, match=message):
        make()


def test_only_what_moves_is_a_change_and_the_last_pose_holds():
    scene, (first, _), _ = two_cubes()
    scene = with_tracks(scene, Track("node", first, "translation", Keys([0, 2], [(0, 0, 0), (4, 0, 0)])))
    assert scene.duration() == 2
    assert scene.at(0.5).objects[0].transform[0, 3] == 1
    assert Change.between(scene.at(0.5), scene.at(1)).objects == [0]
    assert not Change.between(scene.at(2), scene.at(7)).alters_scene
    assert scene.at(1).at_rest().objects is scene.objects


def test_a_looping_clip_turns_a_group_with_all_in_it():
    scene, ids, lamp = two_cubes()
    document, group = grouped(scene.document, [ids[0], lamp], "both")
    spin = Track("node", group, "angles", Keys([0, 4], [(0, 0, 0), (0, 0, 360)]))
    posed = with_tracks(scene.with_document(document), spin, loops=True).at(9)
    assert posed.lights[0].location == pytest.approx((-2, 0, 0))
    assert posed.objects[0].transform[:3, 0] == pytest.approx((0, 1, 0))


@pytest.mark.parametrize(("name", "values"), [("visible", [1, 0]), ("scale", [(1, 1, 1), (0, 0, 0)])])
def test_an_object_can_vanish(name, values):
    scene, (first, second), _ = two_cubes()
    scene = with_tracks(scene, Track("node", first, name, Keys([0, 1], values, "step")))
    assert len(scene.at(0.9).objects) == 2
    gone = scene.at(1)
    assert gone.objects == scene.objects[1:]
    assert gone.moment.objects.id_of(0) == second


def test_fields_follow_their_keys_within_their_ranges():
    scene, (first, _), lamp = two_cubes()
    posed = with_tracks(
        scene,
        Track("material", first, "roughness", Keys([0, 1], [1, 0], "cubic", [(0, -9), (0, 0)])),
        Track("light", lamp, "brightness", Keys([0, 1], [1, 3])),
        Track("camera", 0, "orbit", Keys([0, 2], [0, 360])),
        Track("camera", 0, "fov_y", Keys([0, 1], [20, 40])),
    ).at(0.5)
    assert posed.objects[0].material.roughness == 0
    assert posed.lights[0].color == (4, 4, 4)
    assert posed.camera.eye == pytest.approx((5, 0, 0))
    assert posed.camera.fov_y == 30


def test_what_is_replaced_in_a_posed_scene_stands_still():
    scene, (first, _), _ = two_cubes()
    slide = Track("node", first, "translation", Keys([0, 2], [(0, 0, 0), (4, 0, 0)]))
    posed = with_tracks(scene, slide, Track("camera", 0, "orbit", Keys([0, 2], [0, 360]))).at(0.5)
    floor = SceneObject(CUBE)
    later = replace(posed, objects=(floor, *posed.objects), camera=CAMERA).at(1).at(1.5)
    assert later.objects[0] is floor
    assert later.objects[1].transform[0, 3] == 3
    assert later.camera == CAMERA
