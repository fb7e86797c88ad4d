"""A grey floor under each kind of light, against closed forms."""

from dataclasses import replace

import numpy as np
import pytest

from core import Renderer, RenderSettings
from core.formats.images import load_environment_map, write_image
from core.scene import (
    SPHERE,
    Camera,
    DirectionalLight,
    Environment,
    EnvironmentMap,
    Material,
    PointLight,
    SceneObject,
    SpotLight,
)
from tests.stage import GREY, QUAD, placement, render, scene_of, soup

pytestmark = pytest.mark.usefixtures("device")

FLOOR = SceneObject(QUAD, GREY, placement(scale=50))
SPOT_METER = Camera(eye=(0, -0.2, 0.2), look_at=(0, 0, 0), fov_y=0.01)
WHITE, DOWN, UPSIDE_DOWN = (1.0, 1.0, 1.0), (0, 0, -1), np.diag([1, -1, -1])
GLASS = Material(base_color=(0.9, 0.6, 0.3), transmission=1.0, thin_walled=True, roughness=0.0)
BOTH_WAYS = pytest.mark.parametrize("nee", [True, False])


def irradiance(*objects, floor=FLOOR, lights=(), environment=Environment(), **settings):  # noqa: B008
    """At the origin."""
    scene = scene_of(floor, *objects, camera=SPOT_METER, lights=tuple(lights), environment=environment)
    image = render(scene, **{"resolution": (8, 8), "spp": 1024, "depth": 2} | settings)
    return image.mean(axis=(0, 1), dtype=float) * np.pi / 0.5


def pane(height, material=GLASS):
    return SceneObject(QUAD, material, placement((0.1, 0.2, height), 40))


def pane_transmittance(degrees):
    """Fresnel's equations for one boundary, as KHR_materials_transmission has a thin wall."""
    i = np.radians(degrees)
    t = np.arcsin(np.sin(i) / 1.5)
    reflected = (np.sin(i - t) ** 2 / np.sin(i + t) ** 2 + np.tan(i - t) ** 2 / np.tan(i + t) ** 2) / 2
    return (1 - reflected) * np.array(GLASS.base_color)


def slanted_sun(degrees, **more):
    angle = np.radians(degrees)
    return DirectionalLight(irradiance=WHITE, direction=(3 * np.sin(angle), 0, -3 * np.cos(angle)), **more)


@pytest.mark.parametrize("radius", [0.0, 1e-9, 0.01, 2.0])
def test_a_point_light_falls_off_with_the_square_of_distance(radius):
    light = PointLight(position=(3, 0, 4), intensity=(10, 20, 30), radius=radius)
    assert irradiance(lights=[light]) == pytest.approx(np.array([10, 20, 30]) * 0.8 / 25, rel=0.005)


@BOTH_WAYS
def test_a_surface_inside_a_light_is_lit_as_at_its_rim(nee):
    light = PointLight(position=(0, 0, 0.05), intensity=WHITE, radius=0.1)
    scene = scene_of(FLOOR, camera=replace(SPOT_METER, eye=(0, -0.02, 0.02)), lights=(light,))
    image = render(scene, resolution=(8, 8), spp=256, depth=2, nee=nee)
    assert image.mean() * np.pi / 0.5 == pytest.approx(1 / 0.1**2, rel=0.01)


@BOTH_WAYS
def test_lights_in_one_place_add_up(nee):
    red, blue = (PointLight(position=(0, 0, 2), intensity=c, radius=1.0) for c in ((1, 0, 0), (0, 0, 1)))
    assert irradiance(lights=[red, blue] * 3, nee=nee) == pytest.approx([0.75, 0, 0.75], rel=0.01)


def test_a_long_row_of_bulbs_casts_no_shadow():
    heights = 1 + 0.02 * np.arange(100)
    lights = [PointLight(position=(0, 0, z), intensity=WHITE, radius=0.008) for z in heights]
    assert irradiance(lights=lights) == pytest.approx(np.sum(heights**-2), rel=0.01)


def test_a_very_narrow_spot_is_full_on_its_axis():
    light = SpotLight(position=(0, 0, 2), intensity=WHITE, direction=DOWN, inner_angle=0.02, outer_angle=0.05)
    assert irradiance(lights=[light]) == pytest.approx(0.25, rel=0.01)


def test_a_hidden_bright_light_leaves_samples_for_the_others():
    lights = tuple(PointLight(position=(0, 0, z), intensity=(i, i, i)) for z, i in ((1, 1), (3, 1e6)))
    scene = scene_of(FLOOR, pane(2, GREY), camera=SPOT_METER, lights=lights)
    assert render(scene, resolution=(8, 8), spp=128, depth=2).all()


