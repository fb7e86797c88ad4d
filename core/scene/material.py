"""What surfaces are made of."""

import logging
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Bytes, Color
from core.scene.checks import check_color, check_number, check_positive, check_shape

log = logging.getLogger(__name__)


class Wrap(IntEnum):
    REPEAT = 0
    CLAMP = 1
    MIRROR = 2


@dataclass(frozen=True, eq=False)
class Texture:
    """An image and how to sample it. (0, 0) is the top left corner, as in glTF.

    The slot that holds it says what the bytes mean: colours are sRGB, and all else is linear.
    """

    pixels: Bytes  # Height × width × RGBA. Textures that share this array share device memory.
    wrap_u: Wrap = Wrap.REPEAT
    wrap_v: Wrap = Wrap.REPEAT
    nearest: bool = False  # Otherwise bilinear.

    def __post_init__(self) -> None:
        check_shape("a texture", self.pixels, None, None, 4)
        if self.pixels.dtype != np.uint8:
            raise SceneError(f"a texture must hold uint8, not {self.pixels.dtype}")


@dataclass(frozen=True, kw_only=True)
class Material:
    """glTF's metallic-roughness model. Lambert, metal, glass and lamps are corners of it."""

    name: str = ""
    base_color: Color = (0.8, 0.8, 0.8)
    metallic: float = 0.0
    roughness: float = 1.0  # GGX alpha is its square.
    ior: float = 1.5
    specular: float = 1.0  # The strength of a dielectric's reflection; 0 leaves pure Lambert.
    specular_color: Color = (1.0, 1.0, 1.0)
    transmission: float = 0.0  # The share of the dielectric that is solid glass, tinted by `base_color`.
    emission: Color = (0.0, 0.0, 0.0)  # Radiance.
    double_sided: bool = False  # Whether the back emits too. Both sides always reflect.

    base_color_texture: Texture | None = None
    metallic_roughness_texture: Texture | None = None  # Roughness in green, metalness in blue.
    normal_texture: Texture | None = None
    normal_scale: float = 1.0
    emission_texture: Texture | None = None

    def __post_init__(self) -> None:
        check_color("the base colour", self.base_color)
        check_color("the specular colour", self.specular_color)
        check_color("the emission", self.emission)
        for share in ("metallic", "roughness", "specular", "transmission"):
            check_number(share, getattr(self, share), 0, 1)
        check_positive("the index of refraction", self.ior)
        check_number("the normal scale", self.normal_scale)
        if max(self.base_color) > 1:
            log.warning(
                "material %r: an albedo above 1 would create light, so %s is clamped to 1",
                self.name,
                self.base_color,
            )
            object.__setattr__(self, "base_color", tuple(min(value, 1.0) for value in self.base_color))

    @staticmethod
    def diffuse(color: Color, name: str = "") -> "Material":
        return Material(name=name, base_color=color, specular=0.0)

    @staticmethod
    def emitter(radiance: Color, name: str = "") -> "Material":
        return Material(name=name, base_color=(0.0, 0.0, 0.0), specular=0.0, emission=radiance)

    @staticmethod
    def metal(color: Color, roughness: float = 0.0, name: str = "") -> "Material":
        return Material(name=name, base_color=color, metallic=1.0, roughness=roughness)

    @staticmethod
    def glass(color: Color, ior: float = 1.5, roughness: float = 0.0, name: str = "") -> "Material":
        return Material(name=name, base_color=color, transmission=1.0, ior=ior, roughness=roughness)
