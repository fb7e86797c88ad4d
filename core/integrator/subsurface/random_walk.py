"""Wander: walk each path that has dived below a surface at random, until it comes out again.

Walks differ hugely in length, so a thread takes one step at a time, and a new walk when it is done with one.
"""

from core.bvh.ray import MISS, Hit, Ray
from core.device import Array, Record, func, kernel
from core.device.language import select, vec3
from core.device.math import HUGE, dot, largest
from core.device.warp import append, warp_size
from core.integrator.state.queues import ENDED, SUBMERGED, Dive, Hits, Path, PathMemory, PathQueue
from core.integrator.tracing.persistent import WARPS
from core.integrator.tracing.ray_query import Obstacles
from core.shading.media.distance import Flight, roulette_if_dim
from core.shading.sampling.sampler import Stream
from core.shading.sampling.warps import on_cap
from core.shading.shapes import Shapes

# In a thick white body, a twentieth of all walks are longer. Those leave where they entered, undimmed.
MAX_STEPS = 1024


class Body(Record):
    """A `HitFilter`: the surfaces of one material. Whatever else reaches into a body is ignored."""

    shapes: Shapes
    material: int

    @func
    def stops(self, ray: Ray, hit: Hit) -> bool:
        return self.shapes.geometry.at(hit).material == self.material


class Walk(Record):
    dive: Dive
    stream: Stream
    position: vec3
    direction: vec3
    weight: vec3
    steps: int
    layers: int  # The overlapping parts of the body that it is in. At zero the walk is over.

    @staticmethod
    @func
    def of(path: Path, memory: PathMemory, obstacles: Obstacles) -> "Walk":
        return Walk(
            memory.dives[path.id], obstacles.stream(path.id), path.origin, path.direction, vec3(1.0), 0, 1
        )

    @func
    def step(self, path: Path, hit: Hit, obstacles: Obstacles) -> None:
        """The last one leaves the path and its hit as if it had met the way out from outside, head on."""
        flight, u = Flight.of(path.throughput * self.weight, self.dive.sigma_t), self.stream.next()
        ray = Ray(self.position, self.direction, flight.distance(u.xy))
        if self.steps == MAX_STEPS:
            ray, flight.rate, self.layers = Ray(path.origin, -path.direction, HUGE), vec3(0.0), 1
        hit = obstacles.nearest(ray, Body(obstacles.shapes, self.dive.material))
        self.weight *= flight.weight(hit.t, hit.primitive == MISS)
        if hit.primitive == MISS:
            self._turn(ray)
        else:
            self._cross(ray, path, hit, obstacles.shapes)
        if self.layers > 0 and (largest(self.weight) == 0.0 or self.steps == MAX_STEPS):
            self.layers, path.id, hit.primitive = 0, ENDED, MISS
        self.steps += 1

    @func
    def _turn(self, ray: Ray) -> None:
        u = self.stream.next()
        self.position, self.direction = ray.origin + ray.t_max * ray.direction, on_cap(2.0, u.xy)
        self.weight = roulette_if_dim(self.weight * self.dive.sigma_t * self.dive.albedo, u.z)

    @func
    def _cross(self, ray: Ray, path: Path, hit: Hit, shapes: Shapes) -> None:
        surface = shapes.surface_hit(ray, hit)
        outwards = self.dive.side * surface.normal
        self.layers += select(dot(ray.direction, outwards) > 0.0, -1, 1)
        self.position = surface.offset_origin(ray.direction, 0.0)
        if self.layers == 0:
            path.origin, path.direction, hit.t = surface.position, -outwards, 0.0
            path.throughput *= self.weight


@kernel
def wander(queue: PathQueue, hits: Hits, memory: PathMemory, obstacles: Obstacles, taken: Array[int]) -> None:
    """`taken` counts the slots that threads have looked at."""
    for _ in range(min(WARPS * warp_size(), queue.length[0])):
        walk, path, hit, slot = Walk.zero(), Path.zero(), Hit.zero(), 0
        while slot < queue.length[0]:
            if walk.layers == 0:
                slot = append(taken)
                if slot < queue.length[0]:
                    path = queue.paths[slot]
                    if is_submerged(path, memory):
                        walk = Walk.of(path, memory, obstacles)
            if walk.layers > 0:
                walk.step(path, hit, obstacles)
                if walk.layers == 0:
                    queue.paths[slot] = path
                    hits.put(slot, hit)


@func
def is_submerged(path: Path, memory: PathMemory) -> bool:
    submerged = False
    if path.id != ENDED:
        submerged = memory.journeys.of(path.id).has(SUBMERGED)
    return submerged
