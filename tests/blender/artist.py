"""Installs the add-on in Blender and uses it. `test_in_blender` runs this in the folder that it works in."""

import json
import shutil
import sys
from pathlib import Path
from unittest import mock

import bpy

MODULE = "bl_ext.user_default.open_in_wavelight"


def install():
    archive = shutil.make_archive("open_in_wavelight", "zip", Path(__file__).parents[2], "blender")
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    return bpy.context.preferences.addons[MODULE].preferences


def add(name, data, parent=None, **settings):
    thing = bpy.data.objects.new(name, data)
    (parent or bpy.context.scene.collection).objects.link(thing)
    for key, value in settings.items():
        setattr(thing, key, value)
    return thing


def add_collection(name, parent=None, hide_render=False):
    collection = bpy.data.collections.new(name)
    collection.hide_render = hide_render
    (parent or bpy.context.scene.collection).children.link(collection)
    return collection


def furnish():
    """It adds to the default scene. What must not be exported is called "no"."""
    cube, layer = bpy.data.objects["Cube"], bpy.context.view_layer
    mesh = cube.data.copy()
    add('é "odd"\\#2', mesh)
    add("eye shut", mesh).hide_set(True)
    add("disabled", mesh, hide_viewport=True)
    add("no render", mesh, hide_render=True)
    add("no light", bpy.data.lights.new("light", "AREA"), hide_render=True)
    add("no nested", mesh, add_collection("inner", add_collection("outer", hide_render=True)))
    add("text", bpy.data.curves.new("text", "FONT")).data.body = "I"
    add("array", mesh).modifiers.new("array", "ARRAY").count = 3

    red = bpy.data.materials.new("red")
    slot = add("repainted", mesh).material_slots[0]
    slot.link = "OBJECT"
    slot.material = red

    kit = add_collection("kit")
    add("part", mesh, kit)
    add("no part", mesh, kit, hide_render=True)
    add("no spare", mesh, add_collection("spares", kit, hide_render=True))
    add("lamp", bpy.data.lights.new("lamp", "POINT"), kit, location=(0, 0, 20))
    layer.layer_collection.children["kit"].exclude = True
    for x in (5, 10):
        add("kit", None, instance_type="COLLECTION", instance_collection=kit, location=(x, 0, 0))

    tree = bpy.data.node_groups.new("scatter", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    line, cone, scatter = (
        tree.nodes.new(f"GeometryNode{n}") for n in ("MeshLine", "MeshCone", "InstanceOnPoints")
    )
    line.inputs["Count"].default_value = 4
    tree.links.new(line.outputs[0], scatter.inputs["Points"])
    tree.links.new(cone.outputs[0], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    add("scattered", mesh).modifiers.new("scatter", "NODES").node_group = tree

    image = bpy.data.images.new("grey", 4, 2)
    image.pixels = [128 / 255, 128 / 255, 128 / 255, 1] * 8
    image.pack()
    tree = bpy.context.scene.world.node_tree
    texture = tree.nodes.new("ShaderNodeTexEnvironment")
    texture.image = image
    tree.links.new(texture.outputs["Color"], tree.nodes["Background"].inputs["Color"])

    bpy.ops.wm.save_as_mainfile(filepath=str(Path("my room.blend").absolute()))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    return texture


def state():
    context = bpy.context
    kinds = ("objects", "meshes", "materials", "images", "collections", "scenes", "lights", "worlds")
    return {
        "blocks": [(block.name, block.users) for kind in kinds for block in getattr(bpy.data, kind)],
        "layers": [context.view_layer.name, *context.scene.view_layers.keys()],
        "objects": [(o.name, o.mode, o.select_get(), o.hide_get()) for o in context.view_layer.objects],
        "keys": [list(block.keys()) for block in (context.scene, *bpy.data.objects, *bpy.data.meshes)],
        "images": [(image.filepath, image.file_format, image.is_dirty) for image in bpy.data.images],
        "other": [context.active_object.name, context.scene.frame_current, bpy.data.filepath],
    }


def attempt(operator, **settings):
    before, error = state(), ""
    try:
        operator(**settings)
    except RuntimeError as report:
        error = str(report)
    return {"error": error, "before": before, "after": state()}


def main():
    preferences, export = install(), bpy.ops.export_scene.wavelight
    texture = furnish()
    results = {"export": attempt(export, filepath="room.json")}
    with mock.patch(f"{MODULE}.export.with_instances", side_effect=OSError("the disk is full")):
        results["failure"] = attempt(export, filepath="room.json")

    texture.image = bpy.data.images.load("//dusk.hdr")
    preferences.program = "no-such-wavelight"
    results["no program"] = attempt(bpy.ops.render.open_in_wavelight)
    preferences.program, preferences.arguments, preferences.folder = (
        sys.executable,
        "-c 'print(6 * 7)'",
        "shown",
    )
    started, launch = [], sys.modules[f"{MODULE}.launch"].launch
    with mock.patch(f"{MODULE}.operators.launch", lambda *arguments: started.append(launch(*arguments))):
        results["open"] = attempt(bpy.ops.render.open_in_wavelight)
    started[0].wait()

    texture.image = bpy.data.images.new("lost", 4, 2)
    texture.image.source, texture.image.filepath = "FILE", "//lost.exr"
    export(filepath="lost.json")
    bpy.context.scene.camera = None
    results["no camera"] = attempt(export, filepath="blind.json")
    bpy.ops.preferences.addon_disable(module=MODULE)
    Path("results.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main()
