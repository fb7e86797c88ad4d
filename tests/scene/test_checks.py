"""The parts of a scene refuse values that a device could not render."""

from dataclasses import replace
from math import inf, nan

import numpy as np
import pytest

from core.errors import SceneError
from core.scene import (
    SPHERE,
    Camera,
    Environment,
    EnvironmentMap,
    Material,
    Mesh,
    PointLight,
    Scene,
    SceneObject,
    Sky,
    Texture,
)

CAMERA = Camera(eye=(0, 0, 5), look_at=(0, 0, 0))
MESH = Mesh(np.eye(3), np.array([(0, 1, 2)]))
OBJECT = SceneObject(SPHERE, Material())
TEXTURE = Texture(np.zeros((1, 1, 4), np.uint8))
SCENE = Scene(objects=(OBJECT,), camera=CAMERA)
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
        (TEXTURE, {"pixels": np.zeros((3, 8, 8), np.uint8)}, r"shape .*, not \(3, 8, 8\)"),
        (TEXTURE, {"pixels": [1, 1, 1]}, "shape"),
        (TEXTURE, {"pixels": np.zeros((0, 1, 4), np.uint8)}, "shape"),
        (TEXTURE, {"pixels": np.full((1, 1, 4), 128.0)}, "floats from 0 to 1 .*, not 128.0"),
        (TEXTURE, {"pixels": [[0.5, nan]]}, "not nan"),
        (TEXTURE, {"pixels": [[0, 256]]}, "not 256"),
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
        (MESH, {"positions": [[0, 0, 0], [1, 0], [0, 1, 0]]}, "positions must have rows of equal length"),
        (MESH, {"positions": [[0, 0, None]] * 3}, "positions must hold only real numbers"),
        (MESH, {"positions": np.eye(3) * 1j}, "only real numbers"),
        (MESH, {"positions": []}, "shape"),
        (MESH, {"triangles": [[0, 1, 2], [0, 1, 2, 0]]}, "triangles must have rows of equal length"),
        (MESH, {"triangles": [[0, 1, 2**40]]}, "out of range"),
        (MESH, {"triangles": [[True, False, True]]}, "integers"),
        (CAMERA, {"eye": 5}, "3 components"),
        (CAMERA, {"eye": "far"}, "the eye must hold only real numbers"),
        (Material(), {"base_color": [1, 1, 1, 1]}, "3 components"),
        (Material(), {"iridescence_thickness": (400,)}, "2 components"),
        (Material(), {"base_color_texture": (1, 0, 0)}, "base_color_texture: a texture must have the shape"),
        (Environment(), {"source": "missing.hdr"}, "missing.hdr"),
        (Environment(), {"source": np.ones((2, 4, 4))}, "shape"),
        (OBJECT, {"shape": MESH.positions}, "shape must be a Mesh or a Sphere, not ndarray"),
        (OBJECT, {"material": (1, 0, 0)}, "material must be a Material, not tuple"),
        (SCENE, {"objects": [OBJECT, MESH]}, "each of the objects must be a SceneObject, not Mesh"),
        (SCENE, {"objects": (MESH,)}, "must be a SceneObject"),
        (SCENE, {"objects": OBJECT}, "the objects must be a list"),
        (SCENE, {"lights": [OBJECT]}, "must be a PointLight"),
        (SCENE, {"camera": None}, "must be a Camera"),
        (SCENE, {"environment": (1, 1, 1)}, "must be an Environment"),
    ],
)
def test_bad_value_is_refused_with_its_cause(valid, change, cause):
    with pytest.raises(SceneError, match=cause):
        replace(valid, **change)


@pytest.mark.parametrize("given", [list, np.array, np.float32, np.float16, np.uint8])
def test_lists_and_arrays_make_the_same_values_as_tuples(given):
    def parts(vector):
        return (
            Camera(eye=vector([0, 0, 5]), look_at=vector([0, 1, 0]), up=vector([1, 1, 0])),
            Material(base_color=vector([1, 0, 1]), emission=vector([1, 2, 3])),
            Environment(vector([1, 2, 3])),
            PointLight(position=vector([1, 2, 3]), intensity=vector([4, 5, 6])),
        )

    assert {parts(given)} == {parts(tuple)}


@pytest.mark.parametrize("given", [list, np.array, np.uint8, np.uint64])
def test_a_scene_is_made_of_lists_or_of_arrays_of_whole_numbers(given):
    mesh = Mesh(given([[0, 0, 0], [200, 0, 0], [0, 100, 0]]), given([[0, 1, 2]]))
    doubled = given([[2, 0, 0, 0], [0, 2, 0, 0], [0, 0, 2, 7], [0, 0, 0, 1]])
    objects = [SceneObject(mesh), SceneObject(mesh, transform=doubled)]
    scene = Scene(objects=objects, camera=CAMERA, environment=Environment(given([[[1, 2, 3]] * 2])))
    objects.clear()
    assert scene.triangle_count == 2
    assert np.array(scene.bounds()).tolist() == [[0, 0, 0], [400, 200, 7]]
    assert (mesh.triangles + np.int64(1)).dtype.kind == "i"
    assert scene.environment.radiance_map().tolist() == [[[1, 2, 3]] * 2]


def test_arrays_and_tuples_of_a_loader_are_not_copied():
    positions, triangles = np.eye(3, dtype=np.float32), np.array([(0, 1, 2)], np.int32)
    mesh = Mesh(positions, triangles)
    assert mesh.positions is positions and mesh.triangles is triangles
    assert replace(OBJECT, name="other").transform is OBJECT.transform
    assert replace(SCENE, name="other").objects is SCENE.objects


def test_albedo_above_one_is_clamped_with_one_warning(caplog):
    material = replace(Material.diffuse((2.0, 0.5, 1.0), "snow"), roughness=0.5)
    assert material.base_color == (1.0, 0.5, 1.0)
    assert len(caplog.messages) == 1
    assert "snow" in caplog.text


@pytest.mark.parametrize("scale", [(1e-6, 1e-6, 1e-6), (1e6, 1e-6, 1), (-1, 1, 1)])
def test_tiny_thin_and_mirrored_objects_are_not_mistaken_for_flat_ones(scale):
    low, high = replace(OBJECT, transform=np.diag([*scale, 1])).bounds()
    np.testing.assert_allclose(high - low, np.abs(scale))
