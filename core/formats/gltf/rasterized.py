"""A model as its author saw it, in a rasteriser: without back faces, and with few shadows or none.

A material changes only if that can show. So the usual closed mesh needs no any-hit test, and keeps its hash.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import cast

import numpy as np

from core.formats.coplanar import separated_meshes
from core.formats.far_origin import far_origin
from core.scene import Material, Mesh, SceneObject
from core.scene.arrays import Floats
from core.scene.checks import ROUNDING
from core.scene.enclosure import closure_of, faces_around, solid_angles, volume_around, winding_number
from core.scene.material import Visibility
from core.scene.rooms import dark_room_walls
from core.scene.shapes import rough_boxes_of

HULL_FILL = 0.5  # A hull's body takes up at least this share of its volume, as no room's furniture does.
SKY_COVER = 0.75  # A dome hides at least this share of the sky,
DOME_PART = 0.05  # and each of its parts this share of a hemisphere.
EMISSIVE_SKY_COVER = 0.98  # An emitter that hides less may be a luminous ceiling.


class AsRasterized:
    """Finds the changes from one placement of a model, whose cameras' views begin at `eyes`."""

    def __init__(
        self, objects: Sequence[SceneObject], transform: Floats, eyes: Sequence[Floats], is_cutaway: bool
    ) -> None:
        if not np.array_equal(transform, np.eye(4)):  # So that it makes no difference which one comes first.
            to_model = np.linalg.inv(transform)
            to_model[3] = 0, 0, 0, 1
            objects = [replace(placed, transform=to_model @ placed.transform) for placed in objects]
        survey = _Survey(objects)
        self._materials = {
            key: replace(survey.material(key), visibility=visibility)
            for key, visibility in survey.visibilities(eyes).items()
        }
        origin = far_origin(survey.lows.min(axis=0), survey.highs.max(axis=0))
        self._meshes = separated_meshes(objects, ~survey.is_solid, origin)
        if is_cutaway:
            walls = {id(wall.material) for wall in dark_room_walls(self.applied(list(objects)))}
            for key, material in self._materials.items():
                if id(material) in walls:
                    self._materials[key] = replace(material, visibility="outline")

    def applied(self, objects: list[SceneObject]) -> list[SceneObject]:
        return list(map(self._changed, objects)) if self._materials or self._meshes else objects

    def _changed(self, placed: SceneObject) -> SceneObject:
        shape = self._meshes.get(cast(Mesh, placed.shape), placed.shape)
        material = self._materials.get(id(placed.material), placed.material)
        is_same = shape is placed.shape and material is placed.material
        return placed if is_same else replace(placed, shape=shape, material=material)


