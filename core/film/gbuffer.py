"""Images beside the film: guides for denoising, what is where, and what paths cost."""

from typing import Generic, TypeVar

from core.device import Array, Record, func
from core.device.language import vec3

T = TypeVar("T")

NO_OBJECT = -1


class GBufferPixel(Record):
    # Sums over the samples.
    albedo: vec3
    samples: int
    normal: vec3  # In world space, with normal maps, on the side that is seen.
    hits: int  # The samples that have met a surface.
    # Of the last sample.
    distance: float  # Along the ray.
    depth: float  # Along the view's axis.
    object: int  # Or `NO_OBJECT`. The bulbs of lights follow the scene's objects.
    material: int

    @func
    def means(self) -> tuple[vec3, vec3]:
        """The albedo and the normal."""
        return self.albedo / max(self.samples, 1), self.normal / max(self.samples, 1)


class Costs(Record):
    """Sums over paths, or over rays of one kind."""

    rays: int  # Of a pixel, without its shadow rays.
    nodes: int
    primitives: int
    paths: int


class Layer(Generic[T]):
    """It takes its own waves, in the same order as the film."""

    def __init__(self, resolution: tuple[int, int], pixels: Array[T], max_samples: int) -> None:
        self.resolution, self.pixels, self.max_samples = resolution, pixels, max_samples
        self.paths = 0

    @property
    def progress(self) -> float:
        return self.paths / len(self.pixels)

    def clear(self) -> None:
        if self.paths:
            self.pixels.fill_bytes(0)
        self.paths = 0
