import json
import logging
import random
import shutil
from dataclasses import replace
from math import inf, nan
from pathlib import Path

import numpy as np
import pytest

from core.errors import SceneError
from core.formats import load_scene
from core.formats.images import write_image
from core.scene import (
    CUBE,
    SPHERE,
    Camera,
    DirectionalLight,
    Environment,
    Material,
    PointLight,
    SceneObject,
    Sky,
    SpotLight,
)
from core.scene.material import TEXTURE_SLOTS
from core.settings import RenderSettings
from tests.formats.editing import values_of
from tests.formats.mutation import mutate
from tests.formats.version1 import (
    ASSETS,
    CAMERAS,
    EVERYTHING,
    GRID_GENERATORS,
    SETTINGS,
    assert_media_of_version_1,
    assert_overrides_of_version_1,
    assert_textures_of_version_1,
)

DATA = Path(__file__).parents[1] / "data"
SAMPLE = (DATA / "version1.json").read_text(encoding="utf-8")
VIEW = {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]}
GREY = {"grey": {"TYPE": "Diffuse", "RGB": [0.5, 0.5, 0.5]}}
REMOVE = object()


def lantern(seed):
    flames = [PointLight(position=(0, y, 0), intensity=(2, 1, 0), name="flame") for y in (1, 2) if not seed]
    return [SceneObject(CUBE, Material(name="paper"), name=f"lantern {seed}"), *flames]


@pytest.fixture
def load(tmp_path, caplog):
    """Loads JSON, text or bytes as room.json, beside the files that the sample uses."""
    caplog.set_level(logging.INFO, "core")
    for name in ASSETS:
        shutil.copy(DATA / name, tmp_path)

    def load(content, **options):
        content = json.dumps(content) if isinstance(content, dict) else content
        (tmp_path / "room.json").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_scene(
            tmp_path / "room.json", generators={"lantern": lantern, **GRID_GENERATORS}, **options
        )

    return load


def sample_with(place, value):
    """The sample with one value changed. A place reads like Objects.0.SCALE."""
    *steps, key = (int(step) if step.isdigit() else step for step in place.split("."))
    parent = content = json.loads(SAMPLE)
    for step in steps:
        parent = parent[step]
    if value is REMOVE:
        del parent[key]
    else:
        parent[key] = value
    return content


def summary(scene):
    objects = [(o.name, values_of(o.material), o.transform.tolist()) for o in scene.objects]
    surroundings = scene.environment, values_of(scene.medium)
    return scene.camera, scene.settings, surroundings, scene.output_name, objects, scene.lights


