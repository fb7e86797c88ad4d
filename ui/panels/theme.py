"""The look of the interface: dark and neutral, so that it does not tint the image beside it."""

from importlib.resources import files

from imgui_bundle import ImVec2, ImVec4, imgui

from ui.panels.fonts import merge_system_fonts

FONT = files("imgui_bundle") / "assets/fonts/Roboto/Roboto-Regular.ttf"
FONT_SIZE = 15.0


def _grey(level: float, alpha: float = 1.0) -> ImVec4:
    return ImVec4(level, level, level, alpha)


TEXT = _grey(0.92)
BACKDROP = _grey(0.07)
SURFACE = _grey(0.09, 0.94)
ACCENT = ImVec4(0.36, 0.68, 1.0, 1.0)
DIM_ACCENT = ImVec4(0.17, 0.37, 0.60, 1.0)  # Text can be read on it.
WARNING = ImVec4(1.0, 0.78, 0.32, 1.0)
ERROR = ImVec4(1.0, 0.47, 0.42, 1.0)

_Col = imgui.Col_
_COLORS = (
    (TEXT, [_Col.text]),
    (_grey(0.62), [_Col.text_disabled]),
    (SURFACE, [_Col.window_bg, _Col.title_bg, _Col.title_bg_active, _Col.title_bg_collapsed]),
    (_grey(0.13), [_Col.popup_bg, _Col.menu_bar_bg]),
    (_grey(1, 0.0), [_Col.tab, _Col.tab_dimmed]),
    (_grey(0.22), [_Col.tab_selected, _Col.tab_dimmed_selected]),
    (_grey(0.28), [_Col.tab_hovered, _Col.separator]),
    (_grey(0, 0.5), [_Col.modal_window_dim_bg]),
    (_grey(1, 0.0), [_Col.scrollbar_bg]),
    (_grey(1, 0.08), [_Col.frame_bg, _Col.checkbox_selected_bg, _Col.header, _Col.border]),
    (_grey(1, 0.14), [_Col.frame_bg_hovered, _Col.header_hovered, _Col.button]),
    (_grey(1, 0.20), [_Col.frame_bg_active, _Col.header_active, _Col.button_hovered]),
    (DIM_ACCENT, [_Col.slider_grab, _Col.button_active, _Col.plot_histogram, _Col.docking_preview]),
    (
        ACCENT,
        [_Col.check_mark, _Col.slider_grab_active, _Col.plot_histogram_hovered, _Col.tab_selected_overline],
    ),
)


def apply(scale: float) -> None:
    """Style the current context, for a screen that enlarges interfaces by `scale`."""
    imgui.get_io().fonts.add_font_from_file_ttf(str(FONT), FONT_SIZE)
    merge_system_fonts(FONT_SIZE)
    style = imgui.get_style()
    style.window_padding = ImVec2(10, 8)
    style.frame_padding = ImVec2(6, 3)
    style.item_spacing = ImVec2(8, 4)
    style.window_rounding = 6
    style.frame_rounding = style.grab_rounding = style.popup_rounding = 3
    style.scrollbar_size = 10
    style.tab_close_button_min_width_selected = 0  # Only under the pointer.
    style.scale_all_sizes(scale)
    style.font_scale_dpi = scale
    for color, slots in _COLORS:
        for slot in slots:
            style.set_color_(slot, color)


def em(count: float) -> float:
    """A length in font heights, which follows the screen's scale."""
    return count * imgui.get_font_size()
