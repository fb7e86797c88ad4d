"""Whatever is done to a valid file, it loads or is refused in one line."""

import copy
import json
import random
import re
from functools import reduce
from operator import getitem

import numpy as np
import pygltflib as gltf
import pytest

from core.errors import SceneError
from core.scene import CUBE
from tests.formats.gltf.builder import TRIANGLE
from tests.formats.gltf.compressing import draco_mesh, meshopt_view
from tests.formats.mutation import mutate

MUTATIONS = 600


def add_materials(model):
    png = model.texture(model.image(np.zeros((2, 2, 4), np.uint8)), wrapS=gltf.CLAMP_TO_EDGE)
    jpeg = model.texture(model.image(np.zeros((2, 2, 3), np.uint8), "JPEG"))
    webp = model.image(np.zeros((2, 2, 3), np.uint8), "WEBP")
    model.file.textures[jpeg].extensions = {"EXT_texture_webp": {"source": webp}}
    transform = {"KHR_texture_transform": {"offset": [0, 1], "rotation": 1, "scale": [2, 2], "texCoord": 1}}
    extensions = {
        "transmission": {"transmissionFactor": 1, "transmissionTexture": {"index": jpeg}},
        "volume": {"attenuationColor": [1, 0.5, 1], "attenuationDistance": 2},
        "ior": {"ior": 1.4},
        "clearcoat": {"clearcoatFactor": 1, "clearcoatNormalTexture": {"index": png, "scale": 2}},
        "anisotropy": {"anisotropyRotation": 1},
        "iridescence": {"iridescenceIor": 2, "iridescenceThicknessMaximum": 500},
    }
    model.material(
        alphaMode="MASK",
        alphaCutoff=0.3,
        pbrMetallicRoughness=gltf.PbrMetallicRoughness(
            baseColorTexture=gltf.TextureInfo(index=png, extensions=transform)
        ),
        normalTexture=gltf.NormalMaterialTexture(index=png),
        extensions={f"KHR_materials_{name}": value for name, value in extensions.items()},
    )
    gloss = {"glossinessFactor": 0.5, "specularGlossinessTexture": {"index": png}}
    model.material(extensions={"KHR_materials_pbrSpecularGlossiness": gloss})
    model.file.extensions = {"KHR_materials_variants": {"variants": [{"name": "a"}]}}
    mappings = {"mappings": [{"material": 0, "variants": [0]}]}
    model.file.meshes[0].primitives[0].extensions = {"KHR_materials_variants": mappings}


def add_poses_and_cameras(model):
    root = model.node(matrix=np.eye(4).ravel().tolist())
    mesh = model.mesh(
        indices=np.uint16([0, 1, 2]),
        NORMAL=np.float32([(0, 0, 1)] * 3),
        TANGENT=np.ones((3, 4), np.float32),
        TEXCOORD_0=TRIANGLE[:, :2],
        JOINTS_0=np.zeros((3, 4), np.uint8),
        WEIGHTS_0=np.full((3, 4), 0.25, np.float32),
    )
    sparse = gltf.Sparse(
        count=1,
        indices=gltf.AccessorSparseIndices(bufferView=model.view(b"\2"), componentType=gltf.UNSIGNED_BYTE),
        values=gltf.AccessorSparseValues(bufferView=model.view(TRIANGLE[1].tobytes())),
    )
    model.file.meshes[mesh].weights = [0.5]
    model.file.meshes[mesh].primitives[0].targets = [{"POSITION": model.accessor(TRIANGLE, sparse=sparse)}]
    bind = model.accessor(np.eye(4, dtype=np.float32)[None])
    model.node(mesh=mesh, skin=model.add("skins", gltf.Skin(joints=[root], inverseBindMatrices=bind)))
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": model.accessor(TRIANGLE)}}}
    model.node(root, mesh=mesh, translation=[1, 2, 3], rotation=[0, 0, 0, 1], extensions=instancing)
    model.node(root, camera=model.camera(yfov=0.7, aspectRatio=1.5), scale=[1, 1, 1])
    view = gltf.Orthographic(xmag=1, ymag=1, znear=0, zfar=9)
    model.node(camera=model.add("cameras", gltf.Camera(type="orthographic", orthographic=view)))


