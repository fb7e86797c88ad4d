"""Participating media against arithmetic."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, ndimage

from core.formats.lenses import shipped_lens
from core.scene import CUBE, SPHERE, Camera, Environment, Material, Medium, Mesh, PointLight, SceneObject
from tests.integrator.volumes import NARROW_VIEW, WHITE, grid, mean_radiance, slab, volume
from tests.stage import FRONT_VIEW, GREY, QUAD, placement

pytestmark = pytest.mark.usefixtures("device")

SIGMA = np.array([0.2, 1.0, 2.5])
DARK = Environment()
UNIFORM = grid(np.ones((3, 4, 5)))
CLOUD = grid(np.random.default_rng(1).random((9, 7, 40)) ** 4)
LAMP = Material.emitter(WHITE)


def rgb(values):
    return tuple(np.broadcast_to(values, 3).tolist())


@pytest.mark.parametrize("densities", [None, UNIFORM], ids=["homogeneous", "grid"])
@pytest.mark.parametrize("kind", ["sigma_a", "sigma_s"])
def test_a_slab_follows_beer_and_lambert_in_each_channel(kind, densities):
    """At depth 1, scattered light is lost too."""
    body = volume(scale=np.array([1, 1, 0.5]), density=2.0, grid=densities, **{kind: rgb(SIGMA)})
    np.testing.assert_allclose(mean_radiance(body, depth=1, spp=1024), np.exp(-SIGMA), rtol=0.01)


@pytest.mark.parametrize("nee", [True, False])
@pytest.mark.parametrize(
    "medium",
    [
        {"sigma_s": (4, 4, 4)},
        {"sigma_s": (0.5, 3, 9), "g": 0.7},
        {"sigma_s": (20, 5, 0), "g": -0.4, "grid": CLOUD},
    ],
    ids=["grey", "coloured", "grid"],
)
def test_a_medium_that_only_scatters_vanishes_in_a_furnace(medium, nee):
    np.testing.assert_allclose(mean_radiance(volume(**medium), nee=nee, spp=256), 1, rtol=0.01)


def test_overlapping_media_and_filled_glass_vanish_in_a_furnace_of_fog():
    milk = replace(Material.glass(WHITE, 1.3), medium=Medium(sigma_s=(3, 2, 1)))
    objects = (
        volume(sigma_s=(1, 5, 9), grid=CLOUD, g=0.3),
        volume(SPHERE, (0.2, 0, 0.4), sigma_s=(4, 1, 1), grid=UNIFORM),
        SceneObject(SPHERE, milk, placement((0, 0.1, -0.4), 0.7)),
    )
    radiance = mean_radiance(*objects, medium=Medium(sigma_s=(0.1, 0.2, 0.3), g=0.5), spp=512)
    np.testing.assert_allclose(radiance, 1, rtol=0.01)


def test_a_constant_grid_equals_the_even_medium():
    lamp = SceneObject(SPHERE, Material.emitter((40, 40, 40)), placement((0.8, 0.8, 0), 0.4))
    medium = {"sigma_a": (0.1, 0.6, 1.5), "sigma_s": (3, 2, 4), "g": 0.4, "emission": (0.1, 0, 0.2)}
    even, gridded = (
        mean_radiance(volume(**medium, **more), lamp, environment=DARK, spp=2048, depth=6)
        for more in ({"density": 1.5}, {"density": 3.0, "grid": grid(np.full((2, 3, 4), 0.5))})
    )
    np.testing.assert_allclose(gridded, even, rtol=0.01)


@pytest.mark.parametrize("axis", range(3))
def test_a_grid_is_indexed_by_z_y_x_and_moves_with_its_object(axis):
    turn, through = np.roll(np.eye(3), 2 - axis, axis=0), np.array([0.13, -0.21, 0.32])
    scale, move = np.array([1.0, 1.5, 0.75]), np.array([0.3, -0.2, 0.1])
    body = volume(move=move, scale=scale, linear=turn, sigma_a=rgb(2 * SIGMA), grid=CLOUD)
    x, y, _ = turn @ (through * scale) + move
    camera = Camera(eye=(x, y, 3), look_at=(x, y, 0), fov_y=1e-3)

    points = np.tile(through + 0.5, (4000, 1))
    points[:, axis] = (np.arange(4000) + 0.5) / 4000
    voxels = points[:, ::-1] * CLOUD.values.shape - 0.5
    mass = ndimage.map_coordinates(CLOUD.values, voxels.T, order=1, mode="nearest").mean() * scale[axis]
    np.testing.assert_allclose(
        mean_radiance(body, camera=camera, spp=1024), np.exp(-2 * SIGMA * mass), rtol=0.01
    )


@pytest.mark.parametrize("densities", [None, UNIFORM], ids=["homogeneous", "grid"])
@pytest.mark.parametrize("sigma_a", [SIGMA, np.zeros(3)], ids=["absorbing", "clear"])
def test_glow_adds_up_along_the_ray_and_is_absorbed_too(sigma_a, densities):
    body = volume(sigma_a=rgb(sigma_a), emission=(3, 2, 1), grid=densities)
    reach = integrate.quad_vec(lambda t: np.exp(-sigma_a * t), 0, 1)[0]
    np.testing.assert_allclose(mean_radiance(body, environment=DARK), (3, 2, 1) * reach, rtol=0.01)


@pytest.mark.parametrize("densities", [None, CLOUD], ids=["homogeneous", "grid"])
def test_a_medium_that_emits_as_much_as_it_absorbs_vanishes_in_a_furnace(densities):
    body = volume(sigma_a=rgb(SIGMA), emission=rgb(SIGMA), sigma_s=(5, 1, 2), grid=densities)
    np.testing.assert_allclose(mean_radiance(body, spp=256), 1, rtol=0.01)


def test_the_halo_of_a_lamp_converges_in_few_samples():
    sigma, miss = np.array([0.2, 0.3, 0.4]), 0.002

    def scattered(t):
        distance = np.hypot(2 - t, miss)
        return sigma / (4 * np.pi) * np.exp(-sigma * (t + distance)) / distance**2

    camera = replace(NARROW_VIEW, fov_y=0.001)
    scene = {"camera": camera, "environment": DARK, "medium": Medium(sigma_s=rgb(sigma))}
    lamp = PointLight(position=(miss, 0, 1), intensity=WHITE)
    wall = SceneObject(QUAD, Material.diffuse((0, 0, 0)))
    expected = integrate.quad_vec(scattered, 0, 3, points=[2])[0]
    for seed in range(3):  # Exponential distances alone would be off by a fifth.
        radiance = mean_radiance(wall, **scene, lights=(lamp,), depth=2, spp=32, seed=seed)
        np.testing.assert_allclose(radiance, expected, rtol=0.03)


@pytest.mark.parametrize("g", [0.0, 0.6])
@pytest.mark.parametrize("how", ["scene", "object", "grid"])
def test_single_scattering_of_a_lamp_is_the_integral_along_the_ray(how, g):
    sigma_s, sigma_a, lamp = np.array([0.1, 0.3, 0.5]), np.array([0.2, 0.1, 0.0]), np.array([0.7, 0, 1])
    medium = {
        "sigma_s": rgb(sigma_s),
        "sigma_a": rgb(sigma_a),
        "g": g,
        "grid": UNIFORM if how == "grid" else None,
    }
    wall = SceneObject(QUAD, Material.diffuse((0, 0, 0)))
    body = () if how == "scene" else (volume(scale=8.0, **medium),)

    def scattered(t):
        to_lamp = lamp - (0, 0, 3 - t)
        distance = np.linalg.norm(to_lamp)
        phase = (1 - g * g) / (4 * np.pi * (1 + g * g + 2 * g * to_lamp[2] / distance) ** 1.5)
        return sigma_s * phase * np.exp(-(sigma_s + sigma_a) * (t + distance)) * 10 / distance**2

    radiance = mean_radiance(
        wall,
        *body,
        medium=None if body else Medium(**medium),
        lights=(PointLight(position=rgb(lamp), intensity=(10, 10, 10)),),
        environment=DARK,
        depth=2,
        spp=1024,
    )
    np.testing.assert_allclose(radiance, integrate.quad_vec(scattered, 0, 3)[0], rtol=0.01)


@pytest.mark.parametrize("view_height", [None, 0.01])
@pytest.mark.parametrize("eye_z", [3.0, 0.9, 0.25, -0.7])
def test_the_camera_may_be_inside_nested_media(eye_z, view_height):
    camera = replace(NARROW_VIEW, eye=(0, 0, eye_z), look_at=(0, 0, -9), view_height=view_height)
    outer, inner = volume(SPHERE, scale=2.0, sigma_a=(1, 0, 0.5)), volume(sigma_a=(0, 1, 0.5))
    in_outer, in_inner = np.clip(eye_z + 1, 0, 2), np.clip(eye_z + 0.5, 0, 1)
    expected = np.exp(-np.array([in_outer, in_inner, (in_outer + in_inner) / 2]))
    np.testing.assert_allclose(mean_radiance(outer, inner, camera=camera, spp=1), expected, rtol=0.002)


def test_an_orthographic_camera_may_be_half_inside():
    camera = replace(NARROW_VIEW, eye=(0.5, 0, 0), look_at=(0.5, 0, -1), view_height=0.5)
    radiance = mean_radiance(volume(sigma_a=rgb(SIGMA)), camera=camera, spp=1, antialias=False)
    np.testing.assert_allclose(radiance, (1 + np.exp(-SIGMA / 2)) / 2, rtol=0.002)


def test_the_scenes_medium_reaches_from_the_camera_and_glass_keeps_it_out():
    clear = replace(Material.glass(WHITE, 1.0), medium=Medium(sigma_a=(0.5, 0, 0)))
    objects = SceneObject(QUAD, LAMP), SceneObject(CUBE, clear, placement((0, 0, 1.5)))
    radiance = mean_radiance(*objects, medium=Medium(sigma_a=(0, 0.2, 0.4)), spp=1)
    np.testing.assert_allclose(radiance, np.exp(-np.array([0.5, 0.4, 0.8])), rtol=0.002)


@pytest.mark.parametrize("is_murky", [True, False])
def test_a_camera_under_water_is_in_its_medium_and_not_in_the_scenes(is_murky):
    water = replace(Material.glass(WHITE, 1.33), medium=Medium(sigma_a=rgb(SIGMA / 3)) if is_murky else None)
    objects = SceneObject(QUAD, LAMP), SceneObject(CUBE, water, placement(scale=9.0))
    radiance = mean_radiance(*objects, medium=Medium(sigma_a=WHITE), spp=1)
    np.testing.assert_allclose(radiance, np.exp(-SIGMA * is_murky), rtol=0.002)


def test_boundaries_take_no_depth_and_may_share_faces():
    layers = [
        volume(move=(0, 0, z / 64), scale=np.array([1, 1, 1 / 64]), sigma_a=rgb(SIGMA)) for z in range(64)
    ]
    np.testing.assert_allclose(mean_radiance(*layers, depth=1, spp=1), np.exp(-SIGMA), rtol=0.01)


def test_two_media_in_the_same_box_add_up():
    twins = volume(sigma_a=(1, 0, 1)), volume(sigma_a=(0, 1, 1))
    np.testing.assert_allclose(mean_radiance(*twins, spp=1), np.exp([-1, -1, -2]), rtol=0.002)


@pytest.mark.parametrize("nee", [True, False])
def test_fog_that_is_flush_with_a_floor_and_a_pane_dims_the_light_both_ways(nee):
    pane = Material(base_color=WHITE, transmission=1.0, thin_walled=True, roughness=0.0, specular=0.0)
    wide = np.array([200, 200, 1])
    floor, lid = (
        SceneObject(QUAD, GREY, placement((0, 0, -0.5), wide)),
        SceneObject(QUAD, pane, placement((0, 0, 0.5), wide)),
    )
    sigma = SIGMA / 4
    arriving = integrate.quad_vec(lambda cosine: 2 * cosine * np.exp(-sigma / cosine), 0, 1)[0]
    fog = slab(Material.volume(Medium(sigma_a=rgb(sigma))))
    radiance = mean_radiance(floor, lid, fog, depth=2, nee=nee, spp=256)
    np.testing.assert_allclose(radiance, 0.5 * arriving * np.exp(-sigma), rtol=0.01)


@pytest.mark.parametrize("nee", [True, False])
def test_a_medium_obeys_its_objects_light_mask(nee):
    lamp = SceneObject(SPHERE, Material.emitter((9, 9, 9)), placement((1.2, 0, 0)), light_group=3)
    body = volume(sigma_s=WHITE)
    assert mean_radiance(body, lamp, environment=DARK, nee=nee, spp=4).min() > 0.05
    assert not mean_radiance(replace(body, light_mask=1), lamp, environment=DARK, nee=nee, spp=4).any()


def test_group_0_lights_a_medium_whatever_its_mask_says():
    bulb = PointLight(position=(1.2, 0, 0), intensity=(9, 9, 9))
    body = volume(sigma_s=WHITE)
    unmasked, masked = (
        mean_radiance(fog, lights=(bulb,), environment=DARK, spp=4)
        for fog in (body, replace(body, light_mask=2))
    )
    assert unmasked.min() > 0.05
    np.testing.assert_array_equal(masked, unmasked)


@pytest.mark.parametrize("densities", [None, CLOUD], ids=["homogeneous", "grid"])
@pytest.mark.parametrize("sigma", [1e4, 1e17])
def test_a_very_dense_medium_ends_and_is_opaque(sigma, densities):
    body = volume(sigma_s=rgb(0.5 * sigma), sigma_a=(sigma, 0.1 * sigma, sigma), grid=densities)
    behind = SceneObject(QUAD, Material.emitter((1e3, 1e3, 1e3)), placement((0, 0, -0.6), 0.1))
    red, green, _ = mean_radiance(body, behind, spp=16)
    assert 0.02 < red < green < 0.6


def test_a_wide_layer_is_not_thinned():
    layer = volume(scale=np.array([2000, 2000, 0.4]), sigma_a=(1, 2, 4), grid=UNIFORM)
    np.testing.assert_allclose(mean_radiance(layer, spp=1024), np.exp([-0.4, -0.8, -1.6]), rtol=0.025)


def test_a_dense_grid_that_is_nearly_empty_ends():
    specks = np.zeros((64, 64, 64))
    specks[::4, ::4, ::4] = 1
    body = volume(scale=np.array([1, 1, 50]), move=(0, 0, -25), sigma_s=(1e9, 1e9, 1e9), grid=grid(specks))
    assert 0.3 < mean_radiance(body, camera=FRONT_VIEW, spp=1, depth=4).min() <= 1.001


def test_the_parts_of_one_model_share_a_grid():
    whole = volume(sigma_a=rgb(SIGMA), grid=CLOUD)
    halves = [
        replace(whole, shape=Mesh(CUBE.positions, part))
        for part in (CUBE.triangles[:10], CUBE.triangles[10:])
    ]
    np.testing.assert_allclose(mean_radiance(*halves), mean_radiance(whole), rtol=1e-3)


def test_a_room_keeps_its_fog_behind_many_puffs():
    puffs = [volume(move=(0, 0, 1 + n / 50), scale=0.2, sigma_a=(0, 1e-3 * n, 0)) for n in range(6)]
    room = volume(scale=3.0, sigma_a=(0.5, 0, 0))
    assert mean_radiance(room, *puffs, spp=1)[0] == pytest.approx(np.exp(-1.5), rel=0.002)


def test_tinted_glass_absorbs_the_glow_inside_it():
    left = np.exp(-SIGMA)
    glass = replace(Material.glass(WHITE, 1.0), attenuation_color=rgb(left), attenuation_distance=1.0)
    body = SceneObject(CUBE, replace(glass, medium=Medium(emission=WHITE)))
    np.testing.assert_allclose(mean_radiance(body, spp=1), (1 - left) / SIGMA + left, rtol=0.002)


def test_a_thin_lens_may_reach_into_a_medium():
    camera = replace(
        NARROW_VIEW, eye=(0.501, 0, 0), look_at=(0.501, 0, -1e4), fov_y=1e-3, lens="thin", aperture=0.4
    )
    radiance = mean_radiance(volume(sigma_a=rgb(SIGMA)), camera=camera)
    np.testing.assert_allclose(radiance, (1 + np.exp(-SIGMA / 2)) / 2, rtol=0.005)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_real_lens_may_reach_through_a_boundary(side):
    camera = Camera(
        eye=(0, 0, 3),
        look_at=(0, 0, -9),
        lens=shipped_lens("double-gauss"),
        sensor_height=0.1,
        units_per_meter=20,
    )
    fog = volume(move=(0, 0, 2.9 + 2 * side), scale=4.0, sigma_a=(0.2, 0.2, 0.2))
    through = mean_radiance(fog, camera=camera) / mean_radiance(camera=camera)
    # The front of the lens is a little way into the box that lies ahead.
    assert (
        through[0] == pytest.approx(1, rel=1e-3) if side == 1 else np.exp(-0.8) < through[0] < np.exp(-0.68)
    )


def test_an_open_mesh_keeps_no_medium_behind_it():
    sheet = SceneObject(QUAD, Material.volume(Medium(sigma_s=(1e6, 1e6, 1e6), grid=CLOUD)))
    backwards = volume(QUAD, (0, 0, 1), linear=np.diag([-1, 1, -1]), sigma_s=WHITE)
    np.testing.assert_allclose(mean_radiance(sheet, camera=FRONT_VIEW, spp=4), 1, rtol=1e-4)
    np.testing.assert_allclose(mean_radiance(backwards, camera=FRONT_VIEW, spp=4), 1, rtol=1e-4)


@pytest.mark.parametrize(("size", "place"), [(1e-3, 0.0), (1e3, 0.0), (1.0, 2e3)])
def test_size_and_place_do_not_matter(size, place):
    def seen(size, place):
        camera = replace(NARROW_VIEW, eye=(place, 0, 3 * size), look_at=(place, 0, 0))
        medium = {"sigma_s": (3, 2, 1), "sigma_a": (0.5, 1, 1), "grid": UNIFORM, "density": 1 / size}
        return mean_radiance(volume(move=(place, 0, 0), scale=size, **medium), camera=camera, spp=256)

    np.testing.assert_allclose(seen(size, place), seen(1.0, 0.0), rtol=0.02)
