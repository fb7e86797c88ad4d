"""pbrt's materials as shaders."""

import math
from dataclasses import replace

import numpy as np

from core.errors import SceneError
from core.formats.description import shaders
from core.formats.description.description import Description
from core.formats.description.entity import Entity, Translations
from core.formats.description.patterns import Pattern, apply, product, typical, typical_color
from core.formats.description.shaders import Alphas, SurfaceShader
from core.formats.description.substances import CONDUCTORS
from core.formats.pbrt.colors import Colors
from core.formats.pbrt.media import coefficients
from core.formats.pbrt.textures import Textures
from core.formats.pbrt.world import World
from core.formats.validation import excerpt
from core.scene.arrays import as_vector
from core.scene.checks import LARGEST

DEFAULT = shaders.diffuse(0.5)
OF_VERSION_3 = ("matte", "plastic", "metal", "glass", "mirror", "substrate", "uber", "translucent", "disney")
COAT_CROSSINGS = 3.0  # The way through a coat and back, at a typical slant, over its thickness.


class Materials:
    def __init__(self, world: World, colors: Colors, textures: Textures, description: Description) -> None:
        self._named = world.materials
        self._names = {entity: name for name, entity in world.materials.items()}
        self._colors = colors
        self._textures = textures
        self._notes = description.notes
        self._translations = Translations(self._translate, description.notes)

    def shader(self, material: Entity | str | None) -> SurfaceShader:
        if not isinstance(material, str):
            return self._translations[material] if material else DEFAULT
        if material not in self._named:
            raise SceneError(f"the material {excerpt(material)} is not defined")
        return self._translations[self._named[material]]

    def _translate(self, material: Entity) -> SurfaceShader:
        shader = self._bsdf(material).with_constants(name=self._names.get(material, material.type))
        if "displacement" in material:
            shader = replace(shader, height=self._textures.number(material, "displacement", 0))
        normal_map = self._textures.file(material, "normalmap", gamma=1.0)
        return replace(shader, normal_map=normal_map or shader.normal_map)

    def _bsdf(self, material: Entity) -> SurfaceShader:
        color = self._textures.color
        match material.type:
            case "diffuse":
                return shaders.diffuse(color(material, "reflectance", 0.5))
            case "coateddiffuse":
                return self._coated_diffuse(material)
            case "conductor":
                return shaders.conductor(self._metal(material, "", 1.0), self._alphas(material))
            case "coatedconductor":
                return self._coated_conductor(material)
            case "dielectric":
                eta, dispersion = self._colors.refraction(material, "eta", 1.5)
                return shaders.dielectric(eta, self._alphas(material)).with_constants(dispersion=dispersion)
            case "thindielectric":
                return shaders.thin_dielectric(self._colors.refraction(material, "eta", 1.5)[0])
            case "diffusetransmission":
                scale = material.number("scale", 1)
                sides = (
                    product(color(material, name, 0.25), scale) for name in ("reflectance", "transmittance")
                )
                return shaders.translucent(*sides)
            case "subsurface":
                return self._subsurface(material)
            case "hair":
                return self._hair(material)
            case "mix":
                if len(names := material.words("materials")) != 2:
                    material.refuse("materials", "name two materials")
                amount = self._textures.number(material, "amount", 0.5)
                return shaders.mixed(self.shader(names[0]), self.shader(names[1]), amount, self._notes)
            case "interface" | "none" | "":
                return shaders.NO_SURFACE
        if material.type in OF_VERSION_3:
            raise SceneError(f"{material} is of pbrt-v3; `pbrt --upgrade` converts such a scene")
        material.drop(self._notes)
        return DEFAULT

    def _alphas(self, material: Entity, prefix: str = "") -> Alphas:
        both = self._textures.number(material, f"{prefix}roughness", 0)
        names = (f"{prefix}uroughness", f"{prefix}vroughness")
        u, v = (self._textures.number(material, name, 0) if name in material else both for name in names)
        if material.flag("remaproughness", True):
            return apply(shaders.root, u), apply(shaders.root, v)
        return u, v

    def _metal(self, material: Entity, prefix: str, outer_eta: float) -> Pattern:
        """Give its reflectance. By default it is copper."""
        if "reflectance" in material:
            return self._textures.color(material, "reflectance", 1)
        eta, k = (
            product(self._textures.color(material, name, 0) if name in material else copper, 1 / outer_eta)
            for name, copper in zip((f"{prefix}eta", f"{prefix}k"), CONDUCTORS["Cu"], strict=True)
        )
        return shaders.conductor_reflectance(eta, k)

    def _coated_diffuse(self, material: Entity) -> SurfaceShader:
        eta, _ = self._colors.refraction(material, "eta", 1.5)
        base = product(self._textures.color(material, "reflectance", 0.5), self._coat_transmittance(material))
        return shaders.plastic(shaders.under_coat(base, eta), eta, self._alphas(material))

    def _coated_conductor(self, material: Entity) -> SurfaceShader:
        eta, _ = self._colors.refraction(material, "interface.eta", 1.5)
        base = product(self._metal(material, "conductor.", eta), self._coat_transmittance(material))
        roughness = shaders.roughness_of(self._alphas(material, "interface."))
        metal = shaders.conductor(base, self._alphas(material, "conductor."))
        return metal.with_patterns(clearcoat=1.0, clearcoat_roughness=roughness)

    def _coat_transmittance(self, material: Entity) -> float:
        """The matter in a coat has an extinction of 1."""
        self._notes.approximate("coated materials, without a random walk between their layers")
        material.skip("maxdepth", "nsamples")
        thickness = typical(self._textures.number(material, "thickness", 0.01))
        return math.exp(-COAT_CROSSINGS * max(thickness, 0))

    def _subsurface(self, material: Entity) -> SurfaceShader:
        self._notes.approximate("subsurface scattering as a random walk")
        scale = material.positive("scale", 1)
        eta, _ = self._colors.refraction(material, "eta", 1.33)
        color: Pattern
        if "reflectance" in material:
            color = self._textures.color(material, "reflectance", 1)
            paths = scale * np.array(typical_color(self._textures.color(material, "mfp", 1)))
        else:
            sigma_s, sigma_a = coefficients(material, "name", "Wholemilk", self._colors, self._notes)
            reduced = np.multiply(sigma_s, 1 - material.number("g", 0))
            extinction = np.maximum(reduced + sigma_a, 1 / LARGEST)
            color = shaders.multiple_scattering_albedo(reduced / extinction)
            paths = 1 / (scale * extinction)
        return shaders.subsurface(color, as_vector(paths), eta, self._alphas(material))

    def _hair(self, material: Entity) -> SurfaceShader:
        material.skip("eta", "beta_m", "beta_n", "alpha")
        for name in ("reflectance", "color"):
            if name in material:
                return shaders.hair(self._textures.color(material, name, 0), self._notes)
        if "sigma_a" in material:
            absorption = self._textures.color(material, "sigma_a", 0)
        else:
            eumelanin = self._textures.number(material, "eumelanin", 0 if "pheomelanin" in material else 1.3)
            absorption = shaders.melanin_absorption(
                eumelanin, self._textures.number(material, "pheomelanin", 0)
            )
        return shaders.hair(shaders.hair_color(absorption), self._notes)
