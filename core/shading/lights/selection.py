"""All the lights of a scene, as one distribution of directions."""

from core.device import Record, func
from core.device.language import uvec4, vec3
from core.device.math import BELOW_ONE
from core.shading.lights.area import AreaLights
from core.shading.lights.environment import EnvironmentLight
from core.shading.lights.sample import LightSample
from core.shading.material import Materials
from core.shading.sampler import to_unit_interval
from core.shading.shapes import Shapes
from core.shading.surface import Surface


class Lights(Record):
    area: AreaLights
    environment: EnvironmentLight
    # How often each kind is sampled. They add up to 1, or are both 0 in a scene without light.
    area_chance: float
    environment_chance: float

    @func
    def sample(self, shapes: Shapes, materials: Materials, origin: vec3, bits: uvec4) -> LightSample:
        u = to_unit_interval(bits).xyz
        result = LightSample.zero()
        # What is left of u.z after it has chosen the kind is uniform again.
        if u.z < self.environment_chance:
            u.z = min(u.z / self.environment_chance, BELOW_ONE)
            result = self.environment.sample(bits.w, u)
            result.pdf *= self.environment_chance
        elif self.area_chance > 0.0:
            u.z = min((u.z - self.environment_chance) / self.area_chance, BELOW_ONE)
            result = self.area.sample(shapes, materials, origin, bits.w, u)
            result.pdf *= self.area_chance
        return result

    @func
    def area_pdf(self, shapes: Shapes, origin: vec3, surface: Surface) -> float:
        """Of `sample` giving this point of an emitter."""
        return self.area_chance * self.area.pdf(shapes, origin, surface)

    @func
    def from_environment(self, wi: vec3) -> tuple[vec3, float]:
        """The radiance of the environment from a direction, and the pdf with which `sample` gives it."""
        radiance, pdf = vec3(0.0), 0.0
        if self.environment_chance > 0.0:
            radiance, pdf = self.environment.towards(wi)
        return radiance, self.environment_chance * pdf
