from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from core import RenderSettings, SceneError
from core.bvh.geometry import NO_LIGHT
from core.bvh.ray import MISS, Ray
from core.bvh.traversal import closest_hit
from core.device import Array, kernel
from core.device.language import vec3
from core.device.math import HUGE
from core.scene import (
    SPHERE,
    DirectionalLight,
    Environment,
    EnvironmentMap,
    Material,
    PointLight,
    SceneObject,
    Texture,
)
from core.scene.links import ALL_GROUPS
from core.shading.lights.lamp import Lamp
from core.shading.lights.sample import LightSample, LightSampleContext
from core.shading.lobes.lobe import Evaluation
from core.shading.sampling.sampler import Sampler
from tests.bvh.tracing import AllSurfaces
from tests.shading.chi_square import SAMPLES, directions_fit
from tests.stage import QUAD, TracedWorld, placement, soup, unit, world_of

pytestmark = pytest.mark.usefixtures("device")

DIM, BRIGHT = (Material(emission=(power, power, power), double_sided=True) for power in (1.0, 6.0))
SHEAR = [[1.0, 0.5, 0.0], [0.0, 2.0, 0.3], [0.4, 0.0, -0.7]]
PATCHY = EnvironmentMap(np.random.default_rng(0).random((6, 9, 3)) ** 4)


@kernel
def _sample(samples: Array[LightSample], world: TracedWorld, context: LightSampleContext) -> None:
    for i in range(SAMPLES):
        bits = Sampler(i, 0, 0, False).bits(0)
        samples[i] = world.lights.sample(world.shapes, world.materials, context, bits)


@kernel
def _evaluate(
    results: Array[Evaluation],
    directions: Array[vec3],
    n: int,
    world: TracedWorld,
    context: LightSampleContext,
) -> None:
    for i in range(n):
        ray = Ray(vec3(0.0), directions[i], HUGE)
        radiance, pdf = vec3(0.0), 0.0
        for source in range(world.lights.first_lit, world.lights.first_group):
            more_radiance, more_pdf = world.lights.evaluate_infinite(source, context, ray.direction)
            radiance, pdf = radiance + more_radiance, pdf + more_pdf
        hit = closest_hit(world.tree, world.shapes.geometry, ray, 0.0, AllSurfaces())
        if hit.primitive != MISS:
            surface = world.shapes.surface_hit(ray, hit)
            if surface.light != NO_LIGHT:
                radiance = world.lights.local.emitted_to(context, world.materials, surface, -ray.direction)
                pdf += world.lights.emitter_pdf(world.shapes, context, surface)
        results[i] = Evaluation(radiance, pdf)


def at_origin(normal=(0, 0, 0), mask=ALL_GROUPS, gloss=0.0, wo=(0, 0, 1), alpha=1.0):
    return LightSampleContext(vec3(0.0), mask, vec3(*normal), gloss, vec3(*wo), alpha)


def sample(world, **context):
    samples = Array[LightSample].empty(SAMPLES)
    _sample(samples, world, at_origin(**context))
    return samples.to_numpy()


def evaluate(world, directions, **context):
    """From the origin: the radiance in each direction, and the pdf of all lights that lie in it."""
    results = Array[Evaluation].empty(len(directions))
    _evaluate(results, Array[vec3].of(np.asarray(directions)), len(directions), world, at_origin(**context))
    return results.to_numpy()


def dome(count, material, seed=0):
    """Triangles around the origin that face either way and hide none of the others."""
    random = np.random.default_rng(seed)
    corners = unit(random.normal(size=(count, 3)))
    triangles = corners[ConvexHull(corners).simplices]
    return soup(triangles * random.uniform(1, 4, (len(triangles), 1, 1)), material)


def in_groups():
    whole = dome(12, DIM).shape.positions.reshape(-1, 3, 3)
    parts = [replace(soup(whole[i::3], BRIGHT if i else DIM), light_group=(0, 31, 5)[i]) for i in range(3)]
    return world_of(*parts)


BY_POWER = RenderSettings(light_picking="power")
SETUPS = {
    "triangles in a light BVH": lambda: world_of(dome(150, replace(DIM, double_sided=False))),
    "many triangles by power": lambda: world_of(dome(150, DIM), settings=BY_POWER),
    "three groups": in_groups,
    "a triangle that fills half the view": lambda: world_of(SceneObject(QUAD, DIM, placement((0.3, 0, 0.2)))),
    "a wide sun": lambda: world_of(lights=(DirectionalLight(irradiance=(1, 2, 3), angle=70),)),
    "uncompensated map": lambda: world_of(
        environment=Environment(PATCHY), settings=RenderSettings(env_compensation=False)
    ),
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
        lights=(DirectionalLight(irradiance=(1, 2, 3), angle=50),),
    )
}


@pytest.mark.parametrize("name", SETUPS | MIXED)
def test_samples_follow_the_pdf_that_a_ray_finds(name):
    world = (SETUPS | MIXED)[name]()
    assert directions_fit(sample(world)["wi"], lambda directions: evaluate(world, directions)["pdf"])


@pytest.mark.parametrize("name", SETUPS)
def test_a_sample_reports_what_a_ray_in_its_direction_finds(name):
    world = SETUPS[name]()
    samples = sample(world)
    samples = samples[samples["pdf"] > 0]
    found = evaluate(world, samples["wi"])
    agree = np.isclose(samples["pdf"], found["pdf"], rtol=2e-3)
    agree &= np.isclose(samples["radiance"], found["value"], atol=1e-3).all(axis=1)
    assert agree.mean() > 0.999  # Rounding moves a few across an edge.


