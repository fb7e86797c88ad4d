"""Documents in files: models' trees, version 2, and that whatever is assembled comes back."""

import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from core import AreaLight
from core.checkpoint.hashes import scene_hashes
from core.errors import SceneError
from core.formats import load_scene, save_scene
from core.formats.scene_json.importing import import_model, read_variant, with_variant
from core.formats.texture_images import load_texture_image
from core.scene import (
    CUBE,
    SPHERE,
    DensityGrid,
    Environment,
    Material,
    Medium,
    Mesh,
    SceneObject,
    SpotLight,
    Texture,
    Wrap,
)
from core.scene.area_light import AREA_SHAPES
from core.scene.document import Node, assembling
from core.scene.transforms import compose, euler_rotation
from tests.formats.editing import NAMES, edit
from tests.formats.gltf.builder import Builder
from tests.formats.mutation import mutate
from tests.formats.published import VALIDATOR
from tests.formats.room import export_room
from tests.stage import placement, scene_of
from ui.editing.edits import with_objects_changed

DATA = Path(__file__).parents[1] / "data"
CART = DATA / "version2-cart.gltf"


def outline(document, parent=None):
    """The names of the nodes, each group's with a list of its children."""
    names = []
    for id in document.tree.children[parent]:
        name = document.nodes[id].name if document.nodes[id].visible else f"({document.nodes[id].name})"
        names.append((name, outline(document, id)) if id in document.tree.children else name)
    return names


def unordered(names):
    return sorted(repr((n[0], unordered(n[1])) if isinstance(n, tuple) else n) for n in names)


def assert_comes_back(scene, path):
    save_scene(scene, path)
    VALIDATOR.validate(json.loads(path.read_bytes()))
    again = load_scene(path)
    assert scene_hashes(again) == scene_hashes(scene)
    assert unordered(outline(again.document)) == unordered(outline(scene.current_document()))
    return again


def written(path, objects):
    camera = {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]}
    materials = {"grey": {"TYPE": "Principled"}}
    path.write_text(json.dumps({"VERSION": 2, "Camera": camera, "Materials": materials, "Objects": objects}))
    return path


def test_the_sample_of_version_2_means_what_it_did(tmp_path, caplog):
    scene = load_scene(DATA / "version2.json")
    cart = [("front axle", ["wheel", "(spare)", "hubcap"]), "(lamp)"]
    assert outline(scene.document) == [
        ("yard", [("wagon", [("cart", cart)]), "bulb"]),
        "sail",
        ("(shed)", []),
    ]
    wheel, hubcap, sail = (placed.transform[:3, 3].tolist() for placed in scene.objects)
    assert (wheel, hubcap, sail) == ([12, 2, 2], [10, 1, 6], [0, 0, 0])
    assert scene.objects[1].shape is scene.objects[0].shape
    assert scene.objects[2].material.base_color_texture.uv_transform == ((0, 1, 0), (-1, 0, 0.5))
    assert [light.position for light in scene.lights] == [(10, 3, 0)]
    assert not caplog.messages
    assert_comes_back(scene, tmp_path / "again.json")


def test_a_gltf_brings_its_tree_and_a_nameless_part_is_called_by_its_material(tmp_path):
    axles = [("axle", ["wheel", "wheel"])] * 2
    assert outline(load_scene(CART).document) == [("version2-cart", [("cart", [*axles, "bed", "lamp"])])]
    model = Builder(tmp_path)
    model.material(name="oak")
    model.material(name="wool")
    assert outline(model.load().document) == [("model", ["oak", "wool"])]


def test_an_obj_brings_its_objects_and_groups(tmp_path):
    text = "v 0 0 0\nv 1 0 0\nv 0 1 0\no chair\ng seat\nf 1 2 3\ng back\nf 1 2 3\no rug\ng rug\nf 1 2 3\n"
    (tmp_path / "a.obj").write_text(text)
    assert outline(load_scene(tmp_path / "a.obj").document) == [("a", [("chair", ["seat", "back"]), "rug"])]


def test_a_usd_brings_its_prims(tmp_path):
    pytest.importorskip("pxr")
    text = '#usda 1.0\ndef Xform "chair" {\ndef Cube "seat" {}\ndef Cube "back" {}\n}\n'
    (tmp_path / "a.usda").write_text(text)
    assert outline(load_scene(tmp_path / "a.usda").document) == [("a", [("chair", ["seat", "back"])])]


def test_a_moved_model_is_one_key_in_a_file_that_release_1_reads(tmp_path):
    scene = load_scene(CART)
    document = assembling.moved(scene.document, scene.document.tree.children[None], placement((1, 2, 3)))
    assert_comes_back(scene.with_document(document), tmp_path / "a.json")
    content = json.loads((tmp_path / "a.json").read_bytes())
    [entry] = content["Objects"]
    assert (content["VERSION"], list(entry), entry["TRANS"]) == (1, ["TYPE", "FILE", "TRANS"], [1, 2, 3])


