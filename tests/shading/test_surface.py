import numpy as np
import pytest

from core import RenderSettings
from core.bvh.ray import BAKED, MISS, Ray
from core.bvh.traversal import closest_hit, is_occluded
from core.device import Array, kernel
from core.device.math import HUGE, dot
from core.scene import SPHERE, SceneObject
from core.shading.sampling.sampler import Sampler
from core.shading.sampling.warps import in_triangle, on_cap
from core.shading.surface import Surface
from tests.bvh.tracing import AllSurfaces
from tests.stage import GREY, TracedWorld, placement, soup, world_of

pytestmark = pytest.mark.usefixtures("device")

RAYS = 20_000


@kernel
def _leave(failures: Array[int], world: TracedWorld) -> None:
    for i in range(RAYS):
        u = Sampler(i, 0, 0, False).uniform(0)
        direction = on_cap(2.0, u.zw)
        surface = Surface.zero()
        if world.shapes.geometry.is_triangle(0):
            surface = world.shapes.on_triangle(
                0, 0 if world.shapes.geometry.instanced else BAKED, in_triangle(u.xy)
            )
        else:
            surface = world.shapes.on_sphere(0, on_cap(2.0, u.xy))
        ray = Ray(surface.offset_origin(direction, 0.0), direction, HUGE)
        hit = closest_hit(world.tree, world.shapes.geometry, ray, 0.0, AllSurfaces())
        if world.shapes.geometry.is_triangle(0) or dot(direction, surface.normal) > 0.0:
            if is_occluded(world.tree, world.shapes.geometry, ray, AllSurfaces()):
                failures.atomic_add(0, 1)
        elif hit.primitive == MISS or dot(world.shapes.surface_hit(ray, hit).normal, direction) < 0.0:
            failures.atomic_add(0, 1)


def failures_to_leave(*objects):
    failures = Array[int].zeros(1)
    _leave(failures, world_of(*objects, settings=RenderSettings(instancing="always")))
    return failures.to_numpy()[0]


PLACES = [(1, 0), (1e-4, 0), (1e5, 0), (100, 30_000), (1, 1000)]


@pytest.mark.parametrize(("scale", "distance"), PLACES)
@pytest.mark.parametrize("thinness", [1, 1e-3])
def test_a_ray_that_leaves_a_triangle_never_hits_it(scale, distance, thinness):
    rng = np.random.default_rng(0)
    for _ in range(8):
        corners = rng.normal(size=(3, 3)) * (1, thinness, 0) @ np.linalg.qr(rng.normal(size=(3, 3)))[0]
        assert failures_to_leave(soup(corners * scale + distance * rng.normal(size=3))) == 0


@pytest.mark.parametrize(("scale", "distance"), PLACES)
@pytest.mark.parametrize(("own_distance", "squeeze"), [(0, 1), (300, 1), (0, 1e-2)])
def test_a_ray_that_leaves_an_instance_never_hits_it(scale, distance, own_distance, squeeze):
    """The second instance lies on the first, since anywhere else it could be hit by rights."""
    rng = np.random.default_rng(0)
    for _ in range(8):
        centre = own_distance * rng.normal(size=3)
        before, after = np.linalg.qr(rng.normal(size=(2, 3, 3)))[0]
        linear = scale * after @ np.diag([1, squeeze, -1]) @ before
        transform = placement(distance * rng.normal(size=3) - linear @ centre, linear=linear)
        placed = SceneObject(soup(rng.normal(size=(3, 3)) + centre).shape, GREY, transform)
        assert failures_to_leave(placed, placed) == 0


@pytest.mark.parametrize("tilt", [0, 1e-7, 1e-5, 1e-3])
@pytest.mark.parametrize("height", [0, 0.3])
def test_a_ray_that_leaves_a_nearly_level_floor_never_hits_it(tilt, height):
    rng = np.random.default_rng(0)
    for _ in range(8):
        corners = rng.normal(size=(3, 3)) * (1e4, 1e4 * tilt, 1e4)
        assert failures_to_leave(soup(corners + np.array([0, height, 0]))) == 0


@pytest.mark.parametrize(("scale", "distance"), PLACES)
def test_a_ray_that_leaves_an_ellipsoid_meets_it_only_from_inside(scale, distance):
    rng = np.random.default_rng(0)
    for _ in range(8):
        linear = np.linalg.qr(rng.normal(size=(3, 3)))[0] * rng.uniform(0.3, 2, 3)
        assert (
            failures_to_leave(
                SceneObject(SPHERE, GREY, placement(distance * rng.normal(size=3), scale, linear))
            )
            == 0
        )
