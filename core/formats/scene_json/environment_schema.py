"""The keys of `Environment`."""

from typing import Annotated, Self

from pydantic import model_validator

from core.formats.scene_json.entry import Entry, FileName, Switch
from core.formats.validation import NonNegative, Number, Rgb, Within
from core.scene import Environment, Sky


class SkyEntry(Entry):
    sun_elevation: Annotated[Number, Within(0, 90)] = Sky.sun_elevation
    sun_azimuth: Number = Sky.sun_azimuth


class EnvironmentEntry(Entry):
    file: FileName | None = None
    rgb: Rgb | None = None
    sky: SkyEntry | None = None
    studio: Switch = False
    strength: NonNegative = Environment.strength
    rotation: Number = Environment.rotation

    @model_validator(mode="after")
    def _has_one_source_at_most(self) -> Self:
        if sum(source is not None for source in (self.file, self.rgb, self.sky)) + self.studio > 1:
            raise ValueError("give only one of FILE, RGB, SKY and STUDIO")
        return self
