"""The device memory behind the queues and the paths' state.

Each bounce has counters of its own, so they are cleared once a wave, and tell afterwards what happened.
"""

from typing import Any

import numpy as np

from core.device import Array, Columns
from core.device.layout import size_of
from core.device.radix_sort import DIGITS, TILE, RadixSort, SortItem
from core.integrator.state.light_context import PackedLightContext
from core.integrator.state.path import LightHit, Path, ShadowRay
from core.integrator.state.path_state import MAX_PASS_THROUGHS, BareContribution, PathState
from core.integrator.state.queues import (
    UNSORTED,
    Hits,
    LightHitQueue,
    PathQueue,
    Queues,
    ShadowQueue,
    SlotCounter,
    StoredHit,
)
from core.integrator.volume.containment import Containment
from core.scene.features import SceneFeatures
from core.settings import MAX_DEPTH, RenderSettings

# A bounce's counters: the lengths of its queues, and how many slots persistent threads have taken.
PATHS, SHADOW_RAYS, LIGHT_HITS, FETCHED_PATHS, FETCHED_SHADOW_RAYS, FETCHED_WALKS = range(COUNTERS := 6)
MAX_BOUNCES = 2 * MAX_DEPTH + 2 * MAX_PASS_THROUGHS  # With room for a megakernel's last launch.

# Each array with an element for every path: its type, and the need that calls for it, if not all scenes do.
PER_PATH: dict[str, tuple[Any, str | None]] = {
    "even_paths": (Columns[Path], None),
    "even_light_contexts": (Columns[PackedLightContext], None),
    "odd_paths": (Columns[Path], None),
    "odd_light_contexts": (Columns[PackedLightContext], None),
    "hits": (Array[StoredHit], None),
    "instances": (Array[int], "instanced"),
    "light_hits": (Array[LightHit], None),
    "shadow_rays": (Columns[ShadowRay], None),
    "bare": (Array[BareContribution], "catchers"),
    **{name: (kind, kind.element.needed_by) for name, kind in PathState.fields.items()},
}
ALL_NEEDS = frozenset({"sort", *(need for _, need in PER_PATH.values() if need)})

_SORT_BYTES = size_of(SortItem, SortItem) + DIGITS * size_of(int) // TILE
BYTES_PER_PATH: int = _SORT_BYTES + sum(kind.element_size for kind, _ in PER_PATH.values())  # With all needs.


def needs_of(features: SceneFeatures, settings: RenderSettings, catches_shadows: bool) -> frozenset[str]:
    """The names of the optional buffers that a render uses."""
    return ALL_NEEDS & {*features.names, *["sort"] * settings.sort, *["catchers"] * catches_shadows}


class Buffers:
    """Room for `capacity` paths. An optional array that is not among the `needs` has no elements."""

    def __init__(self, capacity: int, needs: frozenset[str]) -> None:
        self._arrays = {
            name: kind.empty(capacity if need is None or need in needs else 0)
            for name, (kind, need) in PER_PATH.items()
        }
        self.bare: Array[BareContribution] = self._arrays["bare"]
        self.sorter = RadixSort(capacity if "sort" in needs else 0)
        self.at_eye = Array[Containment].empty(1)
        self.counters = Array[int].zeros(COUNTERS * MAX_BOUNCES)
        self._queues: dict[tuple[int, bool, bool], Queues] = {}

    def state(self, tracks_interior: bool) -> PathState:
        arrays = {name: self._arrays[name] for name in PathState.fields}
        return PathState(**arrays, tracks_interior=tracks_interior)

    def queues(self, bounce: int, compact: bool, instanced: bool) -> Queues:
        """The records are kept, since making and packing them takes longer than a launch."""
        key = bounce, compact, instanced
        if key not in self._queues:
            arrays = self._arrays
            self._queues[key] = Queues(
                paths=self._path_queue(bounce, compact),
                hits=Hits(arrays["hits"], arrays["instances"], instanced),
                next_paths=self._path_queue(bounce + 1, compact),
                light_hits=LightHitQueue(arrays["light_hits"], self._counter(bounce, LIGHT_HITS)),
                shadow_rays=ShadowQueue(
                    arrays["shadow_rays"],
                    length=self._counter(bounce, SHADOW_RAYS),
                    fetched=self._counter(bounce, FETCHED_SHADOW_RAYS),
                ),
                walks=SlotCounter(self._counter(bounce, FETCHED_WALKS)),
            )
        return self._queues[key]

    def has_paths(self, bounce: int) -> bool:
        """Whether any path has reached that bounce. This waits for the one before."""
        return bool(self._counter(bounce, PATHS).to_numpy()[0])

    def counts(self, bounces: int, depth: int) -> tuple[list[int], list[int]]:
        """The live paths and the shadow rays of each bounce, without empty bounces beyond the depth.

        This waits for the wave to finish.
        """
        counters = self.counters.part(0, COUNTERS * bounces).to_numpy().reshape(bounces, COUNTERS)
        counters = counters[: max(depth, np.count_nonzero(counters[:, PATHS]))]
        return counters[:, PATHS].tolist(), counters[:, SHADOW_RAYS].tolist()

    def _path_queue(self, bounce: int, compact: bool) -> PathQueue:
        parity = "odd" if bounce % 2 else "even"
        return PathQueue(
            paths=self._arrays[f"{parity}_paths"],
            light_contexts=self._arrays[f"{parity}_light_contexts"],
            length=self._counter(bounce if compact else 0, PATHS),
            live=self._counter(bounce, PATHS),
            fetched=self._counter(bounce, FETCHED_PATHS),
            order=UNSORTED,
            compact=compact,
            from_camera=bounce == 0,
        )

    def _counter(self, bounce: int, kind: int) -> Array[int]:
        return self.counters.part(COUNTERS * bounce + kind, 1)
