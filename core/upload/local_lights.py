"""Finding the emitters, and arranging each link group of them for sampling."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.bvh.geometry import NO_LIGHT
from core.bvh.ray import BAKED
from core.device import Array
from core.device.language import vec3
from core.scene import Light, SceneObject
from core.scene.arrays import Floats
from core.scene.lights import local_lights
from core.scene.storage import Storage
from core.shading.lights.kinds import LocalKinds
from core.shading.lights.local import NONE, Emitter, LightGroup, LocalLights
from core.shading.lights.selection import Source
from core.shading.material import Materials
from core.shading.shapes import Shapes
from core.upload.alias import alias_table
from core.upload.analytic_lights import upload_bounds, upload_kinds
from core.upload.emission import Survey
from core.upload.light_bvh import build_light_bvh

Table = NDArray[Any]


@dataclass(frozen=True)
class Group:
    """One link group, ready for sampling."""

    lights: LightGroup
    source: Source
    shares: Floats  # Of its power, for each of its emitters.


class Emitters:
    """The table of emitters, sorted by link group. Those of one object lie side by side, as a *run*.

    `objects` ends with the bulbs of `lights`.
    """

    def __init__(self, objects: Sequence[SceneObject], storage: Storage, lights: Sequence[Light]) -> None:
        local = [light for light in local_lights(lights) if light.has_record]
        self._analytic, numbers = upload_kinds(LocalKinds, local)
        self._analytic_bounds = upload_bounds(local, numbers)
        has_bulb = np.array([light.has_bulb for light in local], bool)
        bulbs = np.full(sum(light.has_bulb for light in lights), NONE)
        bulbs[np.array([light.has_record for light in lights if light.has_bulb], bool)] = numbers[has_bulb]
        bare = numbers[~has_bulb]

        # Make the first emitter of each run: one for each object, and one for each light without a bulb.
        runs = Emitter.table(len(objects) + len(bare))
        runs["primitive"] = np.r_[storage.first, np.full(len(bare), NONE)]
        runs["instance"] = BAKED
        runs["instance"][storage.instances] = np.arange(len(storage.instances))
        runs["analytic"] = np.r_[np.full(len(objects) - len(bulbs), NONE), bulbs, bare]
        lengths = np.r_[storage.emitters, np.ones(len(bare), int)]

        # Number the link groups that have any emitters.
        bare_groups = [light.group for light in compress(local, ~has_bulb)]
        groups = np.array([placed.light_group for placed in objects] + bare_groups, np.intp)
        self._counts = np.bincount(groups, lengths).astype(int)
        runs["group"] = np.cumsum(self._counts > 0)[groups] - 1

        # Sort the runs by group, and find where each starts.
        order = np.argsort(groups, kind="stable")
        starts = np.empty_like(lengths)
        starts[order] = np.cumsum(lengths[order]) - lengths[order]
        self.first_lights = np.where(lengths > 0, starts, NO_LIGHT)[: len(objects)]

        # Expand each run into its emitters, whose primitives count up from its first.
        runs["primitive"] -= starts
        self._table = runs[order].repeat(lengths[order])
        self._table["primitive"] += np.arange(len(self._table), dtype=np.int32)

    def upload_groups(
        self, shapes: Shapes, materials: Materials, only: Collection[int] | None = None
    ) -> dict[int, Group]:
        """Measure the groups and build their BVHs. The result has them by their numbers."""
        survey = Survey(shapes, materials, self._analytic_bounds)
        return {n: self._group(n, survey) for n in only or np.flatnonzero(self._counts).tolist()}

    def upload(self, groups: dict[int, Group]) -> tuple[LocalLights, list[Source]]:
        """Return the local lights, and a source for each of their groups."""
        for group in groups.values():
            self._table["share"][group.lights.first :][: len(group.shares)] = group.shares
        records = Array[LightGroup].of([group.lights for group in groups.values()])
        emitters = Array[Emitter].of(self._table)
        lights = LocalLights(emitters, self._analytic, records, uses_bvh=True, is_for_camera=False)
        return lights, [group.source for group in groups.values()]

    def _group(self, number: int, survey: Survey) -> Group:
        first = int(self._counts[:number].sum())
        count = int(self._counts[number])
        leaves, bounds = survey.measure(Array[Emitter].of(self._table[first : first + count]))
        bvh, whole = build_light_bvh(leaves, bounds)
        powers = bounds.part(0, count).to_numpy()["power"].astype(float)
        shares = powers / (powers.sum() or 1.0)
        lights = LightGroup(bvh, alias_table(shares), first, number, 0.0)
        return Group(lights, _source(whole.to_numpy()[0], number), shares.astype(np.float32))


def _source(cluster: Table, group: int) -> Source:
    radius = float(np.linalg.norm(cluster["extent"]))
    return Source(vec3(*cluster["center"]), float(cluster["intensity"]), radius, True, group, 0.0)
