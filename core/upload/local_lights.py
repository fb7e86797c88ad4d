"""Finding the emitters, and arranging each link group of them for sampling."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.bvh.geometry import NO_LIGHT
from core.bvh.ray import BAKED
from core.device import Array
from core.device.language import vec3
from core.scene import PointLight, SceneObject
from core.scene.arrays import Floats
from core.scene.bulbs import has_bulb
from core.scene.storage import Storage
from core.shading.lights.local import NONE, Emitter, LightGroup, LocalLights
from core.shading.lights.selection import Source
from core.shading.material import Materials
from core.shading.shapes import Shapes
from core.upload.alias import alias_table
from core.upload.emission import Survey
from core.upload.lamps import upload_lamps
from core.upload.light_tree import build_light_tree

Table = NDArray[Any]


@dataclass(frozen=True)
class Group:
    lights: LightGroup
    source: Source
    shares: Floats  # Of its power, for each of its emitters.


class Emitters:
    """In order of their groups, with those of one object side by side. The last objects are lamps' bulbs."""

    def __init__(self, objects: Sequence[SceneObject], storage: Storage, lamps: Sequence[PointLight]) -> None:
        self._lamps, self._lamp_bounds = upload_lamps(lamps)
        with_bulb = np.array([has_bulb(lamp) for lamp in lamps], bool)
        points, bulbs = np.flatnonzero(~with_bulb), np.flatnonzero(with_bulb)

        # A run of emitters for each object, and one for each lamp without a bulb.
        runs = Emitter.table(len(objects) + len(points))
        runs["primitive"] = np.r_[storage.first, np.full(len(points), NONE)]
        runs["instance"], runs["lamp"] = BAKED, np.r_[np.full(len(objects) - len(bulbs), NONE), bulbs, points]
        runs["instance"][storage.instances] = np.arange(len(storage.instances))
        lengths = np.r_[storage.emitters, np.ones(len(points), int)]
        groups = [placed.light_group for placed in objects] + [lamps[i].group for i in points.tolist()]
        numbers = np.array(groups, np.intp)
        self._counts = np.bincount(numbers, lengths).astype(int)
        runs["group"] = np.cumsum(self._counts > 0)[numbers] - 1

        order = np.argsort(numbers, kind="stable")
        starts = np.empty_like(lengths)
        starts[order] = np.cumsum(lengths[order]) - lengths[order]
        self.first_lights = np.where(lengths > 0, starts, NO_LIGHT)[: len(objects)]
        runs["primitive"] -= starts
        self._table = runs[order].repeat(lengths[order])
        self._table["primitive"] += np.arange(len(self._table), dtype=np.int32)

    def upload_groups(
        self, shapes: Shapes, materials: Materials, only: Collection[int] | None = None
    ) -> dict[int, Group]:
        """By their numbers."""
        survey = Survey(shapes, materials, self._lamps, self._lamp_bounds)
        return {n: self._group(n, survey) for n in only or np.flatnonzero(self._counts).tolist()}

    def upload(self, groups: dict[int, Group]) -> tuple[LocalLights, list[Source]]:
        """The lights, and a source for each of their groups."""
        for group in groups.values():
            self._table["share"][group.lights.first :][: len(group.shares)] = group.shares
        records = Array[LightGroup].of([group.lights for group in groups.values()])
        lights = LocalLights(Array[Emitter].of(self._table), self._lamps, records, True)
        return lights, [group.source for group in groups.values()]

    def _group(self, number: int, survey: Survey) -> Group:
        first, count = int(self._counts[:number].sum()), int(self._counts[number])
        leaves, bounds = survey.measure(Array[Emitter].of(self._table[first : first + count]))
        tree, whole = build_light_tree(leaves, bounds)
        powers = bounds.part(0, count).to_numpy()["power"].astype(float)
        shares = powers / (powers.sum() or 1.0)
        lights = LightGroup(tree, alias_table(shares), first, number, 0.0)
        return Group(lights, _source(whole.to_numpy()[0], number), shares.astype(np.float32))


def _source(cluster: Table, group: int) -> Source:
    radius = float(np.linalg.norm(cluster["extent"]))
    return Source(vec3(*cluster["center"]), float(cluster["intensity"]), radius, True, group, 0.0)
