"""Photon scattering: leave each photon where it lands, and take it on by specular lobes alone.

Whatever a rough lobe scatters is left to the camera's paths, which gather at their next vertex too. Light
that has only gone straight through panes is left to shadow rays.
"""

from core.bvh.ray import Hit
from core.device import Record, func
from core.device.language import maximum, select, static, u32, uvec4, vec3
from core.device.math import TINY, dot, largest
from core.integrator.caustics.photon_map import NO_SLOT, choose_grid, layer_of, side_of, weight_of
from core.integrator.caustics.photon_state import PhotonState, PhotonWork
from core.integrator.estimator.vertex import SurfaceVertex
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.light_context import PackedLightContext
from core.integrator.state.path import IN_MEDIUM, TERMINATED, Path
from core.integrator.state.path_state import InteriorState
from core.integrator.state.queues import Hits, PathQueue
from core.integrator.state.wave import SCATTER_DIMENSION
from core.scene.material import DELTA_ALPHA
from core.scene.panes import NOT_A_PANE, WALL
from core.shading.material_stack import AIR
from core.shading.media.medium import NO_MEDIUM
from core.shading.sampling.sampler import hashed, to_unit_interval
from core.shading.scattering import Scattering

ROULETTE_THROUGHPUT = 0.01  # Below it, photons play Russian roulette.
WALL_REFLECTION = 0.5
LATER_REFLECTION = 0.15
MAX_ADJOINT_FACTOR = 8.0
MIN_COVERAGE = 0.05  # It bounds the power of a photon that stops on a nearly invisible surface.
BOUNCE_BITS = 12  # Of the number that tells a photon's landings from all others in its map.


class Landing(Record):
    position: vec3
    medium: int  # Or `NO_MEDIUM` on a surface.
    probability: float  # That it is kept.
    stopping: float  # The density of such stops over that of the light: alpha, or 1 in a medium.


@stage(registers=128, counted=None, pushes_to=("next_paths",))
def scatter_photons(
    paths: PathQueue, hits: Hits, next_paths: PathQueue, work: PhotonWork, context: ShadeContext
) -> None:
    for slot in range(paths.count()):
        path = paths.load(slot)
        hit = hits.load(slot)
        path_id = path.id
        state = work.states[path_id]
        state.slot = NO_SLOT

        # At first, its light may be hidden, or alpha may have let it miss its caster.
        is_alive = True
        if context.bounce.index == 0:
            is_alive = largest(state.first_power) > 0.0 and hit.is_on_surface() and hit.t < state.reach

        if is_alive and hit.is_on_surface():
            _meet_surface(path, state, hit, work, context)
        else:
            if static(context.features.media):  # noqa: SIM102
                if is_alive and hit.primitive == IN_MEDIUM:
                    _land_in_medium(path, state, work, context)
            path.id = TERMINATED
        work.states[path_id] = state
        next_paths.push(path, PackedLightContext.zero(), slot)


@func
def _meet_surface(path: Path, state: PhotonState, hit: Hit, work: PhotonWork, context: ShadeContext) -> None:
    """Changes `state` if the photon lands here, and `path` into that of the next bounce."""
    interior = context.state.load_interior(path.id)
    vertex = SurfaceVertex.arrive(path, hit, interior, context)
    wo = -path.direction
    scattering = vertex.scattering(wo, context.world)
    is_first = context.bounce.index == 0

    # Land on anything that a path may gather at. To a path from the camera, a nearly smooth lobe is rough.
    # Each further landing is less likely to be kept, so that the map never fills.
    material = vertex.material
    is_rough = scattering.bsdf.has_non_delta_lobe() or material.subsurface > 0.0
    is_nearly_smooth = material.roughness**2 > DELTA_ALPHA or material.clearcoat + material.anisotropy > 0.0
    if not is_first and (is_rough or is_nearly_smooth):
        state.landings += int(is_rough)
        rank = float(select(is_rough, state.landings, context.bounce.index + 1))
        state.photon.normal = scattering.facing
        state.photon.layer = layer_of(vertex.surface, wo, context.world.materials)
        coverage = max(context.world.materials.coverage(vertex.surface), MIN_COVERAGE)
        landing = Landing(path.origin + hit.t * path.direction, NO_MEDIUM, 1.0 / (rank * rank), coverage)
        _land(path, state, landing, vertex.interior, work, context)

    # Shadow rays have the light that gets through panes unbent, so a photon must not be such.
    is_unbent = is_first or vertex.interior.entered_panes() > 0
    if static(context.features.transparent_shadows):
        scattering.bsdf.glass.min_reflection = _reflection_at_pane(vertex, scattering, is_unbent, context)

    # Sample a specular lobe. Going through a pane needs no caster, and obeys no light link.
    u = context.random_uniform(path, SCATTER_DIMENSION)
    sample = scattering.sample_specular(u.xyz)
    is_thin_pane = vertex.crosses_thin_pane(sample, scattering)
    solid_pane = vertex.crosses_solid_pane(sample, scattering, context.world)
    is_linked = bool(context.world.lights.masks[vertex.surface.object] >> state.photon.group & 1)
    goes_on = is_thin_pane or solid_pane != NOT_A_PANE or (material.casts_caustics and is_linked)
    goes_on = goes_on and not (is_first and side_of(vertex.surface, wo) != state.caster)

    # Follow it. Power, unlike radiance, stays the same in a denser medium.
    path.throughput *= sample.weight * (sample.eta * sample.eta * _adjoint_factor(wo, sample.wi, scattering))
    path.origin = scattering.origin(vertex.surface, sample.wi)
    path.direction = sample.wi
    if static(context.features.tracks_interior):
        if vertex.interior.solids.is_empty() and vertex.crossing.here != AIR:  # Its light is in this glass.
            vertex.interior.solids.push(vertex.crossing.here, context.world.materials.stack_codes)
        stays_unbent = is_unbent and (is_thin_pane or solid_pane == WALL)
        panes = select(stays_unbent, vertex.panes_beyond(sample.wi), 0)
        vertex.leave(path.id, sample, scattering, panes, context)

    # Russian roulette, and the limit on depth. A segment to the camera and one from the light are to come.
    survival = min(largest(path.throughput) / ROULETTE_THROUGHPUT, 1.0)
    bounce = context.bounce
    fits = bounce.segments(vertex.interior) + 2 <= bounce.depth + bounce.glass_depth
    if goes_on and fits and u.w < survival:
        path.throughput /= survival
    else:
        path.id = TERMINATED


