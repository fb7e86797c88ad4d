"""The surfaces that a ray passes unchanged: where alpha cuts them away, and backs that are culled."""

from core.bvh.ray import Hit, Ray
from core.device import Record, Static, func
from core.device.language import static, u32, uvec4
from core.device.math import dot
from core.shading.material import OPAQUE, Materials
from core.shading.sampling.sampler import hashed, to_unit_interval
from core.shading.shapes import Shapes


class AlphaFilter(Record):
    """The any-hit filter of one ray. It accepts a partly covered surface with the probability alpha."""

    shapes: Shapes
    materials: Materials
    key: u32  # Random, and the ray's own.
    culls: Static[bool]

    @func
    def accepts(self, ray: Ray, hit: Hit) -> bool:
        accepts = True
        if static(self.culls or self.materials.features.alpha_tested):
            material = self.materials.parameters[self.shapes.geometry.at(hit).material]
            can_be_culled = self.culls and not material.double_sided and material.transmission == 0.0
            if can_be_culled or material.alpha_mode != OPAQUE:
                surface = self.shapes.surface_hit(ray, hit)
                from_behind = dot(ray.direction, surface.normal) > 0.0
                # A sphere can be met twice, and each time has a chance of its own.
                u = to_unit_interval(
                    hashed(uvec4(self.key, hit.primitive, u32(from_behind), hit.instance + 1))
                ).x
                accepts = u < self.materials.coverage(surface) and not (can_be_culled and from_behind)
        return accepts


class ShadowFilter(Record):
    """A `HitFilter` for a shadow ray. It lets bulbs and panes pass, and remembers if there was a pane.

    The boundary of a medium is a pane too.
    """

    alpha_filter: AlphaFilter
    first_bulb: int
    met_pane: bool

    @func
    def accepts(self, ray: Ray, hit: Hit) -> bool:
        accepts, materials = self.alpha_filter.accepts(ray, hit), self.alpha_filter.materials
        if static(materials.features.attenuates_shadow_rays):
            material = self.alpha_filter.shapes.geometry.at(hit).material
            if accepts and materials.parameters[material].may_be_pane:
                accepts, self.met_pane = False, self.met_pane or hit.primitive < self.first_bulb
        return accepts
