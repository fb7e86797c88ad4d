"""Renders one glTF file with Cycles. `benchmarks.cycles` runs this in an interpreter that has `bpy`.

Its arguments are a job as JSON, the EXR to write, and a PNG whose alpha will say where the model is.
"""

import json
import math
import re
import sys
from typing import Any

import bpy

MASK_SAMPLES = 32


def place_camera(scene: Any, view: dict[str, list[float]], fov_y: float) -> None:
    lens = bpy.data.cameras.new("view")
    lens.sensor_fit, lens.angle_y = "VERTICAL", math.radians(fov_y)
    lens.clip_start, lens.clip_end = 1e-4, 1e6
    scene.camera = bpy.data.objects.new("view", lens)
    scene.collection.objects.link(scene.camera)
    # The importer turns glTF's +Y up into Blender's +Z up. Blender takes a nested list as columns.
    right, up, back, eye = ((x, -z, y) for x, y, z in (view[key] for key in ("right", "up", "back", "eye")))
    scene.camera.matrix_world = [(*right, 0), (*up, 0), (*back, 0), (*eye, 1)]


def surround(scene: Any, panorama: str | None) -> None:
    """A scene without a world is black all around."""
    if panorama:
        scene.world = bpy.data.worlds.new("environment")
        tree = scene.world.node_tree
        texture = tree.nodes.new("ShaderNodeTexEnvironment")
        texture.image = bpy.data.images.load(panorama)
        tree.links.new(texture.outputs["Color"], tree.nodes["Background"].inputs["Color"])


def configure(scene: Any, job: dict[str, Any]) -> None:
    """Turn off every shortcut that trades bias for less noise."""
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = job["resolution"]
    cycles = scene.cycles
    cycles.samples = job["spp"]
    cycles.pixel_filter_type = "BOX"
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = 0
    cycles.blur_glossy = cycles.light_sampling_threshold = 0
    cycles.caustics_reflective = cycles.caustics_refractive = True
    # Direct light is no bounce to Cycles, and two segments to Wavelight. Neither counts transparency.
    for kind in ("max", "diffuse", "glossy", "transmission"):
        setattr(cycles, f"{kind}_bounces", job["depth"] - 2)
    cycles.transparent_max_bounces = 1024


def render(scene: Any, path: str, file_format: str, bits: str) -> None:
    output = scene.render.image_settings
    output.file_format, output.color_mode, output.color_depth = file_format, "RGBA", bits
    scene.render.filepath = path
    bpy.ops.render.render(write_still=True)


def main() -> None:
    description, image, mask = sys.argv[1:]
    job = json.loads(description)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=job["model"])
    scene = bpy.context.scene
    place_camera(scene, job["view"], job["fov_y"])
    surround(scene, job["environment"])
    configure(scene, job)
    render(scene, image, "OPEN_EXR", "32")

    scene.render.film_transparent = True
    for placed in scene.objects:
        placed.is_holdout = bool(re.search(job["scenery"], placed.name))
    scene.cycles.samples, scene.cycles.max_bounces = MASK_SAMPLES, 0
    render(scene, mask, "PNG", "8")


if __name__ == "__main__":
    main()
