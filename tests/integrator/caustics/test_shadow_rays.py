"""Light through panes, covers and bulbs, against Fresnel's equations."""

from dataclasses import replace

import numpy as np
import pytest

from core.scene import CUBE, SpotLight
from tests.integrator.caustics.rigs import (
    DARK,
    GLASS,
    SOOT,
    THIN_GLASS,
    WATER,
    WHITE,
    ball,
    box,
    floor,
    floor_points,
    from_above,
    from_point,
    irradiance,
    lit,
    pane,
    planned,
    point,
    reflectance,
    sheet,
    shell,
    sun,
    through_slabs,
    tinted,
    without_photons,
)

pytestmark = pytest.mark.usefixtures("device")

FLOOR = floor(SOOT)
SPOT = SpotLight(position=(0, 2, 0), intensity=WHITE, inner_angle=5, outer_angle=20)


def by_shadow_rays(scene, **settings):
    """Give the lux that no face has reflected."""
    with without_photons():
        return irradiance(scene, side=8, spp=16, **settings)


def with_reflections(scene):
    with planned(count=1024):
        return irradiance(scene, side=8, spp=32)


def cosine(degrees):
    return np.cos(np.radians(degrees))


@pytest.mark.parametrize(
    ("count", "tilt", "degrees"), [(1, 0, 0), (1, 0, 70), (1, 30, -30), (2, 20, 0), (4, 0, 45)]
)
def test_a_sun_through_panes_keeps_what_their_faces_let_through(count, tilt, degrees):
    x = 2 * np.tan(np.radians(degrees))
    panes = [box(GLASS, (x, 2 + n / 30, 0), (3, 0.01, 2), (0, 0, -tilt)) for n in range(count)]
    scene = lit(FLOOR, *panes, lights=[sun(degrees)], camera=from_above(width=0.5))
    incidence = cosine(degrees - tilt)

    # Shadow rays carry what no face reflects, without noise. Photons add what goes to and fro.
    straight = cosine(degrees) * (1 - reflectance(incidence)) ** (2 * count)
    np.testing.assert_allclose(by_shadow_rays(scene), straight, rtol=1e-3)
    echoes = cosine(degrees) * through_slabs(incidence, count) - straight
    assert with_reflections(scene).mean() - straight == pytest.approx(echoes, rel=0.3)


@pytest.mark.parametrize("overlap", [0, 1e-3])
@pytest.mark.parametrize("iors", [(1.5, 1.5, 1.5), (1.5, 2.4, 1.2)], ids=str)
def test_panes_that_touch_have_no_air_between_them(iors, overlap):
    panes = [
        pane(replace(GLASS, ior=ior), 1 + n / 100, thickness=0.01 + overlap, turn=(0, 20, 0))
        for n, ior in enumerate(iors)
    ]
    indices = np.array([1, *iors, 1])
    cosines = np.sqrt(1 - (np.sin(np.radians(50)) / indices) ** 2)
    faces = 1 - reflectance(cosines[:-1], indices[1:] / indices[:-1])
    refractions = int(np.count_nonzero(np.diff(indices)))
    scene = lit(FLOOR, *panes, lights=[sun(50)])
    image = by_shadow_rays(scene, depth=2 + refractions)
    assert image.mean() == pytest.approx(cosines[0] * faces.prod(), rel=2e-3)
    assert by_shadow_rays(scene, depth=1 + refractions).max() < DARK


@pytest.mark.parametrize("degrees", [0, 60])
def test_a_pane_absorbs_along_the_refracted_way(degrees):
    smoked = replace(tinted(GLASS, 0.5, distance=0.01), base_color=(0.9, 0.9, 0.9))
    image = by_shadow_rays(lit(FLOOR, pane(smoked), lights=[sun(degrees)]))
    way = 1 / np.sqrt(1 - (np.sin(np.radians(degrees)) / 1.5) ** 2)
    faces = (0.9 * (1 - reflectance(cosine(degrees)))) ** 2
    np.testing.assert_allclose(image, cosine(degrees) * faces * 0.5**way, rtol=2e-3)


@pytest.mark.parametrize(
    "glass",
    [
        pane(shape=replace(CUBE, triangles=CUBE.triangles[:, ::-1])),
        box(GLASS, (0, 1, 0), (-20, 0.01, 20)),
        pane(replace(GLASS, roughness=0.1)),
    ],
    ids=["inside out", "mirrored", "nearly smooth"],
)
def test_other_forms_of_a_pane_are_free_of_noise_too(glass):
    np.testing.assert_allclose(by_shadow_rays(lit(FLOOR, glass, lights=[sun()])), 0.96**2, rtol=2e-3)


@pytest.mark.parametrize(
    "cover",
    [pane(height=1.9, thickness=0.003, side=0.2), box(GLASS, (0, 2.05, 0), 0.3, shape=shell(0.01, end=60))],
    ids=["flat", "curved"],
)
def test_a_spot_behind_a_cover_keeps_its_cone(cover):
    bare = by_shadow_rays(lit(FLOOR, lights=[SPOT], camera=from_above(width=2)))
    covered = by_shadow_rays(lit(FLOOR, cover, lights=[SPOT], camera=from_above(width=2)))
    assert bare[0, 0] == 0
    np.testing.assert_allclose(covered, 0.96**2 * bare, atol=0.015 * bare.max())


@pytest.mark.parametrize("radius", [0, 0.001])
@pytest.mark.parametrize(
    ("glass", "expected"),
    [
        # What a bulb reflects goes back through its middle, and tries again.
        (box(GLASS, (0, 1, 0), 0.2, shape=shell(0.01)), 1),
        (ball(GLASS, (0, 1, 0), 0.2), 1),
        (ball(tinted(GLASS, 0.5, distance=0.1), (0, 1, 0), 0.2), 0.48 / (1 - 0.04 * 0.25)),
    ],
    ids=["hollow", "solid", "absorbing"],
)
def test_a_lamp_shines_out_of_the_glass_around_it(glass, expected, radius):
    scene = lit(FLOOR, glass, lights=[point((0, 1, 0), radius=radius)])
    image = with_reflections(scene) / from_point((0, 1, 0), floor_points(scene.camera, 8))
    assert image.mean() == pytest.approx(expected, rel=0.015)
    assert image.std() < 0.05 * expected


def test_a_pane_under_water_reflects_hardly_anything():
    water = box(WATER, (0, 0, 0), 40)
    scene = lit(FLOOR, water, pane(side=4), lights=[point((0, 2, 0))], camera=from_above(width=0.01))
    expected = (1 - reflectance(1, 1.5 / 1.33)) ** 2 / 4
    np.testing.assert_allclose(by_shadow_rays(scene), expected, rtol=1e-3)


def test_a_thin_pane_has_one_face():
    image = by_shadow_rays(lit(FLOOR, sheet(THIN_GLASS, (0, 1, 0), 20), lights=[sun(60)]), depth=2)
    np.testing.assert_allclose(image, 0.5 * (1 - reflectance(0.5)), rtol=1e-3)
