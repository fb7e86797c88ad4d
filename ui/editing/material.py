"""The editor of a material's values. Each group returns its fields by name, as the user leaves them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from imgui_bundle import imgui

from core.scene import Material, Medium
from core.scene.idle import idle_fields
from core.scene.material import ALPHA_MODES, MAX_DISPERSION
from ui.editing.medium import MediumEditor
from ui.editing.widgets import Tinted, color, distance_or_none, name_field, share, switch
from ui.panels.widgets import choice, note, slider, warning

Values = dict[str, Any]

KINDS = {False: "Surface", True: "Medium"}  # By `surfaceless`.
FIRST_DEPTH = 4.0  # Of a new medium, in mean free paths: thick smoke that still shows what is behind it.
FIRST_RADIUS = 0.05  # Of subsurface scattering, as a share of the object's size.


class MaterialEditor:
    """Draws all the fields of a material, and lists its textures."""

    def __init__(self, scene_size: float, ask_for_grid: Callable[[], object]) -> None:
        self._scene_size = scene_size
        self._glow, self._radius = Tinted(), Tinted()
        self._medium = MediumEditor(ask_for_grid, first_depth=FIRST_DEPTH)
        self._was_filled = False  # Whether its surface held a medium, when the user took that surface away.

    def edit(self, material: Material, size: float) -> Material:
        """Returns `material` itself unless the user changes it. `size` is that of the selected object."""
        values: Values = {"name": name_field("Name", material.name, "What the list of materials calls it.")}
        explanation = "A medium, such as smoke, fills the object and hides its surface. It should be closed."
        surfaceless = choice("Kind", material.surfaceless, KINDS, explanation)
        if material.surfaceless:
            values["medium"] = self._edit_volume(material, size)
        else:
            values |= self._edit_surface(material, size)
        if surfaceless != material.surfaceless:
            values |= self._other_kind(material, size)
        changes = {name: value for name, value in values.items() if value != getattr(material, name)}
        return replace(material, **changes) if changes else material

    def _other_kind(self, material: Material, size: float) -> Values:
        """The fields of the surface stay, so that it can come back."""
        if material.surfaceless:
            return {"surfaceless": False, "medium": material.medium if self._was_filled else None}
        self._was_filled = material.medium is not None
        return {"surfaceless": True, "medium": material.medium or self._medium.last_or_new(size)}

    def _edit_volume(self, material: Material, size: float) -> Medium | None:
        if material.medium:
            return self._medium.edit(material.medium, size)
        return self._medium.edit_optional(None, size, "Without a medium, it cannot be seen.")

    def _edit_surface(self, material: Material, size: float) -> Values:
        values = _surface(material)
        for title, in_use, edit in (
            ("Emission", any(material.emission) or material.unlit, self._emission),
            ("Specular", False, _specular),
            ("Glass", material.transmission > 0, lambda m: _glass(m, self._scene_size)),
            ("Medium", material.medium is not None, lambda m: self._filling(m, size)),
            ("Subsurface", material.subsurface > 0, lambda m: self._subsurface(m, size)),
            ("Diffuse transmission", material.diffuse_transmission > 0, _diffuse_transmission),
            ("Opacity", material.alpha_mode != "opaque", _opacity),
            ("Clearcoat", material.clearcoat > 0, _clearcoat),
            ("Sheen", any(material.sheen_color), _sheen),
            ("Anisotropy", material.anisotropy > 0, _anisotropy),
            ("Iridescence", material.iridescence > 0, _iridescence),
        ):
            if _group(f"{title}{'  •' if in_use else ''}###{title} group"):
                imgui.push_id(title)
                group = edit(material)
                _warn_of_idle(material, group)
                values |= group
                imgui.pop_id()
        if material.textures and _group(f"Textures ({len(material.textures)})###Textures"):
            _list_textures(material)
        return values

    def _emission(self, material: Material) -> Values:
        return {
            "emission": self._glow.edit("Strength", material.emission, "The radiance that it emits."),
            "unlit": switch("Unlit", material.unlit, "It glows with its base colour, and reflects nothing."),
        }

    def _filling(self, m: Material, size: float) -> Values:
        explanation = "A medium inside solid glass, as in murky water. Only scattered rays can light it."
        return {"medium": self._medium.edit_optional(m.medium, size, explanation)}

    def _subsurface(self, m: Material, size: float) -> Values:
        wanders = "The share of the diffuse light that wanders through the object first, as in wax or skin."
        strength = share("Subsurface", m.subsurface, wanders)
        travels = "The mean free path inside, and the colours that travel furthest, as red does in skin."
        radius = self._radius.edit("Radius", m.subsurface_radius, travels, min_step=size / 1e4)
        if strength and not m.subsurface and radius == Material.subsurface_radius:
            first = float(f"{FIRST_RADIUS * size:.2g}")  # The default knows nothing of the scene's units.
            radius = (first, first, first)
        return {"subsurface": strength, "subsurface_radius": radius}


def _warn_of_idle(material: Material, group: Values) -> None:
    for name, reason in idle_fields(material).items():
        if name in group:
            warning(f"The {name.replace('_', ' ')} has no effect, since {reason}.")


def _group(title: str) -> bool:
    """A heading that folds, without the bar of the section that it is in."""
    imgui.push_style_color(imgui.Col_.header, (0, 0, 0, 0))
    is_open = imgui.collapsing_header(title)
    imgui.pop_style_color()
    return is_open


def _surface(m: Material) -> Values:
    values: Values = {
        "base_color": color("Base colour", m.base_color, "Of diffuse light, a metal's reflection, or glass."),
        "metallic": share("Metallic", m.metallic, "0 is a dielectric, such as plastic, and 1 is a metal."),
        "roughness": share("Roughness", m.roughness, "0 is polished, and 1 is matt."),
    }
    if m.normal_texture:
        values["normal_scale"] = _bumps(m.normal_scale)
    explanation = "Its back emits too, and is never culled. Both sides always reflect."
    return values | {"double_sided": switch("Double-sided", m.double_sided, explanation)}


def _specular(m: Material) -> Values:
    return {
        "ior": _index(
            "IOR", m.ior, "The index of refraction: 1.33 for water, 1.5 for glass, 2.4 for diamond."
        ),
        "specular": share("Specular", m.specular, "A dielectric's reflection. 0 leaves it purely diffuse."),
        "specular_color": color("Specular tint", m.specular_color, "Tints that reflection, seen head-on."),
    }


def _glass(m: Material, scene_size: float) -> Values:
    return {
        "transmission": share("Transmission", m.transmission, "The share of the dielectric that is glass."),
        "thin_walled": switch("Thin-walled", m.thin_walled, "A pane or a bubble, rather than a solid."),
        "attenuation_distance": distance_or_none(
            "Absorption",
            m.attenuation_distance,
            "The distance in the solid after which white light has the inner colour.",
            first=scene_size / 10,
        ),
        "attenuation_color": color("Inner colour", m.attenuation_color, "What absorption leaves of white."),
        "dispersion": slider(
            "Dispersion",
            m.dispersion,
            (0, 2),
            "Splits light into colours. It is 20 over the Abbe number: about 0.33 for crown glass.",
            limits=(0, MAX_DISPERSION),
            form="%.3f",
        ),
    }


def _diffuse_transmission(m: Material) -> Values:
    passes = "The share of the diffuse light that leaves from the other side, as through a leaf or paper."
    return {
        "diffuse_transmission": share("Share", m.diffuse_transmission, passes),
        "diffuse_transmission_color": color("Colour", m.diffuse_transmission_color, "Tints that light."),
    }


def _opacity(m: Material) -> Values:
    modes = "Opaque ignores the opacity. A mask cuts holes, and blend lets a share of the light through."
    values = {
        "alpha_mode": choice("Mode", m.alpha_mode, {mode: mode for mode in ALPHA_MODES}, modes),
        "opacity": share("Opacity", m.opacity, "The base colour texture's alpha multiplies it."),
    }
    if m.alpha_mode == "mask":
        values["alpha_cutoff"] = share("Cutoff", m.alpha_cutoff, "There is a hole where the opacity is less.")
    elif m.alpha_mode == "opaque" and values["opacity"] != m.opacity:
        values["alpha_mode"] = "blend"  # Or the slider would have no effect.
    return values


def _clearcoat(m: Material) -> Values:
    values = {
        "clearcoat": share("Clearcoat", m.clearcoat, "A layer of varnish over all else."),
        "clearcoat_roughness": share("Coat roughness", m.clearcoat_roughness, "Of the varnish alone."),
    }
    if m.clearcoat_normal_texture:
        values["clearcoat_normal_scale"] = _bumps(m.clearcoat_normal_scale)
    return values


def _sheen(m: Material) -> Values:
    return {
        "sheen_color": color("Sheen colour", m.sheen_color, "The soft rim of cloth. Black turns it off."),
        "sheen_roughness": share(
            "Spread", m.sheen_roughness, "Its roughness: how far it reaches from the rim."
        ),
    }


def _anisotropy(m: Material) -> Values:
    turn = "Turns the stretch from the tangent towards the bitangent."
    return {
        "anisotropy": share("Anisotropy", m.anisotropy, "Stretches highlights, as on brushed metal."),
        "anisotropy_rotation": slider(
            "Direction", m.anisotropy_rotation, (-180, 180), turn, limits=(-360, 360), form="%.0f°"
        ),
    }


def _iridescence(m: Material) -> Values:
    values: Values = {
        "iridescence": share(
            "Iridescence", m.iridescence, "The colours of a thin film, such as soap or oil."
        ),
        "iridescence_ior": _index("Film IOR", m.iridescence_ior, "The film's index of refraction."),
    }
    thinnest, thickest = m.iridescence_thickness
    thickest = _thickness("Thickness", thickest, "The film's. With a texture, where that is white.")
    if m.iridescence_thickness_texture:
        thinnest = _thickness("Thinnest", thinnest, "The film's thickness where its texture is black.")
    return values | {"iridescence_thickness": (thinnest, thickest)}


def _list_textures(material: Material) -> None:
    for slot, texture in material.textures.items():
        height, width, _ = texture.pixels.shape
        name = slot.removesuffix("_texture").replace("_", " ").replace("color", "colour")
        imgui.text_wrapped(f"{name.capitalize()}: {width}×{height}")
    note("A texture multiplies the value that it is named after.")


def _bumps(scale: float) -> float:
    return slider("Normal scale", scale, (0, 2), "The strength of its normal map.", limits=(-100, 100))


def _index(label: str, ior: float, explanation: str) -> float:
    return slider(label, ior, (1, 3), explanation, limits=(0.01, 100), form="%.3f")


def _thickness(label: str, nanometres: float, explanation: str) -> float:
    return slider(label, nanometres, (0, 1200), explanation, limits=(0, 1e6), form="%.0f nm")
