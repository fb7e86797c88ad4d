"""Point and spot lights, with the cone and the range of KHR_lights_punctual."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.device import func
from core.device.language import select, vec2, vec3
from core.device.math import ROUNDING, TINY, clamp, dot, largest, length
from core.scene.lights import PointLight, unit_axis
from core.shading.lights.light import DeviceLight
from core.shading.lights.sample import LightSample, LightSampleContext
from core.shading.surface import Surface


class Lamp(DeviceLight):
    """A delta light. One with a radius is a bulb instead, and this record only shapes that sphere's light."""

    kinds = ("point", "spot")

    position: vec3
    inverse_range: float
    intensity: vec3
    cone_scale: float  # With the offset, this maps the cosine to the axis from 0 at the rim to 1 within.
    axis: vec3
    cone_offset: float

    @classmethod
    def pack(cls, lights: Sequence[PointLight]) -> NDArray[Any]:
        table = cls.table(len(lights))
        table["position"] = np.reshape([light.position for light in lights], (-1, 3))
        table["intensity"] = np.reshape([light.color for light in lights], (-1, 3))
        table["inverse_range"] = [1 / light.range for light in lights]
        table["cone_offset"] = 1  # Without a cone, every direction is within.
        for index, light in enumerate(lights):
            if cone := light.cone:
                rim = cone.cos_inner - cone.cos_outer
                table["axis"][index] = unit_axis(light)
                table["cone_scale"][index] = 1 / rim
                table["cone_offset"][index] = -cone.cos_outer / rim
        return table

    @func
    def sample(self, context: LightSampleContext, u: vec2) -> LightSample:
        distance = max(length(self.position - context.position), TINY**0.25)
        wi = (self.position - context.position) / distance
        irradiance = self.intensity * (self._falloff(-wi, distance) / (distance * distance))
        # The shadow ray stops a little short, so that a lamp that lies on a ceiling is not hidden by it.
        end = self.position - wi * (64 * ROUNDING * (largest(abs(self.position)) + distance))
        return LightSample(wi, irradiance, 1.0, False, end, False)

    @func
    def on_bulb(self, context: LightSampleContext, surface: Surface, to_receiver: vec3) -> float:
        """The inside of a bulb lights the surfaces within it, but not a camera."""
        is_within = length(context.position - self.position) < length(surface.position - self.position)
        shines = dot(surface.normal, to_receiver) > 0.0 or (is_within and context.has_horizon())
        return select(shines, self._falloff(to_receiver, length(surface.position - context.position)), 0.0)

    @func
    def _falloff(self, to_receiver: vec3, distance: float) -> float:
        """The share of the intensity that the cone and the range leave."""
        cone = clamp(dot(self.axis, to_receiver) * self.cone_scale + self.cone_offset, 0.0, 1.0)
        travelled = min(distance * self.inverse_range, 1.0)
        return cone * cone * (1.0 - travelled**4)
