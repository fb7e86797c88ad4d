"""The state that is stored by a path's id, and so never moves when a queue is compacted or sorted.

An optional part is declared here alone: a record that names the scene feature which needs it, and a field of
`PathState`. `Buffers` allocates it for such scenes only, and the memory budget counts it.

Keep it small: every 16 bytes that a path carries cost a few percent of a sample's time.
"""

from core.device import Array, Record, Static, func
from core.device.language import select, static, vec3
from core.shading.material_stack import AIR, MaterialStack
from core.shading.media.equiangular import NO_LAMP
from core.shading.media.subsurface import SubsurfaceMedium

MAX_PASS_THROUGHS = 64  # Through thin glass and the like. Any more count towards the depth.

# The flags of `InteriorState`.
IN_SUBSURFACE = 1  # The path has gone below a surface. Its next vertex is where its random walk ends.
SPECTRAL = 2  # It has met dispersive glass, and has carried one wavelength since.
BURIED = 4  # Its walk has ended on something opaque, and has not come out.
FLUSH = 8  # That lies against the body, so that its other side is outside.
AT_HOLE = 16  # Its hit is where alpha has cut away the surface of a solid that it is in.
SEEN_THROUGH_GLASS = 32  # It has only gone through smooth glass since the camera, which thus sees its hit.
# The flags also hold two counts, in steps of these.
ENTERED_PANE = 64
GLASS_BOUNCE = 512
MAX_ENTERED_PANES = GLASS_BOUNCE // ENTERED_PANE - 1


class PathContribution(Record):
    """A path's estimate of its pixel so far."""

    needed_by = None  # Every scene.

    radiance: vec3
    transparency: float  # How much of a transparent background the path has seen.


class BareContribution(Record):
    """What the same path has found with only the shadow catchers and the lights in the scene."""

    radiance: vec3
    is_caught: bool  # Whether its first vertex in the full scene is on a catcher.
    behind: vec3  # The environment that this catcher hides, or 0 if the film has alpha.
    padding: float


class InteriorState(Record):
    """The nested dielectrics that a path is inside, and what else it must remember about glass."""

    needed_by = "tracks_interior"

    solids: MaterialStack
    pass_throughs: int  # The surfaces that it has crossed without bending.
    coincident: int  # The solid that ends just where the path has now hit another, or `AIR`.
    clearance: float  # The extra offset that takes the next ray past a coincident surface.
    flags: int

    @staticmethod
    @func
    def in_air() -> "InteriorState":
        return InteriorState(MaterialStack.zero(), 0, AIR, 0.0, 0)

    @func
    def has(self, flag: int) -> bool:
        return self.flags & flag != 0

    @func
    def set_flag(self, flag: int, holds: bool) -> None:
        self.flags = self.flags & ~flag | select(holds, flag, 0)

    @func
    def entered_panes(self) -> int:
        """Count the solid panes that it is in, of those that it has entered since it last turned."""
        return self.flags // ENTERED_PANE & MAX_ENTERED_PANES

    @func
    def set_entered_panes(self, count: int) -> None:
        self.flags += ENTERED_PANE * (min(max(count, 0), MAX_ENTERED_PANES) - self.entered_panes())

    @func
    def glass_bounces(self) -> int:
        """Count its bounces that the glass depth has paid for."""
        return self.flags // GLASS_BOUNCE


class VolumeState(Record):
    """The media around a path's latest vertex."""

    needed_by = "media"

    volumes: MaterialStack  # The path's volume stack, as in `VolumeStack`.
    scatterer: int  # The medium that has scattered it, or `NO_MEDIUM`.
    lamp: vec3  # The point of a light that `choose_lamp` has found for its ray, or `NO_LAMP`.

    @staticmethod
    @func
    def of(volumes: MaterialStack, scatterer: int) -> "VolumeState":
        return VolumeState(volumes, scatterer, vec3(NO_LAMP))


class SubsurfaceState(Record):
    """The medium below the surface where a path went in, for its random walk."""

    needed_by = "subsurface"

    medium: SubsurfaceMedium
    start: vec3  # The point of a surface where the walk begins. The path's origin is a little beyond it.
    nesting: int  # How many overlapping parts of the body it is in there.
    entry: vec3  # The point where it went in, just outside the surface.
    padding: float


class PathState(Record):
    """The arrays that a path's id indexes. A path has one thread in a stage, so none needs atomics."""

    contributions: Array[PathContribution]
    interiors: Array[InteriorState]
    volumes: Array[VolumeState]
    subsurface: Array[SubsurfaceState]
    tracks_interior: Static[bool]

    @func
    def add_radiance(self, path: int, radiance: vec3) -> None:
        so_far = self.contributions[path]
        self.contributions[path] = PathContribution(so_far.radiance + radiance, so_far.transparency)

    @func
    def set_transparency(self, path: int, transparency: float) -> None:
        self.contributions[path] = PathContribution(self.contributions[path].radiance, transparency)

    @func
    def load_interior(self, path: int) -> InteriorState:
        """In a scene that does not track it, the state is a constant, which compiles away."""
        if static(self.tracks_interior):
            return self.interiors[path]
        return InteriorState.in_air()

    @func
    def store_interior(self, path: int, interior: InteriorState) -> None:
        if static(self.tracks_interior):
            self.interiors[path] = interior
