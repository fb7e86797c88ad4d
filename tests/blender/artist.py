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
    add("smooth", mesh).modifiers.new("smooth", "SUBSURF")  # One level in the viewport, and two in a render.
    add("heavy", mesh).modifiers.new("array", "ARRAY").show_viewport = False
    add("shelved", mesh, add_collection("shelf")).users_collection[0].hide_viewport = True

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


def animate():
    """Start a scene in which all kinds of things move, and give what Blender shows in some of its frames."""
    scene = bpy.context.scene
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.data.batch_remove([o for o in bpy.data.objects if o.name not in ("Cube", "Light", "Camera")])
    cube, light, camera = (bpy.data.objects[name] for name in ("Cube", "Light", "Camera"))
    scene.frame_start, scene.frame_end, scene.render.fps, scene.render.use_motion_blur = 2, 12, 30, True
    add("child", cube.data, scale=(-1, 1, 1), location=(3, 0, 0)).parent = cube
    gone = add("gone", cube.data)
    camera.constraints.new("TRACK_TO").target = cube

    bpy.ops.object.armature_add(location=(0, 5, 0))
    armature = bpy.context.object
    bone = armature.pose.bones[0]
    bpy.ops.mesh.primitive_cylinder_add(vertices=8, location=(0, 5, 1))
    arm = bpy.context.object
    arm.vertex_groups.new(name=bone.name).add(range(1, 16, 2), 1, "REPLACE")
    arm.modifiers.new("armature", "ARMATURE").object = armature
    arm.modifiers.new("smooth", "SUBSURF").render_levels = 1
    add("growing", cube.data).modifiers.new("build", "BUILD").frame_duration = 8

    for thing, name, values in (
        (cube, "location", [(0, 0, 0), (1, 2, 3)]),
        (cube, "rotation_euler", [(0, 0, 0), (1, 0, 2)]),
        (gone, "hide_render", [False, True]),
        (light, "location", [(4, 1, 6), (0, 0, 9)]),
        (light.data, "energy", [1000, 10]),
        (camera.data, "lens", [50, 20]),
        (bone, "rotation_quaternion", [(1, 0, 0, 0), (0.8, 0.6, 0, 0)]),
    ):
        for frame, value in zip((2, 10), values, strict=True):
            setattr(thing, name, value)
            thing.keyframe_insert(name, frame=frame)

    shown = {}
    for frame in (2, 7, 12, 5):
        scene.frame_set(frame)
        shown[frame] = {"light": [*light.location, light.data.energy], "lens": camera.data.lens}
        shown[frame]["camera"] = [row[:] for row in camera.matrix_world]
        for name in ("child", "Cylinder"):
            thing = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
            mesh, turn = thing.data, thing.matrix_world.to_3x3()
            shown[frame][name] = [
                [*thing.matrix_world @ mesh.vertices[corner.vertex_index].co, *turn @ corner.normal]
                for corner in mesh.loops
            ]
    return shown


def pose_without_keys():
    cube = bpy.data.objects["Cube"]
    cube["grip"] = 0.0
    cube.keyframe_insert('["grip"]', frame=2)
    cube.location.x = cube["grip"] = bpy.data.lights["Light"].energy = 7.0
    bpy.data.objects["Armature"].pose.bones[0].rotation_quaternion = (0, 1, 0, 0)


def state():
    context = bpy.context
    kinds = ("objects", "meshes", "materials", "images", "collections", "scenes", "lights", "worlds")
    return {
        "blocks": [(block.name, block.users) for kind in kinds for block in getattr(bpy.data, kind)],
        "layers": [context.view_layer.name, *context.scene.view_layers.keys()],
        "objects": [(o.name, o.mode, o.select_get(), o.hide_get()) for o in context.view_layer.objects],
        "shown": [block.hide_viewport for block in (*bpy.data.objects, *bpy.data.collections)],
        "modifiers": [
            (m.show_viewport, getattr(m, "levels", 0)) for o in bpy.data.objects for m in o.modifiers
        ],
        "places": [(*o.location, o.get("grip")) for o in bpy.data.objects],
        "poses": [b.rotation_quaternion[:] for o in bpy.data.objects if o.pose for b in o.pose.bones],
        "watts": [light.energy for light in bpy.data.lights],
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
    bpy.context.view_layer.update()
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
    texture.image = bpy.data.images["grey"]
    results["frames"] = animate()
    results["animation"] = attempt(export, filepath="moving.json")
    pose_without_keys()
    results["unkeyed"] = attempt(export, filepath="posed.json")
    bpy.context.scene.camera = None
    results["no camera"] = attempt(export, filepath="blind.json")
    bpy.ops.preferences.addon_disable(module=MODULE)
    Path("results.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main()
