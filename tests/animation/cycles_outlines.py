"""Renders a model's alpha with Cycles, at some frames. `test_cycles` runs this in Blender's Python."""

import math
import sys
from pathlib import Path

import bpy

model, folder, side, *frames = sys.argv[1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.fps = 24
bpy.ops.import_scene.gltf(filepath=model, disable_bone_shape=True)

# It looks along glTF's −x from (3, 0.75, 0). Blender has +z up.
scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
scene.collection.objects.link(scene.camera)
scene.camera.location = 3, 0, 0.75
scene.camera.rotation_euler = math.pi / 2, 0, math.pi / 2
scene.camera.data.angle = math.radians(32)

scene.render.engine = "CYCLES"
scene.render.resolution_x = scene.render.resolution_y = int(side)
scene.render.film_transparent = True
scene.render.dither_intensity = 0
scene.cycles.samples = 32
scene.cycles.max_bounces = 0
scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
scene.cycles.pixel_filter_type = "BOX"
for frame in frames:
    scene.frame_set(int(frame))
    scene.render.filepath = str(Path(folder, f"{frame}.png"))
    bpy.ops.render.render(write_still=True)
