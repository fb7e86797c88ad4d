import base64
import random

import numpy as np
import pytest

from core import SceneError, load_scene
from core.formats import save_scene
from tests.formats.meshes.files import appearance, at_corners, png, world_corners
from tests.formats.meshes.mutation import mutated

pytest.importorskip("assimp_py")

# In inches, with +z up.
BOARD = """; FBX 7.4.0 project file
FBXHeaderExtension: {
    FBXVersion: 7400
}
GlobalSettings: {
    Properties70: {
        P: "UpAxis", "int", "Integer", "",2
        P: "FrontAxis", "int", "Integer", "",1
        P: "FrontAxisSign", "int", "Integer", "",-1
        P: "UnitScaleFactor", "double", "Number", "",2.54
    }
}
Objects: {
    Geometry: 1, "Geometry::", "Mesh" {
        Vertices: *9 { a: 0,0,0,1,0,0,0,0,2 }
        PolygonVertexIndex: *3 { a: 0,1,-3 }
        LayerElementUV: 0 {
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "Direct"
            UV: *6 { a: 0,0,1,0,0,0.25 }
        }
        LayerElementMaterial: 0 {
            MappingInformationType: "AllSame"
            ReferenceInformationType: "IndexToDirect"
            Materials: *1 { a: 0 }
        }
        Layer: 0 {
            LayerElement: {
                Type: "LayerElementUV"
                TypedIndex: 0
            }
            LayerElement: {
                Type: "LayerElementMaterial"
                TypedIndex: 0
            }
        }
    }
    Model: 2, "Model::the board", "Mesh" {
        Properties70: {
            P: "Lcl Translation", "Lcl Translation", "", "A",0,10,0
        }
    }
    Material: 3, "Material::wood", "" {
        ShadingModel: "phong"
        Properties70: {
            P: "SpecularColor", "Color", "", "A",0.25,0.25,0.25
            P: "ShininessExponent", "Number", "", "A",30
        }
    }
    Texture: 4, "Texture::grain", "" {
        RelativeFilename: "C:\\art\\wood grain.png"
    }
    Video: 5, "Video::grain", "Clip" {
        RelativeFilename: "C:\\art\\wood grain.png"
        CONTENT
    }
}
Connections: {
    C: "OO",2,0
    C: "OO",1,2
    C: "OO",3,2
    C: "OP",4,3, "DiffuseColor"
    C: "OO",5,4
}
"""
EMBEDDED = BOARD.replace("CONTENT", f'Content: ,\n "{base64.b64encode(png([[(1, 2, 3)]])).decode()}"')


@pytest.mark.parametrize(
    ("text", "red"), [(BOARD.replace("CONTENT", ""), 200), (EMBEDDED, 1)], ids=["beside", "embedded"]
)
def test_a_mesh_with_its_axes_units_and_material(load, tmp_path, text, red):
    scene = load("zoë.fbx", text)
    [board] = scene.objects
    assert world_corners(board)[0] == pytest.approx(
        0.0254 * np.array([(0, 0, -10), (1, 0, -10), (0, 2, -10)])
    )
    assert at_corners(board, "uvs").tolist() == [[[0, 1], [1, 1], [0, 0.75]]]
    material = board.material
    assert (board.name, material.name, material.roughness, material.specular) == (
        "the board",
        "wood",
        0.5,
        0.5,
    )
    assert material.base_color_texture.pixels[0, 0, 0] == red
    save_scene(scene, tmp_path / "a.json")
    assert appearance(load_scene(tmp_path / "a.json")) == appearance(scene)


def test_the_users_axes_and_units_replace_the_files(load):
    [board] = load("a.fbx", EMBEDDED, up_axis="y", units="m").objects
    assert world_corners(board).tolist() == [[[0, 10, 0], [1, 10, 0], [0, 10, 2]]]


def test_keys_are_not_dropped_without_a_word(load, caplog):
    curve = 'AnimationCurve: 6, "AnimCurve::", "" { KeyTime: *1 { a: 0 }\n KeyValueFloat: *1 { a: 0 } }'
    load("still.fbx", EMBEDDED)
    assert "animation" not in caplog.text
    load("moving.fbx", EMBEDDED.replace("Video: 5", f"{curve}\n    Video: 5"))
    assert "ignored: animation" in caplog.text


@pytest.mark.filterwarnings("error")
def test_a_damaged_file_loads_or_is_refused_in_one_line(load):
    messages = []
    for seed in range(100):
        try:
            load("a.fbx", mutated(EMBEDDED.encode(), random.Random(seed), words=rb"-?[0-9.]+"))
        except SceneError as error:
            messages.append(str(error))
    assert 0 < len(messages) < 100
    assert all("a.fbx: " in message and "\n" not in message for message in messages)


@pytest.mark.parametrize(
    ("name", "triangles", "remark"),
    [
        ("blender_402_material_chart_7400_binary", 12, "ignored: cameras, lights"),
        ("maya_camera_light_axes_y_up_7700_binary", 0, "has no triangles to draw"),
        ("maya_dq_weights_7500_binary", 1344, "ignored: animation, the poses of skins"),
    ],
)
def test_real_files_open_and_say_what_is_left_out(test_data, name, triangles, remark, caplog):
    scene = load_scene(test_data / f"assets/formats/fbx/ufbx-tests/{name}.fbx")
    assert (scene.triangle_count, caplog.text.count(remark)) == (triangles, 1)
    assert "magenta" not in caplog.text
    for each in scene.objects:
        a, b, c = at_corners(each, "positions").swapaxes(0, 1)
        assert (np.einsum("ij,ij->i", np.cross(b - a, c - a), at_corners(each, "normals")[:, 0]) > 0).all()


def test_suzanne_is_where_her_obj_is(test_data):
    folder = test_data / "assets/formats/fbx/ufbx-tests"
    fbx, obj = (load_scene(folder / f"blender_282_suzanne{end}") for end in ("_7400_binary.fbx", ".obj"))
    assert fbx.triangle_count == 968
    ours, theirs = (np.unique(world_corners(scene.objects[0]).reshape(-1, 3), axis=0) for scene in (fbx, obj))
    assert np.linalg.norm(ours[:, None] - theirs, axis=2).min(axis=1).max() < 1e-5
