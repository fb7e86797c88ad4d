"""Listing the kernels that CUDA's cache lacks, as jobs that another process can do. See `together`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from core.device.compiler import Kernel

kernels: dict[tuple[str, str], "Kernel[Any]"] = {}  # Each enters itself, by its module and name.
collected: "list[CompileJob] | None" = None  # The jobs so far, within `collecting_jobs`.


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
        kernels[self.module, self.name].for_cuda(self.variant, self.size)


def missing_kernels(module: str, static: object) -> list[CompileJob]:
    """List a module's kernels that the cache lacks, where each of their `Static` fields has that value."""
    jobs: list[CompileJob] = []
    for (home, _), found in kernels.items():
        if home == module:
            found.add_job_if_missing(*found.variant_and_size(static), jobs)
    return jobs


@contextmanager
def collecting_jobs() -> Iterator[list[CompileJob]]:
    """List the kernels that the cache lacks, in place of compiling them. From the first on, none runs."""
    global collected
    collected = []
    try:
        yield collected
    finally:
        collected = None
