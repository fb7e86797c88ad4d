"""Scatter: what `shade` does at a surface, for the paths that `travel` has stopped inside a medium."""

from core.device import func, kernel
from core.device.language import vec3
from core.device.math import normalize
from core.integrator.estimator.roulette import play_roulette
from core.integrator.sorting import Order
from core.integrator.stages.shade_surface import Aim, Outbox, Queued, Shader
from core.integrator.state.light_context import PackedLightContext
from core.integrator.state.queues import (
    SCATTERED,
    FindQueue,
    Hits,
    Path,
    PathQueue,
    ShadowQueue,
)
from core.integrator.state.wave import SCATTER_DIMENSION, dimension
from core.shading.lights.sample import LightSampleContext
from core.shading.lobes.lobe import Evaluation
from core.shading.media.phase import Phase

# A path may be scattered hundreds of times in a cloud. Any toll on each would leave few, with huge weights.
MAX_SURVIVAL = 1.0


@kernel
def scatter(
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
        if hits.at(slot).primitive == SCATTERED:
            path, receiver = queue.paths[slot], PackedLightContext.zero()
            scatter_in_medium(path, receiver, shader, Queued(slot, finds, shadow_rays))
            next_queue.put(path, receiver, position)


@func
def scatter_in_medium(path: Path, receiver: PackedLightContext, shader: Shader, outbox: Outbox) -> None:
    """Turn a scattered path and its receiver into those of the next bounce."""
    world, bounce, journey = shader.world, shader.bounce, shader.memory.journeys.of(path.id)
    medium = world.media.all[shader.memory.surroundings[path.id].scatterer]
    phase, segments = Phase(path.direction, medium.g), bounce.segments(journey)
    receiver = PackedLightContext.of(LightSampleContext.anywhere(path.origin, medium.light_mask))

    if bounce.nee and segments < bounce.depth:
        light = shader.sample_light(path, receiver)
        pdf = phase.pdf(light.wi)
        shader.aim(
            Aim(light, Evaluation(vec3(pdf), pdf), path.origin, journey.inside.x), path, segments, outbox
        )
    u = shader.wave.sampler(path.id).uniform(dimension(SCATTER_DIMENSION, bounce.index))
    path.direction = normalize(phase.sample(u.xy))
    path.pdf = phase.pdf(path.direction)
    play_roulette(path, segments, bounce, u.w, MAX_SURVIVAL)
