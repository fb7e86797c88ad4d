"""Exact rays from the film out through a lens, many at once. `RealLens` does the same on the device."""

from dataclasses import dataclass

import numpy as np

from core.scene.arrays import Floats
from core.scene.lens.prescription import Focusing, Prescription


@dataclass(frozen=True)
class Traced:
    """Rays that have left the lens. Both fields are NaN after a miss or a total internal reflection."""

    direction: tuple[Floats, Floats, Floats]  # In front of the lens.
    reach: Floats  # The greatest share of a rim's radius at which it passed. Above 1, the ray is blocked.


def trace(
    lens: Prescription, focusing: Focusing, stop_radius: float, field: Floats, pupil: tuple[Floats, Floats]
) -> Traced:
    """Trace rays for fields along x, and points of the pupil as x and y. The arrays broadcast together."""
    x, y = focusing.spread * pupil[0] - focusing.shift * field, focusing.spread * pupil[1]
    dx, dy = x + focusing.scale * field, y
    length = np.sqrt(dx * dx + dy * dy + focusing.film_distance**2)
    dx, dy, dz = dx / length, dy / length, focusing.film_distance / length
    z = np.full_like(length, lens.vertices[-1])
    reach = np.zeros_like(length)

    steps = zip(lens.surfaces, lens.vertices, lens.index_ratios, strict=True)
    with np.errstate(all="ignore"):
        for surface, vertex, eta in reversed(list(steps)):
            # Intersect the plane of the vertex, and from there the sphere.
            curvature = -surface.curvature
            t = (vertex - z) / np.where(dz > 0, dz, np.nan)
            x, y = x + t * dx, y + t * dy
            f = curvature * (x * x + y * y)
            g = dz - curvature * (x * dx + y * dy)
            cos_in = np.sqrt(g * g - curvature * f)
            t = f / (g + cos_in)
            x, y, z = x + t * dx, y + t * dy, vertex + t * dz

            # Note how near to the rim the ray passes.
            rim = stop_radius if surface.is_stop else surface.diameter / 2
            reach = np.maximum(reach, (x * x + y * y) / rim**2)

            # Refract by Snell's law.
            bend = np.sqrt(1 - eta * eta * (1 - cos_in * cos_in)) - eta * cos_in
            dx, dy = eta * dx - bend * curvature * x, eta * dy - bend * curvature * y
            dz = eta * dz + bend * (1 - curvature * t * dz)
    return Traced((dx, dy, dz), np.where(np.isnan(dz), np.nan, np.sqrt(reach)))
