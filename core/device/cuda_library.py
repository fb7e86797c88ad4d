"""The NVIDIA driver's own library: loading it, checking its age, and making Taichi find it."""

import ctypes
import os
import struct
import sys
from functools import cache

from core.errors import DeviceError

LIBRARY = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
TAICHIS_NAME = "libcuda.so"
OLDEST_CUDA = (12, 0)  # cuda-bindings looks its functions up with a call that came then.
OLDEST_DRIVER = 528 if sys.platform == "win32" else 525  # The first whole series with that CUDA.


@cache
def library() -> ctypes.CDLL:
    """Load the driver. Raises `DeviceError` if it is missing or too old."""
    try:
        loaded = ctypes.CDLL(LIBRARY)
    except OSError as error:
        raise DeviceError("no NVIDIA driver was found") from error
    major, minor = _version_of(loaded)
    if (major, minor) < OLDEST_CUDA:
        raise DeviceError(
            f"the NVIDIA driver is for CUDA {major}.{minor}, and Wavelight needs "
            f"{OLDEST_CUDA[0]}.{OLDEST_CUDA[1]}: install driver {OLDEST_DRIVER} or later"
        )
    return loaded


def cuda_version() -> tuple[int, int]:
    return _version_of(library())


def _version_of(loaded: ctypes.CDLL) -> tuple[int, int]:
    version = ctypes.c_int()
    loaded.cuDriverGetVersion(ctypes.byref(version))
    return divmod(version.value // 10, 100)


def show_to_taichi() -> None:
    """Load an alias of the driver under the name that Taichi asks for, which WSL2 and containers may lack."""
    if sys.platform == "linux":
        file = os.memfd_create(TAICHIS_NAME)  # It stays open, since the loader remembers its number.
        os.write(file, _alias(TAICHIS_NAME, LIBRARY))
        ctypes.CDLL(f"/proc/self/fd/{file}")


def _alias(name: str, target: str) -> bytes:
    """Make an x86-64 ELF library without code. Its symbols are those of `target`, on which it depends."""
    header, segment, entry = (struct.Struct(f) for f in ("<4s4B8xHHIQQQI6H", "<II6Q", "<QQ"))
    shared_object, x86_64, read_write = 3, 62, 6
    pt_load, pt_dynamic, pt_gnu_stack = 1, 2, 0x6474E551
    dt_null, dt_needed, dt_strtab, dt_symtab, dt_soname = 0, 1, 5, 6, 14

    # After the headers come the null symbol, the names, and the dynamic section.
    symbols = bytes(24)
    names = f"\0{name}\0{target}\0".encode().ljust(64, b"\0")
    symbols_at = header.size + 3 * segment.size
    names_at = symbols_at + len(symbols)
    dynamic_at = names_at + len(names)
    tags = {dt_soname: 1, dt_needed: len(name) + 2, dt_strtab: names_at, dt_symtab: symbols_at, dt_null: 0}
    dynamic = b"".join(entry.pack(*tag) for tag in tags.items())
    size = dynamic_at + len(dynamic)

    identity = b"\x7fELF", 2, 1, 1, 0  # 64 bits, little-endian, version 1, System V.
    tables = header.size, 0, 0, header.size, segment.size, 3, 0, 0, 0  # Three segments, and no sections.
    headers = [
        header.pack(*identity, shared_object, x86_64, 1, 0, *tables),
        segment.pack(pt_load, read_write, 0, 0, 0, size, size, 4096),
        segment.pack(pt_dynamic, read_write, *[dynamic_at] * 3, len(dynamic), len(dynamic), 8),
        segment.pack(pt_gnu_stack, read_write, 0, 0, 0, 0, 0, 16),
    ]
    return b"".join([*headers, symbols, names, dynamic])
