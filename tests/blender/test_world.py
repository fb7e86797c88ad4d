import math

import numpy as np
import pytest
from pytest import approx

from blender.losses import check_material
from blender.world import environment_entry
from core.formats.images import write_image
from core.scene import Sky
from tests.blender.mocks import Data, node, shaded

DIRECTION = node("TEX_COORD", output="Generated")
UNMAPPED = Data(rotation=(0, 0, 0), translation=(0, 0, 0), scale=(1, 1, 1))


def background(color, strength=1):
    return shaded(Data(), node("BACKGROUND", {"Color": color, "Strength": strength}))


def panorama(vector=None, file="world.exr", projection="EQUIRECTANGULAR"):
    image = Data(name="dusk", file=file)
    return node(
        "TEX_ENVIRONMENT", {"Vector": vector}, image=image, projection=projection, texture_mapping=UNMAPPED
    )


def mapping(degrees, vector=DIRECTION, kind="POINT", **inputs):
    defaults = {"Location": (0, 0, 0), "Rotation": (0, 0, math.radians(degrees)), "Scale": (1, 1, 1)}
    return node("MAPPING", {"Vector": vector} | defaults | inputs, vector_type=kind)


@pytest.fixture
def environment(convert, warnings, tmp_path):
    write_image(tmp_path / "world.exr", np.ones((2, 4, 3), np.float32))

    def converted(world):
        return convert(
            Environment=environment_entry(world, lambda image: image.file, warnings.append)
        ).environment

    return converted


def test_plain_worlds(environment, warnings):
    assert environment(None).source == environment(shaded(Data(), None)).source == (0, 0, 0)
    assert environment(Data(node_tree=None, color=(0.1, 0.2, 0.3))).source == (0.1, 0.2, 0.3)
    value = node("VALUE")
    value.output.default_value = 3
    converted = environment(background((1, 0.5, 0, 1), value))
    assert (converted.source, converted.strength) == ((1, 0.5, 0), 3)
    assert not warnings


@pytest.mark.parametrize(
    ("vector", "degrees"),
    [
        (None, 0),
        (mapping(70), 70),
        (mapping(70, kind="TEXTURE"), -70),
        (node("REROUTE", {"Input": mapping(10, mapping(20))}), 30),
    ],
)
def test_a_panorama_keeps_its_turn_and_its_strength(environment, warnings, vector, degrees):
    converted = environment(background(panorama(vector), 2))
    assert (converted.source.name, converted.strength, converted.rotation) == (
        "world.exr",
        2,
        approx(degrees),
    )
    assert not warnings


def test_a_muted_mapping_turns_nothing(environment):
    muted = mapping(70)
    muted.mute, muted.internal_links = (
        True,
        [Data(from_socket=muted.inputs["Vector"], to_socket=muted.output)],
    )
    assert environment(background(panorama(muted))).rotation == 0


@pytest.mark.parametrize(
    "inputs", [{"Rotation": (1, 0, math.pi)}, {"Location": (0, 0, 1)}, {"Scale": (-1, 1, 1)}]
)
def test_any_other_mapping_is_reported(environment, warnings, inputs):
    assert environment(background(panorama(mapping(180, **inputs)))).rotation == approx(180)
    assert ["only a rotation" in warning for warning in warnings] == [True]


@pytest.mark.parametrize(
    "world",
    [
        background(node("TEX_SKY")),
        background(panorama(file=None)),
        background(panorama(projection="MIRROR_BALL")),
        background((1, 1, 1, 1), node("LIGHT_PATH")),
        shaded(Data(), node("MIX_SHADER")),
    ],
)
def test_the_sky_stands_in_for_any_other_world(environment, warnings, world):
    assert environment(world).source == Sky()
    assert "sky replaces" in warnings[-1]


def test_a_procedural_texture_behind_other_nodes_is_reported(warnings):
    color = node("MIX", {"A": node("TEX_IMAGE"), "B": node("TEX_NOISE")})
    check_material(shaded(Data(name="oak"), node("BSDF_PRINCIPLED", {"Base Color": color})), warnings.append)
    assert warnings == ['Material "oak": glTF may not carry Tex_Noise']
