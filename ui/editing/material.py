"""The editor of a material's values. Its rows and groups follow from the declarations of `Material`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from imgui_bundle import imgui

from core.scene import Material, Medium
from core.scene.idle import idle_fields
from core.scene.material import MATERIAL_PARAMETERS
from core.scene.parameters import Distance, Parameter
from ui.editing.medium import MediumEditor
from ui.editing.parameters import ParameterRows, slider_row
from ui.editing.textures import edit_textures
from ui.editing.widgets import distance_or_none, name_field
from ui.panels.widgets import choice, warning

Values = dict[str, Any]  # Fields of a material by name, as the user leaves them.

KINDS = {False: "Surface", True: "Medium"}  # By `surfaceless`.
FIRST_DEPTH = 4.0  # Of a new medium, in mean free paths: thick smoke that still shows what is behind it.
FIRST_RADIUS = 0.05  # Of subsurface scattering, as a share of the object's size.


class MaterialEditor:
    """Draws all the fields of a material, and its textures."""

    def __init__(
        self, scene_size: float, ask_for_grid: Callable[[], object], ask_for_texture: Callable[[str], object]
    ) -> None:
        self._scene_size = scene_size
        self._ask_for_texture = ask_for_texture
        self._rows = ParameterRows()
        self._medium = MediumEditor(ask_for_grid, first_depth=FIRST_DEPTH)
        self._was_filled = False  # Whether its surface held a medium, when the user took that surface away.

    def edit(self, material: Material, size: float) -> Material:
        """Returns `material` itself unless the user changes it. `size` is that of the selected object."""
        values: Values = {"name": name_field("Name", material.name, "What the list of materials calls it.")}
        kind = MATERIAL_PARAMETERS["surfaceless"]
        surfaceless = choice(kind.label, material.surfaceless, KINDS, kind.help)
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
        values = self._edit_group(material, "", size)
        if _heading(f"Textures{'  •' if material.textures else ''}###Textures"):
            values |= edit_textures(material, self._ask_for_texture)
        for title in dict.fromkeys(p.group for p in MATERIAL_PARAMETERS.values() if p.group):
            if _heading(f"{title}{'  •' if _is_in_use(material, title) else ''}###{title} group"):
                imgui.push_id(title)
                group = self._edit_group(material, title, size)
                _warn_of_idle(material, group)
                values |= group
                imgui.pop_id()
        return values | _consequences(material, values, size)

    def _edit_group(self, material: Material, title: str, size: float) -> Values:
        return {
            name: self._edit_parameter(material, name, size)
            for name, parameter in _members(title).items()
            if name != "surfaceless" and parameter.is_shown(material)
        }

    def _edit_parameter(self, material: Material, name: str, size: float) -> Any:
        parameter = MATERIAL_PARAMETERS[name]
        value = getattr(material, name)
        if name == "medium":
            return self._medium.edit_optional(value, size, parameter.help)
        if name == "iridescence_thickness":
            return _edit_film_thickness(material, parameter)
        if isinstance(parameter.kind, Distance):
            return distance_or_none(parameter.label, value, parameter.help, first=self._scene_size / 10)
        return self._rows.edit(parameter, value, size)


def _members(title: str) -> dict[str, Parameter]:
    return {name: parameter for name, parameter in MATERIAL_PARAMETERS.items() if parameter.group == title}


def _is_in_use(material: Material, title: str) -> bool:
    return any(p.enables and getattr(material, name) != p.default for name, p in _members(title).items())


def _consequences(material: Material, values: Values, size: float) -> Values:
    """The further changes without which an edit would have no visible effect."""
    further: Values = {}
    if material.alpha_mode == "opaque" and values.get("opacity", material.opacity) != material.opacity:
        further["alpha_mode"] = "blend"
    starts_subsurface = values.get("subsurface") and not material.subsurface
    if starts_subsurface and values["subsurface_radius"] == Material.subsurface_radius:
        first = float(f"{FIRST_RADIUS * size:.2g}")  # The default knows nothing of the scene's units.
        further["subsurface_radius"] = (first, first, first)
    return further


def _edit_film_thickness(material: Material, parameter: Parameter) -> tuple[float, float]:
    thinnest, thickest = material.iridescence_thickness
    thickest = slider_row(parameter, thickest)
    if material.iridescence_thickness_texture:
        explanation = "The film's thickness where its texture is black."
        thinnest = slider_row(replace(parameter, label="Thinnest", help=explanation), thinnest)
    return thinnest, thickest


def _warn_of_idle(material: Material, group: Values) -> None:
    for name, reason in idle_fields(material).items():
        if name in group:
            warning(f"The {name.replace('_', ' ')} has no effect, since {reason}.")


def _heading(title: str) -> bool:
    """Draws a heading that folds, without a section's bar. Returns whether it is open."""
    imgui.push_style_color(imgui.Col_.header, (0, 0, 0, 0))
    is_open = imgui.collapsing_header(title)
    imgui.pop_style_color()
    return is_open
