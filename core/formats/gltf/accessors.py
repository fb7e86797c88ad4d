"""Accessors as numpy arrays. Every read is checked against the bytes that are really there."""

import numpy as np

from core.errors import SceneError
from core.formats import limits
from core.formats.gltf import schema
from core.formats.gltf.document import Document, look_up
from core.formats.validation import excerpt
from core.scene.arrays import Floats, Integers

COMPONENT_TYPES = {
    code: np.dtype(name)
    for code, name in {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}.items()
}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def read_floats(document: Document, index: int, *types: str) -> Floats:
    """A float32 array of count × components. The accessor must have one of the `types`."""
    return to_floats(read_stored(document, index, *types), document.root.accessors[index].normalized)


def to_floats(stored: np.ndarray, normalized: bool) -> Floats:
    """A float32 copy, with normalised integers mapped to [0, 1] or [−1, 1]."""
    values = stored.astype(np.float32)
    if normalized and stored.dtype.kind in "iu":
        values /= np.iinfo(stored.dtype).max
        np.maximum(values, -1, out=values)
    return values


def read_indices(document: Document, index: int) -> Integers:
    stored = read_stored(document, index, "SCALAR")
    if stored.dtype.kind != "u":
        raise SceneError(f"accessors[{index}]: indices must be unsigned integers, not {stored.dtype}")
    return stored[:, 0]


def read_stored(document: Document, index: int, *types: str) -> np.ndarray:
    """The elements as the file stores them, count × components. Unless they are sparse, nothing is copied."""
    accessor = look_up("accessors", document.root.accessors, index)
    try:
        if accessor.type not in types:
            raise SceneError(f"its type must be {' or '.join(types)} here, not {excerpt(accessor.type)}")
        if accessor.component_type not in COMPONENT_TYPES:
            raise SceneError(f"unknown componentType {accessor.component_type}")
        dtype, shape = COMPONENT_TYPES[accessor.component_type], (accessor.count, WIDTHS[accessor.type])
        if accessor.buffer_view is None:
            limits.UNBACKED_ELEMENTS.check(accessor.count)
            values = np.zeros(shape, dtype)
        else:
            values = _view(document, accessor.buffer_view, accessor.byte_offset, dtype, shape)
        return _with_sparse(document, values, accessor.sparse) if accessor.sparse else values
    except SceneError as error:  # As `located` does, but free until it happens: this is the busiest function.
        raise SceneError(f"accessors[{index}]: {error}") from error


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
    return np.ndarray(shape, dtype, data, offset, (stride, dtype.itemsize))


def _with_sparse(document: Document, values: np.ndarray, sparse: schema.Sparse) -> np.ndarray:
    """`values` with the listed elements replaced, in a copy if they are the file's own bytes."""
    where, what = sparse.indices, sparse.values
    index_type = COMPONENT_TYPES[where.component_type]
    indices = _view(document, where.buffer_view, where.byte_offset, index_type, (sparse.count, 1))[:, 0]
    if indices.max() >= len(values):
        raise SceneError(f"sparse index {indices.max()} is out of range: the count is {len(values)}")
    shape = (sparse.count, values.shape[1])
    values = np.require(values, requirements=["OWNDATA"])
    values[indices] = _view(document, what.buffer_view, what.byte_offset, values.dtype, shape)
    return values
