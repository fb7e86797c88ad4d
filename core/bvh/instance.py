"""A mesh that is stored once, in its own space and with its own tree, and drawn wherever an instance says."""

from core.bvh.box import Box
from core.bvh.ray import Ray
from core.bvh.wide_tree import ROOT, WIDTH, WideTree
from core.device import Record, func
from core.device.language import vec3
from core.device.math import HUGE, ROUNDING, Matrix

BOUNDING_LEVELS = 3


class Instance(Record):
    # What rays need.
    origin: vec3  # Of the mesh's space, in the world.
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
        """Its direction is not normalised, so t means the same in both spaces."""
        origin, direction = self.to_local.times(ray.origin - self.origin), self.to_local.times(ray.direction)
        return Ray(origin, direction, ray.t_max)

    @func
    def world_point(self, point: vec3) -> vec3:
        return self.origin + self.to_world.times(point)

    @func
    def round_trip(self, reach: vec3) -> vec3:
        """For points within `reach` of the mesh's origin: what rounding is relative to, there and back."""
        to_world = self.to_world.absolute()
        return to_world.times(self.to_local.absolute().times(to_world.times(reach)))

    @func
    def bounds(self) -> Box:
        """Around the boxes a few levels down its tree. Turning the one at the top would be far looser."""
        bounds = Box(vec3(HUGE), vec3(-HUGE))
        for route in range(WIDTH**BOUNDING_LEVELS):
            child, box, slots = ROOT, Box.zero(), route
            for _ in range(BOUNDING_LEVELS):
                if child >= 0:
                    node = self.tree.nodes[child]
                    child, box = node.children[slots % WIDTH], node.child_box(slots % WIDTH)
                    slots //= WIDTH
            if box.low.x <= box.high.x:
                bounds = bounds.union(self._world_box(box))
        return bounds

    @func
    def _world_box(self, box: Box) -> Box:
        center, extent = box.center(), 0.5 * (box.high - box.low)
        reach = self.to_world.absolute().times(extent) + 8 * ROUNDING * self.round_trip(abs(center) + extent)
        return Box(self.world_point(center) - reach, self.world_point(center) + reach)
