from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, load_scene
from core.errors import OutOfDeviceMemoryError
from core.scene import Environment, Sky
from ui.session.fly_camera import Controls
from ui.session.session import Session


def finish(session):
    while not session.finished:
        session.trace()


def refuse(*_):
    raise OutOfDeviceMemoryError("no room")


def test_it_renders_at_the_size_of_the_window_and_rests_at_the_limit(session):
    finish(session)
    revision = session.revision
    session.fly(Controls(seconds=1, right=True))
    session.change_settings(resolution=(16, 12))
    session.trace()
    assert (session.renderer.samples, session.revision) == (2, revision)
    assert session.renderer.image().shape == (12, 16, 3)


def test_a_higher_limit_goes_on_from_where_it_rested(session):
    finish(session)
    session.change_settings(spp=5)
    assert (session.renderer.samples, session.finished) == (2, False)


def test_a_change_restarts_only_if_it_alters_the_image(session):
    keeping = {"exposure": 2.0, "tonemap": "aces", "sort": True, "compact": False, "bvh": "none"}
    restarting = {"nee": False, "roulette": False, "antialias": False, "depth": 3, "resolution": (9, 7)}
    for name, value in (keeping | restarting).items():
        finish(session)
        revision = session.revision
        session.change_settings(**{name: value})
        assert session.renderer.samples == (2 if name in keeping else 0), name
        assert session.revision > revision, name


def test_the_camera_and_the_environment_restart(session):
    home = session.scene.camera
    for change in (
        lambda: session.fly(Controls(wheel=1)),
        session.reset_camera,
        lambda: session.set_environment(Environment(Sky())),
    ):
        finish(session)
        change()
        assert session.renderer.samples == 0
    assert session.scene.camera == home


def test_time_limits_each_image(job_for, box, arch):
    session = Session(job_for(box, "--arch", arch, "--spp", 2**24, "--time", 1e-6), (16, 12))
    for _ in range(2):
        assert not session.finished
        finish(session)
        assert 1 <= session.renderer.samples < 2**24
        session.fly(Controls(wheel=1))


def test_a_changing_view_is_a_whole_preview_that_counts_for_nothing(session, slow_device):
    for _frame in range(3):
        session.fly(Controls(wheel=1))
        session.trace()
        assert session.renderer.image().shape == (3, 4, 3)
        assert session.renderer.samples >= 1
        assert (session.samples, session.finished, session.settings.resolution) == (0, False, (16, 12))


def test_the_preview_outlasts_a_pause_and_an_edit_that_restarts_nothing(session, slow_device):
    session.trace()
    session.change_settings(exposure=2.0)
    session.trace()
    assert session.previewing
    assert session.renderer.samples == 2


def test_at_rest_the_image_is_the_one_that_a_headless_run_gives(session, slow_device, monkeypatch, arch):
    session.trace()
    monkeypatch.setattr("ui.session.live_render.SETTLING_SECONDS", 0)
    finish(session)
    reference = Renderer(session.scene, session.settings, arch=arch)
    reference.render()
    assert np.allclose(session.renderer.image(), reference.image(), rtol=1e-4)


def test_a_minimised_window_keeps_its_image(session):
    finish(session)
    for size in ((0, 0), (16, 0), (16, 12)):
        session.resize(size)
        session.trace()
        assert (session.settings.resolution, session.renderer.progress) == ((16, 12), 2)


@pytest.mark.parametrize("way", [-1, 1])
def test_looking_straight_up_or_down_still_shows_the_scene(session, way):
    session.set_environment(Environment((1.0, 1.0, 1.0)))
    session.fly(Controls(right=True, drag=(0, way * 10_000)))
    finish(session)
    assert session.scene.camera.basis()[2] == pytest.approx((0, -way, 0), abs=1e-9)
    assert session.renderer.stats().non_finite_samples == 0
    assert session.renderer.image().mean() > 0


def test_a_distant_backdrop_does_not_set_the_speed(session, job_for, edited_box):
    speeds = []
    for distance in (1e3, 1e5):
        far = {"TYPE": "cube", "MATERIAL": "white", "TRANS": [0, 0, -distance]}
        session.open(job_for(edited_box(lambda document, far=far: document["Objects"].append(far))))
        speeds.append(session.fly_camera.speed)
    assert speeds[0] == speeds[1] < 10


def test_another_scene_brings_its_camera_and_depth_and_keeps_the_rest(session):
    session.change_settings(nee=False, exposure=3.0, depth=2)
    before, job = session.settings, session.job.with_scene("cornell")
    session.open(job)
    session.fly(Controls(wheel=1))
    session.reset_camera()
    assert (session.scene.name, session.scene.camera) == ("cornell", job.scene.camera)
    assert session.settings == replace(before, depth=job.scene.settings.depth)  # --spp still holds.


def test_a_built_in_scene_brings_what_it_states_and_inherits_nothing_from_a_file(
    session, edited_box, monkeypatch
):
    dim = edited_box(lambda document: document.update(Settings={"EXPOSURE": 0.25, "CLAMP": 2}), "dim.json")
    own = edited_box(lambda document: document.update(Settings={"TONEMAP": "neutral", "ROULETTE": False}))
    monkeypatch.setattr("scenes.open_scene", lambda name, **_: load_scene(own if name == "own" else name))
    session.open(session.job.with_scene(str(dim)))
    session.change_settings(nee=False, tonemap="aces")
    session.open(headless := session.job.with_scene("own"))
    assert (session.settings.tonemap, session.settings.exposure) == ("neutral", 1)
    assert session.settings == replace(headless.scene.settings, nee=False, resolution=(16, 12))


def test_a_scene_that_the_renderer_refuses_leaves_the_old_one(session, caplog, edited_box):
    finish(session)
    huge = edited_box(lambda document: document["Objects"][0].update(TRANS=[1e11, 0, 0]))
    session.open(session.job.with_scene(str(huge)))
    assert (session.scene.name, session.job.scene.name, session.samples) == ("box", "box", 2)
    assert "from the origin" in caplog.text


@pytest.mark.parametrize(
    ("allocation", "change"),
    [
        ("core.render.resources.Film", lambda session: [session.resize((32, 24)) for _frame in range(3)]),
        (
            "core.integrator.tracing.software_trees.build_bvh",
            lambda session: session.change_settings(bvh="lbvh"),
        ),
    ],
    ids=["resize", "bvh"],
)
def test_running_out_of_memory_is_said_once_and_keeps_the_image(
    session, caplog, monkeypatch, allocation, change
):
    finish(session)
    before = session.settings
    monkeypatch.setattr(allocation, refuse)
    change(session)
    assert (session.settings, session.renderer.samples) == (before, 2)
    assert caplog.text.count("no room") == 1


def test_without_room_for_the_full_size_the_preview_becomes_the_image(session, slow_device, monkeypatch):
    session.trace()
    monkeypatch.setattr("core.render.resources.Film", refuse)
    monkeypatch.setattr("ui.session.live_render.SETTLING_SECONDS", 0)
    finish(session)
    assert (session.settings.resolution, session.samples) == ((4, 3), 2)


def test_without_room_for_a_wave_it_rests_until_the_next_edit(session, caplog, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Renderer, "step", refuse)
        finish(session)
    assert caplog.text.count("no room") == 1
    session.fly(Controls(wheel=1))
    finish(session)
    assert session.samples == 2
