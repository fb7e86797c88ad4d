import json

import numpy as np
import pygltflib
import pytest
from pytest import approx

from blender.links import Links
from blender.model import with_instances
from core import load_scene
from tests.blender.mocks import Data, collection, place
from tests.stage import DATA


def test_instances_share_a_mesh_and_keep_their_shear_names_and_links(tmp_path):
    exported = json.loads((DATA / "pyramid.gltf").read_text())
    del exported["materials"]
    exported["meshes"] = [{"primitives": [exported["meshes"][0]["primitives"][0]]}]
    for key in ("material", "extensions"):
        exported["meshes"][0]["primitives"][0].pop(key, None)
    exported["nodes"] = [{"name": "stand-in", "mesh": 0}, {"name": "faceless"}]
    gltf = pygltflib.GLTF2.from_json(json.dumps(exported))
    gltf.convert_buffers(pygltflib.BufferFormat.BINARYBLOB)
    mesh, shear = Data(name="stand-in"), np.array([[1, 0, 2], [0, 1, 0], [0, 0, 3]])
    wall = place(mesh, (1, 2, 3), shear, name='wäll "1"')
    wall.object.is_shadow_catcher = True
    meshes = [wall, place(mesh, name="lamp", receivers=collection([wall])), place(Data(name="faceless"))]

    path = tmp_path / "model.glb"
    path.write_bytes(
        with_instances(b"".join(gltf.save_to_bytes()), meshes, Links(meshes, meshes, pytest.fail))
    )

    first, second = load_scene(path).objects
    assert first.shape is second.shape
    assert (first.name, first.light_group, first.light_mask) == ('wäll "1"', 0, 0b11)
    assert (second.name, second.light_group, second.light_mask) == ("lamp", 1, 0b01)
    assert first.shadow_catcher and not second.shadow_catcher
    # The mesh's top goes to (1 + 2, 2, 3 + 3) in Blender.
    assert first.transform @ [0, 1, 0, 1] == approx([3, 6, -2, 1])
    assert (first.material.base_color, first.material.metallic) == ((0.8, 0.8, 0.8), 0)
