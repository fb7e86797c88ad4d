"""Lending device memory to PyTorch, JAX, CuPy or numpy, through DLPack.

A DLPack capsule has a destructor and a deleter in C, which may run on any thread and during an exception. So
numpy makes the capsule, for an array that it never reads, and only the name of the device is changed in it.
"""

import ctypes
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from core.device.array import Array
from core.device.backend import driver

HOST = (1, 0)  # The type of a device, and its number.
DEVICES = {"cpu": HOST, "cuda": (2, 0)}

_contents_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _TensorHead(ctypes.Structure):
    """How a `DLTensor` begins."""

    _fields_ = (("data", ctypes.c_void_p), ("device", ctypes.c_int32 * 2))


class DeviceTensor:
    """An array in device memory, which `torch.from_dlpack` and its like take without a copy.

    The memory lives for as long as anything refers to it.
    """

    def __init__(self, storage: "Array[Any]", shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self.shape = shape
        self.dtype = np.dtype(dtype)
        self._storage = storage
        assert math.prod(shape) * self.dtype.itemsize == len(storage) * storage.element_size

    def __repr__(self) -> str:
        return f"DeviceTensor(shape={self.shape}, dtype={self.dtype}, device={driver().arch})"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """Download it."""
        if copy is False:
            raise ValueError("device memory cannot become a numpy array without a copy")
        return np.asarray(self._storage.to_numpy().view(self.dtype).reshape(self.shape), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return DEVICES[driver().arch]

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Give a capsule in the layout that every version can read, with values that any stream can."""
        own = self.__dlpack_device__()
        wanted = tuple(dl_device or own)
        if wanted == HOST and (copy or (own != HOST and copy is None)):
            return self.__array__().__dlpack__()
        if copy or wanted != own:
            raise BufferError(f"it can be shared on {driver().arch}, or copied to the host")
        driver().synchronize()
        capsule = np.asarray(_Unread(self._storage, self.shape, self.dtype)).__dlpack__()
        _TensorHead.from_address(_contents_of(capsule, b"dltensor")).device[:] = own
        return capsule


class _Unread:
    """Device memory that passes for the host's. An array of numpy's that is made of it keeps it alive."""

    def __init__(self, storage: "Array[Any]", shape: tuple[int, ...], dtype: np.dtype) -> None:
        self._storage = storage
        data = int(storage.address), False  # It is not read-only.
        self.__array_interface__ = {"version": 3, "data": data, "shape": shape, "typestr": dtype.str}
