"""Shade: collect the light that each path has run into, aim at another, and choose how the path goes on.

A light can be found in two ways: by next event estimation, and by a scattered ray that happens to hit it.
Both are used, and the power heuristic divides each contribution between them.
"""

from core.bvh.geometry import NO_LIGHT
from core.bvh.ray import MISS
from core.bvh.triangle import relative_error
from core.device import Record, func, kernel
from core.device.language import loop_config, select, static, vec3
from core.device.math import HUGE, TINY, largest, length
from core.integrator.queues import (
    ENDED,
    MAX_PASSES,
    Hits,
    Journey,
    Path,
    PathMemory,
    PathQueue,
    ShadowQueue,
    ShadowRay,
)
from core.integrator.sort import Order
from core.integrator.vertex import Vertex
from core.integrator.wave import LIGHT_DIMENSION, SCATTER_DIMENSION, Wave, dimension
from core.shading.bsdf import SMOOTH_PDF
from core.shading.lights.sample import LightSample, Receiver
from core.shading.sampling import power_heuristic
from core.shading.scattering import Scattering
from core.shading.surface import Surface
from core.shading.volumes import transmittance
from core.shading.world import World

DIRECT_SEGMENTS = 2
FIRST_ROULETTE_SEGMENT = 3
MOST_SURVIVAL = 0.95


class Bounce(Record):
    index: int
    depth: int
    nee: bool
    roulette: bool
    clamp: float

    @func
    def segments(self, journey: Journey) -> int:
        """From the camera to where a path has now arrived. Passing straight through starts no new one."""
        return self.index + 1 - journey.passes

    @func
    def clamped(self, gain: vec3, segments: int) -> vec3:
        """For light that takes that many segments to the camera. Its colour is kept."""
        too_bright = segments > DIRECT_SEGMENTS and largest(gain) > self.clamp
        return select(too_bright, gain * (self.clamp / max(largest(gain), TINY)), gain)


@kernel
def shade(
    queue: PathQueue,
    hits: Hits,
    order: Order,
    next_queue: PathQueue,
    shadow_queue: ShadowQueue,
    memory: PathMemory,
    world: World,
    wave: Wave,
    bounce: Bounce,
) -> None:
    loop_config(block_dim=256)  # Two blocks must fit on a multiprocessor, which caps registers at 128.
    for position in range(queue.length[0]):
        slot = order.slot(position)
        path, hit = queue.paths[slot], hits.at(slot)
        if path.id != ENDED and hit.primitive == MISS:
            _collect_from_afar(path, world, bounce, memory)
            path.id = ENDED
        if path.id != ENDED:
            vertex = Vertex.reached(path, hit, memory.journeys.of(path.id), world)
            if vertex.surface.light != NO_LIGHT:
                _collect_from_emitter(path, vertex.surface, world, bounce, memory)

            is_last = bounce.segments(vertex.journey) >= bounce.depth
            if vertex.is_unlit(world):
                _collect(path, vertex.material.base_color, 0.0, bounce, memory)
                path.id = ENDED
            elif is_last and not vertex.may_be_passed(world):
                path.id = ENDED
            else:
                sampler, scattering = wave.sampler(path.id), vertex.scattering(-path.direction, world)
                receiver = vertex.receiver(-path.direction, scattering, world)
                if bounce.nee and not is_last and scattering.bsdf.is_rough():
                    bits = sampler.bits(dimension(LIGHT_DIMENSION, bounce.index))
                    light = world.lights.sample(world.shapes, world.materials, receiver, bits)
                    _aim_at(light, path, vertex, scattering, world, bounce, shadow_queue)
                u = sampler.uniform(dimension(SCATTER_DIMENSION, bounce.index))
                _scatter(path, vertex, scattering, receiver, memory, u.xyz)
                _play_roulette(path, bounce.segments(vertex.journey), bounce, u.w)
        next_queue.put(path, position)


