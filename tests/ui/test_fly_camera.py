import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from core.scene import Camera
from tests.lenses import DOUBLE_GAUSS
from ui.session.fly_camera import (
    EASING_SECONDS,
    FRAMING_MARGIN,
    SECONDS_TO_CROSS_SCENE,
    SPEED_PER_NOTCH,
    TURN_PER_PIXEL,
    Controls,
    FlyCamera,
)

HOME = Camera(eye=(0, 0, 10), look_at=(0, 0, 0), fov_y=90)
QUARTER_TURN = math.pi / 2 / TURN_PER_PIXEL  # Pixels.
UNIT_SPEED = SECONDS_TO_CROSS_SCENE  # The size of a scene that is flown at one unit a second.
FORWARD = (0, 0, 1)


def moved(camera=HOME, scene_size=UNIT_SPEED, **controls):
    return rested(fly := FlyCamera(camera, scene_size), fly.move(camera, Controls(**controls)))


def rested(fly, camera):
    """Easing out makes up for the distance that easing in has lost."""
    return fly.move(camera, Controls(seconds=EASING_SECONDS))


def forward(camera):
    return camera.basis()[2]


@pytest.mark.parametrize("held", [{}, {"left": True}, {"middle": True}, {"right": True, "alt": True}])
def test_a_still_mouse_leaves_an_equal_camera(held):
    assert moved(seconds=1, **held) == HOME


def test_keys_and_motion_do_nothing_without_a_button():
    assert moved(seconds=1, keys=FORWARD, drag=(30, 40)) == HOME


@pytest.mark.parametrize(
    ("keys", "offset"),
    [((0, 0, 1), (0, 0, -2)), ((0, 0, -1), (0, 0, 2)), ((1, 0, 0), (2, 0, 0)), ((0, -1, 0), (0, -2, 0))],
)
def test_keys_fly_along_the_view_and_carry_the_pivot(keys, offset):
    camera = moved(right=True, keys=keys, seconds=2)
    assert camera.eye == approx(np.add(HOME.eye, offset))
    assert camera.look_at == approx(offset)


def test_a_diagonal_is_no_faster():
    assert math.dist(moved(right=True, keys=(1, 1, 1), seconds=1).eye, HOME.eye) == approx(1)


def test_rising_is_vertical_however_the_view_is_pitched():
    camera = Camera(eye=(0, 5, 5), look_at=(0, 0, 0))
    assert moved(camera, right=True, keys=(0, 1, 0), seconds=1).eye == approx((0, 6, 5))


@pytest.mark.parametrize("frames", [1, 7, 240])
def test_distance_follows_the_clock_and_not_the_frame_rate(frames):
    camera, fly = HOME, FlyCamera(HOME, UNIT_SPEED)
    for keys, seconds, travelled in (
        (FORWARD, EASING_SECONDS / 2, EASING_SECONDS / 8),  # Half of the acceleration times the time squared.
        (FORWARD, 3 - EASING_SECONDS / 2, 3 - EASING_SECONDS / 2),
        ((0, 0, 0), EASING_SECONDS / 2, 3 - EASING_SECONDS / 8),
        ((0, 0, 0), EASING_SECONDS, 3),
    ):
        for _ in range(frames):
            camera = fly.move(camera, Controls(right=True, keys=keys, seconds=seconds / frames))
        assert camera.eye == approx((0, 0, 10 - travelled))
    assert fly.move(camera, Controls(right=True, seconds=1)) == camera


def test_shift_flies_three_times_as_fast():
    assert moved(right=True, shift=True, keys=FORWARD, seconds=2).eye == approx((0, 0, 4))


def test_a_camera_that_is_put_elsewhere_does_not_glide_on():
    fly = FlyCamera(HOME, UNIT_SPEED)
    fly.move(HOME, Controls(right=True, keys=FORWARD, seconds=1))
    assert rested(fly, HOME) == HOME


@pytest.mark.parametrize("size", [1e-3, 1e4])
def test_any_scene_is_crossed_in_the_same_time(size):
    camera = moved(scene_size=size, right=True, keys=FORWARD, seconds=SECONDS_TO_CROSS_SCENE)
    assert math.dist(camera.eye, HOME.eye) == approx(size)


def test_the_wheel_sets_the_speed_while_looking():
    fly = FlyCamera(HOME, UNIT_SPEED)
    assert fly.move(HOME, Controls(right=True, wheel=3)) == HOME
    camera = rested(fly, fly.move(HOME, Controls(right=True, keys=FORWARD, seconds=1)))
    assert camera.eye == approx((0, 0, 10 - SPEED_PER_NOTCH**3))


def test_the_wheel_alone_dollies_there_and_back():
    closer = moved(wheel=2)
    assert closer.eye == approx((0, 0, 9.7))
    assert moved(closer, wheel=-2).eye == approx(HOME.eye)


@pytest.mark.parametrize(
    ("drag", "direction"),
    [((1, 0), (1, 0, 0)), ((-2, 0), (0, 0, 1)), ((0, -0.5), (0, 0.5**0.5, -(0.5**0.5)))],
)
def test_right_drag_looks_where_the_mouse_goes(drag, direction):
    camera = moved(right=True, drag=tuple(QUARTER_TURN * d for d in drag))
    assert camera.eye == approx(HOME.eye)
    assert forward(camera) == approx(direction)


