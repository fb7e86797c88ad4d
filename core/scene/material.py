"""What surfaces are made of."""

from dataclasses import dataclass
from enum import IntEnum

from core.scene.arrays import Bytes, Color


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
