"""Reading a prim anew at each frame, and following its instances from one frame to the next."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from pxr import Sdf, Usd, UsdGeom

from core.errors import SceneError
from core.formats.polygons.surface import Surface
from core.formats.usd import animation_limits
from core.formats.usd.animation_limits import Budget, UnplayableError, require_playable
from core.formats.usd.materials import shared_path
from core.formats.usd.placements import GprimPlacement, Placement, PrimInstance, TimeSamples
from core.formats.usd.stage import Stage, samples_of
from core.formats.usd.variability import (
    SampleTimes,
    changes,
    instanced_prims,
    sample_times,
    shaping_attributes,
)
from core.scene.animation import InstanceFrame
from core.scene.arrays import Floats, Integers
from core.scene.document import IDENTITY
from core.scene.shapes import Mesh, Shape

NO_INSTANCES = InstanceFrame(np.zeros(0, int), np.zeros((0, 4, 4)))


class Resampler:
    """Gives time samples to the placements of those prims that no node or morph target can play.

    `read` gives what a prim places at a stage's time, in the prim's own space.
    """

    def __init__(self, stage: Stage, read: Callable[[Usd.Prim, Stage], list[Placement]]) -> None:
        self._stage = stage
        self._read = read
        # Interpolated meshes and nested instancers are more than the file's counts tell.
        self._shapes: set[Surface | Shape] = set()
        self._triangles = Budget(animation_limits.TRIANGLES)
        self._transforms = Budget(animation_limits.TRANSFORMS)
        self._instances = Budget(animation_limits.INSTANCES)

    def resampled(self, placements: list[Placement], prims: Sequence[PrimInstance]) -> list[Placement]:
        """Give the placements at rest in their order, and all that show later. Raises `UnplayableError`."""
        times = {each.prim: found for each in prims if (found := sample_times(self._stage, each.prim))}
        if not times:
            return placements
        _check_counts(self._stage, times)
        by_prim: defaultdict[Usd.Prim, list[Placement]] = defaultdict(list)
        for placement in placements:
            by_prim[placement.prim].append(placement)
        for each in (each for each in prims if each.prim in times):
            frames, hold_ends = times[each.prim]
            codes = sorted({*frames, *hold_ends})
            by_time = self._read_all(each.prim, by_prim[each.prim], codes, hold_ends)
            joined = (self._joined(series, codes, each.transform) for series in _by_source(by_time))
            by_prim[each.prim] = [
                replace(placement, is_hidden=placement.is_hidden or each.is_hidden)
                for placement in chain.from_iterable(joined)
            ]
        return list(chain.from_iterable(by_prim.values()))

    def _read_all(
        self, prim: Usd.Prim, rest: list[Placement], codes: Sequence[float], hold_ends: set[float]
    ) -> list[list[Placement]]:
        """Give the placements at rest, and then at each code."""
        by_time = [rest]
        for code in codes:
            try:
                placements = self._read(prim, self._stage.at(code))
            except SceneError as error:
                raise UnplayableError(f"at time code {code:g}, {error}") from error
            shapes = {each.geometry.shape for each in placements if isinstance(each, GprimPlacement)}
            self._triangles.spend(sum(map(_triangle_count, shapes - self._shapes)))
            self._shapes |= shapes
            if code not in hold_ends:
                self._transforms.spend(sum(len(each.offsets) for each in placements))
            elif len(placements) == len(by_time[-1]) and all(map(_is_same, placements, by_time[-1])):
                placements = by_time[-1]  # That saves half of the memory.
            by_time.append(placements)
        return by_time

    def _joined(
        self, series: Sequence[Placement | None], codes: Sequence[float], transform: Floats
    ) -> list[Placement]:
        """Join a source's placements at rest and at each code into two: those that show at rest, and not."""
        # Number the instances. They are matched by their indices, as in USD's own interpolation.
        ids = [_ids(each) for each in series]
        known = np.unique(np.concatenate(ids))
        self._instances.spend(len(known))
        frames = [
            InstanceFrame(known.searchsorted(own), each.offsets) if each else NO_INSTANCES
            for each, own in zip(series, ids, strict=True)
        ]

        rest = np.empty((len(known), 4, 4))
        is_found = np.zeros(len(known), bool)
        for indices, offsets in frames:
            is_new = ~is_found[indices]
            rest[indices[is_new]] = offsets[is_new]
            is_found[indices] = True
        geometries = [each.geometry if isinstance(each, GprimPlacement) else None for each in series[1:]]
        samples = TimeSamples(codes, rest, frames[1:], geometries)

        first = next(filter(None, series))
        shown = frames[0].indices
        hidden = np.setdiff1d(np.arange(len(known)), shown)
        later = replace(first, transforms=transform @ rest[hidden], offsets=rest[hidden], is_hidden=True)
        return [
            replace(each, instances=(indices, np.broadcast_to(IDENTITY, each.offsets.shape)), samples=samples)
            for each, indices in ((first, shown), (later, hidden))
            if len(indices)
        ]


