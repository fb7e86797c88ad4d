import numpy as np
import pytest
from scipy.spatial import ConvexHull

from core import RenderSettings
from core.bvh.build.builders import BUILDERS, REFINED
from core.bvh.ray import BAKED, MISS
from core.scene import Mesh, SceneObject
from tests.bvh.tracing import trace, trace_in_numpy
from tests.stage import GREY, placement, soup, unit, world_of

pytestmark = pytest.mark.usefixtures("device")

ALWAYS = RenderSettings(instancing="always")


@pytest.mark.parametrize("builder", [*BUILDERS, REFINED])
def test_hits_are_those_of_brute_force_over_every_drawn_triangle(builder):
    rng = np.random.default_rng(0)
    *meshes, loose = (
        soup(rng.uniform(-1, 1, (count, 1, 3)) + rng.normal(0, 0.2, (count, 3, 3)))
        for count in (1, 5, 150, 40)
    )
    transforms = [placement(rng.uniform(-3, 3, 3), linear=rng.normal(0, 0.6, (3, 3))) for _ in range(36)]
    objects = [SceneObject(meshes[i % 3].shape, GREY, transform) for i, transform in enumerate(transforms)]
    world = world_of(*objects, loose, settings=RenderSettings(instancing="always", bvh=builder))

    drawn = [o.shape.positions @ o.transform[:3, :3].T + o.transform[:3, 3] for o in (*objects, loose)]
    corners = np.concatenate(drawn).reshape(-1, 3, 3)
    origins = rng.uniform(-4, 4, (600, 3))
    directions = rng.choice(corners, 600).mean(axis=1) - origins
    nearest, t, _, _ = trace_in_numpy(corners, origins, directions)
    stored = np.concatenate([np.tile(np.arange(156), 12), 156 + np.arange(40)])
    instances = np.repeat([*range(36), BAKED], [len(points) // 3 for points in drawn])

    hits = trace(world, origins, directions)
    np.testing.assert_array_equal(hits["primitive"], stored[nearest])
    np.testing.assert_array_equal(hits["instance"], instances[nearest])
    np.testing.assert_allclose(hits["t"], t, atol=1e-4)


@pytest.mark.parametrize("builder", [*BUILDERS, REFINED])
def test_of_coincident_instances_the_first_is_hit(builder):
    triangle = soup([[(-1, -1, 0), (2, -1, 0), (-1, 2, 0)]])
    world = world_of(*[triangle] * 100, settings=RenderSettings(instancing="always", bvh=builder))
    assert trace(world, (0, 0, 1), [(0, 0, -1), (0.1, 0.2, -1)])["instance"].tolist() == [0, 0]


def test_the_first_object_wins_a_tie_whether_it_is_baked_or_not():
    corners = [[(-1, -1, 0), (2, -1, 0), (-1, 2, 0)]]
    baked, shared = soup(corners), soup(corners)
    for objects, instance in (((baked, shared, shared), BAKED), ((shared, baked, shared), 0)):
        assert trace(world_of(*objects, settings=ALWAYS), (0, 0, 1), [(0, 0, -1)])["instance"] == instance


@pytest.mark.parametrize(("scale", "offset", "own_offset"), [(1, 0, 0), (1e-3, 0, 50), (100, 30_000, 0)])
def test_no_ray_escapes_a_closed_instance(scale, offset, own_offset):
    rng = np.random.default_rng(5)
    points = unit(rng.normal(size=(150, 3)))
    mesh = Mesh(np.float32(points + own_offset), ConvexHull(points).simplices)
    transform = placement(offset, scale, np.linalg.qr(rng.normal(size=(3, 3)))[0] * (1, 0.7, -2))
    far_twin = SceneObject(mesh, GREY, placement((0, 1e5, 0)))
    world = world_of(SceneObject(mesh, GREY, transform), far_twin, settings=ALWAYS)

    targets = np.repeat(mesh.positions @ transform[:3, :3].T + offset, 100, axis=0)
    origins = np.float32(targets.mean(axis=0) + rng.uniform(-0.2, 0.2, targets.shape) * scale)
    hits = trace(world, origins, targets - origins)
    assert (hits["primitive"] != MISS).all()
    assert (hits["instance"] == 0).all()
