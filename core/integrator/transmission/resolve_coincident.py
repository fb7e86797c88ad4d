"""Coincident surfaces: where glass lies against something else, make the two surfaces one interface.

A ray finds only one of them, by the luck of rounding, and the next ray may start beyond both. So a very short
ray probes across each hit on glass. An opaque neighbour is what the path has really hit. Of two solids, the
path hits the one that it enters, and leaves the other at the same time.
"""

from core.bvh.ray import MISS, Hit, Ray
from core.device import Record, func
from core.device.language import select
from core.device.math import dot
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import TERMINATED, Path
from core.integrator.state.path_state import IN_SUBSURFACE, InteriorState, PathState
from core.integrator.state.queues import Hits, PathQueue
from core.integrator.tracing.boundary_cursor import COINCIDENT
from core.integrator.tracing.ray_query import RayQuery
from core.shading.hit_filters import AlphaFilter
from core.shading.material_stack import AIR
from core.shading.surface import Surface


@stage(registers=64, overlaps=True)
def resolve_coincident(paths: PathQueue, hits: Hits, context: ShadeContext, query: RayQuery) -> None:
    for slot in range(paths.count()):
        path = paths.load(slot)
        hit = hits.load(slot)
        if path.id != TERMINATED and hit.is_on_surface():
            resolved = _resolved_hit(path, hit, context.state, query)
            if resolved.primitive != hit.primitive or resolved.instance != hit.instance:
                hits.store(slot, resolved)


@func
def _resolved_hit(path: Path, hit: Hit, state: PathState, query: RayQuery) -> Hit:
    """The hit, or its coincident neighbour. Stores in the path's interior state what coincides there."""
    resolved = hit
    is_glass = query.is_glass(hit)
    interior = state.load_interior(path.id)
    has_probed = query.features.subsurface and interior.has(IN_SUBSURFACE)  # A random walk does so itself.
    if (is_glass or interior.clearance > 0.0) and not has_probed:
        # Forget what coincided at the last vertex.
        interior.coincident = AIR
        interior.clearance = 0.0

        # A ray that starts between the two surfaces has the other one behind it, and needs no probe.
        surface = query.shapes.surface_hit(path.ray(), hit)
        reach = COINCIDENT * surface.error
        if is_glass and abs(dot(path.origin - surface.position, surface.normal)) > 2.0 * reach:
            neighbour = _coincident_hit(path, surface, reach, query)
            if neighbour.primitive != MISS:
                neighbour.t = hit.t
                interior.clearance = reach
                if _takes_priority(neighbour, path, surface, interior, query):
                    resolved = neighbour
        state.store_interior(path.id, interior)
    return resolved


class OtherObjectFilter(Record):
    """A `HitFilter` that accepts what the path's own ray could have hit, apart from one object."""

    alpha_filter: AlphaFilter
    ignored: int

    @func
    def accepts(self, ray: Ray, hit: Hit) -> bool:
        is_other = self.alpha_filter.shapes.geometry.at(hit).object != self.ignored
        return is_other and self.alpha_filter.accepts(ray, hit)


@func
def _coincident_hit(path: Path, surface: Surface, reach: float, query: RayQuery) -> Hit:
    """The hit on another object within `reach` of the surface, on either side."""
    onwards = select(dot(path.direction, surface.normal) > 0.0, surface.normal, -surface.normal)
    probe = Ray(surface.position - reach * onwards, onwards, 2.0 * reach)
    return query.closest(probe, OtherObjectFilter(query.alpha_filter(path.id), surface.object))


@func
def _takes_priority(
    neighbour: Hit, path: Path, surface: Surface, interior: InteriorState, query: RayQuery
) -> bool:
    """Whether the path has really hit the neighbour. Changes `interior` if a solid ends here."""
    materials = query.materials.parameters
    other = query.shapes.surface_hit(path.ray(), neighbour)
    enters = dot(path.direction, surface.normal) < 0.0
    enters_other = dot(path.direction, other.normal) < 0.0
    takes_priority = materials[other.material].transmission == 0.0
    both_are_solid = materials[surface.material].is_solid_glass and materials[other.material].is_solid_glass
    if both_are_solid and enters != enters_other:
        interior.coincident = select(enters, other.material, surface.material)
        takes_priority = enters_other
    return takes_priority
