"""Finding the emitters, and arranging each link group of them for sampling."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.device import Array
from core.device.language import vec3
from core.scene import PointLight, SceneObject
from core.scene.bulbs import has_bulb
from core.shading.lights.local import NONE, Emitter, LightGroup, LocalLights
from core.shading.lights.selection import Source
from core.shading.material import Materials
from core.shading.shapes import Shapes
from core.upload.alias import alias_table
from core.upload.emission import Survey
from core.upload.lamps import upload_lamps
from core.upload.light_tree import build_light_tree
from core.upload.shapes import BakedShapes

Table = NDArray[Any]


def find_emitters(shapes: BakedShapes, objects: Sequence[SceneObject], lamps: Sequence[PointLight]) -> Table:
    """In order of their groups, which they name by number. Gives each primitive of `shapes` its emitter.

    The last objects are the lamps' bulbs.
    """
    glowing = np.array([any(placed.material.emission) for placed in objects], bool)
    primitives = np.flatnonzero(glowing[shapes.primitives["object"]])
    owners = shapes.primitives["object"][primitives]
    with_bulb = np.array([has_bulb(lamp) for lamp in lamps], bool)
    points = np.flatnonzero(~with_bulb)
    lamp_of_object = np.r_[np.full(len(objects) - with_bulb.sum(), NONE), np.flatnonzero(with_bulb)]
    group_of_object = np.array([placed.light_group for placed in objects], np.int8)
    groups = np.r_[group_of_object[owners], np.array([lamp.group for lamp in lamps], np.int8)[points]]

    order = np.argsort(groups, kind="stable")
    emitters = Emitter.table(len(groups))
    emitters["primitive"] = np.r_[primitives, np.full(len(points), NONE)][order]
    emitters["lamp"], emitters["group"] = np.r_[lamp_of_object[owners], points][order], groups[order]
    with_surface = np.flatnonzero(emitters["primitive"] != NONE)
    shapes.primitives["light"][emitters["primitive"][with_surface]] = with_surface
    return emitters


def upload_local_lights(
    emitters: Table, lamps: Sequence[PointLight], shapes: Shapes, materials: Materials
) -> tuple[LocalLights, list[Source]]:
    """The lights, and a source for each of their groups."""
    survey, groups, sources = Survey(shapes, materials, *upload_lamps(lamps)), [], []
    counts = np.bincount(emitters["group"])
    for index, number in enumerate(np.flatnonzero(counts).tolist()):
        first = int(counts[:number].sum())
        members = emitters[first : first + counts[number]]
        leaves, glows = survey.measure(Array[Emitter].of(members))
        tree, whole = build_light_tree(leaves, glows)
        powers = glows.part(0, len(members)).to_numpy()["power"].astype(float)
        shares = powers / (powers.sum() or 1.0)
        members["share"], members["group"] = shares, index
        groups.append(LightGroup(tree, alias_table(shares), first, number, 0.0))
        sources.append(_source(whole.to_numpy()[0], number))
    return LocalLights(Array[Emitter].of(emitters), survey.lamps, Array[LightGroup].of(groups), True), sources


def _source(cluster: Table, group: int) -> Source:
    radius = float(np.linalg.norm(cluster["extent"]))
    return Source(vec3(*cluster["center"]), float(cluster["intensity"]), radius, True, group, 0.0)
