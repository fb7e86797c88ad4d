"""Running device functions as the programs of an OptiX pipeline.

Taichi compiles each as it does a kernel, and its PTX is patched for OptiX. So a program shares its code with
the kernels, and reads its arguments from the launch's parameters.
"""

import re
from collections.abc import Callable
from ctypes import c_uint32, c_uint64
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from core.device import backend, intrinsics, layout
from core.device.array import Array
from core.device.bitcode import OPTIX_BITCODE
from core.device.compile_time import compiling, timed_as_compiling
from core.device.compiler import func, spelled
from core.device.language import u32
from core.device.optix import abi
from core.device.optix.abi import Function, call, context
from core.device.optix.accel import RECORD_FLAGS
from core.device.optix.intrinsics import PAYLOAD_WORDS
from core.device.ptx import ARGUMENT, printed
from core.device.record import Record, Static
from core.errors import DeviceError
from core.kernel_cache.folders import remembered

Program = Callable[[Any], None]

# The values of OptiX's enumerations.
RAY_GENERATION, MISS, HIT_GROUP = 0x2421, 0x2422, 0x2424
FULL_OPTIMIZATION, NO_DEBUGGING = 0x2343, 0x2350
ONE_LEVEL_OF_INSTANCES = 1 << 1
TRIANGLES_AND_BOXES = 1 << 31 | 1 << 0
RECORD_SIZE = 32  # Of the shader binding table, whose records have only a header.

_OPTIONS = abi.PipelineOptions(
    graphs=ONE_LEVEL_OF_INSTANCES,
    payload_words=PAYLOAD_WORDS,
    attribute_words=2,  # A triangle's barycentric coordinates.
    parameters=b"parameters",
    primitives=TRIANGLES_AND_BOXES,
)


class Programs(NamedTuple):
    """Device functions that each take the launch's parameters. Their names are OptiX's. A miss runs none."""

    raygen: Program
    anyhit: Program
    closesthit: Program
    intersection: Program


class Pipeline:
    """Compiles at its first launch, and again only for parameters of another type or variant."""

    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._linked: dict[tuple[Any, ...], _LinkedPipeline] = {}

    def launch(self, parameters: Record, width: int) -> None:
        """Run the ray generation program that many times. This returns at once."""
        variant = type(parameters).__qualname__, *parameters.variant
        if variant not in self._linked:
            with timed_as_compiling():
                self._linked[variant] = _LinkedPipeline(self._programs, parameters, variant)
        if width:
            self._linked[variant].launch(bytes(parameters), width)


class _LinkedPipeline:
    def __init__(self, programs: Programs, like: Record, variant: tuple[Any, ...]) -> None:
        raygen, any_hit, closest_hit, intersection = (
            _module(f"__{kind}__main", program, like, variant) for kind, program in programs._asdict().items()
        )
        groups = _groups(
            abi.ProgramGroup(RAY_GENERATION, 0, *raygen),
            abi.ProgramGroup(MISS),
            abi.ProgramGroup(HIT_GROUP, 0, *closest_hit, *any_hit),
            abi.ProgramGroup(HIT_GROUP, 0, *closest_hit, *any_hit, *intersection),
        )
        self._handle = c_uint64()
        max_depth = c_uint32(1)  # Only the ray generation program traces.
        call(
            Function.PIPELINE_CREATE, context(), _OPTIONS, max_depth, groups, len(groups), 0, 0, self._handle
        )

        # The shader binding table names the programs for each record of a tree, as `accel` numbers them.
        start, miss, triangles, boxes = groups
        hit_groups = [triangles] * len(RECORD_FLAGS) + [boxes] * len(RECORD_FLAGS)
        self._records = _records([start, miss, *hit_groups])
        self._table = abi.ShaderBindingTable(
            ray_generation=self._records.address,
            misses=self._records.address + RECORD_SIZE,
            miss_stride=RECORD_SIZE,
            miss_count=1,
            hit_groups=self._records.address + 2 * RECORD_SIZE,
            hit_group_stride=RECORD_SIZE,
            hit_group_count=len(hit_groups),
        )
        self._parameters = Array[u32].empty(len(bytes(like)) // layout.WORD)

    def launch(self, packed: bytes, width: int) -> None:
        driver = backend.driver()
        address = self._parameters.address
        driver.enqueue_upload(address, np.frombuffer(packed, np.uint8))
        stream = int(driver.stream)
        call(Function.LAUNCH, self._handle.value, stream, address, len(packed), self._table, width, 1, 1)


def _module(entry: str, program: Program, like: Record, variant: tuple[Any, ...]) -> tuple[int, bytes]:
    """Give the module of one program, and the name of its entry."""
    compiler = backend.driver().name, backend.COMPILER_VERSION, OPTIX_BITCODE.read_bytes()
    key = repr((program.__module__, program.__qualname__, spelled(variant), *compiler))
    text = remembered(__file__, key, partial(_compiled, entry, program, like)).encode()
    options = abi.ModuleOptions(optimization=FULL_OPTIMIZATION, debugging=NO_DEBUGGING)
    module = c_uint64()
    call(Function.MODULE_CREATE, context(), options, _OPTIONS, text, len(text), 0, 0, module)
    return module.value, entry.encode()


def _compiled(entry: str, program: Program, like: Record) -> str:
    def body() -> None:
        _unless_printing(program, layout.from_words(type(like), map(intrinsics.argument, count(1)), like))

    with compiling():
        return patch(entry, printed(program.__name__, body), len(bytes(like)))


@func
def _unless_printing(program: Static[Program], parameters: Record) -> None:
    """Taichi prints PTX only by launching it, and all arguments are 0 then."""
    if intrinsics.argument(0) != 0:
        program(parameters)


def patch(entry: str, text: str, size: int) -> str:
    """Make a kernel a program, whose parameters take `size` bytes. Raises `DeviceError` on failure."""

    def load(marker: re.Match[str]) -> str:
        register, word = marker[1], int(marker[2])
        if word == 0:
            return f"mov.b32 {register}, 1;"
        return f"ld.const.b32 {register}, [parameters+{layout.WORD * (word - 1)}];"

    head = f".visible .const .align 8 .b8 parameters[{size}];\n.visible .entry {entry}()\n"
    text = re.sub(ARGUMENT, load, text.rstrip("\0").replace("// optix ", ""))
    text, found = re.subn(r"\.visible \.entry [^{]*", head, text)
    if found != 1 or "// argument" in text:
        raise DeviceError(f"cannot patch the PTX of the program {entry}")
    return re.sub(r"\s*//.*", "", text)  # Comments name the kernel, and would defeat OptiX's own cache.


def _groups(*wanted: Any) -> Any:
    groups = (c_uint64 * len(wanted))()
    no_options = c_uint64(0)
    descriptions = (abi.ProgramGroup * len(wanted))(*wanted)
    call(Function.PROGRAM_GROUP_CREATE, context(), descriptions, len(wanted), no_options, 0, 0, groups)
    return groups


def _records(groups: list[int]) -> Array[u32]:
    headers = np.zeros((len(groups), RECORD_SIZE // layout.WORD), np.uint32)
    for group, header in zip(groups, headers, strict=True):
        call(Function.SBT_RECORD_PACK_HEADER, group, header.ctypes.data)
    return Array[u32].of(headers)
