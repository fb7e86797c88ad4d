"""Touch: where solid glass lies against something else, make the two coincident surfaces one boundary.

A ray finds only one of them, by the luck of rounding, and the next ray starts beyond both. So a very short
ray looks across each hit on glass. An opaque neighbour is what the path has really met. With a second solid,
the path meets the one that it enters, and leaves the other at the same time.
"""

from core.bvh.geometry import Geometry
from core.bvh.ray import MISS, Hit, Ray
from core.bvh.traversal import closest_hit
from core.device import Array, Record, func, kernel
from core.device.language import select, vec3
from core.device.math import dot
from core.integrator.brute_force import intersect_all
from core.integrator.queues import ENDED, Journeys, PathQueue
from core.shading.material import OPAQUE
from core.shading.surface import Surface
from core.shading.volumes import AIR
from core.shading.world import World

TOUCHING = 8.0  # Surfaces touch if they are within this many of their rounding errors.


class OtherObjects(Record):
    """A `Sieve`."""

    geometry: Geometry
    own: int

    @func
    def stops(self, ray: Ray, hit: Hit) -> bool:
        return self.geometry.primitives[hit.primitive].object != self.own


@kernel
def touch(queue: PathQueue, hits: Array[Hit], journeys: Journeys, world: World, without_tree: int) -> None:
    """`without_tree` is the number of primitives to test by brute force."""
    for slot in range(queue.length[0]):
        path, hit = queue.paths[slot], hits[slot]
        if path.id != ENDED and hit.primitive != MISS:
            surface, left = world.shapes.surface_hit(path.ray(), hit), AIR
            if world.materials.parameters[surface.material].is_solid_glass:
                other_hit = _neighbour(surface, path.direction, world, without_tree)
                if other_hit.primitive != MISS:
                    other_hit.t = hit.t
                    other = world.shapes.surface_hit(path.ray(), other_hit)
                    material = world.materials.parameters[other.material]
                    enters, enters_other = (
                        dot(path.direction, surface.normal) < 0.0,
                        dot(path.direction, other.normal) < 0.0,
                    )
                    if material.is_solid_glass and enters != enters_other:
                        left = select(enters, other.material, surface.material)
                        if enters_other:
                            hits[slot] = other_hit
                    elif material.transmission == 0.0 and material.alpha_mode == OPAQUE:
                        hits[slot] = other_hit
            journey = journeys.of(path.id)
            journey.touching = left
            journeys.keep(path.id, journey)


@func
def _neighbour(surface: Surface, direction: vec3, world: World, without_tree: int) -> Hit:
    reach = TOUCHING * surface.error
    onwards = select(dot(direction, surface.normal) > 0.0, surface.normal, -surface.normal)
    probe = Ray(surface.position - reach * onwards, onwards, 2.0 * reach)
    geometry = world.shapes.geometry
    hit = closest_hit(world.tree, geometry, probe, OtherObjects(geometry, surface.object))
    intersect_all(geometry, 0, without_tree, probe, OtherObjects(geometry, surface.object), hit)
    return hit
