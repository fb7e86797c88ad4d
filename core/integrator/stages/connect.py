"""Connection: trace the shadow rays, and give each path the light that is not occluded.

Traversal stops at any hit that `ShadowFilter` accepts. That filter lets panes and the boundaries of media
pass, and only notes that there was one, since any-hit tests come in no order and may repeat. A ray that has
met nothing else is left to `shadow_transmittance`, which visits those surfaces in order.

Shadow rays run on a second stream, beside the next bounce, if the tracer allows. That is faster than tracing
them in that bounce's launch, grouping them by light, or deferring them to the end of the wave.
"""

from core.device import Static, func
from core.device.language import select
from core.integrator.stage import host_stage
from core.integrator.state.path import THROUGH_MEDIA, THROUGH_SURFACES
from core.integrator.state.path_state import PathState
from core.integrator.state.queues import ShadowQueue
from core.integrator.tracing.ray_query import RayQuery
from core.integrator.tracing.tracer import QueueTracer
from core.scene.features import SceneFeatures


@host_stage(counted="shadow_rays")
def connect(tracer: QueueTracer, shadow_rays: ShadowQueue, state: PathState, query: RayQuery) -> None:
    tracer.occlusion(shadow_rays, state, query)


@func
def deliver_unoccluded(
    shadow_rays: ShadowQueue,
    slot: int,
    passed_surface: bool,
    state: PathState,
    features: Static[SceneFeatures],
) -> None:
    """Add a shadow ray's radiance to its path, or mark the ray if something on its way attenuates it."""
    shadow_ray = shadow_rays.load(slot)
    if features.media or (features.transparent_shadows and passed_surface):
        shadow_ray.mark(select(passed_surface, THROUGH_SURFACES, THROUGH_MEDIA))
        shadow_rays.store(slot, shadow_ray)
    else:
        state.add_radiance(shadow_ray.path, shadow_ray.radiance)
