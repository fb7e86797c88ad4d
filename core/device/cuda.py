"""An NVIDIA card as a device. Taichi uses the same primary context and the same default stream."""

import ctypes
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from cuda.bindings import driver as cu
from numpy.typing import NDArray

from core.device.cuda_library import library
from core.errors import DeviceError, OutOfDeviceMemoryError

DEFAULT_STREAM = 0
OLDEST_CARD = (5, 0)  # A compute capability.


def checked(result: tuple[Any, ...]) -> Any:
    """Give the value that a driver call returned, if any. Raises `DeviceError` if it failed."""
    status, *values = result
    if status != cu.CUresult.CUDA_SUCCESS:
        raise DeviceError(f"CUDA: {cu.cuGetErrorString(status)[1].decode()}")
    return values[0] if len(values) == 1 else values


class _Mark:
    """It owns an event, since not every mark is read: a renderer may be dropped, or a wave cut short."""

    def __init__(self, event: Any) -> None:
        self.event = event

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if not is_exiting():
            cu.cuEventDestroy(self.event)  # As with `free`, a failure is an earlier kernel's.


class CudaDriver:
    arch = "cuda"
    warp_size = 32
    stream = DEFAULT_STREAM  # Where kernels are launched.

    def __init__(self) -> None:
        checked(cu.cuInit(0))
        device = checked(cu.cuDeviceGet(0))
        self.name: str = checked(cu.cuDeviceGetName(256, device)).partition(b"\0")[0].decode()
        _require_capability(device, self.name)
        checked(cu.cuCtxSetCurrent(checked(cu.cuDevicePrimaryCtxRetain(device))))
        self.free_stacks()
        self._pool = _memory_pool(device)
        self._side_stream = checked(cu.cuStreamCreate(cu.CUstream_flags.CU_STREAM_NON_BLOCKING.value))
        self._event = checked(cu.cuEventCreate(cu.CUevent_flags.CU_EVENT_DISABLE_TIMING.value))

    def allocate(self, size: int) -> int:
        result = (
            cu.cuMemAllocFromPoolAsync(size, self._pool, DEFAULT_STREAM)
            if self._pool
            else cu.cuMemAlloc(size)
        )
        if result[0] == cu.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
            raise OutOfDeviceMemoryError(f"{self.name} has no room for another {size / 2**20:,.0f} MB")
        return int(checked(result))

    def free(self, address: int) -> None:
        # A failure here is an earlier kernel's, which the next checked call reports.
        if self._pool:
            cu.cuMemFreeAsync(address, DEFAULT_STREAM)
        else:
            cu.cuMemFree(address)

    def free_bytes(self) -> float:
        """The card counts all of the pool as taken, though what was freed into it can be used again."""
        self.synchronize()  # Freeing waits its turn in the stream.
        free, _ = checked(cu.cuMemGetInfo())
        return int(free) + (_unused_bytes(self._pool) if self._pool else 0)

    def trim(self) -> None:
        if not self._pool:
            return
        # Freeing waits its turn in the stream. As with `free`, a failure is an earlier kernel's.
        (status,) = cu.cuStreamSynchronize(DEFAULT_STREAM)
        if status == cu.CUresult.CUDA_SUCCESS and _unused_bytes(self._pool):
            checked(cu.cuMemPoolTrimTo(self._pool, 0))

    def free_stacks(self) -> None:
        """The card keeps a stack for every thread that it could run, and enlarges them as kernels need."""
        checked(cu.cuCtxSetLimit(cu.CUlimit.CU_LIMIT_STACK_SIZE, 0))

    def fill(self, address: int, size: int, byte: int) -> None:
        checked(cu.cuMemsetD8Async(address, byte, size, DEFAULT_STREAM))

    def upload(self, address: int, source: NDArray[Any]) -> None:
        checked(cu.cuMemcpyHtoD(address, source.ctypes.data, source.nbytes))

    def enqueue_upload(self, address: int, source: NDArray[Any]) -> None:
        checked(cu.cuMemcpyHtoDAsync(address, source.ctypes.data, source.nbytes, self.stream))

    def download(self, address: int, target: NDArray[Any]) -> None:
        checked(cu.cuMemcpyDtoH(target.ctypes.data, address, target.nbytes))

    @contextmanager
    def aside(self) -> Iterator[None]:
        _order(DEFAULT_STREAM, self._side_stream, self._event)
        self.stream = self._side_stream
        try:
            yield
        finally:
            self.stream = DEFAULT_STREAM

    def join(self) -> None:
        _order(self._side_stream, DEFAULT_STREAM, self._event)

    def synchronize(self) -> None:
        checked(cu.cuCtxSynchronize())

    def mark(self) -> _Mark:
        mark = _Mark(checked(cu.cuEventCreate(0)))
        checked(cu.cuEventRecord(mark.event, self.stream))
        return mark

    def milliseconds(self, start: _Mark, end: _Mark) -> float:
        checked(cu.cuEventSynchronize(end.event))
        # cuda-bindings offers only the version of this call that came with CUDA 12.8.
        elapsed = ctypes.c_float()
        events = (ctypes.c_void_p(int(mark.event)) for mark in (start, end))
        status = library().cuEventElapsedTime(ctypes.byref(elapsed), *events)
        checked((cu.CUresult(status),))
        return elapsed.value


def _require_capability(device: Any, name: str) -> None:
    attribute = cu.CUdevice_attribute
    major = checked(cu.cuDeviceGetAttribute(attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device))
    minor = checked(cu.cuDeviceGetAttribute(attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device))
    if (major, minor) < OLDEST_CARD:
        raise DeviceError(
            f"{name} has compute capability {major}.{minor}, and Wavelight needs "
            f"{OLDEST_CARD[0]}.{OLDEST_CARD[1]}: a GeForce GTX 900 or later"
        )


def _order(first: Any, then: Any, event: Any) -> None:
    """Make what is launched on `then` from now on wait for what has been launched on `first`."""
    checked(cu.cuEventRecord(event, first))
    checked(cu.cuStreamWaitEvent(then, event, 0))


def _memory_pool(device: Any) -> Any:
    """Create a memory pool, or give None on a card without them, such as some virtual GPUs.

    Without one, allocating and freeing take longer than building a BVH.
    """
    supported = cu.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED
    if not checked(cu.cuDeviceGetAttribute(supported, device)):
        return None
    properties = cu.CUmemPoolProps()
    properties.allocType = cu.CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED
    properties.location.type = cu.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE
    properties.location.id = int(device)
    pool = checked(cu.cuMemPoolCreate(properties))
    keep_all = cu.CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, cu.cuuint64_t(2**64 - 1)
    checked(cu.cuMemPoolSetAttribute(pool, *keep_all))
    return pool


def _unused_bytes(pool: Any) -> int:
    attribute = cu.CUmemPool_attribute
    reserved = checked(cu.cuMemPoolGetAttribute(pool, attribute.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT))
    used = checked(cu.cuMemPoolGetAttribute(pool, attribute.CU_MEMPOOL_ATTR_USED_MEM_CURRENT))
    return int(reserved) - int(used)
