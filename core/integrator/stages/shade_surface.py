"""Shade: at each hit, aim at a light and choose how the path goes on.

The light that a path has run into is left to `collect`, and the shadow ray to `connect`.
"""

from typing import Protocol

from core.bvh.geometry import NO_LIGHT
from core.bvh.ray import MISS, Hit
from core.bvh.triangle import relative_error
from core.device import Record, func, kernel_within
from core.device.language import select, static, vec3
from core.device.math import HUGE, largest, length
from core.integrator.estimator.roulette import MAX_SURVIVAL, play_roulette
from core.integrator.estimator.vertex import Vertex
from core.integrator.sorting import Order
from core.integrator.state.context import Bounce
from core.integrator.state.light_context import PackedLightContext
from core.integrator.state.queues import (
    ENDED,
    MAX_PASSES,
    SCATTERED,
    SETTLED,
    SUBMERGED,
    Find,
    FindQueue,
    Hits,
    Path,
    PathMemory,
    PathQueue,
    ShadowQueue,
    ShadowRay,
    Surroundings,
)
from core.integrator.state.wave import LIGHT_DIMENSION, SCATTER_DIMENSION, Wave, dimension
from core.shading.bsdf import DELTA_PDF
from core.shading.lights.sample import LightSample
from core.shading.lobes.lobe import Evaluation
from core.shading.nested_dielectrics import transmittance
from core.shading.sampling.warps import power_heuristic
from core.shading.scattering import Scattering
from core.shading.world import World


class Outbox(Protocol):
    """Takes the work that shading a path leaves to other stages."""

    def found(self, throughput: vec3, segments: int) -> None: ...

    def aimed(self, ray: ShadowRay) -> None: ...


class Queued(Record):
    """The `Outbox` of the path in one slot."""

    slot: int
    finds: FindQueue
    shadow_rays: ShadowQueue

    @func
    def found(self, throughput: vec3, segments: int) -> None:
        self.finds.put(Find(throughput, self.slot, segments))

    @func
    def aimed(self, ray: ShadowRay) -> None:
        self.shadow_rays.put(ray)


class Aim(Record):
    """A point on a light, as a path's vertex sees it."""

    light: LightSample
    scattered: Evaluation
    origin: vec3  # Of the shadow ray.
    solid: int  # That it starts in.


