from dataclasses import replace

import pytest

import scenes
from core.errors import OutOfDeviceMemoryError
from core.scene import Environment, Sky
from ui.fly_camera import Controls
from ui.viewport.session import Session


def finish(session):
    while not session.finished:
        session.trace()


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


def test_another_scene_brings_its_camera_and_depth_and_keeps_the_rest(session):
    session.change_settings(nee=False, exposure=3.0, depth=2)
    before, other = session.settings, scenes.load_built_in(scenes.DEFAULT)
    session.open(scenes.DEFAULT)
    session.fly(Controls(wheel=1))
    session.reset_camera()
    assert (session.scene.name, session.scene.camera) == (other.name, other.camera)
    assert session.settings == replace(before, depth=other.settings.depth)  # --spp still holds.


@pytest.mark.parametrize("source", ["missing.json", "nowhere"])
def test_a_scene_that_fails_to_load_leaves_the_old_one(session, caplog, source):
    finish(session)
    session.open(source)
    assert (session.scene.name, session.renderer.samples) == ("box", 2)
    assert source in caplog.text


@pytest.mark.parametrize(
    ("allocation", "change"),
    [
        ("core.renderer.Film", lambda session: [session.resize((32, 24)) for _frame in range(3)]),
        ("core.upload.world.build_bvh", lambda session: session.change_settings(bvh="none")),
    ],
    ids=["resize", "bvh"],
)
def test_running_out_of_memory_is_said_once_and_keeps_the_image(
    session, caplog, monkeypatch, allocation, change
):
    def refuse(*_):
        raise OutOfDeviceMemoryError("no room")

    finish(session)
    before = session.settings
    monkeypatch.setattr(allocation, refuse)
    change(session)
    assert (session.settings, session.renderer.samples) == (before, 2)
    assert caplog.text.count("no room") == 1
