"""Analytic lights: those that are no object's surface. Three kinds are those of KHR_lights_punctual.

A kind derives from `LocalLight` or `InfiniteLight`, and says what is particular to it by overriding their
members. Other code asks those, and never tests for a kind. Positions and directions are in world space.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self, cast

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Color, Floats, Vector, as_vector
from core.scene.checks import (
    check_number,
    check_positive,
    settle_color,
    settle_number,
    settle_scalar,
    settle_switch,
    settle_vector,
)
from core.scene.links import check_group
from core.scene.temperature import TEMPERATURES, blackbody

DOWN = (0.0, -1.0, 0.0)
MAX_SUN_ANGLE = 90.0
MIN_SUN_ANGLE = 0.01  # Degrees. A smaller disc is lost in the rounding of directions.
MIN_RADIUS = 1e-5  # A light smaller than this share of its distance from the origin is lost in rounding.
SHARPEST_CONE = 1e-6  # The least difference between the cosines of a cone's two angles.


class Cone(NamedTuple):
    """A light is full within one angle from its axis, and fades out at a wider one."""

    cos_inner: float
    cos_outer: float


@dataclass(frozen=True, kw_only=True)
class Light(ABC):
    """What every kind of light can be asked."""

    is_infinite: ClassVar[bool]
    has_record: ClassVar[bool] = True  # On the device. Without one, its bulb is an emitter like any other.

    temperature: float | None = None  # In kelvin. It tints the light, and keeps a white one's luminance.
    group: int = 0  # For light linking.
    name: str = ""

    def __post_init__(self) -> None:
        check_group(self.group)
        if self.temperature is not None:
            settle_number(self, "temperature", "a light's temperature in kelvin", *TEMPERATURES)

    @property
    @abstractmethod
    def kind(self) -> str:
        """Its `TYPE` in a scene file, and its name in the window."""

    @property
    @abstractmethod
    def color(self) -> Color:
        """Its strength in each channel, in the unit of its kind, with its temperature."""

    @property
    def location(self) -> Vector | None:
        """Where it is, unless it is infinitely far."""
        return None

    @property
    def axis(self) -> Vector | None:
        """The direction that it shines in, of any length, unless turning it changes nothing."""
        return None

    @property
    def has_bulb(self) -> bool:
        """Whether it is also a glowing surface that rays can hit. `bulbs.py` makes that."""
        return False

    @abstractmethod
    def transformed(self, transform: Floats) -> Self:
        """The light under a 4×4 matrix. As glTF has it, scale only moves a punctual light."""

    def _tinted(self, color: Color) -> Color:
        return as_vector(np.multiply(color, blackbody(self.temperature))) if self.temperature else color


@dataclass(frozen=True, kw_only=True)
class LocalLight(Light):
    """A light with a position. A light BVH chooses among these and the objects that emit."""

    is_infinite = False

    position: Vector
    intensity: Color  # In candela: the irradiance at a distance of 1.
    visible: bool = True  # Whether the camera sees its bulb. Reflections always do.

    def __post_init__(self) -> None:
        settle_vector(self, "position", "a light's position")
        settle_color(self, "intensity", "a light's intensity")
        settle_switch(self, "visible", "a light's visible")
        super().__post_init__()

    @property
    def color(self) -> Color:
        return self._tinted(self.intensity)

    @property
    def location(self) -> Vector:
        return self.position

    @property
    @abstractmethod
    def bounding_radius(self) -> float:
        """All of the light lies within this distance of its position."""

    @property
    def is_point(self) -> bool:
        """Whether float32 cannot tell it from a point."""
        radius = self.bounding_radius
        return radius == 0 or radius <= MIN_RADIUS * max(*map(abs, self.position), 1e-3)

    @property
    def cone(self) -> Cone | None:
        """The cone around `axis` that holds all of its light, unless it shines all around."""
        return None

    @property
    def power_per_intensity(self) -> float:
        """Its power over its `intensity`. Lights are sampled by their power, so an error only adds noise."""
        return 4 * math.pi

    def transformed(self, transform: Floats) -> Self:
        return replace(self, position=as_vector(transform[:3, :3] @ self.position + transform[:3, 3]))


@dataclass(frozen=True, kw_only=True)
class InfiniteLight(Light):
    """A light that is infinitely far, and so the same everywhere. Each is sampled as a source of its own."""

    is_infinite = True

    irradiance: Color  # In lux, on a surface that faces it.
    direction: Vector = DOWN  # In which its light travels.

    def __post_init__(self) -> None:
        settle_color(self, "irradiance", "a light's irradiance")
        settle_direction(self)
        super().__post_init__()

    @property
    def color(self) -> Color:
        return self._tinted(self.irradiance)

    @property
    def axis(self) -> Vector:
        return self.direction

    @property
    @abstractmethod
    def angular_radius(self) -> float:
        """All of its light travels within this many radians of `direction`."""

    def transformed(self, transform: Floats) -> Self:
        return replace(self, direction=as_vector(transform[:3, :3] @ self.direction))


@dataclass(frozen=True, kw_only=True)
class PointLight(LocalLight):
    """A point that shines all around. With a radius, it is a ball of uniform glow that casts no shadow."""

    kind = "point"

    radius: float = 0.0
    range: float = math.inf  # The distance at which it has faded out.

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("a light's radius", settle_scalar(self, "radius", "a light's radius"), low=0)
        if settle_scalar(self, "range", "a light's range") != math.inf:
            check_positive("a light's range", self.range)

    @property
    def bounding_radius(self) -> float:
        return self.radius

    @property
    def has_bulb(self) -> bool:
        return not self.is_point


@dataclass(frozen=True, kw_only=True)
class SpotLight(PointLight):
    """A point light that is full within the inner angle from its direction, and fades out at the outer."""

    kind = "spot"

    direction: Vector = DOWN
    inner_angle: float = 0.0  # Both are in degrees.
    outer_angle: float = 45.0

    def __post_init__(self) -> None:
        super().__post_init__()
        settle_direction(self)
        check_positive("a spot's outer angle", self.outer_angle)
        settle_number(self, "outer_angle", "a spot's outer angle", 0, 90)
        settle_number(self, "inner_angle", "a spot's inner angle", 0, self.outer_angle)

    @property
    def axis(self) -> Vector:
        return self.direction

    @property
    def cone(self) -> Cone:
        cos_inner = math.cos(math.radians(self.inner_angle))
        cos_outer = math.cos(math.radians(self.outer_angle))
        return Cone(cos_inner, min(cos_outer, cos_inner - SHARPEST_CONE))

    @property
    def power_per_intensity(self) -> float:
        """The falloff is quadratic in the cosine, so a third of the rim's solid angle counts."""
        cos_inner, cos_outer = self.cone
        return math.tau * (1 - cos_inner + (cos_inner - cos_outer) / 3)

    def transformed(self, transform: Floats) -> Self:
        moved = super().transformed(transform)
        return replace(moved, direction=as_vector(transform[:3, :3] @ self.direction))