@pytest.mark.parametrize("name", ["leg", None])
def test_overrides_stay_with_their_nodes_when_those_are_reordered(tmp_path, name):
    def export(order):
        model = Builder(tmp_path)
        mesh, light = model.mesh(), model.light(type="point")
        for x in order:
            table = model.node(name=name and "table", translation=[x, 0, 0])
            for z in (0, 1):
                model.node(table, name=name, mesh=mesh, translation=[0, 0, z])
            model.light_node(light, name=name, translation=[x, 9, 0])
        return model.load()

    def facts(scene):
        objects = [(o.transform[:3, 3].tolist(), o.light_group) for o in scene.objects]
        return sorted(objects), sorted(light.position for light in scene.lights)

    scene = export([1, 2, 3])
    document, legs = scene.document, scene.document.tree.objects
    document = document.with_parts({legs[0]: replace(scene.objects[0], light_group=3)})
    document = assembling.moved(document, [document.nodes[legs[2]].parent], placement((0, 5, 0)))
    scene = scene.with_document(document.without([legs[5], document.tree.lights[0]]))
    save_scene(scene, tmp_path / "a.json")
    export([3, 1, 2])
    again = load_scene(tmp_path / "a.json")
    assert facts(again) == facts(scene)
    assert_comes_back(again, tmp_path / "a.json")


def test_a_variant_keeps_the_edits(tmp_path):
    scene = load_scene(DATA / "pyramid.gltf")
    [root], [part] = scene.document.tree.children[None], scene.document.tree.objects
    document = assembling.moved(scene.document, [part], placement((1, 0, 0)))
    document = with_variant(document, root, "Crystal", read_variant(document.nodes[root], "Crystal"))
    assert (document.placed[part].material.name, document.placed[part].transform[0, 3]) == ("crystal", 1)
    assert_comes_back(scene.with_document(document), tmp_path / "a.json")


def test_a_part_that_leaves_its_model_keeps_what_overrides_gave_it(tmp_path):
    stated = {"light_group": 3, "light_mask": 5, "shadow_catcher": True}
    scene = load_scene(CART)
    scene = scene.with_document(with_objects_changed(scene.document, scene.document.tree.objects, **stated))
    scene = assert_comes_back(scene, tmp_path / "a.json")
    document = assembling.reparented(scene.document, scene.document.tree.objects[:1], None)
    again = assert_comes_back(scene.with_document(document), tmp_path / "a.json")
    assert all(vars(placed).items() >= stated.items() for placed in again.objects)


def random_transform(rng):
    angles = [rng.choice([0, 45, 90, rng.uniform(0, 360)]) for _ in range(3)]
    scale = [rng.choice([1, -1, rng.uniform(0.5, 2)]) for _ in range(3)]
    return compose([rng.choice([0, rng.uniform(-3, 3)]) for _ in range(3)], euler_rotation(angles), scale)


def random_texture(rng):
    if rng.random() < 0.3:
        return Texture(load_texture_image(DATA / "texels.png", "base_color_texture"))
    pixels = np.random.default_rng(rng.getrandbits(32)).integers(0, 256, (2, 3, 4), np.uint8)
    rows = rng.choice([((2, 0, 0.5), (0, 3, 0)), ((0.1, 0.2, 0.3), (0.4, 0.5, 0.6))])
    return Texture(pixels, rng.choice(list(Wrap)), nearest=rng.random() < 0.5, uv_transform=rows)


def random_mesh(rng):
    values = np.random.default_rng(rng.getrandbits(32))
    return Mesh(values.random((4, 3)), [(0, 1, 2), (0, 2, 3)], uvs=values.random((4, 2), np.float32))


