"""The formats' BSDFs as corners of Wavelight's one material."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from core.formats.description.patterns import (
    Image,
    Pattern,
    apply,
    blend,
    images_in,
    product,
    typical,
    typical_color,
    varies,
)
from core.formats.description.substances import EUMELANIN, PHEOMELANIN
from core.formats.notes import Notes
from core.scene import Material
from core.scene.arrays import Color, Floats, as_vector

Alphas = tuple[Pattern, Pattern]  # The width of a microfacet distribution along u and along v.
SMOOTH: Alphas = (0.0, 0.0)


@dataclass(frozen=True, eq=False)
class SurfaceShader:
    """A material whose textures are yet to be baked. Its keys are the fields of `Material`."""

    patterns: Mapping[str, Pattern] = field(default_factory=dict)  # The fields that can have a texture.
    constants: Mapping[str, Any] = field(default_factory=dict)
    height: Pattern = 0.0  # Of its bumps, as a length in the file's space.
    normal_map: Image | None = None
    has_vertex_colors: bool = False

    def with_patterns(self, **patterns: Pattern) -> "SurfaceShader":
        return replace(self, patterns={**self.patterns, **patterns})

    def with_constants(self, **constants: Any) -> "SurfaceShader":
        return replace(self, constants={**self.constants, **constants})

    def pattern(self, name: str) -> Pattern:
        default: Pattern = getattr(Material, name)
        return self.patterns.get(name, default)

    @property
    def images(self) -> list[Image]:
        patterns = (*self.patterns.values(), self.height, self.normal_map or 0.0)
        return [image for pattern in patterns for image in images_in(pattern)]

    @property
    def is_surfaceless(self) -> bool:
        return bool(self.constants.get("surfaceless"))

    @property
    def is_solid_glass(self) -> bool:
        return "transmission" in self.patterns and not self.constants.get("thin_walled")

    @property
    def has_a_front(self) -> bool:
        """Whether it matters which side of a surface is which."""
        is_solid = self.is_solid_glass or self.is_surfaceless or "subsurface" in self.constants
        return is_solid or "emission" in self.patterns or varies(self.height)

    @property
    def is_lambertian(self) -> bool:
        return self.patterns.keys() == {"base_color", "specular"}

    @property
    def is_conductor(self) -> bool:
        return (
            self.patterns.keys() == {"base_color", "metallic", "roughness"} and self.pattern("metallic") == 1
        )


NO_SURFACE = SurfaceShader(constants={"surfaceless": True})


def diffuse(reflectance: Pattern) -> SurfaceShader:
    return SurfaceShader({"base_color": reflectance, "specular": 0.0})


def translucent(reflectance: Pattern, transmittance: Pattern) -> SurfaceShader:
    """Give a thin wall that is diffuse on both sides."""
    reflected, transmitted = (max(*typical_color(each), 0.0) for each in (reflectance, transmittance))
    if not transmitted:
        return diffuse(reflectance)
    total = reflected + transmitted
    return diffuse(product(reflectance, total / (reflected or 1))).with_patterns(
        diffuse_transmission=transmitted / total,
        diffuse_transmission_color=product(transmittance, total / transmitted),
    )


def conductor(reflectance: Pattern, alphas: Alphas) -> SurfaceShader:
    return _rough(SurfaceShader({"base_color": reflectance, "metallic": 1.0}), alphas)


def conductor_reflectance(eta: Pattern, k: Pattern) -> Pattern:
    """Give what a metal reflects head-on. Its complex index of refraction is eta + ik."""
    return apply(_normal_reflectance, eta, k)


def dielectric(eta: float, alphas: Alphas, transmittance: Pattern = 1.0) -> SurfaceShader:
    return _rough(SurfaceShader({"base_color": transmittance, "transmission": 1.0}, {"ior": eta}), alphas)


def thin_dielectric(eta: float, transmittance: Pattern = 1.0) -> SurfaceShader:
    """Give a pane. Its two faces together reflect 2R / (1 + R), where a thin wall has only one."""
    boost = 2 / (1 + typical(conductor_reflectance(eta, 0.0)))
    pane = dielectric(eta, SMOOTH, transmittance)
    return pane.with_patterns(specular_color=boost).with_constants(thin_walled=True)


def plastic(color: Pattern, eta: float, alphas: Alphas) -> SurfaceShader:
    """Give a diffuse base under a dielectric coat. `color` is how the base looks through that."""
    return _rough(SurfaceShader({"base_color": color}, {"ior": eta}), alphas)


def under_coat(reflectance: Pattern, eta: float) -> Pattern:
    """Give how a base looks through a coat, which turns much of the light back to it again and again."""
    return apply(_sum_of_bounces, reflectance, _internal_reflectance(eta))


def subsurface(color: Pattern, mean_free_path: Color, eta: float, alphas: Alphas) -> SurfaceShader:
    return plastic(color, eta, alphas).with_constants(subsurface=1.0, subsurface_radius=mean_free_path)


def multiple_scattering_albedo(albedo: Floats) -> Color:
    """Give what a thick, isotropic medium reflects, from its single-scattering albedo (van de Hulst 1980)."""
    s = np.sqrt(1 - albedo.clip(0, 1))
    return as_vector((1 - s) * (1 - 0.139 * s) / (1 + 1.17 * s))


def hair(color: Pattern, notes: Notes) -> SurfaceShader:
    notes.approximate("hair as plastic")
    return plastic(color, 1.55, (0.1, 0.1))


def hair_color(absorption: Pattern) -> Pattern:
    return apply(_hair_albedo, absorption)


def melanin_absorption(eumelanin: Pattern, pheomelanin: Pattern) -> Pattern:
    return apply(np.add, product(EUMELANIN, eumelanin), product(PHEOMELANIN, pheomelanin))


def masked(shader: SurfaceShader, opacity: Pattern) -> SurfaceShader:
    if not varies(opacity) and typical(opacity) >= 1:
        return shader
    return shader.with_patterns(opacity=product(opacity, shader.pattern("opacity")))


def emitting(
    shader: SurfaceShader, radiance: Pattern, notes: Notes, is_two_sided: bool = False
) -> SurfaceShader:
    if shader.is_surfaceless or typical(shader.pattern("opacity")) == 0:
        notes.approximate("area lights without a surface as clear ones, which the camera sees")
        shader = thin_dielectric(1.0).with_patterns(specular=0.0)
    return shader.with_patterns(emission=radiance).with_constants(double_sided=is_two_sided)


def mixed(first: SurfaceShader, second: SurfaceShader, amount: Pattern, notes: Notes) -> SurfaceShader:
    """Blend two shaders. An `amount` of 0 gives the first."""
    if not varies(amount) and not 0 < typical(amount) < 1:
        return second if typical(amount) > 0 else first
    if first.is_surfaceless:
        return masked(second, amount)
    if second.is_surfaceless:
        return masked(first, apply(np.subtract, 1.0, amount))
    if not varies(amount) and first.is_lambertian and second.is_conductor:
        return _metal_over(first, second, typical(amount))
    if not varies(amount) and first.is_conductor and second.is_lambertian:
        return _metal_over(second, first, 1 - typical(amount))
    if not (first.is_lambertian and second.is_lambertian):
        notes.approximate("mixes of materials by mixing their parameters")

    names = dict.fromkeys([*first.patterns, *second.patterns])
    patterns = {name: blend(first.pattern(name), second.pattern(name), amount) for name in names}
    # What shapes a lobe that only one of them has is not diluted.
    for name in ("roughness", "clearcoat_roughness", "diffuse_transmission_color"):
        if (name in first.patterns) != (name in second.patterns):
            patterns[name] = {**first.patterns, **second.patterns}[name]
    minor, major = (first, second) if typical(amount) > 0.5 else (second, first)
    return SurfaceShader(
        patterns,
        {**minor.constants, **major.constants},
        blend(first.height, second.height, amount),
        major.normal_map or minor.normal_map,
        first.has_vertex_colors or second.has_vertex_colors,
    )


def roughness_of(alphas: Alphas) -> Pattern:
    """Give the roughness of the isotropic lobe that is nearest."""
    return apply(root, blend(*alphas, 0.5))


def _metal_over(base: SurfaceShader, metal: SurfaceShader, share: float) -> SurfaceShader:
    """Give a share of metal as a dielectric's tinted highlight, so that each lobe keeps its colour."""
    reflectance = metal.pattern("base_color")
    let_in = 1 - share * min(max(typical_color(reflectance)), 1)
    return metal.with_patterns(
        metallic=0.0,
        base_color=product(base.pattern("base_color"), (1 - share) / let_in),
        specular=share,
        specular_color=product(reflectance, 1 / typical(conductor_reflectance(Material.ior, 0.0))),
    )


