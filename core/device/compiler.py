"""`func` and `kernel`: Taichi's compiler, behind decorators that understand records and plain annotations."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial, wraps
from typing import Any, Generic, ParamSpec, TypeVar

from core.device import backend, compile_jobs, layout
from core.device.batching import in_batches, one_by_one
from core.device.compile_jobs import CompileJob
from core.device.compile_time import compiling, timed_as_compiling
from core.device.language import u64
from core.device.ptx import Ptx, compile_ptx
from core.device.record import only_statics
from core.device.source import Source, TaichiKernel
from core.errors import DeviceError
from core.kernel_cache.folders import is_yet_to_be_made, remembered

P = ParamSpec("P")
T = TypeVar("T")
Launch = Callable[[bytes], None]
Registers = int | Callable[..., int]  # A function gets the kernel's arguments, and may heed `Static` fields.

MAX_REGISTERS = 255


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
        compile_jobs.kernels[function.__module__, function.__qualname__] = self

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> None:
        """Launch it. On CUDA this returns at once."""
        backend.require_unforked()
        given: tuple[Any, ...] = self._source.signature.bind(*args, **kwargs).args if kwargs else args
        packed = b"".join([pack(value) for pack, value in zip(self._packers, given, strict=True)])
        packed += bytes(len(packed) % 8)
        variant = tuple([given[index].variant for index in self._with_statics])
        if (jobs := compile_jobs.collected) is not None:
            self.add_job_if_missing(variant, len(packed), jobs)
            if jobs:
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
