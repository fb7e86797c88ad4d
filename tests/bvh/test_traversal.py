import numpy as np
import pytest
from scipy.spatial import ConvexHull

from core.bvh.ray import MISS
from core.scene import CUBE, SPHERE, Mesh, SceneObject
from tests.bvh.tracing import trace, trace_in_numpy
from tests.stage import GREY, placement, soup, unit, world_of

pytestmark = pytest.mark.usefixtures("device")


def random_triangles(rng, count, size=0.3):
    return rng.uniform(-1, 1, (count, 1, 3)) + rng.normal(0, size, (count, 3, 3))


def rays_towards(rng, corners, count=1500):
    """Half are aimed inside triangles, and half anywhere."""
    origins = rng.uniform(-2, 2, (count, 3))
    targets = np.einsum("ij,ijk->ik", rng.dirichlet([2, 2, 2], count), rng.choice(corners, count))
    targets[::2] = rng.uniform(-1, 1, (len(targets[::2]), 3))
    return origins, targets - origins


def assert_hits_are_numpys(corners, origins, directions):
    hits = trace(world_of(soup(corners)), origins, directions)
    primitives, *expected = trace_in_numpy(corners, origins, directions)
    np.testing.assert_array_equal(hits["primitive"], primitives)
    found = primitives != MISS
    assert found.any()
    for name, values in zip("tuv", expected, strict=True):
        np.testing.assert_allclose(hits[name][found], values[found], atol=2e-3)


@pytest.mark.parametrize("count", [1, 2, 3, 4, 5, 31, 32, 33, 700])
def test_random_triangles(count):
    rng = np.random.default_rng(count)
    corners = random_triangles(rng, count)
    assert_hits_are_numpys(corners, *rays_towards(rng, corners))


def test_of_duplicate_triangles_the_first_is_hit():
    rng = np.random.default_rng(0)
    corners = np.tile(random_triangles(rng, 7), (60, 1, 1))
    assert_hits_are_numpys(corners, *rays_towards(rng, corners))


def test_degenerate_triangles_are_never_hit_and_hide_nothing():
    rng = np.random.default_rng(0)
    corners = random_triangles(rng, 300)
    rays = rays_towards(rng, corners)
    corners[0::3, 1:] = corners[0::3, :1]
    corners[1::3, 2] = corners[1::3, 1]
    assert_hits_are_numpys(corners, *rays)


def test_rays_along_the_axes_hit_a_flat_scene():
    rng = np.random.default_rng(0)
    corners = random_triangles(rng, 200, size=0.05) * (1, 1, 0)
    corners = corners[:, :, [2, 0, 1]] + np.arange(200)[:, None, None] * (0, 0, 3)
    origins = corners.mean(axis=1) + np.array([3, 0, 0])
    assert_hits_are_numpys(corners, origins, np.tile([-1.0, 0.0, -0.0], (200, 1)))


def test_a_ray_ends_at_t_max():
    world = world_of(SceneObject(CUBE, GREY))
    hits = trace(world, (0.1, 0.2, 2.5), [(0, 0, -1)] * 2, t_max=[1.999, 2.001])
    assert (hits["primitive"] == MISS).tolist() == [True, False]


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-3, 0), (100, 30_000)])
def test_no_ray_aimed_at_an_edge_or_a_vertex_escapes_a_closed_mesh(scale, offset):
    rng = np.random.default_rng(5)
    points = unit(rng.normal(size=(150, 3)))
    faces = ConvexHull(points).simplices
    points = np.float32(points * (1, 0.7, 2) * scale + offset)
    world = world_of(SceneObject(Mesh(points, faces), GREY))

    a, b = points[np.repeat(faces[:, :2], 60, axis=0)].astype(float).transpose(1, 0, 2)
    targets = np.concatenate([np.repeat(points, 100, axis=0), a + (b - a) * rng.random((len(a), 1))])
    origins = np.float32(rng.uniform(-0.3, 0.3, targets.shape) * scale + offset)
    assert (trace(world, origins, targets - origins)["primitive"] != MISS).all()


def test_no_ray_escapes_through_the_seams_of_a_cube_along_its_diagonals():
    steps = np.stack(np.meshgrid(*[np.arange(-4, 5)] * 3), axis=-1).reshape(-1, 3)
    hits = trace(world_of(SceneObject(CUBE, GREY)), (0, 0, 0), steps[steps.any(axis=1)])
    assert (hits["primitive"] != MISS).all()


def test_sheared_spheres_are_hit_where_the_quadratic_says():
    rng = np.random.default_rng(3)
    transforms = [
        placement(rng.uniform(-2, 2, 3), linear=np.eye(3) + rng.normal(0, 0.3, (3, 3))) for _ in range(20)
    ]
    origins, directions = np.float32(rng.uniform(-2, 2, (2, 3000, 3))).astype(float)
    nearest = np.full(3000, np.inf)
    for transform in transforms:
        inverse = np.linalg.inv(transform[:3, :3])
        o, d = (origins - transform[:3, 3]) @ inverse.T, directions @ inverse.T
        a, b, c = (d * d).sum(1), (o * d).sum(1), (o * o).sum(1) - 0.25
        with np.errstate(invalid="ignore"):
            for t in (-b + np.sqrt(b * b - a * c) * [[-1], [1]]) / a:
                nearest = np.where(t > 0, np.minimum(nearest, t), nearest)

    hits = trace(world_of(*(SceneObject(SPHERE, GREY, t) for t in transforms)), origins, directions)
    found = np.isfinite(nearest)
    np.testing.assert_array_equal(hits["primitive"] != MISS, found)
    np.testing.assert_allclose(hits["t"][found], nearest[found], atol=1e-4)
