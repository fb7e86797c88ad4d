"""What panes leave of a shadow ray's light.

The ray stays straight. In a solid pane the light really takes a steeper way between two parallel faces, whose
Fresnel terms and length follow from the ray's own angle.
"""

from core.bvh.ray import Ray
from core.device import Record, func
from core.device.language import exp, select, vec3
from core.device.math import ROUNDING, dot, length, safe_sqrt
from core.integrator.state.context import ShadeContext
from core.scene.material import DELTA_ALPHA, SPECULAR_ALPHA
from core.scene.panes import NOT_A_PANE, WALL
from core.shading.material_stack import AIR, MaterialStack
from core.shading.nested_dielectrics import Crossing
from core.shading.scattering import Scattering
from core.shading.surface import Surface

MIN_PARALLEL_COSINE = 0.9  # Light that meets a pane's edge is bent or reflected there, so photons carry it.


class PaneCrossings(Record):
    """The state of one shadow ray."""

    solids: MaterialStack  # The solid panes that it is in.
    entered: vec3  # The normal where it last entered one, or zero.
    absorption: vec3  # Where it is, for each unit of its own length.
    t: float  # Up to which that has been applied.
    spare_segments: int

    @func
    def advance(self, ray: Ray, t: float) -> vec3:
        """Changes the state to that at `t`, and returns the transmittance of the glass up to there."""
        distance = (t - self.t) * length(ray.direction)
        self.t = t
        return exp(-distance * self.absorption)

    @func
    def cross(self, surface: Surface, wo: vec3, context: ShadeContext) -> vec3:
        """Changes the state to that beyond a face, and returns its transmittance. A rough one has none."""
        world = context.world
        material = world.materials.at(surface)
        kind = world.panes.kind(surface.object)
        eta = material.ior
        gain = 1.0
        if kind != NOT_A_PANE:
            # Any solid pane may be entered, but only a wall may be left, and only by its opposite face.
            enters = dot(wo, surface.normal) > 0.0
            is_opposite = kind == WALL and dot(surface.normal, self.entered) < -MIN_PARALLEL_COSINE
            self.spare_segments -= 1
            gain = select((enters or is_opposite) and self.spare_segments >= 0, 1.0, 0.0)
            self.entered = select(enters, surface.normal, self.entered)

            # Radiance is eta² times greater in a wall. A globe magnifies its lamp by as much.
            crossing = Crossing.of(self.solids, surface.material, enters, AIR, world.materials)
            eta = crossing.eta(world.materials, 0.0)
            gain /= select(kind == WALL, eta * eta, 1.0)
            eta = max(eta, 1.0 / eta)  # Seen from the thinner side, where the ray has its true angle.
            self._enter(crossing, abs(dot(wo, surface.normal)), context)

        delta_alpha = select(context.bounce.caustics, SPECULAR_ALPHA, DELTA_ALPHA)
        bsdf = Scattering.at(surface, material, wo, eta, delta_alpha, world.albedos, world.features).bsdf
        return gain * bsdf.glass.straight_through(bsdf.wo)

    @func
    def _enter(self, crossing: Crossing, cosine: float, context: ShadeContext) -> None:
        self.solids = crossing.after
        self.absorption = vec3(0.0)
        if crossing.beyond != AIR:
            solid = context.world.materials.parameters[crossing.beyond]
            refracted_cosine = safe_sqrt(1.0 - (1.0 - cosine * cosine) / (solid.ior * solid.ior))
            self.absorption = solid.absorption * (cosine / max(refracted_cosine, ROUNDING))
