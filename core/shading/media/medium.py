"""The media of a scene. An object's medium has the index of its material, and the scene's own is last."""

from core.bvh.ray import Ray
from core.device import Array, Record, func
from core.device.language import u32, vec3
from core.device.math import dot, safe_sqrt
from core.shading.material_stack import AIR
from core.shading.media.grid import Grid

NO_MEDIUM = AIR  # The top of an empty volume stack.


class Medium(Record):
    """The coefficients of a medium, for a unit of length in world space where the density is 1."""

    sigma_a: vec3  # Absorption.
    g: float  # The anisotropy of the phase function: the mean cosine of scattering.
    sigma_s: vec3  # Scattering.
    light_mask: u32
    emission: vec3
    has_grid: bool  # Whether it is heterogeneous.
    majorant: vec3  # In a grid. It may exceed the extinction, since emission is gathered at collisions.
    padding: float
    grid: Grid


class Media(Record):
    all: Array[Medium]
    everywhere: int  # The index of the scene's own medium, or `NO_MEDIUM`.
    center: vec3  # Of the scene's bounding sphere, which its own medium fills.
    radius: float
    eye: vec3
    eye_may_be_in_glass: bool  # Only the host reads these two.
    lamp_may_be_in_glass: bool

    @func
    def distance_to_edge(self, ray: Ray) -> float:
        """Give the distance at which a ray with a unit direction leaves the bounding sphere."""
        offset = self.center - ray.origin
        closest = dot(offset, ray.direction)
        aside = offset - closest * ray.direction
        return max(closest + safe_sqrt(self.radius * self.radius - dot(aside, aside)), 0.0)
