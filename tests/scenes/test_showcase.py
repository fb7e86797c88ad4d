import numpy as np
import pytest

import scenes
from core.scene import Mesh, Sky


@pytest.fixture(scope="module")
def showcase():
    return scenes.load_built_in("showcase")


def world_triangles(parts):
    return np.concatenate(
        [(o.shape.positions @ o.transform[:3, :3].T + o.transform[:3, 3])[o.shape.triangles] for o in parts]
    )


def are_blocked(origins, direction, triangles):
    """For parallel rays: each origin in the coordinates of each triangle's edges and the direction."""
    a, b, c = triangles.swapaxes(0, 1)
    frames = np.stack([b - a, c - a, np.broadcast_to(-direction, a.shape)], axis=-1)
    faces_ray = np.abs(np.linalg.det(frames)) > 1e-9
    u, v, t = np.einsum("tij,otj->iot", np.linalg.inv(frames[faces_ray]), origins[:, None] - a[faces_ray])
    return ((u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0)).any(axis=1)


def test_it_is_the_default_and_has_a_quarter_of_a_million_triangles_under_a_sky(showcase):
    assert scenes.DEFAULT == "showcase"
    assert showcase.triangle_count >= 250_000
    assert isinstance(showcase.environment.source, Sky)


def test_its_camera_path_starts_at_its_still(showcase):
    assert showcase.at(0).camera == showcase.camera != showcase.at(8).camera
    assert showcase.at(8).objects is showcase.objects


@pytest.mark.parametrize(
    "feature",
    ["base_color_texture", "metallic_roughness_texture", "normal_texture", "metallic", "transmission"],
)
def test_its_materials_use(showcase, feature):
    assert any(getattr(o.material, feature) for o in showcase.objects)


def test_every_textured_mesh_has_uvs(showcase):
    meshes = [o for o in showcase.objects if isinstance(o.shape, Mesh)]
    textured = [o for o in meshes if o.material.base_color_texture or o.material.normal_texture]
    assert [o.name for o in textured if o.shape.uvs is None] == []


def test_water_and_glass_are_in_the_shade_where_they_make_no_fireflies(showcase):
    [water] = (o for o in showcase.objects if o.name == "water")
    spots = np.random.default_rng(0).uniform(*water.bounds(), (100, 3))
    tops = [o.bounds()[1] for o in showcase.objects if o.material.transmission]
    walls = world_triangles(
        o for o in showcase.objects if o.name in {"roof", "wall", "dado", "arch", "trim", "tower"}
    )
    assert are_blocked(np.vstack([spots, tops]), showcase.environment.source.sun_direction, walls).all()
