"""Any-hit filters, which let a ray pass a surface: the alpha test, back-face culling, and shadow rays."""

from core.bvh.ray import Hit, Ray
from core.device import Record, Static, func
from core.device.language import static, u32, uvec4
from core.device.math import dot
from core.shading.material import OPAQUE, Materials
from core.shading.sampling.sampler import hashed, to_unit_interval
from core.shading.shapes import Shapes


class AlphaFilter(Record):
    """The any-hit filter of one ray. It accepts a hit with the probability alpha: stochastic transparency."""

    shapes: Shapes
    materials: Materials
    key: u32  # The ray's own random word. Hashing it with the hit makes the order of the tests irrelevant.
    culls: Static[bool]  # Whether it rejects the back faces of single-sided materials.

    @func
    def accepts(self, ray: Ray, hit: Hit) -> bool:
        accepts = True
        if static(self.culls or self.materials.features.alpha_tested):
            material = self.materials.parameters[self.shapes.geometry.at(hit).material]
            can_be_culled = self.culls and not material.double_sided and material.transmission == 0.0
            if can_be_culled or material.alpha_mode != OPAQUE:
                surface = self.shapes.surface_hit(ray, hit)
                from_behind = dot(ray.direction, surface.normal) > 0.0
                # A ray can hit a sphere twice, and each hit gets a random number of its own.
                u = to_unit_interval(
                    hashed(uvec4(self.key, hit.primitive, u32(from_behind), hit.instance + 1))
                ).x
                accepts = u < self.materials.coverage(surface) and not (can_be_culled and from_behind)
        return accepts


class ShadowFilter(Record):
    """The any-hit filter of a shadow ray. It rejects the bulbs of lights, and panes.

    A pane is a surface that light may cross without turning: thin, smooth glass, or the boundary of a medium.
    `shadow_transmittance` later attenuates the rays that have met one.
    """

    alpha_filter: AlphaFilter
    first_bulb: int
    met_pane: bool

    @func
    def accepts(self, ray: Ray, hit: Hit) -> bool:
        """Whether the hit occludes the light. Sets `met_pane` if the ray passes a pane."""
        accepts = self.alpha_filter.accepts(ray, hit)
        materials = self.alpha_filter.materials
        if static(materials.features.attenuates_shadow_rays):
            material = self.alpha_filter.shapes.geometry.at(hit).material
            if accepts and materials.parameters[material].may_be_pane:
                accepts = False
                self.met_pane = self.met_pane or hit.primitive < self.first_bulb
        return accepts
