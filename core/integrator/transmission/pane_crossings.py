"""What panes leave of a shadow ray's light.

The ray stays straight. In a solid pane the light really takes another way between two parallel faces, whose
Fresnel terms and length follow from the ray's own angle by Snell's law.
"""

from core.bvh.ray import Ray
from core.device import Record, func
from core.device.language import exp, select, vec3
from core.device.math import ROUNDING, dot, length, normalize, safe_sqrt
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import ShadowRay
from core.integrator.tracing.boundary_cursor import COINCIDENT, t_error
from core.scene.material import DELTA_ALPHA, SPECULAR_ALPHA
from core.scene.panes import NOT_A_PANE, WALL
from core.shading.material import Materials
from core.shading.material_stack import AIR, MaterialStack, StackCodes
from core.shading.nested_dielectrics import Crossing, ior_of
from core.shading.scattering import Scattering
from core.shading.surface import Surface

MIN_PARALLEL_COSINE = 0.9  # Light that meets a pane's edge is bent or reflected there, so photons carry it.


class PaneCrossings(Record):
    """The state of one shadow ray."""

    surrounding: int  # The glass that it starts in, or `AIR`. Its direction is the light's true one there.
    solids: MaterialStack  # That, and the solid panes that it is in.
    entered: vec3  # The normal where it last entered one, or zero.
    entered_panes: int  # How many of those that it has entered it is still in.
    absorption: vec3  # Where it is, for each unit of its own length.
    t: float  # Up to which that has been applied.
    spare_segments: int
    # The transmittance of the last face, which has yet to be applied: if the next touches it, they are one.
    last_face: vec3
    left: int  # The solid that it has left there, or `AIR`.
    touching_t: float  # Up to which another face touches that one.

    @staticmethod
    @func
    def at_origin(shadow_ray: ShadowRay, codes: StackCodes) -> "PaneCrossings":
        panes = PaneCrossings.zero()
        panes.surrounding = shadow_ray.solid(codes)
        if panes.surrounding != AIR:
            panes.solids.push(panes.surrounding, codes)
        panes.spare_segments = shadow_ray.spare_segments()
        panes.last_face = vec3(1.0)
        panes.left = AIR
        return panes

    @func
    def advance(self, ray: Ray, t: float) -> vec3:
        """Changes the state to that at `t`, and returns the transmittance of the glass up to there."""
        distance = (t - self.t) * length(ray.direction)
        self.t = t
        return exp(-distance * self.absorption)

    @func
    def cross(self, ray: Ray, surface: Surface, context: ShadeContext) -> vec3:
        """Changes the state to that beyond a face, and returns the transmittance of the one before it."""
        world = context.world
        material = world.materials.at(surface)
        kind = world.panes.kind(surface.object)
        wo = -normalize(ray.direction)
        enters = dot(wo, surface.normal) > 0.0

        # Where one pane ends and the next begins, there is no gap.
        touching = select(kind != NOT_A_PANE and enters and self.t <= self.touching_t, self.left, AIR)
        face_before = select(touching == AIR, self.last_face, vec3(1.0))
        self.left = AIR

        # Find the indices of refraction on the two sides of a solid's face.
        eta = material.ior
        to_thinner_side = 1.0
        gain = 1.0
        if kind != NOT_A_PANE:
            crossing = self._cross_solid(surface, wo, touching, world.materials)
            here = ior_of(world.materials, crossing.here, 0.0)
            beyond = ior_of(world.materials, crossing.beyond, 0.0)
            eta = max(here, beyond) / min(here, beyond)
            to_thinner_side = min(here, beyond) / ior_of(world.materials, self.surrounding, 0.0)
            if crossing.here == crossing.beyond:
                material.base_color = vec3(1.0)  # A false interface.
            self.touching_t = self.t + COINCIDENT * t_error(ray, surface)

            # It may enter any solid pane, and leave only a wall that it has entered, by the opposite face.
            is_opposite = kind == WALL and dot(surface.normal, self.entered) < -MIN_PARALLEL_COSINE
            self.entered = select(enters, surface.normal, self.entered)
            gain = select(enters or (is_opposite and self.entered_panes > 0), 1.0, 0.0)
            self.entered_panes += select(enters, 1, -1)

            # Radiance is eta² times greater in a wall. A globe magnifies its lamp by as much.
            gain *= select(kind == WALL, (here / beyond) ** 2, 1.0)

        # Evaluate the face from its thinner side. A rough one lets nothing through.
        delta_alpha = select(context.bounce.caustics, SPECULAR_ALPHA, DELTA_ALPHA)
        bsdf = Scattering.at(surface, material, wo, eta, delta_alpha, world.albedos, world.features).bsdf
        self.last_face = gain * bsdf.glass.straight_through(_refracted_cosine(bsdf.wo.z, to_thinner_side))
        return face_before

    @func
    def _cross_solid(self, surface: Surface, wo: vec3, touching: int, materials: Materials) -> Crossing:
        """Changes the solids, the absorption and the spare segments to those beyond a solid's face."""
        cosine = dot(wo, surface.normal)
        crossing = Crossing.of(self.solids, surface.material, cosine > 0.0, AIR, materials)
        if touching != AIR:
            self.spare_segments += _segments_of(touching, crossing.here, materials)
            crossing.here = touching
        self.spare_segments -= _segments_of(crossing.here, crossing.beyond, materials)
        self.solids = crossing.after
        self.left = select(cosine > 0.0 or crossing.here == crossing.beyond, AIR, surface.material)

        # `start_in_solid` has applied the absorption of the surrounding glass.
        self.absorption = vec3(0.0)
        if crossing.beyond != AIR and crossing.beyond != self.surrounding:
            eta = ior_of(materials, crossing.beyond, 0.0) / ior_of(materials, self.surrounding, 0.0)
            stretch = abs(cosine) / max(_refracted_cosine(cosine, eta), ROUNDING)
            self.absorption = materials.parameters[crossing.beyond].absorption * stretch
        return crossing


@func
def _segments_of(here: int, beyond: int, materials: Materials) -> int:
    """A face takes one segment of the depth, unless it does not refract."""
    return int(ior_of(materials, here, 0.0) != ior_of(materials, beyond, 0.0))


@func
def _refracted_cosine(cosine: float, eta: float) -> float:
    return safe_sqrt(1.0 - (1.0 - cosine * cosine) / (eta * eta))
