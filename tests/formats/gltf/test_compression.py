"""Draco and meshopt. The answers for meshopt's filters come from the formulas in its specification."""

import numpy as np
import pytest

from core.errors import SceneError
from core.scene import CUBE
from tests.formats.gltf.compressing import draco_mesh, meshopt_view

COUNT = 99  # Not a multiple of 4, so the decoder's vector loops have a remainder.
CORNER_COLORS = np.uint8(255 * (CUBE.positions + 0.5))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def load_mesh(model, **keys):
    model.node(mesh=model.mesh(**keys))
    return model.load(back_faces="show").objects[0].shape


def filtered_tangents(model, stored, name):
    """What a filter makes of four integers, read back as a tangent, which the loader leaves as it is."""
    accessor = model.accessor(stored, bufferView=meshopt_view(model, stored, filter=name), normalized=True)
    ones = np.ones((COUNT, 3), np.float32)
    return load_mesh(model, POSITION=ones, NORMAL=ones, TANGENT=accessor).tangents


@pytest.mark.parametrize(("dtype", "bits"), [(np.int8, 8), (np.int8, 5), (np.int16, 12), (np.int16, 16)])
def test_octahedral_filter(model, rng, dtype, bits):
    one, unit = 2 ** (bits - 1) - 1, np.iinfo(dtype).max
    xy, signs = rng.integers(-one, one + 1, (COUNT, 2)), rng.choice([-1, 1], COUNT)
    z = 1 - np.abs(xy / one).sum(axis=1, keepdims=True)
    vectors = np.hstack([xy / one - np.copysign(np.minimum(z, 0), xy), z])
    expected = np.column_stack([vectors / np.linalg.norm(vectors, axis=1, keepdims=True), signs])
    stored = np.column_stack([xy, np.full(COUNT, one), unit * signs]).astype(dtype)
    np.testing.assert_allclose(filtered_tangents(model, stored, "OCTAHEDRAL"), expected, atol=1.5 / unit)


@pytest.mark.parametrize("bits", [8, 16])
def test_quaternion_filter(model, rng, bits):
    one = 2 ** (bits - 1) - 1
    small, largest = rng.integers(-one // 2, one // 2, (COUNT, 3)), rng.integers(0, 4, COUNT)
    xyz = small / one / np.sqrt(2)
    rows = np.column_stack([np.sqrt(1 - (xyz**2).sum(axis=1)), xyz])
    expected = [np.roll(row, place) for row, place in zip(rows, largest, strict=True)]
    stored = np.column_stack([small, one - 3 + largest]).astype(np.int16)
    np.testing.assert_allclose(filtered_tangents(model, stored, "QUATERNION"), expected, atol=1.5 / 32767)


@pytest.mark.parametrize("extension", ["EXT_meshopt_compression", "KHR_meshopt_compression"])
def test_exponential_filter(model, rng, extension):
    exponents, mantissas = rng.integers(-100, 30, (COUNT, 3)), rng.integers(-(2**23), 2**23, (COUNT, 3))
    stored = (exponents << 24 | mantissas & 0xFFFFFF).astype(np.int32)
    view = meshopt_view(model, stored, filter="EXPONENTIAL", extension=extension)
    mesh = load_mesh(model, POSITION=model.accessor(stored.view(np.float32), bufferView=view))
    np.testing.assert_array_equal(mesh.positions, mantissas * 2.0**exponents)


@pytest.mark.parametrize("mode", ["TRIANGLES", "INDICES"])
@pytest.mark.parametrize("dtype", [np.uint16, np.uint32])
def test_meshopt_indices(model, mode, dtype):
    indices = CUBE.triangles.astype(dtype).ravel()
    model.node(mesh=model.mesh(POSITION=CUBE.positions))
    model.file.meshes[0].primitives[0].indices = model.accessor(
        indices, bufferView=meshopt_view(model, indices, mode)
    )
    triangles = model.load().objects[0].shape.triangles
    np.testing.assert_array_equal(np.sort(triangles), np.sort(CUBE.triangles))  # It may rotate the corners.


@pytest.mark.parametrize(
    ("count", "cause"), [(1000, "cannot be decoded"), (10**12, "compressed bytes can hold")]
)
def test_meshopt_count_larger_than_its_data_is_refused(model, count, cause):
    view = meshopt_view(model, CUBE.positions)
    model.file.bufferViews[view].extensions["EXT_meshopt_compression"]["count"] = count
    with pytest.raises(SceneError, match=rf"bufferViews\[0\]: .*{cause}"):
        load_mesh(model, POSITION=model.accessor(CUBE.positions, bufferView=view))


def test_draco_keeps_each_vertex_with_its_normalised_colour(model):
    model.node(mesh=draco_mesh(model, CUBE.positions, CUBE.triangles, CORNER_COLORS))
    mesh = model.load().objects[0].shape
    np.testing.assert_allclose(mesh.colors[:, :3], mesh.positions + 0.5, atol=1e-5)
    assert np.linalg.det(mesh.positions[mesh.triangles]).sum() / 6 == pytest.approx(1, rel=1e-4)


def test_truncated_draco_data_is_refused(model):
    model.node(mesh=draco_mesh(model, CUBE.positions, CUBE.triangles, CORNER_COLORS))
    model.file.bufferViews[-1].byteLength //= 2
    with pytest.raises(SceneError, match="Draco data cannot be decoded"):
        model.load()
