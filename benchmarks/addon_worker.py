"""Builds scenes, exports them with the add-on, and renders them with Cycles. `benchmarks.addon` runs this.

Its arguments are a job as JSON, and the folder to write into. Space is Blender's, with +Z up.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np

import blender
from benchmarks.cycles_lights_worker import add, principled
from benchmarks.cycles_worker import configure, render

Point = tuple[float, float, float]


def assign(target: Any, **settings: Any) -> None:
    for key, value in settings.items():
        setattr(target, key, value)


def aim(placed: Any, target: Point = (0, 0, 0.5)) -> None:
    backwards = placed.location.copy()
    backwards[:] = np.subtract(placed.location, target)
    placed.rotation_euler = backwards.to_track_quat("Z", "Y").to_euler()


def add_light(kind: str, location: Point, **settings: Any) -> Any:
    light = add(kind.lower(), bpy.data.lights.new(kind.lower(), kind), location)
    assign(light.data, **settings)
    aim(light)
    return light


def add_shape(name: str, primitive: str, location: Point, color: Point, **sizes: float) -> Any:
    getattr(bpy.ops.mesh, f"primitive_{primitive}_add")(location=location, **sizes)
    shape = bpy.context.object
    shape.name = name
    shape.data.materials.append(principled(name, {"Base Color": (*color, 1), "Specular IOR Level": 0}))
    return shape


def add_glow(location: Point, radius: float, strength: float) -> Any:
    glow = add_shape("glow", "ico_sphere", location, (0, 0, 0), radius=radius)
    inputs = glow.active_material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Emission Color"].default_value = (1, 0.7, 0.3, 1)
    inputs["Emission Strength"].default_value = strength
    return glow


def collection_of(*members: Any) -> Any:
    collection = bpy.data.collections.new("members")
    for member in members:
        (collection.children if isinstance(member, bpy.types.Collection) else collection.objects).link(member)
    return collection


def link(light: Any, include: tuple[Any, ...] = (), exclude: tuple[Any, ...] = ()) -> None:
    receivers = light.light_linking.receiver_collection = collection_of(*include, *exclude)
    members = (*receivers.objects, *receivers.children)
    for member, entry in zip(
        members, (*receivers.collection_objects, *receivers.collection_children), strict=True
    ):
        entry.light_linking.link_state = "EXCLUDE" if member in exclude else "INCLUDE"


def add_panorama(degrees: float, strength: float, is_float: bool = True) -> None:
    """Each direction has a colour of its own, and one patch is bright."""
    height, width = 64, 128
    v, u = np.mgrid[0:height, 0:width] / np.reshape([height, width], (2, 1, 1))
    stripes = 0.6 + 0.4 * (np.floor(u * 24) % 2)
    pixels = np.dstack([u * stripes, v * stripes, (1 - u) * stripes, np.ones_like(u)])
    pixels[44:52, 20:30, :3] = 30 if is_float else 1
    image = bpy.data.images.new("panorama", width, height, float_buffer=is_float)
    image.pixels = pixels.ravel().tolist()
    image.pack()
    bpy.context.scene.world = bpy.data.worlds.new("world")
    tree = bpy.context.scene.world.node_tree
    place, turn, texture = (
        tree.nodes.new(f"ShaderNode{n}") for n in ("TexCoord", "Mapping", "TexEnvironment")
    )
    texture.image, background = image, tree.nodes["Background"]
    turn.inputs["Rotation"].default_value[2] = math.radians(degrees)
    background.inputs["Strength"].default_value = strength
    tree.links.new(place.outputs["Generated"], turn.inputs["Vector"])
    tree.links.new(turn.outputs["Vector"], texture.inputs["Vector"])
    tree.links.new(texture.outputs["Color"], background.inputs["Color"])


def still_life(scene: Any) -> dict[str, Any]:
    """Unlit. Every scene starts from it."""
    scene.camera = add("view", bpy.data.cameras.new("view"), (3, -7, 2.6))
    aim(scene.camera)
    shapes = (
        add_shape("floor", "plane", (0, 0, 0), (0.5, 0.5, 0.5), size=7),
        add_shape("ball", "uv_sphere", (-1.3, 0, 0.7), (0.8, 0.8, 0.8), radius=0.7),
        add_shape("cube", "cube", (0.5, 1.8, 0.6), (0.7, 0.6, 0.3), size=1.2),
        add_shape("cone", "cone", (1.8, -2, 0.5), (0.3, 0.6, 0.7), radius1=0.4, depth=1),
    )
    return {shape.name: shape for shape in shapes}


def everything(scene: Any, shapes: dict[str, Any]) -> None:
    add_panorama(70, 0.4)
    add_light("AREA", (-2, -3, 4), shape="RECTANGLE", size=2, size_y=0.7, energy=120)
    link(
        add_light("POINT", (-3, -2, 3.5), color=(1, 0.1, 0.1), energy=400, shadow_soft_size=0.3),
        (shapes["ball"],),
    )
    link(add_light("SPOT", (4, -1, 5), color=(0.1, 1, 0.2), energy=500), exclude=(shapes["floor"],))
    assign(scene.camera.data.dof, use_dof=True, focus_object=shapes["ball"], aperture_fstop=0.05)


def links(scene: Any, shapes: dict[str, Any]) -> None:
    """Nested collections, an object that is both in and out, an instance, and a mesh as a linked light."""
    copy = add("copy", None, (-1.8, 0, 0))
    assign(copy, instance_type="COLLECTION", instance_collection=collection_of(shapes["cone"]))
    nested = collection_of(collection_of(shapes["ball"], shapes["cube"]), shapes["floor"])
    link(add_light("SUN", (2, -3, 4), color=(1, 0, 0), energy=2), (nested,), (shapes["cube"],))
    link(add_light("AREA", (0, -4, 4), color=(0, 1, 0), energy=200), (copy, shapes["cube"]))
    link(add_light("POINT", (3, -4, 4), color=(0, 0, 1), energy=600), (shapes["cone"],))
    link(add_glow((0, 0, 4), 0.5, 20), exclude=(collection_of(shapes["floor"]),))


def area_lights(scene: Any, shapes: dict[str, Any]) -> None:
    """One shines through another, which the camera sees from behind. One is mirrored."""
    add_light("AREA", (1.5, -3.5, 1.8), shape="DISK", size=1, energy=30, color=(1, 0, 0))
    add_light("AREA", (3, -6, 4), size=0.5, energy=200, color=(0, 0, 1)).scale = (-2, 1, 3)
    ellipse = add_light("AREA", (-2, -1, 3.5), shape="ELLIPSE", size=2, size_y=0.5, color=(0, 1, 0))
    assign(ellipse.data, normalize=False, energy=30, exposure=1)
    ellipse.scale = (1.5, 1, 1)


def lamps(scene: Any, shapes: dict[str, Any]) -> None:
    """Blender 5's exposure, temperature and unnormalised power, and a spot with a soft edge."""
    point = add_light("POINT", (-3, -2, 4), shadow_soft_size=0.4, normalize=False, energy=150)
    assign(point.data, use_temperature=True, temperature=2500)
    add_light("POINT", (3, 2, 4), shadow_soft_size=0, normalize=False, energy=50, color=(1, 0, 0))
    add_light("SPOT", (2, -3, 4), spot_blend=0.5, shadow_soft_size=0.1, exposure=5, color=(0, 1, 0))
    add_light("SUN", (3, 1, 3), angle=math.radians(30), normalize=False, energy=6, color=(0, 0, 1))


