"""A small model with named parts, materials and lights, some of which share their names."""

import numpy as np
import pygltflib as gltf

from tests.formats.gltf.builder import Builder


def export_room(folder, nodes=("leg", "seat", "leg", "leg#2", "pane"), lamps=("lamp", "sun", "lamp")):
    model = Builder(folder)
    texture = gltf.TextureInfo(index=model.flat_texture(200, 100, 50))
    oak = gltf.Material(name="oak", pbrMetallicRoughness=gltf.PbrMetallicRoughness(baseColorTexture=texture))
    glass = gltf.Material(name="glass", extensions={"KHR_materials_transmission": {"transmissionFactor": 1}})
    for name in nodes:
        material = glass if name == "pane" else oak
        if material not in model.file.materials:
            model.add("materials", material)
        index = model.file.materials.index(material)
        mesh = model.mesh(material=index, TEXCOORD_0=np.zeros((3, 2), np.float32))
        model.node(name=name, mesh=mesh, translation=[len(name), 0.1, 0])
    for number, name in enumerate(lamps):
        light = model.light(type="directional" if name == "sun" else "spot", spot={}, color=[0.9, 0.7, 0.3])
        model.light_node(light, name=name, translation=[0, number, 0])
    model.node(name="door", camera=model.camera(yfov=0.7, aspectRatio=1.5), translation=[0, 1, 9])
    model.load()
    return folder / "model.gltf"
