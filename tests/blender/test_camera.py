import math

import numpy as np
import pytest
from pytest import approx

from blender.losses import check_scene
from tests.blender.mocks import CYCLES, DOF, LENS, LEVEL, RENDER, SCENE, VIEW, Data, matrix, place


def sized(width, height, **more):
    return SCENE.but(render=RENDER.but(resolution_x=width, resolution_y=height, **more))


def test_a_scaled_camera_that_looks_along_y_looks_along_minus_z(convert, warnings):
    camera = convert(camera=place(LENS, (1, 2, 3), 5 * LEVEL)).camera
    assert camera.eye == (1, 3, -2)
    assert np.array(camera.basis()) == approx(np.diag([1, 1, -1]))
    assert camera.lens == "pinhole"
    assert not warnings


@pytest.mark.parametrize(
    ("fit", "size", "sensor_height", "view_height"),
    [
        ("AUTO", (200, 100), 18, 3),
        ("AUTO", (100, 200), 36, 6),
        ("HORIZONTAL", (100, 200), 72, 12),
        ("VERTICAL", (200, 100), 24, 6),
    ],
)
def test_the_sensor_fits_the_image(convert, fit, size, sensor_height, view_height):
    lens, scene = LENS.but(sensor_fit=fit), sized(*size)
    fov_y = convert(camera=place(lens), scene=scene).camera.fov_y
    assert math.tan(math.radians(fov_y / 2)) == approx(sensor_height / 2 / 50)
    assert convert(camera=place(lens.but(type="ORTHO")), scene=scene).camera.view_height == approx(
        view_height
    )


@pytest.mark.parametrize(
    ("size", "percent", "expected", "warned"),
    [((1921, 1080), 50, (960, 540), 0), ((400, 4), 1, (4, 1), 0), ((20000, 10000), 200, (16384, 8192), 1)],
)
def test_the_resolution_takes_its_percentage(convert, warnings, size, percent, expected, warned):
    assert convert(scene=sized(*size, resolution_percentage=percent)).settings.resolution == expected
    assert len(warnings) == warned


def test_the_opening_is_the_focal_length_over_the_f_stop(convert):
    dof = DOF.but(use_dof=True, aperture_fstop=2, focus_distance=3, aperture_blades=6)
    camera = convert(camera=place(LENS.but(dof=dof))).camera
    assert (camera.lens, camera.blades, camera.focus_distance) == ("thin", 6, 3)
    assert 2 * camera.aperture_radius == approx(0.025)
    assert camera.blade_rotation % 60 == 0  # A hexagon with an upright edge has a corner at the top.


@pytest.mark.parametrize(("bone", "distance"), [("", 5), ("head", 7)])
def test_a_focus_object_off_the_axis_lies_in_the_sharp_plane(convert, bone, distance):
    pose = Data(bones={"head": Data(matrix=matrix((0, 2, 1)))})
    dof = DOF.but(
        use_dof=True, focus_object=Data(matrix_world=matrix((3, 4, 2)), pose=pose), focus_subtarget=bone
    )
    assert convert(camera=place(LENS.but(dof=dof), (0, -1, 0), LEVEL)).camera.focus_distance == approx(
        distance
    )


def test_a_focus_distance_of_zero_leaves_the_image_sharp(convert):
    assert (
        convert(camera=place(LENS.but(dof=DOF.but(use_dof=True, focus_distance=0)))).camera.lens == "pinhole"
    )


@pytest.mark.parametrize(
    ("change", "word"),
    [
        ({"type": "PANO"}, "perspective"),
        ({"dof": DOF.but(use_dof=True, aperture_ratio=2)}, "ratio"),
    ],
)
def test_what_a_camera_loses_is_reported(convert, warnings, change, word):
    convert(camera=place(LENS.but(**change)))
    assert [word in warning for warning in warnings] == [True]


@pytest.mark.parametrize("glass", [False, True])
@pytest.mark.parametrize("film", [False, True])
def test_a_transparent_film_carries_over_but_not_through_glass(convert, warnings, film, glass):
    scene = SCENE.but(
        render=RENDER.but(film_transparent=film), cycles=CYCLES.but(film_transparent_glass=glass)
    )
    check_scene(scene, Data(material_override=None), warnings.append)
    assert convert(scene=scene).settings.transparent is film
    assert warnings == ["The film's Transparent Glass is ignored"] * (film and glass)


def test_samples_bounces_and_the_view_transform_carry_over(convert, warnings):
    settings = convert(scene=SCENE.but(view_settings=VIEW.but(look="AgX - Punchy", exposure=-2))).settings
    assert settings.glass_depth == 0  # Cycles counts the bounces at glass too.
    assert (settings.spp, settings.depth, settings.tonemap, settings.gain) == (
        4096,
        14,
        "blender-agx-punchy",
        0.25,
    )
    assert not warnings
    assert (
        convert(scene=SCENE.but(view_settings=VIEW.but(view_transform="Filmic"))).settings.tonemap
        == "blender-agx"
    )
    assert "Filmic" in warnings[0]


@pytest.mark.parametrize(
    ("fit", "size", "heights"),
    [
        ("AUTO", (200, 100), 2),
        ("AUTO", (100, 200), 1),
        ("HORIZONTAL", (100, 200), 0.5),
        ("VERTICAL", (200, 100), 1),
    ],
)
def test_a_shift_is_a_share_of_the_fitted_side(convert, warnings, fit, size, heights):
    lens = LENS.but(sensor_fit=fit, shift_x=0.1, shift_y=0.2)
    assert convert(camera=place(lens), scene=sized(*size)).camera.shift == approx(
        (0.1 * heights, 0.2 * heights)
    )
    assert not warnings


@pytest.mark.parametrize(("stated", "kelvin"), [(3200, 3200), (50000, 20000)])
def test_the_white_balance_carries_over(convert, warnings, stated, kelvin):
    view = VIEW.but(use_white_balance=True, white_balance_temperature=stated, white_balance_tint=10)
    settings = convert(scene=SCENE.but(view_settings=view)).settings
    assert (settings.white_balance, settings.tint, len(warnings)) == (kelvin, 10, stated != kelvin)


def test_a_raised_clip_start_is_the_near_plane(convert, warnings):
    assert convert(camera=place(LENS.but(clip_start=2))).camera.near == 2
    assert convert(camera=place(LENS)).camera.near == 0
    assert not warnings
