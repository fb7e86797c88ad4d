"""Sort: order a queue so that the threads of a warp do alike. Only slot numbers move.

A key of the ray comes before `extend`, and a key of the material before `shade`.
"""

from core.bvh.build.morton import interleaved
from core.bvh.geometry import Geometry
from core.bvh.wide_tree import GRID, ROOT, WideTree
from core.device import Array, Record, func, kernel
from core.device.language import maximum, minimum, vec3
from core.device.math import BELOW_ONE, TINY, largest
from core.device.radix_sort import RadixSort, SortItem
from core.integrator.state.queues import ENDED, Hits, PathQueue
from core.shading.world import World

ENDED_KEY, MISS_KEY, FIRST_MATERIAL_KEY = 0, 1, 2
ORIGIN_BITS, DIRECTION_BITS = 6, 2  # For each axis.


class Order(Record):
    """The order in which to take the slots of a queue."""

    items: Array[SortItem]
    is_sorted: bool

    @func
    def slot(self, position: int) -> int:
        slot = position
        if self.is_sorted:
            slot = self.items[position].value
        return slot


def sort_by_material(queue: PathQueue, hits: Hits, world: World, sorter: RadixSort) -> Order:
    _key_materials(queue, hits, world.shapes.geometry, sorter.items)
    last_key = FIRST_MATERIAL_KEY + len(world.materials.parameters) - 1
    return Order(sorter.sort(queue.length, last_key.bit_length()), True)


def sort_by_ray(queue: PathQueue, world: World, sorter: RadixSort) -> Order:
    """By the cell that a ray starts in, and then by its direction (Meister et al. 2020)."""
    _key_rays(queue, world.tree, sorter.items)
    return Order(sorter.sort(queue.length, 3 * (ORIGIN_BITS + DIRECTION_BITS)), True)


@kernel
def _key_materials(queue: PathQueue, hits: Hits, geometry: Geometry, items: Array[SortItem]) -> None:
    for slot in range(queue.length[0]):
        key = ENDED_KEY
        if queue.paths[slot].id != ENDED:
            key = MISS_KEY
            hit = hits.at(slot)
            if hit.is_on_surface():
                key = FIRST_MATERIAL_KEY + geometry.at(hit).material
        items[slot] = SortItem(key, slot)


@kernel
def _key_rays(queue: PathQueue, tree: WideTree, items: Array[SortItem]) -> None:
    for slot in range(queue.length[0]):
        path, root, key = queue.paths[slot], tree.nodes[ROOT], ENDED_KEY
        if path.id != ENDED:
            origin = _cell((path.origin - root.corner) / max(GRID * largest(root.cell), TINY), ORIGIN_BITS)
            key = origin << 3 * DIRECTION_BITS | _cell(0.5 * path.direction + 0.5, DIRECTION_BITS)
        items[slot] = SortItem(key, slot)


@func
def _cell(point: vec3, bits: int) -> int:
    """Of the unit cube, along a Morton curve."""
    return int(interleaved(minimum(maximum(point, 0.0), BELOW_ONE) * (1 << bits)))
