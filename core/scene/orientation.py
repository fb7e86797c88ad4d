"""Turning solids, media and subsurface bodies the right way out.

A ray enters an object through the front of a face. So a closed shell that faces inwards would put all the
world inside its material, unless it is a cavity: one within a shell of the same material that faces outwards.
Open surfaces, such as that of water, stay as they are.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from weakref import WeakKeyDictionary

import numpy as np

from core.scene.arrays import Floats, Integers
from core.scene.change import Change
from core.scene.idle import scatters_below_surface
from core.scene.material import Material
from core.scene.shapes import Mesh, SceneObject, indices_by_material, rough_boxes_of
from core.scene.shells import Flags, Model, Shells, face_corners, shells_of
from core.scene.transforms import transform_points
from core.scene.winding import crossings, points_in_boxes, windings

Objects = tuple[SceneObject, ...]

SAMPLES = 8  # Points on a shell. It is within another if all of them are.
SAMPLE_DEPTH = 1e-3  # Of a face's size. It takes a point off any neighbour that the shell touches.

_inversions: "WeakKeyDictionary[Shells, _Inversion]" = WeakKeyDictionary()
_flipped: WeakKeyDictionary[Mesh, dict[bytes, Mesh]] = WeakKeyDictionary()


def has_interior(material: Material) -> bool:
    """Whether it matters which side of its surfaces is the inside."""
    return material.is_solid_glass or material.surfaceless or scatters_below_surface(material)


def facing_outwards(objects: Objects) -> Objects:
    """Give the objects with every such shell the right way out. If all are, that is the same tuple."""
    bodies = _bodies(objects)
    by_material: dict[Material, list[_Body]] = defaultdict(list)
    if any(len(body.inversion.shells) for body in bodies):
        for body in bodies:
            by_material[objects[body.parts[0]].material].append(body)
    for alike in by_material.values():
        _find_cavities(alike, objects)

    mended = list(objects)
    for body in bodies:
        for index, mesh in zip(body.parts, body.mended_meshes(), strict=False):
            if mesh is not objects[index].shape:
                mended[index] = replace(objects[index], shape=mesh)
    return objects if tuple(mended) == objects else tuple(mended)


def facing_outwards_after(change: Change, before: Objects) -> Objects:
    """Do the same after a change, given the result from before it. Most edits touch no such object."""
    old, new = change.before.objects, change.after.objects
    edited = (placed for index in change.objects for placed in (old[index], new[index]))
    if len(old) != len(new) or any(has_interior(placed.material) for placed in edited):
        return facing_outwards(new)
    if before is old:
        return new
    patched = list(before)
    for index in change.objects:
        patched[index] = new[index]
    return tuple(patched)


@dataclass(frozen=True)
class _Inversion:
    """The shells of a model that are inside out, if no other object is around them."""

    shells: Integers
    samples: Floats  # Shells × `SAMPLES` × 3, in object space.
    may_enclose: bool  # Whether any shell is open or faces outwards.
    is_sound: bool  # Whether nothing is to be flipped.

    @staticmethod
    def of(model: Model, known: Shells) -> "_Inversion":
        may_enclose = not known.is_closed or bool((known.facing > 0).any())
        if not (known.facing < 0).any():
            return replace(_NO_INVERSION, is_sound=not known.is_miswound.any())

        # Sample each closed shell, just inside some of its faces.
        faces = np.flatnonzero(known.facing)
        faces = faces[np.argsort(known.shell[faces], kind="stable")]
        corners = face_corners(model)[faces]
        corners[known.is_miswound[faces]] = corners[known.is_miswound[faces], ::-1]
        shells, firsts, sizes = np.unique(known.shell[faces], return_index=True, return_counts=True)
        picked = corners[firsts[:, None] + np.arange(SAMPLES) * sizes[:, None] // SAMPLES]
        normals = np.cross(picked[:, :, 1] - picked[:, :, 0], picked[:, :, 2] - picked[:, :, 0])
        lengths = np.sqrt(np.linalg.norm(normals, axis=2, keepdims=True))
        facing = known.facing[shells]
        outwards = facing[:, None, None] * normals / np.where(lengths > 0, lengths, 1)
        samples = picked.mean(axis=2) - SAMPLE_DEPTH * outwards

        # A shell is inside out if the winding number is negative on one of its sides.
        around = np.zeros(len(shells) * SAMPLES, int)
        for point, face, sign in crossings(corners, samples.reshape(-1, 3)) if len(shells) > 1 else ():
            np.add.at(around, point, sign * (known.shell[faces[face]] != shells[point // SAMPLES]))
        by_shell = around.reshape(-1, SAMPLES)
        is_inverted = np.where(facing < 0, by_shell.min(axis=1) < 1, by_shell.max(axis=1) < 0)
        is_sound = not (is_inverted.any() or known.is_miswound.any())
        return _Inversion(shells[is_inverted], samples[is_inverted], may_enclose, is_sound)


_NO_INVERSION = _Inversion(np.zeros(0, int), np.zeros((0, SAMPLES, 3)), may_enclose=True, is_sound=True)


@dataclass
class _Body:
    """A sphere, a closed mesh, or the open meshes that have one transform."""

    parts: list[int]  # The indices of its objects.
    model: Model = ()
    shells: Shells | None = None
    inversion: _Inversion = _NO_INVERSION
    is_cavity: Flags = field(default_factory=lambda: np.zeros(0, bool))  # For each shell of `inversion`.

    def mended_meshes(self) -> list[Mesh]:
        if self.shells is None or self.inversion.is_sound:
            return []
        is_inverted = np.zeros(len(self.shells.shell), bool)
        is_inverted[self.inversion.shells] = ~self.is_cavity
        flips = self.shells.is_miswound ^ is_inverted[self.shells.shell]
        cuts = pairwise(accumulate((len(mesh.triangles) for mesh in self.model), initial=0))
        return list(map(_with_flipped_faces, self.model, (flips[start:stop] for start, stop in cuts)))


def _bodies(objects: Objects) -> list[_Body]:
    # Find the objects that have an interior.
    indices = indices_by_material(objects, has_interior)
    spheres = [index for index in indices if not isinstance(objects[index].shape, Mesh)]
    meshes = {index: shape for index in indices if isinstance(shape := objects[index].shape, Mesh)}

    # An exporter cuts a mesh open wherever its material changes, and gives the parts one transform.
    alone = shells_of([(mesh,) for mesh in meshes.values()])
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for index, mesh in meshes.items():
        groups[index if alone[mesh,].is_closed else objects[index].transform.tobytes()].append(index)
    models = [tuple(meshes[index] for index in parts) for parts in groups.values()]
    shells = shells_of(models)
    for model, known in shells.items():
        if known not in _inversions:
            _inversions[known] = _Inversion.of(model, known)
    bodies = [
        _Body(parts, m, shells[m], _inversions[shells[m]])
        for parts, m in zip(groups.values(), models, strict=True)
    ]
    return bodies + [_Body([index]) for index in spheres]


def _find_cavities(bodies: Sequence[_Body], objects: Objects) -> None:
    """Changes the bodies, which have one material: marks the shells that lie within another of them."""
    inner = [number for number, body in enumerate(bodies) if len(body.inversion.shells)]
    outer = [(n, part) for n, body in enumerate(bodies) if body.inversion.may_enclose for part in body.parts]
    counts = [len(bodies[number].inversion.shells) for number in inner]
    is_within = np.zeros(sum(counts) * SAMPLES, bool)
    if inner and outer:
        points = np.concatenate([_world_samples(bodies[number], objects) for number in inner])
        owners = np.repeat(inner, np.multiply(counts, SAMPLES))
        numbers = np.array([number for number, _ in outer])
        parts = [objects[part] for _, part in outer]

        # An open surface is taken to hold all that is within its box or below it, as a sheet of water does.
        is_open = np.array([not _is_closed_alone(bodies[number]) for number in numbers])
        lows, highs = rough_boxes_of(parts)
        lows[is_open, 1] = -np.inf
        point, part = map(np.concatenate, zip(*points_in_boxes(points, lows, highs), strict=True))
        is_other = owners[point] != numbers[part]
        is_within[point[is_other & is_open[part]]] = True
        point, part = point[is_other & ~is_open[part]], part[is_other & ~is_open[part]]
        is_within |= np.bincount(point, windings(parts, part, points[point]), len(points)) > 0

    cavities = np.split(is_within.reshape(-1, SAMPLES).all(axis=1), np.cumsum(counts, dtype=int))
    for number, is_cavity in zip(inner, cavities, strict=False):
        bodies[number].is_cavity = is_cavity


def _is_closed_alone(body: _Body) -> bool:
    return len(body.parts) == 1 and (body.shells is None or body.shells.is_closed)


def _world_samples(body: _Body, objects: Objects) -> Floats:
    return transform_points(body.inversion.samples.reshape(-1, 3), objects[body.parts[0]].transform)


def _with_flipped_faces(mesh: Mesh, flips: Flags) -> Mesh:
    """The result is kept, so that objects still share their mesh, and an edit sees no new one."""
    if not flips.any():
        return mesh
    known = _flipped.setdefault(mesh, {})
    key = np.packbits(flips).tobytes()
    if key not in known:
        known[key] = replace(
            mesh, triangles=np.where(flips[:, None], mesh.triangles[:, ::-1], mesh.triangles)
        )
    return known[key]
