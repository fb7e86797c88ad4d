"""Tracing given rays on the device, and in numpy as the independent answer."""

import numpy as np

from core.bvh.geometry import Geometry
from core.bvh.ray import BAKED, MISS, Hit, Ray
from core.bvh.traversal import closest_hit, is_occluded
from core.bvh.triangle import RELATIVE_ERROR
from core.bvh.wide_tree import WideTree
from core.device import Array, Record, kernel
from core.device.language import vec3
from core.device.math import HUGE
from core.integrator.state.buffers import ALL_NEEDS, Buffers
from core.integrator.state.path import Path, ShadowRay
from core.integrator.state.path_state import PathContribution, PathState
from core.integrator.state.queues import PathQueue, ShadowQueue
from core.integrator.state.wave import ALL_PIXELS, Wave
from core.integrator.tracing.ray_query import Culling, RayQuery


class AllSurfaces:
    """The `HitFilter` that accepts every hit."""

    def accepts(self, ray, hit):
        return True


class Answers(Record):
    by_tree: Hit
    from_just_before: Hit
    by_brute_force: Hit
    blocked: bool


@kernel
def _trace(
    rays: Array[Ray], answers: Array[Answers], n: int, tree: WideTree, geometry: Geometry, primitives: int
) -> None:
    for i in range(n):
        ray = rays[i]
        brute = Hit.none(ray.t_max)
        geometry.intersect_all(0, primitives, ray, AllSurfaces(), brute)
        hit = closest_hit(tree, geometry, ray, 0.0, AllSurfaces())
        answers[i] = Answers(
            hit,
            closest_hit(tree, geometry, ray, hit.t * (1.0 - 8 * RELATIVE_ERROR), AllSurfaces()),
            brute,
            is_occluded(tree, geometry, ray, AllSurfaces()),
        )


def trace(world, origins, directions, t_max=HUGE, tree=None):
    """The closest hits, after checking that the tree, its any-hit form and brute force agree on them.

    Brute force knows no instances, so with those it is left out.
    """
    rays = Ray.table(len(directions))
    rays["origin"], rays["direction"], rays["t_max"] = origins, directions, t_max
    if world.for_optix and tree is None:
        return trace_as_queues(world.for_optix, rays)
    answers, geometry = Array[Answers].empty(len(rays)), world.shapes.geometry
    _trace(Array[Ray].of(rays), answers, len(rays), tree or world.tree, geometry, len(geometry.primitives))
    result = answers.to_numpy()
    hits = result["by_tree"]
    np.testing.assert_array_equal(result["from_just_before"]["primitive"], hits["primitive"])
    if not geometry.instanced:
        np.testing.assert_array_equal(hits["primitive"], result["by_brute_force"]["primitive"])
        np.testing.assert_allclose(hits["t"], result["by_brute_force"]["t"], rtol=1e-5, atol=1e-6)
    np.testing.assert_array_equal(result["blocked"], hits["primitive"] != MISS)
    return hits


@kernel
def _enqueue(rays: Array[Ray], n: int, paths: PathQueue, shadow_rays: ShadowQueue, state: PathState) -> None:
    for i in range(n):
        ray = rays[i]
        paths.store(i, Path(ray.origin, i, ray.direction, 1.0, vec3(1.0), 1.0))
        shadow_rays.store(i, ShadowRay(ray.origin, ray.t_max, ray.direction, i, vec3(1.0), 0))
        state.contributions[i] = PathContribution.zero()
    paths.length[0] = n
    shadow_rays.length[0] = n


def trace_as_queues(scene, rays):
    """The closest hits of the scene's own tracer, after checking that its shadow rays agree with them."""
    count, instanced = len(rays), scene.world.features.instanced
    buffers = Buffers(count, ALL_NEEDS)
    queues, state = buffers.queues(0, True, instanced), buffers.state(False)
    wave = Wave(0, 1, 0, count, count, 1, 0, False, ALL_PIXELS)
    culling = Culling(state.interiors, is_camera_ray=False, culls_all=False)
    query = RayQuery.of(scene.tracer.accelerator, scene.world, wave, 0, culling, culls=False)
    _enqueue(Array[Ray].of(rays), count, queues.paths, queues.shadow_rays, state)
    scene.tracer.closest(queues.paths, queues.hits, query)
    scene.tracer.occlusion(queues.shadow_rays, state, query.for_shadow_rays())

    hits, stored = Hit.table(count), queues.hits.hits.to_numpy()
    for name in stored.dtype.names:
        hits[name] = stored[name]
    hits["instance"] = queues.hits.instances.to_numpy() if instanced else BAKED
    hits["primitive"][hits["t"] >= rays["t_max"]] = MISS  # A path's ray has no end.
    is_lit = state.contributions.to_numpy()["radiance"][:, 0] == 1
    np.testing.assert_array_equal(is_lit, hits["primitive"] == MISS)
    return hits


def trace_in_numpy(corners, origins, directions):
    """The nearest triangle, t, u and v for each ray, by Möller and Trumbore's test in 64 bits."""
    a, b, c = np.float32(corners).astype(float).transpose(1, 0, 2)[:, None]
    origins, directions = (np.float32(v).astype(float)[:, None] for v in (origins, directions))
    p, q = np.cross(directions, c - a), np.cross(origins - a, b - a)
    with np.errstate(all="ignore"):
        scale = 1 / np.sum((b - a) * p, axis=2)
        u, v, t = (np.sum(x, axis=2) * scale for x in ((origins - a) * p, directions * q, (c - a) * q))
        t = np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0), t, np.inf)
    rows, nearest = np.arange(len(t)), t.argmin(axis=1)
    t, u, v = t[rows, nearest], u[rows, nearest], v[rows, nearest]
    return np.where(np.isfinite(t), nearest, MISS), t, u, v
