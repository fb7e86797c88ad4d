"""The exit of a random walk: find what lies around each path that has come out of a body.

It may have gone in from the air and come out under water.
"""

from core.device import func
from core.device.language import static
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import Path
from core.integrator.state.path_state import BURIED, PathState, VolumeState
from core.integrator.state.queues import Hits, PathQueue
from core.integrator.subsurface.random_walk import is_in_subsurface
from core.integrator.tracing.boundary_cursor import COINCIDENT
from core.integrator.tracing.ray_query import RayQuery
from core.integrator.volume.containment import BoundaryFilter, Containment
from core.shading.media.medium import NO_MEDIUM
from core.shading.surface import Surface


@stage()
def subsurface_exit(paths: PathQueue, hits: Hits, context: ShadeContext, query: RayQuery) -> None:
    for slot in range(paths.count()):
        path = paths.load(slot)
        if is_in_subsurface(path, context.state):  # noqa: SIM102
            if not context.state.load_interior(path.id).has(BURIED):
                surface = query.shapes.surface_hit(path.ray(), hits.load(slot))
                _move_stacks_to_exit(path, surface, context.state, query)


@func
def _move_stacks_to_exit(path: Path, surface: Surface, state: PathState, query: RayQuery) -> None:
    """Store the glass and the media around the exit, found along a straight line from the entry."""
    body = state.subsurface[path.id]
    interior = state.load_interior(path.id)
    containment = Containment.zero()
    containment.solids = interior.solids
    if static(query.features.media):
        containment.volumes = state.volumes[path.id].volumes

    exit_point = surface.offset_origin(-path.direction, COINCIDENT * surface.error)
    containment.move(body.entry, exit_point, BoundaryFilter.of(query, path.id, body.medium.material), query)

    interior.solids = containment.solids
    state.store_interior(path.id, interior)
    if static(query.features.media):
        state.volumes[path.id] = VolumeState.of(containment.volumes, NO_MEDIUM)