@pytest.mark.parametrize("way", [-1, 1])
def test_looking_stops_at_a_pole_and_comes_back_level(way):
    at_pole = moved(right=True, drag=(0, way * 5 * QUARTER_TURN))
    assert forward(at_pole) == approx((0, -way, 0))
    back = moved(at_pole, right=True, drag=(0, -way * QUARTER_TURN))
    assert np.array(back.basis()) == approx(np.array(HOME.basis()))


def test_the_horizon_stays_level_through_many_turns():
    camera, fly = HOME, FlyCamera(HOME, UNIT_SPEED)
    for drag in np.random.default_rng(0).normal(0, 200, (300, 2)):
        camera = fly.move(camera, Controls(right=True, drag=tuple(drag)))
    assert camera.basis()[0][1] == approx(0, abs=1e-9)
    assert math.dist(camera.eye, camera.look_at) == approx(10)


def test_a_world_with_z_up_turns_about_z():
    camera = Camera(eye=(0, -10, 0), look_at=(0, 0, 0), up=(0, 0, 1))
    assert forward(moved(camera, right=True, drag=(QUARTER_TURN, 0))) == approx((1, 0, 0))


def test_a_tilted_up_vector_still_turns_about_y():
    camera = Camera(eye=(0, 1, 1), look_at=(0, 0, 0), up=(0, 1, -1))
    assert moved(camera, right=True, drag=(QUARTER_TURN, 0)).look_at == approx((1, 0, 1))


def test_left_drag_walks_on_the_level_and_turns():
    camera = Camera(eye=(0, 5, 5), look_at=(0, 0, 0))
    walked = moved(camera, left=True, drag=(QUARTER_TURN, -200))
    assert walked.eye == approx((1, 5, 5))
    assert forward(walked) == approx((0.5**0.5, -(0.5**0.5), 0))


def test_panning_by_the_view_height_moves_by_what_is_seen_at_the_pivot():
    camera = moved(middle=True, drag=(250, 500), view_height=500)
    assert camera.eye == approx((10, -20, 10))
    assert camera.look_at == approx((10, -20, 0))


def test_alt_left_orbits_the_pivot():
    camera = moved(left=True, alt=True, drag=(QUARTER_TURN, 0))
    assert camera.eye == approx((-10, 0, 0))
    assert camera.look_at == approx(HOME.look_at)


def test_an_orbit_about_a_pivot_off_the_axis_turns_the_view_with_it():
    camera = moved(left=True, alt=True, drag=(QUARTER_TURN, 0), pivot=(2, 0, 4))
    assert (*camera.eye, *camera.look_at) == approx((-4, 0, 2, 6, 0, 2))


@pytest.mark.parametrize(("aspect", "distance"), [(2, 2**0.5), (0.5, 5**0.5)])
def test_framing_fits_a_sphere_into_the_narrower_side(aspect, distance):
    fly, centre = FlyCamera(HOME, UNIT_SPEED), np.array([1.0, 2.0, 3.0])
    camera = fly.frame(HOME, centre, 1 / FRAMING_MARGIN, aspect)
    assert (*camera.eye, *camera.look_at) == approx((1, 2, 3 + distance, 1, 2, 3))
    flat = fly.frame(replace(HOME, view_height=50), centre, 1 / FRAMING_MARGIN, aspect)
    assert (flat.view_height * min(aspect, 1), flat.look_at) == (approx(2), (1, 2, 3))


def test_framing_a_speck_stops_where_a_real_lens_can_focus():
    camera = replace(HOME, lens=DOUBLE_GAUSS)
    framed = FlyCamera(camera, 10).frame(camera, np.zeros(3), 0, 1)
    assert framed.focus_distance == approx(camera.nearest_focus, rel=0.01)


def test_alt_right_dollies_and_never_passes_the_pivot():
    assert moved(right=True, alt=True, drag=(200, 0)).eye == approx((0, 0, 10 / math.e))
    camera = moved(right=True, alt=True, drag=(20_000, 0))
    assert 0 < camera.eye[2] < 0.01
    assert camera.look_at == HOME.look_at


def test_moving_keeps_the_lens():
    camera = replace(HOME, lens="thin", aperture=0.2, focus=3.0)
    turned = moved(camera, right=True, drag=(10, 10), keys=FORWARD, seconds=1)
    assert replace(turned, eye=camera.eye, look_at=camera.look_at, up=camera.up) == camera


def test_the_wheel_zooms_an_orthographic_view():
    camera = Camera(eye=(0, 0, 5), look_at=(0, 0, 0), view_height=2.0)
    zoomed = FlyCamera(camera, 10).move(camera, Controls(wheel=2))
    assert (zoomed.eye, zoomed.view_height) == (camera.eye, pytest.approx(2 / 1.15**2))


def test_a_dolly_stops_where_a_real_lens_can_no_longer_keep_the_pivot_sharp():
    camera = replace(HOME, lens=DOUBLE_GAUSS)
    moved = FlyCamera(camera, 10).move(camera, Controls(right=True, alt=True, drag=(5000, 0)))
    assert moved.focus_distance == pytest.approx(camera.nearest_focus, rel=0.01)
