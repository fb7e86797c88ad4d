"""Files that rely on what a rasteriser does, or on a viewer's defaults."""

from dataclasses import replace

import numpy as np
import pygltflib as gltf
import pytest
from pytest import approx

from core import Renderer
from core.checkpoint.hashes import scene_hashes
from core.formats import load_scene, save_scene
from core.kernel_cache.precompile import KernelSet
from core.scene import CUBE, DirectionalLight, Environment, Sky
from tests.stage import QUAD, render

BOX = CUBE.positions[CUBE.triangles].reshape(-1, 3)  # No faces share a vertex.
INWARD_BOX = BOX[::-1].copy()
CARD = QUAD.positions[QUAD.triangles].reshape(-1, 3)
CARD_FROM_BEHIND = CARD * np.float32((-1, 1, -1))  # It has the other diagonal.
FLOOR = CARD[:, (0, 2, 1)] * np.float32((1, 1, -1))
ASKEW = [0.1307540096, 0.2011600148, 0.1005800074, 0.9655680709]
RED, GREEN, GREY = (0.8, 0, 0), (0, 0.8, 0), (0.5, 0.5, 0.5)
WHITE_SKY = Environment((1.0, 1.0, 1.0))
UNLIT = {"KHR_materials_unlit": {}}


def paint(model, color, extensions=None, **keys):
    pbr = gltf.PbrMetallicRoughness(baseColorFactor=[*color, 1], metallicFactor=0)
    extensions = extensions or {"KHR_materials_specular": {"specularFactor": 0}}
    return model.add("materials", gltf.Material(pbrMetallicRoughness=pbr, extensions=extensions, **keys))


def put(model, corners, material, **keys):
    return model.node(mesh=model.mesh(POSITION=np.float32(corners), material=material), **keys)


def camera(model, near=0.01, **keys):
    index = model.add(
        "cameras", gltf.Camera(type="perspective", perspective=gltf.Perspective(yfov=0.1, znear=near))
    )
    return model.node(camera=index, **{"translation": [0, 0, 3]} | keys)


def visibilities(scene):
    return [placed.material.visibility for placed in scene.objects]


def seen(scene, spp=64, environment=WHITE_SKY, **settings):
    """The mean colour. One more object gives all these scenes the same features, so they share kernels."""
    first = scene.objects[0]
    clear = replace(first, material=replace(first.material, unlit=True, alpha_mode="mask", opacity=0.0))
    scene = replace(scene, objects=(*scene.objects, clear), environment=environment)
    return render(scene, resolution=(16, 16), spp=spp, **settings).mean((0, 1))


# Back faces


def test_closed_meshes_stay_as_they_were(model):
    put(model, BOX, paint(model, RED), scale=[-1, 2, 1])
    halves = [model.primitive(POSITION=half + 3, material=paint(model, GREEN)) for half in np.split(BOX, 2)]
    model.node(mesh=model.add("meshes", gltf.Mesh(primitives=halves)))
    put(model, CARD + 9, paint(model, GREY, doubleSided=True))
    camera(model)
    assert scene_hashes(model.load()) == scene_hashes(model.load(back_faces="show"))
    assert model.load().camera.near == 0


@pytest.mark.parametrize(
    "corners", [CARD, INWARD_BOX, BOX[3:], 10 * BOX], ids=["flat", "inward", "open", "entered"]
)
def test_a_mesh_whose_back_can_show_hides_it(model, corners):
    put(model, corners, paint(model, RED))
    camera(model)
    assert visibilities(model.load()) == ["front"]
    assert visibilities(model.load(back_faces="show")) == ["all"]
    assert [KernelSet.of(model.load(back_faces=way)).culls for way in ("hide", "show")] == [True, False]


@pytest.mark.usefixtures("device")
def test_the_camera_sees_through_a_back_which_still_casts_a_shadow(model):
    put(model, CARD, paint(model, GREEN))
    put(model, 0.5 * CARD_FROM_BEHIND, paint(model, RED), translation=[0, 0, 2])
    camera(model)
    sine = np.sin(np.arctan(0.5 / 2))
    form_factor = 4 / np.pi * sine * np.arctan(sine)  # Of the small card, from the middle of the large one.
    assert seen(model.load(), depth=2) == approx(np.multiply(GREEN, 1 - form_factor), abs=0.01)


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize(("turn", "color"), [([0, 0, 0, 1], RED), ([0, 1, 0, 0], GREEN)])
def test_faces_back_to_back_show_their_own_material_to_every_ray(model, turn, color):
    root = model.node(rotation=ASKEW)
    put(model, CARD, paint(model, RED), parent=root)
    put(model, CARD_FROM_BEHIND, paint(model, GREEN), parent=root)
    camera(model, parent=model.node(root, rotation=turn))
    scene = model.load()
    for_any_ray = [replace(o, material=replace(o.material, visibility="all")) for o in scene.objects]
    assert seen(scene) == approx(color, abs=0.01)
    assert seen(replace(scene, objects=for_any_ray)) == approx(color, abs=0.01)


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize(
    ("wall", "decal", "keys"),
    [
        (2 * CARD, CARD, {}),
        (CARD, CARD, {"alphaMode": "BLEND"}),
        (4 * BOX - (0, 0, 2), CARD_FROM_BEHIND, {"alphaMode": "MASK", "doubleSided": True}),
    ],
    ids=["smaller", "with alpha", "backwards on a solid"],
)
def test_a_decal_wins_over_its_wall(model, wall, decal, keys):
    root = model.node(rotation=ASKEW, translation=[5, 1, 2])
    put(model, wall, paint(model, GREY), parent=root)
    put(model, decal, paint(model, RED, **keys), parent=root)
    camera(model, parent=root)
    assert seen(model.load()) == approx(RED, abs=0.01)
    assert model.load().camera == model.load(back_faces="show").camera


