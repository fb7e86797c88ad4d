"""Tracing given rays on the device, and in numpy as the independent answer."""

import numpy as np

from core.bvh.geometry import Geometry
from core.bvh.ray import MISS, AllSurfaces, Hit, Ray
from core.bvh.traversal import closest_hit, is_occluded
from core.bvh.wide_tree import WideTree
from core.device import Array, Record, kernel
from core.device.math import HUGE


class Answers(Record):
    by_tree: Hit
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
        answers[i] = Answers(
            closest_hit(tree, geometry, ray, AllSurfaces()),
            brute,
            is_occluded(tree, geometry, ray, AllSurfaces()),
        )


def trace(world, origins, directions, t_max=HUGE, tree=None):
    """The closest hits, after checking that the tree, its any-hit form and brute force agree on them.

    Brute force knows no instances, so with those it is left out.
    """
    rays = Ray.table(len(directions))
    rays["origin"], rays["direction"], rays["t_max"] = origins, directions, t_max
    answers, geometry = Array[Answers].empty(len(rays)), world.shapes.geometry
    _trace(Array[Ray].of(rays), answers, len(rays), tree or world.tree, geometry, len(geometry.primitives))
    result = answers.to_numpy()
    hits = result["by_tree"]
    if not geometry.instanced:
        np.testing.assert_array_equal(hits["primitive"], result["by_brute_force"]["primitive"])
        np.testing.assert_allclose(hits["t"], result["by_brute_force"]["t"], rtol=1e-5, atol=1e-6)
    np.testing.assert_array_equal(result["blocked"], hits["primitive"] != MISS)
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
