"""What surfaces are made of."""

import math
from dataclasses import dataclass, fields
from typing import ClassVar, Literal, get_args

from core.errors import located
from core.scene.arrays import Color
from core.scene.checks import ROUNDING
from core.scene.medium import Medium
from core.scene.parameters import (
    ALBEDO,
    SHARE,
    SWITCH,
    Bounded,
    Choice,
    Distance,
    Kind,
    Pair,
    Positive,
    Real,
    Rgb,
    Slider,
    parameter,
    parameters_of,
    settle_parameters,
)
from core.scene.texture import Texture, as_texture
from core.util.text import logger

log = logger(__name__)

AlphaMode = Literal["opaque", "mask", "blend"]
ALPHA_MODES: tuple[AlphaMode, ...] = get_args(AlphaMode)

# Which rays see a surface, where a rasteriser's tricks have to be honoured.
# - all: every ray, from both sides.
# - front: camera rays pass its back, which still reflects and casts shadows.
# - outline: an inverted hull. Camera rays see its front, and no other ray sees it.
# - backdrop: an unlit or emissive sky dome. It hides the environment, but no light. Its back is hidden.
Visibility = Literal["all", "front", "outline", "backdrop"]
VISIBILITIES: tuple[Visibility, ...] = get_args(Visibility)

ABBE_SCALE = 20.0  # glTF's dispersion is this over the Abbe number.
MAX_DISPERSION = 20.0  # An Abbe number of 1. Beyond it, red light's index of refraction could fall below 1.
DELTA_ALPHA = 1e-3  # Below this GGX alpha a surface is a perfect mirror: 32 bits cannot resolve the lobe.
SPECULAR_ALPHA = 0.151**2  # Up to this, a lobe casts caustics as a delta lobe does.
PANE_ALPHA = 0.101**2  # Up to this, shadow rays go straight through a pane.

WHITE = (1.0, 1.0, 1.0)
BLACK = (0.0, 0.0, 0.0)
IOR_SLIDER = Slider((1, 3), limits=(0.01, 100))
NORMAL_SCALE_SLIDER = Slider((0, 2), limits=(-100, 100), form="%.3g")


