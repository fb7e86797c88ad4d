"""The memory behind the queues.

Each bounce has counters of its own, so they are cleared once a wave, and tell afterwards what happened.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, TypeVarTuple

import numpy as np

from core.device import Array, Columns
from core.device.radix_sort import RadixSort
from core.integrator.state.light_context import PackedLightContext
from core.integrator.state.queues import (
    MAX_PASSES,
    Dive,
    Find,
    FindQueue,
    Gain,
    Hits,
    Journey,
    Journeys,
    Path,
    PathMemory,
    PathQueue,
    PathRadiance,
    ShadowQueue,
    ShadowRay,
    StoredHit,
    Surroundings,
)
from core.integrator.tracing.persistent import Crew
from core.integrator.volume.containment import Enclosure
from core.settings import MAX_DEPTH, RenderSettings
from core.shading.world import World

T = TypeVar("T")
Key = TypeVarTuple("Key")

# A bounce's counters: the lengths of its queues, and how many slots persistent threads have taken.
PATHS, SHADOW_RAYS, FINDS, TAKEN_PATHS, TAKEN_SHADOW_RAYS, TAKEN_WALKS = range(COUNTERS := 6)
MAX_BOUNCES = MAX_DEPTH + 2 * MAX_PASSES  # With room for a megakernel's last launch.


@dataclass(frozen=True)
class Extras:
    """The state that only some scenes or settings need room for."""

    instances: bool = True
    journeys: bool = True
    surroundings: bool = True
    dives: bool = True
    sorting: bool = True

    @staticmethod
    def needed(world: World, settings: RenderSettings) -> "Extras":
        instanced, features = world.shapes.geometry.instanced, world.materials.features
        return Extras(instanced, features.tracks_interior, features.media, features.subsurface, settings.sort)


def _kept(make: Callable[["Buffers", *Key], T]) -> Callable[["Buffers", *Key], T]:
    """For a record that every wave asks for. Making and packing one takes longer than a launch.

    `functools.cache` would keep the buffers alive.
    """

    def recall(buffers: "Buffers", *key: *Key) -> T:
        record: T | None = buffers._records.get((make, key))
        if record is None:
            record = buffers._records[make, key] = make(buffers, *key)
        return record

    return recall


class Buffers:
    """For up to `capacity` paths. Bounces take turns with two path queues."""

    def __init__(self, capacity: int, extras: Extras) -> None:
        self._paths = [
            (Columns[Path].empty(capacity), Columns[PackedLightContext].empty(capacity)) for _ in "ab"
        ]
        self._hits = Array[StoredHit].empty(capacity), Array[int].empty(capacity * extras.instances)
        self._finds, self._shadow_rays = Array[Find].empty(capacity), Columns[ShadowRay].empty(capacity)
        self._radiance = PathRadiance(Array[Gain].empty(capacity))
        self._journeys = Array[Journey].empty(capacity * extras.journeys)
        self._surroundings = Array[Surroundings].empty(capacity * extras.surroundings)
        self._dives = Array[Dive].empty(capacity * extras.dives)
        self.at_eye = Array[Enclosure].empty(1)
        self.sorter = RadixSort(capacity * extras.sorting)
        self.counters = Array[int].zeros(COUNTERS * MAX_BOUNCES)
        self._records: dict[object, Any] = {}

    def counter(self, bounce: int, kind: int) -> Array[int]:
        return self.counters.part(COUNTERS * bounce + kind, 1)

    @_kept
    def crew(self, bounce: int, counter: int, is_persistent: bool) -> Crew:
        from_camera = bounce == 0 and counter == TAKEN_PATHS
        return Crew(self.counter(bounce, counter), from_camera, is_persistent)

    @_kept
    def paths(self, bounce: int, compact: bool) -> PathQueue:
        live = self.counter(bounce, PATHS)
        length = live if compact else self.counter(0, PATHS)
        return PathQueue(*self._paths[bounce % 2], length, live, compact, bounce == 0)

    def hits(self, world: World) -> Hits:
        return Hits(*self._hits, world.shapes.geometry.instanced)

    @_kept
    def finds(self, bounce: int) -> FindQueue:
        return FindQueue(self._finds, self.counter(bounce, FINDS))

    @_kept
    def shadow_rays(self, bounce: int) -> ShadowQueue:
        return ShadowQueue(self._shadow_rays, self.counter(bounce, SHADOW_RAYS))

    def memory(self, world: World) -> PathMemory:
        journeys = Journeys(self._journeys, are_kept=world.materials.features.tracks_interior)
        return PathMemory(self._radiance, journeys, self._surroundings, self._dives)

    def has_paths(self, bounce: int) -> bool:
        """Waits for the bounce before."""
        return bool(self.counter(bounce, PATHS).to_numpy()[0])

    def counts(self, bounces: int, depth: int) -> tuple[list[int], list[int]]:
        """The live paths and the shadow rays of each bounce, without empty ones beyond the depth.

        Waits for the wave to finish.
        """
        counters = self.counters.part(0, COUNTERS * bounces).to_numpy().reshape(bounces, COUNTERS)
        counters = counters[: max(depth, np.count_nonzero(counters[:, PATHS]))]
        return counters[:, PATHS].tolist(), counters[:, SHADOW_RAYS].tolist()
