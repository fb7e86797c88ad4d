import json
import math
import random
from dataclasses import replace

import numpy as np
import pytest

from core import SceneError, load_scene
from core.formats import save_scene
from core.formats.images import write_image
from core.scene import SPHERE, Environment, Sky, Wrap
from core.scene.topology import is_closed
from core.scene.transforms import euler_rotation
from tests.formats.meshes.files import appearance, at_corners, world_corners
from tests.formats.meshes.mutation import mutated

UsdUtils = pytest.importorskip("pxr.UsdUtils")

SQUARE = """
point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
int[] faceVertexCounts = [3, 3]
int[] faceVertexIndices = [0, 1, 2, 0, 2, 3]
"""
FLAT = SQUARE + 'uniform token subdivisionScheme = "none"\n'
BINDS = '(prepend apiSchemas = ["MaterialBindingAPI"])'
TEXTURE = """def Shader "image" {
    uniform token info:id = "UsdUVTexture"
    asset inputs:file = @wood grain.png@
    token inputs:wrapS = "mirror"
    float4 inputs:scale = (1, 1, 1, 0.5)
    float2 inputs:st.connect = </paint/turn.outputs:result>
    float3 outputs:rgb
    float outputs:a
}
def Shader "turn" {
    uniform token info:id = "UsdTransform2d"
    float inputs:rotation = 90
    float2 inputs:scale = (2, 1)
    float2 inputs:in.connect = </paint/reader.outputs:result>
    float2 outputs:result
}
def Shader "reader" {
    uniform token info:id = "UsdPrimvarReader_float2"
    string inputs:varname = "second"
    float2 outputs:result
}"""


def layer(body, metadata="metersPerUnit = 1"):
    return f"#usda 1.0\n(\n{metadata}\n)\n{body}\n"


def prim(kind, name, *lines, metadata=""):
    return f'def {kind} "{name}" {metadata} {{\n' + "\n".join(lines) + "\n}\n"


def moved(x, y, z):
    return (
        f'double3 xformOp:translate = ({x}, {y}, {z})\nuniform token[] xformOpOrder = ["xformOp:translate"]'
    )


def paint(*inputs, nodes=""):
    surface = prim(
        "Shader", "s", 'uniform token info:id = "UsdPreviewSurface"', "token outputs:surface", *inputs
    )
    return prim(
        "Material", "paint", "token outputs:surface.connect = </paint/s.outputs:surface>", surface, nodes
    )


TEXTURED = paint(
    "color3f inputs:diffuseColor.connect = </paint/image.outputs:rgb>",
    "float inputs:roughness.connect = </paint/image.outputs:a>",
    nodes=TEXTURE,
) + prim(
    "Mesh",
    "board",
    FLAT,
    'texCoord2f[] primvars:st = [(9, 9)] (interpolation = "constant")',
    'texCoord2f[] primvars:second = [(0, 0), (1, 0.25)] (interpolation = "faceVarying")',
    "int[] primvars:second:indices = [0, 0, 0, 0, 1, 1]",
    "color3f[] primvars:displayColor = [(0.5, 0.25, 0)]",
    prim("GeomSubset", "half", "int[] indices = [1]", "rel material:binding = </paint>", metadata=BINDS),
)
INSTANCER = prim(
    "PointInstancer",
    "many",
    "rel prototypes = [</many/kinds/tile>]",
    "int[] protoIndices = [0, 0, 0]",
    "point3f[] positions = [(1, 0, 0), (2, 0, 0), (3, 0, 0)]",
    "float3[] scales = [(1, 1, 1), (1, 1, 1), (2, 2, 2)]",
    "int64[] invisibleIds = [1]",
    moved(0, 10, 0),
    'over "kinds" {\n' + prim("Mesh", "tile", FLAT, moved(0, 0, 1)) + "}",
)
CREASED = prim(
    "Mesh",
    "soft",
    SQUARE,
    "int[] creaseIndices = [0, 2]",
    "int[] creaseLengths = [2]",
    "float[] creaseSharpnesses = [10]",
).replace("(0, 1, 0)", "(0, 1, 1)")


