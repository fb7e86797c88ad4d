"""Where a stage puts its gprims, lights and cameras."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pxr import Usd

from core.formats.looks import Look
from core.formats.usd.meshes import Surface
from core.scene.arrays import Floats, Integers
from core.scene.document import IDENTITY
from core.scene.shapes import Shape


@dataclass(frozen=True, eq=False)
class Course:
    """What becomes of a gprim's or a lamp's instances, in a prim that is read anew at each of `codes`."""

    codes: Sequence[float]
    offsets: Floats  # Codes × instances × 4 × 4, to that prim's space.
    is_shown: NDArray[np.bool_]  # Codes × instances.
    geometries: Sequence[Surface | Shape | None] = ()  # At each code at which any instance shows.


@dataclass(frozen=True)
class Placement:
    name: str  # The prim's path, without the first slash.
    geometry: Surface | Shape
    looks: list[Look]  # For each part of a surface.
    transforms: Floats  # Instances × 4 × 4.
    # What an animation needs to know.
    prim: Usd.Prim  # The gprim, or the point instancer.
    offsets: Floats  # As `transforms`, but to that prim's space.
    shaded: Sequence[Usd.Prim]  # The prim that each look is bound to.
    # For each transform: its instance, and its part below that.
    instances: tuple[Integers, Floats] | None = None
    is_hidden: bool = False  # At first.
    course: Course | None = None

    @property
    def geometries(self) -> list[Surface | Shape]:
        """List all that it ever has, that at rest first."""
        later = filter(None, self.course.geometries if self.course else ())
        return list(dict.fromkeys((self.geometry, *later)))


class Placed(NamedTuple):
    """A light or a camera."""

    prim: Usd.Prim
    transform: Floats
    is_hidden: bool = False
    instancer: Usd.Prim | None = None  # The outermost that places it.
    instance: int = 0  # Its index there.
    offset: Floats = IDENTITY  # To that instancer's space.
    within: Floats = IDENTITY  # To that instance's space.
    course: Course | None = None