def add_lights(model):
    keys = {"name": "lamp", "color": [1, 0.5, 1], "intensity": 9, "range": 4}
    cone = {"innerConeAngle": 0.2, "outerConeAngle": 0.4}
    root = model.node(mesh=model.mesh(), scale=[1, 2, 3], extras={"lightGroup": 1, "lightMask": -3})
    model.light_node(model.light(type="point", extras={"radius": 0.1}, **keys), root, translation=[1, 2, 3])
    model.light_node(model.light(type="spot", spot=cone, **keys), root, extras={"lightGroup": 2})
    model.light_node(model.light(type="directional", extras={"angle": 1}), rotation=[0, 1, 0, 0])


def add_compression(model):
    model.node(mesh=draco_mesh(model, CUBE.positions, CUBE.triangles, np.zeros((8, 3), np.uint8)))
    mesh = model.mesh(POSITION=model.accessor(CUBE.positions, bufferView=meshopt_view(model, CUBE.positions)))
    indices = CUBE.triangles.astype(np.uint16).ravel()
    view = meshopt_view(model, indices, "TRIANGLES")
    model.file.meshes[mesh].primitives[0].indices = model.accessor(indices, bufferView=view)
    model.node(mesh=mesh)


def flip_a_byte(data, rng):
    """Half of the time it is one of the last, which are binary."""
    damaged = bytearray(data)
    place = -1 - rng.randrange(rng.choice([len(data), 400]))
    damaged[place] = rng.choice([0, 127, 255, rng.choice(b"0123456789-")])
    return bytes(damaged)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fill", [add_materials, add_poses_and_cameras, add_lights, add_compression])
@pytest.mark.parametrize(("form", "damage"), [("json", mutate), ("glb", flip_a_byte)])
def test_damaged_file_loads_or_is_refused_in_one_line(model, fill, form, damage):
    model.file.asset.generator = "Khronos glTF Blender I/O"
    fill(model)
    content, rng, refused = getattr(model, form)(), random.Random(0), 0
    assert model.load(content).objects
    for _ in range(MUTATIONS):
        try:
            scene = model.load(damage(content, rng))
        except SceneError as error:
            refused += 1
            assert str(error).startswith(str(model.folder / "model.gl"))
            assert "\n" not in str(error)
        else:
            assert np.isfinite([*scene.camera.basis(), *scene.bounds()]).all()
    assert 0.1 < refused / MUTATIONS < 0.9


def places(value, *place):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*place, key)
            yield from places(value[key], *place, key)


@pytest.mark.parametrize("fill", [add_materials, add_poses_and_cameras, add_lights])
@pytest.mark.parametrize("wrong", [None, "text", [None] * 4, 7], ids=str)
def test_a_wrong_type_anywhere_is_explained_in_the_files_terms(model, fill, wrong):
    fill(model)
    original, messages = model.json(), []
    for *path, key in places(original):
        content = copy.deepcopy(original)
        reduce(getitem, path, content)[key] = wrong
        try:
            model.load(content)
        except SceneError as error:
            messages.append(str(error).removeprefix(str(model.folder)))
    pythons_words = r"NoneType|'(int|str|list)' object|(int|float)\(\)|could not convert|Input should"
    assert messages
    assert [message for message in messages if re.search(pythons_words, message)] == []


def test_a_null_in_a_colour_is_named_by_its_place(model):
    model.material()
    content = model.json()
    content["materials"][0]["pbrMetallicRoughness"] = {"baseColorFactor": [1, 1, 1, None]}
    cause = "materials[0].pbrMetallicRoughness.baseColorFactor[3]: must be a number, not null"
    with pytest.raises(SceneError, match=re.escape(cause)):
        model.load(content)


def test_an_unknown_extension_may_nest_deeply(model):
    model.material(name="deep")
    content = model.json()
    content["materials"][0]["extensions"] = json.loads('{"EXT_tree":' * 600 + "1" + "}" * 600)
    assert model.load(content).objects[0].material.name == "deep"
