"""The readout of the pixel under the cursor."""

from collections.abc import Iterable

from imgui_bundle import imgui

from core import Renderer
from ui.panels.image_area import image_area
from ui.panels.text import one_line
from ui.panels.widgets import readout
from ui.terminal.console import count


class PixelReadout:
    """It stays with the last pixel while the cursor is on a panel, so that it can be read there."""

    def __init__(self) -> None:
        self._place = 0.5, 0.5

    def place(self) -> tuple[float, float]:
        io = imgui.get_io()
        x, y = image_area().place_of(io.mouse_pos)
        if 0 <= x < 1 and 0 <= y < 1 and not io.want_capture_mouse:
            self._place = x, y
        return self._place

    def draw(self, renderer: Renderer, *, can_probe: bool = True) -> None:
        for label, text in describe_pixel(renderer, *self.place(), can_probe=can_probe).items():
            readout(label, one_line(text))


def describe_pixel(renderer: Renderer, x: float, y: float, *, can_probe: bool = True) -> dict[str, str]:
    """Always the same rows, so that what is below them keeps still."""
    width, height = renderer.settings.resolution
    column, row = int(x * width), int(y * height)
    [pixel] = renderer.film.pixels.part(row * width + column, 1).to_numpy()
    rows = dict.fromkeys(("Pixel", "Radiance", "Object", "Material", "Depth", "Albedo", "Normal"), "none")
    rows["Pixel"] = f"{column}, {row}, with {count(pixel['samples'], 'sample')}"
    rows["Radiance"] = _numbers(pixel["total"] / max(pixel["samples"], 1))
    if can_probe and (probe := renderer.probe((column + 0.5) / width, (row + 0.5) / height)):
        rows |= {
            "Depth": f"{probe.depth:.4g}",
            "Albedo": _numbers(probe.albedo),
            "Normal": _numbers(probe.normal),
        }
        if probe.object is not None:
            placed = renderer.scene.objects[probe.object]
            rows |= {"Object": placed.name or f"object {probe.object}", "Material": placed.material.name}
        elif probe.light is not None:
            rows["Object"] = renderer.scene.lights[probe.light].name or f"light {probe.light}"
    if costs := renderer.passes.costs_at(row * width + column):
        rows["A path"] = f"{costs[0]:.2f} segments, {costs[1]:.0f} tests"
    return rows


def _numbers(values: Iterable[float]) -> str:
    return "  ".join(f"{value + 0.0:.3g}" for value in values)
