"""A wave: the paths that are in flight together, and which pixel and sample each belongs to."""

from core.device import Array, Record, func
from core.device.language import u32
from core.device.math import divide
from core.shading.sampling.sampler import Sampler

STRIP_HEIGHT = 4

# The dimensions of `Sampler`, of four numbers each: one for the camera, and then four for each bounce.
CAMERA_DIMENSION = 0
LIGHT_DIMENSION, SCATTER_DIMENSION, RAY_DIMENSION, SHADOW_RAY_DIMENSION = 1, 2, 3, 4
WAVELENGTH_DIMENSION = 2**30  # A path has one, whichever bounce first needs it.


def dimension(first: int, bounce: int) -> int:
    """On the host or on the device."""
    return first + 4 * bounce


class ActivePixel(Record):
    """A pixel that adaptive sampling has chosen."""

    pixel: int
    samples: int  # That it has so far.


ALL_PIXELS = Array[ActivePixel](0)


class Wave(Record):
    """A range of samples for a range of pixels. Paths are numbered with a pixel's samples side by side.

    Pixels are numbered column by column within strips of a few rows, so that a warp covers a small tile.
    With `picks`, the range is of those instead, and each goes on from its own count of samples.
    """

    first_sample: int
    samples: int
    first_pixel: int
    pixels: int
    width: int
    height: int
    seed: u32
    sobol: bool
    picks: Array[ActivePixel]  # Its address may be zero.

    @property
    def paths(self) -> int:
        return self.pixels * self.samples

    @property
    def ends_a_sample(self) -> bool:
        pixels = len(self.picks) if self.picks.address else self.width * self.height
        return self.first_pixel + self.pixels == pixels

    @func
    def sampler(self, path: int) -> Sampler:
        """A path that has ended has a negative number, and may get any sampler."""
        index, sample = divide(max(path, 0), self.samples)
        pick = self.pick(index)
        return Sampler(pick.pixel, self.first_sample + pick.samples + sample, self.seed, self.sobol)

    @func
    def pick(self, index: int) -> ActivePixel:
        pick = ActivePixel(self.first_pixel + index, 0)
        if self.picks.address != 0:
            pick = self.picks[self.first_pixel + index]
        return pick

    @func
    def place(self, pixel: int) -> int:
        """Where a pixel is in an image that is stored row by row."""
        column, row = self.coordinates(pixel)
        return row * self.width + column

    @func
    def coordinates(self, pixel: int) -> tuple[int, int]:
        """The column and row of a pixel."""
        strip, within = divide(pixel, self.width * STRIP_HEIGHT)
        top = strip * STRIP_HEIGHT
        column, row = divide(within, min(STRIP_HEIGHT, self.height - top))
        return column, top + row
