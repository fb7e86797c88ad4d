"""Sort: order the hits by material, so that the threads of a warp shade alike. Only slot numbers move."""

from core.bvh.geometry import Geometry
from core.bvh.ray import MISS
from core.device import Array, Record, func, kernel
from core.device.radix_sort import RadixSort, SortItem
from core.integrator.queues import ENDED, Hits, PathQueue
from core.shading.world import World

ENDED_KEY, MISS_KEY, FIRST_MATERIAL_KEY = 0, 1, 2


class Order(Record):
    """The order in which to shade the slots of a queue."""

    items: Array[SortItem]
    is_sorted: bool

    @func
    def slot(self, position: int) -> int:
        slot = position
        if self.is_sorted:
            slot = self.items[position].value
        return slot


def sort_by_material(queue: PathQueue, hits: Hits, world: World, sorter: RadixSort) -> Order:
    _assign_keys(queue, hits, world.shapes.geometry, sorter.items)
    last_key = FIRST_MATERIAL_KEY + len(world.materials.parameters) - 1
    return Order(sorter.sort(queue.length, last_key.bit_length()), True)


@kernel
def _assign_keys(queue: PathQueue, hits: Hits, geometry: Geometry, items: Array[SortItem]) -> None:
    for slot in range(queue.length[0]):
        key = ENDED_KEY
        if queue.paths[slot].id != ENDED:
            key = MISS_KEY
            hit = hits.at(slot)
            if hit.primitive != MISS:
                key = FIRST_MATERIAL_KEY + geometry.at(hit).material
        items[slot] = SortItem(key, slot)
