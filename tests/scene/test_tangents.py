from dataclasses import replace

import numpy as np
import pytest

from core.formats import load_scene
from core.scene import Mesh
from core.scene.tangents import corner_tangents

# A square that faces +Z, with an upright image on it: v grows downwards.
SQUARE = Mesh(
    positions=np.array([(0.0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]),
    triangles=np.array([(0, 1, 2), (0, 2, 3)]),
    normals=np.tile((0.0, 0, 1), (4, 1)),
    uvs=np.array([(0.0, 1), (1, 1), (1, 0), (0, 0)]),
)


@pytest.mark.parametrize("normals", [SQUARE.normals, None], ids=["smooth", "flat"])
@pytest.mark.parametrize(
    ("uvs", "expected"),
    [
        pytest.param(SQUARE.uvs, (1, 0, 0, 1), id="upright"),
        pytest.param(SQUARE.uvs * 1e-9, (1, 0, 0, 1), id="tiny"),
        pytest.param(SQUARE.uvs * (-1, 1), (-1, 0, 0, -1), id="u mirrored"),
        pytest.param(SQUARE.uvs * (1, -1), (1, 0, 0, -1), id="v mirrored"),
        pytest.param(np.roll(SQUARE.uvs, 1, axis=0), (0, 1, 0, 1), id="turned"),
    ],
)
def test_tangent_follows_u_and_bitangent_points_up_the_image(uvs, expected, normals):
    frames = corner_tangents(replace(SQUARE, uvs=uvs, normals=normals))
    assert (frames.shape, frames.dtype) == ((2, 3, 4), np.float32)
    np.testing.assert_allclose(frames.reshape(-1, 4), [expected] * 6, atol=1e-6)


def test_sides_of_a_mirror_seam_do_not_cancel_at_shared_vertices():
    positions = np.array([(0.0, 0, 0), (0, 1, 0), (1, 0, 0), (-1, 0, 0)])
    uvs = np.column_stack([np.abs(positions[:, 0]), -positions[:, 1]])
    frames = corner_tangents(Mesh(positions, np.array([(0, 2, 1), (0, 1, 3)]), SQUARE.normals, uvs))
    np.testing.assert_allclose(frames, [[(1, 0, 0, 1)] * 3, [(-1, 0, 0, -1)] * 3])


def test_given_tangents_are_kept_and_only_invalid_ones_replaced():
    valid, not_a_number, zero, along_normal = (0, 2, 0, -1), (np.nan, 0, 0, 1), (0, 0, 0, 1), (0, 0, 1, 1)
    frames = corner_tangents(replace(SQUARE, tangents=np.array([valid, not_a_number, zero, along_normal])))
    np.testing.assert_allclose(frames, [[(0, 1, 0, -1), (1, 0, 0, 1), (1, 0, 0, 1)]] * 2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_degenerate_meshes_still_get_unit_tangents_in_the_surface(seed):
    rng = np.random.default_rng(seed)
    positions, normals, uvs = (rng.integers(-1, 2, (12, width)).astype(np.float32) for width in (3, 3, 2))
    mesh = Mesh(
        positions, rng.integers(0, 12, (60, 3)), normals if seed % 2 else None, uvs if seed % 3 else None
    )
    frames = corner_tangents(mesh)
    a, b, c = positions[mesh.triangles.T]
    corner_normals = np.cross(b - a, c - a)[:, None] if mesh.normals is None else normals[mesh.triangles]
    np.testing.assert_allclose(np.linalg.norm(frames[..., :3], axis=2), 1, atol=1e-6)
    np.testing.assert_allclose((frames[..., :3] * corner_normals).sum(axis=2), 0, atol=1e-5)
    assert (np.abs(frames[..., 3]) == 1).all()


def test_vertices_that_are_equal_are_smoothed_together_even_without_indices():
    bent = replace(SQUARE, uvs=SQUARE.uvs + np.array([(0, 0), (0, 0.5), (0, 0), (0, 0)]))
    corners = bent.triangles.ravel()
    loose = Mesh(
        bent.positions[corners], np.arange(6).reshape(2, 3), bent.normals[corners], bent.uvs[corners]
    )
    frames = corner_tangents(loose)
    np.testing.assert_array_equal(frames[0, 0], frames[1, 0])
    assert not np.allclose(frames[0, 1], frames[1, 2])


def test_second_set_of_uvs_has_tangents_of_its_own():
    mesh = replace(SQUARE, second_uvs=np.roll(SQUARE.uvs, 1, axis=0))
    np.testing.assert_allclose(corner_tangents(mesh, uv_set=1).reshape(-1, 4), [(0, 1, 0, 1)] * 6, atol=1e-6)


@pytest.mark.parametrize("name", ["NormalTangentMirrorTest", "AlphaBlendModeTest", "AnisotropyStrengthTest"])
def test_generated_tangents_match_those_that_blender_exported_with_mikktspace(test_data, name):
    scene = load_scene(test_data / f"assets/gltf/{name}/glTF-Binary/{name}.glb")
    meshes = {o.shape for o in scene.objects if o.shape.tangents is not None}
    assert meshes
    for mesh in meshes:
        generated = corner_tangents(replace(mesh, tangents=None))
        np.testing.assert_allclose(generated, mesh.tangents[mesh.triangles], atol=2e-4)
