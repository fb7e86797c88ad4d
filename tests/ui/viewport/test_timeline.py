"""Playing, making and rendering animation in a real window."""

import json
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
from imgui_bundle import imgui

from core import PointLight, load_scene
from core.scene.authoring.camera_moves import camera_tracks
from core.scene.document import assembling
from core.scene.transforms import compose
from tests.formats.gltf.builder import Builder
from ui.editing.selection import Selection

Key = imgui.Key
BALL = 8


def two_clips():
    file = Builder(Path())
    channel = {"sampler": 0, "target": {"node": file.node(mesh=file.mesh()), "path": "translation"}}
    clips = []
    for name, end in (("Slide", (1, 0, 0)), ("Rise", (0, 1, 0))):
        times, places = (file.accessor(np.float32(keys)) for keys in ([0, 0.25], [(0, 0, 0), end]))
        clips.append({"name": name, "channels": [channel], "samplers": [{"input": times, "output": places}]})
    return file.json() | {"animations": clips}


def look_from(driver, *eye):
    driver.session.set_camera(replace(driver.session.camera, eye=eye))
    driver.wait(1)


def drag(driver, start, end):
    driver.point(start)
    driver.hold(True)
    driver.point(end)
    driver.wait(1)
    driver.hold(False)


def on_ruler(driver, seconds, is_camera=True):
    scrubber = driver.viewport.timeline._scrubber
    return scrubber._x_of(seconds), scrubber._y_of(is_camera)


def test_a_turntable_plays_converges_when_paused_renders_and_is_undone(driver):
    session, home = driver.session, driver.session.camera
    driver.click("Animation", "Turntable…", "Make it")
    driver.until(lambda: session.camera.eye != home.eye)
    assert session.playhead.is_playing and session.scene.camera == home
    driver.press(Key.space)
    driver.click(on_ruler(driver, 4))
    driver.finish()
    assert session.samples == 2 and session.camera.eye == pytest.approx((0, 2, -7.5), abs=0.3)

    video = driver.viewport.video
    driver.press(Key.mod_ctrl, Key.f12)
    dialog = driver.viewport.dialogs.current
    dialog._order = replace(dialog._order, resolution=(16, 12), denoise=False)
    assert dialog._video.frames == (0, 191)
    dialog._video = replace(dialog._video, fps=0.5, frames=(0, 3))
    paused = session.camera
    driver.click("Render")
    driver.until(lambda: driver.dialog == "Saved box.mp4")
    with av.open("renders/box.mp4") as file:
        front, _, back, _ = (frame.to_ndarray(format="gray").mean() for frame in file.decode(video=0))
    assert front > 50 and back < 5
    assert not video.running and session.camera == paused

    driver.click("Close")
    driver.wait(1)
    driver.press(Key.mod_ctrl, Key.z)
    assert not session.scene.is_animated and session.camera == home
    assert not driver.viewport.editor.draft.modified


def test_a_path_and_keys_are_made_retimed_and_saved(drive, edited_box):
    driver = drive(edited_box(lambda _: None))
    session, editor = driver.session, driver.viewport.editor
    driver.press(Key.k)
    look_from(driver, 1, 2, 5)
    driver.press(Key.k)
    look_from(driver, 0, 3, 4)
    driver.press(Key.k)
    drag(driver, on_ruler(driver, 3), on_ruler(driver, 2))
    assert [time for time, _ in driver.viewport.timeline.keyframes.views] == [0, 2, 6]

    editor.select(Selection("object", BALL))
    driver.press(Key.i)
    driver.click(on_ruler(driver, 4, is_camera=False))
    rise = compose((0, 1, 0), np.eye(3), (1, 1, 1))
    editor.draft.edit_document(lambda document: assembling.moved(document, editor.selected.ids, rise))
    assert session.renderer.scene.objects[BALL].transform[1, 3] == pytest.approx(1.56)
    assert editor.bounding_sphere()[0][1] == pytest.approx(1.56)

    driver.press(Key.mod_ctrl, Key.mod_shift, Key.s)
    saved = load_scene("edited.json")
    assert [saved.at(time).camera.eye for time in (0, 2, 6)] == [(0, 2, 7.4), (1, 2, 5), (0, 3, 4)]
    heights = [
        scene.objects[BALL].transform[1, 3] for scene in (saved, saved.at(2), saved.at(3), saved.at(4))
    ]
    assert heights == pytest.approx([0.56, 0.56, 1.06, 1.56])
    driver.press(Key.space)
    assert session.playhead.time > 4 and not editor.draft.modified


