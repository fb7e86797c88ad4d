"""The editors that the selection has, one below the other."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
from imgui_bundle import imgui

from core.scene import Light, Material, SceneObject
from core.scene.arrays import Vector
from core.scene.document import Document, Group, Id, Node, assembling
from core.scene.document.node import inverse, product
from core.scene.shapes import CatcherMode, materials_of, rough_bounds_of
from ui.editing import edits
from ui.editing.assembly import Assembly
from ui.editing.handle import own_transform
from ui.editing.light import LightEditor
from ui.editing.links import edit_group, edit_mask
from ui.editing.material import MaterialEditor
from ui.editing.selection import kind_title, material_title, node_title
from ui.editing.transform import TransformEditor
from ui.editing.widgets import name_field
from ui.panels.text import as_label, one_line
from ui.panels.widgets import choice, clipped, field, note, section, tooltip

CATCHER_MODES: dict[CatcherMode, str] = {False: "off", True: "on", "auto": "auto"}


class Properties:
    """The editors of one selection. They remember what was typed, so another selection needs others.

    `part` is the leaf whose material or light is shown. It may be far below the selected nodes.
    """

    def __init__(
        self,
        ids: tuple[Id, ...],
        part: Id | None,
        scene_size: float,
        subject: Vector,
        assembly: Assembly,
        ask_for_grid: Callable[[Id | None], object],
    ) -> None:
        self.ids = ids
        self.part = part
        self._scene_size = scene_size
        self._assembly = assembly
        self._transform = TransformEditor()
        self._light = LightEditor(subject)
        self._material = MaterialEditor(scene_size, partial(ask_for_grid, part), self._ask_for_texture)
        self._counted: object = None
        self._users: Counter[int] = Counter()  # How many objects have each material, by its `id`.
        self._on_offer: list[Material] = []

    def edit(self, document: Document) -> Document:
        """Returns `document` itself unless the user changes it."""
        node = document.nodes[self.ids[-1]]
        if len(self.ids) > 1:
            note(f"{len(self.ids):,} are selected. The gizmo moves them together.")
        elif isinstance(light := document.placed.get(node.id), Light):
            imgui.text_unformatted(kind_title(light.kind))
            edited = self._light.edit(light, self._scene_size)
            return document if edited == light else document.with_parts({node.id: edited})
        else:
            document = self._edit_node(document, node)
        if self.part is not None and isinstance(document.placed[self.part], SceneObject):
            document = self._edit_surface(document, self.part)
        return document

    def _edit_node(self, document: Document, node: Node) -> Document:
        imgui.push_id("node")
        name = name_field("Name", node.name, "What the outliner calls it.")
        imgui.pop_id()
        if name != node.name:
            document = assembling.renamed(document, {node.id: name})
        self._choose_variant(document.nodes[node.owner or node.id])
        if not section("Transform"):
            return document
        own = own_transform(document, node.id)
        transform = self._transform.edit(own, self._scene_size)
        if transform is own:
            return document
        if isinstance(node.content, Group):
            return assembling.with_frame(document, node.id, product(transform, inverse(node.content.pivot)))
        return edits.with_objects_changed(document, [node.id], transform=transform)

    def _choose_variant(self, root: Node) -> None:
        if root.model and root.model.variants and root.entry and root.entry.get("MATERIAL") is None:
            current = root.entry.get("VARIANT")
            options = {None: "Default"} | {name: name for name in root.model.variants}
            chosen = choice("Variant", current, options, "One of the model's own sets of materials.")
            if chosen != current:
                self._assembly.choose_variant(root, chosen)

    def _edit_surface(self, document: Document, part: Id) -> Document:
        if section("Material"):
            if (part,) != self.ids:
                note(f"Of {one_line(node_title(document.nodes[part]))}.")
            document = self._edit_material(self._assign_material(document, part), part)
        document = self._edit_catching(document, part)
        if section("Light links", start_open=False):
            placed = edits.object_at(document, part)
            group = edit_group(
                placed.light_group, "What it emits reaches the objects that this group lights."
            )
            if group != placed.light_group:
                document = edits.with_objects_changed(document, self.ids, light_group=group)
            if (mask := edit_mask(placed.light_mask)) != placed.light_mask:
                document = edits.with_objects_changed(document, self.ids, light_mask=mask)
        return document

    def _edit_catching(self, document: Document, part: Id) -> Document:
        current = edits.object_at(document, part).shadow_catcher
        explanation = (
            "It shows only shadows and reflections. With auto, before an HDRI or a hidden background."
        )
        chosen = choice("Shadow catcher", current, CATCHER_MODES, explanation)
        if chosen == current:
            return document
        return edits.with_objects_changed(document, self.ids, shadow_catcher=chosen)

    def _assign_material(self, document: Document, part: Id) -> Document:
        """Another material goes to the part that is shown, and to the selected leaves."""
        material = edits.object_at(document, part).material
        if (chosen := self._choose_material(document, material)) is not material:
            leaves = [part, *(id for id in self.ids if id in document.placed)]
            return edits.with_objects_changed(document, leaves, material=chosen)
        if document.objects is not self._counted:
            self._counted = document.objects
            self._users = Counter([id(placed.material) for placed in document.objects])
        if (users := self._users[id(material)]) > 1:
            field(f"{users:,} objects", "They share this material, and an edit changes them all.")
            if imgui.button("Make a copy", (-1, 0)):
                return edits.with_own_material(document, part)
            tooltip("Give this object a material of its own, to edit it alone.")
        return document

    def _choose_material(self, document: Document, current: Material) -> Material:
        chosen = current
        identifier = field("Assigned", "Give this object another of the scene's materials.")
        if imgui.begin_combo(identifier, _label(current), imgui.ComboFlags_.height_large):
            if imgui.is_window_appearing():
                materials = materials_of(document.objects)
                self._on_offer = sorted(materials, key=lambda m: material_title(m).casefold())
            for row in clipped(len(self._on_offer)):
                material = self._on_offer[row]
                if imgui.selectable(f"{_label(material)}##{row}", material is current)[0]:
                    chosen = material
            imgui.end_combo()
        return chosen

    def _edit_material(self, document: Document, part: Id) -> Document:
        placed = edits.object_at(document, part)
        material = placed.material
        size = float(np.ptp(rough_bounds_of([placed]), axis=0).max()) or self._scene_size
        imgui.push_id("material")
        edited = self._material.edit(material, size)
        imgui.pop_id()
        return document if edited is material else edits.with_material_replaced(document, material, edited)

    def _ask_for_texture(self, slot: str) -> None:
        assert self.part is not None
        self._assembly.ask_for_texture(self.part, slot)


def _label(material: Material) -> str:
    return as_label(material_title(material))
