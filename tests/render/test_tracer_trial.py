"""`--tracer auto`, against a stand-in for OptiX: the software tree, with a clock and faults of its own."""

import logging
import signal
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from core import DeviceError, Renderer, load_scene
from core.budget.sizes import MB, PATH
from core.device.backend import driver
from core.errors import OptixError, OutOfDeviceMemoryError
from core.integrator.tracing.optix import tracer as optix
from core.integrator.tracing.software import SoftwareTracer
from core.render.tracers import choice, rehearsal, trial, verdict
from core.render.wave_sizing import FIRST_WAVE
from tests.stage import DATA, placement, render
from ui.inspect.comparison import Comparison

pytestmark = pytest.mark.usefixtures("device")

BOX = load_scene(DATA / "box.json")
SETTINGS = replace(BOX.settings, resolution=(16, 12), spp=4, tracer="auto")
TIGHT = (optix.RUNTIME_BYTES + FIRST_WAVE * PATH) // MB + 200  # A budget with little more than OptiX needs.
NEEDS_SOFTWARE_TREE = optix._needs_software_tree


class StandIn:
    def __init__(self):
        self.now = 0.0
        self.cost = 0.5  # Of a launch, against 1 for the software tree's.
        self.builds = 0
        self.failure = None  # What a build raises.
        self.spoil = lambda hits: None
        self.casts_shadows = True
        self.process = SimpleNamespace(status=None, receipt=None, starts=0)

    def build(self, *_):
        self.builds += 1
        if self.failure:
            raise self.failure


class Process:
    def __init__(self, state):
        state.starts += 1
        self.poll = lambda: state.status
        self.kill = lambda: None

    def __enter__(self):
        pass

    def __exit__(self, *_):
        pass


@pytest.fixture
def stand_in(monkeypatch, tmp_path, caplog):
    fake, trace = StandIn(), SoftwareTracer.closest
    fake.process.receipt = tmp_path / "receipt"
    fake.process.receipt.touch()

    def in_software(*arguments):
        fake.now += 1
        trace(*arguments)

    def in_optix(self, paths, hits, query):
        fake.now += fake.cost
        trace(self.software, paths, hits, query)
        paths.fetched.fill_bytes(0)
        fake.spoil(hits.hits)

    def occlusion(self, shadow_rays, state, query):
        if not fake.casts_shadows:
            query = replace(query, accelerator=optix.Accelerator(optix.WideTree.without_items(), 0))
        self.software.occlusion(shadow_rays, state, query)

    for owner, name, value in [
        (SoftwareTracer, "closest", in_software),
        (optix.OptixTracer, "closest", in_optix),
        (optix.OptixTracer, "occlusion", occlusion),
        (optix.OptixTrees, "build", fake.build),
        (optix, "context", lambda: None),
        (optix, "_needs_software_tree", lambda *_: True),
        (trial, "function_table", lambda: None),
        (trial, "has_card", lambda: True),
        (trial, "time", SimpleNamespace(perf_counter=lambda: fake.now)),
        (trial, "work_clock", lambda: fake.now),
        (trial, "RECALL_SECONDS", 0),
        (trial, "PATIENCE_SECONDS", 0),
        (trial, "TIMED_PATHS", 2**11),
        (verdict, "cuda_version", lambda: (12, 6)),
        (verdict, "code_folder", lambda: tmp_path),
        (rehearsal, "receipt_path", lambda *_: fake.process.receipt),
        (rehearsal, "start_warm_up", lambda *_, **__: Process(fake.process)),
    ]:
        monkeypatch.setattr(owner, name, value)
    choice._explain.cache_clear()
    caplog.set_level(logging.INFO)
    return fake


def rendered(**changes):
    """A renderer after four waves, and the tracer of each."""
    renderer, tracers = Renderer(BOX, replace(SETTINGS, **changes)), []
    while not renderer.done:
        renderer.step(1)
        tracers.append(renderer.stats().tracer)
    return renderer, tracers


def notices(caplog):
    return [message for message in caplog.messages if "OptiX" in message]


def test_a_faster_optix_takes_over_after_the_first_image_and_changes_no_sample(stand_in, caplog):
    renderer, tracers = rendered()
    assert tracers == ["software", "optix", "optix", "optix"]
    stats = renderer.stats()
    assert stats.trial_software_ms == pytest.approx(2 * stats.trial_optix_ms)
    np.testing.assert_array_equal(renderer.image(), rendered(tracer="software")[0].image())
    assert not notices(caplog)


