"""Instancing: a mesh is stored once, in object space and with a bottom-level BVH (BLAS) of its own."""

from core.bvh.box import Box
from core.bvh.ray import Ray
from core.bvh.wide_tree import ROOT, WIDTH, WideTree
from core.device import Record, func
from core.device.language import vec3
from core.device.math import HUGE, ROUNDING, Matrix

BOUNDING_LEVELS = 3


class Instance(Record):
    # What rays need.
    origin: vec3  # Of object space, in world space.
    to_local: Matrix
    tree: WideTree
    # What shading needs.
    object: int
    material: int
    first_light: int  # That of the mesh's first triangle, or `NO_LIGHT`.
    handedness: float  # -1 if it mirrors.
    to_world: Matrix
    padding: vec3

    @func
    def local_ray(self, ray: Ray) -> Ray:
        """Give the ray in object space. Its direction is not normalised, so t means the same in both."""
        origin = self.to_local.steady_times(ray.origin - self.origin)
        direction = self.to_local.steady_times(ray.direction)
        return Ray(origin, direction, ray.t_max)

    @func
    def world_point(self, point: vec3) -> vec3:
        return self.origin + self.to_world.times(point)

    @func
    def error_scale(self, reach: vec3) -> vec3:
        """Give the magnitudes that rounding errors are relative to, on the way to object space and back.

        They hold for points within `reach` of the mesh's origin, and are along the world's axes.
        """
        to_world = self.to_world.absolute()
        return to_world.times(self.to_local.absolute().times(to_world.times(reach)))

    @func
    def bounds(self) -> Box:
        """Bound it in world space, by the boxes a few levels down. The root's box would be far looser."""
        bounds = Box(vec3(HUGE), vec3(-HUGE))
        # Each route names a slot at each level. An unused slot has an inside-out box.
        for route in range(WIDTH**BOUNDING_LEVELS):
            child = ROOT
            box = Box.zero()
            slots = route
            for _ in range(BOUNDING_LEVELS):
                if child >= 0:
                    node = self.tree.nodes[child]
                    child = node.children[slots % WIDTH]
                    box = node.child_box(slots % WIDTH)
                    slots //= WIDTH
            if box.low.x <= box.high.x:
                bounds = bounds.union(self._world_box(box))
        return bounds

    @func
    def _world_box(self, box: Box) -> Box:
        center = box.center()
        extent = 0.5 * (box.high - box.low)
        reach = self.to_world.absolute().times(extent) + 8 * ROUNDING * self.error_scale(abs(center) + extent)
        return Box(self.world_point(center) - reach, self.world_point(center) + reach)
