"""The watertight ray-triangle test (Woop, Benthin and Wald 2013).

Space is sheared so that the ray runs along +z from the origin, which leaves a question in the plane: is the
origin inside the triangle? Triangles that share a vertex shear it to the very same point, and the sign of
each edge function is exact, so no ray passes between them.
"""

from core.bvh.ray import Ray
from core.device import Record, func
from core.device.intrinsics import fma
from core.device.language import maximum, select, vec3
from core.device.math import (
    ROUNDING,
    TINY,
    clamp,
    difference_of_products,
    greater,
    lesser,
    steady_dot,
    steady_sum,
    with_axis_last,
)

RELATIVE_ERROR = 2.0**-13  # The most by which the distance to a hit is off, beyond the error of its surface.
T_ERROR = 16 * ROUNDING  # The error of t, relative to the t of the triangle's farthest vertex.


class ShearedRay(Record):
    """A ray, with the shear that makes it run along +z from the origin."""

    origin: vec3
    direction: vec3
    axis: int  # The one along which the ray advances fastest. It becomes z.
    shear: vec3

    @staticmethod
    @func
    def of(ray: Ray) -> "ShearedRay":
        magnitude = abs(ray.direction)
        axis = select(
            magnitude.x > maximum(magnitude.y, magnitude.z), 0, select(magnitude.y > magnitude.z, 1, 2)
        )
        direction = with_axis_last(ray.direction, axis)
        return ShearedRay(
            ray.origin, ray.direction, axis, vec3(-direction.x, -direction.y, 1.0) / direction.z
        )

    @func
    def project(self, point: vec3) -> vec3:
        """Take a point into sheared space. Its z is still to be scaled by `shear.z`."""
        p = with_axis_last(point - self.origin, self.axis)
        return vec3(fma(self.shear.x, p.z, p.x), fma(self.shear.y, p.z, p.y), p.z)


@func
def intersect_triangle(ray: ShearedRay, a: vec3, b: vec3, c: vec3) -> tuple[float, float, float]:
    """Give t, u and v where the ray's line meets the triangle, from either side. For a miss, t is zero."""
    t, u, v = 0.0, 0.0, 0.0

    # The edge functions at the origin are the barycentric coordinates, but for a common factor.
    p, q, r = ray.project(a), ray.project(b), ray.project(c)
    edge_a = difference_of_products(r.x, q.y, r.y, q.x)
    edge_b = difference_of_products(p.x, r.y, p.y, r.x)
    edge_c = difference_of_products(q.x, p.y, q.y, p.x)

    # The ray hits if their signs agree. All are zero for an edge-on or degenerate triangle: a miss.
    least = lesser(lesser(edge_a, edge_b), edge_c)
    most = greater(greater(edge_a, edge_b), edge_c)
    if (least < 0.0) != (most > 0.0):
        scale = 1.0 / steady_sum(edge_a, edge_b, edge_c)
        w, u, v = edge_a * scale, edge_b * scale, edge_c * scale
        t = steady_sum(w * p.z, u * q.z, v * r.z) * ray.shear.z

        # The error of t grows with the farthest vertex. For a close hit, the plane gives a better t.
        t_error = T_ERROR * maximum(abs(p.z), abs(q.z), abs(r.z)) * abs(ray.shear.z)
        if t_error > RELATIVE_ERROR * abs(t):
            t = clamp(distance_to_plane(ray, a, b, c), t - t_error, t + t_error)
    return t, u, v


@func
def relative_error(distance: float, diameter: float) -> float:
    """Bound the relative error of t. In a scene that is small beside `distance`, it is below the usual."""
    return min(RELATIVE_ERROR, 2 * T_ERROR * diameter / max(distance, TINY))


@func
def distance_to_plane(ray: ShearedRay, a: vec3, b: vec3, c: vec3) -> float:
    """Give t for the triangle's plane. It is exact for a level floor, however wide that is.

    Its error comes only from the triangle's extent along the axes that the normal has a part in.
    """
    ab, ac = b - a, c - a
    normal = vec3([difference_of_products(ab[i], ac[j], ab[j], ac[i]) for i, j in ((1, 2), (2, 0), (0, 1))])
    approach = steady_dot(normal, ray.direction)
    return steady_dot(normal, a - ray.origin) / select(approach == 0.0, TINY, approach)
