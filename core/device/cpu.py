"""The CPU as a device. Its kernels finish before their launch returns."""

import ctypes
import math
import os
import time
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

CACHE_LINE = 64


class CpuDriver:
    arch = "cpu"
    warp_size = 1
    stream: Any = None

    def __init__(self) -> None:
        self.name = f"CPU, {os.environ.get('TI_CPU_MAX_NUM_THREADS') or os.cpu_count()} threads"
        self._blocks: dict[int, NDArray[np.uint8]] = {}

    def allocate(self, size: int) -> int:
        block = np.empty(size + CACHE_LINE, np.uint8)
        address: int = block.ctypes.data + -block.ctypes.data % CACHE_LINE
        self._blocks[address] = block
        return address

    def free(self, address: int) -> None:
        del self._blocks[address]

    def free_bytes(self) -> float:
        return math.inf

    def trim(self) -> None:
        pass

    def free_stacks(self) -> None:
        pass

    def fill(self, address: int, size: int, byte: int) -> None:
        ctypes.memset(address, byte, size)

    def upload(self, address: int, source: NDArray[Any]) -> None:
        ctypes.memmove(address, source.ctypes.data, source.nbytes)

    def enqueue_upload(self, address: int, source: NDArray[Any]) -> None:
        self.upload(address, source)

    def download(self, address: int, target: NDArray[Any]) -> None:
        ctypes.memmove(target.ctypes.data, address, target.nbytes)

    def aside(self) -> AbstractContextManager[None]:
        return nullcontext()

    def join(self) -> None:
        pass

    def synchronize(self) -> None:
        pass

    def mark(self) -> float:
        return time.perf_counter()

    def milliseconds(self, start: float, end: float) -> float:
        return 1e3 * (end - start)
