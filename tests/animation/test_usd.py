"""USD's time samples and skeletons, against the library's own evaluation and against arithmetic."""

import math
import random

import numpy as np
import pytest

from core.formats import load_scene
from core.formats.importers import UPRIGHT
from core.scene.document import Group, Node, assembling
from core.scene.transforms import compose, euler_rotation
from tests.animation.specification import corners_of
from tests.formats.test_documents import assemble, assert_comes_back, written
from tests.stage import placement

Usd = pytest.importorskip("pxr.Usd")
UsdGeom = pytest.importorskip("pxr.UsdGeom")
UsdSkel = pytest.importorskip("pxr.UsdSkel")

FACES = """
int[] faceVertexCounts = [4, 4]
int[] faceVertexIndices = [0, 1, 4, 5, 1, 2, 3, 4]
"""
POINTS = np.array([(0, 0, 0), (1, 0, 0), (2, 0, 0), (2, 1, 0), (1, 1, 0), (0, 1, 0)])
IDENTITY = "((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))"


def listed(points):
    return str([tuple(point) for point in np.asarray(points).tolist()])


STRIP = f'{FACES}\npoint3f[] points = {listed(POINTS)}\nuniform token subdivisionScheme = "none"\n'


def points_of(placed):
    """Give its distinct points in world space, in order."""
    return np.unique(corners_of(placed).reshape(-1, 3).round(4) + 0.0, axis=0)


def assert_has_points(placed, points):
    np.testing.assert_allclose(points_of(placed), np.unique(np.round(points, 4) + 0.0, axis=0), atol=2e-4)


@pytest.mark.parametrize("name", ["CesiumMan", "InterpolationTest"])
def test_poses_are_those_that_the_library_bakes(test_data, tmp_path, name):
    path = test_data / f"assets/formats/usd/{name}/{name}.usdz"
    scene = load_scene(path)
    Usd.Stage.Open(str(path)).Export(str(tmp_path / "baked.usdc"))
    stage = Usd.Stage.Open(str(tmp_path / "baked.usdc"))
    UsdSkel.BakeSkinning(stage.Traverse())
    space = np.array(UPRIGHT[UsdGeom.GetStageUpAxis(stage).lower()]) * UsdGeom.GetStageMetersPerUnit(stage)
    for code in (7, 20, 33):
        posed = scene.at((code - stage.GetStartTimeCode()) / stage.GetTimeCodesPerSecond())
        assert any(placed.is_animated for placed in posed.objects)
        for placed in posed.objects:
            mesh = UsdGeom.Mesh(stage.GetPrimAtPath(f"/{placed.name}"))
            matrix = np.array(mesh.ComputeLocalToWorldTransform(code))
            points = (np.array(mesh.GetPointsAttr().Get(code)) @ matrix[:3, :3] + matrix[3, :3]) @ space.T
            expected = points[np.array(mesh.GetFaceVertexIndicesAttr().Get())].reshape(-1, 3, 3)
            np.testing.assert_allclose(corners_of(placed), expected, atol=1e-3 * math.dist(*scene.bounds()))


WHEEL = f"""
    def Xform "wheel" {{
        float xformOp:rotateZ.timeSamples = {{10: 0, 30: 360}}
        uniform token[] xformOpOrder = ["xformOp:rotateZ"]
        def Mesh "strip" {{
            {STRIP}
            color3f[] primvars:displayColor.timeSamples = {{10: [(0, 0, 0)], 30: [(1, 0.5, 0)]}}
        }}
        def Xform "late" {{
            token visibility.timeSamples = {{10: "invisible", 15: "inherited"}}
            double3 xformOp:translate = (3, 0, 0)
            uniform token[] xformOpOrder = ["xformOp:translate"]
            def Mesh "strip" {{ {STRIP} }}
            def SphereLight "lamp" {{
                bool inputs:normalize = 1
                float inputs:intensity.timeSamples = {{10: 0, 30: 64}}
            }}
        }}
        def Camera "view" {{
            float verticalAperture = 20
            float focalLength.timeSamples = {{10: 5, 30: 25}}
            double3 xformOp:translate = (1, 0, 9)
            uniform token[] xformOpOrder = ["xformOp:translate"]
        }}
    }}"""