def test_a_group_below_the_horizon_takes_no_samples():
    above, below = (PointLight(position=(0, 0, z), intensity=WHITE, group=int(z < 0)) for z in (2, -1))
    assert irradiance(lights=[above, below], resolution=(1, 1), spp=1) == pytest.approx(0.25, rel=1e-3)


def test_without_nee_only_a_light_with_a_radius_shines():
    light = PointLight(position=(0, 0, 2), intensity=WHITE)
    assert not irradiance(lights=[light, slanted_sun(0)], nee=False).any()
    assert irradiance(lights=[replace(light, radius=1.0)], nee=False) == pytest.approx(0.25, rel=0.01)


def test_a_range_fades_a_light_as_the_specification_recommends():
    light = PointLight(position=(0, 0, 2), intensity=WHITE, range=4.0)
    assert irradiance(lights=[light]) == pytest.approx((1 - 0.5**4) / 4, rel=0.002)
    assert not irradiance(lights=[replace(light, range=1.9)]).any()


@pytest.mark.parametrize("radius", [0.0, 0.01])
@pytest.mark.parametrize(("degrees", "inner"), [(10, 20), (30, 20), (45, 20), (39, 40), (41, 40)])
def test_a_spot_fades_between_its_angles(degrees, inner, radius):
    off_axis, cos_inner, cos_outer = np.radians(degrees), *np.cos(np.radians([inner, 40 + 1e-9]))
    light = SpotLight(
        position=(0, 0, 2),
        intensity=WHITE,
        direction=(2 * np.sin(off_axis), 0, -2 * np.cos(off_axis)),
        inner_angle=inner,
        outer_angle=40,
        radius=radius,
    )
    cone = np.clip((np.cos(off_axis) - cos_outer) / (cos_inner - cos_outer), 0, 1) ** 2
    assert irradiance(lights=[light]) == pytest.approx(cone / 4, rel=0.005)


@pytest.mark.parametrize(("angle", "nee"), [(0, True), (0.001, True), (0.5, True), (50, True), (50, False)])
def test_a_sun_gives_its_irradiance_times_the_cosine(angle, nee):
    assert irradiance(lights=[slanted_sun(60, angle=angle)], nee=nee) == pytest.approx(0.5, rel=0.01)


@pytest.mark.parametrize("picking", ["tree", "power"])
def test_lights_of_all_kinds_add_up(picking):
    random = np.random.default_rng(0)
    places, strengths = random.uniform((-5, -5, 1), (5, 5, 3), (200, 3)), random.random(200) ** 4
    lamps = [
        PointLight(position=tuple(place), intensity=(strength,) * 3, radius=0.1 * (i % 2), group=i % 3)
        for i, (place, strength) in enumerate(zip(places, strengths, strict=True))
    ]
    from_lamps = np.sum(strengths * places[:, 2] / np.linalg.norm(places, axis=1) ** 3)
    lights, sky = [*lamps, slanted_sun(0), slanted_sun(60, angle=20)], Environment((0.2, 0.2, 0.2))
    measured = irradiance(lights=lights, environment=sky, light_picking=picking, spp=4096)
    assert measured == pytest.approx(from_lamps + 1.5 + 0.2 * np.pi, rel=0.01)


@BOTH_WAYS
@pytest.mark.parametrize("height", [0.3, 1.0])
def test_a_near_square_lamp_matches_its_form_factor(height, nee):
    lamp = SceneObject(QUAD, Material.emitter(WHITE), placement((0, 0, height), linear=UPSIDE_DOWN))
    side = 1 / np.hypot(1, height)
    assert irradiance(lamp, nee=nee) == pytest.approx(4 * side * np.arctan(side), rel=0.005)


@pytest.mark.parametrize("bvh", ["hploc", "none"])
@pytest.mark.parametrize("panes", [1, 3])
def test_the_sun_shines_through_panes(panes, bvh):
    measured = irradiance(*(pane(1 + i) for i in range(panes)), lights=[slanted_sun(60)], bvh=bvh)
    assert measured == pytest.approx(0.5 * pane_transmittance(60) ** panes, rel=0.002)


@BOTH_WAYS
def test_a_wide_light_behind_a_pane_is_counted_once(nee):
    angles = (np.arange(1000) + 0.5) * 0.04
    weights = np.sin(np.radians(2 * angles))
    exact = np.average([pane_transmittance(angle) for angle in angles], axis=0, weights=weights)
    measured = irradiance(pane(1), lights=[slanted_sun(0, angle=80)], nee=nee)
    assert measured == pytest.approx(exact, rel=0.01)


def test_a_cover_close_to_a_distant_lamp_hides_it():
    lamp = SceneObject(QUAD, Material.emitter(WHITE), placement((0, 0, 10), linear=UPSIDE_DOWN))
    assert not irradiance(lamp, SceneObject(QUAD, GREY, placement((0, 0, 9.999), 2))).any()


