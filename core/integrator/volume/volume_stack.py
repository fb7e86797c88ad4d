"""The volume stack: the media that a ray is in, as it crosses their boundaries."""

from core.bvh.ray import Ray
from core.device import Record, func
from core.device.language import ivec4, select
from core.device.math import HUGE, dot, length
from core.shading.media.medium import NO_MEDIUM, Media
from core.shading.media.tracking import Mixture
from core.shading.nested_dielectrics import AIR, crossed, pushed
from core.shading.surface import Surface


class VolumeSegment(Record):
    """A part of a ray between two boundaries, and the media that fill it."""

    ray: Ray  # Its direction is of unit length, so t is a distance.
    mixture: Mixture


class VolumeStack(Record):
    solid: int  # The glass that the ray travels through, or `AIR`. Glass holds no medium but its own.
    volumes: ivec4  # The materials of the surfaceless objects that it is in, the last entered first.

    @func
    def cross(self, ray: Ray, boundary: Surface) -> None:
        """Changes the stack as the ray enters or leaves an object."""
        enters = dot(ray.direction, boundary.normal) < 0.0
        self.volumes = crossed(self.volumes, boundary.material, enters)

    @func
    def segment(self, media: Media, ray: Ray, start: float, end: float) -> VolumeSegment:
        """The part of a ray from one t to another."""
        speed = length(ray.direction)
        part = Ray(ray.origin + start * ray.direction, ray.direction / speed, max(end - start, 0.0) * speed)
        members = self.volumes
        scene_medium = media.everywhere
        if self.solid != AIR:
            members = pushed(ivec4(NO_MEDIUM), self.solid)
            scene_medium = NO_MEDIUM
        if end >= HUGE:  # A ray that never ends has left every object, even one that is open.
            members = ivec4(NO_MEDIUM)
            part.t_max = media.distance_to_edge(part)
        members = select(scene_medium == NO_MEDIUM, members, pushed(members, scene_medium))
        return VolumeSegment(part, Mixture.of(media.all, members))
