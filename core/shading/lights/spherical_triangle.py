"""Sampling a triangle uniformly by solid angle (Arvo 1995), in the stable form of Peters (2021)."""

from core.bvh.geometry import Primitive
from core.device import Record, func
from core.device.language import atan2, cos, maximum, sin, vec2, vec3
from core.device.math import TINY, cross, dot, length, normalize, safe_sqrt


class SphericalTriangle(Record):
    """A triangle as it is seen from a point."""

    a: vec3  # Unit vectors to the corners.
    b: vec3
    c: vec3
    distances: vec3  # To the corners.
    volume: float  # The triple product of `a`, `b` and `c`.
    solid_angle: float

    @staticmethod
    @func
    def of(triangle: Primitive, origin: vec3) -> "SphericalTriangle":
        a, b, c = triangle.a - origin, triangle.b - origin, triangle.c - origin
        distances = maximum(vec3(length(a), length(b), length(c)), TINY**0.5)
        a, b, c = a / distances.x, b / distances.y, c / distances.z
        volume = dot(a, cross(b, c))
        # Van Oosterom and Strackee (1983).
        solid_angle = 2.0 * atan2(abs(volume), 1.0 + dot(a, b) + dot(a, c) + dot(b, c))
        return SphericalTriangle(a, b, c, distances, volume, solid_angle)

    @func
    def sample(self, u: vec2) -> vec2:
        """The barycentrics of the second and third corners, at the point seen in a uniform direction."""
        a, b, c = self.a, self.b, self.c

        # Move the third corner towards the first, until the share u.x of the solid angle is left.
        sine = sin(0.5 * u.x * self.solid_angle)
        cosine = cos(0.5 * u.x * self.solid_angle)
        halfway = normalize(
            (abs(self.volume) * cosine - dot(a + b, c) * sine) * a + (1.0 + dot(a, b)) * sine * c
        )
        corner = 2.0 * dot(a, halfway) * halfway - a

        # Choose a direction on the arc from the second corner to that one.
        drop = u.y * (1.0 - dot(b, corner))
        wi = (1.0 - drop) * b + safe_sqrt(drop * (2.0 - drop)) * normalize(corner - dot(b, corner) * b)

        # Intersect that direction with the triangle.
        weights = vec3(dot(wi, cross(b, c)), dot(wi, cross(c, a)), dot(wi, cross(a, b)))
        weights = maximum(weights * self.volume / self.distances, 0.0)
        return vec2(weights.y, weights.z) / max(weights.x + weights.y + weights.z, TINY)
