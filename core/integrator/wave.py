"""A wave: the paths that are in flight together, and which pixel and sample each belongs to."""

from core.device import Record, func
from core.device.language import u32
from core.device.math import divide
from core.shading.sampler import Sampler

STRIP_HEIGHT = 4

# The dimensions of `Sampler`, of four numbers each: one for the camera, and then four for each bounce.
CAMERA_DIMENSION = 0
LIGHT_DIMENSION, SCATTER_DIMENSION, RAY_DIMENSION, SHADOW_RAY_DIMENSION = 1, 2, 3, 4
WAVELENGTH_DIMENSION = 2**30  # A path has one, whichever bounce first needs it.


def dimension(first: int, bounce: int) -> int:
    """On the host or on the device."""
    return first + 4 * bounce


class Wave(Record):
    """A range of samples for a range of pixels. Paths are numbered with a pixel's samples side by side.

    Pixels are numbered column by column within strips of a few rows, so that a warp covers a small tile.
    """

    first_sample: int
    samples: int
    first_pixel: int
    pixels: int
    width: int
    height: int
    seed: u32
    sobol: bool

    @property
    def paths(self) -> int:
        return self.pixels * self.samples

    @func
    def sampler(self, path: int) -> Sampler:
        pixel, sample = divide(path, self.samples)
        return Sampler(self.first_pixel + pixel, self.first_sample + sample, self.seed, self.sobol)

    @func
    def coordinates(self, pixel: int) -> tuple[int, int]:
        """The column and row of a pixel."""
        strip, within = divide(pixel, self.width * STRIP_HEIGHT)
        top = strip * STRIP_HEIGHT
        column, row = divide(within, min(STRIP_HEIGHT, self.height - top))
        return column, top + row
