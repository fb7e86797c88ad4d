"""All the state of the paths in flight.

Queue lengths stay on the device: one stage appends, and the next one's loop reads the length.
"""

from core.bvh.ray import BAKED, MISS, Hit, Ray
from core.device import Array, Columns, Record, Static, func
from core.device.language import ivec4, static, vec2, vec3
from core.device.math import HUGE
from core.device.warp import append
from core.integrator.state.light_context import PackedLightContext
from core.shading.nested_dielectrics import AIR

ENDED = -1
SCATTERED = MISS - 1  # In place of a hit's primitive, for a path that a medium has stopped.
# The ways of a shadow ray: `connect` has settled it, or left it to `transmit` with or without panes.
SETTLED, IS_OPEN, MEETS_PANES = range(3)
# The flags of a `Journey`.
SUBMERGED = 1  # The path has dived below a surface. Its next hit is where it comes out.
SPECTRAL = 2  # It has met dispersive glass, and carries one wavelength since.
MAX_PASSES = 64  # Through thin glass and the like. Any more count towards the depth.


class Path(Record):
    origin: vec3
    id: int  # Its number within the wave, or `ENDED`.
    direction: vec3
    pdf: float  # With which `direction` was sampled at its receiver, or `DELTA_PDF`.
    throughput: vec3
    eta: float  # The index of refraction where it is, over that at the camera.

    @func
    def ray(self) -> Ray:
        return Ray(self.origin, self.direction, HUGE)


class ShadowRay(Record):
    origin: vec3
    t_max: float
    direction: vec3
    path: int
    radiance: vec3  # What the path gains unless the ray is blocked.
    way: int

    @func
    def ray(self) -> Ray:
        return Ray(self.origin, self.direction, self.t_max)


class PathQueue(Record):
    """The paths of one bounce. Without compaction, ended paths keep their slots, and threads idle on them."""

    paths: Columns[Path]
    receivers: Columns[
        PackedLightContext
    ]  # Where each last changed direction. Only finding a light reads it.
    length: Array[int]  # One element: the slots in use.
    live: Array[int]  # One element: the paths that have not ended. With compaction it is `length` itself.
    compact: bool
    is_first: bool  # Its paths start at the camera, which needs no stored receivers.

    @func
    def receiver(self, slot: int) -> PackedLightContext:
        receiver = PackedLightContext.at_camera(self.paths[slot].origin)
        if not self.is_first:
            receiver = self.receivers[slot]
        return receiver

    @func
    def put(self, path: Path, receiver: PackedLightContext, old_slot: int) -> None:
        slot = old_slot
        if path.id != ENDED:
            packed_slot = append(self.live)
            if self.compact:
                slot = packed_slot
            self.receivers[slot] = receiver
        if path.id != ENDED or not self.compact:
            self.paths[slot] = path


class StoredHit(Record):
    t: float
    u: float
    v: float
    primitive: int


class Hits(Record):
    """By slot. Only a scene with instances pays for their numbers."""

    all: Array[StoredHit]
    instances: Array[int]
    instanced: Static[bool]

    @func
    def at(self, slot: int) -> Hit:
        stored, instance = self.all[slot], BAKED
        if static(self.instanced):
            instance = self.instances[slot]
        return Hit(stored.t, stored.u, stored.v, stored.primitive, instance)

    @func
    def put(self, slot: int, hit: Hit) -> None:
        self.all[slot] = StoredHit(hit.t, hit.u, hit.v, hit.primitive)
        if static(self.instanced):
            self.instances[slot] = hit.instance


class ShadowQueue(Record):
    rays: Columns[ShadowRay]
    length: Array[int]  # One element.

    @func
    def put(self, ray: ShadowRay) -> None:
        slot = append(self.length)
        self.rays[slot] = ray


class Find(Record):
    """A path that has left the scene, or run into an emitter."""

    throughput: vec3  # As it arrived there.
    slot: int
    segments: int


class FindQueue(Record):
    finds: Array[Find]
    length: Array[int]  # One element.

    @func
    def put(self, find: Find) -> None:
        slot = append(self.length)
        self.finds[slot] = find


class Gain(Record):
    radiance: vec3
    transparency: float  # How much of a transparent background the path has seen.


class PathRadiance(Record):
    """What each path has gathered, by its id. A path has one thread a stage, so this needs no atomics."""

    gains: Array[Gain]

    @func
    def clear(self, path: int) -> None:
        self.gains[path] = Gain.zero()

    @func
    def add(self, path: int, radiance: vec3) -> None:
        gain = self.gains[path]
        self.gains[path] = Gain(gain.radiance + radiance, gain.transparency)

    @func
    def see_through(self, path: int, transparency: float) -> None:
        self.gains[path] = Gain(self.gains[path].radiance, transparency)


class Journey(Record):
    """What a path must remember in a scene with the feature `tracks_interior`."""

    inside: ivec4  # The solids that it is in, the last entered first, and then `AIR`.
    passes: int  # The surfaces that it has gone straight through.
    touching: int  # The solid that ends where the path has now hit another, or `AIR`.
    clearance: float  # Takes the next ray past a surface that touches the one that was hit.
    flags: int

    @staticmethod
    @func
    def start() -> "Journey":
        return Journey(ivec4(AIR), 0, AIR, 0.0, 0)

    @func
    def has(self, flag: int) -> bool:
        return self.flags & flag != 0


class Journeys(Record):
    """By path id. In other scenes they never change, so they are never read or written."""

    all: Array[Journey]
    are_kept: Static[bool]

    @func
    def of(self, path: int) -> Journey:
        if static(self.are_kept):
            return self.all[path]
        return Journey.start()

    @func
    def keep(self, path: int, journey: Journey) -> None:
        if static(self.are_kept):
            self.all[path] = journey


class Surroundings(Record):
    """What a path must remember in a scene with the feature `media`."""

    volumes: ivec4  # As in `Whereabouts`.
    solid: int  # The one that its shadow ray starts in.
    scatterer: int  # The medium that has stopped it.
    padding: vec2

    @staticmethod
    @func
    def of(volumes: ivec4, solid: int, scatterer: int) -> "Surroundings":
        return Surroundings(volumes, solid, scatterer, vec2(0.0))


class Dive(Record):
    """The matter below the surface where a path went in, in a scene with the feature `subsurface`."""

    albedo: vec3
    material: int
    sigma_t: vec3
    side: float  # 1 if it came from the surface's front, or else -1.
    way_in: vec3  # Just outside.
    padding: float


class PathMemory(Record):
    """What is kept by path id, and so never moves with a queue."""

    radiance: PathRadiance
    journeys: Journeys
    surroundings: Array[Surroundings]
    dives: Array[Dive]
