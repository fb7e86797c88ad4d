"""Connect: trace the shadow rays, and give each path the light that gets through."""

from core.bvh.geometry import Geometry
from core.bvh.traversal import is_blocked
from core.bvh.wide_tree import WideTree
from core.device import kernel
from core.integrator.queues import PathRadiance, ShadowQueue


@kernel
def connect(queue: ShadowQueue, radiance: PathRadiance, tree: WideTree, geometry: Geometry) -> None:
    for slot in range(queue.length[0]):
        if not is_blocked(tree, geometry, queue.rays[slot].ray()):
            # Loaded again, so that the radiance takes no registers during traversal.
            shadow_ray = queue.rays[slot]
            radiance.add(shadow_ray.path, shadow_ray.radiance)
