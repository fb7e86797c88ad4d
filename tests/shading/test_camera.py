from dataclasses import replace

import numpy as np
import pytest

from core import load_scene
from core.scene import Camera, Material, SceneObject
from tests.stage import DATA, QUAD, placement, render, scene_of

pytestmark = pytest.mark.usefixtures("device")

LAMP = Material.emitter((1.0, 1.0, 1.0))


def test_a_square_covers_the_pixels_that_the_field_of_view_gives_it():
    """At distance 2 the view is 4 high and 8 wide. The square spans x from 1 to 3 and y from -0.5 to 1.5."""
    scene = scene_of(
        SceneObject(QUAD, LAMP, placement((2, 0.5, 0))),
        camera=Camera(eye=(0, 0, 2), look_at=(0, 0, 0), fov_y=90),
    )
    expected = np.zeros((4, 8))
    expected[:3, 5:7] = [[0.5], [1], [0.5]]
    np.testing.assert_allclose(render(scene, resolution=(8, 4), spp=4096)[..., 0], expected, atol=0.03)


def test_without_antialiasing_a_pixel_shows_its_centre():
    scene = scene_of(
        SceneObject(QUAD, LAMP, placement((0.9, 0, 0))),
        camera=Camera(eye=(0, 0, 1), look_at=(0, 0, 0), fov_y=90),
    )
    assert render(scene, resolution=(1, 1), spp=64, antialias=False)[0, 0, 0] == 1
    assert render(scene, resolution=(1, 1), spp=8192)[0, 0, 0] == pytest.approx(0.55, abs=0.02)


@pytest.mark.parametrize(
    ("lens", "focus", "covered"), [("thin", 4.0, 0.25), ("thin", 2.0, 1), ("pinhole", 4.0, 1)]
)
def test_a_thin_lens_spreads_a_point_over_its_circle_of_confusion(lens, focus, covered):
    """Halfway to the focus, the rays of one pixel fill a disk of half the aperture, here of area 16."""
    camera = Camera(
        eye=(0, 0, 2), look_at=(0, 0, 0), lens=lens, aperture=2 * np.sqrt(16 / np.pi), focus=focus
    )
    image = render(
        scene_of(SceneObject(QUAD, LAMP), camera=camera), resolution=(1, 1), spp=20_000, antialias=False
    )
    assert image[0, 0, 0] == pytest.approx(covered, abs=0.01)


def test_a_course_file_frames_twice_its_fovy():
    """With FOVY 45 as the half angle, a square as high as twice its distance just fills the height."""
    camera = load_scene(DATA / "course.json").camera
    right, up, forward = camera.basis()
    square = placement(camera.eye + 0.5 * forward, 0.4, np.stack([right, up, -forward], axis=1))
    image = render(
        scene_of(SceneObject(QUAD, LAMP, square), camera=camera), resolution=(20, 20), spp=1, antialias=False
    )
    np.testing.assert_array_equal(image[..., 0], np.pad(np.ones((16, 16)), 2))


def test_up_along_the_view_still_gives_a_picture():
    camera = Camera(eye=(0, 0, 3), look_at=(0, 0, 0))
    scene = scene_of(SceneObject(QUAD, LAMP), camera=replace(camera, up=(0, 0, 1)))
    assert render(scene, resolution=(9, 9), spp=1)[4, 4, 0] == 1


@pytest.mark.parametrize("distance", [1, 50])
def test_an_orthographic_view_shows_true_sizes_at_any_distance(distance):
    camera = Camera(eye=(1, 0, distance), look_at=(1, 0, 0), view_height=4.0)
    image = render(scene_of(SceneObject(QUAD, LAMP), camera=camera), resolution=(8, 4), spp=4)
    np.testing.assert_array_equal(image[..., 0], np.pad(np.ones((2, 2)), ((1, 1), (2, 4))))