def test_the_hierarchy_its_axes_and_what_is_hidden(load):
    hidden = prim("Mesh", "a", FLAT, 'token visibility = "invisible"') + prim(
        "Cube", "b", 'uniform token purpose = "guide"'
    )
    body = prim("Xform", "room", moved(0, 0, 300), prim("Mesh", "wall", FLAT, moved(100, 0, 0)), hidden)
    [wall] = load("a.usda", layer(body, 'upAxis = "Z"')).objects
    assert wall.name == "room/wall"
    assert world_corners(wall)[0] == pytest.approx(np.array([(1, 3, 0), (1.01, 3, 0), (1.01, 3, -0.01)]))


def test_a_left_handed_mesh_is_turned_over_and_a_hole_is_left_out(load):
    mesh = prim("Mesh", "a", FLAT, 'uniform token orientation = "leftHanded"', "int[] holeIndices = [0]")
    [half] = load("a.usda", layer(mesh)).objects
    assert world_corners(half).tolist() == [[[0, 1, 0], [1, 1, 0], [0, 0, 0]]]


def test_instances_share_their_meshes(load):
    copies = [
        prim("Xform", f"c{n}", moved(n, 0, 0), metadata="(instanceable = true\nreferences = </kind>)")
        for n in (5, 6)
    ]
    scene = load(
        "a.usda", layer('class "kind" {\n' + prim("Mesh", "m", FLAT) + "}\n" + "".join(copies) + INSTANCER)
    )
    assert [each.transform[:3, 3].tolist() for each in scene.objects] == [
        [5, 0, 0],
        [6, 0, 0],
        [1, 10, 1],
        [3, 10, 2],
    ]
    assert len({each.shape for each in scene.objects}) == 2


def test_a_variant_is_chosen_by_its_name_and_saved(load, tmp_path):
    ball, square = prim("Sphere", "s"), prim("Mesh", "m", FLAT)
    choices = f'variantSet "form" = {{\n"round" {{\n{ball}}}\n"flat" {{\n{square}}}\n}}'
    text = layer(
        prim("Xform", "a", choices, metadata='(variants = {string form = "round"}\nvariantSets = "form")')
    )
    assert [each.shape for each in load("a.usda", text).objects] == [SPHERE]
    save_scene(load("a.usda", text, variant="flat"), tmp_path / "a.json")
    assert [each.name for each in load_scene(tmp_path / "a.json").objects] == ["a/m"]
    with pytest.raises(SceneError, match="the variants are 'flat', 'round'"):
        load("a.usda", text, variant="tall")


def test_a_mesh_is_subdivided_with_its_creases_unless_it_has_normals_and_no_scheme(load):
    [soft] = load("a.usda", layer(CREASED)).objects
    x, y, z = soft.shape.positions.T
    assert len(soft.shape.triangles) == 2 * 6 * 4**3
    assert z == pytest.approx(np.maximum(y - x, 0), abs=1e-6)  # Each side of the crease stays in its plane.
    normals = 'normal3f[] normals = [(0, 0, 1)] (interpolation = "constant")'
    assert load("a.usda", layer(prim("Mesh", "a", SQUARE, normals))).triangle_count == 2


@pytest.mark.parametrize(
    ("kind", "volume", "reach"),
    [("Cylinder", 4 * math.pi, 2), ("Cone", 4 * math.pi / 3, 2), ("Capsule", 16 * math.pi / 3, 3)],
)
def test_solids(load, kind, volume, reach):
    [solid] = load(
        "a.usda", layer(prim(kind, "a", "double radius = 1", "double height = 4", 'uniform token axis = "X"'))
    ).objects
    assert np.linalg.det(world_corners(solid)).sum() / 6 == pytest.approx(volume, rel=0.005)
    assert solid.bounds()[1] == pytest.approx((reach, 1, 1))
    assert is_closed([solid.shape])


