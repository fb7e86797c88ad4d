"""The keys of a medium: the scene's, that in glass, or a material's of the type `Medium`."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from core.formats.colors import scaled
from core.formats.scene_json.entry import Entry, FileName, Seed, file_if_text
from core.formats.validation import NonNegative, Number, Rgb, Within
from core.scene import Medium
from core.scene.medium import MAX_ANISOTROPY


def _thrice_if_number(value: Any) -> Any:
    return (value,) * 3 if isinstance(value, int | float) else value


RgbOrGrey = Annotated[Rgb, BeforeValidator(_thrice_if_number, json_schema_input_type=NonNegative | Rgb)]


class GridEntry(Entry):
    file: FileName | None = None
    generator: str | None = None
    seed: Seed = 0

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.file is None) == (self.generator is None):
            raise ValueError("give either FILE or GENERATOR")
        return self


class MediumEntry(Entry):
    sigma_a: RgbOrGrey = Medium.sigma_a
    sigma_s: RgbOrGrey = Medium.sigma_s
    g: Annotated[Number, Within(-MAX_ANISOTROPY, MAX_ANISOTROPY)] = Medium.g
    emission: Rgb = Field(Medium.emission, alias="EMISSION_RGB")
    emittance: NonNegative = 1.0
    density: NonNegative = Medium.density
    grid: Annotated[GridEntry | None, file_if_text(GridEntry)] = None

    def numbers(self) -> dict[str, Any]:
        """The fields of a `Medium`, all but its grid."""
        plain = {name: getattr(self, name) for name in ("sigma_a", "sigma_s", "g", "density")}
        return plain | {"emission": scaled(self.emission, self.emittance)}