@dataclass(frozen=True, kw_only=True)
class DirectionalLight(InfiniteLight):
    """A sun. With an angle, it is a disc in the sky."""

    kind = "directional"

    angle: float = 0.0  # Degrees across the disc.

    def __post_init__(self) -> None:
        super().__post_init__()
        settle_number(self, "angle", "a directional light's angle", 0, MAX_SUN_ANGLE)

    @property
    def angular_radius(self) -> float:
        return math.radians(self.angle / 2) if self.angle >= MIN_SUN_ANGLE else 0.0


def local_lights(lights: Iterable[Light]) -> list[LocalLight]:
    return cast(list[LocalLight], [light for light in lights if not light.is_infinite])


def infinite_lights(lights: Iterable[Light]) -> list[InfiniteLight]:
    return cast(list[InfiniteLight], [light for light in lights if light.is_infinite])


def unit_axis(light: Light) -> Floats:
    """The light's `axis` at unit length, or +Z if it has none."""
    if light.axis is None:
        return np.array([0.0, 0.0, 1.0])
    return np.asarray(np.array(light.axis) / np.linalg.norm(light.axis))


def settle_direction(light: Light, field: str = "direction") -> None:
    settle_vector(light, field, f"a light's {field}")
    if not np.linalg.norm(getattr(light, field)) > 0:
        raise SceneError(f"a light's {field} must not be zero")