def test_every_key_of_version_1_keeps_its_meaning(load, caplog):
    scene = load(SAMPLE)
    floor, lamp, ice, painted, brass, plain, seeded, everything, satin, crystal = scene.objects[:10]
    assert scene.camera == Camera(
        eye=(0, 2, 9),
        look_at=(0, 0.5, 0),
        up=(0.1, 1, 0),
        fov_y=30,
        view_height=6,
        lens="thin",
        aperture=0.05,
        focus=8.5,
        aspect=1.6,
        name="main",
    )
    assert (scene.cameras, scene.settings) == (CAMERAS, SETTINGS)
    assert_overrides_of_version_1(everything.material, painted.material, *scene.objects[10:13])
    assert_media_of_version_1(scene.medium, *(placed.material for placed in scene.objects[13:]))
    assert scene.environment == Environment(Sky(sun_elevation=25, sun_azimuth=-60), strength=0.5, rotation=15)
    assert (scene.name, scene.output_name) == ("room", "every_key")
    assert (floor.shape, floor.material) == (CUBE, Material.diffuse((0.5, 0.4, 0.3), "floor"))
    assert (lamp.shape, lamp.material) == (SPHERE, Material.emitter((8, 4, 2), "lamp"))
    assert ice.material == Material.glass((0.9, 0.95, 1), ior=1.31, roughness=0.1, name="ice")
    assert brass.material == Material.metal((0.9, 0.8, 0.4), roughness=0.3, name="brass")
    assert painted.material.base_color == (0.1, 0.3, 0.7)
    np.testing.assert_allclose(brass.bounds(), [(1.5, 0, -0.5), (2.5, 2, 0.5)])
    assert (plain.name, plain.material.name) == ("lantern 0", "paper")
    assert (seeded.name, seeded.material.name) == ("lantern 7", "brass")
    assert (crystal.material.name, crystal.material.is_solid_glass) == ("crystal", True)
    assert replace(everything.material, **dict.fromkeys(TEXTURE_SLOTS)) == EVERYTHING
    assert_textures_of_version_1(everything.material, satin.material)
    assert (lamp.light_group, lamp.light_mask) == (1, 5)
    assert scene.lights == (
        PointLight(position=(-1, 1, 2), intensity=(4, 2, 0), radius=0.02, name="flame"),
        PointLight(position=(1, 4, 0), intensity=(20, 10, 5), radius=0.1, range=12, name="point 0"),
        SpotLight(
            position=(0, 5, 5),
            intensity=(40, 40, 40),
            direction=(0, -1, -1),
            inner_angle=15,
            outer_angle=25,
            group=2,
            name="key",
        ),
        DirectionalLight(irradiance=(3, 3, 3), direction=(1, -2, 0), angle=0.5, name="directional 2"),
    )
    assert not caplog.messages


def test_the_other_environments_of_version_1_keep_their_meaning(caplog):
    caplog.set_level(logging.INFO, "core")
    assert load_scene(DATA / "version1-colour.json").environment == Environment((1, 2, 3))
    scene = load_scene(DATA / "version1-panorama.json")
    assert scene.environment.radiance_map().tolist() == [[[1, 2, 4], [8, 4, 2]]]
    assert scene.camera.effective_focal_length == pytest.approx(50, rel=0.02)
    assert not caplog.messages


def test_defaults(load):
    materials = {"metal": {"TYPE": "Specular", "RGB": [1, 1, 1]}, "glass": {"TYPE": "Refractive"}}
    objects = [{"TYPE": "sphere", "MATERIAL": name} for name in materials]
    scene = load({"Camera": VIEW, "Materials": materials, "Objects": objects})
    metal, glass = scene.objects
    assert scene.camera == Camera(eye=(0, 0, 5), look_at=(0, 0, 0), up=(0, 1, 0), fov_y=45, lens="pinhole")
    assert scene.camera.focus_distance == 5
    assert scene.settings == RenderSettings(resolution=(1280, 720), spp=1024, depth=8, glass_depth=32)
    assert scene.environment == Environment((0, 0, 0), strength=1, rotation=0)
    assert metal.material.roughness == 0
    assert glass.material == Material.glass((1, 1, 1), ior=1.5, roughness=0, name="glass")
    np.testing.assert_array_equal(glass.transform, np.eye(4))


def test_transform_scales_then_turns_about_z_y_and_x_then_moves(load):
    cube = {
        "TYPE": "cube",
        "MATERIAL": "grey",
        "TRANS": [10, 20, 30],
        "ROTAT": [90, 90, 90],
        "SCALE": [2, -3, 4],
    }
    transform = load({"Camera": VIEW, "Materials": GREY, "Objects": [cube]}).objects[0].transform
    # (1, 1, 1) is scaled to (2, -3, 4), and turned to (3, 2, 4), (4, 2, -3) and (4, 3, 2).
    np.testing.assert_allclose(transform @ (1, 1, 1, 1), (14, 23, 32, 1))


def test_course_file_gives_half_the_angle(load, caplog):
    scene = load((DATA / "course.json").read_bytes())
    assert scene.camera.fov_y == 90
    assert (scene.objects[-1].material.roughness, scene.objects[-1].material.ior) == (0, 1.52)
    [notice] = caplog.records
    assert notice.levelname == "INFO"
    assert "--fovy" in notice.message


