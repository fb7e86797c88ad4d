"""The rays that the device makes for a physical camera."""

from dataclasses import replace
from math import inf

import numpy as np
import pytest

from core import RenderSettings
from core.device import Array, kernel
from core.device.language import vec2, vec3
from core.shading.camera.camera import DeviceCamera
from core.shading.camera.real_lens import LensRay, RealLens
from core.shading.sampling.sampler import Sampler
from core.upload.camera import upload_camera
from tests.lenses import DOUBLE_GAUSS, WIDE_ANGLE, looking_down_z, singlet
from tests.shading.chi_square import counts_fit

pytestmark = pytest.mark.usefixtures("device")

SETTINGS = RenderSettings(resolution=(3, 2))
MIDDLE, CORNER = (0.5, 0.5), (0.0, 0.0)
SHIPPED = pytest.mark.parametrize("lens", [DOUBLE_GAUSS, WIDE_ANGLE], ids=lambda lens: lens.name)


@kernel
def _shoot(rays: Array[LensRay], count: int, camera: DeviceCamera, film: vec2, sobol: bool) -> None:
    for i in range(count):
        ray, weight = camera.ray(film, Sampler(0, i, 0, sobol).uniform(0).zw)
        rays[i] = LensRay(ray.origin, ray.direction, weight)


@kernel
def _send_along_axis(result: Array[LensRay], lens: RealLens, height: float) -> None:
    for _ in range(1):
        ray = LensRay(vec3(height, 0.0, lens.interfaces[0].z), vec3(0.0, 0.0, 1.0), 1.0)
        for index in range(lens.count):
            lens.interfaces[index].refract(ray)
        result[0] = ray


def shoot(camera, film=MIDDLE, count=2**14, sobol=True, **settings):
    rays = Array[LensRay].empty(count)
    _shoot(rays, count, upload_camera(camera, replace(SETTINGS, **settings)), vec2(*film), sobol)
    return rays.to_numpy()


def spots(rays, distance):
    """Where the rays that got through meet a plane in front of the camera."""
    origins, directions = (rays[part][rays["weight"] > 0].astype(float) for part in ("origin", "direction"))
    return (origins - directions * (origins[:, 2:] + distance) / directions[:, 2:])[:, :2]


def traced_focal_length(lens):
    result, height = Array[LensRay].empty(1), 0.1
    _send_along_axis(result, upload_camera(looking_down_z(lens), SETTINGS).real, height)
    x, _, z = result.to_numpy()["direction"][0]
    return -height * z / x


def polygon_gauge(points, blades, degrees):
    """1 on the edge of the polygon within the unit circle that has a corner at the top, before it turns."""
    angles = np.radians(90 + degrees + (np.arange(blades) + 0.5) * 360 / blades)
    return (points @ [np.cos(angles), np.sin(angles)]).max(axis=1) / np.cos(np.pi / blades)


@pytest.mark.parametrize(
    ("front", "back", "thickness", "index"),
    [(50, -50, 5, 1.5), (40, inf, 4, 1.7), (30, 90, 12, 1.6), (inf, -25, 9, 1.9)],
)
def test_a_singlet_has_the_focal_length_of_the_lensmakers_equation(front, back, thickness, index):
    power = (index - 1) * (1 / front - 1 / back + (index - 1) * thickness / (index * front * back))
    lens = singlet(front, back, thickness, index)
    assert traced_focal_length(lens) == pytest.approx(1 / power, rel=1e-4)

    # A point of the sensor 0.24 mm above the middle sees a far object at the angle that this implies.
    [_, y] = spots(shoot(looking_down_z(lens, focus=1e4, f_number=22), (0.5, 0.49)), 1e4).mean(axis=0)
    assert 0.24 / (y / 1e4) == pytest.approx(1 / power, rel=0.005)


@pytest.mark.parametrize(("lens", "stated"), [(DOUBLE_GAUSS, 50), (WIDE_ANGLE, 24)])
def test_a_shipped_lens_has_the_focal_length_of_its_patent(lens, stated):
    assert traced_focal_length(lens) == pytest.approx(stated, rel=5e-4)


@pytest.mark.parametrize("lens", [singlet(), DOUBLE_GAUSS, WIDE_ANGLE], ids=lambda lens: lens.name)
@pytest.mark.parametrize(("focus", "units"), [(0.25, 1), (2, 1), (100, 100)])
def test_a_point_at_the_focus_distance_is_sharp(lens, focus, units):
    """Its rays gather within a pixel of a 720-row image. At the eye they fill the f-number's pupil."""
    camera = looking_down_z(lens, focus=focus, units_per_meter=units, f_number=11)
    rays, pupil = shoot(camera), lens.focal_length / 11 / 2 * units / 1000
    pixel = focus * 2 * camera.half_height / 720
    assert np.hypot(*spots(rays, focus).T).max() < pixel / 2
    assert np.hypot(*spots(rays, focus).T).max() < np.hypot(*spots(rays, focus / 2).T).max() / 3
    assert np.hypot(*spots(rays, 0).T).max() == pytest.approx(pupil, rel=0.01)


