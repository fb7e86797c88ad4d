"""The list of a material's textures, with buttons to add, replace and remove them."""

from collections.abc import Callable

from imgui_bundle import imgui

from core.formats.texture_images import file_of
from core.scene import Material, Texture
from core.scene.material import TEXTURE_SLOTS
from ui.panels.text import as_label
from ui.panels.theme import em
from ui.panels.widgets import field, tooltip


def edit_textures(material: Material, ask_for_texture: Callable[[str], object]) -> dict[str, None]:
    """Returns the slots that the user has emptied. A new image comes later, once it has been read."""
    removed: dict[str, None] = {}
    for slot, texture in material.textures.items():
        imgui.push_id(slot)
        field(_title(slot), "A texture multiplies the value that it is named after.")
        if imgui.button(as_label(_source(texture, slot)), (-em(2), 0)):
            ask_for_texture(slot)
        height, width, _ = texture.pixels.shape
        tooltip(f"{width}×{height}. Click to choose another image.")
        imgui.same_line(0, em(0.2))
        if imgui.button(f"×###Remove {slot}", (-1, 0)):
            removed[slot] = None
        tooltip("Remove it.")
        imgui.pop_id()

    if imgui.button("Add a texture…", (-1, 0)):
        imgui.open_popup("slots")
    if imgui.begin_popup("slots"):
        for slot in TEXTURE_SLOTS:
            if not getattr(material, slot) and imgui.menu_item_simple(f"{_title(slot)} map"):
                ask_for_texture(slot)
        imgui.end_popup()
    return removed


def _title(slot: str) -> str:
    words = slot.removesuffix("_texture").replace("metallic_roughness", "metal, rough").replace("_", " ")
    return words.replace("color", "colour").capitalize()


def _source(texture: Texture, slot: str) -> str:
    height, width, _ = texture.pixels.shape
    return file.name if (file := file_of(texture.pixels, slot)) else f"{width}×{height}"