@pytest.mark.parametrize("is_packed", [False, True])
def test_a_subset_with_textures_beside_a_display_colour(load, tmp_path, is_packed):
    scene = load("a.usda", layer(TEXTURED))
    if is_packed:
        UsdUtils.CreateNewUsdzPackage(str(tmp_path / "a.usda"), str(tmp_path / "a.usdz"))
        (tmp_path / "wood grain.png").unlink()
        scene = load_scene(tmp_path / "a.usdz")
    assert [file.name for file in scene.files] == (["a.usdz"] if is_packed else ["a.usda", "wood grain.png"])
    plain, half = scene.objects
    assert (plain.material.base_color, half.material.name, half.material.roughness) == (
        (0.5, 0.25, 0),
        "paint",
        1,
    )
    assert at_corners(half, "uvs").tolist() == [[[0, 1], [1, 0.75], [1, 0.75]]]
    texture = half.material.base_color_texture
    assert (texture.pixels[0, 0].tolist(), texture.wrap_u) == ([200, 100, 50, 255], Wrap.MIRROR)
    assert np.dot(texture.uv_transform, (1, 0.75, 1)) == pytest.approx((-0.25, 1 - 2))
    assert half.material.metallic_roughness_texture.pixels[0, :, 1].tolist() == [128, 64]

    edited = replace(scene, objects=(plain, replace(half, material=replace(half.material, metallic=0.5))))
    save_scene(edited, tmp_path / "a.json")
    assert appearance(load_scene(tmp_path / "a.json")) == appearance(edited)


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ({}, {"base_color": (0.18,) * 3, "roughness": 0.5, "ior": 1.5, "alpha_mode": "opaque"}),
        ({"metallic": 1, "clearcoat": 0.5}, {"metallic": 1, "clearcoat": 0.5}),
        (
            {"opacity": 0, "roughness": 0, "ior": 2},
            {"transmission": 1, "base_color": (1, 1, 1), "is_solid_glass": True},
        ),
        ({"opacity": 0.5}, {"opacity": 0.5, "alpha_mode": "blend", "transmission": 0}),
        ({"opacity": 0.5, "opacityThreshold": 0.75}, {"alpha_mode": "mask", "alpha_cutoff": 0.75}),
    ],
)
def test_the_constants_of_a_preview_surface(load, inputs, expected):
    material = paint(*(f"float inputs:{name} = {value}" for name, value in inputs.items()))
    [cube] = load(
        "a.usda", layer(material + prim("Cube", "a", "rel material:binding = </paint>", metadata=BINDS))
    ).objects
    assert {name: getattr(cube.material, name) for name in expected} == expected


def test_a_display_colour_that_varies_colours_the_vertices(load):
    colors = 'color3f[] primvars:displayColor = [(1, 0, 0), (0, 0.5, 0)] (interpolation = "uniform")'
    [square] = load("a.usda", layer(prim("Mesh", "a", FLAT, colors))).objects
    assert at_corners(square, "colors").tolist() == [[[1, 0, 0, 1]] * 3, [[0, 0.5, 0, 1]] * 3]


LIGHTS = (
    prim("SphereLight", "bulb", "float inputs:radius = 10", "float inputs:exposure = 3", moved(0, 200, 0))
    + prim("SphereLight", "spot", "bool inputs:normalize = 1", "float inputs:shaping:cone:angle = 30")
    + prim("DistantLight", "sun", "float inputs:angle = 60", "float inputs:intensity = 4")
    + prim(
        "RectLight",
        "panel",
        "float inputs:width = 4",
        "float inputs:intensity = 20",
        "bool inputs:normalize = 1",
    )
    + prim("DiskLight", "disc", "float intensity = 7")
    + prim("DomeLight", "sky", "color3f inputs:color = (1, 0.5, 0)", "float inputs:intensity = 2")
)
CAMERA = prim(
    "Camera",
    "eye",
    *(
        f"float {n} = {v}"
        for n, v in (("focalLength", 10), ("horizontalAperture", 40), ("verticalAperture", 20))
    ),
    "float fStop = 2\nfloat focusDistance = 300",
    moved(0, 0, 500),
)


def test_lights_keep_their_radiance_in_a_stage_of_centimetres(load):
    scene = load("a.usda", layer(LIGHTS, ""))
    bulb, spot, sun, panel, disc = scene.lights
    assert [*bulb.position, bulb.radius, bulb.intensity[0]] == pytest.approx(
        [0, 2, 0, 0.1, 8 * math.pi * 0.1**2]
    )
    assert (spot.outer_angle, spot.intensity[0]) == (30, pytest.approx(0.01**2 / 4))
    assert (sun.irradiance[0], sun.direction[2] < 0) == (pytest.approx(4 * math.pi * 0.5**2), True)
    assert (panel.kind, panel.intensity[0], panel.size) == ("rectangle", 5, pytest.approx((0.04, 0.01)))
    assert (disc.kind, disc.intensity[0], disc.size) == ("disc", 7, pytest.approx((0.01, 0.01)))
    assert panel.direction == disc.direction == (0, 0, -1) and abs(panel.axes()[0, 0]) == 1
    assert scene.environment.source == (2, 1, 0)


