"""The watertight ray-triangle test (Woop, Benthin and Wald 2013).

Space is sheared so that the ray runs along +z from the origin, which leaves a question in the plane: is the
origin inside the triangle? Triangles that share a vertex shear it to the very same point, and the sign of
each edge function is exact, so no ray passes between them.
"""

from core.bvh.ray import Ray
from core.device import Record, func
from core.device.intrinsics import fma
from core.device.language import maximum, select, vec3
from core.device.math import ROUNDING, TINY, clamp, difference_of_products, greater, lesser, steady_dot

RELATIVE_ERROR = 2.0**-13  # The most by which the distance to a hit is off, beyond the error of its surface.
DOUBT = 16 * ROUNDING


class RaySpace(Record):
    origin: vec3
    direction: vec3
    axis: int  # The one along which the ray advances fastest. It becomes z.
    shear: vec3

    @staticmethod
    @func
    def of(ray: Ray) -> "RaySpace":
        speed = abs(ray.direction)
        axis = select(speed.x > maximum(speed.y, speed.z), 0, select(speed.y > speed.z, 1, 2))
        direction = _with_axis_last(ray.direction, axis)
        return RaySpace(ray.origin, ray.direction, axis, vec3(-direction.x, -direction.y, 1.0) / direction.z)

    @func
    def project(self, point: vec3) -> vec3:
        """z is still to be scaled by `shear.z`."""
        p = _with_axis_last(point - self.origin, self.axis)
        return vec3(fma(self.shear.x, p.z, p.x), fma(self.shear.y, p.z, p.y), p.z)


@func
def intersect_triangle(space: RaySpace, a: vec3, b: vec3, c: vec3) -> tuple[float, float, float]:
    """t, u and v where the ray's line meets the triangle, from either side. If it does not, t is zero."""
    t, u, v = 0.0, 0.0, 0.0
    p, q, r = space.project(a), space.project(b), space.project(c)
    weight_a = difference_of_products(r.x, q.y, r.y, q.x)
    weight_b = difference_of_products(p.x, r.y, p.y, r.x)
    weight_c = difference_of_products(q.x, p.y, q.y, p.x)
    # If all three are zero, the triangle is edge-on or degenerate: both tests fail, which is a miss.
    least, most = lesser(lesser(weight_a, weight_b), weight_c), greater(greater(weight_a, weight_b), weight_c)
    if (least < 0.0) != (most > 0.0):
        scale = 1.0 / (weight_a + weight_b + weight_c)
        w, u, v = weight_a * scale, weight_b * scale, weight_c * scale
        t = (w * p.z + u * q.z + v * r.z) * space.shear.z
        # That is uncertain in proportion to the farthest corner, which swamps a hit close to the origin.
        doubt = DOUBT * maximum(abs(p.z), abs(q.z), abs(r.z)) * abs(space.shear.z)
        if doubt > RELATIVE_ERROR * abs(t):
            t = clamp(_distance_to_plane(space, a, b, c), t - doubt, t + doubt)
    return t, u, v


@func
def relative_error(distance: float, diameter: float) -> float:
    """`RELATIVE_ERROR`, or less where no corner of a scene is far from a ray beside the distance it goes."""
    return min(RELATIVE_ERROR, 2 * DOUBT * diameter / max(distance, TINY))


@func
def _distance_to_plane(ray: RaySpace, a: vec3, b: vec3, c: vec3) -> float:
    """Uncertain only by the extent along the normal's axes, so a level floor is exact however wide it is."""
    ab, ac = b - a, c - a
    normal = vec3([difference_of_products(ab[i], ac[j], ab[j], ac[i]) for i, j in ((1, 2), (2, 0), (0, 1))])
    approach = steady_dot(normal, ray.direction)
    return steady_dot(normal, a - ray.origin) / select(approach == 0.0, TINY, approach)


@func
def _with_axis_last(v: vec3, axis: int) -> vec3:
    return select(axis == 0, v.yzx, select(axis == 1, v.zxy, v))