@pytest.mark.parametrize("cost", [0.95, 3])
def test_one_that_is_not_clearly_faster_loses_and_is_not_built_again(stand_in, cost, caplog):
    stand_in.cost = cost
    for _ in range(2):
        renderer, tracers = rendered()
        assert set(tracers) == {"software"}
        assert renderer.stats().trial_optix_ms == pytest.approx(cost * renderer.stats().trial_software_ms)
    assert stand_in.builds == 1
    assert not notices(caplog)


def test_a_win_is_remembered_and_needs_no_patience(stand_in, monkeypatch):
    rendered()
    stand_in.cost = 3
    monkeypatch.setattr(trial, "PATIENCE_SECONDS", 1e9)
    assert rendered()[1] == ["software", "optix", "optix", "optix"]


def test_every_scene_has_a_whole_image_before_its_trial_or_its_verdict(stand_in):
    renderer, _ = rendered()
    renderer.update(scene=replace(BOX, name="another", objects=BOX.objects[:-1]))
    for each in (renderer, Renderer(BOX, SETTINGS)):
        builds = stand_in.builds
        while not each.samples:
            each.step(1 / 4)
        assert stand_in.builds == builds
        each.step(1)
        assert each.stats().tracer == "optix"


def test_a_new_scene_waits_for_its_trial_as_the_first_did(stand_in, monkeypatch):
    monkeypatch.setattr(trial, "PATIENCE_SECONDS", 1000)
    renderer = Renderer(BOX, SETTINGS)
    for scene in (BOX, replace(BOX, name="another", objects=BOX.objects[:-1])):
        renderer.update(scene=scene)
        for seconds, tracer in ((0, "software"), (500, "software"), (500, "optix")):
            stand_in.now += seconds
            renderer.step(1)
            assert renderer.stats().tracer == tracer


def test_a_verdict_outlasts_new_objects(stand_in):
    renderer, _ = rendered()
    renderer.update(scene=replace(BOX, objects=BOX.objects[:7] * 2 + BOX.objects))
    assert renderer.stats().tracer == "optix"


def test_a_short_render_has_no_trial(stand_in, monkeypatch):
    monkeypatch.setattr(trial, "PATIENCE_SECONDS", 1e9)
    rendered()
    assert stand_in.builds == 0


@pytest.mark.parametrize("change", [{"bvh": "hploc"}, {"tracer": "software"}], ids=str)
def test_choosing_a_builder_or_the_software_tree_overrules_a_win(stand_in, change):
    renderer, _ = rendered()
    for settings, tracer in ((replace(SETTINGS, **change), "software"), (SETTINGS, "optix")):
        renderer.update(settings=settings)
        assert (renderer.stats().tracer, renderer.samples) == (tracer, 4)


def test_a_comparison_of_builders_says_that_only_one_side_has_optix(stand_in):
    job = SimpleNamespace(flags=SimpleNamespace(arch="auto"))
    comparison = Comparison(SimpleNamespace(renderer=rendered()[0], job=job), {"bvh": "hploc"})
    assert comparison.differences() == {
        "A": ["BVH refined", "Tracer optix"],
        "B": ["BVH hploc", "Tracer software"],
    }


def spoil_every_fiftieth(hits):
    table = hits.to_numpy()
    table["t"][::50] = 1e-3
    hits.write(table)


