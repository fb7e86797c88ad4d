"""Values at times, and glTF's three ways to interpolate between them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from core.errors import SceneError
from core.scene.arrays import Floats
from core.scene.checks import as_floats, check_shape, check_values
from core.scene.transforms import normalized

Interpolation = Literal["step", "linear", "cubic"]
INTERPOLATIONS: tuple[Interpolation, ...] = get_args(Interpolation)
FLOAT32_STEP = 2.0**-23


@dataclass(frozen=True, eq=False, init=False)
class Keys:
    """A value, of any shape, for each time in seconds. The first holds before them, and the last after them.

    Keys may be given in any order. Two at one time make a jump. Cubic keys form a Hermite spline, and without
    `tangents` a Catmull-Rom spline.
    """

    times: Floats
    values: Floats
    interpolation: Interpolation
    tangents: Floats | None  # Keys × 2 × a value: the change in a second, as it arrives and as it leaves.

    def __init__(
        self,
        times: ArrayLike,
        values: ArrayLike,
        interpolation: Interpolation = "linear",
        tangents: ArrayLike | None = None,
    ) -> None:
        if interpolation not in INTERPOLATIONS:
            raise SceneError(f"the interpolation must be {', '.join(INTERPOLATIONS)}, not {interpolation!r}")
        seconds = _finite("the times of keys", times)
        check_shape("the times of keys", seconds, None)
        stated = _finite("the values of keys", values)
        if stated.shape[:1] != seconds.shape:
            raise SceneError(
                f"there are {len(seconds):,} times of keys, but {len(np.atleast_1d(stated)):,} values"
            )
        order = np.argsort(seconds, kind="stable")
        slopes = None
        if tangents is not None:
            slopes = _finite("the tangents of keys", tangents)
            check_shape("the tangents of keys", slopes, len(seconds), 2, *stated.shape[1:])
            slopes = slopes[order]
        vars(self).update(
            times=seconds[order], values=stated[order], interpolation=interpolation, tangents=slopes
        )

    def at(self, seconds: float) -> Floats:
        key, share = self._interval(seconds)
        if not share:
            return np.asarray(self.values[key])
        if self.interpolation == "cubic":
            return self._hermite(key, share)
        start, end = self.values[key : key + 2]
        return np.asarray(start + share * (end - start))

    def rotation_at(self, seconds: float) -> Floats:
        """Interpolate quaternions, which lie along the last axis. The result may have any length."""
        key, share = self._interval(seconds)
        if not share:
            return np.asarray(self.values[key])
        if self.interpolation == "cubic":
            return (self if self.tangents is not None else self._by_shortest_arcs)._hermite(key, share)

        # Spherical linear interpolation, along the shorter arc. `sinc` keeps it finite where the arc is none.
        start, end = self._unit_values[key : key + 2]
        cosine = (start * end).sum(axis=-1, keepdims=True)
        arc = np.arccos(np.minimum(abs(cosine), 1)) / np.pi
        rest = 1 - share
        return np.asarray(
            rest * np.sinc(rest * arc) * start + np.copysign(share, cosine) * np.sinc(share * arc) * end
        )

    def _interval(self, seconds: float) -> tuple[int, float]:
        """Give the key that holds at that time, and the share of the way to the next."""
        # Files round their times to float32, which must not put a step one frame late.
        key = int(self.times.searchsorted(seconds + abs(seconds) * FLOAT32_STEP, side="right")) - 1
        if key < 0 or key == len(self.times) - 1 or self.interpolation == "step":
            return max(key, 0), 0.0
        start, end = self.times[key : key + 2].tolist()
        return key, max(seconds - start, 0.0) / (end - start)

    def _hermite(self, key: int, t: float) -> Floats:
        start, end = self.values[key : key + 2]
        leaving, arriving = self._slopes[key, 1], self._slopes[key + 1, 0]
        span = self.times[key + 1] - self.times[key]
        bend = span * t * (1 - t) * ((1 - t) * leaving - t * arriving)
        return np.asarray(start + t * t * (3 - 2 * t) * (end - start) + bend)

    @cached_property
    def _slopes(self) -> Floats:
        """The tangents, or else the slope between each key's neighbours, of which none lies across a jump."""
        if self.tangents is not None:
            return self.tangents
        keys = np.arange(len(self.times))
        is_joined = np.diff(self.times) > 0
        before, after = keys - np.r_[False, is_joined], keys + np.r_[is_joined, False]
        spans = self.times[after] - self.times[before]
        slopes = ((self.values[after] - self.values[before]).T / np.where(spans > 0, spans, 1)).T
        return np.stack([slopes, slopes], axis=1)

    @cached_property
    def _unit_values(self) -> Floats:
        return normalized(self.values)

    @cached_property
    def _by_shortest_arcs(self) -> "Keys":
        return Keys(self.times, by_shortest_arcs(self._unit_values), self.interpolation)


def by_shortest_arcs(quaternions: Floats) -> Floats:
    """Give a sequence of rotations, each with the sign that is nearer to the one before."""
    cosines = (quaternions[1:] * quaternions[:-1]).sum(axis=-1, keepdims=True)
    signed = quaternions.copy()
    signed[1:] *= np.cumprod(np.where(cosines < 0, -1, 1), axis=0)
    return signed


def _finite(what: str, given: ArrayLike) -> Floats:
    array = as_floats(what, given).astype(float)
    if not array.size:
        raise SceneError(f"{what} must not be empty")
    check_values(what, array)
    return array
