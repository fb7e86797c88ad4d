"""KHR_lights_punctual, and the light links in the extras of nodes."""

import logging
from math import inf, pi, sqrt

import numpy as np
import pytest

from core import SceneError, load_scene
from core.scene import DirectionalLight, PointLight, SpotLight

BLENDER = "Khronos glTF Blender I/O v5.0.21"
EVERY_GROUP = 0xFFFF_FFFF
ORIGIN = (0, 0, 0)
ABOUT_X = [sqrt(0.5), 0, 0, sqrt(0.5)]  # A quarter turn, which takes -Z to +Y.


def test_defaults_are_those_of_the_specification(model, caplog):
    for kind in ("point", "spot", "directional"):
        model.light_node(model.light(type=kind))
    point, spot, sun = model.load().lights
    assert point == PointLight(position=ORIGIN, intensity=(1, 1, 1), radius=0, range=inf, name="node 0")
    assert spot == SpotLight(
        position=ORIGIN,
        intensity=(1, 1, 1),
        direction=(0, 0, -1),
        inner_angle=0,
        outer_angle=45,
        name="node 1",
    )
    assert sun == DirectionalLight(irradiance=(1, 1, 1), direction=(0, 0, -1), angle=0, name="node 2")
    assert not caplog.messages


def test_every_key_of_a_light(model):
    keys = {"color": [1, 0.5, 0.25], "intensity": 8, "range": 7, "extras": {"radius": 0.1, "angle": 2}}
    cone = {"innerConeAngle": pi / 6, "outerConeAngle": pi / 3}
    model.light_node(model.light(type="spot", name="torch", spot=cone, **keys))
    model.light_node(model.light(type="directional", name="data", **keys), name="sun")
    spot, sun = model.load().lights
    assert (spot.name, spot.intensity, spot.range, spot.radius) == ("torch", (8, 4, 2), 7, 0.1)
    assert (spot.inner_angle, spot.outer_angle) == pytest.approx((30, 60))
    assert (sun.name, sun.irradiance, sun.angle) == ("sun", (8, 4, 2), 2)


def test_nodes_move_and_turn_a_light_and_their_scale_changes_nothing_else(model):
    arm = model.node(translation=[10, 0, 0], rotation=ABOUT_X, scale=[2, 2, 2])
    light = model.light(type="spot", intensity=5, range=3, extras={"radius": 0.5})
    model.light_node(light, arm, translation=[0, 1, 0])
    [spot] = model.load().lights
    assert spot.position == pytest.approx((10, 0, 2))
    assert spot.direction / np.linalg.norm(spot.direction) == pytest.approx((0, 1, 0))
    assert (spot.intensity, spot.range, spot.radius, spot.outer_angle) == ((5, 5, 5), 3, 0.5, 45)


def test_light_shines_from_each_node_of_the_scene_that_holds_it(model):
    bulb = model.light(type="point")
    model.light(type="unused")
    for x in range(3):
        model.light_node(bulb, translation=[x, 0, 0])
    model.file.scenes[0].nodes.remove(1)
    assert [light.position for light in model.load().lights] == [(0, 0, 0), (2, 0, 0)]


def test_extension_may_be_required(model, caplog):
    model.light_node(model.light(type="point"), mesh=model.mesh())
    model.file.extensionsRequired = ["KHR_lights_punctual"]
    scene = model.load()
    assert (len(scene.lights), len(scene.objects), caplog.messages) == (1, 1, [])


@pytest.mark.parametrize(
    ("generator", "scale", "brightness", "notices"),
    [
        ("another exporter", None, 1366, 0),
        ("another exporter", 0.5, 683, 0),
        (BLENDER, None, 2, 1),
        (BLENDER, 683, 1366, 0),
        (BLENDER, 0, 0, 0),
    ],
)
def test_lights_from_blender_are_divided_by_683_and_then_scaled(
    model, caplog, generator, scale, brightness, notices
):
    caplog.set_level(logging.INFO, "core")
    model.file.asset.generator = generator
    model.material(emissiveFactor=[1, 1, 1])
    for kind in ("point", "spot", "directional"):
        model.light_node(model.light(type=kind, intensity=1366))
    scene = model.load(light_scale=scale)
    point, spot, sun = scene.lights
    np.testing.assert_allclose([point.intensity, spot.intensity, sun.irradiance], brightness)
    assert scene.objects[0].material.emission == (1, 1, 1)
    assert caplog.text.count("--light-scale 683") == notices


def test_file_from_blender_without_lights_gets_no_notice_about_them(model, caplog):
    caplog.set_level(logging.INFO, "core")
    model.file.asset.generator = BLENDER
    model.material()
    model.load()
    assert "683" not in caplog.text


@pytest.mark.parametrize("scale", [-1, inf, float("nan")])
def test_impossible_light_scale_is_refused(model, scale):
    with pytest.raises(SceneError, match="the light scale must be from 0"):
        model.load(light_scale=scale)


