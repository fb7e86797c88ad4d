"""`func` and `kernel`: Taichi's compiler, behind decorators that understand records and plain annotations."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial, wraps
from importlib import import_module
from typing import Any, Generic, ParamSpec, TypeVar

from core.device import backend, layout
from core.device.batching import in_batches, one_by_one
from core.device.language import u64
from core.device.ptx import Ptx, compile_ptx
from core.device.record import only_statics
from core.device.source import Source, TaichiKernel
from core.errors import DeviceError
from core.kernel_cache.folders import is_yet_to_be_made, remembered
from core.util.garbage_collection import collector_paused

P = ParamSpec("P")
T = TypeVar("T")
Launch = Callable[[bytes], None]
Registers = int | Callable[..., int]  # A function gets the kernel's arguments, and may heed `Static` fields.

MAX_REGISTERS = 255

# Called before any kernel is compiled, which holds up the whole process for a moment or for seconds. On CUDA,
# the process is in another folder for that time.
before_compiling: list[Callable[[], None]] = []

_compile_seconds = 0.0
_kernels: dict[tuple[str, str], "Kernel[Any]"] = {}  # By their modules and names.
_jobs: "list[CompileJob] | None" = None  # While they are being collected.


def compile_seconds() -> float:
    """The time that this process has spent on compiling kernels, or on loading them from the cache."""
    return _compile_seconds


def work_clock() -> float:
    """Read a clock, in seconds, that stands still while kernels compile."""
    return time.perf_counter() - _compile_seconds


def func(function: Callable[P, T]) -> Callable[P, T]:
    """A device function, which is inlined wherever it is called.

    Scalars and vectors are passed by value, and records by reference. It can return only at its end, or
    under `if static(...)`.
    """
    source = Source(function)

    @wraps(function)
    def inline(*args: P.args, **kwargs: P.kwargs) -> T:
        is_complete = len(args) == len(source.kinds) and not kwargs
        result: T = source.inline(args if is_complete else source.signature.bind(*args, **kwargs).args)
        return result

    vars(inline)["_is_wrapped_kernel"] = True  # Or else Taichi words a warning at each call.
    return inline


def kernel(function: Callable[P, None]) -> "Kernel[P]":
    """A function that the host launches. Each of its outermost loops runs in parallel, one after another."""
    return Kernel(function, MAX_REGISTERS)


def kernel_within(
    registers: Registers, pushes_to: Sequence[str] = ()
) -> Callable[[Callable[P, None]], "Kernel[P]"]:
    """A `kernel` with fewer registers a thread on CUDA, so that more threads can hide each other's waits.

    `pushes_to` names the parameters that are queues, to which a CPU's threads then append in batches.
    """
    return partial(Kernel, registers=registers, pushes_to=pushes_to)


@dataclass(frozen=True)
class CompileJob:
    """All that a process needs to compile one kernel for CUDA."""

    module: str
    name: str
    variant: tuple[Any, ...]
    size: int  # Of the packed arguments.

    def run(self) -> None:
        """Put the kernel into the cache of PTX, and into the driver's own."""
        import_module(self.module)
        _kernels[self.module, self.name].for_cuda(self.variant, self.size)


def missing_kernels(module: str, static: object) -> list[CompileJob]:
    """List a module's kernels that the cache lacks, where each of their `Static` fields has that value."""
    jobs: list[CompileJob] = []
    for (home, _), found in _kernels.items():
        if home == module:
            found.add_job_if_missing(*found.variant_and_size(static), jobs)
    return jobs


@contextmanager
def collecting_jobs() -> Iterator[list[CompileJob]]:
    """List the kernels that the cache lacks, in place of compiling them. From the first on, none runs."""
    global _jobs
    _jobs = []
    try:
        yield _jobs
    finally:
        _jobs = None