@dataclass(frozen=True, kw_only=True)
class Material:
    """glTF's metallic-roughness model and its extensions. Lambert, metal, glass and lamps are corners of it.

    A texture multiplies the value that it is named after. Its channels are those of glTF. Saved frames hold
    a hash of the textures in the order of their fields, so that order must stay.
    """

    is_hidden: ClassVar[bool] = False  # From the camera. Only the bulb of a light can be.

    name: str = ""
    # With this, the object only bounds its medium, and no other field has an effect.
    surfaceless: bool = parameter(
        False,
        SWITCH,
        "Kind",
        "A medium, such as smoke, fills the object and hides its surface. It should be closed.",
    )

    base_color: Color = parameter(
        (0.8, 0.8, 0.8),
        ALBEDO,
        "Base colour",
        "Of diffuse light, a metal's reflection, or glass.",
        noun="the base colour",
    )
    base_color_texture: Texture | None = None  # Its alpha multiplies `opacity`.
    metallic: float = parameter(
        0.0, SHARE, "Metallic", "0 is a dielectric, such as plastic, and 1 is a metal."
    )
    roughness: float = parameter(
        1.0, SHARE, "Roughness", "0 is polished, and 1 is matt. GGX alpha is its square."
    )
    metallic_roughness_texture: Texture | None = None  # Roughness in green, metalness in blue.
    normal_texture: Texture | None = None
    normal_scale: float = parameter(
        1.0,
        Real(),
        "Normal scale",
        "The strength of its normal map.",
        noun="the normal scale",
        slider=NORMAL_SCALE_SLIDER,
        is_shown=lambda material: material.normal_texture,
    )
    double_sided: bool = parameter(
        False, SWITCH, "Double-sided", "Its back emits too, and is never culled. Both sides always reflect."
    )
    visibility: Visibility = parameter(
        "all",
        Choice(VISIBILITIES),
        "Visibility",
        "With any but all, the camera passes a single-sided surface's back. Only it sees an outline, "
        "and an unlit or emissive backdrop casts no shadow.",
    )

    emission: Color = parameter(
        BLACK,
        Rgb("radiance"),
        "Strength",
        "The radiance that it emits.",
        group="Emission",
        noun="the emission",
        enables=True,
    )
    emission_texture: Texture | None = None
    unlit: bool = parameter(
        False,
        SWITCH,
        "Unlit",
        "It glows with its base colour, and reflects nothing.",
        group="Emission",
        enables=True,
    )

    ior: float = parameter(
        1.5,
        Positive(),
        "IOR",
        "The index of refraction: 1.33 for water, 1.5 for glass, 2.4 for diamond.",
        group="Specular",
        noun="the index of refraction",
        slider=IOR_SLIDER,
    )
    specular: float = parameter(
        1.0, SHARE, "Specular", "A dielectric's reflection. 0 leaves it purely diffuse.", group="Specular"
    )
    specular_texture: Texture | None = None  # Alpha.
    specular_color: Color = parameter(
        WHITE,
        Rgb("tint"),
        "Specular tint",
        "Tints that reflection, seen head-on.",
        group="Specular",
        noun="the specular colour",
    )
    specular_color_texture: Texture | None = None

    transmission: float = parameter(
        0.0, SHARE, "Transmission", "The share of the dielectric that is glass.", group="Glass", enables=True
    )
    transmission_texture: Texture | None = None  # Red.
    thin_walled: bool = parameter(
        False, SWITCH, "Thin-walled", "A pane or a bubble, rather than a solid.", group="Glass"
    )
    # Lengths are in world space.
    attenuation_distance: float = parameter(
        math.inf,
        Distance(),
        "Absorption",
        "The distance in the solid after which white light has the inner colour.",
        group="Glass",
        noun="the attenuation distance",
    )
    attenuation_color: Color = parameter(
        WHITE,
        ALBEDO,
        "Inner colour",
        "What absorption leaves of white.",
        group="Glass",
        noun="the attenuation colour",
    )
    # Only solid glass disperses. Its `ior` is then that at 587.6 nm.
    dispersion: float = parameter(
        0.0,
        Bounded(0, MAX_DISPERSION),
        "Dispersion",
        "Splits light into colours. It is 20 over the Abbe number: about 0.33 for crown glass.",
        group="Glass",
        noun="the dispersion",
        slider=Slider((0, 2)),
    )

    # It fills solid glass, or an object that is `surfaceless`.
    medium: Medium | None = parameter(
        None,
        Kind(),
        "Filled",
        "A medium inside solid glass, as in murky water. Only scattered rays can light it.",
        group="Medium",
        enables=True,
    )

    subsurface: float = parameter(
        0.0,
        SHARE,
        "Subsurface",
        "The share of the diffuse light that first scatters inside the object, as in wax or skin.",
        group="Subsurface",
        enables=True,
    )
    subsurface_radius: Color = parameter(
        (0.1, 0.1, 0.1),
        Rgb("length"),
        "Radius",
        "The mean free path inside, and the colours that travel furthest, as red does in skin.",
        group="Subsurface",
        noun="the subsurface radius",
    )

    diffuse_transmission: float = parameter(
        0.0,
        SHARE,
        "Share",
        "The share of the diffuse light that leaves from the other side, as through a leaf or paper.",
        group="Diffuse transmission",
        enables=True,
    )
    diffuse_transmission_texture: Texture | None = None  # Alpha.
    diffuse_transmission_color: Color = parameter(
        WHITE,
        ALBEDO,
        "Colour",
        "Tints that light.",
        group="Diffuse transmission",
        noun="the diffuse transmission colour",
    )
    diffuse_transmission_color_texture: Texture | None = None

    alpha_mode: AlphaMode = parameter(
        "opaque",
        Choice(ALPHA_MODES),
        "Mode",
        "Opaque ignores the opacity. A mask cuts holes, and blend lets a share of the light through.",
        group="Opacity",
        enables=True,
    )
    opacity: float = parameter(
        1.0, SHARE, "Opacity", "The base colour texture's alpha multiplies it.", group="Opacity"
    )
    alpha_cutoff: float = parameter(
        0.5,
        Real(),
        "Cutoff",
        "There is a hole where the opacity is less.",
        group="Opacity",
        slider=Slider((0, 1)),
        is_shown=lambda material: material.alpha_mode == "mask",
    )

    clearcoat: float = parameter(
        0.0, SHARE, "Clearcoat", "A layer of varnish over all else.", group="Clearcoat", enables=True
    )
    clearcoat_texture: Texture | None = None  # Red.
    clearcoat_roughness: float = parameter(
        0.0, SHARE, "Coat roughness", "Of the varnish alone.", group="Clearcoat"
    )
    clearcoat_roughness_texture: Texture | None = None  # Green.
    clearcoat_normal_texture: Texture | None = None
    clearcoat_normal_scale: float = parameter(
        1.0,
        Real(),
        "Normal scale",
        "The strength of its normal map.",
        group="Clearcoat",
        slider=NORMAL_SCALE_SLIDER,
        is_shown=lambda material: material.clearcoat_normal_texture,
    )

    sheen_color: Color = parameter(
        BLACK,
        ALBEDO,
        "Sheen colour",
        "The soft rim of cloth. Black turns it off.",
        group="Sheen",
        noun="the sheen colour",
        enables=True,
    )
    sheen_color_texture: Texture | None = None
    sheen_roughness: float = parameter(
        0.0, SHARE, "Spread", "Its roughness: how far it reaches from the rim.", group="Sheen"
    )
    sheen_roughness_texture: Texture | None = None  # Alpha.

    anisotropy: float = parameter(
        0.0,
        SHARE,
        "Anisotropy",
        "Stretches highlights, as on brushed metal.",
        group="Anisotropy",
        enables=True,
    )
    anisotropy_rotation: float = parameter(
        0.0,
        Real(),
        "Direction",
        "Turns the stretch from the tangent towards the bitangent, in degrees.",
        group="Anisotropy",
        slider=Slider((-180, 180), limits=(-360, 360), form="%.0f°"),
    )
    anisotropy_texture: Texture | None = None  # A direction in red and green, and the strength in blue.

    iridescence: float = parameter(
        0.0,
        SHARE,
        "Iridescence",
        "The colours of a thin film, such as soap or oil.",
        group="Iridescence",
        enables=True,
    )
    iridescence_texture: Texture | None = None  # Red.
    iridescence_ior: float = parameter(
        1.3,
        Positive(),
        "Film IOR",
        "The film's index of refraction.",
        group="Iridescence",
        noun="the iridescent film's index of refraction",
        slider=IOR_SLIDER,
    )
    # The least and the greatest, in nanometres. Without a texture, the second counts.
    iridescence_thickness: tuple[float, float] = parameter(
        (100.0, 400.0),
        Pair(0, 1e6),
        "Thickness",
        "The film's. With a texture, where that is white.",
        group="Iridescence",
        noun="the iridescent film's thickness",
        slider=Slider((0, 1200), form="%.0f nm"),
    )
    iridescence_thickness_texture: Texture | None = None  # Green blends between the two.

    def __post_init__(self) -> None:
        settle_parameters(self, MATERIAL_PARAMETERS)
        for slot in TEXTURE_SLOTS:
            if (texture := getattr(self, slot)) is not None:
                with located(slot):
                    texture = as_texture(texture, slot)
                object.__setattr__(self, slot, texture.in_bytes(is_color=slot in SRGB_SLOTS))
        for name in _ALBEDOS:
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
        """The textures that it has, by the name of their field."""
        return {slot: texture for slot in TEXTURE_SLOTS if (texture := getattr(self, slot))}

    @property
    def is_solid_glass(self) -> bool:
        return self.transmission > 0 and not self.thin_walled and not self.unlit and not self.surfaceless

    @property
    def is_single_sided(self) -> bool:
        """Whether back-face culling applies to it. Glass needs its far side."""
        return not (self.double_sided or self.transmission or self.surfaceless)

    @property
    def hides_back(self) -> bool:
        return self.visibility != "all" and self.is_single_sided

    @property
    def is_outline(self) -> bool:
        """A lamp cannot be one, since light samples would find what paths cannot."""
        return self.visibility == "outline" and self.is_single_sided and not any(self.emission)

    @property
    def is_backdrop(self) -> bool:
        return self.visibility == "backdrop" and self.unlit != any(self.emission)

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
        may_be_smooth = self.roughness**2 <= PANE_ALPHA or self.metallic_roughness_texture is not None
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


MATERIAL_PARAMETERS = parameters_of(Material)
_ALBEDOS = tuple(name for name, declared in MATERIAL_PARAMETERS.items() if declared.kind == ALBEDO)
TEXTURE_SLOTS = tuple(field.name for field in fields(Material) if field.name.endswith("_texture"))
SRGB_SLOTS = ("emission_texture", *(slot for slot in TEXTURE_SLOTS if slot.endswith("_color_texture")))