@pytest.mark.parametrize(("version", "fovy", "full"), [({}, 89, 178), ({}, 90, 90), ({"VERSION": 1}, 45, 45)])
def test_only_an_unversioned_angle_below_90_is_doubled(load, version, fovy, full):
    assert load({**version, "Camera": {**VIEW, "FOVY": fovy}}).camera.fov_y == full


@pytest.mark.parametrize(
    ("keys", "lens"),
    [
        ({"APERTURE": 0.1}, "thin"),
        ({"APERTURE": 0}, "pinhole"),
        ({"APERTURE": 0.1, "LENS": "Pinhole"}, "pinhole"),
    ],
)
def test_aperture_implies_a_thin_lens_unless_one_is_named(load, keys, lens):
    assert load({"Camera": VIEW | keys}).camera.lens == lens


@pytest.mark.parametrize("file", ["../../out/final", "C:\\renders\\final"])
def test_output_name_has_no_folder(load, file):
    assert load(sample_with("Camera.FILE", file)).output_name == "final"


@pytest.mark.parametrize(("keys", "source"), [({"RGB": [1, 2, 3]}, (1, 2, 3)), ({"SKY": {}}, Sky())])
def test_environment_without_a_file(load, keys, source):
    assert load(sample_with("Environment", keys)).environment == Environment(source)


@pytest.mark.parametrize("file", ["maps/dusk.exr", "maps\\dusk.exr"])
def test_environment_file_is_relative_to_the_scene(load, tmp_path, file):
    (tmp_path / "maps").mkdir()
    write_image(tmp_path / "maps/dusk.exr", np.full((2, 4, 3), 7.0))
    assert (
        load(sample_with("Environment", {"FILE": file})).environment.radiance_map().tolist()
        == [[[7] * 3] * 4] * 2
    )


def test_model_used_twice_is_one_mesh_however_its_path_is_spelled(load, tmp_path):
    again = {"TYPE": "mesh", "FILE": f"../{tmp_path.name}/pyramid.gltf"}
    first, second = load(sample_with("Objects.4", again)).objects[3:5]
    assert first.shape is second.shape


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(SAMPLE.encode("utf-8-sig"), id="byte-order mark"),
        pytest.param(SAMPLE.encode("utf-16"), id="UTF-16"),
        pytest.param(SAMPLE.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(json.loads(SAMPLE, parse_int=float), id="800.0"),
        pytest.param(
            SAMPLE.replace("Diffuse", "dIFFUSE")
            .replace("clamp", "CLAMP")
            .replace("solid", "Solid")
            .replace("cube", "Cube")
            .replace("mesh", "MESH"),
            id="case",
        ),
        pytest.param(dict(reversed(json.loads(SAMPLE).items())), id="order"),
    ],
)
def test_file_as_people_save_it_is_the_same_scene(load, saved, caplog):
    assert summary(load(saved)) == summary(load(SAMPLE))
    assert not caplog.messages


