"""Surface shading: at each hit, sample a light and sample the BSDF.

A path that has hit an emitter or left the scene is queued for `shade_emission`, and a light sample for
`connect`, as a shadow ray. Only an unlit surface adds its colour here. Every path that survives is appended
to the next bounce's queue. One kernel shades every kind of material, since a kernel for each is slower.

Directions are unit vectors in world space that point away from the vertex: `wo` back along the path, and `wi`
onwards. Every pdf is by solid angle.
"""

from core.bvh.geometry import NO_LIGHT
from core.bvh.ray import MISS, Hit
from core.device import func
from core.device.backend import driver
from core.device.language import select, static
from core.device.math import dot, facing_of
from core.guiding.partition import Site
from core.integrator.estimator.direct_light import DirectLightSample, queue_shadow_ray, sample_direct_light
from core.integrator.estimator.guide import Guide
from core.integrator.estimator.roulette import MAX_SURFACE_SURVIVAL, play_roulette
from core.integrator.estimator.vertex import SurfaceVertex
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.light_context import PackedLightContext
from core.integrator.state.path import IN_MEDIUM, TERMINATED, LightHit, Path
from core.integrator.state.queues import Hits, LightHitQueue, PathQueue, ShadowQueue
from core.integrator.state.wave import SCATTER_DIMENSION
from core.scene.panes import NOT_A_PANE, WALL
from core.shading.bsdf import DELTA_PDF, BsdfSample
from core.shading.lights.sample import LightSampleContext
from core.shading.scattering import Scattering

LOOK_AHEAD = 2  # Turns of the loop.


@stage(registers=128, pushes_to=("next_paths", "light_hits", "shadow_rays"))
def shade_surface(
    paths: PathQueue,
    hits: Hits,
    next_paths: PathQueue,
    light_hits: LightHitQueue,
    shadow_rays: ShadowQueue,
    context: ShadeContext,
    guide: Guide,
) -> None:
    for position in range(paths.count()):
        slot = paths.slot_at(position)
        path = paths.load(slot)
        hit = hits.load(slot)
        light_context = PackedLightContext.zero()
        if context.features.tracks_interior or context.bounce.caustics:  # Glass and mirrors need the old one.
            light_context = paths.light_context(slot)
        paths.prefetch_next_turn(position)
        hits.prefetch_next_turn(position)
        _prefetch_later_triangle(paths, hits, position, context)

        is_for_shade_volume = context.features.media and hit.primitive == IN_MEDIUM
        if not is_for_shade_volume:
            if path.id != TERMINATED:
                _shade_hit(path, light_context, hit, slot, light_hits, shadow_rays, context, guide)
            next_paths.push(path, light_context, position)


@func
def _shade_hit(
    path: Path,
    light_context: PackedLightContext,
    hit: Hit,
    slot: int,
    light_hits: LightHitQueue,
    shadow_rays: ShadowQueue,
    context: ShadeContext,
    guide: Guide,
) -> None:
    """Changes `path` and `light_context` into those of the next bounce, or terminates the path."""
    interior = context.state.load_interior(path.id)
    segments = context.bounce.segments(interior)

    if hit.primitive == MISS:
        # The path has left the scene, where infinite lights or a transparent background may wait.
        if context.world.lights.has_infinite() or context.bounce.transparent:
            light_hits.push(LightHit(path.throughput, slot, segments))
        path.id = TERMINATED
    else:
        # Evaluate the geometry and the material, and apply the absorption of any glass on the way here.
        vertex = SurfaceVertex.arrive(path, hit, interior, context)
        is_last = segments >= context.bounce.depth + vertex.glass_bounces(context)

        # An emitter is queued, and scatters like any other surface. So is a backdrop, for the suns behind it.
        is_backdrop = context.features.alpha_tested and vertex.material.is_backdrop
        if vertex.surface.light != NO_LIGHT or is_backdrop:
            light_hits.push(LightHit(path.throughput, slot, segments))

        if vertex.is_unlit(context.features):
            # An unlit surface shows its colour and reflects nothing. No light sample finds it, so no MIS.
            contribution = context.bounce.clamped(path.throughput * vertex.material.base_color, segments)
            context.state.add_radiance(path.id, contribution)
            path.id = TERMINATED
        elif is_last and not vertex.may_pass_through(context.features):
            path.id = TERMINATED
        else:
            scatter_surface(path, light_context, vertex, is_last, shadow_rays, context, guide)


