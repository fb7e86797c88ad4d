"""The volume stack: the media that a ray is in, as it crosses their boundaries."""

from core.bvh.ray import Ray
from core.device import Record, func
from core.device.language import select
from core.device.math import HUGE, dot, length
from core.shading.material_stack import AIR, MaterialStack
from core.shading.media.medium import NO_MEDIUM
from core.shading.media.tracking import Members, Mixture
from core.shading.surface import Surface
from core.shading.world import World


class VolumeSegment(Record):
    """A part of a ray between two boundaries, and the media that fill it."""

    ray: Ray  # Its direction is of unit length, so t is a distance.
    mixture: Mixture


class VolumeStack(Record):
    solid: int  # The glass that the ray travels through, or `AIR`. Glass holds no medium but its own.
    volumes: MaterialStack  # The surfaceless objects that it is in.

    @func
    def cross(self, ray: Ray, boundary: Surface, world: World) -> None:
        """Changes the stack as the ray enters or leaves an object."""
        enters = dot(ray.direction, boundary.normal) < 0.0
        self.volumes.cross(boundary.material, enters, world.materials.stack_codes)

    @func
    def segment(self, world: World, ray: Ray, start: float, end: float) -> VolumeSegment:
        """The part of a ray from one t to another."""
        speed = length(ray.direction)
        part = Ray(ray.origin + start * ray.direction, ray.direction / speed, max(end - start, 0.0) * speed)
        members = Members(world.media.everywhere, self.volumes, world.materials.stack_codes)
        if self.solid != AIR:
            members.current = self.solid
            members.rest = MaterialStack.zero()
        if end >= HUGE:  # A ray that never ends has left every object, even one that is open.
            members.current = select(self.solid == AIR, members.current, NO_MEDIUM)
            members.rest = MaterialStack.zero()
            part.t_max = world.media.distance_to_edge(part)
        if members.current == NO_MEDIUM:
            members.advance()
        return VolumeSegment(part, Mixture.of(world.media.all, members))
