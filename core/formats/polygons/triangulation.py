"""Polygons, convex or not, as triangles."""

import numpy as np

from core.scene.arrays import Floats, Integers


def runs(starts: Integers, lengths: Integers) -> Integers:
    """Join the ranges that have these starts and lengths."""
    shifts = starts - (np.cumsum(lengths) - lengths)
    return np.asarray(shifts.repeat(lengths) + np.arange(lengths.sum()))


def triangulate(positions: Floats, sizes: Integers, vertices: Integers) -> tuple[Integers, Integers]:
    """Give the three corners of each triangle, as indices into `vertices`, and the face that it is part of.

    `vertices` lists the corners of one face after another, and `sizes` says how many each has.
    """
    starts = np.cumsum(sizes) - sizes
    triangles = [np.empty((0, 3), int)]
    faces = [np.empty(0, int)]
    order = np.argsort(sizes, kind="stable")
    for alike in np.split(order, np.flatnonzero(np.diff(sizes[order])) + 1):
        if len(alike) and (size := sizes[alike[0]]) >= 3:
            outlines = positions[vertices[starts[alike, None] + np.arange(size)]]
            corners, which = _triangulate_alike(outlines)
            triangles.append(corners + starts[alike[which], None])
            faces.append(alike[which])
    return np.concatenate(triangles), np.concatenate(faces)


def _triangulate_alike(outlines: Floats) -> tuple[Integers, Integers]:
    """`outlines` is faces × corners × 3. A face is a fan around its first corner, unless that folds over."""
    count, size, _ = outlines.shape
    fan = np.column_stack([np.zeros(size - 2, int), np.arange(1, size - 1), np.arange(2, size)])
    if size == 3:
        return np.tile(fan, (count, 1)), np.arange(count)
    spokes = outlines[:, 1:].astype(float) - outlines[:, :1]
    areas = np.cross(spokes[:, :-1], spokes[:, 1:])
    normals = areas.sum(axis=1)
    folds = (np.einsum("ftk,fk->ft", areas, normals) < 0).any(axis=1)
    if size == 4:  # Then the other diagonal is inside.
        return ((fan + folds[:, None, None]) % 4).reshape(-1, 3), np.arange(count).repeat(2)

    fans, concave = np.flatnonzero(~folds), np.flatnonzero(folds)
    clipped = [_clip_ears(outlines[face], normals[face]) for face in concave]
    faces = np.r_[fans.repeat(size - 2), concave.repeat([len(each) for each in clipped])]
    return np.concatenate([np.tile(fan, (len(fans), 1)), *clipped]), faces


def _clip_ears(outline: Floats, normal: Floats) -> Integers:
    from mapbox_earcut import triangulate_float64

    # Seen along this axis, the outline runs counter-clockwise, as earcut's triangles do.
    axis = np.abs(normal).argmax()
    across = [(axis + 1) % 3, (axis + 2) % 3][:: 1 if normal[axis] > 0 else -1]
    flat = np.ascontiguousarray(outline[:, across], float)
    return np.asarray(triangulate_float64(flat, np.array([len(flat)], np.uint32)), int).reshape(-1, 3)