def test_tiles_side_by_side_are_not_lifted(model):
    put(model, CARD, paint(model, RED))
    put(model, 0.5 * CARD, paint(model, GREY), translation=[1.5, 0, 0])
    assert [abs(placed.shape.positions[:, 2]).max() for placed in model.load().objects] == [0, 0]


@pytest.mark.usefixtures("device")
def test_an_inverted_hull_is_only_an_outline(model):
    put(model, BOX, paint(model, RED))
    put(model, 1.1 * INWARD_BOX, paint(model, (0, 0, 0)))
    camera(model)
    scene = model.load()
    assert seen(scene) == approx(RED, abs=0.01)
    rim = replace(scene.camera, eye=(0.525, 0, 3), look_at=(0.525, 0, 0), view_height=0.04)
    assert not seen(replace(scene, camera=rim), spp=1).any()


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize("nee", [True, False])
def test_lights_shine_through_an_unlit_sky_box(model, nee):
    put(model, CARD, paint(model, GREY))
    for side in np.split(100 * INWARD_BOX, 6):
        put(model, side, paint(model, (0.2, 0.2, 0.2), UNLIT))
    camera(model)
    scene = model.load()
    assert visibilities(scene) == ["front", *["backdrop"] * 6]
    sun = DirectionalLight(direction=(0, 0, -1), irradiance=(np.pi, 0, 0), angle=0 if nee else 60)
    scene = replace(scene, lights=[sun])
    lit = seen(scene, 256, Environment((0.0, 0.4, 0.0)), nee=nee)
    assert lit == approx((0.1 + 0.5, 0.1, 0.1), rel=0.03 if nee else 0.08)


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize("nee", [True, False])
def test_a_sun_shines_through_an_emissive_dome(model, nee):
    put(model, CARD, paint(model, GREY))
    put(model, 100 * INWARD_BOX, paint(model, (0, 0, 0), emissiveFactor=[0.2, 0.2, 0.2]))
    camera(model)
    sun = DirectionalLight(direction=(0, 0, -1), irradiance=(np.pi, 0, 0), angle=0 if nee else 60)
    lit = seen(replace(model.load(), lights=[sun]), 256, Environment(GREEN), nee=nee)
    assert lit == approx((0.1 + 0.5, 0.1, 0.1), rel=0.03 if nee else 0.08)


def test_a_luminous_ceiling_is_no_dome(model):
    put(model, BOX, paint(model, GREY))
    put(model, 20 * FLOOR[::-1], paint(model, (0, 0, 0), emissiveFactor=[1, 1, 1]), translation=[0, 2, 0])
    assert visibilities(model.load()) == ["all", "front"]


@pytest.mark.usefixtures("device")
def test_a_mirror_shows_the_dome_as_the_camera_sees_it(model):
    mirror = gltf.Material(pbrMetallicRoughness=gltf.PbrMetallicRoughness(roughnessFactor=0))
    put(model, CARD, model.add("materials", mirror))
    put(model, 100 * INWARD_BOX, paint(model, RED, UNLIT))
    camera(model)
    sun = DirectionalLight(direction=(0, 0, -1), irradiance=(0, 0, np.pi / 4), angle=60)  # Of radiance 1.
    scene = replace(model.load(), lights=[sun])
    turned = replace(scene, camera=replace(scene.camera, look_at=(0, 0, 9)))
    for view in (scene, turned):
        assert seen(view, 1, Environment(GREEN), caustics=False) == approx((0.8, 0, 1), abs=1e-3)