def _check_counts(stage: Stage, times: Mapping[Usd.Prim, SampleTimes]) -> None:
    """Refuse a stage for the counts of its instances and its faces, before any frame is read."""
    transforms = Budget(animation_limits.TRANSFORMS)
    meshes: dict[Sdf.Path, Usd.Prim] = {}
    for prim, own in times.items():
        prims = [prim]
        if prim.IsA(UsdGeom.PointInstancer):
            prims = instanced_prims(prim)
            for code in own.frames:
                count = len(stage.at(code).value(prim, "protoIndices", ()))
                require_playable(animation_limits.INSTANCES, count)
                transforms.spend(count)
        meshes |= {shared_path(each): each for each in prims if each.IsA(UsdGeom.Mesh)}

    triangles = Budget(animation_limits.TRIANGLES)
    for mesh in meshes.values():
        attributes = shaping_attributes(mesh)
        for code in stage.codes(samples_of(attributes)) if any(map(changes, attributes)) else ():
            sizes = stage.at(code).array(mesh, "faceVertexCounts", np.int32)
            triangles.spend(int(np.maximum(sizes - 2, 0).sum()))


def _triangle_count(shape: Surface | Shape) -> int:
    """Count those that are stored, and so before any subdivision."""
    if isinstance(shape, Surface):
        return shape.polygons.triangle_count
    return len(shape.triangles) if isinstance(shape, Mesh) else 0


def _is_same(one: Placement, other: Placement) -> bool:
    if one.source != other.source or not np.array_equal(one.offsets, other.offsets):
        return False
    shapes = {each.geometry.shape for each in (one, other) if isinstance(each, GprimPlacement)}
    return len(shapes) < 2 and np.array_equal(_ids(one), _ids(other))


def _by_source(by_time: Sequence[list[Placement]]) -> list[list[Placement | None]]:
    """Give each gprim's and each lamp's placement at each time."""
    series: defaultdict[tuple[Usd.Prim, int], list[Placement | None]]
    series = defaultdict(lambda: [None] * len(by_time))
    for time, placements in enumerate(by_time):
        seen: Counter[Usd.Prim] = Counter()  # Nested instancers may share a prototype.
        for each in placements:
            series[each.source, seen[each.source]][time] = each
            seen[each.source] += 1
    return list(series.values())


def _ids(placement: Placement | None) -> Integers:
    """Tell instances apart, in rising order. Those of a nested instancer repeat the outer one's index."""
    if placement is None or placement.instances is None:
        return np.zeros(0 if placement is None else 1, np.int64)
    indices = placement.instances[0].astype(np.int64)
    repeats = np.arange(len(indices)) - indices.searchsorted(indices)
    return np.asarray(indices << 32 | repeats)
