"""Point clouds. Each point becomes a small polyhedron, about as wide as the gaps between its neighbours."""

from collections.abc import Mapping
from itertools import combinations, product

import numpy as np

from core.formats.notes import Notes
from core.scene import Mesh
from core.scene.arrays import Floats, Integers
from core.scene.checks import LARGEST

GOLDEN = (1 + 5**0.5) / 2
ICOSAHEDRON = [np.roll((0, a, b * GOLDEN), turn) for a, b in product((-1, 1), repeat=2) for turn in range(3)]
OCTAHEDRON = [*np.eye(3), *-np.eye(3)]
TETRAHEDRON = [(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]
MAX_TRIANGLES_OF_ROUNDER_SHAPES = 2**20  # The more points there are, the less their shape shows.

RADIUS = 0.6  # Of the spacing. Points at random on a surface then cover most of it.
MAX_RADIUS = 0.02  # Of the cloud's diagonal, for one of a few points.
LONE_RADIUS = 0.01  # Of a cloud that is all in one place.
NEIGHBOURHOOD = 64  # So many points share a size.
MORTON_BITS = 21
BYTE_SPREAD = np.array(
    [sum((byte >> bit & 1) << 3 * bit for bit in range(8)) for byte in range(256)], np.uint64
)


def triangles_for_points(count: int) -> int:
    return count * len(_shape_for(count)[1])


def mesh_of_points(positions: Floats, attributes: Mapping[str, Floats | None], notes: Notes) -> Mesh | None:
    """`attributes` are fields of `Mesh`, with a row for each point. Normals and tangents are unused."""
    is_finite = (np.abs(positions) < LARGEST).all(axis=1)
    if not is_finite.all():
        notes.warn("points with non-finite positions are dropped")
    if not is_finite.any():
        return None
    centers = positions[is_finite].astype(np.float32)
    corners, faces = _shape_for(len(centers))
    vertices = centers[:, None] + _radii(centers)[:, None, None] * corners
    firsts = np.arange(len(centers), dtype=np.int32) * len(corners)
    repeated = {
        name: values[is_finite].astype(np.float32).repeat(len(corners), axis=0)
        for name, values in attributes.items()
        if values is not None and name not in ("normals", "tangents")
    }
    return Mesh(vertices.reshape(-1, 3), (firsts[:, None, None] + faces).reshape(-1, 3), **repeated)


def _shape_for(count: int) -> tuple[Floats, Integers]:
    return next((s for s in SHAPES if count * len(s[1]) <= MAX_TRIANGLES_OF_ROUNDER_SHAPES), SHAPES[-1])


def _regular_solid(corners: Floats) -> tuple[Floats, Integers]:
    """Give the corners and faces of one with the unit sphere's area, and so with as large a mean outline."""
    triples = np.array(list(combinations(range(len(corners)), 3)), np.int32)
    perimeters = np.linalg.norm(corners[triples] - np.roll(corners[triples], 1, axis=1), axis=2).sum(axis=1)
    faces = triples[np.isclose(perimeters, perimeters.min())]
    is_inward = np.linalg.det(corners[faces]) < 0
    faces[is_inward] = faces[is_inward, ::-1]
    area = len(faces) * 3**0.5 / 4 * (perimeters.min() / 3) ** 2
    return (corners * (4 * np.pi / area) ** 0.5).astype(np.float32), faces


SHAPES = [_regular_solid(np.array(corners, float)) for corners in (ICOSAHEDRON, OCTAHEDRON, TETRAHEDRON)]


def _radii(points: Floats) -> Floats:
    """Points that follow each other on a Morton curve are mostly neighbours, so no search is needed."""
    low = points.min(axis=0)
    extent = (points.max(axis=0) - low).astype(float)
    if not extent.any():
        return np.full(len(points), LONE_RADIUS, np.float32)
    cells = ((points - low) / extent.max() * (2**MORTON_BITS - 1)).astype(np.uint32)
    codes = np.zeros(len(points), np.uint64)
    for axis, shift in product(range(3), range(0, MORTON_BITS, 8)):
        codes |= BYTE_SPREAD[cells[:, axis] >> shift & 255] << np.uint64(3 * shift + axis)
    _, distinct, places = np.unique(codes, return_index=True, return_inverse=True)

    # The next point may be very close by chance, so measure to the one after it. A median ignores the jumps.
    ordered = points[distinct].astype(float)
    stride = min(2, len(ordered) - 1)
    gaps = np.linalg.norm(ordered[stride:] - ordered[:-stride], axis=1)
    size = min(NEIGHBOURHOOD, len(gaps))
    spacings = np.median(gaps[: len(gaps) // size * size].reshape(-1, size), axis=1)
    radii = np.minimum(RADIUS * spacings, MAX_RADIUS * np.linalg.norm(extent))
    return np.asarray(radii[np.minimum(places // size, len(radii) - 1)], np.float32)
