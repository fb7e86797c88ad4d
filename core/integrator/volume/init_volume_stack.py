"""The first volume stack: find the media and the glass that each camera ray, or photon, starts in."""

from core.device import Array
from core.device.language import static, vec3
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.path_state import InteriorState, VolumeState
from core.integrator.state.queues import PathQueue
from core.integrator.tracing.ray_query import RayQuery
from core.integrator.volume.containment import BoundaryFilter, Containment
from core.shading.material_stack import AIR
from core.shading.media.medium import NO_MEDIUM

# From above, since a body of fog or water more often lacks a bottom than a top, and along no likely edge.
TOWARDS_OUTSIDE = 0.1413, 1.0, 0.2207


@stage()
def init_volume_stack(
    paths: PathQueue, at_eye: Array[Containment], context: ShadeContext, query: RayQuery
) -> None:
    """`at_eye` is room for one element, which the first loop hands to the second."""
    # One thread follows a line from outside the scene to the eye.
    for _ in range(1):
        media = context.world.media
        containment = Containment.zero()
        outside = media.eye + 2.0 * max(media.radius, context.world.diameter) * vec3(*TOWARDS_OUTSIDE)
        containment.move(outside, media.eye, BoundaryFilter.of(query, 0, AIR), query)
        at_eye[0] = containment

    # Each path goes on from there to its own origin, which may be elsewhere on the lens.
    for slot in range(paths.count()):
        path = paths.load(slot)
        containment = at_eye[0]
        containment.move(context.world.media.eye, path.origin, BoundaryFilter.of(query, path.id, AIR), query)
        interior = InteriorState.in_air()
        interior.solids = containment.solids
        context.state.store_interior(path.id, interior)
        if static(context.features.media):
            context.state.volumes[path.id] = VolumeState.of(containment.volumes, NO_MEDIUM)