def portrait(scene: Any, shapes: dict[str, Any]) -> None:
    """Rolled, at half size, under an 8-bit panorama."""
    add_panorama(-130, 1.5, is_float=False)
    width, height = scene.render.resolution_x, scene.render.resolution_y
    assign(scene.render, resolution_x=2 * height, resolution_y=2 * width, resolution_percentage=50)
    scene.camera.rotation_euler.rotate_axis("Z", 0.3)


def orthographic(scene: Any, shapes: dict[str, Any]) -> None:
    add_light("SUN", (2, -3, 4), energy=3)
    assign(scene.camera.data, type="ORTHO", ortho_scale=4, sensor_fit="VERTICAL")
    assign(scene.camera.data.dof, use_dof=True, focus_distance=7, aperture_fstop=8)


def bokeh(scene: Any, shapes: dict[str, Any]) -> None:
    """The shape of the opening, in a scene whose unit is a centimetre."""
    scene.unit_settings.scale_length = 0.01
    add_glow((0, 0, 1), 0.25, 12)
    lens = scene.camera.data
    assign(lens.dof, use_dof=True, focus_distance=2, aperture_fstop=0.06)
    assign(lens.dof, aperture_blades=3, aperture_rotation=0.3)


def main() -> None:
    job, folder = json.loads(sys.argv[1]), Path(sys.argv[2])
    builders = {b.__name__: b for b in (everything, links, area_lights, lamps, portrait, orthographic, bokeh)}
    blender.register()
    for name in job["scenes"]:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        scene = bpy.context.scene
        configure(scene, job)
        builders[name](scene, still_life(scene))
        bpy.ops.export_scene.wavelight(filepath=str(folder / f"{name}.json"))
        render(scene, str(folder / f"{name}.exr"), "OPEN_EXR", "32")
    blender.unregister()


if __name__ == "__main__":
    main()
