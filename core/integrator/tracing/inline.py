"""The `QueueTracer` inside a megakernel, where a thread walks the BVH for its own path's rays."""

from core.bvh.traversal import is_occluded
from core.device import func
from core.integrator.stages.connect import deliver_unoccluded
from core.integrator.state.path_state import PathState
from core.integrator.state.queues import Hits, PathQueue, ShadowQueue
from core.integrator.tracing.ray_query import RayQuery


class InlineTracer:
    @func
    def closest(self, paths: PathQueue, hits: Hits, query: RayQuery) -> None:
        for slot in range(paths.count()):
            path = paths.load(slot)
            hits.store(slot, query.closest(path.ray(), query.alpha_filter(path.id)))

    @func
    def occlusion(self, shadow_rays: ShadowQueue, state: PathState, query: RayQuery) -> None:
        for slot in range(shadow_rays.count()):
            shadow_ray = shadow_rays.load(slot)
            hit_filter = query.shadow_filter(shadow_ray.path)
            if not is_occluded(query.accelerator.tree, query.shapes.geometry, shadow_ray.ray(), hit_filter):
                deliver_unoccluded(shadow_rays, slot, hit_filter.passed_surface, state, query.features)