@pytest.mark.usefixtures("device")
def test_the_environment_lights_through_the_gap_of_a_dome(model):
    put(model, CARD, paint(model, GREY))
    put(model, np.delete(100 * BOX, range(12, 18), axis=0)[::-1], paint(model, RED, UNLIT))
    camera(model)
    gap = (1 - 4 / np.pi * np.sqrt(0.5) * np.arctan(np.sqrt(0.5))) / 4  # The form factor of the open side.
    assert seen(model.load(), 256, Environment(GREEN)) == approx((0.4 * (1 - gap), 0.4 * gap, 0), abs=0.003)


def test_a_room_that_shuts_out_all_light_is_named(model, caplog):
    put(model, BOX, paint(model, RED))
    put(model, 10 * INWARD_BOX, paint(model, GREY), name="cellar")
    assert visibilities(model.load(back_faces="hide")) == ["all", "front"]
    assert "'cellar' is closed and holds no light" in caplog.text
    caplog.clear()
    model.light_node(model.light(type="point"), translation=[0, 2, 0])
    model.load()
    assert not caplog.messages


@pytest.mark.parametrize(("sides", "is_dark"), [(6, True), (5, False)])
def test_so_is_one_of_several_meshes_under_a_sun(model, caplog, sides, is_dark):
    put(model, CARD, paint(model, RED))
    for side in np.split(10 * INWARD_BOX, 6)[:sides]:
        put(model, side, paint(model, GREY), name="cellar")
    model.light_node(model.light(type="directional"))
    camera(model)
    model.load()
    assert ("'cellar' is closed and holds no light" in caplog.text) == is_dark


def test_a_dark_room_that_is_framed_from_outside_is_a_cutaway(model, caplog):
    left, right, floor, ceiling, *others = np.split(10 * BOX, 6)
    put(model, floor[::-1], paint(model, GREEN))
    put(model, np.concatenate([left, right, ceiling, *others])[::-1], paint(model, GREY), name="walls")
    put(model, BOX, paint(model, RED))
    save_scene(alone := model.load(), model.folder / "saved.json")
    assert "'walls' shuts out the sky" in caplog.text
    assert (
        visibilities(alone)
        == visibilities(load_scene(model.folder / "saved.json"))
        == ["front", "outline", "all"]
    )
    camera(model)
    assert visibilities(model.load()) == ["front", "front", "all"]


@pytest.mark.parametrize(
    "corners", [BOX, np.delete(BOX, range(12, 18), axis=0)], ids=["closed", "open below"]
)
def test_something_unlit_on_a_ground_is_no_sky_dome(model, corners):
    put(model, 500 * FLOOR - (0, 0.5, 0), paint(model, GREY))
    put(model, corners, paint(model, RED, UNLIT))
    assert "backdrop" not in visibilities(model.load())


# Cameras and nodes


@pytest.mark.usefixtures("device")
def test_the_near_plane_hides_what_is_before_it(model):
    put(model, CARD, paint(model, GREEN, UNLIT))
    put(model, CARD, paint(model, RED, UNLIT), translation=[0, 0, 2])
    camera(model, near=1.5)
    scene = model.load()
    assert seen(scene, spp=1) == approx(GREEN, abs=1e-4)
    save_scene(scene, model.folder / "saved.json")
    assert load_scene(model.folder / "saved.json").camera.near == 1.5
    first = scene.objects[0]
    clear = replace(first, material=replace(first.material, alpha_mode="mask", opacity=0.0))
    found = Renderer(replace(scene, objects=(*scene.objects, clear))).probe(0.5, 0.5)
    assert (found.object, found.depth) == (0, approx(3))


def test_a_hidden_node_hides_its_meshes_and_lights_but_not_its_camera(model):
    model.file.extensionsRequired = ["KHR_node_visibility"]
    hidden = put(model, CARD, None, extensions={"KHR_node_visibility": {"visible": False}})
    put(model, CARD, None, parent=hidden, extensions={"KHR_node_visibility": {"visible": True}})
    model.light_node(model.light(type="point"), hidden)
    camera(model, parent=hidden)
    put(model, BOX, None, name="shown")
    scene = model.load()
    assert ([o.name for o in scene.objects], scene.lights, len(scene.cameras)) == (["shown"], (), 1)


@pytest.mark.parametrize("is_rtc", [False, True])
def test_a_model_at_map_coordinates_is_moved_to_the_origin(model, is_rtc):
    root = model.node(translation=[0, 0, 0] if is_rtc else [500_000.25, 100, -5_400_000.125])
    put(model, BOX, None, parent=root, translation=[0.001, 0, 0])
    camera(model, parent=root)
    model.light_node(model.light(type="point"), root, translation=[0, 2, 0])
    if is_rtc:
        model.file.extensionsRequired = ["CESIUM_RTC"]
        model.file.extensions["CESIUM_RTC"] = {"center": [500_000.25, 5_400_000.125, 100]}
    save_scene(alone := model.load(), model.folder / "saved.json")
    for scene in (alone, load_scene(model.folder / "saved.json")):
        assert scene.objects[0].transform[:3, 3] == approx((0.251, 0, -0.125), abs=1e-8)
        assert scene.camera.eye == approx((0.25, 0, 2.875), abs=1e-8)
        assert scene.lights[0].position == approx((0.25, 2, -0.125), abs=1e-8)


