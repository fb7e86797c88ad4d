import numpy as np
import pytest

from core.scene import Camera
from core.scene.transforms import compose, euler_rotation
from ui.editing.placement import Placement, axes_along, direction_from, height_and_bearing, pivot_in
from ui.editing.projection import View


def test_any_affine_transform_comes_back_from_its_numbers():
    for rows in np.random.default_rng(1).normal(size=(50, 3, 4)):
        transform = np.vstack([rows, (0, 0, 0, 1)])
        assert Placement.of(transform).transform() == pytest.approx(transform, abs=1e-9)


@pytest.mark.parametrize(
    ("angles", "scale"), [((10, 20, 30), (1, 2, 3)), ((0, 0, 0), (1, -2, 3)), ((40, 90, 0), (1, 1, 1))]
)
def test_the_numbers_are_those_that_a_person_would_give(angles, scale):
    placement = Placement.of(compose((0, 0, 0), euler_rotation(angles), scale))
    assert (*placement.angles, *placement.scale) == pytest.approx((*angles, *scale))
    assert not placement.is_sheared


@pytest.mark.parametrize("direction", [(0, -1, 0), (0, 1, 0), (0.6, 0, 0.8), (-0.48, -0.8, 0.36)])
def test_a_direction_as_angles_and_as_axes(direction):
    assert direction_from(*height_and_bearing(direction)) == pytest.approx(direction)
    axes = axes_along(direction)
    assert -axes[:, 2] == pytest.approx(direction)
    assert np.linalg.det(axes) == pytest.approx(1)


@pytest.mark.parametrize(("offset", "pivot"), [(0.5, 1), (10, 21)])
def test_the_pivot_is_the_origin_unless_that_is_far_outside(offset, pivot):
    box = np.array([(2 * offset, -1, -1), (2 * offset + 2, 1, 1)])
    assert pivot_in(box, np.array([1, 0, 0])) == pytest.approx((pivot, 0, 0))


@pytest.mark.parametrize("view_height", [None, 3.0])
def test_points_appear_where_the_camera_sends_its_rays(view_height):
    camera = Camera(eye=(1, 2, 3), look_at=(0, 1, -1), up=(0.2, 1, 0), view_height=view_height)
    origin, direction = camera.ray(0.2, 0.7, 2.0)
    point, view = origin + 5 * direction, View(camera, 200, 100)
    assert view.project(point[None])[0][0] == pytest.approx((40, 70))
    seen, projection = view.matrices(point, view.unit_at(point))
    x, y, _, w = projection @ seen[:, 3]
    assert (x / w, y / w) == pytest.approx((-0.6, -0.4))
