"""Shade: collect the light that each path has run into, aim at another, and choose how the path goes on.

A light can be found in two ways: by next event estimation, and by a scattered ray that happens to hit it.
Both are used, and the power heuristic divides each contribution between them.
"""

from core.bvh.geometry import NO_LIGHT
from core.bvh.ray import MISS, Hit
from core.bvh.triangle import RELATIVE_ERROR
from core.device import Array, Record, func, kernel
from core.device.language import select, vec3
from core.device.math import HUGE, largest
from core.integrator.queues import ENDED, Path, PathQueue, PathRadiance, ShadowQueue, ShadowRay
from core.integrator.sort import Order
from core.integrator.wave import DIMENSIONS_PER_BOUNCE, LIGHT_DIMENSION, SCATTER_DIMENSION, Wave
from core.shading.bsdf import SMOOTH_PDF
from core.shading.sampler import Sampler
from core.shading.sampling import power_heuristic
from core.shading.scattering import Scattering
from core.shading.surface import Surface
from core.shading.world import World

FIRST_ROULETTE_BOUNCE = 2  # The third, since the camera ray's hit is bounce 0.
MOST_SURVIVAL = 0.95


class Bounce(Record):
    index: int
    is_last: bool
    nee: bool
    roulette: bool

    @func
    def dimension(self, first: int) -> int:
        return first + DIMENSIONS_PER_BOUNCE * self.index


@kernel
def shade(
    queue: PathQueue,
    hits: Array[Hit],
    order: Order,
    next_queue: PathQueue,
    shadow_queue: ShadowQueue,
    radiance: PathRadiance,
    world: World,
    wave: Wave,
    bounce: Bounce,
) -> None:
    for position in range(queue.length[0]):
        slot = order.slot(position)
        path, hit = queue.paths[slot], hits[slot]
        if path.id != ENDED and hit.primitive == MISS:
            light, light_pdf = world.lights.from_environment(path.direction)
            _collect(path, light, light_pdf, bounce, radiance)
            path.id = ENDED
        if path.id != ENDED:
            surface = world.shapes.surface_hit(path.ray(), hit)
            if surface.light != NO_LIGHT:
                light = world.materials.emitted(surface, -path.direction)
                _collect(
                    path, light, world.lights.area_pdf(world.shapes, path.origin, surface), bounce, radiance
                )
            if bounce.is_last:
                path.id = ENDED
            else:
                sampler = wave.sampler(path.id)
                scattering = Scattering.at(surface, world.materials, -path.direction)
                if bounce.nee and scattering.bsdf.is_rough():
                    _aim_at_light(path, surface, scattering, world, sampler, bounce, shadow_queue)
                _scatter(path, surface, scattering, sampler, bounce)
        next_queue.put(path, position)


@func
def _collect(path: Path, light: vec3, light_pdf: float, bounce: Bounce, radiance: PathRadiance) -> None:
    """Add the light that a path's own ray has found."""
    gain = path.throughput * light
    if bounce.nee and path.pdf != SMOOTH_PDF:
        gain *= power_heuristic(path.pdf, light_pdf)
    if largest(light) > 0.0:
        radiance.add(path.id, gain)


@func
def _aim_at_light(
    path: Path,
    surface: Surface,
    scattering: Scattering,
    world: World,
    sampler: Sampler,
    bounce: Bounce,
    shadow_queue: ShadowQueue,
) -> None:
    """Next event estimation. `connect` adds the light later, if nothing is in the way."""
    bits = sampler.bits(bounce.dimension(LIGHT_DIMENSION))
    light = world.lights.sample(world.shapes, world.materials, surface.just_off(-path.direction, 0.0), bits)
    scattered = scattering.evaluate(light.wi)
    gain = path.throughput * scattered.value * light.radiance
    if light.pdf > 0.0 and largest(gain) > 0.0:
        gain *= power_heuristic(light.pdf, scattered.pdf) / light.pdf
        origin = surface.just_off(light.wi, 0.0)
        direction = select(light.is_distant, light.wi, light.end - origin)
        shadow_queue.put(
            ShadowRay(
                origin, select(light.is_distant, HUGE, 1.0 - RELATIVE_ERROR), direction, path.id, gain, 0.0
            )
        )


@func
def _scatter(path: Path, surface: Surface, scattering: Scattering, sampler: Sampler, bounce: Bounce) -> None:
    """Give the path its next ray, or end it."""
    u = sampler.uniform(bounce.dimension(SCATTER_DIMENSION))
    sample = scattering.sample(u.xyz)
    path.origin, path.direction, path.pdf = surface.just_off(sample.wi, 0.0), sample.wi, sample.pdf
    path.throughput *= sample.weight
    path.eta *= sample.eta

    # Russian roulette. A path inside glass is dim only until it leaves again, which is not held against it.
    brightness = largest(path.throughput) * path.eta * path.eta
    survival = select(brightness > 0.0, 1.0, 0.0)
    if bounce.roulette and bounce.index >= FIRST_ROULETTE_BOUNCE:
        survival = min(brightness, MOST_SURVIVAL)
    if u.w < survival:
        path.throughput /= survival
    else:
        path.id = ENDED
