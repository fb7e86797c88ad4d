"""A BSDF placed on a surface, in world space. This is where shading normals are kept from doing harm."""

from core.device import Record, func
from core.device.language import select, vec3
from core.device.math import Matrix, dot, normalize
from core.shading.bsdf import Bsdf, BsdfSample
from core.shading.frame import frame_around
from core.shading.lobes.results import Evaluation
from core.shading.material import Materials
from core.shading.surface import Surface

LEAST_COSINE = 1e-3


class Scattering(Record):
    bsdf: Bsdf
    to_local: Matrix
    facing: vec3  # The true normal, on the side of `wo`.

    @staticmethod
    @func
    def at(surface: Surface, materials: Materials, wo: vec3) -> "Scattering":
        material = materials.at(surface)
        from_front = dot(wo, surface.normal) > 0.0
        side = select(from_front, 1.0, -1.0)
        normal = side * materials.mapped_normal(surface, material)
        # A shading normal can point away from a viewer who sees the surface. Turn it just far enough back.
        normal = normalize(normal + max(LEAST_COSINE - dot(normal, wo), 0.0) * wo)
        to_local = frame_around(normal)
        return Scattering(Bsdf.of(material, to_local.times(wo), from_front), to_local, side * surface.normal)

    @func
    def evaluate(self, wi: vec3) -> Evaluation:
        result = self.bsdf.evaluate(self.to_local.times(wi))
        result.value = select(self._leaks(wi), vec3(0.0), result.value)
        return result

    @func
    def sample(self, u: vec3) -> BsdfSample:
        result = self.bsdf.sample(u)
        result.wi = normalize(self.to_local.transposed_times(result.wi))
        result.weight = select(self._leaks(result.wi), vec3(0.0), result.weight)
        return result

    @func
    def _leaks(self, wi: vec3) -> bool:
        """Whether the shading normal and the true one disagree about which side `wi` is on."""
        return dot(wi, self.to_local.z) * dot(wi, self.facing) <= 0.0
