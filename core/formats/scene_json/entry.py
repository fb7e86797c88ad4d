"""What all the objects of a scene file are made of. A field's key is its name in capitals."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from core.formats.validation import Whole


class Entry(BaseModel):
    """An object in the file. Unknown keys are kept, so that the reader can warn about them."""

    model_config = ConfigDict(alias_generator=str.upper, extra="allow")


def keys_of(model: type[Entry]) -> dict[str, str]:
    """The key of each field, by the field's name."""
    return {name: field.alias or name for name, field in model.model_fields.items()}


class TypedEntry(Entry):
    """An entry whose `TYPE` decides which other keys it has."""

    type: str


def _usable_as_a_path(name: str) -> str:
    if any(character < " " for character in name):
        raise ValueError("must not hold control characters; in JSON, a backslash is written twice")
    if any("\ud800" <= character <= "\udfff" for character in name):
        raise ValueError("must not hold half of a surrogate pair, which is no character")
    return name


FileName = Annotated[str, AfterValidator(_usable_as_a_path)]
Seed = Annotated[Whole, Field(ge=0, lt=2**32)]
NodeId = Annotated[str, Field(strict=True)] | Annotated[int, Field(strict=True)]
Switch = Annotated[bool, Field(strict=True)]


def file_if_text(model: type[Entry]) -> BeforeValidator:
    """Lets a path stand for an entry that has only a `FILE`."""
    return BeforeValidator(
        lambda value: {"FILE": value} if isinstance(value, str) else value,
        json_schema_input_type=str | model | None,
    )
