"""Photon gathering: at each vertex, add the caustic light that has landed in its cell.

A look-up is cheap, and most find nothing. Only a path that has found a photon builds its BSDF.
"""

from core.bvh.ray import Hit
from core.device import Array, Record, func
from core.device.intrinsics import sqrt
from core.device.language import select, static, u64, vec3
from core.device.math import TINY, divide, dot, largest
from core.integrator.caustics.photon_map import NO_SLOT, Photon, PhotonMaps, layer_of, mean_section
from core.integrator.caustics.weights import path_pdf_against_photons
from core.integrator.estimator.vertex import SurfaceVertex
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import IN_MEDIUM, TERMINATED, Path
from core.integrator.state.path_state import InteriorState
from core.integrator.state.queues import Hits, PathQueue
from core.integrator.state.wave import LIGHT_DIMENSION
from core.shading.bsdf import DELTA_PDF
from core.shading.lobes.lobe import Evaluation
from core.shading.media.medium import NO_MEDIUM
from core.shading.media.phase import Phase
from core.shading.sampling.sampler import hashed, to_unit_interval
from core.shading.sampling.warps import on_cap, power_heuristic

# A ray that was sampled with some pdf stands for a cone of 1 / pdf steradians. A cell may be this share of
# the cone's width.
FOOTPRINT = 0.08
MAX_SPREADING = 4  # A path's earlier segments count as so many of its last, at most.
MIN_NORMAL_COSINE = 0.5  # A photon with another normal has landed on another surface.
MIN_COSINE = 0.02  # It bounds the weight of a photon that grazes a curved surface.


class Gather(Record):
    """The noisiest gather of one path. Each noise is the root of a second moment, in radiance."""

    stratum: int
    noise: float
    noise_without_photons: float  # Had the path been left to find this light by itself.


NO_LOG = Array[Gather](0)


class Gathering(Record):
    """The photon maps, as one wave of the camera's paths uses them."""

    maps: PhotonMaps
    first_sample: int  # The number of the map for the wave's first sample.
    # The maps from there on, which the paths take in turn. The film has one for each sample.
    maps_in_turn: int
    log: Array[Gather]  # For every `log_stride`-th pixel of one sample, or `NO_LOG`. Emission learns from it.
    log_stride: int
    # How many cells away a look-up may stray. A denoiser would keep one sample's cells as blocks.
    jitter: float


# For a scene whose pilot has decided against photons. It takes the same kernels as one with them.
_NO_MAPS = PhotonMaps(
    keys=Array[int](0),
    weights=Array[u64](0),
    tickets=Array[u64](0),
    photons=Array[Photon](0),
    slots=0,
    first_sample=0,
    eye=vec3(0.0),
    side_at_eye=0.0,
    side_per_distance=0.0,
    shrinking=0.0,
    photons_per_gather=0.0,
    seed=0,
)
NO_GATHERING = Gathering(_NO_MAPS, first_sample=0, maps_in_turn=1, log=NO_LOG, log_stride=1, jitter=0.0)


class Receiver(Record):
    """How a vertex takes one photon."""

    scattered: Evaluation  # BSDF × cosine or the phase function, and the solid-angle pdf of sampling it.
    measure: float  # The kernel's area as the photon sees it, or in a medium its volume.
    mask: int  # The link groups that light it.
    glass_bounces: int  # Of the path, this vertex included.


@stage(registers=128)
def gather_photons(paths: PathQueue, hits: Hits, context: ShadeContext, gathering: Gathering) -> None:
    for slot in range(paths.count()):
        path = paths.load(slot)
        hit = hits.load(slot)
        is_in_medium = context.features.media and hit.primitive == IN_MEDIUM
        if gathering.maps.slots > 0 and path.id != TERMINATED and (hit.is_on_surface() or is_in_medium):
            # Find the vertex's cell, in the map of the path's own sample.
            maps = gathering.maps
            distance = hit.t
            position = path.origin + distance * path.direction
            medium = NO_MEDIUM
            if is_in_medium:
                position = path.origin
                medium = context.state.volumes[path.id].scatterer
            path_in_image = context.wave.first_pixel * context.wave.samples + path.id
            _, turn = divide(path_in_image, gathering.maps_in_turn)
            footprint = 0.0
            if path.pdf != DELTA_PDF:
                footprint = FOOTPRINT * min(context.bounce.index, MAX_SPREADING) * distance / sqrt(path.pdf)
            grid = maps.grid_for(position, footprint)
            if gathering.jitter > 0.0 and grid == 0:
                position += gathering.jitter * maps.finest_side(position) * _random_offset(path, hit, context)
            cell = maps.cell(gathering.first_sample + turn, position, grid, medium)

            found = maps.find(cell, False)
            if found != NO_SLOT:
                photon = maps.photons[found]
                count = float(maps.weights[found]) / photon.weight
                _add_photon(path, hit, photon, count, cell.side, context, gathering)