def test_operations_visibility_and_fields_follow_their_samples(load):
    scene = load(WHEEL)
    assert scene.duration() == 2
    assert [(len(each.objects), len(each.lights)) for each in (scene, scene.at(0.4))] == [(1, 0)] * 2
    posed = scene.at(0.5)
    quarter_turn = np.array([(0, 1, 0), (-1, 0, 0), (0, 0, 1)])
    assert_has_points(posed.objects[0], POINTS @ quarter_turn)
    assert_has_points(posed.objects[1], (POINTS + np.array((3, 0, 0))) @ quarter_turn)
    assert posed.objects[0].material.base_color == pytest.approx((0.25, 0.125, 0))
    assert (*posed.lights[0].position, *posed.lights[0].color) == pytest.approx((0, 3, 0, 4, 4, 4), abs=1e-6)
    assert (*posed.camera.eye, posed.camera.fov_y) == pytest.approx((0, 1, 9, 90), abs=1e-5)


@pytest.mark.parametrize("scheme", ["none", "catmullClark"])
def test_sampled_points_give_the_mesh_that_is_stated_so(load, scheme):
    bent = POINTS + POINTS[:, :1] ** 2 * np.array((0, 0, 0.25))
    start = f'def Mesh "strip" {{ {FACES}\nuniform token subdivisionScheme = "{scheme}"\npoint3f[] points'
    scene = load(f"{start}.timeSamples = {{10: {listed(POINTS)}, 20: {listed(bent)}}}\n}}")
    for seconds, points in ((0.5, (POINTS + bent) / 2), (1, bent)):
        (posed,), (stated,) = scene.at(seconds).objects, load(f"{start} = {listed(points)}\n}}").objects
        assert_has_points(posed, corners_of(stated).reshape(-1, 3))
    normals = [
        np.sort(o.posed_shape.normals[o.shape.triangles].reshape(-1, 3), axis=0) for o in (posed, stated)
    ]
    np.testing.assert_allclose(*normals, atol=1e-4)


def skeleton(scheme="none", joints='["a/b", "a"]'):
    return f"""
    def SkelRoot "root" (prepend apiSchemas = ["SkelBindingAPI"]) {{
        rel skel:skeleton = </root/bones>
        rel skel:animationSource = </root/dance>
        def Skeleton "bones" {{
            uniform token[] joints = ["a", "a/b"]
            uniform matrix4d[] bindTransforms = [{IDENTITY}, {IDENTITY}]
            uniform matrix4d[] restTransforms = [{IDENTITY}, {IDENTITY}]
            double3 xformOp:translate.timeSamples = {{10: (0, 0, 0), 30: (0, 8, 0)}}
            uniform token[] xformOpOrder = ["xformOp:translate"]
        }}
        def SkelAnimation "dance" {{
            uniform token[] joints = ["a/b"]
            float3[] translations.timeSamples = {{10: [(0, 0, 0)], 30: [(0, 0, 4)]}}
            quatf[] rotations = [(1, 0, 0, 0)]
            half3[] scales = [(1, 1, 1)]
            uniform token[] blendShapes = ["other", "stretch"]
            float[] blendShapeWeights.timeSamples = {{10: [0, 0], 30: [0, 1]}}
        }}
        def Mesh "strip" (prepend apiSchemas = ["SkelBindingAPI"]) {{
            {STRIP.replace("none", scheme)}
            uniform token[] skel:joints = {joints}
            int[] primvars:skel:jointIndices = [1, 1, 0, 0, 1, 1] (interpolation = "vertex")
            float[] primvars:skel:jointWeights = [1, 1, 1, 1, 1, 1] (interpolation = "vertex")
            uniform token[] skel:blendShapes = ["stretch"]
            rel skel:blendShapeTargets = </root/strip/stretch>
            def BlendShape "stretch" {{
                uniform vector3f[] offsets = [(-2, 0, 0)]
                uniform int[] pointIndices = [0]
            }}
        }}
    }}"""


@pytest.mark.parametrize("scheme", ["none", "catmullClark"])
def test_a_skeleton_and_its_blend_shapes_play(load, scheme):
    points = POINTS + (POINTS[:, :1] == 2) * np.array((0, 0, 2)) + (0, 4, 0)
    points[0, 0] = -1
    stated = STRIP.replace(listed(POINTS), listed(points)).replace("none", scheme)
    (expected,) = load(f'def Mesh "strip" {{ {stated} }}').objects
    assert_has_points(load(skeleton(scheme)).at(1).objects[0], corners_of(expected).reshape(-1, 3))


LIT_FLOCK = f"""
    def PointInstancer "flock" {{
        rel prototypes = </flock/strip>
        int[] protoIndices = [0, 0]
        point3f[] positions.timeSamples = {{10: [(0, 0, 0), (0, 5, 0)], 30: [(0, 0, 2), (8, 5, 0)]}}
        def Mesh "strip" {{ {STRIP}
            def DiskLight "lamp" {{}}
        }}
    }}"""


