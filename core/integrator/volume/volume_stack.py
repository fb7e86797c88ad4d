"""Which media a ray is in, as it crosses their boundaries."""

from core.bvh.ray import Ray
from core.device import Record, func
from core.device.language import ivec4, select
from core.device.math import HUGE, dot, length
from core.shading.media.medium import NO_MEDIUM, Media
from core.shading.media.tracking import Mixture
from core.shading.nested_dielectrics import AIR, crossed, pushed
from core.shading.surface import Surface


class Stretch(Record):
    """A part of a ray, at unit speed, and what fills it."""

    ray: Ray
    mixture: Mixture


class Whereabouts(Record):
    solid: int  # The glass that it travels through, or `AIR`. Glass holds no medium but its own.
    volumes: ivec4  # The objects without a surface that it is in, by material, the last entered first.

    @func
    def cross(self, ray: Ray, boundary: Surface) -> None:
        self.volumes = crossed(self.volumes, boundary.material, dot(ray.direction, boundary.normal) < 0.0)

    @func
    def stretch(self, media: Media, ray: Ray, start: float, end: float) -> Stretch:
        """From one t to another. A ray that never ends has left every object, even one that is open."""
        speed = length(ray.direction)
        part = Ray(ray.origin + start * ray.direction, ray.direction / speed, max(end - start, 0.0) * speed)
        members, around = self.volumes, media.everywhere
        if self.solid != AIR:
            members, around = pushed(ivec4(NO_MEDIUM), self.solid), NO_MEDIUM
        if end >= HUGE:
            members, part.t_max = ivec4(NO_MEDIUM), media.distance_to_edge(part)
        members = select(around == NO_MEDIUM, members, pushed(members, around))
        return Stretch(part, Mixture.of(media.all, members))
