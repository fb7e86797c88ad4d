"""Point and spot lights, with the cone and the range of KHR_lights_punctual."""

from core.device import Record, func
from core.device.language import select, vec3
from core.device.math import ROUNDING, TINY, clamp, dot, largest, length
from core.shading.lights.sample import LightSample, LightSampleContext
from core.shading.surface import Surface


class Lamp(Record):
    """One with a radius is also a sphere in the scene, and only shapes the light of that."""

    position: vec3
    inverse_range: float
    intensity: vec3
    cone_scale: float  # With the offset, this maps the cosine to the axis from 0 at the rim to 1 within.
    axis: vec3
    cone_offset: float

    @func
    def sample(self, origin: vec3) -> LightSample:
        distance = max(length(self.position - origin), TINY**0.25)
        wi = (self.position - origin) / distance
        irradiance = self.intensity * (self.falloff(-wi, distance) / (distance * distance))
        # A lamp that lies on a ceiling is not hidden by it.
        end = self.position - wi * (64 * ROUNDING * (largest(abs(self.position)) + distance))
        return LightSample(wi, irradiance, 1.0, False, end, False)

    @func
    def on_bulb(self, context: LightSampleContext, surface: Surface, wo: vec3) -> float:
        """`falloff`, for a point of its sphere. The inside lights the surfaces within, but not a camera."""
        is_within = length(context.position - self.position) < length(surface.position - self.position)
        shines = dot(surface.normal, wo) > 0.0 or (is_within and context.has_horizon())
        return select(shines, self.falloff(wo, length(surface.position - context.position)), 0.0)

    @func
    def falloff(self, direction: vec3, distance: float) -> float:
        """What the cone and the range leave of the light that travels in a direction."""
        cone = clamp(dot(self.axis, direction) * self.cone_scale + self.cone_offset, 0.0, 1.0)
        travelled = min(distance * self.inverse_range, 1.0)
        return cone * cone * (1.0 - travelled**4)
