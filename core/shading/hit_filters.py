"""Any-hit filters, which let a ray pass a surface: the alpha test, back-face culling, and shadow rays."""

from core.bvh.ray import Hit, Ray
from core.device import Array, Record, Static, func
from core.device.language import select, static, u32, uvec4
from core.device.math import dot
from core.scene.panes import NOT_A_PANE
from core.shading.material import OPAQUE, Materials
from core.shading.sampling.sampler import hashed, to_unit_interval
from core.shading.shapes import Shapes


class AlphaFilter(Record):
    """The any-hit filter of one ray. It accepts a hit with the probability alpha: stochastic transparency."""

    shapes: Shapes
    materials: Materials
    key: u32  # The ray's own random word. Hashing it with the hit makes the order of the tests irrelevant.
    is_shadow_ray: bool
    is_camera_ray: bool  # Only such a ray passes hidden lights.
    is_seen: bool  # Whether the camera sees along it, through glass too. It passes backs, and hits outlines.
    culls_all: bool  # Whether every single-sided material hides its back, and not only those that ask to.
    culls: Static[bool]  # Without this, the three above count as false, and compile away.

    @func
    def accepts(self, ray: Ray, hit: Hit) -> bool:
        accepts = True
        if static(self.materials.features.alpha_tested):
            accepts = self._is_there(ray, hit)
        elif static(self.culls):  # noqa: SIM102
            if self.is_seen:
                accepts = self._is_there(ray, hit)
        return accepts

    @func
    def _is_there(self, ray: Ray, hit: Hit) -> bool:
        material = self.materials.parameters[self.shapes.geometry.at(hit).material]
        is_seen = self.culls and self.is_seen
        can_be_culled = is_seen and (material.hides_back or (self.culls_all and material.is_single_sided))
        is_hidden = select(is_seen, self.is_camera_ray and material.is_hidden, material.is_outline)
        is_there = not (is_hidden or (material.is_backdrop and self.is_shadow_ray))
        if is_there and (can_be_culled or material.alpha_mode != OPAQUE):
            surface = self.shapes.surface_hit(ray, hit)
            from_behind = dot(ray.direction, surface.normal) > 0.0
            # A ray can hit a sphere twice, and each hit gets a random number of its own.
            u = to_unit_interval(hashed(uvec4(self.key, hit.primitive, u32(from_behind), hit.instance + 1))).x
            is_there = u < self.materials.coverage(surface) and not (can_be_culled and from_behind)
        return is_there


class SolidPanes(Record):
    """The objects of solid glass that shadow rays go straight through. `core/scene/panes.py` finds them."""

    kinds: Array[int]  # For each object. Without caustics there is no array.

    @func
    def kind(self, index: int) -> int:
        kind = NOT_A_PANE
        if self.kinds.address != 0:
            kind = self.kinds[index]
        return kind


class ShadowFilter(Record):
    """The any-hit filter of a shadow ray. It lets the ray pass panes and the boundaries of media.

    A pane is smooth glass that does not bend it. `shadow_transmittance` later attenuates a ray that has
    passed either kind of surface. A light's bulb is a pane too, but it dims nothing, so passing one does not
    count.
    """

    alpha_filter: AlphaFilter
    panes: SolidPanes
    first_bulb: int
    passed_surface: bool

    @func
    def accepts(self, ray: Ray, hit: Hit) -> bool:
        """Whether the hit occludes the light. Sets `passed_surface` if it may only dim it."""
        accepts = self.alpha_filter.accepts(ray, hit)
        materials = self.alpha_filter.materials
        if static(materials.features.attenuates_shadow_rays):
            primitive = self.alpha_filter.shapes.geometry.at(hit)
            is_thin_pane = materials.parameters[primitive.material].may_be_pane  # True of a boundary too.
            if accepts and (is_thin_pane or self.panes.kind(primitive.object) != NOT_A_PANE):
                accepts = False
                self.passed_surface = self.passed_surface or primitive.object < self.first_bulb
        return accepts
