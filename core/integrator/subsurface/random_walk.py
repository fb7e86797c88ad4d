"""The random walk below a surface, in a homogeneous and isotropic medium (Chiang, Kutz and Burley 2016).

Bodies that overlap or touch are one body, and the denser medium fills an overlap. A walk ends where it comes
out, or on something opaque that lies in the body or against it. That surface is shaded like any other, and
the walk goes on from there in the next bounce.

Walks differ hugely in length. So a thread takes one step at a time, and a new walk when it is done with one.
"""

from core.bvh.ray import MISS, Hit, Ray
from core.bvh.triangle import RELATIVE_ERROR
from core.device import Record, func
from core.device.intrinsics import as_computed
from core.device.language import select, vec3
from core.device.math import HUGE, ROUNDING, TINY, dot, largest, length
from core.device.warp import warp_size
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import TERMINATED, Path
from core.integrator.state.path_state import BURIED, FLUSH, IN_SUBSURFACE, PathState
from core.integrator.state.queues import Hits, PathQueue, SlotCounter
from core.integrator.subsurface.contact import Contact, WalkFilter
from core.integrator.tracing.boundary_cursor import COINCIDENT
from core.integrator.tracing.persistent import WARPS
from core.integrator.tracing.ray_query import RayQuery
from core.scene.instancing import FARTHEST_POINT
from core.shading.bsdf import DELTA_PDF
from core.shading.material_stack import AIR
from core.shading.media.distance import DistanceSampler, roulette_if_dim
from core.shading.media.subsurface import SubsurfaceMedium
from core.shading.sampling.sampler import RandomStream
from core.shading.sampling.warps import on_cap
from core.shading.surface import Surface

# In a thick white body, a twentieth of all walks are longer. Those go back to where they began, undimmed.
MAX_STEPS = 1024
LONGEST_FLIGHT = 4 * FARTHEST_POINT  # It crosses any scene.


@stage(overlaps=True)
def subsurface_random_walk(
    paths: PathQueue, hits: Hits, walks: SlotCounter, context: ShadeContext, query: RayQuery
) -> None:
    for _ in range(min(WARPS * warp_size(), paths.count())):
        walk = RandomWalk.zero()
        path = Path.zero()
        slot = 0
        while slot < paths.count():
            # An idle thread takes the next slot, and starts a walk if that path has gone below a surface.
            if not walk.is_under_way:
                slot = walks.take()
                if slot < paths.count():
                    path = paths.load(slot)
                    if is_in_subsurface(path, context.state):
                        walk = RandomWalk.of(path, context.state, query)

            # A busy thread takes one step, and stores the result after the last.
            if walk.is_under_way:
                walk.step(path, context, query)
                if not walk.is_under_way:
                    paths.store(slot, path)
                    hits.store(slot, walk.contact.hit)


@func
def is_in_subsurface(path: Path, state: PathState) -> bool:
    is_inside = False
    if path.id != TERMINATED:
        is_inside = state.load_interior(path.id).has(IN_SUBSURFACE)
    return is_inside