def assemble(document, rng, models):
    """One random edit of those that the window makes."""
    ids = list(document.nodes)
    some = rng.sample(ids, min(len(ids), rng.randint(1, 3)))
    parent = rng.choice(list(document.frames))
    kinds = ["move", "move", "duplicate", "delete", "hide", "rename", "group", "reparent", "texture", "catch"]
    match rng.choice(["import", "shape", "light", *(kinds if ids else ())]):
        case "import":
            return document.with_nodes(import_model(rng.choice(models), document))
        case "shape":
            shape = rng.choice([CUBE, SPHERE, random_mesh(rng)])
            material = rng.choice([Material(roughness=rng.random()), *(o.material for o in document.objects)])
            return document.with_nodes(
                [Node("x", SceneObject(shape, material, random_transform(rng), "x"), parent)]
            )
        case "light":
            light = SpotLight(position=(1, 2, rng.random()), intensity=(1, 2, 3), name="spot")
            area = AreaLight(position=(1, 2, 3), intensity=2, size=(2, 1), shape=rng.choice(AREA_SHAPES))
            return document.with_nodes(
                [Node("spot", rng.choice([light, replace(area, name="spot")]), parent)]
            )
        case "catch":
            return with_objects_changed(
                document, some, shadow_catcher=(False, True, "auto")[int(3 * rng.random())]
            )
        case "move":
            return assembling.moved(document, some, random_transform(rng))
        case "duplicate":
            return assembling.duplicated(document, some)[0]
        case "delete":
            return document.without(some[:1])
        case "hide":
            return assembling.with_visibility(document, some[:1], rng.random() < 0.3)
        case "rename":
            return assembling.renamed(document, {some[0]: rng.choice(NAMES)})
        case "group":
            return assembling.grouped(document, some, rng.choice(NAMES))[0]
        case "reparent" if parent not in set(document.tree.below(some)):
            return assembling.reparented(document, some, parent)
    objects = {id: part for id in some if isinstance(part := document.placed.get(id), SceneObject)}
    textured = {id: replace(o.material, base_color_texture=random_texture(rng)) for id, o in objects.items()}
    return document.with_parts({id: replace(objects[id], material=textured[id]) for id in objects})


@pytest.mark.parametrize("seed", range(12))
def test_random_documents_come_back_with_the_same_hashes(tmp_path, seed):
    rng, scene = random.Random(seed), scene_of()
    models = [CART, export_room(tmp_path), DATA / "pyramid.gltf"]
    (tmp_path / "deep").mkdir()
    for _ in range(5):
        for _ in range(rng.randrange(12)):
            scene = scene.with_document(assemble(scene.document, rng, models))
        again = assert_comes_back(scene, tmp_path / rng.choice(["a.json", "deep/b.json"]))
        scene = rng.choice([scene, again])


@pytest.mark.parametrize("seed", range(6))
def test_tuples_that_code_has_changed_come_back_in_their_order(tmp_path, seed):
    rng, scene = random.Random(seed), load_scene(export_room(tmp_path))
    for _ in range(4):
        objects = list(scene.objects)
        new = rng.choice([SceneObject(random_mesh(rng)), rng.choice(objects)])
        objects.insert(rng.randint(0, len(objects)), new)
        objects.insert(rng.randrange(len(objects)), objects.pop(rng.randrange(len(objects))))
        del objects[rng.randrange(len(objects))]
        scene = edit(replace(scene, objects=objects), rng)
        scene = rng.choice([scene, assert_comes_back(scene, tmp_path / "a.json")])


def test_a_scene_from_code_takes_its_arrays_along_and_writes_each_once(tmp_path):
    rng, values = random.Random(0), np.random.default_rng(0)
    mesh, wood = random_mesh(rng), Material(base_color_texture=Texture(np.full((2, 2, 4), 9, np.uint8)))
    scene = replace(
        scene_of(SceneObject(mesh, wood), SceneObject(mesh, wood, placement((1, 0, 0)))),
        environment=Environment(values.random((2, 4, 3))),
        medium=Medium(grid=DensityGrid(values.random((2, 3, 4)))),
    )
    for _ in range(2):
        again = assert_comes_back(scene, tmp_path / "a.json")
    assert sorted(file.suffix for file in (tmp_path / "a.assets").iterdir()) == [
        ".exr",
        ".npy",
        ".npz",
        ".png",
    ]
    assert again.objects[0].shape is again.objects[1].shape

    save_scene(again, tmp_path / "b.json")
    shutil.rmtree(tmp_path / "a.assets")
    assert scene_hashes(load_scene(tmp_path / "b.json")) == scene_hashes(scene)


GROUP = {"TYPE": "group"}
CUBE_ENTRY = {"TYPE": "cube", "MATERIAL": "grey"}


@pytest.mark.parametrize(
    ("objects", "cause"),
    [
        ([GROUP | {"ID": 1, "PARENT": 2}, GROUP | {"ID": 2, "PARENT": 1}], '"group 1" .* a cycle of parents'),
        ([GROUP | {"PARENT": "desk"}], r'Objects\[0\].PARENT: no objects have the ID "desk"'),
        ([GROUP | {"ID": "a"}] * 2 + [GROUP | {"PARENT": "a"}], '2 objects have the ID "a"'),
        ([CUBE_ENTRY | {"ID": "a"}, GROUP | {"PARENT": "a"}], "only a group or a model can be a parent"),
        ([CUBE_ENTRY | {"TYPE": "part", "FROM": "x", "PART": "y"}], 'FROM: unknown model "x"'),
        ([CUBE_ENTRY | {"TYPE": "triangles", "FILE": "a.json"}], r"not a readable \.npz"),
        ([CUBE_ENTRY | {"TYPE": "triangles", "FILE": "gone.npz"}], "gone.npz: no such file"),
    ],
)
def test_a_bad_tree_is_an_error_that_names_the_cause(tmp_path, objects, cause):
    with pytest.raises(SceneError, match=f"a.json: .*{cause}"):
        load_scene(written(tmp_path / "a.json", objects))