class Shader(Record):
    """All that is the same for the paths of one bounce."""

    world: World
    memory: PathMemory
    wave: Wave
    bounce: Bounce

    @func
    def shade(self, path: Path, receiver: PackedLightContext, hit: Hit, outbox: Outbox) -> None:
        """Turn a live path and its receiver into those of the next bounce."""
        journey = self.memory.journeys.of(path.id)
        segments = self.bounce.segments(journey)
        if hit.primitive == MISS:
            if self.world.lights.has_infinite() or self.bounce.transparent:
                outbox.found(path.throughput, segments)
            path.id = ENDED
        else:
            vertex = Vertex.reached(path, hit, journey, self.world, self.wave)
            is_last = segments >= self.bounce.depth
            if vertex.surface.light != NO_LIGHT:
                outbox.found(path.throughput, segments)
            if vertex.is_unlit(self.world):
                gain = self.bounce.clamped(path.throughput * vertex.material.base_color, segments)
                self.memory.radiance.add(path.id, gain)
                path.id = ENDED
            elif is_last and not vertex.may_be_passed(self.world):
                path.id = ENDED
            else:
                self._go_on(path, receiver, vertex, is_last, outbox)

    @func
    def _go_on(
        self, path: Path, receiver: PackedLightContext, vertex: Vertex, is_last: bool, outbox: Outbox
    ) -> None:
        sampler, scattering = self.wave.sampler(path.id), vertex.scattering(-path.direction, self.world)
        here = PackedLightContext.of(vertex.receiver(-path.direction, scattering, self.world))
        if self.bounce.nee and not is_last and scattering.bsdf.is_rough():
            light = self.sample_light(path, here)
            origin, solid = (
                scattering.origin(vertex.surface, light.wi),
                vertex.solid_towards(light.wi, scattering),
            )
            aim = Aim(light, scattering.evaluate(light.wi), origin, solid)
            self.aim(aim, path, self.bounce.segments(vertex.journey), outbox)
        u = sampler.uniform(dimension(SCATTER_DIMENSION, self.bounce.index))
        if _scatter(path, vertex, scattering, self.memory, u.xyz):
            receiver = here  # noqa: F841 (This copies it into the caller's record.)
        play_roulette(path, self.bounce.segments(vertex.journey), self.bounce, u.w, MAX_SURVIVAL)

    @func
    def sample_light(self, path: Path, here: PackedLightContext) -> LightSample:
        bits = self.wave.sampler(path.id).bits(dimension(LIGHT_DIMENSION, self.bounce.index))
        return self.world.lights.sample(self.world.shapes, self.world.materials, here.unpacked(), bits)

    @func
    def aim(self, aim: Aim, path: Path, segments: int, outbox: Outbox) -> None:
        """Next event estimation. `connect` adds the light later, if nothing is in the way."""
        light, materials = aim.light, self.world.materials
        gain = path.throughput * aim.scattered.value * light.radiance
        if light.pdf > 0.0 and largest(gain) > 0.0:
            gain *= power_heuristic(light.pdf, select(light.has_size, aim.scattered.pdf, 0.0)) / light.pdf
            gain = self.bounce.clamped(gain, segments + 1)
            ray = ShadowRay(aim.origin, HUGE, light.wi, path.id, gain, SETTLED)
            if not light.is_infinite:
                ray.direction = light.end - aim.origin
                ray.t_max = 1.0 - relative_error(length(ray.direction), self.world.diameter)
                if static(materials.features.tracks_interior):
                    ray.radiance *= transmittance(materials, aim.solid, length(ray.direction))
            if static(materials.features.tracks_interior and materials.features.media):
                around = self.memory.surroundings[path.id]
                self.memory.surroundings[path.id] = Surroundings.of(
                    around.volumes, aim.solid, around.scatterer
                )
            outbox.aimed(ray)


@kernel_within(registers=128)
def shade(
    queue: PathQueue,
    hits: Hits,
    order: Order,
    next_queue: PathQueue,
    finds: FindQueue,
    shadow_rays: ShadowQueue,
    shader: Shader,
) -> None:
    for position in range(queue.length[0]):
        slot = order.slot(position)
        path, hit, receiver = queue.paths[slot], hits.at(slot), PackedLightContext.zero()
        if static(shader.memory.journeys.are_kept):  # Elsewhere no path keeps its receiver.
            receiver = queue.receiver(slot)
        if not (shader.world.materials.features.media and hit.primitive == SCATTERED):
            if path.id != ENDED:
                shader.shade(path, receiver, hit, Queued(slot, finds, shadow_rays))
            next_queue.put(path, receiver, position)


@func
def _scatter(path: Path, vertex: Vertex, scattering: Scattering, memory: PathMemory, u: vec3) -> bool:
    """Give the path its next ray, and tell whether that starts a new segment."""
    sample, passes = scattering.sample(u), False
    path.origin, path.direction = scattering.origin(vertex.surface, sample.wi), sample.wi
    path.throughput *= sample.weight
    path.eta *= sample.eta
    if static(memory.journeys.are_kept):
        crosses, flags = scattering.crosses(sample.wi), vertex.journey.flags
        passes = (
            crosses and sample.pdf == DELTA_PDF and sample.eta == 1.0 and vertex.journey.passes < MAX_PASSES
        )
        vertex.journey.passes += int(passes)
        vertex.journey.flags &= ~SUBMERGED
        if sample.dives:
            vertex.journey.flags |= SUBMERGED
            memory.dives[path.id] = vertex.dive(sample.wi)
        elif crosses:
            vertex.journey.inside = vertex.crossing.after
        if crosses or flags != 0:
            memory.journeys.keep(path.id, vertex.journey)
    # A shadow ray could have come through a pane too, so the two still share the light behind it.
    if not (passes and vertex.material.thin_walled):
        path.pdf = sample.pdf
    return not passes
