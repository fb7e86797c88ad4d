"""Materials and their textures."""

import math
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from core.device import Array
from core.device.language import u32, vec2, vec3
from core.scene import Material, Texture
from core.scene.casters import casts_caustics
from core.scene.color import from_srgb
from core.scene.features import SceneFeatures
from core.scene.idle import scatters_below_surface
from core.scene.material import ABBE_SCALE, ALPHA_MODES, SRGB_SLOTS, TEXTURE_SLOTS
from core.shading.lobes.albedo import ALBEDO_FILE, Albedos
from core.shading.material import Materials, Parameters
from core.shading.material_stack import AIR, StackCodes
from core.shading.texture import NO_TEXTURE, TextureMap

DARKEST = 1e-30  # Stands for a channel of zero, which has no logarithm.

# An image that is still there for an earlier state of the scene, or for another renderer, is used again.
_on_device: WeakValueDictionary[Texture, Array[u32]] = WeakValueDictionary()


def upload_materials(
    materials: Sequence[Material], features: SceneFeatures, with_holes: Collection[int] = ()
) -> Materials:
    """`with_holes` has the indices of the solid glasses that alpha cuts into."""
    textures = _Textures()
    rows = [_derived(material) | textures.add_all(material) for material in materials]
    table = Parameters.table(len(materials))
    for name in Parameters.fields.keys() - {"has_holes", "padding"} if materials else ():
        table[name] = [
            row[name] if name in row else getattr(m, name) for m, row in zip(materials, rows, strict=True)
        ]
    table["has_holes"][list(with_holes)] = True
    maps = Array[TextureMap].of(textures.maps)
    hides_backs = any(material.hides_back or material.is_hidden for material in materials)
    has_glass = any(material.transmission and not material.is_hidden for material in materials)
    behind_glass = has_glass and any(material.hides_back for material in materials)
    parameters = Array[Parameters].of(table)
    return Materials(parameters, maps, _stack_codes(materials), hides_backs, behind_glass, features)


@cache
def upload_albedos() -> Albedos:
    return Albedos(Array[float].of(np.load(ALBEDO_FILE)))


def _stack_codes(materials: Sequence[Material]) -> StackCodes:
    """Number the materials that a path can be inside."""
    encloses = np.array([material.is_solid_glass or material.surfaceless for material in materials], bool)
    coded = np.flatnonzero(encloses)
    codes = np.cumsum(encloses) * encloses
    width = max(len(coded).bit_length(), 1)
    return StackCodes(Array[u32].of(codes), Array[int].of(np.append(AIR, coded)), width)


def _derived(material: Material) -> dict[str, Any]:
    """The parameters that are not simply the material's attribute of the same name."""
    turn = math.radians(material.anisotropy_rotation)
    normal_scale = material.normal_scale if material.normal_texture else 0.0
    coat_scale = material.clearcoat_normal_scale if material.clearcoat_normal_texture else 0.0
    return {
        "casts_caustics": casts_caustics(material),
        "alpha_mode": ALPHA_MODES.index(material.alpha_mode),
        "absorption": [
            -math.log(max(c, DARKEST)) / material.attenuation_distance for c in material.attenuation_color
        ],
        "normal": (normal_scale, normal_scale, 1.0),
        "clearcoat_normal": (coat_scale, coat_scale, 1.0),
        "anisotropy_direction": (math.cos(turn), math.sin(turn)),
        "min_film_thickness": material.iridescence_thickness[0],
        "film_thickness": material.iridescence_thickness[1],
        "subsurface": material.subsurface if scatters_below_surface(material) else 0.0,
        "ior_spread": (material.ior - 1) * material.dispersion / ABBE_SCALE if material.disperses else 0.0,
    }


class _Textures:
    """Uploads each image once, however many textures and materials use it."""

    def __init__(self) -> None:
        self.maps: list[TextureMap] = []
        self._images: dict[int, Array[u32]] = {}
        self._srgb = Array[float].of(from_srgb(np.arange(256) / 255))

    def add_all(self, material: Material) -> dict[str, int]:
        """The parameters that say where the material's textures are. Emission is kept out of their range."""
        first = len(self.maps)
        textures = material.textures
        emission = textures.pop("emission_texture", None)
        indices = {slot: self._add(texture, slot) for slot, texture in textures.items()}
        return {
            "first_texture": first,
            "texture_count": len(indices),
            "base_color_texture": indices.get("base_color_texture", NO_TEXTURE),
            "emission_texture": self._add(emission, "emission_texture") if emission else NO_TEXTURE,
        }

    def _add(self, texture: Texture, slot: str) -> int:
        pixels = texture.pixels
        if id(pixels) not in self._images:
            texels = _on_device.get(texture.original) or Array[u32].of(
                np.ascontiguousarray(pixels).view(np.uint32)
            )
            self._images[id(pixels)] = texels
        _on_device[texture.original] = self._images[id(pixels)]
        to_u, to_v = texture.uv_transform
        self.maps.append(
            TextureMap(
                texels=self._images[id(pixels)],
                from_srgb=self._srgb,
                width=pixels.shape[1],
                height=pixels.shape[0],
                wrap_u=texture.wrap_u,
                wrap_v=texture.wrap_v,
                to_u=vec3(*to_u),
                nearest=texture.nearest,
                to_v=vec3(*to_v),
                uses_second_uvs=texture.uv_set == 1,
                slot=TEXTURE_SLOTS.index(slot),
                is_srgb=slot in SRGB_SLOTS,
                padding=vec2(0.0),
            )
        )
        return len(self.maps) - 1
