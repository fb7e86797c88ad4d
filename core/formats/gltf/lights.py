"""KHR_lights_punctual: the point, spot and directional lights that a file's nodes place."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from core.errors import located
from core.formats.colors import scaled
from core.formats.gltf import light_schema
from core.formats.gltf.document import Document, look_up
from core.formats.limits import Size
from core.formats.validation import format_place, validate
from core.scene import DirectionalLight, Light, PointLight, SpotLight
from core.scene.arrays import Floats, as_vector

PLACE = ("extensions", "KHR_lights_punctual", "lights")
LUMENS_PER_WATT = 683
FIRST_BLENDER_WITH_LUMENS = (3, 4)
ROUNDING = 0.01  # Degrees. Files hold a right angle as 1.5708.


class Lights:
    """The lights that the drawn nodes hold. They are counted at once, and read when they are first placed."""

    def __init__(self, document: Document, drawn: Iterable[int]) -> None:
        self._document = document
        root = document.root
        self._values = root.extensions.lights.lights if root.extensions and root.extensions.lights else ()
        self._holders = {node: light for node in drawn if (light := root.nodes[node].light) is not None}
        self.placed_by: list[int] = []  # The node of each light that `placed` has given last.
        self._sources: dict[int, light_schema.Light] = {}

        for node, light in self._holders.items():
            with located(f"nodes[{node}]"):
                look_up(format_place(PLACE), self._values, light)
        uses = Counter(self._holders.values())
        suns = sum(count for light, count in uses.items() if self._values[light].get("type") == "directional")
        self.size = Size(lights=len(self._holders), directional_lights=suns)

    def placed(self, node_transforms: Floats, scale: float | None) -> list[Light]:
        """One light for each node that holds one. `scale` is the user's factor, if there is one."""
        factors = self.factors(scale)
        lights = []
        self.placed_by = []
        for index, light in self._holders.items():
            source = self._source(light)
            node = self._document.root.nodes[index]
            transform = node_transforms[index]
            if source.type != "point" and not np.linalg.norm(transform[:3, 2]) > 0:
                self._document.notes.warn(
                    f"nodes[{index}]: its light has a scale of zero along Z, so it is left out"
                )
                continue
            name = node.name or source.name or f"node {index}"  # Editors show the node's name.
            with located(f"nodes[{index}]"):
                lights.append(
                    _light(source, transform, factors[light], name=name, group=node.extras.light_group)
                )
            self.placed_by.append(index)
        return lights

    def factors(self, scale: float | None) -> dict[int, float]:
        """What the intensity of each of the file's lights that is held is multiplied by."""
        candela, lux = self._units(is_announced=scale is None and bool(self._holders))
        return {
            light: (lux if self._source(light).type == "directional" else candela)
            * (1.0 if scale is None else scale)
            for light in self._holders.values()
        }

    def _units(self, is_announced: bool) -> tuple[float, float]:
        """What one of the file's candelas, and one of its lux, is on the film."""
        if not self._document.is_from_blender:
            return 1.0, 1.0
        version = re.search(r"v(\d{1,9})\.(\d{1,9})", self._document.generator)
        if version and (int(version[1]), int(version[2])) < FIRST_BLENDER_WITH_LUMENS:
            return 1 / (4 * math.pi), 1.0  # It wrote a lamp's watts, and a sun's for a square metre.
        if is_announced:
            self._document.notes.notice(
                f"lights from Blender are divided by {LUMENS_PER_WATT}; "
                f"if they were exported as unitless, use --light-scale {LUMENS_PER_WATT}"
            )
        return 1 / LUMENS_PER_WATT, 1 / LUMENS_PER_WATT

    @property
    def any_shines(self) -> bool:
        sources = map(self._source, set(self._holders.values()))
        return any(source.intensity and any(source.color) for source in sources)

    def _source(self, index: int) -> light_schema.Light:
        if index not in self._sources:
            value = self._values[index]
            kind = validate(light_schema.Light, value, *PLACE, index).type
            source = validate(light_schema.LIGHT_TYPES[kind], value, *PLACE, index)
            if isinstance(source, light_schema.Spot) and not _is_proper(source.spot):
                self._document.notes.warn(
                    f"{format_place((*PLACE, index))}: its cone must have "
                    "innerConeAngle <= outerConeAngle <= pi/2, so it is clamped"
                )
            self._sources[index] = source
        return self._sources[index]


def _light(source: light_schema.Light, transform: Floats, factor: float, **fields: Any) -> Light:
    """A light shines down its node's -Z axis. The node's scale changes neither its strength nor its size."""
    color = scaled(scaled(source.color, source.intensity), factor)
    direction, position = as_vector(-transform[:3, 2]), as_vector(transform[:3, 3])
    if isinstance(source, light_schema.Directional):
        return DirectionalLight(irradiance=color, direction=direction, angle=source.extras.angle, **fields)
    assert isinstance(source, light_schema.Point)
    fields |= {
        "position": position,
        "intensity": color,
        "radius": source.extras.radius,
        "range": source.range or math.inf,
    }
    if isinstance(source, light_schema.Spot):
        outer = min(math.degrees(source.spot.outer_cone_angle), 90.0)
        inner = min(math.degrees(source.spot.inner_cone_angle), outer)
        return SpotLight(direction=direction, inner_angle=inner, outer_angle=outer, **fields)
    return PointLight(**fields)


def _is_proper(cone: light_schema.Cone) -> bool:
    inner, outer = math.degrees(cone.inner_cone_angle), math.degrees(cone.outer_cone_angle)
    return inner <= outer + ROUNDING and outer <= 90 + ROUNDING
