"""Exact spheres under any affine transform."""

from core.bvh.box import Box
from core.bvh.ray import BAKED, Hit, HitFilter, Ray
from core.device import Record, func
from core.device.intrinsics import sqrt
from core.device.language import vec3
from core.device.math import Matrix, length, steady_dot


class Ellipsoid(Record):
    """The unit sphere of an object space, mapped into world space."""

    center: vec3
    to_local: Matrix
    to_world: Matrix
    volume_scale: float  # The absolute determinant of `to_world`.
    handedness: float  # The sign of that determinant.
    padding: float

    @func
    def local_point(self, point: vec3) -> vec3:
        return self.to_local.steady_times(point - self.center)

    @func
    def reach(self) -> vec3:
        """How far it extends from its centre along each axis."""
        return vec3(length(self.to_world.x), length(self.to_world.y), length(self.to_world.z))

    @func
    def bounds(self) -> Box:
        reach = self.reach()
        return Box(self.center - reach, self.center + reach)

    @func
    def intersect(self, ray: Ray, primitive: int, hit_filter: HitFilter, hit: Hit) -> None:
        """Changes `hit` if the ray has a closer one here.

        It solves from the ray's closest approach to the centre, which stays accurate far away (Haines et al.
        2019).
        """
        origin = self.local_point(ray.origin)
        direction = self.to_local.steady_times(ray.direction)
        length_squared = steady_dot(direction, direction)
        t_closest = -steady_dot(origin, direction) / length_squared
        closest = origin + t_closest * direction
        depth_squared = 1.0 - steady_dot(closest, closest)
        if depth_squared > 0.0:
            t_inside = sqrt(depth_squared / length_squared)
            for side in range(2):
                t = t_closest + (2 * side - 1) * t_inside
                hit.update_if_closer(
                    Hit(t, 0.0, 0.0, primitive, BAKED), primitive < hit.primitive, ray, hit_filter
                )
