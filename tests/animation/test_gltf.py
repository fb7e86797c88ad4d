"""glTF's animation, against the specification and against arithmetic."""

import json
import math
import pickle
import random
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pygltflib as gltf
import pytest

from core.checkpoint.hashes import scene_hashes
from core.errors import SceneError
from core.formats import load_scene, save_scene
from core.scene.document.assembling import duplicated, grouped, moved
from core.scene.transforms import compose
from tests.animation.specification import MODELS, Glb, corners_of
from tests.formats.gltf.builder import TRIANGLE, Builder
from tests.formats.mutation import mutate

SIN_45 = math.sqrt(0.5)
HIDDEN = {"KHR_node_visibility": {"visible": False}}
LIGHT = "/extensions/KHR_lights_punctual/lights/0"


class Animated(Builder):
    def __init__(self, folder):
        super().__init__(folder)
        self.animations = []

    def keys(self, pointer, values, times=(0, 1), interpolation="LINEAR", clip=0):
        while len(self.animations) <= clip:
            self.animations.append({"channels": [], "samplers": []})
        channels, samplers = self.animations[clip]["channels"], self.animations[clip]["samplers"]
        target = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}
        channels.append({"sampler": len(samplers), "target": target})
        accessors = {"input": self.accessor(np.float32(times)), "output": self.accessor(np.float32(values))}
        samplers.append(accessors | {"interpolation": interpolation})

    def json(self):
        return super().json() | {"animations": self.animations}


@pytest.fixture
def file(tmp_path):
    return Animated(tmp_path)


def shift(x=0, y=0, z=0):
    return compose((x, y, z), np.eye(3), (1, 1, 1))


@pytest.mark.parametrize("name", MODELS)
def test_poses_are_those_of_the_specification(test_data, name, caplog):
    reference = Glb(test_data / MODELS[name])
    scene = load_scene(test_data / MODELS[name])
    size = math.dist(*scene.bounds())
    assert len(scene.clips) == len(reference.json["animations"])
    assert not [record for record in caplog.records if record.levelname == "WARNING"]
    for index, clip in enumerate(scene.clips):
        assert clip.duration == reference.duration(index)
        for seconds in np.array([0, 0.137, 0.61, 0.93, 1.5]) * clip.duration:
            posed = scene.at(seconds, clip.name)
            for placed, expected in zip(posed.objects, reference.triangles(index, seconds), strict=True):
                np.testing.assert_allclose(corners_of(placed), expected, atol=2e-5 * size, rtol=0)
                low, high = placed.local_box
                points = placed.posed_shape.positions
                assert (points >= low - 1e-5 * size).all() and (points <= high + 1e-5 * size).all()


def test_a_model_at_rest_is_as_without_its_animation(file):
    file.node(mesh=file.mesh(), translation=[1, 2, 3])
    file.node(mesh=file.mesh(), extensions=HIDDEN)
    still = file.load()
    file.keys("/nodes/0/translation", [(5, 0, 0), (6, 0, 0)])
    file.keys("/nodes/1/extensions/KHR_node_visibility/visible", [1, 1], interpolation="STEP")
    assert scene_hashes(file.load()) == scene_hashes(still)


def test_cameras_and_lights_go_with_their_nodes(file):
    file.node(mesh=file.mesh())
    crane = file.node()
    file.node(crane, camera=file.camera(yfov=0.5), translation=[0, 0, 4])
    file.light_node(file.light(type="spot", color=[1, 0.5, 0], intensity=8), crane, translation=[0, 0, 2])
    file.keys(f"/nodes/{crane}/rotation", [(0, 0, 0, 1), (0, SIN_45, 0, SIN_45)])
    file.keys("/cameras/0/perspective/yfov", [0.5, 1])
    file.keys(f"{LIGHT}/intensity", [8, 2])
    file.keys(f"{LIGHT}/spot/outerConeAngle", [0.5, 0.25])
    scene = file.load(light_scale=10)
    posed = scene.at(1)
    assert posed.camera.eye == pytest.approx((4, 0, 0), abs=1e-6)
    assert posed.camera.basis()[2] == pytest.approx((-1, 0, 0), abs=1e-6)
    assert posed.camera.fov_y == pytest.approx(math.degrees(1))
    (light,) = posed.lights
    assert (*light.position, *light.direction) == pytest.approx((2, 0, 0, -1, 0, 0), abs=1e-6)
    assert (*light.color, light.outer_angle) == pytest.approx((20, 10, 0, math.degrees(0.25)))

    flown = replace(scene.camera, eye=(1, 1, 1))
    assert replace(scene, camera=flown).at(1).camera == flown