@func
def _random_offset(path: Path, hit: Hit, context: ShadeContext) -> vec3:
    """Give a random offset within the unit ball, which is flattened onto any surface."""
    u = to_unit_interval(hashed(context.random_bits(path, LIGHT_DIMENSION)))
    offset = on_cap(2.0, u.xy) * sqrt(u.z)
    if hit.is_on_surface():
        normal = context.world.shapes.surface_hit(path.ray(), hit).normal
        offset -= normal * dot(normal, offset)
    return offset


@func
def _add_photon(
    path: Path,
    hit: Hit,
    photon: Photon,
    count: float,
    side: float,
    context: ShadeContext,
    gathering: Gathering,
) -> None:
    """Add a photon's density estimate to the path. It stands for `count` photons like itself."""
    interior = context.state.load_interior(path.id)
    receiver = Receiver.zero()
    if hit.is_on_surface():
        receiver = _on_surface(path, hit, interior, photon, side, context)
    elif static(context.features.media):
        receiver = _in_medium(path, interior, photon, side, context)

    # The joined path must be within the depth, and its light linked to the receiver.
    bounce = context.bounce
    segments = bounce.segments(interior) + photon.bounces() + 1
    depth = bounce.depth + min(receiver.glass_bounces + photon.glass_bounces(), bounce.glass_depth)
    if segments <= depth and bool(receiver.mask >> photon.group & 1) and receiver.scattered.pdf > 0.0:
        # The density estimate, with the MIS weight of photons. No path can hit a delta light.
        weight = 1.0
        if photon.light_pdf > 0.0:
            weight = power_heuristic(
                photon.light_pdf, path_pdf_against_photons(receiver.scattered.pdf, bounce)
            )
        power = path.throughput * receiver.scattered.value * photon.power
        contribution = bounce.clamped(power * (count * weight / receiver.measure), segments)
        context.state.add_radiance(path.id, contribution)

        if gathering.log.address != 0:
            by_path = largest(power) * photon.radiance_per_power / receiver.scattered.pdf
            noise = largest(contribution) / sqrt(count)
            _log_if_noisiest(
                context.wave.first_pixel + path.id,
                Gather(photon.stratum, noise, sqrt(largest(contribution)) * sqrt(by_path)),
                gathering,
            )


@func
def _on_surface(
    path: Path, hit: Hit, interior: InteriorState, photon: Photon, side: float, context: ShadeContext
) -> Receiver:
    """Evaluate a surface's BSDF for a photon. Changes the throughput of `path`, as `arrive` does."""
    vertex = SurfaceVertex.arrive(path, hit, interior, context)
    scattering = vertex.scattering(-path.direction, context.world)
    normal = scattering.facing
    area = side * side * mean_section(normal) * max(abs(dot(photon.wi, normal)), MIN_COSINE)
    mask = int(context.world.lights.masks[vertex.surface.object])
    receiver = Receiver(scattering.evaluate(photon.wi), max(area, TINY), mask, vertex.glass_bounces(context))

    # The photon must be on this surface, and on the side of it that the BSDF takes its light from.
    facing = dot(photon.normal, normal) * select(scattering.crosses(photon.wi), -1.0, 1.0)
    is_lit = not (vertex.is_unlit(context.features) or vertex.stays_buried(photon.wi, scattering))
    layer = layer_of(vertex.surface, photon.normal, context.world.materials)
    if facing < MIN_NORMAL_COSINE or photon.layer != layer or not is_lit:
        receiver.scattered.pdf = 0.0
    return receiver


@func
def _in_medium(
    path: Path, interior: InteriorState, photon: Photon, side: float, context: ShadeContext
) -> Receiver:
    medium = context.world.media.all[context.state.volumes[path.id].scatterer]
    pdf = Phase(path.direction, medium.g).pdf(photon.wi)
    volume = max(side * side * side, TINY)
    return Receiver(Evaluation(vec3(pdf), pdf), volume, int(medium.light_mask), interior.glass_bounces())


@func
def _log_if_noisiest(pixel: int, gather: Gather, gathering: Gathering) -> None:
    index, remainder = divide(pixel, gathering.log_stride)
    if remainder == 0:  # noqa: SIM102
        if gather.noise > gathering.log[index].noise:
            gathering.log[index] = gather
