"""Uploading the scene's analytic lights: their records, and the bounds by which they are chosen."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

import numpy as np

from core.device import Array, Record
from core.device.language import vec3
from core.errors import SceneError
from core.scene.arrays import LUMINANCE, Integers
from core.scene.lights import InfiniteLight, Light, LocalLight, unit_axis
from core.shading.lights.cluster import ALL_AROUND
from core.shading.lights.kinds import InfiniteKinds, Kinds, LocalKinds
from core.shading.lights.selection import Source
from core.upload.light_bvh import LightBounds

AnyKinds = TypeVar("AnyKinds", bound=Kinds)

CONE_MARGIN = 1.3  # An `EmissionCone` fades to nothing at its rim, where a sharp spot is still bright.


class AnalyticBounds(Record):
    """A local light as a leaf of the light BVH."""

    center: vec3  # Of its bounding sphere.
    radius: float
    emission: LightBounds


@cache
def record_type(kind: str) -> Any:
    """The `DeviceLight` class that a `Light.kind` is uploaded as."""
    for record in (*LocalKinds.record_types(), *InfiniteKinds.record_types()):
        if kind in record.kinds:
            return record
    raise SceneError(f"a {kind} light cannot be rendered, since core.shading.lights.kinds has no such kind")


def upload_kinds(kinds: type[AnyKinds], lights: Sequence[Light]) -> tuple[AnyKinds, Integers]:
    """The lights' records, and the number that each light has among them."""
    records = kinds.record_types()
    homes = np.array([records.index(_checked_record(light, kinds, records)) for light in lights], int)
    members = [np.flatnonzero(homes == home).tolist() for home in range(len(records))]
    arrays = [
        array_type.of(record.pack([lights[index] for index in indices]))
        for array_type, record, indices in zip(kinds.array_types(), records, members, strict=True)
    ]
    starts = np.cumsum([0, *map(len, members)])
    numbers = np.argsort(np.concatenate(members))
    return kinds(Array[int].of(starts), *arrays), numbers


def _checked_record(light: Light, kinds: type[Kinds], records: Sequence[type[Record]]) -> Any:
    record = record_type(light.kind)
    if record not in records:
        raise SceneError(
            f"to render a {light.kind} light, {record.__name__} must be listed in {kinds.__name__}"
        )
    if not hasattr(record, "on_bulb") and light.has_bulb:
        raise SceneError(f"a {light.kind} light has a bulb, so {record.__name__} needs the method on_bulb")
    return record


def upload_bounds(lights: Sequence[LocalLight], numbers: Integers) -> Array[AnalyticBounds]:
    """The bounds of each light, at its number."""
    table = AnalyticBounds.table(len(lights))

    # Where each light is.
    table["center"] = np.reshape([light.position for light in lights], (-1, 3))
    table["radius"] = [0.0 if light.is_point else light.bounding_radius for light in lights]

    # Where it shines.
    cones = table["emission"]["cone"]
    cones["axis"] = (0, 0, 1)
    cones["reach"] = ALL_AROUND
    for index, light in enumerate(lights):
        if cone := light.cone:
            cones["axis"][index] = unit_axis(light)
            cones["reach"][index] = CONE_MARGIN * math.acos(cone.cos_outer)

    # Its power.
    intensities = np.array([light.color for light in lights], np.float32).reshape(-1, 3)
    table["emission"]["power"] = [light.power_per_intensity for light in lights]
    table["emission"]["power"] *= intensities @ LUMINANCE
    return Array[AnalyticBounds].of(table[np.argsort(numbers)])


def infinite_source(light: InfiniteLight) -> Source:
    irradiance = float(np.array(light.color) @ LUMINANCE)
    sine = math.sin(min(light.angular_radius, math.pi / 2))
    return Source(vec3(*-unit_axis(light)), irradiance, sine, False, light.group, 0.0)