def test_each_shown_instance_of_a_point_instancer_has_its_lamps(load):
    panel = prim("RectLight", "panel", "float inputs:intensity = 20", "bool inputs:normalize = 1")
    fixture = prim("Xform", "tile", moved(0, 0, 1), panel, prim("SphereLight", "bulb", moved(0, 1, 0)))
    inner = INSTANCER.replace(prim("Mesh", "tile", FLAT, moved(0, 0, 1)), fixture)
    small, large, *bulbs = load("a.usda", layer(inner + prim("Cube", "a"))).lights
    assert [*small.position, *small.size, small.intensity[0]] == pytest.approx([1, 10, 1, 1, 1, 20])
    assert [*large.position, *large.size, large.intensity[0]] == pytest.approx([3, 10, 2, 2, 2, 5])
    np.testing.assert_allclose([(*b.position, b.radius) for b in bulbs], [(1, 11, 1, 0.5), (3, 12, 2, 1)])

    placing = "rel prototypes = [</many>]", "int[] protoIndices = [0, 0]"
    outer = prim("PointInstancer", "outer", *placing, "point3f[] positions = [(0, 0, 5), (0, 0, 9)]")
    lights = load("b.usda", layer(inner + outer + prim("Cube", "a"))).lights
    assert sorted(light.position[2] for light in lights if light.name == "panel") == [1, 2, 6, 7, 10, 11]


@pytest.mark.parametrize("up", "YZ")
def test_the_middle_of_a_domes_image_lies_in_front(load, tmp_path, up):
    write_image(tmp_path / "sky.hdr", np.ones((2, 4, 3), np.float32))
    dome = prim("DomeLight", "sky", "asset inputs:texture:file = @sky.hdr@", "float inputs:intensity = 3")
    environment = load("a.usda", layer(dome + prim("Cube", "a"), f'upAxis = "{up}"')).environment
    assert euler_rotation((0, environment.rotation, 0)) @ (0, 0, 1) == pytest.approx((1, 0, 0))
    assert (environment.source.file, environment.strength) == (tmp_path / "sky.hdr", pytest.approx(3))


def test_a_dome_in_a_package_survives_saving(load, tmp_path):
    write_image(tmp_path / "sky.hdr", np.full((2, 4, 3), 4, np.float32))
    load(
        "a.usda", layer(prim("DomeLight", "sky", "asset inputs:texture:file = @sky.hdr@") + prim("Cube", "a"))
    )
    UsdUtils.CreateNewUsdzPackage(str(tmp_path / "a.usda"), str(tmp_path / "a.usdz"))
    (tmp_path / "sky.hdr").unlink()
    save_scene(load_scene(tmp_path / "a.usdz"), tmp_path / "a.json")
    environment = load_scene(tmp_path / "a.json").environment
    assert (environment.source.pixels == 4).all()
    assert environment.rotation == 90


@pytest.mark.parametrize(
    ("camera", "kind", "intensity", "has_sky"),
    [
        (CAMERA, "SphereLight", 9, False),
        (CAMERA, "CylinderLight", 9, False),
        (CAMERA, "SphereLight", 0, True),
        ("", "SphereLight", 9, True),
    ],
    ids=["lamp", "emitter", "switched off", "no camera"],
)
def test_a_stage_with_a_camera_and_real_lights_gets_no_sky(load, camera, kind, intensity, has_sky):
    lamp = prim(kind, "lamp", f"float inputs:intensity = {intensity}", moved(0, 9, 0))
    scene = load("a.usda", layer(camera + lamp + prim("Cube", "a"), ""))
    assert scene.environment == (Environment(Sky()) if has_sky else Environment())


def test_a_camera_in_a_stage_of_centimetres(load):
    camera = load("a.usda", layer(CAMERA + prim("Cube", "a"), 'upAxis = "Z"')).camera
    assert [*camera.eye, *camera.look_at, *camera.up] == pytest.approx([0, 5, 0, 0, 2, 0, 0, 0, -1])
    assert [camera.fov_y, camera.aspect, camera.focus, camera.aperture] == pytest.approx([90, 2, 3, 0.01 / 4])