def test_bookmarks_and_a_recorded_flight_become_paths(driver):
    session, timeline = driver.session, driver.viewport.timeline
    look_from(driver, 1, 2, 5)
    driver.press(Key.mod_ctrl, Key._1)
    driver.click("Animation", "Path through the bookmarks…", "Return to the first", "Make it")
    assert [camera.eye for _, camera in timeline.keyframes.views] == [(0, 2, 7.4), (1, 2, 5), (0, 2, 7.4)]
    look_from(driver, 0, 2, 6)
    assert session.playhead.is_playing and session.camera.eye == (0, 2, 6)

    driver.click("Animation", "Record a flight")
    assert timeline.player.time == 0
    for x in range(1, 6):
        look_from(driver, x / 5, 2, 6)
    driver.press(Key.escape)
    (start, first), *_, (_, last) = timeline.keyframes.views
    assert (start, first.eye, last.eye) == (0, pytest.approx((0, 2, 6)), pytest.approx((1, 2, 6)))
    assert session.playhead.is_playing and session.playhead.follows_camera


def test_an_animated_model_says_so_and_plays_the_chosen_clip(drive, edited_box):
    Path("model.gltf").write_text(json.dumps(two_clips()))
    driver = drive(
        edited_box(
            lambda box: box["Objects"].append({"TYPE": "mesh", "FILE": "model.gltf", "MATERIAL": "red"})
        )
    )
    session, player = driver.session, driver.viewport.timeline.player
    driver.wait(1)
    assert driver.shows("is animated, with 2 clips") and session.renderer.scene.moment is None
    driver.click("Clip", "Rise", "Loop", "Play")
    driver.until(lambda: not player.is_playing)
    assert player.time == 0.25
    rest, risen = (scene.objects[-1].transform[:3, 3] for scene in (session.scene, session.renderer.scene))
    assert risen - rest == pytest.approx((0, 1, 0))
    driver.click("Loop", "Play")
    player.advance(0.6)
    assert player.is_playing and player.time < 0.25
    driver.click("Rest")
    assert session.renderer.scene.objects is session.scene.objects


def test_edits_of_an_animated_model_are_undone_and_redone_at_the_playhead(drive, edited_box):
    Path("model.gltf").write_text(json.dumps(two_clips()))
    entry = {"TYPE": "mesh", "FILE": "model.gltf", "MATERIAL": "red"}
    driver = drive(edited_box(lambda box: box["Objects"].append(entry)), "--at", 0.125, "--animation", "Rise")
    session, draft = driver.session, driver.viewport.editor.draft

    def places():
        return [(o.transform[:3, 3] - rest).tolist() for o in session.renderer.scene.objects[count - 1 :]]

    count = len(session.scene.objects)
    rest = session.scene.objects[-1].transform[:3, 3]
    (root,) = (id for id, node in session.scene.document.nodes.items() if node.model)
    aside = compose((2, 0, 0), np.eye(3), (1, 1, 1))
    for edit in (lambda old: assembling.moved(old, [root], aside), lambda old: old.without([root])):
        draft.edit_document(edit)
        driver.wait(1)
    assert places() == [] and not session.scene.is_animated

    for key, expected in ((Key.z, [2, 0.5, 0]), (Key.z, [0, 0.5, 0]), (Key.y, [2, 0.5, 0])):
        driver.press(Key.mod_ctrl, key)
        assert places() == [expected]
        assert draft.modified == bool(expected[0])
    driver.viewport.timeline.player.seek(0.25)
    assert places() == [[2, 1, 0]]


def test_a_turntable_circles_a_selected_object_but_no_selected_light(driver):
    session, editor = driver.session, driver.viewport.editor
    session.set_scene(replace(session.scene, lights=[PointLight(position=(1.5, 3, 1), intensity=1)]))
    ball = session.scene.objects[7].transform[:3, 3]
    for selection, axis in ((Selection("light", 0), (0, 0)), (Selection("object", 7), ball[::2])):
        editor.select(selection)
        driver.viewport.timeline.keyframes.make_turntable(2)
        eyes = [session.scene.at(time).camera.eye for time in (0, 1)]
        assert np.mean(eyes, axis=0)[::2] == pytest.approx(axis, abs=0.1)


def test_a_turntable_that_a_flag_has_made_turns_and_is_not_saved(drive, edited_box):
    driver = drive(edited_box(lambda _: None), "--turntable", 100, "--fps", 30)
    driver.wait(1)
    assert driver.session.playhead.is_playing and camera_tracks(driver.session.scene)
    driver.press(Key.mod_ctrl, Key.mod_shift, Key.s)
    assert driver.shows("Saved") and "Animation" not in json.loads(Path("edited.json").read_text())
