"""Builds a lit scene, exports it, and renders it with Cycles. `benchmarks.cycles_lights` runs this.

Its arguments are a job as JSON, the GLB to write, and the EXR to write. Space is Blender's, with +Z up.
"""

import json
import math
import sys
from typing import Any

import bpy

from benchmarks.cycles_worker import configure, render

CAMERA_HEIGHT = 30.0
GLASS_HEIGHT = 1.5  # Under the slanting sun, the shadow of glass falls clear of the floor seen through it.


def add(name: str, data: Any, location: tuple[float, float, float]) -> Any:
    placed = bpy.data.objects.new(name, data)
    placed.location = location
    bpy.context.scene.collection.objects.link(placed)
    return placed


def add_camera(floor_width: float) -> None:
    """It looks straight down, and sees that much of the floor from left to right."""
    lens = bpy.data.cameras.new("view")
    lens.sensor_fit, lens.angle_x = "HORIZONTAL", 2 * math.atan(floor_width / 2 / CAMERA_HEIGHT)
    bpy.context.scene.camera = add("view", lens, (0, 0, CAMERA_HEIGHT))


def add_light(kind: str, location: tuple[float, float, float], tilt: float, **settings: Any) -> None:
    """A light of no size. `tilt` turns it from straight down towards +Y, in degrees."""
    light = bpy.data.lights.new(kind.lower(), kind)
    for key, value in ({"shadow_soft_size": 0} | settings).items():
        setattr(light, key, value)
    add(kind.lower(), light, location).rotation_euler = (math.radians(tilt), 0, 0)


def add_lights() -> None:
    """Each has a primary colour to itself, so that a channel of the image shows one light."""
    add_light("POINT", (-2, 1.5, 1), 0, color=(1, 0, 0), energy=60)
    cone = {"spot_size": math.radians(90), "spot_blend": 0.2}
    add_light("SPOT", (2, 1, 1.2), 20, color=(0, 1, 0), energy=90, **cone)
    add_light("SUN", (0, 0, 5), -50, color=(0, 0, 1), energy=3, angle=0)


def principled(name: str, inputs: dict[str, Any]) -> Any:
    material = bpy.data.materials.new(name)
    for key, value in inputs.items():
        material.node_tree.nodes["Principled BSDF"].inputs[key].default_value = value
    return material


def add_surfaces() -> None:
    matte = principled("matte", {"Base Color": (0.5, 0.5, 0.5, 1), "Specular IOR Level": 0, "Roughness": 1})
    glass = principled("glass", {"Base Color": (1, 1, 1, 1), "Transmission Weight": 1, "Roughness": 0})
    plane, cube = bpy.ops.mesh.primitive_plane_add, bpy.ops.mesh.primitive_cube_add
    for name, make, material, location, size in (
        ("floor", plane, matte, (0, 0, 0), (12, 12, 1)),
        ("pane", plane, glass, (-2, -1, GLASS_HEIGHT), (1.6, 1.2, 1)),
        ("block", cube, glass, (2, -1, GLASS_HEIGHT), (1.6, 1.2, 0.2)),
    ):
        make(size=1, location=location)
        placed = bpy.context.object
        placed.name, placed.scale = name, size
        placed.data.materials.append(material)
    # To Cycles a pane is one face of a solid, whose back would reflect the floor totally at a slant.
    bpy.data.objects["pane"].rotation_euler = (math.pi, 0, 0)


def main() -> None:
    description, model, image = sys.argv[1:]
    job = json.loads(description)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    add_camera(job["floor_width"])
    add_lights()
    add_surfaces()
    configure(bpy.context.scene, job)
    bpy.ops.export_scene.gltf(filepath=model, export_cameras=True, export_lights=True)
    render(bpy.context.scene, image, "OPEN_EXR", "32")


if __name__ == "__main__":
    main()
