"""The media of a scene. An object's has the number of its material, and the scene's own comes last."""

from core.bvh.ray import Ray
from core.device import Array, Record, func
from core.device.language import u32, vec3
from core.device.math import dot, safe_sqrt
from core.shading.media.grid import Grid
from core.shading.nested_dielectrics import AIR

NO_MEDIUM = AIR  # Lists of media are made as those of solids are.


class Medium(Record):
    """Coefficients are for a unit of length, where the density is 1."""

    sigma_a: vec3
    g: float
    sigma_s: vec3
    light_mask: u32
    emission: vec3
    has_grid: bool
    rate: vec3  # Of collisions in a grid. It is no less than the extinction, and glow is found at them too.
    padding: float
    grid: Grid


class Media(Record):
    all: Array[Medium]
    everywhere: int  # The scene's own, or `NO_MEDIUM`.
    center: vec3  # Of the ball around everything, which it fills.
    radius: float
    eye: vec3

    @func
    def distance_to_edge(self, ray: Ray) -> float:
        """Of the ball, along a ray of unit speed."""
        offset = self.center - ray.origin
        closest = dot(offset, ray.direction)
        aside = offset - closest * ray.direction
        return max(closest + safe_sqrt(self.radius * self.radius - dot(aside, aside)), 0.0)
