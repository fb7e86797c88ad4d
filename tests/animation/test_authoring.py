"""Camera moves, the keys of objects and lights, and both in scene files."""

import json
import math
import shutil
from dataclasses import replace

import numpy as np
import pytest

from core import (
    CUBE,
    Camera,
    Material,
    PointLight,
    Scene,
    SceneError,
    SceneObject,
    load_scene,
    save_scene,
    with_camera_path,
    with_turntable,
)
from core.checkpoint.hashes import animation_hash, scene_hashes
from core.scene.authoring import keying
from core.scene.authoring.camera_moves import path_views, with_flight
from core.scene.authoring.splines import smooth_keys
from core.scene.document import Group, Node, assembling
from core.scene.transforms import compose, euler_rotation, quaternion_of, quaternion_rotation
from tests.stage import DATA

SAMPLE = DATA / "version1-animation.json"


def moved_to(*place, turn=(0, 0, 0)):
    return compose(place, euler_rotation(turn), (1, 1, 1))


@pytest.fixture
def scene():
    cube = SceneObject(CUBE, Material.diffuse(0.5), moved_to(3, 1, 0), name="cube")
    lamp = PointLight(position=(0, 5, 0), intensity=1, name="lamp")
    made = Scene(objects=[cube], lights=[lamp], camera=Camera(eye=(3, 3, 4), look_at=(3, 2.5, 3)))
    return made.with_document(made.current_document())


def test_quaternions_come_back_from_their_matrices():
    for quaternion in [*np.random.default_rng(0).normal(size=(20, 4)), *np.eye(4)]:
        found = quaternion_of(quaternion_rotation(quaternion))
        assert abs(found @ quaternion) == pytest.approx(np.linalg.norm(quaternion))


def test_smooth_keys_never_swing_past_a_key_and_keep_a_pause_still():
    rng = np.random.default_rng(0)
    for _ in range(20):
        times, values = np.cumsum(rng.uniform(0.01, 3, 6)), rng.integers(0, 4, 6)
        keys = smooth_keys(times, values)
        for key in range(5):
            between = [keys.at(time) for time in np.linspace(*times[key : key + 2], 20)]
            assert (np.diff(between) * np.sign(values[key + 1] - values[key]) >= -1e-12).all()
            assert np.ptp(between) == pytest.approx(abs(values[key + 1] - values[key]))


def test_a_turntable_circles_the_subject_evenly_from_the_present_view_and_loops(scene):
    turning = with_turntable(scene, 8)
    for time in (0, 1, 2.5, 7.9, 9):
        angle, camera = math.tau * time / 8, turning.at(time).camera
        assert camera.eye == pytest.approx((3 + 4 * math.sin(angle), 3, 4 * math.cos(angle)))
        assert camera.look_at == pytest.approx((3, 1, 0))
    np.testing.assert_allclose(turning.at(0).camera.basis(), scene.camera.basis(), atol=1e-12)


def test_a_turntable_backs_off_until_a_long_subject_stays_in_view(scene):
    beam = scene.moved({0: np.diag([0.2, 0.2, 3, 1])}).seen_by(Camera(eye=(0, 0, 2), look_at=(0, 0, 0)))
    beam = replace(beam, settings=replace(beam.settings, resolution=(9, 9)))
    reach = math.hypot(1.5, 0.1) / math.sin(math.radians(45 / 2))
    assert with_turntable(beam, 1).at(0).camera.eye == pytest.approx((0, 0, reach), rel=1e-3)


def test_within_its_subject_a_turntable_circles_what_is_looked_at(scene):
    inside = scene.seen_by(Camera(eye=(3, 1, 0.4), look_at=(3, 1, 0.3)))
    assert with_turntable(inside, 2).at(1).camera.eye == pytest.approx((3, 1, 0.2))


def test_a_path_meets_its_views_on_time_without_a_jerk_and_keeps_the_horizon_level(scene):
    views = [
        Camera(eye=(0, 1, 5), look_at=(0, 0, 0), fov_y=30),
        Camera(eye=(4, 3, 0), look_at=(0, 0, 0), focal_length=24, focus=2),
        Camera(eye=(4, 3, -1), look_at=(9, 4, -1), fov_y=60),
    ]
    path = with_camera_path(with_turntable(scene, 1), views, [0, 3, 4])
    assert [time for time, _ in path_views(path)] == [0, 3, 4]
    for time, view in zip([0, 3, 4], views, strict=True):
        camera = path.at(time).camera
        np.testing.assert_allclose(camera.pose("opengl"), view.pose("opengl"), atol=1e-9)
        assert camera.vertical_angle == pytest.approx(view.vertical_angle)
        assert camera.focus_distance == pytest.approx(view.focus_distance)
    poses = np.array([path.at(time).camera.pose("opengl") for time in np.arange(-0.1, 4.1, 0.01)])
    assert abs(poses[:, 1, 0]).max() < 1e-9
    assert abs(np.diff(poses, 2, axis=0)).max() < 0.1 * abs(np.diff(poses, axis=0)).max()


