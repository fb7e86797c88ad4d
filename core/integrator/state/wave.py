"""A wave: the paths that are in flight together, and which pixel and sample each belongs to."""

from core.device import Array, Record, func
from core.device.language import u32
from core.device.math import divide
from core.shading.sampling.sampler import Sampler

STRIP_HEIGHT = 4

# The dimensions of `Sampler`, of four numbers each: one for the camera, and then four for each bounce.
CAMERA_DIMENSION = 0  # The point in the pixel, and the point on the lens.
LIGHT_DIMENSION = 1  # The choice of a light, and of a point on it.
SCATTER_DIMENSION = 2  # The direction, the choice of a lobe, and Russian roulette.
RAY_DIMENSION = 3  # Alpha tests, distances in media and random walks along a path's ray.
SHADOW_RAY_DIMENSION = 4  # The same along its shadow ray.
DIMENSIONS_PER_BOUNCE = 4
WAVELENGTH_DIMENSION = 2**30  # A path has one wavelength, whichever bounce first needs it.
LAMP_DIMENSION = 2**30 + 1  # The lamp of a camera ray's equiangular sampling.


def dimension(purpose: int, bounce: int) -> int:
    """The sampler's dimension for one of those purposes at a bounce, on the host or on the device."""
    return purpose + DIMENSIONS_PER_BOUNCE * bounce


class ActivePixel(Record):
    """A pixel that adaptive sampling has chosen.

    A changing view traces all pixels in order, and uses these only to choose their random numbers.
    """

    pixel: int
    samples: int  # That it has so far.


ALL_PIXELS = Array[ActivePixel](0)


class Wave(Record):
    """A range of samples for a range of pixels. Paths are numbered with a pixel's samples side by side.

    Pixels are numbered column by column within strips of a few rows, so that a warp covers a small tile.
    Rows or taller tiles gain nothing: it matters more that a pixel's samples lie side by side.
    With `active` pixels, the range is of those instead, and each goes on from its own count of samples.
    """

    first_sample: int
    samples: int
    first_pixel: int
    pixels: int
    width: int
    height: int
    seed: u32
    sobol: bool
    active: Array[ActivePixel]  # Or `ALL_PIXELS`.

    @staticmethod
    def of_image(width: int, height: int, samples: int = 1) -> "Wave":
        """The first samples of every pixel, with the seed 0."""
        return Wave(
            first_sample=0,
            samples=samples,
            first_pixel=0,
            pixels=width * height,
            width=width,
            height=height,
            seed=0,
            sobol=True,
            active=ALL_PIXELS,
        )

    @property
    def paths(self) -> int:
        return self.pixels * self.samples

    @property
    def ends_a_sample(self) -> bool:
        pixels = len(self.active) if self.active.address else self.width * self.height
        return self.first_pixel + self.pixels == pixels

    @func
    def sampler(self, path: int) -> Sampler:
        """The random numbers of the path with that id. A terminated path gets those of some other."""
        index, sample = divide(max(path, 0), self.samples)
        pixel = self.pixel(index)
        return Sampler(pixel.pixel, self.first_sample + pixel.samples + sample, self.seed, self.sobol)

    @func
    def pixel(self, index: int) -> ActivePixel:
        """The wave's pixel at that index, from 0 up to `pixels`."""
        pixel = ActivePixel(self.first_pixel + index, 0)
        if self.active.address != 0:
            pixel = self.active[self.first_pixel + index]
        return pixel

    @func
    def film_index(self, pixel: int) -> int:
        """The index of a pixel in an image that is stored row by row."""
        column, row = self.coordinates(pixel)
        return row * self.width + column

    @func
    def coordinates(self, pixel: int) -> tuple[int, int]:
        """The column and row of a pixel."""
        strip, within = divide(pixel, self.width * STRIP_HEIGHT)
        top = strip * STRIP_HEIGHT
        column, row = divide(within, min(STRIP_HEIGHT, self.height - top))
        return column, top + row
