"""Images of what the camera sees, apart from its light: guides for denoising, and what is where."""

from core.device import Array, Record, func
from core.device.language import vec3

NO_OBJECT = -1


class Sight(Record):
    # Sums over the samples.
    albedo: vec3
    samples: int
    normal: vec3  # In world space, with normal maps, on the side that is seen.
    # Of the last sample.
    distance: float  # Along the ray.
    object: int  # Or `NO_OBJECT`. The bulbs of lights follow the scene's objects.
    material: int
    padding: int
    more_padding: int

    @func
    def means(self) -> tuple[vec3, vec3]:
        """The albedo and the normal."""
        return self.albedo / max(self.samples, 1), self.normal / max(self.samples, 1)


class SightFilm:
    """With `exact`, a pixel has one ray through its centre, which stops at the first surface.

    Otherwise its rays are those of the image, and go on through mirrors and clear glass.
    """

    def __init__(self, resolution: tuple[int, int], *, exact: bool) -> None:
        self.resolution, self.exact = resolution, exact
        self.pixels = Array[Sight].zeros(resolution[0] * resolution[1])
        self.paths = 0

    @property
    def progress(self) -> float:
        return self.paths / len(self.pixels)

    def clear(self) -> None:
        if self.paths:
            self.pixels.fill_bytes(0)
        self.paths = 0
