"""Scatter: what `shade` does at a surface, for the paths that `travel` has stopped inside a medium."""

from core.device import func, kernel
from core.device.language import vec3
from core.device.math import normalize
from core.integrator.queues import (
    SCATTERED,
    FindQueue,
    Hits,
    Path,
    PathQueue,
    ShadowQueue,
)
from core.integrator.receivers import PackedReceiver
from core.integrator.roulette import play_roulette
from core.integrator.shade import Aim, Outbox, Queued, Shader
from core.integrator.sort import Order
from core.integrator.wave import SCATTER_DIMENSION, dimension
from core.shading.lights.sample import Receiver
from core.shading.lobes.lobe import Evaluation
from core.shading.media.phase import Phase

# A path may be scattered hundreds of times in a cloud. Any toll on each would leave few, with huge weights.
MOST_SURVIVAL = 1.0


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
            path, receiver = queue.paths[slot], PackedReceiver.zero()
            scatter_in_medium(path, receiver, shader, Queued(slot, finds, shadow_rays))
            next_queue.put(path, receiver, position)


@func
def scatter_in_medium(path: Path, receiver: PackedReceiver, shader: Shader, outbox: Outbox) -> None:
    """Turn a scattered path and its receiver into those of the next bounce."""
    world, bounce, journey = shader.world, shader.bounce, shader.memory.journeys.of(path.id)
    medium = world.media.all[shader.memory.surroundings[path.id].scatterer]
    phase, segments = Phase(path.direction, medium.g), bounce.segments(journey)
    receiver = PackedReceiver.of(Receiver.anywhere(path.origin, medium.light_mask))

    if bounce.nee and segments < bounce.depth:
        light = shader.sample_light(path, receiver)
        pdf = phase.pdf(light.wi)
        shader.aim(
            Aim(light, Evaluation(vec3(pdf), pdf), path.origin, journey.inside.x), path, segments, outbox
        )
    u = shader.wave.sampler(path.id).uniform(dimension(SCATTER_DIMENSION, bounce.index))
    path.direction = normalize(phase.sample(u.xy))
    path.pdf = phase.pdf(path.direction)
    play_roulette(path, segments, bounce, u.w, MOST_SURVIVAL)
