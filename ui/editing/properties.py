"""The editors that the selection has, one below the other."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from imgui_bundle import imgui

from core.scene import Material, Scene, SceneObject
from core.scene.shapes import rough_bounds_of
from ui.editing import edits
from ui.editing.light import LightEditor
from ui.editing.links import edit_group, edit_mask
from ui.editing.material import MaterialEditor
from ui.editing.selection import Selection, kind_title, material_title, object_title
from ui.editing.transform import TransformEditor
from ui.panels.text import as_label, one_line
from ui.panels.widgets import clipped, field, note, section, tooltip


class Properties:
    """Of one selection. Its editors remember what was typed, so another selection needs another of these."""

    def __init__(self, selection: Selection, scene_size: float, ask_for_grid: Callable[[], object]) -> None:
        self.selection = selection
        self._index, self._scene_size = selection.index, scene_size
        self._transform, self._light = TransformEditor(), LightEditor()
        self._material = MaterialEditor(scene_size, ask_for_grid)
        self._counted: tuple[SceneObject, ...] = ()
        self._users: Counter[int] = Counter()  # How many of those have each material, by its `id`.
        self._on_offer: list[Material] = []

    def edit(self, scene: Scene, node: range) -> Scene:
        """Returns `scene` itself unless the user changes it. `node` holds the objects that move as one."""
        return self._edit_light(scene) if self.selection.kind == "light" else self._edit_object(scene, node)

    def _edit_light(self, scene: Scene) -> Scene:
        light = scene.lights[self._index]
        imgui.text_unformatted(kind_title(light.kind))
        edited = self._light.edit(light, self._scene_size)
        return scene if edited == light else edits.with_light(scene, self._index, edited)

    def _edit_object(self, scene: Scene, node: range) -> Scene:
        placed = scene.objects[self._index]
        imgui.text_wrapped(one_line(object_title(placed, self._index)))
        if len(node) > 1:
            note(f"Part {node.index(self._index) + 1} of {len(node)}, which move together.")
        if section("Transform"):
            transform = self._transform.edit(placed.transform, self._scene_size)
            if transform is not placed.transform:
                scene = scene.moved(dict.fromkeys(node, transform))
        if section("Material"):
            scene = self._edit_material(self._assign_material(scene))
        if section("Light links", start_open=False):
            group = edit_group(
                placed.light_group, "What it emits reaches the objects that this group lights."
            )
            if group != placed.light_group:
                scene = edits.with_objects_changed(scene, node, light_group=group)
            if (mask := edit_mask(placed.light_mask)) != placed.light_mask:
                scene = edits.with_objects_changed(scene, node, light_mask=mask)
        return scene

    def _assign_material(self, scene: Scene) -> Scene:
        material = scene.objects[self._index].material
        if (chosen := self._choose_material(scene, material)) is not material:
            return edits.with_objects_changed(scene, [self._index], material=chosen)
        if scene.objects is not self._counted:
            self._counted, self._users = scene.objects, Counter([id(o.material) for o in scene.objects])
        if (users := self._users[id(material)]) > 1:
            field(f"{users:,} objects", "They share this material, and an edit changes them all.")
            if imgui.button("Make a copy", (-1, 0)):
                return edits.with_own_material(scene, self._index)
            tooltip("Give this object a material of its own, to edit it alone.")
        return scene

    def _choose_material(self, scene: Scene, current: Material) -> Material:
        chosen, identifier = current, field("Assigned", "Give this object another of the scene's materials.")
        if imgui.begin_combo(identifier, _label(current), imgui.ComboFlags_.height_large):
            if imgui.is_window_appearing():
                materials = {id(placed.material): placed.material for placed in scene.objects}
                self._on_offer = sorted(materials.values(), key=lambda m: material_title(m).casefold())
            for row in clipped(len(self._on_offer)):
                material = self._on_offer[row]
                if imgui.selectable(f"{_label(material)}##{row}", material is current)[0]:
                    chosen = material
            imgui.end_combo()
        return chosen

    def _edit_material(self, scene: Scene) -> Scene:
        placed = scene.objects[self._index]
        material = placed.material
        size = float(np.ptp(rough_bounds_of([placed]), axis=0).max()) or self._scene_size
        imgui.push_id("material")
        edited = self._material.edit(material, size)
        imgui.pop_id()
        return scene if edited is material else edits.with_material_replaced(scene, material, edited)


def _label(material: Material) -> str:
    return as_label(material_title(material))
