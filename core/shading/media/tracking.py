"""Null-collision tracking: delta tracking for a path, and ratio tracking for a shadow ray.

Both fill a heterogeneous medium up to its majorant with fictitious matter, so that distances can be sampled
as in a homogeneous one. A null collision with that matter leaves the ray as it is. Novák et al. 2018 survey
both methods. Homogeneous media are handled in closed form: they need no null collisions, and their absorption
and emission add no noise.

Rays are in world space, with unit directions, so t is a distance.
"""

from core.bvh.ray import Ray
from core.device import Array, Record, func
from core.device.language import exp, maximum, select, vec3
from core.device.math import TINY, dot, largest
from core.shading.material_stack import MaterialStack, StackCodes
from core.shading.media.distance import DistanceSampler, roulette_if_dim
from core.shading.media.equiangular import NO_LAMP, Equiangular
from core.shading.media.medium import NO_MEDIUM, Medium
from core.shading.sampling.sampler import RandomStream, ReusedSample

MAX_STEPS = 2**13  # Only a ray along a wide, dense and nearly empty grid needs more. It ignores the rest.


class TrackingResult(Record):
    """What became of a path in one segment of media."""

    throughput: vec3
    emitted: vec3  # The radiance that it has gained, times its throughput there.
    scatterer: int  # The medium of its real collision, or `NO_MEDIUM` if it got through.
    t: float


class Collision(Record):
    scatterer: int  # The medium that scatters, or `NO_MEDIUM` for a null collision.
    sigma: vec3  # The coefficient of the chosen event, over the probability of choosing it.
    emission: vec3


class Members(Record):
    """Overlapping media, as an iterator over their indices."""

    current: int  # Or `NO_MEDIUM` at the end.
    rest: MaterialStack
    codes: StackCodes

    @func
    def advance(self) -> None:
        self.current = self.rest.pop(self.codes)


