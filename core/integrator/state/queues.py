"""The queues between stages, in device memory.

Their lengths stay on the device: one stage appends, and the next one's loop reads the length. Stages use them
through their methods alone, since in a megakernel the classes of `registers.py` stand in for them.
On a CPU, a thread pushes to a `new_batch`, with which it then extends the queue: see `device/batching.py`.
"""

from typing import NamedTuple

from core.bvh.ray import BAKED, Hit
from core.device import Array, Columns, Record, Static, func
from core.device.batching import BATCH
from core.device.language import static
from core.device.radix_sort import SortItem
from core.device.warp import append
from core.integrator.state.light_context import PackedLightContext
from core.integrator.state.path import TERMINATED, LightHit, Path, ShadowRay

UNSORTED = Array[SortItem](0)


class PathQueue(Record):
    """The paths of one bounce. Without compaction, threads idle on those that have terminated."""

    paths: Columns[Path]
    light_contexts: Columns[PackedLightContext]  # Of the vertex where each last changed direction.
    length: Array[int]  # One element: the slots in use.
    live: Array[int]  # One element: the paths that are alive. With compaction it is `length` itself.
    fetched: Array[int]  # One element: the positions that persistent threads have taken.
    order: Array[SortItem]  # The slot at each position, or `UNSORTED`.
    compact: bool
    from_camera: bool  # Its paths have had no vertex yet, so no light contexts are stored.

    @func
    def count(self) -> int:
        return self.length[0]

    @func
    def slot_at(self, position: int) -> int:
        """The slot of the path that comes at that position in the sorted order."""
        slot = position
        if self.order.address != 0:
            slot = self.order[position].value
        return slot

    @func
    def load(self, slot: int) -> Path:
        return self.paths[slot]

    def prefetch_next_turn(self, slot: int) -> None:
        self.paths.prefetch_next_turn(slot)

    @func
    def store(self, slot: int, path: Path) -> None:
        self.paths[slot] = path

    @func
    def light_context(self, slot: int) -> PackedLightContext:
        context = PackedLightContext.at_camera(self.paths[slot].origin)
        if not self.from_camera:
            context = self.light_contexts[slot]
        return context

    @func
    def push(self, path: Path, light_context: PackedLightContext, position: int) -> None:
        """Append a path if it lives, which is all there is to compaction. Without that, none moves."""
        slot = position
        if path.id != TERMINATED:
            compacted_slot = append(self.live)
            if self.compact:
                slot = compacted_slot
            self.light_contexts[slot] = light_context
        if path.id != TERMINATED or not self.compact:
            self.paths[slot] = path

    @func
    def new_batch(self) -> "PathQueue":
        """Without compaction, a batch only counts its paths, which go straight to their slots."""
        batch = self
        batch.live = _new_counter()
        if self.compact:
            batch.paths = self.paths.local(BATCH)
            batch.light_contexts = self.light_contexts.local(BATCH)
        return batch

    @func
    def extend(self, batch: "PathQueue") -> None:
        first = self.live.atomic_add(0, batch.live[0])
        if self.compact:
            for slot in range(batch.live[0]):
                self.paths[first + slot] = batch.paths[slot]
                self.light_contexts[first + slot] = batch.light_contexts[slot]


class StoredHit(Record):
    """A `Hit` without its instance, which is one 128-bit access."""

    t: float
    u: float
    v: float
    primitive: int


class Hits(Record):
    """The hit of each path, at the path's slot. Only a scene with instances pays for their numbers."""

    hits: Array[StoredHit]
    instances: Array[int]
    instanced: Static[bool]

    @func
    def load(self, slot: int) -> Hit:
        stored = self.hits[slot]
        instance = BAKED
        if static(self.instanced):
            instance = self.instances[slot]
        return Hit(stored.t, stored.u, stored.v, stored.primitive, instance)

    def prefetch_next_turn(self, slot: int) -> None:
        self.hits.prefetch_next_turn(slot)

    @func
    def store(self, slot: int, hit: Hit) -> None:
        self.hits[slot] = StoredHit(hit.t, hit.u, hit.v, hit.primitive)
        if static(self.instanced):
            self.instances[slot] = hit.instance


class LightHitQueue(Record):
    """The paths of one bounce that have hit an emitter or left the scene."""

    light_hits: Array[LightHit]
    length: Array[int]  # One element.

    @func
    def count(self) -> int:
        return self.length[0]

    @func
    def load(self, slot: int) -> LightHit:
        return self.light_hits[slot]

    @func
    def push(self, light_hit: LightHit) -> None:
        slot = append(self.length)
        self.light_hits[slot] = light_hit

    @func
    def new_batch(self) -> "LightHitQueue":
        return LightHitQueue(self.light_hits.local(BATCH), _new_counter())

    @func
    def extend(self, batch: "LightHitQueue") -> None:
        first = self.length.atomic_add(0, batch.count())
        for slot in range(batch.count()):
            self.light_hits[first + slot] = batch.load(slot)


class ShadowQueue(Record):
    """The shadow rays of one bounce. A path has at most one."""

    rays: Columns[ShadowRay]
    length: Array[int]  # One element.
    fetched: Array[int]  # One element: the slots that persistent threads have taken.

    @func
    def count(self) -> int:
        return self.length[0]

    @func
    def load(self, slot: int) -> ShadowRay:
        return self.rays[slot]

    @func
    def store(self, slot: int, ray: ShadowRay) -> None:
        self.rays[slot] = ray

    @func
    def push(self, ray: ShadowRay) -> None:
        slot = append(self.length)
        self.rays[slot] = ray

    @func
    def new_batch(self) -> "ShadowQueue":
        return ShadowQueue(self.rays.local(BATCH), _new_counter(), self.fetched)

    @func
    def extend(self, batch: "ShadowQueue") -> None:
        first = self.length.atomic_add(0, batch.count())
        for slot in range(batch.count()):
            self.store(first + slot, batch.load(slot))


class SlotCounter(Record):
    """Hands out the slots of a queue to threads that each take as many as they get through."""

    taken: Array[int]  # One element.

    @func
    def take(self) -> int:
        return append(self.taken)


class Queues(NamedTuple):
    """All the queues of one bounce."""

    paths: PathQueue
    hits: Hits
    next_paths: PathQueue
    light_hits: LightHitQueue
    shadow_rays: ShadowQueue
    walks: SlotCounter  # The slots of `paths` that subsurface random walks have looked at.


def _new_counter() -> Array[int]:
    counter = Array[int].local(1)
    counter[0] = 0
    return counter
