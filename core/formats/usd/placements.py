"""Where a stage puts its gprims, lights and cameras."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pxr import Usd

from core.formats.looks import Look
from core.formats.polygons.surface import Surface
from core.scene.animation import InstanceFrame
from core.scene.arrays import Floats, Integers
from core.scene.shapes import Shape


class Geometry(NamedTuple):
    """What a gprim is at one time."""

    shape: Surface | Shape
    looks: Sequence[Look]  # For each part of a surface.


@dataclass(frozen=True, eq=False)
class TimeSamples:
    """The instances of a gprim or of a lamp at each of `codes`, in a prim that is read anew at each."""

    codes: Sequence[float]
    rest: Floats  # For each instance, to that prim's space: at rest, or else where it first shows.
    frames: Sequence[InstanceFrame]
    geometries: Sequence[Geometry | None]  # None for a lamp, and while no instance shows.


@dataclass(frozen=True, kw_only=True)
class Placement:
    """The instances of one gprim or lamp."""

    source: Usd.Prim  # The gprim or the lamp.
    transforms: Floats  # Instances × 4 × 4, to the stage's space.
    # What an animation needs to know.
    prim: Usd.Prim  # The source, or the outermost point instancer that places it.
    offsets: Floats  # As `transforms`, but to that prim's space.
    # For each transform: the index of its instance, and the transform to that instance's space.
    instances: tuple[Integers, Floats] | None = None
    is_hidden: bool = False  # At rest.
    samples: TimeSamples | None = None  # If it has them, the indices of `instances` are theirs.


@dataclass(frozen=True, kw_only=True)
class GprimPlacement(Placement):
    geometry: Geometry
    subsets: Sequence[Usd.Prim] = ()  # The prims that the looks after the first are bound to.

    @property
    def name(self) -> str:
        return str(self.source.GetPath())[1:]

    @property
    def shapes(self) -> list[Surface | Shape]:
        """List all that it ever has, that at rest first."""
        later = filter(None, self.samples.geometries if self.samples else ())
        return list(dict.fromkeys(each.shape for each in (self.geometry, *later)))


class PrimInstance(NamedTuple):
    """One light, dome or camera."""

    prim: Usd.Prim
    transform: Floats  # To the stage's space.
    is_hidden: bool = False
    placement: Placement | None = None  # Of a lamp.
    row: int = 0  # Of its transform there.