def test_one_time_is_shared_out_among_legs_even_if_they_have_no_length(scene):
    views = [Camera(eye=(x, 0, 5), look_at=(x, 0, 0)) for x in (0, 1, 1, 10)]
    times = [time for time, _ in path_views(with_camera_path(scene, views, 16))]
    assert np.diff(times) == pytest.approx([3, 4, 9])


def test_smoothing_a_flight_takes_out_the_shaking_and_keeps_the_route_and_its_ends(scene):
    times = np.sort(np.r_[0, np.random.default_rng(0).uniform(0, 6, 400), 6])
    places = [(time, 0.1 * math.sin(math.tau * 2 * time), 0) for time in times]
    views = [(t, Camera(eye=p, look_at=np.add(p, (0, 0, -1)))) for t, p in zip(times, places, strict=True)]
    shaking = {}
    for smoothing in (0, 0.4):
        flight = with_flight(scene, views, smoothing)
        eyes = np.array([flight.at(time).camera.eye for time in np.linspace(0, 6, 121)])
        np.testing.assert_allclose(eyes[[0, -1]], [places[0], places[-1]], atol=1e-9)
        np.testing.assert_allclose(eyes[:, 0], np.linspace(0, 6, 121), atol=0.07)
        shaking[smoothing] = abs(eyes[:, 1]).max()
    assert shaking[0] > 0.09 and shaking[0.4] < 0.002


def test_editing_a_keyed_node_at_a_time_keys_it_there_and_leaves_its_rest(scene):
    document = scene.document
    cube, lamp = document.nodes
    document = keying.with_keys(document, document.nodes.values(), 0)
    change = moved_to(0, 2, 0, turn=(0, 90, 0))
    edited = assembling.moved(keying.posed(document, 2), [cube], change)
    document = keying.with_edit(document, 2, assembling.renamed(edited, {lamp: "key"}))
    assert (keying.key_times(document, [cube]), keying.key_times(document, [lamp])) == ([0, 2], [0])
    assert document.lights == (replace(scene.lights[0], name="key"),)
    rest = scene.objects[0].transform
    np.testing.assert_array_equal(document.objects[0].transform, rest)
    np.testing.assert_allclose(
        scene.with_document(document).at(2).objects[0].transform, change @ rest, atol=1e-12
    )

    later = scene.with_document(keying.with_keys_moved(document, [cube], 2, 4))
    np.testing.assert_allclose(
        later.at(2).objects[0].transform, moved_to(1.5, 2, -1.5, turn=(0, 45, 0)), atol=1e-12
    )
    assert keying.keyed_nodes(keying.without_keys(document, [cube, lamp], 0)) == {cube}


@pytest.mark.parametrize("time", [None, 0.5])
def test_keyed_nodes_keep_their_way_in_a_new_group(scene, time):
    group = Node("group", Group(compose((1, 2, 3), euler_rotation((10, 20, 30)), (2, 2, 2))))
    ids = list(scene.document.nodes)
    document = keying.with_keys(scene.document, scene.document.nodes.values(), 0).with_nodes([group])
    document = keying.with_edit(
        document, 2, assembling.moved(document, ids, moved_to(0, 2, 0, turn=(0, 90, 0)))
    )
    shown = document if time is None else keying.posed(document, time)
    regrouped = keying.with_edit(document, time, assembling.reparented(shown, ids, group.id))
    before, after = scene.with_document(document), scene.with_document(regrouped)
    for old, new in ((before, after), (before.at(1.2), after.at(1.2))):
        np.testing.assert_allclose(new.objects[0].transform, old.objects[0].transform, atol=1e-9)
        assert new.lights[0].position == pytest.approx(old.lights[0].position)


def check_sample(scene):
    assert (scene.timing.fps, scene.timing.frames, scene.timing.shutter) == (30, range(1, 91), 0.5)
    assert scene.document.looping == {"Roll"}
    now = scene.at(4.5)
    assert now.camera.eye == (4, 1, 6) and scene.at(0.5).camera.eye == pytest.approx((4 * 5 / 32, 1, 6))
    first, second, *cart = now.objects
    assert (first.transform[0, 3], second.transform[0, 3], first.material.roughness) == (0, 0.5, 0.25)
    assert cart[-1].transform[:3, 3] == pytest.approx((0, 9, 0))
    assert {light.name: light.intensity for light in now.lights} == {"key": (2, 2, 2), "lamp": (7, 7, 7)}
    assert (len(now.objects), len(scene.at(1).objects)) == (7, 5)


