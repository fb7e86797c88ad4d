import numpy as np
import pygltflib as gltf
import pytest
from pytest import approx

from blender.colors import convert_scene_file, converted_model, working_space
from tests.blender.mocks import Data
from tests.formats.gltf.builder import Builder

REDS = {"ACEScg": [0.6131, 0.0702, 0.0206], "Linear Rec.2020": [0.6274, 0.0691, 0.0164]}  # Rec.709's.
RED = approx((1, 0, 0), abs=1e-3)


def blend_file(space):
    return Data(colorspace=Data(working_space=space))


@pytest.mark.parametrize("space", REDS)
def test_every_colour_leaves_the_working_space(tmp_path, space):
    red, matrix = REDS[space], working_space(blend_file(space), pytest.fail)
    lamp, world = {"RGB": red}, {"RGB": [2, 2, 2]}
    convert_scene_file({"Lights": [lamp], "Environment": world}, matrix)
    assert (lamp["RGB"], world["RGB"]) == (RED, approx([2, 2, 2]))

    model = Builder(tmp_path)
    pbr = gltf.PbrMetallicRoughness(baseColorFactor=[*red, 0.5])
    paint = model.add("materials", gltf.Material(pbrMetallicRoughness=pbr, emissiveFactor=red))
    shorts = np.uint16(np.multiply([[*red, 1]] * 3, 65535))
    for colors in (np.float32([red] * 3), model.accessor(shorts, normalized=True)):
        model.node(mesh=model.mesh(material=paint, COLOR_0=colors))
    for placed in model.load(converted_model(model.glb(), matrix)).objects:
        assert (placed.material.base_color, placed.material.emission, placed.material.opacity) == (
            RED,
            RED,
            0.5,
        )
        assert placed.shape.colors[2] == approx((1, 0, 0, 1), abs=1e-3)


def test_rec709_and_blender_4_need_nothing_and_an_unknown_space_is_named():
    assert working_space(blend_file("Linear Rec.709"), pytest.fail) is None
    assert working_space(Data(), pytest.fail) is None
    warnings = []
    assert working_space(blend_file("Studio"), warnings.append) is None
    assert '"Studio"' in warnings[0]
