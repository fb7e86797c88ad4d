"""Changes to materials and new things for a document. `core.scene.document.assembling` has the rest."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from core.scene import CUBE, SPHERE, Material, SceneObject, Texture
from core.scene.arrays import Bytes, Floats
from core.scene.document import Document, Id, Node, assembling
from core.scene.floor import floor_under
from core.scene.material import WHITE
from core.scene.shapes import MAPPED_CUBE, Shape
from core.scene.transforms import scaling
from ui.editing.light import LIGHT_CONTROLS
from ui.editing.names import material_names, node_names
from ui.editing.selection import kind_title, material_title

FIRST_IRRADIANCE = 3.0  # About π, in which a white surface shows white.
PLAIN = Material(base_color=(0.7, 0.7, 0.7), roughness=0.6)
SHAPES: dict[str, Shape] = {"cube": MAPPED_CUBE, "sphere": SPHERE}


def with_objects_changed(document: Document, ids: Iterable[Id], **changes: Any) -> Document:
    """Change fields of all the objects at or below these nodes."""
    parts = {id: document.placed.get(id) for id in document.tree.below(ids)}
    objects = {id: part for id, part in parts.items() if isinstance(part, SceneObject)}
    return document.with_parts({id: replace(placed, **changes) for id, placed in objects.items()})


def with_material_replaced(document: Document, old: Material, new: Material) -> Document:
    """Replace it on every object that shares it, hidden ones too. A plain cube gets UVs for a texture."""
    users = [id for id, p in document.placed.items() if isinstance(p, SceneObject) and p.material is old]
    document = with_objects_changed(document, users, material=new)
    if not new.textures.keys() - old.textures.keys():
        return document
    own = [id for id in users if document.nodes[id].owner is None]
    cubes = [id for id in own if object_at(document, id).shape is CUBE]
    return with_objects_changed(document, cubes, shape=MAPPED_CUBE)


def with_own_material(document: Document, id: Id) -> Document:
    """Give an object a copy of its material, under a new name."""
    material = object_at(document, id).material
    name = material_names(document).take(material_title(material))
    return with_objects_changed(document, [id], material=replace(material, name=name))


def with_texture(document: Document, id: Id, slot: str, pixels: Bytes) -> Document:
    """Put an image into a slot of an object's material. One that replaces another is mapped as that was."""
    material = object_at(document, id).material
    if old := getattr(material, slot):
        changes = {slot: replace(old, pixels=pixels)}
    else:
        changes = {slot: Texture(pixels)} | _factors_for(material, slot)
    return with_material_replaced(document, material, replace(material, **changes))


def with_copies(document: Document, ids: Iterable[Id]) -> tuple[Document, list[Id]]:
    """Duplicate nodes under names of their own, and also give the copies' ids."""
    document, copies = assembling.duplicated(document, ids)
    names = node_names(document)
    return assembling.renamed(document, {id: names.take(document.nodes[id].name) for id in copies}), copies


def new_shape(document: Document, kind: str, size: float) -> Node:
    """Make one of `SHAPES` at the origin, with a material of its own."""
    return _new_object(document, SceneObject(SHAPES[kind], PLAIN, scaling(size), kind.capitalize()))


def new_floor(document: Document) -> Node:
    """Make a wide slab, on which the lowest object stands."""
    return _new_object(document, floor_under(document.objects))


def new_light(
    document: Document, kind: str, position: Floats, target: Floats, exposure: float, title: str = ""
) -> Node:
    """Make a light that is bright enough to show on `target` at that exposure."""
    name = node_names(document).take(f"{title or kind_title(kind)} 1")
    light = LIGHT_CONTROLS[kind].new(position, target, FIRST_IRRADIANCE / (exposure or 1))
    return Node(name, replace(light, name=name))


def object_at(document: Document, id: Id) -> SceneObject:
    placed = document.placed[id]
    assert isinstance(placed, SceneObject)
    return placed


def _new_object(document: Document, placed: SceneObject) -> Node:
    """Give an object a name and a material of its own."""
    name = node_names(document).take(placed.name)
    material = replace(placed.material, name=material_names(document).take(name))
    return Node(name, replace(placed, material=material, name=name))


def _factors_for(material: Material, slot: str) -> dict[str, Any]:
    """A texture multiplies a value, so give that one with which a first texture shows as it is."""
    name = slot.removesuffix("_texture")
    value = getattr(material, name, None)
    if name == "metallic_roughness":
        return {"roughness": 1.0}
    if name == "base_color" or value == (0, 0, 0):
        return {name: WHITE}
    return {name: 1.0} if value == 0 else {}
