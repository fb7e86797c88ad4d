"""Mitsuba's BSDFs as shaders."""

import math
from dataclasses import replace

import numpy as np

from core.formats.description import shaders
from core.formats.description.description import Description
from core.formats.description.entity import Translations
from core.formats.description.patterns import Image, Pattern, apply, blend, product, typical, varies
from core.formats.description.shaders import SMOOTH, Alphas, SurfaceShader
from core.formats.description.substances import CONDUCTORS, INDICES_OF_REFRACTION
from core.formats.mitsuba.document import Plugin
from core.formats.mitsuba.textures import Textures
from core.formats.validation import excerpt

DEFAULT = shaders.diffuse(0.5)
SHEEN_ROUGHNESS = 0.2  # Burley's sheen keeps close to the rim.


class Materials:
    def __init__(self, textures: Textures, description: Description) -> None:
        self._textures = textures
        self._notes = description.notes
        self._translations = Translations(self._translate, description.notes)

    def shader(self, bsdf: Plugin) -> SurfaceShader:
        return self._translations[bsdf]

    def _translate(self, bsdf: Plugin) -> SurfaceShader:
        shader = self._bsdf(bsdf)
        name = bsdf.identifier or shader.constants.get("name", bsdf.type)
        textures = (bsdf.values[name].data for name in bsdf.names_of("texture"))
        is_painted = any(texture.type == "mesh_attribute" for texture in textures)
        return replace(shader, has_vertex_colors=is_painted or shader.has_vertex_colors).with_constants(
            name=name
        )

    def _bsdf(self, bsdf: Plugin) -> SurfaceShader:
        color, number = self._textures.color, self._textures.number
        match bsdf.type:
            case "diffuse":
                name = "diffuse_reflectance" if "diffuse_reflectance" in bsdf else "reflectance"
                return shaders.diffuse(color(bsdf, name, 0.5))
            case "conductor" | "roughconductor":
                reflectance = product(self._metal(bsdf), color(bsdf, "specular_reflectance", 1))
                return shaders.conductor(reflectance, self._alphas(bsdf))
            case "dielectric" | "roughdielectric":
                tint = color(bsdf, "specular_transmittance", 1)
                return self._tinted(shaders.dielectric(_eta(bsdf, "bk7"), self._alphas(bsdf), tint), bsdf)
            case "thindielectric":
                tint = color(bsdf, "specular_transmittance", 1)
                return self._tinted(shaders.thin_dielectric(_eta(bsdf, "bk7"), tint), bsdf)
            case "plastic" | "roughplastic" | "pplastic":
                eta, base = _eta(bsdf, "polypropylene"), color(bsdf, "diffuse_reflectance", 0.5)
                base = shaders.under_coat(base, eta) if bsdf.flag("nonlinear") else base
                return self._tinted(shaders.plastic(base, eta, self._alphas(bsdf)), bsdf)
            case "principled" | "principledthin":
                return self._principled(bsdf)
            case "hair":
                return self._hair(bsdf)
            case "null":
                return shaders.NO_SURFACE
            case "twosided":
                if len(bsdf.names_of("bsdf")) > 1:
                    self._notes.ignore("a second BSDF on the back")
                return self._inner(bsdf)
            case "mask":
                return shaders.masked(self._inner(bsdf), number(bsdf, "opacity", 0.5))
            case "blendbsdf":
                if len(pair := bsdf.all_nested("bsdf")) != 2:
                    bsdf.refuse("bsdf", "be given twice")
                first, second = map(self.shader, pair)
                return shaders.mixed(first, second, number(bsdf, "weight", 0.5), self._notes)
            case "bumpmap":
                heights = number(bsdf, next(iter(bsdf.names_of("texture")), ""), 0)  # It has any name.
                return replace(self._inner(bsdf), height=product(heights, bsdf.number("scale", 1)))
            case "normalmap" if isinstance(image := color(bsdf, "normalmap", 0), Image):
                return replace(self._inner(bsdf), normal_map=image)
        bsdf.drop(self._notes)
        return self._inner(bsdf) if bsdf.names_of("bsdf") else DEFAULT

    def _inner(self, wrapper: Plugin) -> SurfaceShader:
        if (inner := wrapper.nested("bsdf")) is None:
            wrapper.refuse("bsdf", "be given")
        return self.shader(inner)

    def _alphas(self, bsdf: Plugin) -> Alphas:
        if not bsdf.type.startswith("rough") and bsdf.type != "pplastic":
            return SMOOTH
        bsdf.skip("sample_visible")
        if (distribution := bsdf.text("distribution", "beckmann").lower()) != "ggx":
            self._notes.approximate(f"the distribution {excerpt(distribution)} as GGX")
        both = self._textures.number(bsdf, "alpha", 0.1)
        u, v = (
            self._textures.number(bsdf, name, 0) if name in bsdf else both for name in ("alpha_u", "alpha_v")
        )
        return u, v

    def _metal(self, bsdf: Plugin) -> Pattern:
        """Give its reflectance. By default it is a perfect mirror."""
        name = bsdf.text("material", "none").removesuffix("_palik").removesuffix("-e")
        eta: Pattern
        k: Pattern
        if name in CONDUCTORS:
            eta, k = CONDUCTORS[name]
        else:
            if name != "none":
                self._notes.ignore(f"the conductor {excerpt(name)}")
            eta, k = self._textures.color(bsdf, "eta", 0), self._textures.color(bsdf, "k", 1)
        return shaders.conductor_reflectance(eta, k)

    def _tinted(self, shader: SurfaceShader, bsdf: Plugin) -> SurfaceShader:
        tint = self._textures.color(bsdf, "specular_reflectance", 1)
        if not varies(tint) and typical(tint) == 1:
            return shader
        self._notes.approximate("the specular reflectance of dielectrics")
        return shader.with_patterns(specular_color=product(tint, shader.pattern("specular_color")))

    def _principled(self, bsdf: Plugin) -> SurfaceShader:
        """Burley's model (2012, 2015) has nearly the parameters of glTF's."""
        self._notes.approximate("principled BSDFs as glTF's material")
        bsdf.skip("flatness", "spec_tint", *(name for name in bsdf.values if name.endswith("_sampling_rate")))
        number = self._textures.number
        base = self._textures.color(bsdf, "base_color", 0.5)
        roughness = number(bsdf, "roughness", 0.5)
        alpha = apply(np.square, roughness)
        aspect = math.sqrt(1 - 0.9 * min(max(typical(number(bsdf, "anisotropic", 0)), 0), 1))
        amplitude = math.sqrt(0.08 * min(max(bsdf.number("specular", 0.5), 0), 10))
        eta = typical(number(bsdf, "eta", (1 + amplitude) / (1 - amplitude)))

        transmission = number(bsdf, "spec_trans", 0)
        is_thin = bsdf.type == "principledthin"
        if not is_thin and typical(transmission) > 0:  # Light crosses a solid's surface twice.
            base = blend(base, apply(shaders.root, base), transmission)

        shader = shaders.plastic(base, eta, (product(alpha, 1 / aspect), product(alpha, aspect)))
        layers = {
            "metallic": number(bsdf, "metallic", 0),
            "transmission": transmission,
            "clearcoat": product(number(bsdf, "clearcoat", 0), 0.25),
            "diffuse_transmission": product(number(bsdf, "diff_trans", 0), 0.5),
            "sheen_color": product(blend(1.0, base, number(bsdf, "sheen_tint", 0)), number(bsdf, "sheen", 0)),
        }
        layers = {name: layer for name, layer in layers.items() if varies(layer) or typical(layer) > 0}
        coat_alpha = blend(0.1, 0.001, number(bsdf, "clearcoat_gloss", 0))
        if "clearcoat" in layers:
            layers["clearcoat_roughness"] = apply(shaders.root, coat_alpha)
        if "diffuse_transmission" in layers:
            layers["diffuse_transmission_color"] = base
        if "sheen_color" in layers:
            shader = shader.with_constants(sheen_roughness=SHEEN_ROUGHNESS)
        return shader.with_patterns(**layers).with_constants(thin_walled=is_thin)

    def _hair(self, bsdf: Plugin) -> SurfaceShader:
        bsdf.skip(*bsdf.values)
        if "sigma_a" in bsdf:
            absorption = product(self._textures.color(bsdf, "sigma_a", 0), bsdf.number("scale", 1))
        else:
            absorption = shaders.melanin_absorption(
                bsdf.number("eumelanin", 1.3), bsdf.number("pheomelanin", 0.2)
            )
        return shaders.hair(shaders.hair_color(absorption), self._notes)


def _eta(bsdf: Plugin, default: str) -> float:
    return _index(bsdf, "int_ior", default) / _index(bsdf, "ext_ior", "air")


def _index(bsdf: Plugin, name: str, default: str) -> float:
    if name in bsdf and bsdf.values[name].kind != "string":
        return bsdf.positive(name, 1)
    if (substance := bsdf.text(name, default).lower()) not in INDICES_OF_REFRACTION:
        bsdf.refuse(name, f"be a number, or one of {', '.join(INDICES_OF_REFRACTION)}")
    return INDICES_OF_REFRACTION[substance]