@func
def _collect_from_afar(path: Path, world: World, bounce: Bounce, memory: PathMemory) -> None:
    for source in range(world.lights.first_lit, world.lights.first_group):
        light, light_pdf = world.lights.from_afar(source, memory.receivers[path.id], path.direction)
        _collect(path, light, light_pdf, bounce, memory)


@func
def _collect_from_emitter(
    path: Path, surface: Surface, world: World, bounce: Bounce, memory: PathMemory
) -> None:
    receiver, light_pdf = memory.receivers[path.id], 0.0
    light = world.lights.local.emitted_to(receiver, world.materials, surface, -path.direction)
    if bounce.nee and path.pdf != SMOOTH_PDF and largest(light) > 0.0:
        light_pdf = world.lights.emitter_pdf(world.shapes, receiver, surface)
    _collect(path, light, light_pdf, bounce, memory)


@func
def _collect(path: Path, light: vec3, light_pdf: float, bounce: Bounce, memory: PathMemory) -> None:
    """Add the light that a path's own ray has found."""
    gain = path.throughput * light
    if bounce.nee and path.pdf != SMOOTH_PDF:
        gain *= power_heuristic(path.pdf, light_pdf)
    if largest(light) > 0.0:
        memory.radiance.add(path.id, bounce.clamped(gain, bounce.segments(memory.journeys.of(path.id))))


@func
def _aim_at(
    light: LightSample,
    path: Path,
    vertex: Vertex,
    scattering: Scattering,
    world: World,
    bounce: Bounce,
    shadow_queue: ShadowQueue,
) -> None:
    """Next event estimation. `connect` adds the light later, if nothing is in the way."""
    scattered = scattering.evaluate(light.wi)
    gain = path.throughput * scattered.value * light.radiance
    if light.pdf > 0.0 and largest(gain) > 0.0:
        gain *= power_heuristic(light.pdf, select(light.has_size, scattered.pdf, 0.0)) / light.pdf
        gain = bounce.clamped(gain, bounce.segments(vertex.journey) + 1)
        origin = scattering.origin(vertex.surface, light.wi)
        ray = ShadowRay(origin, HUGE, light.wi, path.id, gain, False)
        if not light.is_distant:
            ray.direction = light.end - origin
            ray.t_max = 1.0 - relative_error(length(ray.direction), world.diameter)
            if static(world.materials.traits.glassy):
                solid = select(scattering.crosses(light.wi), vertex.crossing.after.x, vertex.crossing.here)
                ray.radiance *= transmittance(world.materials, solid, length(ray.direction))
        shadow_queue.put(ray)


@func
def _scatter(
    path: Path, vertex: Vertex, scattering: Scattering, receiver: Receiver, memory: PathMemory, u: vec3
) -> None:
    """Give the path its next ray."""
    sample, passes = scattering.sample(u), False
    path.origin, path.direction = scattering.origin(vertex.surface, sample.wi), sample.wi
    path.throughput *= sample.weight
    path.eta *= sample.eta
    if static(memory.journeys.are_kept):  # noqa: SIM102
        if scattering.crosses(sample.wi):
            passes = sample.pdf == SMOOTH_PDF and sample.eta == 1.0 and vertex.journey.passes < MAX_PASSES
            vertex.journey.inside = vertex.crossing.after
            vertex.journey.passes += int(passes)
            memory.journeys.keep(path.id, vertex.journey)
    if not passes:
        memory.receivers[path.id] = receiver
    # A shadow ray could have come through a pane too, so the two still share the light behind it.
    if not (passes and vertex.material.thin_walled):
        path.pdf = sample.pdf


@func
def _play_roulette(path: Path, segments: int, bounce: Bounce, u: float) -> None:
    """End the path if it is too long or, by chance, if it is dim."""
    # A path inside glass is dim only until it leaves again, which is not held against it.
    brightness = largest(path.throughput) * path.eta * path.eta
    survival = select(brightness > 0.0, 1.0, 0.0)
    if bounce.roulette and segments >= FIRST_ROULETTE_SEGMENT:
        survival = min(brightness, MOST_SURVIVAL)
    if u < survival and segments < bounce.depth:
        path.throughput /= survival
    else:
        path.id = ENDED