def test_an_older_file_with_keys_of_its_own_opens_as_it_did(tmp_path, caplog):
    path = written(tmp_path / "a.json", [CUBE_ENTRY | {"NAME": 5, "ID": [1], "PARENT": "x", "VISIBLE": "no"}])
    path.write_text(path.read_text().replace('"VERSION": 2', '"VERSION": 1'))
    assert outline(load_scene(path).document) == ["cube 0"]
    assert "the key PARENT needs VERSION 2, and is ignored" in caplog.text


def older_file(path, **sections):
    camera = {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]} | sections.pop("Camera", {})
    content = {"VERSION": 1, "Camera": camera, "Materials": {"grey": {"TYPE": "Principled"}}}
    path.write_text(json.dumps(content | sections))
    return path


LAMP_ENTRY = {"TYPE": "point", "POSITION": [0, 1, 0]}
CART_ENTRY = {"TYPE": "mesh", "FILE": str(CART)}


def test_so_does_one_whose_lights_have_such_keys(tmp_path):
    lamp = LAMP_ENTRY | {"FROM": [0, 1, 0], "PART": 3, "TEMPERATURE": "warm"}
    [light] = load_scene(older_file(tmp_path / "a.json", Lights=[lamp])).lights
    assert (light.position, light.color) == ((0, 1, 0), (1, 1, 1))


@pytest.mark.parametrize(("stated", "mode"), [(True, True), ("Auto", "auto"), ("yes", False)])
def test_an_older_file_may_be_given_a_catcher(tmp_path, stated, mode):
    path = older_file(tmp_path / "a.json", Objects=[CUBE_ENTRY | {"SHADOW_CATCHER": stated}])
    assert load_scene(path).objects[0].shadow_catcher == mode


@pytest.mark.parametrize(
    ("version", "sections"),
    [
        (1, {"Camera": {"SHIFT": [0, 0], "NEAR": 0}, "Settings": {"STOPS": 0}, "Lights": [LAMP_ENTRY]}),
        (2, {"Camera": {"SHIFT": [0, 0.2]}}),
        (2, {"Cameras": [{"EYE": [0, 0, 9], "LOOKAT": [0, 0, 0], "NEAR": 1}]}),
        (2, {"Settings": {"STOPS": -1}}),
        (2, {"Settings": {"WHITE_BALANCE": 3200}}),
        (2, {"Lights": [LAMP_ENTRY | {"TEMPERATURE": 2700}]}),
        (2, {"Lights": [LAMP_ENTRY | {"RADIUS": 0.1, "VISIBLE": False}]}),
        (2, {"Materials": {"grey": {"TYPE": "Principled", "VISIBILITY": "front"}}, "Objects": [CUBE_ENTRY]}),
        (2, {"Objects": [CUBE_ENTRY | {"SHADOW_CATCHER": "auto"}]}),
        (2, {"Objects": [CART_ENTRY | {"UNITS": "cm"}]}),
        (2, {"Objects": [CART_ENTRY | {"UP_AXIS": "z"}]}),
        (2, {"Objects": [CART_ENTRY | {"BY_LIGHT": {"lamp": {"TEMPERATURE": 2700}}}]}),
    ],
)
def test_keys_that_release_1_would_ignore_close_a_file_to_it(tmp_path, version, sections):
    assert_comes_back(load_scene(older_file(tmp_path / "a.json", **sections)), tmp_path / "b.json")
    assert json.loads((tmp_path / "b.json").read_bytes())["VERSION"] == version


def test_a_damaged_file_is_refused_or_else_can_be_saved(tmp_path):
    for name in ("version2-cart.gltf", "version2-sail.npz", "texels.png"):
        shutil.copy(DATA / name, tmp_path)
    rng, sample, refused = random.Random(0), json.loads((DATA / "version2.json").read_bytes()), 0
    for _ in range(150):
        (tmp_path / "a.json").write_text(json.dumps(mutate(sample, rng)))
        try:
            scene = load_scene(tmp_path / "a.json")
        except SceneError:
            refused += 1
        else:
            save_scene(scene, tmp_path / "b.json")
            assert scene_hashes(load_scene(tmp_path / "b.json")) == scene_hashes(scene)
    assert 50 < refused < 140