@func
def scatter_surface(
    path: Path,
    light_context: PackedLightContext,
    vertex: SurfaceVertex,
    is_last: bool,
    shadow_rays: ShadowQueue,
    context: ShadeContext,
    guide: Guide,
) -> None:
    """Take both of MIS's samples at a vertex. Changes `path`, `light_context` and the vertex's interior."""
    # Build the BSDF, and the context from which lights are sampled here.
    wo = -path.direction
    scattering = vertex.scattering(wo, context.world)
    here = PackedLightContext.of(vertex.light_context(wo, scattering, context.world))

    # Look up what path guiding has learnt about this place.
    learnt = guide.at(Site(here.position, facing_of(scattering.facing)), path, context)

    # Next event estimation: sample a light, evaluate the BSDF towards it, and queue a shadow ray.
    # Delta lobes have no value in any direction that is given to them.
    if context.bounce.nee and not is_last and scattering.bsdf.has_non_delta_lobe():
        light = sample_direct_light(path, here, learnt, context)
        origin = scattering.origin(vertex.surface, light.wi)
        solid = vertex.solid_towards(light.wi, scattering)
        direct = DirectLightSample(light, scattering.evaluate(light.wi), origin, solid)
        if not vertex.stays_buried(light.wi, scattering):
            queue_shadow_ray(direct, path, context.bounce.segments(vertex.interior), shadow_rays, context)

    # BSDF sampling: choose the path's next ray, unless the guide proposes one.
    u = context.random_uniform(path, SCATTER_DIMENSION)
    wide_lobe_share = scattering.bsdf.wide_lobe_share()
    proposed, rest = learnt.propose(u.xyz, wide_lobe_share)
    sample = scattering.sample(rest, proposed)
    sample.weight *= learnt.reweigh(sample.wi, sample.pdf, wide_lobe_share)
    learnt.log(path.id, context.bounce.index)
    path.origin = scattering.origin(vertex.surface, sample.wi)
    path.direction = sample.wi
    path.throughput *= sample.weight  # BSDF × cosine / pdf.
    path.eta *= sample.eta
    _prepare_mis(path, light_context, here, vertex, scattering, sample, context)

    # Russian roulette, and the limit on depth.
    play_roulette(path, vertex.interior, context.bounce, u.w, learnt.survival, MAX_SURFACE_SURVIVAL)


@func
def _prepare_mis(
    path: Path,
    light_context: PackedLightContext,
    here: PackedLightContext,
    vertex: SurfaceVertex,
    scattering: Scattering,
    sample: BsdfSample,
    context: ShadeContext,
) -> None:
    """Settle which other technique could find a light that the next ray hits.

    Changes the pdf of `path`, `light_context` and the vertex's interior.
    """
    # A shadow ray goes through thin panes, into any solid one, and out of a wall that it has entered.
    crosses_pane = False
    passes_through = False
    if static(context.features.tracks_interior):
        kind = vertex.crosses_solid_pane(sample, scattering, context.world)
        has_entered = vertex.interior.entered_panes() > 0
        enters = kind != NOT_A_PANE and dot(sample.wi, vertex.surface.normal) < 0.0
        leaves = kind == WALL and has_entered
        crosses_pane = enters or leaves or vertex.crosses_thin_pane(sample, scattering)
        panes = select(crosses_pane, vertex.panes_beyond(sample.wi), 0)
        passes_through = vertex.leave(path.id, sample, scattering, panes, context)

    # Behind a pane, the light is still shared with the technique from before it, so nothing changes.
    if not crosses_pane:
        is_delta = sample.pdf == DELTA_PDF and not sample.enters_subsurface
        is_specular = is_delta and vertex.material.casts_caustics
        if context.bounce.caustics and is_specular and path.pdf != DELTA_PDF:
            # A photon could start here, and reach the last rough vertex. The path keeps the pdf from there.
            caster = LightSampleContext.at_caster(here.position, here.mask & light_context.mask)
            light_context = PackedLightContext.of(caster)
        else:
            # A light sample from here could find it, unless the lobe is a delta.
            path.pdf = sample.pdf
            if not passes_through:
                light_context = here


@func
def _prefetch_later_triangle(paths: PathQueue, hits: Hits, position: int, context: ShadeContext) -> None:
    """A CPU has no other warp to run during a cache miss, so it asks for a hit's triangle ahead of time."""
    if static(driver().arch == "cpu"):
        hit = hits.load(paths.slot_at(min(position + LOOK_AHEAD, paths.count() - 1)))
        context.world.shapes.prefetch(max(hit.primitive, 0))
