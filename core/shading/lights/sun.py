"""Directional lights: a uniform disc in the sky, or a delta light in a single direction."""

from collections.abc import Sequence
from math import pi, sin, tau
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.device import func
from core.device.language import select, vec2, vec3
from core.device.math import TINY, dot
from core.scene.lights import DirectionalLight, unit_axis
from core.shading.frame import frame_around
from core.shading.lights.light import DeviceLight
from core.shading.lights.sample import LightSample
from core.shading.sampling.warps import on_cap


class Sun(DeviceLight):
    """A disc is a spherical cap of directions, which is sampled uniformly."""

    kinds = ("directional",)

    direction: vec3  # The unit vector towards its centre.
    height: float  # Of the cap: 1 - cos of the disc's angular radius.
    radiance: vec3  # Without a disc, the irradiance.
    group: int

    @classmethod
    def pack(cls, lights: Sequence[DirectionalLight]) -> NDArray[Any]:
        table = cls.table(len(lights))
        for index, light in enumerate(lights):
            radius = light.angular_radius
            projected_solid_angle = pi * sin(radius) ** 2 if radius else 1.0
            radiance = np.array(light.color) / projected_solid_angle
            table[index] = -unit_axis(light), 2 * sin(radius / 2) ** 2, radiance, light.group
        return table

    @func
    def sample(self, u: vec2) -> LightSample:
        wi = frame_around(self.direction).transposed_times(on_cap(self.height, u))
        has_disc = self.height > 0.0
        return LightSample(wi, self.radiance, self._pdf(), True, vec3(0.0), has_disc)

    @func
    def evaluate(self, wi: vec3) -> tuple[vec3, float]:
        chord = wi - self.direction  # A cosine could not tell a small disc from a point.
        inside = dot(chord, chord) < 2.0 * self.height
        return select(inside, self.radiance, 0.0), select(inside, self._pdf(), 0.0)

    @func
    def _pdf(self) -> float:
        """The pdf is by solid angle. Without a disc it is a probability."""
        return select(self.height > 0.0, 1.0 / max(tau * self.height, TINY), 1.0)