@pytest.mark.parametrize(
    ("turning", "expected"),
    [
        (["lamp"], (1, 0, 5, -1, 0, 0)),
        (["crane"], (5, 0, -1, -1, 0, 0)),
        (["crane", "lamp"], (5, 0, -1, 0, 0, 1)),
    ],
)
def test_a_moved_lamp_goes_with_its_parent_and_turns_about_its_new_place(file, tmp_path, turning, expected):
    file.node(mesh=file.mesh())
    nodes = {"crane": file.node()}
    nodes["lamp"] = file.light_node(file.light(type="spot"), nodes["crane"], translation=[0, 0, 2])
    for name in turning:
        file.keys(f"/nodes/{nodes[name]}/rotation", [(0, 0, 0, 1), (0, SIN_45, 0, SIN_45)])
    scene = file.load()
    edited = scene.with_document(moved(scene.document, scene.document.tree.lights, shift(x=1, z=3)))
    save_scene(edited, tmp_path / "edited.json")
    for each in (edited, load_scene(tmp_path / "edited.json")):
        (light,) = each.at(1).lights
        assert (*light.position, *light.direction) == pytest.approx(expected, abs=1e-6)


def test_pointers_change_a_material(file):
    transform = {"KHR_texture_transform": {"scale": [2, 3]}}
    texture = gltf.TextureInfo(index=file.flat_texture(9, 9, 9), extensions=transform)
    file.material(
        pbrMetallicRoughness=gltf.PbrMetallicRoughness(baseColorTexture=texture), emissiveFactor=[1, 0, 0.5]
    )
    pbr, extensions = "/materials/0/pbrMetallicRoughness", "/materials/0/extensions/KHR_materials"
    file.keys(f"{pbr}/baseColorFactor", [(0, 0, 0, 0), (1, 0.5, 0.25, 1)])
    file.keys(f"{pbr}/roughnessFactor", [1, 0.5])
    file.keys(f"{pbr}/baseColorTexture/extensions/KHR_texture_transform/offset", [(0, 0), (1, 2)])
    file.keys(f"{extensions}_emissive_strength/emissiveStrength", [0, 8])
    file.keys(f"{extensions}_iridescence/iridescenceThicknessMaximum", [400, 600])
    file.keys(f"{extensions}_sheen/sheenColorFactor", [(0, 0, 0), (1, 1, 0)])
    material = file.load().at(0.5).objects[0].material
    assert (*material.base_color, material.opacity, material.roughness) == (0.5, 0.25, 0.125, 0.5, 0.75)
    assert material.emission == (4, 0, 2)
    assert material.iridescence_thickness == (100, 500)
    assert material.sheen_color == (0.5, 0.5, 0)
    assert material.base_color_texture.uv_transform == ((2, 0, 0.5), (0, 3, 1))


