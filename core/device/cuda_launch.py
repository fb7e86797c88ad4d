"""Launching a kernel's loops on CUDA. Threads stride over the turns, so any number of them will do."""

import ctypes
from functools import cache

from cuda.bindings import driver as cu

from core.device import backend
from core.device.cuda import checked
from core.device.ptx import BLOCK, HEADER, Ptx

# Of the blocks that fit on the card at once. With more, a multiprocessor that finishes early gets another.
BLOCKS_PER_PLACE = 8


class CudaLaunch:
    def __init__(self, ptx: Ptx, size: int) -> None:
        """`size` is that of the packed arguments."""
        module = checked(cu.cuModuleLoadData(ptx.text.encode() + b"\0"))
        self._function = checked(cu.cuModuleGetFunction(module, ptx.entry.encode()))
        places = checked(cu.cuOccupancyMaxActiveBlocksPerMultiprocessor(self._function, BLOCK, 0))
        most = BLOCKS_PER_PLACE * places * _multiprocessors()
        self._blocks = [most if turns is None else max(-(-turns // BLOCK), 1) for turns in ptx.turns]
        self._arguments = (ctypes.c_uint64 * ((HEADER + size) // 8))()
        self._packed = memoryview(self._arguments).cast("B")[HEADER:]
        self._pointer = ctypes.c_void_p(ctypes.addressof(self._arguments))

    def __call__(self, packed: bytes) -> None:
        self._packed[:] = packed
        stream = backend.driver().stream
        pointers = ctypes.addressof(self._pointer)
        for number, blocks in enumerate(self._blocks, 1):
            self._arguments[0] = number
            checked(cu.cuLaunchKernel(self._function, blocks, 1, 1, BLOCK, 1, 1, 0, stream, pointers, 0))


@cache
def _multiprocessors() -> int:
    count = cu.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
    return int(checked(cu.cuDeviceGetAttribute(count, checked(cu.cuCtxGetDevice()))))
