"""Caustics against image sources, Snell's law and the conservation of energy."""

from dataclasses import replace

import numpy as np
import pytest

from core.scene import Camera, Environment, Material, Mesh, SceneObject, SpotLight
from core.upload.spectrum import upload_spectrum
from tests.integrator.caustics.rigs import (
    DOWN,
    GLASS,
    GOBLET,
    MIRROR,
    SOOT,
    SOOT_ALBEDO,
    UP,
    WATER,
    WHITE,
    ball,
    block,
    box,
    brightness,
    evenly,
    floor,
    from_above,
    irradiance,
    lit,
    panel,
    periscope,
    planned,
    point,
    reflectance,
    sheet,
    sun,
    through_slabs,
    tinted,
)
from tests.integrator.volumes import with_all_features
from tests.stage import placement, render

pytestmark = pytest.mark.usefixtures("device")

FLOOR = floor(SOOT)
VIEW = from_above(width=0.4)
NOISE = 0.04  # Four standard errors.
SLAB = through_slabs(1.0)


def mean_lux(*objects, lights=(), settings=None, **more):
    scene = lit(*objects, lights=lights, **{"camera": VIEW} | more)
    with planned(count=1024):
        return irradiance(scene, side=8, **settings or {}).mean()


def lamps_at(position):
    """Each kind, with 1 candela downwards, as the objects and the lights of a scene."""
    return {
        "point": ([], [point(position)]),
        "spot": ([], [SpotLight(position=position, intensity=WHITE, inner_angle=20, outer_angle=25)]),
        "bulb": ([], [point(position, radius=0.05)]),
        "mesh": ([panel(position, 0.1)], []),
    }


@pytest.mark.parametrize("kind", lamps_at((0, 0, 0)))
def test_mirrors_show_a_lamp_where_its_image_is(kind):
    objects, lights = lamps_at((-3, 4, 0))[kind]
    assert mean_lux(FLOOR, *periscope(), *objects, lights=lights) == pytest.approx(1 / 7**2, rel=NOISE)


@pytest.mark.parametrize("kind", lamps_at((0, 0, 0)))
def test_a_block_of_glass_brings_a_lamp_nearer(kind):
    objects, lights = lamps_at((0, 4, 0))[kind]
    lux = mean_lux(FLOOR, block(), *objects, lights=lights, settings={"spp": 512})
    assert lux == pytest.approx(SLAB / (3 + 1 / 1.5) ** 2, rel=NOISE)


@pytest.mark.parametrize(
    ("casters", "share"), [(periscope(), 1), ([block()], SLAB)], ids=["mirrors", "block"]
)
class TestSuns:
    @pytest.mark.parametrize("angle", [0, 0.53])
    def test_a_sun(self, casters, share, angle):
        assert mean_lux(FLOOR, *casters, lights=[sun(angle=angle)]) == pytest.approx(share, rel=NOISE)

    def test_the_sun_of_an_environment(self, casters, share):
        pixels = np.zeros((512, 8, 3))
        pixels[0] = 1e4
        bare = mean_lux(FLOOR, environment=Environment(pixels))
        assert mean_lux(FLOOR, *casters, environment=Environment(pixels)) == pytest.approx(
            share * bare, rel=NOISE
        )


def test_glass_absorbs_photons():
    expected = 0.96**2 * 0.3 / (1 - (0.04 * 0.3) ** 2)
    assert mean_lux(FLOOR, block(tinted(GLASS, 0.3)), lights=[sun()]) == pytest.approx(expected, rel=NOISE)


def test_a_lamp_under_water_lights_what_is_outside():
    """Refraction spreads its light over n² times the solid angle, from an image that is n times nearer."""
    water = box(tinted(WATER, 0.5), (0, 3, 0), 4)
    expected = 0.5 * (1 - reflectance(1, 1.33)) / (1.33 + 1) ** 2
    measured = mean_lux(FLOOR, water, lights=[point((0, 2, 0))], settings={"spp": 768})
    assert measured == pytest.approx(expected, rel=NOISE)


