"""The keys of `Camera` and `Cameras`."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from core.formats.scene_json.schema import AnyCase, Entry, FileName
from core.formats.validation import NonNegative, Number, Positive, Triple, Whole
from core.scene.camera import Camera, Lens
from core.settings import SETTINGS, RenderSettings


def _limits_of(setting: str) -> Any:
    low, high = SETTINGS[setting].limits or (None, None)
    return Field(ge=low, le=high)


Side = Annotated[Whole, _limits_of("resolution")]


class ViewEntry(Entry):
    """One of `Cameras`."""

    eye: Triple
    lookat: Triple
    up: Triple = Camera.up
    fovy: Annotated[Number, Field(gt=0, lt=180)] | None = None
    view_height: Positive | None = None
    lens: Annotated[Lens, AnyCase] | None = None
    aperture: NonNegative = Camera.aperture
    focus: Positive | None = None
    aspect: Positive | None = None
    name: str = ""

    @model_validator(mode="after")
    def _has_a_direction(self) -> Self:
        if self.eye == self.lookat:
            raise ValueError("EYE and LOOKAT are the same point, so the view has no direction")
        return self


class CameraEntry(ViewEntry):
    res: tuple[Side, Side] = RenderSettings.resolution
    iterations: Annotated[Whole, _limits_of("spp")] = RenderSettings.spp
    depth: Annotated[Whole, _limits_of("depth")] = RenderSettings.depth
    file: FileName = ""
