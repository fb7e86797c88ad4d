"""Immerse: find the media and the glass that each camera ray starts in.

One line comes to the eye from outside the scene. A short one goes on from there to each ray's origin.
"""

from core.device import Array, kernel
from core.device.language import vec3
from core.integrator.state.queues import Journey, PathMemory, PathQueue, Surroundings
from core.integrator.tracing.ray_query import Obstacles
from core.integrator.volume.containment import Enclosure, vessels
from core.shading.media.medium import NO_MEDIUM, Media
from core.shading.nested_dielectrics import AIR

# From above, since a body of fog or water more often lacks a bottom than a top, and along no likely edge.
OUTSIDE = 0.1413, 1.0, 0.2207


@kernel
def immerse(
    queue: PathQueue, memory: PathMemory, media: Media, at_eye: Array[Enclosure], obstacles: Obstacles
) -> None:
    """`at_eye` is room for one."""
    for _ in range(1):
        enclosure, outside = Enclosure.none(), media.eye + 2.0 * media.radius * vec3(*OUTSIDE)
        enclosure.carry(outside, media.eye, vessels(obstacles, 0, AIR), obstacles)
        at_eye[0] = enclosure
    for slot in range(queue.length[0]):
        path, enclosure, journey = queue.paths[slot], at_eye[0], Journey.start()
        enclosure.carry(media.eye, path.origin, vessels(obstacles, path.id, AIR), obstacles)
        journey.inside = enclosure.solids
        memory.journeys.keep(path.id, journey)
        memory.surroundings[path.id] = Surroundings.of(enclosure.volumes, enclosure.solids.x, NO_MEDIUM)