@pytest.mark.parametrize(
    ("place", "warning"),
    [
        ("Fog", "Fog: unknown key, ignored"),
        ("environment", "environment: unknown key, ignored; did you mean Environment?"),
        ("Camera.FOV", "Camera.FOV: unknown key, ignored; did you mean FOVY?"),
        ("Environment.SKY.CLOUDS", "Environment.SKY.CLOUDS: unknown key, ignored"),
        ("Materials.floor.IOR", "Materials.floor.IOR: unknown key, ignored"),
        (
            "Materials.everything.SHEEN_RBG",
            "Materials.everything.SHEEN_RBG: unknown key, ignored; did you mean SHEEN_RGB?",
        ),
        (
            "Materials.everything.RGB_TEXTURE.WARP",
            "Materials.everything.RGB_TEXTURE.WARP: unknown key, ignored; did you mean WRAP?",
        ),
        ("Medium.SIGMA_T", "Medium.SIGMA_T: unknown key, ignored; did you mean SIGMA_S?"),
        ("Materials.opal.MEDIUM.GRID.BOX", "Materials.opal.MEDIUM.GRID.BOX: unknown key, ignored"),
        ("Materials.floor.MEDIUM", "Materials.floor.MEDIUM: unknown key, ignored"),
        ("Settings.MEMORY", "Settings.MEMORY: unknown key, ignored"),
        ("Cameras.0.DEPTH", "Cameras[0].DEPTH: unknown key, ignored"),
        ("Objects.10.BY_PART.pyramid.TRANS", "Objects[10].BY_PART.pyramid.TRANS: unknown key, ignored"),
        ("Objects.1.scale", "Objects[1].scale: unknown key, ignored; did you mean SCALE?"),
    ],
)
def test_unknown_key_warns_and_changes_nothing(load, tmp_path, caplog, place, warning):
    assert summary(load(sample_with(place, 1))) == summary(load(SAMPLE))
    assert caplog.messages == [f"{tmp_path / 'room.json'}: {warning}"]


def test_key_that_a_fork_adds_to_every_object_warns_once(load, caplog):
    load({"Camera": VIEW, "Materials": GREY, "Objects": [{"TYPE": "cube", "MATERIAL": "grey", "VEL": 1}] * 9})
    assert len(caplog.messages) == 1


def test_repeated_key_warns(load, caplog):
    assert load(SAMPLE.replace('"DEPTH": 5', '"DEPTH": 5, "DEPTH": 6')).settings.depth == 6
    assert '"DEPTH" is repeated' in caplog.text


def test_up_along_the_view_warns(load, caplog):
    camera = load({"Camera": VIEW | {"UP": [0, 0, 1]}}).camera
    np.testing.assert_allclose(camera.basis(), [(1, 0, 0), (0, 1, 0), (0, 0, -1)])
    assert "Camera.UP" in caplog.text


