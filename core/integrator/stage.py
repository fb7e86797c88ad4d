"""Declaring a stage. Its one function serves as a kernel of its own, and as a part of the megakernel."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Literal, ParamSpec, TypeVar

from core.device import func, kernel_within
from core.device.compiler import MAX_REGISTERS

P = ParamSpec("P")
T = TypeVar("T")

Counted = Literal["paths", "shadow_rays", None]

SUMMARIES: dict[str, str] = {}  # By a stage's name, the first line of its file. The profiler shows it.


@dataclass(frozen=True)
class Stage(Generic[P, T]):
    """A step of the loop. Only a `Scheduler` runs one."""

    name: str  # In the profiler and in `--timing`.
    launch: Callable[P, T]  # On the host, over queues in device memory.
    inline: Callable[P, T]  # While the megakernel compiles, over queues in one thread's registers.
    counted: Counted  # The queue whose length the profiler shows beside its time. None is not timed.
    # Whether it may run beside the last bounce's shadow rays. It must then leave alone all that those use:
    # the shadow queue, the paths' contributions and their volume state.
    overlaps: bool

    def __post_init__(self) -> None:
        SUMMARIES[self.name] = (sys.modules[self.inline.__module__].__doc__ or "").partition("\n")[0]


def stage(
    *,
    registers: int = MAX_REGISTERS,
    counted: Counted = "paths",
    overlaps: bool = False,
    pushes_to: tuple[str, ...] = (),
) -> Callable[[Callable[P, None]], Stage[P, None]]:
    """Make a stage of device code. `registers` and `pushes_to` are as in `kernel_within`."""

    def declare(function: Callable[P, None]) -> Stage[P, None]:
        launch = kernel_within(registers, pushes_to)(function)
        return Stage(function.__name__, launch, func(function), counted, overlaps)

    return declare


def host_stage(
    *, name: str | None = None, counted: Counted = "paths", overlaps: bool = False
) -> Callable[[Callable[P, T]], Stage[P, T]]:
    """Make a stage of plain Python, which hands its work to other kernels."""

    def declare(function: Callable[P, T]) -> Stage[P, T]:
        return Stage(name or function.__name__, function, function, counted, overlaps)

    return declare
