"""The plates that are drawn over the image."""

import itertools

import pytest
from imgui_bundle import ImVec2, imgui

from ui.panels import overlays
from ui.panels.final_frame import draw_final_frame
from ui.panels.image_area import image_area
from ui.panels.theme import em


@pytest.mark.parametrize("final", [(1, 20), (40, 10)])
def test_the_caption_of_the_final_frame_covers_neither_the_hint_nor_the_foot(gui, monkeypatch, final):
    rows = []
    monkeypatch.setattr(overlays, "_write", lambda _canvas, _text, position, *_: rows.append(position.y))
    imgui.new_frame()
    overlays.draw_hint("A hint")
    draw_final_frame(final, (16, 9))
    foot = image_area().point_at(0.5, 1) - ImVec2(0, em(0.7))  # Where a legend lies too.
    overlays.draw_caption("Raw samples", foot, pivot=ImVec2(0.5, 1))
    plate = em(1.6)
    imgui.end_frame()
    assert len(rows) == 3
    assert all(abs(one - other) >= plate for one, other in itertools.combinations(rows, 2))
