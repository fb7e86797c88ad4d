"""What fills a volume: fog, smoke, fire or murky water."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Color, Floats
from core.scene.checks import LARGEST, as_array, as_floats, check_number, check_shape, extremes
from core.scene.parameters import Bounded, Real, Rgb, parameter, parameters_of, settle_parameters

MAX_VOXELS = 2**29
MAX_ANISOTROPY = 0.999  # At 1 the phase function is a single direction.
COEFFICIENT = Rgb("coefficient")


@dataclass(frozen=True, eq=False)
class DensityGrid:
    """Densities at the centres of voxels, between which they are interpolated linearly."""

    values: Floats  # Indexed by z, y and x.
    file: Path | None = field(default=None, kw_only=True)  # Absolute, if it was read from one.
    generator: str | None = field(default=None, kw_only=True)  # Its name, if one made it from `seed`.
    seed: int = field(default=0, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", as_array("a density grid", self.values))
        check_shape("a density grid", self.values, None, None, None)
        check_voxel_count(self.values.size)
        if self.values.dtype.kind != "f":
            raise SceneError(f"a density grid must hold floating-point numbers, not {self.values.dtype}")
        for flat_index in (self.values.argmin(), self.values.argmax()):
            z, y, x = np.unravel_index(flat_index, self.values.shape)
            check_number(f"the density at x {x}, y {y}, z {z}", self.values.item(flat_index), low=0)

    @cached_property
    def peak(self) -> float:
        return extremes(self.values)[1]


def check_voxel_count(count: int) -> None:
    if count > MAX_VOXELS:
        raise SceneError(f"the grid has {count:,} voxels; the limit is {MAX_VOXELS:,}")


@dataclass(frozen=True, kw_only=True)
class Medium:
    """Coefficients are for a unit of length in world space. `density` and `grid` multiply all three.

    A grid is stretched over the box of what the medium fills: an object's own, or that around all objects.
    """

    density: float = parameter(
        1.0, Real(low=0.0), "Density", "Multiplies the three below.", noun="the density"
    )
    sigma_s: Color = parameter(
        (0.0, 0.0, 0.0),
        COEFFICIENT,
        "Scattering",
        "How often light is turned in a unit of length, and which colours most.",
        noun="the scattering",
    )
    sigma_a: Color = parameter(
        (0.0, 0.0, 0.0),
        COEFFICIENT,
        "Absorption",
        "How much light is lost in a unit of length, and which colours. Tea takes blue.",
        noun="the absorption",
    )
    emission: Color = parameter(
        (0.0, 0.0, 0.0),
        COEFFICIENT,
        "Emission",
        "The radiance that a ray gains in a unit of length. No shadow ray aims at it.",
        noun="the emission",
    )
    # The mean cosine of the Henyey-Greenstein phase function.
    g: float = parameter(
        0.0,
        Bounded(-MAX_ANISOTROPY, MAX_ANISOTROPY),
        "Anisotropy",
        "Above 0 light is turned mostly forwards, as in fog and cloud. Below 0 it is turned back.",
        noun="the mean cosine g",
    )
    grid: DensityGrid | None = None  # It may be given as its array.

    def __post_init__(self) -> None:
        settle_parameters(self, MEDIUM_PARAMETERS)
        if not isinstance(self.grid, DensityGrid | None):
            object.__setattr__(self, "grid", DensityGrid(as_floats("a density grid", self.grid)))
        densest = self.density * (self.grid.peak if self.grid else 1)
        if densest * max(*self.sigma_a, *self.sigma_s, *self.emission) > LARGEST:
            raise SceneError(f"a medium's coefficients times its density must be at most {LARGEST:g}")

    @property
    def glows(self) -> bool:
        return any(self.emission) and self.density > 0


MEDIUM_PARAMETERS = parameters_of(Medium)
