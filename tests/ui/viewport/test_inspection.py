"""The views, the profiler and the A/B view, in the real window."""

import numpy as np
import pytest
from imgui_bundle import imgui, implot
from OpenGL import GL

from core.render.passes.render_pass import PassKind
from core.render.passes.views import VIEWS
from tests.guiding.hurried import hurry
from ui.editing.selection import Selection
from ui.inspect import guiding
from ui.inspect.comparison import Comparison
from ui.panels.image_area import image_area


@pytest.fixture
def driver(window, drive, box, monkeypatch):
    driver = drive(box, "--spp", 3)
    driver.shown = []
    monkeypatch.setattr(type(window), "swap", lambda _: driver.shown.append(two_pixels()))
    return driver


def two_pixels():
    """At the middles of the pixels (24, 24) and (56, 24) of the image."""
    points = [image_area().point_at(column / 64, 24.5 / 48) for column in (24.5, 56.5)]
    places = [(int(point.x), int(imgui.get_io().display_size.y - point.y)) for point in points]
    return np.array(
        [list(GL.glReadPixels(x, y, 1, 1, GL.GL_RGB, GL.GL_UNSIGNED_BYTE)[:3]) for x, y in places]
    )


def settle(driver):
    driver.finish()
    driver.until(lambda: not driver.viewport.inspection.is_busy)
    driver.viewport.frame()
    return driver.shown[-1]


def test_each_view_and_the_denoised_image_reach_the_screen(driver):
    inspection, renderer = driver.viewport.inspection, driver.session.renderer
    driver.viewport.layout.toggle("Inspect")
    for inspection.view in reversed(VIEWS):
        shown = settle(driver)
        renderer.passes.paint()
        np.testing.assert_allclose(shown, renderer.film.screen_image()[24, [24, 56], :3], atol=12)
    driver.session.change_settings(denoise=True)
    np.testing.assert_allclose(settle(driver), renderer.display_image()[24, [24, 56], :3], atol=8)


def test_both_sides_are_denoised(driver):
    driver.viewport.inspection.sides.is_wanted = True
    driver.wait(1)
    driver.session.change_settings(denoise=True)
    shown, b = settle(driver), driver.viewport.inspection.sides.comparison.b
    expected = driver.session.renderer.display_image()[24, 24, :3], b.display_image()[24, 56, :3]
    np.testing.assert_allclose(shown, expected, atol=8)


def test_the_sides_start_together_and_a_waits_for_a_slower_b(driver, monkeypatch):
    session, sides = driver.session, driver.viewport.inspection.sides
    monkeypatch.setattr(Comparison, "trace", lambda comparison, _: comparison.done or comparison.step(0.25))
    monkeypatch.setattr(session, "_add_samples", lambda *_, **__: session.renderer.step(1))
    monkeypatch.setattr(session.governor, "raw_resolution", lambda window: window)
    driver.viewport.layout.open_titles = {"Inspect"}
    for begin in (lambda: driver.click("Compare A with B"), lambda: sides._change("roulette", False)):
        driver.finish()
        begin()
        leads = []
        while not leads or not (session.finished and sides.comparison.done):
            driver.wait(1)
            leads.append(session.progress - sides.comparison.progress)
        assert (leads[0], max(leads), sides.comparison.progress) == (0, 0.75, 3)


def test_an_outline_that_does_not_fit_is_refused_once_and_the_image_goes_on(driver, monkeypatch, caplog):
    monkeypatch.setattr(PassKind, "bytes_at", lambda kind, resolution: 2**30)
    driver.session.change_settings(memory=64)
    driver.viewport.editor.select(Selection("object", 0))
    settle(driver)
    driver.session.set_scene(driver.session.scene.moved({0: np.eye(4)}))
    settle(driver)
    assert (driver.session.samples, caplog.text.count("no room for")) == (3, 1)


def test_waves_are_profiled_only_while_the_profiler_is_in_sight(driver):
    profiler = driver.session.renderer.profiler
    for is_open in (False, True, False):
        profiler.last_wave = None
        driver.session.change_settings(seed=driver.session.settings.seed + 1)
        settle(driver)
        assert (profiler.last_wave is not None) == is_open
        driver.viewport.layout.toggle("Profiler")
        for _ in range(4):
            driver.viewport.frame()


