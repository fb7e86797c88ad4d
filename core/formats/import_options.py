"""The choices that a user has in how models are read."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from core.errors import SceneError
from core.scene.checks import check_number
from core.scene.temperature import TEMPERATURES

Glass = Literal["solid", "thin"]
GLASSES: tuple[Glass, ...] = get_args(Glass)
BackFaces = Literal["hide", "show", "cutaway"]
BACK_FACES: tuple[BackFaces, ...] = get_args(BackFaces)
Axis = Literal["x", "y", "z"]
AXES: tuple[Axis, ...] = get_args(Axis)
Unit = Literal["um", "mm", "cm", "m", "km", "in", "ft"]
METERS: dict[Unit, float] = {
    "um": 1e-6,
    "mm": 1e-3,
    "cm": 0.01,
    "m": 1,
    "km": 1e3,
    "in": 0.0254,
    "ft": 0.3048,
}


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """An importer ignores those that mean nothing in its format."""

    glass: Glass | None = None  # What all glass is, whatever its file says.
    variant: str | None = None  # A named set of materials. A model without that set keeps its own.
    light_scale: float | None = None  # Multiplies point, spot and directional lights.
    light_temperature: float | None = None  # In kelvin. It tints them.
    up_axis: Axis | None = None  # These two take the place of what the file states, or its format implies.
    units: Unit | None = None
    crease_angle: float | None = None  # In degrees. A mesh without normals is smooth across gentler edges.
    # With "show", every ray sees both sides of every face. A "cutaway" lets light into a room, as into view.
    back_faces: BackFaces | None = None

    def __post_init__(self) -> None:
        if self.glass is not None and self.glass not in GLASSES:
            raise SceneError(f"glass must be {' or '.join(GLASSES)}, not {self.glass!r}")
        if self.back_faces is not None and self.back_faces not in BACK_FACES:
            raise SceneError(f"back faces must be one of {', '.join(BACK_FACES)}, not {self.back_faces!r}")
        if self.light_scale is not None:
            check_number("the light scale", self.light_scale, low=0)
        if self.light_temperature is not None:
            check_number("the light temperature in kelvin", self.light_temperature, *TEMPERATURES)
        if self.up_axis is not None and self.up_axis not in AXES:
            raise SceneError(f"the up axis must be one of {', '.join(AXES)}, not {self.up_axis!r}")
        if self.units is not None and self.units not in METERS:
            raise SceneError(f"the units must be one of {', '.join(METERS)}, not {self.units!r}")
        if self.crease_angle is not None:
            check_number("the crease angle", self.crease_angle, 0, 180)

    def as_keys(self) -> dict[str, object]:
        """The keys with which a scene file's `mesh` is read in the same way."""
        return {name.upper(): value for name, value in vars(self).items() if value is not None}

    def check_variant(self, available: Iterable[str]) -> None:
        """Refuse a variant that none of a scene's models has."""
        names = dict.fromkeys(available)
        if self.variant is not None and self.variant not in names:
            choice = f"the variants are {', '.join(map(repr, names))}" if names else "there are none"
            raise SceneError(f"unknown variant {self.variant!r}; {choice}")