class RandomWalk(Record):
    """Far from the origin, a step may be shorter than a coordinate's rounding error.

    So the walk is at `anchor + offset`. Rays join one anchor to the next without a gap, which keeps anchors
    inside the body, and the precise position decides whether the walk has reached a surface that they hit.
    """

    is_under_way: bool
    medium: SubsurfaceMedium
    hidden_medium: SubsurfaceMedium  # In an overlap, that of the other part.
    nesting: int  # How many overlapping parts of the body it is in.
    stream: RandomStream
    anchor: vec3
    offset: vec3
    direction: vec3
    weight: vec3  # The walk's own factor of the path's throughput.
    steps: int
    contact: Contact

    @staticmethod
    @func
    def of(path: Path, state: PathState, query: RayQuery) -> "RandomWalk":
        stored = state.subsurface[path.id]
        walk = RandomWalk.zero()
        walk.is_under_way = True
        walk.medium = stored.medium
        walk.hidden_medium = stored.medium
        walk.nesting = stored.nesting
        walk.stream = query.random_stream(path.id)
        walk.anchor = path.origin
        walk.offset = stored.start - path.origin
        walk.direction = path.direction
        walk.weight = vec3(1.0)
        walk.contact.hit.primitive = MISS
        return walk

    @func
    def step(self, path: Path, context: ShadeContext, query: RayQuery) -> None:
        """Trace one ray. The last step changes `path` and its state, and leaves its hit in `contact`."""
        # Sample a free-flight distance. A walk that is out of steps goes back to where it began.
        is_probe = self.contact.is_made()
        expected = path.throughput * self.weight * self.medium.channel_importance()
        distances = DistanceSampler.of(expected, self.medium.sigma_t)
        flight = min(distances.sample(self.stream.next().xy), LONGEST_FLIGHT)
        if self.steps == MAX_STEPS and not is_probe:
            self._turn_back(path, context.state)
            distances.rate = vec3(0.0)
            flight = LONGEST_FLIGHT

        # Trace that flight, or else the probe.
        target = self._next_anchor(flight)
        ray = self._ray_to(target)
        if is_probe:
            ray = self.contact.probe(context.world.diameter)
        hit = query.closest(ray, WalkFilter(query.alpha_filter(path.id), self.contact))
        surface = Surface.zero()
        if hit.primitive != MISS:
            surface = query.shapes.surface_hit(ray, hit)

        # Scatter at the flight's end, unless a surface comes first.
        meets_surface = hit.primitive != MISS
        if not is_probe:
            distance = self._distance_to(surface, ray, hit)
            meets_surface = distance < flight
            self.weight *= distances.weight(min(distance, flight), not meets_surface)
            if meets_surface:
                self.contact = Contact.at(surface, ray, hit, self.nesting)
            else:
                self._scatter(flight, select(hit.primitive == MISS, target, self.anchor))
            self.steps += 1
        elif meets_surface:
            self.contact.thickness = self.contact.tolerance(surface)
        if meets_surface:
            self._meet(surface, hit, query)

        # With both surfaces known, end there or go on. A walk that is absorbed or lost ends its path.
        if is_probe and (self.contact.is_opaque or self.nesting <= 0):
            self._end(path, context.state)
        elif is_probe:
            self._pass_contact()
        is_lost = self.steps > MAX_STEPS and not self.contact.is_made()
        if self.is_under_way and (is_lost or largest(self.weight) == 0.0):
            self.is_under_way = False
            self.contact.hit.primitive = MISS
            path.id = TERMINATED

    @func
    def _turn_back(self, path: Path, state: PathState) -> None:
        stored = state.subsurface[path.id]
        self.medium = stored.medium
        self.nesting = stored.nesting
        self.anchor = path.origin
        self.offset = vec3(0.0)
        self.direction = -path.direction

    @func
    def _next_anchor(self, flight: float) -> vec3:
        """Give a point beyond the flight's end, by more than rounding can take it back."""
        margin = 4.0 * ROUNDING * largest(abs(self.anchor))
        return _rounded(self.anchor + _rounded(self.offset + (flight + margin) * self.direction))

    @func
    def _ray_to(self, target: vec3) -> Ray:
        """Make a ray from the anchor that also hits a surface on which the target lies."""
        span = _rounded(target - self.anchor)
        distance = length(span)
        direction = select(distance > 0.0, span / max(distance, TINY), self.direction)
        return Ray(self.anchor, direction, distance * (1.0 + 2.0 * RELATIVE_ERROR))

    @func
    def _distance_to(self, surface: Surface, ray: Ray, hit: Hit) -> float:
        """Give the distance from the precise position to the plane of a hit, along the walk's direction."""
        approach = dot(ray.direction, surface.normal)
        side = select(approach > 0.0, 1.0, -1.0)
        gap = side * (hit.t * approach - dot(self.offset, surface.normal))
        speed = side * dot(self.direction, surface.normal)
        is_ahead = hit.primitive != MISS and speed > ROUNDING
        return select(is_ahead, max(gap, 0.0) / max(speed, ROUNDING), HUGE)

    @func
    def _scatter(self, flight: float, anchor: vec3) -> None:
        u = self.stream.next()
        self.offset += flight * self.direction - _rounded(anchor - self.anchor)
        self.anchor = anchor
        self.direction = on_cap(2.0, u.xy)  # Uniform over the sphere.
        self.weight = roulette_if_dim(self.weight * self.medium.sigma_t * self.medium.albedo, u.z)

    @func
    def _meet(self, surface: Surface, hit: Hit, query: RayQuery) -> None:
        """Note an opaque surface, or enter or leave a part of the body."""
        is_own = surface.material == self.medium.material
        outwards = select(is_own, self.medium.side, 1.0) * surface.normal
        if query.materials.parameters[surface.material].subsurface == 0.0:
            self.contact.hit = hit
            self.contact.is_opaque = True
        elif dot(self.contact.onwards, outwards) > 0.0:
            self._leave(is_own)
        else:
            self._enter(SubsurfaceMedium.below(surface, query.materials.at(surface), 1.0), is_own)

    @func
    def _enter(self, medium: SubsurfaceMedium, is_own: bool) -> None:
        self.hidden_medium = self.medium
        if not is_own:
            if self.nesting == 0 or medium.density() > self.medium.density():
                self.medium = medium
            else:
                self.hidden_medium = medium
        self.nesting += 1

    @func
    def _leave(self, is_own: bool) -> None:
        self.nesting -= 1
        if is_own and self.nesting > 0:
            self.medium = self.hidden_medium
        self.hidden_medium = self.medium

    @func
    def _pass_contact(self) -> None:
        clearance = self.contact.error + self.contact.thickness
        self.anchor = _rounded(self.contact.position + clearance * self.contact.onwards)
        self.offset = self.contact.position - self.anchor
        self.contact.hit.primitive = MISS

    @func
    def _end(self, path: Path, state: PathState) -> None:
        """Changes `path` as if it had met the exit head-on from outside, or has just hit what is opaque."""
        self.is_under_way = False
        self.contact.hit.t = 0.0
        path.origin = self.contact.position
        path.direction = -self.contact.onwards
        path.throughput *= self.weight

        # The next ray starts clear of both surfaces, or from an exit beyond where there could be a second.
        interior = state.load_interior(path.id)
        interior.coincident = AIR
        interior.clearance = select(
            self.contact.is_opaque, self.contact.thickness, COINCIDENT * self.contact.error
        )
        interior.flags &= ~(BURIED | FLUSH)
        if self.contact.is_opaque:
            path.direction = self.direction
            path.pdf = DELTA_PDF  # No light sample gets through the body.
            interior.flags |= select(self.nesting > 0, BURIED, BURIED | FLUSH)
            stored = state.subsurface[path.id]
            stored.medium = self.medium
            stored.start = self.contact.position
            stored.nesting = self.contact.nesting_before
            state.subsurface[path.id] = stored
        state.store_interior(path.id, interior)


@func
def _rounded(v: vec3) -> vec3:
    """Give a vector as it has been rounded. Fast-math would cancel an anchor that is added and taken away."""
    return vec3(as_computed(v.x), as_computed(v.y), as_computed(v.z))