def test_what_is_hidden_or_scaled_to_nothing_at_rest_can_appear(file):
    file.node(mesh=file.mesh())
    hidden = file.node(extensions=HIDDEN, translation=[5, 0, 0])
    file.node(hidden, mesh=file.mesh())
    file.light_node(file.light(type="point"), hidden)
    tiny = file.node(mesh=file.mesh(), scale=[0, 0, 0])
    flat = file.node(mesh=file.mesh(), scale=[1, 1, 0])
    file.keys(f"/nodes/{hidden}/extensions/KHR_node_visibility/visible", [0, 1], interpolation="STEP")
    file.keys(f"/nodes/{tiny}/scale", [(0, 0, 0), (2, 2, 2)])
    file.keys(f"/nodes/{flat}/scale", [(1, 1, 0), (3, 3, 3)])
    scene = file.load()
    assert [(len(each.objects), len(each.lights)) for each in (scene, scene.at(0))] == [(2, 0), (2, 0)]
    posed = scene.at(1)
    expected = [TRIANGLE, TRIANGLE + np.array((5, 0, 0)), 2 * TRIANGLE, 3 * TRIANGLE]
    np.testing.assert_allclose([corners_of(placed)[0] for placed in posed.objects], expected)
    assert posed.lights[0].position == (5, 0, 0)


def test_a_step_is_on_time_though_its_key_is_rounded(file):
    file.node(mesh=file.mesh())
    frames = np.arange(48)
    file.keys("/nodes/0/translation", frames[:, None] * (1, 0, 0), frames / 24, "STEP")
    scene = file.load()
    assert [scene.at(frame / 24).objects[0].transform[0, 3] for frame in frames] == list(frames)


def test_clips_are_chosen_by_name_or_index_and_may_loop(file):
    file.node(mesh=file.mesh())
    for clip in range(2):
        file.keys("/nodes/0/translation", [(0, clip, 0), (1, clip, 0)], clip=clip)
        file.animations[clip]["name"] = "walk"
    scene = file.load()
    assert [clip.name for clip in scene.clips] == ["walk", "walk 2"]
    for choice in (1, "1", "walk 2"):
        assert list(scene.at(2.25, choice).objects[0].transform[:2, 3]) == [1, 1]
    assert list(scene.with_looping().at(2.25).objects[0].transform[:2, 3]) == [0.25, 0]
    with pytest.raises(SceneError, match="there is no clip 2; the scene has 0 'walk', 1 'walk 2'"):
        scene.at(0, 2)


@pytest.mark.parametrize(
    ("pointer", "values", "times", "message"),
    [
        ("/nodes/0/scale", [(1, 1, 1), (2, math.nan, 2)], (0, 1), "the values of keys must hold finite"),
        ("/nodes/0/scale", [(1, 1, 1), (2, 2, 2)], (0, math.inf), "the times of keys must hold finite"),
        ("/nodes/0/scale", [(1, 1, 1)], (0, 1), "has 2 times, but 1 outputs"),
        ("/nodes/0/scale", [1, 2], (0, 1), "must have 3 numbers"),
        ("/nodes/0/weights", [1, 2], (0, 1), "1 weights for 0 morph targets"),
        ("/nodes/7/scale", [(1, 1, 1), (2, 2, 2)], (0, 1), "nodes[7] is out of range"),
        ("/asset/version", [1, 2], (0, 1), "cannot be animated"),
    ],
)
def test_a_bad_channel_is_named_and_the_others_play(file, caplog, pointer, values, times, message):
    file.node(mesh=file.mesh())
    file.keys(pointer, values, times)
    file.keys("/nodes/0/translation", [(4, 0, 0), (0, 0, 0), (2, 0, 0)], times=(2, 0, 1))
    np.testing.assert_array_equal(file.load().at(1.5).objects[0].transform, shift(3))
    assert "animations[0].channels[0]" in caplog.text and message in caplog.text


