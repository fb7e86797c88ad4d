"""Each frame of a USD stage, against the still stage into which the library freezes it at that time."""

import pickle
import shutil
from dataclasses import asdict, replace
from pkgutil import resolve_name
from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image

from core.checkpoint.hashes import animation_hash
from core.errors import SceneError
from core.formats import load_scene, save_scene
from core.formats.limits import Limit
from core.scene import AreaLight, EnvironmentMap
from core.scene.change import Change
from core.scene.document import assembling
from tests.animation.specification import corners_of
from tests.animation.test_usd import FACES, POINTS, STRIP, Usd, UsdSkel, listed, skeleton
from tests.stage import placement


def frozen(path, code):
    stage = Usd.Stage.Open(Usd.Stage.Open(str(path)).Flatten())
    for attribute in (each for prim in stage.TraverseAll() for each in prim.GetAuthoredAttributes()):
        if attribute.GetNumTimeSamples():
            value = attribute.Get(code)
            attribute.Clear()
            attribute.Set(value)
    UsdSkel.BakeSkinning(stage.Traverse())
    stage.Export(str(still := path.with_suffix(f".{code}.usda")))
    return load_scene(still)


def numbers(value):
    """Flatten fields to the numbers in them. Words become their letters' codes."""
    if isinstance(value, dict):
        return numbers(list(value.values()))
    if isinstance(value, list | tuple):
        return [number for each in value for number in numbers(each)]
    return list(str(value).encode()) if isinstance(value, str | None) else np.ravel(value).tolist()


def figures_of(scene):
    """Give a list of numbers for each object and light, in an order of their own, and for the environment."""
    parts = []
    for each in scene.objects:
        mesh, material = each.posed_shape, each.material
        if not hasattr(mesh, "triangles"):
            parts.append(numbers(each.transform))
            continue
        painted = [None if values is None else values[mesh.triangles] for values in (mesh.uvs, mesh.colors)]
        if material.opacity == 1:
            material = replace(material, alpha_mode="opaque")
        parts.append(numbers([corners_of(each), painted, asdict(material)]))
    for light in scene.lights:
        axes = {"direction": light.axes(), "up": None} if isinstance(light, AreaLight) else {}
        parts.append(numbers(asdict(light) | axes))
    environment = scene.environment
    source = (
        environment.source.pixels if isinstance(environment.source, EnvironmentMap) else environment.source
    )
    sky = [
        source if isinstance(source, tuple | np.ndarray) else None,
        environment.strength,
        environment.rotation,
    ]
    return [*sorted(parts, key=lambda part: np.round(part, 3).tolist()), numbers(sky)]


def assert_alike(scene, expected):
    for ours, theirs in zip(figures_of(scene), figures_of(expected), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-4, rtol=1e-4)


def moving(**samples):
    """Give transform operations, each by the text of its samples."""
    kinds = {"translate": "double3", "scale": "float3"}
    lines = [
        f"{kinds.get(op, 'float')} xformOp:{op}.timeSamples = {{{text}}}" for op, text in samples.items()
    ]
    order = ", ".join(f'"xformOp:{op}"' for op in samples)
    return "\n".join([*lines, f"token[] xformOpOrder = [{order}]"])


def prim(kind, *lines, name="root"):
    return f'\ndef {kind} "{name}" {{\n' + "\n".join(lines) + "\n}\n"


