"""Touch: where glass lies against something else, make the two coincident surfaces one boundary.

A ray finds only one of them, by the luck of rounding, and the next ray may start beyond both. So a very short
ray looks across each hit on glass. An opaque neighbour is what the path has really met. Of two solids, the
path meets the one that it enters, and leaves the other at the same time.
"""

from core.bvh.ray import MISS, Hit, Ray
from core.device import Record, func, kernel_within
from core.device.language import select
from core.device.math import dot
from core.integrator.state.queues import ENDED, Hits, Journey, Journeys, Path, PathQueue
from core.integrator.tracing.ray_query import Obstacles
from core.shading.hit_filters import Visibility
from core.shading.nested_dielectrics import AIR
from core.shading.surface import Surface

TOUCHING = 8.0  # Surfaces touch if they are within this many of their rounding errors.


class OtherObjects(Record):
    """A `HitFilter`: what the path's own ray could have hit, apart from one object."""

    visibility: Visibility
    own: int

    @func
    def stops(self, ray: Ray, hit: Hit) -> bool:
        is_other = self.visibility.shapes.geometry.at(hit).object != self.own
        return is_other and self.visibility.stops(ray, hit)


@kernel_within(registers=64)
def touch(queue: PathQueue, hits: Hits, journeys: Journeys, obstacles: Obstacles) -> None:
    for slot in range(queue.length[0]):
        path, hit = queue.paths[slot], hits.at(slot)
        if path.id != ENDED and hit.is_on_surface():
            met = really_met(path, hit, journeys, obstacles)
            if met.primitive != hit.primitive or met.instance != hit.instance:
                hits.put(slot, met)


@func
def really_met(path: Path, hit: Hit, journeys: Journeys, obstacles: Obstacles) -> Hit:
    """The hit, or its neighbour. The path's journey notes what touches there."""
    met, is_glass = hit, obstacles.is_glass(hit)
    if is_glass or journeys.of(path.id).clearance > 0.0:
        journey, surface = journeys.of(path.id), obstacles.shapes.surface_hit(path.ray(), hit)
        journey.touching, journey.clearance = AIR, 0.0
        reach = TOUCHING * surface.error
        # A ray that starts between the two surfaces has the other one behind it.
        if is_glass and abs(dot(path.origin - surface.position, surface.normal)) > 2.0 * reach:
            other_hit = neighbour(path, surface, reach, obstacles)
            if other_hit.primitive != MISS:
                other_hit.t, journey.clearance = hit.t, reach
                if _is_met_instead(path, surface, other_hit, journey, obstacles):
                    met = other_hit
        journeys.keep(path.id, journey)
    return met


@func
def neighbour(path: Path, surface: Surface, reach: float, obstacles: Obstacles) -> Hit:
    """The hit on another object within `reach` of the surface, on either side."""
    onwards = select(dot(path.direction, surface.normal) > 0.0, surface.normal, -surface.normal)
    probe = Ray(surface.position - reach * onwards, onwards, 2.0 * reach)
    return obstacles.nearest(probe, OtherObjects(obstacles.sieve(path.id), surface.object))


@func
def _is_met_instead(
    path: Path, surface: Surface, other_hit: Hit, journey: Journey, obstacles: Obstacles
) -> bool:
    """Whether the path has really met the neighbour. Notes in `journey` a solid that ends here."""
    other, materials = obstacles.shapes.surface_hit(path.ray(), other_hit), obstacles.materials.parameters
    enters, enters_other = dot(path.direction, surface.normal) < 0.0, dot(path.direction, other.normal) < 0.0
    instead = materials[other.material].transmission == 0.0
    both_are_solid = materials[surface.material].is_solid_glass and materials[other.material].is_solid_glass
    if both_are_solid and enters != enters_other:
        journey.touching, instead = select(enters, other.material, surface.material), enters_other
    return instead
