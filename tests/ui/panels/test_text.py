"""Users' words in widgets, and the fonts that show them."""

import shutil
from types import SimpleNamespace

import pytest
from imgui_bundle import imgui

from ui.panels import fonts, theme, widgets


@pytest.mark.parametrize("draw", [widgets.paragraph, lambda text: widgets.readout("Name", text)])
@pytest.mark.parametrize("start", ["\0", "##", "%n%s", "\x1b", "\udcff"])
def test_nothing_hides_the_rest_of_a_text(gui, draw, start):
    imgui.new_frame()
    imgui.set_next_window_size((900, 200))
    imgui.begin("window")
    draw(f"{start}and the rest")
    assert imgui.get_item_rect_size().x > imgui.calc_text_size("and the rest").x
    imgui.end()
    imgui.end_frame()


def test_a_figure_never_covers_its_label(gui):
    imgui.new_frame()
    imgui.set_next_window_size((900, 700))
    imgui.begin("window")
    for label in ("Sample", "   shadow_transmittance", "   subsurface_random_walk"):
        end = imgui.get_cursor_screen_pos().x + imgui.calc_text_size(label).x
        widgets.readout(label, "1.00 ms")
        assert imgui.get_item_rect_min().x > end
    imgui.end()
    imgui.end_frame()


def test_of_the_fonts_of_windows_those_are_used_that_exist_and_are_whole(tmp_path, monkeypatch):
    folder = tmp_path / "José" / "Fonts"
    folder.mkdir(parents=True)
    shutil.copy(theme.FONT, folder / "malgun.ttf")
    (folder / "segoeui.ttf").write_bytes(b"damaged" * 100)
    monkeypatch.setenv("SYSTEMROOT", str(folder.parent))
    monkeypatch.setattr(fonts, "sys", SimpleNamespace(platform="win32"))
    assert fonts.system_faces.__wrapped__() == [(folder / "malgun.ttf", 0)]


def test_a_system_without_fontconfig_has_no_fonts(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(fonts, "sys", SimpleNamespace(platform="linux"))
    assert fonts.system_faces.__wrapped__() == []
