"""The surfaces that a ray passes unchanged: where alpha cuts them away, and backs that are culled."""

from core.bvh.ray import Hit, Ray
from core.device import Record, Static, func
from core.device.language import static, u32, uvec4
from core.device.math import dot
from core.shading.material import OPAQUE, Materials
from core.shading.sampler import hashed, to_unit_interval
from core.shading.shapes import Shapes


class Visibility(Record):
    """A `Sieve` for one ray. A partly covered surface stops it by chance, so a hit is always a whole one."""

    shapes: Shapes
    materials: Materials
    key: u32  # Random, and the ray's own.
    culls: Static[bool]

    @func
    def stops(self, ray: Ray, hit: Hit) -> bool:
        stops = True
        if static(self.culls or self.materials.traits.cut_out):
            material = self.materials.parameters[self.shapes.geometry.at(hit).material]
            can_be_culled = self.culls and not material.double_sided and material.transmission == 0.0
            if can_be_culled or material.alpha_mode != OPAQUE:
                surface = self.shapes.surface_hit(ray, hit)
                from_behind = dot(ray.direction, surface.normal) > 0.0
                # A sphere can be met twice, and each time has a chance of its own.
                u = to_unit_interval(
                    hashed(uvec4(self.key, hit.primitive, u32(from_behind), hit.instance + 1))
                ).x
                stops = u < self.materials.coverage(surface) and not (can_be_culled and from_behind)
        return stops


class Opacity(Record):
    """A `Sieve` for a shadow ray. It lets bulbs and panes pass, and remembers if there was a pane.

    The boundary of a medium is a pane too.
    """

    visibility: Visibility
    first_bulb: int
    met_pane: bool

    @func
    def stops(self, ray: Ray, hit: Hit) -> bool:
        stops, materials = self.visibility.stops(ray, hit), self.visibility.materials
        if static(materials.traits.dims_shadow_rays):
            material = self.visibility.shapes.geometry.at(hit).material
            if stops and materials.parameters[material].may_be_pane:
                stops, self.met_pane = False, self.met_pane or hit.primitive < self.first_bulb
        return stops