def test_the_sample_file_plays_as_written_and_after_saving(tmp_path, caplog):
    scene = load_scene(SAMPLE)
    check_sample(scene)
    save_scene(scene.at(1), tmp_path / "saved.json")
    saved = load_scene(tmp_path / "saved.json")
    check_sample(saved)
    assert animation_hash(saved, None) == animation_hash(scene, None)
    assert not caplog.records


def test_what_was_made_is_saved_exactly_and_a_deleted_nodes_keys_are_not(scene, tmp_path):
    views = [scene.camera, Camera(eye=(9, 2, 1), look_at=(0, 0, 0), fov_y=20)]
    document = keying.with_keys(scene.document, scene.document.nodes.values(), 1)
    made = with_camera_path(scene.with_document(document.without(document.tree.lights)), views, 3)
    save_scene(made, tmp_path / "a.json")
    read = load_scene(tmp_path / "a.json")
    assert scene_hashes(read.at(1.3)) == scene_hashes(made.at(1.3))
    assert "lamp" not in (tmp_path / "a.json").read_text()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"TIMES": [0, math.nan]}, r"TRACKS\[0\].TIMES\[1\]"),
        ({"VALUES": [[0, 0, math.inf], [0, 0, 0]]}, r"TRACKS\[0\].VALUES\[0\]"),
        ({"TIMES": [0]}, "1 times of keys, but 2 values"),
        ({"TIMES": [], "VALUES": []}, "must not be empty"),
        ({"VALUES": [[0, 0], [0, 0, 0]]}, "the values of keys"),
        ({"VALUES": [1, 2]}, "must have 3 numbers"),
        ({"PROPERTY": "orientation"}, "must have 4 numbers"),
        ({"PROPERTY": "eyes"}, "no 'eyes'"),
        ({"OBJECT": "ball"}, "unknown PROPERTY"),
        ({"PART": "bed"}, "with the OBJECT"),
    ],
)
def test_bad_keys_are_refused_with_their_place(tmp_path, change, cause):
    with pytest.raises(SceneError, match=cause) as refusal:
        load_with(tmp_path, change)
    assert "Animation.CLIPS[0].TRACKS[0]" in str(refusal.value)


def test_the_keys_of_a_missing_object_are_left_out_with_a_warning(tmp_path, caplog):
    assert load_with(tmp_path, {"OBJECT": "cart", "PART": "roof"}).at(1).camera.eye == (0, 1, 6)
    assert "has no OBJECT" in caplog.text and "roof" in caplog.text


def load_with(folder, change):
    content = json.loads(SAMPLE.read_text())
    content["Animation"]["CLIPS"][0]["TRACKS"][0] |= change
    shutil.copy(DATA / "version2-cart.gltf", folder)
    (folder / "bad.json").write_text(json.dumps(content))
    return load_scene(folder / "bad.json")


def sliding(scene):
    """Give a document whose cube and lamp are in a group, and are keyed to go 4 along z in 2 seconds."""
    ids = list(scene.document.nodes)
    document, group = assembling.grouped(scene.document, ids, "both")
    document = keying.with_keys(document, [document.nodes[id] for id in ids], 0)
    aside = assembling.moved(document, ids, moved_to(0, 0, 4))
    return keying.with_keys(document, [aside.nodes[id] for id in ids], 2), group


def test_duplicates_take_the_keys_and_keep_them_in_a_file(scene, tmp_path):
    document, group = sliding(scene)
    document, copies = assembling.duplicated(document, [group])
    edited = scene.with_document(assembling.moved(document, copies, moved_to(1, 0, 0)))
    save_scene(edited, tmp_path / "a.json")
    for posed in (edited.at(2), load_scene(tmp_path / "a.json").at(2)):
        np.testing.assert_allclose([each.transform[:3, 3] for each in posed.objects], [(3, 1, 4), (4, 1, 4)])
        np.testing.assert_allclose([each.position for each in posed.lights], [(0, 5, 4), (1, 5, 4)])


@pytest.mark.parametrize(("aside", "times"), [(0, [0, 2]), (1, [0, 1, 2])])
def test_a_duplicate_of_a_pose_takes_the_keys_and_gets_another_only_if_it_is_dragged(scene, aside, times):
    document, _ = sliding(scene)
    edited, [copy] = assembling.duplicated(keying.posed(document, 1), document.tree.objects)
    for _ in range(2):  # A drag hands in its edit again and again.
        document = keying.with_edit(document, 1, assembling.moved(edited, [copy], moved_to(aside, 0, 0)))
        assert keying.key_times(document, [copy]) == times
        places = [keying.posed(document, time).placed[copy].transform[:3, 3] for time in (0, 1, 2)]
        np.testing.assert_allclose(places, [(3, 1, 0), (3 + aside, 1, 2), (3, 1, 4)])
        np.testing.assert_allclose(document.placed[copy].transform[:3, 3], (3, 1, 0))
