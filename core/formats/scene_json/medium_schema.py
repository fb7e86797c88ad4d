"""The keys of a medium: the scene's, that in glass, or a material's of the type `Medium`."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from core.formats.colors import scaled
from core.formats.scene_json.entry import Entry, FileName, Seed, file_if_text
from core.formats.scene_json.parameter_keys import declared_keys, with_keys
from core.formats.validation import NonNegative, Rgb
from core.scene.medium import MEDIUM_PARAMETERS, Medium


class GridEntry(Entry):
    file: FileName | None = None
    generator: str | None = None
    seed: Seed = 0

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.file is None) == (self.generator is None):
            raise ValueError("give either FILE or GENERATOR")
        return self


@with_keys(declared_keys(MEDIUM_PARAMETERS))
class MediumEntry(Entry):
    emission: Rgb = Field(Medium.emission, alias="EMISSION_RGB")
    emittance: NonNegative = 1.0
    grid: Annotated[GridEntry | None, file_if_text(GridEntry)] = None

    def numbers(self) -> dict[str, Any]:
        """The fields of a `Medium`, all but its grid."""
        plain = {name: getattr(self, name) for name in MEDIUM_PARAMETERS}
        return plain | {"emission": scaled(self.emission, self.emittance)}
