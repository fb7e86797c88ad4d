"""Under a light of some size, shadow rays and photons must give the image of plain path tracing."""

from dataclasses import replace

import pytest

from core.scene import Camera, Material, Medium
from tests.integrator.caustics.rigs import (
    GLASS,
    GOBLET,
    MIRROR,
    RIGHT,
    UP,
    WATER,
    arc,
    ball,
    box,
    brightness,
    floor,
    from_above,
    lathe,
    lit,
    pane,
    panel,
    planned,
    point,
    sheet,
    tinted,
)
from tests.integrator.volumes import with_all_features

pytestmark = pytest.mark.usefixtures("device")

LAMP = panel((0, 2, 0), 1.2)
UPLIGHT = panel((-1.1, 0.02, 0), 1, UP)
CEILING_MIRROR = sheet(MIRROR, (0, 1, 0), 3)
LENS = ball(GLASS, (0, 0.7, 0), 1)
FROSTED = replace(GLASS, roughness=0.09)
AQUARIUM = box(WATER, (0, 0.5, 0), (3, 0.8, 3))  # From 0.1 to 0.9.
DEEP_WATER = box(tinted(WATER, 0.5), (0, 0.75, 0), (4, 2.5, 4))
ASLANT = Camera(eye=(2, 0.6, 0), look_at=(0, 0, 0), fov_y=12)


def smooth_ball(material, center, diameter):
    return box(material, center, diameter, shape=lathe(arc(0.5, steps=8), sides=16))


SCENES = {
    "ball": lit(floor(), LAMP, LENS),
    "absorbing ellipsoid": lit(floor(), LAMP, ball(tinted(GLASS, 0.4), (0, 0.7, 0), (1.6, 0.6, 1))),
    "ball under a bulb": lit(floor(), LENS, lights=[point((0, 2, 0), radius=0.6)]),
    "ball behind panes": lit(floor(), LAMP, LENS, pane(height=1.5, side=2), pane(height=0.1, side=2)),
    "pane in a shallow pool": lit(
        floor(), panel((0, 2, 0), 3), pane(WATER, 0, 0.4, side=8), pane(height=0.1, side=4)
    ),
    "goblet": lit(floor(), LAMP, box(GLASS, (0, 0.05, 0), (2, 1, 2), shape=GOBLET)),
    "smooth glass mesh": lit(floor(), LAMP, smooth_ball(GLASS, (0, 0.7, 0), 1)),
    "smooth metal mesh": lit(floor(), UPLIGHT, smooth_ball(MIRROR, (-0.5, 1.5, 0), 2)),
    "mirror with two faces": lit(
        floor(),
        UPLIGHT,
        replace(
            CEILING_MIRROR,
            shape=replace(CEILING_MIRROR.shape, triangles=[(0, 1, 2), (0, 2, 3), (2, 1, 0), (3, 2, 0)]),
        ),
    ),
    "plastic": lit(floor(), UPLIGHT, sheet(Material(base_color=(0.05,) * 3, roughness=0), (0, 1, 0), 3)),
    "reflection in a solid pane": lit(floor(), UPLIGHT, pane(replace(GLASS, ior=4), side=3)),
    "nearly smooth metal": lit(floor(), UPLIGHT, sheet(replace(MIRROR, roughness=0.14), (0, 1, 0), 3)),
    "nearly smooth ball": lit(floor(), LAMP, replace(LENS, material=replace(GLASS, roughness=0.14))),
    "under a nearly smooth block": lit(floor(), LAMP, box(FROSTED, (0, 0.27, 0), (2, 0.5, 2))),
    "three tilted panes": lit(
        floor(), LAMP, *[pane(height=y, side=3, turn=(0, 0, 20)) for y in (0.8, 1, 1.2)]
    ),
    "touching panes": lit(
        floor(), LAMP, *[pane(height=1 + n / 64, thickness=1 / 64, side=3) for n in range(3)]
    ),
    "pane on water": lit(floor(), LAMP, AQUARIUM, pane(height=0.905, side=3)),
    "lamp in an aquarium": lit(floor(), panel((0, 0.7, 0), 1), AQUARIUM, pane(height=0.095, side=3)),
    "panes and a lamp under water": lit(
        floor(side=3), DEEP_WATER, panel((0, 1.5, 0), 1.2), *[pane(height=y, side=3) for y in (0.8, 1)]
    ),
    "ball and a lamp under water": lit(floor(side=3), DEEP_WATER, panel((0, 1.8, 0), 1.2), LENS),
    "lamp in a globe": lit(floor(), ball(GLASS, (0, 1.1, 0), 2), lights=[point((0, 1.1, 0), radius=0.28)]),
    "seen through water": lit(
        floor(side=1.9), LAMP, box(WATER, (0, 0, 0), (2, 1, 2)), camera=from_above(height=1)
    ),
    "glossy floor": lit(floor(Material.metal((0.8,) * 3, 0.6)), LAMP, LENS, camera=ASLANT),
    "nearly smooth floor": lit(
        floor(replace(MIRROR, roughness=0.14)),
        panel((-2, 0.6, 0), 0.3, RIGHT),
        box(GLASS, (-1, 0.6, 0), (0.4, 1, 1)),
        camera=ASLANT,
    ),
}

WITH_ALL_FEATURES = {
    "translucent floor": lit(
        floor(Material(diffuse_transmission=0.7, specular=0)),
        LAMP,
        LENS,
        camera=Camera(eye=(0, -0.2, 0), look_at=(0, 0, 0), up=(0, 0, 1), view_height=1),
    ),
    "wax floor": lit(box(Material.wax((0.6,) * 3, (0.05,) * 3), (0, -0.2, 0), (4, 0.4, 4)), LAMP, LENS),
    "fog": lit(
        LAMP,
        LENS,
        box(Material.volume(Medium(sigma_s=(2, 2, 2))), (0, -0.1, 0), (1, 0.5, 1)),
        camera=Camera(eye=(0, -0.1, 2), look_at=(0, -0.1, 0), view_height=0.4),
    ),
    "murky water": lit(
        floor(side=1.9),
        LAMP,
        box(replace(WATER, medium=Medium(sigma_s=(1, 1, 1))), (0, 0, 0), (2, 1, 2)),
        camera=from_above(height=1),
    ),
    "globe in smoke": lit(
        floor(),
        ball(GLASS, (0, 1.1, 0), 2),
        lights=[point((0, 1.1, 0), radius=0.28)],
        medium=Medium(sigma_a=(0.5, 0.5, 0.5)),
    ),
    "dispersive ball": lit(floor(), LAMP, replace(LENS, material=replace(GLASS, dispersion=3))),
}


def assert_is_as_by_paths(scene, spp=192):
    plain = brightness(scene, side=8, spp=2048, caustics=False)
    with planned(count=1024, per_gather=0.2):  # Photons and paths then each have about half of the light.
        errors = (brightness(scene, side=8, spp=spp) - plain) / plain.mean()

    # A caustic in the wrong place would pass for noise, so that is bounded too.
    standard_error = errors.std() / 8
    assert standard_error < 0.04
    assert abs(errors.mean()) < 0.01 + 4 * standard_error


@pytest.mark.parametrize("name", SCENES)
def test_the_image_is_that_of_plain_path_tracing(name):
    assert_is_as_by_paths(SCENES[name])


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_ALL_FEATURES)
def test_so_it_is_with_media_subsurfaces_and_dispersion(name):
    assert_is_as_by_paths(with_all_features(WITH_ALL_FEATURES[name]), spp=384)
