"""The image beside the panels, at its real size in the real window."""

import math
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from imgui_bundle import imgui

from core.scene import Camera, PointLight
from ui.editing.selection import Selection
from ui.panels.image_area import Area, image_area

COLUMN, MENU_BAR = 287, 21  # What the usual layout takes, in pixels.


@pytest.fixture
def driver(window, drive, box, monkeypatch, slow_device):
    """Its image has the size that the layout leaves it, though only a tiny preview is ever traced."""
    image_size = type(window).image_size
    window.resize((640, 400))
    window.point_at(500, 300)  # Dear ImGui follows the real pointer while that is outside the window.
    window.show_message("Starting")
    driver = drive(box)
    monkeypatch.setattr(type(window), "image_size", image_size)
    return driver


def test_the_image_takes_what_the_panels_leave_and_changes_size_once_for_each_cause(driver, monkeypatch):
    session, layout, sizes = driver.session, driver.viewport.layout, [driver.size]
    resize = session.resize
    monkeypatch.setattr(session, "resize", lambda size: (sizes.append(size), resize(size)))

    def new_sizes():
        driver.wait(6)
        area = image_area()
        assert session.settings.resolution == (area.width, area.height)
        changes = [size for size, _ in groupby(sizes)][1:]
        del sizes[:-1]
        return changes

    usual = 640 - COLUMN, 400 - MENU_BAR
    assert new_sizes() == [usual]
    assert image_area() == Area(COLUMN, MENU_BAR, *usual)
    for size in ((640, 400), usual):
        driver.press(imgui.Key.tab)
        assert new_sizes() == [size]

    driver.point((COLUMN - 1, 300))
    driver.wait()
    driver.hold(True)
    for x in (270, 250, 250, 250, 250, 199):
        driver.point((x, 300))
    assert (image_area().left, set(sizes)) == (200, {usual})
    driver.hold(False)
    assert new_sizes() == [(440, usual[1])]

    layout.toggle("Profiler")
    [(width, height)] = new_sizes()
    assert (width, height < 0.7 * usual[1]) == (440, True)

    # The next window makes room for this layout.
    layout.save()
    driver.window.fit((4, 1))
    driver.until(lambda: driver.window.size[0] > 640)
    width, height = new_sizes()[-1]
    assert width / height == pytest.approx(4, rel=0.01)


def test_picking_markers_and_the_readout_follow_the_image_and_a_frame_shows_the_final_render(
    driver, monkeypatch
):
    from OpenGL import GL

    def row():
        """What a frame shows along a row of pixels, a third of the way up."""
        with monkeypatch.context() as patch:
            patch.setattr(driver.window, "swap", lambda: None)
            driver.wait(1)
        return np.frombuffer(GL.glReadPixels(0, 130, 900, 1, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE), np.uint32)

    session, viewport = driver.session, driver.viewport
    driver.window.resize((900, 400))
    driver.until(lambda: session.settings.resolution == (900 - COLUMN, 400 - MENU_BAR))
    middle, height = np.array([COLUMN + 900, MENU_BAR + 400]) / 2, 400 - MENU_BAR

    # The box's final render is square.
    session.change_settings(spp=1, depth=1, caustics=False, denoise=False)  # So that it is soon still.
    driver.until(lambda: session.renderer.done and not viewport.inspection.is_busy)
    driver.wait(5)
    framed = row()
    driver.press(imgui.Key.g)
    hidden = row()
    driver.press(imgui.Key.g)
    driver.click("View", "Show the final render's frame")
    np.testing.assert_array_equal(hidden, row())
    columns = COLUMN + np.flatnonzero((framed != row())[COLUMN:])
    assert (columns[0], columns[-1]) == pytest.approx((middle[0] - height / 2, middle[0] + height / 2), abs=3)

    # The camera looks at a lamp, whose marker is therefore in the middle. The ball is to the right and below.
    session.set_scene(replace(session.scene, lights=(PointLight(position=(0, 2, 0), intensity=(1, 1, 1)),)))
    session.set_camera(Camera(eye=(0, 2, 7.4), look_at=(0, 2, 0), fov_y=40))
    ball = middle + np.array([1.0, 2 - 0.65]) / 8 * height / 2 / math.tan(math.radians(20))
    places = []
    monkeypatch.setattr("ui.inspect.pixel.describe_pixel", lambda _, *place, **__: places.append(place) or {})
    viewport.layout.toggle("Inspect")
    driver.wait()
    driver.point(middle)
    assert places[-1] == pytest.approx((0.5, 0.5), abs=0.002)
    driver.click(tuple(middle))
    assert viewport.editor.selection == Selection("light", 0)
    driver.press(imgui.Key.escape)

    driver.click("View", "Fit the image to that frame")
    driver.click(tuple(ball))
    assert viewport.editor.selection == Selection("object", 7)
    assert session.settings.resolution == (height, height)
    assert image_area() == Area(middle[0] - height / 2, MENU_BAR, height, height)
    driver.click((COLUMN + 20, 200))
    assert viewport.editor.selection is None
