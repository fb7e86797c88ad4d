"""The shells of meshes: their connected surfaces, and which way each one faces."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from weakref import WeakKeyDictionary, ref

import numpy as np
from numpy.typing import NDArray

from core.scene.arrays import Floats, Integers
from core.scene.shapes import Mesh
from core.scene.topology import connected_components, weld

Model = tuple[Mesh, ...]  # Meshes in one space, which may close each other's borders.
Flags = NDArray[np.bool_]

FLATTEST = 1e-9  # A shell whose signed volumes cancel to less than this share encloses nothing.


@dataclass(frozen=True, eq=False)
class Shells:
    """What is known of each face of a model."""

    shell: Integers  # The first face of its shell.
    is_miswound: Flags  # Whether it is wound against the most of a closed shell.
    facing: Integers  # 1 if its shell faces outwards, -1 if inwards, and 0 if it is open or flat.
    is_closed: bool  # Whether all shells are.
    enclosures: int  # The number of shells that enclose something.


_known: WeakKeyDictionary[Mesh, dict[tuple[ref[Mesh], ...], Shells]] = WeakKeyDictionary()


def shells_of(models: Sequence[Model]) -> dict[Model, Shells]:
    """Find the shells of each model. Those not yet known are done at once, since there may be thousands."""
    keys = {model: tuple(map(ref, model)) for model in dict.fromkeys(models)}
    unknown = [model for model, key in keys.items() if key not in _known.setdefault(model[0], {})]
    for model, shells in zip(unknown, _find_shells(unknown) if unknown else (), strict=True):
        _known[model[0]][keys[model]] = shells
    return {model: _known[model[0]][key] for model, key in keys.items()}


def face_corners(meshes: Sequence[Mesh]) -> Floats:
    """Give the faces of all the meshes, as faces × 3 × 3."""
    return np.concatenate([mesh.positions[mesh.triangles] for mesh in meshes], dtype=float)


def _find_shells(models: Sequence[Model]) -> list[Shells]:
    # Weld the vertices within each model.
    meshes = [mesh for model in models for mesh in model]
    owners = np.repeat(np.arange(len(models)), [sum(len(m.positions) for m in model) for model in models])
    vertices = weld(np.concatenate([mesh.positions for mesh in meshes]), owners[:, None].astype(float))
    offsets = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)])
    faces = vertices[np.concatenate([m.triangles + start for m, start in zip(meshes, offsets, strict=False)])]
    shell, is_turned, is_open = _join(faces)

    # Let the greater part of each shell's area say which way it is wound.
    a, b, c = face_corners(meshes).swapaxes(0, 1)
    normals = np.cross(b - a, c - a)
    turned_area = np.bincount(shell, np.linalg.norm(normals, axis=1) * np.where(is_turned, 1, -1))
    is_turned ^= turned_area[shell] > 0

    # The sign of its volume then tells which way it faces.
    volumes = np.einsum("ij,ij->i", a - a[shell], normals) * np.where(is_turned, -1, 1)
    total = np.bincount(shell, volumes)
    encloses = (abs(total) > FLATTEST * np.bincount(shell, abs(volumes)))[shell] & ~is_open
    facing = (np.sign(total)[shell] * encloses).astype(np.int8)
    is_miswound = is_turned & encloses
    leads_shell = (shell == np.arange(len(shell))) & encloses

    cuts = np.cumsum([0, *(sum(len(mesh.triangles) for mesh in model) for model in models)]).tolist()
    return [
        Shells(
            (shell[start:stop] - start).astype(np.int32),
            is_miswound[start:stop],
            facing[start:stop],
            not is_open[start:stop].any(),
            int(leads_shell[start:stop].sum()),
        )
        for start, stop in pairwise(cuts)
    ]


def _join(faces: Integers) -> tuple[Integers, Flags, Flags]:
    """Give each face's shell, whether it is wound against that shell's first face, and whether that is open.

    Two faces belong to one shell if they alone share an edge.
    """
    # List the edges of all faces that have three, in an order that brings the same edges together.
    starts = faces
    ends = np.roll(faces, 1, axis=1)
    proper = np.flatnonzero((starts != ends).all(axis=1))
    edges = (np.minimum(starts, ends) * (faces.max() + 1) + np.maximum(starts, ends))[proper].ravel()
    order = np.argsort(edges)
    edges = edges[order]
    face = proper[order // 3]
    rises = (starts < ends)[proper].ravel()[order]
    firsts = np.flatnonzero(np.diff(edges, prepend=-1))
    sharers = np.diff(firsts, append=len(edges))
    pairs = firsts[sharers == 2]

    # Neighbours agree if they run along their edge in opposite directions.
    shell = connected_components(len(faces), face[pairs], face[pairs + 1])
    disagree = rises[pairs] == rises[pairs + 1]
    is_turned = np.zeros(len(faces), bool)
    if disagree.any():  # Then join the faces' sides: 2f is the front of face f, and 2f + 1 its back.
        fronts = 2 * face[pairs]
        beside = 2 * face[pairs + 1] + disagree
        sides = connected_components(2 * len(faces), np.r_[fronts, fronts ^ 1], np.r_[beside, beside ^ 1])
        is_turned = sides[::2] != 2 * shell

    # A shell is closed if it runs along each of its edges as often one way as the other.
    rises ^= is_turned[face]
    is_unsettled = np.ones(len(edges), bool)
    is_unsettled[pairs] = is_unsettled[pairs + 1] = rises[pairs] == rises[pairs + 1]
    numbers = np.repeat(np.arange(len(firsts)), sharers)
    uses, use = np.unique((numbers * len(faces) + shell[face])[is_unsettled], return_inverse=True)
    balance = np.bincount(use, np.where(rises[is_unsettled], 1, -1), len(uses))
    return shell, is_turned, np.isin(shell, uses[balance != 0] % len(faces))
