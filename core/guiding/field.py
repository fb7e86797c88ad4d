"""The guiding field: for each cell, three densities and what a vertex there may expect to find.

The first density is over the sphere of directions. The other two are over the random numbers of a light
sample (its primary sample space), so they learn which lights and which parts of the sky are visible without
knowing what a light is. A cell on the film uses `choices` for how far a camera ray flies in a medium.
"""

from math import pi, tau

from core.device import Array, Record, func
from core.device.language import atan2, cos, select, sin, u32, vec3
from core.device.layout import size_of
from core.device.math import clamp, safe_sqrt
from core.guiding.histogram import Histograms, Shape
from core.guiding.partition import Grid, Partition

DIRECTIONS = Shape(32, 32)
CHOICES = Shape(1, 64)
POINTS = Shape(16, 16)

TILES = 32  # Along each side of the image.

NOT_LEARNT = 0.0  # In place of a probability of survival.
MIN_SURVIVAL = 0.02


class Cell(Record):
    share: float  # Of a diffuse vertex's directions, which come from the histogram.
    # The probabilities of going on and of taking a light sample, for each unit of a path's weight. Both are 0
    # in a cell that no path has visited.
    survival: float
    light_survival: float
    padding: float

    @func
    def survivals(self, weight: float, bounce: int) -> tuple[float, float]:
        """Give both probabilities for a path. Its first vertex has no roulette, or cells would show."""
        applies = bounce > 0 and self.survival > 0.0
        survival = select(applies, clamp(weight * self.survival, MIN_SURVIVAL, 1.0), NOT_LEARNT)
        return survival, select(applies, clamp(weight * self.light_survival, MIN_SURVIVAL, 1.0), 1.0)


class GuidingField(Record):
    partition: Partition
    cells: Array[Cell]
    directions: Histograms
    choices: Histograms  # Of a light.
    points: Histograms  # On that light.
    importances: Array[float]  # For each tile of the image, the typical brightness over its own.

    @func
    def is_on(self) -> bool:
        return self.partition.cells > 0

    @func
    def sample_direction(self, cell: int, x: u32, y: u32) -> vec3:
        """Give a unit vector in world space, by Lambert's equal-area map around +Y."""
        sample = self.directions.sample(cell, x, y)
        azimuth = tau * (float(sample.x) * 2.0**-32 - 0.5)
        height = 1.0 - float(sample.y) * 2.0**-31
        sine = safe_sqrt(1.0 - height * height)
        return vec3(sine * cos(azimuth), height, sine * sin(azimuth))

    @func
    def bin_of(self, direction: vec3) -> int:
        return self.directions.bin_at(0.5 + atan2(direction.z, direction.x) / tau, 0.5 - 0.5 * direction.y)

    @func
    def direction_pdf(self, cell: int, bin: int) -> float:
        """Give the pdf of a direction in that bin, by solid angle."""
        return self.directions.density(cell, bin) / (4.0 * pi)


FIELD_BYTES_PER_CELL = size_of(Cell, int) + (DIRECTIONS.edges + CHOICES.edges + POINTS.edges) * size_of(int)

NO_FIELD = GuidingField(
    Partition(Grid.unit(), Array[int](0), 0),
    Array[Cell](0),
    Histograms(Array[int](0), DIRECTIONS),
    Histograms(Array[int](0), CHOICES),
    Histograms(Array[int](0), POINTS),
    Array[float](0),
)