@SHIPPED
@pytest.mark.parametrize("f_number", [None, 4, 22])
@pytest.mark.parametrize("blades", [0, 3, 7])
def test_the_middle_is_as_bright_as_through_a_pinhole(lens, f_number, blades):
    rays = shoot(looking_down_z(lens, f_number=f_number, blades=blades))
    assert rays["weight"].mean() == pytest.approx(1, abs=0.03)


def test_behind_a_small_stop_a_ring_of_the_sensor_gets_the_light_of_its_ring_of_the_sky():
    """That is the cos⁴ law, with the lens's distortion. The ring is from 10.8 to 12 mm."""
    lens = singlet()
    inner, middle, outer = (
        shoot(looking_down_z(lens, f_number=22, focus=1e3), (0.5, y)) for y in (0.05, 0.025, 0)
    )
    sines = [np.sin(np.arctan(spots(rays, 1e3)[:, 1].mean() / 1e3)) for rays in (inner, outer)]
    expected = lens.focal_length**2 * (sines[1] ** 2 - sines[0] ** 2) / (12**2 - 10.8**2)
    assert expected < 0.95
    assert middle["weight"].mean() == pytest.approx(expected, rel=0.005)


@SHIPPED
@pytest.mark.parametrize(("f_number", "focus"), [(None, 5), (None, 0.1), (8, 0.3)])
@pytest.mark.parametrize("film", [MIDDLE, (0.8, 0.3), CORNER])
def test_exit_pupil_sampling_changes_only_the_noise(lens, f_number, focus, film):
    camera = looking_down_z(lens, f_number=f_number, focus=focus)
    aimed, blind = (shoot(camera, film, 2**18, pupil_sampling=on)["weight"] for on in (True, False))
    assert aimed.mean(dtype=float) == pytest.approx(blind.mean(dtype=float), rel=0.01)
    assert aimed.var() <= blind.var() / (20 if f_number else 1)


@pytest.mark.parametrize(("blades", "degrees"), [(3, 0), (5, 20), (8, -100)])
def test_blades_give_a_thin_lens_their_polygon_sampled_uniformly(blades, degrees):
    camera = looking_down_z("thin", aperture=1.0, blades=blades, blade_rotation=degrees)
    points = shoot(camera, count=100_000, sobol=False)["origin"][:, :2]
    assert polygon_gauge(points, blades, degrees).max() < 1 + 1e-5

    grid = (np.mgrid[:1200, :1200].reshape(2, -1).T + np.random.default_rng(0).random((1200**2, 2))) / 600 - 1
    inside = grid[polygon_gauge(grid, blades, degrees) <= 1]
    observed, area = (np.histogram2d(*p.T, 12, [(-1, 1)] * 2)[0] for p in (points, inside))
    assert counts_fit(observed, area / area.sum() * len(points))


def test_blades_shape_the_stop_of_a_real_lens_alike():
    """At f/10, the pupil of a 50 mm lens has a radius of 2.5 mm, around the eye."""
    camera = looking_down_z(
        DOUBLE_GAUSS, f_number=10, blades=5, blade_rotation=20, units_per_meter=400, focus=1e4
    )
    gauges = polygon_gauge(spots(shoot(camera, count=50_000, sobol=False), 0), 5, 20)
    assert gauges.max() == pytest.approx(1, abs=0.005)
    assert counts_fit(np.histogram(gauges**2, 20, (0, gauges.max() ** 2))[0], np.full(20, len(gauges) / 20))


def test_focal_length_sensor_and_f_number_are_a_field_of_view_and_an_aperture():
    """80 mm at f/4 is 20 mm wide, which is 2 centimetres. Half of the 40 mm sensor is a quarter of 80 mm."""
    camera = looking_down_z("thin", focal_length=80, sensor_height=40, f_number=4, units_per_meter=100)
    rays = shoot(camera, (0.5, 0.0))
    assert np.hypot(*spots(rays, 0).T).max() == pytest.approx(1, rel=1e-3)
    np.testing.assert_allclose(spots(rays, 2), np.broadcast_to((0, 0.5), (len(rays), 2)), atol=1e-5)
