"""The editor of a medium, whether it fills an object or the scene."""

from collections.abc import Callable
from dataclasses import replace

from imgui_bundle import imgui

from core.scene import DensityGrid, Medium
from core.scene.medium import MAX_ANISOTROPY
from ui.editing.widgets import Tinted, number, switch
from ui.panels.text import one_line
from ui.panels.theme import em
from ui.panels.widgets import note, readout, slider, tooltip

FINEST_STEP = 0.005  # What a drag of one pixel adds at least, over the whole of what the medium fills.


class MediumEditor:
    """It remembers the last medium that it showed, so switching one off and on again loses nothing."""

    def __init__(self, ask_for_grid: Callable[[], object], *, first_depth: float) -> None:
        """A new medium is `first_depth` mean free paths across."""
        self._ask_for_grid, self._first_depth = ask_for_grid, first_depth
        self._last: Medium | None = None
        self._scattering, self._absorption, self._emission = Tinted(), Tinted(), Tinted()

    def last_or_new(self, size: float) -> Medium:
        scattering = float(f"{self._first_depth / size:.2g}")
        return self._last or Medium(sigma_s=(scattering, scattering, scattering))

    def edit_optional(self, medium: Medium | None, size: float, explanation: str) -> Medium | None:
        """With a switch that adds and removes it."""
        if not switch("Filled", medium is not None, explanation):
            return None
        return self.edit(medium or self.last_or_new(size), size)

    def edit(self, medium: Medium, size: float) -> Medium:
        """Returns the medium as the user leaves it. `size` is that of what it fills."""
        self._last, step = medium, FINEST_STEP / size
        scatters = "How often light is turned in a unit of length, and which colours most."
        absorbs = "How much light is lost in a unit of length, and which colours. Tea takes blue."
        emits = "The radiance that a ray gains in a unit of length. No shadow ray aims at it."
        turns = "Above 0 light is turned mostly forwards, as in fog and cloud. Below 0 it is turned back."
        edited = replace(
            medium,
            density=number("Density", medium.density, "Multiplies the three below.", min_step=FINEST_STEP),
            sigma_s=self._scattering.edit("Scattering", medium.sigma_s, scatters, min_step=step),
            sigma_a=self._absorption.edit("Absorption", medium.sigma_a, absorbs, min_step=step),
            emission=self._emission.edit("Emission", medium.emission, emits, min_step=step),
            g=slider("Anisotropy", medium.g, (-MAX_ANISOTROPY, MAX_ANISOTROPY), turns, form="%.3f"),
            grid=self._edit_grid(medium.grid),
        )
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
