"""The image beside the panels, at its real size in the real window."""

from itertools import groupby

import pytest
from imgui_bundle import imgui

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
