"""The editor of a medium, whether it fills an object or the scene."""

from collections.abc import Callable
from dataclasses import replace

from imgui_bundle import imgui

from core.scene import DensityGrid, Medium
from core.scene.medium import MEDIUM_PARAMETERS
from ui.editing.parameters import ParameterRows
from ui.editing.widgets import switch
from ui.panels.text import one_line
from ui.panels.theme import em
from ui.panels.widgets import note, readout, tooltip


class MediumEditor:
    """It remembers the last medium that it showed, so switching one off and on again loses nothing."""

    def __init__(self, ask_for_grid: Callable[[], object], *, first_depth: float) -> None:
        """A new medium is `first_depth` mean free paths across."""
        self._ask_for_grid = ask_for_grid
        self._first_depth = first_depth
        self._last: Medium | None = None
        self._rows = ParameterRows()

    def last_or_new(self, size: float) -> Medium:
        scattering = float(f"{self._first_depth / size:.2g}")
        return self._last or Medium(sigma_s=(scattering, scattering, scattering))

    def edit_optional(self, medium: Medium | None, size: float, explanation: str) -> Medium | None:
        """Like `edit`, with a switch that adds and removes the medium."""
        if not switch("Filled", medium is not None, explanation):
            return None
        return self.edit(medium or self.last_or_new(size), size)

    def edit(self, medium: Medium, size: float) -> Medium:
        """Returns the medium as the user leaves it. `size` is that of what it fills."""
        self._last = medium
        values = {
            name: self._rows.edit(parameter, getattr(medium, name), size)
            for name, parameter in MEDIUM_PARAMETERS.items()
        }
        edited = replace(medium, **values, grid=self._edit_grid(medium.grid))
        note(_thickness(edited, size))
        return edited

    def _edit_grid(self, grid: DensityGrid | None) -> DensityGrid | None:
        readout("Grid", _grid_title(grid), "Densities that are stretched over the box of what it fills.")
        if imgui.button("Choose a grid…", (-em(5) if grid else -1, 0)):
            self._ask_for_grid()
        tooltip("A .npy file, indexed by z, y and x, or a .vol file of Mitsuba's.")
        if grid:
            imgui.same_line()
            if imgui.button("Remove", (-1, 0)):
                return None
        return grid


def _grid_title(grid: DensityGrid | None) -> str:
    if grid is None:
        return "None"
    depth, height, width = grid.values.shape
    source = grid.file.name if grid.file else grid.generator or "Unnamed"
    return f"{one_line(source)}, {width}×{height}×{depth}"


def _thickness(medium: Medium, size: float) -> str:
    extinction = max(a + s for a, s in zip(medium.sigma_a, medium.sigma_s, strict=True))
    depth = extinction * medium.density * (medium.grid.peak if medium.grid else 1) * size
    return f"Up to {depth:.3g} mean free paths across."
