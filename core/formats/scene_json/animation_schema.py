"""The keys of `Animation`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from core.formats.scene_json.choices import AnyCase
from core.formats.scene_json.entry import Entry, Switch
from core.formats.validation import NonNegative, Number, Whole
from core.scene.timing import FRAME_RATES, MAX_FRAMES, Timing

FrameNumber = Annotated[Whole, Field(ge=0, lt=MAX_FRAMES)]
Value = Number | list[Number] | list[list[Number]]


class TrackEntry(Entry):
    """A track of an `OBJECT`, a `LIGHT` or else the camera. `PART`, `GROUP` and `LIGHT` go into a model."""

    object: str | None = None
    group: str | None = None
    part: str | None = None
    light: str | None = None
    property: str
    interpolation: Annotated[Literal["step", "linear", "cubic", "smooth"], AnyCase] = "smooth"
    times: list[Number]
    values: list[Value]
    tangents: list[tuple[Value, Value]] | None = None

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        within = [label for label in (self.group, self.part, self.light) if label is not None]
        if len(within) > 1 or (within and self.object is None and self.light is None):
            raise ValueError("give one of GROUP, PART and LIGHT, with the OBJECT that is their model")
        if self.tangents is not None and self.interpolation != "cubic":
            raise ValueError("TANGENTS need the INTERPOLATION cubic")
        return self


class ClipEntry(Entry):
    name: str = ""
    duration: NonNegative = 0.0
    loop: Switch = False
    tracks: list[TrackEntry]


class AnimationEntry(Entry):
    fps: Annotated[Number, Field(ge=FRAME_RATES[0], le=FRAME_RATES[1])] = Timing.fps
    frames: tuple[FrameNumber, FrameNumber] | None = None  # The first and the last.
    shutter: Annotated[Number, Field(ge=0, le=1)] = Timing.shutter
    looping: list[str] = Field(default_factory=list)  # The names of models' clips.
    clips: list[ClipEntry] = Field(default_factory=list)