def test_a_tilted_and_masked_receiver_gets_the_pdf_that_its_rays_find():
    world, context = in_groups(), {"normal": unit((1, 2, -1)), "mask": 1 | 1 << 31}
    samples = sample(world, **context)
    assert directions_fit(samples["wi"], lambda directions: evaluate(world, directions, **context)["pdf"])
    found = evaluate(world, samples["wi"][samples["pdf"] > 0], **context)
    assert (found["value"] > 0).all(axis=1).mean() > 0.999  # No sample goes to the group that is masked.


def test_a_glossy_receiver_gets_the_pdf_that_its_rays_find():
    world = SETUPS["triangles in a light BVH"]()
    context = {"normal": (0, 0, 1), "gloss": 0.7, "wo": unit((3, 0, 1)), "alpha": 0.1}
    samples = sample(world, **context)
    assert directions_fit(samples["wi"], lambda directions: evaluate(world, directions, **context)["pdf"])


def test_the_light_bvh_favours_the_light_in_a_highlight():
    world = world_of(*(SceneObject(SPHERE, DIM, placement((x, 0, 1), 0.01)) for x in (1, -1)))
    matte = {"normal": (0, 0, 1), "wo": unit((1, 0, 1)), "alpha": 0.1}
    assert (sample(world, **matte)["wi"][:, 0] < 0).mean() == pytest.approx(0.5, abs=0.005)
    assert (sample(world, **matte, gloss=0.5)["wi"][:, 0] < 0).mean() > 0.95


@pytest.mark.parametrize("highlight", [{}, {"gloss": 1.0, "alpha": 1e-3, "wo": unit((0, 1, 1))}])
def test_the_light_bvh_can_pick_every_light_that_reaches_a_receiver(highlight):
    world, normal = SETUPS["triangles in a light BVH"](), unit((1, 2, -1))
    directions = unit(np.random.default_rng(1).normal(size=(20_000, 3)))
    found = evaluate(world, directions[directions @ normal > 0], normal=normal, **highlight)
    assert (found["pdf"][found["value"][:, 0] > 0] > 0).all()


def test_the_light_bvh_weighs_small_lights_by_the_inverse_square_of_their_distance():
    world = world_of(*(SceneObject(SPHERE, DIM, placement((0, 0, z), 0.01)) for z in (1, -3)))
    assert (sample(world)["wi"][:, 2] > 0).mean() == pytest.approx(0.9, abs=0.005)


@pytest.mark.parametrize("settings", [BY_POWER, RenderSettings()])
def test_a_texture_weighs_each_emitter_by_its_mean(settings):
    def striped(lit_columns, z):
        pixels = np.zeros((64, 64, 4), np.uint8)
        pixels[:, :lit_columns] = 255
        return SceneObject(QUAD, replace(DIM, emission_texture=Texture(pixels)), placement((0, 0, z)))

    samples = sample(world_of(striped(8, 50), striped(56, -50), settings=settings))
    assert (samples["wi"][:, 2] > 0).mean() == pytest.approx(1 / 8, abs=0.01)


def test_a_bright_emitter_does_not_swallow_a_million_dim_ones():
    """Each is far below the rounding of a float32 sum that starts with the bright one."""
    count, corners = 1_000_000, np.array([(0, 0, 1), (1e-3, 0, 1), (0, 1e-3, 1)])
    places = np.indices((1000, 1000, 1)).reshape(3, count, 1).transpose(1, 2, 0) * 1e-3
    bright = soup([corners * (1, 1, -1)], Material(emission=(3e7,) * 3, double_sided=True))
    samples = sample(world_of(bright, soup(places + corners, DIM), settings=BY_POWER))
    assert (samples["wi"][:, 2] > 0).mean() == pytest.approx(1 / 31, rel=0.05)


def test_compensation_leaves_the_dim_half_of_a_map_to_scattered_rays():
    pixels = np.ones((16, 32, 3))
    pixels[:8] = 3
    world = world_of(environment=Environment(EnvironmentMap(pixels)))
    assert sample(world)["wi"][:, 1].min() >= -1e-6


def test_emitters_are_chosen_by_power():
    world = world_of(
        SceneObject(QUAD, DIM, placement((0, 0, 1), 2)),
        SceneObject(QUAD, BRIGHT, placement((0, 0, -1))),
        settings=BY_POWER,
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
        evaluate(world, directions)["value"][off_the_seam], 3 * expected[off_the_seam], atol=1e-4
    )


def test_a_single_bright_texel_is_sampled_wherever_its_filtered_light_reaches():
    pixels = np.zeros((8, 16, 3))
    pixels[2, 0] = 100
    samples = sample(
        world_of(
            environment=Environment(EnvironmentMap(pixels)), settings=RenderSettings(env_compensation=False)
        )
    )
    step = np.pi / 8  # The tent's integral against the sine of the polar angle:
    exact = 100 * (2 * np.pi / 16) * np.sin(2.5 * step) * 2 * (1 - np.cos(step)) / step
    assert np.mean(samples["radiance"][:, 0] / samples["pdf"], dtype=float) == pytest.approx(exact, rel=0.01)


def test_a_kind_with_a_bulb_and_no_on_bulb_is_refused(monkeypatch):
    monkeypatch.delattr(Lamp, "on_bulb")
    with pytest.raises(SceneError, match="a point light has a bulb, so Lamp needs the method on_bulb"):
        world_of(lights=(PointLight(position=(0, 0, 1), intensity=(1, 1, 1), radius=0.1),))


def test_a_local_kind_with_an_infinite_record_is_refused():
    class Misfiled(PointLight):
        kind = "directional"

    with pytest.raises(SceneError, match="Sun must be listed in LocalKinds"):
        world_of(lights=(Misfiled(position=(0, 0, 1), intensity=(1, 1, 1)),))