@pytest.mark.parametrize(
    "extras",
    [
        [500 * FLOOR - (0, 0.5, 0)],
        [0.1 * BOX + 300],
        [500 * FLOOR - (0, 0.5, 0), 0.01 * CARD[:3] + 90],
        [CARD[:3] * 0.01 + 300, CARD[:3] * 0.01 - 200],
    ],
    ids=["ground", "stray", "both", "two strays"],
)
def test_the_first_view_frames_the_subject(model, extras):
    put(model, np.tile(BOX, (3, 1)), None)
    alone = model.load().camera
    for corners in extras:
        put(model, corners, None)
    assert model.load().camera == alone


def test_a_stray_face_within_a_mesh_is_not_framed(model):
    put(model, np.r_[BOX, CARD[:3] + 1000], None)
    assert model.load().camera.look_at == (0, 0, 0)


@pytest.mark.parametrize("other", [np.add(BOX, (40, 0, 0)), 2 * FLOOR + (1, -0.5, 0)], ids=["twin", "table"])
def test_an_equal_or_close_part_is_framed_too(model, other):
    put(model, BOX, None)
    put(model, other, None)
    scene = model.load()
    assert scene.camera.look_at == approx(np.mean(scene.bounds(), axis=0))


# Lights and materials


@pytest.mark.parametrize(
    ("has_camera", "intensity", "strength", "has_sky"),
    [(True, 1, 0, False), (True, 0, 2, False), (True, 0, 1, True), (False, 1, 2, True)],
)
def test_a_file_with_a_camera_and_real_lights_gets_no_sky(model, has_camera, intensity, strength, has_sky):
    glow = {"KHR_materials_emissive_strength": {"emissiveStrength": strength}}
    put(model, CARD, paint(model, GREY, glow, emissiveFactor=[1, 1, 1]))
    model.light_node(model.light(type="point", intensity=intensity))
    if has_camera:
        camera(model)
    assert model.load().environment == (Environment(Sky()) if has_sky else Environment())


@pytest.mark.parametrize(
    ("version", "lamp", "sun"),
    [("1.6.16", 1 / (4 * np.pi), 1), ("3.3.35", 1 / (4 * np.pi), 1), ("3.4.50", 1 / 683, 1 / 683)],
)
def test_old_blenders_wrote_watts(model, version, lamp, sun):
    model.file.asset.generator = f"Khronos glTF Blender I/O v{version}"
    for kind in ("point", "directional"):
        model.light_node(model.light(type=kind))
    assert [light.color[0] for light in model.load().lights] == approx([lamp, sun])


def test_volume_scatter_is_a_medium_whose_thick_slab_has_its_colour(model):
    colors = [0.9, 0.6, 0.3]
    extensions = {
        "KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_volume": {
            "thicknessFactor": 1,
            "attenuationColor": [0.5] * 3,
            "attenuationDistance": 2,
        },
        "KHR_materials_volume_scatter": {"multiscatterColor": colors},
    }
    put(model, BOX, paint(model, (1, 1, 1), extensions))
    material = model.load().objects[0].material
    sigma_t = np.add(material.filling.sigma_s, material.filling.sigma_a)
    assert (sigma_t, material.attenuation_distance) == (approx([np.log(2) / 2] * 3), np.inf)

    # Random walks in a half-space, from diffuse light.
    random = np.random.default_rng(0)
    depth = np.sqrt(random.random(20_000)) * random.exponential(size=20_000)
    reflected = np.zeros(3)
    for events in range(1, 1000):
        depth += random.uniform(-1, 1, len(depth)) * random.exponential(size=len(depth))
        reflected += (material.filling.sigma_s / sigma_t) ** events * (depth < 0).sum() / 20_000
        depth = depth[depth >= 0]
    assert reflected == approx(colors, abs=0.02)


def test_volume_scatter_behind_diffuse_transmission_is_subsurface_scattering(model):
    extensions = {
        "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 1},
        "KHR_materials_volume": {
            "thicknessFactor": 1,
            "attenuationColor": [1 / np.e] * 3,
            "attenuationDistance": 2,
        },
        "KHR_materials_volume_scatter": {"multiscatterColor": list(RED)},
    }
    put(model, BOX, paint(model, GREY, extensions))
    wax = model.load().objects[0].material
    assert (wax.subsurface, wax.diffuse_transmission, wax.base_color) == (1, 0, RED)
    assert wax.subsurface_radius == approx((2, 2, 2))
