import logging

import numpy as np
import pygltflib as gltf
import pytest

from core.errors import SceneError
from tests.formats.gltf.builder import TRIANGLE

ZIGZAG = np.array([(0, 1, 0), (0, 0, 0), (1, 1, 0), (1, 0, 0), (2, 1, 0)], np.float32)
NORMALS = np.float32([(0, 0, 1), (0, 0.6, 0.8), (0.6, 0, 0.8)])


def load_mesh(model, **keys):
    model.node(mesh=model.mesh(**keys))
    [only] = model.load().objects
    return only.shape


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint32])
def test_indices_of_every_size(model, dtype):
    mesh = load_mesh(model, indices=np.array([2, 0, 1], dtype))
    np.testing.assert_array_equal(mesh.positions[mesh.triangles], [TRIANGLE[[2, 0, 1]]])


def test_without_indices_or_normals_a_mesh_is_flat_and_ignores_its_tangents(model):
    mesh = load_mesh(model, TANGENT=np.ones((3, 4), np.float32))
    assert mesh.triangles.tolist() == [[0, 1, 2]]
    assert (mesh.normals, mesh.uvs, mesh.tangents) == (None, None, None)


def test_interleaved_attributes_whose_last_element_has_no_padding(model):
    uvs, tangents = np.float32([(0, 1), (2, 3), (4, 5)]), np.float32([(1, 0, 0, -1)] * 3)
    vertices = np.hstack([TRIANGLE, NORMALS, uvs, tangents, np.zeros((3, 1), np.float32)])
    model.view(b"something before it")
    view = model.view(vertices.tobytes()[:-4], byteStride=52)
    mesh = load_mesh(
        model,
        POSITION=model.accessor(TRIANGLE, bufferView=view),
        NORMAL=model.accessor(NORMALS, bufferView=view, byteOffset=12),
        TEXCOORD_0=model.accessor(uvs, bufferView=view, byteOffset=24),
        TANGENT=model.accessor(tangents, bufferView=view, byteOffset=32),
    )
    np.testing.assert_allclose(
        np.hstack([mesh.positions, mesh.normals, mesh.uvs, mesh.tangents]), vertices[:, :-1], rtol=1e-6
    )


@pytest.mark.parametrize(
    ("stored", "expected"),
    [(np.uint8([51, 255]), (0.2, 1)), (np.uint16([13107, 65535]), (0.2, 1)), (np.int8([-128, 127]), (-1, 1))],
)
def test_normalised_integers(model, stored, expected):
    mesh = load_mesh(model, TEXCOORD_0=model.accessor(np.tile(stored, (3, 1)), normalized=True))
    np.testing.assert_allclose(mesh.uvs, [expected] * 3, rtol=1e-6)


@pytest.mark.parametrize(("keys", "base"), [({}, TRIANGLE), ({"bufferView": None}, 0 * TRIANGLE)])
def test_sparse_accessor_replaces_elements_of_a_view_or_of_zeros(model, keys, base):
    sparse = gltf.Sparse(
        count=1,
        indices=gltf.AccessorSparseIndices(
            bufferView=model.view(bytes([2])), componentType=gltf.UNSIGNED_BYTE
        ),
        values=gltf.AccessorSparseValues(bufferView=model.view(np.float32([7, 8, 9]).tobytes())),
    )
    mesh = load_mesh(model, POSITION=model.accessor(TRIANGLE, sparse=sparse, **keys))
    np.testing.assert_array_equal(mesh.positions, [*base[:2], (7, 8, 9)])


@pytest.mark.parametrize(
    ("mode", "triangles"),
    [
        (gltf.TRIANGLE_STRIP, [[0, 1, 2], [1, 3, 2], [2, 3, 4]]),
        (gltf.TRIANGLE_FAN, [[1, 2, 0], [2, 3, 0], [3, 4, 0]]),
    ],
)
def test_strips_and_fans_are_wound_as_the_specification_says(model, mode, triangles):
    assert load_mesh(model, POSITION=ZIGZAG, mode=mode).triangles.tolist() == triangles


def test_lines_are_skipped_with_a_notice(model, caplog):
    caplog.set_level(logging.INFO, "core")
    model.node(mesh=model.mesh(mode=gltf.LINE_STRIP))
    assert model.load().objects == ()
    assert "lines have no surface" in caplog.text
    assert "no triangles" in caplog.text