def test_albedo_above_one_warns(load, caplog):
    assert load(sample_with("Materials.floor.RGB", [1.5, 0.5, 1])).objects[0].material.base_color == (
        1,
        0.5,
        1,
    )
    assert "'floor': an albedo above 1" in caplog.text


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("VERSION", 3, "VERSION 3 needs a newer Wavelight"),
        ("VERSION", 0, "VERSION: must be at least 1, not 0"),
        ("Camera", REMOVE, "Camera: is missing"),
        ("Camera.EYE", [0, 0.5, 0], "Camera: EYE and LOOKAT are the same point"),
        ("Camera.EYE", [0, 1], "Camera.EYE[2]: is missing"),
        ("Camera.EYE", [0, 1, 2, 3], "Camera.EYE: must be a list of at most 3, not [0, 1, 2, 3]"),
        ("Camera.EYE", [0, nan, 0], "Camera.EYE[1]: must be a finite number, not NaN"),
        ("Camera.UP", [0, inf, 0], "Camera.UP[1]: must be a finite number, not Infinity"),
        ("Camera.FOVY", 180, "Camera.FOVY: must be below 180, not 180"),
        ("Camera.FOVY", True, "Camera.FOVY: must be a number, not true"),
        ("Camera.FOVY", "45", 'Camera.FOVY: must be a number, not "45"'),
        ("Camera.RES", [0, 0], "Camera.RES[0]: must be at least 1, not 0"),
        ("Camera.RES", [800, 600.5], "Camera.RES[1]: must be a whole number, not 600.5"),
        ("Camera.RES", [10**6, 1], "Camera.RES[0]: must be at most 16384"),
        ("Camera.ITERATIONS", 0, "Camera.ITERATIONS: must be at least 1"),
        ("Camera.DEPTH", 0, "Camera.DEPTH: must be at least 1"),
        ("Camera.LENS", "gauss.dat", "Camera.LENS: gauss.dat: no such file"),
        ("Camera.APERTURE", -1, "Camera.APERTURE: must be at least 0"),
        ("Camera.FOCUS", 0, "Camera.FOCUS: must be above 0"),
        ("Camera.FILE", "a\0b", "Camera.FILE: must not hold control characters"),
        ("Environment.RGB", [1, 1, 1], "Environment: give only one of FILE, RGB, SKY and STUDIO"),
        ("Environment", {"FILE": "dusk.hdr"}, "Environment.FILE: dusk.hdr: no such file"),
        ("Environment.SKY", True, "Environment.SKY: must be an object"),
        ("Environment.SKY.SUN_ELEVATION", -5, "Environment.SKY.SUN_ELEVATION: must be at least 0"),
        ("Environment.STRENGTH", -1, "Environment.STRENGTH: must be at least 0"),
        ("Materials.floor.RGB", [1, -0.1, 1], "Materials.floor.RGB[1]: must be at least 0, not -0.1"),
        (
            "Materials.floor.TYPE",
            "Velvet",
            'Materials.floor.TYPE: unknown type "Velvet"; the types are Diffuse,',
        ),
        ("Materials.lamp.EMITTANCE", REMOVE, "Materials.lamp.EMITTANCE: is missing"),
        ("Materials.lamp.EMITTANCE", 1e300, "Materials.lamp.EMITTANCE: must be at most 1e+18"),
        ("Materials.ice.IOR", 0, "Materials.ice.IOR: must be above 0, not 0"),
        ("Materials.brass.ROUGHNESS", 2, "Materials.brass.ROUGHNESS: must be at most 1"),
        ("Medium", 0.1, "Medium: must be an object"),
        ("Medium.G", 1, "Medium.G: must be at most 0.999, not 1"),
        ("Medium.SIGMA_S", -1, "Medium.SIGMA_S[0]: must be at least 0, not -1"),
        ("Medium.SIGMA_S", 1e18, "Medium: a medium's coefficients times its density must be at most"),
        ("Medium.GRID.FILE", "ramp.vol", "Medium.GRID: give either FILE or GENERATOR"),
        (
            "Medium.GRID.GENERATOR",
            "fog",
            'Medium.GRID: unknown generator "fog"; the generators are lantern, haze',
        ),
        ("Materials.fire.DENSITY", -1, "Materials.fire.DENSITY: must be at least 0"),
        ("Materials.fire.GRID", "gone.npy", "Materials.fire.GRID: gone.npy: no such file"),
        ("Materials.tea.MEDIUM.GRID", "a.vdb", "Materials.tea.MEDIUM.GRID: a.vdb: a density grid must be a"),
        ("Materials.tea.DISPERSION", 21, "Materials.tea.DISPERSION: must be at most 20"),
        ("Materials.tea.ABBE", 30, "Materials.tea: give only one of DISPERSION and ABBE"),
        ("Materials.opal.ABBE", 0, "Materials.opal.ABBE: must be at least 1, not 0"),
        ("Materials.wax.SUBSURFACE_RADIUS", REMOVE, "Materials.wax.SUBSURFACE_RADIUS: is missing"),
        ("Cameras.1.EYE", [0, 0, 0], "Cameras[1]: EYE and LOOKAT are the same point"),
        ("Cameras.0.ASPECT", 0, "Cameras[0].ASPECT: must be above 0"),
        ("Settings.NEE", 0, "Settings.NEE: must be true or false, not 0"),
        ("Settings.SEED", 0.5, "Settings.SEED: must be a whole number"),
        ("Settings.EXPOSURE", -1, "Settings.EXPOSURE: must be at least 0, not -1"),
        ("Settings.SAMPLER", "halton", "Settings.SAMPLER: must be 'sobol' or 'independent'"),
        ("Materials.worn.MATERIAL", "worn", 'Materials.worn.MATERIAL: "worn" is itself Edited'),
        ("Materials.worn.MATERIAL", "oak", 'Materials.worn.MATERIAL: unknown material "oak"'),
        ("Materials.gloss.FROM", "a.glb", 'Materials.gloss.FROM: unknown object "a.glb"; those with'),
        ("Objects.12.TRANS", [0, 0, 0], "Objects[12]: give either MATRIX, or TRANS, ROTAT and SCALE"),
        ("Objects.12.MATRIX.1.1", 0, "Objects[12].MATRIX: has a scale of zero"),
        ("Objects.10.BY_PART.pyramid", 1, "Objects[10].BY_PART.pyramid: must be an object"),
        (
            "Objects.10.BY_MATERIAL.paint.MATERIAL",
            "oak",
            'Objects[10].BY_MATERIAL.paint.MATERIAL: unknown material "oak"',
        ),
        ("Objects.5.BY_LIGHT.flame.RADIUS", -1, "Objects[5].BY_LIGHT.flame.RADIUS: must be at least 0"),
        ("Objects", {}, "Objects: must be a list"),
        ("Objects.3.FILE", "\ud800.gltf", "Objects[3].FILE: must not hold half of a surrogate pair"),
        ("Objects.0.TYPE", "cone", 'Objects[0].TYPE: unknown type "cone"; the types are cube, sphere, mesh'),
        ("Objects.0.MATERIAL", REMOVE, "Objects[0].MATERIAL: is missing"),
        (
            "Objects.4.MATERIAL",
            "oak",
            'Objects[4].MATERIAL: unknown material "oak"; the file defines floor, lamp,',
        ),
        ("Objects.1.SCALE", [1, 0, 1], "Objects[1].SCALE[1]: must not be zero"),
        ("Objects.3.FILE", "gone.glb", "Objects[3].FILE: gone.glb: no such file"),
        ("Objects.3.FILE", "bunny.max", "Objects[3].FILE: bunny.max: a model must be a .gltf, .glb, "),
    ],
)
def test_error_names_the_file_the_place_and_the_cause(load, tmp_path, place, value, message):
    with pytest.raises(SceneError) as error:
        load(sample_with(place, value))
    folder = str(tmp_path / "_").removesuffix("_")
    assert str(error.value).replace(folder, "").startswith(f"room.json: {message}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param("", "empty", id="empty"),
        pytest.param("[]", "JSON object", id="list"),
        pytest.param('{\n"Camera": {},\n// A comment\n}', "line 3, column 1", id="comment"),
        pytest.param('{\n"Objects": [1,]}', "line 2", id="trailing comma"),
        pytest.param(b'{"\xe9": 1}', "UTF-8", id="Latin-1"),
        pytest.param("[" * 100_000, "not valid JSON", id="deep"),
    ],
)
def test_malformed_file_is_explained(load, content, cause):
    with pytest.raises(SceneError, match=f"room.json: .*{cause}"):
        load(content)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.json", "no such file"), ("a.max", ".json, .gltf, .glb, "), ("folder.json", "regular file")],
)
def test_path_that_is_no_scene_is_explained(tmp_path, name, cause):
    (tmp_path / "folder.json").mkdir()
    with pytest.raises(SceneError, match=f"{name}: .*{cause}"):
        load_scene(str(tmp_path / name))


@pytest.mark.filterwarnings("error")
def test_damaged_file_loads_or_is_refused_in_one_line(load):
    rng, refused = random.Random(0), 0
    for _ in range(500):
        try:
            scene = load(mutate(json.loads(SAMPLE), rng))
        except SceneError as error:
            refused += 1
            assert "room.json: " in str(error)
            assert "\n" not in str(error)
        else:
            assert np.isfinite([*scene.camera.basis(), *scene.bounds()]).all()
    assert 100 < refused < 450
