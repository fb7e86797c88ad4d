"""The keys of a light in KHR_lights_punctual, and those that Wavelight reads in its `extras`."""

import math
from typing import Annotated, Literal

from pydantic import Field

from core.formats.gltf.schema import ObjectOrNothing, Property
from core.formats.validation import NonNegative, Positive, Rgb, SunAngle


class Light(Property):
    type: Literal["point", "spot", "directional"]
    name: str | None = None
    color: Rgb = (1.0, 1.0, 1.0)
    intensity: NonNegative = 1.0


class PointExtras(Property):
    radius: NonNegative = 0.0


class Point(Light):
    range: NonNegative | None = None  # The specification forbids 0, which some exporters write for no limit.
    extras: Annotated[PointExtras, ObjectOrNothing] = Field(default_factory=PointExtras)


class Cone(Property):
    """A spot's two angles, in radians from its axis."""

    inner_cone_angle: NonNegative = 0.0
    outer_cone_angle: Positive = math.pi / 4


class Spot(Point):
    spot: Cone = Field(default_factory=Cone)


class DirectionalExtras(Property):
    angle: SunAngle = 0.0


class Directional(Light):
    extras: Annotated[DirectionalExtras, ObjectOrNothing] = Field(default_factory=DirectionalExtras)


LIGHT_TYPES: dict[str, type[Light]] = {"point": Point, "spot": Spot, "directional": Directional}
