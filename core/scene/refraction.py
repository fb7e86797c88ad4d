"""Following a few rays through a mesh of glass on the host, to see how far it bends them."""

from typing import NamedTuple

import numpy as np

from core.scene.arrays import Floats, Integers
from core.scene.shapes import Mesh

MAX_PAIRS = 2**22  # Of rays and triangles, to compare at once.
NEAREST = 1e-9  # Of the mesh's size. A closer hit is on the face that the ray starts from.


class Points(NamedTuple):
    """Points on a mesh. Those of rays that have missed it are NaN."""

    positions: Floats
    normals: Floats  # The shading normals, on the front of the faces.


class GlassMesh:
    """A mesh under a linear map."""

    def __init__(self, mesh: Mesh, linear: Floats) -> None:
        self._corners = (mesh.positions @ linear.T)[mesh.triangles].astype(float)
        a, b, c = self._corners.transpose(1, 0, 2)
        self._across = np.cross(b - a, c - a) * np.sign(np.linalg.det(linear))
        self._normals = (
            None if mesh.normals is None else (mesh.normals @ np.linalg.inv(linear))[mesh.triangles]
        )
        self._centers = self._corners.mean(axis=1)
        self._areas = np.linalg.norm(self._across, axis=1) / 2
        self.area = float(self._areas.sum())
        self.volume = float(np.vdot(self._centers - self._centers.mean(axis=0), self._across)) / 6

    def spread_points(self, count: int, rng: np.random.Generator) -> Points:
        """Sample points uniformly by area."""
        faces = np.searchsorted(self._areas.cumsum(), (np.arange(count) + 0.5) / count * self.area)
        return self._points(faces, rng.dirichlet((1, 1, 1), count))

    def first_hits(self, origins: Floats, directions: Floats) -> Points:
        """Intersect rays of unit length with every triangle (Möller and Trumbore 1997)."""
        rays, faces = self._near_pairs(origins, directions)
        a, b, c = self._corners[faces].transpose(1, 0, 2)
        offsets = origins[rays] - a
        p = np.cross(directions[rays], c - a)
        q = np.cross(offsets, b - a)
        with np.errstate(all="ignore"):
            u, v, t = np.array([_dot(offsets, p), _dot(directions[rays], q), _dot(c - a, q)]) / _dot(b - a, p)
            weights = np.transpose([1 - u - v, u, v])
        hits = np.flatnonzero((weights >= -NEAREST).all(axis=1) & (t > NEAREST * self.area**0.5))

        # Keep each ray's nearest hit.
        hits = hits[np.argsort(t[hits])]
        struck, first = np.unique(rays[hits], return_index=True)
        found = Points(np.full_like(origins, np.nan), np.full_like(origins, np.nan))
        found.positions[struck], found.normals[struck] = self._points(
            faces[hits[first]], weights[hits[first]]
        )
        return found

    def _near_pairs(self, origins: Floats, directions: Floats) -> tuple[Integers, Integers]:
        """The rays and the triangles whose bounding spheres their lines pass through."""
        pairs = []
        step = MAX_PAIRS // len(origins)
        for start in range(0, len(self._corners), step):
            centers = self._centers[start : start + step]
            radii_squared = (
                ((self._corners[start : start + step] - centers[:, None]) ** 2).sum(axis=2).max(axis=1)
            )
            along = directions @ centers.T - _dot(directions, origins)[:, None]
            apart_squared = _dot(origins, origins)[:, None] - 2 * origins @ centers.T + _dot(centers, centers)
            rays, faces = np.nonzero(apart_squared - along**2 <= 1.01 * radii_squared)
            pairs.append([rays, faces + start])
        rays, faces = np.concatenate(pairs, axis=1)
        return rays, faces

    def _points(self, faces: Integers, weights: Floats) -> Points:
        normals = self._across[faces]
        if self._normals is not None:
            smooth = np.einsum("ij,ijk->ik", weights, self._normals[faces])
            sides = np.sign(_dot(smooth, normals))[:, None]
            normals = np.where(sides != 0, sides * smooth, normals)
        return Points(np.einsum("ij,ijk->ik", weights, self._corners[faces]), unit(normals))


def refracted(directions: Floats, normals: Floats, ior: float) -> Floats:
    """Apply Snell's law, into the glass at a front face and else out of it. Total reflection gives NaN."""
    cosines = _dot(directions, normals)[:, None]
    ratios = np.where(cosines < 0, 1 / ior, ior)
    with np.errstate(invalid="ignore"):
        refracted_cosines = np.sign(cosines) * np.sqrt(1 - ratios**2 * (1 - cosines**2))
    return np.asarray(ratios * (directions - cosines * normals) + refracted_cosines * normals)


def unit(vectors: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", a, b))
