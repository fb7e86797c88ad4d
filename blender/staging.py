"""What a render would show, gathered with temporary data and settings that leave no trace."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from typing import Any

import bpy

from . import losses
from .placement import Placed, Warn, to_y_up

UNSUPPORTED = {"CURVES", "POINTCLOUD", "VOLUME", "GPENCIL", "GREASEPENCIL"}


class Stage:
    """The temporary data lasts until `cleanup` closes.

    Each distinct mesh, as modifiers and poses leave it, is copied to a stand-in object for the glTF exporter.
    The stand-in is the `data` of its `Placed`.
    """

    def __init__(self, context: Any, cleanup: ExitStack, warn: Warn) -> None:
        self.lights: list[Placed] = []
        self.meshes: list[Placed] = []
        self.stand_ins: dict[tuple[Any, ...], Any] = {}
        self._warn = warn
        self._copies: list[Any] = []
        cleanup.callback(bpy.data.batch_remove, self._copies)

        self._scene = scene = context.scene
        self._collections = context.view_layer.layer_collection
        _show_as_in_render(scene, cleanup)
        # Objects that are hidden with the eye icon still render. A new view layer shows them.
        layer = scene.view_layers.new("Wavelight")
        cleanup.callback(scene.view_layers.remove, layer)
        _copy_exclusions(context.view_layer.layer_collection, layer.layer_collection)
        with context.temp_override(view_layer=layer):
            self._depsgraph = context.evaluated_depsgraph_get()

        self.camera = self.current_camera()
        self._gather()
        for thing in dict.fromkeys(placed.object for placed in (*self.lights, *self.meshes)):
            losses.check_object(thing, warn)

    def current_camera(self) -> Placed:
        camera = self._scene.camera.evaluated_get(self._depsgraph)
        return Placed(self._scene.camera, camera.data, to_y_up(camera.matrix_world))

    def appearances(self) -> Iterator[tuple[Placed, Any]]:
        """Yield all that renders in the current frame, each with its evaluated object, until the next step.

        Curves, text and metaballs come by as meshes too.
        """
        rendered = set(_rendered_in_layer(self._collections))
        contents = cache(lambda collection: set(_rendered_in(collection)))
        for instance in self._depsgraph.object_instances:
            shown, original = instance.object, instance.object.original
            instancer = instance.parent.original if instance.is_instance else None
            if (instancer or original) not in rendered:
                continue
            if instancer is None and original.is_instancer and not original.show_instancer_for_render:
                continue
            collection = instancer and _instanced_collection(instancer)
            if collection and original != instancer and original not in contents(collection):
                continue
            if not (shown.type == "LIGHT" and _is_portal(shown.data)):
                key = original, shown.type, instancer, instancer and tuple(instance.persistent_id)
                yield Placed(original, shown.data, to_y_up(instance.matrix_world), instancer, key), shown

    def _gather(self) -> None:
        for placed, shown in self.appearances():
            if shown.type == "MESH":
                stand_in = self._stand_in(shown)
                if stand_in.data.polygons:  # In Edit Mode, only the copy has any.
                    self.meshes.append(replace(placed, data=stand_in))
            elif shown.type == "LIGHT":
                self.lights.append(placed)
            elif shown.type in UNSUPPORTED:
                self._warn(f'Object "{placed.name}": its hair, points, volume or strokes are left out')

    def _stand_in(self, shown: Any) -> Any:
        materials = [slot.material and slot.material.original for slot in shown.material_slots]
        key = shown.data.as_pointer(), *materials
        if key not in self.stand_ins:
            mesh = bpy.data.meshes.new_from_object(shown)
            self._copies.append(mesh)
            self.stand_ins[key] = bpy.data.objects.new(f"Wavelight {len(self.stand_ins)}", mesh)
            self._copies.append(self.stand_ins[key])
            for index, material in enumerate(materials[: len(mesh.materials)]):
                mesh.materials[index] = material
                if material:
                    losses.check_material(material, self._warn)
        return self.stand_ins[key]


def _show_as_in_render(scene: Any, cleanup: ExitStack) -> None:
    """Give the viewport a render's settings until `cleanup` closes, since Python can evaluate only that."""

    def override(owner: Any, name: str, value: object) -> None:
        if getattr(owner, name) != value and not owner.is_property_readonly(name):
            cleanup.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)

    for block in (*bpy.data.collections, *bpy.data.objects):
        if not block.hide_render:
            override(block, "hide_viewport", False)
    for modifier in [modifier for thing in bpy.data.objects for modifier in thing.modifiers]:
        override(modifier, "show_viewport", modifier.show_render)
        if modifier.type in ("SUBSURF", "MULTIRES"):
            override(modifier, "levels", modifier.render_levels)
    for name in ("simplify_subdivision", "simplify_child_particles"):
        override(scene.render, name, getattr(scene.render, f"{name}_render"))


def _is_portal(light: Any) -> bool:
    """A portal only guides Cycles' sampling."""
    return light.type == "AREA" and hasattr(light, "cycles") and bool(light.cycles.is_portal)


def _copy_exclusions(source: Any, target: Any) -> None:
    for theirs, ours in zip(source.children, target.children, strict=True):
        ours.exclude = theirs.exclude
        _copy_exclusions(theirs, ours)


def _instanced_collection(thing: Any) -> Any:
    return thing.instance_collection if thing.instance_type == "COLLECTION" else None


def _rendered_in_layer(layer: Any) -> Iterator[Any]:
    if not layer.collection.hide_render:
        if not layer.exclude:
            yield from (thing for thing in layer.collection.objects if not thing.hide_render)
        for child in layer.children:
            yield from _rendered_in_layer(child)


def _rendered_in(collection: Any) -> Iterator[Any]:
    """What an instance of it shows. That ignores the collection's own visibility."""
    for thing in collection.objects:
        if not thing.hide_render:
            yield thing
            if nested := _instanced_collection(thing):
                yield from _rendered_in(nested)
    for child in collection.children:
        if not child.hide_render:
            yield from _rendered_in(child)