class _Survey:
    """The arrays have an element for each object. A material's key is its `id`, which is quick to hash."""

    def __init__(self, objects: Sequence[SceneObject]) -> None:
        self._objects = objects
        self.lows, self.highs = rough_boxes_of(objects)
        self._sizes = np.linalg.norm(self.highs - self.lows, axis=1)
        self._users: defaultdict[int, list[int]] = defaultdict(list)
        for index, placed in enumerate(objects):
            self._users[id(placed.material)].append(index)

        # A solid is closed and faces outwards: alone, or with the other open primitives of its node.
        meshes = {mesh: number for number, mesh in enumerate(dict.fromkeys(o.shape for o in objects))}
        numbers = [meshes[placed.shape] for placed in objects]
        border, self._volumes, level, area = (c[numbers] for c in closure_of(cast(list[Mesh], list(meshes))))
        least = ROUNDING * np.ptp([mesh.box for mesh in meshes], axis=1).max(axis=1)[numbers] ** 3
        self.is_solid = (border == 0) & (self._volumes > least)
        if len(is_open := np.flatnonzero(border)):
            firsts: dict[tuple[str, bytes], int] = {}
            keys = [(objects[i].name, objects[i].transform.tobytes()) for i in is_open.tolist()]
            node = np.array(
                [firsts.setdefault(key, i) for key, i in zip(keys, is_open.tolist(), strict=True)]
            )
            joint_border = np.zeros_like(border)
            np.add.at(joint_border, node, border[is_open])
            volumes = self._volumes[is_open] + (level[is_open] - level[node]) * area[is_open]
            is_outward = np.bincount(node, volumes)[node] > least[is_open]
            self.is_solid[is_open] = (joint_border[node] == 0) & is_outward

    def material(self, key: int) -> Material:
        return self._objects[self._users[key][0]].material

    def visibilities(self, eyes: Sequence[Floats]) -> dict[int, Visibility]:
        """Give the visibility of each material that needs any but the default."""
        found: dict[int, Visibility] = {}
        entered = self._around(eyes)
        for key, users in self._users.items():
            material = self.material(key)
            shows_backs = material.alpha_mode != "opaque" or not self.is_solid[users].all()
            if material.is_single_sided and (shows_backs or not entered.isdisjoint(users)):
                found[key] = "outline" if self._is_hull(users) else "front"
        dome = self._sky_dome(attrgetter("unlit"), SKY_COVER)
        dome = dome or self._sky_dome(_glows_all_over, EMISSIVE_SKY_COVER)
        return found | {key: "backdrop" for key in dome if found.get(key) != "outline"}

    def _around(self, eyes: Sequence[Floats]) -> set[int]:
        """The solids that have a camera inside."""
        around = set()
        for eye in np.unique(np.reshape(eyes, (-1, 3)), axis=0):
            may_hold = ((self.lows < eye) & (self.highs > eye)).all(axis=1) & self.is_solid
            indices = np.flatnonzero(may_hold).tolist()
            around |= {index for index in indices if winding_number(self._objects[index], eye) > 0.5}
        return around

    def _is_hull(self, users: list[int]) -> bool:
        """Whether they face inwards, and the largest lies closely around a body: a toon outline."""
        volumes = self._volumes[users]
        if volumes.sum() >= -HULL_FILL * abs(volumes).sum() or any(self._objects[users[0]].material.emission):
            return False
        hull = users[self._sizes[users].argmax()]
        is_inside = ((self.lows >= self.lows[hull]) & (self.highs <= self.highs[hull])).all(axis=1)
        is_inside[users] = False
        if not is_inside.any():
            return False
        low, high = self.lows[is_inside].min(axis=0), self.highs[is_inside].max(axis=0)
        if not HULL_FILL < np.linalg.norm(high - low) / self._sizes[hull] < 1 - ROUNDING:
            return False  # One that is no larger than the body is its lining.
        center = (low + high) / 2
        body = sum(
            volume_around(self._objects[index], center) for index in np.flatnonzero(is_inside).tolist()
        )
        return 0 < -HULL_FILL * volume_around(self._objects[hull], center) < body

    def _sky_dome(self, may_be_sky: Callable[[Material], bool], least_cover: float) -> set[int]:
        """Find such materials that together hide the sky from all else: a dome, or the sides of a box."""
        is_sky = np.zeros(len(self._objects), bool)
        for key, users in self._users.items():
            is_sky[users] = may_be_sky(self.material(key))
        if is_sky.all() or not is_sky.any():
            return set()
        centers = (self.lows + self.highs) / 2
        subject = np.median(centers[~is_sky], axis=0)
        looms = is_sky & (self._sizes > np.linalg.norm(centers - subject, axis=1))
        usual_size = np.median(self._sizes[~is_sky])
        sky_cover = 0.0
        parts = set()
        for index in np.flatnonzero(looms).tolist():
            placed = self._objects[index]
            above = whole = 0.0
            for corners in faces_around(placed, subject):
                angles = solid_angles(corners) / (2 * np.pi)
                above += angles[corners[..., 1].sum(axis=0) > 0].sum()
                whole += angles.sum()
            if above > 0 and self._sizes[index] <= usual_size:
                continue  # It faces outwards, and is something that stands there.
            sky_cover += abs(above)
            if abs(whole) > DOME_PART:
                parts.add(id(placed.material))
        return parts if sky_cover > least_cover else set()


def _glows_all_over(material: Material) -> bool:
    """Whether it is a picture that emits, and not a surface with some lamps painted on."""
    glow, paint = material.emission_texture, material.base_color_texture
    is_one_picture = glow is None or (paint is not None and glow.pixels is paint.pixels)
    is_plain_emitter = any(material.emission) and not (material.unlit or material.transmission)
    return is_plain_emitter and (is_one_picture or not any(material.base_color))
