"""Accessors as numpy arrays. Every read is checked against the bytes that are really there."""

import numpy as np

from core.errors import SceneError
from core.formats.gltf import schema
from core.formats.gltf.document import Document, look_up
from core.formats.reading import located
from core.formats.validation import excerpt
from core.scene.arrays import Floats, Integers

COMPONENT_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
TYPE_OF_WIDTH = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4"}
MAX_UNBACKED_COUNT = 2**24  # Without a buffer view, nothing in the file bounds an accessor's size.


def read_floats(document: Document, index: int, width: int) -> Floats:
    """A float32 array of count × `width`, with normalised integers mapped to [0, 1] or [−1, 1]."""
    stored = _read(document, index, width)
    values = stored.astype(np.float32)
    if document.root.accessors[index].normalized and stored.dtype.kind != "f":
        values /= np.iinfo(stored.dtype).max
        np.maximum(values, -1, out=values)
    return values


def read_indices(document: Document, index: int) -> Integers:
    stored = _read(document, index, width=1)
    if stored.dtype.kind != "u":
        raise SceneError(f"accessors[{index}]: indices must be unsigned integers, not {stored.dtype}")
    return stored[:, 0]


def _read(document: Document, index: int, width: int) -> np.ndarray:
    accessor = look_up("accessors", document.root.accessors, index)
    with located(f"accessors[{index}]"):
        if accessor.type != TYPE_OF_WIDTH[width]:
            raise SceneError(f"its type must be {TYPE_OF_WIDTH[width]} here, not {excerpt(accessor.type)}")
        if accessor.component_type not in COMPONENT_TYPES:
            raise SceneError(f"unknown componentType {accessor.component_type}")
        dtype, shape = np.dtype(COMPONENT_TYPES[accessor.component_type]), (accessor.count, width)
        if accessor.buffer_view is not None:
            values = _view(document, accessor.buffer_view, accessor.byte_offset, dtype, shape)
        elif accessor.count <= MAX_UNBACKED_COUNT:
            values = np.zeros(shape, dtype)
        else:
            raise SceneError(f"has no bufferView, so its count must be at most {MAX_UNBACKED_COUNT:,}")
        return _with_sparse(document, values, accessor.sparse) if accessor.sparse else values


def _view(document: Document, view: int, offset: int, dtype: np.dtype, shape: tuple[int, int]) -> np.ndarray:
    """Look at the bytes of a buffer view as an array, without copying them."""
    data = document.view_bytes(view)
    count, width = shape
    if count == 0:
        return np.zeros(shape, dtype)
    size = width * dtype.itemsize
    stride = document.root.buffer_views[view].byte_stride or size
    if stride < size:
        raise SceneError(f"the byteStride of bufferViews[{view}] is less than the {size} bytes of an element")
    end = offset + (count - 1) * stride + size
    if end > len(data):
        raise SceneError(
            f"a count of {count:,} needs {end:,} bytes, but bufferViews[{view}] has {len(data):,}"
        )
    return np.ndarray(shape, dtype, data, offset, strides=(stride, dtype.itemsize))


def _with_sparse(document: Document, values: np.ndarray, sparse: schema.Sparse) -> np.ndarray:
    """A copy of `values` with the listed elements replaced."""
    where, what = sparse.indices, sparse.values
    index_type = np.dtype(COMPONENT_TYPES[where.component_type])
    indices = _view(document, where.buffer_view, where.byte_offset, index_type, (sparse.count, 1))[:, 0]
    if indices.max() >= len(values):
        raise SceneError(f"sparse index {indices.max()} is out of range: the count is {len(values)}")
    shape = (sparse.count, values.shape[1])
    values = values.copy()
    values[indices] = _view(document, what.buffer_view, what.byte_offset, values.dtype, shape)
    return values
