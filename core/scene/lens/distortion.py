"""Lens distortion: where a lens looks for each point of the picture, for picking and overlays to agree."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from core.scene.arrays import Floats
from core.scene.lens.prescription import Prescription
from core.scene.lens.tracing import trace

RAYS = 256


@dataclass(frozen=True)
class Distortion:
    """The angles of chief rays from the axis, in radians. Both arrays rise from 0."""

    ideal: Floats  # The arc tangent of the field.
    real: Floats

    def angle_of(self, field: float) -> float:
        return float(np.interp(math.atan(field), self.ideal, self.real))

    def field_of(self, angles: Floats) -> Floats:
        """Invert `angle_of`. What the lens cannot see is put far outside any picture."""
        return np.tan(np.interp(angles, self.real, self.ideal, right=1.57))


@lru_cache(maxsize=16)
def distortion(lens: Prescription) -> Distortion:
    ideal = np.linspace(0, math.pi / 2, RAYS, endpoint=False)
    centre = np.zeros(1)
    focusing = lens.focused_at(math.inf)
    stop_radius = lens.stop_radius(None)
    x, _, z = trace(lens, focusing, stop_radius, np.tan(ideal), (centre, centre)).direction
    real = np.arctan2(x, z)
    usable = np.logical_and.accumulate(np.diff(real, prepend=-1) > 0)  # Until a ray is lost, or turns back.
    return Distortion(ideal[usable], real[usable])