def test_a_changed_file_is_read_again_and_what_is_left_out_is_said_once(load, caplog, capfd):
    first = load("a.usda", layer(prim("Cube", "a")))
    missing = "".join(prim("Xform", name, metadata="(references = @gone.usd@)") for name in "bc")
    second = load("a.usda", layer(prim("Cube", "z") + missing + prim("Points", "d") + prim("Points", "e")))
    assert [first.objects[0].name, second.objects[0].name] == ["a", "z"]
    assert [caplog.text.count(remark) for remark in ("gone.usd: cannot be opened", "Points prims")] == [1, 1]
    assert not capfd.readouterr().err


def doubling(level):
    copies = [
        prim("Xform", name, metadata=f"(instanceable = true\nreferences = </l{level + 1}>)") for name in "ab"
    ]
    return f'{"class" if level else "def"} "l{level}" {{\n{"".join(copies)}}}\n'


BROKEN = {
    "not valid USD": "#usda 1.0\ndef {",
    "/a: index 9 is out of range": layer(prim("Mesh", "a", FLAT.replace("2, 3]", "2, 9]"))),
    "objects, instances counted; the limit": layer("".join(map(doubling, range(30))) + 'class "l30" {}'),
    "an instancer is its own prototype": layer(INSTANCER.replace("/many/kinds/tile", "/many")),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_is_refused_with_its_cause(load, cause):
    with pytest.raises(SceneError, match=f"a.usda: .*{cause}"):
        load("a.usda", BROKEN[cause])


@pytest.mark.filterwarnings("error")
def test_a_damaged_file_loads_or_is_refused_in_one_line(load):
    data = layer(TEXTURED + INSTANCER + CREASED + LIGHTS + CAMERA).encode()
    messages = []
    for seed in range(100):
        try:
            load("a.usda", mutated(data, random.Random(seed), words=rb"(?<=[ (\[])[0-9.]+|float\w*|int\b"))
        except SceneError as error:
            messages.append(str(error))
    assert 0 < len(messages) < 100
    assert all("a.usda: " in message and "\n" not in message for message in messages)


@pytest.mark.parametrize(
    ("usd", "gltf"),
    [
        ("InterpolationTest/InterpolationTest.usdz", "formats/gltf/InterpolationTest/InterpolationTest.glb"),
        ("CesiumMan/CesiumMan.usdz", "gltf/CesiumMan/glTF-Binary/CesiumMan.glb"),
    ],
)
def test_twins_have_the_same_triangles_and_normals_as_their_gltf(test_data, usd, gltf):
    ours, theirs = load_scene(test_data / "assets/formats/usd" / usd), load_scene(test_data / "assets" / gltf)
    for one, other in zip(ours.objects, theirs.objects, strict=True):
        assert np.abs(world_corners(one) - world_corners(other)).max() < 1e-4
        first, second = (at_corners(each, "normals") @ each.transform[:3, :3].T for each in (one, other))
        assert np.abs(first - second).max() < 1e-3


def test_the_teapot_and_the_pawn(test_data, load, caplog):
    folder = test_data / "assets/formats/usd"
    teapot = {"TYPE": "mesh", "FILE": str(folder / "teapot/Teapot.usd")}
    text = json.dumps(
        {
            "Camera": {"EYE": [0, 0, 1], "LOOKAT": [0, 0, 0]},
            "Objects": [teapot, teapot | {"VARIANT": "Fancy"}],
        }
    )
    scene = load("a.json", text)
    utah, fancy = scene.objects
    assert len(utah.shape.triangles) == 2472 * 4**2
    assert fancy.material.base_color_texture.pixels.shape == (2048, 2048, 4)
    assert "FancyTeapot.usd" in [file.name for file in scene.files]
    assert "WARNING" not in caplog.text
    assert load_scene(folder / "chess-pawn/Pawn.usd").triangle_count == 45_100 + 2208 * (4**2 - 1)
    assert caplog.text.count("MaterialX is not supported") == 1


def test_an_offset_film_is_a_shift(load):
    offsets = "float horizontalApertureOffset = 5", "float verticalApertureOffset = -2"
    eye = prim("Camera", "eye", "float focalLength = 10", "float verticalAperture = 20", *offsets)
    assert load("a.usda", layer(eye + prim("Cube", "a"), "")).camera.view_center == pytest.approx((0.5, -0.2))
