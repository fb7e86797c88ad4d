"""Persistent threads, over whole queues. A CPU runs its own loop, and here a card's loop too."""

from types import SimpleNamespace

import numpy as np
import pytest

from core import RenderSettings
from core.budget.plan import MemoryPlan
from core.bvh.ray import MISS, Ray
from core.device import kernel, simd
from core.device.math import HUGE
from core.integrator.tracing.persistent import (
    MAX_BATCH,
    PersistentThreads,
    persistent_thread_count,
    trace_persistently,
)
from core.integrator.tracing.software import PathRays, ShadowRays
from core.render.device_scene import DeviceScene
from core.scene import SPHERE, SceneObject
from tests.bvh.test_traversal import random_triangles, rays_towards
from tests.bvh.tracing import trace, trace_as_queues, trace_in_numpy
from tests.stage import GREY, placement, scene_of, soup, world_of

pytestmark = pytest.mark.usefixtures("device")

CORNERS = random_triangles(np.random.default_rng(0), 300)


@kernel
def _closest_as_warps(rays: PathRays, threads: PersistentThreads) -> None:
    for _ in range(persistent_thread_count()):
        trace_persistently(rays, threads, any_hit=False)


@kernel
def _any_as_warps(rays: ShadowRays, threads: PersistentThreads) -> None:
    for _ in range(persistent_thread_count()):
        trace_persistently(rays, threads, any_hit=True)


class WarpTracer:
    def __init__(self, accelerator):
        self.accelerator = accelerator

    def closest(self, paths, hits, query):
        _closest_as_warps(PathRays(paths, hits, query), PersistentThreads(paths.fetched, False, True))

    def occlusion(self, rays, state, query):
        _any_as_warps(ShadowRays(rays, state, query), PersistentThreads(rays.fetched, False, True))


def build(scene):
    return DeviceScene(scene, scene.settings, MemoryPlan(scene, scene.settings))


@pytest.fixture(scope="module")
def built(device):
    return build(scene_of(soup(CORNERS), settings=RenderSettings(tracer="software")))


@pytest.mark.parametrize("count", [1, simd.LANES - 1, simd.LANES + 1, MAX_BATCH, MAX_BATCH + 1, 1500])
@pytest.mark.parametrize("as_on_a_card", [False, True])
def test_every_ray_of_a_queue_gets_the_hit_that_numpy_finds(built, monkeypatch, as_on_a_card, count):
    if as_on_a_card:
        monkeypatch.setattr(simd, "is_used", lambda: False)
        built = SimpleNamespace(world=built.world, tracer=WarpTracer(built.tracer.accelerator))
    origins, directions = rays_towards(np.random.default_rng(count), CORNERS, count)
    rays = Ray.table(count)
    rays["origin"], rays["direction"], rays["t_max"] = origins, directions, HUGE
    hits = trace_as_queues(built, rays)
    primitives, *expected = trace_in_numpy(CORNERS, origins, directions)
    np.testing.assert_array_equal(hits["primitive"], primitives)
    for name, values in zip("tuv", expected, strict=True):
        np.testing.assert_allclose(hits[name][primitives != MISS], values[primitives != MISS], atol=2e-3)


@pytest.mark.parametrize("instancing", ["never", "always"])
def test_a_queue_and_a_lone_ray_round_alike_on_a_cpu(device, instancing):
    """Or else the scheduler would change the image, since curved mirrors magnify any difference."""
    if device.arch != "cpu":
        pytest.skip("a card runs the same loop for both")
    rng = np.random.default_rng(0)
    shapes = [soup(CORNERS[:20]).shape, SPHERE] * 4
    objects = [
        SceneObject(shape, GREY, placement(rng.uniform(-1, 1, 3), linear=rng.normal(0, 0.4, (3, 3))))
        for shape in shapes
    ]
    settings = RenderSettings(tracer="software", instancing=instancing)
    rays = Ray.table(3000)
    rays["origin"], rays["direction"] = rays_towards(rng, CORNERS, len(rays))
    rays["t_max"] = HUGE
    alone = trace(world_of(*objects, settings=settings), rays["origin"], rays["direction"])
    queued = trace_as_queues(build(scene_of(*objects, settings=settings)), rays)
    assert (alone["primitive"] != MISS).mean() > 0.3
    for name in alone.dtype.names:
        np.testing.assert_array_equal(queued[name], alone[name], name)
