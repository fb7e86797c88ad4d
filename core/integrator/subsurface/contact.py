"""The surfaces that a random walk meets.

Where a body rests on something, rounding decides which of the two surfaces a ray finds. So after each one
the walk probes for the other, and takes both as one.
"""

from core.bvh.ray import MISS, Hit, Ray
from core.device import Record, func
from core.device.language import select, vec3
from core.device.math import ROUNDING, dot
from core.integrator.tracing.boundary_cursor import COINCIDENT
from core.shading.hit_filters import AlphaFilter
from core.shading.surface import Surface

ERROR_PER_DIAMETER = 48.0 * ROUNDING  # It bounds the error of a triangle that is as large as the scene.


class Contact(Record):
    """A surface that a walk has reached, with any that is coincident with it."""

    hit: Hit  # The opaque one of the two, if there is one. It is a miss while the walk is in flight.
    position: vec3
    error: float
    onwards: vec3  # The normal, on the side that the walk is heading for.
    object: int
    thickness: float  # How far apart the two surfaces may be, or 0 while there is only one.
    is_opaque: bool
    nesting_before: int

    @staticmethod
    @func
    def at(surface: Surface, ray: Ray, hit: Hit, nesting: int) -> "Contact":
        onwards = select(dot(ray.direction, surface.normal) > 0.0, surface.normal, -surface.normal)
        return Contact(hit, surface.position, surface.error, onwards, surface.object, 0.0, False, nesting)

    @func
    def is_made(self) -> bool:
        return self.hit.primitive != MISS

    @func
    def probe(self, scene_diameter: float) -> Ray:
        reach = (1.0 + COINCIDENT) * self.error + ERROR_PER_DIAMETER * scene_diameter
        return Ray(self.position - reach * self.onwards, self.onwards, 2.0 * reach)

    @func
    def tolerance(self, other: Surface) -> float:
        """Give the distance within which a surface is coincident. A wide floor's error may be far greater."""
        return COINCIDENT * min(self.error, other.error) + max(self.error, other.error)


class WalkFilter(Record):
    """A `HitFilter` that accepts the surfaces of bodies and what is opaque, and ignores glass and media.

    For a probe, it accepts only those of other objects that are coincident with the contact.
    """

    alpha_filter: AlphaFilter
    contact: Contact

    @func
    def accepts(self, ray: Ray, hit: Hit) -> bool:
        shapes = self.alpha_filter.shapes
        material = self.alpha_filter.materials.parameters[shapes.geometry.at(hit).material]
        accepts = material.subsurface > 0.0
        if not accepts and material.transmission == 0.0:
            accepts = self.alpha_filter.accepts(ray, hit)
        if accepts and self.contact.is_made():
            other = shapes.surface_hit(ray, hit)
            gap = abs(dot(other.position - self.contact.position, self.contact.onwards))
            accepts = other.object != self.contact.object and gap <= self.contact.tolerance(other)
        return accepts
