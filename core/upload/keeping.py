"""Taking over triangles and attributes from an earlier state of the scene, without leaving the device.

When objects come or go, the tables get new sizes and all that follows gets new indices. Only what is new is
uploaded then, and the rest is copied to its new place.
"""

from collections.abc import Sequence

import numpy as np

from core.bvh.geometry import NO_LIGHT, Primitive
from core.device import Array, Record, func, kernel
from core.device.language import select
from core.scene.arrays import Integers
from core.shading.shapes import Attribute, Corners, Shapes

Numbers = Sequence[int] | Integers


class Runs(Record):
    """Ranges of elements to copy. A kernel numbers their elements one after another."""

    starts: Array[int]  # In that numbering.
    sources: Array[int]
    targets: Array[int]
    count: int
    elements: int

    @staticmethod
    def of(sources: Numbers, targets: Numbers, lengths: Numbers) -> "Runs":
        ends = np.cumsum(lengths)
        return Runs(
            Array[int].of(ends - lengths),
            Array[int].of(np.asarray(sources)),
            Array[int].of(np.asarray(targets)),
            len(ends),
            int(ends[-1]),
        )

    @func
    def run_of(self, element: int) -> int:
        """Find the run that an element belongs to, by binary search."""
        low, high = 0, self.count
        while high - low > 1:
            middle = (low + high) >> 1
            if self.starts[middle] <= element:
                low = middle
            else:
                high = middle
        return low


class RunLabels(Record):
    """What the triangles of each run are now part of."""

    objects: Array[int]
    materials: Array[int]
    first_lights: Array[int]  # Or `NO_LIGHT`.

    @staticmethod
    def of(objects: Integers, materials: Integers, first_lights: Integers) -> "RunLabels":
        return RunLabels(Array[int].of(objects), Array[int].of(materials), Array[int].of(first_lights))


def compile_copying() -> None:
    """Launch the kernels on nothing, so that adding the first object does not wait for the compiler."""
    none = Array[int](0)
    runs = Runs(none, none, none, 0, 0)
    primitives, corners = Array[Primitive](0), Array[Corners](0)
    _copy_triangles(primitives, corners, primitives, corners, runs, RunLabels(none, none, none))
    copy_attributes(Array[Attribute](0), Array[Attribute](0), runs)


def copy_triangles(old: Shapes, new: Shapes, runs: Runs, labels: RunLabels) -> None:
    _copy_triangles(old.geometry.primitives, old.corners, new.geometry.primitives, new.corners, runs, labels)


@kernel
def _copy_triangles(
    old_primitives: Array[Primitive],
    old_corners: Array[Corners],
    primitives: Array[Primitive],
    corners: Array[Corners],
    runs: Runs,
    labels: RunLabels,
) -> None:
    for element in range(runs.elements):
        run = runs.run_of(element)
        rank = element - runs.starts[run]
        source = runs.sources[run] + rank
        target = runs.targets[run] + rank
        old = old_primitives[source]
        first_light = labels.first_lights[run]
        light = select(first_light == NO_LIGHT, NO_LIGHT, first_light + rank)
        primitives[target] = Primitive(old.a, labels.objects[run], old.b, labels.materials[run], old.c, light)
        corners[target] = old_corners[source]


@kernel
def copy_attributes(old: Array[Attribute], new: Array[Attribute], runs: Runs) -> None:
    for element in range(runs.elements):
        run = runs.run_of(element)
        rank = element - runs.starts[run]
        new[runs.targets[run] + rank] = old[runs.sources[run] + rank]
