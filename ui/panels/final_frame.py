"""The frame of a final render, which takes in as much as the image from top to bottom, at its own aspect."""

from imgui_bundle import ImVec2, ImVec4, imgui

from ui.panels import theme
from ui.panels.image_area import image_area
from ui.panels.overlays import draw_caption
from ui.panels.theme import em
from ui.session.sizing import Size

SHADOW = ImVec4(0, 0, 0, 0.6)  # An edge that shows against the sky.
SLACK = 2.0  # Pixels by which rounding may make two widths differ.


def draw_final_frame(final: Size, image: Size) -> None:
    """Mark the sides of a narrower render. Those of a wider one lie outside, so it says how far."""
    area, share = image_area(), (final[0] / final[1]) / (image[0] / image[1])
    if abs(share - 1) * image[0] <= SLACK:
        return
    caption, left = f"Final render, {final[0]}×{final[1]}", max(0.5 - share / 2, 0)
    if share > 1:
        caption += f": {max(share - 1, 0.01):.0%} wider than this"
    else:
        canvas = imgui.get_background_draw_list()
        for color, thickness in ((SHADOW, em(0.2)), (theme.TEXT, em(0.07))):
            for x in (left, 1 - left):
                canvas.add_line(
                    area.point_at(x, 0), area.point_at(x, 1), imgui.get_color_u32(color), thickness
                )
    draw_caption(caption, area.point_at(left, 0) + ImVec2(em(0.5), em(0.5)), pivot=ImVec2(0, 0))