def _rough(shader: SurfaceShader, alphas: Alphas) -> SurfaceShader:
    along_u, along_v = (min(max(typical(alpha), 0.0), 1.0) for alpha in alphas)
    if along_u == along_v or any(map(varies, alphas)) or shader.is_solid_glass:
        return shader.with_patterns(roughness=roughness_of(alphas))
    # This inverts the mapping of KHR_materials_anisotropy.
    narrow, wide = sorted((along_u, along_v))
    return shader.with_patterns(roughness=math.sqrt(narrow)).with_constants(
        anisotropy=math.sqrt((wide - narrow) / (1 - narrow)),
        anisotropy_rotation=90.0 if along_v > along_u else 0.0,
    )


def root(values: Floats) -> Floats:
    return np.asarray(np.sqrt(values.clip(min=0)))


def _normal_reflectance(eta: Floats, k: Floats) -> Floats:
    return ((eta - 1) ** 2 + k**2) / ((eta + 1) ** 2 + k**2)


def _sum_of_bounces(reflectance: Floats, turned_back: Floats) -> Floats:
    reflectance = reflectance.clip(0, 1)
    return reflectance * (1 - turned_back) / (1 - reflectance * turned_back)


def _internal_reflectance(eta: float) -> float:
    """Give the share of diffuse light inside a dielectric that its surface reflects."""
    eta = min(max(eta, 1.0), 100.0)
    cosines = (np.arange(256) + 0.5) / 256
    refracted = np.sqrt(1 - (1 - cosines**2) / eta**2)
    perpendicular = (cosines - eta * refracted) / (cosines + eta * refracted)
    parallel = (eta * cosines - refracted) / (eta * cosines + refracted)
    external = np.mean((perpendicular**2 + parallel**2) * cosines)
    return float(1 - (1 - external) / eta**2)


def _hair_albedo(absorption: Floats) -> Floats:
    """Give the colour of a mass of hair, by the fit of Chiang et al. (2016) at a roughness of 0.3."""
    return np.asarray(np.exp(-5.888 * root(absorption)))
