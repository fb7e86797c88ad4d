"""Connect: trace the shadow rays, and give each path the light that gets through.

A ray that has only panes in its way is left to `transmit`.
"""

from core.bvh.traversal import is_blocked
from core.device import kernel
from core.integrator.obstacles import Obstacles
from core.integrator.queues import PathRadiance, ShadowQueue


@kernel
def connect(queue: ShadowQueue, radiance: PathRadiance, obstacles: Obstacles) -> None:
    for slot in range(queue.length[0]):
        shadow_ray = queue.rays[slot]
        sieve = obstacles.shadow_sieve(shadow_ray.path)
        if not is_blocked(obstacles.tree, obstacles.shapes.geometry, shadow_ray.ray(), sieve):
            # Loaded again, so that the radiance takes no registers during traversal.
            shadow_ray = queue.rays[slot]
            if obstacles.materials.traits.paned and (sieve.met_pane or shadow_ray.awaits_panes):
                shadow_ray.awaits_panes = True
                queue.rays[slot] = shadow_ray
            else:
                radiance.add(shadow_ray.path, shadow_ray.radiance)
