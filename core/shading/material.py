"""A material's parameters, and their values at one point of a surface."""

from core.device import Array, Record, Static, func
from core.device.language import minimum, select, static, vec2, vec3, vec4
from core.device.math import dot, length
from core.scene.features import SceneFeatures
from core.scene.material import ALPHA_MODES, TEXTURE_SLOTS
from core.shading.lobes.clearcoat import coat_reflectance
from core.shading.material_stack import StackCodes
from core.shading.surface import Surface
from core.shading.texture import NO_TEXTURE, TextureMap

OPAQUE, MASK, BLEND = map(ALPHA_MODES.index, ("opaque", "mask", "blend"))
SLOT = {name.removesuffix("_texture"): index for index, name in enumerate(TEXTURE_SLOTS)}


class Parameters(Record):
    """A field is uploaded from the attribute of `core.scene.Material` with its name, unless it is derived.

    Four words are one load, so the fields come in fours.
    """

    base_color: vec3
    metallic: float
    specular_color: vec3
    specular: float
    roughness: float
    ior: float
    transmission: float
    thin_walled: bool
    emission: vec3
    double_sided: bool

    first_texture: int  # The range of the textures that `Materials.at` applies.
    texture_count: int
    emission_texture: int  # Or `NO_TEXTURE`.
    base_color_texture: int
    opacity: float
    alpha_cutoff: float
    alpha_mode: int
    unlit: bool
    absorption: vec3  # For each unit of length.
    is_solid_glass: bool

    normal: vec3  # In tangent space. With a normal map, it starts as the factors for the map's axes.
    clearcoat: float
    clearcoat_normal: vec3
    clearcoat_roughness: float
    sheen_color: vec3
    sheen_roughness: float
    anisotropy: float
    anisotropy_direction: vec2  # A unit vector in tangent space.
    iridescence: float
    iridescence_ior: float
    film_thickness: float
    min_film_thickness: float
    may_be_pane: bool

    diffuse_transmission_color: vec3
    diffuse_transmission: float
    subsurface_radius: vec3
    subsurface: float
    ior_spread: float  # The index of refraction of blue light, less that of red.
    surfaceless: bool
    has_holes: bool  # Whether it is solid glass that alpha cuts into.
    casts_caustics: bool

    is_single_sided: bool
    hides_back: bool
    is_outline: bool
    is_backdrop: bool

    is_hidden: bool
    padding: vec3


class Materials(Record):
    parameters: Array[Parameters]
    textures: Array[TextureMap]
    stack_codes: StackCodes
    hides_backs: bool  # Whether any of them hides its back, or all of itself, from the camera.
    hides_backs_behind_glass: bool  # Whether the camera may also see such a back through glass.
    features: Static[SceneFeatures]

    @func
    def at(self, surface: Surface) -> Parameters:
        """The surface's material, with all that decides how it scatters. One loop serves every texture."""
        material = self.parameters[surface.material]
        if static(self.features.textured):
            material.base_color = minimum(material.base_color * surface.color.xyz, 1.0)
            for index in range(material.first_texture, material.first_texture + material.texture_count):
                texture = self.textures[index]
                texel = texture.on(surface)
                _apply_to_base(material, texture.slot, texel)
                if static(self.features.layered):
                    _apply_to_layers(material, texture.slot, texel)
                if static(self.features.translucent):
                    _apply_to_translucency(material, texture.slot, texel)
        return material

    @func
    def emitted(self, surface: Surface, direction: vec3) -> vec3:
        """The radiance that leaves the surface in a direction."""
        material = self.parameters[surface.material]
        radiance = material.emission * self._factor(material.emission_texture, surface).xyz
        if static(self.features.layered):
            radiance *= 1.0 - material.clearcoat * coat_reflectance(
                abs(dot(surface.shading_normal, direction))
            )
        return select(material.double_sided or dot(surface.normal, direction) > 0.0, radiance, 0.0)

    @func
    def coverage(self, surface: Surface) -> float:
        """The probability that a ray stops at the surface."""
        coverage = 1.0
        if static(self.features.alpha_tested):
            material = self.parameters[surface.material]
            if material.alpha_mode != OPAQUE:
                coverage = (
                    material.opacity * surface.color.w * self._factor(material.base_color_texture, surface).w
                )
                if material.alpha_mode == MASK:
                    coverage = select(coverage >= material.alpha_cutoff, 1.0, 0.0)
        return min(coverage, 1.0)

    @func
    def _factor(self, index: int, surface: Surface) -> vec4:
        factor = vec4(1.0)
        if static(self.features.textured):  # noqa: SIM102
            if index != NO_TEXTURE:
                factor = self.textures[index].on(surface)
        return factor


@func
def _apply_to_base(material: Parameters, slot: int, texel: vec4) -> None:
    if slot == SLOT["base_color"]:
        material.base_color *= texel.xyz
    elif slot == SLOT["metallic_roughness"]:
        material.roughness *= texel.y
        material.metallic *= texel.z
    elif slot == SLOT["normal"]:
        material.normal *= 2.0 * texel.xyz - 1.0
    elif slot == SLOT["specular"]:
        material.specular *= texel.w
    elif slot == SLOT["specular_color"]:
        material.specular_color *= texel.xyz
    elif slot == SLOT["transmission"]:
        material.transmission *= texel.x


@func
def _apply_to_translucency(material: Parameters, slot: int, texel: vec4) -> None:
    if slot == SLOT["diffuse_transmission"]:
        material.diffuse_transmission *= texel.w
    elif slot == SLOT["diffuse_transmission_color"]:
        material.diffuse_transmission_color *= texel.xyz


@func
def _apply_to_layers(material: Parameters, slot: int, texel: vec4) -> None:
    if slot == SLOT["clearcoat"]:
        material.clearcoat *= texel.x
    elif slot == SLOT["clearcoat_roughness"]:
        material.clearcoat_roughness *= texel.y
    elif slot == SLOT["clearcoat_normal"]:
        material.clearcoat_normal *= 2.0 * texel.xyz - 1.0
    elif slot == SLOT["sheen_color"]:
        material.sheen_color *= texel.xyz
    elif slot == SLOT["sheen_roughness"]:
        material.sheen_roughness *= texel.w
    elif slot == SLOT["anisotropy"]:
        turn = material.anisotropy_direction
        direction = 2.0 * texel.xy - 1.0
        turned = direction.x * turn + direction.y * vec2(-turn.y, turn.x)
        size = length(vec3(turned, 0.0))
        material.anisotropy_direction = select(size > 1e-6, turned / max(size, 1e-6), turn)
        material.anisotropy *= texel.z
    elif slot == SLOT["iridescence"]:
        material.iridescence *= texel.x
    elif slot == SLOT["iridescence_thickness"]:
        material.film_thickness += (material.min_film_thickness - material.film_thickness) * (1.0 - texel.y)
