"""The bounds of a cluster of lights, and its importance to a receiver. They steer the light BVH.

After Conty Estevez and Kulla (2018), with one angle for both the spread of normals and that of emission,
and with the receiver's highlight.
"""

from math import pi, tau

from core.bvh.box import Box
from core.device import Record, func
from core.device.language import acos, cos, select, sin, vec3
from core.device.math import clamp, dot, length, normalize, safe_sqrt
from core.shading.frame import frame_around
from core.shading.lights.sample import LightSampleContext

FLAT = pi / 2  # The `EmissionCone.reach` of a one-sided surface.
ALL_AROUND = 3 * pi / 2  # That of a light which is equally bright in all directions.
SLACK = 1e-3  # Covers the rounding of angles and cosines.
NEAREST = 1e-10  # The least distance that is divided by.
TYPICAL = 0.5  # How far a typical light is from the centre, as a share of the way to a corner.
QUADRATURE_POINTS = 8


class EmissionCone(Record):
    """A bound on where lights shine. It fades as a cosine over the last quarter turn before `reach`."""

    axis: vec3  # Of unit length.
    reach: float  # In radians from the axis.

    @func
    def falloff(self, angle: float) -> float:
        return sin(clamp(self.reach + SLACK - angle, 0.0, pi / 2))

    @func
    def solid_angle(self) -> float:
        """The integral of `falloff` over all directions."""
        step = min(self.reach + SLACK, pi) / QUADRATURE_POINTS
        total = 0.0
        for point in range(QUADRATURE_POINTS):
            total += self.falloff((point + 0.5) * step) * sin((point + 0.5) * step)
        return tau * step * total

    @func
    def union(self, other: "EmissionCone") -> "EmissionCone":
        """The narrowest cone that is nowhere dimmer than either."""
        cosine = clamp(dot(self.axis, other.axis), -1.0, 1.0)
        between = acos(cosine)
        reach = max(0.5 * (self.reach + between + other.reach), self.reach, other.reach)

        # Turn this axis towards the other, by as much as the cone has widened.
        turn = min(reach - self.reach, between)
        aside = other.axis - cosine * self.axis
        aside = select(dot(aside, aside) > 1e-10, normalize(aside), frame_around(self.axis).x)
        return EmissionCone(normalize(cos(turn) * self.axis + sin(turn) * aside), min(reach, ALL_AROUND))


class LightCluster(Record):
    """One light or a subtree of them, as a node of the light BVH sees its child."""

    center: vec3
    intensity: float  # Its power, over the solid angle of its cone.
    extent: vec3  # From the centre to a corner of its box.
    node: int  # Its number in the light BVH.
    cone: EmissionCone

    @staticmethod
    @func
    def of(box: Box, cone: EmissionCone, power: float, node: int) -> "LightCluster":
        return LightCluster(box.center(), power / cone.solid_angle(), 0.5 * (box.high - box.low), node, cone)

    @func
    def importance(self, context: LightSampleContext) -> float:
        """An estimate of the irradiance, which is zero only if none of the lights can reach the receiver."""
        # Find the box as the receiver sees it.
        offset = self.center - context.position
        radius = length(self.extent)
        distance = max(length(offset), NEAREST)
        direction = offset / distance
        size = radius / distance  # The sine of the half angle that it subtends.

        # Estimate the receiver's BSDF and cosine.
        margin = dot(abs(context.normal), self.extent) / distance
        response = context.response(direction, margin, TYPICAL * min(size, 1.0))

        # A light may lie anywhere in the box, so the angle from the cone's axis may be that much less.
        subtended = pi / 2 - _rough_acos(min(size, 1.0))
        angle = select(size < 1.0, _rough_acos(-dot(self.cone.axis, direction)) - subtended, 0.0)
        return self.intensity * self.cone.falloff(angle) * response / max(distance, TYPICAL * radius) ** 2


@func
def _rough_acos(cosine: float) -> float:
    """The arc cosine to within 7e-5, at a quarter of the cost (Abramowitz and Stegun 1964, 4.4.45)."""
    x = abs(cosine)
    angle = safe_sqrt(1.0 - x) * (1.5707288 + x * (-0.2121144 + x * (0.0742610 - 0.0187293 * x)))
    return select(cosine < 0.0, pi - angle, angle)
