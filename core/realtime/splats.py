"""An image that any thread may add light to. Its sums are integers, so their order does not matter."""

from core.device import Array, Record, func
from core.device.language import select, static, vec2, vec3
from core.device.math import TINY, largest
from core.realtime.frame import Grid

OFF_FILM = -1
UNIT = 2.0**12  # Of the sums, for a radiance of 1 after exposure.
MAX_RADIANCE = 2.0**14  # After exposure. A sum of thirty times that still fits.


class Splats(Record):
    grid: Grid
    sums: Array[int]  # Three for each pixel, or null if there are no splats.
    exposure: float

    @func
    def pixel(self, film: vec2) -> int:
        """The index of the pixel at a point of the film, or `OFF_FILM`."""
        is_on_film = 0.0 <= film.x < 1.0 and 0.0 <= film.y < 1.0
        return select(is_on_film, self.grid.index_at(film), OFF_FILM)

    @func
    def limited(self, radiance: vec3) -> vec3:
        """Dim a radiance until a pixel that is full of it cannot overflow."""
        return radiance * min(MAX_RADIANCE / max(largest(radiance) * self.exposure, TINY), 1.0)

    @func
    def add(self, pixel: int, radiance: vec3, u: float) -> None:
        """Add radiance to a pixel. `u` rounds at random, so that many faint splats still add up."""
        for channel in static(range(3)):
            self.sums.atomic_add(3 * pixel + channel, int(radiance[channel] * self.exposure * UNIT + u))

    @func
    def at(self, pixel: int) -> vec3:
        radiance = vec3(0.0)
        if self.sums.address != 0:
            radiance = vec3([self.sums[3 * pixel + channel] for channel in range(3)]) / (self.exposure * UNIT)
        return radiance


NO_SPLATS = Splats(Grid(0, 0), Array[int](0), 1.0)
