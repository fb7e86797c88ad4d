"""A scene file's own lights, those that its models and generators bring, and light links."""

import json
from math import inf

import numpy as np
import pytest

from core import SceneError, load_scene
from core.formats import limits
from core.scene import CUBE, DirectionalLight, Material, PointLight, SceneObject, SpotLight
from tests.formats.gltf.builder import Builder

EVERY_GROUP = 0xFFFF_FFFF
POINT = {"TYPE": "point", "POSITION": [1, 2, 3]}
SPOT = POINT | {"TYPE": "spot"}
SUN = {"TYPE": "directional"}
CRATE = {"TYPE": "cube", "MATERIAL": "grey"}
MODEL = {"TYPE": "mesh", "FILE": "lamp.glb"}
GENERATED = {"TYPE": "procedural", "GENERATOR": "lamp"}


def generate_lamp(seed):
    """What lamp.glb holds too."""
    return [
        SceneObject(CUBE, Material(), light_group=2, light_mask=0b1001),
        SpotLight(position=(0, 1, 0), intensity=(6, 6, 6), direction=(0, 0, -1), range=9, group=3),
        DirectionalLight(irradiance=(1, 1, 1), direction=(0, 0, -1)),
    ]


@pytest.fixture
def load(tmp_path):
    lamp = Builder(tmp_path)
    lamp.node(mesh=lamp.mesh(), extras={"lightGroup": 2, "lightMask": 0b1001})
    spot = lamp.light(type="spot", intensity=6, range=9)
    lamp.light_node(spot, translation=[0, 1, 0], extras={"lightGroup": 3})
    lamp.light_node(lamp.light(type="directional"))
    (tmp_path / "lamp.glb").write_bytes(lamp.glb())

    def load(lights=(), objects=(), **options):
        content = {
            "Camera": {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]},
            "Materials": {"grey": {"TYPE": "Diffuse", "RGB": [0.5, 0.5, 0.5]}},
            "Lights": lights,
            "Objects": objects,
        }
        (tmp_path / "room.json").write_text(json.dumps(content))
        return load_scene(tmp_path / "room.json", generators={"lamp": generate_lamp}, **options)

    return load


def test_defaults(load):
    white, down = (1, 1, 1), (0, -1, 0)
    assert load([POINT, SPOT, {"TYPE": "Directional"}]).lights == (
        PointLight(position=(1, 2, 3), intensity=white, radius=0, range=inf, group=0, name="point 0"),
        SpotLight(
            position=(1, 2, 3), intensity=white, direction=down, inner_angle=0, outer_angle=45, name="spot 1"
        ),
        DirectionalLight(irradiance=white, direction=down, angle=0, name="directional 2"),
    )


def test_key_of_another_type_warns(load, caplog):
    load([POINT | {"OUTER_ANGLE": 30}])
    assert "Lights[0].OUTER_ANGLE: unknown key, ignored" in caplog.text


@pytest.mark.parametrize(
    ("light", "message"),
    [
        ("sun", ': must be an object, {...}, not "sun"'),
        ({"TYPE": "area"}, '.TYPE: unknown type "area"; the types are point, spot, directional'),
        ({"TYPE": "point"}, ".POSITION: is missing"),
        (POINT | {"RGB": [1, -1, 1]}, ".RGB[1]: must be at least 0, not -1"),
        (POINT | {"INTENSITY": -1}, ".INTENSITY: must be at least 0, not -1"),
        (POINT | {"RGB": [1e10] * 3, "INTENSITY": 1e10}, ": each component of a light's intensity must be"),
        (POINT | {"RADIUS": -1}, ".RADIUS: must be at least 0, not -1"),
        (POINT | {"RANGE": 0}, ".RANGE: must be above 0, not 0"),
        (POINT | {"LIGHT_GROUP": 32}, ".LIGHT_GROUP: must be at most 31, not 32"),
        (SPOT | {"DIRECTION": [0, 0, 0]}, ".DIRECTION: must not be zero"),
        (SPOT | {"OUTER_ANGLE": 120}, ".OUTER_ANGLE: must be at most 90, not 120"),
        (SPOT | {"INNER_ANGLE": 50}, ": INNER_ANGLE 50 is wider than OUTER_ANGLE 45"),
        (SUN | {"ANGLE": 91}, ".ANGLE: must be at most 90, not 91"),
    ],
)
def test_error_names_the_light_and_the_cause(load, light, message):
    with pytest.raises(SceneError) as error:
        load([SUN, light])
    assert f"room.json: Lights[1]{message}" in str(error.value)


