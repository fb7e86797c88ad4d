"""The keys of `Camera` and `Cameras`."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from core.formats.scene_json.entry import Entry, FileName
from core.formats.validation import NonNegative, Number, Positive, Triple, Whole, Within
from core.scene.camera import (
    F_NUMBERS,
    FOCAL_LENGTHS,
    SENSOR_HEIGHTS,
    SHIFTS,
    UNITS_PER_METER,
    Camera,
    IdealLens,
)
from core.settings import SETTINGS, RenderSettings

# The fields that `Camera` and `ViewEntry` have alike.
PLAIN_FIELDS = (
    "name",
    "focal_length",
    "view_height",
    "sensor_height",
    "shift",
    "near",
    "aspect",
    "aperture",
    "f_number",
    "blades",
    "blade_rotation",
    "focus",
    "units_per_meter",
)


def implied_lens(aperture: float, f_number: float | None) -> IdealLens:
    """Give the lens of an entry without `LENS`."""
    return "thin" if aperture or f_number else "pinhole"


def _within(limits: tuple[float, float] | None) -> Any:
    low, high = limits or (None, None)
    return Field(ge=low, le=high)


Side = Annotated[Whole, _within(SETTINGS["resolution"].limits)]
Shift = Annotated[Number, Within(*SHIFTS)]


class ViewEntry(Entry):
    """An entry of `Cameras`."""

    eye: Triple
    lookat: Triple
    up: Triple = Camera.up
    fovy: Annotated[Number, Field(gt=0, lt=180)] | None = None
    focal_length: Annotated[Number, Within(*FOCAL_LENGTHS)] | None = None
    view_height: Positive | None = None
    sensor_height: Annotated[Number, Within(*SENSOR_HEIGHTS)] = Camera.sensor_height
    shift: tuple[Shift, Shift] = Camera.shift
    lens: FileName | None = None  # Or a name.
    aperture: NonNegative = Camera.aperture
    f_number: Annotated[Number, Within(*F_NUMBERS)] | None = None
    blades: Whole = Camera.blades
    blade_rotation: Number = Camera.blade_rotation
    focus: Positive | None = None
    units_per_meter: Annotated[Number, Within(*UNITS_PER_METER)] = Camera.units_per_meter
    near: NonNegative = Camera.near
    aspect: Positive | None = None
    name: str = ""

    @model_validator(mode="after")
    def _has_a_direction(self) -> Self:
        if self.eye == self.lookat:
            raise ValueError("EYE and LOOKAT are the same point, so the view has no direction")
        return self

    @model_validator(mode="after")
    def _says_nothing_twice(self) -> Self:
        if self.fovy and self.focal_length:
            raise ValueError("FOVY and FOCAL_LENGTH both set the field of view; give only one")
        if self.aperture and self.f_number:
            raise ValueError("APERTURE and F_NUMBER both set the size of the opening; give only one")
        return self


class CameraEntry(ViewEntry):
    res: tuple[Side, Side] = RenderSettings.resolution
    iterations: Annotated[Whole, _within(SETTINGS["spp"].limits)] = RenderSettings.spp
    depth: Annotated[Whole, _within(SETTINGS["depth"].limits)] = RenderSettings.depth
    file: FileName = ""
