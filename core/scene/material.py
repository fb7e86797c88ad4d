"""What surfaces are made of."""

import math
from dataclasses import dataclass, fields
from typing import Literal, get_args

from core.errors import SceneError
from core.scene.arrays import Color
from core.scene.checks import (
    ROUNDING,
    check_number,
    check_positive,
    check_type,
    settle_color,
    settle_number,
    settle_vector,
)
from core.scene.medium import Medium
from core.scene.texture import Texture
from core.util.text import logger

log = logger(__name__)

AlphaMode = Literal["opaque", "mask", "blend"]
ALPHA_MODES: tuple[AlphaMode, ...] = get_args(AlphaMode)

ABBE_SCALE = 20.0  # glTF's dispersion is this over the Abbe number.
MAX_DISPERSION = 20.0  # An Abbe number of 1. Beyond it, red light's index of refraction could fall below 1.
DELTA_ALPHA = 1e-3  # Below this GGX alpha a surface is a perfect mirror: 32 bits cannot resolve the lobe.

# The fields that run from 0 to 1.
SHARES = (
    *("metallic", "roughness", "specular", "transmission", "opacity"),
    *("clearcoat", "clearcoat_roughness", "sheen_roughness", "anisotropy", "iridescence"),
    *("diffuse_transmission", "subsurface"),
)


