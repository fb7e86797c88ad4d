"""Following a ray through media: delta tracking for a path, and ratio tracking for a shadow ray.

Both fill a grid up to its cell's bound with matter that does nothing, so that distances can be sampled as in
an even medium (Novák et al. 2018). Whatever can be had in closed form is: even media need no such matter,
and their absorption and glow add no noise.
"""

from core.bvh.ray import Ray
from core.device import Array, Record, func
from core.device.language import exp, ivec4, maximum, select, vec3
from core.device.math import TINY, dot, largest
from core.shading.media.distance import DistanceSampler, roulette_if_dim
from core.shading.media.medium import NO_MEDIUM, Medium
from core.shading.nested_dielectrics import pushed, without_first
from core.shading.sampling.sampler import RandomStream, ReusedSample

MAX_STEPS = 2**13  # Only a ray along a wide, dense and nearly empty grid needs more. It ignores the rest.


class TrackingResult(Record):
    """What became of a path in one stretch of media."""

    throughput: vec3
    emitted: vec3  # The radiance that it has gained, times its throughput there.
    scatterer: int  # Or `NO_MEDIUM`, if it got through.
    t: float


class Collision(Record):
    scatterer: int  # Or `NO_MEDIUM`, if the ray flies on.
    sigma: vec3  # The coefficient of what happened, over the chance that it had.
    emission: vec3


class Mixture(Record):
    """Up to four media in the same place, which add up."""

    media: Array[Medium]
    members: ivec4  # And then `NO_MEDIUM`.
    grids: ivec4  # Those of them that have one.
    # The sums over the even ones.
    sigma_a: vec3
    sigma_s: vec3
    emission: vec3

    @staticmethod
    @func
    def of(media: Array[Medium], members: ivec4) -> "Mixture":
        mixture, rest = Mixture(media, members, ivec4(NO_MEDIUM), vec3(0.0), vec3(0.0), vec3(0.0)), members
        while rest.x != NO_MEDIUM:
            medium = media[rest.x]
            if medium.has_grid:
                mixture.grids = pushed(mixture.grids, rest.x)
            else:
                mixture.sigma_a += medium.sigma_a
                mixture.sigma_s += medium.sigma_s
                mixture.emission += medium.emission
            rest = without_first(rest)
        return mixture

    @func
    def delta_track(self, ray: Ray, throughput: vec3, stream: RandomStream) -> TrackingResult:
        """Delta tracking, along a ray of unit speed. Absorption dims the path, and does not end it."""
        result = TrackingResult(throughput, vec3(0.0), NO_MEDIUM, 0.0)
        for _ in range(MAX_STEPS):
            if result.t >= ray.t_max or result.scatterer != NO_MEDIUM or largest(result.throughput) == 0.0:
                break
            majorant, end = self._majorant(ray, result.t)
            if largest(majorant + self.sigma_a + self.sigma_s + self.emission) == 0.0:
                result.t = end
            else:
                self._step(ray, majorant, end, result, stream)
        return result

    @func
    def transmittance(self, ray: Ray, stream: RandomStream) -> vec3:
        """Ratio tracking, along a ray of unit speed."""
        left, t = vec3(1.0), 0.0
        for _ in range(MAX_STEPS):
            if self.grids.x == NO_MEDIUM or t >= ray.t_max or largest(left) == 0.0:
                break
            majorant, end = self._majorant(ray, t)
            distance, rate = end - t, largest(majorant)
            if rate > 0.0:
                u = stream.next()
                distance = DistanceSampler(vec3(1.0, 0.0, 0.0), vec3(rate)).sample(u.xy)
                if distance < end - t:
                    end = t + distance
                    extinction = self._extinction_of_grids(ray.origin + end * ray.direction)
                    left = roulette_if_dim(left * maximum(1.0 - extinction / rate, 0.0), u.w)
            t = end
        return left * exp(-ray.t_max * (self.sigma_a + self.sigma_s))

    @func
    def _step(
        self, ray: Ray, majorant: vec3, end: float, result: TrackingResult, stream: RandomStream
    ) -> None:
        """To the next collision, or else to `end`."""
        distances, room, u = (
            DistanceSampler.of(result.throughput, self.sigma_s + majorant),
            end - result.t,
            stream.next(),
        )
        if largest(self.emission) > 0.0:
            result.emitted += result.throughput * self.emission * _reach(distances.rate + self.sigma_a, room)
        free = distances.sample(u.xy)
        collides, distance = free < room, min(free, room)
        result.throughput *= distances.weight(distance, collides) * exp(-distance * self.sigma_a)
        result.t = select(collides, result.t + distance, end)
        if collides:
            point = ray.origin + result.t * ray.direction
            collision = self._collide(point, majorant, result.throughput, ReusedSample(u.z, stream.bits.x))
            result.emitted += result.throughput * collision.emission
            result.throughput *= collision.sigma
            result.scatterer = collision.scatterer
            if collision.scatterer == NO_MEDIUM:
                result.throughput = roulette_if_dim(result.throughput, u.w)

    @func
    def _collide(self, point: vec3, majorant: vec3, throughput: vec3, reused: ReusedSample) -> Collision:
        """Choose between flying on and scattering in each medium, by the light that each would carry."""
        collision, total, null, rest = Collision.zero(), 0.0, majorant, self.members
        while rest.x != NO_MEDIUM:
            medium, density = self.media[rest.x], 1.0
            if medium.has_grid:
                density = medium.grid.density(point)
                null -= density * (medium.sigma_a + medium.sigma_s)
                collision.emission += density * medium.emission
            total = _offer(collision, rest.x, density * medium.sigma_s, throughput, total, reused)
            rest = without_first(rest)
        total = _offer(collision, NO_MEDIUM, maximum(null, 0.0), throughput, total, reused)
        collision.sigma *= total / max(dot(throughput, collision.sigma), TINY)
        return collision

    @func
    def _majorant(self, ray: Ray, t: float) -> tuple[vec3, float]:
        """The grids' rate of collisions from `t` on, and the t up to which that holds."""
        majorant, end, rest = vec3(0.0), ray.t_max, self.grids
        while rest.x != NO_MEDIUM:
            medium = self.media[rest.x]
            peak, cell_end = medium.grid.peak(ray, t)
            majorant, end, rest = majorant + peak * medium.rate, min(end, cell_end), without_first(rest)
        return majorant, end

    @func
    def _extinction_of_grids(self, point: vec3) -> vec3:
        extinction, rest = vec3(0.0), self.grids
        while rest.x != NO_MEDIUM:
            medium = self.media[rest.x]
            extinction += medium.grid.density(point) * (medium.sigma_a + medium.sigma_s)
            rest = without_first(rest)
        return extinction


@func
def _offer(
    chosen: Collision, scatterer: int, sigma: vec3, throughput: vec3, total: float, reused: ReusedSample
) -> float:
    """Reservoir sampling. Returns the new total of the weights."""
    weight = dot(throughput, sigma)
    if reused.chooses(weight, total):
        chosen.scatterer, chosen.sigma = scatterer, sigma
    return total + weight


@func
def _reach(rate: vec3, length: float) -> vec3:
    """The integral of the transmittance over a length."""
    depth = rate * length
    return length * select(depth > 0.01, (1.0 - exp(-depth)) / maximum(depth, 0.01), 1.0 - 0.5 * depth)