TWO = "int[] protoIndices = [0, 0]\npoint3f[] positions = [(0, 0, 0), (0, 5, 0)]"
FLYING = """
int[] protoIndices = [0, 0]
point3f[] positions.timeSamples = {10: [(0, 0, 0), (0, 5, 0)], 30: [(0, 0, 2), (8, 5, 0)]}
float3[] scales.timeSamples = {10: [(1, 1, 1), (0, 0, 0)], 30: [(1, 1, 1), (4, 4, 4)]}
"""
BORN = """
int[] protoIndices.timeSamples = {10: [], 12: [0], 14: [0], 20: [1, 0, 0], 26: [0, 1]}
point3f[] positions.timeSamples = {
    10: [], 12: [(0, 0, 0)], 14: [(1, 0, 0)],
    20: [(2, 0, 0), (0, 3, 0), (0, 6, 0)], 26: [(0, 0, 4), (0, 0, 8)]
}"""
SPINNING = moving(rotateZ="10: 0, 30: 300")
BLINKING = 'token visibility.timeSamples = {10: "invisible", 14: "inherited", 25: "invisible"}'
GROWING = moving(scale="10: (0, 0, 0), 20: (2, 1, 3)")
WAVING = f"{FACES}\npoint3f[] points.timeSamples = {{10: {listed(POINTS)}, 30: {listed(POINTS**2)}}}"
LAMP = prim("SphereLight", name="lamp")
SPLASH = f"""
int[] faceVertexCounts.timeSamples = {{10: [3], 15: [], 18: [4, 4], 28: [4]}}
int[] faceVertexIndices.timeSamples = {{
    10: [0, 1, 2], 15: [], 18: [0, 1, 4, 5, 1, 2, 3, 4], 28: [0, 1, 2, 3]
}}
point3f[] points.timeSamples = {{
    10: {listed(POINTS[1:4])}, 15: [],
    18: {listed(POINTS)}, 24: {listed(POINTS * 2)}, 28: {listed(POINTS[1:5])}
}}
uniform token subdivisionScheme = "none"
"""
LATE_SPLASH = SPLASH.replace("10: [3], ", "").replace("10: [0, 1, 2], ", "")
LATE_SPLASH = LATE_SPLASH.replace(f"10: {listed(POINTS[1:4])}, ", "")
UVS = f"""texCoord2f[] primvars:st (interpolation = "vertex")
texCoord2f[] primvars:st.timeSamples = {{10: {listed(POINTS[:, :2])}, 30: {listed(POINTS[:, :2] * 3)}}}"""
PAINT = f"""color3f[] primvars:displayColor (interpolation = "vertex")
color3f[] primvars:displayColor.timeSamples = {{10: {listed(POINTS * 0)}, 30: {listed(POINTS / 2)}}}"""

CORNERS = POINTS[[0, 1, 4, 5, 1, 2, 3, 4], :2]
CORNER_UVS = f"""texCoord2f[] primvars:st (interpolation = "faceVarying")
texCoord2f[] primvars:st.timeSamples = {{10: {listed(CORNERS)}, 30: {listed(CORNERS * 3)}}}"""
BOUND = '(prepend apiSchemas = ["MaterialBindingAPI"])'
HALF = f'def GeomSubset "half" {BOUND} {{\nint[] indices = [1]\nrel material:binding = </look>\n}}'


def flock(instances, *prototypes, name="flock", above=""):
    """The prototypes are named root and other."""
    paths = ", ".join(f"<{above}/{name}/{each}>" for each in ("root", "other")[: len(prototypes)])
    return prim("PointInstancer", f"rel prototypes = [{paths}]", instances, *prototypes, name=name)


def shaded(surface="", texture="asset inputs:file = @first.png@", placing=""):
    """Give a strip with a texture. The arguments are lines of its three shaders."""
    return f"""
    def Mesh "strip" (prepend apiSchemas = ["MaterialBindingAPI"]) {{
        {STRIP}
        rel material:binding = </look>
    }}
    def Material "look" {{
        token outputs:surface.connect = </look/surface.outputs:surface>
        def Shader "surface" {{
            uniform token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor.connect = </look/image.outputs:rgb>
            token outputs:surface
            {surface}
        }}
        def Shader "image" {{
            uniform token info:id = "UsdUVTexture"
            float2 inputs:st.connect = </look/placing.outputs:result>
            float3 outputs:rgb
            {texture}
        }}
        def Shader "placing" {{
            uniform token info:id = "UsdTransform2d"
            float2 outputs:result
            {placing}
        }}
    }}"""


