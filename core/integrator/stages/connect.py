"""Connect: trace the shadow rays, and give each path the light that gets through.

A ray that has only panes or media in its way is left to `transmit`.
"""

from core.bvh.ray import MISS, Hit, Ray
from core.device import Record, func, kernel_within
from core.device.language import select, static
from core.device.warp import warp_size
from core.integrator.state.queues import IS_OPEN, MEETS_PANES, PathRadiance, ShadowQueue
from core.integrator.tracing.persistent import WARPS, Crew, registers_for, trace_all, trace_one
from core.integrator.tracing.ray_query import Obstacles
from core.shading.hit_filters import Opacity


class ShadowRays(Record):
    queue: ShadowQueue
    radiance: PathRadiance
    obstacles: Obstacles

    @func
    def count(self) -> int:
        return self.queue.length[0]

    @func
    def ray(self, slot: int) -> Ray:
        return self.queue.rays[slot].ray()

    @func
    def sieve(self, slot: int) -> Opacity:
        return self.obstacles.shadow_sieve(self.queue.rays[slot].path)

    @func
    def finish(self, slot: int, hit: Hit, sieve: Opacity) -> None:
        if hit.primitive == MISS:
            shadow_ray = self.queue.rays[slot]
            meets_panes = sieve.met_pane or shadow_ray.way == MEETS_PANES
            if self.obstacles.materials.features.media or (
                self.obstacles.materials.features.transparent_shadows and meets_panes
            ):
                shadow_ray.way = select(meets_panes, MEETS_PANES, IS_OPEN)
                self.queue.rays[slot] = shadow_ray
            else:
                self.radiance.add(shadow_ray.path, shadow_ray.radiance)


@kernel_within(registers=registers_for)
def connect(rays: ShadowRays, crew: Crew) -> None:
    if static(crew.is_persistent):
        for _ in range(WARPS * warp_size()):
            if rays.count() > 0:
                trace_all(rays, crew, True)
    else:
        for slot in range(rays.count()):
            trace_one(rays, slot, True)