def test_vertices_that_no_triangle_uses_are_left_out(model):
    mesh = load_mesh(model, POSITION=ZIGZAG, TEXCOORD_0=ZIGZAG[:, :2], indices=np.uint8([4, 1, 3]))
    assert len(mesh.positions) == 3
    np.testing.assert_array_equal(mesh.positions[mesh.triangles], [ZIGZAG[[4, 1, 3]]])
    np.testing.assert_array_equal(mesh.uvs, mesh.positions[:, :2])


def test_non_finite_triangles_are_dropped_with_a_warning(model, caplog):
    mesh = load_mesh(model, POSITION=np.vstack([TRIANGLE + np.float32([0, np.nan, 0]), TRIANGLE]))
    np.testing.assert_array_equal(mesh.positions[mesh.triangles], [TRIANGLE])
    assert "non-finite" in caplog.text


def test_normals_are_normalised_and_invalid_ones_follow_the_face(model):
    mesh = load_mesh(model, NORMAL=np.float32([(0, 3, 4), (0, 0, 0), (np.nan, 0, 0)]))
    np.testing.assert_allclose(mesh.normals, [(0, 0.6, 0.8), (0, 0, 1), (0, 0, 1)], rtol=1e-6)


def test_few_triangles_of_a_large_shared_array(model):
    positions = np.arange(3000, dtype=np.float32).reshape(-1, 3)
    mesh = load_mesh(model, POSITION=positions, indices=np.uint16([900, 7, 40, 40, 7, 8]))
    assert len(mesh.positions) == 4
    np.testing.assert_array_equal(mesh.positions[mesh.triangles.ravel()], positions[[900, 7, 40, 40, 7, 8]])


def test_quantised_positions_are_whole_numbers_with_padding(model):
    view = model.view(np.int16([(0, 0, 0, 99), (-300, 0, 0, 99), (0, 500, 0, 99)]).tobytes(), byteStride=8)
    mesh = load_mesh(model, POSITION=model.accessor(np.zeros((3, 3), np.int16), bufferView=view))
    assert mesh.positions.tolist() == [[0, 0, 0], [-300, 0, 0], [0, 500, 0]]


@pytest.mark.parametrize(
    ("stored", "expected"),
    [(np.float32([0.5, 2, -1]), (0.5, 1, 0, 1)), (np.uint8([51, 0, 255, 102]), (0.2, 0, 1, 0.4))],
)
def test_vertex_colours_become_rgba_from_0_to_1(model, stored, expected):
    accessor = model.accessor(np.tile(stored, (3, 1)), normalized=stored.dtype.kind == "u")
    np.testing.assert_allclose(load_mesh(model, COLOR_0=accessor).colors, [expected] * 3, rtol=1e-6)


def test_white_vertex_colours_are_left_out(model):
    assert load_mesh(model, COLOR_0=np.ones((3, 4), np.float32)).colors is None


@pytest.mark.parametrize("flaw", [0, np.nan], ids=["flawless", "one with a flaw"])
def test_hundreds_of_small_meshes_each_keep_their_own_triangles(model, flaw):
    rng, expected = np.random.default_rng(0), []
    for number in range(300):
        positions = rng.random((3 * rng.integers(2, 5), 3), np.float32)
        indices = rng.permutation(len(positions)).astype(rng.choice([np.uint8, np.uint32]))
        positions[indices[0]] += flaw if number == 280 else 0
        model.node(mesh=model.mesh(POSITION=positions, TEXCOORD_0=positions[:, :2], indices=indices))
        expected.append(
            [triangle for triangle in positions[indices].reshape(-1, 3, 3) if np.isfinite(triangle).all()]
        )
    for placed, triangles in zip(model.load().objects, expected, strict=True):
        np.testing.assert_array_equal(placed.shape.positions[placed.shape.triangles], triangles)
        np.testing.assert_array_equal(placed.shape.uvs, placed.shape.positions[:, :2])


def test_index_does_not_reach_into_the_next_small_mesh(model):
    model.node(mesh=model.mesh(indices=np.uint8([0, 1, 2, 1, 2, 3])))
    model.node(mesh=model.mesh())
    with pytest.raises(SceneError, match=r"meshes\[0\].*index 3 is out of range"):
        model.load()
