"""The editor of an object's transform."""

import math
from dataclasses import replace

import numpy as np

from core.scene.arrays import Floats, as_vector
from ui.editing.placement import Placement
from ui.editing.widgets import vector
from ui.panels.widgets import note

MIN_SCALE = 1e-9  # Zero would flatten the object for good.
ROUNDING = 1e-12  # A transform comes back with a little of it, from its parent's space.


class TransformEditor:
    """Many angles make the same rotation, so the numbers that gave a transform are kept along with it."""

    def __init__(self) -> None:
        self._transform: Floats = np.eye(4)
        self._placement = Placement.of(self._transform)

    def edit(self, transform: Floats, scene_size: float) -> Floats:
        """Returns `transform` itself unless the user changes it."""
        if not np.allclose(transform, self._transform, rtol=ROUNDING, atol=ROUNDING * abs(transform).max()):
            self._transform = transform
            self._placement = Placement.of(transform)
        old = self._placement
        position = vector("Position", old.position, "Of its origin, in the world.", step=scene_size / 1000)
        angles = vector("Rotation", old.angles, "About Z first, then Y, then X.", step=0.5, form="%.1f°")
        step = max(map(abs, old.scale)) / 200
        scale = vector("Scale", old.scale, "Along its own axes. A negative one mirrors it.", step=step)
        if old.is_sheared:
            note("It is also sheared, which these numbers leave as it is.")

        if (angles, scale) != (old.angles, old.scale):
            scale = as_vector(np.array([math.copysign(max(abs(s), MIN_SCALE), s) for s in scale]))
            self._placement = replace(old, position=position, angles=angles, scale=scale)
            self._transform = self._placement.transform()
        elif position != old.position:
            self._placement = replace(old, position=position)
            self._transform = transform.astype(float)
            self._transform[:3, 3] = position
        else:
            return transform
        return self._transform