class Mixture(Record):
    """Overlapping media, whose coefficients add up."""

    media: Array[Medium]
    members: Members
    has_grids: bool  # Whether any of them is heterogeneous.
    # The sums over the homogeneous ones.
    sigma_a: vec3
    sigma_s: vec3
    emission: vec3

    @staticmethod
    @func
    def of(media: Array[Medium], members: Members) -> "Mixture":
        mixture = Mixture(media, members, False, vec3(0.0), vec3(0.0), vec3(0.0))
        unseen = members
        while unseen.current != NO_MEDIUM:
            medium = media[unseen.current]
            if medium.has_grid:
                mixture.has_grids = True
            else:
                mixture.sigma_a += medium.sigma_a
                mixture.sigma_s += medium.sigma_s
                mixture.emission += medium.emission
            unseen.advance()
        return mixture

    @func
    def delta_track(self, ray: Ray, throughput: vec3, stream: RandomStream, lamp: vec3) -> TrackingResult:
        """Find the first real collision by delta tracking (Woodcock et al. 1965). Advances `stream`.

        Absorption lowers the throughput, and does not end the path. Collisions are weighted for each channel
        as in spectral tracking (Kutz et al. 2017). In homogeneous media, they are drawn towards the `lamp`.
        """
        result = TrackingResult(throughput, vec3(0.0), NO_MEDIUM, 0.0)
        for _ in range(MAX_STEPS):
            if result.t >= ray.t_max or result.scatterer != NO_MEDIUM or largest(result.throughput) == 0.0:
                break
            majorant, end = self._majorant(ray, result.t)
            if largest(majorant + self.sigma_a + self.sigma_s + self.emission) == 0.0:
                result.t = end
            else:
                self._step(ray, majorant, end, result, stream, lamp)
        return result

    @func
    def transmittance(self, ray: Ray, stream: RandomStream) -> vec3:
        """Estimate the transmittance by ratio tracking (Novák et al. 2014). Advances `stream`."""
        transmittance = vec3(1.0)
        t = 0.0
        for _ in range(MAX_STEPS):
            if not self.has_grids or t >= ray.t_max or largest(transmittance) == 0.0:
                break
            majorant, end = self._majorant(ray, t)
            distance = end - t
            rate = largest(majorant)
            if rate > 0.0:
                u = stream.next()
                distance = DistanceSampler(vec3(1.0, 0.0, 0.0), vec3(rate)).sample(u.xy)
                if distance < end - t:
                    end = t + distance
                    extinction = self._extinction_of_grids(ray.origin + end * ray.direction)
                    # Each tentative collision multiplies it by the probability of a null collision.
                    transmittance = roulette_if_dim(
                        transmittance * maximum(1.0 - extinction / rate, 0.0), u.w
                    )
            t = end

        # The homogeneous media follow the Beer-Lambert law.
        return transmittance * exp(-ray.t_max * (self.sigma_a + self.sigma_s))

    @func
    def _step(
        self, ray: Ray, majorant: vec3, end: float, result: TrackingResult, stream: RandomStream, lamp: vec3
    ) -> None:
        """Changes `result`: advances it to the next tentative collision, or else to `end`."""
        distances = DistanceSampler.of(result.throughput, self.sigma_s + majorant)
        max_distance = end - result.t
        u = stream.next()

        # Add the expected emission of the homogeneous media over this step.
        if largest(self.emission) > 0.0:
            result.emitted += (
                result.throughput
                * self.emission
                * _transmittance_integral(distances.rate + self.sigma_a, max_distance)
            )

        # Sample a free-flight distance against the majorant.
        free_flight = distances.sample(u.xy)
        collides = free_flight < max_distance
        distance = min(free_flight, max_distance)
        factor = 1.0
        if collides and not self.has_grids and lamp.x < NO_LAMP:
            distance, factor = distances.moved(distance, Equiangular.towards(lamp, ray), u)
        result.throughput *= factor * distances.weight(distance, collides) * exp(-distance * self.sigma_a)
        result.t = select(collides, result.t + distance, end)

        # Decide whether the collision is real or null.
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
        """Choose a null collision or scattering in one medium, in proportion to throughput × coefficient."""
        collision = Collision.zero()
        total = 0.0
        sigma_n = majorant
        members = self.members
        while members.current != NO_MEDIUM:
            medium = self.media[members.current]
            density = 1.0
            if medium.has_grid:
                density = medium.grid.density(point)
                sigma_n -= density * (medium.sigma_a + medium.sigma_s)
                collision.emission += density * medium.emission
            sigma_s = density * medium.sigma_s
            total = _update_reservoir(collision, members.current, sigma_s, throughput, total, reused)
            members.advance()
        total = _update_reservoir(collision, NO_MEDIUM, maximum(sigma_n, 0.0), throughput, total, reused)
        collision.sigma *= total / max(dot(throughput, collision.sigma), TINY)
        return collision

    @func
    def _majorant(self, ray: Ray, t: float) -> tuple[vec3, float]:
        """Give the summed majorant of the grids from `t` on, and the t up to which it holds."""
        majorant = vec3(0.0)
        end = ray.t_max
        members = self.members
        while self.has_grids and members.current != NO_MEDIUM:
            medium = self.media[members.current]
            if medium.has_grid:
                density, cell_end = medium.grid.majorant(ray, t)
                majorant = majorant + density * medium.majorant
                end = min(end, cell_end)
            members.advance()
        return majorant, end

    @func
    def _extinction_of_grids(self, point: vec3) -> vec3:
        extinction = vec3(0.0)
        members = self.members
        while members.current != NO_MEDIUM:
            medium = self.media[members.current]
            if medium.has_grid:
                extinction += medium.grid.density(point) * (medium.sigma_a + medium.sigma_s)
            members.advance()
        return extinction


@func
def _update_reservoir(
    chosen: Collision, scatterer: int, sigma: vec3, throughput: vec3, total: float, reused: ReusedSample
) -> float:
    """Changes `chosen` to this event, or not, by weighted reservoir sampling.

    Returns the new total weight.
    """
    weight = dot(throughput, sigma)
    if reused.chooses(weight, total):
        chosen.scatterer = scatterer
        chosen.sigma = sigma
    return total + weight


@func
def _transmittance_integral(rate: vec3, length: float) -> vec3:
    """Integrate exp(-rate · t) from 0 to `length`. A series takes over at a small optical depth."""
    depth = rate * length
    return length * select(depth > 0.01, (1.0 - exp(-depth)) / maximum(depth, 0.01), 1.0 - 0.5 * depth)