FILES = ".timeSamples = {10: @first.png@, 20: @second.png@}"
SCROLL = "float2 inputs:translation.timeSamples = {10: (0, 0), 30: (1, 2)}"
SCROLLING = shaded(placing=SCROLL)
GLOSSY_FADE = "float inputs:roughness = 0\nfloat inputs:opacity.timeSamples = {10: 1, 30: 0}"
FLIPPING = shaded(texture=f"asset inputs:file{FILES}")
TURNING_SKY = prim(
    "Xform", moving(rotateY="10: 0, 30: 170"), prim("DomeLight", "asset inputs:texture:file = @first.png@")
)
STAGES = {
    "changing topology": prim("Mesh", SPLASH, SPINNING),
    "a mesh that is empty at first": prim("Mesh", LATE_SPLASH),
    "holes": prim("Mesh", STRIP, "int[] holeIndices.timeSamples = {10: [], 20: [1]}"),
    "UVs": prim("Mesh", STRIP, UVS),
    "UVs of a skin": skeleton().replace("uniform token[] skel:joints", f"{UVS}\nuniform token[] skel:joints"),
    "UVs of corners": prim("Mesh", STRIP, CORNER_UVS, 'uniform token orientation = "leftHanded"'),
    "vertex colours beside a material": prim("Mesh", STRIP, PAINT, HALF) + shaded(),
    "vertex colours": prim("Mesh", STRIP, PAINT),
    "a sphere": prim("Sphere", "double radius.timeSamples = {10: 0, 30: 2}", SPINNING),
    "a cube": prim("Cube", "double size.timeSamples = {10: 1, 30: 2}", BLINKING),
    "a capsule": prim("Capsule", "double height.timeSamples = {10: 1, 30: 2}"),
    "a tube lamp": prim(
        "CylinderLight",
        "bool inputs:normalize = 1",
        "float inputs:length.timeSamples = {10: 1, 30: 2}",
        "float inputs:intensity.timeSamples = {10: 0, 20: 9}",
    ),
    "hidden instances": flock(
        f"{TWO}\nint64[] invisibleIds.timeSamples = {{10: [1], 20: [0]}}", prim("Cube", LAMP)
    ),
    "particles": flock(f"{BORN}\n{SPINNING}", prim("Cube", LAMP), prim("Sphere", name="other")),
    "growing instances": flock(FLYING, prim("Cube", LAMP)),
    "a spinning prototype": flock(FLYING, prim("Cube", SPINNING, LAMP)),
    "a blinking prototype": flock(TWO, prim("Cube", BLINKING, LAMP)),
    "a waving prototype": flock(TWO, prim("Mesh", WAVING, 'token subdivisionScheme = "none"')),
    "a dancing prototype": flock(f"{TWO}\n{SPINNING}", skeleton().replace("</root", "</flock/root")),
    "nested instancers": flock(TWO, flock(FLYING, prim("Cube", LAMP), name="root", above="/flock")),
    "a growing bulb": prim("Xform", GROWING, LAMP),
    "a growing panel": prim("RectLight", GROWING, "bool inputs:normalize = 1"),
    "a late panel": prim("RectLight", BLINKING, SPINNING, "float inputs:width.timeSamples = {10: 1, 30: 3}"),
    "a fade": shaded(surface="float inputs:opacity.timeSamples = {10: 1, 30: 0}"),
    "a fade into glass": shaded(surface=GLOSSY_FADE),
    "a scrolling texture": SCROLLING,
    "an image sequence": FLIPPING,
    "a scrolling image sequence": shaded(texture=f"asset inputs:file{FILES}", placing=SCROLL),
    "a dimmed texture": shaded(
        texture="asset inputs:file = @first.png@\n"
        "float4 inputs:scale.timeSamples = {10: (1, 1, 1, 1), 30: (0, 0, 0, 1)}"
    ),
    "a turning dome": TURNING_SKY,
    "a dawn": prim("DomeLight", "color3f inputs:color.timeSamples = {10: (0, 0, 0), 30: (1, 2, 3)}"),
    "a dome's images": prim("DomeLight", f"asset inputs:texture:file{FILES}"),
}


@pytest.fixture(autouse=True)
def images(tmp_path):
    for seed, name in enumerate(("first.png", "second.png")):
        Image.fromarray(np.random.default_rng(seed).integers(0, 256, (2, 4, 3), np.uint8)).save(
            tmp_path / name
        )


@pytest.mark.parametrize("name", STAGES)
def test_a_frame_is_the_stage_that_the_library_gives_for_its_time(load, caplog, name):
    scene = load(STAGES[name] + prim("Cube", name="still"), units=0.5)
    assert not [record for record in caplog.records if record.levelname == "WARNING"]
    for frame in (7, 15, 26, 48):
        assert_alike(scene.at(frame / 24), frozen(scene.files[0], 10 + frame * 10 / 24))


