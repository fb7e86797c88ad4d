"""Making glibc's heaps give freed memory back to the system."""

import ctypes
import sys

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # The parameters of `mallopt`.
MAX_FREE_TOP = 4 * 2**20
MAX_HEAP_BLOCK = 32 * 2**20  # Where glibc's own threshold ends up.


def limit_free_heap() -> None:
    """From now on, every heap of the process shrinks when more than `MAX_FREE_TOP` bytes at its top are free.

    Once large arrays have been freed, glibc lets that be 64 MB. A new thread takes over the arena of any that
    has ended, so threads that come and go leave as much in one arena after another, beyond `malloc_trim`.
    """
    if sys.platform == "linux":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_TRIM_THRESHOLD, MAX_FREE_TOP)
        # That stops the other threshold from adapting, and mapping each small array anew is slow.
        mallopt(M_MMAP_THRESHOLD, MAX_HEAP_BLOCK)