@func
def _reflection_at_pane(
    vertex: SurfaceVertex, scattering: Scattering, is_unbent: bool, context: ShadeContext
) -> float:
    """Give the least probability of reflection. `is_unbent` says that the photon has only entered walls.

    It is 1 where such a photon would start through a thin pane, or leave its last solid one. Of the
    light that enters a wall, only as little stays a caustic as is reflected at once. Later reflections are
    few, but each would be a firefly if it were as rare as Fresnel makes it.
    """
    kind = context.world.panes.kind(vertex.surface.object)
    leaves = dot(scattering.facing, vertex.surface.normal) < 0.0
    is_pane = kind == WALL or vertex.material.thin_walled
    probability = select(is_pane and vertex.material.casts_caustics, LATER_REFLECTION, 0.0)
    if is_unbent:
        starts_through = context.bounce.index == 0 and vertex.material.thin_walled
        must_reflect = starts_through or (
            kind != NOT_A_PANE and leaves and vertex.interior.entered_panes() <= 1
        )
        probability = select(must_reflect, 1.0, select(kind == WALL, WALL_REFLECTION, 0.0))
    return select(scattering.bsdf.glass.is_clear(), probability, 0.0)


@func
def _adjoint_factor(wo: vec3, wi: vec3, scattering: Scattering) -> float:
    """Give the correction for shading normals, which make a BSDF asymmetric (Veach 1996)."""
    normal = scattering.to_local.z
    by_paths = dot(wo, normal) * dot(wi, scattering.facing)
    by_photons = dot(wo, scattering.facing) * dot(wi, normal)
    return min(max(by_paths * by_photons, 0.0) / max(by_photons * by_photons, TINY), MAX_ADJOINT_FACTOR)


@func
def _land_in_medium(path: Path, state: PhotonState, work: PhotonWork, context: ShadeContext) -> None:
    """The density of collisions is the scattering coefficient times that of the light. Changes `state`."""
    scatterer = context.state.volumes[path.id].scatterer
    medium = context.world.media.all[scatterer]
    sigma_s = medium.sigma_s
    if medium.has_grid:
        sigma_s *= medium.grid.density(path.origin)
    path.throughput /= maximum(sigma_s, TINY)
    state.photon.normal = vec3(0.0)
    landing = Landing(path.origin, scatterer, 1.0, 1.0)
    _land(path, state, landing, context.state.load_interior(path.id), work, context)


@func
def _land(
    path: Path,
    state: PhotonState,
    landing: Landing,
    interior: InteriorState,
    work: PhotonWork,
    context: ShadeContext,
) -> None:
    """Enter the photon in its cell's draw. Changes `state`, from which `store_photons` takes the winners."""
    sampler = context.wave.sampler(path.id)
    bounce = u32(context.bounce.index)
    u = to_unit_interval(hashed(uvec4(sampler.pixel, sampler.sample, sampler.seed, bounce)))
    if u.z < landing.probability:
        grid, grid_probability = choose_grid(u.x)
        cell = work.maps.cell(int(sampler.pixel), landing.position, grid, landing.medium)
        measure = cell.side * cell.side * select(landing.medium == NO_MEDIUM, 1.0, cell.side)

        probability = landing.stopping * landing.probability * grid_probability
        state.photon.power = state.first_power * path.throughput / probability
        state.photon.wi = -path.direction
        bounces = context.bounce.segments(interior) - 1 + state.pane_segments
        state.photon.set_bounces(bounces, interior.glass_bounces() + state.pane_segments)
        state.photon.weight = weight_of(largest(state.photon.power) / max(measure, TINY))
        state.slot = work.maps.find(cell, True)
        if state.slot != NO_SLOT:
            number = sampler.sample << BOUNCE_BITS | bounce
            state.ticket = work.maps.claim(state.slot, state.photon.weight, u.y, number)


@stage(counted=None)
def store_photons(paths: PathQueue, work: PhotonWork) -> None:
    """Once all of a bounce's photons have claimed their slots, each that has won moves in."""
    for slot in range(paths.count()):
        state = work.states[paths.load(slot).id]
        if state.slot != NO_SLOT:  # noqa: SIM102
            if work.maps.tickets[state.slot] == state.ticket:
                work.maps.photons[state.slot] = state.photon
