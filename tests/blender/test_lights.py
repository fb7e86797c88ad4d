import math

import numpy as np
import pytest
from pytest import approx

from tests.blender.mocks import AREA, LEVEL, POINT, SPOT, SUN, collection, node, place, shaded


def test_a_point_spreads_its_power_over_the_sphere(convert):
    data = POINT.but(energy=8 * math.pi, color=(1, 0.5, 0), shadow_soft_size=0.2)
    (light,) = convert(place(data, (1, 2, 3), 7 * np.eye(3), name='灯 "1"\\#2')).lights
    assert light.intensity == approx((2, 1, 0))
    assert (light.position, light.radius, light.name) == ((1, 3, -2), 0.2, '灯 "1"\\#2')


def test_exposure_temperature_and_an_emission_node_all_multiply(convert, warnings):
    data = SUN.but(
        energy=1, exposure=3, use_temperature=True, temperature_color=(1.5, 1, 0.5), angle=math.pi / 6
    )
    data = shaded(data, node("EMISSION", {"Color": (1, 0.5, 1, 1), "Strength": 2}))
    (light,) = convert(place(data, axes=LEVEL)).lights
    assert light.irradiance == approx((24, 8, 8))
    assert (light.direction, light.angle) == ((0, 0, -1), approx(30))
    assert not warnings


def test_without_normalising_a_light_keeps_its_radiance_at_any_size(convert):
    scene = convert(
        place(POINT.but(normalize=False, shadow_soft_size=3), (0, 0, 9)),
        place(SUN.but(normalize=False, angle=math.pi / 3)),
        place(AREA.but(normalize=False, size=5)),
    )
    point, sun, area = scene.lights
    assert point.intensity[0] / (math.pi * 3**2) == approx(10 / math.pi)
    assert sun.irradiance[0] == approx(10 * math.pi / 4)
    assert area.intensity[0] == approx(10 / math.pi)


@pytest.mark.parametrize(("degrees", "blend"), [(45, 0), (45, 0.15), (120, 1), (180, 0.5)])
def test_a_spot_keeps_its_rim_and_its_power(convert, degrees, blend):
    (spot,) = convert(
        place(SPOT.but(spot_size=float(np.float32(math.radians(degrees))), spot_blend=blend))
    ).lights
    assert spot.outer_angle == approx(degrees / 2)
    rim, inner = (math.cos(math.radians(angle)) for angle in (spot.outer_angle, spot.inner_angle))
    above_rim = np.linspace(0, 1 - rim, 10001)[1:]
    ours = (above_rim / max(inner - rim, 1e-12)).clip(0, 1) ** 2
    t = (above_rim / max((1 - rim) * blend, 1e-12)).clip(0, 1)
    assert ours.mean() == approx((3 * t**2 - 2 * t**3).mean(), rel=1e-3)


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize(
    ("shape", "area"), [("SQUARE", 24), ("RECTANGLE", 6), ("DISK", 6 * math.pi), ("ELLIPSE", 1.5 * math.pi)]
)
def test_a_scaled_area_light_sends_its_power_forwards(convert, warnings, shape, area, mirror):
    data = AREA.but(shape=shape, size=2, size_y=0.5, energy=100)
    (light,) = convert(place(data, (0, 20, 1), LEVEL * [2 * mirror, 3, 4])).lights
    assert [*light.direction, *light.position, light.area] == approx([0, 0, -1, 0, 1, -20, area])
    assert math.pi * area * light.intensity[0] == approx(100)
    assert not (warnings or light.visible)


def test_a_rectangle_is_as_wide_as_its_size_and_may_be_seen(convert):
    placed = place(AREA.but(shape="RECTANGLE", size=2, size_y=0.5))
    placed.object.visible_camera = True
    (light,) = convert(placed).lights
    assert abs(light.axes()[:, :2]) @ light.size == approx([2, 0, 0.5]) and light.visible


def test_linked_lights_of_both_kinds_get_their_groups(convert):
    ball, cube = place(), place()
    lights = place(POINT, receivers=collection([ball])), place(AREA, receivers=collection([cube]))
    scene = convert(*lights, receivers=[ball, cube])
    assert [light.group for light in scene.lights] == [1, 2]


@pytest.mark.parametrize("visible", [False, True])
@pytest.mark.parametrize("data", [POINT, SPOT])
def test_the_camera_sees_a_lamps_ball_only_if_it_does_in_cycles(convert, warnings, data, visible):
    placed = place(data.but(shadow_soft_size=0.5), (0, 10, 0))
    placed.object.visible_camera = visible
    (light,) = convert(placed).lights
    assert (light.visible, warnings) == (visible, [])


@pytest.mark.parametrize(
    ("data", "axes", "word"),
    [
        (AREA.but(spread=1), None, "spread"),
        (AREA.but(size=0), None, "zero"),
        (SPOT, np.zeros((3, 3)), "zero"),
        (SPOT, np.diag([1, 2, 1]), "cone"),
        (SUN.but(angle=3), None, "angle"),
        (POINT.but(energy=-5), None, "negative"),
        (
            shaded(POINT, node("EMISSION", {"Color": (1, 1, 1, 1), "Strength": node("TEX_IES")})),
            None,
            "nodes",
        ),
    ],
)
def test_what_a_light_loses_is_reported_and_the_scene_still_loads(convert, warnings, data, axes, word):
    convert(place(data, axes=axes, name="key"))
    assert [word in warning and '"key"' in warning for warning in warnings] == [True]
