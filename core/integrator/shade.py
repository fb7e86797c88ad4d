"""Shade: collect the light that each path has run into, aim at another, and choose how the path goes on.

A light can be found in two ways: by next event estimation, and by a scattered ray that happens to hit it.
Both are used, and the power heuristic divides each contribution between them.
"""

from core.bvh.geometry import NO_LIGHT
from core.bvh.ray import MISS, Hit
from core.bvh.triangle import RELATIVE_ERROR
from core.device import Array, Record, func, kernel
from core.device.language import loop_config, select, static, vec3
from core.device.math import HUGE, largest, length
from core.integrator.queues import (
    ENDED,
    MAX_PASSES,
    Journeys,
    Path,
    PathQueue,
    PathRadiance,
    ShadowQueue,
    ShadowRay,
)
from core.integrator.sort import Order
from core.integrator.vertex import Vertex
from core.integrator.wave import LIGHT_DIMENSION, SCATTER_DIMENSION, Wave, dimension
from core.shading.bsdf import SMOOTH_PDF
from core.shading.sampler import Sampler
from core.shading.sampling import power_heuristic
from core.shading.scattering import Scattering
from core.shading.volumes import transmittance
from core.shading.world import World

FIRST_ROULETTE_SEGMENT = 3
MOST_SURVIVAL = 0.95


class Bounce(Record):
    index: int
    depth: int
    nee: bool
    roulette: bool

    @func
    def segments(self, vertex: Vertex) -> int:
        """From the camera to this vertex. Passing straight through a surface starts no new one."""
        return self.index + 1 - vertex.journey.passes


@kernel
def shade(
    queue: PathQueue,
    hits: Array[Hit],
    order: Order,
    next_queue: PathQueue,
    shadow_queue: ShadowQueue,
    radiance: PathRadiance,
    journeys: Journeys,
    world: World,
    wave: Wave,
    bounce: Bounce,
) -> None:
    loop_config(block_dim=256)  # Two blocks must fit on a multiprocessor, which caps registers at 128.
    for position in range(queue.length[0]):
        slot = order.slot(position)
        path, hit = queue.paths[slot], hits[slot]
        if path.id != ENDED and hit.primitive == MISS:
            light, light_pdf = world.lights.from_environment(path.direction)
            _collect(path, light, light_pdf, bounce, radiance)
            path.id = ENDED
        if path.id != ENDED:
            vertex = Vertex.reached(path, hit, journeys.of(path.id), world)
            if vertex.surface.light != NO_LIGHT:
                light = world.materials.emitted(vertex.surface, -path.direction)
                light_pdf = world.lights.area_pdf(world.shapes, path.origin, vertex.surface)
                _collect(path, light, light_pdf, bounce, radiance)

            is_last = bounce.segments(vertex) >= bounce.depth
            if vertex.is_unlit(world):
                _collect(path, vertex.material.base_color, 0.0, bounce, radiance)
                path.id = ENDED
            elif is_last and not vertex.may_be_passed(world):
                path.id = ENDED
            else:
                sampler, scattering = wave.sampler(path.id), vertex.scattering(-path.direction, world)
                if bounce.nee and not is_last and scattering.bsdf.is_rough():
                    _aim_at_light(path, vertex, scattering, world, sampler, bounce, shadow_queue)
                _scatter(path, vertex, scattering, journeys, sampler, bounce)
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
    vertex: Vertex,
    scattering: Scattering,
    world: World,
    sampler: Sampler,
    bounce: Bounce,
    shadow_queue: ShadowQueue,
) -> None:
    """Next event estimation. `connect` adds the light later, if nothing is in the way."""
    bits = sampler.bits(dimension(LIGHT_DIMENSION, bounce.index))
    light = world.lights.sample(
        world.shapes, world.materials, vertex.surface.just_off(-path.direction, 0.0), bits
    )
    scattered = scattering.evaluate(light.wi)
    gain = path.throughput * scattered.value * light.radiance
    if light.pdf > 0.0 and largest(gain) > 0.0:
        gain *= power_heuristic(light.pdf, scattered.pdf) / light.pdf
        origin = scattering.origin(vertex.surface, light.wi)
        ray = ShadowRay(origin, HUGE, light.wi, path.id, gain, 0.0)
        if not light.is_distant:
            ray.direction, ray.t_max = light.end - origin, 1.0 - RELATIVE_ERROR
            if static(world.materials.traits.glassy):
                solid = select(scattering.crosses(light.wi), vertex.crossing.after.x, vertex.crossing.here)
                ray.radiance *= transmittance(world.materials, solid, length(ray.direction))
        shadow_queue.put(ray)


@func
def _scatter(
    path: Path, vertex: Vertex, scattering: Scattering, journeys: Journeys, sampler: Sampler, bounce: Bounce
) -> None:
    """Give the path its next ray, or end it."""
    u = sampler.uniform(dimension(SCATTER_DIMENSION, bounce.index))
    sample = scattering.sample(u.xyz)
    path.origin, path.direction, path.pdf = (
        scattering.origin(vertex.surface, sample.wi),
        sample.wi,
        sample.pdf,
    )
    path.throughput *= sample.weight
    path.eta *= sample.eta
    if static(journeys.are_kept):  # noqa: SIM102
        if scattering.crosses(sample.wi):
            vertex.journey.inside = vertex.crossing.after
            if sample.pdf == SMOOTH_PDF and sample.eta == 1.0 and vertex.journey.passes < MAX_PASSES:
                vertex.journey.passes += 1
            journeys.keep(path.id, vertex.journey)

    # Russian roulette. A path inside glass is dim only until it leaves again, which is not held against it.
    brightness = largest(path.throughput) * path.eta * path.eta
    survival = select(brightness > 0.0, 1.0, 0.0)
    if bounce.roulette and bounce.segments(vertex) >= FIRST_ROULETTE_SEGMENT:
        survival = min(brightness, MOST_SURVIVAL)
    if u.w < survival and bounce.segments(vertex) < bounce.depth:
        path.throughput /= survival
    else:
        path.id = ENDED
