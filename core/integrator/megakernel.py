"""The alternative to a wavefront: one thread takes a path through all the stages, bounce after bounce.

The kernel is the loop's own `trace_bounce`, run while compiling with a scheduler that inlines each stage. Its
queues hold one item each, in registers. So the image is the same, and nothing goes through memory. But a warp
has ever fewer live paths, and traces with the many registers that shading needs.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ParamSpec, TypeVar

from core.device import Array, Record, Static, func
from core.device.intrinsics import ballot, lane
from core.device.language import popcnt
from core.device.warp import warp_size
from core.integrator.caustics.gather_photons import NO_GATHERING, Gathering
from core.integrator.estimator.guide import Guide
from core.integrator.options import Options
from core.integrator.scheduler import BounceWork, QueueScheduler, Scheduler
from core.integrator.stage import Stage, stage
from core.integrator.state.buffers import COUNTERS, PATHS, SHADOW_RAYS
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import TERMINATED
from core.integrator.state.queues import PathQueue, Queues
from core.integrator.state.registers import PathRegister, RegisterQueues
from core.integrator.state.wave import RAY_DIMENSION, dimension
from core.integrator.tracing.inline import InlineTracer
from core.integrator.tracing.ray_query import RayQuery

P = ParamSpec("P")
T = TypeVar("T")

BounceFunction = Callable[[Scheduler, Options, BounceWork], None]


class Span(Record):
    """The bounces of one launch."""

    count: int
    counters: Array[int]  # Those of `Buffers`, which get the lengths that the queues would have had.
    guide: Guide
    gathering: Gathering
    gathers: Static[bool]
    trace_bounce: Static[BounceFunction]


def run_megakernel(
    scheduler: QueueScheduler, options: Options, bounces: range, trace_bounce: BounceFunction
) -> None:
    """Trace those bounces in one launch, and queue the paths that outlive them."""
    work = scheduler.work(bounces.start)
    survivors = scheduler.work(bounces.stop).queues.paths
    span = Span(
        count=len(bounces),
        counters=scheduler.buffers.counters,
        guide=options.guide,
        gathering=options.gathering or NO_GATHERING,
        gathers=bool(options.gathering),
        trace_bounce=trace_bounce,
    )
    scheduler.run(megakernel, work.queues.paths, survivors, work.context, work.query, span)


@stage(registers=128)
def megakernel(
    paths: PathQueue, survivors: PathQueue, first_context: ShadeContext, first_query: RayQuery, span: Span
) -> None:
    # Whole warps take part, since their threads count together.
    for slot in range(-(-paths.count() // warp_size()) * warp_size()):
        # Load the path into registers. A thread past the queue's end has a terminated one.
        current = PathRegister.empty()
        if slot < paths.count():
            current = PathRegister(paths.load(slot), paths.light_context(slot))
        context = first_context
        query = first_query

        # A tracer that can be inlined has every primitive in its tree. Stating that as a constant lets the
        # compiler drop the brute-force loop.
        query.accelerator.unindexed = 0

        # Trace bounces until the whole warp is done, and count the paths and shadow rays of each.
        first = first_context.bounce.index
        for bounce in range(first, first + span.count):
            is_alive = current.path.id != TERMINATED
            if ballot(is_alive) == 0:
                break
            _count(span.counters, COUNTERS * bounce + PATHS, is_alive and bounce > first)
            context.bounce.index = bounce
            query.dimension = dimension(RAY_DIMENSION, bounce)
            queues = RegisterQueues.holding(current)
            if is_alive:
                _inline(span, queues, context, query)
                current = queues.next_paths
            _count(span.counters, COUNTERS * bounce + SHADOW_RAYS, queues.shadow_rays.length > 0)

        # Queue the path for the next launch, if it is still alive.
        if slot < paths.count():
            survivors.push(current.path, current.context, slot)


class InlineScheduler:
    """The `Scheduler` of one path. Running a stage adds its code to the kernel that is being compiled."""

    tracer = InlineTracer()

    def run(self, stage: Stage[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return stage.inline(*args, **kwargs)

    def overlapping_next_bounce(self) -> AbstractContextManager[None]:
        return nullcontext()


def _inline(span: Span, registers: RegisterQueues, context: ShadeContext, query: RayQuery) -> None:
    stand_ins: dict[str, Any] = {name: getattr(registers, name) for name in Queues._fields}
    options = Options(context.features, guide=span.guide, gathering=span.gathering if span.gathers else None)
    span.trace_bounce(InlineScheduler(), options, BounceWork(Queues(**stand_ins), context, query))


@func
def _count(counters: Array[int], index: int, is_counted: bool) -> None:
    """Add the threads that are counted to a counter. A whole warp must call it."""
    count = popcnt(ballot(is_counted))
    if lane() == 0 and count > 0:
        counters.atomic_add(index, count)