@pytest.mark.parametrize("lamp", [MODEL, GENERATED])
@pytest.mark.parametrize("material", [{}, {"MATERIAL": "grey"}])
def test_object_moves_and_turns_the_lights_that_it_brings(load, lamp, material):
    placement = {"TRANS": [10, 0, 0], "ROTAT": [90, 0, 0], "SCALE": [2, 2, 2]}
    spot, sun, _ = load([POINT], [lamp | placement | material]).lights
    assert spot.position == pytest.approx((10, 0, 2))
    for light in (spot, sun):
        assert light.direction / np.linalg.norm(light.direction) == pytest.approx((0, 1, 0))
    assert (spot.intensity, spot.range) == ((6, 6, 6), 9)


@pytest.mark.parametrize("lamp", [MODEL, GENERATED])
@pytest.mark.parametrize(
    ("keys", "links", "groups"),
    [
        ({}, (2, 0b1001), [3, 0]),
        ({"LIGHT_GROUP": 0}, (0, 0b1001), [0, 0]),
        ({"LIGHT_GROUP": 5, "LIGHT_MASK": 0b110}, (5, 0b111), [5, 5]),
        ({"LIGHT_MASK": -1}, (2, EVERY_GROUP), [3, 0]),
    ],
)
def test_links_of_an_object_replace_those_of_its_parts(load, lamp, keys, links, groups):
    scene = load(objects=[lamp | keys, lamp])
    assert [(o.light_group, o.light_mask) for o in scene.objects] == [links, (2, 0b1001)]
    assert [light.group for light in scene.lights] == [*groups, 3, 0]


def test_shape_is_in_group_0_and_lit_by_all_unless_it_says_otherwise(load):
    objects = load(objects=[CRATE, CRATE | {"LIGHT_GROUP": 4, "LIGHT_MASK": 3}]).objects
    assert [(o.light_group, o.light_mask) for o in objects] == [(0, EVERY_GROUP), (4, 3)]


@pytest.mark.parametrize(("key", "value"), [("LIGHT_GROUP", 1.5), ("LIGHT_MASK", 2**32), ("LIGHT_SCALE", -1)])
def test_impossible_key_of_an_object_is_named(load, key, value):
    with pytest.raises(SceneError, match=rf"Objects\[0\]\.{key}: must be"):
        load(objects=[MODEL | {key: value}])


@pytest.mark.parametrize(("chosen", "reds"), [(None, [3, 6, 1]), (2, [12, 12, 1]), (0, [0, 0, 1])])
def test_light_scale_is_for_models_only_and_the_callers_wins(load, chosen, reds):
    scene = load([SPOT], [MODEL | {"LIGHT_SCALE": 0.5}, MODEL], light_scale=chosen)
    assert [light.intensity[0] for light in scene.lights if isinstance(light, SpotLight)] == reds
    assert scene.objects[0].shape is scene.objects[1].shape


def test_too_many_lights_are_refused_before_any_is_checked(load):
    with pytest.raises(SceneError, match="Lights: has 1,000,001 lights; the limit is 1,000,000"):
        load([0] * (limits.LIGHTS.most + 1))
    with pytest.raises(SceneError, match="Lights: has 257 directional lights; the limit is 256"):
        load([{"TYPE": "DIRECTIONAL", "ANGLE": -1}] * 257)


def test_lights_of_models_and_generators_count_towards_the_limit(load):
    assert len(load([SUN] * 254, [MODEL, GENERATED]).lights) == 258
    with pytest.raises(SceneError, match=r"up to Objects\[1\]: has 257 directional lights"):
        load([SUN] * 255, [MODEL, GENERATED])