def test_a_dome_lights_the_scene_only_while_it_shows(load):
    scene = load(prim("DomeLight", BLINKING, "float inputs:intensity = 2"))
    assert [scene.at(seconds).environment.source[0] for seconds in (0, 1, 2)] == [0, 2, 0]


def test_a_lamp_that_shows_only_later_has_the_temperature_of_the_options(load):
    path = load(prim("SphereLight", BLINKING)).files[0]
    assert load_scene(path, light_temperature=3000).at(1).lights[0].temperature == 3000


def test_a_dome_plays_in_a_saved_scene_until_it_is_replaced(load, tmp_path):
    scene = load(TURNING_SKY + prim("Cube", name="still"))
    save_scene(scene.at(1), tmp_path / "saved.json")
    assert_alike(load_scene(tmp_path / "saved.json").at(0.5).at(1), frozen(scene.files[0], 20))
    assert scene.at(1).at_rest().environment == scene.environment
    dimmed = replace(scene.environment, strength=0.5)
    assert replace(scene, environment=dimmed).at(1).environment == dimmed


def test_a_mesh_whose_topology_changes_follows_its_edits(load, tmp_path):
    scene = load(prim("Mesh", SPLASH))
    leaves = scene.document.tree.objects
    edited = scene.with_document(assembling.moved(scene.document, leaves, placement((0, 0, 3))))
    save_scene(edited, tmp_path / "saved.json")
    (expected,) = frozen(scene.files[0], 20).objects
    for each in (edited, load_scene(tmp_path / "saved.json"), pickle.loads(pickle.dumps(edited))):
        np.testing.assert_allclose(
            corners_of(each.at(1).objects[0]), corners_of(expected) + np.array((0, 0, 3))
        )
    assert not scene.with_document(assembling.with_visibility(scene.document, leaves, False)).at(1).objects


def test_a_topology_that_is_only_repeated_and_a_scrolling_texture_stay_on_the_device(load):
    repeated = WAVING.replace("Counts = [4, 4]", "Counts.timeSamples = {10: [4, 4], 30: [4, 4]}")
    scene = load(prim("Mesh", repeated) + SCROLLING)
    change = Change.between(scene.at(0.5), scene.at(1))
    assert (change.objects, change.is_structural) == ([0, 1], False)


@pytest.mark.parametrize("name", ["an image sequence", "a dome's images"])
def test_another_image_later_on_makes_another_sequence(load, tmp_path, name):
    scene = load(STAGES[name])
    moved = shutil.copytree(tmp_path, tmp_path / "moved") / scene.files[0].name
    assert animation_hash(load_scene(moved), None) == animation_hash(scene, None)
    Image.new("RGB", (4, 2)).save(tmp_path / "second.png")
    assert animation_hash(load_scene(scene.files[0]), None) != animation_hash(scene, None)


def test_one_other_uv_later_on_makes_another_sequence(load):
    def hash_of(middle):
        uvs = np.zeros((2001, 2))
        later = uvs + 1
        later[1000] = middle
        points = f"{FACES}\npoint3f[] points = {listed(np.resize(POINTS, (2001, 3)))}"
        samples = f"texCoord2f[] primvars:st.timeSamples = {{29.9: {listed(uvs)}, 30: {listed(later)}}}"
        return animation_hash(load(prim("Mesh", points, UVS.splitlines()[0], samples)), None)

    assert hash_of(1) == hash_of(1) != hash_of(2)


@pytest.mark.parametrize("name", ["changing topology", "particles", "an image sequence", "a dome's images"])
def test_a_pickled_scene_plays_without_its_files_or_the_library(load, tmp_path, name):
    scene = load(STAGES[name])
    expected = frozen(scene.files[0], 25)
    scene.at(0.5)
    pickled = pickle.dumps(scene)
    for file in scene.files:
        file.unlink()
    assert b"pxr" not in pickled
    assert b"formats.usd" not in pickled
    assert_alike(pickle.loads(pickled).at(1.5), expected)