class Kernel(Generic[P]):
    """Compiles at its first launch, and again only for other `Static` fields in its arguments."""

    def __init__(
        self, function: Callable[P, None], registers: Registers, pushes_to: Sequence[str] = ()
    ) -> None:
        self._source = Source(function)
        self._registers = registers
        self._pushes_to = pushes_to
        kinds = self._source.kinds
        self._packers = [layout.packer(kind) for kind in kinds]
        self._with_statics = [index for index, kind in enumerate(kinds) if getattr(kind, "_static_paths", ())]
        self._compiled: dict[tuple[Any, ...], Launch] = {}
        _kernels[function.__module__, function.__qualname__] = self

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> None:
        """Launch it. On CUDA this returns at once."""
        backend.require_unforked()
        given: tuple[Any, ...] = self._source.signature.bind(*args, **kwargs).args if kwargs else args
        packed = b"".join([pack(value) for pack, value in zip(self._packers, given, strict=True)])
        packed += bytes(len(packed) % 8)
        variant = tuple([given[index].variant for index in self._with_statics])
        if _jobs is not None:
            self.add_job_if_missing(variant, len(packed), _jobs)
            if _jobs:
                return
        if launch := self._compiled.get(variant):
            launch(packed)
            return
        compile_for = self.for_cuda if backend.driver().arch == "cuda" else self._for_cpu
        with timed_as_compiling():
            self._compiled[variant] = compile_for(variant, len(packed))
            self._compiled[variant](packed)

    def for_cuda(self, variant: tuple[Any, ...], size: int) -> Launch:
        from core.device.cuda_launch import CudaLaunch

        def compiled() -> dict[str, Any]:
            like = self._arguments_like(variant)
            registers = self._registers(*like) if callable(self._registers) else self._registers
            with compiling():
                return asdict(compile_ptx(self._source, like, size, registers))

        return CudaLaunch(Ptx(**remembered(*self._place_in_cache(variant), compiled)), size)

    def add_job_if_missing(self, variant: tuple[Any, ...], size: int, jobs: list[CompileJob]) -> None:
        if variant not in self._compiled and backend.driver().arch == "cuda":
            function = self._source.func
            job = CompileJob(function.__module__, function.__qualname__, variant, size)
            if job not in jobs and is_yet_to_be_made(*self._place_in_cache(variant)):
                jobs.append(job)

    def variant_and_size(self, static: object) -> tuple[tuple[Any, ...], int]:
        """Give those of arguments whose `Static` fields all have that value."""
        kinds = self._source.kinds
        size = layout.size_of(*kinds)
        variant = tuple((static,) * len(kinds[index]._static_paths) for index in self._with_statics)
        return variant, size + size % 8

    def _for_cpu(self, variant: tuple[Any, ...], size: int) -> Launch:
        def body(arguments: list[Any]) -> None:
            words = (word for argument in arguments for word in layout.to_words(u64, argument))
            rewrite = partial(in_batches, self._pushes_to)
            self._source.trace_as_kernel(words, like, rewrite, _one_by_one=one_by_one)

        like = self._arguments_like(variant)
        with compiling():
            return TaichiKernel(self._source.func.__name__, size // 8, body)

    def _arguments_like(self, variant: tuple[Any, ...]) -> list[Any]:
        """Give arguments that hold nothing but these `Static` values."""
        statics = (value for of_argument in variant for value in of_argument)
        return [only_statics(kind, statics) for kind in self._source.kinds]

    def _place_in_cache(self, variant: tuple[Any, ...]) -> tuple[str, str]:
        function = self._source.func
        key = repr((function.__qualname__, spelled(variant), backend.driver().name, backend.COMPILER_VERSION))
        return function.__code__.co_filename, key


def spelled(variant: tuple[Any, ...]) -> str:
    """The `Static` values as text that is the same in every process. A function goes by its name."""
    text = re.sub(r"(<function \S+) at 0x\w+>", r"\1>", repr(variant))  # Most variants have none.
    if re.search(r"\b0x[0-9a-fA-F]+", text):
        raise DeviceError(f"a Static value is known only by its address, so it cannot name a kernel: {text}")
    return text


@contextmanager
def timed_as_compiling() -> Iterator[None]:
    """The block's time counts towards `compile_seconds`."""
    global _compile_seconds
    start = time.perf_counter()
    yield
    _compile_seconds += time.perf_counter() - start


@contextmanager
def compiling() -> Iterator[None]:
    """Taichi may compile in this block."""
    for announce in before_compiling:
        announce()
    backend.start_compiler()
    with collector_paused():
        yield
