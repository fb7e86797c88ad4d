"""Cached light: end the paths of a changing view in a radiance cache, and train that with a few that go on.

The cache is spatially hashed (Binder et al. 2019, and NVIDIA's SHaRC). It holds reflected light alone, and no
path ends on an emitter, so MIS is untouched. Training paths never read it, so its errors do not feed back.
"""

from core.bvh.geometry import NO_LIGHT
from core.bvh.ray import Hit
from core.device import Array, func
from core.device.language import select, static, u32, uvec4
from core.device.math import divide, dot, is_finite
from core.integrator.estimator.vertex import SurfaceVertex
from core.integrator.passes.first_hits import ENDED, FrameTarget
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import TERMINATED, Path
from core.integrator.state.path_state import IN_SUBSURFACE, PathContribution
from core.integrator.state.queues import Hits, PathQueue
from core.integrator.state.wave import Wave
from core.realtime.radiance_cache import (
    CACHE_BOUNCES,
    EMPTY,
    MIN_SAMPLES,
    PATHS_PER_TRAINER,
    SLOTS,
    CacheTable,
    Cell,
    RadianceCache,
    TrainingVertex,
)
from core.shading.bsdf import DELTA_PDF
from core.shading.sampling.sampler import hashed

FIRST_BOUNCE = CACHE_BOUNCES.start
VERTICES_PER_TRAINER = len(CACHE_BOUNCES)
MAX_ROUGH_PDF = 4.0  # By solid angle. A narrower lobe would show the cells.
ALBEDO_FLOOR = 0.05  # Even a black surface has a highlight.
MIN_TRAINING_WEIGHT = 1e-4  # Dividing by less would magnify the rounding of a path's contribution.


@stage()
def end_in_cache(paths: PathQueue, hits: Hits, context: ShadeContext, target: FrameTarget) -> None:
    """Terminates paths in their queue, so that `shade_surface` skips them."""
    for slot in range(paths.count()):
        path = paths.load(slot)
        if path.id != TERMINATED and path.pdf != DELTA_PDF and path.pdf < MAX_ROUGH_PDF:
            # A path must go on until `record_first_hits` has found the surface that its pixel shows.
            hit = hits.load(slot)
            pixel = context.wave.film_index(context.wave.first_pixel + path.id)
            if hit.is_on_surface() and target.chains[pixel] == ENDED:
                _visit_cell(path, hit, context, target.cache)
                if path.id == TERMINATED:
                    paths.store(slot, path)


@func
def _visit_cell(path: Path, hit: Hit, context: ShadeContext, cache: RadianceCache) -> None:
    """Notes a training path's vertex, or terminates another with its cell's light. Changes `path`."""
    # Evaluate the geometry and the material, and apply the absorption of any glass on the way here.
    interior = context.state.load_interior(path.id)
    vertex = SurfaceVertex.arrive(path, hit, interior, context)
    surface = vertex.surface

    # A ray that is shorter than a cell would show its shape, in a corner or a crease.
    if _is_cacheable(vertex, context) and hit.t > cache.grid.side_at(surface.position):
        # Find the cell on this side of the surface.
        normal = surface.normal * select(dot(surface.normal, path.direction) < 0.0, 1.0, -1.0)
        cell = cache.grid.cell_at(surface.position, normal, context.world.lights.masks[surface.object])
        weight = path.throughput * (vertex.material.base_color + ALBEDO_FLOOR)

        group, _ = divide(path.id, PATHS_PER_TRAINER)
        if path.id != _trainer(group, context.wave):
            # The cell's mean stands for all that the path would still have found.
            mean = cache.cells.mean(cell)
            if mean.w >= MIN_SAMPLES:
                context.state.add_radiance(path.id, weight * mean.xyz)
                path.id = TERMINATED
        elif min(weight.x, weight.y, weight.z) > MIN_TRAINING_WEIGHT:
            # Leave a note for `train_cache`.
            cache.cells.insert(cell)
            so_far = context.state.contributions[path.id].radiance
            index = group * VERTICES_PER_TRAINER + context.bounce.index - FIRST_BOUNCE
            cache.vertices[index] = TrainingVertex(weight, cell.bucket, so_far, cell.key)


@func
def _is_cacheable(vertex: SurfaceVertex, context: ShadeContext) -> bool:
    """Whether all the light that leaves a vertex is reflected, and much the same in every direction."""
    material = vertex.material
    is_matte = material.transmission == 0.0 and (material.metallic < 0.5 or material.roughness > 0.5)
    is_cacheable = is_matte and vertex.surface.light == NO_LIGHT and not vertex.is_unlit(context.features)
    if static(context.features.subsurface):  # A random walk comes out from behind the surface.
        is_cacheable = is_cacheable and not vertex.interior.has(IN_SUBSURFACE)
    return is_cacheable


@func
def _trainer(group: int, wave: Wave) -> int:
    """The id of the one training path among a group of neighbours. It is another in every frame."""
    word = hashed(uvec4(u32(group), wave.seed, u32(wave.first_pixel), u32(0))).x
    _, chosen = divide(word >> 8, PATHS_PER_TRAINER)
    return group * PATHS_PER_TRAINER + chosen


@stage()
def train_cache(contributions: Array[PathContribution], wave: Wave, cache: RadianceCache, count: int) -> None:
    """What a path has found since a vertex, over its weight there, is a sample of that vertex's cell."""
    for index in range(count):
        vertex = cache.vertices[index]
        if vertex.key != EMPTY:
            group, _ = divide(index, VERTICES_PER_TRAINER)
            sample = (contributions[_trainer(group, wave)].radiance - vertex.radiance_before) / vertex.weight
            if is_finite(sample.x) and is_finite(sample.y) and is_finite(sample.z):
                cache.cells.add_sample(Cell(vertex.bucket, vertex.key), sample)
            cache.vertices[index] = TrainingVertex.zero()  # This spares the next wave a fill.


@stage()
def resolve_cache(table: CacheTable) -> None:
    """It runs once a frame, so that what a path reads does not depend on how that is cut into waves."""
    for slot in range(SLOTS):
        if table.keys[slot] != EMPTY:
            table.end_frame(slot)
