"""A frame of a changing view: one sample of every pixel, with what its path has hit first."""

from core.device import Array, Record, func
from core.device.language import vec2, vec3, vec4

FAR = 1e18  # The distance of the background.

Size = tuple[int, int]


class Grid(Record):
    """The pixels of an image that is stored row by row. A point of the film runs from (0, 0) to (1, 1)."""

    width: int
    height: int

    @func
    def count(self) -> int:
        return self.width * self.height

    @func
    def sides(self) -> vec2:
        return vec2(self.width, self.height)

    @func
    def coordinates(self, index: int) -> tuple[int, int]:
        row = index // self.width
        return index - row * self.width, row

    @func
    def center(self, index: int) -> vec2:
        """The point of the film in the middle of a pixel."""
        column, row = self.coordinates(index)
        return (vec2(column, row) + 0.5) / self.sides()

    @func
    def index(self, column: int, row: int) -> int:
        """The index of that pixel, or of the nearest one within the image."""
        return min(max(row, 0), self.height - 1) * self.width + min(max(column, 0), self.width - 1)

    @func
    def index_at(self, film: vec2) -> int:
        """The index of the pixel that a point of the film lies in."""
        return self.index(int(film.x * self.width), int(film.y * self.height))


class FirstHit(Record):
    """A pixel of the G-buffer. In a mirror or through clear glass, it describes what is seen there."""

    normal: vec3  # The shading normal in world space, on the side that is seen. Zero without a surface.
    distance: float  # From the camera to where the surface appears to be. Zero if a lens blocked the ray.
    albedo: vec3
    gloss: float  # How fast its look changes with the viewing angle, by radian.
    emission: vec3  # The light that the camera ray itself has hit, if that is kept apart.
    object: int  # The object that moves with it, or `NO_OBJECT`.


class TrianglePoint(Record):
    primitive: int
    u: float  # The barycentric coordinates of the last two vertices.
    v: float


class CaughtSample(Record):
    """A pixel's light in the full scene and in the bare one, which has only shadow catchers and lights."""

    full: vec3
    weight: float  # 1 if the camera sees a catcher there, and else 0.
    bare: vec3
    behind: vec3  # As in `BareContribution`.
    padding: vec2


class Frame(Record):
    grid: Grid
    jitter: vec2  # Where in its pixel every camera ray lies.
    radiance: Array[vec4]  # With alpha, and without `FirstHit.emission`.
    first_hits: Array[FirstHit]
    # Whether emission is kept apart from the denoiser. Out of focus or in a medium it is too noisy for that.
    is_sharp: bool
    points: Array[TrianglePoint]  # What each camera ray has hit. It is null unless anything is deformed.
