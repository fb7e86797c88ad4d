"""Sorting a path queue, so that the threads of a warp do alike. Only slot numbers move, and no path.

It at best repays its own cost, since all materials run the same code and rays start out in order.
"""

from dataclasses import replace

from core.bvh.build.morton import interleaved
from core.bvh.geometry import Geometry
from core.bvh.wide_tree import GRID, ROOT, WideTree
from core.device import Array, func, kernel
from core.device.language import maximum, minimum, vec3
from core.device.math import BELOW_ONE, TINY, largest
from core.device.radix_sort import RadixSort, SortItem
from core.integrator.stage import host_stage
from core.integrator.state.path import TERMINATED
from core.integrator.state.queues import Hits, PathQueue
from core.integrator.tracing.ray_query import RayQuery
from core.shading.world import World

TERMINATED_KEY, MISS_KEY, FIRST_MATERIAL_KEY = range(3)
ORIGIN_BITS = 6  # For each axis.
DIRECTION_BITS = 2


@host_stage(name="sort", overlaps=True)
def sort_by_material(paths: PathQueue, hits: Hits, world: World, sorter: RadixSort) -> PathQueue:
    """Returns the queue in the order of its hits' materials, for shading."""
    _material_keys(paths, hits, world.shapes.geometry, sorter.items)
    last_key = FIRST_MATERIAL_KEY + len(world.materials.parameters) - 1
    return replace(paths, order=sorter.sort(paths.length, last_key.bit_length()))


@host_stage(name="sort", overlaps=True)
def sort_by_ray(paths: PathQueue, query: RayQuery, sorter: RadixSort) -> PathQueue:
    """The queue, ordered by the cell of each ray's origin, then by direction (Meister et al. 2020)."""
    _ray_keys(paths, query.accelerator.tree, sorter.items)
    return replace(paths, order=sorter.sort(paths.length, 3 * (ORIGIN_BITS + DIRECTION_BITS)))


@kernel
def _material_keys(paths: PathQueue, hits: Hits, geometry: Geometry, items: Array[SortItem]) -> None:
    for slot in range(paths.count()):
        key = TERMINATED_KEY
        if paths.load(slot).id != TERMINATED:
            key = MISS_KEY
            hit = hits.load(slot)
            if hit.is_on_surface():
                key = FIRST_MATERIAL_KEY + geometry.at(hit).material
        items[slot] = SortItem(key, slot)


@kernel
def _ray_keys(paths: PathQueue, tree: WideTree, items: Array[SortItem]) -> None:
    for slot in range(paths.count()):
        path = paths.load(slot)
        key = TERMINATED_KEY
        if path.id != TERMINATED:
            root = tree.nodes[ROOT]
            in_scene = (path.origin - root.corner) / max(GRID * largest(root.cell), TINY)
            key = _cell(in_scene, ORIGIN_BITS) << 3 * DIRECTION_BITS
            key |= _cell(0.5 * path.direction + 0.5, DIRECTION_BITS)
        items[slot] = SortItem(key, slot)


@func
def _cell(point: vec3, bits: int) -> int:
    """The Morton code of a point's cell in the unit cube."""
    return int(interleaved(minimum(maximum(point, 0.0), BELOW_ONE) * (1 << bits)))
