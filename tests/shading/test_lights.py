import numpy as np
import pytest

from core.bvh.geometry import NO_LIGHT
from core.bvh.ray import MISS, AllSurfaces, Ray
from core.bvh.traversal import closest_hit
from core.device import Array, kernel
from core.device.language import vec3
from core.device.math import HUGE
from core.scene import SPHERE, Environment, EnvironmentMap, Material, SceneObject
from core.shading.lights.sample import LightSample
from core.shading.lobes.results import Evaluation
from core.shading.sampler import Sampler
from core.shading.world import World
from tests.shading.chi_square import SAMPLES, directions_fit
from tests.stage import QUAD, placement, soup, unit, world_of

pytestmark = pytest.mark.usefixtures("device")

DIM, BRIGHT = (Material(emission=(power, power, power), double_sided=True) for power in (1.0, 6.0))
SHEAR = [[1.0, 0.5, 0.0], [0.0, 2.0, 0.3], [0.4, 0.0, -0.7]]
PATCHY = EnvironmentMap(np.random.default_rng(0).random((6, 9, 3)) ** 4)


@kernel
def _sample(samples: Array[LightSample], world: World) -> None:
    for i in range(SAMPLES):
        samples[i] = world.lights.sample(world.shapes, world.materials, vec3(0.0), Sampler(i, 0, 0).bits(0))


@kernel
def _look(results: Array[Evaluation], directions: Array[vec3], n: int, world: World) -> None:
    for i in range(n):
        ray = Ray(vec3(0.0), directions[i], HUGE)
        radiance, pdf = world.lights.from_environment(ray.direction)
        hit = closest_hit(world.tree, world.shapes.geometry, ray, AllSurfaces())
        if hit.primitive != MISS:
            surface = world.shapes.surface_hit(ray, hit)
            if surface.light != NO_LIGHT:
                radiance = world.materials.emitted(surface, -ray.direction)
                pdf += world.lights.area_pdf(world.shapes, ray.origin, surface)
        results[i] = Evaluation(radiance, pdf)


def sample(world):
    samples = Array[LightSample].empty(SAMPLES)
    _sample(samples, world)
    return samples.to_numpy()


def look(world, directions):
    """From the origin: the radiance in each direction, and the pdf of all lights that lie in it."""
    results = Array[Evaluation].empty(len(directions))
    _look(results, Array[vec3].of(np.asarray(directions)), len(directions), world)
    return results.to_numpy()


SETUPS = {
    "triangles of unequal power": lambda: world_of(
        SceneObject(QUAD, DIM, placement((0.3, 0, 1))),
        soup([[(2, -1, -1), (1, 2, -0.5), (-1, 0, -2)]], BRIGHT),
    ),
    "sphere": lambda: world_of(SceneObject(SPHERE, DIM, placement((1, 0.5, 0.2), 1.5))),
    "mirrored ellipsoid": lambda: world_of(SceneObject(SPHERE, DIM, placement((1, 0.2, 0.1), linear=SHEAR))),
    "inside an ellipsoid": lambda: world_of(SceneObject(SPHERE, DIM, placement((0.2, 0.3, 0), linear=SHEAR))),
    "centre of a sphere": lambda: world_of(SceneObject(SPHERE, DIM)),
    "constant": lambda: world_of(environment=Environment((1.0, 2.0, 3.0))),
    "turned map": lambda: world_of(environment=Environment(PATCHY, 2.0, -400.0)),
}
MIXED = {
    "all kinds": lambda: world_of(
        SceneObject(QUAD, BRIGHT, placement((0, 0, 1.5))),
        SceneObject(SPHERE, DIM, placement((0, 1, -2), 3)),
        environment=Environment(PATCHY),
    )
}


@pytest.mark.parametrize("name", SETUPS | MIXED)
def test_samples_follow_the_pdf_that_a_ray_finds(name):
    world = (SETUPS | MIXED)[name]()
    assert directions_fit(sample(world)["wi"], lambda directions: look(world, directions)["pdf"])


@pytest.mark.parametrize("name", SETUPS)
def test_a_sample_reports_what_a_ray_in_its_direction_finds(name):
    world = SETUPS[name]()
    samples = sample(world)
    found = look(world, samples["wi"])
    agree = np.isclose(samples["pdf"], found["pdf"], rtol=2e-3)
    agree &= np.isclose(samples["radiance"], found["value"], atol=1e-3).all(axis=1)
    assert agree.mean() > 0.999  # Rounding moves a few across an edge.


def test_emitters_are_chosen_by_power():
    world = world_of(
        SceneObject(QUAD, DIM, placement((0, 0, 1), 2)), SceneObject(QUAD, BRIGHT, placement((0, 0, -1)))
    )
    assert (sample(world)["wi"][:, 2] > 0).mean() == pytest.approx(4 / (4 + 6), abs=0.005)


def test_a_tiny_distant_sphere_is_sampled_within_its_solid_angle():
    samples = sample(world_of(SceneObject(SPHERE, DIM, placement((0, 0, 5000)))))
    assert np.allclose(samples["pdf"], 1 / (np.pi * 1e-8), rtol=1e-3)
    assert np.mean(np.hypot(*samples["wi"].T[:2]) ** 2, dtype=float) == pytest.approx(0.5e-8, rel=0.01)


@pytest.mark.parametrize("rotation", [0.0, 90.0, -33.0])
def test_a_map_is_looked_up_as_the_conventions_say(rotation):
    v, u = (np.indices((64, 128)) + 0.5) / [[[64]], [[128]]]
    world = world_of(environment=Environment(EnvironmentMap(np.dstack([u, v, 0 * u + 1])), 3.0, rotation))
    directions = unit(np.random.default_rng(0).normal(size=(500, 3)))
    cosine, sine = np.cos(np.radians(rotation)), np.sin(np.radians(rotation))
    x, y, z = np.array([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]]) @ directions.T
    expected = np.stack([0.5 + np.arctan2(z, x) / (2 * np.pi), np.arccos(y) / np.pi, 0 * x + 1], axis=1)
    off_the_seam = (np.abs(expected[:, :2] - 0.5) < 0.49).all(axis=1)
    np.testing.assert_allclose(
        look(world, directions)["value"][off_the_seam], 3 * expected[off_the_seam], atol=1e-4
    )


def test_a_single_bright_texel_is_sampled_wherever_its_filtered_light_reaches():
    pixels = np.zeros((8, 16, 3))
    pixels[2, 0] = 100
    samples = sample(world_of(environment=Environment(EnvironmentMap(pixels))))
    step = np.pi / 8  # The tent's integral against the sine of the polar angle:
    exact = 100 * (2 * np.pi / 16) * np.sin(2.5 * step) * 2 * (1 - np.cos(step)) / step
    assert np.mean(samples["radiance"][:, 0] / samples["pdf"], dtype=float) == pytest.approx(exact, rel=0.01)
