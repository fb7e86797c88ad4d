"""Volume shading: at each collision in a medium, sample a light and sample the phase function.

The phase function takes the place of the BSDF. It is sampled exactly, so its value is its pdf by solid angle,
and scattering leaves the throughput as `sample_distance` made it.
"""

from core.device import func
from core.device.language import select, vec3
from core.device.math import dot, normalize
from core.guiding.partition import NO_SURFACE, Site
from core.integrator.estimator.direct_light import DirectLightSample, queue_shadow_ray, sample_direct_light
from core.integrator.estimator.guide import Guide
from core.integrator.estimator.roulette import MAX_VOLUME_SURVIVAL, play_roulette
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.light_context import PackedLightContext
from core.integrator.state.path import IN_MEDIUM, Path
from core.integrator.state.path_state import SEEN_THROUGH_GLASS
from core.integrator.state.queues import Hits, PathQueue, ShadowQueue
from core.integrator.state.wave import SCATTER_DIMENSION
from core.shading.lights.sample import LightSampleContext
from core.shading.lobes.lobe import Evaluation
from core.shading.media.phase import Phase


@stage(pushes_to=("next_paths", "shadow_rays"))
def shade_volume(
    paths: PathQueue,
    hits: Hits,
    next_paths: PathQueue,
    shadow_rays: ShadowQueue,
    context: ShadeContext,
    guide: Guide,
) -> None:
    for position in range(paths.count()):
        slot = paths.slot_at(position)
        if hits.load(slot).primitive == IN_MEDIUM:
            path = paths.load(slot)
            light_context = scatter_volume(path, shadow_rays, context, guide)
            next_paths.push(path, light_context, position)


@func
def scatter_volume(
    path: Path, shadow_rays: ShadowQueue, context: ShadeContext, guide: Guide
) -> PackedLightContext:
    """Changes `path` into that of the next bounce, and returns the light context of this vertex."""
    world = context.world
    bounce = context.bounce
    interior = context.state.load_interior(path.id)
    medium = world.media.all[context.state.volumes[path.id].scatterer]
    phase = Phase(path.direction, medium.g)
    segments = bounce.segments(interior)
    here = PackedLightContext.of(LightSampleContext.anywhere(path.origin, medium.light_mask))
    learnt = guide.at(Site(path.origin, NO_SURFACE), path, context)

    # Next event estimation: sample a light, evaluate the phase function towards it, and queue a shadow ray.
    if bounce.nee and segments < bounce.depth + interior.glass_bounces():
        light = sample_direct_light(path, here, learnt, context)
        pdf = phase.pdf(light.wi)
        solid = interior.solids.top(world.materials.stack_codes)
        direct = DirectLightSample(light, Evaluation(vec3(pdf), pdf), path.origin, solid)
        queue_shadow_ray(direct, path, segments, shadow_rays, context)

    # Phase function sampling: choose the path's next ray, unless the guide proposes one.
    u = context.random_uniform(path, SCATTER_DIMENSION)
    proposed, _ = learnt.propose(u.xyz, phase.wide_lobe_share())
    path.direction = normalize(select(dot(proposed, proposed) > 0.0, proposed, phase.sample(u.xy)))
    path.pdf = phase.pdf(path.direction)
    path.throughput *= learnt.reweigh(path.direction, path.pdf, phase.wide_lobe_share())
    learnt.log(path.id, bounce.index)

    # The path has turned, so the camera does not see its next hit.
    if interior.has(SEEN_THROUGH_GLASS):
        interior.set_flag(SEEN_THROUGH_GLASS, False)
        context.state.store_interior(path.id, interior)

    # Russian roulette, and the limit on depth.
    play_roulette(path, interior, bounce, u.w, learnt.survival, MAX_VOLUME_SURVIVAL)
    return here