@pytest.mark.parametrize(
    "water",
    [box(tinted(WATER, 0.8), (0, 0, 0), 100), sheet(tinted(WATER, 0.8), (0, 50, 0), 400)],
    ids=["closed", "open"],
)
def test_water_absorbs_all_the_way_from_a_lamp_in_it_by_mirrors_in_it(water):
    measured = mean_lux(FLOOR, water, *periscope(), lights=[point((-3, 4, 0))])
    assert measured == pytest.approx(0.8**7 / 7**2, rel=NOISE)


def test_without_photons_a_nearly_smooth_reflector_keeps_its_light_samples():
    gloss = sheet(replace(Material.metal(WHITE), roughness=0.12), (0, 2, 0), 6, turn=DOWN)
    scene = lit(floor(), gloss, panel((1, 1, 0), 0.3, turn=UP), camera=VIEW)
    with planned(count=0, per_gather=0.0):
        image = brightness(scene, side=8)
    assert image.min() > 0
    np.testing.assert_allclose(image, brightness(scene, side=8, caustics=False), rtol=1e-4)


def test_a_goblet_neither_makes_nor_loses_light():
    room = box(replace(Material.emitter(WHITE), double_sided=True), (0, 0, 0), 3)
    scene = lit(floor(Material.diffuse(WHITE)), room, box(GLASS, (0, 0.02, 0), 1, shape=GOBLET))
    with planned(count=1024, per_gather=1.0):
        assert brightness(scene, side=8, spp=128, depth=64).mean() == pytest.approx(1, rel=0.015)


@pytest.mark.parametrize(("mirror_mask", "floor_mask", "expected"), [(2, 2, 1), (1, 2, 0), (2, 1, 0)])
def test_a_light_must_be_linked_to_both_the_caster_and_the_receiver(mirror_mask, floor_mask, expected):
    objects = floor(SOOT, light_mask=floor_mask), *periscope(light_mask=mirror_mask)
    assert mean_lux(*objects, lights=[sun(group=1)]) == pytest.approx(expected, abs=NOISE)


def test_a_pane_needs_no_link():
    panes = [box(GLASS, center, (1, 0.01, 1), light_mask=1) for center in ((0, 0.5, 0), (-3, 3, 0))]
    measured = mean_lux(FLOOR, *periscope(), *panes, lights=[sun(group=1)])
    assert measured == pytest.approx(0.96**4, rel=NOISE)


@pytest.mark.slow
class TestAlphaAndInstances:
    """They share one set of kernels."""

    @staticmethod
    def mean_lux(*objects):
        veil = sheet(replace(SOOT, alpha_mode="blend", opacity=0.5), (0, -1, 0), 0.1)
        return mean_lux(*objects, veil, lights=[sun()], settings={"instancing": "always", "spp": 256})

    def test_a_mirror_that_is_half_there_casts_half_a_caustic(self):
        mirrors = periscope(replace(MIRROR, alpha_mode="blend", opacity=0.5))
        assert self.mean_lux(FLOOR, *mirrors) == pytest.approx(0.5, rel=NOISE)

    def test_a_receiver_that_is_half_there_is_fully_lit(self):
        gauze = floor(replace(SOOT, alpha_mode="blend", opacity=0.5))
        assert self.mean_lux(gauze, *periscope()) == pytest.approx(0.5, rel=NOISE)

    def test_a_decal_and_the_floor_under_it_each_have_their_own_light(self):
        decal = sheet(replace(SOOT, alpha_mode="blend", opacity=0.5), (0, 1e-3, 0), 1)
        assert self.mean_lux(FLOOR, decal, *periscope()) == pytest.approx(0.5 + 0.5**2, rel=NOISE)

    @pytest.mark.parametrize("size", [(2, 1, 2), (-2, 1, 3)], ids=["plain", "mirrored"])
    def test_an_instance_casts_a_caustic(self, size):
        blocks = box(GLASS, (5, 1, 0), 0.3), box(GLASS, (0, 1.5, 0), size, (0, 30, 0))
        assert self.mean_lux(FLOOR, *blocks) == pytest.approx(SLAB, rel=NOISE)


