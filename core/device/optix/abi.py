"""The binary interface of OptiX 8.0: finding the library, its functions, and the structs that they take.

Later drivers go on offering this version. A struct lists its fields as far as they are used, and zeros fill
the rest.
"""

import ctypes
import os
import sys
from collections import deque
from contextlib import suppress
from ctypes import Structure, c_char_p, c_int, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any

from core.device.backend import driver
from core.errors import DeviceError, OptixError
from core.kernel_cache.folders import cache_folder

LIBRARY = "nvoptix.dll" if sys.platform == "win32" else "libnvoptix.so.1"
VERSION = 87
OLDEST_DRIVER = 535
TABLE_LENGTH = 48
CURRENT_CUDA_CONTEXT = 0
LOG_ERRORS = 2  # A level of the log.
DISPLAY_ADAPTERS = r"SYSTEM\CurrentControlSet\Control\Class\{4d36e968-e325-11ce-bfc1-08002be10318}"


class Function(IntEnum):
    """The places of functions in the library's table."""

    GET_ERROR_NAME = 0
    DEVICE_CONTEXT_CREATE = 2
    DEVICE_CONTEXT_SET_CACHE_LOCATION = 7
    MODULE_CREATE = 12
    PROGRAM_GROUP_CREATE = 18
    PIPELINE_CREATE = 21
    ACCEL_COMPUTE_MEMORY_USAGE = 24
    ACCEL_BUILD = 25
    ACCEL_COMPACT = 29
    SBT_RECORD_PACK_HEADER = 38
    LAUNCH = 39


def _struct(size: int, /, **fields: Any) -> type[Structure]:
    listed = list(fields.items())
    used = ctypes.sizeof(type("Used", (Structure,), {"_fields_": listed}))
    return type("Struct", (Structure,), {"_fields_": [*listed, ("zeros", ctypes.c_char * (size - used))]})


Logger = ctypes.CFUNCTYPE(None, c_uint32, c_char_p, c_char_p, c_void_p)
ContextOptions = _struct(24, logger=Logger, logger_data=c_void_p, log_level=c_int)
ModuleOptions = _struct(40, max_registers=c_int, optimization=c_int, debugging=c_int)
PipelineOptions = _struct(
    40,
    motion_blur=c_int,
    graphs=c_uint32,
    payload_words=c_int,
    attribute_words=c_int,
    exceptions=c_uint32,
    parameters=c_char_p,
    primitives=c_uint32,
)
ProgramGroup = _struct(
    56,
    kind=c_int,
    flags=c_uint32,
    module=c_uint64,  # Of the ray generation, miss or closest-hit program.
    entry=c_char_p,
    any_hit_module=c_uint64,
    any_hit_entry=c_char_p,
    intersection_module=c_uint64,
    intersection_entry=c_char_p,
)
ShaderBindingTable = _struct(
    64,
    ray_generation=c_uint64,
    exception=c_uint64,
    misses=c_uint64,
    miss_stride=c_uint32,
    miss_count=c_uint32,
    hit_groups=c_uint64,
    hit_group_stride=c_uint32,
    hit_group_count=c_uint32,
)
BuildOptions = _struct(20, flags=c_uint32, operation=c_int)
BufferSizes = _struct(24, output=c_uint64, scratch=c_uint64)
EmittedProperty = _struct(16, address=c_uint64, kind=c_int)

# A build's input is a kind and a union. Each of its primitives has one of its records of the binding table.
_RECORDS = {
    "record_flags": ctypes.POINTER(c_uint32),
    "record_count": c_uint32,
    "record_indices": c_uint64,
    "record_index_size": c_uint32,
    "record_index_stride": c_uint32,
    "first_primitive": c_uint32,
}
TriangleInput = _struct(
    1032,
    kind=c_int,
    vertex_buffers=ctypes.POINTER(c_uint64),
    vertex_count=c_uint32,
    vertex_format=c_int,
    vertex_stride=c_uint32,
    indices=c_uint64,
    index_count=c_uint32,
    index_format=c_int,
    index_stride=c_uint32,
    transform=c_uint64,
    **_RECORDS,
)
BoxInput = _struct(
    1032, kind=c_int, box_buffers=ctypes.POINTER(c_uint64), box_count=c_uint32, stride=c_uint32, **_RECORDS
)
InstanceInput = _struct(1032, kind=c_int, instances=c_uint64, instance_count=c_uint32)

_errors: deque[str] = deque(maxlen=3)  # What the library has logged since the last failure.
_logger = Logger(lambda level, tag, text, data: _errors.append(text.decode(errors="replace").strip()))


def call(function: Function, *arguments: Any) -> None:
    """Pass integers as 64 bits, bytes as they are, and all else by reference. Raises `OptixError`."""
    passed = [
        c_uint64(value) if isinstance(value, int) else value if type(value) is bytes else ctypes.byref(value)
        for value in arguments
    ]
    try:
        status = ctypes.CFUNCTYPE(c_int)(function_table()[function])(*passed)
    except OSError as error:  # On Windows, ctypes catches an access violation.
        raise OptixError(f"{function.name.lower()} failed: {error}") from error
    if status:
        name = ctypes.CFUNCTYPE(c_char_p, c_int)(function_table()[Function.GET_ERROR_NAME])(status)
        causes = [name.decode(), *_errors]
        _errors.clear()
        raise OptixError(f"{function.name.lower()} failed: {': '.join(causes)}")


@cache
def context() -> int:
    """Start OptiX in the device's CUDA context. Raises `DeviceError`."""
    handle = c_uint64()
    options = ContextOptions(logger=_logger, log_level=LOG_ERRORS)
    call(Function.DEVICE_CONTEXT_CREATE, CURRENT_CUDA_CONTEXT, options, handle)
    folder = cache_folder()
    if folder and str(folder).isascii():  # It names no encoding. Its default is a folder of the driver's.
        with suppress(DeviceError):  # Then it compiles its programs at every start.
            call(Function.DEVICE_CONTEXT_SET_CACHE_LOCATION, handle.value, os.fsencode(folder / "optix"))
    return handle.value


@cache
def function_table() -> list[int]:
    """Load the library. Raises `DeviceError` if it is missing or too old."""
    table = (c_void_p * TABLE_LENGTH)()
    if _library().optixQueryFunctionTable(VERSION, 0, None, None, table, c_uint64(ctypes.sizeof(table))):
        raise DeviceError(f"the NVIDIA driver lacks OptiX 8.0: install driver {OLDEST_DRIVER} or later")
    return list(table)


def _library() -> ctypes.CDLL:
    if driver().arch != "cuda":
        raise DeviceError("it needs an NVIDIA card, and this process renders on the CPU")
    for path in (LIBRARY, *(folder / LIBRARY for folder in _driver_folders())):
        with suppress(OSError):
            return ctypes.CDLL(str(path))
    raise DeviceError(f"the NVIDIA driver's {LIBRARY} was not found")


def _driver_folders() -> list[Path]:
    """Windows keeps the library beside a card's OpenGL driver, which the registry names."""
    folders: list[Path] = []
    if sys.platform == "win32":
        import winreg

        with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, DISPLAY_ADAPTERS) as adapters:
            for index in range(winreg.QueryInfoKey(adapters)[0]):
                with suppress(OSError), winreg.OpenKey(adapters, winreg.EnumKey(adapters, index)) as adapter:
                    names, _ = winreg.QueryValueEx(adapter, "OpenGLDriverName")
                    folders += [Path(name).parent for name in ([names] if isinstance(names, str) else names)]
    return folders