@pytest.mark.parametrize(
    ("inner", "outer", "degrees", "warnings"),
    [(1.5708, 1.5708, (90, 90), 0), (0, pi, (0, 90), 1), (1, pi / 6, (30, 30), 1)],
)
def test_cone_is_clamped_with_a_warning_unless_it_was_only_rounded(
    model, caplog, inner, outer, degrees, warnings
):
    light = model.light(type="spot", spot={"innerConeAngle": inner, "outerConeAngle": outer})
    model.light_node(light)
    model.light_node(light)
    spot, _ = model.load().lights
    assert (spot.inner_angle, spot.outer_angle) == pytest.approx(degrees)
    assert len(caplog.messages) == warnings


def test_range_of_zero_is_no_limit(model):
    model.light_node(model.light(type="point", range=0))
    assert model.load().lights[0].range == inf


def test_scale_of_zero_leaves_out_only_the_lights_that_need_a_direction(model, caplog):
    for kind in ("point", "spot", "directional"):
        model.light_node(model.light(type=kind), scale=[0, 0, 0], name=kind)
    assert [light.name for light in model.load().lights] == ["point"]
    assert "nodes[1]: its light has a scale of zero" in caplog.text


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"type": "area"}, "type: must be 'point', 'spot' or 'directional', not \"area\""),
        ({"intensity": -1}, "intensity: must be at least 0, not -1"),
        ({"color": [1, 1]}, "color[2]: is missing"),
        ({"range": "far"}, 'range: must be a number, not "far"'),
        ({"spot": {"outerConeAngle": 0}}, "spot.outerConeAngle: must be above 0, not 0"),
        ({"extras": {"radius": -1}}, "extras.radius: must be at least 0, not -1"),
        ({"type": "directional", "extras": {"angle": 91}}, "extras.angle: must be at most 90, not 91"),
    ],
)
def test_error_names_the_light_and_the_cause(model, keys, message):
    model.light_node(model.light(**{"type": "spot"} | keys))
    with pytest.raises(SceneError) as error:
        model.load()
    assert str(error.value).endswith(f"model.gltf: extensions.KHR_lights_punctual.lights[0].{message}")


def test_index_past_the_lights_names_its_node(model):
    model.light_node(0)
    with pytest.raises(SceneError, match=r"nodes\[0\]: .*lights\[0\] is out of range: the file has 0"):
        model.load()


def test_directional_lights_are_counted_by_their_nodes(model):
    sun = model.light(type="directional")
    for _ in range(256):
        model.light_node(sun)
    assert len(model.load().lights) == 256
    model.light_node(sun)
    with pytest.raises(SceneError, match=r"model\.gltf: has 257 directional lights; the limit is 256"):
        model.load()


def test_links_hold_for_the_light_and_the_mesh_of_a_node_and_not_for_its_children(model):
    mesh, bulb = model.mesh(), model.light(type="point")
    parent = model.light_node(bulb, mesh=mesh, extras={"lightGroup": 31, "lightMask": 0b101})
    model.light_node(bulb, parent, mesh=mesh)
    scene = model.load()
    assert [light.group for light in scene.lights] == [31, 0]
    assert [(o.light_group, o.light_mask) for o in scene.objects] == [(31, 0b101), (0, EVERY_GROUP)]


def test_flattened_mesh_keeps_its_links(model):
    model.node(mesh=model.mesh(), scale=[1, 1, 0], extras={"lightGroup": 2, "lightMask": 3})
    assert [(o.light_group, o.light_mask) for o in model.load().objects] == [(2, 3)]


@pytest.mark.parametrize(
    ("written", "mask"),
    [(0, 1), (6.0, 7), (-1, EVERY_GROUP), (-3, 0xFFFF_FFFD), (-(2**31), 0x8000_0001), (2**31, 0x8000_0001)],
)
def test_mask_may_have_a_sign_and_always_has_group_0(model, written, mask):
    model.node(mesh=model.mesh(), extras={"lightMask": written})
    assert model.load().objects[0].light_mask == mask


@pytest.mark.parametrize("extras", [None, "a note", [1], 7, {"owner": "props"}])
def test_extras_of_other_programs_are_ignored(model, extras):
    model.light_node(model.light(type="point"), mesh=model.mesh())
    content = model.json()
    content["nodes"][0]["extras"] = content["extensions"]["KHR_lights_punctual"]["lights"][0]["extras"] = (
        extras
    )
    scene = model.load(content)
    assert (scene.lights[0].radius, scene.lights[0].group, scene.objects[0].light_mask) == (0, 0, EVERY_GROUP)


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("lightGroup", 32, "at most 31"),
        ("lightGroup", -1, "at least 0"),
        ("lightGroup", "key", "a whole number"),
        ("lightMask", 1.5, "a whole number"),
        ("lightMask", 2**32, "at most 4294967295"),
        ("lightMask", -(2**31) - 1, "at least -2147483648"),
    ],
)
def test_impossible_link_names_its_node(model, key, value, cause):
    model.node(extras={key: value})
    with pytest.raises(SceneError, match=rf"nodes\[0\]\.extras\.{key}: must be {cause}"):
        model.load()


def test_lamp_from_khronos(test_data):
    lights = load_scene(test_data / "assets/gltf/LightsPunctualLamp/glTF/LightsPunctualLamp.gltf").lights
    assert len(lights) == 5
    assert lights[0].position == pytest.approx((0.0462, 0.9078, 0.0067), abs=1e-4)
    assert lights[0].intensity == pytest.approx((15, 9.478, 3.586), abs=1e-3)
