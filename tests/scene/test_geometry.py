import itertools

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from core.errors import SceneError
from core.scene import CUBE, SPHERE, Camera, Material, Scene, SceneObject
from core.scene.framing import FILL, frame_box
from core.scene.shapes import MAPPED_CUBE
from core.scene.tangents import corner_tangents
from core.scene.topology import is_closed
from core.scene.transforms import compose, euler_rotation, is_invertible, quaternion_rotation


def test_rotations_equal_scipys():
    rng = np.random.default_rng(0)
    for degrees, quaternion in zip(rng.uniform(-360, 360, (20, 3)), rng.normal(size=(20, 4)), strict=True):
        euler = Rotation.from_euler("XYZ", degrees, degrees=True).as_matrix()
        np.testing.assert_allclose(euler_rotation(degrees), euler, atol=1e-12)
        np.testing.assert_allclose(
            quaternion_rotation(quaternion), Rotation.from_quat(quaternion).as_matrix()
        )


def test_rotation_inside_a_flattening_is_not_invertible():
    assert not is_invertible(
        np.diag([1, 0, 1, 1]) @ compose((0, 0, 0), euler_rotation((10, 20, 30)), (1, 1, 1))
    )


def test_cube_faces_outwards_and_has_unit_volume():
    assert np.linalg.det(CUBE.positions[CUBE.triangles]) / 6 == pytest.approx([1 / 12] * 12)


def test_bounds_are_tight_around_turned_shapes():
    turned = compose((10, 0, 0), euler_rotation((0, 0, 45)), (2, 2, 2))
    objects = (
        SceneObject(CUBE, Material(), turned),
        SceneObject(SPHERE, Material(), -turned + np.diag([0, 0, 0, 2])),
    )
    low, high = Scene(objects=objects, camera=Camera(eye=(0, 0, 1), look_at=(0, 0, 0))).bounds()
    np.testing.assert_allclose([low, high], [(-11, -(2**0.5), -1), (10 + 2**0.5, 2**0.5, 1)])


@pytest.mark.parametrize(
    ("eye", "up", "along_view"),
    [
        ((0, 0, 5), (0.3, 2, 1), False),
        ((0, 5, 0), (0, 1, 0), True),
        ((0, 0, 5), (0, 0, -3), True),
        ((1, 2, 3), (0, 0, 0), True),
    ],
)
def test_camera_basis_is_orthonormal_whatever_up_is(eye, up, along_view):
    camera = Camera(eye=eye, look_at=(0, 0, 0), up=up)
    right, up, forward = basis = np.array(camera.basis())
    assert camera.up_is_along_view == along_view
    np.testing.assert_allclose(basis @ basis.T, np.eye(3), atol=1e-12)
    np.testing.assert_allclose(np.cross(right, up), -forward, atol=1e-12)
    np.testing.assert_allclose(forward, -np.array(eye) / np.linalg.norm(eye))


@pytest.mark.parametrize("size", [(1, 1, 1), (100, 1, 1), (1, 1, 100), (1e-3, 2e-3, 0)])
@pytest.mark.parametrize("aspect", [0.5, 16 / 9])
def test_framed_box_fills_the_image_without_leaving_it(size, aspect):
    low = np.array([3.0, -7.0, 20.0])
    camera = frame_box(low, low + size, aspect)
    corners = low + np.array(list(itertools.product((0, 1), repeat=3))) * size
    x, y, depth = np.array(camera.basis()) @ (corners - camera.eye).T
    on_screen = np.abs([x / aspect, y]) / (depth * np.tan(np.radians(camera.fov_y / 2)))
    assert depth.min() > 0
    assert on_screen.max() == pytest.approx(FILL)


def test_mapped_cube_is_the_cube_with_an_unmirrored_image_on_each_face():
    positions, triangles = MAPPED_CUBE.positions, MAPPED_CUBE.triangles
    assert np.linalg.det(positions[triangles]) / 6 == pytest.approx([1 / 12] * 12)
    assert is_closed([MAPPED_CUBE])
    assert (corner_tangents(MAPPED_CUBE)[..., 3] == 1).all()
    np.testing.assert_array_equal(MAPPED_CUBE.uvs[:16, 1], 0.5 - positions[:16, 1])  # The sides are upright.


def test_mesh_splits_into_pieces_that_count_their_own_vertices():
    front, rest = MAPPED_CUBE.split([4, 20], [2, 10])
    np.testing.assert_array_equal(front.positions[:, 2], 0.5)
    np.testing.assert_array_equal(rest.uvs[rest.triangles], MAPPED_CUBE.uvs[MAPPED_CUBE.triangles[2:]])
    assert rest.normals is None


@pytest.mark.parametrize(
    ("vertices", "triangles", "cause"),
    [([3, 21], [2, 10], "another piece"), ([5, 19], [2, 10], "another piece"), ([4, 4], [2, 2], "add up")],
)
def test_mesh_is_not_split_through_a_triangle_or_in_part(vertices, triangles, cause):
    with pytest.raises(SceneError, match=cause):
        MAPPED_CUBE.split(vertices, triangles)
