"""The records that travel through the queues. All their points and directions are in world space."""

from core.bvh.ray import MISS, Ray
from core.device import Record, func
from core.device.language import vec3
from core.device.math import HUGE
from core.shading.material_stack import StackCodes

TERMINATED = -1  # In place of a path's id.
IN_MEDIUM = MISS - 1  # In place of a hit's primitive: a medium scatters the path, at the path's origin.

# What `connect` leaves for `shadow_transmittance` to do. Before `connect`, a ray's status means nothing.
RESOLVED = 0  # Nothing. A ray is queued with this, and keeps it if `connect` finds it occluded or adds it.
THROUGH_MEDIA = 1  # It meets no surface, but media may attenuate it.
THROUGH_SURFACES = 2  # It meets only panes and boundaries of media, which must be visited in order.
STATUS_BITS = 2
SPARE_BITS = 12  # The depth and the glass depth fit in these together.
SOLID_BITS = 17


class Path(Record):
    """A path between two vertices: its next ray, and the weight of whatever that ray finds."""

    origin: vec3
    id: int  # Its number within the wave, or `TERMINATED`. It indexes `PathState`.
    direction: vec3  # Of unit length.
    pdf: float  # By solid angle, with which `direction` was sampled, or `DELTA_PDF`. Only MIS reads it.
    throughput: vec3  # The product, over its vertices, of BSDF × cosine / pdf and of roulette's weights.
    eta: float  # The index of refraction where it is, over that at the camera. Only roulette reads it.

    @func
    def ray(self) -> Ray:
        return Ray(self.origin, self.direction, HUGE)


class ShadowRay(Record):
    """A light sample of next event estimation, whose visibility has yet to be tested."""

    origin: vec3
    t_max: float
    direction: vec3  # To a light with a position, it is the whole way there, so `t_max` is just under 1.
    path: int  # The id of the path that gets its radiance.
    radiance: vec3  # The path's whole contribution if nothing is in the way, MIS weight included.
    packed: int  # From the lowest bits up: its status, its spare segments, and the code of its solid.

    @func
    def ray(self) -> Ray:
        return Ray(self.origin, self.direction, self.t_max)

    @func
    def status(self) -> int:
        """It is `RESOLVED`, unless `connect` has marked it `THROUGH_MEDIA` or `THROUGH_SURFACES`."""
        return self.packed & (1 << STATUS_BITS) - 1

    @func
    def mark(self, status: int) -> None:
        """Changes its status."""
        self.packed += status - self.status()

    @func
    def spare_segments(self) -> int:
        """How many faces of solid glass it may cross, before its path is longer than the depth allows."""
        return self.packed >> STATUS_BITS & (1 << SPARE_BITS) - 1

    @func
    def set_spare_segments(self, count: int) -> None:
        self.packed += (max(count, 0) - self.spare_segments()) << STATUS_BITS

    @func
    def solid(self, codes: StackCodes) -> int:
        """Give the glass that it starts in, or `AIR`."""
        return codes.materials[self.packed >> (STATUS_BITS + SPARE_BITS)]

    @func
    def set_solid(self, solid: int, codes: StackCodes) -> None:
        """Changes a ray that starts in `AIR` into one that starts in that glass."""
        code = int(codes.of_material[solid]) & (1 << SOLID_BITS) - 1
        self.packed |= code << (STATUS_BITS + SPARE_BITS)


class LightHit(Record):
    """A path whose ray has hit an emitter, or has left the scene."""

    throughput: vec3  # As it arrived there, after any absorption on the way.
    slot: int  # Of the path and its hit, in this bounce's queue.
    segments: int  # From the camera to there.
