"""The parts of a scene refuse values that a device could not render."""

from dataclasses import replace
from math import inf, nan

import numpy as np
import pytest

from core.errors import SceneError
from core.scene import SPHERE, Camera, Environment, EnvironmentMap, Material, Mesh, SceneObject, Sky, Texture

CAMERA = Camera(eye=(0, 0, 5), look_at=(0, 0, 0))
MESH = Mesh(np.eye(3), np.array([(0, 1, 2)]))
OBJECT = SceneObject(SPHERE, Material())
TEXTURE = Texture(np.zeros((1, 1, 4), np.uint8))
MAP = EnvironmentMap(np.ones((2, 4, 3)))


@pytest.mark.parametrize(
    ("valid", "change", "cause"),
    [
        (CAMERA, {"eye": (0, 0, 0)}, "the same"),
        (CAMERA, {"eye": (0, nan, 0)}, "the eye"),
        (CAMERA, {"look_at": (0, 0)}, "3 components"),
        (CAMERA, {"up": (0, inf, 0)}, "up direction"),
        (CAMERA, {"fov_y": 0}, "field of view"),
        (CAMERA, {"fov_y": 180}, "field of view"),
        (CAMERA, {"fov_y": nan}, "field of view"),
        (CAMERA, {"view_height": 0}, "orthographic"),
        (CAMERA, {"view_height": nan}, "orthographic"),
        (CAMERA, {"lens": "fisheye"}, "pinhole, thin or a real one"),
        (CAMERA, {"aperture": -0.1}, "aperture"),
        (CAMERA, {"focus": 0}, "focus"),
        (CAMERA, {"aspect": -1}, "aspect"),
        (Environment(), {"source": (1, -1, 1)}, "colour"),
        (Environment(), {"strength": -1}, "strength"),
        (Environment(), {"strength": 1e39}, "strength"),
        (Environment(), {"rotation": inf}, "rotation"),
        (Sky(), {"sun_elevation": 91}, "elevation"),
        (Sky(), {"sun_azimuth": nan}, "azimuth"),
        (MAP, {"pixels": np.ones((2, 4))}, "shape"),
        (MAP, {"pixels": np.full((2, 4, 3), -1.0)}, "finite numbers from 0"),
        (MAP, {"pixels": np.full((2, 4, 3), inf, np.float16)}, "finite"),
        (TEXTURE, {"pixels": np.zeros((1, 1, 3), np.uint8)}, "shape"),
        (TEXTURE, {"pixels": np.zeros((0, 1, 4), np.uint8)}, "shape"),
        (TEXTURE, {"pixels": np.zeros((1, 1, 4))}, "uint8"),
        (Material(), {"base_color": (0.5, -0.1, 0.5)}, "base colour"),
        (Material(), {"emission": (nan, 0, 0)}, "emission"),
        (Material(), {"roughness": 1.5}, "roughness"),
        (Material(), {"metallic": -1}, "metallic"),
        (Material(), {"ior": 0}, "index of refraction"),
        (MESH, {"triangles": np.array([(0, 1, 3)])}, "index 3 is out of range"),
        (MESH, {"triangles": np.array([(0, 1, -1)])}, "index -1 is out of range"),
        (MESH, {"triangles": np.array([(0.0, 1.0, 2.0)])}, "integers"),
        (MESH, {"triangles": np.array([0, 1, 2])}, "shape"),
        (MESH, {"triangles": np.zeros((0, 3), int)}, "1 or more"),
        (MESH, {"positions": np.diag([1, nan, 1])}, "finite"),
        (MESH, {"positions": np.diag([1, 1e39, 1])}, "finite"),
        (MESH, {"normals": np.ones((2, 3))}, "normals"),
        (MESH, {"uvs": np.ones((3, 3))}, "uvs"),
        (MESH, {"uvs": np.full((3, 2), inf)}, "uvs"),
        (MESH, {"tangents": np.ones((4, 4))}, "tangents"),
        (OBJECT, {"transform": np.eye(3)}, "shape"),
        (OBJECT, {"transform": np.diag([1, 0, 1, 1])}, "scale of zero"),
        (OBJECT, {"transform": np.diag([1, nan, 1, 1])}, "finite"),
        (OBJECT, {"transform": np.diag([1, 1, 1, 2])}, "affine"),
    ],
)
def test_bad_value_is_refused_with_its_cause(valid, change, cause):
    with pytest.raises(SceneError, match=cause):
        replace(valid, **change)


def test_albedo_above_one_is_clamped_with_one_warning(caplog):
    material = replace(Material.diffuse((2.0, 0.5, 1.0), "snow"), roughness=0.5)
    assert material.base_color == (1.0, 0.5, 1.0)
    assert len(caplog.messages) == 1
    assert "snow" in caplog.text


@pytest.mark.parametrize("scale", [(1e-6, 1e-6, 1e-6), (1e6, 1e-6, 1), (-1, 1, 1)])
def test_tiny_thin_and_mirrored_objects_are_not_mistaken_for_flat_ones(scale):
    low, high = replace(OBJECT, transform=np.diag([*scale, 1])).bounds()
    np.testing.assert_allclose(high - low, np.abs(scale))