def test_both_faces_of_a_window_dim_the_sun_far_from_the_origin():
    far = np.array([0, 0, 1000])
    faces = QUAD.positions[QUAD.triangles] * 5
    window = soup(np.concatenate([faces + far + (0, 0, z) for z in (1, 1.001)]), GLASS)
    camera = replace(SPOT_METER, eye=(0, -0.2, 1000.2), look_at=(0, 0, 1000))
    floor = replace(FLOOR, transform=placement(far, 50))
    image = render(
        scene_of(floor, window, camera=camera, lights=(slanted_sun(30),)), resolution=(8, 8), spp=4, depth=2
    )
    assert image.mean(axis=(0, 1)) * np.pi / 0.5 == pytest.approx(
        np.sqrt(0.75) * pane_transmittance(30) ** 2, rel=0.002
    )


def test_only_the_panes_before_a_lamp_dim_it():
    light = PointLight(position=(0, 0, 2), intensity=WHITE)
    assert irradiance(pane(1), pane(3), lights=[light]) == pytest.approx(
        pane_transmittance(1e-3) / 4, rel=0.002
    )


def test_a_pane_of_half_coverage_dims_half_the_light():
    veil = pane(1, replace(GLASS, alpha_mode="blend", opacity=0.5))
    assert irradiance(veil, lights=[slanted_sun(60)]) == pytest.approx(
        (1 + pane_transmittance(60)) / 4, rel=0.01
    )


@pytest.mark.parametrize("material", [GREY, replace(GLASS, roughness=0.3), replace(GLASS, thin_walled=False)])
def test_all_but_smooth_thin_glass_blocks_a_shadow_ray(material):
    assert not irradiance(pane(1), pane(2, material), lights=[slanted_sun(60)]).any()


@BOTH_WAYS
@pytest.mark.parametrize(("mask", "lit_by"), [(0, [1, 0, 0]), (1 << 3, [1, 1, 0]), (1 << 31, [1, 0, 1])])
def test_a_receiver_gets_only_the_groups_of_its_mask(mask, lit_by, nee):
    ball = SceneObject(SPHERE, Material.emitter((0, 1, 0)), placement((3, 0, 4), 4), light_group=3)
    sun = DirectionalLight(irradiance=(0, 0, 1), direction=(1, 0, -1), angle=60, group=31)
    bulb = PointLight(position=(0, 3, 4), intensity=(1, 0, 0), radius=2.0)
    measured = irradiance(ball, floor=replace(FLOOR, light_mask=mask), lights=[sun, bulb], nee=nee, spp=4096)
    # The ball hides none of the others.
    exact = np.array([0.8 / 25, np.pi * 4 * 0.8 / 25, np.sqrt(0.5)])
    assert measured == pytest.approx(exact * lit_by, rel=0.01)


@BOTH_WAYS
def test_links_hold_through_a_pane(nee):
    sun = slanted_sun(0, angle=80, group=1)
    assert not irradiance(pane(1), floor=replace(FLOOR, light_mask=1), lights=[sun], nee=nee).any()
    assert irradiance(replace(pane(1), light_mask=1), lights=[sun], nee=nee).all()


def test_the_camera_sees_a_light_of_any_group():
    lamp = SceneObject(QUAD, Material.emitter(WHITE), light_group=9, light_mask=0)
    assert render(scene_of(lamp), resolution=(4, 4), spp=1) == pytest.approx(1)


def test_a_masked_light_adds_no_noise():
    own = SceneObject(QUAD, Material.emitter(WHITE), placement((0, 0, 1), linear=UPSIDE_DOWN))
    other = PointLight(position=(0, 0, 0.5), intensity=(1e3, 1e3, 1e3), group=1)
    scene = scene_of(replace(FLOOR, light_mask=1), own, camera=SPOT_METER)
    alone, beside = (render(s, resolution=(8, 8), spp=4) for s in (scene, replace(scene, lights=(other,))))
    np.testing.assert_allclose(beside, alone, rtol=1e-4)


@pytest.mark.parametrize("picking", ["tree", "power"])
def test_emitters_without_area_or_power_change_nothing(picking):
    slivers = soup([[(0, 0, 1)] * 3, [(0, 0, 1), (1, 0, 1), (2, 0, 1)]], Material.emitter(WHITE))
    light = PointLight(position=(0, 0, 2), intensity=WHITE)
    off = [replace(light, intensity=(0, 0, 0), group=group) for group in (0, 1)]
    assert not irradiance(slivers, light_picking=picking).any()
    assert irradiance(slivers, lights=[light, *off], light_picking=picking) == pytest.approx(0.25, rel=1e-3)


