"""A number that float32 has left just outside its range counts as the range's end, without a word."""

import json
import math

import numpy as np
import pygltflib as gltf
import pytest

from core import Camera, Material, SceneError, load_scene
from core.scene import DirectionalLight, Medium, Sky, SpotLight
from tests.formats.gltf.builder import Builder

ONE, ZERO = 1.00000012, -3e-8
RIGHT_ANGLE = math.degrees(np.float32(math.pi / 2))
VIEW = {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]}


def as_float32(value):
    return float(np.float32(value))


@pytest.fixture
def load(tmp_path):
    def load(**content):
        (tmp_path / "a.json").write_text(json.dumps({"VERSION": 1, "Camera": VIEW} | content))
        return load_scene(tmp_path / "a.json")

    return load


def test_in_python(caplog):
    rounded = Material(base_color=(ONE, ZERO, 0.5), sheen_color=[ONE] * 3, roughness=ONE, metallic=ZERO)
    assert rounded == Material(base_color=(1, 0, 0.5), sheen_color=(1, 1, 1), roughness=1, metallic=0)
    assert Medium(g=as_float32(-0.999)).g == -0.999
    assert Sky(sun_elevation=RIGHT_ANGLE).sun_elevation == 90
    assert DirectionalLight(irradiance=(1, 1, 1), angle=RIGHT_ANGLE).angle == 90
    spot = SpotLight(
        position=(0, 0, 0), intensity=(1, 1, 1), inner_angle=RIGHT_ANGLE, outer_angle=RIGHT_ANGLE
    )
    assert (spot.inner_angle, spot.outer_angle) == (90, 90)
    assert Camera(eye=(0, 0, 1), look_at=(0, 0, 0), units_per_meter=as_float32(1e-6)).units_per_meter == 1e-6
    assert not caplog.records


def test_in_a_scene_file(load, caplog):
    keys = {
        "RGB": [ONE, ZERO, 0],
        "ROUGHNESS": ONE,
        "METALLIC": ZERO,
        "TRANSMISSION": ONE,
        "ABBE": 0.99999994,
    }
    scene = load(
        Camera=VIEW | {"UNITS_PER_METER": as_float32(1e-6)},
        Settings={"NOISE_THRESHOLD": ONE},
        Environment={"SKY": {"SUN_ELEVATION": RIGHT_ANGLE}},
        Medium={"SIGMA_S": 1, "G": as_float32(0.999)},
        Materials={"m": {"TYPE": "Principled", **keys}},
        Objects=[{"TYPE": "cube", "MATERIAL": "m"}],
        Lights=[
            {"TYPE": "spot", "POSITION": [0, 0, 0], "INNER_ANGLE": RIGHT_ANGLE, "OUTER_ANGLE": RIGHT_ANGLE},
            {"TYPE": "directional", "ANGLE": RIGHT_ANGLE},
        ],
    )
    material, (spot, sun) = scene.objects[0].material, scene.lights
    assert material.base_color == (1, 0, 0)
    assert (material.roughness, material.metallic, material.dispersion) == (1, 0, 20)
    assert (scene.camera.units_per_meter, scene.settings.noise_threshold, scene.medium.g) == (1e-6, 1, 0.999)
    assert {scene.environment.source.sun_elevation, spot.inner_angle, spot.outer_angle, sun.angle} == {90}
    assert not caplog.records


def test_in_a_gltf(tmp_path, caplog):
    model = Builder(tmp_path)
    pbr = gltf.PbrMetallicRoughness(baseColorFactor=[ONE] * 4, metallicFactor=ZERO, roughnessFactor=ONE)
    sheen = {"KHR_materials_sheen": {"sheenColorFactor": [ONE, ZERO, 0]}}
    model.material(pbrMetallicRoughness=pbr, extensions=sheen)
    material = model.load().objects[0].material
    assert (material.base_color, material.sheen_color) == ((1, 1, 1), (1, 0, 0))
    assert (material.opacity, material.metallic, material.roughness) == (1, 0, 1)
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_more_than_rounding_is_still_pointed_out(load, caplog):
    assert Material(base_color=(1.0001, 0, 0)).base_color == (1, 0, 0)
    assert "albedo above 1" in caplog.text
    with pytest.raises(SceneError, match="roughness must be from 0 to 1"):
        Material(roughness=1.0001)
    with pytest.raises(SceneError, match="EXPOSURE: must be at least 0"):
        load(Settings={"EXPOSURE": -0.0001})