@pytest.mark.parametrize(
    ("fault", "settings", "cause"),
    [
        ({"spoil": spoil_every_fiftieth}, {}, "its hits differ on 2."),
        ({"casts_shadows": False}, {}, "its hits differ on"),
        ({"failure": DeviceError("accel_build failed")}, {}, "accel_build failed"),
        ({"failure": OutOfDeviceMemoryError("the card has no room")}, {}, "the card has no room"),
        ({}, {"memory": optix.RUNTIME_BYTES // MB}, "the memory budget has no room"),
    ],
    ids=["hits", "shadows", "driver", "card's memory", "budget"],
)
def test_a_fault_means_the_software_tree_and_one_notice(stand_in, fault, settings, cause, caplog):
    vars(stand_in).update(fault)
    for _ in range(2):
        renderer, tracers = rendered(**settings)
        assert set(tracers) == {"software"}
    np.testing.assert_array_equal(renderer.image(), rendered(tracer="software")[0].image())
    assert [cause in notice for notice in notices(caplog)] == [True]


def test_a_missing_library_is_named_and_starts_no_process(stand_in, monkeypatch, caplog):
    def load():
        raise DeviceError("the library was not found")

    monkeypatch.setattr(trial, "function_table", load)
    monkeypatch.delattr(rehearsal, "start_warm_up")
    stand_in.process.receipt.unlink()
    assert set(rendered()[1]) == {"software"}
    assert ["was not found" in notice for notice in notices(caplog)] == [True]


@pytest.mark.parametrize("succeeds", [True, False])
def test_the_render_goes_on_while_another_process_tries_it_first(stand_in, succeeds, caplog):
    stand_in.process.receipt.unlink()
    renderer, tracers = rendered()
    assert (set(tracers), stand_in.builds) == ({"software"}, 0)
    stand_in.process.status = 0 if succeeds else 1
    if succeeds:
        stand_in.process.receipt.touch()
    renderer.restart()
    renderer.render()
    assert (renderer.stats().tracer, len(notices(caplog))) == (("optix", 0) if succeeds else ("software", 1))


@pytest.mark.parametrize(
    ("status", "is_remembered"), [(-signal.SIGSEGV, True), (0xC0000005, True), (1, False)], ids=str
)
def test_of_that_process_only_a_crash_is_remembered(stand_in, status, is_remembered):
    stand_in.process.receipt.unlink()
    stand_in.process.status = status
    for _ in range(2):
        assert "tiny scene" in rendered()[0].trial.verdict.fault
    assert stand_in.process.starts == (1 if is_remembered else 2)


@pytest.mark.parametrize("status", [-signal.SIGINT, 0xC000013A], ids=["POSIX", "Windows"])
def test_that_process_starts_again_after_ctrl_c(stand_in, status, caplog):
    stand_in.process.receipt.unlink()
    stand_in.process.status = status
    rendered()
    assert stand_in.process.starts > 1
    assert not notices(caplog)


def test_no_process_starts_without_a_cache_or_without_room(stand_in, monkeypatch):
    stand_in.process.receipt.unlink()
    assert "no room" in rendered(memory=optix.RUNTIME_BYTES // MB)[0].trial.verdict.fault
    stand_in.process.receipt = None
    monkeypatch.setattr(verdict, "code_folder", lambda: None)
    assert "needs the kernel cache" in rendered()[0].trial.verdict.fault
    assert stand_in.process.starts == 0


def test_a_trial_in_another_process_is_awaited_and_not_taken_for_a_crash(stand_in, caplog):
    renderer = Renderer(BOX, SETTINGS)
    verdict.remember(renderer.trial._case, verdict.CRASHED)
    for _ in range(3):
        renderer.step(1)
    assert (stand_in.builds, notices(caplog)) == (0, [])
    verdict.remember(renderer.trial._case, verdict.Verdict(2, 1))
    renderer.step(1)
    assert renderer.stats().tracer == "optix"


@pytest.mark.parametrize("ending", [SystemError, KeyboardInterrupt, SystemExit])
def test_only_a_trial_that_ended_the_process_is_not_tried_again(stand_in, ending, monkeypatch, caplog):
    monkeypatch.setattr(verdict, "LONGEST_TRIAL_SECONDS", 0)
    crashes = ending is SystemError
    stand_in.failure = ending
    with pytest.raises(stand_in.failure):
        rendered()
    stand_in.failure = None
    assert rendered()[1][-1] == ("software" if crashes else "optix")
    assert ["ended the process" in notice for notice in notices(caplog)] == [True] * crashes


def test_an_edit_that_optix_fails_at_goes_to_the_software_tree(stand_in, caplog):
    renderer, _ = rendered()
    stand_in.failure = OutOfDeviceMemoryError("the card has no room")
    moved = replace(
        BOX, objects=(*BOX.objects[:-1], replace(BOX.objects[-1], transform=placement((0, 1, 0))))
    )
    renderer.update(scene=moved)
    renderer.render()
    assert (renderer.stats().tracer, len(notices(caplog))) == ("software", 1)
    np.testing.assert_allclose(
        renderer.image(), render(moved, **vars(SETTINGS) | {"tracer": "software"}), 1e-5
    )


def failing_at(launch, error):
    """Give a `spoil` that raises that in the middle of a wave."""
    launches = iter(range(1, 1000))

    def spoil(_):
        if next(launches) == launch:
            raise error

    return spoil


def auxiliary_of(renderer):
    return renderer.aovs()["albedo"]


def film_of(renderer):
    renderer.render()
    return renderer.image()


@pytest.mark.parametrize("trace", [film_of, auxiliary_of, Renderer.preview])
def test_what_optix_fails_to_trace_is_traced_in_software(stand_in, trace, caplog):
    renderer, _ = rendered()
    renderer.update(settings=replace(SETTINGS, spp=6))
    stand_in.spoil = failing_at(2, OptixError("launch failed"))
    found = trace(renderer)
    assert (renderer.stats().tracer, len(notices(caplog))) == ("software", 1)
    expected = trace(Renderer(BOX, replace(renderer.settings, tracer="software")))
    if trace is Renderer.preview:  # Its second try has other random numbers.
        assert found.mean() == pytest.approx(expected.mean(), rel=0.1)
    else:
        np.testing.assert_allclose(found, expected, rtol=1e-5)
    assert rendered()[1][-1] == "optix"


def test_a_win_that_has_ended_all_work_on_the_card_is_not_followed_again(stand_in, monkeypatch):
    def lost():
        raise DeviceError("CUDA: an illegal memory access was encountered")

    renderer, _ = rendered()
    renderer.restart()
    stand_in.spoil = lambda _: lost()
    with monkeypatch.context() as patch:
        patch.setattr(type(driver()), "free_stacks", lambda _: lost())
        with pytest.raises(DeviceError, match="illegal memory access"):
            renderer.step()
    assert set(rendered()[1]) == {"software"}


def test_optix_gives_way_to_images_that_fit_only_without_it(stand_in, caplog):
    renderer, tracers = rendered(memory=TIGHT)
    with pytest.raises(OutOfDeviceMemoryError):
        renderer._resources.reserve("preview", TIGHT * MB)
    assert tracers[-1] == renderer.stats().tracer == "optix"
    renderer._resources.reserve("preview", (TIGHT - 300) * MB)
    assert (renderer.stats().tracer, renderer.samples, len(notices(caplog))) == ("software", 4, 1)


def test_turning_guiding_on_builds_a_software_tree_and_turning_it_off_frees_that(stand_in, monkeypatch):
    monkeypatch.setattr(optix, "_needs_software_tree", NEEDS_SOFTWARE_TREE)
    monkeypatch.setattr(Renderer, "_compile", lambda _: None)  # The stand-in cannot trace without one.
    renderer = Renderer(BOX, replace(SETTINGS, tracer="optix", caustics=False, guiding=False))
    for guiding in (False, True, False):
        renderer.update(settings=replace(renderer.settings, guiding=guiding))
        assert bool(renderer._resources.device_scene.tracer.software) == guiding


def test_asking_for_optix_never_falls_back_and_leaves_the_renderer_whole(stand_in):
    renderer, _ = rendered(tracer="software")
    stand_in.failure = DeviceError("accel_build failed")
    with pytest.raises(DeviceError, match=r"cannot trace with OptiX \(accel_build failed\)"):
        renderer.update(settings=replace(SETTINGS, tracer="optix"))
    assert (renderer.settings.tracer, renderer.samples) == ("software", 4)

    stand_in.failure = None
    renderer.update(settings=replace(SETTINGS, tracer="optix", spp=5))
    stand_in.spoil = failing_at(1, OptixError("launch failed"))
    with pytest.raises(OptixError):
        renderer.step()


def test_a_saved_frame_names_no_tracer_and_resumes_with_the_other(stand_in, tmp_path):
    rendered(tracer="optix", spp=2)[0].save(tmp_path / "begun.exr")
    assert b"optix" not in (tmp_path / "begun.exr").read_bytes()
    renderer = Renderer(BOX, replace(SETTINGS, tracer="software"))
    renderer.resume(tmp_path / "begun.exr")
    assert (renderer.samples, renderer.settings.tracer) == (2, "software")
