"""The keys of each kind of light in a scene file, for reading and for saving.

A key that an entry adds to those of `LightEntry` stands for the light's field of the same name.
"""

from functools import cache
from math import inf
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from core.formats.colors import exact_factors, scaled
from core.formats.scene_json.entry import NodeId, Switch, TypedEntry
from core.formats.scene_json.matrix import Matrix
from core.formats.validation import (
    Kelvin,
    LightGroup,
    NonNegative,
    Number,
    Positive,
    Rgb,
    SunAngle,
    Triple,
    Within,
)
from core.scene import AreaLight, DirectionalLight, Light, PointLight, SpotLight
from core.scene.arrays import Vector
from core.scene.checks import LARGEST, snap_to_range
from core.scene.lights import DOWN


def _not_zero(direction: Vector) -> Vector:
    if not any(direction):
        raise ValueError("must not be zero, which points nowhere")
    return direction


Direction = Annotated[Triple, AfterValidator(_not_zero)]
Sides = tuple[Positive, Positive]


def _as_sides(size: Any) -> Any:
    return size if isinstance(size, list | tuple) else (size, size)


Size = Annotated[Sides, BeforeValidator(_as_sides, json_schema_input_type=Positive | Sides)]


class LightEntry(TypedEntry):
    makes: ClassVar[type[Light]]
    color_field: ClassVar[str]  # The light's field that is the product of `RGB` and `INTENSITY`.
    # Keys that only make sense together, so that an edit of one saves them all.
    linked_keys: ClassVar[tuple[set[str], ...]] = ({"RGB", "INTENSITY"},)

    rgb: Rgb = (1.0, 1.0, 1.0)
    intensity: NonNegative = 1.0
    temperature: Kelvin | None = None
    light_group: LightGroup = 0
    name: str | None = None
    parent: NodeId | None = None
    enabled: Switch = True
    # The labels of a model and of one of its lights, whose animation this one has.
    source: str | None = Field(None, alias="FROM")
    part: str | None = None
    model_space: Matrix | None = None  # From the space of that animation to its parent's.

    def light(self, default_name: str) -> Light:
        name = default_name if self.name is None else self.name
        return self.makes(
            **self._light_fields(), temperature=self.temperature, group=self.light_group, name=name
        )

    @classmethod
    def keys_for(cls, light: Light) -> dict[str, Any]:
        """Every key of the entry that makes this light."""
        rgb, intensity = exact_factors(getattr(light, cls.color_field))
        common = {"TYPE": light.kind, "NAME": light.name, "RGB": rgb, "INTENSITY": intensity}
        own = {field.upper(): getattr(light, field) for field in _own_fields(cls)}
        return common | own | {"TEMPERATURE": light.temperature, "LIGHT_GROUP": light.group}

    def _light_fields(self) -> dict[str, Any]:
        own = {field: getattr(self, field) for field in _own_fields(type(self))}
        return own | {self.color_field: scaled(self.rgb, self.intensity)}


@cache
def _own_fields(entry: type[LightEntry]) -> list[str]:
    return [field for field in entry.model_fields if field not in LightEntry.model_fields]


class LocalEntry(LightEntry):
    color_field = "intensity"

    position: Triple


class InfiniteEntry(LightEntry):
    color_field = "irradiance"

    direction: Direction = DOWN


class PointEntry(LocalEntry):
    makes = PointLight

    radius: NonNegative = PointLight.radius
    range: Positive | None = None  # JSON has no infinity.
    visible: Switch = PointLight.visible

    @classmethod
    def keys_for(cls, light: Light) -> dict[str, Any]:
        keys = super().keys_for(light)
        return keys | {"RANGE": None} if keys["RANGE"] == inf else keys

    def _light_fields(self) -> dict[str, Any]:
        return super()._light_fields() | {"range": self.range or inf}


class SpotEntry(PointEntry):
    makes = SpotLight
    linked_keys = (*PointEntry.linked_keys, {"INNER_ANGLE", "OUTER_ANGLE"})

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


class RectangleEntry(LocalEntry):
    makes = AreaLight
    linked_keys = (*LocalEntry.linked_keys, {"DIRECTION", "UP"})
    shape: ClassVar[str] = "rectangle"

    size: Size = AreaLight.size
    direction: Direction = DOWN
    up: Direction = AreaLight.up
    visible: Switch = AreaLight.visible

    def _light_fields(self) -> dict[str, Any]:
        return super()._light_fields() | {"shape": self.shape}


class DiscEntry(RectangleEntry):
    shape = "disc"

    @classmethod
    def keys_for(cls, light: Light) -> dict[str, Any]:
        keys = super().keys_for(light)
        width, height = keys["SIZE"]
        return keys | {"SIZE": width} if width == height else keys


class DirectionalEntry(InfiniteEntry):
    makes = DirectionalLight

    angle: SunAngle = DirectionalLight.angle


# The entry of each `Light.kind`.
LIGHT_TYPES: dict[str, type[LightEntry]] = {
    "point": PointEntry,
    "spot": SpotEntry,
    "directional": DirectionalEntry,
    "rectangle": RectangleEntry,
    "disc": DiscEntry,
}


def light_keys(light: Light) -> dict[str, Any]:
    """Every key of the entry that makes this light."""
    return LIGHT_TYPES[light.kind].keys_for(light)