@dataclass(frozen=True, kw_only=True)
class Material:
    """glTF's metallic-roughness model and its extensions. Lambert, metal, glass and lamps are corners of it.

    A texture multiplies the value that it is named after. Its channels are those of glTF.
    """

    name: str = ""
    base_color: Color = (0.8, 0.8, 0.8)
    base_color_texture: Texture | None = None  # Its alpha multiplies `opacity`.
    metallic: float = 0.0
    roughness: float = 1.0  # GGX alpha is its square.
    metallic_roughness_texture: Texture | None = None  # Roughness in green, metalness in blue.
    normal_texture: Texture | None = None
    normal_scale: float = 1.0
    emission: Color = (0.0, 0.0, 0.0)  # Radiance.
    emission_texture: Texture | None = None
    double_sided: bool = False  # Whether the back emits too, and is never culled. Both sides always reflect.
    unlit: bool = False  # It glows with its base colour, and reflects nothing.

    alpha_mode: AlphaMode = "opaque"
    opacity: float = 1.0
    alpha_cutoff: float = 0.5  # A mask is there wherever its opacity is at least this.

    ior: float = 1.5
    specular: float = 1.0  # The strength of a dielectric's reflection; 0 leaves pure Lambert.
    specular_texture: Texture | None = None  # Alpha.
    specular_color: Color = (1.0, 1.0, 1.0)
    specular_color_texture: Texture | None = None

    transmission: float = 0.0  # The share of the dielectric that is glass, tinted by `base_color`.
    transmission_texture: Texture | None = None  # Red.
    thin_walled: bool = False  # Otherwise the surface bounds a solid.
    attenuation_color: Color = (1.0, 1.0, 1.0)  # What is left of white after that distance in the solid.
    attenuation_distance: float = math.inf  # In world space.
    dispersion: float = 0.0  # Of solid glass: 20 over the Abbe number. `ior` is then that at 587.6 nm.

    medium: Medium | None = None  # It fills solid glass, or an object that is `surfaceless`.
    surfaceless: bool = False  # The object only bounds its medium, and no other field has an effect.

    diffuse_transmission: float = 0.0  # The share of the diffuse light that leaves from the other side.
    diffuse_transmission_texture: Texture | None = None  # Alpha.
    diffuse_transmission_color: Color = (1.0, 1.0, 1.0)
    diffuse_transmission_color_texture: Texture | None = None

    subsurface: float = 0.0  # The share of the diffuse reflection that first wanders through the object.
    subsurface_radius: Color = (0.1, 0.1, 0.1)  # Its mean free path there, in world space.

    clearcoat: float = 0.0
    clearcoat_texture: Texture | None = None  # Red.
    clearcoat_roughness: float = 0.0
    clearcoat_roughness_texture: Texture | None = None  # Green.
    clearcoat_normal_texture: Texture | None = None
    clearcoat_normal_scale: float = 1.0

    sheen_color: Color = (0.0, 0.0, 0.0)
    sheen_color_texture: Texture | None = None
    sheen_roughness: float = 0.0
    sheen_roughness_texture: Texture | None = None  # Alpha.

    anisotropy: float = 0.0
    anisotropy_rotation: float = 0.0  # Degrees, from the tangent towards the bitangent.
    anisotropy_texture: Texture | None = None  # A direction in red and green, and the strength in blue.

    iridescence: float = 0.0
    iridescence_texture: Texture | None = None  # Red.
    iridescence_ior: float = 1.3
    iridescence_thickness: tuple[float, float] = (100.0, 400.0)  # Nanometres. Without a texture, the second.
    iridescence_thickness_texture: Texture | None = None  # Green blends between the two.

    def __post_init__(self) -> None:
        settle_color(self, "base_color", "the base colour")
        settle_color(self, "emission", "the emission")
        for kind in ("specular", "sheen", "attenuation", "diffuse_transmission"):
            settle_color(self, f"{kind}_color", f"the {kind.replace('_', ' ')} colour")
        for share in SHARES:
            settle_number(self, share, share, 0, 1)
        check_positive("the index of refraction", self.ior)
        check_positive("the iridescent film's index of refraction", self.iridescence_ior)
        if self.attenuation_distance != math.inf:
            check_positive("the attenuation distance", self.attenuation_distance)
        settle_number(self, "dispersion", "the dispersion", 0, MAX_DISPERSION)
        settle_color(self, "subsurface_radius", "the subsurface radius")
        check_number("the normal scale", self.normal_scale)
        for name in ("clearcoat_normal_scale", "anisotropy_rotation", "alpha_cutoff"):
            check_number(name, getattr(self, name))
        settle_vector(self, "iridescence_thickness", "the iridescent film's thickness", length=2)
        for thickness in self.iridescence_thickness:
            check_number("the iridescent film's thickness", thickness, 0, 1e6)
        for slot in TEXTURE_SLOTS:
            if (texture := getattr(self, slot)) is not None:
                check_type(slot, texture, Texture, "a Texture")
        if self.alpha_mode not in ALPHA_MODES:
            raise SceneError(f"alpha_mode must be one of {', '.join(ALPHA_MODES)}, not {self.alpha_mode!r}")
        for name in ("base_color", "sheen_color", "attenuation_color", "diffuse_transmission_color"):
            self._keep_below_one(name)

    def _keep_below_one(self, name: str) -> None:
        color = getattr(self, name)
        if max(color) > 1 + ROUNDING:
            log.warning(
                "material %r: an albedo above 1 would create light, so %s is clamped to 1", self.name, color
            )
        if max(color) > 1:
            object.__setattr__(self, name, tuple(min(value, 1.0) for value in color))

    @property
    def textures(self) -> dict[str, Texture]:
        """Those that it has, by the name of their field."""
        return {slot: texture for slot in TEXTURE_SLOTS if (texture := getattr(self, slot))}

    @property
    def is_solid_glass(self) -> bool:
        return self.transmission > 0 and not self.thin_walled and not self.unlit and not self.surfaceless

    @property
    def disperses(self) -> bool:
        return self.dispersion > 0 and self.ior > 1 and self.is_solid_glass

    @property
    def filling(self) -> Medium | None:
        """Its medium, if that has an effect."""
        return self.medium if self.surfaceless or self.is_solid_glass else None

    @property
    def may_be_pane(self) -> bool:
        """Whether light can go straight through it somewhere: whether it is thin glass, and may be smooth."""
        may_be_smooth = self.roughness**2 <= DELTA_ALPHA or self.metallic_roughness_texture is not None
        return self.transmission > 0 and self.thin_walled and may_be_smooth and not self.unlit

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

    @staticmethod
    def volume(medium: Medium, name: str = "") -> "Material":
        return Material(name=name, medium=medium, surfaceless=True)

    @staticmethod
    def wax(color: Color, radius: Color, name: str = "") -> "Material":
        return Material(name=name, base_color=color, specular=0.0, subsurface=1.0, subsurface_radius=radius)


TEXTURE_SLOTS = tuple(field.name for field in fields(Material) if field.name.endswith("_texture"))
SRGB_SLOTS = ("emission_texture", *(slot for slot in TEXTURE_SLOTS if slot.endswith("_color_texture")))
