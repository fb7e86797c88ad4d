"""Faces that share a place: a decal on its wall, or two single-sided faces back to back.

Rounding would decide which of them a ray hits. So the one that should be seen is lifted by a few times that
error. Camera rays, shadow rays and photons then all agree, and none of them needs an any-hit test.

A *patch* is those faces of one object that lie in one plane, and face the same way.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from core.scene import Mesh, SceneObject
from core.scene.arrays import Floats, Integers
from core.scene.shapes import Shape, rough_boxes_of

Flags = NDArray[np.bool_]

# A lift is the sum of these shares: of the object's size, of that of the one below, and of their coordinates.
OWN_SHARE, BELOW_SHARE, COORDINATE_SHARE = 2.0**-15, 2.0**-17, 2.0**-20
FACES_ACROSS = 256  # An object counts as no wider than so many of a face, since it may have far-off parts.
COINCIDENT = 0.25  # Of the lift. Faces that are further apart need none.
SAME_AREA = 1e-3

# These bound the work. Decals and walls have few faces, so it is the densest meshes that are left out.
MAX_FACES = 2**19
MAX_TESTS = 2**23
TESTS_AT_ONCE = 2**19
PROBES = 4  # The faces of a patch that are tested against others.
NORMAL_STEPS, OFFSET_STEPS = 127, 1023  # Faces are compared if their planes are the same, rounded to these.
ASKEW = (0.5381, 0.7243, 0.4311)  # No model is aligned with this. As weights, it is no face's centre.

_unlifted: WeakKeyDictionary[Mesh, Mesh] = WeakKeyDictionary()


def separated_meshes(objects: Sequence[SceneObject], is_sheet: Flags, origin: Floats) -> dict[Mesh, Mesh]:
    """Give a new mesh for each that has faces to lift. Only sheets are lifted, and no solids or glass.

    The objects must be meshes. `origin` is the point that will be the world's.
    """
    chosen = _within_budget(objects) if is_sheet.any() else []
    if not is_sheet[chosen].any():
        return {}
    faces = _Faces([objects[index] for index in chosen], origin)
    upper, lower, lifts = faces.overlaps(is_sheet[chosen])
    direction = _directions(faces, upper, lower)
    is_lifted = direction != 0
    lifted = faces.lifted(upper[is_lifted], lower[is_lifted], (direction * lifts)[is_lifted])
    _unlifted.update({new: old for old, new in lifted.items()})
    return lifted


def before_lifting(objects: Sequence[SceneObject]) -> list[SceneObject]:
    """The objects with their meshes as their files have them."""
    originals: dict[Shape, Shape] = dict(_unlifted.items())
    return [replace(o, shape=originals[o.shape]) if o.shape in originals else o for o in objects]


def _within_budget(objects: Sequence[SceneObject]) -> list[int]:
    """The objects with the fewest faces, and of those first the first use of each mesh."""
    first_uses = {placed.shape: index for index, placed in reversed(list(enumerate(objects)))}
    is_repeat = np.array([first_uses[placed.shape] != index for index, placed in enumerate(objects)])
    counts = np.array([len(cast(Mesh, placed.shape).triangles) for placed in objects])
    is_solid_inside = np.array([bool(o.material.transmission or o.material.subsurface) for o in objects])
    order = np.lexsort((counts, is_repeat))
    order = order[~is_solid_inside[order] & (counts[order] <= MAX_FACES)]
    return sorted(order[np.cumsum(counts[order]) <= MAX_FACES].tolist())


def _directions(faces: "_Faces", upper: Integers, lower: Integers) -> Floats:
    """For each pair of faces, 1 to lift the first along its normal, -1 to lift it backwards, or else 0."""
    materials = [placed.material for placed in faces.objects]
    a, b = faces.owner[upper], faces.owner[lower]
    has_alpha = np.array([material.alpha_mode != "opaque" for material in materials])
    is_single_sided = np.array([material.is_single_sided for material in materials])
    identity = np.array([id(material) for material in materials])

    # Of two that face the same way, the decal is the one with alpha, or else the smaller, or else the later.
    ratio = faces.patch_areas[faces.patch[upper]] / faces.patch_areas[faces.patch[lower]]
    is_later_layer = has_alpha[a] & (ratio < 1 + SAME_AREA) & (a > b)
    is_decal = np.where(has_alpha[a] == has_alpha[b], (ratio < 1 - SAME_AREA) | is_later_layer, has_alpha[a])
    alike = is_decal & (identity[a] != identity[b])

    # Back to back, each belongs on its own side. A double-sided decal belongs before its wall.
    opposed = np.where(is_single_sided[a], 1.0, -1.0 * (has_alpha[a] & ~has_alpha[b]))
    return np.where(_dot(faces.normals[upper], faces.normals[lower]) > 0, alike, opposed)


class _Faces:
    """The faces of some objects, in world space, grouped into planes and patches."""

    def __init__(self, objects: Sequence[SceneObject], origin: Floats) -> None:
        self.objects = objects
        self._meshes = meshes = [cast(Mesh, placed.shape) for placed in objects]
        lows, highs = rough_boxes_of(objects) - origin
        self._transforms = np.array([placed.transform for placed in objects], float)

        # Put all corners into world space.
        counts = np.array([len(mesh.triangles) for mesh in meshes])
        self._first_faces = np.cumsum(counts) - counts
        self.owner = np.arange(len(objects)).repeat(counts)
        self._corners = np.concatenate(
            [
                (mesh.positions @ matrix[:3, :3].T + (matrix[:3, 3] - origin))[mesh.triangles]
                for mesh, matrix in zip(meshes, self._transforms, strict=True)
            ]
        )
        a, b, c = self._corners.swapaxes(0, 1)
        normals = np.cross(b - a, c - a) * np.sign(np.linalg.det(self._transforms))[self.owner, None]
        areas = np.sqrt(_dot(normals, normals))
        self._extents = np.sqrt(np.maximum(_dot(b - a, b - a), _dot(c - a, c - a)))
        self._sizes = np.minimum(
            np.linalg.norm(highs - lows, axis=1)[self.owner], FACES_ACROSS * self._extents
        )
        self._reaches = np.sqrt(_dot(a, a))
        self.normals = normals / np.where(areas > 0, areas, 1)[:, None]

        # Round each face's plane, whichever way it faces, and sort by that and then by the patch.
        is_forward = self.normals @ ASKEW > 0
        unsigned = np.where(is_forward[:, None], self.normals, -self.normals)
        low, high = lows.min(axis=0), highs.max(axis=0)
        offsets = _dot(unsigned, a - (low + high) / 2) / (np.linalg.norm(high - low) or 1)
        planes = np.rint(offsets * OFFSET_STEPS).astype(np.int64)
        for component in unsigned.T:
            planes = planes * 256 + np.rint(component * NORMAL_STEPS).astype(np.int64)
        keys = (planes * len(objects) + self.owner) * 2 + is_forward
        proper = np.flatnonzero(areas > 0)
        self._order = proper[np.argsort(keys[proper], kind="stable")]
        starts_patch = np.diff(keys[self._order], prepend=np.iinfo(np.int64).min // 2) != 0
        self._patch_starts = np.flatnonzero(starts_patch)
        self._planes = planes[self._order]
        self.patch = np.full(len(areas), len(self._patch_starts))  # Faces without area have one more.
        self.patch[self._order] = np.cumsum(starts_patch) - 1
        self.patch_areas = np.bincount(self.patch, areas)

    def overlaps(self, is_sheet: Flags) -> tuple[Integers, Integers, Floats]:
        """Give faces of sheets, a face of another patch that each lies on, and the lift that parts them."""
        # Take the patches that share their plane, from the cheapest to test.
        starts = self._patch_starts
        sizes = np.diff(starts, append=len(self._order))
        first, end = (np.searchsorted(self._planes, self._planes[starts], side) for side in ("left", "right"))
        probes = np.minimum(sizes, PROBES)
        patches = np.flatnonzero(is_sheet[self.owner[self._order[starts]]] & (end - first > sizes))
        tests = (probes * (end - first - sizes))[patches]
        patches, tests = patches[np.argsort(tests, kind="stable")], np.cumsum(np.sort(tests))
        patches, tests = patches[tests <= MAX_TESTS], tests[tests <= MAX_TESTS]

        # Test a few faces of each against the rest of the plane.
        found = []
        for batch in np.split(patches, np.flatnonzero(np.diff(tests // TESTS_AT_ONCE)) + 1):
            patch, probe = _repeated(batch, probes[batch])
            tested = starts[patch] + probe * sizes[patch] // probes[patch]
            pair, other = _repeated(np.arange(len(patch)), (end - first - sizes)[patch])
            other += first[patch][pair]
            other += sizes[patch][pair] * (other >= starts[patch][pair])
            found.append(self._lying_on(self._order[tested], pair, self._order[other]))
        upper, lower, lifts = map(np.concatenate, zip(*found, strict=True))
        return upper, lower, lifts

    def _lying_on(
        self, probed: Integers, pair: Integers, lower: Integers
    ) -> tuple[Integers, Integers, Floats]:
        """Keep the pairs of `probed[pair]` and `lower` in which a point of the first is on the second."""
        points = np.einsum("j,ijk->ik", np.divide(ASKEW, sum(ASKEW)), self._corners[probed])[pair]
        from_corner = points - self._corners[lower, 0]
        within = np.flatnonzero(_dot(from_corner, from_corner) <= self._extents[lower] ** 2)
        points, upper, lower = points[within], probed[pair[within]], lower[within]
        lifts = (
            OWN_SHARE * self._sizes[upper]
            + BELOW_SHARE * self._sizes[lower]
            + COORDINATE_SHARE * self._reaches[lower]
        )
        near = np.flatnonzero(
            abs(_dot(points - self._corners[lower, 0], self.normals[lower])) < COINCIDENT * lifts
        )
        p, q, r = self._corners[lower[near]].swapaxes(0, 1) - points[near]
        u, v, w = np.cross(p, q), np.cross(q, r), np.cross(r, p)
        inside = near[(_dot(u, v) >= 0) & (_dot(v, w) >= 0) & (_dot(w, u) >= 0)]
        return upper[inside], lower[inside], lifts[inside]

    def lifted(self, upper: Integers, lower: Integers, lifts: Floats) -> dict[Mesh, Mesh]:
        """Lift the patches of the `upper` faces, once for each patch below. All uses of a mesh share that."""
        count = len(self.patch_areas)
        layers = np.bincount(
            np.unique(self.patch[upper] * count + self.patch[lower]) // count, minlength=count
        )
        heights = np.zeros(count)
        heights[self.patch[upper]] = lifts
        heights = (heights * np.minimum(layers, PROBES))[self.patch]

        # Each vertex moves in the mean direction of its faces, as far as the furthest.
        moves: dict[Mesh, tuple[Floats, Floats]] = {}
        for index in np.unique(self.owner[upper]).tolist():
            mesh, first = self._meshes[index], self._first_faces[index]
            own = np.flatnonzero(heights[first : first + len(mesh.triangles)])
            to_object = np.linalg.inv(self._transforms[index, :3, :3])
            steps = (self.normals[first + own] * heights[first + own, None]) @ to_object.T
            if mesh not in moves:
                moves[mesh] = np.zeros(mesh.positions.shape), np.zeros(len(mesh.positions))
            directions, distances = moves[mesh]
            np.add.at(directions, mesh.triangles[own], steps[:, None])
            np.maximum.at(distances, mesh.triangles[own], np.linalg.norm(steps, axis=1)[:, None])
        return {mesh: _moved(mesh, *move) for mesh, move in moves.items()}


def _moved(mesh: Mesh, directions: Floats, distances: Floats) -> Mesh:
    """Where faces back to back share a vertex, their directions cancel, and it stays."""
    scales = distances / np.maximum(np.linalg.norm(directions, axis=1), distances + (distances == 0))
    return replace(
        mesh, positions=(mesh.positions + directions * scales[:, None]).astype(mesh.positions.dtype)
    )


def _repeated(values: Integers, counts: Integers) -> tuple[Integers, Integers]:
    """Repeat each value, and number its repeats from 0."""
    return values.repeat(counts), np.arange(counts.sum()) - (np.cumsum(counts) - counts).repeat(counts)


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", a, b))