@pytest.mark.parametrize("switch", [{}, {"env_compensation": False}, {"env_nee": False}])
@pytest.mark.parametrize("shape", [(1, 1), (2, 4), (37, 75)])
def test_a_constant_map_gives_pi_times_its_radiance(shape, switch):
    sky = Environment(EnvironmentMap(np.full((*shape, 3), 2.0)))
    assert irradiance(environment=sky, **switch) == pytest.approx(2 * np.pi, rel=0.005)


@pytest.mark.parametrize(("height", "compensated"), [(1024, True), (1024, False), (8192, True)])
def test_a_sun_of_one_texel_in_a_dim_sky_keeps_its_power(height, compensated, arch):
    if height > 1024 and arch == "cpu":
        pytest.skip("a 16K map takes 9 GB, which a machine without a card may not have")
    pixels = np.full((height, 2 * height, 3), 0.1, np.float32)
    pixels[height // 2, 3 * height // 2] = height**2  # Towards +Z, which the floor faces.
    measured = irradiance(environment=Environment(EnvironmentMap(pixels)), env_compensation=compensated)
    assert measured == pytest.approx(0.1 * np.pi + np.pi**2, rel=0.005)


def test_a_map_with_bad_texels_lights_as_its_repaired_twin(tmp_path):
    pixels = np.ones((8, 16, 3), np.float32)
    pixels[3, 10:14] = np.array([np.nan, -5, np.inf, 3])[:, None]
    write_image(tmp_path / "bad.exr", pixels)
    pixels[3, 10:14] = np.array([0, 0, 3, 3])[:, None]
    bad, good = Environment(load_environment_map(tmp_path / "bad.exr")), Environment(EnvironmentMap(pixels))
    assert irradiance(environment=bad) == pytest.approx(irradiance(environment=good))


def test_millions_of_dim_emitters_keep_their_light_beside_a_bright_one():
    """Each has less power than the rounding of a float32 sum that starts with the bright one."""
    side, corners = 1550, np.array([(0, 0, 0), (0, 1e-3, 0), (1e-3, 0, 0)])
    places = np.indices((side, side, 1)).reshape(3, -1).T * 1e-3 + (-0.7, -0.7, 1)
    dim = soup(places[:, None] + corners, Material.emitter((0, 1, 0)))
    bright = soup([corners + np.array((0, 0, 0.5))], Material.emitter((1.2e8, 0, 0)))
    exact = 5e-7 * np.array([1.2e8 / 0.5**2, np.sum(np.sum((places + 1e-3 / 3) ** 2, axis=1) ** -2), 0])
    scene = scene_of(FLOOR, bright, dim, camera=SPOT_METER)
    renderer = Renderer(scene, RenderSettings(resolution=(8, 8), spp=4096, depth=2))
    for picking in ("tree", "power"):
        renderer.update(settings=replace(renderer.settings, light_picking=picking))
        renderer.render()
        assert renderer.image().mean(axis=(0, 1), dtype=float) * np.pi / 0.5 == pytest.approx(exact, rel=0.01)


def test_without_environment_sampling_an_open_sky_costs_no_shadow_ray():
    scene = scene_of(FLOOR, camera=SPOT_METER, environment=Environment(WHITE))
    renderer = Renderer(scene, RenderSettings(resolution=(4, 4), spp=1, env_nee=False))
    renderer.render()
    assert renderer.stats().rays == 2 * 16


def test_a_clamp_limits_indirect_light_and_keeps_its_colour():
    light = PointLight(position=(0, 0, 0.5), intensity=(400, 200, 100))
    ceiling = SceneObject(QUAD, GREY, placement((0, 0, 1), 50))
    direct, free, clamped = (
        irradiance(ceiling, lights=[light], depth=depth, clamp=clamp)
        for depth, clamp in ((2, 0), (3, 0), (3, 0.1))
    )
    assert irradiance(ceiling, lights=[light], clamp=0.1) == pytest.approx(direct)
    assert 0 < (clamped - direct)[0] <= 0.1 * np.pi / 0.5 < (free - direct)[0]
    assert clamped / clamped[2] == pytest.approx([4, 2, 1], rel=1e-4)


def test_changing_a_light_restarts_the_image():
    light = PointLight(position=(0, 0, 2), intensity=WHITE)
    scene = scene_of(FLOOR, camera=SPOT_METER, lights=(light,))
    renderer = Renderer(scene, RenderSettings(resolution=(4, 4), spp=2))
    renderer.render()
    renderer.update(scene=replace(scene, lights=(replace(light, position=(0, 0, 1)),)))
    renderer.render()
    assert renderer.image() == pytest.approx(0.5 / np.pi, rel=1e-3)
