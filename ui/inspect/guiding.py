"""What path guiding has learnt at the surface under the cursor."""

import math

import numpy as np
from imgui_bundle import imgui

from core import Renderer
from core.guiding.readout import learnt_directions
from core.scene.arrays import Floats
from ui.panels.widgets import note, readout

DECADES = 3  # Of the pdf, from black to white.


def draw_guiding(renderer: Renderer, x: float, y: float, *, can_probe: bool) -> None:
    field = renderer.guiding.field
    if field is None:
        note(why_unguided(renderer))
        return
    readout("Gain", f"{renderer.guiding.gain:.1f} times", "In variance × time, as training has measured it.")
    readout("Cells", f"{field.partition.cells:,}")
    if can_probe and (probe := renderer.probe(x, y)):
        pdfs = learnt_directions(field, probe.position, probe.normal)
        if np.allclose(pdfs, pdfs.mean(), rtol=0.01):
            note("No directions have been learnt there. Mirrors and glass need none.")
        else:
            note("Where scattered rays are sent from there, as a panorama:")
            _draw_panorama(pdfs)


def why_unguided(renderer: Renderer) -> str:
    """Tell what training has found so far, and what the user is waiting for."""
    if not renderer.settings.guiding:
        return "It is switched off, under Render > Path tracing."
    if not (training := renderer.guiding.epoch_of(renderer.settings.first_sample + renderer.samples)):
        return "It trains once the view rests, unless the scene has a shadow catcher."
    epoch, next_sample = training
    found = "Paths are not guided"
    if epoch.gain != 1:
        found += f", since that would be {epoch.gain:.2f} times as efficient"
    if math.isinf(next_sample):
        return f"{found}. No more training is planned for this image."
    is_reached = next_sample < renderer.settings.first_sample + renderer.settings.spp
    limit = "" if is_reached else ", which is past the sample limit"
    return f"{found}. The next round of training ends at sample {next_sample:,.0f}{limit}."


def _draw_panorama(pdfs: Floats) -> None:
    rows, columns = pdfs.shape
    corner = imgui.get_cursor_screen_pos()
    width = imgui.get_content_region_avail().x
    # Edges between the screen's pixels would show as a grid.
    xs = np.linspace(corner.x, corner.x + width, columns + 1).round().tolist()
    ys = np.linspace(corner.y, corner.y + width / 2, rows + 1).round().tolist()
    imgui.dummy((width, width / 2))
    levels = np.clip(1 + np.log10(pdfs / pdfs.max()) / DECADES, 0, 1)
    canvas = imgui.get_window_draw_list()
    for (row, column), level in np.ndenumerate(levels):
        color = imgui.get_color_u32((level, level**1.5, level**3, 1.0))
        canvas.add_rect_filled((xs[column], ys[row]), (xs[column + 1], ys[row + 1]), color)