@pytest.mark.filterwarnings("error")
def test_a_damaged_file_plays_or_is_refused(file):
    skinned = {"JOINTS_0": np.uint8([(0, 1, 0, 0)] * 3), "WEIGHTS_0": np.float32([(0.5, 0.5, 0, 0)] * 3)}
    mesh = file.mesh(NORMAL=np.float32([(0, 0, 1)] * 3), material=file.material(), **skinned)
    file.file.meshes[mesh].primitives[0].targets = [{"POSITION": file.accessor(TRIANGLE)}] * 2
    hip = file.node(scale=[1, 1, 1])
    knee = file.node(hip, camera=file.camera(yfov=1), translation=[0, 0, 3])
    body = file.node(mesh=mesh, skin=file.add("skins", gltf.Skin(joints=[hip, knee])))
    lamp = file.light_node(file.light(type="spot", intensity=2), file.node(knee, mesh=0, extensions=HIDDEN))
    file.keys(f"/nodes/{hip}/rotation", [(0, 0, 0, 1), (0, 1, 0, 0)] * 3, interpolation="CUBICSPLINE")
    file.keys(f"/nodes/{knee}/scale", [(1, 1, 1), (0, 2, -1)])
    file.keys(f"/nodes/{body}/weights/0", [0, 1])
    file.keys(f"/nodes/{lamp - 1}/extensions/KHR_node_visibility/visible", [1, 1], interpolation="STEP")
    file.keys(f"{LIGHT}/color", [(1, 1, 1), (1, 0, 0)])
    file.keys("/materials/0/emissiveFactor", [(1, 1, 1), (1, 0, 0)])
    file.keys("/cameras/0/perspective/yfov", [1, 2])
    content = json.loads(json.dumps(file.json()))
    assert len(file.load(content).at(0.5).objects) == 3
    rng = random.Random(0)
    for _ in range(200):
        with suppress(SceneError):
            scene = file.load(mutate(content, rng))
            for seconds in (0.5, 1):
                assert all(np.isfinite(corners_of(placed)).all() for placed in scene.at(seconds).objects)


def test_each_model_of_a_scene_plays_under_its_own_placement(test_data, tmp_path):
    fox, box = (Glb(test_data / MODELS[name]) for name in ("Fox", "BoxAnimated"))
    entries = [
        {"TYPE": "mesh", "FILE": str(test_data / MODELS[name]), "TRANS": [x, 0, 0], "SCALE": [2, 2, 2]}
        for name, x in (("Fox", 100), ("Fox", -100), ("BoxAnimated", 7))
    ]
    camera = {"EYE": [0, 0, 9], "LOOKAT": [0, 0, 0]}
    (tmp_path / "both.json").write_text(json.dumps({"Camera": camera, "Objects": entries}))
    posed = load_scene(tmp_path / "both.json").at(0.4, "Run")
    placed = [(fox.triangles(2, 0.4), 100), (fox.triangles(2, 0.4), -100), (box.triangles(0, 0.4), 7)]
    expected = [2 * corners + (x, 0, 0) for parts, x in placed for corners in parts]
    for ours, corners in zip(posed.objects, expected, strict=True):
        np.testing.assert_allclose(corners_of(ours), corners, atol=1e-3)


@pytest.mark.parametrize("name", ["CesiumMan", "BoxAnimated"])
def test_edits_saving_and_loading_keep_the_animation(test_data, tmp_path, name):
    scene = load_scene(test_data / MODELS[name])
    parts = Glb(test_data / MODELS[name]).triangles(0, 1.3)
    document = scene.document
    (root,) = document.tree.children[None]
    first = document.tree.objects[0]
    document, (copy,) = duplicated(document, [root])
    document = moved(moved(document, [copy], shift(x=3)), [first], shift(y=2))
    document, _ = grouped(document, [first], "apart")  # That takes it out of its model.
    edited = scene.with_document(document)
    save_scene(edited, tmp_path / "edited.json")

    offsets = [(0, 2, 0), *[(0, 0, 0)] * (len(parts) - 1), *[(3, 0, 0)] * len(parts)]
    expected = [corners + offset for corners, offset in zip(parts * 2, offsets, strict=True)]
    loaded = load_scene(tmp_path / "edited.json")
    for each in (edited, loaded, pickle.loads(pickle.dumps(loaded.at(0.2)))):
        found = [corners_of(placed) for placed in each.at(1.3).objects]
        for corners in expected:
            assert any(f.shape == corners.shape and np.allclose(f, corners, atol=1e-5) for f in found)
        assert len(found) == len(expected)
