"""Lights without a surface, as in KHR_lights_punctual."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Color, Floats, Vector, as_vector
from core.scene.checks import check_number, check_positive, settle_color, settle_number, settle_vector
from core.scene.links import check_group

MAX_SUN_ANGLE = 90.0
DOWN = (0.0, -1.0, 0.0)


@dataclass(frozen=True, kw_only=True)
class PointLight:
    """With a radius, it is a ball that glows evenly and casts no shadow."""

    position: Vector
    intensity: Color  # In candela: the irradiance at a distance of 1.
    radius: float = 0.0
    range: float = math.inf  # The distance at which it has faded out.
    group: int = 0
    name: str = ""

    def __post_init__(self) -> None:
        settle_vector(self, "position", "a light's position")
        settle_color(self, "intensity", "a light's intensity")
        check_number("a light's radius", self.radius, low=0)
        if self.range != math.inf:
            check_positive("a light's range", self.range)
        check_group(self.group)

    def transformed(self, transform: Floats) -> Self:
        """As glTF has it, scale moves a light and changes nothing else."""
        return replace(self, position=as_vector(transform[:3, :3] @ self.position + transform[:3, 3]))


@dataclass(frozen=True, kw_only=True)
class SpotLight(PointLight):
    """Full within the inner angle from its direction, and fading out at the outer. Both are in degrees."""

    direction: Vector = DOWN
    inner_angle: float = 0.0
    outer_angle: float = 45.0

    def __post_init__(self) -> None:
        super().__post_init__()
        _settle_direction(self)
        check_positive("a spot's outer angle", self.outer_angle)
        settle_number(self, "outer_angle", "a spot's outer angle", 0, 90)
        settle_number(self, "inner_angle", "a spot's inner angle", 0, self.outer_angle)

    def transformed(self, transform: Floats) -> Self:
        moved = super().transformed(transform)
        return replace(moved, direction=as_vector(transform[:3, :3] @ self.direction))


@dataclass(frozen=True, kw_only=True)
class DirectionalLight:
    """A sun. With an angle, it is a disc in the sky."""

    irradiance: Color  # In lux, on a surface that faces it.
    direction: Vector = DOWN  # In which its light travels.
    angle: float = 0.0  # Degrees across the disc.
    group: int = 0
    name: str = ""

    def __post_init__(self) -> None:
        settle_color(self, "irradiance", "a light's irradiance")
        _settle_direction(self)
        settle_number(self, "angle", "a directional light's angle", 0, MAX_SUN_ANGLE)
        check_group(self.group)

    def transformed(self, transform: Floats) -> Self:
        return replace(self, direction=as_vector(transform[:3, :3] @ self.direction))


Light = PointLight | DirectionalLight


def _settle_direction(light: SpotLight | DirectionalLight) -> None:
    settle_vector(light, "direction", "a light's direction")
    if not np.linalg.norm(light.direction) > 0:
        raise SceneError("a light's direction must not be zero")
