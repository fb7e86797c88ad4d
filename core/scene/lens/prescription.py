"""The surfaces of a lens, and their paraxial optics by ray transfer matrices (Hecht, Optics)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Floats
from core.scene.checks import check_number, settle_number

AIR = 1.0
MAX_INDEX = 5.0
MAX_SURFACES = 128
SHORTEST, LONGEST = 0.01, 100_000.0


@dataclass(frozen=True)
class LensSurface:
    """One row of a lens table."""

    radius: float  # Positive if the centre lies towards the film, infinite if it is flat, and 0 for the stop.
    thickness: float  # Along the axis, to the next surface.
    index: float  # Of refraction, behind it.
    diameter: float
    line: int = field(default=0, compare=False)  # In its file.

    def __post_init__(self) -> None:
        check_number("the thickness", self.thickness, 0, LONGEST)
        settle_number(self, "index", "the index of refraction", AIR, MAX_INDEX)
        check_number("the diameter", self.diameter, SHORTEST, LONGEST)
        if not (self.is_stop or self.diameter <= 2 * abs(self.radius)):
            raise SceneError(f"a sphere of radius {self.radius:g} cannot have the diameter {self.diameter:g}")

    @property
    def is_stop(self) -> bool:
        return self.radius == 0

    @property
    def curvature(self) -> float:
        return 0.0 if self.is_stop else 1 / self.radius

    @property
    def sag(self) -> float:
        """How much nearer to the film its rim is than its vertex."""
        sine = min(abs(self.curvature) * self.diameter / 2, 1)
        return self.curvature * (self.diameter / 2) ** 2 / (1 + math.sqrt(1 - sine**2))


@dataclass(frozen=True)
class Focusing:
    """How a lens is set for one distance. The film moves, and the lens stays with the eye.

    The ray for a field and a point of the pupil starts on the film at `-scale * field`. It crosses the plane
    of the rear vertex at `spread * pupil - shift * field`.
    """

    film_distance: float  # From the rear vertex.
    scale: float  # The focal length at infinity, and more for anything nearer.
    spread: float
    shift: float


@dataclass(frozen=True)
class Prescription:
    """A lens that forms an image. Its surfaces run from the scene to the film, and one is the stop."""

    surfaces: tuple[LensSurface, ...]
    name: str = "the lens"
    file: Path | None = None  # Absolute. A lens that comes with Wavelight is known by its name alone.

    def __post_init__(self) -> None:
        self._check_media()
        self._check_image()

    @cached_property
    def stop(self) -> int:
        return next(index for index, surface in enumerate(self.surfaces) if surface.is_stop)

    @cached_property
    def vertices(self) -> list[float]:
        """The z at which each surface meets the axis."""
        (a, b), _ = self._transfers[self.stop]
        return list(accumulate((-s.thickness for s in self.surfaces[:-1]), initial=float(b / a)))

    @cached_property
    def index_ratios(self) -> list[float]:
        """At each surface, the index behind it over that before it."""
        return [behind / before for before, behind in pairwise([AIR, *(s.index for s in self.surfaces)])]

    @cached_property
    def focal_length(self) -> float:
        return float(-1 / self._transfers[-1][1, 0])

    @cached_property
    def widest_f_number(self) -> float:
        """The least f-number, set by the first rim that a widening beam along the axis would touch."""
        pairs = zip(self._transfers, self.surfaces, strict=True)
        return self.focal_length * max(abs(float(matrix[0, 0])) / s.diameter for matrix, s in pairs)

    @cached_property
    def nearest_focus(self) -> float:
        """The distance at which the image is life-size, unless that would all but touch the glass."""
        life_size = self.focal_length * (1 + self._from_pupil[1][1])
        return max(life_size, max(self.vertices[0], 0) + self.focal_length / 2)

    def stop_radius(self, f_number: float | None) -> float:
        """Give the stop whose entrance pupil is as wide as the f-number asks. None is wide open."""
        pupil_radius = self.focal_length / (2 * max(f_number or 0, self.widest_f_number))
        return pupil_radius * float(self._transfers[self.stop][0, 0])

    def focused_at(self, distance: float) -> Focusing:
        """Focus by putting the film where a paraxial ray from that point of the axis meets the axis again."""
        (a, b), (c, d) = self._from_pupil
        height = a + b / distance
        slope = c + d / distance
        return Focusing(film_distance=-height / slope, scale=-1 / slope, spread=height, shift=b)

    @cached_property
    def _transfers(self) -> list[Floats]:
        """The matrices from the front vertex to just behind each surface, for height and slope × index."""
        return _transfers(self.surfaces)

    @cached_property
    def _from_pupil(self) -> list[list[float]]:
        """The matrix from the entrance pupil to the rear vertex."""
        rows: list[list[float]] = (self._transfers[-1] @ _gap(-self.vertices[0])).tolist()
        return rows

    def _check_media(self) -> None:
        stops = [surface for surface in self.surfaces if surface.is_stop]
        last = self.surfaces[-1]
        if not stops:
            raise SceneError("a lens needs a stop")
        hint = "a flat surface has the radius inf"
        if len(stops) > 1:
            raise SceneError(f"line {stops[1].line}: line {stops[0].line} is the stop already; {hint}")
        if self.index_ratios[self.stop] != 1:
            raise SceneError(
                f"line {stops[0].line}: the stop has another index behind it than before; {hint}"
            )
        if last.index != AIR:
            raise SceneError(f"line {last.line}: the last surface must have air behind it; is a row missing?")

    def _check_image(self) -> None:
        stop = self.surfaces[self.stop]
        first = self.surfaces[0]
        last = self.surfaces[-1]
        lines = f"lines {first.line} to {last.line}"
        if not -1 / SHORTEST <= self._transfers[-1][1, 0] <= -1 / LONGEST:
            raise SceneError(
                f"{lines}: the lens must gather light, with a focal length from {SHORTEST:g} to "
                f"{LONGEST:g} mm; a surface that bulges towards the scene has a positive radius"
            )
        if self._transfers[self.stop][0, 0] < 0.01:
            raise SceneError(f"line {stop.line}: the stop must come before the glass has focused the light")
        if self.focused_at(math.inf).film_distance < max(last.sag, 0) + SHORTEST:
            raise SceneError(f"{lines}: the image forms inside the lens, where no film can be")


def _transfers(surfaces: Sequence[LensSurface]) -> list[Floats]:
    matrices = []
    matrix = np.eye(2)
    index = AIR
    with np.errstate(over="ignore", invalid="ignore"):  # An absurd lens then fails its checks.
        for surface in surfaces:
            matrices.append(np.array([[1, 0], [(index - surface.index) * surface.curvature, 1]]) @ matrix)
            matrix = _gap(surface.thickness / surface.index) @ matrices[-1]
            index = surface.index
    return matrices


def _gap(length: float) -> Floats:
    return np.array([[1, length], [0, 1]], float)