def test_dragging_the_divider_uncovers_a_and_leaves_the_camera_alone(driver, monkeypatch):
    inspection, io, home = driver.viewport.inspection, imgui.get_io(), driver.session.scene.camera
    inspection.view, inspection.sides.is_wanted = "path length", True
    driver.viewport.layout.toggle("Inspect")
    driver.viewport.frame()
    inspection.sides.comparison.changes["depth"] = 1
    before = settle(driver)

    monkeypatch.setattr("ui.viewport.window.imgui.backends.glfw_new_frame", lambda: None)
    for place, is_down in ((0.5, False), (0.5, True), (0.95, True), (0.95, False)):
        io.add_mouse_pos_event(*image_area().point_at(place, 0.15))
        io.add_mouse_button_event(0, is_down)
        for _ in range(3):
            driver.viewport.frame()
    assert inspection.sides.divider == pytest.approx(0.95, abs=0.01)
    assert driver.session.scene.camera == home
    after = settle(driver)
    np.testing.assert_array_equal(before[0], after[0])
    assert after[1].sum() > before[1].sum()


def test_a_fast_device_skips_no_point_of_the_error_plot(driver, monkeypatch):
    monkeypatch.setattr("ui.session.pacing.Pacer._samples_in", lambda *_: 100)  # All would fit in a frame.
    driver.size = 8, 6
    driver.session.change_settings(spp=24, caustics=False, guiding=False)
    sides = driver.viewport.inspection.sides
    sides.is_wanted = True
    settle(driver)
    for curve in sides.convergence.curves.values():
        assert [point.samples for point in curve] == [1, 2, 3]


def test_an_idle_window_gives_back_its_queues_and_keeps_its_picture(driver, monkeypatch):
    monkeypatch.setattr("ui.inspect.inspection.IDLE_SECONDS", float("inf"))
    shown = settle(driver)
    resources = driver.session.renderer._resources
    assert resources.integrator.capacity > 1
    monkeypatch.setattr("ui.inspect.inspection.IDLE_SECONDS", 0)
    driver.wait()
    assert resources.integrator.capacity == 1
    np.testing.assert_array_equal(driver.shown[-1], shown)


def test_no_bar_of_the_profiler_leaves_its_axis_and_that_of_the_rays_never_moves(driver, monkeypatch):
    limit, plot, ends, ray_tops = implot.setup_axes_limits, implot.plot_bar_groups, [], set()

    def check(names, values, *options):
        _, right, _, top, _ = ends.pop()
        bars = values.reshape(len(names), -1)
        assert bars.shape[1] < right
        assert (bars if "paths" in names else bars.sum(axis=0)).max() <= top
        if "paths" in names:
            ray_tops.add((bars[0, 0], top))
        plot(names, values, *options)

    monkeypatch.setattr(implot, "setup_axes_limits", lambda *given: (ends.append(given), limit(*given)))
    monkeypatch.setattr(implot, "plot_bar_groups", check)
    driver.viewport.layout.toggle("Profiler")
    driver.wait(4)
    for driver.size in ((8, 6), (96, 72), (16, 12)):
        driver.finish()
    assert ray_tops == {(100, 100)}


def test_the_inspector_shows_the_directions_that_guiding_has_learnt(driver, monkeypatch):
    panoramas = []
    draw = guiding._draw_panorama
    monkeypatch.setattr(guiding, "_draw_panorama", lambda pdfs: panoramas.append(pdfs) or draw(pdfs))
    hurry(monkeypatch)
    monkeypatch.setattr("core.render.guiding.trainer.PATHS_PER_CELL", 256)  # So that the mirror has its own.
    driver.wait()
    driver.viewport.layout.toggle("Inspect")
    driver.session.change_settings(guiding=True)
    monkeypatch.setattr("ui.inspect.inspection.section", lambda title, **_: title == "Path guiding")
    driver.point(image_area().point_at(0.5, 0.9))  # A mirror.
    settle(driver)
    panoramas.clear()
    driver.wait()
    assert driver.session.renderer.guiding.field and not panoramas
    driver.point(image_area().point_at(0.3, 0.95))
    driver.wait()
    assert panoramas[-1].mean() == pytest.approx(1 / (4 * np.pi), rel=1e-3)
    assert panoramas[-1][:16].sum() > 4 * panoramas[-1][16:].sum()  # The floor is lit from above.