def test_point_instances_move(load, caplog):
    scene = load(LIT_FLOCK)
    offsets = np.array([(0, 0, 1), (4, 5, 0)])
    np.testing.assert_allclose([light.position for light in scene.at(1).lights], offsets, atol=1e-6)
    for placed, offset in zip(scene.at(1).objects, offsets, strict=True):
        assert_has_points(placed, POINTS + offset)
    assert "ignored" not in caplog.text


def test_copies_of_an_instance_and_its_lamp_keep_their_own_motion_in_a_file(load, tmp_path):
    scene = load(LIT_FLOCK)
    tree = scene.document.tree
    document, copies = assembling.duplicated(scene.document, [tree.objects[1], tree.lights[1]])
    document = assembling.moved(document, copies, placement((0, 0, 3)))
    posed = assert_comes_back(scene.with_document(document), tmp_path / "saved.json").at(1)
    assert_has_points(posed.objects[2], POINTS + np.array((4, 5, 3)))
    assert posed.lights[2].position == pytest.approx((4, 5, 3))


def flocks(load, tmp_path, *entries):
    """Give a scene file's scene, which places the lit flock once with the keys of each entry."""
    model = {"TYPE": "mesh", "FILE": str(load(LIT_FLOCK).files[0])}
    return load_scene(written(tmp_path / "flocks.json", [model | entry for entry in entries]))


@pytest.mark.parametrize("others", [[], [{}]])
def test_copies_from_a_model_with_another_material_keep_their_motion_in_a_file(load, tmp_path, others):
    scene = flocks(load, tmp_path, {"MATERIAL": "grey"}, *others)
    tree = scene.document.tree
    document, _ = assembling.duplicated(scene.document, [tree.objects[1], tree.lights[1]])
    again = assert_comes_back(scene.with_document(document), tmp_path / "saved.json")
    posed = assert_comes_back(again, tmp_path / "saved.json").at(1)
    assert_has_points(posed.objects[-1], POINTS + np.array((4, 5, 0)))
    assert posed.lights[-1].position == pytest.approx((4, 5, 0))


def test_a_lamp_that_leaves_a_turned_model_keeps_its_way(load, tmp_path):
    scene = flocks(load, tmp_path, {"TRANS": [1, 0, 0], "ROTAT": [0, 0, 90], "SCALE": [2, 2, 2]})
    lamp = scene.document.tree.lights[1]
    shelf = Node("shelf", Group(compose((0, 3, 0), euler_rotation((90, 0, 0)), (1, 1, 1))))
    document = scene.document.with_nodes([shelf])
    for parent in (None, shelf.id):
        document = assembling.reparented(document, [lamp], parent)
        edited = scene.with_document(document)
        for each in (edited, assert_comes_back(edited, tmp_path / "saved.json")):
            assert each.at(1).lights[1].position == pytest.approx((1 - 2 * 5, 2 * 4, 0), abs=1e-6)


def figures_of(scene):
    """Give the numbers that a clip can change."""
    objects = [(o.transform, o.posed_shape.box, o.material.base_color) for o in scene.objects]
    lights = [(light.position, light.color) for light in scene.lights]
    return np.concatenate([scene.camera.eye, *(np.ravel(each) for part in objects + lights for each in part)])


@pytest.mark.parametrize("seed", range(8))
def test_stages_that_are_imported_and_edited_play_alike_once_they_are_saved(load, tmp_path, seed):
    rng = random.Random(seed)
    scenes = [load(body) for body in (WHEEL, LIT_FLOCK, skeleton())]
    models = [scene.files[0] for scene in scenes]
    overridden = [{"TYPE": "mesh", "FILE": str(model), "MATERIAL": "grey"} for model in models]
    scenes.append(load_scene(written(tmp_path / "overridden.json", overridden)))
    scene = scenes[seed % len(scenes)]
    for _ in range(3):
        for _ in range(6):
            scene = scene.with_document(assemble(scene.document, rng, models))
        again = assert_comes_back(scene, tmp_path / "saved.json")
        np.testing.assert_allclose(figures_of(again.at(0.8)), figures_of(scene.at(0.8)), atol=1e-5)
        scene = rng.choice([scene, again])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (skeleton(joints='["a/c", "a"]'), "its skeleton has no joint 'a/c', so it is not deformed"),
        (skeleton().replace("30: (0, 8, 0)", "30: (0, nan, 0)"), "must hold finite numbers"),
        (
            f'def Mesh "m" {{ {FACES}\npoint3f[] points.timeSamples = {{10: {listed(POINTS)}, 20: []}}\n}}',
            "the number of its points changes",
        ),
    ],
    ids=["a missing joint", "not finite", "changing topology"],
)
def test_what_cannot_play_is_named(load, caplog, body, message):
    assert load(body).at(1).objects
    assert message in caplog.text
