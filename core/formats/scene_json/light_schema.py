"""The keys of each type of light in a scene file, and the light that they make."""

from abc import abstractmethod
from math import inf
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from core.formats.colors import scaled
from core.formats.scene_json.entry import TypedEntry
from core.formats.validation import LightGroup, NonNegative, Number, Positive, Rgb, SunAngle, Triple, Within
from core.scene import DirectionalLight, Light, PointLight, SpotLight
from core.scene.arrays import Vector
from core.scene.checks import LARGEST, snap_to_range
from core.scene.lights import DOWN


def _not_zero(direction: Vector) -> Vector:
    if not any(direction):
        raise ValueError("must not be zero, which points nowhere")
    return direction


Direction = Annotated[Triple, AfterValidator(_not_zero)]


class LightEntry(TypedEntry):
    rgb: Rgb = (1.0, 1.0, 1.0)
    intensity: NonNegative = 1.0
    light_group: LightGroup = 0
    name: str | None = None

    @abstractmethod
    def light(self, default_name: str) -> Light: ...

    def _name(self, default: str) -> str:
        return default if self.name is None else self.name


class PointEntry(LightEntry):
    position: Triple
    radius: NonNegative = PointLight.radius
    range: Positive | None = None

    def light(self, default_name: str) -> Light:
        return PointLight(**self._fields(default_name))

    def _fields(self, default_name: str) -> dict[str, Any]:
        return {
            "position": self.position,
            "intensity": scaled(self.rgb, self.intensity),
            "radius": self.radius,
            "range": self.range or inf,
            "group": self.light_group,
            "name": self._name(default_name),
        }


class SpotEntry(PointEntry):
    direction: Direction = DOWN
    inner_angle: NonNegative = SpotLight.inner_angle
    outer_angle: Annotated[Number, Within(-LARGEST, 90), Field(gt=0)] = SpotLight.outer_angle

    @model_validator(mode="after")
    def _has_its_inner_cone_inside(self) -> Self:
        if snap_to_range(self.inner_angle, 0, self.outer_angle) > self.outer_angle:
            raise ValueError(
                f"INNER_ANGLE {self.inner_angle:g} is wider than OUTER_ANGLE {self.outer_angle:g}"
            )
        return self

    def light(self, default_name: str) -> Light:
        return SpotLight(
            direction=self.direction,
            inner_angle=self.inner_angle,
            outer_angle=self.outer_angle,
            **self._fields(default_name),
        )


class DirectionalEntry(LightEntry):
    direction: Direction = DOWN
    angle: SunAngle = DirectionalLight.angle

    def light(self, default_name: str) -> Light:
        return DirectionalLight(
            irradiance=scaled(self.rgb, self.intensity),
            direction=self.direction,
            angle=self.angle,
            group=self.light_group,
            name=self._name(default_name),
        )


LIGHT_TYPES: dict[str, type[LightEntry]] = {
    "point": PointEntry,
    "spot": SpotEntry,
    "directional": DirectionalEntry,
}
