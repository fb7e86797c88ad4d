"""Smooth keys: a cubic spline that starts and ends at rest, and does not swing past a key."""

import numpy as np
from numpy.typing import ArrayLike

from core.scene.animation import Keys
from core.scene.animation.keys import by_shortest_arcs
from core.scene.arrays import Floats

# Times that of the gentler interval beside a key, to stay monotone (Fritsch and Carlson 1980).
MAX_SLOPE = 3.0


def smooth_keys(times: ArrayLike, values: ArrayLike, *, are_rotations: bool = False) -> Keys:
    """Catmull-Rom's tangents, limited so that a pause stays still and a number stays between its keys."""
    keys = Keys(times, values)
    stated = by_shortest_arcs(keys.values) if are_rotations else keys.values
    points = stated.reshape(len(stated), -1)
    spans = np.diff(keys.times)[:, None]
    slopes = np.divide(np.diff(points, axis=0), spans, np.zeros_like(points[1:]), where=spans > 0)
    before, after = slopes[:-1], slopes[1:]

    inner = (before * spans[1:] + after * spans[:-1]) / np.where(spans[1:] > 0, spans[1:] + spans[:-1], 1)
    if points.shape[1] == 1:
        inner[before * after <= 0] = 0
    limit = MAX_SLOPE * np.minimum(_lengths(before), _lengths(after))
    inner *= np.divide(limit, _lengths(inner), np.ones_like(limit), where=_lengths(inner) > limit)

    tangents = np.zeros(stated.shape)
    tangents[1:-1] = inner.reshape(-1, *stated.shape[1:])
    return Keys(keys.times, stated, "cubic", np.stack([tangents, tangents], axis=1))


def is_smooth(keys: Keys) -> bool:
    """Whether `smooth_keys` gives just these."""
    if keys.interpolation != "cubic" or keys.tangents is None:
        return False
    return np.array_equal(keys.tangents, np.asarray(smooth_keys(keys.times, keys.values).tangents))


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=1, keepdims=True))