@pytest.mark.parametrize(("scale", "offset"), [(1e-4, 0), (1e4, 0), (1, 3000)])
def test_size_and_place_do_not_matter(scale, offset):
    transform = placement((offset, 0, offset), scale)
    scene = lit(FLOOR, block(), lights=[replace(point((0, 4, 0)), intensity=(scale**2,) * 3)])
    moved = replace(
        scene,
        objects=[replace(placed, transform=transform @ placed.transform) for placed in scene.objects],
        lights=[scene.lights[0].transformed(transform)],
        camera=replace(from_above(height=0.1).transformed(transform), view_height=0.4 * scale),
    )
    with planned(count=1024):
        assert irradiance(moved, side=8).mean() == pytest.approx(SLAB / (3 + 1 / 1.5) ** 2, rel=NOISE)


def test_a_small_glass_is_found_among_many_in_a_huge_scene():
    places = np.random.default_rng(0).uniform(20, 2000, (200, 2))
    others = [ball(GLASS, (x, 5, z), 10) for x, z in places]
    lake = sheet(WATER, (0, -1, 0), 5000)
    image = irradiance(lit(FLOOR, lake, *others, block(), lights=[sun()], camera=VIEW), side=8, spp=16)
    assert image.mean() == pytest.approx(SLAB, rel=NOISE)
    assert image.std() < 0.1


@pytest.mark.slow
def test_a_prism_casts_each_wavelength_where_snell_puts_it():
    ior, abbe, apex, width, height = 1.6, 20.0, np.radians(30), 0.002, 2.0

    # The sun enters its flat top, and is bent towards -x as it leaves.
    section = [(0.5, 0), (-0.5, 0), (-0.5, -np.tan(apex))]
    corners = [(x * width, y * width, z) for z in (0.02, -0.02) for x, y in section]
    faces = [(0, 1, 2), (5, 4, 3), (0, 3, 4), (0, 4, 1), (1, 4, 5), (1, 5, 2), (2, 5, 3), (2, 3, 0)]
    flint = replace(Material.glass(WHITE, ior), dispersion=20 / abbe)
    prism = SceneObject(Mesh(corners, faces), flint, placement((0, height, 0)))

    # Follow the table's wavelengths, with the index that KHR_materials_dispersion gives each.
    table = upload_spectrum().wavelengths.to_numpy()
    indices = ior + (ior - 1) / abbe * table["shift"]
    places = -height * np.tan(np.arcsin(indices * np.sin(apex)) - apex)
    powers = width * (1 - reflectance(1, indices)) * (1 - reflectance(np.cos(apex), 1 / indices))

    left, span, columns = -0.98, 0.16, 64
    camera = from_above(left + span / 2, span / 8)
    scene = with_all_features(lit(FLOOR, prism, lights=[sun()], camera=camera))
    with evenly(4096, side=1 / 8):
        image = render(scene, resolution=(columns, 8), spp=64) * np.pi / SOOT_ALBEDO
    image -= 1  # The direct light.

    # Compare the power that each channel has to the left of each column.
    edges = left + span * np.arange(1, columns + 1) / columns
    expected = (places < edges[:, None]) @ (powers[:, None] * table["color"]) / len(table)
    measured = image.mean(axis=0).cumsum(axis=0) * span / columns
    np.testing.assert_allclose(measured, expected, atol=0.04 * width)
    assert expected[columns // 2, 2] > 0.7 * width > 0.1 * width > expected[columns // 2, 0]


def test_a_caustic_is_seen_in_a_mirror_and_through_glass():
    looking_glass = box(MIRROR, (0.7, 0.5, 0), (1e-3, 0.6, 0.5))
    in_mirror = Camera(eye=(0.4, 0.75, 0), look_at=(1.4, 0, 0), fov_y=12)
    assert mean_lux(FLOOR, *periscope(), looking_glass, lights=[sun()], camera=in_mirror) == pytest.approx(
        1, rel=NOISE
    )
    through = mean_lux(
        FLOOR, block(), lights=[sun()], camera=from_above(width=0.4, height=3), settings={"spp": 128}
    )
    assert through == pytest.approx(SLAB**2, rel=NOISE)
