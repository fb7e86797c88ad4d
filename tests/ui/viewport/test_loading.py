"""The threads that read files leave no memory behind."""

import subprocess
import sys

import pytest

from core.kernel_cache.folders import CORE

# The heaps of a process that has run other tests have room already, and so would not grow.
LOAD_SIDE_BY_SIDE = """
import mmap, threading
from pathlib import Path
from ui.viewport.loading import Loading, wait_for_loading

MB = 2**20
together = threading.Barrier(4)

def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE // MB

def load():
    together.wait()  # Each thread then has an arena of its own.
    for _ in range(2):  # The first block teaches glibc to take such blocks from the heap.
        size = len(b"x" * (24 * MB))
    together.wait()
    return size // MB

before = resident_mb()
loadings = [Loading("a file", load) for _ in range(together.parties)]
wait_for_loading()
print(sum(loading.result() for loading in loadings), resident_mb() - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the arenas are glibc's")
def test_what_a_loading_has_freed_is_no_longer_resident():
    output = subprocess.check_output([sys.executable, "-c", LOAD_SIDE_BY_SIDE], cwd=CORE.parent, text=True)
    used_mb, kept_mb = map(int, output.split())
    assert used_mb == 96
    assert kept_mb < 8