@pytest.mark.parametrize(
    ("name", "costly"),
    [
        ("UVs", "core.formats.polygons.surface.Surface.meshes"),
        ("an image sequence", "core.formats.texture_images._decode"),
        ("a dome's images", "core.formats.images.read_radiance"),
    ],
)
def test_a_frame_is_made_when_it_first_shows_and_is_then_kept(load, name, costly):
    with patch(costly, autospec=True, side_effect=resolve_name(costly)) as calls:
        scene = load(STAGES[name])
        assert calls.call_count == 1
        assert not Change.between(scene.at(1.5), scene.at(1.51)).is_structural
        assert calls.call_count == 2


def test_a_missing_image_of_a_sequence_is_named_at_once(load, tmp_path, caplog):
    (tmp_path / "second.png").unlink()
    scene = load(FLIPPING + STAGES["a dome's images"])
    assert "second.png: no such file" in caplog.text
    assert_alike(scene.at(1.5), frozen(scene.files[0], 25))


@pytest.mark.parametrize(("glass", "is_thin"), [(None, [True, False]), ("solid", [False, False])])
def test_what_fades_into_glass_is_thin_if_it_is_open(load, glass, is_thin):
    cube = prim("Cube", "rel material:binding = </look>").replace('"root"', f'"root" {BOUND}')
    path = load(shaded(surface=GLOSSY_FADE) + cube).files[0]
    materials = [each.material for each in load_scene(path, glass=glass).at(1).objects]
    assert [(each.transmission, each.thin_walled) for each in materials] == [(0.5, each) for each in is_thin]


def test_each_of_thousands_of_samples_of_points_shows(load):
    heights = np.arange(2501) % 3
    samples = (f"{10 + i / 125}: {listed(POINTS + np.array((0, 0, z)))}" for i, z in enumerate(heights))
    points = f"point3f[] points.timeSamples = {{{', '.join(samples)}}}"
    scene = load(prim("Mesh", FACES, points, 'token subdivisionScheme = "none"'))
    for number in np.arange(1200, 1212, 0.5):
        expected = np.interp(number, np.arange(2501), heights)
        assert corners_of(scene.at(number / 1250).objects[0])[..., 2] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("parent", "own", "expected"),
    [(SPINNING, "", (0, 2, 0)), ("", SPINNING, (2, 0, 0))],
    ids=["parent", "own"],
)
def test_a_moved_lamp_goes_with_its_parent_and_turns_in_its_place(load, parent, own, expected):
    scene = load(prim("Xform", parent, prim("Cube"), prim("DiskLight", own, name="lamp")))
    document = assembling.moved(scene.document, scene.document.tree.lights, placement((2, 0, 0)))
    assert scene.with_document(document).at(0.6).lights[0].position == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("changing topology", "usd.animation_limits.TRIANGLES"),
        ("particles", "usd.animation_limits.TRANSFORMS"),
        ("particles", "usd.animation_limits.INSTANCES"),
        ("growing instances", "usd.animation_limits.INSTANCES"),
        ("growing instances", "usd.animation_limits.TRANSFORMS"),
        ("UVs", "usd.animation_limits.FRAMES"),
        ("an image sequence", "usd.animation_limits.IMAGE_BYTES"),
        (None, "limits.MORPHED_VERTICES"),
    ],
)
def test_an_animation_past_a_limit_opens_at_rest_and_is_refused_at_any_time(load, monkeypatch, name, limit):
    body = STAGES.get(name, prim("Mesh", WAVING))
    whole = load(body)
    monkeypatch.setattr(f"core.formats.{limit}", Limit(1, "things"))
    for reader in ("contents.Contents._placements_at", "flipbooks.read_asset"):  # Its counts must tell.
        monkeypatch.setattr(f"core.formats.usd.{reader}", None)
    scene = load(body)
    assert_alike(scene, whole)
    with pytest.raises(SceneError, match=r"usda: its animation cannot be played: .* things; the limit is 1"):
        scene.at(1)


def test_what_counts_cannot_tell_is_refused_as_it_is_read(load, monkeypatch):
    monkeypatch.setattr("core.formats.usd.animation_limits.TRIANGLES", Limit(20, "things"))
    with pytest.raises(SceneError, match="it has at least 24 things; the limit is 20"):
        load(STAGES["UVs"]).at(1)
