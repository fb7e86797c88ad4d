"""A BSDF placed on a surface, in world space. This is where shading normals are kept from doing harm.

The shading normal decides which side of the surface a ray starts on. A reflected ray that heads into the
geometric surface therefore hits it again from the same side, so light neither leaks through nor gets lost.
"""

from core.device import Record, Static, func
from core.device.language import select, static, vec3
from core.device.math import Matrix, cross, dot, normalize
from core.scene.features import SceneFeatures
from core.shading.bsdf import Bsdf, BsdfSample
from core.shading.frame import frame_around
from core.shading.lobes.albedo import Albedos
from core.shading.lobes.lobe import Evaluation
from core.shading.material import Parameters
from core.shading.principled import BsdfContext, principled
from core.shading.surface import Surface

MIN_COSINE = 1e-3


class Scattering(Record):
    """A `Bsdf` with its shading frame. Its methods take and give directions in world space."""

    bsdf: Bsdf
    to_local: Matrix  # From world space to the shading frame.
    facing: vec3  # The geometric normal, on the side of `wo`.

    @staticmethod
    @func
    def at(
        surface: Surface,
        material: Parameters,
        wo: vec3,
        eta: float,
        delta_alpha: float,
        albedos: Albedos,
        features: Static[SceneFeatures],
    ) -> "Scattering":
        """Build the BSDF at a hit. `eta` and `delta_alpha` are as in `BsdfContext`."""
        # Turn the normals to the side of `wo`, and apply the normal map.
        side = select(dot(wo, surface.normal) > 0.0, 1.0, -1.0)
        facing = side * surface.normal
        normal = side * surface.shading_normal
        if static(features.textured):  # noqa: SIM102
            if material.normal.x != 0.0 or material.normal.y != 0.0:
                normal = side * from_tangent_space(surface, material.normal)

        # Bend the shading normal until the mirror direction and `wo` are both above the surface.
        if material.specular + material.metallic + material.transmission > 0.0:
            normal = _with_valid_reflection(normal, facing, wo)
        if dot(normal, wo) < MIN_COSINE:
            normal = normalize(normal + (MIN_COSINE - dot(normal, wo)) * wo)

        # Build the shading frame, whose +x is the direction of anisotropy, and find the clearcoat's normal.
        to_local = frame_around(normal)
        coat_normal = normal
        if static(features.layered):
            if material.clearcoat > 0.0:
                coat_normal = side * from_tangent_space(surface, material.clearcoat_normal)
                coat_normal = _with_valid_reflection(coat_normal, facing, wo)
            if material.anisotropy > 0.0:
                across = cross(normal, from_tangent_space(surface, vec3(material.anisotropy_direction, 0.0)))
                if dot(across, across) > 1e-4:
                    across = normalize(across)
                    to_local = Matrix(cross(across, normal), across, normal)

        context = BsdfContext(to_local.times(wo), to_local.times(coat_normal), eta, delta_alpha)
        return Scattering(principled(material, context, albedos, features), to_local, facing)

    @func
    def evaluate(self, wi: vec3) -> Evaluation:
        return self.bsdf.evaluate(self.to_local.times(wi))

    @func
    def sample(self, u: vec3, proposed: vec3) -> BsdfSample:
        result = self.bsdf.sample(u, self.to_local.times(proposed))
        result.wi = normalize(self.to_local.transposed_times(result.wi))
        return result

    @func
    def sample_specular(self, u: vec3) -> BsdfSample:
        result = self.bsdf.sample_specular(u)
        result.wi = normalize(self.to_local.transposed_times(result.wi))
        return result

    @func
    def crosses(self, wi: vec3) -> bool:
        """Whether `wi` is a transmitted direction, by the shading normal."""
        return dot(wi, self.to_local.z) < 0.0

    @func
    def origin(self, surface: Surface, wi: vec3) -> vec3:
        """Give the origin of a ray that leaves in the direction `wi`.

        This avoids the shadow terminator problem (after Hanika 2021): a ray that the flat triangle itself
        would block starts on the smooth surface that the triangle stands for. No other ray is lifted, since
        it could skip something.
        """
        side = select(self.crosses(wi), -self.facing, self.facing)
        lift = max(surface.bulge * dot(side, surface.normal), 0.0)
        return surface.offset_origin(side, select(dot(wi, side) < 0.0, lift, 0.0))


@func
def from_tangent_space(surface: Surface, local: vec3) -> vec3:
    """Turn a vector from tangent space into a unit vector in world space, on the front of the surface."""
    normal = surface.shading_normal
    tangent = normalize(surface.tangent.xyz - normal * dot(normal, surface.tangent.xyz))
    bitangent = cross(normal, tangent) * select(surface.tangent.w < 0.0, -1.0, 1.0)
    return normalize(local.x * tangent + local.y * bitangent + max(local.z, MIN_COSINE) * normal)


@func
def _with_valid_reflection(normal: vec3, facing: vec3, wo: vec3) -> vec3:
    """Bend a normal until the mirror direction is above the geometric surface.

    Otherwise shiny things have black rims.
    """
    mirrored = 2.0 * dot(wo, normal) * normal - wo
    height = dot(mirrored, facing)
    least = min(0.01, dot(wo, facing))
    if height < least:
        along = normalize(mirrored - height * facing)
        normal = normalize(wo + normalize(along + least * facing))
    return normal
