from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import scenes
from core import Renderer, SceneError
from core.scene.features import SceneFeatures
from core.scene.instancing import shared_meshes
from scenes.forest.woods import SPECIES


@pytest.fixture(scope="module")
def scene():
    """Made before any fixture of a single test can thin it out."""
    return scenes.load_built_in("forest")


@pytest.fixture(scope="module")
def trees(scene):
    return [o for o in scene.objects if o.name in SPECIES]


def heights_above(scene, points):
    """How far each point is above the triangle of the land that lies under it."""
    [land] = (o.shape for o in scene.objects if o.name == "land")
    corners = land.positions[land.triangles]
    low, high = corners.min(axis=1).T.copy(), corners.max(axis=1).T.copy()
    for x, y, z in points:
        near = corners[(low[0] <= x) & (x <= high[0]) & (low[2] <= z) & (z <= high[2])]
        plans = np.stack([near[..., 0], near[..., 2], np.ones((len(near), 3))], axis=1)
        weights = np.linalg.inv(plans) @ (x, z, 1)
        inside = weights.min(axis=1).argmax()
        yield y - weights[inside] @ near[inside, :, 1]


def test_it_draws_a_billion_triangles_and_stores_little(scene):
    meshes = {o.shape for o in scene.objects}
    materials = {id(o.material): o.material for o in scene.objects}.values()
    textures = {texture for material in materials for texture in material.textures.values()}
    assert 1.1e9 < scene.triangle_count < 1.5e9
    assert len(scene.objects) <= 40_000
    assert 10 <= len(meshes) <= 25
    assert sum(len(mesh.triangles) for mesh in meshes) <= 700_000
    assert sum(texture.pixels.nbytes for texture in textures) < 20e6
    assert all(mesh.uvs is not None for mesh in meshes)


def test_one_mesh_is_turned_stretched_mirrored_and_tinted(trees):
    mesh = next(o.shape for o in trees if o.name == "maple")
    copies = [o for o in trees if o.shape is mesh]
    linear = np.array([o.transform[:3, :3] for o in copies])
    widths, heights, _ = np.linalg.norm(linear, axis=1).T
    assert np.ptp(np.arctan2(linear[:, 0, 2], linear[:, 2, 2])) > 6
    assert np.ptp(heights) > 0.5
    assert np.ptp(widths / heights) > 0.2
    assert (np.linalg.det(linear) < 0).mean() == pytest.approx(0.5, abs=0.1)
    assert len({o.material.base_color_texture.pixels.tobytes() for o in copies}) >= 4


def test_instances_are_cut_out_and_no_material_needs_a_larger_kernel(scene):
    masked = [o for o in scene.objects if o.material.alpha_mode == "mask"]
    assert min(Counter(o.shape for o in masked).values()) > 100
    assert 0.2 < (masked[0].material.base_color_texture.pixels[..., 3] > 127).mean() < 0.8
    assert SceneFeatures.of(scene, shared_meshes(scene.objects, scene.settings)).names == [
        "textured",
        "alpha_tested",
        "instanced",
    ]


def test_it_renders_in_a_few_hundred_megabytes(scene, arch):
    renderer = Renderer(scene, replace(scene.settings, resolution=(64, 36), spp=1, memory=250), arch=arch)
    renderer.render()
    stats = renderer.stats()
    assert (stats.triangles, stats.non_finite_samples) == (scene.triangle_count, 0)
    assert stats.live_paths[1] > 0.6 * stats.live_paths[0]


def test_baking_it_is_refused(scene, arch):
    with pytest.raises(SceneError, match=r"forest: .*triangles to store"):
        Renderer(scene, replace(scene.settings, instancing="never"), arch=arch)


def test_instances_emit(scene):
    [(mesh, uses)] = Counter(o.shape for o in scene.objects if any(o.material.emission)).items()
    assert (uses - 1) * len(mesh.triangles) > 20_000
    assert uses * len(mesh.triangles) <= 100_000


def test_trees_stand_on_dry_ground(scene, trees):
    feet = np.array([o.transform[:3, 3] for o in trees])
    assert feet[:, 1].min() > 0
    errors = np.abs(list(heights_above(scene, feet[::100])))
    roots = [-o.shape.positions[:, 1].min() * o.transform[1, 1] for o in trees[::100]]
    assert np.median(errors) < 0.05
    assert (errors < roots).all()


def test_the_camera_is_at_about_eye_level(scene):
    [height] = heights_above(scene, [scene.camera.eye])
    assert 1 < height < 2
