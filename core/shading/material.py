"""A material's parameters, and their values at one point of a surface."""

from core.device import Array, Record, func
from core.device.language import select, vec2, vec3
from core.device.math import cross, dot, normalize
from core.shading.surface import Surface
from core.shading.texture import NO_TEXTURE, TextureMap


class Parameters(Record):
    """The fields of `core.scene.Material`, which describes them. A texture is an index or `NO_TEXTURE`."""

    base_color: vec3
    metallic: float
    specular_color: vec3
    specular: float
    emission: vec3
    double_sided: bool
    roughness: float
    ior: float
    transmission: float
    normal_scale: float
    base_color_texture: int
    metallic_roughness_texture: int
    normal_texture: int
    emission_texture: int


class Materials(Record):
    parameters: Array[Parameters]
    textures: Array[TextureMap]

    @func
    def at(self, surface: Surface) -> Parameters:
        """The surface's material, with its colour, roughness and metalness textures applied."""
        material = self.parameters[surface.material]
        material.base_color *= self._factor(material.base_color_texture, surface.uv)
        factors = self._factor(material.metallic_roughness_texture, surface.uv)
        material.roughness *= factors.y
        material.metallic *= factors.z
        return material

    @func
    def emitted(self, surface: Surface, direction: vec3) -> vec3:
        """The radiance that leaves the surface in a direction."""
        material = self.parameters[surface.material]
        emits = material.double_sided or dot(surface.normal, direction) > 0.0
        return select(emits, material.emission * self._factor(material.emission_texture, surface.uv), 0.0)

    @func
    def mapped_normal(self, surface: Surface, material: Parameters) -> vec3:
        """The shading normal, tilted by the normal map."""
        normal = surface.shading_normal
        if material.normal_texture != NO_TEXTURE:
            local = 2.0 * self.textures[material.normal_texture].at(surface.uv) - 1.0
            tangent = normalize(surface.tangent.xyz - normal * dot(normal, surface.tangent.xyz))
            bitangent = cross(normal, tangent) * select(surface.tangent.w < 0.0, -1.0, 1.0)
            tilt = material.normal_scale * (local.x * tangent + local.y * bitangent)
            normal = normalize(tilt + max(local.z, 1e-3) * normal)
        return normal

    @func
    def _factor(self, texture: int, uv: vec2) -> vec3:
        factor = vec3(1.0)
        if texture != NO_TEXTURE:
            texture_map = self.textures[texture]
            factor = texture_map.at(uv)
        return factor
