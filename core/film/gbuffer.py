"""A pixel of a G-buffer: what its camera rays have hit."""

from core.device import Record, func
from core.device.language import vec3

NO_OBJECT = -1


class GBufferPixel(Record):
    # Sums over the samples.
    albedo: vec3
    samples: int
    normal: vec3  # The shading normal in world space, with normal maps, on the side that is seen.
    hits: int  # The samples that have hit a surface.
    # The values of the last sample.
    distance: float  # Along the ray.
    depth: float  # Along the camera's axis.
    object: int  # Or `NO_OBJECT`. The bulbs of lights follow the scene's objects.
    material: int

    @func
    def means(self) -> tuple[vec3, vec3]:
        """Give the mean albedo and the mean normal."""
        return self.albedo / max(self.samples, 1), self.normal / max(self.samples, 1)
