"""The random walk below a surface, in a homogeneous and isotropic medium (Chiang, Kutz and Burley 2016).

Walks differ hugely in length. So a thread takes one step at a time, and a new walk when it is done with one.
"""

from core.bvh.ray import MISS, Hit, Ray
from core.device import Record, func
from core.device.language import select, vec3
from core.device.math import HUGE, dot, largest
from core.device.warp import warp_size
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import TERMINATED, Path
from core.integrator.state.path_state import IN_SUBSURFACE, PathState, SubsurfaceState
from core.integrator.state.queues import Hits, PathQueue, SlotCounter
from core.integrator.tracing.persistent import WARPS
from core.integrator.tracing.ray_query import RayQuery
from core.shading.media.distance import DistanceSampler, roulette_if_dim
from core.shading.sampling.sampler import RandomStream
from core.shading.sampling.warps import on_cap
from core.shading.shapes import Shapes

# In a thick white body, a twentieth of all walks are longer. Those leave where they entered, undimmed.
MAX_STEPS = 1024


@stage(overlaps=True)
def subsurface_random_walk(
    paths: PathQueue, hits: Hits, walks: SlotCounter, context: ShadeContext, query: RayQuery
) -> None:
    for _ in range(min(WARPS * warp_size(), paths.count())):
        walk = RandomWalk.zero()
        path = Path.zero()
        hit = Hit.zero()
        slot = 0
        while slot < paths.count():
            # An idle thread takes the next slot, and starts a walk if that path has gone below a surface.
            if walk.nesting == 0:
                slot = walks.take()
                if slot < paths.count():
                    path = paths.load(slot)
                    if is_in_subsurface(path, context.state):
                        walk = RandomWalk.of(path, context.state, query)

            # A busy thread takes one step, and stores the result after the last.
            if walk.nesting > 0:
                walk.step(path, hit, query)
                if walk.nesting == 0:
                    paths.store(slot, path)
                    hits.store(slot, hit)


@func
def is_in_subsurface(path: Path, state: PathState) -> bool:
    is_inside = False
    if path.id != TERMINATED:
        is_inside = state.load_interior(path.id).has(IN_SUBSURFACE)
    return is_inside


class SameMaterialFilter(Record):
    """A `HitFilter` that accepts one material's surfaces, and ignores all else that reaches into a body."""

    shapes: Shapes
    material: int

    @func
    def accepts(self, ray: Ray, hit: Hit) -> bool:
        return self.shapes.geometry.at(hit).material == self.material


class RandomWalk(Record):
    medium: SubsurfaceState
    stream: RandomStream
    position: vec3
    direction: vec3
    weight: vec3  # The walk's own factor of the path's throughput.
    steps: int
    nesting: int  # How many overlapping parts of the body it is in. At zero the walk is over.

    @staticmethod
    @func
    def of(path: Path, state: PathState, query: RayQuery) -> "RandomWalk":
        medium = state.subsurface[path.id]
        return RandomWalk(medium, query.random_stream(path.id), path.origin, path.direction, vec3(1.0), 0, 1)

    @func
    def step(self, path: Path, hit: Hit, query: RayQuery) -> None:
        """Changes `hit`. The last step leaves it and `path` as if the path had met the exit head-on."""
        # Sample a free-flight distance. A walk that is out of steps goes back to where it entered.
        distances = DistanceSampler.of(path.throughput * self.weight, self.medium.sigma_t)
        u = self.stream.next()
        ray = Ray(self.position, self.direction, distances.sample(u.xy))
        if self.steps == MAX_STEPS:
            ray = Ray(path.origin, -path.direction, HUGE)
            distances.rate = vec3(0.0)
            self.nesting = 1

        # Scatter at that distance, unless the body's surface comes first.
        hit = query.closest(ray, SameMaterialFilter(query.shapes, self.medium.material))
        self.weight *= distances.weight(hit.t, hit.primitive == MISS)
        if hit.primitive == MISS:
            self._scatter(ray)
        else:
            self._cross(ray, path, hit, query.shapes)

        # A walk that is absorbed, or finds no way out, ends its path.
        if self.nesting > 0 and (largest(self.weight) == 0.0 or self.steps == MAX_STEPS):
            self.nesting = 0
            path.id = TERMINATED
            hit.primitive = MISS
        self.steps += 1

    @func
    def _scatter(self, ray: Ray) -> None:
        u = self.stream.next()
        self.position = ray.origin + ray.t_max * ray.direction
        self.direction = on_cap(2.0, u.xy)  # Uniform over the sphere.
        self.weight = roulette_if_dim(self.weight * self.medium.sigma_t * self.medium.albedo, u.z)

    @func
    def _cross(self, ray: Ray, path: Path, hit: Hit, shapes: Shapes) -> None:
        """Changes `path` and `hit` if this surface is the exit."""
        surface = shapes.surface_hit(ray, hit)
        outwards = self.medium.side * surface.normal
        self.nesting += select(dot(ray.direction, outwards) > 0.0, -1, 1)
        self.position = surface.offset_origin(ray.direction, 0.0)
        if self.nesting == 0:
            path.origin = surface.position
            path.direction = -outwards
            path.throughput *= self.weight
            hit.t = 0.0
