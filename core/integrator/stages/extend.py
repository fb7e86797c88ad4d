"""Extension: find the closest hit of each path's ray.

Alpha and back-face culling are decided during traversal, by the any-hit filter `AlphaFilter`. So a hit that
comes out of this stage is always a whole surface.
"""

from core.integrator.stage import host_stage
from core.integrator.state.queues import Hits, PathQueue
from core.integrator.tracing.ray_query import RayQuery
from core.integrator.tracing.tracer import QueueTracer


@host_stage(overlaps=True)
def extend(tracer: QueueTracer, paths: PathQueue, hits: Hits, query: RayQuery) -> None:
    tracer.closest(paths, hits, query)
